//! Finding the floor that an eye sees.

use glam::IVec2;

use super::tiles::Tiles;
use crate::body::Physics;
use crate::geometry::{CellGrid, Vec3, cells_in_rect};
use crate::level::Viewshed;

/// A viewshed's cells are a body wide, or wider if it would have more than so many to a side.
const MAX_CELLS_ACROSS: f64 = 48.0;

impl Tiles {
    /// Where a standing body's eyes are in sight of `eye`, and within `range` of it. `physics` has the doors as they stand.
    pub fn viewshed(&self, physics: &Physics, eye: Vec3, range: f64) -> Viewshed {
        let level = physics.level.collision.bounds().expanded(Vec3::splat(physics.class.size()));
        let [min, max] = [-range, range]
            .map(|offset| (eye.truncate() + offset).clamp(level.min.truncate(), level.max.truncate()));
        let cell_size = physics.class.size().max((max - min).max_element() / MAX_CELLS_ACROSS);
        let origin = level.min.truncate() + ((min - level.min.truncate()) / cell_size).floor() * cell_size;
        let cells = CellGrid { origin, cell_size, size: ((max - origin) / cell_size).as_ivec2() + 1 };

        let mut samples = Vec::new();
        for polygon in
            self.tiling.overlapping([min, max]).flat_map(|tile| self.ids_overlapping(tile, [min, max]))
        {
            let [low, high] = self
                .polygon(polygon)
                .bounds
                .map(|corner| cells.cell_at(corner).clamp(IVec2::ZERO, cells.size - 1));
            for cell in cells_in_rect(low, high)
                .filter(|&cell| cells.center(cell).distance(eye.truncate()) <= range + cell_size)
            {
                let point = self.nearest_from_above(polygon, cells.center(cell));
                let offset = point - cells.center(cell);
                if offset.abs().max_element() <= cell_size {
                    samples.push((cells.index(cell), offset.length_squared().to_bits(), polygon, point));
                }
            }
        }
        // Of each floor in a cell, the point nearest to the center stands for it.
        samples.sort_unstable_by_key(|&(cell, distance, polygon, _)| (cell, distance, polygon));
        let mut floors: Vec<(usize, Vec3)> = Vec::new();
        let storey = physics.class.height.max(cell_size);
        for (cell, _, polygon, point) in samples {
            let mut own = floors.iter().rev().take_while(|floor| floor.0 == cell);
            if !own.any(|floor| (floor.1.z - self.roughly_on(polygon, point).z).abs() < storey) {
                floors.push((cell, point.extend(self.height(polygon, point))));
            }
        }
        let seen = physics.sees_each(eye - physics.hull.eye(Vec3::ZERO), floors.iter().map(|floor| floor.1));
        let is_in_range = |pos: Vec3| (physics.hull.eye(pos).z - eye.z).abs() <= range;
        let samples =
            floors.iter().zip(seen).map(|(&(cell, pos), is_seen)| (cell, pos.z, is_seen && is_in_range(pos)));
        Viewshed::new(cells, &samples.collect::<Vec<_>>())
    }
}
