//! Removing waypoints and links that others make redundant.

use std::collections::{BTreeMap, BTreeSet};
use std::f64::consts::TAU;

use petgraph::Direction::Incoming;
use rayon::prelude::*;

use super::linking::{Wanted, find_link};
use crate::body::Move;
use crate::geometry::{Vec2, Vec3};
use crate::nav::mesh::NavMesh;
use crate::nav::progress::ProgressCallback;
use crate::waypoints::{Cost, Graph, Link, LinkOrigin, Pair, RouteFilter, Router, WaypointId};
use crate::world::ClassNav;

/// How many times as long a route may become when a waypoint or a link on it is removed.
const TOLERANCE: f64 = 1.02;
/// The floor round a waypoint is sampled in this many directions, this many body widths out.
const SAMPLE_DIRECTIONS: u32 = 8;
const SAMPLE_RANGE: f64 = 6.0;

#[derive(Default)]
pub struct PruneOptions {
    /// Whether waypoints that were placed by hand stay.
    pub keep_hand: bool,
    pub keep: BTreeSet<WaypointId>,
    /// If given, only these waypoints and their links may be removed.
    pub only: Option<BTreeSet<WaypointId>>,
    /// Positions on the floor that must still reach the graph.
    pub cover: Vec<Vec3>,
}

impl PruneOptions {
    fn includes(&self, id: WaypointId) -> bool {
        self.only.as_ref().is_none_or(|only| only.contains(&id))
    }
}

/// Removes each waypoint without which no route gets noticeably longer, and the floor round it still reaches the graph.
pub fn prune(class_nav: &mut ClassNav, options: &PruneOptions, progress: ProgressCallback) {
    let ids: Vec<_> = class_nav.graph.ids().into_iter().filter(|&id| options.includes(id)).collect();
    let mut samples_by_waypoint = assign_samples(class_nav.router(), &ids, &options.cover);
    for (done, &id) in ids.iter().enumerate() {
        if progress(done, ids.len()).is_break() {
            return;
        }
        let router = class_nav.router();
        if must_stay(router.graph, id, options.keep_hand) || options.keep.contains(&id) {
            continue;
        }
        let mut samples = samples_by_waypoint.remove(&id).unwrap_or_default();
        samples.push(router.graph.pos(id));
        let substitutes: Option<Vec<_>> =
            samples.iter().map(|&pos| router.nearest_walkable(pos, Some(id))).collect();
        if let Some(substitutes) = substitutes
            && substitutes.iter().all(|&substitute| can_replace(router, substitute, id))
            && let Some(bypasses) = bypasses(router, id)
        {
            class_nav.graph.remove(id);
            for ((from, to), link) in bypasses {
                class_nav.graph.set_link(from, to, Some(link));
            }
            for (substitute, pos) in substitutes.into_iter().zip(samples) {
                samples_by_waypoint.entry(substitute).or_default().push(pos);
            }
        }
    }
    prune_links(class_nav, options);
}

/// Waypoints with tags or links made by hand stay. So do the ends of a closed link, since nobody can tell how much it is needed.
pub fn must_stay(graph: &Graph, id: WaypointId, keep_hand: bool) -> bool {
    (keep_hand && graph.get(id).is_some_and(|waypoint| waypoint.by_hand))
        || graph.has_hand_edits(id)
        || graph.open_and_closed_links_touching(id).iter().any(|(.., link)| link.is_closed)
}

/// Samples the floor round `ids`, and gives each sample to its nearest walkable waypoint.
fn assign_samples(router: Router, ids: &[WaypointId], cover: &[Vec3]) -> BTreeMap<WaypointId, Vec<Vec3>> {
    let mut samples: Vec<_> =
        ids.par_iter().flat_map_iter(|&id| samples_round(&router.nav.mesh, router.graph.pos(id))).collect();
    samples.extend(cover);
    let nearest: Vec<_> =
        samples.par_iter().filter_map(|&pos| Some((router.nearest_walkable(pos, None)?, pos))).collect();
    let mut by_waypoint = BTreeMap::<_, Vec<_>>::new();
    for (id, pos) in nearest {
        by_waypoint.entry(id).or_default().push(pos);
    }
    by_waypoint
}

/// How far the body walks from `pos` in each direction.
fn samples_round(mesh: &NavMesh, pos: Vec3) -> impl Iterator<Item = Vec3> {
    let range = SAMPLE_RANGE * mesh.physics().class.size();
    (0..SAMPLE_DIRECTIONS)
        .map(|index| Vec2::from_angle(TAU * f64::from(index) / f64::from(SAMPLE_DIRECTIONS)))
        .map(move |direction| mesh.walk_towards(pos, pos + direction.extend(0.0) * range))
}

/// Whether routes that began or ended at `id` can use `substitute` instead.
fn can_replace(router: Router, substitute: WaypointId, id: WaypointId) -> bool {
    let connects = |pair| router.connects(pair, &RouteFilter::default(), Cost::UNLIMITED);
    router.graph.open_and_closed_links_touching(id).is_empty()
        || (connects((substitute, id)) && connects((id, substitute)))
}

/// The new links that would keep every route through a waypoint once it is gone. `None` if one of them cannot be made.
fn bypasses(router: Router, id: WaypointId) -> Option<Vec<(Pair, Link)>> {
    let graph = router.graph;
    let avoid = RouteFilter { ids: [id].into(), ..RouteFilter::default() };
    let mut needed = Vec::new();
    for (from, inward) in graph.links_directed(id, Incoming) {
        for (to, outward) in graph.links_from(id) {
            let limit = (inward.cost + outward.cost).times(TOLERANCE);
            if to == from || router.connects((from, to), &avoid, limit) {
                continue;
            }
            let (start, end) = (graph.pos(from), graph.pos(to));
            let is_walk = inward.movement == Move::Walk && outward.movement == Move::Walk;
            let may_work = graph.may_auto_link(from, to)
                && start.distance(end) <= router.class().sight
                && router.physics().sees(start, end)
                && (!is_walk || router.nav.mesh.can_walk(start, end));
            if !may_work {
                return None;
            }
            needed.push((from, to, if is_walk { Wanted::Walk } else { Wanted::AnyMove }, limit));
        }
    }
    // Proofs are slow, so they wait until every cheap test has passed.
    let proved = needed.into_iter().map(|(from, to, wanted, limit)| {
        let link = find_link(router.nav, graph.pos(from), graph.pos(to), wanted)?;
        (link.cost <= limit).then_some(((from, to), link))
    });
    proved.collect()
}

/// Removes the found links that a route very nearly equals, longest first.
fn prune_links(class_nav: &mut ClassNav, options: &PruneOptions) {
    let is_removable = |&(from, to, link): &(_, _, Link)| {
        link.origin == LinkOrigin::Found && (options.includes(from) || options.includes(to))
    };
    let mut links: Vec<_> = class_nav.graph.links().filter(is_removable).collect();
    links.sort_by_key(|(_, _, link)| std::cmp::Reverse(link.cost));
    for (from, to, link) in links {
        let avoid = RouteFilter { links: [(from, to)].into(), ..RouteFilter::default() };
        if class_nav.router().connects((from, to), &avoid, link.cost.times(TOLERANCE)) {
            class_nav.graph.set_link(from, to, None);
        }
    }
}
