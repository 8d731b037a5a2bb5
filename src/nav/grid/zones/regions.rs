//! Which free cells are connected, known without a search.
//!
//! Each chunk of 64 by 64 cells numbers its own connected patches, and notes which of them touch
//! its neighbours'. A change redoes the chunks that it touches; patches are then joined into regions.

use glam::IVec2;
use petgraph::unionfind::UnionFind;

use super::{Cell, Layer, Zones};
use crate::geometry::{Bits, Vec3, between, cells_of};

/// A row of a chunk is one word, and each run of set bits in it belongs to one patch.
#[derive(Clone, Debug, Default, PartialEq)]
struct Chunk {
    /// How many runs come before each row.
    runs_before: Vec<u16>,
    patch_of_run: Vec<u16>,
    patches: u16,
    /// Its own patches with those that they touch, in the next chunk along x and along y.
    touching: [Vec<(u16, u16)>; 2],
}

fn run_starts(word: u64) -> u64 {
    word & !(word << 1)
}

/// Which run of its word a set bit is in.
fn run_at(word: u64, x: i32) -> usize {
    (run_starts(word) << (63 - (x & 63))).count_ones() as usize - 1
}

impl Chunk {
    fn new(free: &Bits, chunk: IVec2) -> Self {
        let words: Vec<_> = (0..64).map(|row| free.word(chunk.x, chunk.y * 64 + row)).collect();
        let (mut runs_before, mut runs) = (Vec::with_capacity(64), 0);
        for &word in &words {
            runs_before.push(runs);
            runs += run_starts(word).count_ones() as u16;
        }
        let mut joined = UnionFind::new(runs.into());
        for (pair, before) in words.windows(2).zip(runs_before.windows(2)) {
            for IVec2 { x, .. } in cells_of(run_starts(pair[0] & pair[1]), 0, 0) {
                joined.union(before[0] + run_at(pair[0], x) as u16, before[1] + run_at(pair[1], x) as u16);
            }
        }
        let (mut numbers, mut patches) = (vec![None; runs.into()], 0);
        let mut number = |root: u16| {
            *numbers[usize::from(root)].get_or_insert_with(|| {
                patches += 1;
                patches - 1
            })
        };
        let patch_of_run = joined.into_labeling().into_iter().map(&mut number).collect();
        Self { runs_before, patch_of_run, patches, touching: Default::default() }
    }

    fn patch(&self, free: &Bits, cell: IVec2) -> u16 {
        let before = usize::from(self.runs_before[cell.y as usize & 63]);
        self.patch_of_run[before + run_at(free.word(cell.x >> 6, cell.y), cell.x)]
    }
}

/// The chunks of one zone.
#[derive(Debug, PartialEq)]
pub struct Patches {
    size: IVec2,
    chunks: Vec<Chunk>,
}

impl Patches {
    pub fn new(free: &Bits) -> Self {
        let size = (free.size() + 63) / 64;
        let mut patches = Self { size, chunks: vec![Chunk::default(); size.element_product() as usize] };
        patches.redo(free, &Vec::from_iter(between(IVec2::ZERO, size - 1)));
        patches
    }

    pub fn redo(&mut self, free: &Bits, chunks: &[IVec2]) {
        for &chunk in chunks {
            let index = self.index(chunk);
            self.chunks[index] = Chunk::new(free, chunk);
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

    fn index(&self, chunk: IVec2) -> usize {
        (chunk.y * self.size.x + chunk.x) as usize
    }

    fn patch(&self, free: &Bits, cell: IVec2) -> u16 {
        self.chunks[self.index(cell >> 6)].patch(free, cell)
    }

    fn touching(&self, free: &Bits, chunk: IVec2, side: IVec2) -> Vec<(u16, u16)> {
        let edge = |along: i32| chunk * 64 + side * 63 + (1 - side) * along;
        let open = (0..64).fold(0, |open, along| {
            open | u64::from(free.get(edge(along)) && free.get(edge(along) + side)) << along
        });
        let gates = cells_of(run_starts(open), 0, 0).map(|gate| edge(gate.x));
        gates.map(|cell| (self.patch(free, cell), self.patch(free, cell + side))).collect()
    }
}

pub struct Regions {
    /// For each zone and each of its chunks, the number of its first patch among all.
    firsts: Vec<Vec<u32>>,
    region_of_patch: Vec<u32>,
}

impl Regions {
    fn new(zones: &Zones) -> Self {
        let mut count = 0;
        let mut first = |chunk: &Chunk| {
            count += u32::from(chunk.patches);
            count - u32::from(chunk.patches)
        };
        let firsts: Vec<Vec<_>> =
            zones.all().iter().map(|zone| zone.patches.chunks.iter().map(&mut first).collect()).collect();
        let mut joined = UnionFind::new(count as usize);
        for (zone, firsts) in zones.all().iter().zip(&firsts) {
            for (index, chunk) in zone.patches.chunks.iter().enumerate() {
                for (touching, next) in
                    chunk.touching.iter().zip([index + 1, index + zone.patches.size.x as usize])
                {
                    for &(own, other) in touching {
                        joined.union(firsts[index] + u32::from(own), firsts[next] + u32::from(other));
                    }
                }
            }
        }
        let regions = Self { firsts, region_of_patch: Vec::new() };
        for seam in zones.seams().iter().filter(|seam| seam.iter().all(|&cell| zones.has(Layer::Free, cell)))
        {
            joined.union(regions.patch(zones, seam[0]), regions.patch(zones, seam[1]));
        }
        Self { region_of_patch: joined.into_labeling(), ..regions }
    }

    fn patch(&self, zones: &Zones, cell: Cell) -> u32 {
        let zone = zones.zone(cell);
        let own = cell.at - zone.corner;
        self.firsts[cell.zone as usize][zone.patches.index(own >> 6)]
            + u32::from(zone.patches.patch(&zone.free.rows.free, own))
    }
}

impl Zones {
    /// A number that two free cells share if a body can walk from one to the other. It holds until
    /// the next change.
    pub fn region(&self, cell: Cell) -> u32 {
        let regions = self.regions.get_or_init(|| Regions::new(self));
        regions.region_of_patch[regions.patch(self, cell) as usize]
    }

    /// The free cell nearest to a position, of those in the regions that are `wanted`.
    pub fn nearest_in(&self, pos: Vec3, wanted: impl Fn(u32) -> bool) -> Option<Cell> {
        let regions = self.regions.get_or_init(|| Regions::new(self));
        let point = self.cells.locate(pos.truncate());
        let mut chunks = Vec::new();
        for ((index, zone), firsts) in (0..).zip(self.all()).zip(&regions.firsts) {
            let all = between(IVec2::ZERO, zone.patches.size - 1).zip(&zone.patches.chunks).zip(firsts);
            for ((chunk, Chunk { patches, .. }), &first) in all {
                if regions.region_of_patch[first as usize..][..usize::from(*patches)]
                    .iter()
                    .any(|&region| wanted(region))
                {
                    let low = (zone.corner + chunk * 64).as_dvec2();
                    chunks.push((
                        point.distance(point.clamp(low, low + 64.0)) * self.cells.side,
                        index,
                        chunk,
                    ));
                }
            }
        }
        chunks.sort_by(|a, b| a.0.total_cmp(&b.0));

        let mut best = (f64::INFINITY, None);
        for (least, zone, chunk) in chunks {
            if least > best.0 {
                break;
            }
            let sheet = &self.all()[zone as usize];
            for y in chunk.y * 64..chunk.y * 64 + 64 {
                let word = sheet.free.rows.free.word(chunk.x, y);
                let ends = cells_of(word & !(word >> 1), chunk.x, y);
                for (start, end) in cells_of(run_starts(word), chunk.x, y).zip(ends) {
                    let cell = Cell {
                        zone,
                        at: point.floor().as_ivec2().clamp(sheet.corner + start, sheet.corner + end),
                    };
                    let distance = self.middle(cell).distance(pos);
                    if distance < best.0 && wanted(self.region(cell)) {
                        best = (distance, Some(cell));
                    }
                }
            }
        }
        best.1
    }
}
