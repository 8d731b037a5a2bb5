//! The floors of a rectangle of columns, numbered, and each linked to those beside it. Partitioning visits
//! a floor many times, and this makes a visit cost the same however many storeys lie above and below.

use glam::IVec2;

use crate::geometry::{CARDINALS, cells_in_rect};
use crate::nav::navcells::{Floor, FloorId, Floors};

const NO_LINK: u16 = u16::MAX;

pub struct FloorLinks<'a> {
    pub floors: &'a Floors,
    low: IVec2,
    size: IVec2,
    /// For each column, how many floors come before it.
    first_slots: Vec<u32>,
    /// For each floor and each of [`CARDINALS`], the index in that column of the floor that a walk leads to.
    links: Vec<[u16; 4]>,
}

impl<'a> FloorLinks<'a> {
    pub fn new(floors: &'a Floors, [low, high]: [IVec2; 2]) -> Self {
        let size = high - low + 1;
        let area = size.as_usizevec2().element_product();
        let mut first_slots = Vec::with_capacity(area);
        let mut links = Vec::with_capacity(area);
        let column = |at: IVec2| if at.clamp(low, high) == at { floors.column(at) } else { &[] };
        for at in cells_in_rect(low, high) {
            first_slots.push(links.len() as u32);
            let around = CARDINALS.map(|side| column(at + side));
            for (index, floor) in floors.column(at).iter().enumerate() {
                let link = |column| u16::try_from(floors.find_walkable(floor, column, index)?).ok();
                links.push(around.map(|column| link(column).unwrap_or(NO_LINK)));
            }
        }
        Self { floors, low, size, first_slots, links }
    }

    pub fn all_floors(&self) -> impl Iterator<Item = (FloorId, &'a Floor)> {
        cells_in_rect(self.low, self.low + self.size - 1).flat_map(|cell| self.floors.floors_in(cell))
    }

    pub fn floor_count(&self) -> usize {
        self.links.len()
    }

    pub fn column_count(&self) -> usize {
        self.first_slots.len()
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

    /// A number below [`Self::floor_count`] for each floor.
    #[inline]
    pub fn slot(&self, id: FloorId) -> usize {
        (self.first_slots[self.column_slot(id.cell())] + id.index) as usize
    }

    /// The floor that a walk towards one of [`CARDINALS`] leads to.
    #[inline]
    pub fn step(&self, id: FloorId, side: usize) -> Option<FloorId> {
        let index = self.links[self.slot(id)][side];
        (index != NO_LINK).then(|| FloorId::new(id.cell() + CARDINALS[side], index.into()))
    }

    #[inline]
    pub fn neighbors(&self, id: FloorId) -> impl Iterator<Item = FloorId> {
        (0..4).filter_map(move |side| self.step(id, side))
    }
}
