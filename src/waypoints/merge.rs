//! Joining two graphs that both grew from a third.

use std::collections::BTreeSet;

use super::graph::{Graph, Waypoint};

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Ours,
    Theirs,
}

pub struct Merged {
    /// A link may have had an end moved by the other side, and then needs a new proof.
    pub graph: Graph,
    /// Whether both sides changed the same waypoint or link.
    pub has_overlap: bool,
    /// Whether any change of the loser's had to give way.
    pub has_losses: bool,
}

/// Gives a graph with the changes of both sides. Where they clash, the `winner` has its way.
///
/// Equal ids have to mean the same waypoint, which a [`super::Renumbering`] sees to.
pub fn merge(base: &Graph, ours: &Graph, theirs: &Graph, winner: Side) -> Merged {
    let (first, second) = if winner == Side::Ours { (ours, theirs) } else { (theirs, ours) };
    let mut graph = first.without_history();
    graph.retire_ids_through(second.last_id());
    let changes = base.differences(second);
    if (was_made_anew(base, first) || was_made_anew(base, second)) && !base.differences(first).is_empty() {
        let has_losses = !changes.is_empty() && !second.is_empty() && !first.differences(second).is_empty();
        return Merged { graph, has_overlap: has_losses, has_losses };
    }
    let mut has_losses = clash(&base.props, &first.props, &second.props);
    let mut has_overlap = false;
    graph.props = choose(&base.props, &first.props, &second.props).clone();

    for &id in &changes.waypoints {
        let [old, a, b] = [base, first, second].map(|side| side.get(id));
        let (waypoint, is_loss) = merge_waypoint(old, a, b);
        has_overlap |= clash(&old, &a, &b);
        has_losses |= is_loss;
        match waypoint {
            Some(waypoint) => graph.put(waypoint),
            None if graph.get(id).is_some() => graph.remove(id),
            None => {}
        }
    }
    // Moving or removing a waypoint has dropped its links, so the first side's are gone through too.
    let pairs = first.open_and_closed_links().map(|(pair, _)| pair).chain(changes.links);
    for (from, to) in pairs.collect::<BTreeSet<_>>() {
        let placed = [base, first, second].map(|side| side.link_with_ends((from, to)));
        // Making or removing a link counts for more than a new proof of it.
        let [old, a, b] = placed.map(|link| link.map(|(link, _)| link.origin));
        let link = match (a == b, a == old) {
            (true, _) => choose(placed[0], placed[1], placed[2]),
            (false, true) => placed[2],
            (false, false) => placed[1],
        };
        has_overlap |= clash(&placed[0], &placed[1], &placed[2]);
        has_losses |= clash(&old, &a, &b);
        if old.is_none() && a.is_some() {
            // The winner's new link needs its ends, though the loser has removed one.
            for end in [from, to].into_iter().filter_map(|id| first.get(id)) {
                if graph.get(end.id).is_none() {
                    graph.put(end.clone());
                    has_losses = true;
                }
            }
        }
        if graph.get(from).is_some() && graph.get(to).is_some() {
            graph.set_link(from, to, link.map(|(link, _)| link));
        } else {
            has_losses |= link.is_some() && old.is_none();
        }
    }
    Merged { graph: graph.without_history(), has_overlap: has_overlap || has_losses, has_losses }
}

/// A graph that was started afresh uses the old ids for other waypoints, so it cannot be merged by id.
fn was_made_anew(base: &Graph, graph: &Graph) -> bool {
    let positions = base.waypoints().filter_map(|old| Some((old.pos, graph.get(old.id)?.pos)));
    let (unmoved, moved): (Vec<_>, Vec<_>) = positions.partition(|(old, new)| old == new);
    base.len() > 1 && unmoved.len() < moved.len().max(1)
}

/// The side that changed something has its way, or the first if both did.
fn choose<T: PartialEq>(base: T, first: T, second: T) -> T {
    if first == base { second } else { first }
}

fn clash<T: PartialEq>(base: &T, first: &T, second: &T) -> bool {
    first != base && second != base && first != second
}

/// Field by field, if both sides have it. Also says whether a change of the second's is lost.
fn merge_waypoint(
    base: Option<&Waypoint>,
    first: Option<&Waypoint>,
    second: Option<&Waypoint>,
) -> (Option<Waypoint>, bool) {
    let (Some(first), Some(second)) = (first, second) else {
        return (choose(base, first, second).cloned(), clash(&base, &first, &second));
    };
    let bare = Waypoint::new(first.id, first.pos);
    let base = base.unwrap_or(&bare);
    let merged = Waypoint {
        id: first.id,
        pos: choose(base.pos, first.pos, second.pos),
        by_hand: choose(base.by_hand, first.by_hand, second.by_hand),
        tags: merge_sets(&base.tags, &first.tags, &second.tags),
        unlinked: merge_sets(&base.unlinked, &first.unlinked, &second.unlinked),
        props: choose(&base.props, &first.props, &second.props).clone(),
    };
    (
        Some(merged),
        clash(&base.pos, &first.pos, &second.pos) || clash(&base.props, &first.props, &second.props),
    )
}

fn merge_sets<T: Ord + Clone>(base: &BTreeSet<T>, first: &BTreeSet<T>, second: &BTreeSet<T>) -> BTreeSet<T> {
    let stays = |item: &&T| choose(base.contains(item), first.contains(item), second.contains(item));
    first.union(second).filter(stays).cloned().collect()
}
