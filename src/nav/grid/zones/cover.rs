//! Cells that are blocked for the length of one search, as those under standing bots are.

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::{Cell, Zones};
use crate::geometry::between;

/// A word for each row of a chunk.
pub(super) type Block = [u64; 64];

/// Free cells, by zone and chunk.
#[derive(Default)]
pub struct Cover(pub(super) FxHashMap<(u32, IVec2), Block>);

impl Cover {
    /// Adds the free cells in a rectangle that are `wanted`. The middle one of each run along a row speaks for the rest.
    pub fn add(&mut self, zones: &Zones, [low, high]: [IVec2; 2], wanted: impl Fn(Cell) -> bool) {
        for index in zones.reaching(low, high) {
            let zone = &zones.all()[index as usize];
            let [first, last] = [low, high].map(|at| zone.nearest_own(at));
            for chunk in between(first >> 6, last >> 6) {
                let (origin, block) = (chunk * 64, self.0.entry((index, chunk)).or_insert([0; 64]));
                let [from, to] = [first, last].map(|own| (own - origin).clamp(IVec2::ZERO, IVec2::splat(63)));
                let span = u64::MAX << from.x & u64::MAX >> (63 - to.x);
                for y in from.y..=to.y {
                    for run in runs_of(zone.free.rows.free.word(chunk.x, origin.y + y) & span) {
                        let x = run.trailing_zeros().midpoint(run.ilog2()) as i32;
                        let is_new = run & !block[y as usize] != 0;
                        if is_new && wanted(Cell { zone: index, at: zone.corner + origin + IVec2::new(x, y) })
                        {
                            block[y as usize] |= run;
                        }
                    }
                }
            }
        }
    }

    pub fn remove(&mut self, zones: &Zones, cell: Cell) {
        let own = cell.at - zones.zone(cell).corner;
        if let Some(block) = self.0.get_mut(&(cell.zone, own >> 6)) {
            block[own.y as usize & 63] &= !(1 << (own.x & 63));
        }
    }
}

/// Each run of set bits, by itself.
fn runs_of(mut word: u64) -> impl Iterator<Item = u64> {
    std::iter::from_fn(move || {
        let run = word & !word.wrapping_add(word & word.wrapping_neg());
        word ^= run;
        (run != 0).then_some(run)
    })
}

/// Swaps the two quarters that are off the diagonal, and then the same within each quarter.
pub(super) fn transposed(mut block: Block) -> Block {
    for side in [32, 16, 8, 4, 2, 1] {
        let left_halves = u64::MAX / ((1 << side) + 1);
        for rows in block.chunks_exact_mut(2 * side) {
            let (upper, lower) = rows.split_at_mut(side);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let differing = (*upper >> side ^ *lower) & left_halves;
                (*upper, *lower) = (*upper ^ differing << side, *lower ^ differing);
            }
        }
    }
    block
}
