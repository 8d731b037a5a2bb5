//! Jump point search: A* over the navcells, with jump points found by scanning bits.
//!
//! Of all equally short paths, only those that go diagonally first are tried, so the search turns only at
//! the ends of walls. A marked cell is expanded in all directions; that is how goals, seams and leaps are
//! found. Where costs matter, the search is plain A* and expands every cell.

use std::sync::OnceLock;

use glam::{IVec2, Vec2Swizzles};
use rustc_hash::FxHashSet;

use super::landmarks::{Distances, Landmarks, lower_bound};
use super::leaps::LeapsByCell;
use super::zones::{
    Cell, CostedZones, DIAGONAL, FreeCells, STRAIGHT, WorkingCopy, Zones, bounding_rect, octile,
};
use crate::geometry::{CARDINALS, NEIGHBORS};
use crate::nav::open_list::OpenList;

/// A search that has made this many nodes is among walls, and turns to the landmarks for its estimates.
const NODES_BEFORE_LANDMARKS: usize = 48;

pub struct JumpQuery<'a> {
    pub start: Cell,
    pub goals: FxHashSet<Cell>,
    pub has_diagonals: bool,
    pub leaps: LeapsByCell,
    /// Those of the start's zone, which are worked out when a search first needs them.
    pub landmarks: &'a OnceLock<Option<Landmarks>>,
}

/// The cost of the cheapest path, and its cells: one walk, and another after each leap.
type CostAndWalks = (u64, Vec<Vec<Cell>>);

/// How a node was reached from its parent.
#[derive(Clone, Copy, PartialEq)]
enum Arrival {
    /// By a straight jump towards this one of [`CARDINALS`].
    Jump(u8),
    Step,
    Leap,
}

#[derive(PartialEq)]
enum Expansion {
    Jumps,
    Steps,
}

pub struct JumpNode {
    cost: u64,
    cell: Cell,
    parent: u32,
    arrival: Arrival,
    is_closed: bool,
}

/// Working memory that is kept between searches.
pub struct Search {
    /// The cells that may be crossed.
    pub free: WorkingCopy,
    /// For each cell, the index of its node. A stale slot points at another cell's node, or past the last,
    /// which saves clearing the slots.
    slots: Vec<u32>,
    /// Where each zone's slots start.
    first_slots: Vec<usize>,
    pub nodes: Vec<JumpNode>,
    /// By estimated total. Of equals, the latest goes first, since it is likely the farthest on.
    open_list: OpenList,
}

impl Search {
    pub fn new(zones: &Zones) -> Self {
        let mut first_slots = Vec::new();
        let mut count = 0;
        for zone in zones.all() {
            first_slots.push(count);
            count += zone.area();
        }
        let free = WorkingCopy::new(zones);
        Self { free, slots: vec![0; count], first_slots, nodes: Vec::new(), open_list: OpenList::default() }
    }

    pub fn run(&mut self, zones: &CostedZones, query: &JumpQuery) -> Option<CostAndWalks> {
        let mut marked = Vec::new();
        for &cell in query.goals.iter().chain(query.leaps.keys()) {
            if !self.free.zone(cell).is_marked(cell.at) {
                self.free.set_mark(cell, true);
                marked.push(cell);
            }
        }
        let found = self.cheapest(zones, query);
        for cell in marked {
            self.free.set_mark(cell, false);
        }
        found
    }

    fn cheapest(&mut self, zones: &CostedZones, query: &JumpQuery) -> Option<CostAndWalks> {
        let costs = &zones.costs;
        if costs.min >= 1.0 {
            // With no cheap ground, the shortest path is the cheapest unless it crosses costly ground.
            let (cost, walks) = self.a_star(zones, query, Expansion::Jumps)?;
            if costs.is_uniform() || walks.iter().flatten().all(|&cell| costs.of(cell) == 1.0) {
                return Some((cost, walks));
            }
        }
        self.a_star(zones, query, Expansion::Steps)
    }

    fn a_star(
        &mut self,
        zones: &CostedZones,
        query: &JumpQuery,
        expansion: Expansion,
    ) -> Option<CostAndWalks> {
        let Self { free, slots, first_slots, nodes, open_list } = self;
        nodes.clear();
        open_list.clear();
        let goal_bounds = bounding_rect(query.goals.iter().map(|goal| goal.at));
        let mut expander = Expander {
            zones,
            query,
            goal_bounds,
            landmarks: None,
            free,
            slots,
            first_slots,
            nodes,
            open_list,
            parent: 0,
        };
        expander.relax(query.start, 0, Arrival::Step);
        // A window is not asked often enough to repay the making of landmarks.
        let mut may_use_landmarks =
            zones.window.is_whole() && query.goals.len() == 1 && query.leaps.is_empty();
        while let Some((_, index)) = expander.open_list.pop() {
            let JumpNode { cell, cost, arrival, is_closed, .. } = expander.nodes[index as usize];
            if is_closed {
                continue;
            }
            expander.nodes[index as usize].is_closed = true;
            let is_marked = free.zone(cell).is_marked(cell.at);
            if is_marked && query.goals.contains(&cell) {
                return Some((cost, self.walks_to(index)));
            }
            expander.parent = index;
            match arrival {
                _ if !query.has_diagonals => expander.step(cell, cost, &CARDINALS),
                _ if expansion == Expansion::Steps => expander.step(cell, cost, &NEIGHBORS),
                Arrival::Jump(side) if !is_marked => expander.jump_onward(cell, cost, side),
                _ => expander.jump_all_ways(cell, cost),
            }
            if is_marked && let Some(leaps) = query.leaps.get(&cell) {
                for leap in leaps {
                    expander.relax(leap.to, cost.saturating_add(leap.cost), Arrival::Leap);
                }
            }
            if may_use_landmarks && expander.nodes.len() >= NODES_BEFORE_LANDMARKS {
                may_use_landmarks = false;
                expander.use_landmarks();
            }
        }
        None
    }

    /// Follows the parents back from a node, and fills in the cells that the jumps passed over.
    fn walks_to(&self, last: u32) -> Vec<Vec<Cell>> {
        let parent = |&index: &u32| (index > 0).then(|| self.nodes[index as usize].parent);
        let chain: Vec<_> = std::iter::successors(Some(last), parent).collect();
        let mut walks = Vec::new();
        let mut walk = Vec::<Cell>::new();
        for node in chain.into_iter().rev().map(|index| &self.nodes[index as usize]) {
            if node.arrival == Arrival::Leap {
                walks.push(std::mem::take(&mut walk));
            }
            while let Some(&last) = walk.last()
                && (node.cell.at - last.at).abs().max_element() > 1
            {
                walk.push(Cell { at: last.at + (node.cell.at - last.at).signum(), ..last });
            }
            walk.push(node.cell);
        }
        walks.push(walk);
        walks
    }
}

/// Adds a node's successors to the open list. It borrows the fields of a [`Search`].
struct Expander<'a> {
    zones: &'a CostedZones<'a>,
    query: &'a JumpQuery<'a>,
    goal_bounds: [IVec2; 2],
    /// The landmarks and the goal's distances from them, once they are in use.
    landmarks: Option<(&'a Landmarks, Distances)>,
    free: &'a WorkingCopy,
    slots: &'a mut [u32],
    first_slots: &'a [usize],
    nodes: &'a mut Vec<JumpNode>,
    open_list: &'a mut OpenList,
    /// The node that is being expanded.
    parent: u32,
}

impl Expander<'_> {
    /// Queues a cell, unless it has been reached as cheaply before.
    #[inline]
    fn relax(&mut self, cell: Cell, cost: u64, arrival: Arrival) {
        let index = self.zones.zone(cell).index(cell.at);
        let slot = self.first_slots[cell.zone as usize] + index;
        let node = JumpNode { cost, cell, parent: self.parent, arrival, is_closed: false };
        match self.nodes.get_mut(self.slots[slot] as usize).filter(|known| known.cell == cell) {
            Some(known) if known.cost <= cost => return,
            Some(known) => *known = node,
            None => {
                self.slots[slot] = self.nodes.len() as u32;
                self.nodes.push(node);
            }
        }
        self.open_list.push(cost.saturating_add(self.heuristic(cell, index)), self.slots[slot]);
    }

    /// Queues the open nodes again, with better estimates. The closed ones already have their true costs.
    fn use_landmarks(&mut self) {
        let zone = self.zones.zone(self.query.start);
        let Some(landmarks) = self.query.landmarks.get_or_init(|| Landmarks::new(zone)) else { return };
        self.landmarks = Some((landmarks, *landmarks.distances(zone.index(self.goal_bounds[0]))));
        self.open_list.clear();
        for (id, node) in (0..).zip(self.nodes.iter()).filter(|(_, node)| !node.is_closed) {
            let estimate = self.heuristic(node.cell, zone.index(node.cell.at));
            self.open_list.push(node.cost.saturating_add(estimate), id);
        }
    }

    /// `index` is the cell's in its zone.
    #[inline]
    fn heuristic(&self, cell: Cell, index: usize) -> u64 {
        let [low, high] = self.goal_bounds;
        let offset = (cell.at - cell.at.max(low).min(high)).abs();
        let mut length =
            if self.query.has_diagonals { octile(offset) } else { offset.element_sum() as u64 * STRAIGHT };
        if let Some((landmarks, goal)) = &self.landmarks {
            length = length.max(lower_bound(landmarks.distances(index), goal));
        }
        let costs = &self.zones.costs;
        if costs.is_uniform() { length } else { (length as f64 * costs.min) as u64 }
    }

    fn step(&mut self, cell: Cell, cost: u64, directions: &[IVec2]) {
        let cell_cost = self.zones.costs.of(cell);
        for &direction in directions {
            if let Some(next) = self.zones.neighbor(self.free, cell, direction) {
                let step_cost = (octile(direction) as f64 * cell_cost) as u64;
                self.relax(next, cost.saturating_add(step_cost), Arrival::Step);
            }
        }
    }

    fn jump_all_ways(&mut self, cell: Cell, cost: u64) {
        let zone = self.free.zone(cell);
        for (index, direction) in (0..).zip(NEIGHBORS) {
            let touched = [direction, direction.with_x(0), direction.with_y(0)];
            let stays_in_zone = touched.iter().all(|step| zone.has(cell.at + step));
            match self.zones.neighbor(self.free, cell, direction) {
                Some(next) if !stays_in_zone => self.relax(next, cost + octile(direction), Arrival::Step),
                Some(_) if index < 4 => self.jump(zone, cell, cost, index),
                Some(_) => self.jump_diagonally(zone, cell, cost, [index - 4, (index - 3) % 4]),
                None => {}
            }
        }
    }

    /// Jumps straight on, and towards any forced neighbour: round the end of a wall that was just passed.
    fn jump_onward(&mut self, cell: Cell, cost: u64, ahead: u8) {
        let zone = self.free.zone(cell);
        self.jump(zone, cell, cost, ahead);
        for side in [(ahead + 1) % 4, (ahead + 3) % 4] {
            let beside = cell.at + CARDINALS[usize::from(side)];
            if zone.has(beside) && !zone.has(beside - CARDINALS[usize::from(ahead)]) {
                self.jump(zone, cell, cost, side);
                self.jump_diagonally(zone, cell, cost, [ahead, side]);
            }
        }
    }

    #[inline(always)]
    fn jump(&mut self, zone: &FreeCells, from: Cell, cost: u64, side: u8) {
        let local = from.at - zone.origin;
        let is_forward = side < 2;
        let stop = match side % 2 {
            0 => zone.rows.jump(local, is_forward).map(|x| local.with_x(x)),
            _ => zone.columns.jump(local.yx(), is_forward).map(|y| local.with_y(y)),
        };
        if let Some(stop) = stop {
            let cost = cost + (stop - local).abs().element_sum() as u64 * STRAIGHT;
            self.relax(Cell { at: stop + zone.origin, ..from }, cost, Arrival::Jump(side));
        }
    }

    /// Unmarked cells on the diagonal are never queued: the jump points found from them are queued directly.
    fn jump_diagonally(&mut self, zone: &FreeCells, mut cell: Cell, mut cost: u64, sides: [u8; 2]) {
        let [a, b] = sides.map(|side| CARDINALS[usize::from(side)]);
        while zone.has(cell.at + a) && zone.has(cell.at + b) && zone.has(cell.at + a + b) {
            cell.at += a + b;
            cost += DIAGONAL;
            if zone.is_marked(cell.at) {
                return self.relax(cell, cost, Arrival::Step);
            }
            self.jump(zone, cell, cost, sides[0]);
            self.jump(zone, cell, cost, sides[1]);
        }
    }
}
