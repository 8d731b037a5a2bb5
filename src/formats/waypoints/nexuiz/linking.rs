//! Choosing the points and links that serve the game's own bots best.
//!
//! Those bots take the shortest chain of links, have to touch every waypoint on it, and lose time at each.
//! So they get few waypoints, with room round them, and all the safe links between those.

use std::collections::BTreeSet;

use petgraph::algo::{astar, tarjan_scc};
use petgraph::visit::{Dfs, Reversed, Walker};
use rayon::prelude::*;

use super::game_bot::{GameBot, Risk};
use super::layout::{GameLayout, GamePoint, Links, PointRole};
use super::lures::remove_lures;
use super::thinning::thin_out;
use crate::body::Physics;
use crate::geometry::horizontal_distance;

/// The game's limit for one waypoint, and how many of those are kept for links that have no short way round.
const MAX_LINKS: usize = 32;
const RESERVED_LINKS: usize = 8;
/// A bot that plans again looks 750 away for its first waypoint, and 500 while it jumps. On a longer
/// link it would turn back.
const MAX_LENGTH: f64 = 720.0;
const MAX_CRAMPED_LENGTH: f64 = 470.0;
/// How much wider than a bot a gap has to be.
const CLEARANCE: f64 = 1.8;
/// A point that is written within this distance of its feet is walked from where it is written.
const MAX_SHIFT: f64 = 8.0;
/// A narrow link is kept, and a safe one takes a reserved place, if the way round is so many times as long.
const SAFE_DETOUR_FACTOR: f64 = 1.5;
/// A risky link is kept if the way round is so many times as long, and so many units more.
const RISKY_DETOUR_FACTOR: f64 = 3.0;
const RISKY_DETOUR_LENGTH: f64 = 1500.0;
/// A link is left out if going by way of an item, and picking it up, is at most so many times as long.
const MAX_ITEM_DETOUR: f64 = 1.45;
/// The share by which a point has to shorten the routes.
const MIN_GAIN_TO_TRY: f64 = 0.0001;
const MIN_GAIN_TO_WRITE: f64 = 0.03;

/// Adds the walks to a layout that has the links which take a script or a fixture. Then drops all that is not needed.
pub fn link_and_prune(layout: &mut GameLayout, physics: &Physics) {
    let given = layout.links.clone();
    let indices = 0..layout.points.len();
    let walks: Vec<_> =
        indices.clone().into_par_iter().map(|from| walks_from(layout, physics, from)).collect();
    let mut pairs = Vec::new();
    for from in indices {
        layout.links.add_node(from);
        pairs.extend(walks[from].iter().map(|&to| (from, to)));
    }
    for &(from, to) in &pairs {
        layout.links.add_edge(from, to, min_risk(layout, from, to));
    }
    thin_out(layout, &walks, MIN_GAIN_TO_TRY);

    pairs.retain(|&(from, to)| layout.links.contains_edge(from, to));
    let simulate = |from: &GamePoint, to: &GamePoint| GameBot(physics).risk(from.feet?, None, to.feet?);
    let with_risk = |(from, to): (usize, usize)| {
        let risk =
            simulate(&layout.points[from], &layout.points[to]).or(given.edge_weight(from, to).copied());
        (from, to, risk.unwrap_or(Risk::Untried).max(min_risk(layout, from, to)))
    };
    let links: Vec<_> = pairs.into_par_iter().map(with_risk).collect();
    layout.links.extend(links);
    thin_out(layout, &walks, MIN_GAIN_TO_WRITE);
    layout.links = needed_links(layout);
    remove_lures(layout);
    remove_traps(&mut layout.links);
}

fn min_risk(layout: &GameLayout, from: usize, to: usize) -> Risk {
    let is_too_long = layout.points[from].is_cramped && layout.length(from, to) > MAX_CRAMPED_LENGTH;
    if is_too_long || layout.points[from].is_often_missed { Risk::Untried } else { Risk::Safe }
}

/// The points that the game thinks a bot can walk to from `start`.
fn walks_from(layout: &GameLayout, physics: &Physics, start: usize) -> Vec<usize> {
    let mut wider = physics.clone();
    wider.hull = wider.hull.with_width(wider.class.width + CLEARANCE);
    // The wider box fits where the point is written, which may be a little off its feet.
    let feet = |GamePoint { origin, feet, .. }| {
        let feet = feet?;
        Some(if horizontal_distance(feet, origin) < MAX_SHIFT { origin.with_z(feet.z) } else { feet })
    };
    let Some(from) = feet(layout.points[start]) else { return Vec::new() };
    let is_walk = |to| from.distance(to) < MAX_LENGTH && GameBot(&wider).thinks_it_can_walk(from, to);
    (0..layout.points.len())
        .filter(|&end| end != start && feet(layout.points[end]).is_some_and(is_walk))
        .collect()
}

/// The safe links, up to the game's limit, and the others only where they save much.
fn needed_links(layout: &GameLayout) -> Links {
    let mut candidates: Vec<_> = layout.links.all_edges().collect();
    candidates.sort_by_key(|&(from, to, &risk)| (risk, layout.length(from, to).to_bits(), from, to));
    let mut kept = Links::new();
    for index in layout.links.nodes() {
        kept.add_node(index);
    }
    for (from, to, &risk) in candidates {
        if is_needed(layout, &kept, from, to, risk) {
            kept.add_edge(from, to, risk);
        }
    }
    kept
}

fn is_needed(layout: &GameLayout, kept: &Links, from: usize, to: usize, risk: Risk) -> bool {
    let length = layout.length(from, to);
    let way_round = || {
        let heuristic = |index| layout.length(index, to);
        let found = astar(kept, from, |index| index == to, |(a, b, _)| layout.length(a, b), heuristic);
        found.map_or(f64::INFINITY, |(length, _)| length)
    };
    let is_item_on_the_way = |item: usize| {
        let GamePoint { role, is_cramped, .. } = layout.points[item];
        let detour = (layout.length(from, item) + layout.length(item, to)) / length;
        role == PointRole::Item && !is_cramped && kept.contains_edge(item, to) && detour <= MAX_ITEM_DETOUR
    };
    let count = kept.neighbors(from).count();
    match risk {
        _ if count >= MAX_LINKS => false,
        Risk::Safe if kept.neighbors(from).any(is_item_on_the_way) => false,
        Risk::Safe => count + RESERVED_LINKS < MAX_LINKS || way_round() > SAFE_DETOUR_FACTOR * length,
        Risk::Narrow => way_round() > SAFE_DETOUR_FACTOR * length,
        Risk::Risky if layout.points[to].role != PointRole::Trigger => {
            way_round() > RISKY_DETOUR_FACTOR * length + RISKY_DETOUR_LENGTH
        }
        Risk::Risky | Risk::Untried => way_round().is_infinite(),
    }
}

/// Removes every point that does not lead back to the rest. A bot that finds only such a point stays there.
fn remove_traps(links: &mut Links) {
    let Some(main) = tarjan_scc(&*links).into_iter().max_by_key(Vec::len) else { return };
    let reversed = Reversed(&*links);
    let safe: BTreeSet<_> = Dfs::new(reversed, main[0]).iter(reversed).collect();
    let traps: Vec<_> = links.nodes().filter(|index| !safe.contains(index)).collect();
    for index in traps {
        links.remove_node(index);
    }
}
