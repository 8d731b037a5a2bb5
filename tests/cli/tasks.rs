//! Tasks, timers, events, errors and the prompt.

use crate::project::{Project, TWO_ROOMS};

fn project() -> Project {
    Project::drawn(TWO_ROOMS)
}

#[test]
fn tasks_start_at_once_and_wait_in_simulated_time() {
    let script = "task(function(name) print(name) wait(2) print(name, sim.time()) end, 'child')
                  print('main') wait(0.5) print('main', sim.time()) wait() print(sim.time() * 60)";
    assert_eq!(project().script(script).exits(0).out, "child\nmain\nmain\t0.5\n31.0\nchild\t2.0\n");
}

#[test]
fn a_timer_keeps_time_and_skips_a_turn_while_its_last_runs() {
    project().check(
        "local quick, slow = 0, {}
         local timers = { every(0.025, function() quick = quick + 1 end), every(1, function() slow[#slow + 1] = sim.time() wait(1.5) end) }
         wait(6.01)
         for _, timer in ipairs(timers) do assert(timer:active() and timer:cancel() and not timer:active()) end
         assert(quick == 240 and table.concat(slow, ' ') == '1.0 3.0 5.0', quick)",
    );
}

#[test]
fn handlers_get_an_events_values_and_may_wait() {
    let script = "local first = on('alarm', function(a, b) wait(1) print('late', a, b) end)
                  on('alarm', function(a) print('prompt', a) end)
                  emit('alarm', 1, 2) first:cancel() emit('alarm', 3)";
    assert_eq!(project().script(script).exits(0).out, "prompt\t1\nprompt\t3\nlate\t1\t2\n");
}

#[test]
fn a_run_ends_when_nothing_is_left_or_it_is_told_to() {
    let project = project();
    let seconds = |script: &str, flags: &str| {
        project.write("a.lua", script).run(&format!("run LEVEL a.lua --json {flags}")).exits(0).json()
    };
    assert_eq!(
        seconds("every(1, function() print('tick') end)", "--seconds 2.5")["output"],
        serde_json::json!(["tick", "tick"])
    );
    assert_eq!(seconds("every(1, print) wait(3) sim.quit() error('unreached')", "")["seconds"], 3.0);
    assert_eq!(
        seconds("on('x', print) bots.spawn({ 0.5, 0.5, 0 }):head_for({ 3.5, 0.5, 0 })", "")["bots"][0]["status"],
        "arrived"
    );
}

#[test]
fn a_behaviour_that_replaces_itself_stops_there() {
    let script = "local bot = bots.spawn({ 0.5, 0.5, 0 })
                  bot:behave(function() wait(1) bot:behave(function(self) print(self == bot) end) print('unreached') end)";
    assert_eq!(project().script(script).exits(0).out, "true\n");
}

#[test]
fn waiting_works_in_modules_in_pcall_and_in_a_scripts_own_coroutines() {
    let project = project();
    project.write("ai/lib/slow.lua", "wait(1) return { at = sim.time() }").write(
        "ai/main.lua",
        "local slow = require('lib.slow')
         local next_time = coroutine.wrap(function() while true do pcall(wait, 1) coroutine.yield(sim.time()) end end)
         print(slow.at, require('lib.slow') == slow, next_time(), next_time())",
    );
    assert_eq!(project.run("run LEVEL ai/main.lua").exits(0).out, "1.0\ttrue\t2.0\t3.0\n");
}

#[test]
fn an_error_shows_its_line_and_stops_that_task_alone() {
    let script = "local function fail() local missing; return missing.field end\ntask(function()\n  wait(1)\n  fail()\nend)\nwait(2) print('alive')";
    project()
        .script(script)
        .exits(1)
        .says(&["alive"])
        .complains(&["test.lua:1: attempt to index", "at test.lua:4"]);
    project().script("print('unreached')\nif then").exits(1).complains(&["test.lua:2:"]);
}

#[test]
fn a_misuse_names_the_line_the_argument_and_what_would_do() {
    let misuses = [
        ("wait('soon')", "wait: argument `seconds` must be a number of 0 or more, but is \"soon\""),
        (
            "bots.spawn({ 1, 2 })",
            "bots.spawn: argument `pos` must be a position, such as vec(1, 2, 3), or a place, but is a list of 2",
        ),
        ("level.floor({ 0 / 0, 1, 1 })", "finite"),
        ("bots.spawn({ 1, 1, 0 }, { nmae = 'x' })", "unknown option `nmae`; did you mean `name`?"),
        ("bots.spawn({ 1, 1, 0 }, { class = 'humna' })", "did you mean `human`?"),
        ("bots.spawn({ 1, 1, 0 }).move_to({ 2, 2, 0 })", "call it with `:`"),
        (
            "bots.spawn({ 1, 1, 0 }):move_to({ 2, 2, 0 }, { via = 'air' })",
            "option `via` must be one of \"waypoints\"",
        ),
        ("waypoints.route(7, 8)", "argument `from`: there is no waypoint 7"),
        ("local _ = vec(1, 2, 3) + 4", "expected a position"),
        ("for _ in pairs(nil) do end", "bad argument #1 to 'for iterator' (table expected, got nil)"),
        ("setmetatable(1, {})", "bad argument #1 to 'setmetatable'"),
        ("table.insert(nil, 1)", "bad argument #1 to 'insert'"),
        ("error(select(2, pcall(string.find)), 0)", "bad argument #1 to 'find'"),
        ("require('nowhere')", "no module `nowhere`"),
        ("recorder.mark()", "nothing is being recorded"),
    ];
    for (line, words) in misuses {
        project().script(&format!("\n{line}\n")).exits(1).complains(&["error: test.lua:2: ", words]);
    }
}

#[test]
fn vectors_have_arithmetic() {
    project().check(
        "local a = vec(1, 2, 3)
         assert(a + { 1, 1, 1 } == vec(2, 3, 4) and 2 * a - a == a and -a / 2 == vec(-0.5, -1, -1.5) and a[2] == 2)
         assert(vec(3, 4):length() == 5 and a:dot(a) == 14 and vec(1, 0, 0):cross({ 0, 1, 0 }) == vec(0, 0, 1))
         assert(vec(0, 0, 9):normalized() == vec(0, 0, 1) and tostring(a) == 'vec(1, 2, 3)')",
    );
}

#[test]
fn the_seed_decides_all_that_is_random() {
    let project = project();
    project.write("a.lua", "print(math.random(1e9), level.random_point())");
    let [first, again, other] =
        ["", "", "--seed 5"].map(|flag| project.run(&format!("run LEVEL a.lua {flag}")).exits(0).out);
    assert!(first == again && first != other);
}

#[test]
fn the_prompt_runs_entries_from_a_pipe() {
    let input = "bot = bots.spawn({ 0.5, 0.5, 0 })\nbot:move_to({ 1.5, 0.5, 0 })\nfor n = 1, 2 do\n print(n)\nend\nx = 'unclosed\n{ 1, a = vec(1, 2, 3) }\n";
    let outcome = project().feed("repl LEVEL", input).exits(0).complains(&["unfinished string"]);
    assert_eq!(outcome.out, "arrived\n1\n2\n{ 1, a = vec(1, 2, 3) }\n");
}

#[test]
fn the_prompt_shows_routes_and_help() {
    let input = "waypoints.route(level.place('spawn_yard'), level.place('flag'))\nhelp(bots.spawn)\nhelp('move_to')\nhelp(draw)\nhelp('wiat')\nhelp()";
    Project::depot().feed("repl LEVEL", input).exits(0).says(&[
        "  from  vec(9, 0, 23)\n  walk  vec(",
        "bots.spawn(pos: Position, options: SpawnOptions?) -> Bot",
        "  within: number?  How near will do.",
        "Example: print(bot:move_to(",
        "  draw.clear ",
        "did you mean `wait`?",
        "Tasks and events\n  task  wait",
    ]);
}
