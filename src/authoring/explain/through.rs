//! Why a route by the waypoints does not pass a point. The floor's own way through the point is set
//! beside the graph's: either the body is stopped there, or the graph lacks that way, or it takes longer.

use super::floor::{floor_seconds, way_over_high_ledge};
use crate::body::{Blocked, Leg, Physics, StandError};
use crate::geometry::{Vec3, nearest_on_segment, offset_up, round_for_display};
use crate::nav::Nav;
use crate::nav::mesh::LinkKinds;
use crate::nav::navcells::{Navcells, RouteEnd};
use crate::waypoints::{End, Route, Router, RouterOptions};

/// In body widths: how near a route must come to pass a point, and how far from the point a ledge may be blamed.
const PASSING_RADIUS: f64 = 2.5;
const LEDGE_RADIUS: f64 = 12.0;
/// The graph is said to lack a way when it takes this many times as long as the floor does.
const MAX_STRETCH: f64 = 1.3;
/// Seconds allowed on top of that: for going round a ledge, for the links past the point, and for the whole way.
const LEDGE_SLACK: f64 = 1.0;
const LINK_SLACK: f64 = 0.2;
const WAY_SLACK: f64 = 0.5;
/// Times that differ by less than this many seconds read alike.
const SAME_TIME: f64 = 0.005;

/// The two routes that meet at the point.
struct WayThrough {
    seconds: f64,
    /// Whether links pass the point. If not, only the two routes' joins do.
    is_linked: bool,
}

/// `route` is the route that was found between the ends, if any. Gives `None` if an end is not on a floor.
pub fn why_not_through(
    router: Router,
    [from, to]: [End; 2],
    route: Option<&Route>,
    options: &RouterOptions,
    given: Vec3,
) -> Option<String> {
    let physics = router.physics();
    let start = router.end_position(from, RouteEnd::Start).ok()?;
    let goal = router.end_position(to, RouteEnd::Goal).ok()?;
    let name = physics.level.frame.format_position(given);
    let point = match stand_at_or_above(physics, given) {
        Ok(point) => point,
        Err(error) => return Some(format!("Why not through {name}? It {}.", error.describe(physics))),
    };
    if let Some(distance) = route.and_then(|route| passing_distance(&router.nav.navcells, route, point)) {
        return Some(format!("The route does pass {name}, within {}.", round_for_display(distance)));
    }
    let answer = match seconds_through(router.nav, start, point, goal) {
        Ok(seconds) => compare_with_floor(router, [from, to], point, route, options, seconds),
        Err(Some(blocked)) => {
            let cause = blocked.describe(physics);
            format!("The body is stopped on that way: {cause}.")
        }
        // A link may have been forced, or be a script's own.
        Err(None) => match way_through(router, [from, to], point, options) {
            Some(way) => compare_time(route, "Going that way takes", way.seconds),
            None => "The body cannot get there from the start, or on from there to the goal.".into(),
        },
    };
    Some(format!("Why not through {name}? {answer}"))
}

/// A point on stairs is easily given too low, so up to a body's height above it is tried too.
pub fn stand_at_or_above(physics: &Physics, pos: Vec3) -> Result<Vec3, StandError> {
    physics.stand(pos).or_else(|error| {
        let mut lifts = (1..=4).map(|quarters| f64::from(quarters) * physics.class.height / 4.0);
        lifts.find_map(|lift| physics.stand(offset_up(pos, lift)).ok()).ok_or(error)
    })
}

/// How near a route comes to a point, if it passes the point.
pub fn passing_distance(navcells: &Navcells, route: &Route, point: Vec3) -> Option<f64> {
    let nearest_on = |leg: Leg| navcells.walk_towards(leg.from, nearest_on_segment(leg.from, leg.to, point));
    let radius = PASSING_RADIUS * navcells.physics.class.size();
    (route.stages.iter())
        .flat_map(|stage| [nearest_on(stage.leg), stage.leg.to])
        .filter(|&pos| pos.distance(point) <= radius && navcells.can_walk(pos, point))
        .map(|pos| pos.distance(point))
        .reduce(f64::min)
}

/// The time over the floor by way of `point`. The error is the ledge that bars that way, if one does.
fn seconds_through(nav: &Nav, start: Vec3, point: Vec3, goal: Vec3) -> Result<f64, Option<Blocked>> {
    let mut total = 0.0;
    for ends @ [from, to] in [[start, point], [point, goal]] {
        let climbing = way_over_high_ledge(nav, ends, point, LEDGE_RADIUS * nav.class().size());
        // A ledge that is easily walked round is not to blame.
        let max_seconds = climbing.map_or(f64::INFINITY, |(seconds, _)| MAX_STRETCH * seconds + LEDGE_SLACK);
        match floor_seconds(nav, from, to, LinkKinds::ALL) {
            Some(seconds) if seconds <= max_seconds => total += seconds,
            _ => return Err(climbing.map(|(_, ledge)| ledge)),
        }
    }
    Ok(total)
}

fn way_through(
    router: Router,
    [from, to]: [End; 2],
    point: Vec3,
    options: &RouterOptions,
) -> Option<WayThrough> {
    let first = router.route(from, End::Position(point), options).ok()?;
    let second = router.route(End::Position(point), to, options).ok()?;
    let pos = second.start;
    let mut is_linked = false;
    if let (Some(&before), Some(&after)) = (first.ids.last(), second.ids.first()) {
        let length = router.graph.pos(before).distance(pos) + pos.distance(router.graph.pos(after));
        let max_seconds = MAX_STRETCH * (length / router.class().speed) + LINK_SLACK;
        let links = router.route(End::Waypoint(before), End::Waypoint(after), options);
        is_linked = links.is_ok_and(|links| links.seconds() <= max_seconds)
            && !first.unseen_ends.contains(&pos)
            && !second.unseen_ends.contains(&pos);
    }
    Some(WayThrough { seconds: first.seconds() + second.seconds(), is_linked })
}

/// The answer for a point that the floor leads through in `floor_seconds`.
fn compare_with_floor(
    router: Router,
    ends: [End; 2],
    point: Vec3,
    route: Option<&Route>,
    options: &RouterOptions,
    floor_seconds: f64,
) -> String {
    let good_way = |options| {
        way_through(router, ends, point, options)
            .filter(|way| way.is_linked && way.seconds <= MAX_STRETCH * floor_seconds + WAY_SLACK)
    };
    if let Some(way) = good_way(options) {
        let is_quicker = route.is_some_and(|route| way.seconds < route.seconds() - SAME_TIME);
        let cause =
            if is_quicker { " But a route turns only at waypoints, and none is just there." } else { "" };
        return compare_time(route, "Going that way takes", way.seconds) + cause;
    }
    if !options.avoid.is_empty() && good_way(&RouterOptions::default()).is_some() {
        return "That way uses something that is to be avoided.".into();
    }
    let lack = match router.graph.nearest_first(point).next() {
        Some((id, pos)) if pos.distance(point) <= PASSING_RADIUS * router.class().size() => {
            format!("Waypoint {id} is there, but the graph has no waypoints or links that carry that way on.")
        }
        Some((id, pos)) => {
            let distance = round_for_display(pos.distance(point));
            format!("There are no waypoints on that way: the nearest, {id}, is {distance} away.")
        }
        None => "There are no waypoints at all.".into(),
    };
    format!("{lack} {}", compare_time(route, "With them it would take about", floor_seconds))
}

/// A sentence that gives a time, and sets it beside the route's own.
fn compare_time(route: Option<&Route>, opening: &str, seconds: f64) -> String {
    let verdict = match route.map(|route| seconds - route.seconds()) {
        Some(extra) if extra > SAME_TIME => format!(", which is {} s longer", round_for_display(extra)),
        Some(extra) if extra < -SAME_TIME => format!(", which saves {} s", round_for_display(-extra)),
        Some(_) => ", just as the route does".into(),
        None => String::new(),
    };
    format!("{opening} {} s{verdict}.", round_for_display(seconds))
}
