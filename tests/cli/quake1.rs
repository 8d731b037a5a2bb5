//! Quake maps, made here of boxes.

use crate::project::{Project, shared};

const EMPTY: i32 = -1;
pub const SOLID: i32 = -2;
pub const WATER: i32 = -3;
const LAVA: i32 = -5;
/// It is only in the players' hulls.
pub const CLIP: i32 = 0;

pub type Block = (i32, [f32; 3], [f32; 3]);
pub const FLOOR: Block = (SOLID, [0.0, 0.0, -16.0], [1024.0, 512.0, 0.0]);

/// Each model is a list of blocks. The first is the world.
pub fn map(magic: &[u8; 4], entities: &str, models: &[&[Block]]) -> Vec<u8> {
    let (index, node_size, leaf_size) = match magic {
        b"BSP2" => (4, 44, 44),
        b"2PSB" => (4, 32, 32),
        _ => (2, 24, 28),
    };
    let mut lumps = vec![Vec::new(); 15];
    lumps[0] = entities.into();
    for contents in (LAVA..=EMPTY).rev() {
        lumps[10].extend(contents.to_le_bytes().into_iter().chain(vec![0; leaf_size - 4]));
    }
    for blocks in models {
        // How far each hull's walls are grown downwards and upwards.
        let clip = |below, above| (9, 4 + 2 * index, [16.0, 16.0, below], [16.0, 16.0, above]);
        let standing = if magic[0] == 30 { clip(36.0, 36.0) } else { clip(32.0, 24.0) };
        let roots = [(5, node_size, [0.0; 3], [0.0; 3]), standing, clip(32.0, 32.0), clip(18.0, 18.0)].map(
            |(lump, size, below, above)| {
                let is_there = |block: &&Block| {
                    if lump == 5 { block.0 != CLIP } else { block.0 == SOLID || block.0 == CLIP }
                };
                blocks.iter().rev().filter(is_there).fold(EMPTY, |outside, &(contents, low, high)| {
                    (0..6).fold(if contents == CLIP { SOLID } else { contents }, |inside, side| {
                        let (axis, mut plane) = (side % 3, [0.0_f32; 5]);
                        (plane[axis], plane[3]) = if side < 3 {
                            (1.0, high[axis] + above[axis])
                        } else {
                            (-1.0, below[axis] - low[axis])
                        };
                        let mut node = (lumps[1].len() as i32 / 20).to_le_bytes().to_vec();
                        lumps[1].extend(plane.into_iter().flat_map(f32::to_le_bytes));
                        [outside, inside]
                            .into_iter()
                            .for_each(|child: i32| node.extend(&child.to_le_bytes()[..index]));
                        node.resize(size, 0);
                        lumps[lump].extend(node);
                        (lumps[lump].len() / size) as i32 - 1
                    })
                })
            },
        );
        let low =
            [0, 1, 2].map(|axis| blocks.iter().map(|block| block.1[axis] + 1.0).fold(f32::MAX, f32::min));
        let high =
            [0, 1, 2].map(|axis| blocks.iter().map(|block| block.2[axis] - 1.0).fold(f32::MIN, f32::max));
        lumps[14].extend([low, high, [0.0; 3]].into_iter().flatten().flat_map(f32::to_le_bytes));
        lumps[14].extend(roots.into_iter().chain([0; 3]).flat_map(i32::to_le_bytes));
    }
    let (mut bytes, mut offset) = (magic.to_vec(), 4 + 15 * 8);
    for lump in &lumps {
        bytes.extend([offset, lump.len() as u32].into_iter().flat_map(u32::to_le_bytes));
        offset += lump.len() as u32;
    }
    [bytes, lumps.concat()].concat()
}

pub fn plain(entities: &str, models: &[&[Block]]) -> Vec<u8> {
    map(&[29, 0, 0, 0], entities, models)
}

#[test]
fn each_version_has_walls_clips_and_liquids() {
    let world = [
        FLOOR,
        (SOLID, [200.0, 0.0, 0.0], [216.0, 200.0, 200.0]),
        (CLIP, [400.0, 0.0, 0.0], [416.0, 200.0, 200.0]),
        (LAVA, [600.0, 0.0, 0.0], [700.0, 200.0, 16.0]),
        (WATER, [800.0, 0.0, 0.0], [900.0, 200.0, 128.0]),
    ];
    let entities = r#"{"classname" "info_player_deathmatch" "origin" "100 100 24"} {"classname" "item_health" "origin" "300 300 0"}
        {"classname" "item_key1" "origin" "50 300 24" "spawnflags" "2048"}"#;
    for magic in [&[29, 0, 0, 0], b"BSP2", b"2PSB"] {
        Project::with_level("LEVEL.DAT", map(magic, entities, &[&world])).check(
            "assert(level.class().name == 'quake' and #level.places() == 2)
             assert(level.place('item_health').pos:distance({ 316, 316, 0 }) < 0.01)
             local _, _, stop = level.can_walk({ 100, 100, 0 }, { 300, 100, 0 })
             assert(math.abs(stop.x - 184) < 7 and not level.sees({ 100, 100, 0 }, { 300, 100, 0 }))
             assert(not level.can_walk({ 300, 100, 0 }, { 500, 100, 0 }) and level.sees({ 300, 100, 0 }, { 500, 100, 0 }))
             assert(select(2, level.can_walk({ 500, 100, 0 }, { 750, 100, 0 })):find('harm'))
             assert(select(2, level.can_walk({ 750, 100, 0 }, { 950, 100, 0 })):find('water'))
             assert(bots.spawn({ 100, 100, 0 }):move_to({ 960, 100, 0 }) == 'arrived')",
        );
    }
}

#[test]
fn bots_use_its_doors_lifts_teleporters_and_pushes() {
    let ledge = (SOLID, [700.0, 0.0, 0.0], [1024.0, 512.0, 160.0]);
    let cases: [(&str, &str, &[Block], Block); 4] = [
        (
            "lift",
            r#""func_plat" "height" "152""#,
            &[ledge],
            (SOLID, [572.0, 200.0, 152.0], [700.0, 328.0, 160.0]),
        ),
        (
            "pad",
            r#""trigger_push" "angles" "-70 0 0" "speed" "70""#,
            &[ledge],
            (SOLID, [500.0, 224.0, 0.0], [564.0, 288.0, 16.0]),
        ),
        (
            "teleport",
            r#""trigger_teleport" "target" "up" "spawnflags" "1"} {"classname" "info_teleport_destination" "targetname" "up" "origin" "800 256 160""#,
            &[ledge],
            (SOLID, [500.0, 224.0, 0.0], [564.0, 288.0, 64.0]),
        ),
        ("door", r#""func_door" "angle" "-1""#, &[], (SOLID, [600.0, -64.0, 0.0], [616.0, 576.0, 128.0])),
    ];
    for (kind, entity, more, model) in cases {
        let entities = format!(
            r#"{{"classname" "info_player_start" "origin" "100 256 24"}} {{"classname" "weapon_nailgun" "origin" "960 256 170"}} {{"model" "*1" "classname" {entity}}}"#
        );
        Project::with_level("a.bsp", plain(&entities, &[&[&[FLOOR], more].concat(), &[model]])).check(
            &format!(
                "generator.run()
             local from, to = level.places('spawn')[1], level.places('item')[1]
             assert(table.concat(assert(waypoints.route(from, to)).kinds):find('{kind}'))
             assert(bots.spawn(from):move_to(to) == 'arrived')"
            ),
        );
    }
}

#[test]
fn a_tree_that_loops_and_other_games_maps_are_refused() {
    let mut looped = plain("", &[&[FLOOR]]);
    let nodes = u32::from_le_bytes(looped[44..48].try_into().unwrap()) as usize;
    looped[nodes + 6..nodes + 8].copy_from_slice(&[5, 0]);
    for (bytes, words) in [
        (looped, "its own ancestor"),
        (map(b"VBSP", "", &[&[FLOOR]]), "a map of the Source engine"),
        (b"{\n\"classname\" \"worldspawn\"\n}".into(), "compile it"),
    ] {
        Project::with_level("a.map", bytes).script("").exits(2).complains(&[words]);
    }
}

#[test]
fn real_maps_have_their_spawns_on_floors() {
    for (name, spawns) in [("lqdm1", 8), ("lqdm2", 8), ("lqdm11", 8), ("lqdm12", 10)] {
        let Some(level) = shared(&format!("data/quake1/{name}.bsp")) else { return };
        Project::on(&level).check(&format!(
            "local count = 0
             for _, spawn in ipairs(level.places('spawn')) do
               assert(assert(level.floor(spawn)):distance(spawn) < 0.1, spawn.name)
               count = count + (spawn.props.classname == 'info_player_deathmatch' and 1 or 0)
             end
             assert(count == {spawns})"
        ));
    }
}

#[test]
fn its_entities_have_quakes_own_rules() {
    let level = |entities: &[&str], models: &[&[Block]]| {
        let entities: String = entities
            .iter()
            .map(|keys| format!("{{ \"{}\" }}", keys.replace(' ', "\" \"").replace(',', " ")))
            .collect();
        Project::with_level("a.bsp", plain(&entities, &[&[&[FLOOR][..]], models].concat()))
    };
    let leaf = |y: f32| [(SOLID, [600.0, y, 0.0], [616.0, y + 64.0, 128.0])];
    let doors = ["classname func_door model *1 angle 270", "classname func_door model *2 angle 90"];
    level(&doors, &[&leaf(100.0), &leaf(164.0)]).check("assert(#level.fixtures() == 1)");
    level(&doors, &[&leaf(100.0), &leaf(300.0)]).check("assert(#level.fixtures() == 2)");

    let deck = [(SOLID, [500.0, 200.0, 152.0], [628.0, 328.0, 160.0])];
    for (entities, center) in [
        (&["classname func_plat model *1 height 100"][..], "564, 264, 56"),
        (&["classname func_plat model *1 height 100 targetname up"], "564, 264, 156"),
        (
            &[
                "classname func_train model *1 target a",
                "classname path_corner targetname a target b origin 100,100,50",
                "classname path_corner targetname b target a origin 400,100,50",
            ],
            "164, 164, 54",
        ),
    ] {
        level(entities, &[&deck]).check(&format!(
            "local pos = level.fixtures()[1].pos assert(pos:distance({{ {center} }}) < 1, tostring(pos))"
        ));
    }

    let grate =
        [(SOLID, [600.0, 0.0, 0.0], [616.0, 16.0, 128.0]), (CLIP, [600.0, 16.0, 0.0], [616.0, 512.0, 128.0])];
    level(&["classname func_wall model *1"], &[&grate]).check(
        "local a, b = { 500, 256, 0 }, { 700, 256, 0 } assert(level.sees(a, b) and not level.can_walk(a, b))",
    );
}
