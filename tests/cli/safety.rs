//! Whatever a script does, the host and the other bots go on.

use crate::project::{Outcome, Project, TWO_ROOMS};

/// Runs `mischief`, as line 2, in a task beside a bot that must still arrive.
#[track_caller]
fn beside_a_bot(mischief: &str, config: &str) -> Outcome {
    let project = Project::drawn(TWO_ROOMS);
    let script = format!(
        "local function mischief()\n{mischief}\nprint('survived') end\ntask(function() wait(0.1) mischief() end)
         local notes = {{}}
         every(0, function() notes[1] = ('x'):rep(1000) end, {{ background = true }})
         print(bots.spawn({{ 0.5, 0.5, 0 }}):move_to({{ 3.5, 3.5, 0 }}))"
    );
    let outcome = project
        .write("config/waypost.toml", config)
        .script(&script)
        .exits(1)
        .complains(&["error: test.lua:2: "]);
    assert_eq!(outcome.out, "arrived\n", "{mischief}\n{}", outcome.err);
    outcome
}

const SMALL_BUDGET: &str = "scripts.budget = 300_000";

#[test]
fn an_endless_loop_cannot_dodge_the_budget() {
    let closer = |body: &str| format!("local _ <close> = setmetatable({{}}, {{ __close = {body} }})");
    let loops = [
        "while true do end",
        "while true do pcall(function() while true do end end) end",
        "while true do xpcall(function() while true do end end, function() while true do end end) end",
        "xpcall(error, function() while true do end end)",
        "coroutine.wrap(function() while true do end end)()",
        "while true do coroutine.resume(coroutine.create(function() while true do end end)) end",
        "local function tree(depth) for _ = 1, depth do coroutine.wrap(tree)(depth - 1) end end tree(30)",
        "while true do load(function() while true do end end) end",
        "table.sort({ 1, 2 }, function() while true do end end)",
        "while true do task(function() for _ = 1, 2e5 do end end) end",
        "print(setmetatable({}, { __tostring = function() while true do end end }))",
        &format!("local function f() {0} {0} while true do end end pcall(f)", closer("f")),
        &format!(
            "local c = coroutine.create(function() {} coroutine.yield() end) coroutine.resume(c) coroutine.close(c)",
            closer("function() while true do end end")
        ),
    ];
    for mischief in loops {
        beside_a_bot(mischief, SMALL_BUDGET).complains(&["budget of 300000 instructions", "  at test.lua:"]);
    }
}

#[test]
fn lua_s_own_library_cannot_run_away() {
    let loops = [
        "('a'):rep(40):find(('a?'):rep(40) .. ('a'):rep(40) .. 'b')",
        "('a'):rep(9999):match('.-.-.-.-b')",
        "for _ in ('a'):rep(9999):gmatch('a*a*a*b') do end",
        "pcall(string.gsub, ('('):rep(1e6), '%b()', '')",
        "('a'):rep(1e7):find(('a'):rep(1e6) .. 'b', 1, true)",
        "string.rep('', 1 << 62)",
        "table.concat(setmetatable({}, { __index = table.concat }), '', 1, 1 << 62)",
        "table.move({}, 1, 1 << 62, 1)",
        "table.insert(setmetatable({}, { __len = function() return 1 << 62 end }), 1, 1)",
    ];
    for mischief in loops {
        beside_a_bot(&format!("do {mischief} end"), SMALL_BUDGET).complains(&["budget"]);
    }
}

#[test]
fn honest_work_is_well_within_the_limits() {
    Project::drawn(TWO_ROOMS).check(
        "for _ = 1, 3 do
           local sum = 0
           for n = 1, 6e6 do sum = sum + n end
           wait()
         end
         local text, words = ('one two, three\\n'):rep(5e4), 0
         for _ in text:gmatch('%a+') do words = words + 1 end
         assert(words == 15e4 and select(2, text:gsub('(.-),(.-)\\n', '%2')) == 5e4 and text:find('three', -9, true))
         local list = setmetatable({ 3, 1 }, { __len = rawlen })
         table.insert(list, 1, 2) table.sort(list)
         assert(table.remove(list, 1) == 1 and #list == 2)",
    );
}

#[test]
fn finalizers_and_closers_run_but_under_the_budget() {
    let project = Project::drawn(TWO_ROOMS);
    let outcome = project.write("config/waypost.toml", SMALL_BUDGET).script(
        "setmetatable({}, { __gc = function() while true do end end })
         setmetatable({ 'tidied' }, { __gc = function(self) print(self[1], bots.spawn({ 1, 1, 0 }):status()) end })
         collectgarbage()
         local function endless() return setmetatable({}, { __close = function() while true do end end }) end
         task(function() local _ <close> = endless(); wait(9) end):cancel()
         local stopped = coroutine.create(function() local _ <close> = endless(); while true do end end)
         task(coroutine.resume, stopped)
         print(coroutine.close(stopped))
         getmetatable(vec(0, 0)).__gc = function() while true do end end
         level.random_point()
         collectgarbage()
         setmetatable(_G, { __gc = function() while true do end end })",
    );
    outcome
        .exits(1)
        .says(&["tidied\tidle", "false\tthe coroutine was stopped"])
        .complains(&["test.lua:1: stopped", "test.lua:4: stopped"]);
}

#[test]
fn endless_recursion_stops_its_task() {
    beside_a_bot("local function f() return 1 + f() end f()", "").complains(&["stack overflow"]);
    beside_a_bot(
        "local t = setmetatable({}, { __tostring = function(self) return tostring(self) end }) print(t)",
        "",
    )
    .complains(&["overflow"]);
    for script in [
        "local function f() task(f) end f()",
        "on('x', function() emit('x') end) emit('x')",
        "require('test')",
    ] {
        Project::drawn(TWO_ROOMS)
            .script(&format!("task(function() {script} end) print('alive')"))
            .exits(1)
            .says(&["alive"]);
    }
}

#[test]
fn a_hunger_for_memory_stops_its_task() {
    let hungers = [
        "local s = 'x' while true do s = s .. s end",
        "local t = {} while true do pcall(function() t[#t + 1] = ('x'):rep(1e6) .. #t end) end",
        "memory.hoard = {} while true do memory.hoard[#memory.hoard + 1] = { 1, 2, 3 } end",
        "coroutine.resume(coroutine.create(string.rep), 'x', 1e9)",
    ];
    for mischief in hungers {
        beside_a_bot(mischief, "scripts.memory_mb = 20").complains(&["memory limit of 20 MB"]);
    }
}

#[test]
fn an_error_that_repeats_is_told_once_with_a_count() {
    let outcome = Project::drawn(TWO_ROOMS)
        .script("every(0, function() error('at ' .. sim.time()) end) wait(5) sim.quit()")
        .exits(1);
    assert_eq!(outcome.err.matches("error: ").count(), 1);
    outcome.complains(&["the error at test.lua:1 has happened 300 times"]);
}

#[test]
fn by_default_a_script_has_only_its_project() {
    let (project, elsewhere) = (Project::drawn(TWO_ROOMS), Project::drawn(TWO_ROOMS));
    let secret = elsewhere.write("secret.lua", "return 'secret'").path("secret.lua");
    #[cfg(unix)]
    std::os::unix::fs::symlink(&secret, project.path("link.lua")).unwrap();
    let script = format!(
        "local secret = [[{}]] local sibling = '../' .. secret:match('([^/\\\\]+.secret.lua)$')",
        secret.display()
    );
    project.check(&format!(
        "{script}
         for _, path in ipairs({{ secret, sibling, 'new/../' .. sibling, 'link.lua' }}) do
           assert(not io.open(path) and not loadfile(path) and not pcall(dofile, path) and not pcall(io.lines, path), path)
           assert(not os.remove(path) and not os.rename(path, 'mine.lua'), path)
         end
         assert(not pcall(require, 'link') and not pcall(require, secret:sub(1, -5)))
         assert(select(2, io.open(secret .. '.new', 'w')):find('outside the project'))
         assert(not waypoints.save(secret .. '.toml') and not draw.picture(secret .. '.png'))
         assert(not io.open('config/waypost.toml', 'w') and not io.open('.profile', 'a'))
         for _, call in ipairs({{ os.execute, io.popen, os.getenv, package.loadlib, string.dump, os.exit }}) do
           assert(select(2, pcall(call, 'true')):find('is not allowed'))
         end
         assert(select(2, load('\\27Lua', 'x', 'b')):find('binary chunk') and not debug.sethook and not require('debug').getinfo)
         assert(load('return os')() == os and getmetatable(io.open('test.lua')) == false)

         assert(io.open('notes.txt', 'w')):write('return 7'):close()
         assert(dofile('notes.txt') == 7 and os.rename('notes.txt', 'old.txt') and os.remove('old.txt'))"
    ));
    assert_eq!(std::fs::read_dir(elsewhere.path("")).unwrap().count(), 2);

    let grants =
        format!("[scripts]\nshell = true\nbytecode = true\nfolders = ['{}']", elsewhere.path("").display());
    project.write("config/waypost.toml", grants).check(&format!(
        "{script} assert(dofile(secret) == 'secret' and os.execute('exit 0') and load(string.dump(function() return 1 end))() == 1)"
    ));
}

#[test]
#[cfg(target_os = "linux")]
fn a_native_module_loads_only_when_granted() {
    let project = Project::drawn(TWO_ROOMS);
    project.write("seven.c", "void lua_pushinteger(void *, long long); int luaopen_seven(void *L) { lua_pushinteger(L, 7); return 1; }");
    let built = std::process::Command::new("cc")
        .args(["-shared", "-fPIC", "-o", "seven.so", "seven.c"])
        .current_dir(project.path(""))
        .status();
    assert!(built.unwrap().success());
    project.check("assert(not pcall(require, 'seven'))");
    project
        .write("config/waypost.toml", "scripts.native_modules = true")
        .check("assert(require('seven') == 7)");
}

#[test]
fn no_arguments_make_the_host_panic() {
    let outcome = Project::depot().write("config/waypost.toml", "scripts.budget = 1_000_000").script(
        "local bot, calls = bots.spawn(level.place('flag')), {}
         local gone = bots.spawn(bot) gone:remove()
         local layer = costs.layer('red')
         local values = { bot, bot, bot, gone, 0, 1, 4, -1, 0.5, 1e308, math.maxinteger, 0 / 0, math.huge, true, '', 'flag', '\\255\\0', type, {},
           vec(19, 3.2, 2), vec(1e9, -1e9, 1e9), { 3, 0, 15 }, task(os.time), coroutine.running(), { id = -1 }, { class = 'point' }, { ends = 2 ^ 32 - 1 },
           { avoid = { 1, 'walk' } }, { within = math.huge }, { timeout = 0 }, { speed = 1e9 }, { speed = 1e-300 }, { radius = math.huge }, { fov = 0 },
           { cover = { { 1e9, 0, 0 } } }, { through = 4 }, { force = true }, { quick = type }, { delay = math.huge },
           layer, { bot }, { radius = 1e9, cost = 2 }, { range = 1e9, cost = 2 }, { range = 0 }, { costs = { layer } }, { formation = 'wedge' },
           { formation = 'line', spacing = 1e-9 }, { spacing = 1e-9 }, { seconds = 0 }, { away_from = { bot }, within = 0 } }
         local left_out = { quit = true, save = true, remove = true, clear = true, check = true }
         for _, module in ipairs({ level, waypoints, bots, recorder, sim, getmetatable(bot).methods, getmetatable(task(os.time)).__index, costs,
           getmetatable(layer).__index,
           { wait, every, on, emit, task, race, timeout, vec, help, draw.line, draw.text, coroutine.resume, coroutine.close } }) do
           for name, call in pairs(module) do
             calls[#calls + 1] = not left_out[name] and call or nil
           end
         end
         local function any() return values[math.random(#values + 3)] end
         for round = 1, 40000 do
           task(pcall, calls[math.random(#calls)], any(), any(), any())
           -- A check is slow and takes one argument, so it gets each value once, and then nil.
           if round % 750 == 0 then task(pcall, waypoints.check, values[round // 750]) end
           if round % 100 == 0 then wait() end
         end
         assert(#values < 53)
         print('alive') sim.quit()",
    );
    assert!(
        matches!(outcome.code, Some(0 | 1))
            && outcome.out.ends_with("alive\n")
            && !outcome.err.contains("panicked"),
        "{}",
        outcome.err
    );
}
