//! Keeping the free cells up to date with obstructions.

use glam::IVec2;

use super::cell::{Cell, Layer};
use super::zone_set::Zones;
use crate::body::Physics;
use crate::geometry::{Vec2, cells_in_rect};
use crate::level::{Hull, Obstruction, TileBlocker};

impl Zones {
    /// Updates the cells under an obstruction that has been added or removed.
    pub fn obstruction_changed(&mut self, changed: &Obstruction) {
        let level = self.physics.level.clone();
        if level.obstructions().get(changed.id).is_some() {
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
        self.columns_under(obstruction.footprint.bounds(self.physics.class.size()))
    }

    pub fn columns_under(&self, corners: [Vec2; 2]) -> [IVec2; 2] {
        corners.map(|corner| self.cells.cell_at(corner).clamp(-IVec2::ONE, self.cells.size))
    }

    pub(super) fn block(&mut self, obstruction: &Obstruction) {
        self.set_free(&self.blocked_by(obstruction), false);
    }

    /// Blocks the cells that fixtures take up in a room. They stay in their zones, since a body has to cross them.
    pub(super) fn block_fixtures(&mut self, [low, high]: [IVec2; 2]) {
        let Physics { level, hull, class, .. } = &self.physics;
        let Some(map) = level.tile_map().filter(|_| level.has_drawn_zones() && !level.fixtures.is_empty())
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
        let has_one_floor = level.has_one_floor();
        let zones = self.overlapping(low, high).into_iter();
        let cells = zones.flat_map(|zone| columns.iter().map(move |&at| Cell { zone, at }));
        cells.filter(|&cell| self.has(Layer::All, cell) && (has_one_floor || is_level(cell))).collect()
    }
}
