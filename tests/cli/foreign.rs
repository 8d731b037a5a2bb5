//! Other programs' waypoint files, and files as people save them.

mod bot_warfare;
mod signatures;
mod xonotic;

use std::collections::BTreeSet;

use crate::project::{Project, TWO_ROOMS, shared, walk_through};

/// Round the wall of `TWO_ROOMS`. The link from 0 to 3 goes through it.
pub const CSV: &str = "4\n1.5 1.5 0,1 3,stand,,,\n3.5 4.5 0,0 2,crouch,10.5 -90 0,,\n5.5 4.5 0,1 3,climb,,,x\n7.5 1.5 0,2,stand,,,\n";
pub const TORQUE: &str = "$B::Count = 3;\r\n$B::Count_Calculated = 3;\r\n$B::Maker = \"a \\\"b\\\"\";\r\n$B::R0 = \"1 2 \";\r\n$B::R1 = \"0 \";\r\n$B::R2 = \"\";\r\n\
    $B::Team1 = 2;\r\n$B::Version = 1;\r\n$B::W0 = \"1.25 2 3\";\r\n$B::W1 = \"-4 5 0.000001\";\r\n$B::W2 = \"7 8 9\";\r\n";
pub const JSON: &str = r#"{"version": 1, "class": "point", "by": {"tool": [1]}, "waypoints": [{"id": 4, "pos": [1.0, 1.0, 0.0], "tags": ["a"], "radius": 2.5},
    {"id": 9, "pos": [2.0, 1.0, 0.0], "tags": []}], "links": [{"from": 4, "to": 9, "kind": "pad", "cost": 1.5}, {"from": 9, "to": 4, "kind": "zip", "cost": 0.25}]}"#;

/// By way of TOML.
fn round_trip(name: &str, content: impl AsRef<[u8]>, ending: &str) -> String {
    let project = Project::with_level(name, content);
    project.run("convert LEVEL own.toml").exits(0);
    project.run(&format!("convert own.toml back.{ending}")).exits(0);
    project.read(&format!("back.{ending}"))
}

#[test]
fn each_format_comes_back_with_all_that_it_held() {
    assert_eq!(round_trip("a.CSV", CSV, "csv"), CSV);
    assert_eq!(round_trip("a.mis.bot", TORQUE, "bot"), TORQUE);
    let value = |text: &str| serde_json::from_str::<serde_json::Value>(text).unwrap();
    assert_eq!(value(&round_trip("a.txt", JSON, "json")), value(JSON));
    assert_eq!(round_trip("a.json", round_trip("a", CSV, "json"), "csv"), CSV);
}

#[test]
fn torque_may_count_from_one_use_brackets_and_have_blanks() {
    let text = "$b::count = \"3\";\n$B::W[1] = \"1 1 0\";\n$B::W[2] = \"\";\n$B::w3 = \"2 1 0\";\n$B::R[1] = \"2 3\";\n$B::R2 = \"1\";";
    assert_eq!(round_trip("a.bot", text, "csv"), "2\n1 1 0,1,stand,,,\n2 1 0,,stand,,,\n");
}

#[test]
fn what_a_format_cannot_hold_is_reported_and_no_prop_becomes_code() {
    let project = Project::depot();
    project.run("convert waypoints/depot.toml a.csv --level LEVEL").exits(0).complains(&[
        "the kinds and the costs",
        "ids",
        "y is up",
    ]);
    project
        .write("a.csv", CSV)
        .run("convert a.csv a.bot")
        .exits(0)
        .complains(&["the props `angles`, `csv.6`, `type`"]);
    let sly = "version = 1\nclass = 'human'\nwaypoints = [{ id = 0, pos = [0, 0, 0], props = { 'torque.A' = '1; quit()', 'torque.B' = '\"\\\\\"; quit(); \"' } }]";
    project.write("sly.toml", sly).run("convert sly.toml sly.bot").exits(0);
    assert!(!project.read("sly.bot").contains("quit"));
}

#[test]
fn with_no_level_links_are_unproved_and_route_and_check_use_the_graph_alone() {
    let project = Project::with_level("a.csv", CSV);
    project.run("convert LEVEL a.toml").exits(0);
    assert_eq!(project.read("a.toml").matches("unproved = true").count(), 7);
    for file in ["a.csv", "a.toml"] {
        assert_eq!(
            project.run(&format!("route {file} 3 0 --json")).exits(0).json()["ids"],
            serde_json::json!([3, 2, 1, 0])
        );
        assert_eq!(project.run(&format!("route {file} 1.5,0.5,0 3 --json")).exits(0).json()["length"], 7.0);
        project
            .run(&format!("route {file} 0 3 --through 1"))
            .exits(0)
            .says(&["0 > 3", "through waypoint 1 takes 0.01 s longer"]);
        assert_eq!(project.run(&format!("check {file} --json")).exits(0).json()["links"], 7);
    }
    project.run("route LEVEL 0 4").exits(2).complains(&["there is no waypoint 4"]);
    project.run("check LEVEL --fix").exits(2).complains(&["--fix needs a level"]);
    project.script("").exits(2).complains(&["these are waypoints"]);
    project.write("a.csv", "4\n0 0 0,1 2,stand\n1 0 0,0,stand\n2 0 0,,stand\n3 0 0,,stand");
    project.run("check LEVEL").exits(1).says(&["no links join waypoint 3", "links lead to waypoint 2"]);
    project.run("route LEVEL 2 0").exits(1).says(&["no chain of links leads from waypoint 2 to 0"]);
}

#[test]
fn with_a_level_they_are_proved_and_the_file_is_only_read() {
    let project = Project::drawn(TWO_ROOMS);
    project.write("a.csv", CSV).run("convert a.csv a.toml --class point").exits(0);
    for file in ["a.csv", "a.toml"] {
        project
            .run(&format!("check LEVEL --waypoints {file}"))
            .exits(1)
            .says(&["cannot be travelled: from waypoint 0 to 3", "1 error,"]);
        let outcome = project.run(&format!("route LEVEL 0 3 --waypoints {file}")).exits(0);
        outcome.says(&["0 > 1 > 2 > 3"]).complains(&["1 of 7 are broken"]);
    }
    project.run("check LEVEL --waypoints a.toml --fix").exits(0);
    assert!(!project.read("a.toml").contains("unproved") && project.read("a.toml").contains("climb"));
    project.run("generate LEVEL --waypoints a.csv").exits(2).complains(&["not overwritten"]);
    project
        .write("a.lua", "print(waypoints.get(1).props.type)")
        .run("run LEVEL a.lua --waypoints a.csv")
        .exits(0)
        .says(&["crouch"]);
    assert_eq!(project.read("a.csv"), CSV);
}

/// Each way of saving a text, whatever is in it.
fn savings(text: &str) -> Vec<Vec<u8>> {
    let loose = format!("\u{feff}\n{}\n", text.replace('\r', "").replace('\n', "  \r\n\r\n"));
    let wide = |to_bytes: fn(u16) -> [u8; 2]| loose.encode_utf16().flat_map(to_bytes).collect();
    vec![text.into(), wide(u16::to_le_bytes), wide(u16::to_be_bytes), loose.clone().into()]
}

#[test]
fn waypoints_are_the_same_however_they_were_saved() {
    let rows = &CSV[2..];
    let reordered = rows.lines().map(|row| row.rsplit(',').collect::<Vec<_>>().join("\t") + "\n");
    let forms = [
        CSV.into(),
        CSV.replace(',', "\t"),
        CSV.replace(',', ";").replace('.', ","),
        format!("My waypoints,,,,,\n,,,,,\n4,,,,,\n{rows}"),
        format!("Origin,LINKS,Type,Angles,,\n{}", rows.replace("1.5 1.5 0", "\"1,5 1,5 0\"")),
        format!("Yard\ncsv.6\tnote\tangles\ttype\tchildren\tposition\n{}", String::from_iter(reordered)),
    ];
    for bytes in forms.iter().flat_map(|form: &String| savings(form)) {
        assert_eq!(round_trip("a.txt", &bytes, "csv"), CSV, "{}", String::from_utf8_lossy(&bytes));
    }
    savings(TORQUE).iter().for_each(|bytes| assert_eq!(round_trip("a", bytes, "bot"), TORQUE));
    savings(JSON)
        .iter()
        .for_each(|bytes| assert_eq!(round_trip("a", bytes, "json"), round_trip("a", JSON, "json")));
}

#[test]
fn a_walk_gives_the_very_same_file_however_it_was_saved() {
    let points = walk_through(&[[1.5, 1.5, 0.0], [3.5, 4.5, 0.0], [5.5, 4.5, 0.0], [7.5, 1.5, 0.0]]);
    let clean = String::from_iter(
        points.lines().enumerate().map(|(index, line)| format!("{} {line}\n", index as f64 / 4.0)),
    );
    let reordered =
        String::from_iter(clean.lines().map(|line| line.rsplit(' ').collect::<Vec<_>>().join(",") + "\n"));
    let forms = [
        clean.clone(),
        clean.replace(' ', "\t"),
        clean.replace(' ', ","),
        clean.replace(' ', ";").replace('.', ","),
        format!("My walk\nZ,y,X,Time\n{reordered}"),
    ];
    let recorded = forms.iter().flat_map(|form| savings(form)).map(|bytes| {
        let project = Project::drawn(TWO_ROOMS);
        project.write("a.walk", bytes).run("record LEVEL --walk a.walk").exits(0);
        project.read("waypoints/level.toml")
    });
    assert_eq!(BTreeSet::from_iter(recorded).len(), 1);
}

#[test]
fn a_bad_file_is_refused_and_leaves_the_target_as_it_was() {
    for (name, text, words) in [
        ("a.csv", CSV.replace('.', ","), "a decimal comma needs quotes"),
        ("a.csv", CSV[2..].replace("7.5", "nan"), "line 4: `nan` is not a finite number"),
        ("a.bot", TORQUE.replace("Count = 3", "Count = 4"), "line 1: the count is 4, but there are 3"),
        ("a.bot", TORQUE[..TORQUE.len() - 5].into(), "line 11: "),
        ("a.json", JSON.replace("\"id\": 9", "\"id\": 4"), "waypoints[1]: the number 4 is used twice"),
        ("a.json", JSON.replace("\"version\": 1", "\"version\": 2"), "version: it is 2"),
    ] {
        let project = Project::with_level(name, text);
        project
            .write("out.json", "precious")
            .run("convert LEVEL out.json")
            .exits(2)
            .complains(&[name, words]);
        assert_eq!(project.read("out.json"), "precious");
    }
}

#[test]
fn real_bot_warfare_files_come_back_the_same() {
    let parsed = |text: &str| {
        let numbers = |field: &str| {
            field.split_whitespace().map(|word| word.parse::<f64>().unwrap()).collect::<Vec<_>>()
        };
        let row = |row: &str| {
            let fields: Vec<_> = row.split(',').collect();
            (
                numbers(fields[0]),
                BTreeSet::from_iter(fields[1].split_whitespace().map(String::from)),
                fields[2].to_owned(),
                numbers(fields[3]),
            )
        };
        text.lines().skip(1).filter(|line| !line.is_empty()).map(row).collect::<Vec<_>>()
    };
    for (name, count, links) in [("shipment", 75, 183), ("crash", 224, 702), ("cargoship", 234, 678)] {
        let Some(path) = shared(&format!("data/waypoints/mp_{name}_wp.csv")) else { return };
        let text = std::fs::read_to_string(&path).unwrap();
        assert_eq!(parsed(&round_trip("a.csv", &text, "csv")), parsed(&text));
        let found = Project::on(&path).run("check LEVEL --json").json();
        assert!(found["waypoints"] == count && found["links"] == links, "{found}");
    }
}
