//! Which free cells are connected, known without a search. A region is the union of the chunks'
//! components that touch each other or are joined by seams.

use glam::IVec2;
use petgraph::unionfind::UnionFind;

use super::cell::{Cell, Layer, Seam};
use super::zone::Zone;
use crate::geometry::cells_in_rect;

pub struct Regions {
    /// By zone and chunk, the level-wide id of the chunk's first component.
    first_ids: Vec<Vec<u32>>,
    region_of_component: Vec<u32>,
}

impl Regions {
    pub fn new(zones: &[Zone], seams: &[Seam]) -> Self {
        let mut first_ids = vec![Vec::new(); zones.len()];
        let mut count = 0;
        for (zone, first_ids) in zones.iter().zip(&mut first_ids) {
            for chunk in &zone.components.chunks {
                first_ids.push(count);
                count += u32::from(chunk.count);
            }
        }
        let mut joined = UnionFind::new(count as usize);
        for (zone, first_ids) in zones.iter().zip(&first_ids) {
            for (index, chunk) in zone.components.chunks.iter().enumerate() {
                let next_chunks = [index + 1, index + zone.components.size.x as usize];
                for (touching, next) in chunk.touching.iter().zip(next_chunks) {
                    for &(own, other) in touching {
                        joined.union(first_ids[index] + u32::from(own), first_ids[next] + u32::from(other));
                    }
                }
            }
        }
        let regions = Self { first_ids, region_of_component: Vec::new() };
        for seam in seams {
            if seam.iter().all(|cell| zones[cell.zone as usize].has(Layer::Free, cell.at)) {
                joined.union(regions.component_id(zones, seam[0]), regions.component_id(zones, seam[1]));
            }
        }
        Self { region_of_component: joined.into_labeling(), ..regions }
    }

    /// The region of a free cell.
    pub fn of(&self, zones: &[Zone], cell: Cell) -> u32 {
        self.region_of_component[self.component_id(zones, cell) as usize]
    }

    /// Each zone and chunk that has a cell whose region `is_wanted`.
    pub fn chunks_in(&self, zones: &[Zone], is_wanted: impl Fn(u32) -> bool) -> Vec<(u32, IVec2)> {
        let mut found = Vec::new();
        for ((index, zone), first_ids) in (0..).zip(zones).zip(&self.first_ids) {
            let chunks = cells_in_rect(IVec2::ZERO, zone.components.size - 1).zip(&zone.components.chunks);
            for ((at, chunk), &first) in chunks.zip(first_ids) {
                let regions = &self.region_of_component[first as usize..][..usize::from(chunk.count)];
                if regions.iter().any(|&region| is_wanted(region)) {
                    found.push((index, at));
                }
            }
        }
        found
    }

    fn component_id(&self, zones: &[Zone], cell: Cell) -> u32 {
        let zone = &zones[cell.zone as usize];
        let local = cell.at - zone.origin;
        self.first_ids[cell.zone as usize][zone.components.index(local >> 6)]
            + u32::from(zone.components.component(zone.bits(Layer::Free), local))
    }
}
