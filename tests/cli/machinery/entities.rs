//! Each game's own rules for the entities of a BSP.

use crate::bsp::{Brush, SOLID, WATER, bsp};
use crate::project::Project;

const FLOOR: Brush = (SOLID, [0.0, 0.0, -16.0], [1000.0, 256.0, 0.0]);
const BARRIER: Brush = (SOLID, [492.0, -50.0, 0.0], [508.0, 306.0, 256.0]);
const BUTTON: Brush = (SOLID, [300.0, 240.0, 16.0], [332.0, 256.0, 48.0]);
const DO_NOT_ENTER: i32 = 0x20_0000;

/// Each entity is its keys and values, with spaces between them and commas in vectors.
fn entities(list: &[&str]) -> String {
    let entity = |keys: &&str| format!("{{ \"{}\" }}\n", keys.replace(' ', "\" \"").replace(',', " "));
    ["classname info_player_deathmatch origin 100,128,32"].iter().chain(list).map(entity).collect()
}

fn map(models: &[&[Brush]], list: &[&str]) -> Project {
    Project::with_level("level.bsp", bsp(models, &[], &entities(list)))
}

/// The kinds of the route to the far end, at a height; or why there is none.
fn way(project: &Project, class: &str, height: u32) -> String {
    let answer =
        project.run(&format!("route LEVEL 100,128,0 900,128,{height} --class {class} --json")).json();
    answer.get("error").unwrap_or(&answer["kinds"]).to_string()
}

fn arrives(project: &Project, height: u32) {
    project.check(&format!(
        "local status, reason = bots.spawn({{ 100, 128, 0 }}):move_to({{ 900, 128, {height} }}) assert(status == 'arrived', reason)"
    ));
}

#[test]
fn a_door_is_opened_through_relays_by_a_touch_or_a_shot() {
    let door = "classname func_door model *1 angle -1 targetname gate wait 5";
    let relays = [
        "classname target_relay targetname a target b",
        "classname target_delay targetname b target gate wait 2",
    ];
    for button in [
        "classname func_button model *2 angle 90 target a",
        "classname func_button model *2 target a health 1",
        "classname trigger_multiple model *2 target a",
    ] {
        let project = map(&[&[FLOOR], &[BARRIER], &[BUTTON]], &[door, relays[0], relays[1], button]);
        assert!(way(&project, "quake3", 0).contains("button"), "{button}");
        arrives(&project, 0);
    }
    assert!(way(&map(&[&[FLOOR], &[BARRIER]], &[door]), "quake3", 0).contains("only a script"));
}

#[test]
fn a_door_that_starts_open_closes_the_way_by_every_means_for_as_long_as_it_stays_shut() {
    let door = "classname func_door model *1 angle -1 targetname gate spawnflags 1 wait -1";
    map(&[&[FLOOR], &[BARRIER]], &[door]).check(
        "local gate, from, to = level.fixture('gate'), { 100, 128, 0 }, { 900, 128, 0 }
         generator.run()
         local function ways()
           return (waypoints.route(from, to) and 1 or 0) + (navmesh.path(from, to) and 1 or 0) + (grid.path(from, to) and 1 or 0)
         end
         assert(ways() == 3 and gate:press())
         wait(5)
         assert(gate:state() == 'closed' and ways() == 0 and #grid.obstructions() == 0)
         assert(bots.spawn(from):move_to(to, { via = 'flow' }) == 'no_route')
         gate:open()
         wait(5)
         assert(ways() == 3 and bots.spawn(from):move_to(to) == 'arrived')",
    );
}

#[test]
fn leaves_are_joined_by_team_in_quake_3_and_by_touch_in_nexuiz() {
    let halves = [[(SOLID, BARRIER.1, [508.0, 128.0, 256.0])], [(SOLID, [492.0, 128.0, 0.0], BARRIER.2)]];
    let doors = |team: &str| {
        let [named, plain] = ["model *1 targetname x", "model *2"]
            .map(|keys| format!("classname func_door angle -1 {keys}{team}"));
        map(&[&[FLOOR], &halves[0], &halves[1]], &[&named, &plain])
    };
    assert!(way(&doors(""), "quake3", 0).contains("\"door\""));
    assert!(way(&doors(""), "nexuiz", 0).contains("only a script"));
    assert!(way(&doors(" team pair"), "quake3", 0).contains("only a script"));
}

#[test]
fn a_door_that_a_trigger_sends_up_is_a_lift() {
    let terrace = (SOLID, [600.0, 0.0, 0.0], [1000.0, 256.0, 300.0]);
    let [plate, zone] = [8.0, 40.0].map(|top| [(SOLID, [504.0, 80.0, 0.0], [600.0, 176.0, top])]);
    let list = [
        "classname func_door model *1 angle -1 lip -284 targetname up",
        "classname trigger_multiple model *2 target up wait 5",
    ];
    let project = map(&[&[FLOOR, terrace], &plate, &zone], &list);
    assert!(way(&project, "quake3", 300).contains("lift"));
    arrives(&project, 300);
}

#[test]
fn trains_and_bobbing_platforms_are_ridden() {
    let banks = [(SOLID, FLOOR.1, [200.0, 256.0, 0.0]), (SOLID, [800.0, 0.0, -16.0], FLOOR.2)];
    let deck = |x: f32| [(SOLID, [x, 64.0, -16.0], [x + 128.0, 192.0, 0.0])];
    let path = |west: &str, east: &str| {
        [
            format!("classname path_corner targetname w target e wait 1 origin {west}"),
            format!("classname path_corner targetname e target w wait 1 origin {east}"),
        ]
    };
    let train = |[west, east]: [String; 2]| {
        map(&[&banks, &deck(200.0)], &["classname func_train model *1 target w", &west, &east])
    };
    // Quake 3 puts a train's origin on its path, and Nexuiz its lowest corner.
    let by_origin = train(path("0,0,0", "472,0,0"));
    let by_corner = train(path("200,64,-16", "672,64,-16"));
    assert!(
        way(&by_corner, "nexuiz", 0).contains("platform")
            && !way(&by_origin, "nexuiz", 0).contains("platform")
    );
    for project in [
        by_origin,
        map(&[&banks, &deck(436.0)], &["classname func_bobbing model *1 spawnflags 1 height 236 speed 6"]),
    ] {
        assert!(way(&project, "quake3", 0).contains("platform"));
        arrives(&project, 0);
    }
}

#[test]
fn an_entity_is_there_only_in_its_modes() {
    for (keys, in_deathmatch, in_ctf) in [
        ("notfree 1", false, true),
        ("notteam 1", true, false),
        ("notq3a 1", false, false),
        ("gametype ctf", false, true),
    ] {
        let project = map(
            &[&[FLOOR], &[BARRIER]],
            &[
                &format!("classname func_static model *1 {keys}"),
                &format!("classname item_quad origin 200,128,16 {keys}"),
            ],
        );
        for (mode, is_there) in [("dm", in_deathmatch), ("ctf", in_ctf)] {
            project.configured(&format!("[level]\ngame_mode = '{mode}'"));
            project.check(&format!("assert((#level.places('item') == 1) == {is_there})"));
            assert_eq!(way(&project, "quake3", 0).contains("unreachable"), is_there, "{keys} in {mode}");
        }
    }
}

#[test]
fn quake_3_steps_in_the_air_under_the_maps_gravity_and_climbs_only_a_low_bank() {
    let ledge = |height: u32, gravity: u32| {
        let mut bytes =
            bsp(&[&[FLOOR, (SOLID, [600.0, 0.0, 0.0], [1000.0, 256.0, height as f32])]], &[], &entities(&[]));
        let at = bytes.windows(24).position(|it| it == b"\"classname\" \"worldspawn\"").unwrap();
        bytes[at..at + 24].copy_from_slice(format!("{:24}", format!("\"gravity\" \"{gravity}\"")).as_bytes());
        way(&Project::with_level("level.bsp", bytes), "quake3", height).contains("jump")
    };
    assert_eq!(
        [ledge(56, 800), ledge(70, 800), ledge(120, 200), ledge(40, 2400)],
        [true, false, true, false]
    );

    let bank = |height: u32| {
        let shores = [
            (SOLID, [0.0, 0.0, -200.0], [200.0, 256.0, 0.0]),
            (SOLID, [800.0, 0.0, -200.0], [1000.0, 256.0, height as f32]),
        ];
        let pool = [
            (SOLID, [0.0, 0.0, -216.0], [1000.0, 256.0, -200.0]),
            (WATER, [200.0, 0.0, -200.0], [800.0, 256.0, 0.0]),
        ];
        way(&map(&[&[shores, pool].concat()], &[]), "quake3", height).contains("swim")
    };
    assert_eq!([bank(16), bank(24)], [true, false]);
}

#[test]
fn a_mild_trigger_and_a_keep_out_brush_are_crossed_only_for_want_of_a_way_round() {
    let hurt =
        |keys: &str| map(&[&[FLOOR], &[BARRIER]], &[&format!("classname trigger_hurt model *1{keys}")]);
    assert!(way(&hurt(""), "quake3", 0).contains("hurt"));
    arrives(&hurt(""), 0);
    assert!(
        way(&hurt(" dmg 100"), "quake3", 0).contains("unreachable")
            && way(&hurt(""), "nexuiz", 0).contains("unreachable")
    );

    let keep_out = |depth: f32| map(&[&[FLOOR, (DO_NOT_ENTER, BARRIER.1, [508.0, depth, 256.0])]], &[]);
    assert!(way(&keep_out(306.0), "quake3", 0).contains("hurt"));
    let round = keep_out(180.0).run("route LEVEL 100,128,0 900,128,0 --json").json();
    assert!(
        round["points"].as_array().unwrap().iter().any(|point| point[1].as_f64() > Some(180.0)),
        "{round}"
    );

    // The lane between these is too narrow for the navmesh.
    let side = |from: f32, to: f32| (DO_NOT_ENTER, [600.0, from, 0.0], [1100.0, to, 256.0]);
    arrives(&map(&[&[FLOOR, side(-50.0, 112.5), side(143.5, 306.0)]], &[]), 0);
}

#[test]
fn general_triggers_teleport_and_only_some_games_have_pads_with_no_target() {
    let gate = [(SOLID, [400.0, 96.0, 0.0], [432.0, 160.0, 16.0])];
    let list = [
        "classname trigger_multiple model *1 target t",
        "classname target_teleporter targetname t target d",
        "classname misc_teleporter_dest targetname d origin 700,128,32",
    ];
    assert!(way(&map(&[&[FLOOR, BARRIER], &gate], &list), "quake3", 0).contains("teleport"));

    let terrace = (SOLID, [600.0, 0.0, 0.0], [1000.0, 256.0, 200.0]);
    let pad = map(&[&[FLOOR, terrace], &gate], &["classname trigger_push model *1 angles -65,0,0 speed 85"]);
    assert!(way(&pad, "xonotic", 200).contains("pad") && way(&pad, "quake3", 200).contains("unreachable"));
    // The waypoint file's class chooses the game too.
    pad.run("generate LEVEL --class xonotic").exits(0);
    assert_eq!(pad.run("route LEVEL 100,128,0 900,128,200 --via navmesh").exits(0).err, "");
}

#[test]
fn a_graph_whose_class_has_lost_its_ladders_opens_whole() {
    let terrace = (SOLID, [600.0, 0.0, 0.0], [1000.0, 256.0, 256.0]);
    let project = map(
        &[&[FLOOR, terrace], &[(SOLID, [584.0, 100.0, 0.0], [600.0, 150.0, 256.0])]],
        &["classname func_ladder model *1"],
    );
    project.configured("[classes.quake3]\nladder_speed = 200").run("generate LEVEL").exits(0);
    let stored = project.read("waypoints/level.toml");
    assert!(stored.contains("ladder"));
    project
        .configured("")
        .check("assert(not waypoints.route({ 100, 128, 0 }, { 900, 128, 256 })) waypoints.save()");
    assert_eq!(
        project.read("waypoints/level.toml").matches("to = ").count(),
        stored.matches("to = ").count()
    );
    project
        .configured("[classes.quake3]\nladder_speed = 200")
        .check("assert(waypoints.route({ 100, 128, 0 }, { 900, 128, 256 }))");
}
