//! The jobs of `docs/recipes.md`, done as the page says.

use crate::project::{Project, Running, assert_mentions, shared_in_full_run, wait_until};
use crate::{goldsrc, quake1};

/// A new project, and the text of each of a section's blocks.
fn recipe(heading: &str) -> (Project, Vec<&'static str>) {
    let mut sections = include_str!("../../docs/recipes.md").split("\n## ");
    let blocks =
        sections.find(|section| section.starts_with(heading)).unwrap().split("```").skip(1).step_by(2);
    let project = Project::on("maps/depot.gltf");
    project.run("new .").exits(0);
    (project, blocks.map(|block| block.split_once('\n').unwrap().1).collect())
}

fn arguments(command: &str) -> &str {
    command.strip_prefix("waypost ").unwrap()
}

#[test]
fn a_real_map_is_recorded_and_exported() {
    let (project, blocks) = recipe("Record");
    for name in ["toxic.bsp", "toxic.walk"] {
        let Some(file) = shared_in_full_run(&format!("data/nexuiz/{name}")) else { return };
        std::fs::copy(file, project.path(name)).unwrap();
    }
    let said: Vec<_> = blocks[0].lines().map(|line| project.run(arguments(line)).exits(0).out).collect();
    assert_mentions(&said[1], &["has no waypoint in sight"]);
    assert_mentions(&said[2], &["fixed: added", "200 of 200 arrived"]);
    assert!(project.path("missed.png").exists());
    for ending in ["", ".cache", ".hardwired"] {
        assert!(project.path(&format!("toxic.waypoints{ending}")).exists());
    }
    let exported = project.run("check toxic.waypoints --json").json();
    assert!(
        exported["waypoints"].as_u64() > Some(30) && exported["links"].as_u64() > Some(100),
        "{exported}"
    );
}

#[test]
fn a_server_gets_graphs_for_one_map_and_for_a_folder() {
    let (project, one) = recipe("Give");
    let graphs = "cstrike/addons/yapb/data/graph";
    for name in ["de_mine", "DE_Other", "de_done"] {
        project.write(&format!("cstrike/maps/{name}.bsp"), goldsrc::map(goldsrc::SPAWN, &[&[quake1::FLOOR]]));
    }
    project.write("cstrike/maps/broken.bsp", "no map").write(&format!("{graphs}/de_done.graph"), "theirs");
    for line in one[0].lines() {
        project.run(arguments(line)).exits(0);
    }
    if !crate::project::is_unix() {
        return;
    }
    let program = std::path::Path::new(env!("CARGO_BIN_EXE_waypost"));
    let script = format!("PATH='{}':$PATH\n{}", program.parent().unwrap().display(), recipe("Do a").1[0]);
    let output = std::process::Command::new("sh")
        .args(["-c", &script])
        .current_dir(project.path(""))
        .output()
        .unwrap();
    assert_mentions(&String::from_utf8_lossy(&output.stdout), &["no graph for broken"]);
    assert_eq!(project.names_in(graphs), ["de_done.graph", "de_mine.graph", "de_other.graph"]);
    assert_eq!(project.read(&format!("{graphs}/de_done.graph")), "theirs");
    project.run(&format!("check {graphs}/de_other.graph")).exits(0);
}

#[test]
fn a_team_is_changed_while_it_runs() {
    let (project, blocks) = recipe("Write");
    let mut prompt = Running::start(project.write("scripts/team.lua", blocks[0]), arguments(blocks[1]));
    prompt.ask("sim.speed(20)");
    wait_until("the team is at the flag", || prompt.ask("memory.at_flag") == "arrived");
    let first = prompt.ask("bots.get('red 1').id");

    project.write("scripts/team.lua", blocks[2]);
    prompt.notes("reloaded", 1);
    let posts = "memory.posts[1], memory.posts[2], memory.posts[3], memory.posts[4]";
    wait_until("each is at its post", || prompt.ask(posts) == ["arrived"; 4].join("\t"));
    assert_eq!(
        prompt.ask("#bots.all(), bots.get('red 1').id, memory.at_flag"),
        format!("4\t{first}\tarrived")
    );
}

#[test]
fn a_bad_route_is_found_and_mended() {
    let (project, blocks) = recipe("Find");
    let (typed, seen): (Vec<_>, Vec<_>) =
        blocks.iter().flat_map(|block| block.lines()).partition(|line| line.starts_with("> "));
    let entries = String::from_iter(typed.iter().map(|line| format!("{}\n", &line[2..])));
    let before = project.read("waypoints/depot.toml");
    let outcome = project.feed("repl LEVEL", format!("sim.speed(20)\n{entries}")).exits(0).says(&seen);
    assert!(!outcome.out.contains("false") && !outcome.err.contains("error"), "{outcome:?}");
    assert_ne!(project.read("waypoints/depot.toml"), before);
    assert!(project.run("route LEVEL spawn_yard flag --json").json()["cost"].as_f64().unwrap() < 8.0);
}

#[test]
fn a_level_is_given_a_gate_and_a_ferry() {
    let (project, blocks) = recipe("Put");
    let commands: Vec<_> = blocks[0].lines().map(arguments).collect();
    project.run(commands[0]).exits(1);
    project.run(commands[1]).exits(0).says(&[
        "the button `Switch`",
        "the door `Gate`",
        "the platform `Ferry`",
        "crouch to",
    ]);
    project.run(commands[2]).exits(0);
    project.run(commands[3]).exits(0).says(&["200 of 200 arrived", "0 errors, 0 warnings"]);
    project.run(commands[4]).exits(0).says(&[
        "smuggler opens the gate",
        "cargo:\tarrived",
        "locked",
        "home:\tarrived",
    ]);
}
