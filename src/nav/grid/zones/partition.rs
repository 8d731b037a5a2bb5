//! Partitioning a mesh level's floors into zones.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::IVec2;

use super::cell::{Cell, Seam, fast_floor};
use super::floor_links::FloorLinks;
use super::zone::Zone;
use crate::geometry::{CARDINALS, cells_in_rect};
use crate::nav::navcells::{Floor, FloorId, Floors, Navcells};

/// The share of its width that a body keeps back from the last floor before a ledge.
const LEDGE_MARGIN: f64 = 0.4;
/// In cells. Keeps a whole number of cells from being rounded down to one less.
const ROUNDING_SLACK: f64 = 1e-6;

/// These stand for the zone of a floor that has none.
const UNCLAIMED: u32 = u32::MAX;
const ERODED: u32 = u32::MAX - 1;

/// Grows each zone from the lowest floor that is left, as far as it can go without lying over itself or
/// meeting itself at a ledge. Only the floors in a rectangle of columns are read.
pub fn partition(navcells: &Navcells, columns: [IVec2; 2]) -> (Vec<Zone>, Vec<Seam>) {
    let floors = &*navcells.floors;
    floors.extract_within(columns);
    let links = FloorLinks::new(floors, columns);
    let mut claims = Claims::new(floors, &links, columns);
    let margin = LEDGE_MARGIN * navcells.physics.class.width / floors.cells.cell_size;
    claims.erode_ledges((margin + ROUNDING_SLACK) as usize);

    let mut seeds = claims.local_minima();
    let mut zones = Vec::new();
    while !seeds.is_empty() {
        for seed in std::mem::take(&mut seeds) {
            if claims.zone(seed) == UNCLAIMED {
                let claimed = claims.grow(seed, zones.len() as u32, &mut seeds);
                zones.push(Zone::from_floors(claimed.iter().copied()));
            }
        }
    }
    (zones, claims.seams)
}

/// The zone of every floor, and the seams between the zones.
struct Claims<'a> {
    floors: &'a Floors,
    links: &'a FloorLinks,
    columns: [IVec2; 2],
    /// By floor.
    zones: Vec<u32>,
    /// By column, the last zone that took a floor there, and that floor's index.
    last_claims: Vec<(u32, u32)>,
    seams: Vec<Seam>,
}

impl<'a> Claims<'a> {
    fn new(floors: &'a Floors, links: &'a FloorLinks, columns: [IVec2; 2]) -> Self {
        let zones = vec![UNCLAIMED; links.floor_count()];
        let last_claims = vec![(UNCLAIMED, 0); links.column_count()];
        Self { floors, links, columns, zones, last_claims, seams: Vec::new() }
    }

    fn all_floors(&self) -> impl Iterator<Item = (FloorId, &'a Floor)> + use<'a> {
        let floors = self.floors;
        cells_in_rect(self.columns[0], self.columns[1]).flat_map(move |cell| floors.floors_in(cell))
    }

    #[inline]
    fn zone(&self, id: FloorId) -> u32 {
        self.zones[self.links.slot(id)]
    }

    /// Takes away the floors near a ledge, and those on both sides of a cliff's end, such as where a stair's
    /// open side grows too high to step over. A body that strays a little there ends on the wrong side.
    fn erode_ledges(&mut self, depth: usize) {
        if depth == 0 {
            return;
        }
        let links = self.links;
        let mut edge = Vec::new();
        let mut ends = Vec::new();
        for (id, floor) in self.all_floors().filter(|(_, floor)| !floor.is_open) {
            if floor.is_ledge {
                edge.push(id);
            }
            ends.extend(links.cliff_end(id).into_iter().flatten());
        }
        for _ in 0..depth {
            edge.retain(|&id| std::mem::replace(&mut self.zones[links.slot(id)], ERODED) != ERODED);
            edge = edge.into_iter().flat_map(|id| links.neighbors(id)).collect();
        }
        for id in ends {
            self.zones[links.slot(id)] = ERODED;
        }
    }

    /// The floors that may seed a zone, lowest first. They include the lowest of any connected floors.
    fn local_minima(&self) -> Vec<FloorId> {
        let mut minima = Vec::new();
        for (id, floor) in self.all_floors().filter(|&(id, _)| self.zone(id) == UNCLAIMED) {
            let is_lower =
                |next| self.zone(next) == UNCLAIMED && (self.floors.floor(next).z, next) < (floor.z, id);
            // On flat ground the floors that sort first count as lower, so those sides are tried first.
            if !(0..4).rev().filter_map(|side| self.links.step(id, side)).any(is_lower) {
                minima.push((floor.z, id));
            }
        }
        minima.sort_by(|a, b| a.0.total_cmp(&b.0));
        minima.into_iter().map(|(_, id)| id).collect()
    }

    /// The floor that the growing zone has in a column.
    #[inline]
    fn claimed_in(&self, at: IVec2, zone: u32) -> Option<FloorId> {
        if !self.links.contains(at) {
            return None;
        }
        let (last_zone, index) = self.last_claims[self.links.column_slot(at)];
        (last_zone == zone).then(|| FloorId::new(at, index))
    }

    fn conflicts(&self, id: FloorId, zone: u32) -> bool {
        let meets_at_ledge = |side: usize| {
            let next = self.claimed_in(id.cell() + CARDINALS[side], zone);
            next.is_some() && next != self.links.step(id, side)
        };
        self.claimed_in(id.cell(), zone).is_some() || (0..4).any(meets_at_ledge)
    }

    /// Returns the zone's cells and their heights. Floors that the zone met and could not take are added to
    /// `refused`.
    fn grow(&mut self, seed: FloorId, zone: u32, refused: &mut Vec<FloorId>) -> Vec<(IVec2, f64)> {
        let Self { floors, links, .. } = *self;
        let mut claimed = Vec::new();
        // Low floor goes first, so that the ground keeps the columns under a bridge.
        let height_band = |z: f64| fast_floor(z / floors.max_step);
        let mut max_band = i32::MIN;
        let mut pending = vec![seed];
        let mut higher = BinaryHeap::new();
        while let Some(id) = pending.pop().or_else(|| higher.pop().map(|Reverse((_, id))| id)) {
            if self.zone(id) != UNCLAIMED {
                continue;
            }
            if self.conflicts(id, zone) {
                refused.push(id);
                continue;
            }
            let z = floors.floor(id).z;
            self.zones[links.slot(id)] = zone;
            self.last_claims[links.column_slot(id.cell())] = (zone, id.index);
            claimed.push((id.cell(), z));
            max_band = max_band.max(height_band(z));
            for next in links.neighbors(id) {
                match self.zone(next) {
                    UNCLAIMED => match height_band(floors.floor(next).z) {
                        band if band <= max_band => pending.push(next),
                        band => higher.push(Reverse((band, next))),
                    },
                    other if other < zone => {
                        self.seams.push([Cell { zone: other, at: next.cell() }, Cell { zone, at: id.cell() }])
                    }
                    _ => {}
                }
            }
        }
        claimed
    }
}
