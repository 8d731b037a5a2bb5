//! A* over the navcells, with jump points found by scanning bits.
//!
//! Of all equally short ways, only those that go diagonally first are looked at, so the search
//! turns only at the ends of walls. A marked cell is looked at from all round; that is how goals,
//! seams and leaps are found. Where costs matter, every cell is looked at.

use glam::{IVec2, Vec2Swizzles};

use super::zones::{Cell, FreeCells, WorkingCopy, Zones};
use crate::geometry::{NEIGHBOURS, SIDES};
use crate::nav::frontier::Frontier;

/// Whole numbers, so that equal ways tie exactly.
pub const STRAIGHT: u64 = 1 << 24;
const DIAGONAL: u64 = (STRAIGHT as f64 * std::f64::consts::SQRT_2) as u64;

pub fn octile(span: IVec2) -> u64 {
    let (short, long) = (span.abs().min_element() as u64, span.abs().max_element() as u64);
    short * DIAGONAL + (long - short) * STRAIGHT
}

pub struct Question<'a> {
    pub free: &'a WorkingCopy,
    pub start: Cell,
    pub is_goal: &'a dyn Fn(Cell) -> bool,
    /// The corners of a rectangle round the goals.
    pub goal_bounds: [IVec2; 2],
    pub diagonals: bool,
    /// Where a marked cell leads to besides its neighbours, and at what cost.
    pub leaps_from: &'a dyn Fn(Cell) -> Vec<(Cell, u64)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Arrival {
    /// At the end of a straight run towards this one of [`SIDES`].
    Run(u8),
    Step,
    Leap,
}

struct Node {
    cost: u64,
    cell: Cell,
    parent: u32,
    arrival: Arrival,
    settled: bool,
}

/// Working memory that is kept between searches.
pub struct Search {
    /// For each cell, where among the nodes it would be. A stale one points at another cell's node,
    /// which saves clearing them.
    slots: Vec<u32>,
    first_slots: Vec<usize>,
    nodes: Vec<Node>,
    /// By estimated total. Of equals, the latest goes first, since it is likely the farthest on.
    frontier: Frontier,
}

impl Search {
    pub fn new(zones: &Zones) -> Self {
        let (mut first_slots, mut count) = (Vec::new(), 0);
        for zone in zones.all() {
            first_slots.push(count);
            count += zone.area();
        }
        Self { slots: vec![0; count], first_slots, nodes: Vec::new(), frontier: Frontier::default() }
    }

    /// The cost of the cheapest way, and its cells: a walk, and another after each leap.
    pub fn run(&mut self, zones: &Zones, question: &Question) -> Option<(u64, Vec<Vec<Cell>>)> {
        let costs = &zones.costs;
        if costs.least() >= 1.0 {
            // With no cheap ground, the shortest way is the cheapest unless it crosses dear ground.
            let (cost, walks) = self.explore(zones, question, true)?;
            if costs.are_even() || walks.iter().flatten().all(|&cell| costs.of(cell) == 1.0) {
                return Some((cost, walks));
            }
        }
        self.explore(zones, question, false)
    }

    fn explore(&mut self, zones: &Zones, question: &Question, jumps: bool) -> Option<(u64, Vec<Vec<Cell>>)> {
        self.nodes.clear();
        self.frontier.clear();
        let mut turn = Turn { search: self, zones, question, parent: 0 };
        turn.offer(question.start, 0, Arrival::Step);
        while let Some((_, index)) = turn.search.frontier.pop() {
            let node = &mut turn.search.nodes[index as usize];
            if std::mem::replace(&mut node.settled, true) {
                continue;
            }
            let (cell, cost, arrival) = (node.cell, node.cost, node.arrival);
            let zone = question.free.zone(cell);
            let is_marked = zone.rows.is_marked(cell.at - zone.corner);
            if is_marked && (question.is_goal)(cell) {
                return Some((cost, self.walks(index)));
            }
            turn.parent = index;
            match arrival {
                _ if !question.diagonals => turn.step(cell, cost, &SIDES),
                _ if !jumps => turn.step(cell, cost, &NEIGHBOURS),
                Arrival::Run(side) if !is_marked => turn.carry_on(cell, cost, side),
                _ => turn.look_all_round(cell, cost),
            }
            if is_marked {
                for (landing, price) in (question.leaps_from)(cell) {
                    turn.offer(landing, cost.saturating_add(price), Arrival::Leap);
                }
            }
        }
        None
    }

    #[cfg(test)]
    pub fn nodes_seen(&self) -> usize {
        self.nodes.len()
    }

    fn walks(&self, last: u32) -> Vec<Vec<Cell>> {
        let parent = |&index: &u32| (index > 0).then(|| self.nodes[index as usize].parent);
        let chain: Vec<_> = std::iter::successors(Some(last), parent).collect();
        let (mut walks, mut walk) = (Vec::new(), Vec::<Cell>::new());
        for node in chain.into_iter().rev().map(|index| &self.nodes[index as usize]) {
            if node.arrival == Arrival::Leap {
                walks.push(std::mem::take(&mut walk));
            }
            while let Some(&last) =
                walk.last().filter(|last| (node.cell.at - last.at).abs().max_element() > 1)
            {
                walk.push(Cell { at: last.at + (node.cell.at - last.at).signum(), ..last });
            }
            walk.push(node.cell);
        }
        walks.push(walk);
        walks
    }
}

/// The offering of one node's successors.
struct Turn<'a> {
    search: &'a mut Search,
    zones: &'a Zones,
    question: &'a Question<'a>,
    parent: u32,
}

impl Turn<'_> {
    #[inline]
    fn offer(&mut self, cell: Cell, cost: u64, arrival: Arrival) {
        let Search { slots, first_slots, nodes, frontier } = self.search;
        let slot = &mut slots[first_slots[cell.zone as usize] + self.zones.zone(cell).index(cell.at)];
        let node = Node { cost, cell, parent: self.parent, arrival, settled: false };
        match nodes.get_mut(*slot as usize).filter(|known| known.cell == cell) {
            Some(known) if known.cost <= cost => return,
            Some(known) => *known = node,
            None => {
                *slot = nodes.len() as u32;
                nodes.push(node);
            }
        }
        let [low, high] = self.question.goal_bounds;
        let span = (cell.at - cell.at.max(low).min(high)).abs();
        let estimate =
            if self.question.diagonals { octile(span) } else { span.element_sum() as u64 * STRAIGHT };
        let costs = &self.zones.costs;
        let estimate = if costs.are_even() { estimate } else { (estimate as f64 * costs.least()) as u64 };
        frontier.push(cost.saturating_add(estimate), *slot);
    }

    fn step(&mut self, cell: Cell, cost: u64, ways: &[IVec2]) {
        let price = self.zones.costs.of(cell);
        for &way in ways {
            if let Some(next) = self.zones.neighbour(self.question.free, cell, way) {
                self.offer(next, cost.saturating_add((octile(way) as f64 * price) as u64), Arrival::Step);
            }
        }
    }

    fn look_all_round(&mut self, cell: Cell, cost: u64) {
        let zone = self.question.free.zone(cell);
        for (index, way) in (0..).zip(NEIGHBOURS) {
            let stays = [way, way.with_x(0), way.with_y(0)].iter().all(|step| zone.has(cell.at + step));
            match self.zones.neighbour(self.question.free, cell, way) {
                Some(next) if !stays => self.offer(next, cost + octile(way), Arrival::Step),
                Some(_) if index < 4 => self.run(zone, cell, cost, index),
                Some(_) => self.run_diagonally(zone, cell, cost, [index - 4, (index - 3) % 4]),
                None => {}
            }
        }
    }

    /// Goes straight on, and round the end of any wall that has just been passed.
    fn carry_on(&mut self, cell: Cell, cost: u64, ahead: u8) {
        let zone = self.question.free.zone(cell);
        self.run(zone, cell, cost, ahead);
        for side in [(ahead + 1) % 4, (ahead + 3) % 4] {
            let beside = cell.at + SIDES[usize::from(side)];
            if zone.has(beside) && !zone.has(beside - SIDES[usize::from(ahead)]) {
                self.run(zone, cell, cost, side);
                self.run_diagonally(zone, cell, cost, [ahead, side]);
            }
        }
    }

    #[inline(always)]
    fn run(&mut self, zone: &FreeCells, from: Cell, cost: u64, side: u8) {
        let (own, forward) = (from.at - zone.corner, side < 2);
        let stop = match side % 2 {
            0 => zone.rows.run(own, forward).map(|x| own.with_x(x)),
            _ => zone.columns.run(own.yx(), forward).map(|y| own.with_y(y)),
        };
        if let Some(stop) = stop {
            let cost = cost + (stop - own).abs().element_sum() as u64 * STRAIGHT;
            self.offer(Cell { at: stop + zone.corner, ..from }, cost, Arrival::Run(side));
        }
    }

    /// The cells on the diagonal are never queued: what the runs from them find is offered directly.
    fn run_diagonally(&mut self, zone: &FreeCells, mut cell: Cell, mut cost: u64, sides: [u8; 2]) {
        let [a, b] = sides.map(|side| SIDES[usize::from(side)]);
        let is_free = |at: IVec2| zone.has(at);
        while is_free(cell.at + a) && is_free(cell.at + b) && is_free(cell.at + a + b) {
            (cell.at, cost) = (cell.at + a + b, cost + DIAGONAL);
            if zone.rows.is_marked(cell.at - zone.corner) {
                return self.offer(cell, cost, Arrival::Step);
            }
            self.run(zone, cell, cost, sides[0]);
            self.run(zone, cell, cost, sides[1]);
        }
    }
}
