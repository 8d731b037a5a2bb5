//! A search's own copy of the free cells, which it can mark and block while other searches run.

use glam::{IVec2, Vec2Swizzles};
use rustc_hash::FxHashMap;

use super::cell::{Cell, Layer};
use super::jump_table::{ChunkBits, FreeCells};
use super::zone_set::{CellSet, Zones};
use crate::geometry::{BitGrid, cells_in_rect};

/// A search undoes its changes when it ends, so that the next search can reuse the copy.
pub struct WorkingCopy {
    pub(super) zones: Vec<FreeCells>,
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
                let copy = &mut self.zones[zone as usize];
                let original = &zones.all()[zone as usize].free;
                copy.rows.copy_chunk(&original.rows, chunk);
                copy.columns.copy_chunk(&original.columns, chunk.yx());
            }
        }
        self.revision = zones.revision;
    }

    #[inline]
    pub fn zone(&self, cell: Cell) -> &FreeCells {
        &self.zones[cell.zone as usize]
    }

    pub fn set_mark(&mut self, cell: Cell, is_marked: bool) {
        self.zones[cell.zone as usize].set_mark(cell.at, is_marked);
    }

    /// Blocks a mask's cells, or frees them again.
    pub fn toggle(&mut self, mask: &CellMask) {
        for (&(zone, chunk), bits) in mask.0.iter().filter(|(_, bits)| **bits != [0; 64]) {
            let zone = &mut self.zones[zone as usize];
            zone.rows.toggle(chunk, bits);
            zone.columns.toggle(chunk.yx(), &transposed(*bits));
        }
    }
}

impl CellSet for &WorkingCopy {
    #[inline]
    fn rows<'a>(&'a self, _: &'a Zones, zone: u32) -> &'a BitGrid {
        &self.zones[zone as usize].rows.free
    }

    #[inline]
    fn columns<'a>(&'a self, _: &'a Zones, zone: u32) -> Option<&'a BitGrid> {
        Some(&self.zones[zone as usize].columns.free)
    }
}

/// Free cells that one search is to treat as blocked, such as those under standing bots. By zone and chunk.
#[derive(Default)]
pub struct CellMask(FxHashMap<(u32, IVec2), ChunkBits>);

impl CellMask {
    /// Adds free cells in a rectangle. `is_wanted` is asked only about the center of each run along a row.
    pub fn add(&mut self, zones: &Zones, [low, high]: [IVec2; 2], is_wanted: impl Fn(Cell) -> bool) {
        for index in zones.overlapping(low, high) {
            let zone = &zones.all()[index as usize];
            let [first, last] = [low, high].map(|at| zone.clamp_to_local(at));
            for chunk in cells_in_rect(first >> 6, last >> 6) {
                let bits = self.0.entry((index, chunk)).or_insert([0; 64]);
                let start = chunk * 64;
                let [from, to] = [first, last].map(|at| (at - start).clamp(IVec2::ZERO, IVec2::splat(63)));
                let columns = u64::MAX << from.x & u64::MAX >> (63 - to.x);
                for y in from.y..=to.y {
                    for run in split_runs(zone.bits(Layer::Free).word(chunk.x, start.y + y) & columns) {
                        let x = run.trailing_zeros().midpoint(run.ilog2()) as i32;
                        let center = Cell { zone: index, at: zone.origin + start + IVec2::new(x, y) };
                        if run & !bits[y as usize] != 0 && is_wanted(center) {
                            bits[y as usize] |= run;
                        }
                    }
                }
            }
        }
    }

    pub fn remove(&mut self, zones: &Zones, cell: Cell) {
        let local = cell.at - zones.zone(cell).origin;
        if let Some(bits) = self.0.get_mut(&(cell.zone, local >> 6)) {
            bits[local.y as usize & 63] &= !(1 << (local.x & 63));
        }
    }
}

/// Each run of set bits, by itself.
fn split_runs(mut word: u64) -> impl Iterator<Item = u64> {
    std::iter::from_fn(move || {
        let run = word & !word.wrapping_add(word & word.wrapping_neg());
        word ^= run;
        (run != 0).then_some(run)
    })
}

/// Swaps the two quarters that are off the diagonal, and then the same within each quarter.
fn transposed(mut bits: ChunkBits) -> ChunkBits {
    for side in [32, 16, 8, 4, 2, 1] {
        let left_halves = u64::MAX / ((1 << side) + 1);
        for rows in bits.chunks_exact_mut(2 * side) {
            let (upper, lower) = rows.split_at_mut(side);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let differing = (*upper >> side ^ *lower) & left_halves;
                (*upper, *lower) = (*upper ^ differing << side, *lower ^ differing);
            }
        }
    }
    bits
}
