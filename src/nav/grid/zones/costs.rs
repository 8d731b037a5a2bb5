//! What each navcell costs to cross. Plain ground costs 1 for each unit of length.

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::sight::Station;
use super::{Cell, CellSet, Zones};
use crate::geometry::{CellWalk, Vec2, between};
use crate::level::Obstruction;

/// Only the squares of 16 by 16 cells that have been painted.
pub struct Costs {
    squares: FxHashMap<Cell, Box<[f32; 256]>>,
    least: f64,
}

impl Default for Costs {
    fn default() -> Self {
        Self { squares: FxHashMap::default(), least: 1.0 }
    }
}

impl Costs {
    /// Whether all the ground is plain.
    pub fn are_even(&self) -> bool {
        self.squares.is_empty()
    }

    /// No cell costs less.
    pub fn least(&self) -> f64 {
        self.least
    }

    #[inline]
    pub fn of(&self, cell: Cell) -> f64 {
        let (square, index) = place(cell);
        self.squares.get(&square).map_or(1.0, |costs| costs[index].into())
    }

    fn set(&mut self, cell: Cell, cost: f32) {
        let (square, index) = place(cell);
        self.squares.entry(square).or_insert_with(|| Box::new([1.0; 256]))[index] = cost;
    }
}

fn place(cell: Cell) -> (Cell, usize) {
    (Cell { at: cell.at >> 4, ..cell }, ((cell.at.y & 15) * 16 + (cell.at.x & 15)) as usize)
}

impl Zones {
    /// The first and last columns that an obstruction or a paint may have a say in.
    pub fn span_of(&self, changed: &Obstruction) -> [IVec2; 2] {
        let corners = changed.footprint.bounds(self.physics.class.size());
        corners.map(|corner| self.cells.under(corner).clamp(-IVec2::ONE, self.cells.size))
    }

    /// Works out the costs again in a rectangle of cells. Where paints overlap, the latest counts.
    pub(super) fn repaint(&mut self, [low, high]: [IVec2; 2]) {
        let (level, class) = (self.physics.level.clone(), self.physics.class.name.clone());
        let [low, high] = [low & !15, high | 15];
        for zone in self.reaching(low, high) {
            between(low >> 4, high >> 4).for_each(|at| _ = self.costs.squares.remove(&Cell { zone, at }));
        }
        let [min, max] = [low, high].map(|at| self.cells.middle(at));
        for painted in level.paints.near(min, max, self.cells.side) {
            let Some(cost) = painted.cost_for(&class) else { continue };
            let footprint = painted.footprint.at_least(self.cells.side);
            let [first, last] = footprint.bounds(0.0);
            let sides = footprint.sides();
            let columns = self.cells.covered(&sides, [first.max(min), last.min(max)], 0.0);
            let columns: Vec<_> = columns.filter(|at| at.clamp(low, high) == *at).collect();
            self.cells_under(&painted, &columns).into_iter().for_each(|cell| self.costs.set(cell, cost));
        }
        let costs = level.paints.all().into_iter().filter_map(|painted| painted.cost_for(&class));
        self.costs.least = costs.fold(1.0, f32::min).into();
    }

    /// Whether a line over free cells keeps to the cost of its first, until it enters its last.
    pub fn is_even_along(&self, free: impl CellSet, from: Station, to: Vec2) -> bool {
        if self.costs.are_even() {
            return true;
        }
        let (mut here, last) = (from.cell(), to.floor().as_ivec2());
        let cost = self.costs.of(here);
        CellWalk::new(from.at, to).skip(1).take_while(|&(at, _)| at != last).all(|(at, _)| {
            let next = self.neighbour(free, here, at - here.at);
            next.inspect(|&next| here = next).is_some_and(|next| self.costs.of(next) == cost)
        })
    }
}
