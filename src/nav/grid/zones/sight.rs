//! Whether a square can slide along a line over passable cells, tested a row of cells at a time.
//!
//! The square always has some size, if only a millionth of a cell. So no line passes between two
//! blocked cells that touch, by an edge or by a corner.

use glam::{IVec2, Vec2Swizzles};

use super::{Cell, CellSet, Layer, Zones};
use crate::geometry::{Bits, Vec2};

/// In cells. An overlap this shallow is only touching.
const TOUCH: f64 = 1.0 / (1u64 << 30) as f64;

/// A point in a zone, in units of cells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Station {
    pub zone: u32,
    pub at: Vec2,
}

impl Station {
    /// The least half-side of a square that slides.
    pub const SPECK: f64 = 1.0 / (1u64 << 20) as f64;

    #[inline]
    pub fn cell(self) -> Cell {
        Cell { zone: self.zone, at: IVec2::new(below(self.at.x), below(self.at.y)) }
    }

    /// The point of a cell, nearest to `at`, at which a square lies wholly inside it.
    pub fn within(cell: Cell, at: Vec2, half: f64) -> Self {
        let low = cell.at.as_dvec2();
        Self { zone: cell.zone, at: at.max(low + half).min(low + 1.0 - half) }
    }
}

impl From<Cell> for Station {
    fn from(cell: Cell) -> Self {
        Self { zone: cell.zone, at: cell.at.as_dvec2() + 0.5 }
    }
}

/// Rounds down. Unlike `floor`, this is no library call on processors that lack the instruction.
#[inline]
fn below(value: f64) -> i32 {
    let whole = value as i32;
    whole.saturating_sub((f64::from(whole) > value).into())
}

/// Each row that a sliding square touches, in order, with its first and last columns there.
#[inline]
fn spans(from: Vec2, to: Vec2, half: f64) -> impl Iterator<Item = (i32, i32, i32)> {
    let (reach, sign) = (half - TOUCH, if to.y >= from.y { 1.0 } else { -1.0 });
    let (first, last) = (below(from.y - sign * reach), below(to.y + sign * reach));
    let (low, high) = (from.min(to), from.max(to));
    let lean = (to.x - from.x) / (sign * (high.y - low.y).max(1e-30));
    (0..=(last - first).abs()).map(move |count| {
        let y = first + count * sign as i32;
        let [a, b] =
            [f64::from(y) - reach, f64::from(y) + 1.0 + reach].map(|edge| from.x + (edge - from.y) * lean);
        let (left, right) = if a < b { (a, b) } else { (b, a) };
        let (left, right) =
            (if left > low.x { left } else { low.x }, if right < high.x { right } else { high.x });
        (y, below(left - reach), below(right + reach))
    })
}

fn is_clear(bits: &Bits, from: Vec2, to: Vec2, half: f64) -> bool {
    spans(from, to, half).all(|(y, first, last)| bits.all(y, first, last))
}

impl Zones {
    /// Whether a square with this half-side, at most half a cell, slides from one station to another.
    pub fn sees(&self, from: Station, to: Station, half: f64) -> bool {
        self.slide(Layer::Free, from, to.at, half) == Some(to.zone)
    }

    /// The zone in which a sliding square ends, if nothing stops it.
    pub fn slide(&self, layer: impl CellSet, from: Station, to: Vec2, half: f64) -> Option<u32> {
        let zone = self.zone(from.cell());
        let [start, end] = [from.at, to].map(|at| at - zone.corner.as_dvec2());
        let is_steep = (end - start).abs().max_position() == 1;
        let within_zone = match layer.columns(self, from.zone) {
            Some(columns) if is_steep => is_clear(columns, start.yx(), end.yx(), half),
            _ => is_clear(layer.rows(self, from.zone), start, end, half),
        };
        if within_zone {
            Some(from.zone)
        } else {
            zone.has_seams.then(|| self.slide_over_seams(layer, from, to, half))?
        }
    }

    /// Carries one cell from row to row, so as to know which zone each row is in.
    fn slide_over_seams(&self, layer: impl CellSet, from: Station, to: Vec2, half: f64) -> Option<u32> {
        let go = |mut cell: Cell, to: IVec2| {
            while cell.at != to {
                let way = (to - cell.at).signum();
                cell = self.step(layer, cell, if way.x == 0 { way } else { way.with_y(0) })?;
            }
            Some(cell)
        };
        let mut here = Some(from.cell()).filter(|&cell| self.has(layer, cell))?;
        for (y, first, last) in spans(from.at, to, half) {
            here = go(here, IVec2::new(here.at.x.max(first).min(last), y))?;
            let corner = self.zone(here).corner;
            if !layer.rows(self, here.zone).all(y - corner.y, first - corner.x, last - corner.x) {
                go(here, IVec2::new(first, y))?;
                go(here, IVec2::new(last, y))?;
            }
        }
        go(here, to.floor().as_ivec2()).map(|cell| cell.zone)
    }
}
