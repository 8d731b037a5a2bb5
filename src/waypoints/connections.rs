//! Routes by way of a script's own links, for any means. Start at [`by_way_of_connections`].
//!
//! Such links are in no graph and on no navmesh. This is A* over their ends, in which the way from one end to the next is searched for
//! only when a straight line suggests that it may be of use.

use super::buttons::Hop;
use super::link::Cost;
use super::route::{Route, Stage};
use super::search::RouteFilter;
use crate::body::Leg;
use crate::geometry::{SortByNumber, Vec3, horizontal_distance};
use crate::nav::costs::Costs;
use crate::nav::mesh::Tiles;
use crate::nav::open_list::OpenList;

/// One route weighs so many connections, nearest first, in at most so many searches.
const MAX_WEIGHED: usize = 128;
const MAX_SEARCHES: usize = 256;

/// An id is never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ConnectionId(pub u64);

/// One direction of a script's own link.
#[derive(Clone, Copy)]
pub struct Connection {
    pub id: ConnectionId,
    pub leg: Leg,
    pub cost: Cost,
}

/// A way from the start, or from the end of one connection, over another or to the goal.
struct Edge {
    /// Indices of connections. `None` stands for the start, and for the goal.
    from: Option<usize>,
    to: Option<usize>,
    /// The whole route so far, once this edge has been searched for.
    route: Option<Route>,
}

/// `find` gives the cheapest route between two ends that uses no connection.
pub fn by_way_of_connections<E>(
    tiles: &Tiles,
    connections: &[Connection],
    [start, goal]: [Vec3; 2],
    (avoid, costs): (&RouteFilter, &Costs),
    find: impl Fn(Hop) -> Result<Route, E>,
) -> Result<Route, E> {
    let direct = find([None; 2]);
    let is_allowed = |Connection { leg, .. }: &&Connection| {
        !avoid.excludes_move(leg.movement) && !tiles.passes_avoided(costs, leg, [leg.from, leg.to])
    };
    let mut usable: Vec<_> = connections.iter().filter(is_allowed).collect();
    usable.sort_by_number(|it| start.distance(it.leg.from) + it.leg.to.distance(goal));
    usable.truncate(MAX_WEIGHED);
    let crossings: Vec<_> = usable.into_iter().map(|it| crossing(tiles, costs, it)).collect();
    let seconds_per_unit = costs.min_rate() / tiles.physics.class.speed;
    let at_least = |from: Vec3, to: Vec3| horizontal_distance(from, to) * seconds_per_unit;
    let remaining = lower_bounds(&crossings, goal, at_least);
    let to_beat = direct.as_ref().map_or(f64::INFINITY, Route::price);

    let mut edges = Vec::new();
    let mut open_list = OpenList::default();
    let mut settled: Vec<Option<Route>> = vec![None; crossings.len()];
    let mut pending = vec![];
    let edges_from = |from: Option<usize>, pos: Vec3, price: f64| {
        let over = crossings.iter().zip(&remaining).enumerate();
        let over = over.map(move |(to, (it, rest))| (Some(to), at_least(pos, it.start) + it.price() + rest));
        let all = over.chain(from.map(|_| (None, at_least(pos, goal))));
        all.map(move |(to, rest)| (price + rest, Edge { from, to, route: None }))
    };
    pending.extend(edges_from(None, start, 0.0));
    let mut searches = 0;
    loop {
        for (total, edge) in pending.drain(..).filter(|(total, _)| *total < to_beat) {
            open_list.push(total.to_bits(), edges.len() as u32);
            edges.push(edge);
        }
        let Some((_, index)) = open_list.pop() else { return direct };
        let Edge { from, to, ref mut route } = edges[index as usize];
        match (route.take(), to) {
            (_, Some(to)) if settled[to].is_some() => {}
            (Some(route), None) => return Ok(route),
            (Some(route), Some(to)) => {
                pending.extend(edges_from(Some(to), route.end(), route.price()));
                settled[to] = Some(route);
            }
            (None, _) if searches == MAX_SEARCHES => {}
            (None, _) => {
                searches += 1;
                let Ok(mut route) =
                    find([from.map(|it| crossings[it].end()), to.map(|it| crossings[it].start)])
                else {
                    continue;
                };
                if let Some(mut before) = from.and_then(|from| settled[from].clone()) {
                    before.extend(route);
                    route = before;
                }
                if let Some(to) = to {
                    route.extend(crossings[to].clone());
                }
                pending.push((
                    route.price() + to.map_or(0.0, |to| remaining[to]),
                    Edge { from, to, route: Some(route) },
                ));
            }
        }
    }
}

fn crossing(tiles: &Tiles, costs: &Costs, &Connection { leg, cost, .. }: &Connection) -> Route {
    let stages = vec![Stage { leg, cost, link: None }];
    Route { stages, ..Route::along(&tiles.physics.class, leg.from, []) }.priced(tiles, costs)
}

/// For each crossing, the least that the way from its end to the goal can cost. This is Dijkstra's search over straight lines.
fn lower_bounds(crossings: &[Route], goal: Vec3, at_least: impl Fn(Vec3, Vec3) -> f64) -> Vec<f64> {
    let mut bounds: Vec<_> = crossings.iter().map(|it| at_least(it.end(), goal)).collect();
    let mut open: Vec<_> = (0..crossings.len()).collect();
    while let Some(place) = (0..open.len()).min_by_key(|&place| bounds[open[place]].to_bits()) {
        let nearest = open.swap_remove(place);
        let from_start = crossings[nearest].price() + bounds[nearest];
        for &other in &open {
            bounds[other] =
                bounds[other].min(at_least(crossings[other].end(), crossings[nearest].start) + from_start);
        }
    }
    bounds
}
