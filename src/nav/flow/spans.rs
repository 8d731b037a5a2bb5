//! What it costs to cross a sector from each of its gates to each other.

use std::array::from_fn;
use std::f64::consts::SQRT_2;

use super::integration::{AREA, INNER, Prices, beside};
use super::sectors::Port;

/// So many gates are searched from at once, which the compiler does with vector instructions.
const LANES: usize = 16;
/// Their ratio is so near to the square root of 2 that, within a sector, whole numbers choose the
/// same ways. They share no factor, so a total tells how many steps of each kind it has.
const STRAIGHT: i16 = 70;
const DIAGONAL: i16 = 99;
/// Times `DIAGONAL`, this leaves 1 over a multiple of `STRAIGHT`.
const INVERSE: u32 = 29;

type Lanes = [i16; LANES];

/// For each port, the total to it from every port. `tolls` are the prices of their gates' own cells.
pub fn between(prices: &Prices, ports: &[Port], tolls: &[f64]) -> Vec<Vec<f64>> {
    let entries = |total_at: &dyn Fn(usize) -> f64| -> Vec<_> {
        ports.iter().zip(tolls).map(|(port, &toll)| port.entry(total_at, toll).1).collect()
    };
    let Some(price) = prices.only() else {
        let row = |to: &Port| {
            let totals = prices.integrate(to.seeds(prices, 0.0));
            entries(&|index| totals[index])
        };
        return ports.iter().map(row).collect();
    };
    let mut rows = Vec::with_capacity(ports.len());
    for batch in ports.chunks(LANES) {
        let mut totals = [[i16::MAX; LANES]; AREA];
        for (lane, port) in batch.iter().enumerate() {
            port.steps.iter().for_each(|&(index, length)| {
                totals[index][lane] = (length * f64::from(STRAIGHT) + 0.5) as i16
            });
        }
        sweep::<-1>(prices, &mut totals, INNER);
        while sweep::<1>(prices, &mut totals, INNER.rev()) && sweep::<-1>(prices, &mut totals, INNER) {}
        rows.extend((0..batch.len()).map(|lane| entries(&|index| length_of(totals[index][lane]) * price)));
    }
    rows
}

fn length_of(total: i16) -> f64 {
    let diagonals = (total as u32 * INVERSE % STRAIGHT as u32) as i16;
    f64::from((total - diagonals * DIAGONAL) / STRAIGHT) + f64::from(diagonals) * SQRT_2
}

/// As [`Prices::integrate`] sweeps.
fn sweep<const BACK: i32>(
    prices: &Prices,
    totals: &mut [Lanes; AREA],
    order: impl Iterator<Item = usize>,
) -> bool {
    let relaxed = |own: Lanes, other: &Lanes, step: i16| -> Lanes {
        from_fn(|lane| own[lane].min(other[lane].saturating_add(step)))
    };
    let mut changes = [0; LANES];
    for index in order.filter(|&index| prices.is_open(index)) {
        let [behind, ahead, over] = [(BACK, 0), (-BACK, 0), (0, BACK)].map(|way| beside(index, way.into()));
        let mut own = relaxed(totals[index], &totals[over], STRAIGHT);
        for side in [behind, ahead] {
            if prices.is_open(side) && prices.is_open(over) {
                own = relaxed(own, &totals[over + side - index], DIAGONAL);
            }
        }
        own = relaxed(own, &totals[behind], STRAIGHT);
        changes = from_fn(|lane| changes[lane] | own[lane] ^ totals[index][lane]);
        totals[index] = own;
    }
    changes != [0; LANES]
}
