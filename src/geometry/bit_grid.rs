//! A bit for each cell of a rectangle, 64 to a word along each row.

use glam::IVec2;

#[derive(Clone, Debug, PartialEq)]
pub struct BitGrid {
    size: IVec2,
    words_per_row: usize,
    words: Vec<u64>,
}

impl BitGrid {
    pub fn new(size: IVec2) -> Self {
        let words_per_row = (size.x as usize).div_ceil(64);
        Self { size, words_per_row, words: vec![0; words_per_row * size.y as usize] }
    }

    pub fn full(size: IVec2) -> Self {
        let mut all = Self::new(size);
        for row in all.rows_mut() {
            row.fill(u64::MAX);
            row[row.len() - 1] >>= -size.x & 63; // Clears the bits beyond the last column.
        }
        all
    }

    pub fn size(&self) -> IVec2 {
        self.size
    }

    /// A cell's bit. Cells outside the rectangle are false.
    #[inline]
    pub fn get(&self, cell: IVec2) -> bool {
        self.word(cell.x >> 6, cell.y) >> (cell.x & 63) & 1 == 1
    }

    pub fn set(&mut self, cell: IVec2, value: bool) {
        let word = &mut self.row_mut(cell.y)[cell.x as usize / 64];
        *word = *word & !(1 << (cell.x & 63)) | u64::from(value) << (cell.x & 63);
    }

    pub fn set_all(&mut self, cells: impl IntoIterator<Item = IVec2>, value: bool) {
        // Callers pass nested iterators, which `for_each` runs about three times as fast as `for` does.
        cells.into_iter().for_each(|cell| self.set(cell, value));
    }

    /// Word `index` of row `y`. Words outside the rectangle are zero.
    #[inline]
    pub fn word(&self, index: i32, y: i32) -> u64 {
        let is_inside = (index as usize) < self.words_per_row && (y as usize) < self.size.y as usize;
        if is_inside { self.words[y as usize * self.words_per_row + index as usize] } else { 0 }
    }

    /// The bits of the 64 cells along a row that start at `first`.
    pub fn bits_from(&self, first: IVec2) -> u64 {
        let [low, high] = [0, 1].map(|next| u128::from(self.word((first.x >> 6) + next, first.y)));
        ((high << 64 | low) >> (first.x & 63)) as u64
    }

    #[inline]
    pub fn row(&self, y: i32) -> &[u64] {
        &self.words[y as usize * self.words_per_row..][..self.words_per_row]
    }

    pub fn row_mut(&mut self, y: i32) -> &mut [u64] {
        &mut self.words[y as usize * self.words_per_row..][..self.words_per_row]
    }

    pub fn rows_mut(&mut self) -> impl Iterator<Item = &mut [u64]> {
        self.words.chunks_mut(self.words_per_row.max(1))
    }

    /// Whether every cell of a row is set, from `first` to `last`.
    #[inline(always)]
    pub fn is_range_set(&self, y: i32, first: i32, last: i32) -> bool {
        let mut index = first >> 6;
        let mut mask = u64::MAX << (first & 63);
        while index < last >> 6 {
            if mask & !self.word(index, y) != 0 {
                return false;
            }
            index += 1;
            mask = u64::MAX;
        }
        mask & u64::MAX >> (63 - (last & 63)) & !self.word(index, y) == 0
    }

    /// The cells that are set, row by row.
    pub fn ones(&self) -> impl Iterator<Item = IVec2> {
        self.intersection(self)
    }

    /// The cells that are set in both grids, row by row.
    pub fn intersection(&self, other: &Self) -> impl Iterator<Item = IVec2> {
        (0..self.size.y).flat_map(move |y| {
            (0..)
                .zip(self.row(y))
                .flat_map(move |(index, word)| cells_in_word(word & other.word(index, y), index, y))
        })
    }

    pub fn transposed(&self) -> Self {
        let mut transposed = Self::new(IVec2::new(self.size.y, self.size.x));
        transposed.set_all(self.ones().map(|cell| IVec2::new(cell.y, cell.x)), true);
        transposed
    }
}

/// The cells that are set in word `index` of row `y`.
pub fn cells_in_word(mut word: u64, index: i32, y: i32) -> impl Iterator<Item = IVec2> {
    std::iter::from_fn(move || {
        if word == 0 {
            return None;
        }
        let bit = word.trailing_zeros();
        word &= word - 1;
        Some(IVec2::new(index * 64 + bit as i32, y))
    })
}
