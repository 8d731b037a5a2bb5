//! What a field says at a position, in the level's units.

use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use super::beacon::Beacon;
use super::fields::FieldCache;
use super::goals::Goals;
use super::sight::Sight;
use crate::geometry::Vec2;
use crate::nav::grid::zones::{Cell, Station, Zones};
use crate::nav::grid::{Footing, Located, NoPath, Path, Pathfinder};

pub struct Reading {
    /// A unit vector; or zero, on the goal.
    pub direction: Vec2,
    /// The length of the way, weighted by the ground.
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

    /// What has been worked out so far. No query may be made on this thread while the guard lives.
    pub fn cache(&self) -> RwLockReadGuard<'_, FieldCache> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn cache_mut(&mut self) -> &mut FieldCache {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    fn lock(&self) -> RwLockWriteGuard<'_, FieldCache> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }

    /// The beacon of a free cell, and whether the cell sees the goal.
    pub fn beacon(&self, grid: &Pathfinder, goals: &Goals, cell: Cell) -> Result<(Beacon, Sight), NoPath> {
        self.lock().beacon(grid, goals, cell)
    }

    /// Where the way by a beacon ends.
    pub fn end_of(&self, grid: &Pathfinder, goals: &Goals, beacon: &Beacon) -> Result<Footing, NoPath> {
        self.lock().end_of(grid, goals, beacon)
    }

    /// The cells at which the search over the portals crosses the edge of the sector round a free cell.
    pub fn gates_round(&self, zones: &Zones, cell: Cell) -> Vec<Cell> {
        self.lock().gates_round(zones, cell)
    }

    /// Whether the sector round a cell has been worked out for a field.
    pub fn has_computed(&self, goals: &Goals, cell: Cell) -> bool {
        self.cache().known(goals.key, cell).is_some()
    }

    pub fn read(&self, grid: &Pathfinder, goals: &Goals, from: Located) -> Result<Reading, NoPath> {
        let (start, cells) = (grid.start_at(from)?, &grid.zones.cells);
        let (cell, point) = (start.station.cell(), cells.locate(start.end.pos.truncate()));
        let (beacon, sight) = self.beacon(grid, goals, cell)?;
        let price = grid.zones.costs.of(cell);
        let (target, cost) = if beacon.is_goal() && beacon.at.cell() == cell {
            let end = cells.locate(self.end_of(grid, goals, &beacon)?.end.pos.truncate());
            (end, point.distance(end) * price)
        } else if point.floor().as_ivec2() == cell.at {
            (beacon.at.at, beacon.cost_from(point, price))
        } else {
            let middle = Station::from(cell).at;
            (middle, point.distance(middle) + beacon.cost_from(middle, price))
        };
        Ok(Reading {
            direction: (target - point).normalize_or_zero(),
            cost: cost * cells.side,
            sight,
            start,
            beacon,
        })
    }

    /// The way from beacon to beacon.
    pub fn path(&self, grid: &Pathfinder, goals: &Goals, from: Located) -> Result<Path, NoPath> {
        let Reading { start, mut beacon, cost, .. } = self.read(grid, goals, from)?;
        let mut stations = vec![start.station];
        for _ in 0..grid.zones.cells.count() {
            let here = stations[stations.len() - 1];
            if !grid.zones.sees(here, beacon.at, grid.steering_clearance()) {
                stations.push(here.cell().into());
            }
            stations.push(beacon.at);
            if beacon.is_goal() {
                let end = self.end_of(grid, goals, &beacon)?;
                return Ok(Path { cost, ..grid.walk_by(&start, stations, &end) });
            }
            (beacon, _) = self.beacon(grid, goals, beacon.at.cell())?;
        }
        Err(NoPath::Apart(from.pos, goals.pos()))
    }
}
