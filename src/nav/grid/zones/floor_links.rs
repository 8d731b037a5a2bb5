//! The floors of a rectangle of columns, numbered, and each linked to those beside it. Partitioning visits
//! a floor many times, and this makes a visit cost the same however many storeys lie above and below.

use glam::IVec2;

use crate::geometry::{CARDINALS, cells_in_rect};
use crate::nav::navcells::{Floor, FloorId, Floors};

const NO_LINK: u16 = u16::MAX;
/// Columns along a row whose floors are stored together, a storey at a time, so that the floors of one storey
/// are near each other in memory.
const RUN: usize = 16;

#[derive(Clone, Copy)]
struct Entry {
    z: f64,
    /// For each of [`CARDINALS`], the index in that column of the floor that a walk leads to.
    links: [u16; 4],
}

pub struct FloorLinks<'a> {
    pub floors: &'a Floors,
    low: IVec2,
    size: IVec2,
    /// For each run of columns, how many slots come before it.
    first_slots: Vec<u32>,
    /// By slot. A column with fewer floors than others in its run leaves some slots unused.
    entries: Vec<Entry>,
}

impl<'a> FloorLinks<'a> {
    pub fn new(floors: &'a Floors, [low, high]: [IVec2; 2]) -> Self {
        let size = high - low + 1;
        let mut first_slots = Vec::new();
        let mut count = 0;
        for (column_slot, at) in cells_in_rect(low, high).enumerate() {
            if column_slot % RUN == 0 {
                first_slots.push(count as u32);
            }
            count = count.max(first_slots[column_slot / RUN] as usize + floors.column(at).len() * RUN);
        }

        let mut entries = vec![Entry { z: 0.0, links: [NO_LINK; 4] }; count];
        let column = |at: IVec2| if at.clamp(low, high) == at { floors.column(at) } else { &[] };
        for (column_slot, at) in cells_in_rect(low, high).enumerate() {
            let first = first_slots[column_slot / RUN] as usize;
            let own = floors.column(at);
            for (index, floor) in own.iter().enumerate() {
                entries[first + index * RUN + column_slot % RUN].z = floor.z;
            }
            for (side, offset) in CARDINALS.into_iter().enumerate() {
                let beside = column(at + offset);
                for (index, floor) in own.iter().enumerate() {
                    let link =
                        floors.find_walkable(floor, beside, index).and_then(|link| link.try_into().ok());
                    entries[first + index * RUN + column_slot % RUN].links[side] = link.unwrap_or(NO_LINK);
                }
            }
        }
        Self { floors, low, size, first_slots, entries }
    }

    pub fn all_floors(&self) -> impl Iterator<Item = (FloorId, &'a Floor)> {
        cells_in_rect(self.low, self.low + self.size - 1).flat_map(|cell| self.floors.floors_in(cell))
    }

    pub fn slot_count(&self) -> usize {
        self.entries.len()
    }

    pub fn column_count(&self) -> usize {
        self.size.as_usizevec2().element_product()
    }

    pub fn contains(&self, at: IVec2) -> bool {
        (at - self.low).as_uvec2().cmplt(self.size.as_uvec2()).all()
    }

    /// A number below [`Self::column_count`] for each column.
    #[inline]
    pub fn column_slot(&self, at: IVec2) -> usize {
        let local = at - self.low;
        local.y as usize * self.size.x as usize + local.x as usize
    }

    /// A number below [`Self::slot_count`] for each floor.
    #[inline]
    pub fn slot(&self, id: FloorId) -> usize {
        let column = self.column_slot(id.cell());
        self.first_slots[column / RUN] as usize + id.index as usize * RUN + column % RUN
    }

    #[inline]
    pub fn height(&self, id: FloorId) -> f64 {
        self.entries[self.slot(id)].z
    }

    /// The floor that a walk towards one of [`CARDINALS`] leads to.
    #[inline]
    pub fn step(&self, id: FloorId, side: usize) -> Option<FloorId> {
        let index = self.entries[self.slot(id)].links[side];
        (index != NO_LINK).then(|| FloorId::new(id.cell() + CARDINALS[side], index.into()))
    }

    #[inline]
    pub fn neighbors(&self, id: FloorId) -> impl Iterator<Item = FloorId> {
        (0..4).filter_map(move |side| self.step(id, side))
    }
}
