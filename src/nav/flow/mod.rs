//! Flow fields: the way to a goal from every navcell, worked out a sector at a time as it is asked for.
//!
//! A search over the portals gives the totals at a sector's gates. Those are integrated over its cells,
//! and each cell is given a [`Beacon`] to steer for. An answer depends only on the ground and the
//! goals, never on what was asked before, so anything here may be dropped and worked out again.

mod beacon;
mod cache;
mod goals;
mod integration;
mod reading;
mod search;
mod sectors;
mod sheet;
mod sight;
mod spans;
mod steering;
#[cfg(test)]
mod tests;

use glam::IVec2;

pub use beacon::Beacon;
pub use goals::Goals;
pub use reading::Reading;
pub use sectors::SIDE;
pub use sight::Sight;

use super::grid::zones::{Cell, Zones};
use super::grid::{Footing, NoPath, Pathfinder};
use cache::Cache;
use search::Search;
use sectors::{SectorId, Sectors};
use sheet::Sheet;

#[derive(Clone, Copy, Debug, Default)]
pub struct FlowStats {
    /// What is cached now.
    pub fields: usize,
    pub sectors: usize,
    pub bytes: usize,
    /// How many sectors have been worked out so far.
    pub computed: u64,
}

/// All the fields of one class.
pub struct Flow {
    sectors: Sectors,
    /// By the key of the field's goals.
    searches: Cache<u64, Search>,
    sheets: Cache<(u64, SectorId), Sheet>,
    /// The number of changes to the ground so far.
    era: u64,
    computed: u64,
}

impl Flow {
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

    /// Whether the sector round a cell has been worked out for a field.
    pub fn has_computed(&self, goals: &Goals, cell: Cell) -> bool {
        self.known(goals.key, cell).is_some()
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
