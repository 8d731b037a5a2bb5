//! Queries of flow fields, in the level's units.

use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use super::field_cache::FieldCache;
use super::goals::Goals;
use super::sight::Sight;
use super::steer_target::Beacon;
use crate::geometry::Vec2;
use crate::nav::grid::zones::{Cell, Station, Zones};
use crate::nav::grid::{Footing, Located, NoPath, Path, Pathfinder, smooth_path};
use crate::nav::navcells::Direction;

/// What a field says at one position.
pub struct Reading {
    /// A unit vector; or zero, on the goal.
    pub direction: Vec2,
    /// The length of the path, weighted by the ground's cost.
    pub cost: f64,
    pub sight: Sight,
    pub start: Footing,
    pub beacon: Beacon,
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
    pub fn beacon(&self, grid: &Pathfinder, goals: &Goals, cell: Cell) -> Result<(Beacon, Sight), NoPath> {
        self.lock().beacon(grid, goals, cell)
    }

    /// Where the path through a target ends.
    pub fn end_of(&self, grid: &Pathfinder, goals: &Goals, target: &Beacon) -> Result<Footing, NoPath> {
        self.lock().end_of(grid, goals, target)
    }

    /// The cells of the portal nodes of the sector that a free cell is in.
    pub fn gates_round(&self, zones: &Zones, cell: Cell) -> Vec<Cell> {
        self.lock().gates_round(zones, cell)
    }

    /// Whether a field has been computed in the sector that a cell is in.
    pub fn has_computed(&self, goals: &Goals, cell: Cell) -> bool {
        self.cache().known(goals.key, cell).is_some()
    }

    pub fn read(&self, grid: &Pathfinder, goals: &Goals, from: Located) -> Result<Reading, NoPath> {
        let start = Footing::new(grid, from, Direction::Leaving, grid.steering_clearance())?;
        let cells = &grid.zones.cells;
        let cell = start.station.cell();
        let point = cells.locate(start.end.pos.truncate());
        let (target, sight) = self.beacon(grid, goals, cell)?;
        let unit_cost = grid.zones.costs.of(cell);
        let (towards, cost) = if target.is_goal() && target.at.cell() == cell {
            let end = cells.locate(self.end_of(grid, goals, &target)?.end.pos.truncate());
            (end, point.distance(end) * unit_cost)
        } else if point.floor().as_ivec2() == cell.at {
            (target.at.at, target.cost_from(point, unit_cost))
        } else {
            let center = Station::from(cell).at;
            (center, point.distance(center) + target.cost_from(center, unit_cost))
        };
        Ok(Reading {
            direction: (towards - point).normalize_or_zero(),
            cost: cost * cells.side,
            sight,
            start,
            beacon: target,
        })
    }

    /// The path from target to target, smoothed.
    pub fn path(&self, grid: &Pathfinder, goals: &Goals, from: Located) -> Result<Path, NoPath> {
        let Reading { start, beacon: mut target, cost, .. } = self.read(grid, goals, from)?;
        let mut points = vec![start.station];
        for _ in 0..grid.zones.cells.count() {
            let here = points[points.len() - 1];
            if !grid.zones.sees(here, target.at, grid.steering_clearance()) {
                points.push(here.cell().into());
            }
            points.push(target.at);
            if target.is_goal() {
                let end = self.end_of(grid, goals, &target)?;
                return Ok(Path { cost, ..smooth_path(grid, &start, points, &end) });
            }
            (target, _) = self.beacon(grid, goals, target.at.cell())?;
        }
        Err(NoPath::Apart(from.pos, goals.pos()))
    }
}
