//! The line-of-sight pass: which cells of a sector see a goal, over unpainted ground.

use glam::IVec2;

use super::integration::{AREA, CostField, SIDE, beside, index};
use super::sectors::SectorId;
use super::steer_target::{Beacon, Raycaster};
use crate::geometry::SIDES;
use crate::nav::grid::zones::{Cell, Station};

/// Only this many of the nearest goals are tested for line of sight.
const MAX_GOALS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sight {
    Shadow,
    /// On the edge of a shadow: only part of the cell sees the goal, or only a neighbour does.
    Edge,
    Clear,
}

impl Sight {
    pub fn name(self) -> &'static str {
        match self {
            Self::Shadow => "shadow",
            Self::Edge => "edge",
            Self::Clear => "clear",
        }
    }
}

/// A goal, and how each cell sees it.
pub type View = (Beacon, Box<[Sight; AREA]>);

pub fn views_of(
    raycaster: &Raycaster,
    sector: SectorId,
    costs: &CostField,
    mut goals: Vec<Beacon>,
) -> Vec<View> {
    let center = (sector.origin.at + SIDE / 2).as_dvec2();
    goals.sort_by_key(|goal| goal.at.at.distance_squared(center).to_bits());
    let views =
        goals.into_iter().take(MAX_GOALS).map(|goal| (goal, view_of(raycaster, sector, costs, goal.at)));
    views.filter(|(_, view)| view.iter().any(|&sight| sight != Sight::Shadow)).collect()
}

/// Works outward from the goal. A cell behind two that see the goal sees it too, and needs no raycast.
fn view_of(raycaster: &Raycaster, sector: SectorId, costs: &CostField, goal: Station) -> Box<[Sight; AREA]> {
    let mut view = Box::new([Sight::Shadow; AREA]);
    let first = sector.origin.at;
    let nearest = goal.cell().at.clamp(first, first + SIDE - 1);
    let outward = |axis: usize| (nearest[axis]..first[axis] + SIDE).chain((first[axis]..nearest[axis]).rev());
    for at in outward(1).flat_map(|y| outward(0).map(move |x| IVec2::new(x, y))) {
        let here = index(at);
        let cell = sector.cell(here);
        if cell == goal.cell() && costs.is_open(here) {
            view[here] = Sight::Clear;
        } else if costs.0[here] == 1.0 {
            let is_behind_clear =
                raycaster.first_steps(cell, goal.at).all(|side| view[beside(here, side)] == Sight::Clear);
            view[here] = if is_behind_clear { Sight::Clear } else { cast(raycaster, cell, goal) };
        }
    }
    for here in (0..AREA).filter(|&here| costs.is_open(here)) {
        if view[here] == Sight::Shadow && SIDES.iter().any(|&side| view[beside(here, side)] == Sight::Clear) {
            view[here] = Sight::Edge;
        }
    }
    view
}

fn cast(raycaster: &Raycaster, cell: Cell, goal: Station) -> Sight {
    let rays = raycaster.rays(cell, goal).map(|is_clear| if is_clear { Sight::Clear } else { Sight::Shadow });
    rays.reduce(|a, b| if a == b { a } else { Sight::Edge }).unwrap_or(Sight::Clear)
}
