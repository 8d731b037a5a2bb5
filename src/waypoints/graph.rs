//! Waypoints and links, stored in petgraph and rstar. Every change can be undone.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use petgraph::Direction::{Incoming, Outgoing};
use petgraph::stable_graph::{NodeIndex, StableDiGraph};
use petgraph::visit::EdgeRef;
use rstar::RTree;
use rstar::primitives::GeomWithData;
use rustc_hash::FxHashMap;

use super::Link;
use super::history::History;
use crate::geometry::{Vec3, across};

/// Never given to a second waypoint, whatever is removed, undone or loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct WaypointId(pub u32);

impl WaypointId {
    /// Leaves room for any number of waypoints to be added after one that was read from a file.
    pub const LARGEST: u32 = i32::MAX as u32;
}

impl fmt::Display for WaypointId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Waypoint {
    pub id: WaypointId,
    pub pos: Vec3,
    pub by_hand: bool,
    pub tags: BTreeSet<String>,
    /// Where links from here were removed by hand, and are not to be found again.
    pub unlinked: BTreeSet<WaypointId>,
    pub props: Props,
}

/// What another program's file said, that Waypost has no use for but gives back.
pub type Props = BTreeMap<String, String>;

impl Waypoint {
    pub fn new(id: WaypointId, pos: Vec3) -> Self {
        Self {
            id,
            pos,
            by_hand: false,
            tags: BTreeSet::new(),
            unlinked: BTreeSet::new(),
            props: Props::new(),
        }
    }
}

/// Sets something, or removes it. A waypoint only moves or goes while it has no links.
#[derive(Debug)]
enum Change {
    Waypoint(WaypointId, Option<Box<Waypoint>>),
    Link(WaypointId, WaypointId, Option<Link>),
}

#[derive(Default)]
struct Store {
    network: StableDiGraph<Waypoint, Link>,
    nodes: FxHashMap<WaypointId, NodeIndex>,
    points: RTree<GeomWithData<[f64; 3], WaypointId>>,
    /// The most ground that any link has covered in a microsecond.
    top_speed: f64,
    revision: u64,
}

impl Store {
    /// Gives the change that undoes this one.
    fn apply(&mut self, change: Change) -> Change {
        self.revision += 1;
        match change {
            Change::Waypoint(id, new) => {
                Change::Waypoint(id, self.set_waypoint(id, new.map(|new| *new)).map(Box::new))
            }
            Change::Link(from, to, new) => {
                Change::Link(from, to, self.set_link(self.nodes[&from], self.nodes[&to], new))
            }
        }
    }

    fn set_waypoint(&mut self, id: WaypointId, new: Option<Waypoint>) -> Option<Waypoint> {
        let point = |waypoint: &Waypoint| GeomWithData::new(waypoint.pos.to_array(), id);
        let node = self.nodes.get(&id).copied();
        if let Some(node) = node {
            self.points.remove(&point(&self.network[node]));
        }
        if let Some(new) = &new {
            self.points.insert(point(new));
        }
        match (node, new) {
            (Some(node), Some(new)) => Some(std::mem::replace(&mut self.network[node], new)),
            (None, Some(new)) => {
                self.nodes.insert(id, self.network.add_node(new));
                None
            }
            (_, None) => self.network.remove_node(self.nodes.remove(&id)?),
        }
    }

    fn set_link(&mut self, from: NodeIndex, to: NodeIndex, new: Option<Link>) -> Option<Link> {
        let old = self.network.find_edge(from, to).and_then(|edge| self.network.remove_edge(edge));
        if let Some(link) = new {
            let speed = across(self.network[from].pos, self.network[to].pos) / link.cost.0 as f64;
            self.top_speed = self.top_speed.max(speed);
            self.network.add_edge(from, to, link);
        }
        old
    }
}

/// Methods that take ids expect ones that exist, unless they return an `Option`.
#[derive(Default)]
pub struct Graph {
    pub props: Props,
    store: Store,
    history: History<Change>,
    last_id: u32,
}

impl Graph {
    pub fn len(&self) -> usize {
        self.store.nodes.len()
    }

    pub fn is_empty(&self) -> bool {
        self.store.nodes.is_empty()
    }

    pub fn link_count(&self) -> usize {
        self.store.network.edge_count()
    }

    /// Differs after any change.
    pub fn revision(&self) -> u64 {
        self.store.revision
    }

    /// The highest id that was ever given out.
    pub fn last_id(&self) -> u32 {
        self.last_id
    }

    pub fn get(&self, id: WaypointId) -> Option<&Waypoint> {
        Some(&self.store.network[*self.store.nodes.get(&id)?])
    }

    pub fn pos(&self, id: WaypointId) -> Vec3 {
        self.store.network[self.node(id)].pos
    }

    /// In order.
    pub fn ids(&self) -> Vec<WaypointId> {
        let mut ids: Vec<_> = self.store.nodes.keys().copied().collect();
        ids.sort_unstable();
        ids
    }

    /// In order of id.
    pub fn waypoints(&self) -> impl Iterator<Item = &Waypoint> {
        self.ids().into_iter().map(|id| &self.store.network[self.node(id)])
    }

    pub fn link(&self, from: WaypointId, to: WaypointId) -> Option<&Link> {
        let (from, to) = (self.store.nodes.get(&from)?, self.store.nodes.get(&to)?);
        self.store.network.edge_weight(self.store.network.find_edge(*from, *to)?)
    }

    /// In order of the other end's id.
    pub fn links_from(&self, id: WaypointId) -> Vec<(WaypointId, Link)> {
        self.links_at(id, Outgoing)
    }

    pub fn links_to(&self, id: WaypointId) -> Vec<(WaypointId, Link)> {
        self.links_at(id, Incoming)
    }

    /// Every link that starts or ends at a waypoint.
    pub fn links_touching(&self, id: WaypointId) -> Vec<(WaypointId, WaypointId, Link)> {
        let leaving = self.links_from(id).into_iter().map(|(to, link)| (id, to, link));
        leaving.chain(self.links_to(id).into_iter().map(|(from, link)| (from, id, link))).collect()
    }

    /// In order of their ends' ids.
    pub fn links(&self) -> impl Iterator<Item = (WaypointId, WaypointId, Link)> {
        self.ids()
            .into_iter()
            .flat_map(|from| self.links_from(from).into_iter().map(move |(to, link)| (from, to, link)))
    }

    /// Every waypoint with its position, nearest first; at equal distances, lowest id first.
    pub fn nearest_first(&self, pos: Vec3) -> impl Iterator<Item = (WaypointId, Vec3)> {
        let mut points = self.store.points.nearest_neighbor_iter_with_distance_2(pos.to_array()).peekable();
        // The tree's own order at a tie depends on the order in which it was filled.
        let mut tied: Vec<&GeomWithData<[f64; 3], WaypointId>> = Vec::new();
        std::iter::from_fn(move || {
            if tied.is_empty() {
                let distance = points.peek()?.1;
                tied.extend(
                    std::iter::from_fn(|| points.next_if(|next| next.1 == distance)).map(|(point, _)| point),
                );
                tied.sort_unstable_by_key(|point| std::cmp::Reverse(point.data));
            }
            tied.pop().map(|point| (point.data, Vec3::from(*point.geom())))
        })
    }

    /// The waypoints within `range`, nearest first.
    pub fn within(&self, pos: Vec3, range: f64) -> impl Iterator<Item = (WaypointId, Vec3)> {
        self.nearest_first(pos).take_while(move |(_, other)| other.distance(pos) <= range)
    }

    pub fn add(&mut self, pos: Vec3, by_hand: bool) -> WaypointId {
        let id = WaypointId(self.last_id + 1);
        self.put(Waypoint { by_hand, ..Waypoint::new(id, pos) });
        id
    }

    /// Adds a waypoint under its own id, or replaces the one that has it. Moving one drops its links.
    pub fn put(&mut self, waypoint: Waypoint) {
        let known = self.get(waypoint.id);
        if known == Some(&waypoint) {
            return;
        }
        if known.is_some_and(|known| known.pos != waypoint.pos) {
            self.isolate(waypoint.id);
        }
        self.retire_ids_through(waypoint.id.0);
        self.change(Change::Waypoint(waypoint.id, Some(Box::new(waypoint))));
    }

    pub fn remove(&mut self, id: WaypointId) {
        self.isolate(id);
        self.change(Change::Waypoint(id, None));
    }

    pub fn clear(&mut self) {
        self.ids().into_iter().for_each(|id| self.remove(id));
    }

    pub fn set_link(&mut self, from: WaypointId, to: WaypointId, link: Option<Link>) {
        if self.link(from, to) != link.as_ref() {
            self.change(Change::Link(from, to, link));
        }
    }

    pub fn retire_ids_through(&mut self, id: u32) {
        self.last_id = self.last_id.max(id);
    }

    /// Takes on another graph's waypoints and links, as changes that can be undone.
    pub fn replace_with(&mut self, other: &Self) {
        self.clear();
        self.props.clone_from(&other.props);
        self.retire_ids_through(other.last_id);
        other.waypoints().for_each(|waypoint| self.put(waypoint.clone()));
        other.links().for_each(|(from, to, link)| self.set_link(from, to, Some(link)));
    }

    /// Makes one undo step of the changes since the last call.
    pub fn end_step(&mut self) {
        self.history.end_step();
    }

    /// Makes one undo step of all that is done until it is let go.
    pub fn hold_step(&mut self, is_held: bool) {
        self.history.is_held = is_held;
        self.end_step();
    }

    pub fn forget_history(&mut self) {
        self.history = History::default();
    }

    pub fn undo(&mut self) -> bool {
        self.history.undo(|change| self.store.apply(change))
    }

    pub fn redo(&mut self) -> bool {
        self.history.redo(|change| self.store.apply(change))
    }

    pub fn network(&self) -> &StableDiGraph<Waypoint, Link> {
        &self.store.network
    }

    pub fn node(&self, id: WaypointId) -> NodeIndex {
        self.store.nodes[&id]
    }

    /// Microseconds to a unit of ground that no link beats.
    pub(super) fn least_pace(&self) -> f64 {
        if self.store.top_speed > 0.0 { (1.0 - 1e-9) / self.store.top_speed } else { 0.0 }
    }

    fn change(&mut self, change: Change) {
        self.history.note(self.store.apply(change));
    }

    fn isolate(&mut self, id: WaypointId) {
        for (from, to, _) in self.links_touching(id) {
            self.set_link(from, to, None);
        }
    }

    fn links_at(&self, id: WaypointId, direction: petgraph::Direction) -> Vec<(WaypointId, Link)> {
        let network = &self.store.network;
        let edges = network.edges_directed(self.node(id), direction);
        let other =
            |source: NodeIndex, target| network[if direction == Outgoing { target } else { source }].id;
        let mut links: Vec<_> =
            edges.map(|edge| (other(edge.source(), edge.target()), *edge.weight())).collect();
        links.sort_unstable_by_key(|&(id, _)| id);
        links
    }
}
