//! POD-Bot's `.pwf`: a header, and then the nodes as they are.

use glam::Vec3 as Float3;

use super::node::{MAX_LINKS, Node, NodeFile, NodeFlags, NodeLink};
use super::record::{FieldReader, checked, push_floats, push_name};
use crate::formats::error::ParseError;

pub const MAGIC: &[u8] = b"PODWAY!\0";
pub const MAX_NODES: usize = 1024;
/// YaPB writes this format too, with as many nodes as its own has.
const MAX_NODES_READ: usize = super::graph_file::MAX_NODES;
const VERSION: u32 = 7;
const HEADER_SIZE: usize = 80;
const NODE_SIZE: usize = 204;

pub fn read(bytes: &[u8]) -> Result<NodeFile, ParseError> {
    let Some((header, records)) = bytes.split_at_checked(HEADER_SIZE) else {
        return Err(ParseError::at_byte(bytes.len(), "the file is cut short inside its header"));
    };
    let mut header = FieldReader(&header[MAGIC.len()..]);
    let (version, count) = (header.u32(), header.u32() as usize);
    if version != VERSION {
        let cause =
            format!("this is version {version}, and only {VERSION} is read; have POD-Bot mm save it again");
        return Err(ParseError::at_byte(8, cause));
    } else if !(1..=MAX_NODES_READ).contains(&count) {
        return Err(ParseError::at_byte(
            12,
            format!("it says it has {count} nodes; a graph has 1 to {MAX_NODES_READ}"),
        ));
    } else if records.len() < count * NODE_SIZE {
        let cause =
            format!("the file is cut short: it has {} of its {count} nodes", records.len() / NODE_SIZE);
        return Err(ParseError::at_byte(bytes.len(), cause));
    }
    let nodes = records
        .chunks(NODE_SIZE)
        .take(count)
        .enumerate()
        .map(|(index, record)| checked(index, read_node(record)));
    let (map_name, author) = (header.name(), header.name());
    Ok(NodeFile { nodes: nodes.collect::<Result<_, _>>()?, author, map_name, ..NodeFile::default() })
}

fn read_node(record: &[u8]) -> Node {
    let mut fields = FieldReader(record);
    let _number = fields.u32();
    let flags = NodeFlags::from_bits_retain(fields.u32());
    let (origin, radius) = (fields.vector(), fields.f32());
    let camp = [(); 2].map(|()| Float3::new(fields.f32(), fields.f32(), 0.0));
    let targets = [(); MAX_LINKS].map(|()| fields.u16().cast_signed());
    let link_flags = [(); MAX_LINKS].map(|()| fields.u16());
    let velocities = [(); MAX_LINKS].map(|()| fields.vector());
    let link = |slot: usize| NodeLink {
        to: targets[slot],
        flags: link_flags[slot],
        velocity: velocities[slot],
        distance: fields.u32().cast_signed(),
    };
    Node { flags, origin, camp, radius, links: (0..MAX_LINKS).map(link).collect() }
}

pub fn write(file: &NodeFile) -> Vec<u8> {
    let mut bytes = MAGIC.to_vec();
    bytes.extend([VERSION, file.nodes.len() as u32].map(u32::to_le_bytes).as_flattened());
    push_name(&mut bytes, &file.map_name);
    push_name(&mut bytes, &file.author);
    for (number, node) in (0u32..).zip(&file.nodes) {
        let ([start, end], slots) = (node.camp, node.slots());
        bytes.extend([number, node.flags.bits()].map(u32::to_le_bytes).as_flattened());
        push_floats(&mut bytes, &node.origin.to_array());
        push_floats(&mut bytes, &[node.radius, start.x, start.y, end.x, end.y]);
        bytes.extend(slots.map(|link| link.to.to_le_bytes()).as_flattened());
        bytes.extend(slots.map(|link| link.flags.to_le_bytes()).as_flattened());
        push_floats(&mut bytes, slots.map(|link| link.velocity.to_array()).as_flattened());
        bytes.extend(slots.map(|link| link.distance.to_le_bytes()).as_flattened());
        // The room for a pointer.
        bytes.extend([0; 4]);
    }
    bytes
}
