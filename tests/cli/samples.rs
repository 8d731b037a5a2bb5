//! A new project, its samples and the tutorial.

use crate::project::{Outcome, Project, assert_mentions};

fn new_project() -> Project {
    let project = Project::on("maps/depot.gltf");
    project.run("new .").exits(0);
    project
}

fn sample(name: &str, seconds: u32) -> Outcome {
    let outcome = new_project().run(&format!("run LEVEL scripts/{name}.lua --seconds {seconds}")).exits(0);
    assert_eq!(outcome.err, "");
    outcome
}

#[test]
fn a_new_project_runs_at_once_and_overwrites_nothing() {
    assert_eq!(sample("main", 60).out.matches("arrived").count(), 3);
    let project = new_project();
    assert!(
        project.read(".luarc.json").contains("scripts/types")
            && project.read("scripts/types/waypost.lua").contains("---@meta")
    );
    let config = project.read("config/waypost.toml").replace("# speed = 5.0", "speed = 2.0");
    project.write("config/waypost.toml", &config).check("assert(level.class().speed == 2)");
    project.run("new .").exits(2).complains(&["exists already"]);
    assert_eq!(project.read("config/waypost.toml"), config);
}

#[test]
fn the_patrol_goes_round() {
    assert!(sample("patrol", 90).out.matches("item_health: arrived").count() >= 3);
}

#[test]
fn the_guard_chases_and_returns() {
    let round = "guard: halt, thief\nthief: the guard caught it\nguard: at my post\n";
    assert!(sample("guard", 40).out.matches(round).count() >= 2);
}

#[test]
fn both_teams_take_flags() {
    let out = sample("flags", 600).says(&["has the red flag", "has the blue flag", "it was tagged by"]).out;
    for team in ["red", "blue"] {
        assert!(out.lines().any(|line| line.starts_with(team) && line.contains("scores")), "{out}");
    }
}

#[test]
fn the_tutorial_works_as_written() {
    const REPL: &str = "repl maps/depot.gltf scripts/mine.lua";
    let (project, mut steps) = (Project::on(""), 0);
    for block in include_str!("../../docs/tutorial.md").split("```").skip(1).step_by(2) {
        let (language, text) = block.split_once('\n').unwrap();
        match language {
            "lua" => drop(project.write(text.lines().next().unwrap().strip_prefix("-- ").unwrap(), text)),
            "sh" => {
                for command in text.lines().filter(|&line| line != "cd my-bots") {
                    assert_eq!(
                        project
                            .run(&command.strip_prefix("waypost ").unwrap().replace("my-bots", "."))
                            .exits(0)
                            .err,
                        ""
                    );
                }
            }
            _ => {
                let (typed, seen): (Vec<_>, Vec<_>) = text.lines().partition(|line| line.starts_with("> "));
                let outcome = project
                    .feed(REPL, typed.iter().map(|line| format!("{}\n", &line[2..])).collect::<String>())
                    .exits(0);
                assert_eq!(outcome.err, "");
                assert_mentions(&outcome.out, &seen);
            }
        }
        steps += 1;
    }
    assert!(steps >= 8 && project.path("patrol.png").exists());
}

#[test]
fn the_villagers_build_and_everyone_gets_to_the_well() {
    let project = new_project();
    let outcome =
        project.run("run maps/village.png scripts/village.lua --config config/village.toml").exits(0);
    assert_eq!((outcome.out.matches(": arrived").count(), outcome.err.as_str()), (19, ""), "{}", outcome.out);
    outcome.says(&["river?\tfalse\tthe water is too deep", "green?\ttrue"]);
    assert!(project.path("village-tower.png").exists());
}

#[test]
fn the_actor_goes_round_by_the_landing() {
    let outcome = new_project().run("run maps/stairs.toml scripts/stairs.lua").exits(0);
    assert_eq!(outcome.out.matches("goes from the stairs to the walkway at vec(11.").count(), 1);
    outcome.says(&["(30, 19.5, 0), on the stairs", "(30, 19.5, 0), on the walkway", "walkway?\tfalse"]);
}

#[test]
fn both_armies_cross_the_bridge() {
    let project = new_project();
    let outcome = project.run("run maps/bridge.toml scripts/armies.lua").exits(0);
    assert_eq!((outcome.out.matches("400 strong: arrived").count(), outcome.err.as_str()), (2, ""));
    assert!(project.path("armies-arrows.png").exists());
}

#[test]
fn the_readmes_examples_work_in_a_new_project() {
    let project = Project::on("maps/depot.gltf");
    project.run("new .").exits(0);
    let blocks: Vec<_> = include_str!("../../README.md").split("```").skip(1).step_by(2).collect();
    let lines = blocks[1].lines().filter_map(|line| line.strip_prefix("waypost ")).skip(1);
    let (interactive, plain): (Vec<_>, Vec<_>) = lines.partition(|line| line.contains('#'));
    assert_eq!((interactive.len(), plain.len()), (3, 3));
    for line in plain {
        project.run(line).exits(0);
    }
    for file in interactive.iter().flat_map(|line| line.split(' ')).filter(|word| word.contains('/')) {
        assert!(project.path(file).exists(), "{file}");
    }
    project.write("readme.lua", blocks[2].strip_prefix("lua").unwrap());
    let bots = project.run("run LEVEL readme.lua --seconds 5 --json").exits(0).json()["bots"].take();
    assert!(["moving", "arrived"].contains(&bots[0]["status"].as_str().unwrap()), "{bots}");
}
