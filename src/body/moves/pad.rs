//! A jump pad: the body runs into a trigger, is thrown, coasts, and then steers in the air.

use super::follow::{FollowStatus, LegFollower, MAX_WAIT};
use super::kind::{Flags, Kind, MAX_APPROACH, Site, is_near};
use super::leg::{Leg, Move, Proof};
use super::{drop, margin, trial};
use crate::body::physics::{Body, Intent, Physics};
use crate::geometry::{Aabb, Vec3, horizontal_distance, round_to};
use crate::level::{Contents, JumpPad};

pub(super) const KIND: Kind = Kind {
    name: "pad",
    from_params: |params| Some(Move::Pad { aim_point: params.aim_point?, coast: params.coast }),
    flags: Flags::empty(),
    prove: trial::prove,
    steer,
    hazards: Contents::TRIGGER.union(Contents::WATER).union(Contents::HURTING).union(Contents::SWEPT),
};

/// Seconds after which a body that has not come to rest never will.
pub(super) const MAX_FLIGHT: f64 = 10.0;
/// Body widths: how far from the unsteered flight a landing is looked for.
const SPREAD: f64 = 12.0;
/// Seconds without progress before a body hops, as a trigger on a plinth needs.
const HOP_DELAY: f64 = 0.1;

pub(super) fn sites(physics: &Physics) -> Vec<Site> {
    let spread = SPREAD * physics.class.size();
    triggers(physics).map(|(bounds, movement)| Site::Trigger { bounds, movement, spread }).collect()
}

/// Each pad's trigger, with the move that runs into it and never steers.
pub(super) fn triggers(physics: &Physics) -> impl Iterator<Item = (Aabb, Move)> {
    let triggers = physics.level.fixtures.pads.iter().map(|pad| pad.trigger.bounds);
    triggers.map(|bounds| (bounds, Move::Pad { aim_point: entry_point(physics, bounds), coast: MAX_FLIGHT }))
}

/// The center of a trigger's underside.
pub(super) fn entry_point(physics: &Physics, trigger: Aabb) -> Vec3 {
    physics.class.round_position(trigger.center().with_z(trigger.min.z))
}

/// The path of a body that does not steer.
pub struct Flight {
    /// Where the body is on each tick from the first throw.
    pub track: Vec<Vec3>,
    /// The index in `track` of the last throw.
    last_throw: usize,
    /// Whether the track ends on the ground.
    pub has_landed: bool,
}

impl Flight {
    /// The flight of a body that runs into the trigger of `movement`. `None` if it cannot get in from `from`.
    pub fn through_trigger(physics: &Physics, from: Vec3, movement: Move) -> Option<Self> {
        let physics = &*trial::physics_for(physics, &KIND);
        let mut body = Body::standing(from);
        let mut follower = LegFollower::steered_by(steer, &body, Leg { from, to: from, movement });
        for _ in 0..(MAX_FLIGHT / physics.tick) as usize {
            let FollowStatus::Going(intent) = follower.advance(physics, &body) else { return None };
            let before = body;
            physics.step(&mut body, intent);
            if body.is_carried {
                // Another trigger may lie on the way to this one.
                let reach = physics.hull.half_size
                    + (before.velocity.length() + physics.class.speed) * physics.tick
                    + physics.class.step;
                let is_own = |(bounds, its): (Aabb, Move)| {
                    its.aim_point() == movement.aim_point()
                        && bounds.expanded(reach).contains(physics.hull.center(before.pos))
                };
                return physics.triggers().any(is_own).then(|| Self::simulate(physics, body));
            } else if physics.is_dead(body.pos) {
                return None;
            }
        }
        None
    }

    pub fn simulate(physics: &Physics, mut body: Body) -> Self {
        let mut flight = Self { track: vec![body.pos], last_throw: 0, has_landed: false };
        let mut throws = vec![body.pos];
        let max_ticks = MAX_FLIGHT / physics.tick;
        while !flight.has_landed && !physics.is_dead(body.pos) && (flight.track.len() as f64) < max_ticks {
            let was_carried = body.is_carried;
            physics.step(&mut body, Intent::default());
            if body.is_carried && !was_carried {
                // A pad that throws straight up catches the body again, for ever.
                if throws.iter().any(|&earlier| is_same_throw(physics, earlier, body.pos)) {
                    break;
                }
                throws.push(body.pos);
            }
            if body.is_carried {
                flight.last_throw = flight.track.len();
            }
            flight.track.push(body.pos);
            flight.has_landed = body.is_grounded;
        }
        flight
    }

    /// The seconds of coasting that might end at `to`: until the last throw, until the body is as high
    /// as `to`, and all the way.
    fn coast_candidates(&self, physics: &Physics, to: Vec3) -> Vec<f64> {
        let class = &physics.class;
        let arc = &self.track[self.last_throw..];
        let range = class.speed * (arc.len() as f64 * physics.tick + 1.0) + MAX_APPROACH * class.size();
        if !arc.iter().any(|&pos| pos.z + class.step >= to.z && horizontal_distance(pos, to) <= range) {
            return Vec::new();
        }
        let above = arc.iter().position(|pos| pos.z >= to.z);
        let mut ticks: Vec<_> = [Some(1), above, Some(arc.len())].into_iter().flatten().collect();
        ticks.dedup();
        ticks.into_iter().map(|ticks| round_to((self.last_throw + ticks) as f64 * physics.tick, 2)).collect()
    }
}

/// Whether two throws start at the same place, or on the same pad, however wide it is.
fn is_same_throw(physics: &Physics, a: Vec3, b: Vec3) -> bool {
    let throws_both = |pad: &JumpPad| [a, b].iter().all(|&pos| pad.trigger.touches(&physics.hull, pos));
    a.distance(b) <= 4.0 * physics.class.size() || physics.level.fixtures.pads.iter().any(throws_both)
}

/// Proves a move through the first of `triggers` that is near `from` and leads to `to`.
pub(super) fn prove_through_any(
    physics: &Physics,
    from: Vec3,
    to: Vec3,
    triggers: impl Iterator<Item = (Aabb, Move)>,
) -> Option<Proof> {
    triggers.filter(|&(bounds, _)| is_near(physics, bounds, from)).find_map(|(_, movement)| {
        prove_through(physics, from, to, movement, &Flight::through_trigger(physics, from, movement)?)
    })
}

/// Proves a move through one trigger, whose `flight` from this start is known, by finding how long to coast.
pub fn prove_through(
    physics: &Physics,
    from: Vec3,
    to: Vec3,
    mut movement: Move,
    flight: &Flight,
) -> Option<Proof> {
    flight.coast_candidates(physics, to).into_iter().find_map(|seconds| {
        if let Move::Pad { coast, .. } | Move::Teleport { coast, .. } = &mut movement {
            *coast = seconds;
        }
        let (physics, leg) = (&physics.unobstructed(), Leg { from, to, movement });
        Some(trial::prove(physics, leg, &KIND).ok()?.plus(margin::surcharge(physics, leg, &KIND)))
    })
}

fn steer(follower: &mut LegFollower, physics: &Physics, body: &Body) -> FollowStatus {
    if body.is_carried {
        follower.thrown_at.get_or_insert(follower.elapsed);
    }
    let Some(thrown_at) = follower.thrown_at else { return enter_trigger(follower, physics, body) };
    let in_flight = follower.elapsed - thrown_at;
    let coast = follower.leg.movement.coast().unwrap_or(0.0);
    if body.is_grounded || (physics.is_swimming(body.pos) && !body.is_carried && body.velocity.z <= 0.0) {
        drop::leave_fixture(follower, physics, body)
    } else if in_flight > coast + MAX_WAIT / 4.0 {
        FollowStatus::Stuck
    } else if in_flight >= coast {
        let wanted = follower.flying_velocity(physics, body, body.velocity.z, f64::INFINITY);
        FollowStatus::Going(physics.intent_without_jump(body, wanted))
    } else {
        FollowStatus::Going(Intent::default())
    }
}

fn enter_trigger(follower: &mut LegFollower, physics: &Physics, body: &Body) -> FollowStatus {
    let offset = follower.leg.aim() - body.pos;
    let jump = body.is_grounded && follower.stalled_for > HOP_DELAY && !follower.has_jumped;
    follower.has_jumped |= jump;
    let intent = if physics.is_swimming(body.pos) {
        Intent::floating(offset, physics.class.swim_speed)
    } else {
        let wanted = offset.truncate().clamp_length_max(physics.class.speed * physics.tick) / physics.tick;
        physics.intent_for(body, wanted, jump)
    };
    follower.unless_stuck(physics, body, offset.length(), intent)
}
