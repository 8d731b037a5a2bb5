//! The whole `generate` command: on each real map, and on ten times the floor.

use std::path::{Path, PathBuf};
use std::process::Command;

fn generate(level: &Path, folder: &Path, flags: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_waypost"));
    let graph = folder.join(level.file_name().unwrap()).with_extension("toml");
    command.args(["generate", "--fresh"]).arg(level).args(flags).arg("--waypoints").arg(graph);
    command
}

pub fn maps() {
    let Some(names) = super::data_files("nexuiz", "bsp") else { return };
    let levels = names.iter().filter_map(|name| super::data(name));
    let scratch = tempfile::tempdir().unwrap();
    super::report_commands(
        "generating",
        levels.map(|level| generate(&level, scratch.path(), &["--class", "nexuiz"])),
    );
}

/// Generating on each Counter-Strike map, and then exporting for YaPB.
pub fn counter_strike() {
    let Some(names) = super::data_files("goldsrc", "bsp") else { return };
    let levels: Vec<_> = names.iter().filter_map(|name| super::data(name)).collect();
    let scratch = tempfile::tempdir().unwrap();
    super::report_commands("generating", levels.iter().map(|level| generate(level, scratch.path(), &[])));
    let export = |level: &PathBuf| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_waypost"));
        let files =
            ["toml", "graph"].map(|it| scratch.path().join(level.file_name().unwrap()).with_extension(it));
        command.args(["convert", "--json"]).args(files).arg("--level").arg(level);
        command
    };
    super::report_commands("exporting", levels.iter().map(export));
}

pub fn scaling() {
    let [small, large] = [192, 608].map(|side| {
        let folder = tempfile::tempdir().unwrap();
        let mut command = generate(&super::grids::blocks(folder.path(), side), folder.path(), &[]);
        super::microseconds(&mut || super::run_for_peak_memory(&mut command)) / 1e6
    });
    println!(
        "generating on 192 by 192: {small:.2} s; on ten times the floor: {large:.2} s, {:.1} times as long",
        large / small
    );
}
