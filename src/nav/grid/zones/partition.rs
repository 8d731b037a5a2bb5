//! Partitioning a mesh level's floors into zones.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::IVec2;

use super::cell::{Cell, Seam, fast_floor};
use super::erosion::erode;
use super::floor_links::FloorLinks;
use super::zone::Zone;
use crate::geometry::{CARDINALS, SortByNumber};
use crate::nav::navcells::{FloorId, Navcells};

/// These stand for the zone of a floor that has none.
const UNCLAIMED: u32 = u32::MAX;
const ERODED: u32 = u32::MAX - 1;

/// Grows each zone from the lowest floor that is left, as far as it can go without lying over itself or
/// meeting itself at a ledge. Only the floors in a rectangle of columns are read.
pub fn partition(navcells: &Navcells, columns: [IVec2; 2]) -> (Vec<Zone>, Vec<Seam>) {
    let floors = &*navcells.floors;
    floors.extract_within(columns);
    let links = FloorLinks::new(floors, columns);
    let mut claims = Claims::new(&links, erode(navcells, &links));
    let mut seeds = claims.local_minima();
    let mut zones = Vec::new();
    while !seeds.is_empty() {
        for seed in std::mem::take(&mut seeds) {
            if claims.zone(seed) == UNCLAIMED {
                let claimed = claims.grow(seed, zones.len() as u32, &mut seeds);
                zones.push(Zone::from_floors(claimed.iter().map(|&id| (id.cell(), links.height(id)))));
            }
        }
    }
    (zones, claims.seams)
}

/// The zone of every floor, and the seams between the zones.
struct Claims<'a> {
    links: &'a FloorLinks<'a>,
    /// By slot.
    zones: Vec<u32>,
    /// By column, the last zone that took a floor there, and that floor's index.
    last_claims: Vec<(u32, u32)>,
    seams: Vec<Seam>,
}

impl<'a> Claims<'a> {
    fn new(links: &'a FloorLinks, is_eroded: Vec<bool>) -> Self {
        let zones =
            is_eroded.into_iter().map(|is_eroded| if is_eroded { ERODED } else { UNCLAIMED }).collect();
        let last_claims = vec![(UNCLAIMED, 0); links.column_count()];
        Self { links, zones, last_claims, seams: Vec::new() }
    }

    #[inline]
    fn zone(&self, id: FloorId) -> u32 {
        self.zones[self.links.slot(id)]
    }

    /// The floors that may seed a zone, lowest first. They include the lowest of any connected floors.
    fn local_minima(&self) -> Vec<FloorId> {
        let mut minima = Vec::new();
        for (id, floor) in self.links.all_floors().filter(|&(id, _)| self.zone(id) == UNCLAIMED) {
            let is_lower =
                |next| self.zone(next) == UNCLAIMED && (self.links.height(next), next) < (floor.z, id);
            // On flat ground the floors that sort first count as lower, so those sides are tried first.
            if !(0..4).rev().filter_map(|side| self.links.step(id, side)).any(is_lower) {
                minima.push((floor.z, id));
            }
        }
        minima.sort_by_number(|it| it.0);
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

    /// Returns the zone's floors. Floors that the zone met and could not take are added to `refused`.
    fn grow(&mut self, seed: FloorId, zone: u32, refused: &mut Vec<FloorId>) -> Vec<FloorId> {
        let links = self.links;
        let mut claimed = Vec::new();
        // Low floor goes first, so that the ground keeps the columns under a bridge.
        let height_band = |id: FloorId| fast_floor(links.height(id) / links.floors.max_step);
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
            self.zones[links.slot(id)] = zone;
            self.last_claims[links.column_slot(id.cell())] = (zone, id.index);
            claimed.push(id);
            max_band = max_band.max(height_band(id));
            for next in links.neighbors(id) {
                match self.zone(next) {
                    UNCLAIMED => match height_band(next) {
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
