//! Fitting a layout to the file: few enough links, and the nodes' last flags and radii.

use std::collections::BTreeSet;

use glam::Vec3 as Float3;

use super::ground::{Ground, REACH, WALK_DETOUR};
use super::points::{Edge, EdgeKind, Layout};
use crate::formats::waypoints::yapb::node::{JUMP, MAX_LINKS, Node, NodeFlags, NodeLink};
use crate::geometry::Vec3;

/// People's radii are multiples of the first, up to the second.
const RADIUS_STEP: f64 = 16.0;
const MAX_RADIUS: f64 = 128.0;
/// How much longer than a link the way round it is looked for, when one has to go.
const MAX_DETOUR: f64 = 8.0;

/// Removes the walks that others do as well as, and then the least useful links of each node that has too many.
/// Gives where those of the second sort start that were no plain walks.
pub fn limit_links(layout: &mut Layout) -> Vec<Vec3> {
    for (from, to) in layout.walks_longest_first() {
        if layout
            .detour(from, to, (1.0 + WALK_DETOUR) / 2.0 * layout.length(from, to), Edge::is_walk)
            .is_some()
        {
            layout.points[from].edges.retain(|edge| edge.to != to);
        }
    }
    let mut lost = Vec::new();
    for from in 0..layout.points.len() {
        while layout.points[from].edges.len() > MAX_LINKS - usize::from(layout.points[from].is_exact) {
            let worth = |edge: &Edge| {
                let length = layout.length(from, edge.to);
                let detour = layout.detour(from, edge.to, MAX_DETOUR * length.max(REACH), |_| true);
                let is_as_read = matches!(edge.kind, EdgeKind::AsRead(_));
                (
                    detour.is_none(),
                    is_as_read,
                    edge.kind != EdgeKind::Walk,
                    (detour.unwrap_or(length) - length).max(0.0).to_bits(),
                )
            };
            let edges = &layout.points[from].edges;
            let least = (0..edges.len()).min_by_key(|&slot| worth(&edges[slot])).unwrap_or(0);
            if layout.points[from].edges.remove(least).kind != EdgeKind::Walk {
                lost.push(layout.feet(from));
            }
        }
    }
    lost
}

/// Flags the nodes that a hostage cannot follow a bot through, or on from. Those that somebody placed are left as they were.
pub fn flag_no_hostage(layout: &mut Layout) {
    let is_barred =
        |flags: NodeFlags| flags.intersects(NodeFlags::LADDER | NodeFlags::CROUCH | NodeFlags::LIFT);
    let mut barred: Vec<_> = layout.points.iter().map(|point| is_barred(point.flags)).collect();
    let points = &layout.points;
    let with_role = |role| (0..points.len()).filter(move |&index| points[index].flags.role() == Some(role));
    let walkable_from = |start: usize, barred: &[bool]| {
        layout.distances(start, f64::INFINITY, |_, edge| edge.is_walk() && !barred[edge.to])
    };
    let rescuable = |barred: &[bool]| -> BTreeSet<usize> {
        with_role(NodeFlags::RESCUE).flat_map(|rescue| walkable_from(rescue, barred).into_keys()).collect()
    };
    let frees_all = |barred: &[bool]| {
        let floor = rescuable(barred);
        with_role(NodeFlags::GOAL).all(|goal| floor.contains(&goal))
    };
    if layout.has_role(NodeFlags::RESCUE) && frees_all(&barred) {
        // A link has no such flag, so one that leaves the floor is barred by its start, if the hostages can do without that.
        let leaps = layout.links().filter(|(_, edge)| !edge.is_walk());
        let floor = rescuable(&barred);
        for (from, _) in leaps.filter(|(from, edge)| floor.contains(from) && floor.contains(&edge.to)) {
            if !barred[from] && layout.points[from].flags.role().is_none() {
                barred[from] = true;
                barred[from] = frees_all(&barred);
            }
        }
        let floor = rescuable(&barred);
        barred = (0..barred.len()).map(|index| !floor.contains(&index)).collect();
    }
    for (point, _) in
        layout.points.iter_mut().zip(barred).filter(|(point, barred)| *barred && !point.is_given)
    {
        point.flags |= NodeFlags::NO_HOSTAGE;
    }
}

/// `ground` is needed only for nodes that no file had.
pub fn to_nodes(layout: &Layout, ground: Option<Ground>) -> Vec<Node> {
    let mut incoming = vec![Vec::new(); layout.points.len()];
    for (from, edge) in layout.links() {
        incoming[edge.to].push(from);
    }
    let node = |(index, incoming): (usize, &Vec<usize>)| {
        let point = &layout.points[index];
        let link = |edge: &Edge| {
            let distance = point.origin().distance(layout.points[edge.to].origin()).ceil() as i32;
            let plain = NodeLink { to: edge.to as i16, distance, ..NodeLink::FREE };
            match edge.kind {
                EdgeKind::AsRead(link) => NodeLink { to: plain.to, ..link },
                EdgeKind::Jump(velocity) => NodeLink { flags: JUMP, velocity: velocity.as_vec3(), ..plain },
                _ => plain,
            }
        };
        let mut links: Vec<_> = point.edges.iter().map(link).collect();
        let (radius, is_exact) = match (&point.as_read, ground) {
            (Some(node), _) => (node.radius, node.links.iter().any(|link| link.to == -1)),
            // A bot that turned early would miss the door, the ladder or the edge.
            (None, _) if point.is_exact || point.starts_crossing() => (0.0, true),
            (None, Some(ground)) => (radius(ground, layout, index, incoming) as f32, false),
            (None, None) => (0.0, false),
        };
        // A bot comes right to a node that has a flag in any slot, even in a free one.
        if is_exact && links.len() < MAX_LINKS && links.iter().all(|link| link.flags == 0) {
            links.push(NodeLink { flags: JUMP, ..NodeLink::FREE });
        }
        let mut camp = point.camp;
        if point.flags.contains(NodeFlags::CAMP) && camp[1] == Float3::ZERO {
            camp = layout.view_along_links(index);
        }
        Node { flags: point.flags, origin: point.origin().as_vec3(), camp, radius, links }
    };
    incoming.iter().enumerate().map(node).collect()
}

/// A bot heads for any point in a square of this half-side round the node, and each has to lead to every neighbour.
fn radius(ground: Ground, layout: &Layout, index: usize, incoming: &[usize]) -> f64 {
    let point = &layout.points[index];
    let precise = NodeFlags::LADDER
        | NodeFlags::LIFT
        | NodeFlags::CROUCH
        | NodeFlags::GOAL
        | NodeFlags::RESCUE
        | NodeFlags::CAMP;
    if point.flags.intersects(precise) {
        return 0.0;
    }
    let neighbors: BTreeSet<_> =
        point.edges.iter().map(|edge| edge.to).chain(incoming.iter().copied()).collect();
    let room = ground.clearance(point.feet, MAX_RADIUS * std::f64::consts::SQRT_2) / std::f64::consts::SQRT_2;
    let holds = |&radius: &f64| {
        [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)].into_iter().all(|(x, y)| {
            let corner = ground.mesh().walk_towards(point.feet, point.feet + Vec3::new(x, y, 0.0) * radius);
            neighbors.iter().all(|&other| ground.mesh().can_walk(corner, layout.feet(other)))
        })
    };
    let steps = (room.min(ground.spacing / 2.0) / RADIUS_STEP) as u32;
    (1..=steps).rev().map(|step| f64::from(step) * RADIUS_STEP).find(holds).unwrap_or(0.0)
}
