//! The floors of a rectangle of columns, numbered, and each linked to those beside it. Partitioning visits
//! a floor many times, and this makes a visit cost the same however many storeys lie above and below.

use glam::IVec2;

use crate::geometry::{CARDINALS, cells_in_rect};
use crate::nav::navcells::{FloorId, Floors};

const NO_LINK: u16 = u16::MAX;

pub struct FloorLinks {
    low: IVec2,
    size: IVec2,
    /// For each column, how many floors come before it.
    first_slots: Vec<u32>,
    /// For each floor and each of [`CARDINALS`], the index in that column of the floor that a walk leads to.
    links: Vec<[u16; 4]>,
}

impl FloorLinks {
    pub fn new(floors: &Floors, [low, high]: [IVec2; 2]) -> Self {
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
        Self { low, size, first_slots, links }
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

    /// Whether a cliff ends beside a floor: no step leads to the next column, and yet three steps round do.
    /// Gives the four floors on that way round.
    pub fn cliff_end(&self, id: FloorId) -> Option<[FloorId; 4]> {
        let way_round = |side: usize, turn: usize| {
            let first = self.step(id, (side + turn) % 4)?;
            let second = self.step(first, side)?;
            Some([id, first, second, self.step(second, (side + turn + 2) % 4)?])
        };
        let mut barred = (0..4).filter(|&side| self.step(id, side).is_none());
        barred.find_map(|side| way_round(side, 1).or_else(|| way_round(side, 3)))
    }
}
