//! Opening a glTF or GLB file and its buffers, and reading triangles from them.

use base64::Engine;
use gltf::accessor::{DataType, Dimensions};
use gltf::buffer::Source;
use gltf::mesh::{Mode, Semantic};
use gltf::{Accessor, Document, Gltf, Primitive};
use percent_encoding::percent_decode_str;

use crate::formats::limits::MOST_BYTES;
use crate::formats::{Companion, Flaw};
use crate::geometry::Vec3;

/// Extensions that a file may require without changing its geometry.
const COSMETIC: [&str; 6] =
    ["KHR_materials_", "KHR_texture_", "KHR_lights_", "KHR_techniques_", "EXT_texture_", "MSFT_texture_"];

pub struct Opened {
    pub document: Document,
    buffers: Vec<Vec<u8>>,
}

impl Opened {
    pub fn new(bytes: &[u8], companion: Companion) -> Result<Self, Flaw> {
        check_container(bytes)?;
        let Gltf { document, mut blob } = Gltf::from_slice_without_validation(bytes).map_err(describe)?;
        let mut root = document.into_json();
        if !root.asset.version.starts_with("2.") {
            return Err(Flaw::at(
                "asset.version",
                format!("the glTF version is {}; only 2 is read", root.asset.version),
            ));
        }
        if let Some(name) = root
            .extensions_required
            .drain(..)
            .find(|name| !COSMETIC.iter().any(|safe| name.starts_with(safe)))
        {
            return Err(Flaw::at(
                "extensionsRequired",
                format!("{name} is not supported; export the level without it"),
            ));
        }
        // The library's own checks follow these indices before they have checked them.
        for (number, mesh) in root.meshes.iter().enumerate() {
            if mesh
                .primitives
                .iter()
                .flat_map(|primitive| primitive.attributes.values())
                .any(|index| root.get(*index).is_none())
            {
                return Err(Flaw::at(
                    format!("meshes[{number}]"),
                    "an attribute names an accessor that does not exist",
                ));
            }
        }
        let document = Document::from_json(root).map_err(describe)?;
        let mut room = MOST_BYTES;
        let load = |buffer: gltf::Buffer| {
            let bytes = match buffer.source() {
                Source::Bin => blob.take().ok_or_else(|| "the file has no binary chunk".into()),
                Source::Uri(uri) => fetch(uri, companion),
            };
            let whole = bytes.and_then(|bytes| match bytes.len() {
                length if length < buffer.length() => {
                    Err(format!("it is cut short: {length} of {} bytes", buffer.length()))
                }
                length if length as u64 > room => {
                    Err(format!("the buffers hold more than {MOST_BYTES} bytes"))
                }
                length => {
                    room -= length as u64;
                    Ok(bytes)
                }
            });
            whole.map_err(|cause| Flaw::at(format!("buffers[{}]", buffer.index()), cause))
        };
        Ok(Self { buffers: document.buffers().map(load).collect::<Result<_, _>>()?, document })
    }

    /// In the mesh's own space. Points and lines give none.
    pub fn triangles(&self, primitive: &Primitive) -> Result<Vec<[Vec3; 3]>, String> {
        let Some(positions) = primitive.get(&Semantic::Positions) else { return Ok(Vec::new()) };
        self.check(&positions, Dimensions::Vec3, &[DataType::F32])?;
        if let Some(indices) = primitive.indices() {
            self.check(&indices, Dimensions::Scalar, &[DataType::U8, DataType::U16, DataType::U32])?;
        }
        let reader = primitive.reader(|buffer| self.buffers.get(buffer.index()).map(Vec::as_slice));
        let points: Vec<_> =
            reader.read_positions().ok_or("its positions lie outside their buffer")?.collect();
        let order: Vec<u32> = match primitive.indices() {
            Some(_) => {
                reader.read_indices().ok_or("its indices lie outside their buffer")?.into_u32().collect()
            }
            None => (0..points.len() as u32).collect(),
        };
        let corner = |index: &u32| points.get(*index as usize).map(|point| Vec3::from(point.map(f64::from)));
        let corners: Vec<_> =
            order.iter().map(corner).collect::<Option<_>>().ok_or("an index is beyond its vertices")?;
        Ok(match primitive.mode() {
            Mode::Triangles => corners.as_chunks::<3>().0.to_vec(),
            Mode::TriangleStrip => corners.windows(3).map(|three| [three[0], three[1], three[2]]).collect(),
            Mode::TriangleFan => corners.windows(2).skip(1).map(|two| [corners[0], two[0], two[1]]).collect(),
            _ => Vec::new(),
        })
    }

    /// The library's reader takes these things for granted.
    fn check(&self, accessor: &Accessor, dimensions: Dimensions, types: &[DataType]) -> Result<(), String> {
        let most = self.buffers.iter().map(Vec::len).max().unwrap_or(0);
        let sparse = accessor.sparse();
        let parts = sparse.iter().flat_map(|sparse| {
            [
                (sparse.indices().view(), sparse.indices().offset(), sparse.indices().index_type().size()),
                (sparse.values().view(), sparse.values().offset(), accessor.size()),
            ]
        });
        let mut parts = parts.chain(accessor.view().map(|view| (view, accessor.offset(), accessor.size())));
        let sound = accessor.dimensions() == dimensions
            && types.contains(&accessor.data_type())
            && [accessor.count()]
                .into_iter()
                .chain(sparse.as_ref().map(|sparse| sparse.count()))
                .all(|count| (1..=most).contains(&count))
            && parts.all(|(view, offset, size)| {
                view.offset().max(view.length()).max(offset) <= most
                    && view.stride().is_none_or(|stride| stride >= size)
            });
        sound
            .then_some(())
            .ok_or_else(|| format!("accessors[{}] has the wrong type, count or offset", accessor.index()))
    }
}

fn check_container(bytes: &[u8]) -> Result<(), Flaw> {
    let word = |at: usize| bytes.get(at..)?.first_chunk().map(|word| u32::from_le_bytes(*word) as usize);
    match (bytes.starts_with(b"glTF"), word(4), word(8)) {
        (false, ..) => Ok(()),
        (_, Some(version), _) if version != 2 => {
            Err(Flaw::at_byte(4, format!("the GLB version is {version}; only 2 is read")))
        }
        (_, _, Some(length)) if (20..=bytes.len()).contains(&length) => Ok(()),
        _ => Err(Flaw::at_byte(bytes.len(), "the file is cut short, or its header gives the wrong length")),
    }
}

fn describe(error: gltf::Error) -> Flaw {
    match error {
        gltf::Error::Deserialize(error) if error.is_eof() => {
            Flaw::at_line(error.line(), "the file is cut short")
        }
        gltf::Error::Deserialize(error) => {
            Flaw::at_line(error.line(), format!("this is not glTF 2: {error}"))
        }
        gltf::Error::Validation(problems) if !problems.is_empty() => {
            Flaw::at(&problems[0].0, problems[0].1.to_string().to_lowercase())
        }
        other => Flaw::whole(other),
    }
}

fn fetch(uri: &str, companion: Companion) -> Result<Vec<u8>, String> {
    match uri.strip_prefix("data:").map(|data| data.split_once(";base64,")) {
        Some(Some((_, data))) => base64::prelude::BASE64_STANDARD
            .decode(data)
            .map_err(|error| format!("its base64 is broken: {error}")),
        Some(None) => Err("its data is not base64".into()),
        None => companion(&percent_decode_str(uri).decode_utf8_lossy()),
    }
}
