//! What a trace costs: a run of ten minutes with 32 bots, with `--trace` beside without.

use std::path::Path;
use std::process::{Command, Stdio};

use super::scene::{DUNGEON, Scene};
use super::timing::{Row, compare};

const LEVELS: [(&str, &str); 2] = [DUNGEON, ("nexuiz/stormkeep.bsp", "nexuiz")];
const SCRIPT: &str = "benches/peers/roamers.lua";
/// What each bot does: it goes from spot to spot, or chases another with a new order in every tick.
const HABITS: [&str; 2] = ["roam", "chase"];

pub fn run() -> Option<Vec<Row>> {
    let folder = tempfile::tempdir().unwrap();
    let [graph, trace] = ["graph.toml", "run.trace"].map(|name| folder.path().join(name));
    let mut rows = Vec::new();
    for mut scene in LEVELS.into_iter().filter_map(Scene::open) {
        let start = scene.random_floor_point();
        scene.generate(start, &graph);
        for habit in HABITS {
            let play = |trace: Option<&Path>| {
                let mut command = Command::new(env!("CARGO_BIN_EXE_waypost"));
                command.arg("run").arg(&scene.path).args([SCRIPT, "--seconds", "600"]);
                command.args(["--class", &scene.physics.class.name, "--set", &format!("habit={habit}")]);
                command.arg("--waypoints").arg(&graph);
                command.args(trace.into_iter().flat_map(|path| [Path::new("--trace"), path]));
                assert!(command.stdout(Stdio::null()).stderr(Stdio::null()).status().unwrap().success());
            };
            let work = format!("32 bots that {habit}, {}", scene.name);
            let row = compare(&work, 1, || play(Some(&trace)), "no trace", || play(None));
            rows.push(row.with_note(format!("{:.1} MB", trace.metadata().unwrap().len() as f64 / 1e6)));
        }
        std::fs::remove_file(&graph).unwrap();
    }
    Some(rows)
}
