//! The whole `record` command, on each ten-minute walk of a real map.

use std::process::Command;

pub fn run() {
    let Some(folder) = super::data("nexuiz") else { return };
    let scratch = tempfile::tempdir().unwrap();
    let files = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let walks = files.filter(|path| path.extension().is_some_and(|extension| extension == "walk"));
    let commands = walks.map(|walk| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_waypost"));
        command.arg("record").arg(walk.with_extension("bsp")).arg("--walk").arg(&walk);
        command.args(["--class", "nexuiz", "--fresh", "--waypoints"]).arg(scratch.path().join("graph.toml"));
        command
    });
    super::report_commands("recording a ten-minute walk", commands);
}
