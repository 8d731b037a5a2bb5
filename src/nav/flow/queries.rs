//! Queries of flow fields, and the cache that they fill as they go.

use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::boundary::LineOfSight;
use super::goals::Goals;
use super::lru_cache::Cache;
use super::portal_search::{DIRECT_RATIO, DIRECT_SLACK, PortalSearch};
use super::sector_field::SectorField;
use super::sectors::{SectorId, Sectors};
use super::steer_target::SteerTarget;
use crate::geometry::Vec2;
use crate::nav::grid::zones::{Cell, GridPoint, Window, Zones};
use crate::nav::grid::{Grid, Path, PathEnd, PathError, ZonedPos, smooth_path};
use crate::nav::navcells::RouteEnd;

/// One field in one window.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FieldId {
    pub window: Window,
    /// The key of the field's goals.
    pub goals: u64,
}

impl FieldId {
    pub fn new(grid: &Grid, goals: &Goals) -> Self {
        Self { window: grid.zones.window, goals: goals.key }
    }
}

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
        let searches = Cache::new(cache_bytes / 2, PortalSearch::bytes);
        let fields = Cache::new(cache_bytes / 2, SectorField::bytes);
        let cache = FieldCache { sectors: FxHashMap::default(), searches, fields, revision: 0, computed: 0 };
        Self(RwLock::new(cache))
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
    pub fn prepare(&self, zones: &Zones) {
        self.lock().sectors_in(zones.window).build_all(zones);
    }

    /// The target of a free cell, and whether the cell sees the goal.
    pub fn steer_target(
        &self,
        grid: &Grid,
        goals: &Goals,
        cell: Cell,
    ) -> Result<(SteerTarget, LineOfSight), PathError> {
        let cache = &mut *self.lock();
        let id = FieldId::new(grid, goals);
        let sector = cache.sectors_in(id.window).get_or_build(&grid.zones, cell);
        let key = (id, sector);
        if let Some(field) = cache.fields.get(&key).filter(|field| field.revision == cache.revision) {
            return Ok((*field.target(cell), field.sight(cell)));
        }
        let mut search = cache.take_search(grid, goals)?;
        let boundary = search
            .is_reachable_from(&grid.zones, cell)
            .then(|| search.find_boundary(grid, cache.sectors_in(id.window), sector));
        cache.searches.put(id, search);
        let boundary =
            boundary.ok_or_else(|| PathError::Unreachable(grid.zones.center(cell), goals.pos()))?;
        let mut field = match cache.fields.take(&key) {
            Some(old) if old.boundary == boundary => old,
            _ => {
                cache.computed += 1;
                SectorField::new(grid, cache.sectors_in(id.window), sector, boundary)
            }
        };
        field.revision = cache.revision;
        let found = (*field.target(cell), field.sight(cell));
        cache.fields.put(key, field);
        Ok(found)
    }

    /// Where the path through a target ends.
    pub fn path_end(&self, grid: &Grid, goals: &Goals, target: &SteerTarget) -> Result<PathEnd, PathError> {
        let cache = &mut *self.lock();
        let search = cache.take_search(grid, goals)?;
        let end = search.ends.get(target.goal as usize).copied();
        cache.searches.put(FieldId::new(grid, goals), search);
        end.ok_or(PathError::NoneInRange(goals.pos()))
    }

    /// The cells of the portal nodes of the sector that a free cell is in.
    pub fn portal_nodes(&self, zones: &Zones, cell: Cell) -> Vec<Cell> {
        let cache = &mut *self.lock();
        let sectors = cache.sectors_in(zones.window);
        let sector = sectors.get_or_build(zones, cell);
        sectors.entrances(sector).iter().map(|entrance| sectors.cell(entrance.node)).collect()
    }

    /// Whether a field has been computed in the sector that a cell of the whole grid is in.
    pub fn has_computed(&self, goals: &Goals, cell: Cell) -> bool {
        self.cache().cached_target(FieldId { window: Window::WHOLE, goals: goals.key }, cell).is_some()
    }

    /// Drops everything that was computed in a window.
    pub fn forget(&self, window: Window) {
        let cache = &mut *self.lock();
        cache.sectors.remove(&window);
        cache.searches.retain(|id, _| id.window != window);
        cache.fields.retain(|(id, _), _| id.window != window);
    }

    pub fn sample(&self, grid: &Grid, goals: &Goals, from: ZonedPos) -> Result<FlowSample, PathError> {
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
                let end = self.path_end(grid, goals, &target)?;
                return Ok(Path { cost, ..smooth_path(grid, &start, points, &end) });
            }
            (target, _) = self.steer_target(grid, goals, target.point.cell())?;
        }
        Err(PathError::Unreachable(from.pos, goals.pos()))
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct FlowStats {
    /// What is cached now.
    pub fields: usize,
    pub sectors: usize,
    pub bytes: usize,
    /// How many sectors have been computed so far.
    pub computed: u64,
}

/// The parts of one class's fields that have been computed so far.
pub struct FieldCache {
    sectors: FxHashMap<Window, Sectors>,
    searches: Cache<FieldId, PortalSearch>,
    fields: Cache<(FieldId, SectorId), SectorField>,
    /// The number of changes to the ground so far.
    revision: u64,
    computed: u64,
}

impl FieldCache {
    pub fn set_cache_limit(&mut self, bytes: usize) {
        self.searches.set_limit(bytes / 2);
        self.fields.set_limit(bytes / 2);
    }

    pub fn stats(&self) -> FlowStats {
        FlowStats {
            fields: self.searches.len(),
            sectors: self.fields.len(),
            bytes: self.searches.bytes() + self.fields.bytes(),
            computed: self.computed,
        }
    }

    /// A target from an earlier revision may be stale.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Drops what depends on a rectangle in which cells have been blocked, freed or painted. Sectors
    /// elsewhere are kept, and are used again if their boundaries turn out the same.
    pub fn invalidate(&mut self, zones: &Zones, changed: [IVec2; 2]) {
        self.revision += 1;
        let window = zones.window;
        if window.overlaps(changed)
            && let Some(sectors) = self.sectors.get_mut(&window)
        {
            let (blocks, nodes) = sectors.invalidate(zones, changed);
            self.searches.retain(|id, search| id.window != window || !search.depends_on(blocks, &nodes));
            self.fields.retain(|(id, _), field| id.window != window || !field.depends_on(blocks));
        }
    }

    /// For caches that hold no field yet.
    pub fn swap_sectors(&mut self, other: &mut Self) {
        std::mem::swap(&mut self.sectors, &mut other.sectors);
    }

    /// The target of a free cell, if it is cached and up to date.
    #[inline]
    pub fn cached_target(&self, id: FieldId, cell: Cell) -> Option<&SteerTarget> {
        let field = self.fields.peek(&(id, self.sectors.get(&id.window)?.get(cell)?))?;
        (field.revision == self.revision).then(|| field.target(cell))
    }

    fn sectors_in(&mut self, window: Window) -> &mut Sectors {
        self.sectors.entry(window).or_default()
    }

    fn take_search(&mut self, grid: &Grid, goals: &Goals) -> Result<PortalSearch, PathError> {
        match self.searches.take(&FieldId::new(grid, goals)) {
            Some(search) if search.revision == self.revision => Ok(search),
            old => {
                let ends = goals.ends(grid)?;
                let kept = old.filter(|old| old.ends == ends);
                let mut search = kept.unwrap_or_else(|| {
                    PortalSearch::new(&grid.zones, self.sectors_in(grid.zones.window), ends)
                });
                search.update(&grid.zones, self.revision);
                Ok(search)
            }
        }
    }
}
