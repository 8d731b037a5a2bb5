//! A Tiled map as it is stored, with its tilesets and templates read in.

use std::collections::BTreeMap;
use std::io::Read;

use base64::Engine;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::xml;
use crate::formats::limits::{Budget, MOST_BYTES};
use crate::formats::text::{self, excerpt};
use crate::formats::{Companion, Flaw};
use crate::geometry::Vec2;

/// The top bits of a tile's number turn it over: across, down, and about its diagonal.
pub const FLIPS: [u32; 3] = [1 << 31, 1 << 30, 1 << 29];
pub const NUMBER: u32 = (1 << 28) - 1;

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
pub struct Labels {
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
    pub labels: Labels,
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

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
pub struct Point {
    x: f64,
    y: f64,
}

impl From<Point> for Vec2 {
    fn from(Point { x, y }: Point) -> Self {
        Self::new(x, y)
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Object {
    #[serde(flatten)]
    pub labels: Labels,
    pub id: u32,
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
    pub rotation: f64,
    pub gid: Option<u32>,
    pub ellipse: bool,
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
    pub tiles: Vec<Tile>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Tile {
    #[serde(flatten)]
    pub labels: Labels,
    pub id: u32,
    pub imagewidth: Option<f64>,
    pub imageheight: Option<f64>,
    pub objectgroup: Option<Layer>,
}

fn parse(text: &str) -> Result<Value, Flaw> {
    if text.trim_start().starts_with('{') {
        serde_json::from_str(text)
            .map_err(|error| Flaw::at_line(error.line(), format!("the JSON is broken or cut short: {error}")))
    } else {
        xml::read(text)
    }
}

fn typed<T: DeserializeOwned>(value: Value) -> Result<T, Flaw> {
    serde_path_to_error::deserialize(value).map_err(|error| Flaw::at(error.path(), error.inner()))
}

/// The files that a map refers to. Each is read once.
struct Parts<'a> {
    companion: Companion<'a>,
    known: BTreeMap<String, (Value, usize)>,
    budget: Budget,
    /// The first number of each tileset that has a file, by that file's name.
    firsts: BTreeMap<String, u64>,
}

fn file_name(path: &Value) -> String {
    path.as_str().and_then(|path| path.rsplit(['/', '\\']).next()).unwrap_or_default().into()
}

impl Parts<'_> {
    fn read(&mut self, path: &str) -> Result<Value, Flaw> {
        if !self.known.contains_key(path) {
            let text = text::decode(&(self.companion)(path).map_err(Flaw::whole)?);
            self.known.insert(
                path.into(),
                (parse(&text).map_err(|flaw| Flaw::whole(flaw.in_file(path)))?, text.len()),
            );
        }
        let (value, bytes) = &self.known[path];
        self.budget.spend(*bytes as u64).map(|()| value.clone())
    }

    /// Gives each object all that it takes from its template.
    fn fill_in(&mut self, holder: &mut Value) -> Result<(), Flaw> {
        for object in holder.get_mut("objects").and_then(Value::as_array_mut).into_iter().flatten() {
            let (Some(path), Value::Object(own)) = (object["template"].as_str().map(str::to_owned), object)
            else {
                continue;
            };
            let template = self.read(&path)?;
            let mut all = template["object"].as_object().cloned().unwrap_or_default();
            let tileset = &template["tileset"];
            if let (Some(gid), Some(theirs)) =
                (all.remove("gid").and_then(|gid| gid.as_u64()), tileset["firstgid"].as_u64())
            {
                let ours = self.firsts.get(&file_name(&tileset["source"]));
                all.insert(
                    "gid".into(),
                    ours.map_or(0, |ours| gid.saturating_add(*ours).saturating_sub(theirs)).into(),
                );
            }
            let properties = [&mut all, &mut *own].map(|fields| fields.remove("properties"));
            let properties: Value =
                properties.iter().flatten().filter_map(Value::as_array).flatten().cloned().collect();
            all.append(own);
            all.insert("properties".into(), properties);
            *own = all;
        }
        holder
            .get_mut("layers")
            .and_then(Value::as_array_mut)
            .into_iter()
            .flatten()
            .try_for_each(|layer| self.fill_in(layer))
    }
}

impl Map {
    pub fn read(text: &str, companion: Companion) -> Result<Self, Flaw> {
        let budget = Budget::new(MOST_BYTES / 16, "the map's tilesets and templates come to too much");
        let (mut map, mut parts) =
            (parse(text)?, Parts { companion, known: BTreeMap::new(), budget, firsts: BTreeMap::new() });
        for tileset in map.get_mut("tilesets").and_then(Value::as_array_mut).into_iter().flatten() {
            if let (Some(path), Some(first)) = (tileset["source"].as_str(), tileset["firstgid"].as_u64()) {
                parts.firsts.insert(file_name(&tileset["source"]), first);
                let mut own = parts.read(path)?.as_object().cloned().unwrap_or_default();
                own.insert("firstgid".into(), first.into());
                *tileset = own.into();
            }
        }
        parts.fill_in(&mut map)?;
        typed(map)
    }
}

impl Layer {
    /// A layer that is not of an infinite map is one chunk.
    pub fn take_chunks(&mut self) -> Vec<Chunk> {
        let (whole, chunks) = (self.data.take(), std::mem::take(&mut self.chunks));
        let is_blank = |data: &Data| matches!(data, Data::Text(text) if text.trim().is_empty());
        let whole = whole.filter(|data| chunks.is_empty() && !is_blank(data));
        whole.map_or(chunks, |data| vec![Chunk { x: 0, y: 0, width: self.width, height: self.height, data }])
    }

    /// Row by row.
    pub fn tiles_of(&self, chunk: &Chunk) -> Result<Vec<u32>, String> {
        let count = chunk.width as usize * chunk.height as usize;
        let tiles = match &chunk.data {
            Data::Numbers(numbers) => numbers.clone(),
            Data::Text(text) if self.encoding == "base64" => {
                let packed =
                    base64::prelude::BASE64_STANDARD.decode(String::from_iter(text.split_whitespace()));
                let bytes = self.unpack(
                    &packed.map_err(|error| format!("its base64 is broken: {error}"))?,
                    4 * (count as u64 + 1),
                )?;
                bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
            }
            Data::Text(text) => {
                let words = text
                    .split(|letter: char| letter == ',' || letter.is_whitespace())
                    .filter(|word| !word.is_empty());
                words
                    .map(|word| {
                        word.parse().map_err(|_| format!("`{}` is not a tile's number", excerpt(word)))
                    })
                    .collect::<Result<_, _>>()?
            }
        };
        let found = if tiles.len() > count { "more".into() } else { tiles.len().to_string() };
        if tiles.len() == count {
            Ok(tiles)
        } else {
            Err(format!("it should have {} by {} tiles, but has {found}", chunk.width, chunk.height))
        }
    }

    fn unpack(&self, packed: &[u8], most: u64) -> Result<Vec<u8>, String> {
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
                return Err(format!(
                    "the compression `{}` is unknown; save the map with zlib or as CSV",
                    excerpt(other)
                ));
            }
        };
        let mut bytes = Vec::new();
        stream.take(most).read_to_end(&mut bytes).map(|_| bytes).map_err(|error| broken(&error))
    }
}
