//! Partitioning a mesh level's floors into zones.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::IVec2;
use rayon::prelude::*;

use super::cell::{Cell, Seam};
use super::zone::Zone;
use crate::geometry::{CARDINALS, cells_in_rect};
use crate::nav::navcells::{FloorId, Floors, Navcells};

/// The share of its width that a body keeps back from the last floor before a ledge.
const LEDGE_MARGIN: f64 = 0.4;
/// In cells. Keeps a whole number of cells from being rounded down to one less.
const ROUNDING_SLACK: f64 = 1e-6;

/// These stand for the zone of a floor that has none.
const UNCLAIMED: u32 = u32::MAX;
const ERODED: u32 = u32::MAX - 1;

/// Grows each zone from the lowest floor that is left, as far as it can go without lying over itself or
/// meeting itself at a ledge.
pub fn partition(navcells: &Navcells) -> (Vec<Zone>, Vec<Seam>) {
    let floors = &*navcells.floors;
    floors.extract_all();
    let mut claims = Claims::new(floors);
    let margin = LEDGE_MARGIN * navcells.physics.class.width / floors.cells.cell_size;
    claims.erode_ledges((margin + ROUNDING_SLACK) as usize);

    let mut seeds: Vec<_> = claims.all_floors().filter(|&id| claims.is_local_minimum(id)).collect();
    seeds.par_sort_by(|&a, &b| floors.floor(a).z.total_cmp(&floors.floor(b).z));
    let mut zones = Vec::new();
    while !seeds.is_empty() {
        for seed in std::mem::take(&mut seeds) {
            if claims.zone(seed) == UNCLAIMED {
                let claimed = claims.grow(seed, zones.len() as u32, &mut seeds);
                zones.push(Zone::from_floors(claimed.iter().map(|&id| (id.cell(), floors.floor(id).z))));
            }
        }
    }
    (zones, claims.seams)
}

/// The zone of every floor, and the seams between the zones.
struct Claims<'a> {
    floors: &'a Floors,
    /// For each column, how many floors come before it.
    first_slots: Vec<u32>,
    zones: Vec<u32>,
    seams: Vec<Seam>,
}

impl<'a> Claims<'a> {
    fn new(floors: &'a Floors) -> Self {
        let mut first_slots = Vec::with_capacity(floors.cells.count());
        let mut count = 0;
        for cell in cells_in_rect(IVec2::ZERO, floors.cells.size - 1) {
            first_slots.push(count as u32);
            count += floors.column(cell).len();
        }
        Self { floors, first_slots, zones: vec![UNCLAIMED; count], seams: Vec::new() }
    }

    fn all_floors(&self) -> impl Iterator<Item = FloorId> + use<'a> {
        let floors = self.floors;
        cells_in_rect(IVec2::ZERO, floors.cells.size - 1)
            .flat_map(move |cell| floors.floors_in(cell))
            .map(|(id, _)| id)
    }

    fn slot(&self, id: FloorId) -> usize {
        (self.first_slots[self.floors.cells.index(id.cell())] + id.index) as usize
    }

    fn zone(&self, id: FloorId) -> u32 {
        self.zones[self.slot(id)]
    }

    /// Puts a floor in a zone, unless it is in one already. Returns whether it did.
    fn claim(&mut self, id: FloorId, zone: u32) -> bool {
        let slot = self.slot(id);
        let is_new = self.zones[slot] == UNCLAIMED;
        if is_new {
            self.zones[slot] = zone;
        }
        is_new
    }

    fn erode_ledges(&mut self, depth: usize) {
        let mut edge: Vec<_> = self.all_floors().filter(|&id| self.floors.floor(id).is_ledge).collect();
        for _ in 0..depth {
            edge.retain(|&id| self.claim(id, ERODED));
            edge = edge.into_iter().flat_map(|id| self.floors.neighbors(id)).collect();
        }
    }

    /// Whether a floor may seed a zone. The lowest of any connected floors passes, and few others do.
    fn is_local_minimum(&self, id: FloorId) -> bool {
        let key = |id: FloorId| (self.floors.floor(id).z, id);
        self.zone(id) == UNCLAIMED
            && !self.floors.neighbors(id).any(|next| self.zone(next) == UNCLAIMED && key(next) < key(id))
    }

    fn conflicts(&self, id: FloorId, zone: u32) -> bool {
        let floors = self.floors;
        let here = floors.floor(id);
        let mut around = CARDINALS.into_iter().flat_map(|side| floors.floors_in(id.cell() + side));
        floors.floors_in(id.cell()).any(|(other, _)| self.zone(other) == zone)
            || around.any(|(next, there)| self.zone(next) == zone && !floors.is_walkable(here, there))
    }

    /// Returns the zone's floors. Floors that the zone met and could not take are added to `refused`.
    fn grow(&mut self, seed: FloorId, zone: u32, refused: &mut Vec<FloorId>) -> Vec<FloorId> {
        let floors = self.floors;
        let mut claimed = Vec::new();
        // Low floor goes first, so that the ground keeps the columns under a bridge.
        let height_band = |id: FloorId| (floors.floor(id).z / floors.max_step).floor() as i64;
        let mut max_band = height_band(seed);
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
            self.claim(id, zone);
            claimed.push(id);
            max_band = max_band.max(height_band(id));
            for next in floors.neighbors(id) {
                match self.zone(next) {
                    UNCLAIMED if height_band(next) <= max_band => pending.push(next),
                    UNCLAIMED => higher.push(Reverse((height_band(next), next))),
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
