//! Joining two graphs that both grew from a third.

use std::collections::{BTreeMap, BTreeSet};

use super::{Graph, Waypoint, WaypointId};

/// The side that changed something has its way, or ours if both did. Also says whether both did.
fn choose<T: PartialEq>(base: T, ours: T, theirs: T) -> (T, bool) {
    if ours == base {
        (theirs, false)
    } else {
        let clash = theirs != base && theirs != ours;
        (ours, clash)
    }
}

/// Gives a graph with the changes of both, and the number of their changes that had to give way.
pub fn merge(base: &Graph, ours: &Graph, theirs: &Graph) -> (Graph, usize) {
    let theirs = &renumbered(theirs, base, ours);
    let (mut merged, mut conflicts) = (Graph::default(), 0);
    merged.retire_ids_through(ours.last_id().max(theirs.last_id()));
    merged.props = choose(&base.props, &ours.props, &theirs.props).0.clone();
    let sides = [base, ours, theirs];
    for id in sides.iter().flat_map(|graph| graph.ids()).collect::<BTreeSet<_>>() {
        let (waypoint, clash) = choose(base.get(id), ours.get(id), theirs.get(id));
        waypoint.into_iter().for_each(|waypoint| merged.put(waypoint.clone()));
        conflicts += usize::from(clash);
    }
    for (from, to) in
        sides.iter().flat_map(|graph| graph.links()).map(|(from, to, _)| (from, to)).collect::<BTreeSet<_>>()
    {
        // A link is proved between two spots, and holds only while its ends are there.
        let spots = |graph: &Graph| Some((graph.get(from)?.pos, graph.get(to)?.pos));
        let [base, ours, theirs] = sides.map(|graph| graph.link(from, to).copied().zip(spots(graph)));
        let (link, clash) = choose(base, ours, theirs);
        let holds = link.filter(|&(_, ends)| spots(&merged) == Some(ends));
        conflicts += usize::from(clash || (link != base && link.is_some() && holds.is_none()));
        holds.into_iter().for_each(|(link, _)| merged.set_link(from, to, Some(link)));
    }
    (merged, conflicts)
}

/// Their graph, with new ids for those of its new waypoints whose ids we have given out meanwhile.
fn renumbered(theirs: &Graph, base: &Graph, ours: &Graph) -> Graph {
    let taken = |id: &WaypointId| {
        base.get(*id).is_none()
            && id.0 > base.last_id()
            && id.0 <= ours.last_id()
            && ours.get(*id) != theirs.get(*id)
    };
    let free = (ours.last_id().max(theirs.last_id()) + 1..).map(WaypointId);
    let changes: BTreeMap<_, _> = theirs.ids().into_iter().filter(taken).zip(free).collect();
    let new = |id: WaypointId| changes.get(&id).copied().unwrap_or(id);
    let mut graph = Graph::default();
    graph.props.clone_from(&theirs.props);
    graph.retire_ids_through(theirs.last_id());
    for waypoint in theirs.waypoints() {
        graph.put(Waypoint {
            id: new(waypoint.id),
            unlinked: waypoint.unlinked.iter().copied().map(new).collect(),
            ..waypoint.clone()
        });
    }
    theirs.links().for_each(|(from, to, link)| graph.set_link(new(from), new(to), Some(link)));
    graph
}
