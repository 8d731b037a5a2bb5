//! What each navcell costs to one query. Plain ground costs 1 for each unit of length.

use std::cell::RefCell;
use std::ops::Deref;

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::cell::{Cell, GridPoint, Layer};
use super::zone_set::{CellSet, Zones};
use crate::geometry::{GridTraversal, Vec2, cells_in_rect};
use crate::nav::costs::Costs;

/// Cells to the side of a page. A power of two.
const PAGE_SIDE: i32 = 8;

type Page = [f32; (PAGE_SIDE * PAGE_SIDE) as usize];

/// Samples some [`Costs`] at the cells' centers, a page at a time as they are asked for.
pub struct CellCosts<'a> {
    zones: &'a Zones,
    pub source: Costs<'a>,
    is_uniform: bool,
    /// No cell costs less.
    pub min: f64,
    /// By the page's first cell. `None` if all its cells cost 1.
    pages: RefCell<FxHashMap<Cell, Option<Box<Page>>>>,
}

impl CellCosts<'_> {
    /// Whether every cell costs 1.
    #[inline]
    pub fn is_uniform(&self) -> bool {
        self.is_uniform
    }

    #[inline]
    pub fn of(&self, cell: Cell) -> f64 {
        if self.is_uniform {
            return 1.0;
        }
        let first = Cell { at: cell.at & !(PAGE_SIDE - 1), ..cell };
        let mut pages = self.pages.borrow_mut();
        let page = pages.entry(first).or_insert_with(|| self.sample(first));
        page.as_ref().map_or(1.0, |page| page[index(cell.at)].into())
    }

    fn sample(&self, first: Cell) -> Option<Box<Page>> {
        let zones = self.zones;
        let last = first.at + PAGE_SIDE - 1;
        let local = self.source.near([first.at, last].map(|at| zones.cells.center(at)));
        if local.is_plain() {
            return None;
        }
        let mut page = Box::new([1.0; _]);
        for cell in cells_in_rect(first.at, last).map(|at| Cell { at, ..first }) {
            if zones.has(Layer::All, cell) {
                // In a room, zones share the cells where they join.
                let is_own = |zone: &u32| zones.in_zone(*zone, cell.at) == Some(cell);
                let zone = local.areas().filter_map(|area| area.patch.zone).find(is_own).unwrap_or(cell.zone);
                page[index(cell.at)] = local.rate_at(zones.center(cell), Some(zone)) as f32;
            }
        }
        Some(page)
    }
}

fn index(at: IVec2) -> usize {
    let local = at & (PAGE_SIDE - 1);
    (local.y * PAGE_SIDE + local.x) as usize
}

/// The zones, with what their cells cost.
pub struct CostedZones<'a> {
    pub costs: CellCosts<'a>,
}

impl Deref for CostedZones<'_> {
    type Target = Zones;

    #[inline]
    fn deref(&self) -> &Zones {
        self.costs.zones
    }
}

impl<'a> CostedZones<'a> {
    pub fn new(zones: &'a Zones, source: Costs<'a>) -> Self {
        let (is_uniform, min) = (source.is_plain(), source.min_rate());
        Self { costs: CellCosts { zones, source, is_uniform, min, pages: RefCell::default() } }
    }

    /// Whether every cell on a line, bar the last, is in `set` and costs the same as the first.
    pub fn has_uniform_cost(&self, set: impl CellSet, from: GridPoint, to: Vec2) -> bool {
        if self.costs.is_uniform() {
            return true;
        }
        let last = to.floor().as_ivec2();
        let mut here = from.cell();
        let cost = self.costs.of(here);
        for (at, _) in GridTraversal::new(from.at, to).skip(1).take_while(|&(at, _)| at != last) {
            match self.neighbor(set, here, at - here.at) {
                Some(next) if self.costs.of(next) == cost => here = next,
                _ => return false,
            }
        }
        true
    }
}
