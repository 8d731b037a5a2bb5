//! Saving a file under a running world.

use crate::project::{Project, Running, TWO_ROOMS, assert_mentions, map_of, wait_until};

const GRAPH: &str = "waypoints/level.toml";

#[test]
fn each_save_is_one_reload_however_the_editor_saves() {
    let project = Project::drawn(TWO_ROOMS);
    let running = Running::start(project.write("main.lua", "print(0)"), "run LEVEL main.lua --watch");
    wait_until("it has started", || running.out() == "0\n");
    for round in 1..=12 {
        let text = format!("print({round})");
        match round % 3 {
            0 => project.save("main.lua", text),
            1 => drop(project.write("main.lua", text)),
            _ => {
                std::fs::remove_file(project.path("main.lua")).unwrap();
                std::thread::sleep(std::time::Duration::from_millis(60));
                project.write("main.lua", text);
            }
        }
        running.notes("reloaded main.lua", round);
    }
    wait_until("the last has printed", || running.out().ends_with("12\n"));
    assert_eq!(running.out(), (0..=12).map(|round| format!("{round}\n")).collect::<String>());
    assert_eq!(running.err(), "reloaded main.lua\n".repeat(12));
}

#[test]
fn a_module_two_requires_down_is_reloaded_and_memory_is_kept() {
    let project = Project::drawn(TWO_ROOMS);
    project.write("ai/init.lua", "return require('ai.deep.word')").write("ai/deep/word.lua", "return 'old'");
    let mut running = Running::prompt(&project, "memory.words = (memory.words or '') .. require('ai')");
    project.save("ai/deep/word.lua", "return 'new'");
    running.notes("reloaded", 1);
    assert_eq!(running.ask("memory.words"), "oldnew");

    project.save("ai/deep/word.lua", "return require('later')");
    running.notes("no module `later`", 1);
    project.save("later.lua", "return '!'");
    running.notes("reloaded later.lua", 1);
    assert_eq!(running.ask("memory.words"), "oldnew!");
}

#[test]
fn the_old_loads_things_go_and_the_bots_and_the_prompts_stay() {
    let project = Project::drawn(TWO_ROOMS);
    let old = "local bot = bots.spawn({ 0.5, 0.5, 0 }, { name = 'a', speed = 0.01 })
               bot.memory.note = 'kept'
               function helper() end
               every(0.1, helper) on('x', helper) bot:think({ quick = helper }) draw.text(bot, 'old mark')
               bot:behave(function() local _ <close> = setmetatable({}, { __close = function() memory.closed = true end }) bot:move_to({ 3.5, 0.5, 0 }) end)";
    let mut running = Running::prompt(&project, old);
    assert_eq!(running.ask("(function() mine = every(9, type) return #sim.tasks() end)()"), "5");
    project.save("main.lua",
        "same = bots.spawn({ 8.5, 0.5, 0 }, { name = 'a' }) on('reload', function(...) heard = table.concat({ ... }, ' ') end)",
    );
    running.notes("reloaded", 1);
    assert_eq!(
        running.ask("#sim.tasks(), mine:active(), helper, memory.closed, heard"),
        "2\ttrue\tnil\ttrue\tscript main.lua"
    );
    assert_eq!(
        running.ask("#bots.all(), same.memory.note, same:position().x < 4, (same:status())"),
        "1\tkept\ttrue\tcancelled"
    );
    running.ask("draw.picture('now.svg')");
    assert!(!project.read("now.svg").contains("old mark"));
}

#[test]
fn an_order_that_the_new_load_repeats_goes_on() {
    let project = Project::drawn(TWO_ROOMS);
    let mut running = Running::prompt(
        &project,
        "bots.spawn({ 0.5, 0.5, 0 }, { name = 'a', speed = 0.01 }):move_to({ 3.5, 0.5, 0 })",
    );
    project.save("main.lua", "bots.get('a'):head_for({ 3.5, 0.5, 0 })");
    running.notes("reloaded", 1);
    assert_eq!(running.ask("bots.get('a'):status()"), "moving");
}

#[test]
fn a_broken_save_leaves_the_last_good_code_running() {
    let project = Project::drawn(TWO_ROOMS);
    let good = "function version() return 'good' end
                bot = bots.spawn({ 0.5, 0.5, 0 }, { name = 'a', speed = 0.01 })
                bot:behave(function() memory.result = bot:move_to({ 3.5, 0.5, 0 }) end)
                every(0.02, function() emit('beat', version()) end)";
    let wreck = "function version() return 'bad' end bots.spawn({ 1.5, 1.5, 0 }) every(0.02, print)
                 local bot = bots.get('a') bot:behave(function() bot:move_to({ 0.5, 3.5, 0 }) end) bot:warp({ 8.5, 0.5, 0 }) bot:remove()\n";
    let mut running = Running::prompt(&project, good);
    let mistakes = [
        ("if then", "main.lua:3:"),
        ("error('oops')", "main.lua:3: oops"),
        ("task(error, 'deep')", "deep"),
        ("while true do end", "budget"),
    ];
    for (round, (mistake, words)) in (1..).zip(mistakes) {
        project.save("main.lua", format!("{wreck}{mistake}"));
        running.notes("the last good version carries on", round);
        assert_mentions(&running.err(), &[words]);
        assert_eq!(running.ask("wait_for('beat'), #bots.all(), #sim.tasks(), bot:status(), bot:position().x < 4, memory.result"), "good\t1\t2\tmoving\ttrue\tnil");
    }
    project.save("main.lua", "bots.get('a'):behave(nil)");
    running.notes("reloaded main.lua", 1);
    assert_eq!(running.ask("#sim.tasks()"), "0");
}

#[test]
fn the_config_is_reloaded_even_if_it_is_new() {
    let project = Project::drawn(TWO_ROOMS);
    let mut running =
        Running::prompt(&project, "bot = bots.spawn({ 0.5, 0.5, 0 }) task(function() wait(1000) end)");
    project.save("config/waypost.toml", "classes.point.speed = 9\nsim.tick_rate = 120");
    running.notes("reloaded config", 1);
    running.ask("bot:head_for({ 3.5, 0.5, 0 }), wait(0.1)");
    assert_eq!(
        running.ask(
            "math.floor(bot:velocity():length() + 0.5), tonumber(sim.tasks()[1].waits:match('^%S+')) > 900"
        ),
        "9\ttrue"
    );
    project.save("config/waypost.toml", "classes.point.sped = 2");
    running.notes("did you mean `speed`", 1);
    assert_eq!(running.ask("level.class().speed"), "9.0");
}

#[test]
fn a_changed_level_breaks_links_and_changing_it_back_mends_them() {
    let project = Project::drawn(TWO_ROOMS);
    project.check(
        "waypoints.link(waypoints.add({ 0.5, 4.5, 0 }), waypoints.add({ 8.5, 4.5, 0 })) waypoints.save()",
    );
    let mut running =
        Running::prompt(&project, "bot = bots.spawn({ 0.5, 0.5, 0 }) bot:warp({ 4.5, 4.5, 0 })");
    project.save("level.map", map_of(&TWO_ROOMS.replace(".........", "....@....")));
    running.notes("reloaded level.map", 1);
    assert_eq!(running.ask("waypoints.route(1, 2), bot:position()"), "nil\tvec(0.5, 0.5, 0)");
    project.save("level.map", "type octile\nheight 5");
    running.notes("level.map: line 2", 1);
    project.save("level.map", map_of(TWO_ROOMS));
    running.notes("reloaded level.map", 2);
    assert_eq!(running.ask("waypoints.route(1, 2).length"), "8.0");
}

#[test]
fn a_graph_saved_elsewhere_is_taken_up_but_our_own_save_is_not() {
    let project = Project::drawn(TWO_ROOMS);
    let mut running = Running::prompt(&project, "");
    project.check("waypoints.add({ 0.5, 0.5, 0 }) waypoints.save()");
    running.notes("reloaded waypoints", 1);
    assert_eq!(running.ask("waypoints.add({ 1.5, 0.5, 0 }), waypoints.save(), wait(0.5)"), "2\ttrue");
    assert_eq!(running.err().matches("reloaded").count(), 1);
    project.save(GRAPH, &project.read(GRAPH)[..90]);
    running.notes("cut short", 1);
    assert_eq!(running.ask("waypoints.count(), (waypoints.save())"), "2\tnil");
}

#[test]
fn a_graph_changed_under_unsaved_edits_loses_neither() {
    let project = Project::drawn(TWO_ROOMS);
    project.check("for y = 0.5, 2.5 do waypoints.add({ 0.5, y, 0 }) end waypoints.save()");
    let mut running = Running::prompt(
        &project,
        "waypoints.link(1, waypoints.add({ 1.5, 0.5, 0 })) waypoints.tag(2, 'ours')",
    );
    project.check("waypoints.link(1, waypoints.add({ 2.5, 3.5, 0 })) waypoints.remove(3) waypoints.save()");
    running.notes("The graph now has both", 1);
    let state = "waypoints.get(4).pos, waypoints.get(5).pos, #waypoints.get(1).links, waypoints.get(2).tags[1], (waypoints.get(3))";
    assert_eq!(running.ask(state), "vec(1.5, 0.5, 0)\tvec(2.5, 3.5, 0)\t2\tours\tnil");

    project.check("waypoints.tag(2, 'theirs') waypoints.save()");
    running.notes("The graph now has both", 2);
    assert_eq!(running.ask(state), "vec(1.5, 0.5, 0)\tvec(2.5, 3.5, 0)\t2\tours\tnil");
    assert!(project.read("waypoints/level.theirs.toml").contains("theirs"));
    running.ask("waypoints.save()");
    project.check("assert(waypoints.count() == 4)");
}

#[test]
fn a_paused_world_stands_still_and_steps() {
    let project = Project::drawn(TWO_ROOMS);
    let mut running = Running::prompt(&project, "sim.pause()");
    std::thread::sleep(std::time::Duration::from_millis(100));
    assert_eq!(
        running.ask("sim.time(), sim.step(30), sim.time(), sim.speed(1000), wait(100), sim.time()"),
        "0.0\tnil\t0.5\t1000.0\tnil\t100.5"
    );
    std::thread::sleep(std::time::Duration::from_millis(100));
    assert_eq!(running.ask("sim.time(), sim.resume()"), "100.5");
    wait_until("it runs again", || running.ask("sim.time() > 101") == "true");
}
