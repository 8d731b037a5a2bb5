//! Steering along one leg.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4};

use super::leg::{Leg, Move, SIDEWAYS_SHARE, reach};
use super::obstacle::{Obstacle, Stop};
use super::physics::Physics;
use super::{Body, Intent};
use crate::geometry::{Vec2, across};

/// How far ahead on the line a body aims, in seconds of travel.
const LOOK_AHEAD: f64 = 0.08;
/// Seconds on the ground without getting nearer, after which a body is stuck.
const PATIENCE: f64 = 0.2;

pub enum Progress {
    Going(Intent),
    Done,
    /// It gets no nearer.
    Stuck,
    /// It landed from a fall that the leg does not allow.
    Fell,
}

/// A body's way along one leg.
#[derive(Clone, Debug)]
pub struct Travel {
    pub leg: Leg,
    /// The speed at which to pass the end; `None` to stop there exactly.
    exit_speed: Option<f64>,
    /// The way that the next leg goes.
    onward: Vec2,
    pub(super) jumped: bool,
    pub(super) has_climbed: bool,
    /// The height at which the body last stood.
    pub(super) last_ground: f64,
    airborne: bool,
    pub(super) nearest: f64,
    pub(super) stalled: f64,
    /// Seconds since it began, and their number when a trigger took hold of the body.
    pub(super) elapsed: f64,
    pub(super) thrown_at: Option<f64>,
    /// Whether a fixture is behind it.
    pub(super) is_past: bool,
}

impl Travel {
    pub fn new(physics: &Physics, body: &Body, leg: Leg, next: Option<&Leg>) -> Self {
        let flows_into = |next: &&Leg| {
            (leg.by.is_on_foot() || leg.by == Move::Door)
                && !matches!(next.by, Move::Lift { .. } | Move::Custom(_))
        };
        let exit_speed = next.filter(flows_into).and_then(|next| {
            let turn = leg.heading().angle_to(next.heading()).abs();
            let share = (SIDEWAYS_SHARE / turn.min(FRAC_PI_2).sin()).min(1.0);
            // A sharp turn spoils a short run-up, so the leap after one starts from rest, as its proof did.
            (next.by == Move::Walk || turn <= FRAC_PI_4).then(|| physics.class.speed * next.by.pace() * share)
        });
        let last_ground = body.pos.z;
        Self {
            leg,
            exit_speed,
            onward: next.unwrap_or(&leg).heading(),
            jumped: false,
            has_climbed: false,
            last_ground,
            airborne: false,
            nearest: f64::INFINITY,
            stalled: 0.0,
            elapsed: 0.0,
            thrown_at: None,
            is_past: false,
        }
    }

    /// Call once a tick, before the body moves.
    pub fn advance(&mut self, physics: &Physics, body: &Body) -> Progress {
        if let Some(progress) = self.pass(physics, body) {
            return progress;
        }
        let left = across(body.pos, self.leg.to);
        if body.grounded {
            let fall = if self.airborne { self.last_ground - body.pos.z } else { 0.0 };
            (self.last_ground, self.airborne) = (body.pos.z, false);
            let allowed = if self.leg.by == Move::Walk { 0.0 } else { physics.class.max_drop };
            if fall > allowed.max(physics.class.step) + 2.0 * physics.hull.skin {
                return Progress::Fell;
            }
            if self.is_done(physics, body, left) {
                if self.is_ready_for_next(physics, body) {
                    return Progress::Done;
                }
                self.exit_speed = None;
            }
        } else {
            self.airborne = true;
        }
        let may_swim = self.leg.by == Move::Swim || self.is_past && physics.can_swim();
        if self.is_stalled(physics, body, if may_swim { self.left_to_swim(body) } else { left }) {
            let near_enough = left <= reach(physics) && self.is_level(physics, body, left);
            return if near_enough { Progress::Done } else { Progress::Stuck };
        }
        let jump = self.takes_off(physics, body);
        let wanted = if body.grounded && !jump {
            self.running_velocity(physics, body, left)
        } else {
            let upward = if jump { physics.class.jump } else { body.velocity.z };
            self.flying_velocity(physics, body, upward, physics.class.speed * self.leg.by.pace())
        };
        Progress::Going(physics.intent_for(body, wanted, jump))
    }

    /// What holds up a body that is stuck.
    pub fn obstacle(&self, physics: &Physics, body: &Body) -> Stop {
        let offset = (self.leg.to - body.pos).truncate();
        let obstacle = if offset.length() <= reach(physics) {
            Obstacle::OtherFloor(self.leg.to.z - body.pos.z)
        } else {
            let ahead = body.pos.truncate() + offset.normalize() * physics.class.cell();
            physics.examine(Obstacle::Wall, body.pos, ahead)
        };
        Stop { obstacle, pos: body.pos }
    }

    /// Height counts for less, since a swimmer may have to go the wrong way round a ledge.
    pub(super) fn left_to_swim(&self, body: &Body) -> f64 {
        across(body.pos, self.leg.to) + (self.leg.to.z - body.pos.z).abs() / 2.0
    }

    fn is_level(&self, physics: &Physics, body: &Body, left: f64) -> bool {
        (body.pos.z - self.leg.to.z).abs() <= physics.give(left) + 2.0 * physics.hull.skin
    }

    fn is_done(&self, physics: &Physics, body: &Body, left: f64) -> bool {
        let stride = body.velocity.length() * physics.tick;
        let arrived = match self.exit_speed {
            None => left.max(stride) <= physics.hull.skin,
            Some(_) => {
                let passed = (self.leg.to - body.pos).truncate().dot(self.leg.heading()) <= 0.0;
                left <= reach(physics) / 2.0 || (passed && left <= 2.0 * reach(physics) + stride)
            }
        };
        arrived && self.is_level(physics, body, left)
    }

    /// A landing is neither braked for nor lined up, so the body may have to halt after it.
    fn is_ready_for_next(&self, physics: &Physics, body: &Body) -> bool {
        let Some(speed) = self.exit_speed.filter(|_| self.leg.by != Move::Walk) else { return true };
        let velocity = body.velocity.truncate();
        velocity.length() <= 1.5 * speed
            && velocity.perp_dot(self.onward).abs() <= 1.1 * SIDEWAYS_SHARE * physics.class.speed
    }

    pub(super) fn is_stalled(&mut self, physics: &Physics, body: &Body, left: f64) -> bool {
        let creep = physics.class.speed * self.leg.by.pace() * PATIENCE / 16.0;
        if left < self.nearest - creep.min(physics.class.size() / 8.0) {
            (self.nearest, self.stalled) = (left, 0.0);
        } else if body.grounded
            || body.velocity.z.abs() <= physics.class.gravity * physics.tick
            || physics.is_swimming(body.pos)
        {
            // A body that is wedged between steep faces neither stands nor falls.
            self.stalled += physics.tick;
        } else {
            self.nearest = left;
        }
        self.stalled > (PATIENCE + 1.0 / physics.class.acceleration).max(3.0 * physics.tick)
    }

    fn takes_off(&mut self, physics: &Physics, body: &Body) -> bool {
        let Move::Jump { run_up, .. } = self.leg.by else { return false };
        // Early by up to a tick, never late: the take-off may be at the very rim.
        let next = self.leg.along(body.pos + body.velocity * physics.tick);
        let now = !self.jumped && body.grounded && next >= run_up;
        self.jumped |= now;
        now
    }

    fn running_velocity(&self, physics: &Physics, body: &Body, left: f64) -> Vec2 {
        let (class, leg) = (&physics.class, &self.leg);
        let look_ahead = (body.velocity.length() * LOOK_AHEAD.max(physics.tick)).max(reach(physics));
        let along = leg.along(body.pos).max(0.0) + look_ahead;
        let aim = leg.from.truncate() + leg.heading() * along.min(across(leg.from, leg.to));
        let exit_speed = self.exit_speed.unwrap_or(0.0);
        let braking = (exit_speed.powi(2) + class.acceleration * class.speed * left).sqrt();
        let overshoot = if self.exit_speed.is_some() { reach(physics) / 2.0 } else { 0.0 };
        let speed = (class.speed * leg.by.pace()).min(braking).min((left + overshoot) / physics.tick);
        (aim - body.pos.truncate()).normalize_or_zero() * speed
    }

    /// Gets over the end as soon as the air allows without flying past it.
    pub(super) fn flying_velocity(
        &self,
        physics: &Physics,
        body: &Body,
        upward: f64,
        top_speed: f64,
    ) -> Vec2 {
        let class = &physics.class;
        let offset = self.leg.to - body.pos;
        let (direction, left) = offset.truncate().normalize_and_length();
        let in_time =
            class.flight_time(upward, offset.z).map_or(class.speed, |time| left / time.max(physics.tick));
        let can_brake = (class.air_acceleration * class.air_speed * left).sqrt().min(left / physics.tick);
        direction * in_time.max(can_brake.min(class.speed)).min(top_speed)
    }
}
