//! A route by the waypoints, or the lack of one, in words.

use super::floor::{floor_seconds, way_over_high_ledge};
use crate::body::{Move, Physics, total_length};
use crate::geometry::{Frame, round_for_display};
use crate::nav::mesh::{LinkKinds, NavMesh};
use crate::nav::navcells::RouteEnd;
use crate::waypoints::{
    End, Graph, Route, RouteError, RouteFilter, Router, Stage, WaypointId, describe_gap, describe_no_route,
    why_not_joined,
};

/// At each end, how many waypoints that are nearer than the chosen one are accounted for.
const MAX_PASSED_OVER: usize = 3;
/// In body widths, how far from a goal a ledge is looked for that keeps the body from it.
const LEDGE_RADIUS: f64 = 100.0;

/// A route's cost, its ends and its legs, a line at a time.
pub fn describe(router: Router, route: &Route, from: End, to: End) -> Vec<String> {
    let graph = router.graph;
    let mut lines = vec![summary(route, Some(&router.nav.mesh))];
    // A bot finishes a jump even if its route's waypoints are removed meanwhile.
    if route.ids.iter().any(|&id| graph.get(id).is_none()) {
        return lines;
    }
    if let (Some(&first), Some(&last)) = (route.ids.first(), route.ids.last()) {
        lines.extend(describe_end(router, route, from, RouteEnd::Start, first));
        lines.extend(describe_end(router, route, to, RouteEnd::Goal, last));
        lines.push(format!("The cheapest chain of links is {}.", chain_text(route)));
    }
    let points = route.points();
    let skipped: Vec<_> =
        route.ids.iter().filter(|&&id| !points.contains(&graph.pos(id))).map(|id| id.to_string()).collect();
    if matches!(route.stages[..], [only] if only.link.is_none() && only.leg.movement == Move::Walk) {
        lines.push("The goal is a straight walk from the start, so no waypoint is needed.".into());
    } else if !skipped.is_empty() {
        lines.push(format!("The body can cut the corner at {}.", skipped.join(", ")));
    }
    lines.extend(describe_legs(graph, route, Some(router.physics())));
    lines
}

/// Why there is no route; and, if the links are at fault, whether the floor leads there. A `barrier` that is to blame is told in place of that.
pub fn describe_failure(
    router: Router,
    error: &RouteError,
    from: End,
    to: End,
    avoid: &RouteFilter,
    barrier: Option<String>,
) -> Vec<String> {
    let mut lines = vec![format!("No route: {}.", describe_no_route(router, error, avoid))];
    if matches!(error, RouteError::CutOff(..) | RouteError::Gap { .. })
        && let Ok(start) = router.end_position(from, RouteEnd::Start)
        && let Ok(goal) = router.end_position(to, RouteEnd::Goal)
    {
        if let Some(barrier) = barrier {
            lines.push(barrier);
            return lines;
        }
        let seconds = floor_seconds(router.nav, start, goal, LinkKinds::ALL);
        if let (RouteError::Gap { entries, exits, .. }, None) = (error, seconds) {
            lines.push(format!("In the graph, {}.", describe_gap(router, entries, exits)));
        }
        let radius = LEDGE_RADIUS * router.class().size();
        lines.push(if let Some(seconds) = seconds {
            format!("The floor does lead there, in about {} s.", round_for_display(seconds))
        } else if let Some((_, blocked)) = way_over_high_ledge(router.nav, [start, goal], goal, radius) {
            let blocked = blocked.describe(router.physics());
            format!("The floor would lead there, but {blocked}.")
        } else {
            "No way over the floor was found either.".into()
        });
    }
    lines
}

/// With a `mesh`, the length is the ground's.
pub fn summary(route: &Route, mesh: Option<&NavMesh>) -> String {
    let legs = counted(route.stages.len(), "leg");
    let length =
        round_for_display(mesh.map_or(route.length(), |mesh| total_length(&route.legs_over_ground(mesh))));
    let seconds = round_for_display(route.price());
    format!("The route is {length} long and costs {seconds} s, in {legs}.")
}

pub fn chain_text(route: &Route) -> String {
    route.ids.iter().map(WaypointId::to_string).collect::<Vec<_>>().join(" > ")
}

/// With no `physics` there is no level, and positions are as the graph has them.
pub fn describe_legs(
    graph: &Graph,
    route: &Route,
    physics: Option<&Physics>,
) -> impl Iterator<Item = String> {
    let frame = physics.map_or(Frame::ZUp, |physics| physics.level.frame);
    (1..).zip(&route.stages).map(move |(number, stage)| {
        let waypoint = route.ids.iter().find(|&&id| graph.pos(id) == stage.leg.to);
        let name = waypoint.map(|id| format!("waypoint {id} at ")).unwrap_or_default();
        describe_leg(number, stage, name + &frame.format_position(stage.leg.to), physics)
    })
}

pub fn describe_leg(number: usize, stage: &Stage, destination: String, physics: Option<&Physics>) -> String {
    let seconds = round_for_display(stage.cost.seconds());
    let fixtures = physics.iter().flat_map(|physics| {
        physics
            .fixtures_on(&stage.leg)
            .into_iter()
            .map(|id| format!(", by {}", physics.level.fixtures.describe(id)))
    });
    format!(
        "  {number}. {} to {destination}, {seconds} s{}",
        stage.leg.movement.kind(),
        fixtures.collect::<String>()
    )
}

/// Why an end joins the `chosen` waypoint, and not a nearer one.
fn describe_end(
    router: Router,
    route: &Route,
    end: End,
    which_end: RouteEnd,
    chosen: WaypointId,
) -> Vec<String> {
    let (End::Position(given), Ok(pos)) = (end, router.end_position(end, which_end)) else {
        return Vec::new();
    };
    let choice = format!(
        "The {} {} joins the graph at waypoint {chosen}, {} away",
        which_end.name(),
        router.physics().level.frame.format_position(given),
        round_for_display(router.graph.pos(chosen).distance(pos))
    );
    let nearer: Vec<_> =
        router.graph.nearest_first(pos).take_while(|&(id, _)| id != chosen).take(MAX_PASSED_OVER).collect();
    let mut lines = vec![if route.unseen_ends.contains(&pos) {
        format!(
            "{choice}. No waypoint is in sight and a straight walk away, so the way to it was found over the floor."
        )
    } else if nearer.is_empty() {
        format!("{choice}: the nearest, in sight and a straight walk away.")
    } else {
        format!("{choice}: in sight and a straight walk away.")
    }];
    for (id, waypoint) in nearer {
        let reason =
            why_not_joined(router, pos, waypoint, which_end).unwrap_or("gives no cheaper route".into());
        let distance = round_for_display(waypoint.distance(pos));
        lines.push(format!("  Waypoint {id} is nearer, {distance} away, but {reason}."));
    }
    lines
}

/// A number and a noun that takes an `s`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
