//! Real levels, judged from outside.

use std::process::Command;

use crate::project::{Project, shared};

#[test]
fn bots_arrive_by_the_walks_of_real_maps() {
    let (Some(folder), Some(referee)) = (shared("data/nexuiz"), shared("tools/referee")) else { return };
    let files = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let walks: Vec<_> = files.filter(|path| path.extension().unwrap() == "walk").collect();
    let (mut trips, mut arrived) = (0, 0);
    for walk in &walks {
        let level = walk.with_extension("bsp");
        let project = Project::on(level.to_str().unwrap());
        let recorded = project
            .command("record LEVEL --class nexuiz --waypoints graph.toml --walk")
            .arg(walk)
            .output()
            .unwrap();
        assert!(recorded.status.success() && recorded.stderr.is_empty(), "{recorded:?}");
        let mut judge = Command::new("python3");
        judge.arg(&referee).args([&level, walk]).args([
            "--on-foot",
            "--waypost",
            env!("CARGO_BIN_EXE_waypost"),
        ]);
        let output = judge.arg("--waypoints").arg(project.path("graph.toml")).output().unwrap();
        let verdict: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        let count = |key: &str| verdict[key].as_u64().unwrap();
        assert!(
            count("arrived") * 100 >= count("trips") * 90 && verdict["time_ratio"].as_f64().unwrap() <= 1.0,
            "{verdict}"
        );
        (trips, arrived) = (trips + count("trips"), arrived + count("arrived"));
    }
    assert!(walks.len() == 13 && arrived * 100 >= trips * 97, "{arrived} of {trips}");
}

#[test]
fn real_meshes_load_with_their_published_bounds() {
    let levels = [
        ("meshes/dungeon.obj", "{-25, 0, -90}, {49, 40, 9}"),
        ("meshes/nav_test.obj", "{-29, -5, -46}, {63, 17, 31}"),
        ("meshes/undulating.obj", "{4999, -4, 5000}, {5098, 7, 5099}"),
        ("gltf/zdm2.glb", "{-34, -12, -29}, {43, 24, 30}"),
        ("gltf/playground.glb", "{-20, -17, -20}, {28, 4, 34}"),
        ("gltf/character_controller_demo.glb", "{-7.5, 0, -10.5}, {7.5, 2, 10.5}"),
        ("gltf/samples/Box.gltf", "{-0.5, -0.5, -0.5}, {0.5, 0.5, 0.5}"),
        ("gltf/samples/BoxInterleaved.glb", "{-0.5, -0.5, -0.5}, {0.5, 0.5, 0.5}"),
        ("gltf/samples/SimpleSparseAccessor.gltf", "{0, 0, 0}, {6, 4, 0}"),
    ];
    for (name, bounds) in levels {
        let Some(level) = shared(&format!("data/{name}")) else { return };
        Project::on(&level).check(&format!(
            "local low, high = level.bounds()
             local want_low, want_high = {bounds}
             assert(low:distance(want_low) < 1.2 and high:distance(want_high) < 1.2, low .. high)"
        ));
    }
}

#[test]
fn a_bot_walks_every_line_that_real_meshes_are_said_to_allow() {
    for name in ["meshes/dungeon.obj", "meshes/nav_test.obj", "meshes/undulating.obj", "gltf/zdm2.glb"] {
        let Some(level) = shared(&format!("data/{name}")) else { return };
        Project::on(&level).check(
            "local tried = 0
             while tried < 60 do
               local from, to = level.random_point(), level.random_point()
               if from:distance(to) < 25 and level.can_walk(from, to) then
                 local status, reason = bots.spawn(from):move_to(to)
                 assert(status == 'arrived', from .. to .. tostring(reason))
                 tried = tried + 1
               end
             end",
        );
    }
}

#[test]
fn quake_3_maps_have_their_spawns_and_items_on_floors() {
    for name in ["dm4ish", "oa_dm1", "q3dm6ish"] {
        let Some(level) = shared(&format!("data/openarena/{name}.bsp")) else { return };
        Project::on(&level).check(
            "assert(level.class().name == 'quake3' and #level.places('spawn') > 3 and #level.places('item') > 10)
             for _, spawn in ipairs(level.places('spawn')) do
               assert(assert(level.floor(spawn)):distance(spawn) < 0.1, spawn.name)
             end",
        );
    }
}
