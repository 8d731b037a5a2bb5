//! What one sector's field takes from the rest of the field: its exits, and its view of the goals.

use super::integration::{BLOCK_SIDE, index};
use super::sight::View;
use super::steer_target::{Raycaster, SteerTarget};
use crate::geometry::GridTraversal;
use crate::nav::grid::zones::{Cell, Layer};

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

#[derive(PartialEq)]
pub struct Boundary {
    pub exits: Vec<Exit>,
    pub views: Vec<View>,
}
