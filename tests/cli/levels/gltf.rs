//! What in a glTF file collides, what does not matter, and what is refused.

use base64::Engine;
use serde_json::{Value, json};

use super::{floor, glb, gltf};
use crate::project::{DEPOT, Outcome, Project};

const PACKED: [&[u8]; 2] = [
    include_bytes!("../../fixtures/depot-ext-meshopt.glb"),
    include_bytes!("../../fixtures/depot-khr-meshopt.glb"),
];
/// The stretches of x, along the middle of the floor, over which something stands.
const SPANS: &str = "
    local start
    for step = 0, 200 do
      local hit = level.ray({ step / 10 + 0.05, 9, 5.5 }, { step / 10 + 0.05, 0.5, 5.5 })
      if hit and not start then start = step end
      if start and not hit then io.write(('%g-%g '):format(start / 10, step / 10)) start = nil end
    end";

/// A floor as node 0, and as node 1 the unit cube of mesh 1, which stands on it from x = 2 to 3.
struct Scene(Value);

impl Scene {
    fn new() -> Self {
        let mut file =
            gltf(json!([floor("Floor"), { "name": "Block", "mesh": 1, "translation": [2, 0, 5] }]), 2);
        file["meshes"][1]["primitives"][0]["material"] = 0.into();
        Self(file)
    }

    fn with(mut self, pointer: &str, value: Value) -> Self {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        self.0.pointer_mut(parent).unwrap()[key] = value;
        self
    }

    fn push(&mut self, list: &str, record: Value) -> usize {
        let list = self.0[list].as_array_mut().unwrap();
        list.push(record);
        list.len() - 1
    }

    fn view(&mut self, bytes: &[u8]) -> usize {
        let uri = format!("data:;base64,{}", base64::prelude::BASE64_STANDARD.encode(bytes));
        let buffer = self.push("buffers", json!({ "byteLength": bytes.len(), "uri": uri }));
        self.push("bufferViews", json!({ "buffer": buffer, "byteLength": bytes.len() }))
    }

    fn accessor(&mut self, bytes: &[u8], mut record: Value) -> usize {
        record["bufferView"] = self.view(bytes).into();
        self.push("accessors", record)
    }

    fn floats<const N: usize>(&mut self, rows: &[[f32; N]]) -> usize {
        let bytes: Vec<_> = rows.iter().flatten().flat_map(|number| number.to_le_bytes()).collect();
        let kind = if N == 16 { "MAT4".into() } else { format!("VEC{N}") };
        self.accessor(&bytes, json!({ "componentType": 5126, "count": rows.len(), "type": kind }))
    }

    fn instanced(self, attributes: Value) -> Self {
        self.with("/nodes/1/extensions", json!({ "EXT_mesh_gpu_instancing": { "attributes": attributes } }))
    }

    fn declaring(self, list: &str, name: &str) -> Self {
        self.with(&format!("/extensions{list}"), json!([name]))
    }

    fn run(&self, script: &str) -> Outcome {
        Project::with_level("a.gltf", self.0.to_string()).script(script)
    }

    #[track_caller]
    fn spans(&self) -> String {
        let outcome = self.run(SPANS).exits(0);
        assert_eq!(outcome.err, "");
        outcome.out.trim().into()
    }

    #[track_caller]
    fn is_refused(&self, words: &[&str]) {
        self.run("").exits(2).complains(words);
    }
}

#[test]
fn what_does_not_collide_may_be_missing_or_broken() {
    for (pointer, value) in [
        (
            "/textures",
            json!([{ "extensions": { "EXT_texture_webp": { "source": 0 } } }, { "source": 9, "sampler": -1 }]),
        ),
        ("/images", json!([{ "uri": "http://example.test/a.png" }, { "bufferView": 99 }, {}])),
        ("/samplers", json!([{ "magFilter": 1 }])),
        ("/materials", json!([{ "name": 7, "alphaMode": "HASHED", "normalTexture": {} }])),
        ("/materials", json!("none")),
        ("/meshes/1/primitives/0/material", json!(-1)),
        ("/meshes/1/primitives/0/attributes/NORMAL", json!(99)),
        ("/meshes/1/primitives/0/targets", json!([{ "POSITION": 99 }])),
        (
            "/animations",
            json!([{ "channels": [{ "target": { "path": "pointer" } }], "samplers": [{ "input": 99 }] }]),
        ),
        ("/cameras", json!([{ "type": "fisheye" }])),
        ("/skins", json!([{}])),
        ("/nodes/1/camera", json!(5)),
        (
            "/nodes/1/extensions",
            json!({ "KHR_lights_punctual": { "light": 3 }, "KHR_node_visibility": { "visible": false } }),
        ),
        ("/extensions", json!({ "KHR_lights_punctual": { "lights": [{ "type": "area" }] } })),
        (
            "/extensionsRequired",
            json!([
                "KHR_node_visibility",
                "KHR_animation_pointer",
                "KHR_texture_basisu",
                "ACME_materials_fur"
            ]),
        ),
        ("/scenes", json!([{ "nodes": [0, 1] }, {}])),
        ("/scenes", json!([{ "name": "Empty" }, { "nodes": [] }, { "nodes": [0, 1] }])),
        ("/scenes", json!([])),
        ("/accessors/0/min", Value::Null),
        ("/accessors/0/count", json!(8.0)),
    ] {
        assert_eq!(Scene::new().with(pointer, value).spans(), "2-3", "{pointer}");
    }
    let mut scene = Scene::new();
    let buffer = scene.push("buffers", json!({ "uri": "animation.bin", "byteLength": 9 }));
    let view = scene.push("bufferViews", json!({ "buffer": buffer, "byteLength": 99 }));
    let lost = scene.push("accessors", json!({ "bufferView": view }));
    let mesh =
        scene.push("meshes", json!({ "primitives": [{ "mode": 1, "attributes": { "POSITION": lost } }] }));
    let wire = scene.push("nodes", json!({ "mesh": mesh }));
    assert_eq!(scene.with("/scenes/0/nodes", json!([0, 1, wire])).spans(), "2-3");
}

#[test]
fn a_glb_may_have_chunks_of_other_types() {
    let mut bytes = [&glb(&Scene::new().0)[..], b"\x04\0\0\0XTRAdata"].concat();
    let length = bytes.len() as u32;
    bytes[8..12].copy_from_slice(&length.to_le_bytes());
    Project::with_level("a.glb", bytes).script(SPANS).exits(0).says(&["2-3"]);
}

#[test]
fn an_extension_that_changes_geometry_is_refused_by_name() {
    for name in ["KHR_draco_mesh_compression", "KHR_implicit_shapes", "CESIUM_RTC", "ACME_mesh_compression"] {
        for list in ["Used", "Required"] {
            Scene::new().declaring(list, name).is_refused(&[name]);
        }
    }
    let unknown = json!({ "ACME_novel": {} });
    let carried_by = |record: &str| Scene::new().with(&format!("{record}/extensions"), unknown.clone());
    assert_eq!(carried_by("/materials/0").declaring("Required", "ACME_novel").spans(), "2-3");
    carried_by("/nodes/1").declaring("Required", "ACME_novel").is_refused(&["ACME_novel"]);
    carried_by("/nodes/1")
        .declaring("Used", "ACME_novel")
        .run("")
        .exits(0)
        .complains(&["ACME_novel is not read"]);
    carried_by("/meshes/0/primitives/0")
        .with("/accessors/0/bufferView", Value::Null)
        .is_refused(&["ACME_novel"]);
}

#[test]
fn a_mesh_and_its_place_stand_at_each_instance() {
    let mut scene = Scene::new();
    let translations = scene.floats(&[[2.0, 0.0, 0.0], [10.0, 0.0, 1.0]]);
    let scales = scene.floats(&[[1.0, 1.0, 1.0], [3.0, 1.0, 1.0]]);
    let rotations = scene.accessor(
        &[0, 0, 0, 127, 0, 127, 0, 0],
        json!({ "componentType": 5120, "normalized": true, "count": 2, "type": "VEC4" }),
    );
    let too_few = scene.floats(&[[1.0; 3]]);
    let scene = scene
        .instanced(json!({ "TRANSLATION": translations, "ROTATION": rotations, "SCALE": scales, "_ID": 99 }))
        .with("/nodes/1/extras", json!({ "kind": "cover" }));
    assert_eq!(scene.spans(), "4-5 9-12");
    scene
        .run("for _, place in ipairs(level.places('cover')) do print(place.name, place.pos.x) end")
        .says(&["Block\t4", "Block_2\t12"]);
    scene
        .instanced(json!({ "TRANSLATION": translations, "SCALE": too_few }))
        .is_refused(&["nodes[1]", "goes with 2"]);
}

#[test]
fn instances_count_towards_the_limits() {
    let with = |count: u32, mesh: Value| {
        let mut scene = Scene::new();
        let zeros = scene.push("accessors", json!({ "componentType": 5126, "count": count, "type": "VEC3" }));
        scene.instanced(json!({ "TRANSLATION": zeros })).with("/nodes/1/mesh", mesh)
    };
    with(2_000_000, json!(1)).is_refused(&["more than 20000000 triangles"]);
    with(1_500_000, json!(1)).is_refused(&["no data"]);
    with(1_000_000, Value::Null).is_refused(&["places", "too much"]);
}

#[test]
fn morph_weights_apply_and_a_nodes_own_come_first() {
    let morphed = || {
        let mut scene = Scene::new();
        let shift = scene.floats(&[[4.0, 0.0, 0.0]; 8]);
        // Sparse, and with no view of its own: it moves only the cube's far side.
        let indices = json!({ "bufferView": scene.view(&[4, 5, 6, 7]), "componentType": 5121 });
        let values = json!({ "bufferView": scene.view(&[2, 0, 0].repeat(4)) });
        let sparse = json!({ "count": 4, "indices": indices, "values": values });
        let stretch = scene.push(
            "accessors",
            json!({ "componentType": 5120, "count": 8, "type": "VEC3", "sparse": sparse }),
        );
        let targets = json!([{ "POSITION": shift }, { "NORMAL": 99 }, { "POSITION": stretch }]);
        scene.with("/meshes/1/primitives/0/targets", targets)
    };
    assert_eq!(morphed().spans(), "2-3");
    let weighted = || morphed().with("/meshes/1/weights", json!([0.5, 1, 1]));
    assert_eq!(weighted().spans(), "4-7");
    assert_eq!(weighted().with("/nodes/1/weights", json!([2, 0, 0])).spans(), "10-11");
    let mut scene = weighted();
    let scales = scene.floats(&[[1.0; 3], [3.0, 1.0, 1.0]]);
    assert_eq!(scene.instanced(json!({ "SCALE": scales })).spans(), "4-7 8-17");
}

#[test]
fn a_skinned_mesh_stands_where_its_joints_put_it() {
    let mut scene = Scene::new();
    let joints =
        scene.accessor(&[0, 1, 0, 0].repeat(8), json!({ "componentType": 5121, "count": 8, "type": "VEC4" }));
    let weights = scene.floats(&[[0.75, 0.25, 0.0, 0.0]; 8]);
    let inverses = scene.floats(&[glam::Mat4::from_translation(glam::Vec3::NEG_X).to_cols_array(); 2]);
    let tip = scene.push("nodes", json!({ "translation": [4, 0, 0] }));
    let root = scene.push("nodes", json!({ "translation": [10, 0, 5], "children": [tip] }));
    let scene = scene
        .with("/skins", json!([{ "joints": [root, tip], "inverseBindMatrices": inverses }]))
        .with("/nodes/1/skin", json!(0))
        .with(
            "/meshes/1/primitives/0/attributes",
            json!({ "POSITION": 0, "JOINTS_0": joints, "WEIGHTS_0": weights }),
        );
    assert_eq!(scene.spans(), "10-11");
    scene.with("/skins/0/joints", json!([root])).is_refused(&["nodes[1]", "a joint that its skin lacks"]);
}

#[test]
fn quantised_strips_and_fans_are_read() {
    let strip = [[0, 1, 0], [0, 1, 1], [1, 1, 0], [1, 1, 1]];
    let fan = [strip[0], strip[1], strip[3], strip[2]];
    for (mode, corners) in [(5, strip), (6, fan)] {
        for (component, one, normalized, wanted) in [
            (5120, &[127_u8][..], true, "2-3"),
            (5121, &[255], true, "2-3"),
            (5122, &[255, 127], true, "2-3"),
            (5123, &[255, 255], true, "2-3"),
            (5123, &[3, 0], false, "2-5"),
        ] {
            // Each vertex is padded to four components, as the extension asks.
            let components = corners.iter().flat_map(|corner| corner.iter().chain(&[0]));
            let bytes: Vec<u8> = components.flat_map(|bit| one.iter().map(move |byte| byte * bit)).collect();
            let mut scene = Scene::new().declaring("Required", "KHR_mesh_quantization");
            let record =
                json!({ "componentType": component, "normalized": normalized, "count": 4, "type": "VEC3" });
            let positions = scene.accessor(&bytes, record);
            let scene = scene.with("/bufferViews/2/byteStride", json!(4 * one.len())).with(
                "/meshes/1/primitives",
                json!([{ "mode": mode, "attributes": { "POSITION": positions } }]),
            );
            assert_eq!(scene.spans(), wanted, "{mode} {component}");
        }
    }
}

#[test]
fn a_name_reaches_the_mesh_that_gltfpack_moves_to_a_child() {
    let named = |name: &str| {
        let mut scene = Scene::new().declaring("Required", "KHR_mesh_quantization");
        let child = scene.push("nodes", json!({ "mesh": 1, "translation": [2, 0, 5] }));
        scene.0["nodes"][1] = json!({ "name": name, "children": [child], "extras": { "weight": 3 } });
        scene
    };
    assert_eq!(named("Block").spans(), "2-3");
    assert_eq!(named("Block-navmesh").spans(), "");
    named("Block").run("assert(#level.places() == 0)").exits(0);
}

#[test]
fn gltfpack_output_is_the_level_that_it_was_made_from() {
    let heights = |project: &Project| -> Vec<f64> {
        let script = "for x = 0.13, 36, 0.5 do for z = 0.17, 26, 0.5 do print(level.ray({ x, 9, z }, { x, -1, z }).y) end end";
        project.script(script).exits(0).out.lines().map(|line| line.parse().unwrap()).collect()
    };
    let wanted = heights(&Project::on(DEPOT));
    for bytes in PACKED {
        let project = Project::with_level("a.glb", bytes);
        let found = heights(&project);
        assert!(found.len() == wanted.len() && found.iter().zip(&wanted).all(|(a, b)| (a - b).abs() < 0.01));
        project.run("route LEVEL 9,0,23 33.5,0,7.5 --via grid").exits(0);
    }
    Project::with_level("a.glb", PACKED[0])
        .check("assert(#level.places() == 6 and level.place('item_ammo').props.amount == 50)");
}

#[test]
fn broken_meshopt_data_is_refused_unless_there_is_a_fallback() {
    let name = "EXT_meshopt_compression";
    let compressed = |list: &str, count: u32| {
        let view =
            json!({ "buffer": 0, "byteLength": 96, "byteStride": 12, "count": count, "mode": "ATTRIBUTES" });
        Scene::new().declaring(list, name).with("/bufferViews/0/extensions", json!({ name: view }))
    };
    compressed("Required", 8).is_refused(&["bufferViews[0]", "meshopt data is broken"]);
    compressed("Required", 80_000_000).is_refused(&["past the limit"]);
    assert_eq!(compressed("Used", 8).spans(), "2-3");
}
