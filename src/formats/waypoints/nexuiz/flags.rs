//! The flags of Xonotic's waypoints, which a graph keeps in a prop.

use petgraph::Direction::{Incoming, Outgoing};

use crate::body::Move;
use crate::waypoints::{Graph, Waypoint};

pub const FLAGS_PROP: &str = "xonotic_flags";
/// A bot jumps as it leaves the waypoint.
pub const JUMP: u32 = 1 << 14;
/// A bot crouches on its way to the waypoint.
pub const CROUCH: u32 = 1 << 12;
const SUPPORT: u32 = 1 << 11;
/// The game makes no links out of a waypoint with one of these flags. Its links are "special" hardwired ones.
pub const SPECIAL: u32 = JUMP | SUPPORT;

pub fn is_crouch(movement: Move) -> bool {
    movement.kind() == "crouch"
}

/// The flags that a waypoint was read with, and [`CROUCH`] at each end of a crouch link.
pub fn xonotic_flags(graph: &Graph, waypoint: &Waypoint) -> u32 {
    let kept = waypoint.props.get(FLAGS_PROP).and_then(|flags| flags.parse().ok()).unwrap_or(0);
    let mut links = [Outgoing, Incoming].into_iter().flat_map(|way| graph.links_directed(waypoint.id, way));
    kept | if links.any(|(_, link)| is_crouch(link.movement)) { CROUCH } else { 0 }
}
