//! OBJ, glTF and grid levels, and what the config says about them.

mod closed_solids;
mod detection;
mod gltf;

use serde_json::{Value, json};

use crate::project::{DEPOT, Project, TWO_ROOMS, map_of, obj_of};

const FLOOR: (&str, [f64; 3], [f64; 3]) = ("Floor", [0.0, -1.0, 0.0], [20.0, 0.0, 10.0]);
const CROSSING: &str =
    "local a, b = vec(2, 0, 5), vec(18, 0, 5) print(level.sees(a, b), (level.can_walk(a, b)))";

/// The depot's cube, placed by `nodes`. The first `roots` of them make the scene.
fn gltf(nodes: Value, roots: usize) -> Value {
    let mut file: Value = serde_json::from_slice(&std::fs::read(DEPOT).unwrap()).unwrap();
    file["scenes"][0]["nodes"] = (0..roots).collect();
    file["nodes"] = nodes;
    file
}

fn floor(name: &str) -> Value {
    json!({ "name": name, "mesh": 0, "translation": [0, -1, 0], "scale": [20, 1, 10] })
}

fn crossing(floor_name: &str, wall_name: &str, config: &str) -> String {
    let wall = json!({ "name": wall_name, "mesh": 0, "translation": [10, 0, 0], "scale": [0.2, 3, 10] });
    let project = Project::with_level("level.gltf", gltf(json!([floor(floor_name), wall]), 2).to_string());
    project.write("config/waypost.toml", config).script(CROSSING).exits(0).out.trim().replace('\t', " ")
}

#[test]
fn godot_suffixes_are_honoured() {
    assert_eq!(crossing("Floor", "Wall", ""), "false false");
    assert_eq!(crossing("Floor", "Wall-col", ""), "false false");
    assert_eq!(crossing("Floor", "Wall-colonly.001", ""), "true false");
    assert_eq!(crossing("Floor", "Wall_NoImp", ""), "true true");
    assert_eq!(crossing("Floor", "Protocol", ""), "false false");
    assert_eq!(
        crossing("Floor-col", "Hedge", ""),
        "false true",
        "where the ground is marked, the rest is scenery"
    );
}

#[test]
fn the_config_names_what_is_solid_harmful_or_ignored() {
    assert_eq!(crossing("Floor-col", "Hedge", "level.solid = ['hedge']"), "false false");
    assert_eq!(crossing("Floor", "Curtain.002", "level.ignored = ['Curtain*']"), "true true");
    assert_eq!(crossing("Floor", "Pane", "level.see_through = ['Pane']"), "true false");
    let project = Project::built(&[FLOOR, ("Lava", [8.0, -0.5, 0.0], [12.0, 0.0, 10.0])]);
    project.write("config/waypost.toml", "level.harmful = ['lava']").check(
        "local ok, reason, pos = level.can_walk({ 2, 0, 5 }, { 18, 0, 5 })
         assert(not ok and reason:find('harmful') and pos.x < 8)
         assert(not waypoints.add({ 10, 0, 5 }))
         local bot = bots.spawn({ 10, 1, 5 })
         wait(1)
         assert(bot:status() == 'died')",
    );
}

#[test]
fn empties_and_extras_become_places() {
    let nodes = json!([
        floor("Floor"),
        { "name": "Markers", "translation": [10, 0, 0], "rotation": [0, 1, 0, 0], "children": [3, 4] },
        { "name": "Editor-noimp", "children": [5] },
        { "name": "Spawn.001", "translation": [2, 1, -3], "extras": { "team": "red" } },
        { "name": "Big gun", "translation": [-2, 0, -3], "extras": { "kind": "item", "ammo": [5, 2.5] } },
        { "name": "spawn_hidden" },
    ]);
    Project::with_level("level.gltf", gltf(nodes, 3).to_string()).check(
        "assert(#level.places() == 2)
         local spawn, gun = level.places('spawn')[1], level.place('Big gun')
         assert(spawn.name == 'Spawn.001' and spawn.team == 'red' and spawn.pos:distance({ 8, 0, 3 }) < 1e-6)
         assert(gun.kind == 'item' and gun.props.ammo[1] == 5 and gun.props.ammo[2] == 2.5)
         assert(select(2, level.place('big gun')):find('did you mean `Big gun`'))",
    );
}

fn glb(file: &Value) -> Vec<u8> {
    let mut json = file.to_string().into_bytes();
    json.resize(json.len().next_multiple_of(4), b' ');
    let word = |value: usize| (value as u32).to_le_bytes();
    [&b"glTF"[..], &word(2), &word(20 + json.len()), &word(json.len()), b"JSON", &json].concat()
}

#[test]
fn a_level_is_known_by_its_content() {
    Project::with_level("level.dat", glb(&gltf(json!([floor("Floor")]), 1)))
        .script(CROSSING)
        .exits(0)
        .says(&["true\ttrue"]);
    Project::with_level("level.txt", obj_of(&[FLOOR])).script(CROSSING).exits(0).says(&["true\ttrue"]);
    Project::with_level("level", map_of(TWO_ROOMS)).check("assert(level.class().name == 'point')");
}

#[test]
fn a_broken_gltf_is_refused_with_the_place() {
    let whole = gltf(json!([floor("Floor")]), 1);
    let refused = |bytes: &[u8], words: &[&str]| {
        drop(
            Project::with_level("a.gltf", bytes)
                .script("")
                .exits(2)
                .complains(&["a.gltf: "])
                .complains(words),
        )
    };
    let changed = |pointer: &str, value: Value, words: &[&str]| {
        let mut file = whole.clone();
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        file.pointer_mut(parent).unwrap()[key] = value;
        refused(file.to_string().as_bytes(), words);
    };
    refused(&whole.to_string().as_bytes()[..200], &["line 1", "cut short"]);
    refused(&glb(&whole)[..200], &["byte 200", "cut short"]);
    changed("/asset/version", json!("1.0"), &["version is 1.0"]);
    changed("/extensionsRequired", json!(["KHR_draco_mesh_compression"]), &["draco"]);
    changed("/buffers/0/uri", json!("lost%20data.bin"), &["buffers[0]", "lost data.bin", "no such file"]);
    changed("/nodes/0/children", json!([0]), &["nodes[0]", "own ancestor"]);
    changed("/nodes/0/mesh", json!(9), &["nodes[0].mesh"]);
    changed("/nodes/0/scale", json!([1e38, 1, 1]), &["\"Floor\"", "too large"]);
    changed("/accessors/0/count", json!(0), &["accessors[0]"]);
    changed("/accessors/0/count", json!(30), &["outside their buffer"]);
    changed("/accessors/1/componentType", json!(5126), &["accessors[1]"]);
    changed("/meshes/0/primitives/0/attributes/POSITION", json!(7), &["meshes[0]"]);
}

#[test]
fn a_concave_face_keeps_its_notch() {
    let l_shape =
        "v 10 0 4\nv 4 0 4\nv 4 0 10\nv 0 0 10\nv 0 0 0\nv 10 0 0\nf 1/1/1 2//1 3 \\\n4 5 6 # the floor\n";
    Project::with_level("level.obj", l_shape)
        .check("assert(level.floor({ 2, 1, 8 }) and not level.floor({ 6, 1, 6 }))");
}

#[test]
fn the_config_sets_the_up_axis_and_the_scale() {
    let project = Project::built(&[
        ("Floor", [0.0, 0.0, -10.0], [2000.0, 1000.0, 0.0]),
        ("Kerb", [900.0, 0.0, 0.0], [2000.0, 1000.0, 35.0]),
    ]);
    project.write("config/waypost.toml", "[level]\nup = 'z'\nscale = 100").check(
        "assert(bots.spawn({ 100, 500, 0 }):move_to({ 1600, 500, 35 }) == 'arrived')
         assert(math.abs(sim.time() - 3.1) < 0.2)",
    );
}

#[test]
fn a_class_of_the_config_starts_from_another() {
    let project = Project::built(&[FLOOR, ("Beam", [10.0, 1.2, 0.0], [11.0, 4.0, 10.0])]);
    project.write("config/waypost.toml", "[classes.pup]\nlike = 'dog'\nspeed = 2\n[classes.dog]\nheight = 0.8\n[classes.human]\nstep = 0.3").check(
        "local pup = level.class({ class = 'pup' })
         assert(pup.speed == 2 and pup.height == 0.8 and pup.step == 0.3)
         assert(not level.can_walk({ 2, 0, 5 }, { 18, 0, 5 }) and level.can_walk({ 2, 0, 5 }, { 18, 0, 5 }, { class = 'pup' }))
         assert(bots.spawn({ 2, 0, 5 }, { class = 'pup' }):move_to({ 18, 0, 5 }) == 'arrived')
         assert(not waypoints.route({ 2, 0, 5 }, { 18, 0, 5 }, { class = 'pup' }))",
    ).complains(&["level.pup.toml"]);
}

#[test]
fn rays_floors_and_random_points_are_in_the_levels_own_axes() {
    Project::on(DEPOT).check(
        "local hit, normal = level.ray({ 3, 1, 17 }, { 30, 1, 17 })
         assert(hit:distance({ 6, 1, 17 }) < 1e-6 and normal:distance({ -1, 0, 0 }) < 1e-9)
         assert(level.ray({ 3, 1, 19 }, { 15, 1, 19 }) == nil)
         assert(math.abs(level.floor({ 20, 1, 8 }).y) < 1e-6 and math.abs(level.floor({ 20, 5, 8 }).y - 3.2) < 1e-6)
         for _ = 1, 200 do
           local point = level.random_point()
           assert(point.y < 3.3 and not (point.x > 6 and point.x < 12 and point.z > 16 and point.z < 18.5), point)
         end",
    );
}
