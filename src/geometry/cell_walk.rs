//! The unit squares that a segment passes through, in order.

use glam::IVec2;

use super::Vec2;

/// Yields each square with the share of the segment that lies before it. A segment that goes
/// exactly through a corner steps diagonally.
pub struct CellWalk {
    cell: IVec2,
    entered: f64,
    direction: IVec2,
    /// The share of the segment at which the next boundary on each axis is crossed.
    crossing: Vec2,
    per_cell: Vec2,
}

impl CellWalk {
    pub fn new(from: Vec2, to: Vec2) -> Self {
        let (span, corner) = (to - from, from.floor());
        let per_cell = span.abs().max(Vec2::splat(1e-30)).recip();
        let forward = span.cmpge(Vec2::ZERO);
        Self {
            cell: corner.as_ivec2(),
            entered: 0.0,
            direction: IVec2::select(forward, IVec2::ONE, -IVec2::ONE),
            crossing: Vec2::select(forward, corner + 1.0 - from, from - corner) * per_cell,
            per_cell,
        }
    }
}

impl Iterator for CellWalk {
    type Item = (IVec2, f64);

    fn next(&mut self) -> Option<Self::Item> {
        let current = (self.entered < 1.0).then_some((self.cell, self.entered))?;
        self.entered = self.crossing.min_element();
        for axis in 0..2 {
            if self.crossing[axis] <= self.entered + 1e-12 {
                self.cell[axis] = self.cell[axis].saturating_add(self.direction[axis]);
                self.crossing[axis] += self.per_cell[axis];
            }
        }
        Some(current)
    }
}
