//! The records of a glTF file that bear on collision. No others are parsed, so no fault in them matters.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::formats::flaw::Flaw;
use crate::formats::json;
use crate::formats::text::excerpt;

/// An index, a count or an offset. glTF lets one be written as `3.0`.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(try_from = "f64")]
pub struct Whole(pub usize);

impl TryFrom<f64> for Whole {
    type Error = String;

    fn try_from(number: f64) -> Result<Self, String> {
        if number.fract() == 0.0 && (0.0..=f64::from(u32::MAX)).contains(&number) {
            Ok(Self(number as usize))
        } else {
            Err(format!("{number} is not a whole number from 0 to {}", u32::MAX))
        }
    }
}

/// Fields that are parsed only if they are asked for, such as a record's extensions.
#[derive(Default, Deserialize)]
pub struct Fields(Option<BTreeMap<String, Box<RawValue>>>);

impl Fields {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().flat_map(BTreeMap::keys).map(String::as_str)
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.as_ref().is_some_and(|fields| fields.contains_key(name))
    }

    pub fn get<'a, T: Deserialize<'a>>(&'a self, name: &str) -> Result<Option<T>, Flaw> {
        self.0.as_ref().and_then(|fields| fields.get(name)).map(|raw| parse(raw, name)).transpose()
    }
}

#[derive(Deserialize)]
struct Asset {
    version: String,
}

#[derive(Deserialize)]
pub struct Scene {
    pub nodes: Option<Vec<Whole>>,
}

#[derive(Deserialize)]
pub struct Node {
    pub name: Option<String>,
    pub children: Option<Vec<Whole>>,
    pub matrix: Option<[f32; 16]>,
    pub translation: Option<[f32; 3]>,
    pub rotation: Option<[f32; 4]>,
    pub scale: Option<[f32; 3]>,
    pub mesh: Option<Whole>,
    pub skin: Option<Whole>,
    pub weights: Option<Vec<f64>>,
    pub camera: Option<IgnoredAny>,
    pub extras: Option<Box<RawValue>>,
    #[serde(default)]
    pub extensions: Fields,
}

impl Node {
    pub fn children(&self) -> &[Whole] {
        self.children.as_deref().unwrap_or_default()
    }
}

#[derive(Deserialize)]
pub struct Mesh {
    pub name: Option<String>,
    #[serde(default)]
    pub primitives: Vec<Primitive>,
    pub weights: Option<Vec<f64>>,
}

#[derive(Deserialize)]
pub struct Primitive {
    #[serde(default)]
    pub attributes: Fields,
    pub indices: Option<Whole>,
    pub mode: Option<Whole>,
    pub targets: Option<Vec<Fields>>,
    #[serde(default)]
    material: Value,
    #[serde(default)]
    pub extensions: Fields,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Material {
    pub name: Value,
    pub alpha_mode: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Skin {
    pub joints: Vec<Whole>,
    pub inverse_bind_matrices: Option<Whole>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Accessor {
    pub buffer_view: Option<Whole>,
    #[serde(default)]
    pub byte_offset: Whole,
    pub component_type: Whole,
    #[serde(default)]
    pub normalized: bool,
    pub count: Whole,
    #[serde(rename = "type")]
    pub kind: String,
    pub sparse: Option<Sparse>,
    #[serde(default)]
    pub extensions: Fields,
}

#[derive(Deserialize)]
pub struct Sparse {
    pub count: Whole,
    pub indices: SparsePart,
    pub values: SparsePart,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SparsePart {
    pub buffer_view: Whole,
    #[serde(default)]
    pub byte_offset: Whole,
    /// Only the indices have their own.
    #[serde(default)]
    pub component_type: Whole,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BufferView {
    pub buffer: Whole,
    #[serde(default)]
    pub byte_offset: Whole,
    pub byte_length: Whole,
    pub byte_stride: Option<Whole>,
    #[serde(default)]
    pub extensions: Fields,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Buffer {
    pub uri: Option<String>,
    pub byte_length: Whole,
}

/// One of the file's top-level lists. A broken record is an error only when it is asked for.
pub struct List<T> {
    name: &'static str,
    records: Vec<Result<T, Flaw>>,
}

impl<'a, T: Deserialize<'a>> List<T> {
    fn read(sections: &Sections<'a>, name: &'static str) -> Result<Self, Flaw> {
        let records: Vec<&RawValue> = section(sections, name)?.unwrap_or_default();
        let records = records.iter().enumerate().map(|(index, raw)| parse(raw, &format!("{name}[{index}]")));
        Ok(Self { name, records: records.collect() })
    }
}

impl<T> List<T> {
    pub fn count(&self) -> usize {
        self.records.len()
    }

    pub fn get(&self, index: Whole) -> Result<&T, Flaw> {
        match self.records.get(index.0) {
            Some(record) => record.as_ref().map_err(Flaw::clone),
            None => Err(Flaw::whole(format!("there is no {}", self.place(index)))),
        }
    }

    /// The records that are not broken, with their indices.
    pub fn sound(&self) -> impl Iterator<Item = (usize, &T)> {
        self.records.iter().enumerate().filter_map(|(index, record)| Some((index, record.as_ref().ok()?)))
    }

    /// A record's name in messages.
    pub fn place(&self, index: Whole) -> String {
        format!("{}[{}]", self.name, index.0)
    }
}

type Sections<'a> = BTreeMap<String, &'a RawValue>;

pub struct Document<'a> {
    /// The file's top-level fields, as text.
    pub sections: Sections<'a>,
    pub extensions_used: Vec<String>,
    pub extensions_required: Vec<String>,
    pub scene: Option<Whole>,
    pub scenes: List<Scene>,
    pub nodes: List<Node>,
    pub meshes: List<Mesh>,
    pub skins: List<Skin>,
    pub accessors: List<Accessor>,
    pub buffer_views: List<BufferView>,
    pub buffers: List<Buffer>,
    materials: Option<List<Material>>,
}

impl<'a> Document<'a> {
    pub fn read(text: &'a str) -> Result<Self, Flaw> {
        let sections = json::top_level(text)?;
        let Asset { version } =
            section(&sections, "asset")?.ok_or_else(|| Flaw::whole("this is not glTF: it has no `asset`"))?;
        if !version.starts_with("2.") {
            let cause = format!("the glTF version is {}; only 2 is read", excerpt(&version));
            return Err(Flaw::at("asset.version", cause));
        }
        Ok(Self {
            extensions_used: section(&sections, "extensionsUsed")?.unwrap_or_default(),
            extensions_required: section(&sections, "extensionsRequired")?.unwrap_or_default(),
            scene: section(&sections, "scene")?,
            scenes: List::read(&sections, "scenes")?,
            nodes: List::read(&sections, "nodes")?,
            meshes: List::read(&sections, "meshes")?,
            skins: List::read(&sections, "skins")?,
            accessors: List::read(&sections, "accessors")?,
            buffer_views: List::read(&sections, "bufferViews")?,
            buffers: List::read(&sections, "buffers")?,
            materials: List::read(&sections, "materials").ok(),
            sections,
        })
    }

    /// `None` for the default material, which also stands in for a missing or broken one.
    pub fn material_of(&self, primitive: &Primitive) -> Option<&Material> {
        self.materials.as_ref()?.get(Whole::deserialize(&primitive.material).ok()?).ok()
    }

    pub fn declared_extensions(&self) -> impl Iterator<Item = &str> {
        self.extensions_required.iter().chain(&self.extensions_used).map(String::as_str)
    }
}

fn section<'a, T: Deserialize<'a>>(sections: &Sections<'a>, name: &str) -> Result<Option<T>, Flaw> {
    sections.get(name).map_or(Ok(None), |raw| parse(raw, name))
}

fn parse<'a, T: Deserialize<'a>>(raw: &'a RawValue, place: &str) -> Result<T, Flaw> {
    serde_path_to_error::deserialize(raw).map_err(|error| {
        let inner = error.inner();
        // The line and column count from the record's start, and would mislead.
        let cause =
            inner.to_string().replace(&format!(" at line {} column {}", inner.line(), inner.column()), "");
        match error.path().iter().next() {
            Some(_) => Flaw::at(format!("{place}.{}", error.path()), cause),
            None => Flaw::at(place, cause),
        }
    })
}
