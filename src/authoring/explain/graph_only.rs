//! Routes over a waypoint file with no level, so with nothing to join ends or cut corners by.

use super::route::{chain_text, describe_legs, summary};
use crate::body::Class;
use crate::geometry::{Vec3, round_for_display};
use crate::waypoints::{
    Cost, End, Graph, GraphSearch, Route, RouteFilter, Stage, UnknownWaypoint, WaypointId,
};

/// Seconds that may come of rounding each leg's cost.
const COST_ROUNDING: f64 = 1e-5;

#[derive(Debug, thiserror::Error)]
pub enum GraphRouteError {
    #[error("the graph is empty")]
    Empty,
    #[error(transparent)]
    Unknown(#[from] UnknownWaypoint),
    #[error("no chain of links leads from waypoint {0} to {1}")]
    NoChain(WaypointId, WaypointId),
}

/// A position is joined to its nearest waypoint.
pub fn route(graph: &Graph, class: &Class, from: End, to: End) -> Result<Route, GraphRouteError> {
    let (start, first) = join(graph, from)?;
    let (goal, last) = join(graph, to)?;
    let [entries, exits] = [first, last].map(|id| [(id, Cost(0))]);
    let chain =
        GraphSearch::default().run(graph, [&entries, &exits], &RouteFilter::default(), None, Cost::UNLIMITED);
    let ids = chain.ok_or(GraphRouteError::NoChain(first, last))?.ids;
    let walk = |from: Vec3, to: Vec3| (from != to).then(|| Stage::walk(class, from, to));
    let mut stages = Vec::new();
    stages.extend(walk(start, graph.pos(first)));
    stages.extend(Stage::along_links(graph, &ids));
    stages.extend(walk(graph.pos(last), goal));
    Ok(Route { start, stages, ids, unseen_ends: Vec::new(), toll: 0.0 })
}

pub fn describe(graph: &Graph, route: &Route) -> Vec<String> {
    let note = format!(
        "With no level, each end joins its nearest waypoint, and no link is proved. The cheapest chain is {}.",
        chain_text(route)
    );
    [summary(route, None), note].into_iter().chain(describe_legs(graph, route, None)).collect()
}

pub fn why_not_through(graph: &Graph, class: &Class, [from, through, to]: [End; 3]) -> String {
    let seconds = |from, to| route(graph, class, from, to).map(|route| route.seconds());
    let extra_seconds = join(graph, through).and_then(|(_, id)| {
        let through = End::Waypoint(id);
        Ok((id, seconds(from, through)? + seconds(through, to)? - seconds(from, to)?))
    });
    match extra_seconds {
        Ok((id, extra)) if extra < COST_ROUNDING => format!("Going through waypoint {id} takes no longer."),
        Ok((id, extra)) => {
            format!("Going through waypoint {id} takes {} s longer.", round_for_display(extra))
        }
        Err(error) => format!("It cannot go that way: {error}."),
    }
}

/// An end's position, and the waypoint that it joins.
fn join(graph: &Graph, end: End) -> Result<(Vec3, WaypointId), GraphRouteError> {
    match end {
        End::Waypoint(id) => Ok((graph.waypoint(id)?.pos, id)),
        End::Position(pos) => Ok((pos, graph.nearest_first(pos).next().ok_or(GraphRouteError::Empty)?.0)),
    }
}
