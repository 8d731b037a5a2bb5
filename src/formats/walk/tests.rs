use super::{LiveReader, WalkEntry, WalkReader};
use crate::formats::error::ParseError;

/// What a reader made of a walk: its samples as `milliseconds elapsed:x,y,z`, and its messages.
#[derive(Debug, Default)]
struct ReadWalk {
    entries: String,
    messages: String,
}

impl ReadWalk {
    fn new(entries: Result<Vec<WalkEntry>, ParseError>, warnings: Vec<ParseError>) -> Self {
        let show = |entry: &WalkEntry| match entry {
            WalkEntry::Sample { elapsed: Some(seconds), pos: [x, y, z] } => {
                format!("{:.0}:{x},{y},{z}", seconds * 1e3)
            }
            WalkEntry::Sample { elapsed: None, pos: [x, y, z] } => format!("{x},{y},{z}"),
            other => format!("{other:?}"),
        };
        let messages =
            warnings.iter().chain(entries.as_ref().err()).map(|error| error.in_file("walk") + "\n").collect();
        let entries =
            entries.map_or("refused".into(), |all| all.iter().map(show).collect::<Vec<_>>().join(" "));
        Self { entries, messages }
    }

    #[track_caller]
    fn assert(&self, entries: &str, words: &[&str]) {
        assert_eq!(self.entries, entries, "{}", self.messages);
        assert!(words.iter().all(|word| self.messages.contains(word)), "no {words:?} in {}", self.messages);
        assert_eq!(self.messages.is_empty(), words.is_empty(), "{}", self.messages);
    }
}

fn file(text: &str) -> ReadWalk {
    let mut reader = WalkReader::default();
    let entries = text.lines().filter_map(|line| reader.read(line).transpose()).collect();
    ReadWalk::new(entries, reader.take_warnings())
}

fn live(text: &str) -> ReadWalk {
    let mut reader = LiveReader::default();
    let mut batches: Vec<_> = text.lines().map(|line| reader.read(line)).collect();
    batches.push(reader.finish());
    let batches: Result<Vec<_>, _> = batches.into_iter().collect();
    let entries = batches.map(|all| all.into_iter().flatten().map(|(_, entry)| entry).collect());
    let mut outcome = ReadWalk::new(entries, reader.take_warnings());
    outcome.messages.extend(reader.log_summary());
    outcome
}

const TWO_SAMPLES: &str = "1,2,3 500:4,5,6";

#[test]
fn the_time_is_known_under_any_common_heading_and_scaled_by_its_unit() {
    for (headings, first, second) in [
        (
            "time|T|seconds|timestamp|Time Stamp|elapsed|Time [s]|t (sec)|time_s|Time/s|gameTime|SIMTIME",
            "2",
            "2.5",
        ),
        ("ElapsedSeconds|Time.time|realtimeSinceStartup|time (seconds since start)|secs|%time", "2", "2.5"),
        (
            "time_ms|Time (ms)|t[ms]|timeMs|TIMEMS|elapsedMillis|ms|ticks_msec|time in milliseconds",
            "2000",
            "2500",
        ),
        ("time_us|Time [\u{b5}s]|t (\u{3bc}s)|usec|timestampMicros", "0", "500000"),
        ("time_ns|timestamp [ns]|nanos", "0", "5e8"),
        ("time_min|Time (minutes)|minutes", "1", "1.0083333"),
        ("time [h]|hours", "0", "0.00013889"),
        ("frame (60 Hz)|tick_60hz|frames@60fps", "60", "90"),
        ("dt|deltaTime", "0.2", "0.5"),
        ("delta_ms|dt (ms)", "200", "500"),
        ("time|timestamp|unix_time", "1700000000", "1700000000.5"),
        ("time|timestamp|epoch", "1700000000000", "1700000000500"),
        ("timestamp", "1700000000000000", "1700000000500000"),
        ("timestamp", "1700000000000000000", "1700000000500000000"),
        ("timestamp|datetime", "2025-01-31T12:59:59.75Z", "2025-01-31T13:00:00.25Z"),
        ("timestamp", "2025-01-31T12:59:59.75-05:00", "2025-01-31T13:00:00.25-05:00"),
        ("Time (mm:ss)", "0:59.75", "1:00.25"),
    ] {
        for heading in headings.split('|') {
            for separator in [",", ", ", ";", "\t", " "] {
                let is_one_word = !heading.split(['(', '[']).next().unwrap().trim().contains(' ');
                let heading = if is_one_word { heading.into() } else { format!("\"{heading}\"") };
                let rows = [[&heading, "x", "y", "z"], [first, "1", "2", "3"], [second, "4", "5", "6"]];
                let text = rows.map(|row| row.join(separator)).join("\n");
                println!("{text}");
                file(&text).assert(TWO_SAMPLES, &[]);
                live(&text).assert(TWO_SAMPLES, &[]);
            }
        }
    }
}

#[test]
fn the_axes_are_known_under_any_common_heading() {
    for form in
        ["pos_?", "Position.?", "? [m]", "? (level units)", "pos?", "?Pos", "p?", "Location ?", "world_pos_?"]
    {
        for case in [str::to_lowercase, str::to_uppercase] {
            let [x, y, z] = ["x", "y", "z"].map(|axis| form.replace('?', &case(axis)));
            println!("{x}");
            file(&format!("{z},{x},Time [s],{y}\n3,1,0,2\n6,4,0.5,5")).assert(TWO_SAMPLES, &[]);
        }
    }
    file("Time [s] x [m] y [m] z [m]\n0 1 2 3\n0.5 4 5 6").assert(TWO_SAMPLES, &[]);
}

#[test]
fn a_column_that_is_not_placed_is_named() {
    let untimed = "1,2,3 100:4,5,6";
    for (text, entries, words) in [
        (
            "t,x,y,z,yaw,room\n0,1,2,3,9,\n0.5,4,5,6,9,the big hall",
            TWO_SAMPLES,
            "columns `yaw`, `room` are not used",
        ),
        (",time,x,y,z\n0,0,1,2,3\n1,0.5,4,5,6", TWO_SAMPLES, "column number 1 is not used"),
        ("frame,time,x,y,z\n0,0,1,2,3\n30,0.5,4,5,6", TWO_SAMPLES, "column `frame` is not used"),
        ("timestamp,time,x,y,z\n7,0,1,2,3\n7,0.5,4,5,6", TWO_SAMPLES, "column `timestamp` is not used"),
        (
            "vel_x,vel_y,vel_z,t,px,py,pz\n0,0,0,0,1,2,3\n0,0,0,0.5,4,5,6",
            TWO_SAMPLES,
            "`vel_x`, `vel_y`, `vel_z` are not",
        ),
        (
            "zeit,x,y,z\n0,1,2,3\n0.5,4,5,6",
            untimed,
            "`zeit` is not used, and samples are taken to be 0.1 s apart",
        ),
        (
            "x,y,z,ping_ms,time_left,h\n1,2,3,9,9,9\n4,5,6,9,8,9",
            untimed,
            "`ping_ms`, `time_left`, `h` are not",
        ),
        ("lap_time,x,y,z\n0,1,2,3\n0.5,4,5,6", TWO_SAMPLES, "`lap_time` is taken as the walk's clock"),
        (
            "hero_x,hero_y,hero_z,t\n1,2,3,0\n4,5,6,0.5",
            TWO_SAMPLES,
            "`hero_x`, `hero_y`, `hero_z` are taken as",
        ),
        (
            "when,east,north,up\n0,1,2,3\n0.5,4,5,6",
            TWO_SAMPLES,
            "`up` are headings, they do not name x, y and z",
        ),
    ] {
        file(text).assert(entries, &["line 1", words]);
    }
}

#[test]
fn a_time_that_cannot_be_seconds_is_refused_with_its_column_and_the_fix() {
    let walk = |header: &str, step: usize| {
        header.to_owned() + &(0..12).map(|index| format!("\n{} 1 2 3", index * step)).collect::<String>()
    };
    for read in [file, live] {
        for heading in ["frame", "Tick", "frameCount", "time (ticks)", "frame_index"] {
            let text = walk(&format!("{heading} x y z"), 1);
            read(&text).assert("refused", &[&format!("`{heading}` counts frames"), "`frame (60 Hz)`"]);
        }
        read(&walk("timestamp x y z", 100))
            .assert("refused", &["line 5", "`timestamp` goes up by 100", "`time_ms"]);
        read(&walk("", 16)).assert("refused", &["`time` goes up by 16"]);
        read(&walk("time_s x y z", 100)).assert(&format!("1,2,3{}", " 100000:1,2,3".repeat(11)), &[]);
        read(&walk("", 5)).assert(&format!("1,2,3{}", " 5000:1,2,3".repeat(11)), &["taken as seconds"]);
    }
    file("0 1 2 3\n600 1 2 3\n601 1 2 3\n602 1 2 3").assert("1,2,3 600000:1,2,3 1000:1,2,3 1000:1,2,3", &[]);
}

#[test]
fn a_thousands_separator_in_the_time_is_not_taken_for_a_decimal_point() {
    file("time_ms;x;y;z\n500;1;2;3\n1,000;4;5;6").assert("refused", &["line 3", "thousands", "`time_ms`"]);
    file("time_ms;x;y;z\n16,667;1;2;3\n516,667;4;5;6").assert(TWO_SAMPLES, &[]);
}

#[test]
fn walks_that_were_joined_end_to_end_are_read_whole() {
    file("0 1 2 3\n\x1a\u{feff}0.5 4 5 6").assert(TWO_SAMPLES, &[]);
}

#[test]
fn a_live_walk_that_lacks_an_axis_does_not_take_the_time_for_one() {
    live("time,x,y\n0,1,2\n1,1,2\n2,1,2").assert("refused", &["line 1", "all of x, y and z"]);
    live("time,x,y,z\n0,1,2,\n1,1,2,\n2,1,2,").assert("", &["4 log lines"]);
}

const LOG_LINES: [&str; 16] = [
    "Player picked up health",
    "Loading level now",
    "[12:00:01] INFO spawned at 1 2 3",
    "12:00:01 60 fps ok",
    "12:00:01 1 2 3",
    "2025-01-31 12:00:01,250 WARN slow",
    "Using x y z",
    "[debug] z y x",
    "axes: z y x",
    "mouse x and y inverted",
    "pos x 1 y 2 z 3",
    "z=1 y=1 x=1",
    "z: 1, y: 1, x: 1",
    "1920 1080",
    "1 2 3 4 5",
    "1700000000000 1700000000000 0",
];

#[test]
fn a_log_line_is_passed_over_wherever_it_comes() {
    let timed = ["0 1 2 3", "0.1 4 5 6", "0.2 7 8 9", "0.3 1 1 1"];
    let untimed = ["1 2 3", "4 5 6", "7 8 9", "1 1 1"];
    let headed = ["z,y,x,time_ms", "3,2,1,0", "6,5,4,100", "9,8,7,200", "1,1,1,300"];
    for (rows, numbers) in [(&timed[..], "1920 1080 60"), (&untimed, "1 0 0 1"), (&headed, "1920 1080 60")] {
        for log in LOG_LINES.into_iter().chain([numbers]) {
            for index in 0..=rows.len() {
                let text = [&rows[..index], &[log], &rows[index..]].concat().join("\n");
                let summary = format!("passed over 1 log line, line {}: `{log}`", index + 1);
                println!("{text}");
                live(&text).assert("1,2,3 100:4,5,6 100:7,8,9 100:1,1,1", &[&summary]);
            }
        }
    }
}

#[test]
fn a_file_is_refused_at_a_log_line() {
    for log in ["Player picked up health", "x=1 y=1 z=1", "pos x 1 y 2 z 3", "12:00:01 1 2 3", "1920 1080"] {
        file(&format!("0 1 2 3\n{log}\n0.1 4 5 6")).assert("refused", &["line 2"]);
    }
}

#[test]
fn commands_keep_their_place_among_the_first_samples() {
    live("640 480 32\npause\n0 1 2 3\nresume\n0.5 4 5 6\nmark\nbye")
        .assert("Pause 1,2,3 Resume 500:4,5,6 Mark", &["2 log lines; the first is line 1"]);
}

#[test]
fn a_layout_that_log_lines_began_gives_way_to_the_samples() {
    let outcome = live("1 0 0\n0 1 0\n0 0 1\n5 1 2 3\n5.5 4 5 6\n6 4 5 6\n6.5 4 5 6");
    assert!(outcome.entries.ends_with(":1,2,3 500:4,5,6 500:4,5,6 500:4,5,6"), "{outcome:?}");
}

#[test]
fn log_lines_of_numbers_never_replace_a_header() {
    live("z y x t\n3 2 1 0\n1 0 0\n0 1 0\n0 0 1\n6 5 4 0.5").assert(TWO_SAMPLES, &["3 log lines"]);
}

#[test]
fn a_header_may_come_again_and_is_warned_of_once() {
    let outcome = live("x y z yaw\n1 2 3 0\nx y z yaw\n4 5 6 0\nz y x t\n3 2 1 0");
    outcome.assert("1,2,3 100:4,5,6 1,2,3", &["line 1: the column `yaw` is not used"]);
    assert_eq!(outcome.messages.lines().count(), 1);
}
