//! The cache of flow fields, which computes the sectors that it lacks.

use glam::IVec2;

use super::goals::Goals;
use super::lru_cache::Cache;
use super::portal_search::PortalSearch;
use super::sector_field::SectorField;
use super::sectors::{SectorId, Sectors};
use super::sight::LineOfSight;
use super::steer_target::SteerTarget;
use crate::nav::grid::zones::{Cell, Zones};
use crate::nav::grid::{Grid, PathEnd, PathError};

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
    sectors: Sectors,
    /// By the key of the field's goals.
    searches: Cache<u64, PortalSearch>,
    fields: Cache<(u64, SectorId), SectorField>,
    /// The number of changes to the ground so far.
    revision: u64,
    computed: u64,
}

impl FieldCache {
    pub fn new(cache_bytes: usize) -> Self {
        let searches = Cache::new(cache_bytes / 2, PortalSearch::bytes);
        let fields = Cache::new(cache_bytes / 2, SectorField::bytes);
        Self { sectors: Sectors::default(), searches, fields, revision: 0, computed: 0 }
    }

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
        let (blocks, nodes) = self.sectors.invalidate(zones, changed);
        self.searches.retain(|search| !search.depends_on(blocks, &nodes));
        self.fields.retain(|field| !field.depends_on(blocks));
    }

    /// The target of a free cell, if it is cached and up to date.
    #[inline]
    pub fn cached_target(&self, key: u64, cell: Cell) -> Option<&SteerTarget> {
        let field = self.fields.peek(&(key, self.sectors.get(cell)?))?;
        (field.revision == self.revision).then(|| field.target(cell))
    }

    /// The target of a free cell, and whether the cell sees the goal.
    pub fn steer_target(
        &mut self,
        grid: &Grid,
        goals: &Goals,
        cell: Cell,
    ) -> Result<(SteerTarget, LineOfSight), PathError> {
        let sector = self.sectors.get_or_build(&grid.zones, cell);
        let key = (goals.key, sector);
        if let Some(field) = self.fields.get(&key).filter(|field| field.revision == self.revision) {
            return Ok((*field.target(cell), field.sight(cell)));
        }
        let mut search = self.take_search(grid, goals)?;
        let boundary = search
            .is_reachable_from(&grid.zones, cell)
            .then(|| search.boundary_of(grid, &mut self.sectors, sector));
        self.searches.put(goals.key, search);
        let boundary =
            boundary.ok_or_else(|| PathError::Unreachable(grid.zones.center(cell), goals.pos()))?;
        let mut field = self.fields.take(&key).filter(|old| old.boundary == boundary).unwrap_or_else(|| {
            self.computed += 1;
            SectorField::new(grid, &self.sectors, sector, boundary)
        });
        field.revision = self.revision;
        let found = (*field.target(cell), field.sight(cell));
        self.fields.put(key, field);
        Ok(found)
    }

    /// Where the path through a target ends.
    pub fn end_of(&mut self, grid: &Grid, goals: &Goals, target: &SteerTarget) -> Result<PathEnd, PathError> {
        let search = self.take_search(grid, goals)?;
        let end = search.ends().get(target.goal as usize).copied();
        self.searches.put(goals.key, search);
        end.ok_or(PathError::NoneInRange(goals.pos()))
    }

    /// The cells of the portal nodes of the sector that a free cell is in.
    pub fn portal_nodes(&mut self, zones: &Zones, cell: Cell) -> Vec<Cell> {
        let sector = self.sectors.get_or_build(zones, cell);
        self.sectors.entrances(sector).iter().map(|entrance| self.sectors.cell(entrance.node)).collect()
    }

    fn take_search(&mut self, grid: &Grid, goals: &Goals) -> Result<PortalSearch, PathError> {
        match self.searches.take(&goals.key) {
            Some(search) if search.revision == self.revision => Ok(search),
            old => {
                let ends = goals.ends(grid)?;
                let kept = old.filter(|old| old.ends() == ends);
                let mut search =
                    kept.unwrap_or_else(|| PortalSearch::new(&grid.zones, &mut self.sectors, ends));
                search.update(&grid.zones, self.revision);
                Ok(search)
            }
        }
    }
}
