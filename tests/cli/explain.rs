//! Why this way, and why no way, on the demo's level.

use crate::project::{Project, assert_mentions};

const WEST_STAIRS: &str = "1.2,1.6,13";
const EAST_STAIRS: &str = "34.8,1.6,13";
const LOADING_STAIRS: &str = "25.4,2.2,12";
const CAUSES: [&str; 3] = ["longer", "no waypoints", "too high"];

fn why_not(project: &Project, from: &str, point: &str) -> String {
    let out = project.run(&format!("route LEVEL {from} flag --through {point}")).exits(0).out;
    out.lines().last().unwrap().into()
}

#[track_caller]
fn assert_cause(answer: &str, cause: &str) {
    assert_eq!(
        CAUSES.into_iter().filter(|known| answer.contains(known)).collect::<Vec<_>>(),
        [cause],
        "{answer}"
    );
}

#[test]
fn stairs_that_are_longer() {
    let project = Project::depot();
    assert_cause(&why_not(&project, "spawn_yard", EAST_STAIRS), "longer");
    assert_cause(&why_not(&project, "spawn_yard", "34.8,0.2,13"), "longer");
    assert_mentions(&why_not(&project, "spawn_yard", "1.2,2.8,10.6"), &["The route does pass"]);
    assert_cause(&why_not(&project, "spawn_workshop", WEST_STAIRS), "longer");
    assert_mentions(&why_not(&project, "spawn_yard", WEST_STAIRS), &["The route does pass"]);
}

#[test]
fn stairs_with_no_waypoints() {
    let project = Project::depot();
    project.check(
        "for _, waypoint in ipairs(waypoints.all()) do
           if waypoint.pos.x < 4 and waypoint.pos.z > 8 and waypoint.pos.z < 18 then waypoints.remove(waypoint.id) end
         end
         waypoints.save()",
    );
    assert_cause(&why_not(&project, "spawn_yard", WEST_STAIRS), "no waypoints");
}

#[test]
fn stairs_with_a_step_too_high() {
    let answer = why_not(&Project::depot(), "spawn_yard", LOADING_STAIRS);
    assert_cause(&answer, "too high");
    assert_mentions(&answer, &["a step of 1.4", "steps up 0.4"]);
}

#[test]
fn the_ends_and_the_cost_are_accounted_for() {
    let words = [
        "costs 7.",
        "The start (9, 0, 23) joins the graph at waypoint",
        "is nearer",
        "is out of sight",
        "1. walk to",
    ];
    Project::depot().run("route LEVEL spawn_yard flag").exits(0).says(&words);
}

#[test]
fn no_route_names_the_gap_and_what_stops_the_body() {
    let project = Project::built(&[
        ("Floor", [0.0, -1.0, 0.0], [20.0, 0.0, 6.0]),
        ("Ledge", [10.0, 0.0, 0.0], [20.0, 1.5, 6.0]),
    ]);
    project
        .check(
            "for _, pos in ipairs({ { 1, 0, 3 }, { 8, 0, 3 }, { 12, 1.5, 3 }, { 19, 1.5, 3 } }) do waypoints.add(pos) end
             waypoints.process()
             print(waypoints.explain(1, 4))
             waypoints.unlink(1, 2)
             print(waypoints.explain(2, 1))",
        )
        .says(&["gap between waypoint 2 at (8, 0, 3) and waypoint 3", "other way only", "at (9.7, 0, 3) a step of 1.5 is too high", "unlinked by hand"]);
}

#[test]
fn a_bot_explains_its_route() {
    Project::depot()
        .check(
            "local bot = bots.spawn(level.place('spawn_yard'), { name = 'guard' })
             bot:head_for(level.place('flag'))
             wait(2)
             print(bot:explain())
             assert(bot:route().leg == 2)",
        )
        .says(&["guard is at", "moving", "It is on leg 2"]);
}
