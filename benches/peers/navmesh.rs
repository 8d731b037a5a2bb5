//! Navcells beside Recast, and routes beside Detour, on one real level.

use std::process::Command;

use waypost::bench::{Navcells, Vec3, session};
use waypost::{Options, World};

use super::dungeon::Dungeon;
use super::native::Peer;
use super::timing::{Row, compare};

const TRIPS: usize = 2000;

fn recast(dungeon: &Dungeon, trips: &[[Vec3; 2]]) -> Option<Peer> {
    let mut peer = Peer::start("recast", "librecast-dev", &["Recast", "Detour"])?;
    let class = &dungeon.navcells.physics.class;
    peer.tell_points(dungeon.corners.iter().copied());
    peer.tell(&format!("{} {} {} {} {}", class.cell(), class.width, class.height, class.step, class.slope));
    peer.tell_points(trips.as_flattened().iter().map(|&end| dungeon.to_external(end)));
    Some(peer)
}

pub fn navcells() -> Option<Vec<Row>> {
    let dungeon = Dungeon::open()?;
    let mut peer = recast(&dungeon, &[])?;
    let extract = || {
        let navcells = Navcells::new(dungeon.navcells.physics.clone()).unwrap();
        navcells.floors.extract_within([[0, 0].into(), navcells.floors.cells.size - 1]);
        navcells
    };
    let floors = extract().floors;
    let cells = (0..floors.cells.size.y).flat_map(|y| (0..floors.cells.size.x).map(move |x| [x, y].into()));
    let ours = cells.map(|cell| floors.column(cell).len()).sum::<usize>();
    let theirs = peer.ask("erode");
    // To Waypost a triangle is solid from both sides, so it finds the roofs too.
    assert!((1.0..3.0).contains(&(ours as f64 / theirs)), "{ours} floors against {theirs}");
    let row = compare("Navcells from `dungeon.obj`", 1, extract, "Recast", || peer.ask("erode"));
    Some(vec![row.with_note(format!("{ours} floors against {theirs}"))])
}

fn with_generated_graph(dungeon: &Dungeon) -> World {
    let folder = tempfile::tempdir().unwrap();
    let graph = folder.path().join("dungeon.toml");
    let mut generate = Command::new(env!("CARGO_BIN_EXE_waypost"));
    super::run_for_peak_memory(generate.arg("generate").arg(&dungeon.path).arg("--waypoints").arg(&graph));
    World::open(&dungeon.path, Options::default().waypoints(graph)).unwrap()
}

pub fn trips() -> Option<Vec<Row>> {
    let mut dungeon = Dungeon::open()?;
    let trips: Vec<_> = (0..TRIPS).map(|_| [(); 2].map(|()| dungeon.random_floor_point())).collect();
    let mut peer = recast(&dungeon, &trips)?;
    let world = with_generated_graph(&dungeon);
    session(&world).world.classes[0].route_cache.set_limit(0);
    let frame = dungeon.navcells.physics.level.frame;
    let length = |&[from, to]: &[Vec3; 2]| {
        let route = world.route(frame.to_external(from), frame.to_external(to)).ok()?;
        let across =
            |&[a, b]: &[[f64; 3]; 2]| (frame.to_internal(b) - frame.to_internal(a)).truncate().length();
        Some(route.points.array_windows().map(across).sum::<f64>())
    };
    let ours = || trips.iter().map(length).collect::<Vec<_>>();

    let both = ours().into_iter().enumerate().filter_map(|(trip, own)| {
        own.zip(Some(peer.ask(format!("length {trip}"))).filter(|&length| length >= 0.0))
    });
    let (count, own, other) = both.fold((0, 0.0, 0.0), |sum, (a, b)| (sum.0 + 1, sum.1 + a, sum.2 + b));
    assert!(count * 10 >= TRIPS * 9, "both found only {count}");
    let row = compare("A route between fresh positions", TRIPS, ours, "Detour", || peer.ask("route"));
    Some(vec![row.with_note(format!("{:.3} times as long, over {count} trips", own / other))])
}
