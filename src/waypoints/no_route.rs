//! A [`RouteError`] in words. Finding the cause takes more searches, so only a caller that wants the words pays for them.

use std::collections::BTreeSet;

use petgraph::Direction::{self, Incoming, Outgoing};

use super::graph::Graph;
use super::link::Cost;
use super::route::RouteError;
use super::router::Router;
use super::search::{RouteFilter, Terminal};
use super::waypoint::WaypointId;
use crate::body::{Physics, prove};
use crate::geometry::{Vec3, round_for_display};
use crate::nav::costs::ALL_WAYS_AVOIDED;
use crate::nav::mesh::{LinkKinds, MeshError};
use crate::nav::navcells::RouteEnd;

/// One sentence, without its full stop. `avoid` is what the failed route was asked to avoid.
pub fn describe_no_route(router: Router, error: &RouteError, avoid: &RouteFilter) -> String {
    match *error {
        RouteError::EmptyGraph
        | RouteError::Unknown(_)
        | RouteError::CannotStand(..)
        | RouteError::Impassable(_) => describe_no_route_briefly(router.physics(), error),
        RouteError::CutOff(which_end, pos) => {
            let mut text = describe_no_route_briefly(router.physics(), error);
            if let Some((id, waypoint)) = router.graph.nearest_first(pos).next() {
                let reason =
                    why_not_joined(router, pos, waypoint, which_end).unwrap_or("is to be avoided".into());
                let distance = round_for_display(waypoint.distance(pos));
                text += &format!("; waypoint {id} is the nearest, {distance} away, but {reason}");
            }
            text
        }
        RouteError::Gap { ref entries, ref exits, ends: [start, goal] } => {
            let free =
                |ids: &[WaypointId]| -> Vec<Terminal> { ids.iter().map(|&id| (id, Cost(0))).collect() };
            let search = |avoid| {
                router.cache.search(router.graph, &free(entries), &free(exits), avoid, Cost::UNLIMITED)
            };
            if !router.physics().level.obstructions().is_empty()
                && let Some(text) = search(avoid).and_then(|chain| describe_blocked_link(router, &chain.ids))
            {
                text
            } else if !avoid.is_empty() && search(&RouteFilter::default()).is_some() {
                ALL_WAYS_AVOIDED.into()
            } else if let Err(error @ MeshError::Unreachable(..)) =
                router.nav.mesh.check_reachable(start, goal, LinkKinds::ALL)
            {
                format!("{}, and no links do", error.describe(router.physics()))
            } else {
                describe_gap(router, entries, exits)
            }
        }
    }
}

/// As [`describe_no_route`], from the error alone, so it holds for a graph and a level that have since changed.
pub fn describe_no_route_briefly(physics: &Physics, error: &RouteError) -> String {
    let place = |pos| physics.level.frame.format_position(pos);
    match *error {
        RouteError::EmptyGraph => "the graph is empty: it has no waypoints".into(),
        RouteError::Unknown(unknown) => unknown.to_string(),
        RouteError::CannotStand(which_end, pos, error) => {
            format!("the {} {}", which_end.name(), error.message(pos, physics))
        }
        RouteError::CutOff(which_end, pos) => {
            format!("the {} {} is cut off from every waypoint", which_end.name(), place(pos))
        }
        RouteError::Impassable(it) => it.describe(&physics.level.fixtures),
        RouteError::Gap { ends: [start, goal], .. } => {
            format!("no open links led from {} to {}", place(start), place(goal))
        }
    }
}

/// Why an end has no direct join to a waypoint, as a phrase that follows "but". `None` if it has one.
pub fn why_not_joined(router: Router, end: Vec3, waypoint: Vec3, which_end: RouteEnd) -> Option<String> {
    let physics = router.physics();
    let (from, to) = which_end.in_travel_order(end, waypoint);
    let blocked = router.nav.navcells.walk_line(from, to).err();
    match blocked.map(|blocked| blocked.describe(physics)) {
        blocked if physics.sees(end, waypoint) => blocked,
        Some(blocked) => Some(format!("is out of sight, and {blocked}")),
        None => Some("is out of sight".into()),
    }
}

/// Names the first link of a chain that an obstruction blocks.
fn describe_blocked_link(router: Router, chain: &[WaypointId]) -> Option<String> {
    let level = &router.physics().level;
    chain.array_windows().find_map(|&[from, to]| {
        let blocker = router.cache.find_blocker(&router.nav.navcells, router.graph, (from, to))?;
        let place = level.frame.format_position(level.obstructions().get(blocker)?.pos());
        Some(format!(
            "the obstruction at {place} closes the link from waypoint {from} to {to}, and the links give no way round"
        ))
    })
}

/// Names the closest pair of waypoints across the gap, and says why no link joins them.
pub fn describe_gap(router: Router, entries: &[WaypointId], exits: &[WaypointId]) -> String {
    let graph = router.graph;
    let frame = router.physics().level.frame;
    let start_side = reachable(graph, entries, Outgoing);
    let pairs = reachable(graph, exits, Incoming).into_iter().filter_map(|to| {
        let (from, pos) = graph.nearest_first(graph.pos(to)).find(|(id, _)| start_side.contains(id))?;
        Some((pos.distance(graph.pos(to)), from, to))
    });
    let Some((_, from, to)) = pairs.min_by(|a, b| a.0.total_cmp(&b.0)) else {
        return "the ends are not linked".into();
    };
    let cause = match prove(router.physics(), graph.pos(from), graph.pos(to)) {
        Err(blocked) if graph.open_or_closed_link(from, to).is_some_and(|link| link.is_closed) => {
            format!("their link is closed, since {}", blocked.describe(router.physics()))
        }
        Err(blocked) => blocked.describe(router.physics()),
        Ok(_) if !graph.may_auto_link(from, to) => "they were unlinked by hand".into(),
        Ok(proof) => format!("the body can {} it, but they are not linked", proof.movement.kind()),
    };
    let one_way = if graph.link(to, from).is_some() { ", which are linked the other way only" } else { "" };
    format!(
        "the links leave a gap between waypoint {from} at {} and waypoint {to} at {}{one_way}: {cause}",
        frame.format_position(graph.pos(from)),
        frame.format_position(graph.pos(to))
    )
}

/// The waypoints that `ids` lead to or, going against the links, that lead to `ids`.
fn reachable(graph: &Graph, ids: &[WaypointId], direction: Direction) -> BTreeSet<WaypointId> {
    let mut found: BTreeSet<_> = ids.iter().copied().collect();
    let mut pending = ids.to_vec();
    while let Some(id) = pending.pop() {
        for (other, _) in graph.links_directed(id, direction) {
            if found.insert(other) {
                pending.push(other);
            }
        }
    }
    found
}
