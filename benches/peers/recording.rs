//! The whole `record` command, on each ten-minute walk of a real map.

use std::process::Command;

pub fn run() {
    let Some(names) = super::data_files("nexuiz", "walk") else { return };
    let scratch = tempfile::tempdir().unwrap();
    let walks = names.iter().filter_map(|name| super::data(name));
    let commands = walks.map(|walk| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_waypost"));
        command.arg("record").arg(walk.with_extension("bsp")).arg("--walk").arg(&walk);
        let graph = scratch.path().join(walk.file_name().unwrap()).with_extension("toml");
        command.args(["--class", "nexuiz", "--waypoints"]).arg(graph);
        command
    });
    super::report_commands("recording a ten-minute walk", commands);
}
