//! The zones of a room that was drawn by hand.

use glam::IVec2;

use super::zone::Zone;
use super::{Cell, Layer, Seam, Zones};
use crate::geometry::{Cells, NEIGHBOURS, SIDES};
use crate::level::Room;

/// As they are for a body with no width.
pub fn zones(room: &Room, cells: Cells) -> (Vec<Zone>, Vec<Seam>) {
    let place = |cell: IVec2| cells.under(room.cells.middle(cell));
    let owned = |zone: usize, cell: IVec2| Cell { zone: room.owner(zone, cell) as u32, at: place(cell) };
    let zones = room.floors.iter().enumerate().map(|(zone, floor)| {
        let own: Vec<_> = floor.ones().filter(|&cell| room.owner(zone, cell) == zone).map(place).collect();
        flat(&own)
    });
    let seams = room.shared().into_iter().flat_map(|(zone, cell)| {
        let beside =
            SIDES.into_iter().map(move |side| cell + side).filter(move |&next| room.floors[zone].get(next));
        beside.map(move |next| [owned(zone, cell), owned(zone, next)])
    });
    (zones.collect(), seams.filter(|[a, b]| a.zone != b.zone).collect())
}

fn flat(cells: &[IVec2]) -> Zone {
    Zone::of(cells.iter().map(|&at| (at, 0.0)))
}

impl Zones {
    /// Gives up the cells in which the body would reach past the floor's edge. It is done once the
    /// zones are joined, so that a small overlap still lets a wide body through.
    pub(super) fn keep_clear_of_walls(&mut self) {
        let overhang = (self.physics.hull.half.x - self.physics.hull.skin) / self.cells.side - 0.5;
        let mut rim: Vec<_> = self.each(Layer::Free).collect();
        for _ in 0..overhang.ceil() as usize {
            rim.retain(|&cell| {
                NEIGHBOURS.iter().any(|&way| self.neighbour(Layer::Free, cell, way).is_none())
            });
            let around = |&cell: &Cell| NEIGHBOURS.map(|way| self.neighbour(Layer::Free, cell, way));
            let mut inner: Vec<_> = rim.iter().flat_map(around).flatten().collect();
            self.set_free(&rim, false);
            inner.retain(|&cell| self.has(Layer::Free, cell));
            inner.sort_unstable_by_key(|cell| cell.rank());
            inner.dedup();
            rim = inner;
        }
        let zones = self.zones.iter().map(|zone| flat(&Vec::from_iter(zone.cells(Layer::Free)))).collect();
        let seams = self.seams.iter().filter(|seam| seam.iter().all(|&cell| self.has(Layer::Free, cell)));
        *self = Self::of(self.physics.clone(), self.cells, zones, seams.copied().collect());
    }

    /// Every cell, zone by zone.
    pub fn each(&self, layer: Layer) -> impl Iterator<Item = Cell> {
        (0..)
            .zip(&self.zones)
            .flat_map(move |(zone, sheet)| sheet.cells(layer).map(move |at| Cell { zone, at }))
    }
}
