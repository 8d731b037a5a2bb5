//! Edits outlive the program, however it ends.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::time::Duration;

use nix::sys::signal::Signal::{SIGHUP, SIGINT, SIGKILL, SIGTERM};
use nix::sys::signal::{SigHandler, signal};
use serde_json::json;

use super::{DRAFT, GRAPH, Viewer, linked_rooms};
use crate::project::{Project, Running, TWO_ROOMS, is_full_run, wait_until, walk_through};

const EDIT: &str = "waypoints.tag(2, 'unsaved work')";

/// Makes an edit in one of the ways that a person can, and waits until the program says that it is done.
fn edit_by(means: &str, project: &Project) -> Running {
    match means {
        "viewer" | "console" => {
            let mut viewer = Viewer::start(project, "view LEVEL");
            if means == "viewer" {
                viewer.tag(2, "unsaved work");
            } else {
                viewer.ask(json!({ "lua": EDIT }));
            }
            viewer.running
        }
        "prompt" => {
            let mut running = Running::prompt(project, "");
            running.ask(EDIT);
            running.ask("true");
            running
        }
        _ => {
            let mut running = Running::start(project, "serve LEVEL");
            let request =
                json!({ "jsonrpc": "2.0", "id": 1, "method": "eval", "params": { "source": EDIT } });
            running.type_in(&format!("{request}\n"));
            wait_until("it has answered", || running.out().contains("\"id\":1"));
            running
        }
    }
}

#[test]
fn no_signal_loses_an_edit_that_was_answered() {
    for means in ["viewer", "console", "prompt", "protocol"] {
        for ending in [SIGINT, SIGHUP, SIGTERM, SIGKILL] {
            let project = linked_rooms();
            let mut running = edit_by(means, &project);
            running.signal(ending);
            assert_eq!(running.wait().signal(), (ending != SIGINT).then_some(ending as i32), "{means}");
            if ending != SIGKILL {
                running.notes(DRAFT, 1);
            }
            assert!(!project.read(GRAPH).contains("unsaved work"));
            project.run("restore LEVEL").exits(0);
            assert!(project.read(GRAPH).contains("unsaved work"), "{means}, {ending}");
            assert_eq!(project.names_in("waypoints"), ["level.toml"]);
        }
    }
}

#[test]
fn a_run_under_nohup_outlives_its_terminal() {
    let project = linked_rooms();
    let mut command = project.command("repl LEVEL");
    // SAFETY: `signal` may be called between fork and exec, and no handler is installed.
    unsafe { command.pre_exec(|| Ok(signal(SIGHUP, SigHandler::SigIgn).map(drop)?)) };
    let mut running = Running::of(command);
    running.ask("true");
    running.signal(SIGHUP);
    assert_eq!(running.ask("wait(0.2), 'still here'"), "nil\tstill here");
    assert!(running.finish().success());
}

#[test]
fn a_live_walk_that_is_ended_by_a_signal_is_finished_like_any_other() {
    let walk = walk_through(&[[1.5, 0.5, 0.0], [1.5, 4.5, 0.0], [7.5, 4.5, 0.0], [7.5, 0.5, 0.0]]) + "mark\n";
    let whole = Project::drawn(TWO_ROOMS);
    whole.feed("record LEVEL --walk -", &walk).exits(0);
    for ending in [SIGINT, SIGHUP, SIGTERM] {
        let project = Project::drawn(TWO_ROOMS);
        let mut running = Running::start(&project, "record LEVEL --walk -");
        running.type_in(&walk);
        running.notes("at (7.5, 0.5, 0)", 1);
        running.signal(ending);
        running.wait();
        wait_until("it has summed up", || running.out().contains("Recorded"));
        assert_eq!(project.read(GRAPH), whole.read(GRAPH), "{ending}");
    }
}

/// Each run restores what the last left, then edits and saves as fast as it can until it is killed.
#[test]
fn kills_lose_no_edit_that_was_answered_and_spoil_no_file() {
    let kills = if is_full_run() { 1000 } else { 150 };
    let project = linked_rooms();
    let mut random = fastrand::Rng::with_seed(1);
    let mut answered = BTreeSet::new();
    for round in 0..kills {
        let mut child = project.command("serve LEVEL").spawn().unwrap();
        let mut requests = String::new();
        for step in 0..40 {
            let action = match step {
                0 if random.bool() => "waypoints.restore()",
                _ if random.u8(..4) == 0 => "assert(waypoints.save())",
                _ => "",
            };
            let source = format!("waypoints.tag({}, '{round}.{step}') {action}", random.u8(1..=4));
            let request =
                json!({ "jsonrpc": "2.0", "id": step, "method": "eval", "params": { "source": source } });
            requests += &format!("{request}\n");
        }
        child.stdin.as_mut().unwrap().write_all(requests.as_bytes()).unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines().map_while(Result::ok);
        let mut answers = lines.filter(|line| line.contains("\"result\""));
        let first = answers.next().expect("it starts, whatever the last kill left");
        std::thread::sleep(Duration::from_micros(random.u64(..6000)));
        child.kill().unwrap();
        child.wait().unwrap();
        for (step, answer) in [first].into_iter().chain(answers).enumerate() {
            assert!(!answer.contains("\"failed\":true"), "{answer}");
            answered.insert(format!("{round}.{step}"));
        }
    }
    let tags = project.check(
        "waypoints.restore() assert(waypoints.count() == 4 and waypoints.route(1, 4))
         for _, waypoint in ipairs(waypoints.all()) do print(table.concat(waypoint.tags, ' ')) end",
    );
    let kept: BTreeSet<_> = tags.out.split_whitespace().map(String::from).collect();
    assert!(answered.len() >= kills);
    assert_eq!(answered.difference(&kept).collect::<Vec<_>>(), [""; 0]);
    let names = project.names_in("waypoints");
    assert!(
        names.len() <= 1 + 2 * 9 + 2,
        "a graph, its drafts, their locks and a half-written file: {names:?}"
    );
}
