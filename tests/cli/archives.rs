//! Maps inside archives, and files that ask for too much.

use std::io::{Cursor, Write};

use serde_json::json;

use crate::project::{Project, obj_of};
use crate::quake1::{FLOOR, plain};

fn map(spawn: u32) -> Vec<u8> {
    plain(&format!(r#"{{"classname" "info_player_start" "origin" "{spawn} 100 24"}}"#), &[&[FLOOR]])
}

pub fn pk3(files: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub fn pak(files: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let (mut content, mut directory) = (Vec::new(), Vec::new());
    let span =
        |start: usize, length: usize| [12 + start as u32, length as u32].map(u32::to_le_bytes).concat();
    for (name, bytes) in files {
        directory
            .extend(name.bytes().chain(vec![0; 56 - name.len()]).chain(span(content.len(), bytes.len())));
        content.extend(bytes);
    }
    [b"PACK".into(), span(content.len(), directory.len()), content, directory].concat()
}

#[test]
fn the_only_map_opens_and_several_are_listed() {
    for pack in [pk3, pak] {
        let one = pack(&[
            ("sound/a.wav", vec![0; 9]),
            ("maps/b_shell0.bsp", map(1)),
            ("../../maps/One.BSP", map(50)),
        ]);
        let project = Project::with_level("Pack.DAT", one);
        project.check("assert(level.places()[1].pos.x == 50)");
        assert_eq!(std::fs::read_dir(project.path("")).unwrap().count(), 2);

        project.write(
            "Pack.DAT",
            pack(&[("maps/one.bsp", map(50)), ("maps/two.bsp", map(70)), ("maps/bad.bsp", b"IBSP".into())]),
        );
        project.script("").exits(2).complains(&["Pack.DAT: the archive holds 3 maps: bad, one, two"]);
        project.write("a.lua", "print(level.places()[1].pos.x)");
        for inner in ["two", "TWO.bsp", "maps/two.bsp"] {
            project.run(&format!("run Pack.DAT/{inner} a.lua")).exits(0).says(&["70"]);
        }
        project.run("generate Pack.DAT/two").exits(0).says(&["two.toml"]);
        project.run("run Pack.DAT/three a.lua").exits(2).complains(&["no map `three`; it has bad, one, two"]);
        project.run("run Pack.DAT/bad a.lua").exits(2).complains(&["Pack.DAT/maps/bad.bsp: byte 4"]);
        project
            .write("Pack.DAT", pack(&[("a.txt", vec![1])]))
            .script("")
            .exits(2)
            .complains(&["no `.bsp` map"]);
    }
}

/// On Linux, within 300 MB.
#[track_caller]
fn refused(project: &Project, words: &str) {
    let mut command = project.command("route LEVEL 1,1,0 2,2,0");
    #[cfg(target_os = "linux")]
    // SAFETY: the call is one that may be made between fork and exec.
    unsafe {
        use nix::sys::resource::{Resource, setrlimit};
        std::os::unix::process::CommandExt::pre_exec(&mut command, || {
            Ok(setrlimit(Resource::RLIMIT_DATA, 300 << 20, 300 << 20)?)
        });
    }
    crate::project::Outcome::of(command.spawn().unwrap()).exits(2).complains(&[words]);
}

#[test]
fn bombs_and_counts_that_lie_are_refused_in_little_memory() {
    let bomb = pk3(&[("maps/a.bsp", vec![0; 40 << 20])]);
    refused(&Project::with_level("a.pk3", &bomb), "past the limit");
    let mut liar = bomb;
    let claims: Vec<_> =
        (0..liar.len() - 4).filter(|&at| liar[at..at + 4] == (40_u32 << 20).to_le_bytes()).collect();
    claims.into_iter().for_each(|at| liar[at..at + 4].copy_from_slice(&[9, 0, 0, 0]));
    refused(&Project::with_level("a.pk3", liar), "maps/a.bsp: it");
    refused(&Project::with_level("a.pak", b"PACK\x0c\0\0\0\xc0\xff\xff\xff"), "byte 4");

    let huge = Project::with_level("a.obj", obj_of(&[]));
    std::fs::File::options().write(true).open(huge.path("a.obj")).unwrap().set_len((1 << 30) + 1).unwrap();
    refused(&huge, "past the limit");
    let tiled = |size: u32, inner: &str| {
        format!(
            r#"<map orientation="orthogonal" width="{size}" height="{size}" tilewidth="8" tileheight="8">{inner}</map>"#
        )
    };
    refused(&Project::with_level("a.tmx", tiled(1 << 20, "")), "1048576 by 1048576");
    refused(&Project::with_level("a.tmx", tiled(2, &"<group>".repeat(5000))), "nested");
    refused(
        &Project::with_level(
            "a.tmx",
            tiled(2, r#"<layer width="99999" height="99999"><data encoding="csv">1</data></layer>"#),
        ),
        "cover more than",
    );
    refused(
        &Project::with_level("a.tmx", format!("<!DOCTYPE map [<!ENTITY a 'aaaa'>]>{}", tiled(2, "&a;"))),
        "entities",
    );
}

#[test]
fn a_gltf_can_ask_for_no_endless_scene_no_address_and_no_device() {
    let scene = |nodes: serde_json::Value, uri: &str| {
        let gltf = json!({
            "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": nodes,
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
            "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 90_000, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 1] }],
            "bufferViews": [{ "buffer": 0, "byteLength": 1_080_000 }], "buffers": [{ "byteLength": 1_080_000, "uri": uri }],
        });
        let project = Project::with_level("a.gltf", gltf.to_string());
        project.write("a.bin", vec![0; 1_080_000]).write("folder/file", "");
        project
    };
    let copies = [json!({ "children": (1..1000).collect::<Vec<_>>() })]
        .into_iter()
        .chain(vec![json!({ "mesh": 0 }); 999]);
    refused(&scene(copies.collect(), "a.bin"), "more than 20000000 triangles");
    refused(&scene(json!([{ "children": [1] }, { "children": [0] }]), "a.bin"), "its own ancestor");
    refused(
        &scene(
            (1..500).map(|next| json!({ "name": "a", "children": [next] })).chain([json!({})]).collect(),
            "a.bin",
        ),
        "nested",
    );
    for (uri, words) in [
        ("http://example.test/a.bin", "is not fetched"),
        ("%5C%5Cexample.test%5Ca.bin", "is not fetched"),
        ("folder", "not a plain file"),
    ] {
        refused(&scene(json!([{ "mesh": 0 }]), uri), words);
    }
}
