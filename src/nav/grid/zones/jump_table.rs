//! Bit tables for jump point search, in which a straight jump is a scan for the next set bit.

use glam::{IVec2, Vec2Swizzles};

use crate::geometry::BitGrid;

/// A word for each row of a chunk of 64 by 64 cells.
pub type ChunkBits = [u64; 64];

/// The free cells of one zone, as a table for jumps along x and a transposed one for jumps along y.
#[derive(Clone, Debug, PartialEq)]
pub struct FreeCells {
    /// The cell that the tables start at.
    pub origin: IVec2,
    pub rows: JumpTable,
    pub columns: JumpTable,
}

impl FreeCells {
    pub fn new(origin: IVec2, free: &BitGrid) -> Self {
        Self { origin, rows: JumpTable::new(free.clone()), columns: JumpTable::new(free.transposed()) }
    }

    #[inline]
    pub fn has(&self, at: IVec2) -> bool {
        self.rows.free.get(at.wrapping_sub(self.origin))
    }

    /// Whether every jump stops at a cell, and the search expands it in all directions.
    #[inline]
    pub fn is_marked(&self, at: IVec2) -> bool {
        self.rows.marks.get(at - self.origin)
    }

    pub(super) fn set_mark(&mut self, at: IVec2, is_marked: bool) {
        let local = at - self.origin;
        for (table, cell) in [(&mut self.rows, local), (&mut self.columns, local.yx())] {
            table.marks.set(cell, is_marked);
            table.update(cell, cell);
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct JumpTable {
    pub free: BitGrid,
    marks: BitGrid,
    /// Where a jump in each direction stops: at blocked cells, marked cells, and cells just past the end of a
    /// wall in the next row.
    forward: BitGrid,
    backward: BitGrid,
}

impl JumpTable {
    /// `free` has a border of blocked cells, so every jump ends.
    fn new(free: BitGrid) -> Self {
        let size = free.size();
        let blank = BitGrid::new(size);
        let mut table = Self { free, marks: blank.clone(), forward: blank.clone(), backward: blank };
        table.update(IVec2::ZERO, size - 1);
        table
    }

    /// Recomputes the stops in a rectangle, which must include the neighbours of any changed cells.
    fn update(&mut self, low: IVec2, high: IVec2) {
        let (low, high) = (low.max(IVec2::ZERO), high.min(self.free.size() - 1));
        for index in low.x >> 6..=high.x >> 6 {
            let wall_ends = |y: i32| {
                let [before, word, after] = [-1, 0, 1].map(|offset| self.free.word(index + offset, y));
                [word & !(word << 1 | before >> 63), word & !(word >> 1 | after << 63)]
            };
            let (mut above, mut own) = (wall_ends(low.y - 1), wall_ends(low.y));
            for y in low.y..=high.y {
                let stops = !self.free.word(index, y) | self.marks.word(index, y);
                let below = wall_ends(y + 1);
                self.forward.row_mut(y)[index as usize] = stops | above[0] | below[0];
                self.backward.row_mut(y)[index as usize] = stops | above[1] | below[1];
                (above, own) = (own, below);
            }
        }
    }

    pub fn copy_chunk(&mut self, from: &Self, chunk: IVec2) {
        for y in chunk.y * 64..(chunk.y * 64 + 64).min(self.free.size().y) {
            self.free.row_mut(y)[chunk.x as usize] = from.free.word(chunk.x, y);
        }
        self.update_chunk(chunk);
    }

    /// Call this after changing `free` within a chunk.
    pub fn update_chunk(&mut self, chunk: IVec2) {
        self.update(chunk * 64 - 1, chunk * 64 + 64);
    }

    /// Flips the cells that are set in `bits`. At least one must be set.
    pub(super) fn toggle(&mut self, chunk: IVec2, bits: &ChunkBits) {
        let (mut columns, mut rows) = (0u64, 0u64);
        for (y, &word) in (0..).zip(bits).filter(|(_, word)| **word != 0) {
            self.free.row_mut(chunk.y * 64 + y)[chunk.x as usize] ^= word;
            columns |= word;
            rows |= 1 << y;
        }
        let low = IVec2::new(columns.trailing_zeros() as i32, rows.trailing_zeros() as i32);
        let high = IVec2::new(columns.ilog2() as i32, rows.ilog2() as i32);
        self.update(chunk * 64 + low - 1, chunk * 64 + high + 1);
    }

    /// The free cells of a word at which a jump in either direction stops.
    pub fn jump_points(&self, index: i32, y: i32) -> u64 {
        self.free.word(index, y) & (self.forward.word(index, y) | self.backward.word(index, y))
    }

    /// Jumps from a free cell along its row. Returns the column of the jump point, or `None` at a wall.
    #[inline(always)]
    pub fn jump(&self, from: IVec2, is_forward: bool) -> Option<i32> {
        let stop = if is_forward {
            let row = self.forward.row(from.y);
            let start = from.x as usize + 1;
            let mut index = start / 64;
            let mut word = row[index] & u64::MAX << (start % 64);
            while word == 0 {
                index += 1;
                word = row[index];
            }
            index * 64 + word.trailing_zeros() as usize
        } else {
            let row = self.backward.row(from.y);
            let start = from.x as usize - 1;
            let mut index = start / 64;
            let mut word = row[index] & u64::MAX >> (63 - start % 64);
            while word == 0 {
                index -= 1;
                word = row[index];
            }
            index * 64 + word.ilog2() as usize
        };
        self.free.get(from.with_x(stop as i32)).then_some(stop as i32)
    }
}
