//! What each navcell costs to cross. Unpainted ground costs 1 for each unit of length.

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::cell::Cell;
use crate::geometry::cells_in_rect;

/// Cells to the side of a page. A power of two.
pub const PAGE_SIDE: i32 = 16;
const PAGE_AREA: usize = (PAGE_SIDE * PAGE_SIDE) as usize;

pub struct Costs {
    /// Only pages with paint are stored.
    pages: FxHashMap<Cell, Box<[f32; PAGE_AREA]>>,
    /// No cell costs less.
    pub min: f64,
}

impl Default for Costs {
    fn default() -> Self {
        Self { pages: FxHashMap::default(), min: 1.0 }
    }
}

impl Costs {
    /// Whether every cell costs 1.
    pub fn is_uniform(&self) -> bool {
        self.pages.is_empty()
    }

    #[inline]
    pub fn of(&self, cell: Cell) -> f64 {
        let (page, index) = page_and_index(cell);
        self.pages.get(&page).map_or(1.0, |costs| costs[index].into())
    }

    pub(super) fn set(&mut self, cell: Cell, cost: f32) {
        let (page, index) = page_and_index(cell);
        self.pages.entry(page).or_insert_with(|| Box::new([1.0; PAGE_AREA]))[index] = cost;
    }

    /// Removes a zone's pages that overlap a rectangle of cells.
    pub(super) fn clear_pages(&mut self, zone: u32, low: IVec2, high: IVec2) {
        for at in cells_in_rect(low >> PAGE_SIDE.ilog2(), high >> PAGE_SIDE.ilog2()) {
            self.pages.remove(&Cell { zone, at });
        }
    }
}

fn page_and_index(cell: Cell) -> (Cell, usize) {
    let local = cell.at & (PAGE_SIDE - 1);
    (Cell { at: cell.at >> PAGE_SIDE.ilog2(), ..cell }, (local.y * PAGE_SIDE + local.x) as usize)
}
