//! Quake 3 maps.

use crate::bsp::{BOT_CLIP, Brush, GLASS, LAVA, PLAYER_CLIP, SOLID, bsp};
use crate::project::Project;

const FLOOR: Brush = (SOLID, [0.0, 0.0, -16.0], [1000.0, 400.0, 0.0]);

fn barrier(contents: i32) -> Brush {
    (contents, [480.0, 0.0, 0.0], [560.0, 400.0, 200.0])
}

/// Whether the two ends of the floor see each other, and can be walked between.
fn crossing(file: &[u8], config: &str, class: &str) -> String {
    let script =
        "local a, b = vec(100, 200, 0), vec(900, 200, 0) print(level.sees(a, b), (level.can_walk(a, b)))";
    let project = Project::with_level("level.BSP", file);
    project.write("config/waypost.toml", config).write("test.lua", script);
    project.run(&format!("run LEVEL test.lua --class {class}")).exits(0).out.trim().replace('\t', " ")
}

#[test]
fn contents_stop_sight_and_bodies_separately() {
    let with = |contents, class| crossing(&bsp(&[&[FLOOR, barrier(contents)]], &[], ""), "", class);
    assert_eq!(with(SOLID, "quake3"), "false false");
    assert_eq!(with(0, "quake3"), "true true");
    for contents in [PLAYER_CLIP, GLASS, LAVA, BOT_CLIP] {
        assert_eq!(with(contents, "quake3"), "true false", "{contents:x}");
    }
    assert_eq!(with(BOT_CLIP, "nexuiz"), "true true");
}

#[test]
fn version_47_is_read_with_or_without_its_extra_lump() {
    let plain = bsp(&[&[FLOOR, barrier(GLASS)]], &[], "");
    let (table, lumps) = plain[8..].split_at(17 * 8);
    let mut longer = Vec::new();
    for entry in table.as_chunks::<8>().0 {
        // The offset is the entry's low half.
        longer.extend((u64::from_le_bytes(*entry) + 8).to_le_bytes());
    }
    longer.extend([0; 8]);
    for table in [table, &longer] {
        assert_eq!(crossing(&[b"IBSP\x2f\0\0\0", table, lumps].concat(), "", "quake3"), "true false");
    }
}

#[test]
fn brush_entities_stand_at_rest_with_their_own_contents() {
    let with = |keys: &str, config, class| {
        crossing(
            &bsp(&[&[FLOOR], &[barrier(SOLID)]], &[], &format!("{{ \"model\" \"*1\" {keys} }}")),
            config,
            class,
        )
    };
    assert_eq!(with(r#""classname" "func_door""#, "", "quake3"), "false false");
    assert_eq!(with(r#""classname" "func_door""#, "level.ignored = ['func_door']", "quake3"), "true true");
    assert_eq!(with(r#""classname" "func_door" "angle" "-1" "spawnflags" "1""#, "", "quake3"), "true true");
    assert_eq!(with(r#""classname" "func_plat""#, "", "quake3"), "true false");
    assert_eq!(with(r#""classname" "func_plat" "targetname" "t""#, "", "quake3"), "true true");
    assert_eq!(with(r#""classname" "func_wall" "origin" "0 0 100""#, "", "quake3"), "true true");
    assert_eq!(with(r#""classname" "trigger_multiple""#, "", "quake3"), "true true");
    assert_eq!(with(r#""classname" "trigger_hurt""#, "", "quake3"), "true false");
    assert_eq!(with(r#""classname" "func_static""#, "", "quake3"), "false false");
    assert_eq!(with(r#""classname" "func_static""#, "", "nexuiz"), "false true");
    let for_races = r#""classname" "func_wall" "gametypefilter" "+race""#;
    assert_eq!(with(for_races, "", "nexuiz"), "true true");
    assert_eq!(with(for_races, "level.game_mode = 'race'", "nexuiz"), "false false");
}

#[test]
fn a_curved_patch_is_a_floor() {
    let hump: Vec<_> = [0.0, 200.0, 400.0]
        .into_iter()
        .flat_map(|y| [[200.0, y, 0.0], [500.0, y, 200.0], [800.0, y, 0.0]])
        .collect();
    Project::with_level("level.bsp", bsp(&[&[FLOOR]], &hump, "")).check(
        "assert(math.abs(level.floor({ 500, 200, 300 }).z - 100) <= 4)
         assert(not level.sees({ 100, 200, 0 }, { 900, 200, 0 }))
         assert(bots.spawn({ 100, 200, 0 }):move_to({ 900, 200, 0 }) == 'arrived')",
    );
}

#[test]
fn spawns_items_and_flags_are_places_on_the_floor() {
    let entities = r#"
        { "classname" "info_player_deathmatch" "origin" "100 100 64" "angle" "90" }
        { "classname" "info_player_deathmatch" "origin" "200 100 24" }
        { "classname" "weapon_railgun" "origin" "300 100 16" "message" "a } in {text" }
        { "classname" "team_CTF_blueflag" "origin" "400 100 16" }
        { "classname" "light" "origin" "400 100 160" }"#;
    Project::with_level("level.bsp", bsp(&[&[FLOOR]], &[], entities)).check(
        "assert(#level.places() == 4 and #level.places('spawn') == 2)
         assert(level.place('info_player_deathmatch').pos == vec(100, 100, 0))
         assert(level.place('info_player_deathmatch_2').pos == vec(200, 100, 0))
         assert(level.places('item')[1].props.message == 'a } in {text')
         assert(level.places('flag')[1].team == 'blue')",
    );
}

#[test]
fn a_damaged_map_is_refused_with_the_place() {
    let whole = bsp(&[&[FLOOR]], &[], "");
    let refused = |bytes: &[u8], words: &[&str]| {
        Project::with_level("level.bsp", bytes)
            .run("route LEVEL 1,1,0 2,2,0")
            .exits(2)
            .complains(&["level.bsp: byte "])
            .complains(words);
    };
    refused(&whole[..50], &["cut short"]);
    refused(&whole[..whole.len() - 1], &["cut short", "lump 13"]);
    refused(&[b"IBSP\x30", &whole[5..]].concat(), &["version is 48"]);
    refused(&[b"\x1c\0\0\0", &whole[4..]].concat(), &["version"]);
    refused(&bsp(&[&[(SOLID, [0.0; 3], [f32::NAN; 3])]], &[], ""), &["NaN"]);
    refused(
        &bsp(&[&[FLOOR]], &[], r#"{ "classname" "func_wall" "model" "*7" }"#),
        &["number 7 of the models"],
    );
}

#[test]
fn no_damage_to_a_map_makes_the_program_panic() {
    let whole = bsp(
        &[&[FLOOR, barrier(LAVA)], &[barrier(SOLID)]],
        &[[1.0, 2.0, 3.0]; 9],
        r#"{ "classname" "func_plat" "model" "*1" }"#,
    );
    let (project, mut random) = (Project::on("level.bsp"), fastrand::Rng::with_seed(1));
    for _ in 0..150 {
        let mut bytes = whole.clone();
        (0..3).for_each(|_| bytes[random.usize(..whole.len())] = random.u8(..));
        let outcome = project
            .write("level.bsp", bytes)
            .script("print(level.can_walk({ 100, 200, 0 }, { 900, 200, 0 }))");
        assert!(matches!(outcome.code, Some(0 | 2)), "{outcome:?}");
    }
}

/// One with a little of everything.
pub fn sample() -> Vec<u8> {
    let patch: Vec<_> = (0..9)
        .map(|index| [(index % 3 * 50) as f32, (index / 3 * 50) as f32, (index % 2 * 40) as f32])
        .collect();
    let entities = r#"{ "classname" "func_plat" "model" "*1" } { "classname" "trigger_push" "model" "*1" "target" "a" }
        { "classname" "info_player_start" "targetname" "a" "origin" "9 9 400" }"#;
    bsp(&[&[FLOOR], &[barrier(SOLID)]], &patch, entities)
}
