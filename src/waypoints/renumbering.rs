//! Giving the waypoints of someone else's graph the ids that they have, or can have, in ours.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use super::graph::Graph;
use super::waypoint::{Waypoint, WaypointId};
use crate::geometry::Vec3;

/// Their ids to ours, where the two differ.
#[derive(Clone, Default)]
pub struct Renumbering(BTreeMap<WaypointId, WaypointId>);

impl Renumbering {
    /// The renumbering for a later version of their graph, whose ids above `last_shared` are new.
    ///
    /// A waypoint is first looked for by its position among the `known` ones, since their side may
    /// have renumbered ours in the same way. A new waypoint gets a free id if we have used its own.
    pub fn updated(&self, known: &Graph, ours: &Graph, theirs: &Graph, last_shared: u32) -> Self {
        let is_at = |graph: &Graph, id, pos: Vec3| graph.get(id).is_some_and(|waypoint| waypoint.pos == pos);
        let mut ids = BTreeMap::new();
        let mut claimed = BTreeSet::new();
        let mut unmatched = Vec::new();
        for waypoint in theirs.waypoints() {
            let id = self.id(waypoint.id);
            if is_at(known, id, waypoint.pos) && claimed.insert(id) {
                ids.insert(waypoint.id, id);
            } else {
                unmatched.push(waypoint);
            }
        }
        for waypoint in &unmatched {
            if let Some((id, _)) = known.within(waypoint.pos, 0.0).find(|(id, _)| !claimed.contains(id)) {
                claimed.insert(id);
                ids.insert(waypoint.id, id);
            }
        }
        // Once one id is seen to have passed to another waypoint, no other can be trusted.
        let were_reassigned = unmatched.iter().any(|waypoint| claimed.contains(&self.id(waypoint.id)));

        let mut last_id = ours.last_id().max(theirs.last_id());
        for waypoint in unmatched {
            let Entry::Vacant(entry) = ids.entry(waypoint.id) else { continue };
            let mut id = self.id(waypoint.id);
            let is_new = were_reassigned || waypoint.id.0 > last_shared;
            let is_taken =
                claimed.contains(&id) || (id.0 <= ours.last_id() && !is_at(ours, id, waypoint.pos));
            if is_new && is_taken {
                last_id += 1;
                id = WaypointId(last_id);
            }
            entry.insert(id);
        }
        ids.retain(|theirs, ours| theirs != ours);
        Self(ids)
    }

    pub fn id(&self, theirs: WaypointId) -> WaypointId {
        self.0.get(&theirs).copied().unwrap_or(theirs)
    }

    pub fn apply(&self, theirs: &Graph) -> Graph {
        if self.0.is_empty() {
            return theirs.clone();
        }
        let mut graph = Graph::default();
        graph.props.clone_from(&theirs.props);
        graph.retire_ids_through(theirs.last_id());
        for &spot in theirs.deleted() {
            graph.set_deleted(spot, true);
        }
        for waypoint in theirs.waypoints() {
            let unlinked = waypoint.unlinked.iter().map(|&id| self.id(id)).collect();
            graph.put(Waypoint { id: self.id(waypoint.id), unlinked, ..waypoint.clone() });
        }
        for ((from, to), link) in theirs.open_and_closed_links() {
            graph.set_link(self.id(from), self.id(to), Some(link));
        }
        graph.without_history()
    }
}
