//! A file of each format, cut and corrupted at random: it is read or refused, and nothing worse.

use crate::project::{Project, TWO_ROOMS, map_of, obj_of};
use crate::{archives, foreign, goldsrc, quake1, quake3, tiled, yapb};

const TRIES: u64 = 40;
const LEVEL: &str = "run file a.lua";
const WAYPOINTS: &str = "convert file out.json";

/// The name of its target in `.fuzz/`, the command that reads it, and the file.
fn samples() -> Vec<(&'static str, &'static str, Vec<u8>)> {
    let entities = r#"{"classname" "func_door" "model" "*1" "angle" "90"} {"classname" "trigger_push" "model" "*1"} {"classname" "item_health" "origin" "9 9 9"}"#;
    let quake1 = quake1::plain(entities, &[&[quake1::FLOOR], &[quake1::FLOOR]]);
    let shaped = r#"<tileset firstgid="1" tilewidth="16" tileheight="16"><tile id="0"><objectgroup><object><polygon points="0,0 9,0 0,9"/></object></objectgroup></tile></tileset>"#;
    let packed = |how| {
        format!(
            r#"<layer width="4" height="3"><data encoding="base64" compression="{how}">{}</data></layer>"#,
            tiled::packed(how)
        )
    };
    let tmj = r#"{"orientation": "orthogonal", "infinite": true, "width": 2, "height": 1, "tilewidth": 8, "tileheight": 8, "layers": [
        {"type": "tilelayer", "name": "walls", "chunks": [{"x": -1, "y": 0, "width": 3, "height": 1, "data": [1, 0, 0]}]},
        {"type": "objectgroup", "objects": [{"id": 1, "type": "zone", "x": 0, "y": 0, "width": 8, "height": 8, "rotation": 0}]}]}"#;
    vec![
        ("quake1", LEVEL, quake1.clone()),
        ("goldsrc", LEVEL, goldsrc::map(entities, &[&[quake1::FLOOR], &[quake1::FLOOR]])),
        ("quake3", LEVEL, quake3::sample()),
        ("archive", LEVEL, archives::pk3(&[("maps/a.bsp", quake1.clone())])),
        ("archive", LEVEL, archives::pak(&[("maps/a.bsp", quake1)])),
        ("obj", LEVEL, obj_of(&[("floor", [0.0, -1.0, 0.0], [9.0, 0.0, 9.0])]).into()),
        ("gltf", LEVEL, include_bytes!("../../maps/depot.gltf").into()),
        ("gltf", LEVEL, include_bytes!("../fixtures/depot-khr-meshopt.glb").into()),
        ("heightmap", LEVEL, include_bytes!("../../maps/village.png").into()),
        ("moving_ai", LEVEL, map_of(TWO_ROOMS).into()),
        ("room", LEVEL, include_bytes!("../../maps/stairs.toml").into()),
        (
            "tmx",
            LEVEL,
            tiled::tmx(
                &[
                    shaped,
                    &tiled::layer("a", ""),
                    &packed("zlib"),
                    &packed("zstd"),
                    &tiled::OBJECTS.replace("template=\"chest.tx\"", "gid=\"1\""),
                ]
                .concat(),
            )
            .into(),
        ),
        ("tmj", LEVEL, tmj.into()),
        ("toml", WAYPOINTS, include_bytes!("../fixtures/waypoints-v1.toml").into()),
        ("yapb", WAYPOINTS, yapb::files::graph(&yapb::files::ring())),
        ("podbot", WAYPOINTS, yapb::files::pwf(&yapb::files::ring())),
        ("json", WAYPOINTS, foreign::JSON.into()),
        ("torque", WAYPOINTS, foreign::TORQUE.into()),
        ("bot_warfare", WAYPOINTS, foreign::CSV.into()),
        (
            "nexuiz",
            WAYPOINTS,
            b"'1.0 2.0 24.0'\n'1.0 2.0 24.0'\n0\n'90.0 2.0 24.0'\n'99.0 9.0 24.0'\n0\n".into(),
        ),
        (
            "walk",
            "record LEVEL --fresh --walk file",
            b"time;x;y;z\n0;1,5;1;0\nmark\n0,1;2;1;0\npause\n".into(),
        ),
        ("trace", "replay file --events", include_bytes!("../fixtures/trace-v1.trace").into()),
        ("config", "run LEVEL a.lua --config file", include_bytes!("../../config/village.toml").into()),
    ]
}

fn corrupted(mut bytes: Vec<u8>, random: &mut fastrand::Rng) -> Vec<u8> {
    let words: [&[u8]; 7] =
        [b"\xff\xff\xff\x7f", b"\xff\xff\xff\xff", b"\0\0\xc0\x7f", b"\0\0", b"-", b"1e99", b"4294967295"];
    let (at, other, word) =
        (random.usize(..bytes.len()), random.usize(..bytes.len()), *random.choice(&words).unwrap());
    match random.u8(..5) {
        0 => bytes.truncate(at),
        1 => drop(bytes.drain(at.min(other)..at.max(other))),
        2 => drop(bytes.splice(at..at, word.iter().copied())),
        3 => bytes[at..].iter_mut().zip(word).for_each(|(byte, new)| *byte = *new),
        _ => bytes[at] ^= 1 << random.u8(..8),
    }
    bytes
}

#[test]
fn each_format_has_a_fuzz_target() {
    let manifest = include_str!("../../.fuzz/Cargo.toml");
    for (name, ..) in samples() {
        assert!(manifest.contains(&format!("name = \"{name}\"")), "{name} has none");
    }
}

#[test]
fn no_damage_to_a_file_makes_a_panic() {
    let project = Project::drawn(TWO_ROOMS);
    project.write("a.lua", "");
    for (index, (name, command, bytes)) in samples().into_iter().enumerate() {
        std::env::var("WAYPOST_CORPUS")
            .into_iter()
            .for_each(|corpus| _ = project.write(&format!("{corpus}/{name}/{index}"), &bytes));
        project.write("file", &bytes).run(command).exits(0);
        for seed in 0..TRIES {
            let outcome = project
                .write("file", corrupted(bytes.clone(), &mut fastrand::Rng::with_seed(seed)))
                .run(command);
            let is_refusal = outcome.code == Some(2) && outcome.err.contains("error: ");
            assert!(outcome.code == Some(0) || is_refusal, "{name}, seed {seed}: {outcome:?}");
        }
    }
}
