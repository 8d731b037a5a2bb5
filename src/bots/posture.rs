//! Changing a bot's speed, stance and gaze, which may be done at any time; and what it then sees.

use super::bot::Bot;
use super::gait::MIN_PACE_SHARE;
use crate::body::Move;
use crate::geometry::Vec3;

/// Keeps a point on the very edge of the field of view in sight.
const COSINE_SLACK: f64 = 1e-9;

impl Bot {
    /// With `None`, the class's speed.
    pub fn set_speed(&mut self, speed: Option<f64>) {
        if self.gait.own_speed != speed {
            self.gait.own_speed = speed;
            self.gait_changed();
        }
    }

    /// A class that cannot crouch goes on standing.
    pub fn set_crouching(&mut self, crouches: bool) {
        if self.gait.crouches != crouches {
            self.gait.crouches = crouches;
            self.gait_changed();
        }
    }

    pub fn set_pace(&mut self, pace: Option<f64>) {
        self.gait.pace = pace;
        self.update_speed();
    }

    /// Call this when the bot has been given a class's physics anew.
    pub(super) fn class_changed(&mut self) {
        self.gait.class_speed = self.physics.class.speed;
        self.gait_changed();
    }

    fn gait_changed(&mut self) {
        self.physics.class.speed = self.gait.top_speed();
        self.gait.crouch_speed = self.physics.class.crouched().speed;
        self.gait.crouches &= self.physics.class.can_crouch();
        self.update_speed();
        if let Some(journey) = &mut self.journey {
            journey.speed_changed();
        }
    }

    /// A leap is taken standing, and at the speed that it was planned for, whatever holds the bot back on a walk.
    #[inline]
    pub(super) fn update_speed(&mut self) {
        let gait = &self.gait;
        let on_foot = gait
            .walking_speed()
            .min(gait.pace.unwrap_or(f64::INFINITY).max(MIN_PACE_SHARE * gait.walking_speed()));
        self.physics.class.speed = if self.is_at_leap() { gait.link_speed } else { on_foot };
        self.stride = (self.physics.class.speed * self.physics.tick) as f32;
    }

    #[inline]
    fn is_at_leap(&self) -> bool {
        let needs_speed = |movement: Move| {
            movement.is_flight()
                || matches!(movement, Move::Crouch | Move::Ladder { .. } | Move::Swim | Move::Hurt)
        };
        let corridor = self.active_journey().and_then(|journey| journey.plan()).map(|plan| &plan.corridor);
        corridor
            .is_some_and(|it| it.is_committed && it.turn.is_some_and(|turn| needs_speed(turn.leg.movement)))
    }

    pub fn is_crouched(&self) -> bool {
        self.body.is_crouched || self.gait.crouches && !self.is_at_leap()
    }

    pub fn eye(&self) -> Vec3 {
        if self.is_crouched() {
            self.physics.crouched().hull.eye(self.body.pos)
        } else {
            self.physics.hull.eye(self.body.pos)
        }
    }

    /// Whether another's `eye` is in view, at any range. `fov` is the whole horizontal angle round `facing`, in radians.
    pub fn sees(&self, eye: Vec3, fov: Option<f64>) -> bool {
        let towards = (eye - self.body.pos).truncate().normalize_or(self.facing);
        fov.is_none_or(|fov| towards.dot(self.facing) >= (fov / 2.0).cos() - COSINE_SLACK)
            && self.physics.is_line_clear(self.eye(), eye)
    }

    pub fn look_at(&mut self, point: Option<Vec3>) {
        self.gait.watched = point;
        if let Some(point) = point.filter(|_| self.is_alive()) {
            self.facing = (point - self.body.pos).truncate().normalize_or(self.facing);
        }
    }

    /// A unit vector, which points up or down too if the bot watches something.
    pub(super) fn line_of_sight(&self) -> Vec3 {
        self.gait
            .watched
            .and_then(|point| (point - self.eye()).try_normalize())
            .unwrap_or(self.facing.extend(0.0))
    }
}
