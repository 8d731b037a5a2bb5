//! Steering through a fixture or water: the part of a leg that is not a run, a fall or a jump.

use super::leg::{Leg, Move};
use super::physics::Physics;
use super::travel::{Progress, Travel};
use super::{Body, Intent};
use crate::geometry::{Vec2, Vec3, across};
use crate::level::Drive;

/// Seconds for which a body waits for a lift or a door, beyond the time that it takes to come round.
const LONGEST_WAIT: f64 = 20.0;

impl Travel {
    /// `None` when there is nothing to do but go straight to the end.
    pub(super) fn pass(&mut self, physics: &Physics, body: &Body) -> Option<Progress> {
        self.elapsed += physics.tick;
        match self.leg.by {
            Move::Pad { via, coast } | Move::Teleport { via, coast } => {
                self.be_carried(physics, body, via, coast)
            }
            _ if body.carried => Some(Progress::Fell),
            Move::Lift { via } => self.ride_lift(physics, body, via),
            Move::Ladder { via } => self.climb(physics, body, via),
            Move::Door => self.wait_for_door(physics, body),
            _ if self.leg.by == Move::Swim || self.is_past => self.swim(physics, body),
            _ => None,
        }
    }

    /// What is left is a run or a fall from where the body is.
    fn leave(&mut self, physics: &Physics, body: &Body) -> Option<Progress> {
        self.leg = Leg { from: body.pos, by: Move::Drop { pace: 1.0 }, ..self.leg };
        (self.is_past, self.nearest, self.last_ground) = (true, f64::INFINITY, body.pos.z);
        self.swim(physics, body)
    }

    /// The velocity with which a body comes to rest over a point.
    fn settling_on(physics: &Physics, body: &Body, point: Vec3) -> Vec2 {
        let (class, (direction, left)) =
            (&physics.class, (point - body.pos).truncate().normalize_and_length());
        direction
            * class.speed.min((class.acceleration * class.speed * left).sqrt() / 2.0).min(left / physics.tick)
    }

    fn unless_stalled(
        &mut self,
        physics: &Physics,
        body: &Body,
        left: f64,
        intent: Intent,
    ) -> Option<Progress> {
        Some(if self.is_stalled(physics, body, left) { Progress::Stuck } else { Progress::Going(intent) })
    }

    fn be_carried(&mut self, physics: &Physics, body: &Body, via: Vec3, coast: f64) -> Option<Progress> {
        if body.carried && self.thrown_at.is_none() {
            self.thrown_at = Some(self.elapsed);
        }
        let Some(thrown_at) = self.thrown_at else {
            let (offset, aloft) = (via - body.pos, physics.is_swimming(body.pos));
            let wanted =
                offset.truncate().clamp_length_max(physics.class.speed * physics.tick) / physics.tick;
            // A trigger on a plinth takes a hop.
            let jump = body.grounded && self.stalled > 0.1 && !std::mem::replace(&mut self.jumped, true);
            let intent = if aloft {
                stroke(offset, physics.class.swim_speed)
            } else {
                physics.intent_for(body, wanted, jump)
            };
            return self.unless_stalled(physics, body, offset.length(), intent);
        };
        if body.grounded || physics.is_swimming(body.pos) && !body.carried && body.velocity.z <= 0.0 {
            return self.leave(physics, body);
        } else if self.elapsed - thrown_at > coast + LONGEST_WAIT / 4.0 {
            return Some(Progress::Stuck);
        }
        let wanted = self.flying_velocity(physics, body, body.velocity.z, f64::INFINITY);
        let steers = self.elapsed - thrown_at >= coast;
        Some(Progress::Going(if steers {
            physics.intent_for(body, wanted, false)
        } else {
            Intent::default()
        }))
    }

    fn ride_lift(&mut self, physics: &Physics, body: &Body, via: Vec3) -> Option<Progress> {
        let mut movers = physics.level.fixtures.movers.iter().enumerate();
        let lifts = movers.by_ref().filter(|(_, mover)| mover.drive == Drive::Lift && mover.is_over(via));
        let nearest = lifts.min_by_key(|(_, lift)| (lift.shape.bounds.max.z - via.z).abs().to_bits());
        let Some((index, lift)) = nearest else { return Some(Progress::Stuck) };
        let (phase, is_aboard) = (physics.phases.of(index), physics.lift_under(body.pos) == Some(index));
        let is_high_enough = body.pos.z >= self.leg.to.z - physics.hull.skin || phase >= lift.seconds;
        if is_aboard && is_high_enough && phase < lift.seconds + lift.wait {
            return self.leave(physics, body);
        } else if self.elapsed > LONGEST_WAIT + 2.0 * (2.0 * lift.seconds + lift.wait) {
            return Some(Progress::Stuck);
        }
        // It may still hop on to one that another body has only just set going.
        let is_there =
            lift.offset(phase).z <= physics.class.step / 2.0 && (phase < lift.seconds || phase.is_infinite());
        let is_falling_in = !body.grounded && lift.is_over(body.pos);
        let aim = if is_aboard || is_there || is_falling_in { via } else { self.leg.from };
        Some(Progress::Going(physics.intent_for(body, Self::settling_on(physics, body, aim), false)))
    }

    fn climb(&mut self, physics: &Physics, body: &Body, via: Vec3) -> Option<Progress> {
        let (class, rise, beside) = (&physics.class, self.leg.to.z - body.pos.z, across(body.pos, via));
        // Once it is high enough, the ladder may still have to hold it as it steps off.
        self.has_climbed |= beside <= class.size() && rise.abs() <= class.step * 0.75;
        let is_held = physics.is_on_ladder(body.pos);
        if self.has_climbed && (body.grounded || !is_held) {
            return self.leave(physics, body);
        }
        let wanted = Self::settling_on(physics, body, if self.has_climbed { self.leg.to } else { via });
        let clearance = if self.leg.to.z > self.leg.from.z { class.step / 4.0 } else { -class.step / 4.0 };
        let upward =
            ((rise + clearance) / (4.0 * physics.tick)).clamp(-class.ladder_speed, class.ladder_speed);
        let intent = match is_held && (!body.grounded || rise > 0.0 && beside <= class.size() / 2.0) {
            true => stroke(wanted.extend(upward), class.ladder_speed),
            false => physics.intent_for(body, wanted, false),
        };
        let onward = if self.has_climbed {
            across(body.pos, self.leg.to)
        } else {
            beside + across(via, self.leg.to) + class.size()
        };
        self.unless_stalled(physics, body, rise.abs() + onward, intent)
    }

    fn wait_for_door(&mut self, physics: &Physics, body: &Body) -> Option<Progress> {
        let look = physics.class.size() + body.velocity.length() / physics.class.acceleration / 2.0;
        let ahead = (self.leg.to - body.pos).with_z(0.0).clamp_length_max(look);
        let movers = physics.level.fixtures.movers.iter().enumerate();
        let is_opening = movers
            .into_iter()
            .any(|(index, door)| door.drive != Drive::Lift && physics.phases.of(index) < door.seconds);
        (is_opening && self.elapsed < LONGEST_WAIT && physics.mover_ahead(body.pos, ahead).is_some()).then(
            || {
                self.stalled = 0.0;
                Progress::Going(physics.intent_for(body, Vec2::ZERO, false))
            },
        )
    }

    /// Straight for the end; where that is blocked, up or down along what blocks it.
    fn swim(&mut self, physics: &Physics, body: &Body) -> Option<Progress> {
        let (class, offset) = (&physics.class, self.leg.to - body.pos);
        if !physics.is_swimming(body.pos) {
            return None;
        } else if offset.length() <= class.size() / 8.0 {
            return Some(Progress::Done);
        }
        self.last_ground = body.pos.z;
        let ahead = offset.with_z(0.0).clamp_length_max(class.size() / 4.0);
        let is_blocked = physics.push(body.pos, ahead).1.is_some_and(|contact| !physics.is_floor(&contact));
        let wanted =
            if is_blocked { ahead.with_z(class.size().copysign(offset.z + class.step)) } else { offset };
        let speed = class.swim_speed.min(offset.length() * class.acceleration / 2.0);
        let intent = Intent {
            jump: is_blocked && offset.z > 0.0,
            ..stroke(wanted.normalize_or_zero() * speed, speed)
        };
        self.unless_stalled(physics, body, self.left_to_swim(body), intent)
    }
}

/// The intent of a body that is held up.
fn stroke(wanted: Vec3, top_speed: f64) -> Intent {
    let wanted = wanted.clamp_length_max(top_speed);
    let (direction, speed) = wanted.truncate().normalize_and_length();
    Intent { direction, speed, jump: false, rise: Some(wanted.z), wanted: None }
}
