//! What one sector's field takes from the rest of the field: its exits, and its view of the goals.

use glam::IVec2;

use super::integration::{AREA, BLOCK_SIDE, CostField, beside, index};
use super::sectors::SectorId;
use super::steer_target::{Raycaster, SteerTarget};
use crate::geometry::{CARDINALS, GridTraversal, SortByNumber};
use crate::nav::grid::zones::{Cell, GridPoint, Layer};

/// Only this many of the nearest goals are tested for line of sight.
const MAX_GOALS: usize = 4;

#[derive(PartialEq)]
pub struct Boundary {
    pub exits: Vec<Exit>,
    pub views: Vec<GoalView>,
}

/// A step out of a sector, or a goal in it.
#[derive(Clone, Copy, PartialEq)]
pub struct Exit {
    /// The index of the cell that the exit is taken from, and that cell's total by the exit.
    pub from: usize,
    pub total: f64,
    /// The cell that the exit leads to, which for a goal is the same cell; and that cell's target.
    pub cell: Cell,
    pub target: SteerTarget,
}

impl Exit {
    /// The lines from a node to its target may run on through the sector that the node leads out of. Every
    /// cell on those lines has to be an exit, or it would send bots back to the node.
    pub fn along(
        raycaster: &Raycaster,
        node: Cell,
        total: f64,
        target: SteerTarget,
        is_inside: impl Fn(Cell) -> bool,
    ) -> Vec<Self> {
        let mut exits = Vec::new();
        let start = raycaster.cost(node, &target);
        for origin in raycaster.ray_origins(node, target.point.at) {
            let mut here = node;
            for (at, _) in
                GridTraversal::new(origin.at, target.point.at).skip(1).take(2 * BLOCK_SIDE as usize)
            {
                let Some(next) = raycaster.zones.neighbor(Layer::Free, here, at - here.at) else { break };
                let total = (total - start + raycaster.cost(here, &target)).max(0.0);
                if is_inside(here) {
                    exits.push(Self { from: index(here.at), total, cell: next, target });
                }
                here = next;
            }
        }
        exits
    }

    pub fn best_from(exits: &[Self], index: usize) -> Option<&Self> {
        exits.iter().filter(|exit| exit.from == index).min_by(|a, b| a.total.total_cmp(&b.total))
    }
}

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
pub type GoalView = (SteerTarget, Box<[LineOfSight; AREA]>);

/// The line-of-sight pass: which cells of a sector see each goal, over unpainted ground.
pub fn find_views(
    raycaster: &Raycaster,
    sector: SectorId,
    costs: &CostField,
    mut goals: Vec<SteerTarget>,
) -> Vec<GoalView> {
    let center = (sector.origin.at + BLOCK_SIDE / 2).as_dvec2();
    goals.sort_by_number(|goal| goal.point.at.distance_squared(center));
    let views =
        goals.into_iter().take(MAX_GOALS).map(|goal| (goal, find_view(raycaster, sector, costs, goal.point)));
    views.filter(|(_, view)| view.iter().any(|&sight| sight != LineOfSight::Shadow)).collect()
}

/// Works outward from the goal. A cell behind two that see the goal sees it too, and needs no raycast.
fn find_view(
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
            // A cell that is right above or below the goal has no first step, and is behind nothing.
            let is_clear = |side| view[beside(here, side)] == LineOfSight::Clear;
            let is_behind_clear = at != goal.cell().at && raycaster.first_steps(cell, goal.at).all(is_clear);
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
