//! A search's own copy of the free cells, which it can mark and block while other searches run.

use glam::Vec2Swizzles;

use super::cover::{Cover, transposed};
use super::zone::FreeCells;
use super::{Cell, CellSet, Zones};
use crate::geometry::Bits;

/// A search undoes its changes when it ends, so that the next search can reuse the copy.
pub struct WorkingCopy {
    zones: Vec<FreeCells>,
    /// The revision of the [`Zones`] that this is a copy of.
    revision: u64,
}

impl WorkingCopy {
    pub fn new(zones: &Zones) -> Self {
        Self { zones: zones.all().iter().map(|zone| zone.free.clone()).collect(), revision: zones.revision }
    }

    /// Copies the chunks that obstructions have changed since the last update.
    pub fn update(&mut self, zones: &Zones) {
        if self.revision == zones.revision {
            return;
        }
        for (&(zone, chunk), &revision) in &zones.chunk_revisions {
            if revision > self.revision {
                self.zones[zone as usize].copy_chunk(&zones.all()[zone as usize].free, chunk);
            }
        }
        self.revision = zones.revision;
    }

    #[inline]
    pub fn zone(&self, cell: Cell) -> &FreeCells {
        &self.zones[cell.zone as usize]
    }

    /// Sets whether a search stops at a cell to look all round. Gives what it was.
    pub fn set_mark(&mut self, cell: Cell, marked: bool) -> bool {
        self.zones[cell.zone as usize].set_mark(cell.at, marked)
    }

    /// Blocks a cover's cells, or frees them again.
    pub fn toggle(&mut self, cover: &Cover) {
        for (&(zone, chunk), block) in cover.0.iter().filter(|(_, block)| **block != [0; 64]) {
            let zone = &mut self.zones[zone as usize];
            zone.rows.toggle(chunk, block);
            zone.columns.toggle(chunk.yx(), &transposed(*block));
        }
    }

    #[cfg(test)]
    pub fn matches(&self, zones: &Zones) -> bool {
        self.zones.iter().eq(zones.all().iter().map(|zone| &zone.free))
    }
}

impl CellSet for &WorkingCopy {
    #[inline]
    fn rows<'a>(&'a self, _: &'a Zones, zone: u32) -> &'a Bits {
        &self.zones[zone as usize].rows.free
    }

    #[inline]
    fn columns<'a>(&'a self, _: &'a Zones, zone: u32) -> Option<&'a Bits> {
        Some(&self.zones[zone as usize].columns.free)
    }
}
