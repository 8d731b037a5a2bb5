//! Making cells and zones of what a map's layers hold.

use glam::DAffine2;

use super::shapes::Shape;
use super::{MOST_TILES, Reader};
use crate::formats::flaw::Flaw;
use crate::formats::text::excerpt;
use crate::geometry::{Bits, Cells, NEIGHBOURS, Polygon, between};
use crate::level::{Drawing, Level, Room, Tiles, with_unique_names};

const MOST_ZONES: usize = 256;

impl Reader<'_> {
    pub(super) fn level(self) -> Result<Level, Flaw> {
        let is_coarse = self
            .shapes
            .iter()
            .flatten()
            .chain(self.zones.iter().map(|(_, shape)| shape))
            .all(Shape::fills_tiles)
            && self.walls.iter().all(|(_, at)| *at == at.round());
        let finest = (MOST_TILES / i64::from(self.open.size().element_product())).isqrt() as i32;
        let split = if is_coarse { 1 } else { finest.min(self.config.tiled.cells.get().into()) };
        let cells = Cells {
            origin: self.bounds[0].as_dvec2(),
            side: 1.0 / f64::from(split),
            size: self.open.size() * split,
        };
        let mut floor = Bits::new(cells.size);
        for tile in self.open.common(self.ground.as_ref().unwrap_or(&self.open)) {
            between(tile * split, (tile + 1) * split - 1).for_each(|cell| floor.set(cell, true));
        }
        for &(index, at) in &self.walls {
            for shape in self.shapes[index]
                .iter()
                .map(|shape| shape.moved(DAffine2::from_translation(at)))
                .filter(Shape::is_usable)
            {
                shape.cut_from(&mut floor, &cells, &self.budget)?;
            }
        }
        if floor.ones().next().is_none() {
            return Err(Flaw::whole(
                "all of the map blocks; name the layers that should not in the config's `level.ignored`",
            ));
        }
        let room = (!self.zones.is_empty()).then(|| self.room(cells, &floor)).transpose()?;
        let level = Level::new(Tiles::new(cells.origin, cells.side, floor), "point");
        Ok(Level {
            places: with_unique_names(self.places),
            fixes_cells: split > 1 || room.is_some(),
            room,
            ..level
        })
    }

    /// The floor that no zone holds is one more, which joins each that it touches.
    fn room(&self, cells: Cells, floor: &Bits) -> Result<Room, Flaw> {
        if self.zones.len() > MOST_ZONES {
            return Err(Flaw::whole(format!("the map has more than {MOST_ZONES} zones")));
        }
        let corners: usize = self.zones.iter().map(|(_, shape)| shape.corners.len()).sum();
        self.budget.spend((self.zones.len() * cells.count() + corners * cells.size.y as usize) as u64)?;
        let drawing = |(name, shape): &(String, Shape)| Drawing {
            name: name.clone(),
            outline: Polygon::as_drawn(shape.corners.clone()),
            holes: Vec::new(),
        };
        let (mut drawings, mut rest): (Vec<_>, _) = (self.zones.iter().map(drawing).collect(), floor.clone());
        let mut floors: Vec<_> = drawings.iter().map(|drawing| drawing.fill(&cells)).collect();
        floors.iter().flat_map(Bits::ones).for_each(|cell| rest.set(cell, false));
        if rest.ones().next().is_some() {
            let rim: Vec<_> = rest
                .ones()
                .flat_map(|cell| NEIGHBOURS.map(|way| cell + way))
                .filter(|&cell| floor.get(cell) && !rest.get(cell))
                .collect();
            rim.into_iter().for_each(|cell| rest.set(cell, true));
            let whole = Shape::unit().moved(DAffine2::from_scale_angle_translation(
                self.open.size().as_dvec2(),
                0.0,
                cells.origin,
            ));
            drawings.push(drawing(&("map".into(), whole)));
            floors.push(rest);
        }
        match floors.iter().position(|own| own.common(floor).next().is_none()) {
            Some(zone) => {
                Err(Flaw::whole(format!("the zone `{}` has no floor", excerpt(&drawings[zone].name))))
            }
            None => Ok(Room::on_floor(cells, drawings, floors, self.zones.len(), floor)),
        }
    }
}
