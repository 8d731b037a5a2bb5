//! Keeping the few waypoints that serve the most floor and still all lead to each other.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use rayon::prelude::*;

use crate::geometry::Vec3;
use crate::waypoints::{Link, Navigator, WaypointId};

/// How many spots are weighed, and how many of the nearest waypoints in sight may serve each.
const MOST_SPOTS: usize = 20_000;
const MOST_SERVERS: usize = 32;

type Parents = BTreeMap<WaypointId, WaypointId>;

impl Navigator {
    /// Removes waypoints until at most `budget` are left, unless more than that have been edited.
    pub fn trim(&mut self, budget: usize, cover: &[Vec3]) {
        if self.graph.len() <= budget {
            return;
        }
        let (ids, serves) = (self.graph.ids(), self.spots_served(cover));
        let edited: BTreeSet<_> = ids.iter().copied().filter(|&id| self.must_stay(id, true)).collect();
        let (mut kept, mut covered) = (BTreeSet::new(), vec![false; cover.len()]);
        loop {
            let room = budget.saturating_sub(kept.union(&edited).count());
            let [out, back] = [true, false].map(|forward| self.fewest_hops(&kept, forward));
            let offers = ids.iter().filter(|id| !kept.contains(id)).filter_map(|&id| {
                let chain = |parents: &Parents| {
                    Vec::from_iter(std::iter::successors(Some(id), |id| parents.get(id).copied()))
                };
                let is_joined = kept.is_empty() || (out.contains_key(&id) && back.contains_key(&id));
                let new: BTreeSet<_> = [chain(&out), chain(&back)]
                    .concat()
                    .into_iter()
                    .filter(|id| !kept.contains(id))
                    .collect();
                let gain =
                    serves.get(&id).map_or(0, |spots| spots.iter().filter(|&&spot| !covered[spot]).count());
                let worth =
                    if edited.contains(&id) { f64::MAX } else { gain as f64 + 0.1 } / new.len() as f64;
                (is_joined && new.difference(&edited).count() <= room).then_some((worth, new))
            });
            let Some((_, new)) = offers.max_by(|a, b| a.0.total_cmp(&b.0)) else { break };
            new.iter().filter_map(|id| serves.get(id)).flatten().for_each(|&spot| covered[spot] = true);
            kept.extend(new);
        }
        ids.into_iter()
            .filter(|id| !kept.contains(id) && !edited.contains(id))
            .for_each(|id| self.graph.remove(id));
        self.link_all(&mut |_, _| {});
    }

    /// For each waypoint, the indices of the spots that can see it and walk straight to it.
    fn spots_served(&self, cover: &[Vec3]) -> BTreeMap<WaypointId, Vec<usize>> {
        let servers = |(index, &spot): (usize, &Vec3)| {
            let seen = self.visible(spot, self.class().sight).take(MOST_SERVERS);
            seen.filter(move |&(_, pos)| self.ground.can_walk(spot, pos)).map(move |(id, _)| (id, index))
        };
        let spots = cover.par_iter().enumerate().step_by(cover.len() / MOST_SPOTS + 1);
        let mut served = BTreeMap::<_, Vec<_>>::new();
        for (id, spot) in spots.flat_map_iter(servers).collect::<Vec<_>>() {
            served.entry(id).or_default().push(spot);
        }
        served
    }

    /// For each waypoint that `kept` lead to, or that leads to them, the next on the way with fewest links.
    fn fewest_hops(&self, kept: &BTreeSet<WaypointId>, forward: bool) -> Parents {
        let (mut parents, mut frontier) = (Parents::new(), VecDeque::from_iter(kept.iter().copied()));
        while let Some(id) = frontier.pop_front() {
            let links: Vec<(_, Link)> =
                if forward { self.graph.links_from(id) } else { self.graph.links_to(id) };
            for (next, _) in links {
                if !kept.contains(&next) && !parents.contains_key(&next) {
                    parents.insert(next, id);
                    frontier.push_back(next);
                }
            }
        }
        parents
    }
}
