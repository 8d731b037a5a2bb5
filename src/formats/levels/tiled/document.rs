//! A Tiled map as it is stored, with its tilesets and templates read in.

use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::Value;

use crate::formats::text::excerpt;
use crate::geometry::Vec2;

// A gid, or global tile ID, counts through the tiles of all the tilesets, from 1. Its top bits flip the tile.
pub const FLIPPED_HORIZONTALLY: u32 = 1 << 31;
pub const FLIPPED_VERTICALLY: u32 = 1 << 30;
pub const FLIPPED_DIAGONALLY: u32 = 1 << 29;
pub const GID_MASK: u32 = (1 << 28) - 1;

#[derive(Deserialize)]
pub struct Map {
    pub orientation: String,
    pub width: u32,
    pub height: u32,
    pub tilewidth: u32,
    pub tileheight: u32,
    #[serde(default)]
    pub infinite: bool,
    #[serde(default)]
    pub layers: Vec<Layer>,
    #[serde(default)]
    pub tilesets: Vec<Tileset>,
}

/// What layers, objects and tiles all have. Tiled has called a class a type in some versions.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct TiledLabels {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: String,
    pub class: String,
    pub properties: Vec<Property>,
}

#[derive(Clone, Deserialize)]
pub struct Property {
    pub name: String,
    #[serde(default)]
    pub value: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Layer {
    #[serde(flatten)]
    pub labels: TiledLabels,
    /// In tiles. Only old maps have `x` and `y`, and Tiled heeds them only on a layer of tiles.
    x: f64,
    y: f64,
    /// In pixels.
    pub offsetx: f64,
    pub offsety: f64,
    pub layers: Vec<Layer>,
    pub objects: Vec<Object>,
    encoding: String,
    compression: String,
    width: u32,
    height: u32,
    data: Option<Data>,
    chunks: Vec<Chunk>,
}

#[derive(Deserialize)]
pub struct Chunk {
    pub x: i32,
    pub y: i32,
    pub width: u32,
    pub height: u32,
    data: Data,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a list of tile numbers, or text that encodes one")]
enum Data {
    Numbers(Vec<u32>),
    Text(String),
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Object {
    #[serde(flatten)]
    pub labels: TiledLabels,
    pub id: u32,
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
    pub rotation: f64,
    pub gid: Option<u32>,
    pub ellipse: bool,
    pub capsule: bool,
    pub polygon: Option<Vec<Point>>,
    pub polyline: Option<Vec<Point>>,
    pub text: Option<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Tileset {
    pub firstgid: u32,
    pub tilewidth: f64,
    pub tileheight: f64,
    pub tileoffset: Point,
    pub objectalignment: String,
    pub tilerendersize: String,
    pub fillmode: String,
    pub grid: Grid,
    pub tiles: Vec<Tile>,
}

/// The grid on which a tileset's collision shapes were drawn.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Grid {
    pub orientation: String,
    pub width: f64,
    pub height: f64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Tile {
    #[serde(flatten)]
    pub labels: TiledLabels,
    pub id: u32,
    /// The size of the part of its image that the tile shows, in pixels; 0 if it shows all.
    pub width: f64,
    pub height: f64,
    pub imagewidth: f64,
    pub imageheight: f64,
    pub objectgroup: Option<Layer>,
}

/// A property's value as a script sees it. Tiled wraps each item of a list in an object that gives its type.
pub fn without_item_types(value: &Value) -> Value {
    match value {
        Value::Array(items) => {
            let content = |item| Value::get(item, "type").and(item.get("value")).unwrap_or(item);
            items.iter().map(content).map(without_item_types).collect()
        }
        Value::Object(members) => {
            members.iter().map(|(name, member)| (name.clone(), without_item_types(member))).collect()
        }
        other => other.clone(),
    }
}

impl Layer {
    /// The layer's offset from its group's origin, in tiles of `tile_size` pixels.
    pub fn offset(&self, tile_size: Vec2) -> Vec2 {
        let position = if self.labels.kind == "tilelayer" { Vec2::new(self.x, self.y) } else { Vec2::ZERO };
        position + Vec2::new(self.offsetx, self.offsety) / tile_size
    }

    /// A layer that is not of an infinite map is one chunk.
    pub fn take_chunks(&mut self) -> Vec<Chunk> {
        let is_blank = |data: &Data| matches!(data, Data::Text(text) if text.trim().is_empty());
        match self.data.take() {
            Some(data) if self.chunks.is_empty() && !is_blank(&data) => {
                vec![Chunk { x: 0, y: 0, width: self.width, height: self.height, data }]
            }
            _ => std::mem::take(&mut self.chunks),
        }
    }

    /// A chunk's gids, row by row.
    pub fn decode_gids(&self, chunk: &Chunk) -> Result<Vec<u32>, String> {
        let count = chunk.width as usize * chunk.height as usize;
        let gids = match &chunk.data {
            Data::Numbers(numbers) => numbers.clone(),
            Data::Text(text) if self.encoding == "base64" => {
                let packed = BASE64_STANDARD.decode(text.split_whitespace().collect::<String>());
                let packed = packed.map_err(|error| format!("its base64 is broken: {error}"))?;
                // One gid more than the count shows that there are too many.
                let bytes = self.unpack(&packed, 4 * (count as u64 + 1))?;
                bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
            }
            Data::Text(text) => {
                let words = text.split(|letter: char| letter == ',' || letter.is_whitespace());
                let gid = |word: &str| {
                    word.parse().map_err(|_| format!("`{}` is not a tile's number", excerpt(word)))
                };
                words.filter(|word| !word.is_empty()).map(gid).collect::<Result<_, _>>()?
            }
        };
        if gids.len() != count {
            let found = if gids.len() > count { "more".into() } else { gids.len().to_string() };
            return Err(format!("it should have {} by {} tiles, but has {found}", chunk.width, chunk.height));
        }
        Ok(gids)
    }

    fn unpack(&self, packed: &[u8], max_bytes: u64) -> Result<Vec<u8>, String> {
        let broken =
            |error: &dyn std::fmt::Display| format!("its {} data is broken: {error}", self.compression);
        let stream: Box<dyn Read> = match self.compression.as_str() {
            "" => Box::new(packed),
            "zlib" => Box::new(flate2::read::ZlibDecoder::new(packed)),
            "gzip" => Box::new(flate2::read::GzDecoder::new(packed)),
            "zstd" => {
                Box::new(ruzstd::decoding::StreamingDecoder::new(packed).map_err(|error| broken(&error))?)
            }
            other => {
                let name = excerpt(other);
                return Err(format!("the compression `{name}` is unknown; save the map with zlib or as CSV"));
            }
        };
        let mut bytes = Vec::new();
        stream.take(max_bytes).read_to_end(&mut bytes).map_err(|error| broken(&error))?;
        Ok(bytes)
    }
}
