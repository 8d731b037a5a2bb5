//! Maps that say nothing of what blocks.

use super::{PICTURE, layer, picture, tmx};
use crate::project::{Project, Running};

const OPEN: &str = "....\n....\n....\n";

fn town() -> Project {
    Project::with_level("a.tmx", tmx(&(layer("Ground", "") + &layer("Houses", ""))))
}

#[test]
fn the_map_is_refused_with_its_layers_and_the_line_that_settles_it() {
    let project = town();
    for command in ["generate LEVEL", "check LEVEL", "route LEVEL 0.5,0.5,0 2.5,0.5,0"] {
        project.run(command).exits(2).complains(&[
            "a.tmx: nothing says what blocks",
            "`Ground`, `Houses`",
            "`level.solid = [\"Houses\"]`",
            "`level.solid = []`",
        ]);
    }
    assert!(!project.path("waypoints").exists());
    assert_eq!(picture(project.configured("level.solid = [\"Houses\"]"), 1), PICTURE);
    assert_eq!(picture(project.configured("level.solid = []"), 1), OPEN);
    assert_eq!(project.script("").err, "");
}

#[test]
fn a_config_that_names_nothing_in_the_map_does_not_settle_it() {
    town()
        .configured("level.solid = ['Huoses']")
        .script("")
        .exits(2)
        .complains(&["`level.solid` names nothing"]);
    town()
        .configured(include_str!("../../../config/waypost.toml"))
        .script("")
        .exits(2)
        .complains(&["nothing says"]);
    let ignored = Project::with_level("a.tmx", tmx(&(layer("Ground", "") + &layer("Walls", ""))));
    assert_eq!(picture(ignored.configured("level.ignored = ['Walls']"), 1), OPEN);
}

#[test]
fn view_opens_the_map_with_a_warning() {
    let project = town();
    let viewer = Running::start(&project, "view LEVEL --no-open --port 0");
    viewer.notes("nothing says what blocks", 1);
    assert!(viewer.first_line().contains("http://"));
}

#[test]
fn a_map_of_objects_is_ambiguous_only_if_one_might_be_a_wall() {
    let with = |object: &str| {
        Project::with_level("a.tmx", tmx(&format!("<objectgroup name='Things'>{object}</objectgroup>")))
            .script("")
    };
    assert_eq!(with("<object name='start' x='8' y='8'><point/></object>").exits(0).err, "");
    with("<object name='chest' width='8' height='8'/>").exits(0).complains(&["nothing says what blocks"]);
    with("<object width='8' height='8'/>").exits(2).complains(&["`Things`"]);
}
