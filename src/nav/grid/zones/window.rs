//! The part of a level that a grid covers.

use glam::IVec2;

use crate::geometry::{CellGrid, Vec2};

/// In cells. A side of a window that has none of the level beyond it is put this far out.
const FAR: i32 = 1 << 29;

/// A rectangle of columns. Its edge is where the level goes on and the window does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Window {
    low: IVec2,
    high: IVec2,
}

impl Window {
    pub const WHOLE: Self = Self { low: IVec2::splat(-FAR), high: IVec2::splat(FAR) };

    /// The square that is nearest to being centered on `center`, of those that start at a multiple of `step`.
    pub fn square(cells: CellGrid, center: IVec2, side: i32, step: i32) -> Self {
        let low = (center - side / 2 + step / 2).div_euclid(IVec2::splat(step)) * step;
        let high = low + side - 1;
        Self {
            low: IVec2::select(low.cmpgt(IVec2::ZERO), low, Self::WHOLE.low),
            high: IVec2::select(high.cmplt(cells.size - 1), high, Self::WHOLE.high),
        }
    }

    #[inline]
    pub fn is_whole(self) -> bool {
        self == Self::WHOLE
    }

    /// The first and last of the level's columns that are in the window.
    pub fn columns(self, cells: CellGrid) -> [IVec2; 2] {
        [self.low.max(IVec2::ZERO), self.high.min(cells.size - 1)]
    }

    pub fn column_count(self, cells: CellGrid) -> usize {
        let [low, high] = self.columns(cells);
        (high - low + 1).as_usizevec2().element_product()
    }

    pub fn contains(self, at: IVec2) -> bool {
        self.low.cmple(at).all() && at.cmple(self.high).all()
    }

    pub fn overlaps(self, [low, high]: [IVec2; 2]) -> bool {
        self.low.cmple(high).all() && low.cmple(self.high).all()
    }

    /// The window without the columns that are within `depth` of its edge.
    pub fn shrunk(self, depth: i32) -> Self {
        Self { low: self.low + depth, high: self.high - depth }
    }

    /// The four strips of columns that [`Self::shrunk`] takes away.
    pub fn border(self, depth: i32) -> [[IVec2; 2]; 4] {
        let Self { low, high } = self;
        let [near, far] = [low + depth - 1, high - depth + 1];
        [
            [low, high.with_x(near.x)],
            [low, high.with_y(near.y)],
            [low.with_x(far.x), high],
            [low.with_y(far.y), high],
        ]
    }

    /// In cells, the length of the shortest line from a column to a rectangle of columns by way of the edge.
    pub fn shortest_way_out(self, from: IVec2, [low, high]: [IVec2; 2]) -> f64 {
        let apart = (from - from.max(low).min(high)).abs().as_dvec2();
        let by_low = (from - self.low).as_dvec2() + (low - self.low).as_dvec2();
        let by_high = (self.high - from).as_dvec2() + (self.high - high).as_dvec2();
        let out_and_back = by_low.min(by_high).max(apart);
        Vec2::new(out_and_back.x, apart.y).length().min(Vec2::new(apart.x, out_and_back.y).length())
    }
}
