//! The level as stretches that can be walked from end to end, and the crossings between them.

use std::collections::BTreeSet;

use petgraph::algo::{astar, tarjan_scc};
use petgraph::graphmap::DiGraphMap;
use petgraph::visit::{Dfs, EdgeRef, Reversed, Walker};
use rustc_hash::FxHashMap;

use super::Crossing;
use super::fixtures::fixture_crossings;
use crate::geometry::Vec3;
use crate::nav::grid::Pathfinder;
use crate::nav::grid::zones::{Cell, Layer};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Area {
    Region(u32),
    /// One spot under water.
    Wet([u64; 3]),
}

impl Area {
    pub fn of(grid: &Pathfinder, cell: Cell) -> Self {
        Self::Region(grid.zones.region(cell))
    }

    pub fn at(grid: &Pathfinder, pos: Vec3) -> Option<Self> {
        if grid.physics().is_swimming(pos) {
            return Some(Self::Wet(grid.physics().class.tidy(pos).to_array().map(f64::to_bits)));
        }
        grid.cell_under(pos.into())
            .filter(|&cell| grid.zones.has(Layer::Free, cell))
            .map(|cell| Self::of(grid, cell))
    }
}

pub struct Areas {
    /// With the seconds of the quickest crossing.
    network: DiGraphMap<Area, f64>,
    crossings: Vec<([Area; 2], Crossing)>,
    /// Those with a start, or with a place that can be reached.
    ends: BTreeSet<Area>,
    /// Those that lie on a way from a start to an end.
    pub useful: BTreeSet<Area>,
    /// The largest set of those that all lead to each other.
    pub central: BTreeSet<Area>,
}

impl Areas {
    pub fn explore(
        grid: &Pathfinder,
        starts: &[Vec3],
        places: &[Vec3],
        sizes: &FxHashMap<Area, usize>,
    ) -> Self {
        let (mut network, mut crossings) = (DiGraphMap::new(), Vec::new());
        let (mut new, mut arrivals) = (fixture_crossings(grid), starts.to_vec());
        let first: Vec<_> =
            starts.iter().filter_map(|&pos| Area::at(grid, pos)).map(|area| network.add_node(area)).collect();
        let (mut reached, mut known_leaps) = (BTreeSet::from_iter(first.iter().copied()), 0);
        while !arrivals.is_empty() {
            arrivals.drain(..).for_each(|pos| grid.find_leaps_round(pos));
            new.extend(grid.leaps().skip(known_leaps).map(|(leg, seconds)| Crossing { leg, seconds }));
            known_leaps = grid.leaps().count();
            for crossing in new.drain(..) {
                if let [Some(from), Some(to)] =
                    [crossing.leg.from, crossing.leg.to].map(|pos| Area::at(grid, pos))
                {
                    let quickest = network
                        .edge_weight(from, to)
                        .map_or(crossing.seconds, |known| crossing.seconds.min(*known));
                    network.add_edge(from, to, quickest);
                    crossings.push(([from, to], crossing));
                }
            }
            let onward =
                crossings.iter().filter(|([from, to], _)| reached.contains(from) && reached.insert(*to));
            arrivals.extend(onward.map(|(_, crossing)| crossing.leg.to));
        }

        let places =
            places.iter().filter_map(|&pos| Area::at(grid, pos)).filter(|area| reached.contains(area));
        let ends: BTreeSet<_> = places.chain(first).collect();
        let backwards = Reversed(&network);
        let before = ends.iter().flat_map(|&end| Dfs::new(backwards, end).iter(backwards));
        let useful: BTreeSet<_> = before.filter(|area| reached.contains(area)).collect();
        let size =
            |areas: &Vec<Area>| areas.iter().map(|area| sizes.get(area).unwrap_or(&0) + 1).sum::<usize>();
        let central =
            tarjan_scc(&network).into_iter().filter(|areas| useful.contains(&areas[0])).max_by_key(size);
        Self { central: central.into_iter().flatten().collect(), network, crossings, ends, useful }
    }

    /// All but the smallest, which hold at most `scraps` of the floor; and those on the way to them.
    pub fn worth_reaching(&self, sizes: &FxHashMap<Area, usize>, scraps: f64) -> BTreeSet<Area> {
        let size = |area: &Area| sizes.get(area).copied().unwrap_or(0);
        let mut by_size = Vec::from_iter(self.useful.iter().copied());
        by_size.sort_by_key(size);
        let mut spare = by_size.iter().map(size).sum::<usize>() as f64 * scraps;
        let hub = by_size.iter().rfind(|area| self.central.contains(area)).copied();
        let mut wanted = self.ends.clone();
        wanted.extend(by_size.into_iter().filter(|area| {
            spare -= size(area) as f64;
            spare < 0.0
        }));
        let by_fixture = self.crossings.iter().filter(|(_, crossing)| !crossing.leg.by.is_on_foot());
        wanted.extend(by_fixture.flat_map(|(ends, _)| ends).filter(|area| self.useful.contains(area)));

        // A way keeps to what is wanted anyway, where it can.
        let start = self.ends.first().copied();
        for area in wanted.clone() {
            let pairs = hub
                .into_iter()
                .flat_map(|hub| [[hub, area], [area, hub]])
                .chain(start.map(|start| [start, area]));
            for [from, to] in pairs {
                let cost = |edge: (Area, Area, &f64)| {
                    edge.weight() + if wanted.contains(&edge.target()) { 0.0 } else { 60.0 }
                };
                let way = astar(&self.network, from, |area| area == to, cost, |_| 0.0);
                wanted.extend(way.into_iter().flat_map(|(_, areas)| areas));
            }
        }
        wanted
    }

    pub fn crossings_within(&self, areas: &BTreeSet<Area>) -> Vec<Crossing> {
        let within = self.crossings.iter().filter(|(ends, _)| ends.iter().all(|end| areas.contains(end)));
        within.map(|&(_, crossing)| crossing).collect()
    }
}
