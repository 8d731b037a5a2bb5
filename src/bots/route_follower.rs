//! Steering along a route's very line, one stage after another, as its proofs did.

use crate::body::{Blocked, Body, Class, FollowStatus, Intent, Leg, LegFollower, Move, Obstacle, Physics};
use crate::geometry::{Vec3, horizontal_distance};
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
    /// The length of the stages after the current one.
    length_beyond: f64,
}

impl RouteFollower {
    pub fn new(route: Route) -> Self {
        let length_beyond = route.stages.iter().skip(1).map(|stage| length(&stage.leg)).sum();
        Self { route, stage: 0, leg_follower: None, length_beyond }
    }

    #[inline]
    pub fn ahead(&self) -> &[Stage] {
        &self.route.stages[self.stage..]
    }

    #[inline]
    pub fn length_left(&self, pos: Vec3) -> f64 {
        match self.ahead() {
            [] => 0.0,
            [last] => horizontal_distance(pos, last.leg.to),
            [current, ..] => horizontal_distance(pos, current.leg.to) + self.length_beyond,
        }
    }

    /// Restarts the current stage, which is a walk, from `pos`.
    pub fn resume_from(&mut self, pos: Vec3) {
        self.route.stages[self.stage].leg.from = pos;
        self.leg_follower = None;
    }

    pub fn next_stage(&mut self) {
        self.stage += 1;
        self.leg_follower = None;
        self.length_beyond -= self.ahead().first().map_or(0.0, |stage| length(&stage.leg));
    }

    /// Puts some walks in place of the current stage, which is a walk to the same end.
    pub fn replace_stage(&mut self, class: &Class, legs: &[Leg]) {
        self.length_beyond += legs.iter().skip(1).map(length).sum::<f64>();
        self.route
            .stages
            .splice(self.stage..=self.stage, legs.iter().map(|&leg| Stage::unlinked(class, leg)));
        self.leg_follower = None;
    }

    /// Whether the current stage is a flight that the body, as it is moving now, will not finish.
    pub fn is_flight_doomed(&self, physics: &Physics, body: &Body) -> bool {
        self.ahead().first().is_some_and(|stage| stage.leg.movement.is_flight())
            && self.leg_follower.clone().is_some_and(|follower| !follower.would_land(physics, *body))
    }

    /// `seat` is the body's place on a platform.
    pub fn steer(&mut self, physics: &Physics, body: &Body, corners: Corners, seat: u8) -> RouteStatus {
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
            leg_follower.seat = seat;
            match leg_follower.advance(physics, body) {
                FollowStatus::Going(intent) => return RouteStatus::Going(intent),
                FollowStatus::Done => self.next_stage(),
                FollowStatus::Stuck => return RouteStatus::Blocked(leg_follower.obstacle(physics, body)),
                FollowStatus::Fell => {
                    return RouteStatus::Blocked(Blocked { obstacle: Obstacle::Drop(None), pos: body.pos });
                }
            }
        }
        RouteStatus::Done
    }
}

fn length(leg: &Leg) -> f64 {
    horizontal_distance(leg.from, leg.to)
}
