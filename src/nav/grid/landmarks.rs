//! Landmarks: the distance of each cell from a few far-apart cells. Two cells are at least as far apart as
//! their distances from a landmark differ, which among walls is a far better estimate than a straight line.
//!
//! Distances ignore obstructions. Those only make ways longer, so the estimate holds whatever is built.

use glam::IVec2;

use super::zones::{DIAGONAL, Layer, Zone};
use crate::geometry::NEIGHBORS;

const COUNT: usize = 8;
/// A zone gets no landmarks if its rectangle has more cells than this, since they take 16 bytes for each.
const MAX_AREA: usize = 1 << 20;
/// Nor if it has more navcells than this, over which the searches would take more than a tenth of a second.
const MAX_NAVCELLS: usize = 1 << 17;
/// The lengths of a straight step and a diagonal one.
const STEPS: [u32; 2] = [12, 17];
/// The cost of one unit of those lengths. It makes neither step dearer than it is, which keeps estimates low.
const UNIT: u64 = DIAGONAL / STEPS[1] as u64;
/// More than the longest step, so that a step never leads back to the bucket that is being emptied.
const BUCKETS: usize = 32;

pub type Distances = [u16; COUNT];

/// By [`Zone::index`]. Each connected part of the zone has landmarks of its own.
pub struct Landmarks(Vec<Distances>);

impl Landmarks {
    /// `None` if the zone is too large, or a way may lead out of it and back.
    pub fn new(zone: &Zone) -> Option<Self> {
        if zone.has_seams || zone.area() > MAX_AREA || zone.cells(Layer::All).nth(MAX_NAVCELLS).is_some() {
            return None;
        }
        let mut dijkstra = Dijkstra::new(zone);
        let mut distances = vec![[u16::MAX; COUNT]; zone.area()];
        for first in zone.cells(Layer::All).map(|at| zone.index(at)) {
            if distances[first][0] != u16::MAX {
                continue;
            }
            let mut landmark = first;
            for lane in 0..COUNT {
                // The next landmark is the cell that is farthest from all those so far.
                let mut farthest = 0;
                dijkstra.run(landmark, |index, distance| {
                    distances[index][lane] = distance.min(u32::from(u16::MAX) - 1) as u16;
                    let to_nearest = distances[index].into_iter().fold(u16::MAX, u16::min);
                    if to_nearest > farthest {
                        farthest = to_nearest;
                        landmark = index;
                    }
                });
            }
        }
        Some(Self(distances))
    }

    #[inline]
    pub fn distances(&self, index: usize) -> &Distances {
        &self.0[index]
    }
}

/// The least that a walk between two connected cells can cost.
#[inline]
pub fn lower_bound(from: &Distances, to: &Distances) -> u64 {
    let differences: Distances = std::array::from_fn(|lane| from[lane].abs_diff(to[lane]));
    u64::from(differences.into_iter().fold(0, u16::max)) * UNIT
}

/// Dijkstra's search with Dial's buckets, over one zone's cells by their indices.
struct Dijkstra {
    /// For each cell, a bit for each of [`NEIGHBORS`] that it can step to.
    ways: Vec<u8>,
    offsets: [isize; 8],
    /// `u32::MAX` between runs.
    distances: Vec<u32>,
    buckets: [Vec<u32>; BUCKETS],
    visited: Vec<u32>,
}

impl Dijkstra {
    fn new(zone: &Zone) -> Self {
        let mut ways = vec![0; zone.area()];
        for at in zone.cells(Layer::All) {
            let has = NEIGHBORS.map(|step| zone.has(Layer::All, at + step));
            for side in 0..4 {
                let has_diagonal = has[side] && has[(side + 1) % 4] && has[side + 4];
                ways[zone.index(at)] |= u8::from(has[side]) << side | u8::from(has_diagonal) << (side + 4);
            }
        }
        let width = zone.index(zone.origin + IVec2::Y) as isize;
        let offsets = NEIGHBORS.map(|step| step.y as isize * width + step.x as isize);
        let distances = vec![u32::MAX; zone.area()];
        Self { ways, offsets, distances, buckets: Default::default(), visited: Vec::new() }
    }

    /// Calls `visit` with each cell that `start` leads to, and its distance.
    fn run(&mut self, start: usize, mut visit: impl FnMut(usize, u32)) {
        self.distances[start] = 0;
        self.buckets[0].push(start as u32);
        let mut distance = 0;
        let mut last_visit = 0;
        while distance <= last_visit + STEPS[1] {
            while let Some(index) = self.buckets[distance as usize % BUCKETS].pop() {
                if self.distances[index as usize] == distance {
                    last_visit = distance;
                    self.visited.push(index);
                    visit(index as usize, distance);
                    self.expand(index as usize, distance);
                }
            }
            distance += 1;
        }
        for index in self.visited.drain(..) {
            self.distances[index as usize] = u32::MAX;
        }
    }

    #[inline]
    fn expand(&mut self, index: usize, distance: u32) {
        let ways = self.ways[index];
        for way in (0..8).filter(|way| ways >> way & 1 == 1) {
            let next = index.wrapping_add_signed(self.offsets[way]);
            let total = distance + STEPS[way / 4];
            if total < self.distances[next] {
                self.distances[next] = total;
                self.buckets[total as usize % BUCKETS].push(next as u32);
            }
        }
    }
}
