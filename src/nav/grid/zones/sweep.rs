//! Sweeping a square along a line over passable cells, a row of cells at a time.
//!
//! The square always has some size, if only a millionth of a cell. So no line passes between two blocked
//! cells that touch, by an edge or by a corner.

use glam::{IVec2, Vec2Swizzles};

use super::cell::{Cell, GridPoint, Layer};
use super::zone_set::{CellSet, Zones};
use crate::geometry::{BitGrid, NEAR_ZERO, Vec2};

/// In cells: the half-side of the square that is swept for a point.
pub const POINT_CLEARANCE: f64 = 1.0 / (1u64 << 20) as f64;
/// In cells. An overlap this shallow is only touching.
const TOUCH_DEPTH: f64 = 1.0 / (1u64 << 30) as f64;
/// In cells.
const MAX_COORDINATE: f64 = (1 << 30) as f64;
/// In cells, or cells squared. Anything smaller is rounding error.
pub const EPSILON: f64 = 1e-9;

/// Rounds down a value that fits an `i32`, without the range checks of a cast. Adding so large a number leaves
/// the nearest whole one in the low bits.
#[inline]
fn floor_in_range(value: f64) -> i32 {
    const SHIFT: f64 = (3u64 << 51) as f64;
    let shifted = value + SHIFT;
    (shifted.to_bits() as i32).wrapping_sub((shifted - SHIFT > value).into())
}

/// The cells that a swept square touches.
struct SweptRows {
    from: Vec2,
    /// The least and the greatest x of the square's center.
    limits: [f64; 2],
    reach: f64,
    slope: f64,
    first: i32,
    /// From one row to the next: 1 or -1.
    step: i32,
    count: i32,
}

impl SweptRows {
    #[inline(always)]
    fn new(from: Vec2, to: Vec2, clearance: f64) -> Self {
        let reach = clearance - TOUCH_DEPTH;
        let sign = if to.y >= from.y { 1.0 } else { -1.0 };
        let (first, last) = (floor_in_range(from.y - sign * reach), floor_in_range(to.y + sign * reach));
        let limits = if from.x < to.x { [from.x, to.x] } else { [to.x, from.x] };
        let slope = (to.x - from.x) / (sign * (to.y - from.y).abs().max(NEAR_ZERO));
        Self { from, limits, reach, slope, first, step: sign as i32, count: (last - first).abs() + 1 }
    }

    /// One of the rows, counted from the start, as `(y, first x, last x)`.
    #[inline(always)]
    fn row(&self, index: i32) -> (i32, i32, i32) {
        let Self { from, limits: [low, high], reach, slope, .. } = *self;
        let y = self.first + index * self.step;
        let a = from.x + (f64::from(y) - reach - from.y) * slope;
        let b = from.x + (f64::from(y) + 1.0 + reach - from.y) * slope;
        let (left, right) = if a < b { (a, b) } else { (b, a) };
        let left = if left > low { left } else { low };
        let right = if right < high { right } else { high };
        (y, floor_in_range(left - reach), floor_in_range(right + reach))
    }
}

fn is_clear(bits: &BitGrid, from: Vec2, to: Vec2, clearance: f64) -> bool {
    let rows = SweptRows::new(from, to, clearance);
    // A line that is tried in smoothing is mostly blocked near its end, if at all.
    for index in (0..rows.count).rev() {
        let (y, first, last) = rows.row(index);
        if !bits.is_range_set(y, first, last) {
            return false;
        }
    }
    true
}

impl Zones {
    /// Whether a square gets from one point to another over free cells. See [`Self::sweep`].
    pub fn is_sweep_clear(&self, from: GridPoint, to: GridPoint, clearance: f64) -> bool {
        self.sweep(Layer::Free, from, to.at, clearance) == Some(to.zone)
    }

    /// The zone in which a swept square ends, if nothing stops it. `clearance` is the square's half-side in
    /// cells, at most 0.5.
    pub fn sweep(&self, set: impl CellSet, from: GridPoint, to: Vec2, clearance: f64) -> Option<u32> {
        // No zone reaches this far, and the rows of a longer line would not fit their numbers.
        if !to.abs().cmplt(Vec2::splat(MAX_COORDINATE)).all() {
            return None;
        }
        let zone = self.zone(from.cell());
        let [start, end] = [from.at, to].map(|at| at - zone.origin.as_dvec2());
        let is_steep = (end - start).abs().max_position() == 1;
        let is_clear_in_zone = match set.columns(self, from.zone) {
            Some(columns) if is_steep => is_clear(columns, start.yx(), end.yx(), clearance),
            _ => is_clear(set.rows(self, from.zone), start, end, clearance),
        };
        if is_clear_in_zone {
            Some(from.zone)
        } else if zone.has_seams {
            self.sweep_over_seams(set, from, to, clearance)
        } else {
            None
        }
    }

    /// The point `to`, in the zone that a free line from `from` leads to. `None` if the zone is in doubt.
    #[inline]
    pub fn advance(&self, set: impl CellSet, from: GridPoint, to: Vec2) -> Option<GridPoint> {
        let has_seams = self.zone(from.cell()).has_seams;
        let zone = if has_seams { self.sweep(set, from, to, POINT_CLEARANCE)? } else { from.zone };
        Some(GridPoint { zone, at: to })
    }

    /// Walks one cell along from row to row, so as to know which zone each row is in.
    fn sweep_over_seams(&self, set: impl CellSet, from: GridPoint, to: Vec2, clearance: f64) -> Option<u32> {
        let walk = |mut cell: Cell, to: IVec2| {
            while cell.at != to {
                let direction = (to - cell.at).signum();
                cell =
                    self.step(set, cell, if direction.x == 0 { direction } else { direction.with_y(0) })?;
            }
            Some(cell)
        };
        let mut here = from.cell();
        if !self.has(set, here) {
            return None;
        }
        let rows = SweptRows::new(from.at, to, clearance);
        for (y, first, last) in (0..rows.count).map(|index| rows.row(index)) {
            here = walk(here, IVec2::new(here.at.x.max(first).min(last), y))?;
            let origin = self.zone(here).origin;
            if !set.rows(self, here.zone).is_range_set(y - origin.y, first - origin.x, last - origin.x) {
                walk(here, IVec2::new(first, y))?;
                walk(here, IVec2::new(last, y))?;
            }
        }
        walk(here, to.floor().as_ivec2()).map(|cell| cell.zone)
    }
}
