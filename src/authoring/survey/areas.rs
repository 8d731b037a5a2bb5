//! The level as areas that can be walked from end to end, and the crossings between them.

use std::collections::BTreeSet;

use petgraph::algo::{astar, tarjan_scc};
use petgraph::graphmap::DiGraphMap;
use petgraph::visit::{Dfs, EdgeRef, Reversed, Walker};
use rustc_hash::FxHashMap;

use super::crossings::{Crossing, fixture_crossings};
use crate::geometry::Vec3;
use crate::nav::grid::Grid;
use crate::nav::grid::zones::{Cell, Layer};

/// Seconds added for entering an area that is not wanted, so that a path keeps to wanted areas where it can.
const UNWANTED_PENALTY: f64 = 60.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Area {
    Region(u32),
    /// One spot, as the bits of its coordinates.
    Underwater([u64; 3]),
}

impl Area {
    pub fn from_cell(grid: &Grid, cell: Cell) -> Self {
        Self::Region(grid.zones.region(cell))
    }

    pub fn at(grid: &Grid, pos: Vec3) -> Option<Self> {
        if grid.physics().is_swimming(pos) {
            let spot = grid.physics().class.round_position(pos);
            return Some(Self::Underwater(spot.to_array().map(f64::to_bits)));
        }
        let cell = grid.cell_under(pos.into())?;
        grid.zones.has(Layer::Free, cell).then(|| Self::from_cell(grid, cell))
    }
}

pub struct Areas {
    /// Each edge holds the seconds of the quickest crossing between two areas.
    network: DiGraphMap<Area, f64>,
    crossings: Vec<([Area; 2], Crossing)>,
    /// The areas with a start, or with a place that can be reached.
    ends: BTreeSet<Area>,
    /// The areas that lie on a path from a start to an end.
    pub useful: BTreeSet<Area>,
    /// The largest set of useful areas that all lead to each other.
    pub central: BTreeSet<Area>,
}

impl Areas {
    /// Finds what can be reached from `starts`. `sizes` holds the number of floor samples in each area.
    pub fn explore(grid: &Grid, starts: &[Vec3], places: &[Vec3], sizes: &FxHashMap<Area, usize>) -> Self {
        let mut network = DiGraphMap::new();
        let start_areas: Vec<_> = starts.iter().filter_map(|&pos| Area::at(grid, pos)).collect();
        for &area in &start_areas {
            network.add_node(area);
        }
        let mut reached: BTreeSet<_> = start_areas.iter().copied().collect();
        let mut crossings = Vec::new();
        let mut pending = fixture_crossings(grid);
        let mut known_leaps = 0;
        // Drops and jumps are dear to find, so they are looked for only where a body has arrived.
        let mut arrivals = starts.to_vec();
        while !arrivals.is_empty() {
            for pos in arrivals.drain(..) {
                grid.find_leaps_near(pos);
            }
            pending.extend(grid.leaps().skip(known_leaps).map(|(leg, seconds)| Crossing { leg, seconds }));
            known_leaps = grid.leaps().count();
            for crossing in pending.drain(..) {
                let Crossing { leg, seconds } = crossing;
                if let (Some(from), Some(to)) = (Area::at(grid, leg.from), Area::at(grid, leg.to)) {
                    let quickest = network.edge_weight(from, to).map_or(seconds, |&known| seconds.min(known));
                    network.add_edge(from, to, quickest);
                    crossings.push(([from, to], crossing));
                }
            }
            for ([from, to], crossing) in &crossings {
                if reached.contains(from) && reached.insert(*to) {
                    arrivals.push(crossing.leg.to);
                }
            }
        }

        let places =
            places.iter().filter_map(|&pos| Area::at(grid, pos)).filter(|area| reached.contains(area));
        let ends: BTreeSet<_> = places.chain(start_areas).collect();
        let backwards = Reversed(&network);
        let before = ends.iter().flat_map(|&end| Dfs::new(backwards, end).iter(backwards));
        let useful: BTreeSet<_> = before.filter(|area| reached.contains(area)).collect();
        let size =
            |areas: &Vec<Area>| areas.iter().map(|area| sizes.get(area).unwrap_or(&0) + 1).sum::<usize>();
        let central =
            tarjan_scc(&network).into_iter().filter(|areas| useful.contains(&areas[0])).max_by_key(size);
        Self { central: central.into_iter().flatten().collect(), network, crossings, ends, useful }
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
        let by_fixture = self.crossings.iter().filter(|(_, crossing)| !crossing.leg.movement.is_on_foot());
        wanted.extend(by_fixture.flat_map(|(ends, _)| ends).filter(|area| self.useful.contains(area)));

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

    pub fn crossings_within(&self, areas: &BTreeSet<Area>) -> Vec<Crossing> {
        let within = self.crossings.iter().filter(|(ends, _)| ends.iter().all(|end| areas.contains(end)));
        within.map(|&(_, crossing)| crossing).collect()
    }
}
