//! The line-of-sight pass: which cells of a sector see a goal, over unpainted ground.

use glam::IVec2;

use super::integration::{AREA, BLOCK_SIDE, CostField, beside, index};
use super::sectors::SectorId;
use super::steer_target::{Raycaster, SteerTarget};
use crate::geometry::CARDINALS;
use crate::nav::grid::zones::{Cell, GridPoint};

/// Only this many of the nearest goals are tested for line of sight.
const MAX_GOALS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LineOfSight {
    Shadow,
    /// On the edge of a shadow: only part of the cell sees the goal, or only a neighbour does.
    Edge,
    Clear,
}

impl LineOfSight {
    pub fn name(self) -> &'static str {
        match self {
            Self::Shadow => "shadow",
            Self::Edge => "edge",
            Self::Clear => "clear",
        }
    }
}

/// A goal, and how each cell sees it.
pub type View = (SteerTarget, Box<[LineOfSight; AREA]>);

pub fn views_of(
    raycaster: &Raycaster,
    sector: SectorId,
    costs: &CostField,
    mut goals: Vec<SteerTarget>,
) -> Vec<View> {
    let center = (sector.origin.at + BLOCK_SIDE / 2).as_dvec2();
    goals.sort_by_key(|goal| goal.point.at.distance_squared(center).to_bits());
    let views =
        goals.into_iter().take(MAX_GOALS).map(|goal| (goal, view_of(raycaster, sector, costs, goal.point)));
    views.filter(|(_, view)| view.iter().any(|&sight| sight != LineOfSight::Shadow)).collect()
}

/// Works outward from the goal. A cell behind two that see the goal sees it too, and needs no raycast.
fn view_of(
    raycaster: &Raycaster,
    sector: SectorId,
    costs: &CostField,
    goal: GridPoint,
) -> Box<[LineOfSight; AREA]> {
    let mut view = Box::new([LineOfSight::Shadow; AREA]);
    let first = sector.origin.at;
    let nearest = goal.cell().at.clamp(first, first + BLOCK_SIDE - 1);
    let outward =
        |axis: usize| (nearest[axis]..first[axis] + BLOCK_SIDE).chain((first[axis]..nearest[axis]).rev());
    for at in outward(1).flat_map(|y| outward(0).map(move |x| IVec2::new(x, y))) {
        let here = index(at);
        let cell = sector.cell(here);
        if cell == goal.cell() && costs.is_open(here) {
            view[here] = LineOfSight::Clear;
        } else if costs.0[here] == 1.0 {
            let is_behind_clear = raycaster
                .first_steps(cell, goal.at)
                .all(|side| view[beside(here, side)] == LineOfSight::Clear);
            view[here] = if is_behind_clear { LineOfSight::Clear } else { cast(raycaster, cell, goal) };
        }
    }
    for here in (0..AREA).filter(|&here| costs.is_open(here)) {
        if view[here] == LineOfSight::Shadow
            && CARDINALS.iter().any(|&side| view[beside(here, side)] == LineOfSight::Clear)
        {
            view[here] = LineOfSight::Edge;
        }
    }
    view
}

fn cast(raycaster: &Raycaster, cell: Cell, goal: GridPoint) -> LineOfSight {
    let rays = raycaster
        .rays(cell, goal)
        .map(|is_clear| if is_clear { LineOfSight::Clear } else { LineOfSight::Shadow });
    rays.reduce(|a, b| if a == b { a } else { LineOfSight::Edge }).unwrap_or(LineOfSight::Clear)
}
