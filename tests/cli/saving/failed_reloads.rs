//! A reload that fails changes nothing, and one that works disturbs no bot without need.

use super::{GRAPH, linked_rooms};
use crate::project::{Project, Running};

const REFUSED: &str = "the last good version carries on";

#[test]
fn the_graph_its_history_and_its_files_are_as_they_were() {
    let project = linked_rooms();
    project.configured("classes.dog = { like = 'point', speed = 9 }");
    let before = project.read(GRAPH);
    let mut running = Running::prompt(&project, "");
    running.ask("waypoints.tag(2, 'unsaved')");
    project.save(
        "main.lua",
        "waypoints.undo() waypoints.clear() waypoints.add({ 1, 1, 0 }) waypoints.save() waypoints.save('copy.toml')
         waypoints.add({ 1, 1, 0 }, { class = 'dog' }) waypoints.save({ class = 'dog' }) waypoints.save({ soon = true })
         draw.picture('a.svg') sim.pause() error('oops')",
    );
    running.notes(REFUSED, 1);
    let state = "wait(0.6), waypoints.count(), waypoints.count({ class = 'dog' }), waypoints.get(2).tags[1], #waypoints.route(1, 4).ids";
    assert_eq!(running.ask(state), "nil\t4\t0\tunsaved\t4");
    assert_eq!(running.ask("waypoints.undo(), waypoints.undo() or 'no more'"), "true\tno more");
    running.finish();
    assert_eq!(project.read(GRAPH), before);
    assert_eq!(project.names_in("waypoints"), ["level.toml"]);
    assert!(!project.path("copy.toml").exists() && !project.path("a.svg").exists());
}

#[test]
fn memory_is_as_it_was_to_any_depth_and_in_the_same_tables() {
    let project = linked_rooms();
    let good = "local count = 0
                memory.deep, memory.next = { list = { 1, 2 } }, function() count = count + 1 return count end
                memory.deep.cycle, held = memory, memory.deep.list
                bots.spawn({ 1, 1, 0 }, { name = 'a' }).memory.seen = { 'x' }";
    let mut running = Running::prompt(&project, good);
    running.type_in("typed = { 'kept' }\n");
    running.ask("true");
    project.save(
        "main.lua",
        "table.insert(memory.deep.list, 3) setmetatable(memory.deep, { __index = error }) memory.next()
         memory.deep, memory.new, typed[1] = nil, true, 'spoilt'
         local bot = bots.get('a') bot.memory.seen[1] = nil bot.memory = {} error('oops')",
    );
    running.notes(REFUSED, 1);
    let state = "#held, held == memory.deep.list, memory.deep.missing, memory.new, memory.next(), typed[1], bots.get('a').memory.seen[1]";
    assert_eq!(running.ask(state), "2\ttrue\tnil\tnil\t1\tkept\tx");
}

#[test]
fn a_full_memory_can_still_be_reloaded() {
    let project = linked_rooms();
    project.configured("scripts.memory_mb = 8");
    let mut running = Running::prompt(&project, "for index = 1, 60000 do memory[index] = { index } end");
    project.save("main.lua", "memory.note = ('x'):rep(100000)");
    running.notes("reloaded main.lua", 1);
    assert_eq!(running.ask("#memory, #memory.note"), "60000\t100000");
}

#[test]
fn a_config_whose_recorder_fails_is_not_taken_up_in_part() {
    let project = linked_rooms();
    let mut running = Running::prompt(&project, "");
    let speed = running.ask("level.class().speed");
    project.write("config/mine.lua", "waypoints.clear() memory.ran = true error('oops')");
    project.save("config/waypost.toml", "classes.point.speed = 99\nrecorder.script = 'mine.lua'");
    running.notes(REFUSED, 1);
    assert_eq!(running.ask("level.class().speed, waypoints.count(), memory.ran"), format!("{speed}\t4\tnil"));
}

/// How a trip over a pit ends, and where the bot is in each tick after a file was added to in mid-air.
fn leap(saved: Option<(&str, &str)>) -> [String; 2] {
    let project = Project::built(&[
        ("Near", [0.0, -1.0, 0.0], [10.0, 0.0, 6.0]),
        ("Far", [13.0, -1.0, 0.0], [23.0, 0.0, 6.0]),
        ("Pit", [10.0, -7.0, 0.0], [13.0, -6.0, 6.0]),
    ]);
    project.configured("").check(
        "assert(waypoints.link(waypoints.add({ 6, 0, 3 }), waypoints.add({ 17, 0, 3 }))) waypoints.save()",
    );
    let mut running = Running::prompt(
        &project,
        "sim.pause() sim.speed(100) bot = bots.spawn({ 2, 0, 3 }) bot:head_for({ 20, 0, 3 })",
    );
    running.type_in("while bot:position().x < 11 do sim.step() end\n");
    assert_eq!(running.ask("bot:position().y > 0.2"), "true");
    if let Some((name, addition)) = saved {
        project.save(name, project.read(name) + addition);
        running.notes("reloaded", 1);
    }
    running.type_in("trail = '' while bot:status() == 'moving' do sim.step() trail = trail .. tostring(bot:position()) end\n");
    [running.ask("bot:status(), bot:position():distance({ 20, 0, 3 }) < 0.01"), running.ask("trail")]
}

#[test]
fn no_reload_drops_a_bot_out_of_the_air() {
    let undisturbed = leap(None);
    assert_eq!(undisturbed[0], "arrived\ttrue");
    for addition in ["# a note", "classes.dog.speed = 9", "classes.quake.width = 30\nroutes.ends = 3"] {
        assert_eq!(leap(Some(("config/waypost.toml", addition))), undisturbed, "{addition}");
    }
    let changes = [
        ("config/waypost.toml", "classes.human.max_drop = 3.5"),
        ("config/waypost.toml", "level.harmful = ['Pit']"),
        ("config/waypost.toml", "sim.tick_rate = 90"),
        ("level.obj", "# a note\n"),
        ("level.obj", "v 0 0 9\nv 0 0 12\nv 3 0 9\nf -1 -2 -3\n"),
        (GRAPH, "# a note\n"),
    ];
    for change in changes {
        assert_eq!(leap(Some(change))[0], undisturbed[0], "{change:?}");
    }
}
