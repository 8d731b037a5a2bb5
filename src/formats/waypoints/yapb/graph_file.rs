//! YaPB's `.graph`: a header, the packed nodes, and a tail that names the author.

use super::node::{MAX_LINKS, Node, NodeFile, NodeFlags, NodeLink};
use super::record::{FieldReader, checked, push_floats, push_name};
use super::ulz;
use crate::formats::error::ParseError;

/// The first is the one that is written.
pub const MAGICS: [&[u8]; 2] = [b"BPAY", b"UBOT"];
pub const MAX_NODES: usize = 4096;
const VERSION: u32 = 2;
const HEADER_SIZE: usize = 24;
const NODE_SIZE: usize = 220;

// Bits of the header's options.
const IS_GRAPH: u32 = 8;
const HAS_TAIL: u32 = 64;
/// Marks a graph as made by a machine.
pub const IS_ANALYSED: u32 = 128;
/// The light level of a node that YaPB has yet to measure.
const UNKNOWN_LIGHT: f32 = 9_999_999.0;

pub fn read(bytes: &[u8]) -> Result<NodeFile, ParseError> {
    let Some((header, rest)) = bytes.split_at_checked(HEADER_SIZE) else {
        return Err(ParseError::at_byte(bytes.len(), "the file is cut short inside its header"));
    };
    let mut header = FieldReader(header);
    let [_magic, version, options, count, packed_size, plain_size] = [(); 6].map(|()| header.u32());
    let count = count as usize;
    if !(1..=VERSION).contains(&version) {
        return Err(ParseError::at_byte(4, format!("this is version {version}; versions 1 and 2 are read")));
    } else if options & IS_GRAPH == 0 {
        return Err(ParseError::at_byte(8, "this is another of YaPB's files, and holds no graph"));
    } else if !(1..=MAX_NODES).contains(&count) {
        return Err(ParseError::at_byte(
            12,
            format!("it says it has {count} nodes; a graph has 1 to {MAX_NODES}"),
        ));
    } else if plain_size as usize != count * NODE_SIZE {
        return Err(ParseError::at_byte(20, format!("{count} nodes do not take {plain_size} bytes")));
    }
    let Some((packed, tail)) = rest.split_at_checked(packed_size as usize) else {
        let end = HEADER_SIZE as u64 + u64::from(packed_size);
        return Err(ParseError::at_byte(
            bytes.len(),
            format!("the file is cut short: its nodes should run to byte {end}"),
        ));
    };
    let plain = ulz::unpack(packed, count * NODE_SIZE)
        .map_err(|(offset, error)| ParseError::at_byte(HEADER_SIZE + offset, error))?;
    let nodes = plain.chunks(NODE_SIZE).enumerate().map(|(index, record)| checked(index, read_node(record)));
    // Older versions of YaPB wrote shorter tails.
    let mut tail = FieldReader(if options & HAS_TAIL == 0 { &[] } else { tail });
    let (author, map_size, last_editor) = (tail.name(), tail.u32(), tail.name());
    Ok(NodeFile {
        nodes: nodes.collect::<Result<_, _>>()?,
        author,
        last_editor,
        options,
        map_size,
        map_name: String::new(),
    })
}

fn read_node(record: &[u8]) -> Node {
    let mut fields = FieldReader(record);
    let _number = fields.u32();
    let flags = NodeFlags::from_bits_retain(fields.u32());
    let origin = fields.vector();
    let camp = [fields.vector(), fields.vector()];
    let [radius, _light, _display_timer] = fields.vector().to_array();
    let read_link = |_| NodeLink {
        velocity: fields.vector(),
        distance: fields.u32().cast_signed(),
        flags: fields.u16(),
        to: fields.u16().cast_signed(),
    };
    Node { flags, origin, camp, radius, links: (0..MAX_LINKS).map(read_link).collect() }
}

pub fn write(file: &NodeFile) -> Vec<u8> {
    let mut plain = Vec::new();
    for (number, node) in (0u32..).zip(&file.nodes) {
        plain.extend([number, node.flags.bits()].map(u32::to_le_bytes).as_flattened());
        for vector in [node.origin, node.camp[0], node.camp[1]] {
            push_floats(&mut plain, &vector.to_array());
        }
        push_floats(&mut plain, &[node.radius, UNKNOWN_LIGHT, 0.0]);
        for link in node.slots() {
            push_floats(&mut plain, &link.velocity.to_array());
            plain.extend(link.distance.to_le_bytes());
            plain.extend(link.flags.to_le_bytes());
            plain.extend(link.to.to_le_bytes());
        }
        // YaPB counts for itself the nodes that each one sees.
        plain.extend([0; 4]);
    }
    let packed = ulz::pack(&plain);
    let mut bytes = MAGICS[0].to_vec();
    let sizes = [file.nodes.len(), packed.len(), plain.len()].map(|size| size as u32);
    bytes.extend(
        [VERSION, file.options | IS_GRAPH | HAS_TAIL].into_iter().chain(sizes).flat_map(u32::to_le_bytes),
    );
    bytes.extend(packed);
    push_name(&mut bytes, &file.author);
    bytes.extend(file.map_size.to_le_bytes());
    push_name(&mut bytes, &file.last_editor);
    bytes
}
