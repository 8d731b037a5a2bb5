//! Counter-Strike maps, made here of boxes.

use serde_json::json;
use waypost::{Options, World};

use crate::project::Project;
use crate::quake1::{self, Block, CLIP, FLOOR, SOLID, WATER};

pub const SPAWN: &str = r#"{"classname" "info_player_start" "origin" "100 256 40"}"#;
/// A wall across the floor, with a doorway 96 wide in it.
pub const DOORWAY: [Block; 2] = [
    (SOLID, [500.0, -64.0, 0.0], [516.0, 208.0, 256.0]),
    (SOLID, [500.0, 304.0, 0.0], [516.0, 576.0, 256.0]),
];
pub const DOOR: Block = (SOLID, [504.0, 208.0, 0.0], [512.0, 304.0, 112.0]);

pub fn map(entities: &str, models: &[&[Block]]) -> Vec<u8> {
    quake1::map(&[30, 0, 0, 0], entities, models)
}

/// The floor with these blocks on it. Each entity that has a model takes the next of `models`.
fn project(blocks: &[Block], entities: &str, models: &[Block]) -> Project {
    let world = [&[FLOOR], blocks].concat();
    let models: Vec<&[Block]> = [&world[..]].into_iter().chain(models.chunks(1)).collect();
    Project::with_level("a.bsp", map(&format!("{SPAWN} {entities}"), &models))
}

pub fn ledge(height: f32) -> Block {
    (SOLID, [700.0, 0.0, 0.0], [1024.0, 512.0, height])
}

/// Asserts that a bot gets from the spawn to the far end, at a height, and that its way has a link of this kind.
fn crosses_by(project: &Project, kind: &str, height: f32) {
    project.check(&format!(
        "local from, to = level.places('spawn')[1], {{ 960, 256, {height} }}
         local kinds = table.concat(assert(navmesh.path(from, to)).kinds, ' ')
         assert(kinds:find('{kind}'), kinds)
         assert(assert(bots.spawn(from):move_to(to)) == 'arrived')"
    ));
}

fn cannot_cross(project: &Project, height: f32) {
    project.check(&format!("assert(not navmesh.path(level.places('spawn')[1], {{ 960, 256, {height} }}))"));
}

#[test]
fn its_entities_are_places() {
    let entities = r#"{"classname" "info_player_deathmatch" "origin" "900 256 50"}
        {"classname" "func_bomb_target" "model" "*1"} {"classname" "func_buyzone" "model" "*2" "team" "1"}
        {"classname" "hostage_entity" "origin" "600 100 0"} {"classname" "info_hostage_rescue" "origin" "50 50 20"}
        {"classname" "armoury_entity" "origin" "500 50 8"}"#;
    let zones = [
        (SOLID, [200.0, 100.0, 0.0], [400.0, 300.0, 128.0]),
        (SOLID, [800.0, 200.0, 0.0], [900.0, 300.0, 64.0]),
    ];
    let crate_in_site = (SOLID, [260.0, 160.0, 0.0], [340.0, 240.0, 100.0]);
    project(&[crate_in_site], entities, &zones).check(
        "assert(level.class().name == 'cstrike')
         local found = {}
         for _, place in ipairs(level.places()) do
           table.insert(found, place.kind .. ':' .. (place.team or ''))
           assert(math.abs(place.pos.z) < 0.2, place.name)
         end
         assert(table.concat(found, ' ') == 'spawn:ct spawn:t bomb: buy:t hostage: rescue: item:', table.concat(found, ' '))
         local site = level.places('bomb')[1].pos
         assert(math.abs(site.x - 300) < 100 and math.abs(site.y - 200) < 100)
         assert(level.can_walk({ 750, 250, 0 }, { 950, 250, 0 }))",
    );
}

#[test]
fn each_stance_has_its_own_hull() {
    let roof = |height| (CLIP, [400.0, -64.0, height], [600.0, 576.0, 400.0]);
    crosses_by(&project(&[roof(74.0)], "", &[]), "^walk$", 0.0);
    crosses_by(&project(&[roof(38.0)], "", &[]), "crouch", 0.0);
    cannot_cross(&project(&[roof(34.0)], "", &[]), 0.0);
}

#[test]
fn a_duck_jump_gets_onto_a_ledge_of_under_63() {
    crosses_by(&project(&[ledge(60.0)], "", &[]), "jump", 60.0);
    cannot_cross(&project(&[ledge(65.0)], "", &[]), 65.0);
}

#[test]
fn a_bot_recovers_from_one_jump_before_the_next() {
    let project = project(&[(SOLID, [640.0, 0.0, 0.0], [700.0, 512.0, 58.0]), ledge(116.0)], "", &[]);
    let script = "local bot = bots.spawn({ 580, 256, 0 }, { class = 'body' })
        assert(bot:move_to({ 760, 256, 116 }) == 'arrived') print(sim.time())";
    let [fresh, tired] = [0.0, 3.0].map(|recovery| {
        project.configured(&format!("[classes.body]\nlike = 'cstrike'\njump_recovery = {recovery}"));
        project.check(script).out.lines().next().unwrap().parse::<f64>().unwrap()
    });
    assert!(tired > fresh + 1.0, "{fresh} {tired}");
}

#[test]
fn a_gap_is_jumped_at_a_rifles_speed() {
    let gap = |width: f32| {
        let banks = [
            (SOLID, [0.0, 0.0, -16.0], [500.0, 512.0, 0.0]),
            (SOLID, [500.0 + width, 0.0, -16.0], [1024.0, 512.0, 0.0]),
        ];
        Project::with_level("a.bsp", map(SPAWN, &[&banks]))
    };
    crosses_by(&gap(150.0), "jump", 0.0);
    // A knife's speed would clear this.
    cannot_cross(&gap(200.0), 0.0);
    gap(200.0).check("assert(navmesh.path({ 100, 256, 0 }, { 960, 256, 0 }, { class = 'halflife' }))");
}

#[test]
fn a_long_fall_kills_unless_there_is_water() {
    let drops = |height: f32, more: &[Block]| {
        let script = format!("print(navmesh.path({{ 960, 256, {height} }}, {{ 100, 256, 0 }}) ~= nil)");
        project(&[&[ledge(height)], more].concat(), "", &[]).check(&script).out.starts_with("true")
    };
    assert_eq!([550.0, 650.0].map(|height| drops(height, &[])), [true, false]);
    assert!(drops(650.0, &[(WATER, [300.0, 0.0, 0.0], [700.0, 512.0, 8.0])]));
}

#[test]
fn bots_use_its_fixtures() {
    let on_floor = (SOLID, [500.0, 224.0, 0.0], [564.0, 288.0, 64.0]);
    let teleporter = r#""trigger_teleport" "target" "up"} {"classname" "info_teleport_destination" "targetname" "up" "origin" "800 256 160""#;
    let cases: [(&str, &str, Block); 6] = [
        ("ladder", r#""func_ladder""#, (SOLID, [699.0, 240.0, 0.0], [700.0, 272.0, 160.0])),
        ("ladder", r#""func_illusionary" "skin" "-16""#, (SOLID, [692.0, 0.0, 0.0], [700.0, 512.0, 160.0])),
        ("lift", r#""func_plat" "height" "152""#, (SOLID, [572.0, 200.0, 152.0], [700.0, 328.0, 160.0])),
        (
            "lift",
            r#""func_door" "angles" "-90 0 0" "lip" "-144" "wait" "3""#,
            (SOLID, [572.0, 200.0, 0.0], [700.0, 328.0, 8.0]),
        ),
        ("teleport", teleporter, on_floor),
        (
            "pad",
            r#""trigger_push" "angles" "-85 0 0" "speed" "2000""#,
            (SOLID, [560.0, 192.0, 0.0], [680.0, 320.0, 120.0]),
        ),
    ];
    for (kind, entity, model) in cases {
        crosses_by(
            &project(&[ledge(160.0)], &format!(r#"{{"model" "*1" "classname" {entity}}}"#), &[model]),
            kind,
            160.0,
        );
    }
    // It starts off, and it is too weak to lift a body.
    for push in [r#""speed" "2000" "spawnflags" "2""#, r#""speed" "700""#] {
        let entity = format!(r#"{{"model" "*1" "classname" "trigger_push" "angles" "-90 0 0" {push}}}"#);
        cannot_cross(&project(&[ledge(160.0)], &entity, &[cases[5].2]), 160.0);
    }
}

#[test]
fn a_doorway_is_open_or_shut_by_what_is_in_it() {
    let with =
        |entity: &str| project(&DOORWAY, &format!(r#"{{"model" "*1" "classname" {entity}}}"#), &[DOOR]);
    for (kind, entity) in [
        ("^walk$", r#""func_illusionary""#),
        ("^walk$", r#""func_wall_toggle" "spawnflags" "1""#),
        ("^walk$", r#""func_door" "spawnflags" "8""#),
        ("^walk$", r#""trigger_hurt" "dmg" "-10""#),
        ("^walk$", r#""trigger_hurt" "dmg" "500" "spawnflags" "8""#),
        ("hurt", r#""trigger_hurt" "dmg" "20""#),
        ("door", r#""func_door" "angles" "0 90 0" "wait" "4""#),
        ("door", r#""func_door" "angle" "-1" "spawnflags" "256""#),
        ("break", r#""func_breakable" "health" "20""#),
    ] {
        crosses_by(&with(entity), kind, 0.0);
    }
    for entity in [
        r#""func_wall""#,
        r#""func_pushable""#,
        r#""func_conveyor""#,
        r#""func_breakable" "spawnflags" "1""#,
        r#""func_breakable" "material" "7""#,
        r#""trigger_hurt" "dmg" "500""#,
    ] {
        cannot_cross(&with(entity), 0.0);
    }
    let sees = "print(level.sees({ 400, 256, 0 }, { 600, 256, 0 }))";
    with(r#""func_wall""#).check(sees).says(&["false"]);
    with(r#""func_wall" "rendermode" "4" "renderamt" "255""#).check(sees).says(&["true"]);
}

#[test]
fn a_button_opens_a_door_through_a_multi_manager() {
    let entities = r#"{"classname" "func_door" "model" "*1" "angle" "-1" "wait" "10" "targetname" "Gate"}
        {"classname" "func_button" "model" "*2" "target" "all" "spawnflags" "1"}
        {"classname" "multi_manager" "targetname" "all" "Gate#1" "0.5"}"#;
    let button = (SOLID, [496.0, 60.0, 40.0], [500.0, 76.0, 56.0]);
    crosses_by(&project(&DOORWAY, entities, &[DOOR, button]), "button.*door", 0.0);
}

#[test]
fn a_turning_door_swings_away_from_either_side() {
    let leaf = (SOLID, [-4.0, 0.0, -56.0], [4.0, 96.0, 56.0]);
    let door =
        r#"{"classname" "func_door_rotating" "model" "*1" "origin" "508 208 56" "distance" "90" "wait" "2"}"#;
    project(&DOORWAY, door, &[leaf]).check(
        "local door, bot = level.fixtures()[1], bots.spawn({ 400, 256, 0 })
         local sides = {}
         on('fixture', function(_, state)
           if state == 'open' then table.insert(sides, door:position().x > 508 and 'east' or 'west') end
         end)
         assert(bot:move_to({ 700, 256, 0 }) == 'arrived')
         wait(5)
         assert(bot:move_to({ 300, 256, 0 }) == 'arrived')
         assert(table.concat(sides, ' ') == 'east west', table.concat(sides, ' '))",
    );
}

#[test]
fn a_turning_door_that_starts_open_is_open_until_it_is_shut_here_or_in_the_game() {
    let leaf = (SOLID, [-4.0, 0.0, -56.0], [4.0, 96.0, 56.0]);
    let door = r#"{"classname" "func_door_rotating" "model" "*1" "origin" "508 208 56" "distance" "90"
        "targetname" "gate" "spawnflags" "1" "wait" "-1"}"#;
    let project = project(&DOORWAY, door, &[leaf]);
    project.check(
        "local gate, from, to = level.fixture('gate'), { 300, 256, 0 }, { 700, 256, 0 }
         assert(gate:state() == 'open' and gate:position().x < 470 and bots.spawn(to):move_to(from) == 'arrived')
         assert(gate:press())
         wait(5)
         assert(gate:state() == 'closed' and not navmesh.path(from, to) and not grid.path(from, to))",
    );

    let mut world = World::open(project.path("a.bsp"), Options::default()).unwrap();
    for (yaw, is_open) in [(90.0, true), (0.0, false), (90.0, true)] {
        let pose = json!({ "name": "*1", "origin": [508, 208, 56], "angles": [0, yaw, 0] });
        for _ in 0..3 {
            world.tick_with(0.1, &[], &[serde_json::from_value(pose.clone()).unwrap()]).unwrap();
        }
        assert_eq!(world.route([300.0, 256.0, 0.0], [700.0, 256.0, 0.0]).is_ok(), is_open, "{yaw}");
    }
}

#[test]
fn the_floor_where_teams_meet_is_covered_though_none_gets_back() {
    let perches =
        [(SOLID, [0.0, 0.0, 0.0], [200.0, 512.0, 100.0]), (SOLID, [824.0, 0.0, 0.0], [1024.0, 512.0, 100.0])];
    let spawns = r#"{"classname" "info_player_start" "origin" "100 256 140"} {"classname" "info_player_deathmatch" "origin" "900 256 140"}"#;
    Project::with_level("a.bsp", map(spawns, &[&[&[FLOOR], &perches[..]].concat()]))
        .check("generator.run() assert(waypoints.nearest({ 512, 256, 0 }, { walkable = true }))");
}
