//! Quake 3 maps, made here a brush at a time.

use crate::project::Project;

const SOLID: i32 = 1;
const LAVA: i32 = 8;
const PLAYER_CLIP: i32 = 0x1_0000;
const BOT_CLIP: i32 = 0x40_0000;
const GLASS: i32 = 0x2000_0001;

type Brush = (i32, [f32; 3], [f32; 3]);

const FLOOR: Brush = (SOLID, [0.0, 0.0, -16.0], [1000.0, 400.0, 0.0]);

fn barrier(contents: i32) -> Brush {
    (contents, [480.0, 0.0, 0.0], [560.0, 400.0, 200.0])
}

/// The first model is the world, which also has the three-by-three `patch`.
fn bsp(models: &[&[Brush]], patch: &[[f32; 3]], entities: &str) -> Vec<u8> {
    let mut lumps = vec![Vec::<u8>::new(); 17];
    let ints = |values: &[i32]| values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>();
    let floats = |values: &[f32]| values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>();
    lumps[0] = format!("{{\n\"classname\" \"worldspawn\"\n}}\n{entities}\0").into();
    let mut count = 0;
    for (index, brushes) in models.iter().enumerate() {
        lumps[7].extend(floats(&[brushes[0].1, brushes[0].2].concat()));
        lumps[7].extend(ints(&[0, i32::from(index == 0 && !patch.is_empty()), count, brushes.len() as i32]));
        for &(contents, low, high) in *brushes {
            lumps[1].extend(
                format!("textures/shader_{count}")
                    .bytes()
                    .chain([0; 64])
                    .take(64)
                    .chain(ints(&[0, contents])),
            );
            lumps[8].extend(ints(&[6 * count, 6, count]));
            for side in 0..6 {
                let (axis, mut plane) = (side / 2, [0.0; 4]);
                (plane[axis], plane[3]) = if side % 2 == 0 { (-1.0, -low[axis]) } else { (1.0, high[axis]) };
                lumps[2].extend(floats(&plane));
                lumps[9].extend(ints(&[6 * count + side as i32, count]));
            }
            count += 1;
        }
    }
    lumps[10] = patch.iter().flat_map(|point| floats(point).into_iter().chain([0; 32])).collect();
    lumps[13] = [ints(&[0, -1, 2, 0, 9]), vec![0; 76], ints(&[3, 3])].concat();

    let mut file = [&b"IBSP"[..], &ints(&[46])].concat();
    let mut offset = 8 + 17 * 8;
    for lump in &lumps {
        file.extend(ints(&[offset, lump.len() as i32]));
        offset += lump.len() as i32;
    }
    [file, lumps.concat()].concat()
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
    assert_eq!(with(r#""classname" "func_plat""#, "", "quake3"), "true true");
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
    refused(&[b"IBSP\x2f", &whole[5..]].concat(), &["version is 47"]);
    refused(&[b"\x1d\0\0\0", &whole[4..]].concat(), &["version"]);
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
