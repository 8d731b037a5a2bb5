//! Queries of flow fields, in the level's units.

use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use super::field_cache::FieldCache;
use super::goals::Goals;
use super::sight::LineOfSight;
use super::steer_target::SteerTarget;
use crate::geometry::Vec2;
use crate::nav::grid::zones::{Cell, GridPoint, Zones};
use crate::nav::grid::{Grid, Path, PathEnd, PathError, ZonedPos, smooth_path};
use crate::nav::navcells::RouteEnd;

/// What a field says at one position.
pub struct FlowSample {
    /// A unit vector; or zero, on the goal.
    pub direction: Vec2,
    /// The length of the path, weighted by the ground's cost.
    pub cost: f64,
    pub sight: LineOfSight,
    pub start: PathEnd,
    pub steer_target: SteerTarget,
}

/// All the flow fields of one class. A query fills the cache as it goes, and locks it for one sector at a time.
pub struct Flow(RwLock<FieldCache>);

impl Flow {
    pub fn new(cache_bytes: usize) -> Self {
        Self(RwLock::new(FieldCache::new(cache_bytes)))
    }

    /// What has been computed so far. No query may be made on this thread while the guard lives.
    pub fn cache(&self) -> RwLockReadGuard<'_, FieldCache> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn cache_mut(&mut self) -> &mut FieldCache {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    fn lock(&self) -> RwLockWriteGuard<'_, FieldCache> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }

    /// The target of a free cell, and whether the cell sees the goal.
    pub fn steer_target(
        &self,
        grid: &Grid,
        goals: &Goals,
        cell: Cell,
    ) -> Result<(SteerTarget, LineOfSight), PathError> {
        self.lock().steer_target(grid, goals, cell)
    }

    /// Where the path through a target ends.
    pub fn end_of(&self, grid: &Grid, goals: &Goals, target: &SteerTarget) -> Result<PathEnd, PathError> {
        self.lock().end_of(grid, goals, target)
    }

    /// The cells of the portal nodes of the sector that a free cell is in.
    pub fn portal_nodes(&self, zones: &Zones, cell: Cell) -> Vec<Cell> {
        self.lock().portal_nodes(zones, cell)
    }

    /// Whether a field has been computed in the sector that a cell is in.
    pub fn has_computed(&self, goals: &Goals, cell: Cell) -> bool {
        self.cache().cached_target(goals.key, cell).is_some()
    }

    pub fn sample(&self, grid: &Grid, goals: &Goals, from: ZonedPos) -> Result<FlowSample, PathError> {
        let start = PathEnd::new(grid, from, RouteEnd::Start, grid.steering_clearance())?;
        let cells = &grid.zones.cells;
        let cell = start.point.cell();
        let point = cells.to_grid(start.end.pos.truncate());
        let (target, sight) = self.steer_target(grid, goals, cell)?;
        let unit_cost = grid.zones.costs.of(cell);
        let (towards, cost) = if target.is_goal() && target.point.cell() == cell {
            let end = cells.to_grid(self.end_of(grid, goals, &target)?.end.pos.truncate());
            (end, point.distance(end) * unit_cost)
        } else if point.floor().as_ivec2() == cell.at {
            (target.point.at, target.cost_from(point, unit_cost))
        } else {
            let center = GridPoint::from(cell).at;
            (center, point.distance(center) + target.cost_from(center, unit_cost))
        };
        Ok(FlowSample {
            direction: (towards - point).normalize_or_zero(),
            cost: cost * cells.cell_size,
            sight,
            start,
            steer_target: target,
        })
    }

    /// The path from target to target, smoothed.
    pub fn path(&self, grid: &Grid, goals: &Goals, from: ZonedPos) -> Result<Path, PathError> {
        let FlowSample { start, steer_target: mut target, cost, .. } = self.sample(grid, goals, from)?;
        let mut points = vec![start.point];
        for _ in 0..grid.zones.cells.count() {
            let here = points[points.len() - 1];
            if !grid.zones.is_sweep_clear(here, target.point, grid.steering_clearance()) {
                points.push(here.cell().into());
            }
            points.push(target.point);
            if target.is_goal() {
                let end = self.end_of(grid, goals, &target)?;
                return Ok(Path { cost, ..smooth_path(grid, &start, points, &end) });
            }
            (target, _) = self.steer_target(grid, goals, target.point.cell())?;
        }
        Err(PathError::Unreachable(from.pos, goals.pos()))
    }
}
