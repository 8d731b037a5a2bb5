//! Adding waypoints along a way that the graph lacks: a walk over the navmesh, or a crossing such as a jump.

use rayon::prelude::*;

use super::bridge::find_or_add_waypoint;
use super::edit::{self, Deletions, EditError};
use super::linking::link_added_since;
use crate::body::{Leg, Move, prove, prove_leg, prove_straight, total_length};
use crate::geometry::Vec3;
use crate::nav::Nav;
use crate::nav::mesh::MeshOptions;
use crate::nav::navcells::RouteEnd;
use crate::waypoints::{Cost, End, Link, LinkOrigin, Pair, RouteFilter, Router, RouterOptions, WaypointId};
use crate::world::ClassNav;

/// In body widths: how far away a waypoint may be that is used in place of a new one, and how much
/// longer it may make the way.
const REUSE_RADIUS: f64 = 4.0;
const REUSE_SLACK: f64 = 0.75;
/// How often a walk that fails its proof may be split in half.
const MAX_SPLITS: u32 = 2;
/// Cutting corners makes a chain at most this many times as quick. It does not make up for a lack of links.
const MAX_CUT_GAIN: f64 = 1.25;
/// A leg longer than this share of the class's sight is split, so that each waypoint sees the next.
const MAX_LEG_SHARE: f64 = 0.8;

/// Makes sure of a route each way that takes at most `detour` times as long as the shortest walk.
pub fn pave(
    class_nav: &mut ClassNav,
    [a, b]: [End; 2],
    detour: f64,
    max_length: f64,
    deletions: Deletions,
) -> Result<(), EditError> {
    let router = class_nav.router();
    let class = router.class();
    let position = |end| router.end_position(end, RouteEnd::Start).map_err(|_| EditError::NoWalk);
    let (start, goal) = (position(a)?, position(b)?);
    let max_seconds = |length: f64| (length + 2.0 * REUSE_SLACK * class.size()) * detour / class.speed;
    let is_as_good_as_straight = match (a, b) {
        (End::Waypoint(a), End::Waypoint(b)) => {
            let limit = Cost::from_seconds(max_seconds(start.distance(goal)));
            router.connects((a, b), &RouteFilter::default(), limit)
                && router.connects((b, a), &RouteFilter::default(), limit)
        }
        (End::Position(_), End::Position(_)) => router.nav.mesh.can_walk(start, goal),
        _ => false,
    };
    if is_as_good_as_straight {
        return Ok(());
    }
    let mesh = &router.nav.mesh;
    let path = mesh.path(start, goal, &MeshOptions::WALKS).map_err(|_| EditError::NoWalk)?;
    if path.length() > max_length {
        return Err(EditError::WalkTooLong { length: path.length() });
    }
    let legs = mesh.with_room_at_corners(path.legs);
    let seconds = max_seconds(total_length(&legs));
    if !(has_route_within(router, a, b, seconds) && has_route_within(router, b, a, seconds)) {
        add_along(class_nav, &legs, start, [a.waypoint(), b.waypoint()], deletions);
    }
    Ok(())
}

/// Links the two ends of a crossing, by waypoints that are near them or else by new ones.
pub fn cross(class_nav: &mut ClassNav, from: Vec3, to: Vec3, deletions: Deletions) -> Result<(), EditError> {
    let ClassNav { nav, graph, .. } = &*class_nav;
    let physics = nav.physics();
    let exact = [edit::snap(physics, from)?, edit::snap(physics, to)?];
    let exact_proof = prove(physics, exact[0], exact[1]).map_err(|_| EditError::CannotCross)?;
    // Each end tries a waypoint that is already near it, and then a new one.
    let [starts, ends] = exact.map(|site| {
        let mut nearby = graph.within(site, REUSE_RADIUS / 2.0 * physics.class.size());
        let known = nearby.find(|&(_, pos)| pos == site || nav.mesh.can_walk(site, pos));
        let new = deletions.allow(class_nav, site).then_some((None, site));
        known.map(|(id, pos)| (Some(id), pos)).into_iter().chain(new).collect::<Vec<_>>()
    });
    let prove_between = |from, to| match exact_proof.movement {
        _ if [from, to] == exact => Some(exact_proof),
        _ if from == to => None,
        movement if movement.is_on_foot() => prove_straight(physics, from, to).ok(),
        movement => prove_leg(physics, Leg { from, to, movement }).ok(),
    };
    let mut pairs = starts.iter().flat_map(|&start| ends.iter().map(move |&end| [start, end]));
    let Some((pair, proof)) = pairs.find_map(|pair| Some((pair, prove_between(pair[0].1, pair[1].1)?)))
    else {
        return Err(EditError::CannotCross);
    };
    let last_id = class_nav.graph.last_id();
    let by_hand = false;
    let [a, b] = pair.map(|(id, pos)| id.unwrap_or_else(|| edit::add_on_floor(class_nav, pos, by_hand)));
    let graph = &mut class_nav.graph;
    if graph.may_auto_link(a, b) && a != b {
        graph.set_link(a, b, Some(Link::proved(proof, LinkOrigin::Found)));
    }
    link_added_since(class_nav, last_id);
    Ok(())
}

fn has_route_within(router: Router, from: End, to: End, seconds: f64) -> bool {
    if let (End::Waypoint(from), End::Waypoint(to)) = (from, to) {
        let connects =
            |seconds| router.connects((from, to), &RouteFilter::default(), Cost::from_seconds(seconds));
        if connects(seconds) {
            return true;
        }
        if !connects(MAX_CUT_GAIN * seconds) {
            return false;
        }
    }
    let options = RouterOptions { cut: Some(true), seen_ends_only: true, ..RouterOptions::default() };
    router.route(from, to, &options).is_ok_and(|route| route.seconds() <= seconds)
}

/// Puts a waypoint at each corner that a walk along `legs` needs, and links them from `first` to `last`.
fn add_along(
    class_nav: &mut ClassNav,
    legs: &[Leg],
    start: Vec3,
    [first, last]: [Option<WaypointId>; 2],
    deletions: Deletions,
) {
    let mut corners = Vec::new();
    for leg in legs {
        let parts = (leg.length() / (MAX_LEG_SHARE * class_nav.class().sight)).ceil().max(1.0);
        for part in 1..parts as u32 {
            let on_line = leg.from.lerp(leg.to, f64::from(part) / parts);
            corners.push(class_nav.nav.mesh.walk_towards(leg.from, on_line));
        }
        corners.push(leg.to);
    }
    let last_id = class_nav.graph.last_id();
    let mut previous = first;
    let mut here = start;
    for &[corner, next] in corners.array_windows() {
        if !is_in_reach(&class_nav.nav, here, next)
            && let Some(id) = waypoint_for_corner(class_nav, [here, corner, next], deletions)
        {
            if let Some(previous) = previous {
                link_both_ways(class_nav, previous, id, MAX_SPLITS, deletions);
            }
            previous = Some(id);
            here = class_nav.graph.pos(id);
        }
    }
    if let (Some(previous), Some(last)) = (previous, last) {
        link_both_ways(class_nav, previous, last, MAX_SPLITS, deletions);
    }
    link_added_since(class_nav, last_id);
}

fn is_in_reach(nav: &Nav, from: Vec3, to: Vec3) -> bool {
    from.distance(to) <= nav.class().sight && nav.mesh.can_walk(from, to)
}

/// The waypoint by which the way from `here` to `next` goes round a corner: one that is near the corner,
/// or else a new one that is clear of the wall, or else a new one on the corner itself.
fn waypoint_for_corner(
    class_nav: &mut ClassNav,
    [here, corner, next]: [Vec3; 3],
    deletions: Deletions,
) -> Option<WaypointId> {
    let nav = &class_nav.nav;
    let size = nav.class().size();
    let max_length = here.distance(corner) + corner.distance(next) + REUSE_SLACK * size;
    let joins_both = |pos: Vec3| is_in_reach(nav, here, pos) && is_in_reach(nav, pos, next);
    let nearby = class_nav.graph.within(corner, REUSE_RADIUS * size).find(|&(_, pos)| {
        let is_on_corner = pos.distance(corner) < size / 8.0;
        pos != here
            && (is_on_corner || here.distance(pos) + pos.distance(next) <= max_length && joins_both(pos))
    });
    if let Some((id, _)) = nearby {
        return Some(id);
    }
    let clear_of_wall = nav.physics().away_from_walls(corner, nav.class().width / 2.0);
    let pos = if joins_both(clear_of_wall) { clear_of_wall } else { corner };
    let by_hand = false;
    edit::add(class_nav, pos, by_hand, deletions).ok()
}

/// Where a direction fails its proof, adds a waypoint half way and links each half.
fn link_both_ways(
    class_nav: &mut ClassNav,
    a: WaypointId,
    b: WaypointId,
    splits_left: u32,
    deletions: Deletions,
) {
    let ClassNav { nav, graph, .. } = &mut *class_nav;
    let physics = nav.physics();
    let prove_pair = |(from, to): Pair| {
        let leg = Leg { from: graph.pos(from), to: graph.pos(to), movement: Move::Walk };
        ((from, to), prove_leg(physics, leg).or_else(|_| prove_straight(physics, leg.from, leg.to)))
    };
    let wanted =
        [(a, b), (b, a)].into_par_iter().filter(|&(from, to)| a != b && graph.may_auto_link(from, to));
    let proofs: Vec<_> = wanted.map(prove_pair).collect();
    let is_whole = proofs.iter().all(|(_, proof)| proof.is_ok());
    for ((from, to), proof) in proofs {
        if let Ok(proof) = proof {
            graph.set_link(from, to, Some(Link::proved(proof, LinkOrigin::Found)));
        }
    }
    let (start, end) = (graph.pos(a), graph.pos(b));
    let size = physics.class.size();
    if is_whole || splits_left == 0 || start.distance(end) <= size {
        return;
    }
    let half_way = physics.away_from_walls(nav.mesh.walk_towards(start, start.midpoint(end)), size / 2.0);
    if let Some(id) = find_or_add_waypoint(class_nav, half_way, size / 4.0, deletions)
        && id != a
        && id != b
    {
        link_both_ways(class_nav, a, id, splits_left - 1, deletions);
        link_both_ways(class_nav, id, b, splits_left - 1, deletions);
    }
}
