//! One sector of one field: a target for each cell.

use glam::IVec2;

use super::boundary::{Boundary, Exit};
use super::integration::{AREA, BLOCK_SIDE, index};
use super::sectors::{SectorId, Sectors};
use super::sight::{LineOfSight, View};
use super::steer_target::{Raycaster, SteerTarget};
use super::steering;
use crate::nav::grid::Grid;
use crate::nav::grid::zones::{Cell, bounds_of};

pub struct SectorField {
    /// The last revision at which the field was known to be right.
    pub revision: u64,
    targets: Vec<SteerTarget>,
    /// For each cell, an index into `targets`.
    choices: [u16; AREA],
    /// The rectangle that the lines to the targets may cross.
    bounds: [IVec2; 2],
    pub boundary: Boundary,
}

impl SectorField {
    pub fn new(grid: &Grid, sectors: &Sectors, sector: SectorId, boundary: Boundary) -> Self {
        let costs = sectors.cost_field(&grid.zones, sector);
        let (targets, choices) = steering::choose(&Raycaster::new(grid), sector, &costs, &boundary);
        let target_cells = boundary.exits.iter().map(|exit| exit.target.point.cell().at);
        let bounds = bounds_of(target_cells.chain([sector.origin.at, sector.origin.at + BLOCK_SIDE - 1]));
        Self { revision: 0, targets, choices, bounds, boundary }
    }

    #[inline]
    pub fn target(&self, cell: Cell) -> &SteerTarget {
        &self.targets[usize::from(self.choices[index(cell.at)])]
    }

    /// A cell that does better by cheap ground than by going straight does not count as seeing the goal.
    pub fn sight(&self, cell: Cell) -> LineOfSight {
        let target = self.target(cell);
        let view = self.boundary.views.iter().find(|(goal, _)| goal.goal == target.goal);
        let sight = view.map_or(LineOfSight::Shadow, |(_, view)| view[index(cell.at)]);
        if sight == LineOfSight::Clear && !target.is_goal() { LineOfSight::Shadow } else { sight }
    }

    pub fn depends_on(&self, [low, high]: [IVec2; 2]) -> bool {
        self.bounds[0].cmple(high).all() && low.cmple(self.bounds[1]).all()
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + self.targets.capacity() * size_of::<SteerTarget>()
            + self.boundary.exits.capacity() * size_of::<Exit>()
            + self.boundary.views.len() * (size_of::<View>() + AREA)
    }
}
