//! Integration: the cheapest total cost from each cell of one sector to some seed cells.

use std::f64::consts::SQRT_2;

use glam::IVec2;

use crate::geometry::NEIGHBORS;

/// Cells to the side of a block. Each zone is cut into blocks, and a sector is a connected part of one.
pub const BLOCK_SIDE: i32 = 16;
/// A block's arrays have a border of blocked cells, so that no step needs a bounds test.
const ROW: usize = BLOCK_SIDE as usize + 2;
pub const AREA: usize = ROW * ROW;
pub const INNER: std::ops::Range<usize> = ROW + 1..AREA - ROW - 1;

/// The index of a cell in its block's arrays.
#[inline]
pub fn index(at: IVec2) -> usize {
    let local = (at & (BLOCK_SIDE - 1)).as_usizevec2() + 1;
    local.y * ROW + local.x
}

/// The offset of an index's cell from the block's first cell.
pub fn offset(index: usize) -> IVec2 {
    IVec2::new((index % ROW) as i32, (index / ROW) as i32) - 1
}

#[inline]
pub fn beside(index: usize, direction: IVec2) -> usize {
    index.wrapping_add_signed(direction.y as isize * ROW as isize + direction.x as isize)
}

/// For each cell of a block, what a unit of length from it costs. Infinite outside the sector.
pub struct CostField(pub [f64; AREA]);

pub type IntegrationField = [f64; AREA];

impl CostField {
    pub fn is_open(&self, index: usize) -> bool {
        self.0[index] < f64::INFINITY
    }

    /// The cost of every cell of the sector, if they are all the same.
    pub fn uniform_cost(&self) -> Option<f64> {
        let first = *self.0.iter().find(|unit_cost| unit_cost.is_finite())?;
        // Unlike `all`, this has no early exit, so it vectorizes.
        let mut is_uniform = true;
        for &unit_cost in &self.0 {
            is_uniform &= unit_cost == first || unit_cost == f64::INFINITY;
        }
        is_uniform.then_some(first)
    }

    /// Sweeps each way in turn until nothing improves. On so few cells that beats a heap.
    pub fn integrate(&self, seeds: impl IntoIterator<Item = (usize, f64)>) -> IntegrationField {
        let mut totals = [f64::INFINITY; AREA];
        for (index, total) in seeds {
            totals[index] = total.min(totals[index]);
        }
        self.sweep::<-1>(&mut totals, INNER);
        while self.sweep::<1>(&mut totals, INNER.rev()) && self.sweep::<-1>(&mut totals, INNER) {}
        totals
    }

    /// Takes each cell's total from the four neighbours that came before it. Returns whether any total fell.
    fn sweep<const BACK: i32>(
        &self,
        totals: &mut IntegrationField,
        order: impl Iterator<Item = usize>,
    ) -> bool {
        // `f64::min` handles NaN, which makes it several times slower.
        let min = |a: f64, b: f64| if a < b { a } else { b };
        let mut has_fallen = false;
        for index in order {
            let [behind, ahead, over] =
                [(BACK, 0), (-BACK, 0), (0, BACK)].map(|direction| beside(index, direction.into()));
            let via_diagonal = |side: usize| totals[over + side - index] + self.diagonal(index, side, over);
            let diagonal = min(via_diagonal(behind), via_diagonal(ahead));
            let from_over = min(totals[over] + self.0[index], diagonal);
            let total = min(totals[behind] + self.0[index], min(from_over, totals[index]));
            has_fallen |= total < totals[index];
            totals[index] = total;
        }
        has_fallen
    }

    /// A diagonal step brushes the two cells beside it, so it pays the highest of the three costs.
    #[inline]
    fn diagonal(&self, from: usize, a: usize, b: usize) -> f64 {
        let max = |a: f64, b: f64| if a > b { a } else { b };
        SQRT_2 * max(max(self.0[from], self.0[a]), self.0[b])
    }

    /// The neighbour from which a cell got its total. `None` for a cell that was seeded with its total.
    pub fn downhill(&self, totals: &IntegrationField, index: usize) -> Option<usize> {
        for direction in NEIGHBORS {
            let [a, b] = [direction.with_x(0), direction.with_y(0)].map(|side| beside(index, side));
            let step =
                if direction.x * direction.y == 0 { self.0[index] } else { self.diagonal(index, a, b) };
            let next = beside(index, direction);
            if totals[next] + step <= totals[index] && totals[next] < totals[index] {
                return Some(next);
            }
        }
        None
    }
}
