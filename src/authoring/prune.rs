//! Dropping waypoints and links that others make redundant.

use std::collections::{BTreeMap, BTreeSet};
use std::f64::consts::TAU;

use rayon::prelude::*;

use super::linking::find_link;
use crate::body::Move;
use crate::geometry::{Vec2, Vec3};
use crate::waypoints::{Avoid, Cost, Link, Navigator, Origin, Progress, WaypointId};

/// How much longer a way through a waypoint may get for the waypoint to go.
const TOLERANCE: f64 = 1.02;
/// How far from a waypoint, in body widths, the floor that it serves is sampled.
const PROBE_RANGE: f64 = 6.0;
const PROBES: u32 = 8;

#[derive(Default)]
pub struct PruneOptions {
    /// Whether waypoints that were placed by hand stay.
    pub keep_hand: bool,
    pub keep: BTreeSet<WaypointId>,
    /// If given, no other waypoints go, and no links between others.
    pub only: Option<BTreeSet<WaypointId>>,
    /// Standing spots that must still reach the graph.
    pub cover: Vec<Vec3>,
}

impl PruneOptions {
    fn includes(&self, id: WaypointId) -> bool {
        self.only.as_ref().is_none_or(|only| only.contains(&id))
    }
}

impl Navigator {
    /// Removes each waypoint without which no route gets noticeably longer, and the floor around
    /// it still reaches the graph. Gives the number removed.
    ///
    /// Waypoints with tags, closed links or links made by hand always stay.
    pub fn prune(&mut self, options: &PruneOptions, progress: Progress) -> usize {
        let before = self.graph.len();
        let ids: Vec<_> = self.graph.ids().into_iter().filter(|&id| options.includes(id)).collect();
        let mut spots: Vec<_> = ids.par_iter().flat_map_iter(|&id| self.probes(self.graph.pos(id))).collect();
        spots.extend(&options.cover);
        let servers: Vec<_> = spots.par_iter().map(|&spot| self.nearest_walkable(spot, None)).collect();
        let mut served = BTreeMap::<_, Vec<_>>::new();
        for (spot, server) in spots.into_iter().zip(servers) {
            served.entry(server).or_default().push(spot);
        }

        for (done, &id) in ids.iter().enumerate() {
            progress(done, ids.len());
            if self.must_stay(id, options.keep_hand) || options.keep.contains(&id) {
                continue;
            }
            let own = served.remove(&Some(id)).unwrap_or_default();
            let Some(heirs) =
                own.iter().map(|&spot| self.nearest_walkable(spot, Some(id))).collect::<Option<Vec<_>>>()
            else {
                continue;
            };
            if heirs.iter().all(|&heir| self.stands_in_for(heir, id))
                && let Some(bypasses) = self.bypasses(id)
            {
                self.graph.remove(id);
                bypasses.into_iter().for_each(|(from, to, link)| self.graph.set_link(from, to, Some(link)));
                heirs
                    .into_iter()
                    .zip(own)
                    .for_each(|(heir, spot)| served.entry(Some(heir)).or_default().push(spot));
            }
        }
        self.thin_links(options);
        before - self.graph.len()
    }

    /// Nobody can tell how much a closed link is needed, so its ends stay too.
    pub fn must_stay(&self, id: WaypointId, keep_hand: bool) -> bool {
        (keep_hand && self.graph.get(id).is_some_and(|waypoint| waypoint.by_hand))
            || self.graph.has_hand_work_at(id)
            || self.graph.open_and_closed_links_touching(id).iter().any(|(.., link)| link.is_closed)
    }

    /// A waypoint's own spot, and how far the body walks from it in each direction.
    fn probes(&self, pos: Vec3) -> impl Iterator<Item = Vec3> {
        let range = PROBE_RANGE * self.class().size();
        let directions = (0..PROBES).map(|turn| Vec2::from_angle(TAU * f64::from(turn) / f64::from(PROBES)));
        directions
            .map(move |direction| self.ground.walk_towards(pos, pos + direction.extend(0.0) * range))
            .chain([pos])
    }

    /// Whether routes that began or ended at `id` can use `heir` instead.
    fn stands_in_for(&mut self, heir: WaypointId, id: WaypointId) -> bool {
        let alone = self.graph.open_and_closed_links_touching(id).is_empty();
        let mut leads =
            |from, to| self.search.connects(&self.graph, from, to, &Avoid::default(), Cost::UNLIMITED);
        alone || (leads(heir, id) && leads(id, heir))
    }

    /// The new links that would keep every way through a waypoint, if there are such.
    fn bypasses(&mut self, id: WaypointId) -> Option<Vec<(WaypointId, WaypointId, Link)>> {
        let avoid = Avoid { ids: [id].into(), ..Avoid::default() };
        let mut missing = Vec::new();
        for (from, inward) in self.graph.links_to(id) {
            for (to, outward) in self.graph.links_from(id).into_iter().filter(|&(to, _)| to != from) {
                let limit = (inward.cost + outward.cost).times(TOLERANCE);
                if self.search.connects(&self.graph, from, to, &avoid, limit) {
                    continue;
                }
                let (start, end) = (self.graph.pos(from), self.graph.pos(to));
                let leaps = inward.by != Move::Walk || outward.by != Move::Walk;
                let hopeful = self.may_find(from, to)
                    && start.distance(end) <= self.class().sight
                    && self.physics().sees(start, end)
                    && (leaps || self.ground.can_walk(start, end));
                missing.push(hopeful.then_some((from, to, leaps, limit))?);
            }
        }
        let proved = missing.into_iter().map(|(from, to, leaps, limit)| {
            let link = find_link(&self.ground, self.graph.pos(from), self.graph.pos(to), leaps)?;
            (link.cost <= limit).then_some((from, to, link))
        });
        proved.collect()
    }

    /// Drops found links that a route all but equals, longest first.
    fn thin_links(&mut self, options: &PruneOptions) {
        let may_go = |&(from, to, link): &(_, _, Link)| {
            link.origin == Origin::Found && (options.includes(from) || options.includes(to))
        };
        let mut links: Vec<_> = self.graph.links().filter(may_go).collect();
        links.sort_by_key(|(_, _, link)| std::cmp::Reverse(link.cost));
        for (from, to, link) in links {
            let avoid = Avoid { links: [(from, to)].into(), ..Avoid::default() };
            if self.search.connects(&self.graph, from, to, &avoid, link.cost.times(TOLERANCE)) {
                self.graph.set_link(from, to, None);
            }
        }
    }
}
