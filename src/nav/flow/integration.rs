//! The cheapest totals over the cells of one sector.

use std::f64::consts::SQRT_2;

use glam::IVec2;

use super::sectors::SIDE;
use crate::geometry::NEIGHBOURS;

/// A sector's block has a border of blocked cells round it, so that no step needs a bounds test.
const ROW: usize = SIDE as usize + 2;
pub const AREA: usize = ROW * ROW;
pub const INNER: std::ops::Range<usize> = ROW + 1..AREA - ROW - 1;

/// Where a cell of a block is in its arrays.
#[inline]
pub fn index(at: IVec2) -> usize {
    let own = (at & (SIDE - 1)).as_usizevec2() + 1;
    own.y * ROW + own.x
}

/// The reverse, from the block's first cell.
pub fn offset(index: usize) -> IVec2 {
    IVec2::new((index % ROW) as i32, (index / ROW) as i32) - 1
}

#[inline]
pub fn beside(index: usize, way: IVec2) -> usize {
    index.wrapping_add_signed(way.y as isize * ROW as isize + way.x as isize)
}

/// For each cell, what a unit of length from it costs. It is endless outside the sector.
pub struct Prices(pub [f64; AREA]);

pub type Totals = [f64; AREA];

impl Prices {
    pub fn is_open(&self, index: usize) -> bool {
        self.0[index] < f64::INFINITY
    }

    /// The price of all its cells, if they have but one.
    pub fn only(&self) -> Option<f64> {
        let first = *self.0.iter().find(|price| price.is_finite())?;
        self.0
            .iter()
            .fold(true, |all, &price| all & (price == first || price == f64::INFINITY))
            .then_some(first)
    }

    /// Sweeps each way in turn until nothing improves. On so few cells that beats a heap.
    pub fn integrate(&self, seeds: impl IntoIterator<Item = (usize, f64)>) -> Totals {
        let mut totals = [f64::INFINITY; AREA];
        seeds.into_iter().for_each(|(index, total)| totals[index] = total.min(totals[index]));
        self.sweep::<-1>(&mut totals, INNER);
        while self.sweep::<1>(&mut totals, INNER.rev()) && self.sweep::<-1>(&mut totals, INNER) {}
        totals
    }

    /// Takes each cell's total from the four neighbours that came before it. Says whether any fell.
    fn sweep<const BACK: i32>(&self, totals: &mut Totals, order: impl Iterator<Item = usize>) -> bool {
        // `f64::min` minds NaN, which makes it several times slower.
        let least = |a: f64, b: f64| if a < b { a } else { b };
        let mut has_fallen = false;
        for index in order {
            let [behind, ahead, over] =
                [(BACK, 0), (-BACK, 0), (0, BACK)].map(|way| beside(index, way.into()));
            let slant = |side: usize| totals[over + side - index] + self.diagonal(index, side, over);
            let diagonal = least(slant(behind), slant(ahead));
            let from_over = least(totals[over] + self.0[index], diagonal);
            let total = least(totals[behind] + self.0[index], least(from_over, totals[index]));
            has_fallen |= total < totals[index];
            totals[index] = total;
        }
        has_fallen
    }

    /// A diagonal step brushes the two cells beside it, so it pays the price of the dearest.
    #[inline]
    fn diagonal(&self, from: usize, a: usize, b: usize) -> f64 {
        let most = |a: f64, b: f64| if a > b { a } else { b };
        SQRT_2 * most(most(self.0[from], self.0[a]), self.0[b])
    }

    /// The neighbour from which a cell got its total. `None` for one that was seeded with it.
    pub fn downhill(&self, totals: &Totals, index: usize) -> Option<usize> {
        let gives = |way: IVec2| {
            let [a, b] = [way.with_x(0), way.with_y(0)].map(|side| beside(index, side));
            let step = if way.x * way.y == 0 { self.0[index] } else { self.diagonal(index, a, b) };
            totals[beside(index, way)] + step <= totals[index] && totals[beside(index, way)] < totals[index]
        };
        NEIGHBOURS.into_iter().find(|&way| gives(way)).map(|way| beside(index, way))
    }
}
