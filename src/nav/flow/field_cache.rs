//! The parts of one class's fields that have been computed so far, and dropping those that a change makes wrong.

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::goals::Goals;
use super::lru_cache::Cache;
use super::portal_search::PortalSearch;
use super::sector_field::SectorField;
use super::sectors::{SectorId, Sectors};
use super::steer_target::SteerTarget;
use crate::nav::grid::zones::{Cell, CostedZones, Window, Zones};
use crate::nav::grid::{CostedGrid, PathError};

/// Sectors are kept for at most so many sets of layers and avoided spots.
const MAX_TERRAINS: usize = 32;

/// One window under one set of costs. All the fields in it share their sectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TerrainId {
    pub window: Window,
    costs: u64,
}

impl TerrainId {
    pub fn new(zones: &CostedZones) -> Self {
        Self { window: zones.window, costs: zones.costs.source.key() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FieldId {
    pub terrain: TerrainId,
    /// The key of the field's goals.
    pub goals: u64,
}

impl FieldId {
    pub fn new(grid: &CostedGrid, goals: &Goals) -> Self {
        Self { terrain: TerrainId::new(&grid.zones), goals: goals.key }
    }
}

#[derive(Default)]
struct Terrain {
    sectors: Sectors,
    /// The revision and the strength of each layer that the sectors hold for.
    layers: Vec<(u64, f64)>,
    last_use: u64,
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

pub struct FieldCache {
    terrains: FxHashMap<TerrainId, Terrain>,
    pub(super) searches: Cache<FieldId, PortalSearch>,
    pub(super) fields: Cache<(FieldId, SectorId), SectorField>,
    /// The number of changes to the ground so far.
    revision: u64,
    uses: u64,
    pub(super) computed: u64,
}

impl FieldCache {
    pub fn new(bytes: usize) -> Self {
        Self {
            terrains: FxHashMap::default(),
            searches: Cache::new(bytes / 2, PortalSearch::bytes),
            fields: Cache::new(bytes / 2, SectorField::bytes),
            revision: 0,
            uses: 0,
            computed: 0,
        }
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
        let ids: Vec<_> = self.terrains.keys().copied().filter(|id| id.window == zones.window).collect();
        for id in ids {
            self.invalidate_terrain(id, zones, changed);
        }
    }

    /// For caches that hold no field yet.
    pub fn swap_sectors(&mut self, other: &mut Self) {
        std::mem::swap(&mut self.terrains, &mut other.terrains);
    }

    /// The target of a free cell and what the cell costs, if they are cached and up to date.
    #[inline]
    pub fn cached_target(&self, id: FieldId, cell: Cell) -> Option<(SteerTarget, f64)> {
        let field = self.fields.peek(&(id, self.terrains.get(&id.terrain)?.sectors.get(cell)?))?;
        (field.revision == self.revision).then(|| (*field.target(cell), field.rate(cell)))
    }

    pub(super) fn forget(&mut self, is_unwanted: impl Fn(TerrainId) -> bool) {
        self.terrains.retain(|&id, _| !is_unwanted(id));
        self.searches.retain(|id, _| !is_unwanted(id.terrain));
        self.fields.retain(|(id, _), _| !is_unwanted(id.terrain));
    }

    /// Drops what has changed in some layers since they were last asked about. Call this first in each query.
    pub(super) fn catch_up(&mut self, zones: &CostedZones) -> TerrainId {
        let id = TerrainId::new(zones);
        if !self.terrains.contains_key(&id) && self.terrains.len() >= MAX_TERRAINS {
            let costed = self.terrains.iter().filter(|(id, _)| id.costs != 0);
            let oldest = costed.min_by_key(|(_, terrain)| terrain.last_use).map(|(&id, _)| id);
            self.forget(|id| Some(id) == oldest);
        }
        self.uses += 1;
        let terrain = self.terrains.entry(id).or_default();
        terrain.last_use = self.uses;
        let layers = || zones.costs.source.all_layers();
        let present = layers().map(|(layer, strength)| (layer.revision, strength)).collect();
        let known = std::mem::replace(&mut terrain.layers, present);
        for ((layer, strength), (revision, old_strength)) in layers().zip(known) {
            if (layer.revision, strength) == (revision, old_strength) {
                continue;
            }
            self.revision += 1;
            match layer.changes_since(revision).filter(|_| strength == old_strength) {
                Some(changes) => {
                    for bounds in changes {
                        self.invalidate_terrain(id, zones, zones.columns_under(bounds));
                    }
                }
                None => {
                    self.forget(|other| other == id);
                    return self.catch_up(zones);
                }
            }
        }
        id
    }

    pub(super) fn sectors_in(&mut self, id: TerrainId) -> &mut Sectors {
        &mut self.terrains.entry(id).or_default().sectors
    }

    pub(super) fn take_search(
        &mut self,
        grid: &CostedGrid,
        goals: &Goals,
    ) -> Result<PortalSearch, PathError> {
        let id = FieldId::new(grid, goals);
        match self.searches.take(&id) {
            Some(search) if search.revision == self.revision => Ok(search),
            old => {
                let ends = goals.ends(grid)?;
                let kept = old.filter(|old| old.ends == ends);
                let mut search =
                    kept.unwrap_or_else(|| PortalSearch::new(&grid.zones, self.sectors_in(id.terrain), ends));
                search.update(&grid.zones, self.revision);
                Ok(search)
            }
        }
    }

    fn invalidate_terrain(&mut self, terrain: TerrainId, zones: &Zones, changed: [IVec2; 2]) {
        if terrain.window.overlaps(changed) {
            let (blocks, nodes) = self.sectors_in(terrain).invalidate(zones, changed);
            self.searches.retain(|id, search| id.terrain != terrain || !search.depends_on(blocks, &nodes));
            self.fields.retain(|(id, _), field| id.terrain != terrain || !field.depends_on(blocks));
        }
    }
}
