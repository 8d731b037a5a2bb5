//! Waypost beside its peers, on the same work in one run: `cargo bench --features bench [NAME]`.
//!
//! Real levels are read from `WAYPOST_DATA`, or `../shared/data`.

mod c_api;
mod crowds;
mod fields;
mod frames;
mod generating;
mod grids;
mod large;
mod live;
mod loading;
mod native;
mod navmesh;
mod rays;
mod recording;
mod routes;
mod scene;
mod serving;
mod shortest;
mod squads;
mod tactics;
mod timing;
mod tracing;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use timing::{Row, microseconds};
use waypost::bench::{Console, OpenMode, Session, Sources};

/// The allocator that the program has.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// `None` if something that it needs is missing.
type Comparison = fn() -> Option<Vec<Row>>;

const PEERS: [(&str, Comparison); 7] = [
    ("rays", rays::run),
    ("trips", navmesh::queries),
    ("navmesh", navmesh::building),
    ("routes", routes::run),
    ("paths", grids::paths),
    ("navcells", navmesh::navcells),
    ("crowds", crowds::beside_detour),
];
const BASELINES: [(&str, Comparison); 6] = [
    ("building", grids::building),
    ("fields", fields::run),
    ("armies", crowds::scaling),
    ("serving", serving::run),
    ("tactics", tactics::run),
    ("tracing", tracing::run),
];
const ALONE: [(&str, fn()); 15] = [
    ("frames", frames::run),
    ("squads", squads::run),
    ("skirmish", tactics::frames),
    ("horde", crowds::horde),
    ("memory", grids::memory),
    ("loading", loading::run),
    ("recording", recording::run),
    ("generating", generating::maps),
    ("cstrike", generating::counter_strike),
    ("scaling", generating::scaling),
    ("large", large::levels),
    ("growth", large::growth),
    ("reloading", live::reloading),
    ("thinking", live::thinking),
    ("multitude", live::multitude),
];

fn main() {
    let mut wanted: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    if wanted.is_empty() {
        wanted.push("peers".into());
    }
    let is_wanted = |group: &str, name: &str| wanted.iter().any(|word| word == group || word == name);
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    for (group, mut comparisons) in [("peers", PEERS.to_vec()), ("baselines", BASELINES.to_vec())] {
        comparisons.retain(|(name, _)| is_wanted(group, name));
        if !comparisons.is_empty() {
            println!("{}", timing::HEADING);
        }
        let rows = comparisons.into_iter().filter_map(|(_, run)| one_thread.install(run)).flatten();
        for row in rows {
            println!("{row}");
        }
    }
    for (name, run) in ALONE {
        if is_wanted("alone", name) {
            run();
        }
    }
}

fn data(name: &str) -> Option<PathBuf> {
    let path = PathBuf::from(std::env::var_os("WAYPOST_DATA").unwrap_or("../shared/data".into())).join(name);
    if !path.exists() {
        println!("skipped: there is no {}", path.display());
        return None;
    }
    Some(path)
}

/// The names of the Nexuiz maps or walks, in order, as [`data`] takes them.
fn data_files(folder: &str, extension: &str) -> Option<Vec<String>> {
    let files = std::fs::read_dir(data(folder)?).unwrap().map(|entry| entry.unwrap().path());
    let wanted = files.filter(|path| path.extension().is_some_and(|it| it == extension));
    let mut names: Vec<_> =
        wanted.map(|path| format!("{folder}/{}", path.file_name().unwrap().display())).collect();
    names.sort();
    Some(names)
}

fn open(level: &Path) -> Session {
    let sources = Sources { level: level.into(), project: Some("".into()), ..Sources::default() };
    Session::open(sources, OpenMode::Use, Console::default()).unwrap()
}

/// Runs commands, one to a map, and prints their times and the most memory that any took.
fn report_commands(work: &str, commands: impl Iterator<Item = Command>) {
    let mut times = Vec::new();
    let mut peak = None;
    for mut command in commands {
        times.push(microseconds(&mut || peak = peak.max(run_for_peak_memory(&mut command))) / 1e6);
    }
    times.sort_by(f64::total_cmp);
    let median = times[times.len() / 2];
    let worst = times[times.len() - 1];
    let memory = peak.map(|bytes| format!("; {} MB at the peak", bytes >> 20)).unwrap_or_default();
    println!("{work}, {} maps: median {median:.2} s, worst {worst:.2} s{memory}", times.len());
}

/// Runs a command, and gives the most bytes that it was seen to have had resident. Only Linux tells.
fn run_for_peak_memory(command: &mut Command) -> Option<u64> {
    let mut child = command.stdout(Stdio::null()).spawn().unwrap();
    let mut peak = None;
    while child.try_wait().unwrap().is_none() {
        peak = peak.max(process_memory(child.id(), "VmHWM:"));
        std::thread::sleep(Duration::from_millis(1));
    }
    assert!(child.wait().unwrap().success());
    peak
}

fn process_memory(process: u32, field: &str) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kilobytes = status.lines().find_map(|line| line.strip_prefix(field))?.split_whitespace().next()?;
    Some(kilobytes.parse::<u64>().ok()? << 10)
}
