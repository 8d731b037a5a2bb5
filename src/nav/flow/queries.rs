//! Queries of flow fields, which fill the cache as they go.

use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use glam::IVec2;

use super::boundary::LineOfSight;
use super::field_cache::{FieldCache, FieldId};
use super::goals::Goals;
use super::portal_search::{DIRECT_RATIO, DIRECT_SLACK};
use super::sector_field::SectorField;
use super::steer_target::SteerTarget;
use crate::geometry::Vec2;
use crate::nav::grid::zones::{Cell, CostedZones, GridPoint, Window};
use crate::nav::grid::{CostedGrid, Path, PathEnd, PathError, ZonedPos, smooth_path};
use crate::nav::navcells::RouteEnd;

/// What a field says at one position, in the level's units.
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

    /// Works out the sectors and the costs of crossing them, which serve every field.
    pub fn prepare(&self, zones: &CostedZones) {
        let cache = &mut *self.lock();
        let terrain = cache.catch_up(zones);
        cache.sectors_in(terrain).build_all(zones);
    }

    /// The target of a free cell, and whether the cell sees the goal.
    pub fn steer_target(
        &self,
        grid: &CostedGrid,
        goals: &Goals,
        cell: Cell,
    ) -> Result<(SteerTarget, LineOfSight), PathError> {
        let cache = &mut *self.lock();
        let id = FieldId { terrain: cache.catch_up(&grid.zones), goals: goals.key };
        let sector = cache.sectors_in(id.terrain).get_or_build(&grid.zones, cell);
        let key = (id, sector);
        let revision = cache.revision();
        if let Some(field) = cache.fields.get(&key).filter(|field| field.revision == revision) {
            return Ok((*field.target(cell), field.sight(cell)));
        }
        let mut search = cache.take_search(grid, goals)?;
        let boundary = search
            .is_reachable_from(&grid.zones, cell)
            .then(|| search.find_boundary(grid, cache.sectors_in(id.terrain), sector));
        cache.searches.put(id, search);
        let boundary =
            boundary.ok_or_else(|| PathError::Unreachable(grid.zones.center(cell), goals.pos()))?;
        let mut field = match cache.fields.take(&key) {
            Some(old) if old.boundary == boundary => old,
            _ => {
                cache.computed += 1;
                SectorField::new(grid, cache.sectors_in(id.terrain), sector, boundary)
            }
        };
        field.revision = revision;
        let found = (*field.target(cell), field.sight(cell));
        cache.fields.put(key, field);
        Ok(found)
    }

    /// Where the path through a target ends.
    pub fn path_end(
        &self,
        grid: &CostedGrid,
        goals: &Goals,
        target: &SteerTarget,
    ) -> Result<PathEnd, PathError> {
        let cache = &mut *self.lock();
        cache.catch_up(&grid.zones);
        let search = cache.take_search(grid, goals)?;
        let end = search.ends.get(target.goal as usize).copied();
        cache.searches.put(FieldId::new(grid, goals), search);
        end.ok_or(PathError::NoneInRange(goals.pos()))
    }

    /// The cells of the portal nodes of the sector that a free cell is in.
    pub fn portal_nodes(&self, zones: &CostedZones, cell: Cell) -> Vec<Cell> {
        let cache = &mut *self.lock();
        let terrain = cache.catch_up(zones);
        let sectors = cache.sectors_in(terrain);
        let sector = sectors.get_or_build(zones, cell);
        sectors.entrances(sector).iter().map(|entrance| sectors.cell(entrance.node)).collect()
    }

    /// Whether a field has been computed in the sector that a cell is in.
    pub fn has_computed(&self, grid: &CostedGrid, goals: &Goals, cell: Cell) -> bool {
        self.cache().cached_target(FieldId::new(grid, goals), cell).is_some()
    }

    /// Drops everything that was computed in a window.
    pub fn forget(&self, window: Window) {
        self.lock().forget(|terrain| terrain.window == window);
    }

    pub fn sample(&self, grid: &CostedGrid, goals: &Goals, from: ZonedPos) -> Result<FlowSample, PathError> {
        let start = PathEnd::new(grid, from, RouteEnd::Start, grid.steering_clearance())?;
        let cells = &grid.zones.cells;
        let cell = start.point.cell();
        let point = cells.to_grid(start.end.pos.truncate());
        let found = self.steer_target(grid, goals, cell);
        if let Err(PathError::Unreachable(..)) = found
            && !grid.zones.window.is_whole()
        {
            grid.check_no_way_round(cell, goals.ends(grid)?.iter().map(|end| end.point.cell()), false)?;
        }
        let (target, sight) = found?;
        let unit_cost = grid.zones.costs.of(cell);
        let (towards, cost) = if target.is_goal() && target.point.cell() == cell {
            let end = cells.to_grid(self.path_end(grid, goals, &target)?.end.pos.truncate());
            (end, point.distance(end) * unit_cost)
        } else if point.floor().as_ivec2() == cell.at {
            (target.point.at, target.cost_from(point, unit_cost))
        } else {
            let center = GridPoint::from(cell).at;
            (center, point.distance(center) + target.cost_from(center, unit_cost))
        };
        // The search over the portals goes by costs that are a little more than the field's.
        let max_length = DIRECT_RATIO * cost / grid.zones.costs.min + DIRECT_SLACK;
        let goal_bounds = goals.bounds.map(|corner| cells.cell_at(corner).clamp(IVec2::ZERO, cells.size));
        grid.check_shortest(cell.at, goal_bounds, max_length)?;
        Ok(FlowSample {
            direction: (towards - point).normalize_or_zero(),
            cost: cost * cells.cell_size,
            sight,
            start,
            steer_target: target,
        })
    }

    /// The path from target to target, smoothed.
    pub fn path(&self, grid: &CostedGrid, goals: &Goals, from: ZonedPos) -> Result<Path, PathError> {
        let FlowSample { start, steer_target: mut target, cost, .. } = self.sample(grid, goals, from)?;
        let mut points = vec![start.point];
        for _ in 0..grid.zones.cells.count() {
            let here = points[points.len() - 1];
            if !grid.zones.is_sweep_clear(here, target.point, grid.steering_clearance()) {
                points.push(here.cell().into());
            }
            points.push(target.point);
            if target.is_goal() {
                let end = self.path_end(grid, goals, &target)?;
                return Ok(Path { cost, ..smooth_path(grid, &start, points, &end) });
            }
            (target, _) = self.steer_target(grid, goals, target.point.cell())?;
        }
        Err(PathError::Unreachable(from.pos, goals.pos()))
    }
}
