//! A three-way merge of two graphs that grew from the same base.

use std::collections::BTreeSet;

use super::graph::Graph;
use super::waypoint::Waypoint;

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

/// Gives a graph with the changes of both sides. Where they conflict, `winning_side` is followed.
///
/// Equal ids have to mean the same waypoint, which a [`super::Renumbering`] sees to.
pub fn merge(base: &Graph, ours: &Graph, theirs: &Graph, winning_side: Side) -> Merged {
    let (winner, loser) = if winning_side == Side::Ours { (ours, theirs) } else { (theirs, ours) };
    let mut graph = winner.without_history();
    graph.retire_ids_through(loser.last_id());
    let changes = base.diff(loser);
    if (was_regenerated(base, winner) || was_regenerated(base, loser)) && !base.diff(winner).is_empty() {
        let has_losses = !changes.is_empty() && !loser.is_empty() && !winner.diff(loser).is_empty();
        return Merged { graph, has_overlap: has_losses, has_losses };
    }
    let mut has_losses = conflicts(&base.props, &winner.props, &loser.props);
    let mut has_overlap = false;
    graph.props = choose(&base.props, &winner.props, &loser.props).clone();

    for &spot in &changes.deleted {
        graph.set_deleted(spot, loser.deleted().contains(&spot));
    }
    for &id in &changes.waypoints {
        let [old, winners, losers] = [base, winner, loser].map(|side| side.get(id));
        let (waypoint, is_loss) = merge_waypoint(old, winners, losers);
        has_overlap |= conflicts(&old, &winners, &losers);
        has_losses |= is_loss;
        graph.set_waypoint(id, waypoint);
    }
    // Moving or removing a waypoint has dropped its links, so the winner's links are merged too.
    let pairs = winner.open_and_closed_links().map(|(pair, _)| pair).chain(changes.links);
    for (from, to) in pairs.collect::<BTreeSet<_>>() {
        let [old, winners, losers] = [base, winner, loser].map(|side| side.link_with_ends((from, to)));
        // Making or removing a link counts for more than a new proof of it.
        let [old_origin, winners_origin, losers_origin] =
            [old, winners, losers].map(|link| link.map(|(link, _)| link.origin));
        let link = if winners_origin == losers_origin {
            choose(old, winners, losers)
        } else if winners_origin == old_origin {
            losers
        } else {
            winners
        };
        has_overlap |= conflicts(&old, &winners, &losers);
        has_losses |= conflicts(&old_origin, &winners_origin, &losers_origin);
        if old.is_none() && winners.is_some() {
            // The winner's new link needs its ends, though the loser has removed one.
            for end in [from, to].into_iter().filter_map(|id| winner.get(id)) {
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
fn was_regenerated(base: &Graph, graph: &Graph) -> bool {
    let positions = base.waypoints().filter_map(|old| Some((old.pos, graph.get(old.id)?.pos)));
    let (unmoved, moved): (Vec<_>, Vec<_>) = positions.partition(|(old, new)| old == new);
    base.len() > 1 && unmoved.len() < moved.len().max(1)
}

/// The value of the side that changed it, or the winner's if both did.
fn choose<T: PartialEq>(base: T, winner: T, loser: T) -> T {
    if winner == base { loser } else { winner }
}

fn conflicts<T: PartialEq>(base: &T, winner: &T, loser: &T) -> bool {
    winner != base && loser != base && winner != loser
}

/// Merges field by field, if both sides have the waypoint. Also says whether a change of the loser's is lost.
fn merge_waypoint(
    base: Option<&Waypoint>,
    winner: Option<&Waypoint>,
    loser: Option<&Waypoint>,
) -> (Option<Waypoint>, bool) {
    let (Some(winner), Some(loser)) = (winner, loser) else {
        return (choose(base, winner, loser).cloned(), conflicts(&base, &winner, &loser));
    };
    let bare = Waypoint::new(winner.id, winner.pos);
    let base = base.unwrap_or(&bare);
    let merged = Waypoint {
        id: winner.id,
        pos: choose(base.pos, winner.pos, loser.pos),
        by_hand: choose(base.by_hand, winner.by_hand, loser.by_hand),
        tags: merge_sets(&base.tags, &winner.tags, &loser.tags),
        unlinked: merge_sets(&base.unlinked, &winner.unlinked, &loser.unlinked),
        props: choose(&base.props, &winner.props, &loser.props).clone(),
    };
    let is_loss =
        conflicts(&base.pos, &winner.pos, &loser.pos) || conflicts(&base.props, &winner.props, &loser.props);
    (Some(merged), is_loss)
}

fn merge_sets<T: Ord + Clone>(base: &BTreeSet<T>, winner: &BTreeSet<T>, loser: &BTreeSet<T>) -> BTreeSet<T> {
    let stays = |item: &&T| choose(base.contains(item), winner.contains(item), loser.contains(item));
    winner.union(loser).filter(stays).cloned().collect()
}
