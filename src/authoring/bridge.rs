//! Joining two waypoints by way of the floor, where no straight link will do.

use super::edit::{self, Deletions, EditError, LinkOptions};
use super::linking::link_added_since;
use crate::geometry::Vec3;
use crate::nav::mesh::{LinkKinds, MeshOptions};
use crate::waypoints::{Pair, WaypointId};
use crate::world::ClassNav;

/// Adds waypoints at the corners of the shortest way over the floor, and makes the links along it that can be proved.
pub fn bridge(
    class_nav: &mut ClassNav,
    (from, to): Pair,
    max_length: f64,
    deletions: Deletions,
) -> Result<(), EditError> {
    let start = class_nav.graph.waypoint(from)?.pos;
    let end = class_nav.graph.waypoint(to)?.pos;
    let mesh = &class_nav.nav.mesh;
    let options = MeshOptions { kinds: LinkKinds::ON_FOOT, max_cost: max_length, ..MeshOptions::ANY_MOVE };
    let path = mesh.path(start, end, &options).map_err(|_| EditError::NoWayOverFloor((from, to)))?;
    let legs = mesh.with_room_at_corners(path.legs);
    let last_id = class_nav.graph.last_id();
    // Reusing nearby waypoints saves adding more, but a drop may need its exact spot.
    for body_widths in [0.5, 0.02] {
        let radius = body_widths * class_nav.class().size();
        let mut chain = vec![from];
        chain
            .extend(legs.iter().filter_map(|leg| find_or_add_waypoint(class_nav, leg.to, radius, deletions)));
        chain.push(to);
        chain.dedup();
        let mut is_whole = true;
        for &[a, b] in chain.array_windows() {
            let options = LinkOptions { one_way: true, force: false, by_hand: false };
            is_whole &= edit::link(class_nav, (a, b), options).is_ok();
        }
        if is_whole {
            break;
        }
    }
    link_added_since(class_nav, last_id);
    Ok(())
}

/// A waypoint within `radius` of `pos` and a straight walk from it, or else a new one there.
pub fn find_or_add_waypoint(
    class_nav: &mut ClassNav,
    pos: Vec3,
    radius: f64,
    deletions: Deletions,
) -> Option<WaypointId> {
    let pos = class_nav.physics().away_from_edges(pos);
    let nearby = class_nav.graph.within(pos, radius).find(|&(_, to)| class_nav.nav.mesh.can_walk(pos, to));
    let by_hand = false;
    match nearby {
        Some((id, _)) => Some(id),
        None => edit::add(class_nav, pos, by_hand, deletions).ok(),
    }
}
