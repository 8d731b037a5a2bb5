//! Routes between random waypoints of a large graph.

use std::path::Path;

use petgraph::algo::dijkstra;
use petgraph::graph::{DiGraph, NodeIndex};
use waypost::bench::{End, Link, Navigator, Origin, RouteOptions, Vec3, WaypointId};

use super::timing::{Row, compare};

const QUERIES: usize = 100;
/// Routes that are asked for first, untimed. Their searches earn the graph its landmarks.
const WARM_UP: usize = 3000;
/// The share of neighbours that a wall parts.
const WALLS: f64 = 0.35;

pub fn run() -> Option<Vec<Row>> {
    let [fresh, cached] = lattice(100, "10,000");
    let [large, _] = lattice(317, "100,000");
    Some(vec![fresh.aiming_for(10.0), large.aiming_for(30.0), cached])
}

/// With the cache off, and then on.
fn lattice(side: u32, size: &str) -> [Row; 2] {
    let mut session = super::open(Path::new("maps/depot.gltf"));
    let navigator = &mut session.world.navigators[0];
    navigator.graph = Default::default();
    let mut random = fastrand::Rng::with_seed(1);
    let mut peer = DiGraph::<(), f64>::new();
    for index in 0..side * side {
        let [x, y] = [index % side, index / side].map(|cell| 5.0 * (f64::from(cell) + 0.8 * random.f64()));
        navigator.graph.add(Vec3::new(x, y, 0.0), false);
        peer.add_node(());
    }
    let (id, node) = (|index: u32| WaypointId(index + 1), |index: u32| NodeIndex::new(index as usize));
    for a in 0..side * side {
        let beside = [a + 1, a + side - 1, a + side, a + side + 1].into_iter();
        for b in
            beside.filter(|&b| b < side * side && (a % side).abs_diff(b % side) <= 1 && random.f64() >= WALLS)
        {
            let link = Link::walk(
                navigator.class(),
                navigator.graph.pos(id(a)),
                navigator.graph.pos(id(b)),
                Origin::Found,
            );
            for (from, to) in [(a, b), (b, a)] {
                navigator.graph.set_link(id(from), id(to), Some(link));
                peer.add_edge(node(from), node(to), link.cost.seconds());
            }
        }
    }

    let mut query = || (random.u32(..side * side), random.u32(..side * side));
    let route = |navigator: &mut Navigator, (from, to): (u32, u32)| {
        let route = navigator.route(End::Waypoint(id(from)), End::Waypoint(id(to)), &RouteOptions::default());
        route.ok().map(|route| route.seconds())
    };
    (0..WARM_UP).for_each(|_| _ = route(navigator, query()));
    let queries: Vec<_> = (0..QUERIES).map(|_| query()).collect();
    let search = |&(from, to): &(u32, u32)| {
        dijkstra(&peer, node(from), Some(node(to)), |edge| *edge.weight()).get(&node(to)).copied()
    };
    let theirs = || queries.iter().map(search).collect::<Vec<_>>();
    [("A fresh route", 0), ("A cached route", 4 << 20)].map(|(work, cache_bytes)| {
        navigator.set_cache_limit(cache_bytes);
        let mut ours = || Vec::from_iter(queries.iter().map(|&query| route(navigator, query)));
        let is_same =
            |(a, b): (Option<f64>, Option<f64>)| (a.unwrap_or(-1.0) - b.unwrap_or(-1.0)).abs() < 1e-6;
        assert!(ours().into_iter().zip(theirs()).all(is_same));
        compare(&format!("{work}, {size} waypoints"), QUERIES, ours, "petgraph's `dijkstra`", theirs)
    })
}
