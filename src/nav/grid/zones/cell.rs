//! Addresses and distances on the grid.

use glam::IVec2;

use crate::geometry::Vec2;

/// One navcell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cell {
    pub zone: u32,
    pub at: IVec2,
}

impl Cell {
    /// The key that breaks ties between cells.
    pub fn sort_key(self) -> (u32, i32, i32) {
        (self.zone, self.at.y, self.at.x)
    }
}

/// Two neighbouring cells in different zones, with a walk between them.
pub type Seam = [Cell; 2];

/// Which navcells count as passable.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layer {
    /// Every navcell of the level as it was built, obstructed or not.
    All,
    /// The navcells that no obstruction blocks.
    Free,
}

/// A point in a zone, in units of cells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GridPoint {
    pub zone: u32,
    pub at: Vec2,
}

impl GridPoint {
    #[inline]
    pub fn cell(self) -> Cell {
        Cell { zone: self.zone, at: IVec2::new(fast_floor(self.at.x), fast_floor(self.at.y)) }
    }

    /// The point of a cell that is nearest to `at` and at least `clearance` from the cell's edges.
    pub fn clamped_to(cell: Cell, at: Vec2, clearance: f64) -> Self {
        let low = cell.at.as_dvec2();
        Self { zone: cell.zone, at: at.max(low + clearance).min(low + 1.0 - clearance) }
    }
}

/// The cell's center.
impl From<Cell> for GridPoint {
    fn from(cell: Cell) -> Self {
        Self { zone: cell.zone, at: cell.at.as_dvec2() + 0.5 }
    }
}

/// Unlike `floor`, this is no library call on processors that lack the instruction.
#[inline]
pub fn fast_floor(value: f64) -> i32 {
    let whole = value as i32;
    whole.saturating_sub((f64::from(whole) > value).into())
}

/// The low and high corners of the rectangle round some columns.
pub fn bounding_rect(columns: impl Iterator<Item = IVec2>) -> [IVec2; 2] {
    columns.fold([IVec2::MAX, IVec2::MIN], |[low, high], at| [low.min(at), high.max(at)])
}

/// The costs of single steps. They are whole numbers, so that equal paths tie exactly.
pub const STRAIGHT: u64 = 1 << 24;
pub const DIAGONAL: u64 = (STRAIGHT as f64 * std::f64::consts::SQRT_2) as u64;

/// The cost of the shortest chain of steps that covers an offset.
pub fn octile(offset: IVec2) -> u64 {
    let (short, long) = (offset.abs().min_element() as u64, offset.abs().max_element() as u64);
    short * DIAGONAL + (long - short) * STRAIGHT
}
