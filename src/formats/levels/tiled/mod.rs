//! Tiled's orthogonal maps, as XML or as JSON. A tile is one unit each way.

mod ambiguity;
mod document;
mod floor;
mod meaning;
mod references;
mod shapes;
mod tile;
mod xml;

use glam::{DAffine2, IVec2};
use rustc_hash::FxHashMap;

use super::Companion;
use crate::formats::config::Config;
use crate::formats::flaw::Flaw;
use crate::formats::limits::{Budget, MOST_CORNERS};
use crate::formats::text::excerpt;
use crate::geometry::{Bits, Vec2};
use crate::level::{Level, Place};
use ambiguity::{PossibleWalls, says_what_blocks};
use document::{Chunk, Layer, Map, NUMBER, Object, Tile, Tileset};
use shapes::Shape;
use tile::Stamp;
pub use xml::root_element;

const MOST_TILES: i64 = 4096 * 4096;
/// In all the layers together; and as many cells may be painted.
const MOST_WORK: u64 = 1 << 27;

/// A layer of tiles or objects, with what it takes from the groups that it is in.
struct Sheet {
    layer: Layer,
    chunks: Vec<Chunk>,
    /// In tiles.
    offset: Vec2,
    blocks: Option<bool>,
    is_floor: bool,
}

struct Reader<'a> {
    config: &'a Config,
    /// Pixels to a tile.
    pitch: Vec2,
    /// The first tile, and the one past the last.
    bounds: [IVec2; 2],
    /// The tiles that their sets say something of, by number.
    tiles: FxHashMap<u32, (&'a Tileset, &'a Tile)>,
    tilesets: &'a [Tileset],
    budget: Budget,
    /// Whether anything has said what blocks.
    is_told: bool,
    possible_walls: PossibleWalls,
    /// By whole tiles. The second is there once a layer has been found to be floor.
    open: Bits,
    ground: Option<Bits>,
    /// Each with the offset at which it stands, so that a tile's shapes are kept once.
    walls: Vec<(usize, Vec2)>,
    shapes: Vec<Vec<Shape>>,
    places: Vec<Place>,
    zones: Vec<(String, Shape)>,
}

pub fn read(text: &str, config: &Config, companion: Companion) -> Result<Level, Flaw> {
    let map = Map::read(text, companion)?;
    if map.orientation != "orthogonal" {
        let cause = format!(
            "the map is {}, and only orthogonal ones are read. In Tiled, save a copy with that orientation",
            excerpt(&map.orientation)
        );
        return Err(Flaw::at("orientation", cause));
    } else if map.tilewidth == 0 || map.tileheight == 0 {
        return Err(Flaw::at("tilewidth", "a tile has no size"));
    }
    let (pitch, mut sheets) = (Vec2::new(map.tilewidth.into(), map.tileheight.into()), Vec::new());
    let whole = Sheet {
        layer: Layer::default(),
        chunks: Vec::new(),
        offset: Vec2::ZERO,
        blocks: None,
        is_floor: false,
    };
    let is_told =
        config.level.solid.as_ref().is_some_and(Vec::is_empty) || says_what_blocks(&map.layers, config);
    flatten(map.layers, &whole, pitch, config, &mut sheets);
    let bounds = bounds_of(&sheets, [map.width, map.height], map.infinite)?;
    let tiles = map.tilesets.iter().flat_map(|set| {
        set.tiles.iter().map(move |tile| (set.firstgid.saturating_add(tile.id), (set, tile)))
    });
    let (walls, shapes, places, zones) = Default::default();
    let mut reader = Reader {
        config,
        pitch,
        bounds,
        tiles: tiles.collect(),
        tilesets: &map.tilesets,
        budget: Budget::new(
            MOST_WORK,
            format!("the map's layers and shapes cover more than {MOST_WORK} tiles in all"),
        ),
        is_told,
        possible_walls: PossibleWalls::None,
        open: Bits::full(bounds[1] - bounds[0]),
        ground: None,
        walls,
        shapes,
        places,
        zones,
    };
    sheets
        .iter()
        .flat_map(|sheet| &sheet.chunks)
        .try_for_each(|chunk| reader.budget.spend(u64::from(chunk.width) * u64::from(chunk.height)))?;
    for sheet in &sheets {
        let name = excerpt(&sheet.layer.labels.name);
        reader.lay_tiles(sheet).map_err(|cause| Flaw::at(format!("layer `{name}`"), cause))?;
        for object in &sheet.layer.objects {
            reader
                .place(sheet, object)
                .map_err(|cause| Flaw::at(format!("layer `{name}`, object {}", object.id), cause))?;
        }
    }
    let unexplained = if reader.is_told { PossibleWalls::None } else { reader.possible_walls };
    let mut level = reader.level()?;
    match unexplained {
        PossibleWalls::None => {}
        PossibleWalls::Places => level.warnings.push(ambiguity::message(&sheets, config)),
        PossibleWalls::TilesOrShapes => level.ambiguity = Some(ambiguity::message(&sheets, config)),
    }
    Ok(level)
}

fn flatten(layers: Vec<Layer>, group: &Sheet, pitch: Vec2, config: &Config, sheets: &mut Vec<Sheet>) {
    for mut layer in layers
        .into_iter()
        .filter(|layer| !layer.labels.is_named(&config.level.ignored) && layer.labels.kind != "imagelayer")
    {
        let (inner, chunks) = (std::mem::take(&mut layer.layers), layer.take_chunks());
        let offset = group.offset + layer.offset(pitch);
        let (blocks, is_floor) = (
            layer.labels.blocks(&config.level).or(group.blocks),
            group.is_floor || layer.labels.is_named(&config.tiled.floors),
        );
        let sheet = Sheet { layer, chunks, offset, blocks, is_floor };
        flatten(inner, &sheet, pitch, config, sheets);
        sheets.extend((sheet.layer.labels.kind != "group").then_some(sheet));
    }
}

/// An infinite map is as large as its chunks, if it has any.
fn bounds_of(sheets: &[Sheet], size: [u32; 2], is_infinite: bool) -> Result<[IVec2; 2], Flaw> {
    let chunks = sheets.iter().flat_map(|sheet| {
        sheet
            .chunks
            .iter()
            .map(|chunk| (sheet.offset.round() + Vec2::new(chunk.x.into(), chunk.y.into()), chunk))
    });
    let spans = chunks.map(|(low, chunk)| [low, low + Vec2::new(chunk.width.into(), chunk.height.into())]);
    let all = spans.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
    let [low, high] = all.filter(|_| is_infinite).unwrap_or([Vec2::ZERO, size.map(f64::from).into()]);
    let size = high - low;
    if size.min_element() >= 1.0
        && size.element_product() <= MOST_TILES as f64
        && low.abs().max_element() < 1e7
    {
        Ok([low.as_ivec2(), high.as_ivec2()])
    } else {
        Err(Flaw::whole(format!(
            "the map is {} by {} tiles; it may have from 1 to {MOST_TILES}, near its origin",
            size.x, size.y
        )))
    }
}

/// What a tile does where it is laid.
#[derive(Clone, Copy)]
enum Effect {
    None,
    Fills,
    Shapes(usize),
}

impl<'a> Reader<'a> {
    fn stamp(&self, gid: u32) -> Stamp<'a> {
        let number = gid & NUMBER;
        match self.tiles.get(&number) {
            Some(&(tileset, tile)) => Stamp::new(gid, Some(tileset), Some(tile), self.pitch),
            None => {
                let tileset =
                    self.tilesets.iter().filter(|set| set.firstgid <= number).max_by_key(|set| set.firstgid);
                Stamp::new(gid, tileset, None, self.pitch)
            }
        }
    }

    /// The tile's collision shapes, in the square of 0 to 1; `None` if it does not block. `around` is what its layer or object says.
    fn walls_of(&mut self, stamp: &Stamp, around: Option<bool>) -> Option<Vec<Shape>> {
        let settings = &self.config.level;
        let is_listed = self.config.tiled.solid_tiles.contains(&stamp.number());
        let own =
            if is_listed { Some(true) } else { stamp.tile.and_then(|tile| tile.labels.blocks(settings)) };
        let shapes = stamp.collision_shapes();
        self.is_told |= own.is_some() || !shapes.is_empty();
        let is_ignored = stamp.tile.is_some_and(|tile| tile.labels.is_named(&settings.ignored));
        (!is_ignored && around != Some(false) && own.or(around).unwrap_or(!shapes.is_empty()))
            .then_some(shapes)
    }

    fn effect_of(&mut self, gid: u32, sheet: &Sheet) -> Effect {
        self.possible_walls = PossibleWalls::TilesOrShapes;
        let stamp = self.stamp(gid);
        let Some(shapes) = self.walls_of(&stamp, sheet.blocks) else { return Effect::None };
        let placing = stamp.in_cell(self.pitch);
        let shapes = if shapes.is_empty() {
            vec![Shape::unit()]
        } else {
            shapes.iter().map(|shape| shape.moved(placing)).collect()
        };
        let is_whole =
            |shape: &Shape| shape.fills_tiles() && shape.bounds().map(Vec2::round) == [Vec2::ZERO, Vec2::ONE];
        if shapes.iter().all(is_whole) && sheet.offset == sheet.offset.round() {
            return Effect::Fills;
        }
        self.shapes.push(shapes);
        Effect::Shapes(self.shapes.len() - 1)
    }

    fn lay_tiles(&mut self, sheet: &Sheet) -> Result<(), String> {
        let (mut effects, size) = (FxHashMap::default(), self.open.size());
        for chunk in &sheet.chunks {
            let tiles = (0u32..).zip(sheet.layer.tiles_of(chunk)?).filter(|&(_, gid)| gid & NUMBER != 0);
            for (index, gid) in tiles {
                let at = sheet.offset
                    + Vec2::new(chunk.x.into(), chunk.y.into())
                    + Vec2::new((index % chunk.width).into(), (index / chunk.width).into());
                let tile = (at.round() - self.bounds[0].as_dvec2()).as_ivec2();
                // A tile that an offset has moved off the map may still have shapes that reach onto it.
                let is_on_map = tile.clamp(IVec2::ZERO, size - 1) == tile;
                if is_on_map && sheet.is_floor {
                    self.ground.get_or_insert_with(|| Bits::new(size)).set(tile, true);
                }
                match *effects.entry(gid).or_insert_with(|| self.effect_of(gid, sheet)) {
                    Effect::Fills if is_on_map => self.open.set(tile, false),
                    Effect::None | Effect::Fills => {}
                    Effect::Shapes(index) if !is_on_map && !self.reaches_map(index, at) => {}
                    Effect::Shapes(_) if self.walls.len() >= MOST_TILES as usize / 4 => {
                        return Err("too many of its tiles have shapes".into());
                    }
                    Effect::Shapes(index) => self.walls.push((index, at)),
                }
            }
        }
        Ok(())
    }

    fn reaches_map(&self, shapes: usize, at: Vec2) -> bool {
        let [first, last] = self.bounds.map(|corner| corner.as_dvec2() - at);
        self.shapes[shapes]
            .iter()
            .map(Shape::bounds)
            .any(|[low, high]| low.cmplt(last).all() && high.cmpgt(first).all())
    }

    fn place(&mut self, sheet: &Sheet, object: &Object) -> Result<(), String> {
        let settings = &self.config.level;
        let stamp = object.gid.filter(|gid| gid & NUMBER != 0).map(|gid| self.stamp(gid));
        let mut labels = object.labels.clone();
        if let Some(tile) = stamp.as_ref().and_then(|stamp| stamp.tile) {
            labels.properties.splice(..0, tile.labels.properties.iter().cloned());
            labels.class =
                if labels.class().is_empty() { tile.labels.class() } else { object.labels.class() }.into();
        }
        let to_tiles = DAffine2::from_scale_angle_translation(self.pitch.recip(), 0.0, sheet.offset);
        let frame = stamp.as_ref().map(|stamp| stamp.as_object(object));
        let shape =
            frame.map_or_else(|| Shape::of(object), |frame| Shape::unit().moved(frame)).moved(to_tiles);
        if labels.is_named(&settings.ignored) || object.text.is_some() {
            return Ok(());
        } else if !shape.is_usable() || shape.corners.len() > MOST_CORNERS {
            return Err(format!("it needs from 1 to {MOST_CORNERS} corners, within ±1e9"));
        }
        let ([low, high], blocks) = (shape.bounds(), labels.blocks(settings).or(sheet.blocks));
        self.is_told |= blocks.is_some();
        let is_zone =
            labels.class().eq_ignore_ascii_case("zone") || sheet.layer.labels.is_named(&["zone", "zones"]);
        if is_zone && low != high {
            self.zones.push((
                if labels.name.is_empty() { format!("object {}", object.id) } else { labels.name },
                shape,
            ));
            return Ok(());
        }
        let name = [&labels.name, labels.class()].into_iter().find(|name| !name.is_empty());
        if low != high {
            let own = if name.is_some() { PossibleWalls::Places } else { PossibleWalls::TilesOrShapes };
            self.possible_walls = self.possible_walls.max(own);
        }
        let walls = match &stamp {
            Some(stamp) => self.walls_of(stamp, blocks),
            None => (blocks == Some(true) && low != high).then(Vec::new),
        };
        if let Some(walls) = walls {
            self.walls.push((self.shapes.len(), Vec2::ZERO));
            self.shapes.push(match frame {
                Some(frame) if !walls.is_empty() => {
                    walls.iter().map(|wall| wall.moved(to_tiles * frame)).collect()
                }
                _ => vec![shape],
            });
        } else if let Some(name) = name {
            let props: serde_json::Map<_, _> =
                labels.properties.iter().map(|own| (own.name.clone(), own.plain_value())).collect();
            let kind = Some(labels.class().to_lowercase())
                .filter(|class| !class.is_empty())
                .unwrap_or_else(|| Place::kind_by(name));
            let team =
                props.get("team").map(|team| team.as_str().map_or_else(|| team.to_string(), str::to_owned));
            self.places.push(Place {
                name: name.into(),
                kind,
                pos: low.midpoint(high).extend(0.0),
                zone: None,
                team,
                props,
            });
        }
        Ok(())
    }
}
