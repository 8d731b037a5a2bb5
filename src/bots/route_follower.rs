//! Steering along a route, one stage after another.

use crate::body::{Blocked, Body, Class, FollowStatus, Intent, LegFollower, Move, Obstacle, Physics};
use crate::geometry::{Vec3, horizontal_distance};
use crate::nav::grid::{Path, ZonedPos};
use crate::waypoints::{Route, Stage};

pub enum RouteStatus {
    Going(Intent),
    Done,
    Blocked(Blocked),
    /// The next stage is a script's to travel.
    Scripted(Stage),
}

#[derive(PartialEq)]
pub enum Corners {
    AtSpeed,
    /// The body stops at each corner, and so enters each leg just as the proof did.
    FromRest,
}

#[derive(Clone)]
pub struct RouteFollower {
    pub route: Route,
    /// The index of the current stage.
    pub stage: usize,
    leg_follower: Option<LegFollower>,
}

impl RouteFollower {
    pub fn new(route: Route) -> Self {
        Self { route, stage: 0, leg_follower: None }
    }

    pub fn along(path: &Path, class: &Class) -> Self {
        Self::new(Route::from_path(class, path))
    }

    pub fn ahead(&self) -> &[Stage] {
        &self.route.stages[self.stage..]
    }

    pub fn length_left(&self, pos: Vec3) -> f64 {
        let [current, rest @ ..] = self.ahead() else { return 0.0 };
        rest.iter().fold(horizontal_distance(pos, current.leg.to), |sum, stage| sum + stage.leg.length())
    }

    /// What is left of the route, as a path.
    pub fn rest_from(&self, here: ZonedPos) -> Path {
        let points = [here].into_iter().chain(self.ahead().iter().map(|stage| stage.leg.to.into())).collect();
        Path { moves: self.ahead().iter().map(|stage| stage.leg.movement).collect(), ..Path::walk(points) }
    }

    /// Restarts the current stage, which is a walk, from `pos`.
    pub fn resume_from(&mut self, pos: Vec3) {
        self.route.stages[self.stage].leg.from = pos;
        self.leg_follower = None;
    }

    pub fn steer(&mut self, physics: &Physics, body: &Body, corners: Corners) -> RouteStatus {
        // A fast body may finish several stages in one tick.
        while let Some(stage) = self.route.stages.get(self.stage) {
            if let Move::Custom(_) = stage.leg.movement {
                return RouteStatus::Scripted(*stage);
            }
            let next = self
                .route
                .stages
                .get(self.stage + 1)
                .filter(|_| corners == Corners::AtSpeed)
                .map(|next| &next.leg);
            let leg_follower =
                self.leg_follower.get_or_insert_with(|| LegFollower::new(physics, body, stage.leg, next));
            match leg_follower.advance(physics, body) {
                FollowStatus::Going(intent) => return RouteStatus::Going(intent),
                FollowStatus::Done => {
                    self.stage += 1;
                    self.leg_follower = None;
                }
                FollowStatus::Stuck => return RouteStatus::Blocked(leg_follower.obstacle(physics, body)),
                FollowStatus::Fell => {
                    return RouteStatus::Blocked(Blocked { obstacle: Obstacle::Drop(None), pos: body.pos });
                }
            }
        }
        RouteStatus::Done
    }
}
