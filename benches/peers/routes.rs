//! Routes between random waypoints of a large graph.

use std::path::Path;

use petgraph::algo::dijkstra;
use petgraph::graph::{DiGraph, NodeIndex};
use waypost::bench::{End, Link, Origin, RouteOptions, Vec3, WaypointId};

const SIDE: u32 = 100;
const QUERIES: usize = 300;
/// The share of neighbours that a wall parts.
const WALLS: f64 = 0.35;

pub fn run() {
    let mut session = super::open(Path::new("maps/depot.gltf"));
    let navigator = &mut session.world.navigators[0];
    navigator.graph = Default::default();
    let mut random = fastrand::Rng::with_seed(1);
    let mut peer = DiGraph::<(), f64>::new();
    for index in 0..SIDE * SIDE {
        let [x, y] = [index % SIDE, index / SIDE].map(|cell| 5.0 * (f64::from(cell) + 0.8 * random.f64()));
        navigator.graph.add(Vec3::new(x, y, 0.0), false);
        peer.add_node(());
    }
    let (id, node) = (|index: u32| WaypointId(index + 1), |index: u32| NodeIndex::new(index as usize));
    for a in 0..SIDE * SIDE {
        let beside = [a + 1, a + SIDE - 1, a + SIDE, a + SIDE + 1].into_iter();
        for b in
            beside.filter(|&b| b < SIDE * SIDE && (a % SIDE).abs_diff(b % SIDE) <= 1 && random.f64() >= WALLS)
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

    let queries: Vec<_> =
        (0..QUERIES).map(|_| (random.u32(..SIDE * SIDE), random.u32(..SIDE * SIDE))).collect();
    let search = |&(from, to): &(u32, u32)| {
        dijkstra(&peer, node(from), Some(node(to)), |edge| *edge.weight()).get(&node(to)).copied()
    };
    let theirs = || queries.iter().map(search).collect::<Vec<_>>();
    for (work, cache_bytes) in [("a fresh route", 0), ("a cached route", 4 << 20)] {
        navigator.set_cache_limit(cache_bytes);
        let mut ours = || {
            let route = |&(from, to): &(u32, u32)| {
                navigator.route(End::Waypoint(id(from)), End::Waypoint(id(to)), &RouteOptions::default())
            };
            queries.iter().map(route).map(|route| route.ok().map(|route| route.seconds())).collect::<Vec<_>>()
        };
        assert!(
            ours()
                .into_iter()
                .zip(theirs())
                .all(|(a, b)| (a.unwrap_or(-1.0) - b.unwrap_or(-1.0)).abs() < 1e-6)
        );
        super::compare(
            &format!("{work}, {} waypoints", SIDE * SIDE),
            QUERIES,
            ours,
            "petgraph's dijkstra",
            theirs,
        );
    }
}
