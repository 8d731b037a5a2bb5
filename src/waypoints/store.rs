//! Where a graph's waypoints and links are kept, and the changes that can be made to them.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU64, Ordering};

use petgraph::graphmap::DiGraphMap;
use petgraph::stable_graph::{NodeIndex, StableDiGraph};
use rstar::RTree;
use rstar::primitives::GeomWithData;
use rustc_hash::FxHashMap;

use super::link::Link;
use super::waypoint::{DeletedSpot, Waypoint, WaypointId};
use crate::geometry::horizontal_distance;

/// Shared by all graphs, so that a cache cannot mistake one graph's revision for another's.
static LAST_REVISION: AtomicU64 = AtomicU64::new(0);

/// Sets something, or removes it. A waypoint only moves or goes while it has no links.
#[derive(Clone, Debug)]
pub enum Change {
    Waypoint(WaypointId, Option<Box<Waypoint>>),
    Link(WaypointId, WaypointId, Option<Link>),
    Deleted(DeletedSpot, bool),
}

#[derive(Clone, Default)]
pub struct Store {
    /// The waypoints and the open links.
    pub network: StableDiGraph<Waypoint, Link>,
    /// Closed links are kept apart, so that no search can use one.
    pub closed: DiGraphMap<WaypointId, Link>,
    pub deleted: BTreeSet<DeletedSpot>,
    pub nodes: FxHashMap<WaypointId, NodeIndex>,
    pub points: RTree<GeomWithData<[f64; 3], WaypointId>>,
    /// The highest horizontal speed of any link that was ever stored, in units to a microsecond.
    pub max_speed: f64,
    pub revision: u64,
}

impl Store {
    /// Gives the change that undoes this one.
    pub fn apply(&mut self, change: Change) -> Change {
        self.revision = LAST_REVISION.fetch_add(1, Ordering::Relaxed) + 1;
        match change {
            Change::Waypoint(id, new) => {
                Change::Waypoint(id, self.set_waypoint(id, new.map(|new| *new)).map(Box::new))
            }
            Change::Link(from, to, new) => Change::Link(from, to, self.set_link(from, to, new)),
            Change::Deleted(spot, true) => Change::Deleted(spot, !self.deleted.insert(spot)),
            Change::Deleted(spot, false) => Change::Deleted(spot, self.deleted.remove(&spot)),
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
            (_, None) => {
                self.closed.remove_node(id);
                self.network.remove_node(self.nodes.remove(&id)?)
            }
        }
    }

    fn set_link(&mut self, from: WaypointId, to: WaypointId, new: Option<Link>) -> Option<Link> {
        let (start, end) = (self.nodes[&from], self.nodes[&to]);
        let old = match self.network.find_edge(start, end) {
            Some(edge) => self.network.remove_edge(edge),
            None => self.closed.remove_edge(from, to),
        };
        match new {
            Some(link) if link.is_closed => {
                self.closed.add_edge(from, to, link);
            }
            Some(link) => {
                let distance = horizontal_distance(self.network[start].pos, self.network[end].pos);
                self.max_speed = self.max_speed.max(distance / link.cost.0 as f64);
                self.network.add_edge(start, end, link);
            }
            None => {}
        }
        old
    }
}
