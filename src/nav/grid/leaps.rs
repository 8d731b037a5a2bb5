//! Leaps, the grid's off-mesh links: drops and jumps between navcells that no walk joins.
//!
//! An island is a set of zones that seams join. The leaps off an island's edges are found and proved when
//! a path from the island first needs them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::IVec2;
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::zones::{Cell, Layer, STRAIGHT, Zones, octile};
use crate::body::{Leg, Move, Proof, prove_straight};
use crate::geometry::{CARDINALS, Vec3, offset_up};
use crate::nav::mesh::{DROP_PENALTY, JUMP_PENALTY};
use crate::nav::navcells::Navcells;

/// In body widths, the length of edge that gets one leap to each landing.
const SPACING: f64 = 2.0;
/// In body widths, how far from the edge a leap starts and ends if there is room.
const RUN_UP: f64 = 1.0;

#[derive(Clone, Copy, Debug)]
pub struct Leap {
    pub from: Cell,
    pub to: Cell,
    pub movement: Move,
    pub cost: u64,
}

/// Leaps by the cell that they start from.
pub type LeapsByCell = FxHashMap<Cell, Vec<Leap>>;

impl Leap {
    pub fn leg(&self, zones: &Zones) -> Leg {
        Leg { from: zones.center(self.from), to: zones.center(self.to), movement: self.movement }
    }

    /// Whether the leap leads from one region to another, with no obstruction in the way.
    fn is_usable(&self, navcells: &Navcells, zones: &Zones) -> bool {
        let physics = &navcells.physics;
        let leg = self.leg(zones);
        let obstructions = physics.level.obstructions();
        let near = || obstructions.near(leg.from.truncate(), leg.to.truncate(), physics.hull.half_size.x);
        zones.has(Layer::Free, self.from)
            && zones.has(Layer::Free, self.to)
            && zones.region(self.from) != zones.region(self.to)
            && !near().iter().any(|obstruction| navcells.hits_obstruction(&leg, obstruction))
    }
}

pub struct Leaps {
    island_of_zone: Vec<u32>,
    /// Never locked across rayon work, in which a worker may steal a task that wants the lock.
    cache: Mutex<LeapCache>,
}

#[derive(Default)]
struct LeapCache {
    searched_islands: BTreeSet<u32>,
    found: Arc<Vec<Leap>>,
    /// The regions that each region leads to, until an obstruction changes.
    regions_from: FxHashMap<u32, Arc<BTreeSet<u32>>>,
}

impl Leaps {
    pub fn new(zones: &Zones) -> Self {
        let mut islands = UnionFind::new(zones.all().len());
        for [a, b] in zones.seams() {
            islands.union(a.zone, b.zone);
        }
        Self { island_of_zone: islands.into_labeling(), cache: Mutex::default() }
    }

    pub fn invalidate_regions(&mut self) {
        self.cache().regions_from.clear();
    }

    fn found(&self) -> Arc<Vec<Leap>> {
        self.cache().found.clone()
    }

    /// Finds the leaps off a zone's island, unless that has been done.
    pub fn find_from(&self, navcells: &Navcells, zones: &Zones, zone: u32) {
        let island = self.island_of_zone[zone as usize];
        if self.cache().searched_islands.contains(&island) {
            return;
        }
        let finder = LeapFinder { navcells: &navcells.unobstructed(), zones };
        let spacing = finder.widths_to_cells(SPACING);
        let mut edges = BTreeMap::<_, Vec<_>>::new();
        for (zone, _) in (0..).zip(&self.island_of_zone).filter(|&(_, &other)| other == island) {
            for cell in zones.all()[zone as usize].cells(Layer::All).map(|at| Cell { zone, at }) {
                let is_edge = |side| {
                    zones.step(Layer::All, cell, side).is_none() && zones.window.contains(cell.at + side)
                };
                for side in (0..4).filter(|&side| is_edge(CARDINALS[side])) {
                    edges.entry((zone, side, (cell.at / spacing).to_array())).or_default().push(cell);
                }
            }
        }
        let leaps: Vec<_> = edges
            .into_par_iter()
            .flat_map_iter(|((_, side, _), edge)| finder.leaps_off(&edge, CARDINALS[side]))
            .collect();
        // Another thread may have searched the same island meanwhile.
        let mut cache = self.cache();
        if cache.searched_islands.insert(island) {
            Arc::make_mut(&mut cache.found).extend(leaps);
        }
    }

    /// The regions that a body in a free cell can get to, its own included.
    pub fn regions_from(
        &self,
        navcells: &Navcells,
        zones: &Zones,
        start: Cell,
        may_leap: bool,
    ) -> Arc<BTreeSet<u32>> {
        let own = zones.region(start);
        let mut regions = BTreeSet::from([own]);
        if !may_leap || navcells.physics.level.has_one_floor() {
            return regions.into();
        }
        if let Some(known) = self.cache().regions_from.get(&own) {
            return known.clone();
        }
        let mut landings = vec![start];
        while !landings.is_empty() {
            for cell in landings.drain(..) {
                self.find_from(navcells, zones, cell.zone);
            }
            for leap in self.found().iter().filter(|leap| leap.is_usable(navcells, zones)) {
                if regions.contains(&zones.region(leap.from)) && regions.insert(zones.region(leap.to)) {
                    landings.push(leap.to);
                }
            }
        }
        self.cache().regions_from.entry(own).or_insert(regions.into()).clone()
    }

    pub fn usable_by_cell(&self, navcells: &Navcells, zones: &Zones) -> LeapsByCell {
        let mut usable = LeapsByCell::default();
        for leap in self.found().iter().filter(|leap| leap.is_usable(navcells, zones)) {
            usable.entry(leap.from).or_default().push(*leap);
        }
        usable
    }

    fn cache(&self) -> MutexGuard<'_, LeapCache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

struct LeapFinder<'a> {
    navcells: &'a Navcells,
    zones: &'a Zones,
}

impl LeapFinder<'_> {
    fn widths_to_cells(&self, widths: f64) -> i32 {
        (widths * self.navcells.physics.class.size() / self.zones.cells.cell_size).round().max(1.0) as i32
    }

    /// The first leap that can be proved to each zone, from the center of an edge or near its ends.
    fn leaps_off(&self, edge: &[Cell], outward: IVec2) -> Vec<Leap> {
        let mut takeoffs = [3, 1, 5].map(|sixths| edge[edge.len() * sixths / 6]).to_vec();
        takeoffs.dedup();
        let mut leaps: Vec<Leap> = Vec::new();
        for takeoff in takeoffs {
            for landing in self.landings(takeoff, outward) {
                if !leaps.iter().any(|leap| leap.to.zone == landing.zone) {
                    leaps.extend(self.prove(self.inset(takeoff, -outward), self.inset(landing, outward)));
                }
            }
        }
        leaps
    }

    /// The first cell beyond an edge that is not too far below it, and then each that is higher.
    fn landings(&self, takeoff: Cell, outward: IVec2) -> Vec<Cell> {
        let Navcells { physics, floors } = self.navcells;
        let class = &physics.class;
        let pos = self.zones.center(takeoff);
        let range = class.leap_range();
        let clear_distance = |lift: f64| {
            let start = physics.sweep(pos, Vec3::Z * lift).0;
            physics.sweep(start, outward.as_dvec2().extend(0.0) * range).0.distance(start)
        };
        let reach = [0.0, class.step, class.max_climb()].map(clear_distance).into_iter().fold(0.0, f64::max);
        let max_z = offset_up(pos, class.max_climb()).z;
        let mut min_z = pos.z - class.max_drop;
        let mut landings = Vec::new();
        for count in 1..=(reach / self.zones.cells.cell_size) as i32 {
            let at = takeoff.at + outward * count;
            let Some(floor) = floors.column(at).iter().rfind(|floor| floor.z <= max_z) else { continue };
            let is_on_floor = |cell: &Cell| (self.zones.center(*cell).z - floor.z).abs() <= floors.max_step;
            if floor.z >= min_z
                && floor.ceiling() >= pos.z
                && let Some(cell) = self.zones.column(at).find(is_on_floor)
            {
                min_z = floor.z + floors.max_step;
                landings.push(cell);
            }
        }
        landings
    }

    /// The cell a run-up in from an edge, or halfway across a floor that is too narrow for that.
    fn inset(&self, cell: Cell, inward: IVec2) -> Cell {
        let cells = std::iter::successors(Some(cell), |&cell| self.zones.step(Layer::All, cell, inward));
        let cells: Vec<_> = cells.take(2 * self.widths_to_cells(RUN_UP) as usize + 1).collect();
        cells[cells.len() / 2]
    }

    fn prove(&self, from: Cell, to: Cell) -> Option<Leap> {
        let Proof { movement, .. } =
            prove_straight(&self.navcells.physics, self.zones.center(from), self.zones.center(to)).ok()?;
        let penalty = if matches!(movement, Move::Jump { .. }) { JUMP_PENALTY } else { DROP_PENALTY };
        let cost = octile(to.at - from.at) + self.widths_to_cells(penalty) as u64 * STRAIGHT;
        Some(Leap { from, to, movement, cost })
    }
}
