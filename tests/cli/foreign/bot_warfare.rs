//! Flawed files that the game loads all the same.

use super::CSV;
use crate::project::{Project, TWO_ROOMS};

#[test]
fn a_flawed_file_is_read_as_the_game_reads_it_with_a_warning() {
    let same = || CSV.to_owned();
    for (from, to, wanted, words) in [
        (
            "1 3,stand",
            "1 3 9,stand",
            same(),
            "line 2, waypoint 0: the link `9` is left out, as there is no waypoint 9",
        ),
        ("1 3,stand", "1 -17.5 3,stand", same(), "line 2, waypoint 0: the link `-17.5` is left out"),
        (
            "1 3,stand",
            "1 3 99999999999999999999,stand",
            same(),
            "the link `99999999999999999999` is left out",
        ),
        (
            "1 3,stand",
            "1 3.75,stand",
            same(),
            "`3.75` is not a waypoint's number; as in the game, it is a link to 3",
        ),
        ("0 2,crouch", "undefined 2,crouch", same(), "line 3, waypoint 1: `undefined` is not"),
        ("4\n", "4000000000\n", same(), "line 1: the count is 4000000000, but 4 waypoints follow"),
        ("4\n", "4.0\n", same(), "line 1: the count `4.0` is read as 4"),
        ("2,stand,,,\n", "2,stand,,,\n9 9 0,0,stand,,,\n", same(), "the count is 4, but 5 waypoints follow"),
        ("2,stand,,,\n", "2,stand,,,\nmade by Ann\n", same(), "the rest are left out"),
        ("10.5 -90 0", "10.5 -90 0 7", same(), "`10.5 -90 0 7` is read as the angles 10.5 -90 0"),
        (
            "10.5 -90 0",
            "10.5 -90 -1.#IND",
            CSV.replace("-90 0", "-90 -1"),
            "is read as the angles 10.5 -90 -1",
        ),
        ("10.5 -90 0", "-90", CSV.replace("10.5 -90 0", ""), "the angles `-90` are not three numbers"),
        ("1 3,stand", "1 3 9,<a;b>", CSV.replacen("stand", "<a b>", 1), "the link `9` is left out"),
        (",,,x", ",,,x,y;z", same(), "line 4, waypoint 2: `y;z` is in a field too many"),
        ("7.5 1.5 0", "7.5f 1.5 0", same(), "is read as the position 7.5 1.5 0"),
        (
            "7.5",
            "nan",
            CSV.replace("7.5", "0"),
            "line 5, waypoint 3: `nan 1.5 0` is read as the position 0 1.5 0",
        ),
        ("7.5 1.5 0", "7.5", CSV.replace("7.5 1.5 0", "0 0 0"), "the game puts it at 0 0 0"),
    ] {
        for name in ["a.csv", "unnamed"] {
            let project = Project::with_level(name, CSV.replacen(from, to, 1));
            let outcome = project.run("convert LEVEL out.csv").exits(0).complains(&[words]);
            assert_eq!(outcome.err.lines().count(), 1, "{}", outcome.err);
            assert_eq!(project.read("out.csv"), wanted, "{to}");
        }
    }
}

#[test]
fn a_blank_line_that_the_count_takes_in_keeps_its_number() {
    let project = Project::with_level("a.csv", "3\n0 0 0,2,stand,,,\n\n9 0 0,0,stand,,,\n");
    let route =
        project.run("route LEVEL 0 2 --json").exits(0).complains(&["line 3: the count takes in this line"]);
    assert_eq!(route.json()["length"], 9.0);
}

#[test]
fn many_flaws_make_one_warning_and_a_sound_file_makes_none() {
    let project = Project::drawn(TWO_ROOMS);
    project.write("a.csv", CSV.replace("1 3,stand", "1 7 8,stand").replace(",2,stand", ",2 -1,stand"));
    for command in ["route a.csv 0 3", "route LEVEL 0 3 --waypoints a.csv"] {
        let outcome = project.run(command).exits(0).says(&["0 > 1 > 2 > 3"]);
        assert_eq!(
            outcome.err,
            "warning: the waypoint file has 3 flaws, from line 2 on; `waypost check` lists them\n"
        );
    }
    assert_eq!(project.write("a.csv", CSV).run("route a.csv 0 3").exits(0).err, "");
}

#[test]
fn check_lists_each_flaw_with_its_line_with_a_level_or_without() {
    let project = Project::drawn(TWO_ROOMS);
    project.write("a.csv", CSV.replacen("4\n", "6\n", 1).replacen("1 3,stand", "1 3 9,stand", 1));
    for line in ["check a.csv --json", "check LEVEL --waypoints a.csv --json"] {
        let report = project.run(line).json();
        let flaws =
            report["problems"].as_array().unwrap().iter().filter(|problem| problem["kind"] == "file_flaw");
        let places = flaws.map(|flaw| flaw["message"].as_str().unwrap().split(": ").nth(1).unwrap());
        assert_eq!(places.collect::<Vec<_>>(), ["line 1", "line 2, waypoint 0"], "{line}");
    }
}
