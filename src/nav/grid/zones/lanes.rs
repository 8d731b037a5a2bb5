//! Rows of cells, with the places at which a run along a row has to stop worked out beforehand.

use glam::IVec2;

use super::cover::Block;
use crate::geometry::Bits;

/// A zone keeps one of these for its rows, and one with the axes swapped for its columns.
#[derive(Clone, Debug, PartialEq)]
pub struct Lanes {
    pub free: Bits,
    marks: Bits,
    /// For a run each way: the blocked cells, the marked ones, and those just past the end of a
    /// wall in the next row.
    forward: Bits,
    backward: Bits,
}

impl Lanes {
    /// `free` has a border of blocked cells, so every run ends.
    pub fn new(free: Bits) -> Self {
        let (size, blank) = (free.size(), Bits::new(free.size()));
        let mut lanes = Self { free, marks: blank.clone(), forward: blank.clone(), backward: blank };
        lanes.refresh(IVec2::ZERO, size - 1);
        lanes
    }

    /// Call it for a rectangle in which `free` has changed, and the cells round it.
    pub fn refresh(&mut self, low: IVec2, high: IVec2) {
        let (low, high) = (low.max(IVec2::ZERO), high.min(self.free.size() - 1));
        for index in low.x >> 6..=high.x >> 6 {
            let wall_ends = |y: i32| {
                let [before, word, after] = [-1, 0, 1].map(|offset| self.free.word(index + offset, y));
                [word & !(word << 1 | before >> 63), word & !(word >> 1 | after << 63)]
            };
            let (mut above, mut own) = (wall_ends(low.y - 1), wall_ends(low.y));
            for y in low.y..=high.y {
                let (fixed, below) =
                    (!self.free.word(index, y) | self.marks.word(index, y), wall_ends(y + 1));
                self.forward.row_mut(y)[index as usize] = fixed | above[0] | below[0];
                self.backward.row_mut(y)[index as usize] = fixed | above[1] | below[1];
                (above, own) = (own, below);
            }
        }
    }

    pub fn copy_chunk(&mut self, from: &Self, chunk: IVec2) {
        for y in chunk.y * 64..(chunk.y * 64 + 64).min(self.free.size().y) {
            self.free.row_mut(y)[chunk.x as usize] = from.free.word(chunk.x, y);
        }
        self.refresh(chunk * 64 - 1, chunk * 64 + 64);
    }

    /// Flips the cells that are set in a block, which is not empty.
    pub(super) fn toggle(&mut self, chunk: IVec2, block: &Block) {
        let (mut columns, mut rows) = (0u64, 0u64);
        for (y, &word) in (0..).zip(block).filter(|(_, word)| **word != 0) {
            self.free.row_mut(chunk.y * 64 + y)[chunk.x as usize] ^= word;
            (columns, rows) = (columns | word, rows | 1 << y);
        }
        let [low, high] =
            [u64::trailing_zeros, u64::ilog2].map(|end| IVec2::new(end(columns) as i32, end(rows) as i32));
        self.refresh(chunk * 64 + low - 1, chunk * 64 + high + 1);
    }

    #[inline]
    pub fn is_marked(&self, cell: IVec2) -> bool {
        self.marks.get(cell)
    }

    pub fn set_mark(&mut self, cell: IVec2, marked: bool) {
        self.marks.set(cell, marked);
        self.refresh(cell, cell);
    }

    /// The free cells of a word at which a run one way or the other stops.
    pub fn stops(&self, index: i32, y: i32) -> u64 {
        self.free.word(index, y) & (self.forward.word(index, y) | self.backward.word(index, y))
    }

    /// Runs from a free cell along its row. Gives the column at which it stops, unless that is a wall.
    #[inline]
    pub fn run(&self, from: IVec2, forward: bool) -> Option<i32> {
        let stop = if forward {
            let (row, start) = (self.forward.row(from.y), from.x as usize + 1);
            let (mut index, mut word) = (start / 64, row[start / 64] & u64::MAX << (start % 64));
            while word == 0 {
                index += 1;
                word = row[index];
            }
            index * 64 + word.trailing_zeros() as usize
        } else {
            let (row, start) = (self.backward.row(from.y), from.x as usize - 1);
            let (mut index, mut word) = (start / 64, row[start / 64] & u64::MAX >> (63 - start % 64));
            while word == 0 {
                index -= 1;
                word = row[index];
            }
            index * 64 + word.ilog2() as usize
        };
        self.free.get(from.with_x(stop as i32)).then_some(stop as i32)
    }
}
