//! Where a class can be, and the paths over that ground that need no waypoints. Start at [`Nav`].

pub mod flow;
pub mod grid;
mod grid_queries;
pub mod navcells;
pub mod open_list;
pub mod pool;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;

use std::sync::OnceLock;

use crate::body::{Class, Physics};
use crate::level::Obstruction;
use flow::Flow;
use grid::zones::{Window, too_large};
use grid::{Grid, WindowCache};
use navcells::{Navcells, TooLargeError};

/// One class's navcells, grid and flow fields.
pub struct Nav {
    pub navcells: Navcells,
    pub flow: Flow,
    /// The most columns that one grid may have.
    pub max_cells: usize,
    /// Built when first needed, since that reads the whole level.
    grid: OnceLock<Grid>,
    windows: WindowCache,
}

impl Nav {
    pub fn new(navcells: Navcells, max_cells: usize, flow_cache_bytes: usize) -> Self {
        Self {
            navcells,
            flow: Flow::new(flow_cache_bytes),
            max_cells,
            grid: OnceLock::new(),
            windows: WindowCache::default(),
        }
    }

    pub fn physics(&self) -> &Physics {
        &self.navcells.physics
    }

    pub fn class(&self) -> &Class {
        &self.navcells.physics.class
    }

    /// The whole grid, which is built now if it has not been. [`Self::ask_grid`] builds only what it needs.
    pub fn grid(&self) -> Result<&Grid, TooLargeError> {
        if let Some(grid) = self.grid.get() {
            return Ok(grid);
        }
        if self.navcells.floors.cells.count() > self.max_cells {
            return Err(too_large(&self.navcells, self.max_cells));
        }
        // The build uses rayon, so it runs outside the lock, or a worker might wait for itself.
        let grid = Grid::new(self.navcells.clone(), Window::WHOLE);
        Ok(self.grid.get_or_init(|| grid))
    }

    pub fn built_grid(&self) -> Option<&Grid> {
        self.grid.get()
    }

    /// Updates the cells under an obstruction that has been added or removed.
    pub fn obstruction_changed(&mut self, changed: &Obstruction) {
        for grid in self.grid.get_mut().into_iter().chain(self.windows.iter_mut()) {
            grid.obstruction_changed(changed);
            self.flow.cache_mut().invalidate(&grid.zones, grid.zones.affected_columns(changed));
        }
    }
}
