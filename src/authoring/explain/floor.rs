//! What the floor allows, whatever the links do. Explanations set this beside the graph's answer.

use crate::body::{Blocked, Obstacle};
use crate::geometry::Vec3;
use crate::nav::Nav;
use crate::nav::mesh::{LinkKinds, MeshOptions, find_leaps};
use crate::waypoints::Route;

/// The seconds of the best way over the navmesh.
pub fn floor_seconds(nav: &Nav, from: Vec3, to: Vec3, kinds: LinkKinds) -> Option<f64> {
    let path = nav.mesh.path(from, to, &MeshOptions { kinds, ..MeshOptions::ANY_MOVE }).ok()?;
    Some(Route::from_mesh(nav.class(), &path).seconds())
}

/// The best way on foot, if the body could climb one ledge that is too high and within `radius` of `center`. Gives
/// its seconds, and the ledge.
pub fn way_over_high_ledge(
    nav: &Nav,
    [from, to]: [Vec3; 2],
    center: Vec3,
    radius: f64,
) -> Option<(f64, Blocked)> {
    let class = nav.class();
    let tiles = nav.mesh.tiles();
    let near = tiles.tiling.overlapping([center.truncate() - radius, center.truncate() + radius]);
    let climbs = near.flat_map(|tile| find_leaps(tiles, tile, class.max_climb() + class.height));
    let too_high = climbs
        .filter(|[below, above]| above.z - below.z > class.max_climb() && below.distance(center) <= radius);
    let ways = too_high.filter_map(|[below, above]| {
        let before = floor_seconds(nav, from, below, LinkKinds::ON_FOOT)?;
        let after = floor_seconds(nav, above, to, LinkKinds::ON_FOOT)?;
        Some((
            before + (below.distance(above) + 2.0 * (above.z - below.z)) / class.speed + after,
            below,
            above,
        ))
    });
    let (seconds, below, above) = ways.min_by(|a, b| a.0.total_cmp(&b.0))?;
    let foot = nav.mesh.walk_towards(below, above);
    let top = nav.mesh.walk_towards(above, below);
    Some((seconds, Blocked { obstacle: Obstacle::Step(top.z - foot.z), pos: foot }))
}
