//! Where a body can be beside a ladder.

use crate::body::physics::Physics;
use crate::geometry::{Aabb, CARDINALS, Vec2, Vec3};

/// The spots under water from which a body may start to climb.
pub fn spots_under_water(physics: &Physics, ladder: Aabb) -> Vec<Vec3> {
    if !physics.can_swim() {
        return Vec::new();
    }
    let beside = columns(physics, ladder, ladder.center(), &[1.5]).into_iter();
    let spots = beside.filter_map(|column| physics.snap_to_floor(column.with_z(ladder.min.z)).ok());
    spots.filter(|&feet| physics.is_swimming(feet)).map(|feet| physics.class.round_position(feet)).collect()
}

/// The columns on each side of a ladder that are abreast of a point. `shares` are of half a body's width, out from the ladder.
pub(super) fn columns(physics: &Physics, ladder: Aabb, abreast: Vec3, shares: &[f64]) -> Vec<Vec3> {
    let (center, half) = (ladder.center(), ladder.size().truncate() / 2.0);
    let inset = (half - physics.hull.half_size.x).max(Vec2::ZERO);
    let along = (abreast - center).truncate().clamp(-inset, inset);
    let on_side = |side: Vec2| {
        let out =
            move |share: &f64| side * (half + share * physics.hull.half_size.x) + along * side.perp().abs();
        shares.iter().map(out)
    };
    CARDINALS
        .into_iter()
        .flat_map(|side| on_side(side.as_dvec2()))
        .map(|offset| center + offset.extend(0.0))
        .collect()
}
