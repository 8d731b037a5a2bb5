//! The layout of a grid of square cells: converts between positions, cells and indices.

use glam::IVec2;

use super::convex::{Plane, clip_line};
use super::convex_polygon::contains;
use super::vector::Vec2;

/// Offsets to the four cardinal neighbours, anticlockwise, then to the diagonal that follows each.
pub const NEIGHBORS: [IVec2; 8] = [
    IVec2::new(1, 0),
    IVec2::new(0, 1),
    IVec2::new(-1, 0),
    IVec2::new(0, -1),
    IVec2::new(1, 1),
    IVec2::new(-1, 1),
    IVec2::new(-1, -1),
    IVec2::new(1, -1),
];
pub const CARDINALS: [IVec2; 4] = [NEIGHBORS[0], NEIGHBORS[1], NEIGHBORS[2], NEIGHBORS[3]];

#[derive(Clone, Copy, Debug)]
pub struct CellGrid {
    pub origin: Vec2,
    pub cell_size: f64,
    /// Columns and rows.
    pub size: IVec2,
}

impl CellGrid {
    /// Converts a position to grid coordinates, in which a cell is one unit wide.
    pub fn to_grid(self, point: Vec2) -> Vec2 {
        (point - self.origin) / self.cell_size
    }

    /// The reverse of [`Self::to_grid`].
    pub fn to_world(self, grid_point: Vec2) -> Vec2 {
        self.origin + grid_point * self.cell_size
    }

    pub fn cell_at(&self, point: Vec2) -> IVec2 {
        self.to_grid(point).floor().as_ivec2()
    }

    pub fn center(&self, cell: IVec2) -> Vec2 {
        self.to_world(cell.as_dvec2() + 0.5)
    }

    pub fn contains(&self, cell: IVec2) -> bool {
        cell.cmpge(IVec2::ZERO).all() && cell.cmplt(self.size).all()
    }

    pub fn count(&self) -> usize {
        self.size.as_usizevec2().element_product()
    }

    /// The row-major index of a cell, which must be in the grid.
    pub fn index(&self, cell: IVec2) -> usize {
        cell.y as usize * self.size.x as usize + cell.x as usize
    }

    /// The cells that a box touches, out to one beyond each edge.
    pub fn overlapping_box(&self, min: Vec2, max: Vec2) -> impl Iterator<Item = IVec2> + use<> {
        let [low, high] = [min, max].map(|corner| self.cell_at(corner).clamp(-IVec2::ONE, self.size));
        cells_in_rect(low, high)
    }

    /// The centers of the cells that are in both a convex polygon and a box. The grid's size is ignored.
    pub fn centers_in(self, corners: &[Vec2], [min, max]: [Vec2; 2]) -> impl Iterator<Item = Vec2> {
        let centers = cells_in_rect(self.cell_at(min), self.cell_at(max)).map(move |cell| self.center(cell));
        centers.filter(|&center| contains(corners, center))
    }

    /// The cells where a square, centered on the cell, overlaps a convex shape. `half` is half the
    /// square's side; `sides` and `bounds` are the shape's.
    pub fn overlapping_convex(
        &self,
        sides: &[Plane],
        bounds: [Vec2; 2],
        half: f64,
    ) -> impl Iterator<Item = IVec2> {
        let rows =
            self.cell_at(bounds[0] - half).y.max(0)..=self.cell_at(bounds[1] + half).y.min(self.size.y - 1);
        rows.flat_map(move |y| {
            let start = self.center(IVec2::new(0, y));
            let columns =
                clip_line(sides, half, start, Vec2::new(self.cell_size, 0.0), -1.0..f64::from(self.size.x));
            ((columns.start.floor() + 1.0) as i32..columns.end.ceil() as i32).map(move |x| IVec2::new(x, y))
        })
    }
}

/// The cells from one corner to the other, inclusive, row by row.
pub fn cells_in_rect(low: IVec2, high: IVec2) -> impl Iterator<Item = IVec2> {
    (low.y..=high.y).flat_map(move |y| (low.x..=high.x).map(move |x| IVec2::new(x, y)))
}
