//! The fields of the two binary formats, which are little-endian.

use glam::Vec3 as Float3;

use super::node::Node;
use crate::formats::error::ParseError;
use crate::formats::text;
use crate::geometry::is_valid_position;

/// The size of a field that holds a name, with the zero that ends it.
pub const NAME_SIZE: usize = 32;

/// Reads fields in turn. Past the end, each is zero.
pub struct FieldReader<'a>(pub &'a [u8]);

impl FieldReader<'_> {
    pub fn bytes<const N: usize>(&mut self) -> [u8; N] {
        let (field, rest) = self.0.split_at(N.min(self.0.len()));
        self.0 = rest;
        std::array::from_fn(|index| field.get(index).copied().unwrap_or(0))
    }

    pub fn u32(&mut self) -> u32 {
        u32::from_le_bytes(self.bytes())
    }

    pub fn u16(&mut self) -> u16 {
        u16::from_le_bytes(self.bytes())
    }

    pub fn f32(&mut self) -> f32 {
        f32::from_bits(self.u32())
    }

    pub fn vector(&mut self) -> Float3 {
        Float3::new(self.f32(), self.f32(), self.f32())
    }

    pub fn name(&mut self) -> String {
        text::c_string(&self.bytes::<NAME_SIZE>())
    }
}

pub fn push_floats(bytes: &mut Vec<u8>, floats: &[f32]) {
    bytes.extend(floats.iter().flat_map(|float| float.to_le_bytes()));
}

/// A name that is too long for UTF-8 was read from Windows-1252, and fits in that.
pub fn push_name(bytes: &mut Vec<u8>, name: &str) {
    let mut field = if name.len() < NAME_SIZE {
        name.into()
    } else {
        encoding_rs::WINDOWS_1252.encode(name).0.into_owned()
    };
    field.resize(NAME_SIZE, 0);
    bytes.extend(field);
}

/// Refuses a node that is nowhere, and drops the node's free slots, but for any that holds a flag.
pub fn checked(index: usize, mut node: Node) -> Result<Node, ParseError> {
    if !is_valid_position(node.origin.as_dvec3()) {
        return Err(ParseError::at(format!("node {index}"), "its origin is not three numbers within ±1e9"));
    }
    node.links.retain(|link| link.to != -1 || link.flags != 0);
    Ok(node)
}
