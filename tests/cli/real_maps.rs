//! Real levels, judged from outside.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::project::{Project, is_installed, sample, shared, shared_in_full_run};

/// The Nexuiz maps that have a walk.
fn nexuiz_walks() -> Option<Vec<PathBuf>> {
    shared("tools/referee")?;
    let files = std::fs::read_dir(shared("data/nexuiz")?).unwrap().map(|entry| entry.unwrap().path());
    let mut walks: Vec<_> = files.filter(|path| path.extension().unwrap() == "walk").collect();
    assert_eq!(walks.len(), 13);
    walks.sort();
    Some(sample(walks, 12))
}

/// The share of trips that arrive, with the project's `graph.toml`.
fn refereed(project: &Project, walk: &Path, flags: &str) -> f64 {
    let mut judge = Command::new("python3");
    judge.arg(shared("tools/referee").unwrap()).arg(&project.level).arg(walk).args(flags.split_whitespace());
    judge.args(["--waypost", env!("CARGO_BIN_EXE_waypost"), "--waypoints"]).arg(project.path("graph.toml"));
    let verdict: serde_json::Value = serde_json::from_slice(&judge.output().unwrap().stdout).unwrap();
    let number = |key: &str| verdict[key].as_f64().unwrap();
    assert!(number("arrived") >= number("trips") * 0.9 && number("time_ratio") <= 1.0, "{verdict}");
    number("arrived") / number("trips")
}

fn project_of(walk: &Path) -> Project {
    Project::on(walk.with_extension("bsp").to_str().unwrap())
}

#[test]
fn bots_arrive_by_the_walks_of_real_maps() {
    let Some(walks) = nexuiz_walks() else { return };
    let shares = walks.iter().map(|walk| {
        let project = project_of(walk);
        let mut record = project.command("record LEVEL --class nexuiz --waypoints graph.toml --walk");
        let recorded = record.arg(walk).output().unwrap();
        assert!(recorded.status.success() && recorded.stderr.is_empty(), "{recorded:?}");
        refereed(&project, walk, "--on-foot") + refereed(&project, walk, "")
    });
    assert!(shares.sum::<f64>() >= 2.0 * 0.97 * walks.len() as f64);
}

/// Generates a project's `graph.toml`, and gives its coverage and its share of trips.
fn generated(project: &Project, flags: &str, warnings: &[&str]) -> (f64, f64) {
    let run = project.run(&format!("generate LEVEL --waypoints graph.toml {flags}"));
    assert_eq!(run.exits(0).complains(warnings).err.lines().count(), warnings.len());
    let found = project.run("check LEVEL --waypoints graph.toml --json").exits(0).json();
    (
        found["coverage"].as_f64().unwrap(),
        found["trips"]["arrived"].as_f64().unwrap() / found["trips"]["total"].as_f64().unwrap(),
    )
}

#[test]
fn bots_arrive_by_the_generated_graphs_of_real_maps() {
    let Some(walks) = nexuiz_walks() else { return };
    let shares = walks.iter().map(|walk| {
        let project = project_of(walk);
        // One of darkzone's spawns is on a ledge that is too high to get back onto.
        let warning = walk.ends_with("darkzone.walk").then_some("the spawns do not all lead to each other");
        let (coverage, _) = generated(&project, "--class nexuiz", warning.as_slice());
        let share = refereed(&project, walk, "");
        assert!(coverage >= 0.99 && share >= 0.93, "{walk:?}: {coverage} {share}");
        share
    });
    assert!(shares.sum::<f64>() >= 0.98 * walks.len() as f64);
}

#[test]
fn other_games_levels_get_good_graphs() {
    let maps = [
        "openarena/dm4ish",
        "openarena/oa_dm1",
        "openarena/q3dm6ish",
        "quake1/lqdm1",
        "quake1/lqdm2",
        "quake1/lqdm11",
        "quake1/lqdm12",
    ]
    .map(|name| format!("{name}.bsp"));
    let meshes = ["dungeon", "nav_test", "undulating"].map(|name| format!("meshes/{name}.obj"));
    for name in sample(maps.into_iter().chain(meshes).chain(["gltf/zdm2.glb".into()]), 4) {
        let Some(level) = shared(&format!("data/{name}")) else { return };
        let project = Project::on(&level);
        let (coverage, trips) = generated(&project, "", &[]);
        assert!(coverage >= 0.95 && trips >= 0.98, "{name}: {coverage} {trips}");
        // The bare lid of a level is covered by a handful.
        assert!(project.read("graph.toml").lines().count() > 50, "{name}");
    }
}

#[test]
fn routes_on_a_generated_graph_are_nearly_the_shortest() {
    let body = "if count == 0 then generator.run() bent = 0 end
                if published > from:distance(goal) + 0.01 then
                  sum, bent = sum + assert(waypoints.route(from, goal)).length / published, bent + 1
                end";
    for_each_scenario(
        "data/anyangle",
        "arena",
        0.0,
        body,
        "assert(bent > 50 and sum / bent <= 1.05, sum / bent)",
    );
}

#[test]
fn the_real_games_bots_do_well_with_an_export() {
    let Some(game) =
        shared_in_full_run("tools/nexuiz-match").filter(|_| is_installed("/usr/games/darkplaces-server"))
    else {
        return;
    };
    let Some(level) = shared("data/nexuiz/soylent.bsp") else { return };
    let project = Project::on(&level);
    project.run("generate LEVEL --class nexuiz").exits(0);
    project.run("convert waypoints/soylent.toml soylent.waypoints --level LEVEL").exits(0);
    let score = |flags: &[&Path]| {
        let output = Command::new("python3").args([&game, "score", "soylent"]).args(flags).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()["items_reached"]
            .as_f64()
            .unwrap()
    };
    assert!(score(&["--waypoints".as_ref(), &project.path("soylent.waypoints")]) >= score(&[]));
}

#[test]
fn the_games_own_waypoints_are_read_with_their_pads_and_teleporters() {
    let Some(level) = shared("tools/referee").and(shared("data/nexuiz/stormkeep.bsp")) else { return };
    let (project, theirs) = (Project::on(&level), level.replace(".bsp", ".waypoints"));
    let output = project.command("convert --level LEVEL").arg(theirs).arg("graph.toml").output().unwrap();
    crate::project::assert_mentions(&String::from_utf8_lossy(&output.stdout), &[" pad", " teleport"]);
    assert!(refereed(&project, &Path::new(&level).with_extension("walk"), "") >= 0.9);
}

#[test]
fn bots_arrive_over_the_navcells_of_real_maps() {
    let Some(walks) = nexuiz_walks() else { return };
    let shares =
        walks.iter().map(|walk| refereed(&project_of(walk), walk, "--on-foot --via grid --trips 40"));
    assert!(shares.sum::<f64>() >= 0.97 * walks.len() as f64);
}

#[test]
fn bots_arrive_by_the_fields_of_real_maps() {
    let Some(walks) = nexuiz_walks() else { return };
    let shares =
        walks.iter().map(|walk| refereed(&project_of(walk), walk, "--on-foot --via flow --trips 20"));
    assert!(shares.sum::<f64>() >= 0.97 * walks.len() as f64);
}

/// Runs `body` for each query of each scenario file, with `from`, `goal` and `published`; and then `after`.
fn for_each_scenario(folder: &str, only: &str, inset: f64, body: &str, after: &str) {
    let Some(folder) = shared(folder) else { return };
    let files = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> =
        files.filter(|path| path.to_str().unwrap().ends_with(&format!("{only}.map.scen"))).collect();
    assert!(!files.is_empty());
    files.sort();
    for file in sample(files, 5) {
        let project = Project::on(file.with_extension("").to_str().unwrap());
        project.write("queries", std::fs::read(&file).unwrap()).write("test.lua", format!(
            "local count, sum = 0, 0
             for line in io.lines('queries') do
               local a, b, c, d, length = line:match('(%d+)%s+(%d+)%s+(%d+)%s+(%d+)%s+([%d.]+)%s*$')
               if a then
                 local from, goal, published = vec(a + {inset}, b + {inset}, 0), vec(c + {inset}, d + {inset}, 0), length + 0
                 {body}
                 count = count + 1
                 if count % 20 == 0 then wait() end
               end
             end
             assert(count >= 160) {after} print('the end')"
        ));
        project.run("run LEVEL test.lua").exits(0).says(&["the end"]);
    }
}

#[test]
fn every_grid_scenario_has_its_published_cost() {
    let body = "assert(math.abs(assert(grid.path(from, goal)).cost - published) <= 0.01, line)";
    for_each_scenario("data/grids", "", 0.5, body, "");
}

#[test]
fn bots_that_follow_fields_travel_nearly_the_published_lengths() {
    let body = "tried = tried or 0
                if count % 40 == 20 and published > 0 then
                  local bot, last, travelled = bots.spawn(from, { speed = 15 }), from, 0
                  bot:head_for(goal, { via = 'flow' })
                  while bot:status() == 'moving' do
                    wait()
                    travelled, last = travelled + bot:position():distance(last), bot:position()
                  end
                  assert(bot:status() == 'arrived' and last:distance(goal) < 1e-6, line)
                  sum, tried = sum + travelled / published, tried + 1
                  bot:remove()
                end";
    for_each_scenario("data/grids", "", 0.5, body, "assert(tried >= 4 and sum / tried <= 1.02, sum / tried)");
}

#[test]
fn short_paths_have_the_published_lengths() {
    let body = "assert(math.abs(assert(pov.path(from, goal)).length - published) <= 0.01, line)";
    for_each_scenario("data/anyangle", "arena", 0.0, body, "");
}

#[test]
fn straightened_paths_are_nearly_the_shortest() {
    let body = "sum = sum + (published > 0 and assert(grid.path(from, goal)).length / published or 1)";
    for_each_scenario(
        "data/anyangle",
        "",
        0.0,
        body,
        "assert(sum / count >= 1 and sum / count <= 1.02, sum / count)",
    );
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
fn every_point_of_a_route_on_a_real_level_is_on_the_floor() {
    for name in ["meshes/dungeon.obj", "nexuiz/toxic.bsp"] {
        let Some(level) = shared(&format!("data/{name}")) else { return };
        Project::on(&level).check(
            "local count, step = 0, level.class().step
             for _ = 1, 300 do
               local route = navmesh.path(level.random_point(), level.random_point(), { leaps = false })
               for _, point in ipairs(route and route.points or {}) do
                 assert(level.floor(point):distance(point) < step / 2, tostring(point))
                 count = count + 1
               end
             end
             assert(count > 1000)",
        );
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
