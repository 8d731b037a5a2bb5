//! Spreading nodes over the floor, as far from its edges as they can be.
//!
//! A waypoint graph is sparse and hugs the corners, which suits a bot that follows a line. YaPB's only heads for a point.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::ground::Ground;
use super::points::{EdgeKind, Layout};
use crate::authoring::edit::Deletions;
use crate::authoring::survey::Survey;
use crate::body::Leg;
use crate::geometry::{SortByNumber, Vec3, horizontal_distance};

/// A node with this much room round it is as good as any.
const ENOUGH_ROOM: f64 = 40.0;
/// A spot gets a node if the way between two nodes that it sees is this many times as long as the way through it.
const MAX_DETOUR: f64 = 1.25;
/// The length of the steps in which a walk is followed.
const STRIDE: f64 = 40.0;

/// Covers the islands of the navmesh that have a waypoint, but not the spots where one was deleted.
pub fn cover_floor(ground: Ground, layout: &mut Layout, survey: &Survey) {
    let spots = roomiest_first(ground, survey);
    for &feet in &spots {
        if ground.in_reach(layout, feet, ground.spacing).next().is_none() {
            ground.add_node(layout, feet);
        }
    }
    for feet in spots {
        if is_shortcut(ground, layout, feet) {
            ground.add_node(layout, feet);
        }
    }
}

/// The survey's samples and the middles of the portals, which is where the doorways are.
fn roomiest_first(ground: Ground, survey: &Survey) -> Vec<Vec3> {
    let tiles = ground.mesh().tiles();
    let mut spots: Vec<_> = survey.floor.iter().map(|sample| sample.pos).collect();
    for polygon in survey.polygons() {
        let portals = tiles.portals(polygon).iter().filter(|portal| polygon < portal.to);
        let middles = portals.map(|portal| portal.left.midpoint(portal.right)).chain([tiles.center(polygon)]);
        spots.extend(middles.map(|point| point.extend(tiles.height(polygon, point))));
    }

    let used: BTreeSet<_> =
        ground.class_nav.graph.waypoints().filter_map(|waypoint| ground.island(waypoint.pos)).collect();
    let is_wanted = |&feet: &Vec3| {
        ground.island(feet).is_some_and(|island| used.contains(&island))
            && ground.physics().has_room_at(feet)
            && Deletions::Heed.allow(ground.class_nav, feet)
    };
    let mut rated: Vec<_> = spots
        .into_par_iter()
        .filter(is_wanted)
        .map(|feet| (ground.clearance(feet, ENOUGH_ROOM), feet))
        .collect();
    rated.sort_by_number(|it| -it.0);
    rated.into_iter().map(|(_, feet)| feet).collect()
}

fn is_shortcut(ground: Ground, layout: &Layout, feet: Vec3) -> bool {
    let seen: Vec<_> = ground.in_reach(layout, feet, 0.8 * ground.link_range()).collect();
    let Some(&nearest) = seen.first() else { return false };
    let allowed =
        |other: usize| MAX_DETOUR * (layout.feet(nearest).distance(feet) + layout.feet(other).distance(feet));
    let distances = layout.distances(nearest, allowed(seen[seen.len() - 1]), |_, edge| edge.is_walk());
    seen.iter().any(|&other| distances.get(&other).is_none_or(|&distance| distance > allowed(other)))
}

/// Adds nodes along each of the graph's walks, wherever the layout has a gap.
pub fn follow_walks(ground: Ground, layout: &mut Layout, walks: &[Leg]) {
    for &Leg { from, to, .. } in walks {
        let strides = (horizontal_distance(from, to) / STRIDE).ceil().max(1.0);
        let mut last = (from, ground.node_at(layout, from, ground.spacing));
        for stride in 1..=strides as u32 {
            let ahead = from.lerp(to, f64::from(stride) / strides);
            // A proof allows for walks that graze an edge, where the navmesh has none.
            let track = ground.crawl_towards(last.0, ahead);
            let Some(&feet) = track.last().filter(|&&feet| horizontal_distance(feet, ahead) < 1.0) else {
                break;
            };
            let known = ground.in_reach(layout, feet, 1.25 * ground.spacing).next();
            if let Some(node) = known.filter(|&node| layout.leads_within(last.1, node, 4.0 * ground.spacing))
            {
                last = (feet, node);
                continue;
            }
            if !ground.is_sure_walk(last.0, feet) {
                break;
            }
            let [start, end] = [last.0, feet].map(|feet| ground.node_at(layout, feet, 0.0));
            layout.link(start, end, EdgeKind::Walk);
            last = (feet, end);
        }
    }
}
