//! A bot's turn in a tick: it thinks, and its body steps.

use super::Bot;
use super::course::Headway;
use super::journey::Turn;
use super::status::Status;
use super::surroundings::{Surroundings, Walker};
use crate::body::Intent;
use crate::geometry::{Vec2, Vec3};

impl Bot {
    pub fn tick(&mut self, around: &Surroundings) {
        if !self.is_active() && (self.physics.mover_times.are_at_rest() || !self.is_alive()) {
            return;
        }
        if around.halt.is_some() {
            self.body.velocity = Vec3::ZERO;
        }
        let (Some(intent), before) = (self.think(around), self.body) else { return };
        match self.loan {
            Some(_) => self.step_on_loan(intent),
            None => self.physics.step(&mut self.body, intent),
        }
        self.check_step(before, around);
        self.find_zone(around.router, None);
        if self.is_going() {
            self.facing = self.body.velocity.truncate().normalize_or(self.facing);
        }
        // A game decides for itself what kills.
        if self.loan.is_none() && self.physics.is_dead(self.body.pos) {
            let how = if self.physics.is_out_of_level(self.body.pos) {
                "fell out of the level"
            } else {
                "touched something harmful"
            };
            self.kill(format!("it {how} at {}", self.physics.level.frame.format_position(self.body.pos)));
        }
    }

    /// `None` while a march moves it.
    fn think(&mut self, around: &Surroundings) -> Option<Intent> {
        let Walker { radius, zone, gathering, .. } = self.walker();
        let walker = Walker { physics: &self.physics, body: &self.body, radius, zone, gathering };
        if let Some(journey) = self.journey.as_mut().filter(|_| self.status == Status::Moving) {
            match journey.advance(&walker, around, &mut self.news) {
                Ok(Turn::Go(intent)) => return Some(intent),
                Ok(Turn::March) => return None,
                Ok(Turn::Wait) => {}
                Ok(Turn::Arrive(reason)) => self.end_order(Status::Arrived, reason),
                Err((status, reason)) => self.end_order(status, Some(reason)),
            }
        } else if self.controls.is_some() {
            return self.controls;
        } else if let Some(course) = &mut self.aside {
            match course.steer(&self.physics, &self.body, false) {
                Headway::Going(intent) => return Some(intent),
                _ => self.aside = None,
            }
        }
        if !self.body.is_grounded
            || self.physics.is_swimming(self.body.pos) && self.body.velocity.length() > self.physics.hull.skin
        {
            return Some(Intent::default());
        } else if self.body.velocity.length() * self.physics.tick < self.physics.hull.skin {
            self.body.velocity = Vec3::ZERO;
        }
        Some(self.physics.intent_for(&self.body, Vec2::ZERO, false))
    }
}
