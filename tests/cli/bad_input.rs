//! Exit 2, with the file, the place and the cause.

use crate::project::{Project, TWO_ROOMS, map_of};

#[test]
fn a_missing_file_is_named() {
    let project = Project::drawn(TWO_ROOMS);
    for (line, file) in [
        ("route lost.obj 1,1,0 2,2,0", "lost.obj"),
        ("record LEVEL --walk lost.walk", "lost.walk"),
        ("run LEVEL lost.lua", "lost.lua"),
        ("repl LEVEL --config lost.toml", "lost.toml"),
    ] {
        project.run(line).exits(2).complains(&[&format!("{file}: cannot read it: no such file")]);
    }
}

#[test]
fn a_bad_level() {
    let map = map_of(TWO_ROOMS);
    for (name, text, words) in [
        ("a.map", &map[..map.len() - 10], "a.map: line 8: the file is cut short: it has 4 of 5 rows"),
        ("a.map", &map[..map.len() - 4], "line 9: the row has 6 cells, but the width is 9"),
        ("a.map", &map.replace("octile", "hex"), "line 1: the type is `hex`"),
        ("a.map", &map.replacen('@', "?", 1), "line 5, column 5: '?'"),
        ("a.map", &map.replace("height 5", "height 99999999999"), "5 of 99999999999 rows"),
        ("a.obj", "v 0 0 0\nv 1 nan 0", "a.obj: line 2: `nan` is not a finite number"),
        ("a.obj", "v 0 0 0\nv 1 0", "line 2: a vertex needs 3 numbers"),
        ("a.obj", "v 0 0 0\nv 1 0 0\nf 1 2 3", "line 3: a face uses vertex 3, but there are only 2"),
        ("a.obj", "v 0 0 0\nv 1 0 0\nf 1 2", "line 3: a face needs 3 corners"),
        ("a.obj", "v 0 0 0", "a.obj: the level has nothing solid"),
        ("a.obj", "v 0 0 0\nv 1e8 0 0\nv 0 0 1e8\nf 1 2 3", "level.scale"),
        ("a.bsp", "", "a.bsp: the file is empty"),
        ("a.png", "\u{89}PNG", "a.png: the PNG is damaged"),
        ("a.gif", "GIF89a", "not a level that Waypost reads"),
    ] {
        Project::with_level(name, text).script("").exits(2).complains(&[words]);
    }
}

#[test]
fn a_bad_walk_changes_nothing() {
    let project = Project::drawn(TWO_ROOMS);
    for (walk, words) in [
        ("0 1 1 0\n0.1 NaN 1 0", "a.walk: line 2: `NaN` is not a finite number"),
        ("0 1 1 0\ninf 1 1 0", "line 2: `inf` is not a finite number"),
        ("0 1 1 0\n0.1 1 one 0", "line 2: `one` is not a number"),
        ("0 1 1 0\n\n0.1 1 1", "line 3: expected 4 values as above, found 3"),
        ("1 2", "line 1: expected `time x y z` or `x y z`"),
        ("# nothing", "no samples"),
        ("0,1,1,0\n#DIV/0!,1,1,0", "line 2: `#DIV/0!` is not a number"),
        ("time,x,y\n0,1,1", "line 1: the header must name all of x, y and z"),
        (
            "0 1 1 0\n0.1 500 1 0\n0.2 501 1 0",
            "line 2: (500, 1, 0) is outside the level, which spans (0, 0, 0) to (9, 5, 0)",
        ),
    ] {
        project.write("a.walk", walk).run("record LEVEL --walk a.walk").exits(2).complains(&[words]);
        assert!(!project.path("waypoints").exists());
    }
    project
        .feed("record LEVEL --walk -", "500 1 0\n")
        .exits(2)
        .complains(&["standard input: line 1", "outside the level"]);
    assert!(!project.path("waypoints").exists());
}

#[test]
fn a_bad_config() {
    for (config, words) in [
        ("[recorder]\n\nspaceing = 2", "line 3: unknown field `spaceing`, expected one of `rule`, `spacing`"),
        ("[recorder]\n\nspaceing = 2", "did you mean `spacing`?"),
        ("[rotues]\nends = 2", "line 1: unknown field `rotues`, expected one of `sim`, `level`"),
        ("[rotues]\nends = 2", "did you mean `routes`?"),
        ("[classes.human]\nhieght = 2", "line 2: unknown field `hieght`, expected one of `width`, `height`"),
        ("[classes.human]\nhieght = 2", "did you mean `height`?"),
        ("[classes.human]\nspeed = nan", "line 2: expected a number from 0.001 to 1000000, found NaN"),
        ("[classes.human]\nspeed = 'fast'", "line 2: invalid type: string \"fast\", expected a number"),
        ("\n[classes.ghost]\nwidth = 0", "line 2: class `ghost` needs a `width` or a `cell`"),
        ("[classes.a]\nlike = 'hunan'", "line 2: `like` names no class; did you mean `human`?"),
        ("[classes.a]\nlike = 'b'\n[classes.b]\nlike = 'a'", "is like a class that is like it"),
        (
            "recorder.rule = 'clasic'",
            "unknown variant `clasic`, expected `corners` or `classic`; did you mean `classic`?",
        ),
        ("[routes]\nends = 0", "line 2: invalid value: integer `0`, expected a whole number, 1 or more"),
        ("tiled.cells = 256", "`256`, expected a whole number from 1 to 255"),
        ("tiled.solid_tiles = [1, 'a']", "expected a whole number, 0 or more"),
        ("flow.cache_bytes = -1", "`-1`, expected a whole number, 0 or more"),
        ("sim = 3", "expected a table"),
        ("[sim]\ntick_rate =", "line 2: "),
        ("classes = 3", "line 1: "),
        ("[sim]\ntick_rate =\u{a0}30", "line 2: U+00A0 is no plain space"),
        ("[sim]\ntick_rate\u{a0}= 30", "line 2: U+00A0 is no plain space"),
    ] {
        Project::drawn(TWO_ROOMS)
            .write("config/waypost.toml", config)
            .script("")
            .exits(2)
            .complains(&["waypost.toml: line", words]);
    }
}

#[test]
fn bad_words_on_the_command_line() {
    let project = Project::depot();
    for (line, words) in [
        ("route LEVEL spawn_yrad flag", "did you mean `spawn_yard`?"),
        ("route LEVEL 1,2 flag", "three numbers"),
        ("route LEVEL flag nan,0,0", "`nan` is not a finite number"),
        ("route LEVEL flag flag --class quake4", "unknown class `quake4`"),
        ("route LEVEL flag flag --picture a.jpg", ".png or .svg"),
        ("run LEVEL a.lua --seconds -1", "negative"),
        ("record LEVEL --walk - --origin-height nan", "finite"),
    ] {
        project.run(line).exits(2).complains(&[words]);
    }
}
