//! One sector of one field: a beacon for each cell.

use glam::IVec2;

use super::beacon::{Beacon, Lookout};
use super::integration::{AREA, index};
use super::sectors::{SIDE, SectorId, Sectors};
use super::sight::{Sight, View};
use super::steering;
use crate::geometry::CellWalk;
use crate::nav::grid::Pathfinder;
use crate::nav::grid::zones::{Cell, Layer};

/// A way out of a sector, or a goal in it.
#[derive(Clone, Copy, PartialEq)]
pub struct Exit {
    /// The sector's cell that it is taken from, and that cell's total by it.
    pub from: usize,
    pub total: f64,
    /// The cell that it leads to, which for a goal is the same; and the beacon beyond.
    pub cell: Cell,
    pub beacon: Beacon,
}

impl Exit {
    /// The lines from a gate to its beacon may run on through the sector that it leaves. Every cell
    /// on them is a way out, or it would send bots back to the gate.
    pub fn along(
        lookout: &Lookout,
        gate: Cell,
        total: f64,
        beacon: Beacon,
        is_own: impl Fn(Cell) -> bool,
    ) -> Vec<Self> {
        let (mut exits, start) = (Vec::new(), lookout.cost(gate, &beacon));
        for eye in lookout.eyes(gate, beacon.at.at) {
            let mut here = gate;
            for (at, _) in CellWalk::new(eye.at, beacon.at.at).skip(1).take(2 * SIDE as usize) {
                let Some(next) = lookout.zones.neighbour(Layer::Free, here, at - here.at) else { break };
                let total = (total - start + lookout.cost(here, &beacon)).max(0.0);
                exits.extend(is_own(here).then(|| Self { from: index(here.at), total, cell: next, beacon }));
                here = next;
            }
        }
        exits
    }

    pub fn best_from(exits: &[Self], index: usize) -> Option<&Self> {
        exits.iter().filter(|exit| exit.from == index).min_by(|a, b| a.total.total_cmp(&b.total))
    }
}

/// What a sheet takes from the rest of its field.
#[derive(PartialEq)]
pub struct Edge {
    pub exits: Vec<Exit>,
    pub sight: Vec<View>,
}

pub struct Sheet {
    /// The last in which it was known to be right.
    pub era: u64,
    beacons: Vec<Beacon>,
    choices: [u16; AREA],
    /// The cells that its lines may cross.
    reach: [IVec2; 2],
    pub edge: Edge,
}

impl Sheet {
    pub fn new(grid: &Pathfinder, sectors: &Sectors, sector: SectorId, edge: Edge) -> Self {
        let (beacons, choices) =
            steering::choose(&Lookout::new(grid), sector, &sectors.prices(&grid.zones, sector), &edge);
        let widen = |[low, high]: [IVec2; 2], at: IVec2| [low.min(at), high.max(at)];
        let lit = edge.exits.iter().map(|exit| exit.beacon.at.cell().at);
        let reach = lit.fold([sector.corner.at, sector.corner.at + SIDE - 1], widen);
        Self { era: 0, beacons, choices, reach, edge }
    }

    #[inline]
    pub fn beacon(&self, cell: Cell) -> &Beacon {
        &self.beacons[usize::from(self.choices[index(cell.at)])]
    }

    /// A cell that does better by cheap ground than by going straight does not count as seeing the goal.
    pub fn sight(&self, cell: Cell) -> Sight {
        let beacon = self.beacon(cell);
        match self.edge.sight.iter().find(|(goal, _)| goal.goal == beacon.goal) {
            Some((_, view)) if beacon.is_goal() || view[index(cell.at)] == Sight::Edge => {
                view[index(cell.at)]
            }
            _ => Sight::Shadow,
        }
    }

    pub fn depends_on(&self, [low, high]: [IVec2; 2]) -> bool {
        self.reach[0].cmple(high).all() && low.cmple(self.reach[1]).all()
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + self.beacons.capacity() * size_of::<Beacon>()
            + self.edge.exits.capacity() * size_of::<Exit>()
            + self.edge.sight.len() * (size_of::<View>() + AREA)
    }
}
