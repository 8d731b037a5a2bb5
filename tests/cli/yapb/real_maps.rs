//! Maps and graphs that players made, and an outside judge.

use std::path::PathBuf;
use std::process::Command;

use super::{files, nodes_of};
use crate::project::{Project, is_full_run, sample, shared};

fn maps() -> Option<Vec<PathBuf>> {
    let files = std::fs::read_dir(shared("data/goldsrc")?).unwrap().map(|entry| entry.unwrap().path());
    let mut maps: Vec<_> = files.filter(|path| path.extension().unwrap() == "bsp").collect();
    maps.sort();
    Some(sample(maps, 9))
}

#[test]
fn peoples_graphs_are_written_as_they_were_read() {
    for map in maps().unwrap_or_default() {
        let project = Project::on(map.to_str().unwrap());
        let theirs = std::fs::read(map.with_extension("graph")).unwrap();
        project.write("in.graph", &theirs).run("convert in.graph a.toml --level LEVEL").exits(0);
        project.run("convert a.toml a.graph --level LEVEL").exits(0);
        assert_eq!(nodes_of(&project, "a.graph"), files::read(&theirs).0, "{map:?}");
    }
}

#[test]
fn generated_graphs_pass_the_judge() {
    let Some((judge, maps)) = shared("tools/yapb-check").zip(maps()) else { return };
    let verdict = |map: &PathBuf| {
        let project = Project::on(map.to_str().unwrap());
        project.run("generate LEVEL --waypoints a.toml").exits(0);
        project.run("convert a.toml a.graph --level LEVEL").exits(0);
        let output = Command::new("python3")
            .arg(&judge)
            .arg(map)
            .arg(project.path("a.graph"))
            .arg(map.with_extension("graph"))
            .output();
        let verdict: serde_json::Value = serde_json::from_slice(&output.unwrap().stdout).unwrap();
        assert!(verdict["faults"] == serde_json::json!([]) && verdict["in_walls"] == 0.0, "{verdict}");
        verdict
    };
    let verdicts: Vec<_> = maps.iter().map(verdict).collect();
    let mean =
        |key: &str| verdicts.iter().map(|it| it[key].as_f64().unwrap()).sum::<f64>() / verdicts.len() as f64;
    let figures = ["covered", "blocked", "detour"].map(mean);
    assert!(figures[0] >= 0.95 && figures[1] <= 0.002, "{figures:?}");
    // One map's detour may be a quarter above the mean of all.
    assert!(!is_full_run() || figures[2] <= 1.0, "{figures:?}");
}
