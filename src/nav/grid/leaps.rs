//! Drops and jumps between navcells that no walk joins.
//!
//! They are looked for along the edges of a stretch of floor, and proved, when a path from that
//! stretch first has need of them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::IVec2;
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Pathfinder;
use super::search::{STRAIGHT, octile};
use super::zones::{Cell, Layer, Zones};
use crate::body::{Leg, Move, Proof, prove_straight};
use crate::geometry::{SIDES, Vec3, raised};
use crate::nav::navcells::Ground;

/// In body widths: the length of edge that has one leap to each landing, and how far from the edge
/// a leap starts and ends if there is room.
const SPACING: f64 = 2.0;
const RUN_UP: f64 = 1.0;
/// What a drop and a jump cost beyond their lengths, in body widths.
const DROP_TOLL: f64 = 2.0;
const JUMP_TOLL: f64 = 6.0;

#[derive(Clone, Copy, Debug)]
pub struct Leap {
    pub from: Cell,
    pub to: Cell,
    pub by: Move,
    pub cost: u64,
    seconds: f64,
}

pub struct Leaps {
    /// For each zone, a number that it shares with those that seams join it to.
    stretches: Vec<u32>,
    /// Never locked across rayon work, in which a worker may steal a task that wants the lock.
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    surveyed: BTreeSet<u32>,
    found: Arc<Vec<Leap>>,
    /// The regions that each leads to, while the obstructions stay as they are.
    reach: FxHashMap<u32, Arc<BTreeSet<u32>>>,
}

impl Leaps {
    pub fn new(zones: &Zones) -> Self {
        let mut joined = UnionFind::new(zones.all().len());
        zones.seams().iter().for_each(|[a, b]| _ = joined.union(a.zone, b.zone));
        Self { stretches: joined.into_labeling(), known: Mutex::default() }
    }

    pub fn forget_reach(&mut self) {
        self.known().reach.clear();
    }

    fn known(&self) -> MutexGuard<'_, Known> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn found(&self) -> Arc<Vec<Leap>> {
        self.known().found.clone()
    }

    fn survey(&self, ground: &Ground, zones: &Zones, zone: u32) {
        let stretch = self.stretches[zone as usize];
        if self.known().surveyed.contains(&stretch) {
            return;
        }
        let (survey, mut edges) =
            (Survey { ground: &ground.unobstructed(), zones }, BTreeMap::<_, Vec<_>>::new());
        for (zone, sheet) in
            (0..).zip(zones.all()).filter(|&(zone, _)| self.stretches[zone as usize] == stretch)
        {
            for cell in sheet.cells(Layer::Ground).map(|at| Cell { zone, at }) {
                for side in (0..4).filter(|&side| zones.step(Layer::Ground, cell, SIDES[side]).is_none()) {
                    edges
                        .entry((zone, side, (cell.at / survey.cells_in(SPACING)).to_array()))
                        .or_default()
                        .push(cell);
                }
            }
        }
        let leaps: Vec<_> = edges
            .into_par_iter()
            .flat_map_iter(|((_, side, _), edge)| survey.leaps_off(&edge, SIDES[side]))
            .collect();
        // Another thread may have surveyed the same stretch meanwhile.
        let mut known = self.known();
        if known.surveyed.insert(stretch) {
            Arc::make_mut(&mut known.found).extend(leaps);
        }
    }
}

struct Survey<'a> {
    ground: &'a Ground,
    zones: &'a Zones,
}

impl Survey<'_> {
    fn cells_in(&self, widths: f64) -> i32 {
        (widths * self.ground.physics.class.size() / self.zones.cells.side).round().max(1.0) as i32
    }

    /// The first leap that can be proved to each zone, from the middle of an edge or near its ends.
    fn leaps_off(&self, edge: &[Cell], way: IVec2) -> Vec<Leap> {
        let mut tries = [3, 1, 5].map(|sixths| edge[edge.len() * sixths / 6]).to_vec();
        tries.dedup();
        let mut leaps: Vec<Leap> = Vec::new();
        for rim in tries {
            for landing in self.landings(rim, way) {
                if !leaps.iter().any(|leap| leap.to.zone == landing.zone) {
                    leaps.extend(self.proved(self.onward(rim, -way), self.onward(landing, way)));
                }
            }
        }
        leaps
    }

    /// The first cell beyond an edge that is not too far below it, and then each that is higher.
    fn landings(&self, rim: Cell, way: IVec2) -> Vec<Cell> {
        let (physics, floors) = (&self.ground.physics, &self.ground.floors);
        let (class, pos, side) = (&physics.class, self.zones.middle(rim), self.zones.cells.side);
        let range = class.speed * class.flight_time(class.jump, -class.height).unwrap_or(0.0) + class.size();
        let room = |lift: f64| {
            let (start, motion) = (physics.push(pos, Vec3::Z * lift).0, way.as_dvec2().extend(0.0) * range);
            physics.push(start, motion).0.distance(start)
        };
        let room = [0.0, class.step, class.climb()].map(room).into_iter().fold(0.0, f64::max);
        let (mut landings, mut lowest) = (Vec::new(), pos.z - class.max_drop);
        for at in (1..=(room / side) as i32).map(|count| rim.at + way * count) {
            let top = raised(pos, class.climb()).z;
            let floor = floors
                .column(at)
                .iter()
                .rfind(|floor| floor.z <= top)
                .filter(|floor| floor.z >= lowest && floor.ceiling() >= pos.z);
            let is_on = |cell: &Cell| {
                floor.is_some_and(|floor| (self.zones.middle(*cell).z - floor.z).abs() <= floors.give)
            };
            if let Some((floor, cell)) =
                floor.and_then(|floor| Some((floor, self.zones.column(at).find(is_on)?)))
            {
                lowest = floor.z + floors.give;
                landings.push(cell);
            }
        }
        landings
    }

    fn onward(&self, cell: Cell, way: IVec2) -> Cell {
        let cells = std::iter::successors(Some(cell), |&cell| self.zones.step(Layer::Ground, cell, way));
        let cells: Vec<_> = cells.take(2 * self.cells_in(RUN_UP) as usize + 1).collect();
        cells[cells.len() / 2]
    }

    fn proved(&self, from: Cell, to: Cell) -> Option<Leap> {
        let Proof { by, seconds } =
            prove_straight(&self.ground.physics, self.zones.middle(from), self.zones.middle(to)).ok()?;
        let toll = self.cells_in(if matches!(by, Move::Jump { .. }) { JUMP_TOLL } else { DROP_TOLL });
        Some(Leap { from, to, by, seconds, cost: octile(to.at - from.at) + toll as u64 * STRAIGHT })
    }
}

impl Pathfinder {
    /// Finds those off the stretch of floor at a position, unless that has been done.
    pub fn find_leaps_round(&self, pos: Vec3) {
        if let Some(cell) =
            self.cell_under(pos.into()).filter(|_| self.ground.physics.level.surface().is_none())
        {
            self.leaps.survey(&self.ground, &self.zones, cell.zone);
        }
    }

    /// All that have been found, in that order, each with its seconds.
    pub fn leaps(&self) -> impl Iterator<Item = (Leg, f64)> {
        let leg = |leap: &Leap| Leg {
            from: self.zones.middle(leap.from),
            to: self.zones.middle(leap.to),
            by: leap.by,
        };
        let found = self.leaps.found();
        (0..found.len()).map(move |index| (leg(&found[index]), found[index].seconds))
    }

    /// The regions that a body in a free cell can get to.
    pub(super) fn regions_from(&self, start: Cell, leaps: bool) -> Arc<BTreeSet<u32>> {
        let own = self.zones.region(start);
        let mut regions = BTreeSet::from([own]);
        if !leaps || self.ground.physics.level.surface().is_some() {
            return regions.into();
        } else if let Some(known) = self.leaps.known().reach.get(&own) {
            return known.clone();
        }
        let mut landings = vec![start];
        while !landings.is_empty() {
            landings.drain(..).for_each(|cell| self.leaps.survey(&self.ground, &self.zones, cell.zone));
            for leap in self.leaps.found().iter().filter(|leap| self.is_open(leap)) {
                if regions.contains(&self.zones.region(leap.from))
                    && regions.insert(self.zones.region(leap.to))
                {
                    landings.push(leap.to);
                }
            }
        }
        self.leaps.known().reach.entry(own).or_insert(regions.into()).clone()
    }

    /// Those that lead from one region to another, by the cell that they start from.
    pub(super) fn open_leaps(&self) -> FxHashMap<Cell, Vec<Leap>> {
        let mut open = FxHashMap::<_, Vec<_>>::default();
        for leap in self.leaps.found().iter().filter(|leap| self.is_open(leap)) {
            open.entry(leap.from).or_default().push(*leap);
        }
        open
    }

    fn is_open(&self, leap: &Leap) -> bool {
        let (zones, physics) = (&self.zones, &self.ground.physics);
        let leg = Leg { from: zones.middle(leap.from), to: zones.middle(leap.to), by: leap.by };
        let near =
            || physics.level.obstructions().near(leg.from.truncate(), leg.to.truncate(), physics.hull.half.x);
        zones.has(Layer::Free, leap.from)
            && zones.has(Layer::Free, leap.to)
            && zones.region(leap.from) != zones.region(leap.to)
            && !near().iter().any(|obstruction| self.ground.meets(&leg, obstruction))
    }
}
