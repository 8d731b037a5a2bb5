//! Where a class can be, and the paths over that ground that need no waypoints. Start at [`Nav`].

pub mod flow;
pub mod frontier;
pub mod grid;
pub mod navcells;
pub mod pool;
#[cfg(test)]
mod testing;

use std::sync::OnceLock;

use crate::body::{Class, Physics};
use crate::level::Obstruction;
use flow::Flow;
use grid::Pathfinder;
use navcells::{Ground, TooLarge};

/// One class's navcells, grid and flow fields.
pub struct Nav {
    pub ground: Ground,
    pub flow: Flow,
    /// The most columns that the grid may have.
    pub max_cells: usize,
    /// Built when first needed, since that reads the whole level.
    grid: OnceLock<Pathfinder>,
}

impl Nav {
    pub fn new(ground: Ground, max_cells: usize, flow_cache_bytes: usize) -> Self {
        Self { ground, flow: Flow::new(flow_cache_bytes), max_cells, grid: OnceLock::new() }
    }

    pub fn physics(&self) -> &Physics {
        &self.ground.physics
    }

    pub fn class(&self) -> &Class {
        &self.ground.physics.class
    }

    /// The grid, which is built now if it has not been.
    pub fn grid(&self) -> Result<&Pathfinder, TooLarge> {
        if let Some(grid) = self.grid.get() {
            return Ok(grid);
        }
        // The build uses rayon, so it runs outside the lock, or a worker might wait for itself.
        let grid = Pathfinder::new(self.ground.clone(), self.max_cells)?;
        Ok(self.grid.get_or_init(|| grid))
    }

    pub fn built_grid(&self) -> Option<&Pathfinder> {
        self.grid.get()
    }

    /// Updates the cells under an obstruction that has been added or removed.
    pub fn obstruction_changed(&mut self, changed: &Obstruction) {
        if let Some(grid) = self.grid.get_mut() {
            grid.redo(changed);
            self.flow.cache_mut().redo(&grid.zones, grid.zones.span_of(changed));
        }
    }
}
