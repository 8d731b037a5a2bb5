//! Buffer views that are compressed by `EXT_meshopt_compression` or `KHR_meshopt_compression`.

use meshoptimizer_rs::{Error, Workspace, codec};
use serde::Deserialize;

use super::document::Integer;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Compression {
    pub buffer: Integer,
    #[serde(default)]
    pub byte_offset: Integer,
    pub byte_length: Integer,
    byte_stride: Integer,
    count: Integer,
    mode: Mode,
    #[serde(default)]
    filter: Filter,
}

#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Mode {
    Attributes,
    Triangles,
    Indices,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Filter {
    #[default]
    None,
    Octahedral,
    Quaternion,
    Exponential,
    Color,
}

impl Compression {
    pub fn unpacked_length(&self) -> u64 {
        self.count.0 as u64 * self.byte_stride.0 as u64
    }

    pub fn unpack(&self, packed: &[u8]) -> Result<Vec<u8>, Error> {
        let count = self.count.0;
        let stride = self.byte_stride.0;
        let workspace = &mut Workspace::default();
        let mut bytes = match self.mode {
            Mode::Attributes => codec::decode_vertex_buffer(count, stride, packed, workspace)?,
            Mode::Triangles => codec::decode_index_buffer(count, stride, packed, workspace)?,
            Mode::Indices => codec::decode_index_sequence(count, stride, packed, workspace)?,
        };
        match self.filter {
            Filter::None => {}
            Filter::Octahedral => codec::decode_filter_oct(&mut bytes, count, stride, workspace)?,
            Filter::Quaternion => codec::decode_filter_quat(&mut bytes, count, stride, workspace)?,
            Filter::Exponential => codec::decode_filter_exp(&mut bytes, count, stride, workspace)?,
            Filter::Color => codec::decode_filter_color(&mut bytes, count, stride, workspace)?,
        }
        Ok(bytes)
    }
}
