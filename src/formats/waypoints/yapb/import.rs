//! A file's nodes as waypoints, and back. Flags become tags, and the rest of a node is kept in props.

use glam::Vec3 as Float3;

use super::layout::lands_at;
use super::node::{JUMP, MAX_LINKS, MIN_NODES, Node, NodeFile, NodeFlags, NodeLink};
use crate::body::{Class, Move, Physics};
use crate::formats::waypoints::third_party::FileFlaw;
use crate::geometry::{SortByNumber, Vec3, offset_up};
use crate::waypoints::{Graph, Link, LinkOrigin, Props, Waypoint, WaypointId};

/// The engine's limit on a body's speed.
const MAX_VELOCITY: f32 = 2000.0;
/// The steps in which the room behind a take-off is felt out.
const RUN_UP_STEPS: u8 = 6;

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
        for (index, (node, feet)) in self.nodes.iter().zip(self.floors(physics)).enumerate() {
            graph.put(waypoint(id(index), node, class.round_position(feet)));
        }
        for (index, node) in self.nodes.iter().enumerate() {
            for slot in &node.links {
                let Some(to) = slot.target().filter(|&to| to != index && to < self.nodes.len()) else {
                    continue;
                };
                let ends = [index, to].map(|end| graph.pos(id(end)));
                let flags = node.flags | self.nodes[to].flags;
                // A repair removes a link that fails its proof, unless a person is taken to have asked for it.
                let is_kept = physics.is_some_and(|physics| may_serve_bots(physics, slot, flags, ends));
                let origin = if is_kept { LinkOrigin::Hand } else { LinkOrigin::Unproved };
                let mut link = Link::walk(class, ends[0], ends[1], origin);
                if slot.flags & JUMP != 0 {
                    link.movement = jump(class, physics, ends);
                }
                graph.set_link(id(index), id(to), Some(link));
            }
        }
        graph.without_history()
    }

    /// Where each node's waypoint goes. One that hangs on a ladder goes with the node below it, whatever ledges are near.
    /// One in a teleporter or a push, where no body stands, goes with a node that leads into it.
    fn floors(&self, physics: Option<&Physics>) -> Vec<Vec3> {
        let mut floors: Vec<_> = self.nodes.iter().map(|node| feet(node, physics)).collect();
        let height = |index: usize| self.nodes[index].origin.z;
        let hangs = |&index: &usize| {
            let node = &self.nodes[index];
            let gap = f64::from(node.origin.z) - node.flags.origin_height() - floors[index].z;
            node.flags.contains(NodeFlags::LADDER) && physics.is_some_and(|physics| gap > physics.class.step)
        };
        let mut rungs: Vec<_> = (0..floors.len()).filter(hangs).collect();
        rungs.sort_by_number(|&rung| height(rung).into());
        for rung in rungs {
            let is_linked =
                |a: usize, b: usize| self.nodes[a].links.iter().any(|link| link.target() == Some(b));
            let below = (0..floors.len()).filter(|&other| {
                self.nodes[other].flags.contains(NodeFlags::LADDER)
                    && height(other) < height(rung)
                    && (is_linked(rung, other) || is_linked(other, rung))
            });
            if let Some(lowest) = below.min_by(|&a, &b| height(a).total_cmp(&height(b))) {
                floors[rung] = floors[lowest];
            }
        }
        for (index, node) in self.nodes.iter().enumerate() {
            let next = node.links.iter().filter_map(NodeLink::target).filter(|&to| to < self.nodes.len());
            for to in next {
                let is_in_trigger =
                    |feet| physics.is_some_and(|physics| meets_trigger(physics, [feet, feet]));
                if is_in_trigger(floors[to]) && !is_in_trigger(floors[index]) {
                    floors[to] = floors[index];
                }
            }
        }
        floors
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
        for role in NodeFlags::REQUIRED_ROLES {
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

/// A jump that leaves from the node itself, as YaPB's bots do. A body has to back up for that.
fn jump(class: &Class, physics: Option<&Physics>, [from, to]: [Vec3; 2]) -> Move {
    let stride = (from - to).truncate().normalize_or_zero() * class.run_up() / f64::from(RUN_UP_STEPS);
    let step_back = |feet: &Vec3| physics?.walk_step(*feet, feet.truncate() + stride).ok();
    let room = std::iter::successors(Some(from), step_back).skip(1).take(RUN_UP_STEPS.into()).count();
    Move::Jump { speed_share: 1.0, run_up: 0.0 - (room as f64 * stride.length()).floor(), tucks: true }
}

/// Whether YaPB's bots may get along a link by ways of their own. `flags` are those of both its ends.
fn may_serve_bots(physics: &Physics, slot: &NodeLink, flags: NodeFlags, [from, to]: [Vec3; 2]) -> bool {
    flags.intersects(NodeFlags::LADDER | NodeFlags::LIFT | NodeFlags::DOUBLE_JUMP)
        || meets_trigger(physics, [from, to])
        || [from, to].into_iter().any(|end| physics.is_swimming(end))
        || slot.flags & JUMP != 0
            && slot.velocity.length() <= MAX_VELOCITY
            && lands_at(physics, from, slot.velocity.as_dvec3(), to)
}

fn meets_trigger(physics: &Physics, [from, to]: [Vec3; 2]) -> bool {
    let fixtures = &physics.level.fixtures;
    let pads = fixtures.pads.iter().map(|it| &it.trigger);
    pads.chain(fixtures.teleporters.iter().map(|it| &it.trigger))
        .any(|trigger| trigger.is_met_by(&physics.touching_hull(), from, to))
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
