//! The goal and rescue nodes.

use super::ground::Ground;
use super::points::{Edge, Layout};
use crate::authoring::survey::landing;
use crate::formats::waypoints::yapb::node::NodeFlags;
use crate::geometry::{Vec3, horizontal_distance, offset_up};
use crate::level::Place;

/// A volume gets at most so many nodes, at least so far apart.
const MAX_PER_VOLUME: usize = 10;
const MIN_GAP: f64 = 240.0;
/// Hostages trail behind a bot, and so come into a zone only if it goes on to another node there.
const RESCUE_GAP: f64 = 80.0;
/// A bot stops this far short of a goal, and has to be in the volume even so.
const SHORTFALL: f64 = 25.0;
/// How far from a place that is a point its node may be. A hostage takes up the spot itself.
const RANGE: f64 = 80.0;
const HOSTAGE_ROOM: f64 = 48.0;
/// The goals on a map with no objective, and the room that each has round it. A graph of under so many nodes gets only one.
const SPREAD_GOALS: usize = 6;
const GOAL_ROOM: f64 = 16.0;
const SMALL_GRAPH: usize = 24;

/// Gives the level's objectives their nodes, for each of the two roles that no node has yet. Gives where those are that are out of reach.
pub fn mark_objectives(ground: Ground, layout: &mut Layout) -> Vec<Vec3> {
    let mut missed = Vec::new();
    let places = &ground.physics().level.places;
    let of_kind = |kind: &'static str| places.iter().filter(move |place| place.kind == kind);
    // The game heeds the bomb sites that are points only if it has none that is a volume.
    let has_volumes = of_kind("bomb").any(|site| site.shape.is_some());
    let bomb_sites = of_kind("bomb").filter(|site| site.shape.is_some() == has_volumes);
    if !layout.has_role(NodeFlags::GOAL) {
        for place in bomb_sites.chain(of_kind("hostage")).chain(of_kind("escape")) {
            if !mark(ground, layout, place, NodeFlags::GOAL) {
                missed.push(place.pos);
            }
        }
    }
    if !layout.has_role(NodeFlags::RESCUE) && of_kind("hostage").next().is_some() {
        for place in of_kind("rescue") {
            if !mark(ground, layout, place, NodeFlags::RESCUE) {
                missed.push(place.pos);
            }
        }
        // With no rescue zone, the counter-terrorists' spawns serve.
        let has_zone = layout.has_role(NodeFlags::RESCUE);
        for spawn in of_kind("spawn").filter(|spawn| !has_zone && spawn.team.as_deref() == Some("ct")) {
            if layout
                .near(spawn.pos, MIN_GAP)
                .iter()
                .all(|&index| !layout.points[index].flags.contains(NodeFlags::RESCUE))
            {
                mark(ground, layout, spawn, NodeFlags::RESCUE);
            }
        }
    }
    if !layout.has_role(NodeFlags::GOAL) {
        spread_goals(ground, layout);
    }
    missed
}

/// False if no node can serve the place.
fn mark(ground: Ground, layout: &mut Layout, place: &Place, role: NodeFlags) -> bool {
    let Some(feet) = landing(ground.physics(), place.pos) else { return false };
    let is_free = |&index: &usize| layout.points[index].is_plain();
    let mut chosen: Vec<usize> = Vec::new();
    if let Some(shape) = &place.shape {
        let is_inside = |&index: &usize| {
            let corners = [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)]
                .map(|(x, y)| Vec3::new(x, y, 0.0) * SHORTFALL);
            corners.iter().all(|&corner| {
                shape.touches(&ground.physics().hull, offset_up(layout.feet(index) + corner, 1.0))
            })
        };
        let mut inside: Vec<_> = layout
            .near(feet, shape.bounds.size().length())
            .into_iter()
            .filter(is_free)
            .filter(is_inside)
            .collect();
        // The tops of the crates in a site are harder to get to than its floor.
        let is_walk = |index: usize| ground.island(layout.feet(index)) == ground.island(feet);
        if inside.iter().any(|&index| is_walk(index)) {
            inside.retain(|&index| is_walk(index));
        }
        chosen.extend(inside.first());
        let min_gap = if role == NodeFlags::RESCUE { RESCUE_GAP } else { MIN_GAP };
        while chosen.len() < MAX_PER_VOLUME {
            let gap = |index: usize| {
                chosen.iter().map(|&other| layout.length(index, other)).fold(f64::INFINITY, f64::min)
            };
            let farthest = inside.iter().copied().max_by_key(|&index| gap(index).to_bits());
            let Some(next) = farthest.filter(|&index| gap(index) >= min_gap) else { break };
            chosen.push(next);
        }
    } else {
        let hostages = || ground.physics().level.places.iter().filter(|place| place.kind == "hostage");
        let is_clear = |&index: &usize| {
            hostages().all(|it| horizontal_distance(it.pos, layout.feet(index)) >= HOSTAGE_ROOM)
        };
        let has_role = |&index: &usize| layout.points[index].flags.role() == Some(role);
        chosen.extend(
            ground
                .in_reach(layout, feet, RANGE)
                .filter(is_clear)
                .find(|index| is_free(index) || has_role(index)),
        );
    }
    if chosen.is_empty() {
        let is_wet = ground.physics().is_swimming(feet);
        chosen.extend(if is_wet {
            ground.sunken_node(layout, feet)
        } else {
            ground.joined_node(layout, feet)
        });
    }
    for &index in &chosen {
        layout.points[index].flags |= role;
    }
    !chosen.is_empty()
}

/// Takes in turn the node that is farthest from the spawns and from the goals so far, on the largest floor that walks join.
fn spread_goals(ground: Ground, layout: &mut Layout) {
    let floor = layout.components(Edge::is_walk).into_iter().max_by_key(Vec::len).unwrap_or_default();
    let spawns = ground.physics().spawn_spots();
    let entries = spawns.filter_map(|feet| {
        floor.iter().copied().min_by_key(|&index| layout.feet(index).distance(feet).to_bits())
    });
    let mut nearest = vec![f64::INFINITY; layout.points.len()];
    let mut sources: Vec<_> = entries.collect();
    if sources.is_empty() {
        sources.extend(floor.first());
    }
    for _ in 0..SPREAD_GOALS {
        for source in sources.drain(..) {
            for (index, distance) in layout.distances(source, f64::INFINITY, |_, edge| edge.is_walk()) {
                nearest[index] = nearest[index].min(distance);
            }
        }
        let candidates =
            (0..nearest.len()).filter(|&index| nearest[index].is_finite() && layout.points[index].is_plain());
        let has_room = |index: usize| ground.clearance(layout.feet(index), GOAL_ROOM) >= GOAL_ROOM;
        let Some(farthest) = candidates.max_by_key(|&index| (has_room(index), nearest[index].to_bits()))
        else {
            return;
        };
        layout.points[farthest].flags |= NodeFlags::GOAL;
        sources.push(farthest);
        // A small graph needs its other nodes for the teams.
        if layout.points.len() < SMALL_GRAPH {
            return;
        }
    }
}
