//! Where a path is to end: at a position, or in range of a thing. Range is measured from the thing's true
//! edge, not from the cells round it.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::class_grid::Grid;
use super::ends::PathEnd;
use super::path::{Path, PathError, ZonedPos};
use super::square::Square;
use super::zones::{Cell, Layer};
use crate::body::{Move, Physics};
use crate::geometry::{Footprint, Vec2, Vec3};
use crate::level::Obstruction;
use crate::nav::navcells::RouteEnd;

/// In cells: how far a path's last step may take it from the center of its last cell.
const MAX_LAST_STEP: f64 = 2.5;

/// The cells in which a path may end, each with the end that it leads to.
pub type GoalCells = FxHashMap<Cell, PathEnd>;

#[derive(Clone, Debug)]
pub enum PathGoal {
    At(ZonedPos),
    Near(Approach),
}

impl Hash for PathGoal {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::At(goal) => (goal.pos.to_array().map(f64::to_bits), goal.zone).hash(state),
            Self::Near(Approach { footprint, heights, is_solid, zone, range }) => {
                let limits = [heights.start, heights.end, range.start, range.end];
                (footprint.to_array().map(f64::to_bits), limits.map(f64::to_bits), is_solid, zone)
                    .hash(state);
            }
        }
    }
}

impl PathGoal {
    /// Anywhere within a range of distances from a position.
    pub fn around(goal: ZonedPos, range: Range<f64>, physics: &Physics) -> Self {
        let z = physics.unobstructed().stand(goal.pos).map_or(goal.pos.z, |feet| feet.z);
        let footprint = Footprint::circle(goal.pos.truncate(), 0.0);
        Self::Near(Approach { footprint, heights: z..z, is_solid: false, zone: goal.zone, range })
    }

    pub fn pos(&self) -> Vec3 {
        match self {
            Self::At(goal) => goal.pos,
            Self::Near(approach) => approach.pos(),
        }
    }

    /// The corners of the rectangle in which a path may end, give or take a last step.
    pub fn bounds(&self) -> [Vec2; 2] {
        match self {
            Self::At(goal) => [goal.pos.truncate(); 2],
            Self::Near(approach) => approach.footprint.bounds(approach.farthest_limit()),
        }
    }
}

impl Grid {
    /// Where a path to a goal may end, in a fixed order.
    pub fn goal_ends(&self, goal: &PathGoal) -> Result<Vec<PathEnd>, PathError> {
        let mut ends = match goal {
            PathGoal::At(pos) => vec![PathEnd::new(self, *pos, RouteEnd::Goal, self.steering_clearance())?],
            PathGoal::Near(approach) => approach.goal_cells(self, &[])?.into_values().collect(),
        };
        ends.sort_by_key(|end| end.point.cell().sort_key());
        Ok(ends)
    }
}

/// A target to walk up to.
#[derive(Clone, Debug)]
pub struct Approach {
    footprint: Footprint,
    /// The lowest and highest ground under the target.
    heights: Range<f64>,
    /// Whether the body has to stay outside the footprint.
    is_solid: bool,
    /// The zone of a room from which the target has to be approached.
    zone: Option<u32>,
    /// The distances from the target's edge at which the body's center is to stop.
    range: Range<f64>,
}

impl Approach {
    /// The range that the options `beyond` and `within` mean, either of which may be unset.
    pub fn range(beyond: Option<f64>, within: Option<f64>) -> Range<f64> {
        beyond.unwrap_or(0.0)..within.unwrap_or(if beyond.is_some() { f64::INFINITY } else { 0.0 })
    }

    pub fn to(target: &Obstruction, range: Range<f64>) -> Self {
        let heights = target.ground.clone();
        Self { footprint: target.footprint, heights, is_solid: true, zone: target.zone, range }
    }

    pub fn pos(&self) -> Vec3 {
        self.footprint.center.extend(self.heights.start)
    }

    fn farthest_limit(&self) -> f64 {
        if self.range.end.is_finite() { self.range.end } else { self.range.start }
    }

    /// Whether a body that stands here has no need to move.
    pub(super) fn is_reached(&self, grid: &Grid, body: ZonedPos) -> bool {
        let (distance, outward) = self.footprint.distance_and_normal(body.pos.truncate());
        let range = self.standing_range(grid, outward);
        let skin = grid.physics().hull.skin;
        (self.range.start - skin..=range.end + skin).contains(&distance)
            && self.may_end_at(grid, body, body.pos)
    }

    /// The cells from which one last step ends in range. Any path into the range crosses one of them.
    pub(super) fn goal_cells(&self, grid: &Grid, squares: &[Square]) -> Result<GoalCells, PathError> {
        let cells = &grid.zones.cells;
        let last_step = MAX_LAST_STEP * cells.cell_size;
        let farthest = self.farthest_limit();
        let [low, high] = self.footprint.bounds(farthest.max(grid.physics().class.size()) + last_step);
        let near_a_limit = cells.overlapping_box(low, high).filter(|&at| {
            let (distance, outward) = self.footprint.distance_and_normal(cells.center(at));
            let range = self.standing_range(grid, outward);
            (distance - range.start).abs().min((distance - range.end).abs()) <= last_step
        });
        let candidates = near_a_limit.flat_map(|at| grid.zones.column(at));
        let mut goals = GoalCells::default();
        for cell in candidates.filter(|&cell| grid.zones.has(Layer::Free, cell)) {
            let from = grid.center(cell);
            let point = self.nearest_in_range(grid, from.pos);
            let Ok(pos) = grid.physics_in(from.zone).walk_step(from.pos, point) else { continue };
            let end = ZonedPos { pos, ..from };
            if self.may_end_at(grid, from, pos)
                && !squares.iter().any(|square| square.crosses(from, end, grid.physics()))
            {
                goals.insert(cell, PathEnd { end, point: cell.into() });
            }
        }
        if goals.is_empty() { Err(PathError::NoneInRange(self.pos())) } else { Ok(goals) }
    }

    /// Makes a path go straight at the target from the first corner of its last walk that allows that.
    pub(super) fn shortcut(&self, grid: &Grid, path: &mut Path) {
        let last_walk =
            path.moves.iter().rposition(|&movement| movement != Move::Walk).map_or(0, |leap| leap + 1);
        for corner in last_walk..path.points.len() - 1 {
            let from = path.points[corner];
            let point = self.nearest_in_range(grid, from.pos);
            let walked = grid.navcells.walk_towards(from.pos, point.extend(from.pos.z));
            if walked.truncate().distance(point) <= grid.zones.cells.cell_size
                && let Ok(pos) = grid.physics().walk_step(walked, point)
                && self.may_end_at(grid, from, pos)
                && grid.can_walk(from, pos)
            {
                let zone = grid.zone_after(from, pos).and_then(|zone| grid.zones.level_zone(zone));
                path.points.splice(corner + 1.., [ZonedPos { pos, zone: zone.or(path.end().zone) }]);
                path.moves.truncate(corner + 1);
                return;
            }
        }
    }

    /// Whether a straight move ends in sight of the target. In a room, the move must also stay on the floor
    /// and end in the target's zone.
    fn may_end_at(&self, grid: &Grid, from: ZonedPos, to: Vec3) -> bool {
        let is_target_zone = |zone: u32| {
            let cell_in = |wanted| grid.zones.in_zone(wanted, grid.zones.cells.cell_at(to.truncate()));
            self.zone.is_none_or(|wanted| cell_in(wanted).is_some_and(|cell| cell.zone == zone))
        };
        self.is_visible_from(grid, to)
            && (!grid.physics().level.has_drawn_zones()
                || grid.zone_after(from, to).is_some_and(is_target_zone))
    }

    /// The range, moved out to where the body would touch the target if that is further.
    fn standing_range(&self, grid: &Grid, outward: Vec2) -> Range<f64> {
        let hull = &grid.physics().hull;
        let touching =
            hull.half_size.x * outward.abs().element_sum() + self.footprint.collision_margin() + hull.skin;
        let near = self.range.start.max(if self.is_solid { touching } else { 0.0 });
        near..self.range.end.max(near)
    }

    fn nearest_in_range(&self, grid: &Grid, from: Vec3) -> Vec2 {
        let (distance, outward) = self.footprint.distance_and_normal(from.truncate());
        let range = self.standing_range(grid, outward);
        // A body stops within a skin of where it aims.
        let inset = ((range.end - range.start) / 2.0).min(2.0 * grid.physics().hull.skin);
        from.truncate() + outward * (distance.max(range.start + inset).min(range.end - inset) - distance)
    }

    /// Whether the target's nearest edge is in sight, and not out of range above or below.
    fn is_visible_from(&self, grid: &Grid, pos: Vec3) -> bool {
        let (distance, outward) = self.footprint.distance_and_normal(pos.truncate());
        let short_of_edge =
            (distance - self.footprint.collision_margin() - grid.physics().hull.skin).max(0.0);
        let z = pos.z.clamp(self.heights.start, self.heights.end);
        let edge = (pos.truncate() - outward * short_of_edge).extend(z);
        (z - pos.z).abs() <= grid.navcells.floors.max_step.max(self.range.end)
            && grid.physics().sees(pos, edge)
    }
}
