//! What live scripting costs: a reload, and a thousand bots' thoughts.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

const RELOADS: usize = 1000;
const THINKERS: &str = "benches/peers/thinkers.lua";
const SECONDS: f64 = 60.0;

fn run(script: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_waypost"));
    command.args(["run", "maps/depot.gltf"]).arg(script).stdout(Stdio::piped()).stderr(Stdio::null());
    command
}

/// Times each reload, from just before the save to the new script's first line of output.
pub fn reloading() {
    let folder = tempfile::tempdir().unwrap();
    let [script, draft] = ["main.lua", "draft"].map(|name| folder.path().join(name));
    let version = |round: usize| {
        format!("{}\nprint('version {round}')", include_str!("../../scripts/samples/flags.lua"))
    };
    std::fs::write(&script, version(0)).unwrap();
    let mut child = run(&script).arg("--watch").spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    lines.find(|line| line == "version 0").unwrap();

    let mut times = Vec::new();
    let mut memory = Vec::new();
    for round in 1..=RELOADS {
        std::fs::write(&draft, version(round)).unwrap();
        let start = Instant::now();
        std::fs::rename(&draft, &script).unwrap();
        lines.find(|line| *line == format!("version {round}")).unwrap();
        times.push(start.elapsed().as_secs_f64() * 1e3);
        if [100, 500, RELOADS].contains(&round) {
            memory.extend(
                super::process_memory(child.id(), "VmRSS:")
                    .map(|bytes| format!("{} kB after {round}", bytes >> 10)),
            );
        }
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    times.sort_by(f64::total_cmp);
    let median = times[RELOADS / 2];
    let worst = times[RELOADS - 1];
    println!(
        "from save to new code: median {median:.0} ms, worst {worst:.0} ms; resident: {}",
        memory.join(", ")
    );
}

/// The processor's seconds in all, the seconds in the world's own tick, the most thoughts in one tick, and the clock's seconds.
fn think(command: &mut Command) -> [f64; 4] {
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    lines.find(|line| line == "warmed up").unwrap();
    let start = Instant::now();
    let mut figures: Vec<f64> =
        lines.next().unwrap().split_whitespace().map(|word| word.parse().unwrap()).collect();
    figures.push(start.elapsed().as_secs_f64());
    child.wait().unwrap();
    figures.try_into().unwrap()
}

/// All of the process's time that is not the world's own tick counts as thinking.
pub fn thinking() {
    let mut runs = [(); 5].map(|()| think(run(Path::new(THINKERS)).env("RAYON_NUM_THREADS", "1")));
    runs.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let [best, _, (thinking, moving), _, worst] =
        runs.map(|[total, moving, ..]| (100.0 * (total - moving) / SECONDS, 100.0 * moving / SECONDS));
    println!(
        "1,000 bots, of one core: thinking {thinking:.1}% ({:.1} to {:.1}), moving {moving:.1}%; {} thoughts in the busiest tick",
        best.0, worst.0, runs[0][2]
    );
}

/// Ten times as many, on all cores, over terrain that has room for them.
pub fn multitude() {
    let folder = tempfile::tempdir().unwrap();
    let [script, graph] = ["many.lua", "graph.toml"].map(|name| folder.path().join(name));
    std::fs::write(&script, std::fs::read_to_string(THINKERS).unwrap().replace("= 1000,", "= 10000,"))
        .unwrap();
    let level = super::large::terrain(folder.path(), 300.0);
    let waypost = |name: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_waypost"));
        command.arg(name).arg(&level).arg("--waypoints").arg(&graph);
        command
    };
    super::run_for_peak_memory(&mut waypost("generate"));
    let [processor, moving, _, clock] = think(waypost("run").arg(&script));
    println!(
        "10,000 bots, for {SECONDS} simulated seconds: {clock:.1} s, {moving:.1} s of it moving; {processor:.1} s of processor time"
    );
}
