//! A file's nodes as waypoints, and back. Flags become tags, and the rest of a node is kept in props.

use glam::Vec3 as Float3;

use super::node::{JUMP, MAX_LINKS, MIN_NODES, Node, NodeFile, NodeFlags, NodeLink};
use crate::body::{Class, Move, Physics};
use crate::formats::waypoints::third_party::FileFlaw;
use crate::geometry::{Vec3, offset_up};
use crate::waypoints::{Graph, Link, LinkOrigin, Props, Waypoint, WaypointId};

// A waypoint's props.
const ORIGIN: &str = "origin";
/// Where the waypoint was put when it was read, by which to tell whether it has been moved since.
const READ_AT: &str = "read_at";
const RADIUS: &str = "radius";
const CAMP: &str = "camp";
/// The flags that have no tag.
const OTHER_FLAGS: &str = "bits";
/// For each link: its end, its distance, and then its flags and velocity unless those are 0.
const SLOTS: &str = "slots";
// A graph's props.
const AUTHOR: &str = "author";
const LAST_EDITOR: &str = "last_editor";
const OPTIONS: &str = "options";
const MAP_SIZE: &str = "map_size";
const MAP_NAME: &str = "map";

pub const PROPS: [&str; 11] =
    [ORIGIN, READ_AT, RADIUS, CAMP, OTHER_FLAGS, SLOTS, AUTHOR, LAST_EDITOR, OPTIONS, MAP_SIZE, MAP_NAME];

impl NodeFile {
    /// A waypoint's id is its node's number. With `physics`, each is put on the floor under its node.
    pub fn graph(&self, class: &Class, physics: Option<&Physics>) -> Graph {
        let mut graph = Graph::default();
        let number = |value: u32| if value == 0 { String::new() } else { value.to_string() };
        graph.props = props([
            (AUTHOR, self.author.clone()),
            (LAST_EDITOR, self.last_editor.clone()),
            (OPTIONS, number(self.options)),
            (MAP_SIZE, number(self.map_size)),
            (MAP_NAME, self.map_name.clone()),
        ]);
        for (index, node) in self.nodes.iter().enumerate() {
            graph.put(waypoint(id(index), node, class.round_position(feet(node, physics))));
        }
        for (index, node) in self.nodes.iter().enumerate() {
            for slot in &node.links {
                let Some(to) = slot.target().filter(|&to| to != index && to < self.nodes.len()) else {
                    continue;
                };
                // YaPB's bots have their own ways with these, so a repair must not remove one for failing a proof.
                let is_kept = (node.flags | self.nodes[to].flags)
                    .intersects(NodeFlags::LADDER | NodeFlags::LIFT | NodeFlags::DOUBLE_JUMP);
                let ends = [index, to].map(|end| graph.pos(id(end)));
                let origin = if physics.is_some_and(|physics| is_kept || meets_trigger(physics, ends)) {
                    LinkOrigin::Hand
                } else {
                    LinkOrigin::Unproved
                };
                let mut link = Link::walk(class, graph.pos(id(index)), graph.pos(id(to)), origin);
                if slot.flags & JUMP != 0 {
                    link.movement = Move::Jump { speed_share: 1.0, run_up: 0.0, tucks: true };
                }
                graph.set_link(id(index), id(to), Some(link));
            }
        }
        graph.without_history()
    }

    /// The file that a graph was read from, with no nodes.
    pub(super) fn header_of(graph: &Graph) -> Self {
        let text = |key| graph.props.get(key).cloned().unwrap_or_default();
        Self {
            nodes: Vec::new(),
            author: text(AUTHOR),
            last_editor: text(LAST_EDITOR),
            options: text(OPTIONS).parse().unwrap_or(0),
            map_size: text(MAP_SIZE).parse().unwrap_or(0),
            map_name: text(MAP_NAME),
        }
    }

    /// What YaPB would warn of, or fail in `yb graph check`, besides nodes that do not lead to each other.
    pub fn flaws(&self) -> Vec<FileFlaw> {
        let mut flaws = Vec::new();
        let mut add = |index: Option<usize>, cause: String| {
            flaws.push(FileFlaw { line: None, waypoint: index.map(id), cause })
        };
        for (index, node) in self.nodes.iter().enumerate() {
            for to in node.links.iter().map(|link| link.to).filter(|&to| to != -1) {
                match usize::try_from(to).ok().filter(|&to| to < self.nodes.len()) {
                    None => add(Some(index), format!("it has a link to {to}, which is no node")),
                    Some(to) if to == index => add(Some(index), "it has a link to itself".into()),
                    Some(_) => {}
                }
            }
            if node.flags.contains(NodeFlags::CAMP) && node.camp[1] == Float3::ZERO {
                add(Some(index), "it is a camp node with no angles".into());
            }
        }
        if self.nodes.len() < MIN_NODES {
            add(None, format!("it has under {MIN_NODES} nodes, so YaPB would delete it"));
        }
        for role in [NodeFlags::T, NodeFlags::CT, NodeFlags::GOAL] {
            if self.nodes.iter().all(|node| node.flags.role() != Some(role)) {
                add(
                    None,
                    format!(
                        "no node counts as `{}`, so `yb graph check` fails",
                        String::from_iter(role.tags())
                    ),
                );
            }
        }
        flaws
    }
}

fn id(index: usize) -> WaypointId {
    WaypointId(index as u32)
}

/// People give teleporters and pushes plain links.
fn meets_trigger(physics: &Physics, [from, to]: [Vec3; 2]) -> bool {
    let fixtures = &physics.level.fixtures;
    let mut triggers =
        fixtures.pads.iter().map(|it| &it.trigger).chain(fixtures.teleporters.iter().map(|it| &it.trigger));
    triggers.any(|trigger| trigger.is_met_by(&physics.hull, from, to))
}

/// A node may hang on a ladder, float in water, or be where somebody was in mid-jump. A waypoint is on a floor.
fn feet(node: &Node, physics: Option<&Physics>) -> Vec3 {
    let feet = offset_up(node.origin.as_dvec3(), -node.flags.origin_height());
    let Some(physics) = physics else { return feet };
    let is_held_up =
        node.flags.contains(NodeFlags::LADDER) || physics.is_swimming(offset_up(feet, -physics.class.step));
    let is_its_floor = |floor: &Vec3| is_held_up || floor.distance(feet) <= physics.class.height;
    // A node that was placed by a crouching player often lacks the flag.
    let lifted = offset_up(node.origin.as_dvec3(), -NodeFlags::CROUCH.origin_height());
    [feet, lifted]
        .into_iter()
        .find_map(|pos| physics.snap_to_floor(pos).ok().filter(is_its_floor))
        .unwrap_or(feet)
}

fn props<const N: usize>(fields: [(&str, String); N]) -> Props {
    fields
        .into_iter()
        .filter(|(_, value)| !value.is_empty())
        .map(|(key, value)| (key.into(), value))
        .collect()
}

fn words<T: ToString>(numbers: impl IntoIterator<Item = T>) -> String {
    numbers.into_iter().map(|number| number.to_string()).collect::<Vec<_>>().join(" ")
}

fn waypoint(id: WaypointId, node: &Node, pos: Vec3) -> Waypoint {
    let slot = |link: &NodeLink| match link {
        NodeLink { flags: 0, velocity: Float3::ZERO, .. } => format!("{} {}", link.to, link.distance),
        _ => format!("{} {} {} {}", link.to, link.distance, link.flags, words(link.velocity.to_array())),
    };
    let unless = |is_default: bool, text: String| if is_default { String::new() } else { text };
    let other_flags = node.flags.bits() & !NodeFlags::all().bits();
    let props = props([
        (ORIGIN, words(node.origin.to_array())),
        (READ_AT, words(pos.to_array())),
        (RADIUS, unless(node.radius == 0.0, node.radius.to_string())),
        (CAMP, unless(node.camp == [Float3::ZERO; 2], words(node.camp.iter().flat_map(Float3::to_array)))),
        (OTHER_FLAGS, unless(other_flags == 0, other_flags.to_string())),
        (SLOTS, node.links.iter().map(slot).collect::<Vec<_>>().join(", ")),
    ]);
    Waypoint { tags: node.flags.tags().collect(), props, ..Waypoint::new(id, pos) }
}

/// The numbers in a text, and zeros after them.
fn numbers<const N: usize>(text: &str) -> [f64; N] {
    let mut words = text.split_whitespace();
    [(); N].map(|()| words.next().and_then(|word| word.parse().ok()).unwrap_or(0.0))
}

/// What a waypoint says of its node.
pub struct KeptNode {
    /// Its links lead to the ids of waypoints.
    pub node: Node,
    /// Whether the waypoint was read from a file, and is where it was put then. If not, the origin and the links are out of date.
    pub is_as_read: bool,
}

impl KeptNode {
    pub fn of(waypoint: &Waypoint) -> Self {
        let text = |key| waypoint.props.get(key).map_or("", String::as_str);
        let vector = |numbers: &[f64]| Vec3::from_slice(numbers).as_vec3();
        let slot = |text| {
            let [to, distance, flags, velocity @ ..] = numbers::<6>(text);
            NodeLink {
                to: to as i16,
                distance: distance as i32,
                flags: flags as u16,
                velocity: vector(&velocity),
            }
        };
        let tagged: NodeFlags = waypoint.tags.iter().filter_map(|tag| NodeFlags::from_tag(tag)).collect();
        let camp = numbers::<6>(text(CAMP));
        let node = Node {
            flags: tagged | NodeFlags::from_bits_retain(text(OTHER_FLAGS).parse().unwrap_or(0)),
            origin: vector(&numbers::<3>(text(ORIGIN))),
            camp: [vector(&camp[..3]), vector(&camp[3..])],
            radius: text(RADIUS).parse().unwrap_or(0.0),
            links: text(SLOTS).split_terminator(',').take(MAX_LINKS).map(slot).collect(),
        };
        Self { node, is_as_read: was_read(waypoint) && Vec3::from(numbers(text(READ_AT))) == waypoint.pos }
    }
}

/// Whether a waypoint came from one of these files.
pub fn was_read(waypoint: &Waypoint) -> bool {
    waypoint.props.contains_key(READ_AT)
}
