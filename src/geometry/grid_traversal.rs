//! The unit cells that a segment passes through, in order.

use glam::IVec2;

use super::vector::{NEAR_ZERO, Vec2};

/// Two boundaries that are crossed within this fraction of the segment are a corner.
const CORNER_TOLERANCE: f64 = 1e-12;

/// Yields each cell with the fraction of the segment at which it is entered. A segment that goes
/// exactly through a corner steps diagonally.
pub struct GridTraversal {
    cell: IVec2,
    entered: f64,
    direction: IVec2,
    /// The fraction of the segment at which the next boundary on each axis is crossed.
    next_boundary: Vec2,
    fraction_per_cell: Vec2,
}

impl GridTraversal {
    pub fn new(from: Vec2, to: Vec2) -> Self {
        let delta = to - from;
        let corner = from.floor();
        let fraction_per_cell = delta.abs().max(Vec2::splat(NEAR_ZERO)).recip();
        let forward = delta.cmpge(Vec2::ZERO);
        Self {
            cell: corner.as_ivec2(),
            entered: 0.0,
            direction: IVec2::select(forward, IVec2::ONE, -IVec2::ONE),
            next_boundary: Vec2::select(forward, corner + 1.0 - from, from - corner) * fraction_per_cell,
            fraction_per_cell,
        }
    }
}

impl Iterator for GridTraversal {
    type Item = (IVec2, f64);

    fn next(&mut self) -> Option<Self::Item> {
        if self.entered >= 1.0 || self.entered.is_nan() {
            return None;
        }
        let current = (self.cell, self.entered);
        self.entered = self.next_boundary.min_element();
        for axis in 0..2 {
            if self.next_boundary[axis] <= self.entered + CORNER_TOLERANCE {
                self.cell[axis] = self.cell[axis].saturating_add(self.direction[axis]);
                self.next_boundary[axis] += self.fraction_per_cell[axis];
            }
        }
        Some(current)
    }
}
