//! Sorting each layer's tiles and objects into walls, floor, zones, fixtures and places.

use glam::{DAffine2, IVec2};
use rustc_hash::FxHashMap;

use super::ambiguity::PossibleWalls;
use super::document::{GID_MASK, Object, Tile, TiledLabels, Tileset, without_item_types};
use super::floor_plan::{FloorPlan, Wall};
use super::layers::{FlatLayer, MAX_TILES};
use super::shapes::Shape2D;
use super::tile::PlacedTile;
use crate::formats::config::Config;
use crate::formats::error::ParseError;
use crate::formats::fixture_keys::FixtureKeys;
use crate::formats::json::plain_text;
use crate::formats::levels::fixtures::{self, flat_solid};
use crate::formats::limits::MAX_CORNERS;
use crate::formats::text::excerpt;
use crate::geometry::{BitGrid, Vec2};
use crate::level::Place;

/// In tiles, half the side of a fixture that is drawn as a point.
const POINT_FIXTURE_RADIUS: f64 = 0.125;

pub struct LayerReader<'a> {
    config: &'a Config,
    /// In pixels.
    tile_size: Vec2,
    tilesets: &'a [Tileset],
    /// The tiles that their tilesets describe, by gid.
    tiles: FxHashMap<u32, (&'a Tileset, &'a Tile)>,
    pub plan: FloorPlan,
    pub fixtures: Vec<fixtures::Object>,
    /// By id, since a property of the type `object` holds only that.
    pub object_names: FxHashMap<String, String>,
    /// Whether any tile or object has said what blocks.
    pub has_collision_info: bool,
    pub possible_walls: PossibleWalls,
}

/// How a tile on a layer blocks.
#[derive(Clone, Copy)]
enum TileCollision {
    None,
    WholeTile,
    /// An index into [`FloorPlan::shapes`].
    Shapes(usize),
}

impl<'a> LayerReader<'a> {
    pub fn new(config: &'a Config, tile_size: Vec2, tilesets: &'a [Tileset], plan: FloorPlan) -> Self {
        let mut tiles = FxHashMap::default();
        for tileset in tilesets {
            for tile in &tileset.tiles {
                tiles.insert(tileset.firstgid.saturating_add(tile.id), (tileset, tile));
            }
        }
        let possible_walls = PossibleWalls::None;
        Self {
            config,
            tile_size,
            tilesets,
            tiles,
            plan,
            fixtures: Vec::new(),
            object_names: FxHashMap::default(),
            has_collision_info: false,
            possible_walls,
        }
    }

    pub fn add_layer(&mut self, flat: &FlatLayer) -> Result<(), ParseError> {
        let name = excerpt(&flat.layer.labels.name);
        self.add_tiles(flat).map_err(|cause| ParseError::at(format!("layer `{name}`"), cause))?;
        for object in &flat.layer.objects {
            let error = |cause| ParseError::at(format!("layer `{name}`, object {}", object.id), cause);
            self.add_object(flat, object).map_err(error)?;
        }
        Ok(())
    }

    fn add_tiles(&mut self, flat: &FlatLayer) -> Result<(), String> {
        let size = self.plan.open.size();
        let mut collisions = FxHashMap::default();
        for chunk in &flat.chunks {
            let gids = (0u32..).zip(flat.layer.decode_gids(chunk)?).filter(|&(_, gid)| gid & GID_MASK != 0);
            for (index, gid) in gids {
                let offset = flat.offset
                    + Vec2::new(chunk.x.into(), chunk.y.into())
                    + Vec2::new((index % chunk.width).into(), (index / chunk.width).into());
                let tile = (offset.round() - self.plan.origin.as_dvec2()).as_ivec2();
                let is_on_map = tile.clamp(IVec2::ZERO, size - 1) == tile;
                if is_on_map && flat.is_floor {
                    self.plan.ground.get_or_insert_with(|| BitGrid::new(size)).set(tile, true);
                }
                match *collisions.entry(gid).or_insert_with(|| self.tile_collision(gid, flat)) {
                    TileCollision::WholeTile if is_on_map => self.plan.open.set(tile, false),
                    // A tile that an offset has moved off the map may still have shapes that reach onto it.
                    TileCollision::Shapes(shapes) if is_on_map || self.reaches_map(shapes, offset) => {
                        if self.plan.walls.len() >= MAX_TILES as usize / 4 {
                            return Err("too many of its tiles have shapes".into());
                        }
                        self.plan.walls.push(Wall { shapes, offset });
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    fn tile_collision(&mut self, gid: u32, flat: &FlatLayer) -> TileCollision {
        self.possible_walls = PossibleWalls::TilesOrShapes;
        let placed = self.placed_tile(gid);
        let Some(shapes) = self.blocking_shapes(&placed, flat.blocks) else { return TileCollision::None };
        let to_cell = placed.in_cell(self.tile_size);
        let shapes = if shapes.is_empty() {
            vec![Shape2D::unit_square()]
        } else {
            shapes.iter().map(|shape| shape.transformed(to_cell)).collect()
        };
        let is_whole = |shape: &Shape2D| {
            shape.fills_tiles() && shape.bounds().map(Vec2::round) == [Vec2::ZERO, Vec2::ONE]
        };
        if shapes.iter().all(is_whole) && flat.offset == flat.offset.round() {
            return TileCollision::WholeTile;
        }
        self.plan.shapes.push(shapes);
        TileCollision::Shapes(self.plan.shapes.len() - 1)
    }

    fn reaches_map(&self, shapes: usize, offset: Vec2) -> bool {
        let map_min = self.plan.origin.as_dvec2() - offset;
        let map_max = (self.plan.origin + self.plan.open.size()).as_dvec2() - offset;
        let mut bounds = self.plan.shapes[shapes].iter().map(Shape2D::bounds);
        bounds.any(|[min, max]| min.cmplt(map_max).all() && max.cmpgt(map_min).all())
    }

    fn placed_tile(&self, gid: u32) -> PlacedTile<'a> {
        let unflipped = gid & GID_MASK;
        if let Some(&(tileset, tile)) = self.tiles.get(&unflipped) {
            return PlacedTile::new(gid, Some(tileset), Some(tile), self.tile_size);
        }
        let tileset =
            self.tilesets.iter().filter(|set| set.firstgid <= unflipped).max_by_key(|set| set.firstgid);
        PlacedTile::new(gid, tileset, None, self.tile_size)
    }

    /// A tile's collision shapes, in the unit square: none if all of the tile blocks, and `None` if it does not block.
    /// `owner_blocks` is what the tile's layer or object says.
    fn blocking_shapes(&mut self, placed: &PlacedTile, owner_blocks: Option<bool>) -> Option<Vec<Shape2D>> {
        let settings = &self.config.level;
        let tile_blocks = if self.config.tiled.solid_tiles.contains(&(placed.gid & GID_MASK)) {
            Some(true)
        } else {
            placed.tile.and_then(|tile| tile.labels.blocks(settings))
        };
        let shapes = placed.collision_shapes();
        self.has_collision_info |= tile_blocks.is_some() || !shapes.is_empty();
        let is_ignored = placed.tile.is_some_and(|tile| tile.labels.is_named(&settings.ignored));
        if is_ignored || owner_blocks == Some(false) {
            return None;
        }
        tile_blocks.or(owner_blocks).unwrap_or(!shapes.is_empty()).then_some(shapes)
    }

    /// Adds an object as a zone, a fixture, a wall or a place: the first of these that it can be.
    fn add_object(&mut self, flat: &FlatLayer, object: &Object) -> Result<(), String> {
        let placed = object.gid.filter(|gid| gid & GID_MASK != 0).map(|gid| self.placed_tile(gid));
        // A tile object inherits its tile's properties and class.
        let mut labels = object.labels.clone();
        if let Some(tile) = placed.as_ref().and_then(|placed| placed.tile) {
            labels.properties.splice(..0, tile.labels.properties.iter().cloned());
            labels.class =
                if labels.class().is_empty() { tile.labels.class() } else { object.labels.class() }.into();
        }
        if labels.is_named(&self.config.level.ignored) || object.text.is_some() {
            return Ok(());
        }
        let to_tiles = DAffine2::from_scale_angle_translation(self.tile_size.recip(), 0.0, flat.offset);
        let shape = match &placed {
            Some(placed) => {
                Shape2D::unit_square().transformed(placed.as_object(object)).transformed(to_tiles)
            }
            None => Shape2D::from_object(object, DAffine2::IDENTITY).transformed(to_tiles),
        };
        if !shape.is_usable() || shape.corners.len() > MAX_CORNERS {
            return Err(format!("it needs from 1 to {MAX_CORNERS} corners, within ±1e9"));
        }
        let [min, max] = shape.bounds();
        let has_size = min != max;
        let blocks = labels.blocks(&self.config.level).or(flat.blocks);
        self.has_collision_info |= blocks.is_some();

        let is_zone =
            labels.class().eq_ignore_ascii_case("zone") || flat.layer.labels.is_named(&["zone", "zones"]);
        if is_zone && has_size {
            let name = if labels.name.is_empty() { format!("object {}", object.id) } else { labels.name };
            self.plan.zones.push((name, shape));
            return Ok(());
        }
        let name = [&labels.name, labels.class()].into_iter().find(|name| !name.is_empty());
        if let Some(fixture) = self.fixture(flat, &labels) {
            let margin = if has_size { 0.0 } else { POINT_FIXTURE_RADIUS };
            self.fixtures
                .push(fixtures::Object { solids: vec![flat_solid([min - margin, max + margin])], ..fixture });
            return Ok(());
        }
        if has_size {
            let possible = if name.is_some() { PossibleWalls::Places } else { PossibleWalls::TilesOrShapes };
            self.possible_walls = self.possible_walls.max(possible);
        }
        if let Some(placed) = &placed
            && let Some(shapes) = self.blocking_shapes(placed, blocks)
        {
            let to_map = to_tiles * placed.as_object(object);
            let shapes: Vec<_> = shapes.iter().map(|shape| shape.transformed(to_map)).collect();
            self.add_wall(if shapes.is_empty() { vec![shape] } else { shapes });
        } else if placed.is_none() && blocks == Some(true) && has_size {
            self.add_wall(vec![shape]);
        } else if let Some(name) = name {
            self.plan.places.push(place(name, &labels, min.midpoint(max)));
        }
        Ok(())
    }

    /// The fixture that an object is, by its properties or the config, with no solid yet.
    fn fixture(&self, flat: &FlatLayer, labels: &TiledLabels) -> Option<fixtures::Object> {
        let mut properties = properties(labels);
        for key in ["opened_by", "target"] {
            if let Some(value) = properties.get_mut(key).filter(|value| value.is_u64())
                && let Some(name) = self.object_names.get(&value.to_string())
            {
                *value = name.as_str().into();
            }
        }
        let own_keys = FixtureKeys::of_object(&properties, labels.class());
        let name =
            [&labels.name, labels.class()].into_iter().find(|name| !name.is_empty()).unwrap_or("fixture");
        let configured = fixtures::Object::configured(
            &[&flat.layer.labels.name, labels.class(), &labels.name],
            &self.config.level,
        );
        (configured.is_some() || own_keys.is_some()).then(|| fixtures::Object {
            name: name.into(),
            own_keys,
            ..configured.unwrap_or(fixtures::Object::named(name))
        })
    }

    fn add_wall(&mut self, shapes: Vec<Shape2D>) {
        self.plan.walls.push(Wall { shapes: self.plan.shapes.len(), offset: Vec2::ZERO });
        self.plan.shapes.push(shapes);
    }
}

fn properties(labels: &TiledLabels) -> serde_json::Map<String, serde_json::Value> {
    labels
        .properties
        .iter()
        .map(|property| (property.name.clone(), without_item_types(&property.value)))
        .collect()
}

fn place(name: &str, labels: &TiledLabels, pos: Vec2) -> Place {
    let props = properties(labels);
    let kind =
        if labels.class().is_empty() { Place::kind_from_name(name) } else { labels.class().to_lowercase() };
    let team = props.get("team").map(plain_text);
    Place { name: name.into(), kind, pos: pos.extend(0.0), shape: None, zone: None, team, props }
}
