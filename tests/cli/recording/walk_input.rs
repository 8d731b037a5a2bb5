//! A walk's columns, and a game's log lines. `src/formats/walk/tests.rs` has the many forms of each.

use super::ROUND_THE_WALL;
use crate::project::{Project, TWO_ROOMS, walk_through};

const GRAPH: &str = "waypoints/level.toml";

/// A sample every half second and every three units: a respawn, if the time is not read.
fn sparse_walk(header: &str, half_second: u64) -> String {
    let rows = walk_through(&ROUND_THE_WALL);
    let rows = (0..).zip(rows.lines().step_by(6));
    let rows = rows.map(|(index, row)| format!("{},{}\n", index * half_second, row.replace(' ', ",")));
    format!("{header}\n{}", String::from_iter(rows))
}

#[test]
fn a_time_in_any_unit_gives_the_same_graph() {
    let graph = |walk: String| {
        let project = Project::drawn(TWO_ROOMS);
        assert_eq!(project.write("a.csv", walk).run("record LEVEL --walk a.csv").exits(0).err, "");
        project.read(GRAPH)
    };
    let wanted = graph(sparse_walk("time_ms,x,y,z", 500));
    assert_eq!(graph(sparse_walk("Elapsed [us],Pos.X,Pos.Y,Pos.Z", 500_000)), wanted);
    assert_eq!(graph(sparse_walk("frame (60 Hz),x,y,z", 30)), wanted);
    assert_ne!(graph(sparse_walk("time_ms,x,y,z", 100)), wanted);
}

#[test]
fn a_column_that_is_not_placed_is_named_and_one_that_would_be_misread_changes_nothing() {
    let project = Project::drawn(TWO_ROOMS);
    for (header, words) in
        [("frame,x,y,z", "`frame` counts frames"), ("stamp,x,y,z", "`stamp` goes up by 500")]
    {
        project.write("a.csv", sparse_walk(header, 500));
        project.run("record LEVEL --walk a.csv").exits(2).complains(&["a.csv: line", words]);
        assert!(!project.path(GRAPH).exists());
    }
    let walk = sparse_walk("zeit,x,y,z", 1);
    project
        .write("a.csv", &walk)
        .run("record LEVEL --walk a.csv")
        .exits(0)
        .complains(&["warning: a.csv: line 1", "`zeit`"]);
    project
        .feed("record LEVEL --walk -", walk)
        .exits(0)
        .complains(&["warning: standard input: line 1", "`zeit`"]);
}

#[test]
fn a_live_walk_passes_over_log_lines_and_says_how_many() {
    let walk = walk_through(&ROUND_THE_WALL);
    let clean = Project::drawn(TWO_ROOMS);
    assert!(!clean.feed("record LEVEL --walk -", &walk).exits(0).err.contains("log line"));

    let mut noisy = b"\x80\xff\xfe engine\n4 6 0 1\nLoading 50%\r".to_vec();
    for row in walk.lines() {
        noisy.extend(format!("{row}\r\n\n[12:00:01] ").as_bytes());
        noisy.extend(b"caf\xe9 at x 1 y 2\n");
    }
    let project = Project::drawn(TWO_ROOMS);
    let outcome = project.feed("record LEVEL --walk - --json", noisy).exits(0);
    assert_eq!(outcome.json()["samples"], 29);
    outcome.complains(&["standard input: passed over 32 log lines; the first is line 1"]);
    assert_eq!(project.read(GRAPH), clean.read(GRAPH));
}

#[test]
fn a_stream_of_only_log_lines_is_an_error() {
    let project = Project::drawn(TWO_ROOMS);
    let outcome = project.feed("record LEVEL --walk -", "Starting up\nx y z\nBye\n").exits(2);
    outcome.complains(&["no samples", "3 log lines; the first is line 1: `Starting up`"]);
    assert!(!project.path(GRAPH).exists());
}
