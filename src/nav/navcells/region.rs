//! Regions of connected floor.

use glam::IVec2;
use rustc_hash::FxHashSet;

use super::floors::FloorId;
use super::walking::Navcells;
use crate::geometry::Vec3;

/// A region is cut short at this many navcells.
const MAX_FLOORS: usize = 8_000_000;
/// Columns to a side that are tried when the largest region is looked for.
const SAMPLES_ACROSS: i32 = 64;

impl Navcells {
    /// The floors that can be walked to from the standing spots `seeds`, and back. With no seeds, the level's
    /// largest such region.
    pub fn region(&self, seeds: &[Vec3]) -> Vec<FloorId> {
        let mut seen = FxHashSet::default();
        if !seeds.is_empty() {
            return self.grow(seeds.iter().filter_map(|&seed| self.floors_near(seed).next()), &mut seen);
        }
        let size = self.floors.cells.size;
        let stride = (size / SAMPLES_ACROSS).max(IVec2::ONE);
        let rows = (0..size.y).step_by(stride.y as usize);
        let cells = rows.flat_map(|y| (0..size.x).step_by(stride.x as usize).map(move |x| IVec2::new(x, y)));
        let floors = cells.flat_map(|cell| self.floors.floors_in(cell));
        floors.map(|(id, _)| self.grow([id], &mut seen)).max_by_key(Vec::len).unwrap_or_default()
    }

    fn grow(&self, seeds: impl IntoIterator<Item = FloorId>, seen: &mut FxHashSet<FloorId>) -> Vec<FloorId> {
        let mut region: Vec<_> = seeds.into_iter().filter(|&id| seen.insert(id)).collect();
        let mut next = 0;
        while next < region.len() && seen.len() < MAX_FLOORS {
            region.extend(self.floors.neighbors(region[next]).filter(|&id| seen.insert(id)));
            next += 1;
        }
        region
    }
}
