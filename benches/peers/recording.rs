//! The whole `record` command, on each ten-minute walk of a real map.

use std::process::{Command, Stdio};
use std::time::Instant;

pub fn run() {
    let Some(folder) = super::data("nexuiz") else { return };
    let scratch = tempfile::tempdir().unwrap();
    let files = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut times = Vec::new();
    for walk in files.filter(|path| path.extension().is_some_and(|extension| extension == "walk")) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_waypost"));
        command.arg("record").arg(walk.with_extension("bsp")).arg("--walk").arg(&walk);
        command.args(["--class", "nexuiz", "--fresh", "--waypoints"]).arg(scratch.path().join("graph.toml"));
        let start = Instant::now();
        assert!(command.stdout(Stdio::null()).status().unwrap().success());
        times.push(start.elapsed().as_secs_f64());
    }
    times.sort_by(f64::total_cmp);
    let (median, worst) = (times[times.len() / 2], times[times.len() - 1]);
    println!(
        "recording a ten-minute walk, {} maps: median {median:.2} s, worst {worst:.2} s{}",
        times.len(),
        peak_memory()
    );
}

#[cfg(target_os = "linux")]
fn peak_memory() -> String {
    use nix::sys::resource::{UsageWho, getrusage};
    format!(", at most {} MB", getrusage(UsageWho::RUSAGE_CHILDREN).unwrap().max_rss() / 1000)
}

#[cfg(not(target_os = "linux"))]
fn peak_memory() -> String {
    String::new()
}
