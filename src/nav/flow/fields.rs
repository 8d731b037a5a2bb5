//! The cache of flow fields, and working out the sectors that it lacks.

use glam::IVec2;

use super::beacon::Beacon;
use super::cache::Cache;
use super::goals::Goals;
use super::search::Search;
use super::sectors::{SectorId, Sectors};
use super::sheet::Sheet;
use super::sight::Sight;
use crate::nav::grid::zones::{Cell, Zones};
use crate::nav::grid::{Footing, NoPath, Pathfinder};

#[derive(Clone, Copy, Debug, Default)]
pub struct FlowStats {
    /// What is cached now.
    pub fields: usize,
    pub sectors: usize,
    pub bytes: usize,
    /// How many sectors have been worked out so far.
    pub computed: u64,
}

/// The parts of one class's fields that have been worked out so far.
pub struct FieldCache {
    sectors: Sectors,
    /// By the key of the field's goals.
    searches: Cache<u64, Search>,
    sheets: Cache<(u64, SectorId), Sheet>,
    /// The number of changes to the ground so far.
    era: u64,
    computed: u64,
}

impl FieldCache {
    pub fn new(cache_bytes: usize) -> Self {
        let (searches, sheets) = (Cache::new(Search::bytes), Cache::new(Sheet::bytes));
        let mut flow = Self { sectors: Sectors::default(), searches, sheets, era: 0, computed: 0 };
        flow.set_cache_limit(cache_bytes);
        flow
    }

    pub fn set_cache_limit(&mut self, bytes: usize) {
        self.searches.set_limit(bytes / 2);
        self.sheets.set_limit(bytes / 2);
    }

    pub fn stats(&self) -> FlowStats {
        FlowStats {
            fields: self.searches.len(),
            sectors: self.sheets.len(),
            bytes: self.searches.bytes() + self.sheets.bytes(),
            computed: self.computed,
        }
    }

    /// A beacon that was given in an earlier era may be out of date.
    pub fn era(&self) -> u64 {
        self.era
    }

    /// Takes note that cells in a rectangle have been blocked, freed or painted. What lies
    /// elsewhere is kept, and is used again if the totals at its gates turn out the same.
    pub fn redo(&mut self, zones: &Zones, changed: [IVec2; 2]) {
        self.era += 1;
        let (blocks, gates) = self.sectors.forget(zones, changed);
        self.searches.retain(|search| !search.depends_on(blocks, &gates));
        self.sheets.retain(|sheet| !sheet.depends_on(blocks));
    }

    /// The beacon of a free cell, if it is at hand.
    #[inline]
    pub fn known(&self, key: u64, cell: Cell) -> Option<&Beacon> {
        let sheet = self.sheets.peek(&(key, self.sectors.known(cell)?))?;
        (sheet.era == self.era).then(|| sheet.beacon(cell))
    }

    /// The beacon of a free cell, and whether the cell sees the goal.
    pub fn beacon(
        &mut self,
        grid: &Pathfinder,
        goals: &Goals,
        cell: Cell,
    ) -> Result<(Beacon, Sight), NoPath> {
        let key = (goals.key, self.sectors.of(&grid.zones, cell));
        if let Some(sheet) = self.sheets.get(&key).filter(|sheet| sheet.era == self.era) {
            return Ok((*sheet.beacon(cell), sheet.sight(cell)));
        }
        let mut search = self.take_search(grid, goals)?;
        let edge =
            search.leads_from(&grid.zones, cell).then(|| search.edge_of(grid, &mut self.sectors, key.1));
        self.searches.put(goals.key, search);
        let edge = edge.ok_or_else(|| NoPath::Apart(grid.zones.middle(cell), goals.pos()))?;
        let mut sheet = self.sheets.take(&key).filter(|old| old.edge == edge).unwrap_or_else(|| {
            self.computed += 1;
            Sheet::new(grid, &self.sectors, key.1, edge)
        });
        sheet.era = self.era;
        let found = (*sheet.beacon(cell), sheet.sight(cell));
        self.sheets.put(key, sheet);
        Ok(found)
    }

    /// Where the way by a beacon ends.
    pub fn end_of(&mut self, grid: &Pathfinder, goals: &Goals, beacon: &Beacon) -> Result<Footing, NoPath> {
        let search = self.take_search(grid, goals)?;
        let end = search.ends().get(beacon.goal as usize).copied();
        self.searches.put(goals.key, search);
        end.ok_or(NoPath::NoneInRange(goals.pos()))
    }

    /// The cells at which the search over the portals crosses the edge of the sector round a free cell.
    pub fn gates_round(&mut self, zones: &Zones, cell: Cell) -> Vec<Cell> {
        let sector = self.sectors.of(zones, cell);
        self.sectors.ports(sector).iter().map(|port| self.sectors.cell(port.gate)).collect()
    }

    fn take_search(&mut self, grid: &Pathfinder, goals: &Goals) -> Result<Search, NoPath> {
        match self.searches.take(&goals.key) {
            Some(search) if search.era == self.era => Ok(search),
            old => {
                let ends = goals.ends(grid)?;
                let kept = old.filter(|old| old.ends() == ends);
                let mut search = kept.unwrap_or_else(|| Search::new(&grid.zones, &mut self.sectors, ends));
                search.renew(&grid.zones, self.era);
                Ok(search)
            }
        }
    }
}
