//! A sector's entrances, and what it costs to cross the sector from each to each other.

use std::array::from_fn;
use std::f64::consts::SQRT_2;

use super::integration::{AREA, CostField, INNER, beside};

/// This many entrances are searched from at once, which the compiler does with vector instructions.
const BATCH_SIZE: usize = 16;
/// The costs of steps. Their ratio is so near to the square root of 2 that, within a sector, whole numbers
/// choose the same paths. They share no factor, so a total tells how many steps of each kind it has.
const STRAIGHT: i16 = 70;
const DIAGONAL: i16 = 99;
/// The inverse of `DIAGONAL` modulo `STRAIGHT`.
const INVERSE: u32 = 29;

type Batch = [i16; BATCH_SIZE];

/// A portal node. Ids depend on the order in which blocks were first visited, so they never break a tie.
pub type NodeId = u32;

/// How a portal node joins one of its sectors. The node's cell may lie just outside the sector.
pub struct Entrance {
    pub node: NodeId,
    /// The sector's cells that are at most one step from the node, each with the length of that step.
    pub steps: Vec<(usize, f64)>,
}

impl Entrance {
    pub fn seeds(&self, costs: &CostField, total: f64) -> impl Iterator<Item = (usize, f64)> {
        self.steps.iter().map(move |&(index, length)| (index, total + length * costs.0[index]))
    }

    /// The best cell to enter from the node, and the total by that cell. `unit_cost` is that of the node's
    /// cell.
    pub fn entry(&self, total_at: impl Fn(usize) -> f64, unit_cost: f64) -> (usize, f64) {
        let entries = self.steps.iter().map(|&(index, length)| (index, total_at(index) + length * unit_cost));
        entries.fold((0, f64::INFINITY), |best, entry| if entry.1 < best.1 { entry } else { best })
    }
}

/// For each entrance, the cost to it from every entrance. `node_costs` are the unit costs of the nodes'
/// cells.
pub fn costs_between(costs: &CostField, entrances: &[Entrance], node_costs: &[f64]) -> Vec<Vec<f64>> {
    let entries = |total_at: &dyn Fn(usize) -> f64| -> Vec<_> {
        entrances
            .iter()
            .zip(node_costs)
            .map(|(entrance, &node_cost)| entrance.entry(total_at, node_cost).1)
            .collect()
    };
    let Some(unit_cost) = costs.uniform_cost() else {
        let row = |to: &Entrance| {
            let totals = costs.integrate(to.seeds(costs, 0.0));
            entries(&|index| totals[index])
        };
        return entrances.iter().map(row).collect();
    };
    let mut rows = Vec::with_capacity(entrances.len());
    for batch in entrances.chunks(BATCH_SIZE) {
        let mut totals = [[i16::MAX; BATCH_SIZE]; AREA];
        for (lane, entrance) in batch.iter().enumerate() {
            for &(index, length) in &entrance.steps {
                totals[index][lane] = (length * f64::from(STRAIGHT) + 0.5) as i16;
            }
        }
        sweep::<-1>(costs, &mut totals, INNER);
        while sweep::<1>(costs, &mut totals, INNER.rev()) && sweep::<-1>(costs, &mut totals, INNER) {}
        rows.extend(
            (0..batch.len()).map(|lane| entries(&|index| decode_length(totals[index][lane]) * unit_cost)),
        );
    }
    rows
}

fn decode_length(total: i16) -> f64 {
    let diagonals = (total as u32 * INVERSE % STRAIGHT as u32) as i16;
    f64::from((total - diagonals * DIAGONAL) / STRAIGHT) + f64::from(diagonals) * SQRT_2
}

/// The same sweep as in [`CostField::integrate`], for a batch of totals.
fn sweep<const BACK: i32>(
    costs: &CostField,
    totals: &mut [Batch; AREA],
    order: impl Iterator<Item = usize>,
) -> bool {
    let relaxed = |own: Batch, other: &Batch, step: i16| -> Batch {
        from_fn(|lane| own[lane].min(other[lane].saturating_add(step)))
    };
    let mut changes = [0; BATCH_SIZE];
    for index in order.filter(|&index| costs.is_open(index)) {
        let [behind, ahead, over] = [(BACK, 0), (-BACK, 0), (0, BACK)].map(|step| beside(index, step.into()));
        let mut own = relaxed(totals[index], &totals[over], STRAIGHT);
        for side in [behind, ahead] {
            if costs.is_open(side) && costs.is_open(over) {
                own = relaxed(own, &totals[over + side - index], DIAGONAL);
            }
        }
        own = relaxed(own, &totals[behind], STRAIGHT);
        changes = from_fn(|lane| changes[lane] | own[lane] ^ totals[index][lane]);
        totals[index] = own;
    }
    changes != [0; BATCH_SIZE]
}
