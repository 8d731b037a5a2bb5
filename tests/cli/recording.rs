//! From a walk to a graph.

mod walk_input;

use std::io::Write;

use crate::project::{DEPOT, Outcome, Project, TWO_ROOMS, wait_until, walk_through};

const ROUND_THE_WALL: [[f64; 3]; 4] = [[1.5, 0.5, 0.0], [1.5, 4.5, 0.0], [7.5, 4.5, 0.0], [7.5, 0.5, 0.0]];
const LIST: &str = "for _, waypoint in ipairs(waypoints.all()) do print(waypoint.pos, waypoint.hand) end";

fn recorded(project: Project, walk: &str, flags: &str) -> Project {
    project.write("a.walk", walk).run(&format!("record LEVEL --walk a.walk {flags}")).exits(0);
    project
}

#[test]
fn the_demo_does_the_whole_job_in_an_empty_folder() {
    let project = Project::on("");
    let outcome =
        project.run("demo").exits(0).says(&["item_armour: arrived", "item_health: arrived", "depot.png"]);
    assert_eq!(outcome.err, "");
    assert!(std::fs::read(project.path("waypost-demo/depot.png")).unwrap().starts_with(b"\x89PNG"));
    assert_eq!(project.read("waypost-demo/waypoints/depot.toml"), include_str!("../../waypoints/depot.toml"));
    let again = project.run("demo --json --picture again.svg").exits(0).json();
    assert_eq!((&again["bots"][0]["status"], &again["picture"]), (&"arrived".into(), &"again.svg".into()));
}

#[test]
fn any_number_of_threads_gives_the_same_file() {
    for threads in ["1", "5"] {
        let project = Project::with_level("maps/depot.gltf", std::fs::read(DEPOT).unwrap());
        let mut command = project.command("record LEVEL --walk");
        command.arg(DEPOT.replace(".gltf", ".walk")).env("RAYON_NUM_THREADS", threads);
        Outcome::of(command.spawn().unwrap()).exits(0);
        assert_eq!(project.read("waypoints/depot.toml"), include_str!("../../waypoints/depot.toml"));
    }
}

#[test]
fn the_classic_rule_places_where_all_sight_is_lost() {
    let corridor = "......... @@@@@@@@. @@@@@@@@. @@@@@@@@. .........";
    let walk = walk_through(&[[0.5, 0.5, 0.0], [8.5, 0.5, 0.0], [8.5, 4.5, 0.0], [0.5, 4.5, 0.0]]);
    let project = recorded(Project::drawn(corridor), &walk, "--rule classic");
    assert_eq!(
        project.script(LIST).out,
        "vec(0.5, 0.5, 0)\tfalse\nvec(8.5, 1, 0)\tfalse\nvec(8, 4.5, 0)\tfalse\n"
    );
    project.check("assert(bots.spawn({ 0.5, 0.5, 0 }):move_to({ 0.5, 4.5, 0 }) == 'arrived')");
}

#[test]
fn sight_has_a_range_and_starts_at_the_eye() {
    let project = Project::built(&[
        ("Floor", [0.0, -1.0, 0.0], [130.0, 0.0, 9.0]),
        ("Low wall", [0.0, 0.0, 4.0], [9.0, 1.2, 4.2]),
    ]);
    let walk = walk_through(&[
        [1.0, 0.0, 1.0],
        [11.0, 0.0, 1.0],
        [11.0, 0.0, 7.0],
        [1.0, 0.0, 7.0],
        [125.0, 0.0, 7.0],
    ]);
    recorded(project, &walk, "--rule classic").check(
        "assert(#waypoints.visible({ 1, 0, 7 }, { range = 10 }) == 1, 'the first is seen over the low wall')
         local far = 0
         for _, waypoint in ipairs(waypoints.all()) do far = far + (waypoint.pos.x > 20 and 1 or 0) end
         assert(far == 2, far)",
    );
}

#[test]
fn routes_can_turn_where_a_walk_crosses_its_own_track() {
    let loop_with_tails = "
        @@@@.@@@@@@@@
        @@@@.@@@@@@@@
        @@@@.@@@@@@@@
        .............
        @@@@.@@@@@@@.
        @@@@.@@@@@@@.
        @@@@.........";
    let walk = walk_through(&[
        [0.5, 3.5, 0.0],
        [12.5, 3.5, 0.0],
        [12.5, 6.5, 0.0],
        [4.5, 6.5, 0.0],
        [4.5, 0.5, 0.0],
    ]);
    recorded(Project::drawn(loop_with_tails), &walk, "").check(
        "local route = assert(waypoints.route({ 0.5, 3.5, 0 }, { 4.5, 0.5, 0 }))
         assert(route.length < 8, route.length)",
    );
}

#[test]
fn going_over_the_same_ground_adds_nothing() {
    let project = recorded(Project::drawn(TWO_ROOMS), &walk_through(&ROUND_THE_WALL), "");
    let once = project.script(LIST).out;
    let project = recorded(project, &walk_through(&ROUND_THE_WALL), "");
    assert_eq!(project.script(LIST).out, once);
    project.check("assert(waypoints.count() <= 4 and waypoints.route({ 1.5, 0.5, 0 }, { 7.5, 0.5, 0 }))");
}

#[test]
fn hops_falls_and_respawns_leave_no_waypoint_in_the_air_and_no_link_across() {
    let project = Project::built(&[
        ("Near", [0.0, -1.0, 0.0], [10.0, 0.0, 6.0]),
        ("Lava", [10.0, -3.0, 0.0], [30.0, -2.0, 6.0]),
        ("Far", [30.0, -1.0, 0.0], [40.0, 0.0, 6.0]),
    ]);
    project.write("config/waypost.toml", "level.harmful = ['Lava']");
    let first_life = walk_through(&[
        [1.0, 1.8, 3.0],
        [3.0, 0.0, 3.0],
        [5.0, 0.9, 3.0],
        [9.0, 0.0, 3.0],
        [12.0, 0.5, 3.0],
        [14.0, -2.0, 3.0],
    ]);
    let walk = first_life + &walk_through(&[[32.0, 0.5, 3.0], [38.0, 0.0, 3.0]]);
    recorded(project, &walk, "").check(
        "assert(waypoints.count() >= 2)
         for _, waypoint in ipairs(waypoints.all()) do assert(waypoint.pos.y == 0, waypoint.pos) end
         assert(not waypoints.route({ 2, 0, 3 }, { 38, 0, 3 }))",
    );
}

#[test]
fn a_fall_that_no_straight_link_repeats_is_bridged() {
    let project = Project::built(&[
        ("Floor", [0.0, -1.0, 0.0], [20.0, 0.0, 10.0]),
        ("Shelf", [0.0, 3.0, 0.0], [10.0, 3.2, 10.0]),
    ]);
    let off_and_back_under = [
        [2.0, 3.2, 5.0],
        [9.5, 3.2, 5.0],
        [11.5, 3.0, 5.0],
        [9.3, 1.2, 5.0],
        [8.0, 0.0, 5.0],
        [2.0, 0.0, 5.0],
    ];
    recorded(project, &walk_through(&off_and_back_under), "").check(
        "assert(bots.spawn({ 2, 3.2, 5 }):move_to({ 2, 0, 5 }) == 'arrived')
         assert(not waypoints.route({ 2, 0, 5 }, { 2, 3.2, 5 }))",
    );
}

#[test]
fn origin_height_lowers_the_walk_to_the_feet() {
    let project = Project::built(&[("Floor", [0.0, -1.0, 0.0], [20.0, 0.0, 10.0])]);
    project.write("a.walk", walk_through(&[[2.0, 1.7, 5.0], [12.0, 1.7, 5.0]]));
    project.run("record LEVEL --walk a.walk").exits(2).complains(&["a.walk", "--origin-height"]);
    assert_eq!(
        project.run("record LEVEL --walk a.walk --origin-height 1.7 --json").exits(0).json()["waypoints"],
        1
    );
}

#[test]
fn hand_edits_outlive_recording_unless_it_is_fresh() {
    let project = Project::drawn(TWO_ROOMS);
    project.check(
        "local a, b = waypoints.add({ 1.5, 1.5, 0 }), waypoints.add({ 1.5, 2.5, 0 })
         waypoints.unlink(a, b)
         waypoints.tag(waypoints.add({ 2.5, 2.5, 0 }), 'ambush')
         waypoints.add({ 0.5, 2.5, 0 })
         waypoints.save()",
    );
    let project = recorded(project, &walk_through(&ROUND_THE_WALL), "");
    project.check("assert(waypoints.get(4).hand and waypoints.get(3).tags[1] == 'ambush' and #waypoints.route(1, 2).ids > 2)");
    assert!(!recorded(project, &walk_through(&ROUND_THE_WALL), "--fresh").script(LIST).out.contains("true"));
}

#[test]
fn a_stream_is_saved_as_it_goes_and_can_pause_and_mark() {
    let project = Project::drawn(TWO_ROOMS);
    let mut child = project.command("record LEVEL --walk -").spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    stdin.write_all(b"0.5 0.5 0\n1 1 0\n1.5 1.5 0\n2 2 0\nmark\n").unwrap();
    wait_until("the mark is saved", || {
        project.path("waypoints/level.toml").exists()
            && project.read("waypoints/level.toml").contains("hand = true")
    });
    write!(stdin, "pause\n{}resume\n0.5 4.5 0\n", walk_through(&ROUND_THE_WALL)).unwrap();
    drop(stdin);
    Outcome::of(child).exits(0).complains(&["placed waypoint 2 at (2, 2, 0)"]);
    project.check("assert(waypoints.get(2).hand) for _, waypoint in ipairs(waypoints.all()) do assert(waypoint.pos.x < 3) end");
}

#[test]
fn a_stream_that_goes_wrong_keeps_what_it_gave() {
    let project = Project::drawn(TWO_ROOMS);
    project
        .feed("record LEVEL --walk -", walk_through(&ROUND_THE_WALL) + "1 nan 0\n")
        .exits(2)
        .complains(&["standard input: line 30"]);
    project.check("assert(waypoints.route({ 1.5, 0.5, 0 }, { 7.5, 0.5, 0 }))");
}

#[test]
fn a_script_records_a_bot_and_hears_each_placement() {
    let project = Project::drawn(TWO_ROOMS);
    project.check(
        "local heard = {}
         on('waypoint', function(id, pos) heard[id] = pos end)
         local bot = bots.spawn({ 1.5, 0.5, 0 })
         recorder.start(bot)
         local marked
         for _, pos in ipairs({ { 1.5, 2.5, 0 }, { 1.5, 4.5, 0 }, { 7.5, 4.5, 0 }, { 7.5, 0.5, 0 } }) do
           for _ = 1, 30 do bot:warp(bot:position():lerp(pos, 0.2)) wait(0.1) end
           marked = marked or recorder.mark()
         end
         assert(recorder.stop() and waypoints.get(marked).hand and waypoints.count() > 1)
         for _, waypoint in ipairs(waypoints.all()) do assert(heard[waypoint.id] == waypoint.pos) end",
    );
    project.check("assert(waypoints.route({ 1.5, 0.5, 0 }, { 7.5, 0.5, 0 }))");
    project.write("a.walk", "0.5 0.5 0").write("hear.lua", "on('waypoint', print)");
    project
        .run("record LEVEL --walk a.walk --fresh --script hear.lua")
        .exits(0)
        .says(&["1\tvec(0.5, 0.5, 0)"]);
}

#[test]
fn a_copy_of_the_recorder_can_change_the_rule() {
    let project = Project::drawn(TWO_ROOMS);
    let copy =
        include_str!("../../scripts/recorder.lua").replace("state.rule(state, here)", "print('at', here)");
    project
        .write("scripts/mine.lua", copy)
        .write("config/waypost.toml", "recorder.script = '../scripts/mine.lua'");
    project
        .feed("record LEVEL --walk -", "1.5 0.5 0\n")
        .exits(0)
        .says(&["at\tvec(1.5, 0.5, 0)", "0 waypoints"]);
}

#[test]
fn a_walk_reads_the_same_however_it_was_saved() {
    let plain = "0.0 1.5 0.5 0\n0.1 1.5 2.5 0\n0.3 1.5 4.5 0\n0.5 4.5 4.5 0\n0.7 7.5 4.5 0\n0.9 7.5 1.5 0\n";
    let graph = |walk: Vec<u8>| {
        let project = Project::drawn(TWO_ROOMS);
        project.write("a.walk", &walk).run("record LEVEL --walk a.walk").exits(0);
        project.feed("record LEVEL --walk - --waypoints waypoints/piped.toml", walk).exits(0);
        assert_eq!(project.read("waypoints/level.toml"), project.read("waypoints/piped.toml"));
        project.read("waypoints/piped.toml")
    };
    let reversed: String =
        plain.lines().map(|line| line.rsplit(' ').collect::<Vec<_>>().join(",") + "\n").collect();
    let variants = [
        format!("\u{feff}# a comment\n\n{}", plain.replace('\n', " \r\n")).into_bytes(),
        format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        plain.replace(' ', "\t").into(),
        plain.replace(' ', ", ").into(),
        format!("My walk, take 2\nTime;X;Y;Z\n{}", plain.replace(' ', ";").replace('.', ",")).into(),
        format!("z,y,x,time\n{reversed}").into(),
    ];
    for variant in variants {
        assert_eq!(graph(variant), graph(plain.into()));
    }
}
