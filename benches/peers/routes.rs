//! Routes between random waypoints of a large graph.

use petgraph::algo::dijkstra;
use petgraph::graph::{DiGraph, NodeIndex};
use waypost::bench::{Link, LinkOrigin, Vec3, WaypointId, session};
use waypost::{Options, RouteOptions, Target, Via, World};

use super::timing::{Row, compare};

const QUERIES: usize = 100;
/// Routes that are asked for first, untimed. Their searches earn the graph its landmarks.
const WARM_UP: usize = 3000;
/// The share of neighbours that a wall parts.
const WALLS: f64 = 0.35;

pub fn run() -> Option<Vec<Row>> {
    let [fresh, cached] = lattice(100, "10,000");
    let [large, _] = lattice(317, "100,000");
    Some(vec![fresh, large, cached])
}

/// Times routes across a lattice of waypoints, with the cache off and then on.
fn lattice(side: u32, size: &str) -> [Row; 2] {
    let folder = tempfile::tempdir().unwrap();
    let far = 5 * side + 5;
    let quad = format!("v -5 0 5\nv {far} 0 5\nv {far} 0 -{far}\nv -5 0 -{far}\nf 1 2 3 4\n");
    let floor = super::large::write_level(folder.path(), "floor", &quad);
    let world = World::open(&floor, Options::default().lazy()).unwrap();
    let mut setup = session(&world);
    let class_nav = &mut setup.world.classes[0];
    let mut random = fastrand::Rng::with_seed(1);
    let mut peer = DiGraph::<(), f64>::new();
    for index in 0..side * side {
        let [x, y] = [index % side, index / side].map(|cell| 5.0 * (f64::from(cell) + 0.8 * random.f64()));
        class_nav.graph.add(Vec3::new(x, y, 0.0), false);
        peer.add_node(());
    }
    let id = |index: u32| WaypointId(index + 1);
    let node = |index: u32| NodeIndex::new(index as usize);
    for a in 0..side * side {
        let beside = [a + 1, a + side - 1, a + side, a + side + 1].into_iter();
        for b in
            beside.filter(|&b| b < side * side && (a % side).abs_diff(b % side) <= 1 && random.f64() >= WALLS)
        {
            let link = Link::walk(
                class_nav.class(),
                class_nav.graph.pos(id(a)),
                class_nav.graph.pos(id(b)),
                LinkOrigin::Found,
            );
            for (from, to) in [(a, b), (b, a)] {
                class_nav.graph.set_link(id(from), id(to), Some(link));
                peer.add_edge(node(from), node(to), link.cost.seconds());
            }
        }
    }

    drop(setup);

    let mut query = || (random.u32(..side * side), random.u32(..side * side));
    let route = |(from, to): (u32, u32)| {
        // With no `via`, the floor would stand in for a missing route.
        let mut options = RouteOptions::default();
        options.via = Some(Via::Waypoints);
        let route = world.route_with(Target::Waypoint(id(from).0), Target::Waypoint(id(to).0), options);
        route.ok().map(|route| route.cost)
    };
    for _ in 0..WARM_UP {
        route(query());
    }
    // A pair with no route would time the wording of the reason.
    let queries: Vec<_> =
        std::iter::repeat_with(query).filter(|&query| route(query).is_some()).take(QUERIES).collect();
    let search = |&(from, to): &(u32, u32)| {
        dijkstra(&peer, node(from), Some(node(to)), |edge| *edge.weight()).get(&node(to)).copied()
    };
    let theirs = || queries.iter().map(search).collect::<Vec<_>>();
    [("A fresh route", 0), ("A cached route", 4 << 20)].map(|(work, cache_bytes)| {
        session(&world).world.classes[0].route_cache.set_limit(cache_bytes);
        let ours = || queries.iter().map(|&query| route(query)).collect::<Vec<_>>();
        let is_same =
            |(a, b): (Option<f64>, Option<f64>)| (a.unwrap_or(-1.0) - b.unwrap_or(-1.0)).abs() < 1e-6;
        assert!(ours().into_iter().zip(theirs()).all(is_same));
        compare(&format!("{work}, {size} waypoints"), QUERIES, ours, "petgraph's `dijkstra`", theirs)
    })
}
