//! Cutting a graph down to a budget: a greedy choice of the waypoints that cover the most floor and still all lead to each other.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use petgraph::Direction::{self, Incoming, Outgoing};
use rayon::prelude::*;

use super::linking::link_around;
use super::prune::must_stay;
use crate::geometry::Vec3;
use crate::nav::progress::ignore_progress;
use crate::waypoints::{Graph, Router, WaypointId};
use crate::world::ClassNav;

/// How many samples of the floor are weighed, and how many of the nearest waypoints in sight may cover each.
const MAX_SAMPLES: usize = 20_000;
const MAX_WAYPOINTS_PER_SAMPLE: usize = 32;
/// The value of a waypoint that covers nothing new, so that the cheapest of those is taken first.
const MIN_VALUE: f64 = 0.1;

/// Removes waypoints until at most `budget` are left, unless more than that have been edited by hand.
pub fn trim(class_nav: &mut ClassNav, budget: usize, samples: &[Vec3]) {
    if class_nav.graph.len() <= budget {
        return;
    }
    let kept = choose(class_nav.router(), budget, samples);
    for id in class_nav.graph.ids() {
        if !kept.contains(&id) {
            class_nav.graph.remove(id);
        }
    }
    link_around(class_nav, &class_nav.graph.ids(), &mut ignore_progress);
}

/// Each round takes the waypoint that covers the most new floor for its price: itself, and the waypoints that join it to those already kept.
fn choose(router: Router, budget: usize, samples: &[Vec3]) -> BTreeSet<WaypointId> {
    let ids = router.graph.ids();
    let coverage = samples_by_waypoint(router, samples);
    let covered_by = |id: &WaypointId| coverage.get(id).into_iter().flatten().copied();
    let keep_hand = true;
    let edited: BTreeSet<_> =
        ids.iter().copied().filter(|&id| must_stay(router.graph, id, keep_hand)).collect();
    let mut kept = BTreeSet::new();
    let mut is_covered = vec![false; samples.len()];
    loop {
        let room = budget.saturating_sub(kept.union(&edited).count());
        let trees = [Outgoing, Incoming].map(|direction| fewest_links(router.graph, &kept, direction));
        let offers = ids.iter().filter(|id| !kept.contains(id)).filter_map(|&id| {
            let is_joined = kept.is_empty() || trees.iter().all(|parents| parents.contains_key(&id));
            let chains = trees
                .iter()
                .flat_map(|parents| std::iter::successors(Some(id), |id| parents.get(id).copied()));
            let new: BTreeSet<_> = chains.filter(|id| !kept.contains(id)).collect();
            let gain = covered_by(&id).filter(|&sample| !is_covered[sample]).count();
            let value = if edited.contains(&id) { f64::MAX } else { gain as f64 + MIN_VALUE };
            (is_joined && new.difference(&edited).count() <= room).then_some((value / new.len() as f64, new))
        });
        let Some((_, new)) = offers.max_by(|a, b| a.0.total_cmp(&b.0)) else { return &kept | &edited };
        for sample in new.iter().flat_map(covered_by) {
            is_covered[sample] = true;
        }
        kept.extend(new);
    }
}

/// For each waypoint, the indices of the samples that can see it and walk straight to it.
fn samples_by_waypoint(router: Router, samples: &[Vec3]) -> BTreeMap<WaypointId, Vec<usize>> {
    let covering = |(index, &sample): (usize, &Vec3)| {
        let seen = router.visible(sample, router.class().sight).take(MAX_WAYPOINTS_PER_SAMPLE);
        seen.filter(move |&(_, pos)| router.nav.mesh.can_walk(sample, pos)).map(move |(id, _)| (id, index))
    };
    let chosen = samples.par_iter().enumerate().step_by(samples.len() / MAX_SAMPLES + 1);
    let mut by_waypoint = BTreeMap::<_, Vec<_>>::new();
    for (id, index) in chosen.flat_map_iter(covering).collect::<Vec<_>>() {
        by_waypoint.entry(id).or_default().push(index);
    }
    by_waypoint
}

/// A breadth-first tree from `roots`, along the links or against them: each waypoint's parent.
fn fewest_links(
    graph: &Graph,
    roots: &BTreeSet<WaypointId>,
    direction: Direction,
) -> BTreeMap<WaypointId, WaypointId> {
    let mut parents = BTreeMap::new();
    let mut queue: VecDeque<_> = roots.iter().copied().collect();
    while let Some(id) = queue.pop_front() {
        for (next, _) in graph.links_directed(id, direction) {
            if !roots.contains(&next) && !parents.contains_key(&next) {
                parents.insert(next, id);
                queue.push_back(next);
            }
        }
    }
    parents
}
