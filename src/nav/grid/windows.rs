//! Choosing the windows in which a question is asked, and keeping their grids.
//!
//! The windows follow from the question alone, never from what has been built. Zones, and so the choice
//! between equally good paths, differ from one window to the next.

use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use glam::IVec2;
use lru::LruCache;
use rustc_hash::FxBuildHasher;

use super::class_grid::{Grid, window_margin};
use super::zones::Window;
use crate::geometry::Vec2;
use crate::nav::navcells::Navcells;

/// A mesh level of no more columns than this is built whole, in about a second.
const MAX_SMALL_MESH: usize = 1 << 21;
/// In cells, the side of the smallest window.
const MIN_SIDE: i32 = 256;
/// The whole level is built instead of a window that is at least one part in this many of it. Windows overlap,
/// so in time those of each size cost four times what the whole level does.
const WHOLE_RATIO: usize = 16;
/// The largest window may start at this many places along its own side. The others start at two.
const LARGEST_WINDOW_STEPS: i32 = 8;

/// Whether every question goes to the whole grid. A surface's grid is only bits, so it is cheap at any size.
pub fn is_one_window(navcells: &Navcells, max_cells: usize) -> bool {
    let level = &navcells.physics.level;
    let limit = if level.has_one_floor() { max_cells } else { max_cells.min(MAX_SMALL_MESH) };
    level.has_drawn_zones() || navcells.floors.cells.count() <= limit
}

/// Ever larger windows that hold a rectangle, up to the whole level or `max_cells` columns.
pub fn windows_round(navcells: &Navcells, bounds: [Vec2; 2], max_cells: usize) -> Vec<Window> {
    let cells = navcells.floors.cells;
    let [low, high] = bounds.map(|corner| cells.cell_at(corner).clamp(IVec2::ZERO, cells.size - 1));
    let center = (low + high) / 2;
    let mut windows = Vec::new();
    for side in (0..).map(|doublings| MIN_SIDE << doublings) {
        let window = Window::square(cells, center, side, side / 2);
        let count = window.column_count(cells);
        if cells.count() <= max_cells.min(count * WHOLE_RATIO) {
            windows.push(Window::WHOLE);
            break;
        } else if count > max_cells {
            let side = max_cells.isqrt() as i32;
            windows.push(Window::square(cells, center, side, (side / LARGEST_WINDOW_STEPS).max(1)));
            break;
        }
        windows.push(window);
    }
    let margin = window_margin(navcells);
    windows.retain(|window| [low, high].iter().all(|&at| window.shrunk(margin).contains(at)));
    windows
}

type Grids = LruCache<Window, Arc<Grid>, FxBuildHasher>;

/// The grids of the windows that were last used.
pub struct WindowCache(RwLock<Grids>);

impl Default for WindowCache {
    fn default() -> Self {
        Self(RwLock::new(LruCache::unbounded_with_hasher(FxBuildHasher)))
    }
}

impl WindowCache {
    /// Peeking does not count as a use.
    pub fn peek(&self, window: Window) -> Option<Arc<Grid>> {
        self.read().peek(&window).cloned()
    }

    pub fn get(&self, window: Window) -> Option<Arc<Grid>> {
        self.write().get(&window).cloned()
    }

    /// Returns the grid that is kept, which may be one that another thread has built meanwhile.
    pub fn insert(&self, grid: Grid) -> Arc<Grid> {
        self.write().get_or_insert(grid.zones.window, || Arc::new(grid)).clone()
    }

    /// Drops idle grids, the least recently used first, until there are at most `max_cells` columns. Returns
    /// their windows.
    pub fn trim(&self, max_cells: usize) -> Vec<Window> {
        let mut grids = self.write();
        let count = |grid: &Grid| grid.zones.window.column_count(grid.zones.cells);
        let mut total: usize = grids.iter().map(|(_, grid)| count(grid)).sum();
        let mut dropped = Vec::new();
        for (&window, grid) in grids.iter().rev() {
            if total > max_cells && Arc::strong_count(grid) == 1 && !grid.pin.is_held() {
                total -= count(grid);
                dropped.push(window);
            }
        }
        for window in &dropped {
            grids.pop(window);
        }
        dropped
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Grid> {
        let grids = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        grids.iter_mut().map(|(_, grid)| Arc::get_mut(grid).expect("a grid is shared only during a query"))
    }

    fn read(&self) -> RwLockReadGuard<'_, Grids> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> RwLockWriteGuard<'_, Grids> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }
}
