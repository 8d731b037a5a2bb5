//! An explanation names the obstruction or the fixture that is to blame, and only then.

use crate::project::Project;

const ENDS: &str =
    "local yard, flag, west = level.place('spawn_yard'), level.place('flag'), { 2.2, 1.6, 13 }\n";

fn answers(project: &Project, script: &str, ends: &str) -> Vec<String> {
    let ask = |means| project.check(&format!("{script}\nprint({means}.explain({ends}))")).out;
    ["waypoints", "navmesh", "grid"].map(ask).into()
}

#[test]
fn an_obstruction_on_the_stairs_is_named_by_every_means() {
    let script = format!("{ENDS}grid.obstruct({{ pos = {{ 2, 1.6, 14 }}, width = 5, depth = 0.5 }})");
    for through in ["west", "{ 2, 1.6, 14 }", "{ 2, 3.2, 9 }"] {
        for answer in answers(&Project::depot(), &script, &format!("yard, flag, {{ through = {through} }}")) {
            let why_not = answer.lines().find(|line| line.starts_with("Why not")).unwrap();
            assert!(why_not.contains("the obstruction at (2, 1, 14) is in the way"), "{answer}");
            assert!(answer.contains("shorter is shut") && !answer.contains("too high"), "{answer}");
        }
    }
}

#[test]
fn an_obstruction_that_is_beside_the_point_is_not_blamed() {
    let script = format!("{ENDS}grid.obstruct({{ pos = {{ 30, 0, 23 }}, radius = 0.5 }})");
    for answer in answers(&Project::depot(), &script, "yard, flag, { through = { 34, 1.6, 13 } }") {
        assert!(answer.contains("longer") && !answer.contains("obstruction"), "{answer}");
    }
}

#[test]
fn a_locked_door_is_named_and_so_is_the_button_that_one_needs() {
    let project = Project::built(&[
        ("floor", [0.0, -1.0, 0.0], [30.0, 0.0, 30.0]),
        ("north", [14.8, 0.0, 0.0], [15.2, 3.0, 4.0]),
        ("Gate", [14.8, 0.0, 4.0], [15.2, 3.0, 6.0]),
        ("south", [14.8, 0.0, 6.0], [15.2, 3.0, 16.0]),
        ("Switch", [0.0, 1.0, 28.0], [0.3, 1.5, 28.5]),
    ]);
    let door = "[fixtures.Gate]\nkind = 'door'\ntravel = [0, 3, 0]\n";
    let ends = "{ 10, 0, 5 }, { 20, 0, 5 }, { through = { 15, 0, 5 } }";
    project.configured(door).run("generate LEVEL --from 10,0,5").exits(0);
    for answer in answers(&project, "level.fixture('Gate'):lock()", ends) {
        assert!(answer.contains("On that way, the body needs the door `Gate`, which is locked"), "{answer}");
    }
    project.configured(&format!("{door}opened_by = ['Switch']\n[fixtures.Switch]\nkind = 'button'"));
    project.run("generate LEVEL --from 10,0,5 --fresh").exits(0);
    for answer in answers(&project, "", ends) {
        assert!(answer.contains("`Gate`, which works only after a walk to"), "{answer}");
    }
}
