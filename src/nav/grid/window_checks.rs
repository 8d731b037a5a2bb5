//! Whether what was found in a window holds for the whole level. Each check gives [`PathError::PastWindow`]
//! if it may not, and a whole grid passes them all.

use std::collections::{BTreeMap, BTreeSet};

use glam::IVec2;
use rustc_hash::FxHashSet;

use super::class_grid::{Grid, window_margin};
use super::path::PathError;
use super::zones::{Cell, CellMask, Layer, Window, WorkingCopy};
use crate::geometry::{CARDINALS, Vec3, cells_in_rect};

fn require(is_sure: bool) -> Result<(), PathError> {
    if is_sure { Ok(()) } else { Err(PathError::PastWindow) }
}

impl Grid {
    /// The part of the window in which the cells are sure to be the whole grid's.
    fn trusted_window(&self) -> Window {
        self.zones.window.shrunk(window_margin(&self.navcells))
    }

    /// Checks that no way which leaves the window is shorter than `length`, in cells.
    pub fn check_shortest(&self, from: IVec2, goals: [IVec2; 2], length: f64) -> Result<(), PathError> {
        require(self.zones.window.is_whole() || length <= self.trusted_window().shortest_way_out(from, goals))
    }

    /// Checks that the window holds everything within `range` of a position.
    pub(super) fn check_range(&self, pos: Vec3, range: f64) -> Result<(), PathError> {
        let cells = self.zones.cells;
        let corner = |offset: f64| cells.cell_at(pos.truncate() + offset).clamp(IVec2::ZERO, cells.size);
        let trusted = self.trusted_window();
        require(trusted.contains(corner(-range)) && trusted.contains(corner(range)))
    }

    /// Checks that no way which leaves the window leads from `start` to any of the `goals`.
    pub fn check_no_way_round(
        &self,
        start: Cell,
        mut goals: impl Iterator<Item = Cell>,
        may_leap: bool,
    ) -> Result<(), PathError> {
        let known = self.leaps.regions_from(&self.navcells, &self.zones, start, may_leap);
        let doubtful = self.regions_by_way_of_edge(&known, may_leap);
        require(!goals.any(|goal| doubtful.contains(&self.zones.region(goal))))
    }

    /// The free cell nearest to a position, of those that a body in one of some regions can get to.
    /// `regions` already includes those that leaps lead to, if the body `may_leap`.
    pub(super) fn nearest_reachable(
        &self,
        pos: Vec3,
        regions: &BTreeSet<u32>,
        may_leap: bool,
    ) -> Result<Option<Cell>, PathError> {
        let doubtful = self.regions_by_way_of_edge(regions, may_leap);
        let is_wanted = |region| regions.contains(&region) || doubtful.contains(&region);
        let Some(cell) = self.zones.nearest_in_regions(pos, is_wanted) else { return Ok(None) };
        if !doubtful.is_empty() {
            require(regions.contains(&self.zones.region(cell)))?;
            self.check_range(pos, self.zones.center(cell).distance(pos))?;
        }
        Ok(Some(cell))
    }

    /// Checks that the `blocked` cells shut in either the start or all the goals.
    pub(super) fn check_shut_in(
        &self,
        start: Cell,
        goals: Vec<Cell>,
        blocked: &CellMask,
    ) -> Result<(), PathError> {
        if self.zones.window.is_whole() {
            return Ok(());
        }
        self.search_without(blocked, |search| {
            require(
                !self.leads_to_edge(&search.free, vec![start]) || !self.leads_to_edge(&search.free, goals),
            )
        })
    }

    /// A depth-first search, which on open ground makes straight for the edge.
    fn leads_to_edge(&self, free: &WorkingCopy, mut pending: Vec<Cell>) -> bool {
        let inside = self.zones.window.shrunk(1);
        let mut seen = FxHashSet::default();
        while let Some(cell) = pending.pop() {
            if !inside.contains(cell.at) {
                return true;
            }
            let around = CARDINALS.into_iter().filter_map(|side| self.zones.step(free, cell, side));
            pending.extend(around.filter(|&next| seen.insert(next)));
        }
        false
    }

    /// The regions that a body might come back to after leaving the window from one of `regions`.
    fn regions_by_way_of_edge(&self, regions: &BTreeSet<u32>, may_leap: bool) -> BTreeSet<u32> {
        let zones = &self.zones;
        let gap = if may_leap { self.physics().class.leap_range() } else { 0.0 };
        let mut at_edge = BTreeMap::new();
        for [low, high] in zones.window.border((gap / zones.cells.cell_size) as i32 + 1) {
            for zone in zones.overlapping(low, high) {
                let [first, last] = zones.all()[zone as usize].bounds();
                let cells = cells_in_rect(low.max(first), high.min(last)).map(|at| Cell { zone, at });
                for cell in cells.filter(|&cell| zones.has(Layer::Free, cell)) {
                    at_edge.insert(zones.region(cell), cell);
                }
            }
        }
        let mut found = BTreeSet::new();
        if regions.iter().any(|region| at_edge.contains_key(region)) {
            for (region, cell) in at_edge {
                if !found.contains(&region) {
                    found.extend(self.leaps.regions_from(&self.navcells, zones, cell, may_leap).iter());
                }
            }
        }
        found
    }
}
