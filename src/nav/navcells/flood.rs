//! Flooding the navcells: Dijkstra's search from a position, A* if there is a target, and connected regions.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::hash_map::Entry;

use glam::IVec2;
use rustc_hash::{FxHashMap, FxHashSet};

use super::floors::{Floor, FloorId};
use super::walking::Navcells;
use crate::geometry::{NEIGHBORS, Vec3};

/// A flood gives up after this many navcells, which bounds its time and memory on any level.
const MAX_VISITS: usize = 600_000;
/// The share of the class's highest climb that a hop may take without a proof.
const SAFE_CLIMB_SHARE: f64 = 0.9;
/// A region is cut short at this many navcells.
const MAX_FLOORS: usize = 8_000_000;
/// Columns to a side that are tried when the largest region is looked for.
const SAMPLES_ACROSS: i32 = 64;

/// How a body gets from a navcell to its neighbour.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StepKind {
    Walk,
    Drop,
    Jump,
    /// The ledge is too high to climb. Only explanations take this step.
    TooHigh,
}

/// An end of a route. A search has to know which end it is at, since drops go only one way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RouteEnd {
    Start,
    Goal,
}

impl RouteEnd {
    pub fn name(self) -> &'static str {
        if self == Self::Start { "start" } else { "goal" }
    }
}

struct FloodNode {
    cost: f64,
    parent: Option<(FloorId, StepKind)>,
    is_closed: bool,
}

/// Yields each navcell that can be reached, with the cost of getting there as a length.
pub struct Flood<'a> {
    navcells: &'a Navcells,
    source_is: RouteEnd,
    target: Option<Vec3>,
    /// The center and radius of the area in which ledges that are too high may be climbed.
    high_ledge_area: Option<(Vec3, f64)>,
    nodes: FxHashMap<FloorId, FloodNode>,
    /// The bits of a float that is not negative sort as the float does.
    open_list: BinaryHeap<Reverse<(u64, FloorId)>>,
}

impl<'a> Flood<'a> {
    pub fn new(navcells: &'a Navcells, source: Vec3, source_is: RouteEnd) -> Self {
        let mut flood = Self {
            navcells,
            source_is,
            target: None,
            high_ledge_area: None,
            nodes: FxHashMap::default(),
            open_list: BinaryHeap::new(),
        };
        for id in navcells.floors_near(source) {
            let pos = navcells.floors.pos(id);
            flood.relax(id, pos, pos.distance(source), None);
        }
        flood
    }

    /// Lets the flood climb ledges that are too high, within a sphere.
    pub fn allow_high_ledges(self, center: Vec3, radius: f64) -> Self {
        Self { high_ledge_area: Some((center, radius)), ..self }
    }

    /// The cheapest path between the source and `target`, if there is one that costs at most `limit`.
    pub fn find_path(mut self, target: Vec3, limit: f64) -> Option<Vec<(Vec3, StepKind)>> {
        let ends: Vec<_> = self.navcells.floors_near(target).collect();
        if ends.is_empty() {
            return None;
        }
        self.target = Some(target);
        let floors = &self.navcells.floors;
        let mut affordable =
            self.by_ref().take_while(|&(id, cost)| cost + floors.pos(id).distance(target) <= limit);
        let (end, _) = affordable.find(|(id, _)| ends.contains(id))?;
        Some(self.path_to(end))
    }

    /// The navcells between the source and a floor that was yielded, in the order of travel, each with the
    /// step that leads to it.
    pub fn path_to(&self, end: FloorId) -> Vec<(Vec3, StepKind)> {
        let parent = |id: &FloorId| self.nodes[id].parent;
        let ids: Vec<_> = std::iter::successors(Some(end), |id| Some(parent(id)?.0)).collect();
        let mut steps: Vec<_> =
            ids.iter().map(|id| parent(id).map_or(StepKind::Walk, |(_, by)| by)).collect();
        if self.source_is == RouteEnd::Goal {
            steps.rotate_right(1);
        }
        let mut path: Vec<_> = ids.iter().map(|&id| self.navcells.floors.pos(id)).zip(steps).collect();
        if self.source_is == RouteEnd::Start {
            path.reverse();
        }
        path
    }

    fn relax(&mut self, id: FloorId, pos: Vec3, cost: f64, parent: Option<(FloorId, StepKind)>) {
        let node = FloodNode { cost, parent, is_closed: false };
        match self.nodes.entry(id) {
            Entry::Occupied(known) if known.get().is_closed || known.get().cost <= cost => return,
            entry => entry.insert_entry(node),
        };
        let heuristic = self.target.map_or(0.0, |target| pos.distance(target));
        self.open_list.push(Reverse(((cost + heuristic).to_bits(), id)));
    }

    /// The kind of step between neighbours, and what it costs beyond its length.
    fn step_between(&self, here: &Floor, there: &Floor, pos: Vec3) -> Option<(StepKind, f64)> {
        let class = &self.navcells.physics.class;
        let floors = &self.navcells.floors;
        let rise = if self.source_is == RouteEnd::Start { there.z - here.z } else { here.z - there.z };
        let may_climb =
            || self.high_ledge_area.is_some_and(|(center, radius)| pos.distance(center) <= radius);
        if floors.is_walkable(here, there) {
            // Keeping off walls and edges leaves the path room to be smoothed.
            Some((StepKind::Walk, if there.is_open || class.width == 0.0 { 0.0 } else { class.cell() / 2.0 }))
        } else if !here.has_headroom_to(there, self.navcells.physics.hull.skin) {
            None
        } else if rise < 0.0 {
            (-rise <= class.max_drop).then_some((StepKind::Drop, 2.0 * class.size()))
        } else if rise <= SAFE_CLIMB_SHARE * class.max_climb() {
            Some((StepKind::Jump, 4.0 * class.size()))
        } else {
            (rise <= class.max_climb() + class.height && may_climb())
                .then_some((StepKind::TooHigh, 4.0 * class.size() + 2.0 * rise))
        }
    }

    fn expand(&mut self, id: FloorId, cost: f64) {
        let Navcells { floors, physics } = self.navcells;
        let here = floors.floor(id);
        let pos = floors.pos(id);
        let hull = physics.hull.with_width(physics.class.size());
        let mut walked = [false; 4];
        for (index, side) in NEIGHBORS.into_iter().enumerate() {
            let is_diagonal = index >= 4;
            if is_diagonal && !(walked[index - 4] && walked[(index - 3) % 4]) {
                continue;
            }
            for (next, there) in floors.floors_in(id.cell() + side) {
                let Some((step, penalty)) = self.step_between(here, there, pos) else { continue };
                let next_pos = floors.cells.center(next.cell()).extend(there.z);
                if physics.level.obstructions().blocking_at(&hull, next_pos).is_some() {
                    continue;
                }
                if !is_diagonal {
                    walked[index] |= step == StepKind::Walk;
                } else if step != StepKind::Walk {
                    continue;
                }
                self.relax(next, next_pos, cost + pos.distance(next_pos) + penalty, Some((id, step)));
            }
        }
    }
}

impl Iterator for Flood<'_> {
    type Item = (FloorId, f64);

    fn next(&mut self) -> Option<Self::Item> {
        while self.nodes.len() < MAX_VISITS {
            let Reverse((_, id)) = self.open_list.pop()?;
            let node = self.nodes.get_mut(&id)?;
            if !node.is_closed {
                node.is_closed = true;
                let cost = node.cost;
                self.expand(id, cost);
                return Some((id, cost));
            }
        }
        None
    }
}

impl Navcells {
    /// The floors that can be walked to from the standing spots `seeds`, and back. With no seeds, the level's
    /// largest such region.
    pub fn region(&self, seeds: &[Vec3]) -> Vec<FloorId> {
        let mut seen = FxHashSet::default();
        if !seeds.is_empty() {
            return self.grow(seeds.iter().filter_map(|&seed| self.floors_near(seed).next()), &mut seen);
        }
        let size = self.floors.cells.size;
        let stride = (size / SAMPLES_ACROSS).max(IVec2::ONE);
        let rows = (0..size.y).step_by(stride.y as usize);
        let cells = rows.flat_map(|y| (0..size.x).step_by(stride.x as usize).map(move |x| IVec2::new(x, y)));
        let floors = cells.flat_map(|cell| self.floors.floors_in(cell));
        floors.map(|(id, _)| self.grow([id], &mut seen)).max_by_key(Vec::len).unwrap_or_default()
    }

    fn grow(&self, seeds: impl IntoIterator<Item = FloorId>, seen: &mut FxHashSet<FloorId>) -> Vec<FloorId> {
        let mut region: Vec<_> = seeds.into_iter().filter(|&id| seen.insert(id)).collect();
        let mut next = 0;
        while next < region.len() && seen.len() < MAX_FLOORS {
            region.extend(self.floors.neighbors(region[next]).filter(|&id| seen.insert(id)));
            next += 1;
        }
        region
    }
}
