//! A swim: between spots on the bottom of deep water, or between such a spot and the shore.

use glam::IVec2;
use rustc_hash::FxHashSet;

use super::follow::{FollowStatus, LegFollower};
use super::kind::{Flags, Kind, Shore, Site};
use super::ladder_spots::spots_under_water;
use super::leg::Move;
use super::trial::{self, Trial};
use crate::body::obstacle::Obstacle;
use crate::body::physics::{Body, Intent, Physics};
use crate::geometry::{Vec3, cells_in_rect, horizontal_distance, offset_up};
use crate::level::Contents;

pub(super) const KIND: Kind = Kind {
    name: "swim",
    from_params: |_| Some(Move::Swim),
    flags: Flags::empty(),
    prove: trial::prove,
    steer,
    hazards: Contents::WATER.union(Contents::HURTING),
};

/// Body widths between spots. A large lake has them further apart, to keep to about `MAX_SPOTS`.
const SPACING: f64 = 3.0;
const MAX_SPOTS: f64 = 400.0;

/// Spots under water, at the level's places and on a lattice; and the shores round each body of water.
pub(super) fn sites(physics: &Physics) -> Vec<Site> {
    if !physics.can_swim() {
        return Vec::new();
    }
    let class = &physics.class;
    let mut points: Vec<_> = physics.level.places.iter().map(|place| place.pos).collect();
    points.extend(physics.level.fixtures.ladders.iter().flat_map(|it| spots_under_water(physics, it.bounds)));
    let mut shores = Vec::new();
    for water in physics.level.fixtures.waters.iter().map(|water| water.bounds) {
        let spacing =
            (SPACING * class.size()).max((water.size().truncate().element_product() / MAX_SPOTS).sqrt());
        let counts = (water.size() / spacing.min(water.size().max_element())).ceil().max(Vec3::ONE);
        for column in cells_in_rect(IVec2::ZERO, counts.truncate().as_ivec2() - 1) {
            for layer in 0..counts.z as u32 {
                let center =
                    water.min + water.size() * (column.as_dvec2().extend(layer.into()) + 0.5) / counts;
                points.push(offset_up(center, -class.height / 2.0));
            }
        }
        let bounds = water.expanded(Vec3::new(2.0 * class.size(), 2.0 * class.size(), class.height));
        shores.push(Shore { bounds, spacing });
    }
    let mut seen = FxHashSet::default();
    let spots = points
        .into_iter()
        .filter_map(|pos| physics.snap_to_floor(pos).ok())
        .map(|pos| class.round_position(pos))
        .filter(|&pos| physics.is_swimming(pos) && seen.insert(pos.to_array().map(f64::to_bits)));
    vec![Site::Spots { spots: spots.collect(), shores, movement: Move::Swim }]
}

/// A swim is tried if deep water stopped the scout.
pub(super) fn candidates(physics: &Physics, scout: &Trial) -> Vec<Move> {
    let is_end_wet = || physics.is_swimming(scout.leg.from) || physics.is_swimming(scout.leg.to);
    let has_met_water = scout.outcome.is_err_and(|blocked| {
        blocked.obstacle == Obstacle::DeepWater || blocked.obstacle == Obstacle::Hurt && is_end_wet()
    });
    if has_met_water && physics.can_swim() { vec![Move::Swim] } else { vec![] }
}

/// Swims straight for the end; where that is blocked, up or down along what blocks it. Runs when on land.
fn steer(follower: &mut LegFollower, physics: &Physics, body: &Body) -> FollowStatus {
    let class = &physics.class;
    let offset = follower.leg.to - body.pos;
    // Height counts for less, since a swimmer may have to go the wrong way round a ledge.
    let remaining = horizontal_distance(body.pos, follower.leg.to) + offset.z.abs() / 2.0;
    if !physics.is_swimming(body.pos) {
        return follower.run_measured_by(physics, body, remaining);
    } else if offset.length() <= class.size() / 8.0 {
        return FollowStatus::Done;
    }
    follower.last_ground = body.pos.z;
    let ahead = offset.with_z(0.0).clamp_length_max(class.size() / 4.0);
    let is_blocked = physics.sweep(body.pos, ahead).1.is_some_and(|contact| !physics.is_floor(&contact));
    let wanted = if is_blocked { ahead.with_z(class.size().copysign(offset.z + class.step)) } else { offset };
    let speed = class.swim_speed.min(offset.length() * class.acceleration / 2.0);
    let intent = Intent {
        jump: is_blocked && offset.z > 0.0,
        ..Intent::floating(wanted.normalize_or_zero() * speed, speed)
    };
    follower.unless_stuck(physics, body, remaining, intent)
}
