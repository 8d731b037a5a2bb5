//! The bytes of YaPB's and POD-Bot's files, read and written apart from the program's own code.

pub const BUTTON: u32 = 1;
pub const LIFT: u32 = 1 << 1;
pub const CROUCH: u32 = 1 << 2;
pub const GOAL: u32 = 1 << 4;
pub const LADDER: u32 = 1 << 5;
pub const RESCUE: u32 = 1 << 6;
pub const CAMP: u32 = 1 << 7;
pub const NO_HOSTAGE: u32 = 1 << 8;
pub const T: u32 = 1 << 29;
pub const CT: u32 = 1 << 30;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    pub flags: u32,
    pub origin: [f32; 3],
    pub camp: [f32; 6],
    pub radius: f32,
    pub links: Vec<Link>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Link {
    pub to: i16,
    pub is_jump: bool,
    pub velocity: [f32; 3],
}

pub fn walk(to: i16) -> Link {
    Link { to, ..Link::default() }
}

/// Ten nodes round the west half of the test floor, each linked to its neighbours, with every sort of field.
pub fn ring() -> Vec<Node> {
    let mut nodes: Vec<_> = (0..10_i16)
        .map(|index| {
            let (sin, cos) = (f32::from(index) * std::f32::consts::TAU / 10.0).sin_cos();
            let origin = [256.0 + 170.0 * cos, 256.0 + 170.0 * sin, 36.031_25];
            Node {
                origin,
                radius: 16.0 * f32::from(index % 3),
                links: vec![walk((index + 1) % 10), walk((index + 9) % 10)],
                ..Node::default()
            }
        })
        .collect();
    for (node, flags) in nodes.iter_mut().zip([GOAL, T, CT, CAMP | 1 << 28, 1 << 10 | 1 << 13, NO_HOSTAGE]) {
        node.flags = flags;
    }
    nodes[3].camp = [1.5, -90.25, 0.0, 0.1, 45.0, 0.0];
    nodes[6].links.push(Link { to: 8, is_jump: true, velocity: [201.3, -7.0, 0.0] });
    nodes
}

fn floats(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn slots(node: &Node) -> impl Iterator<Item = Link> {
    node.links.iter().copied().chain([walk(-1); 8]).take(8)
}

fn name(text: &str) -> Vec<u8> {
    text.bytes().chain([0; 32]).take(32).collect()
}

/// Version 1, as one block of literals, by the author `someone`.
pub fn graph(nodes: &[Node]) -> Vec<u8> {
    let mut plain = Vec::new();
    for (number, node) in (0_u32..).zip(nodes) {
        plain.extend([number.to_le_bytes(), node.flags.to_le_bytes()].concat());
        plain.extend(floats(&[&node.origin[..], &node.camp, &[node.radius, 0.0, 0.0]].concat()));
        for link in slots(node) {
            plain.extend(floats(&link.velocity));
            plain.extend([100, 0, 0, 0, u8::from(link.is_jump), 0].into_iter().chain(link.to.to_le_bytes()));
        }
        plain.extend([0; 4]);
    }
    let excess = plain.len() - 7 - 128;
    let packed = [&[0xe0, 128 + (excess % 128) as u8, (excess / 128) as u8], &plain[..]].concat();
    let header = [1, 72, nodes.len(), packed.len(), plain.len()].map(|number| (number as u32).to_le_bytes());
    [b"BPAY".to_vec(), header.concat(), packed, name("someone"), vec![0; 4], name("another")].concat()
}

pub fn pwf(nodes: &[Node]) -> Vec<u8> {
    let mut bytes = [
        b"PODWAY!\0\x07\0\0\0".to_vec(),
        (nodes.len() as u32).to_le_bytes().into(),
        name("a"),
        name("someone"),
    ]
    .concat();
    for (number, node) in (0_u32..).zip(nodes) {
        let [a, b, _, c, d, _] = node.camp;
        bytes.extend([number.to_le_bytes(), node.flags.to_le_bytes()].concat());
        bytes.extend(floats(&[&node.origin[..], &[node.radius, a, b, c, d]].concat()));
        bytes.extend(slots(node).flat_map(|link| link.to.to_le_bytes()));
        bytes.extend(slots(node).flat_map(|link| [u8::from(link.is_jump), 0]));
        bytes.extend(slots(node).flat_map(|link| floats(&link.velocity)));
        bytes.extend(slots(node).flat_map(|link| [if link.to < 0 { 0 } else { 100 }, 0, 0, 0]).chain([0; 4]));
    }
    bytes
}

pub fn number(bytes: &[u8], at: usize) -> u32 {
    u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap())
}

fn unpack(packed: &[u8]) -> Vec<u8> {
    let mut input = packed.iter().map(|&byte| usize::from(byte)).peekable();
    let mut plain = Vec::new();
    while let Some(token) = input.next() {
        let length = |field: usize, full: usize, input: &mut dyn Iterator<Item = usize>| {
            let (mut sum, mut scale, mut goes_on) = (field, 1, field == full);
            while goes_on {
                let byte = input.next().unwrap();
                (sum, scale, goes_on) = (sum + byte * scale, scale * 128, byte >= 128);
            }
            sum
        };
        let literals = length(token >> 5, 7, &mut input);
        plain.extend(input.by_ref().take(literals).map(|byte| byte as u8));
        if input.peek().is_some() {
            let count = length(token & 15, 15, &mut input) + 4;
            let distance = (token & 16) * 4096 + input.next().unwrap() + 256 * input.next().unwrap();
            (0..count).for_each(|_| plain.push(plain[plain.len() - distance]));
        }
    }
    plain
}

/// A `.graph`'s nodes, and its tail.
pub fn read(bytes: &[u8]) -> (Vec<Node>, &[u8]) {
    let (packed, tail) = bytes[24..].split_at(number(bytes, 16) as usize);
    let plain = unpack(packed);
    assert_eq!((&bytes[..4], plain.len()), (&b"BPAY"[..], 220 * number(bytes, 12) as usize));
    let node = |(index, record): (usize, &[u8])| {
        let float = |at: usize| f32::from_bits(number(record, at));
        let link = |at: usize| Link {
            to: (number(record, at + 16) >> 16) as i16,
            is_jump: record[at + 16] == 1,
            velocity: std::array::from_fn(|axis| float(at + 4 * axis)),
        };
        assert_eq!(number(record, 0) as usize, index);
        Node {
            flags: number(record, 4),
            origin: std::array::from_fn(|axis| float(8 + 4 * axis)),
            camp: std::array::from_fn(|axis| float(20 + 4 * axis)),
            radius: float(44),
            links: (56..216).step_by(20).map(link).filter(|link| link.to != -1).collect(),
        }
    };
    (plain.chunks(220).enumerate().map(node).collect(), tail)
}

/// The nodes that lead from one to another, over those that are `allowed`.
pub fn path(nodes: &[Node], from: usize, to: usize, allowed: impl Fn(&Node) -> bool) -> Option<Vec<usize>> {
    let next =
        |&at: &usize| nodes[at].links.iter().map(|link| link.to as usize).filter(|&to| allowed(&nodes[to]));
    pathfinding::prelude::bfs(&from, next, |&at| at == to)
}

/// Asserts all that YaPB asks of a graph.
pub fn assert_sound(nodes: &[Node]) {
    assert!((8..=4096).contains(&nodes.len()), "{}", nodes.len());
    for (index, node) in nodes.iter().enumerate() {
        assert!(node.links.iter().all(|link| link.to as usize != index && (link.to as usize) < nodes.len()));
        assert!(path(nodes, 0, index, |_| true).and(path(nodes, index, 0, |_| true)).is_some(), "{node:?}");
        assert!(node.flags & CAMP == 0 || node.camp[3..] != [0.0; 3]);
    }
    let role = |node: &Node| [CAMP, T, CT, GOAL].into_iter().find(|flag| node.flags & flag != 0);
    for wanted in [T, CT, GOAL] {
        assert!(nodes.iter().any(|node| role(node) == Some(wanted)), "{wanted}");
    }
}
