//! A teleporter: a trigger that puts the body elsewhere. It is proved and steered as a jump pad is.

use super::kind::{Kind, Site};
use super::leg::Move;
use super::pad::{self, MAX_FLIGHT, entry_point};
use crate::body::physics::Physics;
use crate::geometry::Aabb;

pub(super) const KIND: Kind = Kind {
    name: "teleport",
    from_params: |params| Some(Move::Teleport { aim_point: params.aim_point?, coast: params.coast }),
    ..pad::KIND
};

/// Body widths: how far from the unsteered flight a landing is looked for.
const SPREAD: f64 = 3.0;

pub(super) fn sites(physics: &Physics) -> Vec<Site> {
    let spread = SPREAD * physics.class.size();
    triggers(physics).map(|(bounds, movement)| Site::Trigger { bounds, movement, spread }).collect()
}

/// Each teleporter's trigger, with the move that runs into it and never steers.
pub(super) fn triggers(physics: &Physics) -> impl Iterator<Item = (Aabb, Move)> {
    let triggers = physics.level.fixtures.teleporters.iter().map(|teleporter| teleporter.trigger.bounds);
    triggers
        .map(|bounds| (bounds, Move::Teleport { aim_point: entry_point(physics, bounds), coast: MAX_FLIGHT }))
}
