//! What every write keeps to, whoever asks for it.

use super::{GRAPH, linked_rooms};
use crate::project::{Project, Running};

#[test]
fn no_command_or_script_writes_over_an_input() {
    let project = linked_rooms();
    let inputs = [
        ("walk.svg", "1.5 0.5 0\n"),
        ("script.svg", "print(1)"),
        ("config.svg", "# mine"),
        ("part.lua", "return 1"),
    ];
    for (name, text) in inputs {
        project.write(name, text);
    }
    let refusals = [
        ("record LEVEL --walk walk.svg --picture walk.svg", "the walk"),
        ("run LEVEL script.svg --picture script.svg", "the script"),
        ("route LEVEL 1 2 --config config.svg --picture config.svg", "the config"),
        ("convert waypoints/level.toml config.svg --config config.svg --to json", "the config"),
        ("convert waypoints/level.toml level.map --level LEVEL --to csv", "the level"),
        ("convert waypoints/level.toml waypoints/level.toml --level LEVEL", "the input"),
    ];
    for (line, words) in refusals {
        project.run(line).exits(2).complains(&["not overwritten", words]);
    }
    project.write("other.txt", "").check(
        "require('part')
         for _, input in ipairs({ 'level.map', 'test.lua', 'part.lua' }) do
           assert(not io.open(input, 'w') and not io.open(input, 'r+') and not os.remove(input), input)
           assert(not os.rename('other.txt', input) and not waypoints.save(input) and io.open(input), input)
         end",
    );
    for (name, text) in inputs {
        assert_eq!(project.read(name), text);
    }
}

#[test]
fn a_read_only_file_is_left_alone_and_the_command_fails() {
    let project = linked_rooms();
    let graph = project.read(GRAPH);
    project.write("a.walk", "1.5 0.5 0").write("a.svg", "mine").write("m.waypoints.cache", "mine");
    project
        .write("a.lua", "waypoints.tag(2, 'new') waypoints.save()")
        .write("b.lua", "draw.picture('a.svg')");
    for name in [GRAPH, "a.svg", "m.waypoints.cache"] {
        project.set_read_only(name, true);
    }
    let lines = [
        "generate LEVEL",
        "generate LEVEL --fresh",
        "check LEVEL --fix",
        "record LEVEL --walk a.walk",
        "run LEVEL a.lua",
        "run LEVEL b.lua",
        "route LEVEL 1 2 --picture a.svg",
        "convert waypoints/level.toml m.waypoints",
    ];
    for line in lines {
        project.run(line).exits(2).complains(&["it is read-only"]);
    }
    assert_eq!(
        [GRAPH, "a.svg", "m.waypoints.cache"].map(|name| project.read(name)),
        [&graph, "mine", "mine"]
    );
    assert!(!project.path("m.waypoints").exists(), "a game's files are written together or not at all");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_fails_the_command_on_stdout_too() {
    let project = linked_rooms();
    project.write("a.lua", "every(0, function() print('more') end)");
    let lines = [
        "route LEVEL 1 4",
        "route LEVEL 1 4 --json",
        "check LEVEL",
        "generate LEVEL",
        "run LEVEL a.lua",
        "view LEVEL --no-open",
        "convert waypoints/level.toml a.json",
        "completions bash",
        "--help",
        "--version",
    ];
    for line in lines {
        let child =
            project.command(line).stdout(std::fs::File::create("/dev/full").unwrap()).spawn().unwrap();
        crate::project::Outcome::of(child).exits(2).complains(&["standard output: cannot write it"]);
    }
    // A device is written to, and not replaced.
    project.run("convert waypoints/level.toml /dev/stdout --to csv").exits(0).says(&["\n1.5 0.5 0,1"]);
}

#[test]
fn a_process_keeps_its_ids_though_another_has_renumbered_its_waypoints() {
    let project = Project::open(9, 5);
    // The rows are typed, since the two would share one script, and the first would reload the second's.
    let [mut first, mut second] = [1, 2].map(|y| {
        let mut running = Running::start(&project, "repl LEVEL");
        running.type_in(&format!("for x = 1, 4 do waypoints.add({{ x, {y}, 0 }}) end\n"));
        assert_eq!(running.ask("waypoints.count()"), "4");
        running
    });
    first.ask("waypoints.save(), waypoints.tag(3, 'first')");
    second.ask("waypoints.save(), waypoints.tag(3, 'second')");
    first.ask("waypoints.save()");
    second.ask("waypoints.save()");
    project.check(
        "assert(waypoints.count() == 8)
         for _, w in ipairs(waypoints.all()) do
           assert(table.concat(w.tags) == (w.pos.x == 3 and ({ 'first', 'second' })[w.pos.y] or ''), w.pos)
         end",
    );
    assert_eq!(project.names_in("waypoints"), ["level.toml"]);
}

#[test]
fn processes_that_save_at_once_lose_nothing() {
    let project = Project::open(60, 5);
    let start = |row: u32| {
        let script = format!(
            "for x = 1, 50 do
               waypoints.tag(waypoints.add({{ x, {row}, 0 }}), '{row}-' .. x) assert(waypoints.save())
             end"
        );
        project.write(&format!("{row}.lua"), script).command(&format!("run LEVEL {row}.lua")).spawn().unwrap()
    };
    for child in [1, 2, 3].map(start) {
        crate::project::Outcome::of(child).exits(0);
    }
    project.check(
        "assert(waypoints.count() == 150, waypoints.count())
         for _, waypoint in ipairs(waypoints.all()) do
           assert(table.concat(waypoint.tags) == ('%d-%d'):format(waypoint.pos.y, waypoint.pos.x))
         end",
    );
    assert_eq!(project.names_in("waypoints"), ["level.toml"]);
}
