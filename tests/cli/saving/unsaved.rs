//! Unsaved edits are offered at the next start, and one action takes them back.

use serde_json::json;

use super::{BACKUP, DRAFT, GRAPH, THEIRS, Viewer, all_kept, linked_rooms};
use crate::project::{Project, Running, assert_mentions, wait_until};

fn leave_unsaved(project: &Project, edits: &str) {
    project
        .feed("repl LEVEL", edits)
        .exits(0)
        .complains(&["the unsaved edits are in", "`waypost restore level.map`"]);
}

#[test]
fn the_next_start_tells_of_them_and_one_command_saves_them() {
    let project = linked_rooms();
    let edits =
        "waypoints.link(4, waypoints.add({ 8.5, 2.5, 0 })) waypoints.remove(2) waypoints.untag(1, 'mine')";
    let expected = linked_rooms();
    expected.check(&format!("{edits} waypoints.save()"));
    leave_unsaved(&project, edits);
    project.run("route LEVEL 1 4").exits(0).complains(&["an earlier run left unsaved edits in", DRAFT]);
    project.run(&format!("route LEVEL 4 5 --waypoints {DRAFT}")).exits(0);
    project.run("restore LEVEL").exits(0).says(&["4 waypoints"]);
    assert_eq!(project.read(GRAPH), expected.read(GRAPH));
    assert_eq!(project.run("route LEVEL 4 5").exits(0).err, "");
    project.run("restore LEVEL").exits(2).complains(&["no earlier run"]);
}

#[test]
fn they_are_merged_with_all_that_was_saved_or_left_since() {
    let project = linked_rooms();
    leave_unsaved(&project, "waypoints.tag(waypoints.add({ 0.5, 2.5, 0 }), 'first') waypoints.link(5, 2)");
    leave_unsaved(&project, "waypoints.tag(waypoints.add({ 2.5, 2.5, 0 }), 'second')");
    project
        .check("waypoints.tag(waypoints.add({ 8.5, 2.5, 0 }), 'saved') waypoints.remove(4) waypoints.save()");
    let mut running = Running::prompt(&project, "");
    assert_eq!(running.ask("waypoints.restore(), waypoints.count(), (waypoints.get(4))"), "true\t6\tnil");
    let tags = "waypoints.get(5).tags[1], waypoints.get(6).tags[1], waypoints.get(7).tags[1], waypoints.get(6).links[1].to";
    assert_eq!(running.ask(tags), "saved\tfirst\tsecond\t2");
    assert_eq!(
        running.ask("waypoints.undo(), waypoints.count(), waypoints.redo(), waypoints.save()"),
        "true\t4\ttrue\ttrue"
    );
    running.finish();
    assert!(project.names_in("waypoints").iter().all(|name| !name.contains("unsaved")));
}

#[test]
fn edits_that_are_restored_and_left_again_are_kept_again() {
    let project = linked_rooms();
    leave_unsaved(&project, "waypoints.add({ 0.5, 2.5, 0 })");
    leave_unsaved(&project, "waypoints.restore()");
    assert_eq!(project.names_in("waypoints").len(), 2);
    project.run("restore LEVEL").exits(0).says(&["5 waypoints"]);
}

#[test]
fn where_they_clash_with_a_later_save_that_is_kept_in_a_copy() {
    let project = linked_rooms();
    leave_unsaved(&project, "waypoints.move(4, { 7.5, 1.25, 0 })");
    project.check("waypoints.move(4, { 7.5, 2.75, 0 }) waypoints.save()");
    project.run("restore LEVEL").exits(0).complains(&["conflicts", THEIRS]);
    assert!(project.read(GRAPH).contains("1.25") && project.read(THEIRS).contains("2.75"));
}

#[test]
fn edits_to_different_things_of_one_waypoint_do_not_clash() {
    let project = linked_rooms();
    leave_unsaved(&project, "waypoints.tag(4, 'first') waypoints.unlink(4, 3, { one_way = true })");
    leave_unsaved(&project, "waypoints.tag(4, 'second')");
    project.check("waypoints.move(4, { 7.5, 2.75, 0 }) waypoints.save()");
    assert!(!project.run("restore LEVEL").exits(0).err.contains("conflict"));
    project.check(
        "local merged = waypoints.get(4)
         assert(merged.pos.y == 2.75 and #merged.tags == 2 and #merged.links == 0 and waypoints.route(3, 4).length == 1.75)",
    );
}

#[test]
fn if_the_file_has_gone_or_been_made_anew_they_come_back_with_their_whole_graph() {
    let edits = "waypoints.tag(2, 'left') waypoints.remove(4)";
    let expected = linked_rooms();
    expected.check(&format!("{edits} waypoints.save()"));
    let rows = |project: &Project| project.read(GRAPH).split_once("waypoints").unwrap().1.to_owned();
    for is_made_anew in [false, true] {
        let project = linked_rooms();
        leave_unsaved(&project, edits);
        std::fs::remove_file(project.path(GRAPH)).unwrap();
        if is_made_anew {
            project.check("for x = 1, 8 do waypoints.add({ x, 4.25, 0 }) end waypoints.save()");
        }
        project.run("restore LEVEL").exits(0);
        assert_eq!(rows(&project), rows(&expected));
        assert_eq!(project.path(THEIRS).exists(), is_made_anew);
    }
}

#[test]
fn they_are_found_after_another_class_or_level_has_taken_the_files_name() {
    for (first, second) in [("LEVEL --class dog", "LEVEL"), ("b/level.map", "LEVEL")] {
        let project = Project::open(5, 5);
        project.configured("classes.dog = { like = 'point', speed = 9 }");
        project.write("b/level.map", crate::project::map_of("... ..."));
        project.feed(&format!("repl {first}"), "waypoints.add({ 1, 1, 0 })").exits(0);
        project.feed(&format!("repl {second} --class point"), "waypoints.save()").exits(0);
        project.run(&format!("restore {second}")).exits(2);
        project.run(&format!("restore {first}")).exits(0).says(&["1 waypoints"]);
    }
}

#[test]
fn a_reloaded_script_that_replaces_them_leaves_a_copy() {
    for script in ["waypoints.load()", "waypoints.clear() waypoints.add({ 1, 1, 0 })"] {
        let project = linked_rooms();
        let mut running = Running::prompt(&project, "");
        running.ask("waypoints.tag(2, 'typed')");
        for round in 1..=3 {
            project.save("main.lua", format!("{script} -- {round}"));
            running.notes("reloaded", round);
        }
        assert_eq!(running.err().matches("level.backup").count(), 1, "{}", running.err());
        assert!(project.read(BACKUP).contains("typed"));
    }
}

#[test]
fn a_link_that_is_restored_into_a_changed_level_is_proved_first() {
    let project = linked_rooms();
    leave_unsaved(&project, "waypoints.link(2, waypoints.add({ 8.5, 4.5, 0 }))");
    project.write("level.map", crate::project::map_of(super::PARTED)).run("restore LEVEL").exits(0);
    project.check("assert(#waypoints.get(5).closed == 1 and not waypoints.route(2, 5))");
}

#[test]
fn however_many_runs_leave_them_the_files_are_few_and_hold_them_all() {
    let project = linked_rooms();
    for round in 0..20 {
        leave_unsaved(
            &project,
            &format!("waypoints.tag(waypoints.add({{ 0.5, 0.5 + {round} / 8, 0 }}), 'r{round}')"),
        );
    }
    assert!(project.names_in("waypoints").len() <= 1 + 8, "{:?}", project.names_in("waypoints"));
    project.run("restore LEVEL").exits(0).says(&["24 waypoints"]);
    assert!((0..20).all(|round| project.read(GRAPH).contains(&format!("\"r{round}\""))));
}

#[test]
fn nothing_is_left_when_nothing_is_unsaved_or_only_a_script_has_edited() {
    let project = linked_rooms();
    project.write("a.lua", "waypoints.add({ 0.5, 2.5, 0 })");
    let runs = [
        ("repl LEVEL", "waypoints.tag(2, 'x')\nwaypoints.undo()"),
        ("repl LEVEL", "waypoints.tag(2, 'x')\nwaypoints.save()"),
        ("repl LEVEL", "waypoints.tag(3, 'x')\nwaypoints.save('elsewhere.toml')"),
        ("repl LEVEL a.lua", "waypoints.count()"),
        ("run LEVEL a.lua", ""),
    ];
    for (line, input) in runs {
        assert_eq!(project.feed(line, input).exits(0).err, "");
        assert_eq!(project.names_in("waypoints"), ["level.toml"], "{input}");
    }
}

#[test]
fn the_edits_of_a_run_that_goes_on_are_not_offered_to_another() {
    let project = linked_rooms();
    let mut running = Running::prompt(&project, "");
    running.ask("task(function() wait(0.1) waypoints.tag(2, 'later') end)");
    wait_until("the edit is written aside", || project.path(DRAFT).exists());
    assert_eq!(project.check("assert(not waypoints.restore())").err, "");
    leave_unsaved(&project, "waypoints.tag(3, 'other')");
    assert!(project.read(DRAFT).contains("later") && !project.read(DRAFT).contains("other"));
}

#[test]
fn each_class_has_its_own_and_the_message_has_the_command_for_it() {
    let project = linked_rooms();
    project.configured("classes.dog = { like = 'point', speed = 9 }");
    let outcome = project.feed("repl LEVEL", "waypoints.add({ 1, 1, 0 }, { class = 'dog' })").exits(0);
    project.run("route LEVEL 1 4").exits(0).complains(&["level.dog.unsaved.toml"]);
    let command = outcome.err.split('`').nth(1).unwrap().strip_prefix("waypost ").unwrap();
    project.run(command).exits(0).says(&["level.dog.toml has 1 waypoints"]);
}

#[test]
fn the_page_is_told_of_them_and_may_restore_or_discard_them() {
    for (request, file) in [("restore", GRAPH), ("discard", BACKUP)] {
        let project = linked_rooms();
        leave_unsaved(&project, "waypoints.tag(2, 'left')");
        let mut viewer = Viewer::start(&project, "view LEVEL");
        assert_eq!(
            viewer.tab.next("status")["orphanDrafts"],
            json!([DRAFT.replace('/', std::path::MAIN_SEPARATOR_STR)])
        );
        viewer.ask(json!(request));
        viewer.ask(json!("save"));
        assert!(project.read(file).contains("left") && all_kept(&project).matches("left").count() == 1);
    }
}

#[test]
fn a_folder_that_cannot_be_written_sends_them_home_and_failing_that_the_user_is_told() {
    let project = Project::open(5, 5);
    project.write("waypoints", "a file, where the folder should be");
    project.feed("repl LEVEL", "waypoints.add({ 1, 1, 0 })").exits(0).complains(&[".waypost_unsaved"]);
    std::fs::remove_file(project.path("waypoints")).unwrap();
    project.run("restore LEVEL").exits(0).says(&["1 waypoints"]);

    let project = Project::open(5, 5);
    project.write("waypoints", "").write(".waypost_unsaved", "");
    let mut viewer = Viewer::start(&project, "view LEVEL");
    viewer.tab.send([1, 1], json!({ "edit": { "add": [0, 0, 0] } }));
    while viewer.tab.next("status")["draftFailure"].is_null() {}
    let outcome = project.feed("repl LEVEL", "waypoints.add({ 1, 1, 0 })").exits(2);
    assert_mentions(&outcome.err, &["cannot be kept aside", "the unsaved edits are lost"]);
}

#[test]
fn a_file_that_the_first_release_left_is_restored() {
    let project = linked_rooms();
    let old = "version = 1\nclass = 'point'\nwaypoints = [{ id = 1, pos = [1.5, 0.5, 0], tags = ['old'] }]";
    project.write(DRAFT, old).run("restore LEVEL").exits(0).says(&["1 waypoints"]).complains(&[BACKUP]);
    assert!(project.read(GRAPH).contains("old"));
}
