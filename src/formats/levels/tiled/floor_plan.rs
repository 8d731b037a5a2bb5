//! The walls, zones and places that a map's layers hold, and making a level of them.

use glam::{DAffine2, IVec2};

use super::layers::MAX_TILES;
use super::shapes::Shape2D;
use crate::formats::error::ParseError;
use crate::formats::limits::{Budget, MAX_ZONES};
use crate::formats::text::excerpt;
use crate::geometry::{BitGrid, CellGrid, NEIGHBORS, Polygon, Vec2, cells_in_rect};
use crate::level::{FlatTiles, Level, Place, Room, ZoneShape, with_unique_names};

/// All lengths are in tiles.
pub struct FloorPlan {
    /// The map's first tile.
    pub origin: IVec2,
    /// The tiles that no wall fills, from `origin`.
    pub open: BitGrid,
    /// The tiles of the floor layers; `None` if those have no tiles, so that all is floor.
    pub ground: Option<BitGrid>,
    /// The walls that are not whole tiles.
    pub walls: Vec<Wall>,
    /// The walls' shapes. All uses of a tile on a layer share one entry.
    pub shapes: Vec<Vec<Shape2D>>,
    pub zones: Vec<(String, Shape2D)>,
    pub places: Vec<Place>,
}

pub struct Wall {
    /// An index into [`FloorPlan::shapes`].
    pub shapes: usize,
    pub offset: Vec2,
}

impl FloorPlan {
    pub fn new([min, max]: [IVec2; 2]) -> Self {
        Self {
            origin: min,
            open: BitGrid::full(max - min),
            ground: None,
            walls: Vec::new(),
            shapes: Vec::new(),
            zones: Vec::new(),
            places: Vec::new(),
        }
    }

    /// A tile is split into at most `max_split` cells each way, and only if some shape is finer than the tiles.
    pub fn into_level(self, max_split: i32, budget: &Budget) -> Result<Level, ParseError> {
        let is_whole_tiles = self.shapes.iter().flatten().all(Shape2D::fills_tiles)
            && self.zones.iter().all(|(_, shape)| shape.fills_tiles())
            && self.walls.iter().all(|wall| wall.offset == wall.offset.round());
        let finest = (MAX_TILES / i64::from(self.open.size().element_product())).isqrt() as i32;
        let split = if is_whole_tiles { 1 } else { finest.min(max_split) };
        let size = self.open.size() * split;
        let cells = CellGrid { origin: self.origin.as_dvec2(), cell_size: 1.0 / f64::from(split), size };
        let mut floor = BitGrid::new(size);
        for tile in self.open.intersection(self.ground.as_ref().unwrap_or(&self.open)) {
            floor.set_all(cells_in_rect(tile * split, (tile + 1) * split - 1), true);
        }
        for wall in &self.walls {
            for shape in &self.shapes[wall.shapes] {
                let shape = shape.transformed(DAffine2::from_translation(wall.offset));
                if shape.is_usable() {
                    shape.cut_from(&mut floor, &cells, budget)?;
                }
            }
        }
        if floor.ones().next().is_none() {
            return Err(ParseError::new(
                "all of the map blocks; name the layers that should not in the config's `level.ignored`",
            ));
        }
        let room = if self.zones.is_empty() { None } else { Some(self.room(cells, &floor, budget)?) };
        let level = Level::new(FlatTiles::new(cells.origin, cells.cell_size, floor), "point");
        let places = with_unique_names(self.places);
        Ok(Level { places, has_fixed_navcells: split > 1 || room.is_some(), room, ..level })
    }

    /// The floor that no zone holds becomes one more zone, `map`, which joins each zone that it touches.
    fn room(&self, cells: CellGrid, floor: &BitGrid, budget: &Budget) -> Result<Room, ParseError> {
        if self.zones.len() > MAX_ZONES {
            return Err(ParseError::new(format!("the map has more than {MAX_ZONES} zones")));
        }
        let corners: usize = self.zones.iter().map(|(_, shape)| shape.corners.len()).sum();
        budget.spend((self.zones.len() * cells.count() + corners * cells.size.y as usize) as u64)?;
        let zone_shape = |name: &str, shape: &Shape2D| ZoneShape {
            name: name.into(),
            outline: Polygon::new_unchecked(shape.corners.clone()),
            holes: Vec::new(),
        };
        let mut zone_shapes: Vec<_> =
            self.zones.iter().map(|(name, shape)| zone_shape(name, shape)).collect();
        let mut floors: Vec<_> = zone_shapes.iter().map(|shape| shape.rasterize(&cells)).collect();
        let mut rest = floor.clone();
        rest.set_all(floors.iter().flat_map(BitGrid::ones), false);
        if rest.ones().next().is_some() {
            // Zones join where they overlap, so the rest grows by a cell.
            let mut grown = rest.clone();
            let neighbors = rest.ones().flat_map(|cell| NEIGHBORS.map(|step| cell + step));
            grown.set_all(neighbors.filter(|&cell| floor.get(cell)), true);
            let to_map =
                DAffine2::from_scale_angle_translation(self.open.size().as_dvec2(), 0.0, cells.origin);
            zone_shapes.push(zone_shape("map", &Shape2D::unit_square().transformed(to_map)));
            floors.push(grown);
        }
        if let Some(zone) = floors.iter().position(|zone| zone.intersection(floor).next().is_none()) {
            let name = excerpt(&zone_shapes[zone].name);
            return Err(ParseError::new(format!("the zone `{name}` has no floor")));
        }
        Ok(Room::on_floor(cells, zone_shapes, floors, self.zones.len(), floor))
    }
}
