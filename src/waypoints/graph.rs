//! One class's waypoints and links. Every edit can be undone.

use std::collections::BTreeSet;
use std::sync::Arc;

use petgraph::Direction::{self, Incoming, Outgoing};
use petgraph::stable_graph::{EdgeIndex, NodeIndex, StableDiGraph};
use petgraph::visit::EdgeRef;

use super::history::History;
use super::link::{Link, LinkOrigin};
use super::store::{Change, Store};
use super::waypoint::{DeletedSpot, Pair, Props, UnknownWaypoint, Waypoint, WaypointId};
use crate::body::Leg;
use crate::geometry::Vec3;

/// Keeps a lower bound below the true cost, whatever the rounding.
const BOUND_SLACK: f64 = 1.0 - 1e-9;

/// The waypoints and links in which two graphs differ.
#[derive(Clone, Default)]
pub struct GraphDiff {
    pub waypoints: BTreeSet<WaypointId>,
    pub links: BTreeSet<Pair>,
    pub deleted: BTreeSet<DeletedSpot>,
}

impl GraphDiff {
    pub fn is_empty(&self) -> bool {
        self.waypoints.is_empty() && self.links.is_empty() && self.deleted.is_empty()
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        !self.waypoints.is_disjoint(&other.waypoints) || !self.links.is_disjoint(&other.links)
    }
}

/// Methods that take ids expect ones that exist, unless they return an `Option`. Methods for links leave
/// out the closed ones, unless their names say otherwise. Lists are in order of id, unless they say otherwise.
///
/// A clone costs nothing until one of the two is changed.
#[derive(Clone, Default)]
pub struct Graph {
    pub props: Props,
    store: Arc<Store>,
    history: Arc<History>,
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

    pub fn closed_count(&self) -> usize {
        self.store.closed.edge_count()
    }

    /// Graphs with the same revision have the same waypoints and links.
    pub fn revision(&self) -> u64 {
        self.store.revision
    }

    /// Whether neither of two clones has been changed in any way.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.revision() == other.revision()
            && Arc::ptr_eq(&self.history, &other.history)
            && (&self.props, self.last_id) == (&other.props, other.last_id)
    }

    /// The highest id that was ever given out.
    pub fn last_id(&self) -> u32 {
        self.last_id
    }

    pub fn get(&self, id: WaypointId) -> Option<&Waypoint> {
        Some(&self.store.network[*self.store.nodes.get(&id)?])
    }

    /// As [`Self::get`], for an id that a user gave.
    pub fn waypoint(&self, id: WaypointId) -> Result<&Waypoint, UnknownWaypoint> {
        match self.get(id) {
            Some(waypoint) => Ok(waypoint),
            None if (1..=self.last_id).contains(&id.0) => Err(UnknownWaypoint::Removed(id)),
            None => Err(UnknownWaypoint::NeverAdded(id)),
        }
    }

    /// Whether a link may be made without being asked for: none exists, and none was removed by hand.
    pub fn may_auto_link(&self, from: WaypointId, to: WaypointId) -> bool {
        self.open_or_closed_link(from, to).is_none()
            && self.get(from).is_some_and(|start| !start.unlinked.contains(&to))
    }

    pub fn pos(&self, id: WaypointId) -> Vec3 {
        self.store.network[self.node(id)].pos
    }

    pub fn ids(&self) -> Vec<WaypointId> {
        let mut ids: Vec<_> = self.store.nodes.keys().copied().collect();
        ids.sort_unstable();
        ids
    }

    pub fn waypoints(&self) -> impl Iterator<Item = &Waypoint> {
        self.ids().into_iter().map(|id| &self.store.network[self.node(id)])
    }

    pub fn link(&self, from: WaypointId, to: WaypointId) -> Option<&Link> {
        let (from, to) = (self.store.nodes.get(&from)?, self.store.nodes.get(&to)?);
        self.store.network.edge_weight(self.store.network.find_edge(*from, *to)?)
    }

    pub fn open_or_closed_link(&self, from: WaypointId, to: WaypointId) -> Option<&Link> {
        self.link(from, to).or_else(|| self.store.closed.edge_weight(from, to))
    }

    /// Whether a link and the one back are alike, so that they can be drawn as one.
    pub fn is_two_way(&self, (from, to): Pair) -> bool {
        let appearance =
            |from, to| self.open_or_closed_link(from, to).map(|link| (link.movement.kind(), link.is_closed));
        appearance(from, to) == appearance(to, from)
    }

    /// A link, open or closed, with the positions of its ends. Its proof holds only for those.
    pub fn link_with_ends(&self, (from, to): Pair) -> Option<(Link, [Vec3; 2])> {
        Some((*self.open_or_closed_link(from, to)?, [self.pos(from), self.pos(to)]))
    }

    pub fn open_and_closed_links_from(&self, id: WaypointId) -> Vec<(WaypointId, Link)> {
        let mut links = self.links_from(id);
        links.extend(self.store.closed.edges(id).map(|(_, to, link)| (to, *link)));
        links.sort_unstable_by_key(|&(to, _)| to);
        links
    }

    pub fn open_and_closed_links(&self) -> impl Iterator<Item = (Pair, Link)> {
        self.ids().into_iter().flat_map(|from| {
            self.open_and_closed_links_from(from).into_iter().map(move |(to, link)| ((from, to), link))
        })
    }

    /// Every link, open or closed, that starts or ends at a waypoint. The outgoing links come first.
    pub fn open_and_closed_links_touching(&self, id: WaypointId) -> Vec<(WaypointId, WaypointId, Link)> {
        let leaving = self.open_and_closed_links_from(id).into_iter().map(|(to, link)| (id, to, link));
        let arriving = self.links_directed(id, Incoming).into_iter().map(|(from, link)| (from, id, link));
        let closed = self.store.closed.edges_directed(id, Incoming).map(|(from, _, link)| (from, id, *link));
        leaving.chain(arriving).chain(closed).collect()
    }

    /// Whether a person has placed a waypoint, or given it anything.
    pub fn is_hand_made(&self, id: WaypointId) -> bool {
        self.get(id).is_some_and(|waypoint| waypoint.by_hand) || self.has_hand_edits(id)
    }

    /// Whether a waypoint holds anything that a person gave it, beside its position.
    pub fn has_hand_edits(&self, id: WaypointId) -> bool {
        let Some(waypoint) = self.get(id) else { return false };
        let links = self.open_and_closed_links_touching(id);
        !waypoint.tags.is_empty()
            || !waypoint.unlinked.is_empty()
            || !waypoint.props.is_empty()
            || links.iter().any(|(.., link)| link.origin != LinkOrigin::Found)
    }

    pub fn links_from(&self, id: WaypointId) -> Vec<(WaypointId, Link)> {
        self.links_directed(id, Outgoing)
    }

    /// The links that leave a waypoint or that come to it, each with its other end.
    pub fn links_directed(&self, id: WaypointId, direction: Direction) -> Vec<(WaypointId, Link)> {
        let neighbors = self.neighbors(self.node(id), direction);
        let mut links: Vec<_> =
            neighbors.map(|(other, link)| (self.store.network[other].id, *link)).collect();
        links.sort_unstable_by_key(|&(id, _)| id);
        links
    }

    /// As [`Self::links_directed`], but by node and unsorted.
    pub fn neighbors(
        &self,
        node: NodeIndex,
        direction: Direction,
    ) -> impl Iterator<Item = (NodeIndex, &Link)> {
        let other_end = move |from, to| if direction == Outgoing { to } else { from };
        let edges = self.store.network.edges_directed(node, direction);
        edges.map(move |edge| (other_end(edge.source(), edge.target()), edge.weight()))
    }

    pub fn links(&self) -> impl Iterator<Item = (WaypointId, WaypointId, Link)> {
        self.ids()
            .into_iter()
            .flat_map(|from| self.links_from(from).into_iter().map(move |(to, link)| (from, to, link)))
    }

    /// Every waypoint with its position, nearest first; at equal distances, lowest id first.
    pub fn nearest_first(&self, pos: Vec3) -> impl Iterator<Item = (WaypointId, Vec3)> {
        let mut points = self.store.points.nearest_neighbor_iter_with_distance_2(pos.to_array()).peekable();
        // The tree's own order at a tie depends on the order in which it was filled.
        let mut tied = Vec::new();
        std::iter::from_fn(move || {
            if tied.is_empty() {
                let distance = points.peek()?.1;
                while let Some((point, _)) = points.next_if(|next| next.1 == distance) {
                    tied.push((point.data, Vec3::from(*point.geom())));
                }
                tied.sort_unstable_by_key(|&(id, _)| std::cmp::Reverse(id));
            }
            tied.pop()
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
            self.remove_links(waypoint.id);
        }
        self.retire_ids_through(waypoint.id.0);
        self.apply(Change::Waypoint(waypoint.id, Some(Box::new(waypoint))));
    }

    pub fn remove(&mut self, id: WaypointId) {
        self.remove_links(id);
        self.apply(Change::Waypoint(id, None));
    }

    pub fn clear(&mut self) {
        for id in self.ids() {
            self.remove(id);
        }
        self.forget_deletions();
    }

    pub fn forget_deletions(&mut self) {
        for spot in self.deleted().clone() {
            self.set_deleted(spot, false);
        }
    }

    /// Where waypoints were deleted by hand, and are not to be placed again unasked.
    pub fn deleted(&self) -> &BTreeSet<DeletedSpot> {
        &self.store.deleted
    }

    pub fn set_deleted(&mut self, spot: DeletedSpot, is_deleted: bool) {
        if self.deleted().contains(&spot) != is_deleted {
            self.apply(Change::Deleted(spot, is_deleted));
        }
    }

    pub fn set_waypoint(&mut self, id: WaypointId, waypoint: Option<Waypoint>) {
        match waypoint {
            Some(waypoint) => self.put(waypoint),
            None if self.get(id).is_some() => self.remove(id),
            None => {}
        }
    }

    pub fn set_link(&mut self, from: WaypointId, to: WaypointId, link: Option<Link>) {
        if self.open_or_closed_link(from, to) != link.as_ref() {
            self.apply(Change::Link(from, to, link));
        }
    }

    /// Stores what a new proof says of a link. That is no edit, so it cannot be undone.
    pub fn update_link(&mut self, (from, to): Pair, link: Link) {
        if self.open_or_closed_link(from, to) != Some(&link) {
            Arc::make_mut(&mut self.store).apply(Change::Link(from, to, Some(link)));
        }
    }

    /// Makes sure that no id up to `id` is given to a new waypoint.
    pub fn retire_ids_through(&mut self, id: u32) {
        self.last_id = self.last_id.max(id);
    }

    /// Takes on another graph's waypoints and links, as one step of undo.
    pub fn replace_with(&mut self, other: &Self) {
        self.props.clone_from(&other.props);
        self.retire_ids_through(other.last_id);
        self.take_from(other, &self.diff(other));
        self.end_step();
    }

    /// Makes the waypoints and links in `diff` as they are in `other`. A link whose ends are not as there is dropped.
    pub fn take_from(&mut self, other: &Self, diff: &GraphDiff) {
        for &spot in &diff.deleted {
            self.set_deleted(spot, other.deleted().contains(&spot));
        }
        for &id in &diff.waypoints {
            self.set_waypoint(id, other.get(id).cloned());
        }
        for &(from, to) in &diff.links {
            let (Some(start), Some(end)) = (self.get(from), self.get(to)) else { continue };
            let link = other.link_with_ends((from, to)).filter(|&(_, ends)| ends == [start.pos, end.pos]);
            self.set_link(from, to, link.map(|(link, _)| link));
        }
    }

    /// The waypoints and links that only one of two graphs has, or that they have differently.
    pub fn diff(&self, other: &Self) -> GraphDiff {
        let mut diff = GraphDiff::default();
        if self.revision() == other.revision() {
            return diff;
        }
        diff.deleted = self.deleted() ^ other.deleted();
        for side in [self, other] {
            diff.waypoints.extend(side.ids().into_iter().filter(|&id| self.get(id) != other.get(id)));
            let pairs = side.open_and_closed_links().map(|(pair, _)| pair);
            diff.links.extend(pairs.filter(|&pair| self.link_with_ends(pair) != other.link_with_ends(pair)));
        }
        diff
    }

    /// Makes one undo step of the changes since the last call.
    pub fn end_step(&mut self) {
        if self.history.has_open_step() {
            Arc::make_mut(&mut self.history).end_step();
        }
    }

    /// While held, all changes go into one undo step.
    pub fn hold_step(&mut self, is_held: bool) {
        Arc::make_mut(&mut self.history).is_held = is_held;
        self.end_step();
    }

    pub fn without_history(&self) -> Self {
        Self { history: Arc::default(), ..self.clone() }
    }

    pub fn undo(&mut self) -> bool {
        Arc::make_mut(&mut self.history).undo(&mut self.store)
    }

    pub fn redo(&mut self) -> bool {
        Arc::make_mut(&mut self.history).redo(&mut self.store)
    }

    pub fn network(&self) -> &StableDiGraph<Waypoint, Link> {
        &self.store.network
    }

    /// The way along an edge of the [`Self::network`].
    pub fn leg(&self, edge: EdgeIndex) -> Leg {
        let network = self.network();
        let (from, to) = network.edge_endpoints(edge).expect("the edge is of this graph");
        Leg { from: network[from].pos, to: network[to].pos, movement: network[edge].movement }
    }

    pub fn node(&self, id: WaypointId) -> NodeIndex {
        self.store.nodes[&id]
    }

    /// A lower bound on any link's cost, in microseconds to a unit of horizontal distance.
    pub fn min_cost_per_unit(&self) -> f64 {
        if self.store.max_speed > 0.0 { BOUND_SLACK / self.store.max_speed } else { 0.0 }
    }

    fn apply(&mut self, change: Change) {
        let inverse = Arc::make_mut(&mut self.store).apply(change);
        Arc::make_mut(&mut self.history).record(inverse);
    }

    fn remove_links(&mut self, id: WaypointId) {
        for (from, to, _) in self.open_and_closed_links_touching(id) {
            self.set_link(from, to, None);
        }
    }
}
