//! Joining two graphs that both grew from a third.

use std::collections::{BTreeMap, BTreeSet};

use super::{Graph, Waypoint, WaypointId};

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Ours,
    Theirs,
}

pub struct Merged {
    /// A link may have had an end moved by the other side, and then needs a new proof.
    pub graph: Graph,
    /// Whether both sides changed the same waypoint or link, each in its own way.
    pub has_conflicts: bool,
}

/// Gives a graph with the changes of both sides. Where they clash, the `winner` has its way.
///
/// Equal ids have to mean the same waypoint, which a [`Renumbering`] sees to.
pub fn merge(base: &Graph, ours: &Graph, theirs: &Graph, winner: Side) -> Merged {
    let (first, second) = if winner == Side::Ours { (ours, theirs) } else { (theirs, ours) };
    let mut graph = first.without_history();
    graph.retire_ids_through(second.last_id());
    let mut has_conflicts = clash(&base.props, &first.props, &second.props);
    graph.props = choose(&base.props, &first.props, &second.props).clone();

    let changes = base.differences(second);
    for &id in &changes.waypoints {
        has_conflicts |= clash(&base.get(id), &first.get(id), &second.get(id));
        match merge_waypoint(base.get(id), first.get(id), second.get(id)) {
            Some(waypoint) => graph.put(waypoint),
            None if graph.get(id).is_some() => graph.remove(id),
            None => {}
        }
    }
    // Moving or removing a waypoint has dropped its links, so the first side's are gone through too.
    let pairs = first.open_and_closed_links().map(|(pair, _)| pair).chain(changes.links);
    for (from, to) in pairs.collect::<BTreeSet<_>>() {
        let [old, a, b] = [base, first, second].map(|side| side.placed_link((from, to)));
        let link = choose(old, a, b);
        has_conflicts |= clash(&old, &a, &b);
        if graph.get(from).is_some() && graph.get(to).is_some() {
            graph.set_link(from, to, link.map(|(link, _)| link));
        } else {
            has_conflicts |= link.is_some() && link != old;
        }
    }
    Merged { graph: graph.without_history(), has_conflicts }
}

/// The side that changed something has its way, or the first if both did.
fn choose<T: PartialEq>(base: T, first: T, second: T) -> T {
    if first == base { second } else { first }
}

fn clash<T: PartialEq>(base: &T, first: &T, second: &T) -> bool {
    first != base && second != base && first != second
}

/// A waypoint that both sides have in the same spot keeps what each has put on it.
fn merge_waypoint(
    base: Option<&Waypoint>,
    first: Option<&Waypoint>,
    second: Option<&Waypoint>,
) -> Option<Waypoint> {
    let Some((first, second)) = first.zip(second).filter(|(first, second)| first.pos == second.pos) else {
        return choose(base, first, second).cloned();
    };
    let bare = Waypoint::new(first.id, first.pos);
    let base = base.unwrap_or(&bare);
    Some(Waypoint {
        by_hand: choose(base.by_hand, first.by_hand, second.by_hand),
        tags: merge_sets(&base.tags, &first.tags, &second.tags),
        unlinked: merge_sets(&base.unlinked, &first.unlinked, &second.unlinked),
        props: choose(&base.props, &first.props, &second.props).clone(),
        ..bare
    })
}

fn merge_sets<T: Ord + Clone>(base: &BTreeSet<T>, first: &BTreeSet<T>, second: &BTreeSet<T>) -> BTreeSet<T> {
    let stays = |item: &&T| choose(base.contains(item), first.contains(item), second.contains(item));
    first.union(second).filter(stays).cloned().collect()
}

/// The ids that we give to their waypoints, where both sides have given out the same one.
#[derive(Clone, Default)]
pub struct Renumbering(BTreeMap<WaypointId, WaypointId>);

impl Renumbering {
    /// Finds free ids for those of theirs that are above `last_shared`, and that we have used too.
    pub fn extend(&mut self, last_shared: u32, ours: &Graph, theirs: &Graph) {
        let is_same = |id| ours.get(id).is_some_and(|waypoint| waypoint.pos == theirs.pos(id));
        let is_taken = |&id: &WaypointId| last_shared < id.0 && id.0 <= ours.last_id() && !is_same(id);
        let free = (ours.last_id().max(theirs.last_id()) + 1..).map(WaypointId);
        self.0.extend(theirs.ids().into_iter().filter(is_taken).zip(free));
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
