//! Whole commands on levels that are kilometres wide, or many storeys high.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{microseconds, run_for_peak_memory};

/// In metres, the side of a quad of made terrain.
const QUAD: f64 = 4.0;

fn ground(x: f64, z: f64) -> f64 {
    6.0 * (x / 61.0).sin() * (z / 47.0).cos() + 1.5 * (x / 13.0 + z / 17.0).sin()
}

fn add_block(text: &mut String, low: [f64; 3], high: [f64; 3]) {
    for corner in 0..8 {
        let [x, y, z] = [0, 1, 2].map(|axis| if corner >> axis & 1 == 0 { low[axis] } else { high[axis] });
        writeln!(text, "v {x} {y} {z}").unwrap();
    }
    for face in [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]] {
        writeln!(text, "f {}", face.map(|corner: i32| (corner - 8).to_string()).join(" ")).unwrap();
    }
}

/// Rolling ground, with a building to each hectare.
pub fn terrain(folder: &Path, side: f64) -> PathBuf {
    let count = (side / QUAD) as usize;
    let mut text = String::new();
    for (row, column) in (0..=count).flat_map(|row| (0..=count).map(move |column| (row, column))) {
        let (x, z) = (column as f64 * QUAD, row as f64 * QUAD);
        writeln!(text, "v {x} {:.3} {z}", ground(x, z)).unwrap();
        if row > 0 && column > 0 {
            writeln!(text, "f -1 -{} -{} -2", count + 2, count + 3).unwrap();
        }
    }
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..(side * side / 1e4) as usize {
        let [x, z] = [(); 2].map(|()| 20.0 + random.f64() * (side - 60.0));
        let [width, depth] = [(); 2].map(|()| 5.0 + random.f64() * 20.0);
        add_block(&mut text, [x, -10.0, z], [x + width, 15.0, z + depth]);
    }
    write_level(folder, &format!("terrain-{side}"), &text)
}

/// Floors of 30 m, each with two walls and a flight of stairs to the next.
fn tower(folder: &Path, storeys: u32) -> PathBuf {
    let mut text = String::new();
    add_block(&mut text, [0.0, -0.2, 0.0], [30.0, 0.0, 30.0]);
    for storey in 0..storeys {
        let y = 3.0 * f64::from(storey);
        let (stairs, floor) = if storey % 2 == 0 { (0.0, 2.0) } else { (28.0, 0.0) };
        add_block(&mut text, [10.0, y, 4.0], [10.2, y + 2.8, 20.0]);
        add_block(&mut text, [20.0, y, 10.0], [20.2, y + 2.8, 26.0]);
        for step in (0..15).map(f64::from) {
            add_block(
                &mut text,
                [5.0 + 0.4 * step, y + 0.2 * step, stairs],
                [5.4 + 0.4 * step, y + 0.2 * (step + 1.0), stairs + 2.0],
            );
        }
        add_block(&mut text, [0.0, y + 2.8, floor], [30.0, y + 3.0, floor + 28.0]);
        add_block(&mut text, [11.0, y + 2.8, stairs], [30.0, y + 3.0, stairs + 2.0]);
    }
    write_level(folder, &format!("tower-{storeys}"), &text)
}

pub fn write_level(folder: &Path, name: &str, text: &str) -> PathBuf {
    let path = folder.join(name).with_extension("obj");
    std::fs::write(&path, text).unwrap();
    path
}

/// The seconds and the megabytes of one command. On one thread, its time is the processor's.
fn measure(folder: &Path, threads: usize, command: &str, level: &Path, args: &[&str]) -> (f64, f64) {
    let mut program = Command::new(env!("CARGO_BIN_EXE_waypost"));
    program
        .arg(command)
        .arg(level)
        .args(args)
        .arg("--waypoints")
        .arg(folder.join(level.file_name().unwrap()).with_extension("toml"));
    program.env("RAYON_NUM_THREADS", threads.to_string());
    let mut bytes = None;
    let seconds = microseconds(&mut || bytes = run_for_peak_memory(&mut program)) / 1e6;
    (seconds, bytes.map_or(f64::NAN, |bytes| (bytes >> 20) as f64))
}

fn route(folder: &Path, level: &Path, [from, to]: [&str; 2]) -> (f64, f64) {
    measure(folder, 1, "route", level, &[from, to, "--via", "navmesh"])
}

pub fn levels() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    let report = |work: &str, (seconds, megabytes)| println!("{work}: {seconds:.2} s, {megabytes} MB");
    let wide = terrain(folder, 2000.0);
    let script = folder.join("nothing.lua");
    std::fs::write(&script, "").unwrap();
    let load = |level: &Path| measure(folder, 1, "run", level, &[script.to_str().unwrap()]);
    report("2 km of terrain, loading", load(&wide));
    report("2 km of terrain, a short route", route(folder, &wide, ["5,20,5", "15,20,15"]));
    report("2 km of terrain, end to end", route(folder, &wide, ["5,20,5", "1995,20,1995"]));
    report(
        "500 m of terrain, generating",
        measure(folder, 0, "generate", &terrain(folder, 500.0), &["--fresh"]),
    );
    if let Some(siege) = super::data("large/siege_of_greece.obj") {
        report("siege_of_greece.obj, loading", load(&siege));
        report("siege_of_greece.obj, a short route", route(folder, &siege, ["200,400,-200", "220,400,-210"]));
        report("siege_of_greece.obj, end to end", route(folder, &siege, ["20,400,-20", "1260,400,-1260"]));
        report("siege_of_greece.obj, generating", measure(folder, 0, "generate", &siege, &["--fresh"]));
    }
}

/// The whole navmesh, of ten times the area and of ten times the storeys.
pub fn growth() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    let script = folder.join("whole.lua");
    std::fs::write(&script, "assert(navmesh.island({ 5, 20, 5 }))").unwrap();
    let pairs = [
        ("area", [316.0, 1000.0].map(|side| terrain(folder, side))),
        ("storeys", [10, 100].map(|count| tower(folder, count))),
    ];
    for (what, levels) in pairs {
        let [small, large] =
            levels.map(|level| measure(folder, 1, "run", &level, &[script.to_str().unwrap()]));
        println!(
            "ten times the {what}: {:.2} s against {:.2} s, {:.1} times as long; {:.1} times the memory",
            large.0,
            small.0,
            large.0 / small.0,
            large.1 / small.1
        );
    }
}
