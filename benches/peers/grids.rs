//! Paths on game maps, putting up a building, and the memory of a large grid.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use pathfinding::prelude::astar;
use waypost::bench::{Footprint, Grid, PathGoal, PathOptions, Vec2, Vec3, Window, session};
use waypost::{Options, World};

use super::timing::{Row, compare};

/// The queries are spread evenly through each scenario file, which is in order of length.
const QUERIES: usize = 100;
const BUILDINGS: usize = 20;
/// The peers' whole-number costs of a step.
pub const STRAIGHT: u32 = 100_000;
pub const DIAGONAL: u32 = 141_421;

pub type Cell = (i32, i32);

pub fn center((x, y): Cell) -> Vec3 {
    Vec3::new(f64::from(x) + 0.5, f64::from(y) + 0.5, 0.0)
}

pub fn queries(scenarios: &str) -> Vec<[Cell; 2]> {
    let lines: Vec<_> = scenarios.lines().skip(1).collect();
    let read = |line: &str| {
        let numbers: Vec<i32> =
            line.split_whitespace().skip(4).take(4).map(|word| word.parse().unwrap()).collect();
        [(numbers[0], numbers[1]), (numbers[2], numbers[3])]
    };
    (0..QUERIES).map(|index| read(lines[index * lines.len() / QUERIES])).collect()
}

/// The peer is given its best: whole-number costs, the octile estimate, and no allocation for each cell.
fn peer_cost(rows: &[&[u8]], [from, to]: [Cell; 2]) -> f64 {
    let is_free = |x: i32, y: i32| {
        rows.get(y as usize).and_then(|row| row.get(x as usize)).is_some_and(|cell| b".GS".contains(cell))
    };
    let steps = |&(x, y): &Cell| {
        let ways = [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)].into_iter();
        ways.filter(move |&(a, b)| is_free(x + a, y + b) && is_free(x + a, y) && is_free(x, y + b))
            .map(move |(a, b)| ((x + a, y + b), if a * b == 0 { STRAIGHT } else { DIAGONAL }))
    };
    let estimate = |&(x, y): &Cell| {
        let (a, b) = (x.abs_diff(to.0), y.abs_diff(to.1));
        a.min(b) * DIAGONAL + a.abs_diff(b) * STRAIGHT
    };
    f64::from(astar(&from, steps, estimate, |&cell| cell == to).unwrap().1) / f64::from(STRAIGHT)
}

pub fn paths() -> Option<Vec<Row>> {
    let rows = ["brc202d", "AR0011SR", "Aurora"].map(|name| {
        let path = super::data(&format!("grids/{name}.map"))?;
        let map = std::fs::read_to_string(&path).unwrap();
        let rows: Vec<_> = map.lines().skip(4).map(str::as_bytes).collect();
        let queries = queries(&std::fs::read_to_string(path.with_extension("map.scen")).unwrap());
        let world = World::open(&path, Options::default()).unwrap();
        let ours = || {
            let route =
                |&[from, to]: &[Cell; 2]| world.route(center(from).into(), center(to).into()).unwrap();
            queries.iter().map(route).collect::<Vec<_>>()
        };
        let theirs = || queries.iter().map(|&query| peer_cost(&rows, query)).collect::<Vec<_>>();
        for (&[from, to], cost) in queries.iter().zip(theirs()) {
            let nav = &session(&world).world.classes[0].nav;
            let path = nav.grid().unwrap().path(
                center(from).into(),
                &PathGoal::At(center(to).into()),
                &PathOptions::default(),
            );
            assert!((path.unwrap().cost - cost).abs() < 0.01);
        }
        Some(compare(&format!("A grid path, {name}"), QUERIES, ours, "`pathfinding`'s A*", theirs))
    });
    rows.into_iter().collect()
}

/// A square map, a tenth of it covered by blocks of 8 by 8.
pub fn blocks(folder: &Path, side: usize) -> PathBuf {
    let mut random = fastrand::Rng::with_seed(1);
    let path = folder.join("blocks.map");
    let mut text = format!("type octile\nheight {side}\nwidth {side}\nmap\n");
    for _ in 0..side / 8 {
        let row: String =
            (0..side / 8).map(|_| if random.u8(..10) == 0 { "@@@@@@@@" } else { "........" }).collect();
        text += &format!("{row}\n").repeat(8);
    }
    std::fs::write(&path, text).unwrap();
    path
}

/// After each building, both sides answer a short path, so that they pay for connectivity too.
pub fn building() -> Option<Vec<Row>> {
    let folder = tempfile::tempdir().unwrap();
    let map = blocks(folder.path(), 1024);
    let mut world = super::open(&map).world;
    let navcells = super::open(&map).world.classes[0].nav.navcells.clone();
    let ask = |grid: &Grid| {
        let options = PathOptions { nearest: true, ..PathOptions::default() };
        grid.path(center((500, 500)).into(), &PathGoal::At(center((501, 500)).into()), &options).unwrap()
    };
    let mut random = fastrand::Rng::with_seed(2);
    let place = || {
        for _ in 0..BUILDINGS {
            let center = Vec2::new(random.f64(), random.f64()) * 1024.0;
            let site = world.new_obstruction(
                Footprint::rectangle(center, Vec2::new(16.0, 12.0), random.f64() * 3.0),
                0.0,
                None,
            );
            world.obstruct(Arc::new(site));
            ask(world.classes[0].nav.grid().unwrap());
        }
    };
    let rebuild = || {
        for _ in 0..BUILDINGS {
            ask(&Grid::new(navcells.clone(), Window::WHOLE));
        }
    };
    Some(vec![compare(
        "Placing a building of 16 by 12",
        BUILDINGS,
        place,
        "Building 1024 by 1024 again",
        rebuild,
    )])
}

/// The peak of a process of its own, which reads the map and finds paths across it.
pub fn memory() {
    let folder = tempfile::tempdir().unwrap();
    let script = folder.path().join("across.lua");
    let source = "for step = 0, 4000, 200 do
                    assert(grid.path({ 1, step, 0 }, { 4095, 4095 - step, 0 }, { nearest = true })) wait()
                  end
                  assert(grid.path({ 1, 1, 0 }, { 4095, 4095, 0 }, { nearest = true, moves = 4 }))";
    std::fs::write(&script, source).unwrap();
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_waypost"));
    let peak = super::run_for_peak_memory(command.arg("run").arg(blocks(folder.path(), 4096)).arg(script));
    if let Some(bytes) = peak {
        println!("a grid of 4096 by 4096: {} MB at the peak", bytes >> 20);
    }
}
