//! Steering along a route, one stage after another.

use crate::body::{Blocked, Body, FollowStatus, Intent, LegFollower, Move, Obstacle, Physics};
use crate::geometry::{Vec3, horizontal_distance};
use crate::nav::grid::{Path, ZonedPos};
use crate::waypoints::{Route, Stage};

pub enum Headway {
    Going(Intent),
    Done,
    Stopped(Blocked),
    /// The next stage is a script's to travel.
    Scripted(Stage),
}

#[derive(Clone)]
pub struct Course {
    pub route: Route,
    /// How many of its stages are behind.
    pub stage: usize,
    travel: Option<LegFollower>,
}

impl Course {
    pub fn new(route: Route) -> Self {
        Self { route, stage: 0, travel: None }
    }

    pub fn ahead(&self) -> &[Stage] {
        &self.route.stages[self.stage..]
    }

    pub fn length_left(&self, pos: Vec3) -> f64 {
        let rest = |(own, rest): (&Stage, &[Stage])| {
            rest.iter().fold(horizontal_distance(pos, own.leg.to), |sum, stage| sum + stage.leg.length())
        };
        self.ahead().split_first().map_or(0.0, rest)
    }

    /// What is left of it, as a path.
    pub fn rest_from(&self, here: ZonedPos) -> Path {
        let points = [here].into_iter().chain(self.ahead().iter().map(|stage| stage.leg.to.into())).collect();
        Path { moves: self.ahead().iter().map(|stage| stage.leg.movement).collect(), ..Path::walk(points) }
    }

    /// Has a walk begin where the body now is: the one that it is on, or the `next`.
    pub fn resume_from(&mut self, pos: Vec3, next: bool) {
        self.stage += usize::from(next);
        (self.route.stages[self.stage].leg.from, self.travel) = (pos, None);
    }

    /// A `careful` body halts at each corner, and so enters each leg just as the proof did.
    pub fn steer(&mut self, physics: &Physics, body: &Body, careful: bool) -> Headway {
        // A fast body may finish several stages in one tick.
        while let Some(stage) = self.route.stages.get(self.stage) {
            if let Move::Custom(_) = stage.leg.movement {
                return Headway::Scripted(*stage);
            }
            let next = self.route.stages.get(self.stage + 1).filter(|_| !careful).map(|next| &next.leg);
            let travel = self.travel.get_or_insert_with(|| LegFollower::new(physics, body, stage.leg, next));
            match travel.advance(physics, body) {
                FollowStatus::Going(intent) => return Headway::Going(intent),
                FollowStatus::Done => (self.stage, self.travel) = (self.stage + 1, None),
                FollowStatus::Stuck => return Headway::Stopped(travel.obstacle(physics, body)),
                FollowStatus::Fell => {
                    return Headway::Stopped(Blocked { obstacle: Obstacle::Drop(None), pos: body.pos });
                }
            }
        }
        Headway::Done
    }
}
