//! The level as areas that can be walked from end to end, and the crossings between them.

use std::collections::{BTreeMap, BTreeSet};

use petgraph::algo::{astar, tarjan_scc};
use petgraph::graphmap::DiGraphMap;
use petgraph::visit::{Dfs, EdgeRef, Reversed, Walker};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::geometry::{SortByNumber, Vec3};
use crate::nav::mesh::{Islands, Link, LinkKinds, NavMesh, PolygonId};

/// Seconds added for entering an area that is not wanted, so that a path keeps to wanted areas where it can.
const UNWANTED_PENALTY: f64 = 60.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Area {
    Island(u32),
    /// One spot.
    Spot(PolygonId),
}

/// Tells which area a position is in.
pub struct AreaMap<'a> {
    pub mesh: &'a NavMesh,
    pub islands: &'a Islands,
}

impl<'a> AreaMap<'a> {
    pub fn at(&self, feet: Vec3) -> Option<Area> {
        let polygon = self.mesh.network.locate_end(feet)?.polygon;
        Some(self.islands.of(polygon).map_or(Area::Spot(polygon), Area::Island))
    }

    pub fn polygons<'b>(&'b self, area: &'b Area) -> &'b [PolygonId] {
        match area {
            &Area::Island(island) => &self.islands.all()[island as usize],
            Area::Spot(spot) => std::slice::from_ref(spot),
        }
    }

    /// The links that start in an area, proved or not, each with the area in which it ends.
    pub fn links_from(&self, area: Area) -> Vec<(Area, &'a Link)> {
        let network = &self.mesh.network;
        let links = self.polygons(&area).par_iter().flat_map_iter(|&polygon| network.links_from(polygon));
        links.filter_map(|link| Some((self.at(link.to)?, &**link))).collect()
    }
}

pub struct Areas {
    /// Each edge holds the seconds of a quick crossing between two areas.
    network: DiGraphMap<Area, f64>,
    /// The areas that a fixture or water leads to or from.
    by_fixtures: BTreeSet<Area>,
    /// The areas with a start or with a place that can be reached, and the one where the starts' ways meet.
    ends: BTreeSet<Area>,
    /// The areas that lie on a path from a start to an end.
    pub useful: BTreeSet<Area>,
    /// The largest set of useful areas that all lead to each other.
    pub central: BTreeSet<Area>,
}

impl Areas {
    /// Finds what can be reached from `starts`. `sizes` holds the number of floor samples in each area.
    pub fn explore(map: &AreaMap, starts: &[Vec3], places: &[Vec3], sizes: &FxHashMap<Area, usize>) -> Self {
        let mut network = DiGraphMap::new();
        let start_areas: BTreeSet<_> = starts.iter().filter_map(|&pos| map.at(pos)).collect();
        let mut reached = start_areas.clone();
        // Drops and jumps are dear to prove, so they are tried only where a body has arrived, and only until one works.
        let mut arrivals: Vec<_> = reached.iter().copied().collect();
        while !arrivals.is_empty() {
            let mut links = BTreeMap::<_, Vec<_>>::new();
            for from in arrivals.drain(..) {
                network.add_node(from);
                for (to, link) in map.links_from(from).into_iter().filter(|&(to, _)| to != from) {
                    links.entry((from, to)).or_default().push(link);
                }
            }
            let first_usable = |((from, to), mut links): (_, Vec<&Link>)| {
                links.sort_by_number(|it| it.min_cost);
                Some((
                    from,
                    to,
                    links.iter().find_map(|link| map.mesh.network.usable(link, LinkKinds::ALL))?.seconds,
                ))
            };
            for (from, to, seconds) in links.into_par_iter().filter_map(first_usable).collect::<Vec<_>>() {
                network.add_edge(from, to, seconds);
                if reached.insert(to) {
                    arrivals.push(to);
                }
            }
        }
        let fixtures = map.mesh.fixture_crossings().filter(|crossing| !crossing.leg.movement.is_on_foot());
        let by_fixtures =
            fixtures.flat_map(|it| [it.leg.from, it.leg.to]).filter_map(|pos| map.at(pos)).collect();
        let places = places.iter().filter_map(|&pos| map.at(pos)).filter(|area| reached.contains(area));
        let mut ends: BTreeSet<_> = places.chain(start_areas.iter().copied()).collect();
        let size =
            |areas: &Vec<Area>| areas.iter().map(|area| sizes.get(area).unwrap_or(&0) + 1).sum::<usize>();
        // Where each team leaves its spawns for good, the floor on which they meet may have no place at all.
        let reaches = start_areas
            .iter()
            .map(|&start| Dfs::new(&network, start).iter(&network).collect::<BTreeSet<_>>());
        let common = reaches.reduce(|a, b| &a & &b).unwrap_or_default();
        if common.is_disjoint(&ends) {
            let largest =
                tarjan_scc(&network).into_iter().filter(|areas| common.contains(&areas[0])).max_by_key(size);
            ends.extend(largest.into_iter().flatten().max_by_key(|area| sizes.get(area)));
        }
        let backwards = Reversed(&network);
        let useful: BTreeSet<_> =
            ends.iter().flat_map(|&end| Dfs::new(backwards, end).iter(backwards)).collect();
        let central =
            tarjan_scc(&network).into_iter().filter(|areas| useful.contains(&areas[0])).max_by_key(size);
        Self { central: central.into_iter().flatten().collect(), network, by_fixtures, ends, useful }
    }

    /// The useful areas but for the smallest, which hold at most `max_skipped` of the floor; and the
    /// areas on the way to them.
    pub fn worth_reaching(&self, sizes: &FxHashMap<Area, usize>, max_skipped: f64) -> BTreeSet<Area> {
        let size = |area: &Area| sizes.get(area).copied().unwrap_or(0);
        let mut by_size: Vec<_> = self.useful.iter().copied().collect();
        by_size.sort_by_key(size);
        let mut skippable = by_size.iter().map(size).sum::<usize>() as f64 * max_skipped;
        let hub = by_size.iter().rfind(|area| self.central.contains(area)).copied();
        let mut wanted = self.ends.clone();
        for area in by_size {
            skippable -= size(&area) as f64;
            if skippable < 0.0 {
                wanted.insert(area);
            }
        }
        wanted.extend(self.by_fixtures.intersection(&self.useful));
        let start = self.ends.first().copied();
        for area in wanted.clone() {
            for ends in [(hub, Some(area)), (Some(area), hub), (start, Some(area))] {
                let (Some(from), Some(to)) = ends else { continue };
                let cost = |edge: (Area, Area, &f64)| {
                    edge.weight() + if wanted.contains(&edge.target()) { 0.0 } else { UNWANTED_PENALTY }
                };
                if let Some((_, path)) = astar(&self.network, from, |area| area == to, cost, |_| 0.0) {
                    wanted.extend(path);
                }
            }
        }
        wanted
    }
}
