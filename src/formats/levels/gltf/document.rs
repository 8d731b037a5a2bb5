//! The records of a glTF file that bear on collision. No others are parsed, so no fault in them matters.

use std::collections::BTreeMap;

use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::formats::error::ParseError;
use crate::formats::json;
use crate::formats::text::{excerpt, whole_number};

pub const QUANTIZATION: &str = "KHR_mesh_quantization";

/// An index, a count or an offset. glTF lets an integer be written as `3.0`.
#[derive(Clone, Copy, Default)]
pub struct Integer(pub usize);

impl<'de> Deserialize<'de> for Integer {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        // At 32 bits, the product of two fits in 64.
        whole_number(source).map(|number: u32| Self(number as usize))
    }
}

/// Fields that are parsed only if they are asked for, such as a record's extensions.
#[derive(Default, Deserialize)]
pub struct LazyFields(Option<BTreeMap<String, Box<RawValue>>>);

impl LazyFields {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().flat_map(BTreeMap::keys).map(String::as_str)
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.as_ref().is_some_and(|fields| fields.contains_key(name))
    }

    pub fn get<'a, T: Deserialize<'a>>(&'a self, name: &str) -> Result<Option<T>, ParseError> {
        self.0.as_ref().and_then(|fields| fields.get(name)).map(|raw| parse(raw, name)).transpose()
    }
}

#[derive(Deserialize)]
struct Asset {
    version: String,
}

#[derive(Deserialize)]
pub struct Scene {
    pub nodes: Option<Vec<Integer>>,
}

#[derive(Deserialize)]
pub struct Node {
    pub name: Option<String>,
    pub children: Option<Vec<Integer>>,
    pub matrix: Option<[f32; 16]>,
    pub translation: Option<[f32; 3]>,
    pub rotation: Option<[f32; 4]>,
    pub scale: Option<[f32; 3]>,
    pub mesh: Option<Integer>,
    pub skin: Option<Integer>,
    pub weights: Option<Vec<f64>>,
    pub camera: Option<IgnoredAny>,
    pub extras: Option<Box<RawValue>>,
    #[serde(default)]
    pub extensions: LazyFields,
}

impl Node {
    pub fn children(&self) -> &[Integer] {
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
    pub attributes: LazyFields,
    pub indices: Option<Integer>,
    pub mode: Option<Integer>,
    pub targets: Option<Vec<LazyFields>>,
    #[serde(default)]
    material: Value,
    #[serde(default)]
    pub extensions: LazyFields,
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
    pub joints: Vec<Integer>,
    pub inverse_bind_matrices: Option<Integer>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Accessor {
    pub buffer_view: Option<Integer>,
    #[serde(default)]
    pub byte_offset: Integer,
    pub component_type: Integer,
    #[serde(default)]
    pub normalized: bool,
    pub count: Integer,
    #[serde(rename = "type")]
    pub kind: String,
    pub sparse: Option<Sparse>,
    #[serde(default)]
    pub extensions: LazyFields,
}

#[derive(Deserialize)]
pub struct Sparse {
    pub count: Integer,
    pub indices: SparsePart,
    pub values: SparsePart,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SparsePart {
    pub buffer_view: Integer,
    #[serde(default)]
    pub byte_offset: Integer,
    /// Only the indices have their own.
    #[serde(default)]
    pub component_type: Integer,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BufferView {
    pub buffer: Integer,
    #[serde(default)]
    pub byte_offset: Integer,
    pub byte_length: Integer,
    pub byte_stride: Option<Integer>,
    #[serde(default)]
    pub extensions: LazyFields,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Buffer {
    pub uri: Option<String>,
    pub byte_length: Integer,
}

/// One of the file's top-level lists. A broken record is an error only when it is asked for.
pub struct List<T> {
    name: &'static str,
    records: Vec<Result<T, ParseError>>,
}

impl<'a, T: Deserialize<'a>> List<T> {
    fn read(sections: &Sections<'a>, name: &'static str) -> Result<Self, ParseError> {
        let records: Vec<&RawValue> = section(sections, name)?.unwrap_or_default();
        let records = records.iter().enumerate().map(|(index, raw)| parse(raw, &format!("{name}[{index}]")));
        Ok(Self { name, records: records.collect() })
    }

    pub fn count(&self) -> usize {
        self.records.len()
    }

    pub fn get(&self, index: Integer) -> Result<&T, ParseError> {
        match self.records.get(index.0) {
            Some(record) => record.as_ref().map_err(ParseError::clone),
            None => Err(ParseError::new(format!("there is no {}", self.path(index)))),
        }
    }

    /// The records that are not broken, with their indices.
    pub fn iter_valid(&self) -> impl Iterator<Item = (usize, &T)> {
        self.records.iter().enumerate().filter_map(|(index, record)| Some((index, record.as_ref().ok()?)))
    }

    /// A record's name in messages, such as `nodes[3]`.
    pub fn path(&self, index: Integer) -> String {
        format!("{}[{}]", self.name, index.0)
    }
}

type Sections<'a> = BTreeMap<String, &'a RawValue>;

pub struct Document<'a> {
    /// The file's top-level fields, as text.
    pub sections: Sections<'a>,
    pub extensions_used: Vec<String>,
    pub extensions_required: Vec<String>,
    pub scene: Option<Integer>,
    pub scenes: List<Scene>,
    pub nodes: List<Node>,
    pub meshes: List<Mesh>,
    pub skins: List<Skin>,
    pub accessors: List<Accessor>,
    pub buffer_views: List<BufferView>,
    pub buffers: List<Buffer>,
    materials: Option<List<Material>>,
    is_quantized: bool,
}

impl<'a> Document<'a> {
    pub fn read(text: &'a str) -> Result<Self, ParseError> {
        let sections = json::top_level_fields(text)?;
        let Asset { version } = section(&sections, "asset")?
            .ok_or_else(|| ParseError::new("this is not glTF: it has no `asset`"))?;
        if !version.starts_with("2.") {
            let cause = format!("the glTF version is {}; only 2 is read", excerpt(&version));
            return Err(ParseError::at("asset.version", cause));
        }
        let extensions_used: Vec<String> = section(&sections, "extensionsUsed")?.unwrap_or_default();
        let extensions_required: Vec<String> = section(&sections, "extensionsRequired")?.unwrap_or_default();
        Ok(Self {
            is_quantized: extensions_used.iter().chain(&extensions_required).any(|name| name == QUANTIZATION),
            extensions_used,
            extensions_required,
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
    pub fn material(&self, primitive: &Primitive) -> Option<&Material> {
        self.materials.as_ref()?.get(Integer::deserialize(&primitive.material).ok()?).ok()
    }

    /// `gltfpack` moves a node's mesh to a nameless child, whose transform undoes the quantization.
    pub fn holds_mesh_for(&self, child: &Node, parent: &Node) -> bool {
        self.is_quantized && child.name.is_none() && child.mesh.is_some() && parent.mesh.is_none()
    }

    /// Whether a node has a mesh, or a child that holds one for it.
    pub fn has_mesh(&self, node: &Node) -> bool {
        let mut children = node.children().iter().filter_map(|&child| self.nodes.get(child).ok());
        node.mesh.is_some() || children.any(|child| self.holds_mesh_for(child, node))
    }
}

fn section<'a, T: Deserialize<'a>>(sections: &Sections<'a>, name: &str) -> Result<Option<T>, ParseError> {
    sections.get(name).map_or(Ok(None), |raw| parse(raw, name))
}

fn parse<'a, T: Deserialize<'a>>(raw: &'a RawValue, place: &str) -> Result<T, ParseError> {
    serde_path_to_error::deserialize(raw).map_err(|error| {
        // Serde's message ends in a line and a column, if it has them, which count from the record's start.
        let inner = error.inner();
        let cause = if inner.line() > 0 { format!("{inner} of `{place}`") } else { inner.to_string() };
        match error.path().iter().next() {
            Some(_) => ParseError::at(format!("{place}.{}", error.path()), cause),
            None => ParseError::at(place, cause),
        }
    })
}
