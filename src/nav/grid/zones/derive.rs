//! Finding the zones of a level that has none drawn.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::IVec2;
use rayon::prelude::*;

use super::zone::Zone;
use super::{Cell, Seam};
use crate::body::Physics;
use crate::geometry::{Bits, Cells, SIDES, between};
use crate::level::Surface;
use crate::nav::navcells::{Floors, Ground, Spot};

/// The share of its width that a body keeps from the very last spot on which it could stand.
const RIM_MARGIN: f64 = 0.4;

/// A floor's zone, when it has none.
const UNCLAIMED: u32 = u32::MAX;
const NEAR_RIM: u32 = u32::MAX - 1;

/// The one zone of a level that is a single sheet.
pub fn sheet(surface: &dyn Surface, physics: &Physics, cells: Cells) -> Zone {
    let hull = physics.hull.with_width(physics.class.size());
    let mut ground = Bits::new(cells.size + 2);
    let rows: Vec<_> = (-1..).zip(ground.rows_mut()).collect();
    rows.into_par_iter().for_each(|(y, row)| {
        for x in 0..cells.size.x {
            let is_free = surface.barrier_under(&hull, cells.middle(IVec2::new(x, y))).is_none();
            row[(x as usize + 1) / 64] |= u64::from(is_free) << ((x + 1) % 64);
        }
    });
    Zone::new(-IVec2::ONE, ground)
}

/// Each zone spreads from the lowest floor that is left, as far as it can without lying over
/// itself or meeting itself at a ledge.
pub fn zones(ground: &Ground) -> (Vec<Zone>, Vec<Seam>) {
    let floors = &*ground.floors;
    floors.extract_all();
    let mut claims = Claims::new(floors);
    claims.give_up_rims((RIM_MARGIN * ground.physics.class.width / floors.cells.side + 1e-6) as usize);

    let mut seeds: Vec<_> = claims.spots().filter(|&spot| claims.may_seed(spot)).collect();
    seeds.par_sort_by(|&a, &b| floors.floor(a).z.total_cmp(&floors.floor(b).z));
    let (mut zones, mut seams) = (Vec::new(), Vec::new());
    while !seeds.is_empty() {
        for seed in std::mem::take(&mut seeds) {
            if claims.zone(seed) == UNCLAIMED {
                let own = claims.spread(seed, zones.len() as u32, &mut seams, &mut seeds);
                zones.push(Zone::of(own.iter().map(|&spot| (spot.cell(), floors.floor(spot).z))));
            }
        }
    }
    (zones, seams)
}

/// The zone of every floor.
struct Claims<'a> {
    floors: &'a Floors,
    /// For each column, how many floors come before it.
    before: Vec<u32>,
    zones: Vec<u32>,
}

impl<'a> Claims<'a> {
    fn new(floors: &'a Floors) -> Self {
        let (mut before, mut count) = (Vec::with_capacity(floors.cells.count()), 0);
        for cell in between(IVec2::ZERO, floors.cells.size - 1) {
            before.push(count as u32);
            count += floors.column(cell).len();
        }
        Self { floors, before, zones: vec![UNCLAIMED; count] }
    }

    fn spots(&self) -> impl Iterator<Item = Spot> + use<'a> {
        let floors = self.floors;
        between(IVec2::ZERO, floors.cells.size - 1)
            .flat_map(move |cell| floors.spots(cell))
            .map(|(spot, _)| spot)
    }

    fn slot(&self, spot: Spot) -> usize {
        (self.before[self.floors.cells.index(spot.cell())] + spot.storey) as usize
    }

    fn zone(&self, spot: Spot) -> u32 {
        self.zones[self.slot(spot)]
    }

    /// Takes a floor that has no zone yet.
    fn claim(&mut self, spot: Spot, zone: u32) -> bool {
        let slot = self.slot(spot);
        let is_new = self.zones[slot] == UNCLAIMED;
        self.zones[slot] = if is_new { zone } else { self.zones[slot] };
        is_new
    }

    fn give_up_rims(&mut self, depth: usize) {
        let mut band: Vec<_> = self.spots().filter(|&spot| self.floors.floor(spot).rim).collect();
        for _ in 0..depth {
            band.retain(|&spot| self.claim(spot, NEAR_RIM));
            band = band.into_iter().flat_map(|spot| self.floors.beside(spot)).collect();
        }
    }

    /// Every stretch of floor has such a spot at its lowest, and few others.
    fn may_seed(&self, spot: Spot) -> bool {
        let rank = |spot: Spot| (self.floors.floor(spot).z, spot);
        self.zone(spot) == UNCLAIMED
            && !self.floors.beside(spot).any(|next| self.zone(next) == UNCLAIMED && rank(next) < rank(spot))
    }

    fn clashes(&self, spot: Spot, zone: u32) -> bool {
        let (floors, here) = (self.floors, self.floors.floor(spot));
        let mut around = SIDES.into_iter().flat_map(|side| floors.spots(spot.cell() + side));
        floors.spots(spot.cell()).any(|(other, _)| self.zone(other) == zone)
            || around.any(|(next, there)| self.zone(next) == zone && !floors.walkable_between(here, there))
    }

    /// Gives the zone's floors. Those that it met and could not take are added to `refused`.
    fn spread(&mut self, seed: Spot, zone: u32, seams: &mut Vec<Seam>, refused: &mut Vec<Spot>) -> Vec<Spot> {
        let (floors, mut own) = (self.floors, Vec::new());
        // Low floor goes first, so that the ground keeps the columns under a bridge.
        let storey = |spot: Spot| (floors.floor(spot).z / floors.give).floor() as i64;
        let (mut level, mut here, mut higher) = (storey(seed), vec![seed], BinaryHeap::new());
        while let Some(spot) = here.pop().or_else(|| higher.pop().map(|Reverse((_, spot))| spot)) {
            if self.zone(spot) != UNCLAIMED {
                continue;
            } else if self.clashes(spot, zone) {
                refused.push(spot);
                continue;
            }
            self.claim(spot, zone);
            own.push(spot);
            level = level.max(storey(spot));
            for next in self.floors.beside(spot) {
                match self.zone(next) {
                    UNCLAIMED if storey(next) <= level => here.push(next),
                    UNCLAIMED => higher.push(Reverse((storey(next), next))),
                    other if other < zone => {
                        seams.push([Cell { zone: other, at: next.cell() }, Cell { zone, at: spot.cell() }])
                    }
                    _ => {}
                }
            }
        }
        own
    }
}
