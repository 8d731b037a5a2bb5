//! Writes through links, and to files with modes of their own.

use std::fs::Permissions;
use std::os::unix::fs::{PermissionsExt, symlink};

use super::{BACKUP, GRAPH, linked_rooms};
use crate::project::Project;

fn mode_of(project: &Project, name: &str) -> u32 {
    project.path(name).metadata().unwrap().permissions().mode() & 0o777
}

fn set_mode(project: &Project, name: &str, mode: u32) {
    std::fs::set_permissions(project.path(name), Permissions::from_mode(mode)).unwrap();
}

#[test]
fn a_picture_never_replaces_the_level_by_any_of_its_names() {
    let project = Project::terrain(8, |_, _| 0.0);
    let level = std::fs::read(project.path("level.png")).unwrap();
    symlink("level.png", project.path("soft.png")).unwrap();
    std::fs::hard_link(project.path("level.png"), project.path("hard.png")).unwrap();
    std::fs::create_dir(project.path("sub")).unwrap();
    for name in ["level.png", "./level.png", "sub/../level.png", "soft.png", "hard.png"] {
        project
            .run(&format!("generate LEVEL --picture {name}"))
            .exits(2)
            .complains(&[name, "it is the level"]);
        project.check(&format!("assert(select(2, draw.picture('{name}')):find('it is the level'))"));
    }
    assert_eq!(std::fs::read(project.path("level.png")).unwrap(), level);
    assert!(!project.path(GRAPH).exists(), "the refusal comes before any work");
}

#[test]
fn a_link_is_followed_even_to_a_file_that_is_not_there_yet() {
    let project = Project::open(5, 5);
    project.write("waypoints/ordinary.txt", "");
    symlink("hop.toml", project.path(GRAPH)).unwrap();
    symlink("../store/new/kept.toml", project.path("waypoints/hop.toml")).unwrap();
    for count in [1, 2] {
        project.check(&format!("assert(waypoints.add({{ 1, {count}, 0 }}) == {count} and waypoints.save())"));
    }
    assert!(project.path(GRAPH).is_symlink() && project.path("waypoints/hop.toml").is_symlink());
    assert_eq!(project.names_in("store/new"), ["kept.toml"]);
    assert_eq!(mode_of(&project, "store/new/kept.toml"), mode_of(&project, "waypoints/ordinary.txt"));

    symlink("loop.svg", project.path("loop.svg")).unwrap();
    project.run("route LEVEL 1 1 --picture loop.svg").exits(2).complains(&["loop.svg: cannot write it"]);
}

#[test]
fn a_private_file_and_its_copies_stay_private() {
    let project = linked_rooms();
    set_mode(&project, GRAPH, 0o600);
    project.run("generate LEVEL --fresh").exits(0);
    project.feed("repl LEVEL", "waypoints.clear()").exits(0);
    assert_eq!([GRAPH, BACKUP, super::DRAFT].map(|name| mode_of(&project, name)), [0o600; 3]);
}
