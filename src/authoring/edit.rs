//! Single edits of a graph, checked against the level.

use std::collections::BTreeSet;

use super::proofs::{self, BrokenLink, LinkError, Retest};
use crate::body::{Move, Physics, StandError, prove};
use crate::geometry::Vec3;
use crate::waypoints::{DeletedSpot, Graph, Link, LinkOrigin, Pair, UnknownWaypoint, Waypoint, WaypointId};
use crate::world::ClassNav;

/// In body widths, how far from a deleted waypoint no other is placed.
const DELETION_RADIUS: f64 = 3.0;

#[derive(Clone, Copy, Debug)]
pub enum EditError {
    Unknown(UnknownWaypoint),
    LinkToItself(WaypointId),
    CannotStand(Vec3, StandError),
    Unproved(BrokenLink),
    NothingToUndo,
    NothingToRedo,
    NoWayOverFloor(Pair),
    NoWalk,
    WalkTooLong { length: f64 },
    CannotCross,
    Deleted,
}

impl From<UnknownWaypoint> for EditError {
    fn from(unknown: UnknownWaypoint) -> Self {
        Self::Unknown(unknown)
    }
}

impl EditError {
    pub fn describe(self, physics: &Physics) -> String {
        match self {
            Self::Unknown(unknown) => unknown.to_string(),
            Self::LinkToItself(id) => format!("waypoint {id} cannot be linked to itself"),
            Self::CannotStand(pos, error) => error.message(pos, physics),
            Self::Unproved(link) => link.describe(physics),
            Self::NothingToUndo => "there is nothing to undo".into(),
            Self::NothingToRedo => "there is nothing to redo".into(),
            Self::NoWayOverFloor((from, to)) => {
                format!("no way over the floor leads from waypoint {from} to {to}")
            }
            Self::NoWalk => "no walk joins them".into(),
            Self::WalkTooLong { .. } => "the shortest walk is longer than the limit".into(),
            Self::CannotCross => "the body cannot get across".into(),
            Self::Deleted => "a waypoint was deleted there".into(),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct LinkOptions {
    pub one_way: bool,
    /// Makes the link even where the body cannot travel it.
    pub force: bool,
    pub by_hand: bool,
}

/// What an edit does where a waypoint was deleted by hand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Deletions {
    /// It places no waypoint there.
    Heed,
    /// It places one if it needs one, and the deletion is forgotten.
    TakeBack,
}

impl Deletions {
    pub fn allow(self, class_nav: &ClassNav, pos: Vec3) -> bool {
        self == Self::TakeBack || deleted_near(class_nav, pos).next().is_none()
    }
}

/// Puts a waypoint on the floor under `pos`. It has no links yet.
pub fn add(
    class_nav: &mut ClassNav,
    pos: Vec3,
    by_hand: bool,
    deletions: Deletions,
) -> Result<WaypointId, EditError> {
    let pos = snap(class_nav.physics(), pos)?;
    if !deletions.allow(class_nav, pos) {
        return Err(EditError::Deleted);
    }
    Ok(add_on_floor(class_nav, pos, by_hand))
}

/// Puts a waypoint at a position that is on the floor already, and takes back any deletion there.
pub fn add_on_floor(class_nav: &mut ClassNav, pos: Vec3, by_hand: bool) -> WaypointId {
    take_back_deletions(class_nav, pos);
    class_nav.graph.add(pos, by_hand)
}

fn take_back_deletions(class_nav: &mut ClassNav, pos: Vec3) {
    for spot in deleted_near(class_nav, pos).collect::<Vec<_>>() {
        class_nav.graph.set_deleted(spot, false);
    }
}

fn deleted_near(class_nav: &ClassNav, pos: Vec3) -> impl Iterator<Item = DeletedSpot> {
    let radius = DELETION_RADIUS * class_nav.class().size();
    class_nav.graph.deleted().iter().copied().filter(move |spot| {
        spot.pos().distance(pos) <= radius && class_nav.nav.navcells.unobstructed().can_walk(spot.pos(), pos)
    })
}

/// Puts deletions back, but for those near a waypoint that is newer than `last_id`. Gives how many those are.
pub fn restore_deletions(class_nav: &mut ClassNav, spots: &BTreeSet<DeletedSpot>, last_id: u32) -> usize {
    for &spot in spots {
        class_nav.graph.set_deleted(spot, true);
    }
    let added = class_nav.graph.waypoints().filter(|waypoint| waypoint.id.0 > last_id);
    for pos in added.map(|waypoint| waypoint.pos).collect::<Vec<_>>() {
        take_back_deletions(class_nav, pos);
    }
    spots.difference(class_nav.graph.deleted()).count()
}

/// Removes a waypoint for good: an edit that [heeds deletions](Deletions) puts none there again.
pub fn delete(graph: &mut Graph, id: WaypointId) -> Result<(), EditError> {
    graph.set_deleted(DeletedSpot::at(graph.waypoint(id)?.pos), true);
    graph.remove(id);
    Ok(())
}

/// Moves a waypoint and proves its links again. Gives the number of links that this has closed.
pub fn move_waypoint(class_nav: &mut ClassNav, id: WaypointId, pos: Vec3) -> Result<usize, EditError> {
    let ClassNav { nav, graph, .. } = class_nav;
    let pos = snap(nav.physics(), pos)?;
    // Moving a waypoint drops its links, so they are put back one by one.
    let links = graph.open_and_closed_links_touching(graph.waypoint(id)?.id);
    amend(graph, id, |waypoint| {
        waypoint.pos = pos;
        waypoint.by_hand = true;
    })?;
    let mut closed = 0;
    for (from, to, old) in links {
        let ends = [graph.pos(from), graph.pos(to)];
        let link = match (old.movement, old.origin) {
            (Move::Custom(_), _) => old,
            (_, LinkOrigin::Forced) => new_link(nav.physics(), graph, (from, to), LinkOrigin::Forced)?,
            _ => proofs::retested(nav.physics(), old, ends, Retest::Measure).0,
        };
        if link.is_closed && !old.is_closed {
            closed += 1;
        }
        graph.set_link(from, to, Some(link));
    }
    Ok(closed)
}

pub fn set_tag(graph: &mut Graph, id: WaypointId, tag: &str, is_present: bool) -> Result<(), EditError> {
    amend(graph, id, |waypoint| {
        if is_present {
            waypoint.tags.insert(tag.into());
        } else {
            waypoint.tags.remove(tag);
        }
    })
}

/// Links two waypoints in every direction that was asked for, or in none.
pub fn link(class_nav: &mut ClassNav, pair: Pair, options: LinkOptions) -> Result<(), EditError> {
    let ClassNav { nav, graph, .. } = class_nav;
    let origin = match options {
        LinkOptions { force: true, .. } => LinkOrigin::Forced,
        LinkOptions { by_hand: true, .. } => LinkOrigin::Hand,
        _ => LinkOrigin::Found,
    };
    let mut links = Vec::new();
    for direction in directions(graph, pair, options.one_way)? {
        links.push((direction, new_link(nav.physics(), graph, direction, origin)?));
    }
    for ((from, to), link) in links {
        if options.by_hand {
            amend(graph, from, |waypoint| waypoint.unlinked.remove(&to))?;
        }
        if options.by_hand || graph.may_auto_link(from, to) {
            graph.set_link(from, to, Some(link));
        }
    }
    Ok(())
}

/// Removes links for good: only [`link`] brings them back. Says whether there were any.
pub fn unlink(graph: &mut Graph, pair: Pair, one_way: bool) -> Result<bool, EditError> {
    let mut had_link = false;
    for (from, to) in directions(graph, pair, one_way)? {
        had_link |= graph.open_or_closed_link(from, to).is_some();
        graph.set_link(from, to, None);
        amend(graph, from, |waypoint| waypoint.unlinked.insert(to))?;
    }
    Ok(had_link)
}

pub fn undo(class_nav: &mut ClassNav) -> Result<(), EditError> {
    if step_history(class_nav, Graph::undo) { Ok(()) } else { Err(EditError::NothingToUndo) }
}

pub fn redo(class_nav: &mut ClassNav) -> Result<(), EditError> {
    if step_history(class_nav, Graph::redo) { Ok(()) } else { Err(EditError::NothingToRedo) }
}

/// Calls [`Graph::undo`] or [`Graph::redo`], and proves any link that comes back from an earlier level or class.
fn step_history(class_nav: &mut ClassNav, step: fn(&mut Graph) -> bool) -> bool {
    let before = class_nav.has_stale_history.then(|| class_nav.graph.without_history());
    let has_stepped = step(&mut class_nav.graph);
    if let Some(before) = before {
        proofs::prove_new(class_nav.nav.physics(), &mut class_nav.graph, &[&before]);
    }
    has_stepped
}

/// The one or two directions between two different waypoints that exist.
pub fn directions(graph: &Graph, (a, b): Pair, one_way: bool) -> Result<Vec<Pair>, EditError> {
    graph.waypoint(a)?;
    graph.waypoint(b)?;
    if a == b {
        return Err(EditError::LinkToItself(a));
    }
    Ok(if one_way { vec![(a, b)] } else { vec![(a, b), (b, a)] })
}

pub fn snap(physics: &Physics, pos: Vec3) -> Result<Vec3, EditError> {
    proofs::waypoint_position(physics, pos).map_err(|error| EditError::CannotStand(pos, error))
}

/// A forced link that fails its proof is taken for a walk.
fn new_link(physics: &Physics, graph: &Graph, pair: Pair, origin: LinkOrigin) -> Result<Link, EditError> {
    let (from, to) = (graph.pos(pair.0), graph.pos(pair.1));
    match prove(physics, from, to) {
        Ok(proof) => Ok(Link::proved(proof, origin)),
        Err(_) if origin == LinkOrigin::Forced => Ok(Link::walk(&physics.class, from, to, origin)),
        Err(blocked) => Err(EditError::Unproved(BrokenLink { pair, error: LinkError::Stopped(blocked) })),
    }
}

fn amend<T>(
    graph: &mut Graph,
    id: WaypointId,
    change: impl FnOnce(&mut Waypoint) -> T,
) -> Result<(), EditError> {
    let mut waypoint = graph.waypoint(id)?.clone();
    change(&mut waypoint);
    graph.put(waypoint);
    Ok(())
}
