//! A waypoint that has been deleted stays deleted.

use crate::project::{Project, Running};

fn generated() -> Project {
    let project = Project::depot();
    project.run("generate LEVEL --fresh").exits(0);
    project
}

#[test]
fn no_generator_puts_a_deleted_waypoint_back() {
    let project = generated();
    project.check(
        "for _, waypoint in ipairs(waypoints.all()) do
           if waypoint.id % 3 == 0 then waypoints.remove(waypoint.id) end
         end
         waypoints.save()",
    );
    let before = project.read("waypoints/depot.toml");
    let file: toml::Table = before.parse().unwrap();
    let spots = file["deleted"].as_array().unwrap();
    let counts = || {
        let count = |spot: &toml::Value| {
            format!(
                "print(#waypoints.near({{ {}, {}, {} }}, {{ range = 0.6 }}))\n",
                spot[0], spot[1], spot[2]
            )
        };
        project.check(&spots.iter().map(count).collect::<String>()).out
    };
    let counts_before = counts();
    project.run("generate LEVEL").exits(0);
    assert!(spots.len() > 10 && counts() == counts_before);
    assert_eq!(
        project.read("waypoints/depot.toml").parse::<toml::Table>().unwrap()["deleted"],
        file["deleted"]
    );
    project.run("generate LEVEL --fresh").exits(0);
    assert!(!project.read("waypoints/depot.toml").contains("deleted"));
}

#[test]
fn undoing_or_adding_takes_a_deletion_back() {
    generated().check(
        "local function count_near(pos) return #waypoints.near(pos, { range = 0.1 }) end
         local function is_deleted(pos)
           local id, reason = waypoints.add(pos, { unless_deleted = true })
           if id then waypoints.undo() else assert(reason:find('deleted there')) end
           return not id
         end
         local first = waypoints.all()[1]
         waypoints.remove(first.id)
         assert(is_deleted(first.pos) and count_near(first.pos) == 0)
         waypoints.undo()
         assert(not is_deleted(first.pos) and count_near(first.pos) == 1)
         waypoints.remove(first.id)
         assert(waypoints.add(first.pos) and not is_deleted(first.pos))",
    );
}

#[test]
fn two_peoples_deletions_are_both_kept() {
    let project = generated();
    let mut prompt = Running::prompt(&project, "");
    prompt.ask("waypoints.remove(1)");
    project.check("waypoints.remove(2) waypoints.save()");
    prompt.ask("waypoints.save()");
    let file: toml::Table = project.read("waypoints/depot.toml").parse().unwrap();
    assert_eq!(file["deleted"].as_array().unwrap().len(), 2);
}
