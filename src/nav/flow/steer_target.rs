//! The point that a cell steers for. The point is as far along the path as the cell can see, so that paths
//! run straight at any angle and over any number of sectors.

use glam::IVec2;

use crate::geometry::Vec2;
use crate::nav::grid::CostedGrid;
use crate::nav::grid::zones::{Cell, CostedZones, GridPoint, Layer};

/// Costs that differ by less than this share are taken to be equal.
pub const TOLERANCE: f64 = 1e-9;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SteerTarget {
    pub point: GridPoint,
    /// What the rest of the path costs from the target, in cells of unpainted ground.
    pub cost_to_goal: f64,
    /// The index of the field's end that the target leads to.
    pub goal: u32,
}

impl SteerTarget {
    pub fn is_goal(&self) -> bool {
        self.cost_to_goal == 0.0
    }

    /// The total cost from a point in a cell that steers for this target. The whole line to the target has
    /// that cell's `unit_cost`.
    #[inline]
    pub fn cost_from(&self, point: Vec2, unit_cost: f64) -> f64 {
        point.distance(self.point.at) * unit_cost + self.cost_to_goal
    }
}

pub struct Raycaster<'a> {
    pub zones: &'a CostedZones<'a>,
    /// In cells, how far a body's center keeps from blocked cells.
    clearance: f64,
}

impl<'a> Raycaster<'a> {
    pub fn new(grid: &'a CostedGrid) -> Self {
        Self { zones: &grid.zones, clearance: grid.steering_clearance() }
    }

    /// The sign of the offset from a cell to a point; zero on an axis where a body in the cell can be level
    /// with it.
    #[inline]
    fn sides_towards(&self, cell: Cell, to: Vec2) -> Vec2 {
        let offset = to - GridPoint::from(cell).at;
        Vec2::select(offset.abs().cmpgt(Vec2::splat(0.5 - self.clearance)), offset.signum(), Vec2::ZERO)
    }

    /// The one or two neighbours that a line from a cell to a point may enter first.
    #[inline]
    pub fn first_steps(&self, cell: Cell, to: Vec2) -> impl Iterator<Item = IVec2> + use<> {
        let towards = self.sides_towards(cell, to).as_ivec2();
        [towards.with_y(0), towards.with_x(0)].into_iter().filter(|&side| side != IVec2::ZERO)
    }

    /// The outermost points of a cell at which a body can be, as seen from `to`. No blocked cell fits between
    /// the rays from them.
    pub fn ray_origins(&self, cell: Cell, to: Vec2) -> impl Iterator<Item = GridPoint> + use<> {
        let slack = 0.5 - self.clearance;
        let towards = self.sides_towards(cell, to);
        let nearer = if towards.x * towards.y == 0.0 { towards } else { Vec2::ZERO };
        let origin = move |side| GridPoint {
            zone: cell.zone,
            at: GridPoint::from(cell).at + (nearer + towards.perp() * side) * slack,
        };
        [1.0, -1.0].into_iter().take(if slack > 0.0 { 2 } else { 1 }).map(origin)
    }

    /// For each ray origin, whether a body can go straight from there to `to` over ground of one cost.
    pub fn rays(&self, cell: Cell, to: GridPoint) -> impl Iterator<Item = bool> {
        let is_clear = move |origin| {
            self.zones.is_sweep_clear(origin, to, self.clearance)
                && self.zones.has_uniform_cost(Layer::Free, origin, to.at)
        };
        self.ray_origins(cell, to.at).map(is_clear)
    }

    pub fn sees(&self, cell: Cell, to: GridPoint) -> bool {
        self.rays(cell, to).all(|is_clear| is_clear)
    }

    pub fn cost(&self, cell: Cell, target: &SteerTarget) -> f64 {
        target.cost_from(GridPoint::from(cell).at, self.zones.costs.of(cell))
    }

    /// The target for a cell whose path goes by its neighbour `next`, which steers for `target`.
    pub fn via_neighbor(&self, cell: Cell, next: Cell, target: SteerTarget) -> SteerTarget {
        let is_no_costlier = self.zones.costs.of(cell) <= self.zones.costs.of(next);
        let can_share = cell == next
            || (is_no_costlier || target.point.cell() == next)
                && target.point.cell() != cell
                && self.sees(cell, target.point);
        if can_share { target } else { self.last_visible(cell, next, target) }
    }

    /// As [`Self::via_neighbor`], where `next` is further off and costs `cost` to reach. `None` if the path
    /// to `next` is not straight.
    pub fn via_line(&self, cell: Cell, next: Cell, target: SteerTarget, cost: f64) -> Option<SteerTarget> {
        let max_cost = (cost + self.cost(next, &target)) * (1.0 + TOLERANCE);
        let is_no_costlier = |target: &SteerTarget| self.cost(cell, target) <= max_cost;
        if is_no_costlier(&target) && self.sees(cell, target.point) {
            return Some(target);
        }
        if !self.sees(cell, next.into()) {
            return None;
        }
        let corner = self.last_visible(cell, next, target);
        is_no_costlier(&corner).then_some(corner)
    }

    /// The farthest point that a cell sees on the line from `next`, which it does see, to a target. That
    /// point is about where the corner is that hides the rest.
    pub fn last_visible(&self, cell: Cell, next: Cell, target: SteerTarget) -> SteerTarget {
        let unit_cost = self.zones.costs.of(next);
        let mut seen = GridPoint::from(next);
        let mut hidden = target.point.at;
        while unit_cost == self.zones.costs.of(cell) && seen.at.distance_squared(hidden) > 1.0 {
            let at = seen.at.midpoint(hidden);
            match self.zones.advance(Layer::Free, seen, at) {
                Some(point) if point.cell() != cell && self.sees(cell, point) => seen = point,
                _ => hidden = at,
            }
        }
        SteerTarget { point: seen, cost_to_goal: target.cost_from(seen.at, unit_cost), ..target }
    }
}
