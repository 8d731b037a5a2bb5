//! Keeping the free cells and their costs up to date with obstructions and paint.

use glam::IVec2;

use super::cell::{Cell, Layer};
use super::costs::PAGE_SIDE;
use super::zone_set::Zones;
use crate::body::Physics;
use crate::geometry::cells_in_rect;
use crate::level::{Hull, Obstruction, TileBlocker};

impl Zones {
    /// Updates the cells under an obstruction or a paint that has been added or removed.
    pub fn obstruction_changed(&mut self, changed: &Obstruction) {
        let level = self.physics.level.clone();
        if changed.paint.is_some() {
            self.update_costs(self.affected_columns(changed));
        } else if level.obstructions().get(changed.id).is_some() {
            self.block(changed);
        } else {
            self.set_free(&self.blocked_by(changed), true);
            self.block_fixtures(self.affected_columns(changed));
            let [low, high] = changed.footprint.bounds(0.0);
            for other in level.obstructions().near(low, high, 2.0 * self.physics.class.size()) {
                self.block(&other);
            }
        }
    }

    /// The first and last columns that an obstruction or a paint may affect.
    pub fn affected_columns(&self, obstruction: &Obstruction) -> [IVec2; 2] {
        let corners = obstruction.footprint.bounds(self.physics.class.size());
        corners.map(|corner| self.cells.cell_at(corner).clamp(-IVec2::ONE, self.cells.size))
    }

    pub(super) fn block(&mut self, obstruction: &Obstruction) {
        self.set_free(&self.blocked_by(obstruction), false);
    }

    /// Blocks the cells that fixtures take up in a room. They stay in their zones, since a body has to cross them.
    pub(super) fn block_fixtures(&mut self, [low, high]: [IVec2; 2]) {
        let Physics { level, hull, class, .. } = &self.physics;
        let Some(map) = level.tile_map().filter(|_| level.room.is_some() && !level.fixtures.is_empty())
        else {
            return;
        };
        let hull = hull.with_width(class.size());
        let is_taken = |&at: &IVec2| {
            matches!(
                map.blocker_under(&hull, self.cells.center(at)),
                Some(TileBlocker::Fixture | TileBlocker::Hurt)
            )
        };
        let columns: Vec<_> = cells_in_rect(low, high).filter(is_taken).collect();
        let cells = self
            .overlapping(low, high)
            .into_iter()
            .flat_map(|zone| columns.iter().map(move |&at| Cell { zone, at }));
        let cells: Vec<_> = cells.filter(|&cell| self.has(Layer::All, cell)).collect();
        self.set_free(&cells, false);
    }

    /// Recomputes the costs in a rectangle of cells. Where paints overlap, the latest counts.
    pub(super) fn update_costs(&mut self, [low, high]: [IVec2; 2]) {
        let level = self.physics.level.clone();
        let class = self.physics.class.name.clone();
        let [first, last] = self.window.columns(self.cells);
        let [low, high] = [low, high].map(|at| at.max(first).min(last));
        // Costs are stored, and cleared, by whole pages.
        let [low, high] = [low & !(PAGE_SIDE - 1), high | (PAGE_SIDE - 1)];
        for zone in self.overlapping(low, high) {
            self.costs.clear_pages(zone, low, high);
        }
        let [min, max] = [low, high].map(|at| self.cells.center(at));
        for paint in level.paints.near(min, max, self.cells.cell_size) {
            let Some(cost) = paint.cost_for(&class) else { continue };
            let footprint = paint.footprint.with_min_thickness(self.cells.cell_size);
            let [first, last] = footprint.bounds(0.0);
            let sides = footprint.planes();
            let columns = self.cells.overlapping_convex(&sides, [first.max(min), last.min(max)], 0.0);
            let columns: Vec<_> = columns.filter(|at| at.clamp(low, high) == *at).collect();
            for cell in self.cells_under(&paint, &columns) {
                self.costs.set(cell, cost);
            }
        }
        let costs = level.paints.all().into_iter().filter_map(|paint| paint.cost_for(&class));
        self.costs.min = costs.fold(1.0, f32::min).into();
    }

    /// The cells in which an obstruction leaves the body no room.
    fn blocked_by(&self, obstruction: &Obstruction) -> Vec<Cell> {
        let Physics { hull, class, .. } = &self.physics;
        if !obstruction.stops(&Hull { zone: obstruction.zone, ..*hull })
            || !self.window.overlaps(self.affected_columns(obstruction))
        {
            return Vec::new();
        }
        self.cells_under(obstruction, &obstruction.blocked_cells(&self.cells, class.size(), hull.skin))
    }

    /// The cells in `columns` that are on the floor that an obstruction stands on.
    fn cells_under(&self, obstruction: &Obstruction, columns: &[IVec2]) -> Vec<Cell> {
        let Physics { hull, level, .. } = &self.physics;
        if let Some(zone) = obstruction.zone {
            return columns.iter().filter_map(|&at| self.in_zone(zone, at)).collect();
        }
        let [low, high] = self.affected_columns(obstruction);
        let is_level = |cell: Cell| {
            let height = self.zone(cell).height(cell.at);
            obstruction.overlaps_heights(hull, height..height)
        };
        let has_one_floor = level.tile_map().is_some();
        let zones = self.overlapping(low, high).into_iter();
        let cells = zones.flat_map(|zone| columns.iter().map(move |&at| Cell { zone, at }));
        cells.filter(|&cell| self.has(Layer::All, cell) && (has_one_floor || is_level(cell))).collect()
    }
}
