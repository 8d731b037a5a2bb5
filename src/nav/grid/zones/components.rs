//! The connected components of the free cells within each chunk of 64 by 64 cells, and which of them touch
//! the next chunks' components. A change recomputes only the chunks that it touches.

use glam::IVec2;
use petgraph::unionfind::UnionFind;

use crate::geometry::{BitGrid, cells_in_rect, cells_in_word};

/// A row of a chunk is one word, and each run of set bits in it belongs to one component.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ChunkComponents {
    /// How many runs come before each row.
    runs_before: Vec<u16>,
    component_of_run: Vec<u16>,
    /// The number of components.
    pub count: u16,
    /// Pairs of a component here and one that it touches in the next chunk, along x and along y.
    pub touching: [Vec<(u16, u16)>; 2],
}

pub fn run_starts(word: u64) -> u64 {
    word & !(word << 1)
}

/// Which run of its word a set bit is in.
fn run_at(word: u64, x: i32) -> usize {
    (run_starts(word) << (63 - (x & 63))).count_ones() as usize - 1
}

impl ChunkComponents {
    fn new(free: &BitGrid, chunk: IVec2) -> Self {
        let words: Vec<_> = (0..64).map(|row| free.word(chunk.x, chunk.y * 64 + row)).collect();
        let mut runs_before = Vec::with_capacity(64);
        let mut runs = 0;
        for &word in &words {
            runs_before.push(runs);
            runs += run_starts(word).count_ones() as u16;
        }
        let mut joined = UnionFind::new(runs.into());
        for (pair, before) in words.windows(2).zip(runs_before.windows(2)) {
            for IVec2 { x, .. } in cells_in_word(run_starts(pair[0] & pair[1]), 0, 0) {
                joined.union(before[0] + run_at(pair[0], x) as u16, before[1] + run_at(pair[1], x) as u16);
            }
        }
        let mut component_of_root = vec![None; runs.into()];
        let mut count = 0;
        let mut component_of_run = joined.into_labeling();
        for label in &mut component_of_run {
            let component = *component_of_root[usize::from(*label)].get_or_insert(count);
            count = count.max(component + 1);
            *label = component;
        }
        Self { runs_before, component_of_run, count, touching: Default::default() }
    }

    fn component(&self, free: &BitGrid, cell: IVec2) -> u16 {
        let before = usize::from(self.runs_before[cell.y as usize & 63]);
        self.component_of_run[before + run_at(free.word(cell.x >> 6, cell.y), cell.x)]
    }
}

/// The chunks of one zone.
#[derive(Debug, PartialEq)]
pub struct ZoneComponents {
    /// In chunks.
    pub size: IVec2,
    pub chunks: Vec<ChunkComponents>,
}

impl ZoneComponents {
    pub fn new(free: &BitGrid) -> Self {
        let size = (free.size() + 63) / 64;
        let mut components =
            Self { size, chunks: vec![ChunkComponents::default(); size.element_product() as usize] };
        components.update(free, &cells_in_rect(IVec2::ZERO, size - 1).collect::<Vec<_>>());
        components
    }

    pub fn update(&mut self, free: &BitGrid, chunks: &[IVec2]) {
        for &chunk in chunks {
            let index = self.index(chunk);
            self.chunks[index] = ChunkComponents::new(free, chunk);
        }
        for &chunk in chunks {
            for (axis, side) in IVec2::AXES.into_iter().enumerate() {
                for first in [chunk, chunk - side].into_iter().filter(|first| first[axis] >= 0) {
                    let index = self.index(first);
                    self.chunks[index].touching[axis] = self.touching(free, first, side);
                }
            }
        }
    }

    pub fn index(&self, chunk: IVec2) -> usize {
        (chunk.y * self.size.x + chunk.x) as usize
    }

    pub fn component(&self, free: &BitGrid, cell: IVec2) -> u16 {
        self.chunks[self.index(cell >> 6)].component(free, cell)
    }

    fn touching(&self, free: &BitGrid, chunk: IVec2, side: IVec2) -> Vec<(u16, u16)> {
        let edge = |along: i32| chunk * 64 + side * 63 + (1 - side) * along;
        let open = (0..64).fold(0, |open, along| {
            open | u64::from(free.get(edge(along)) && free.get(edge(along) + side)) << along
        });
        let crossings = cells_in_word(run_starts(open), 0, 0).map(|start| edge(start.x));
        crossings.map(|cell| (self.component(free, cell), self.component(free, cell + side))).collect()
    }
}
