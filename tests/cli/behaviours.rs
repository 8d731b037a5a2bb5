//! What behaviours are made of.

use crate::project::{Project, TWO_ROOMS, assert_mentions};

#[test]
fn a_race_gives_the_first_and_cancels_the_rest() {
    Project::depot().check(
        "local bot, flag = bots.spawn(level.place('spawn_yard')), level.place('flag')
         task(function() wait(1) emit('alarm', 'far') wait(1) emit('alarm', 'near', 2) end)
         local winner, where, count = race(function() return bot:move_to(flag) end, function()
           return wait_for('alarm', function(where) return where == 'near' end)
         end)
         assert(winner == 2 and where == 'near' and count == 2 and bot:status() == 'cancelled' and sim.time() < 2.02)
         assert(race(function() end, error) == 1, 'a runner that ends at once leaves the rest unstarted')

         task(race, function() bot:move_to(flag) end, function() wait_for('never') end):cancel()
         assert(bot:status() == 'cancelled' and #sim.tasks() == 1, tostring(sim.tasks()))",
    );
}

#[test]
fn a_runner_that_fails_is_reported_and_the_race_goes_on() {
    let script = "print(race(function() error('oops') end, function() wait(1) return 'ok' end)) print(race(error)) print(timeout(1, error))";
    let outcome = Project::drawn(TWO_ROOMS).script(script).exits(1).complains(&["test.lua:1: oops"]);
    assert_eq!(outcome.out, "2\tok\nnil\tevery runner failed\nfalse\tfailed\n");
}

#[test]
fn timeouts_end_what_takes_too_long() {
    Project::depot().check(
        "local bot, flag = bots.spawn(level.place('spawn_yard')), level.place('flag')
         local function all(...) return table.concat({ tostring((...)), select(2, ...) }, ' ') end
         assert(all(timeout(1, bot.move_to, bot, flag)) == 'false timeout' and sim.time() == 1 and bot:status() == 'cancelled')
         assert(all(bot:move_to(flag, { timeout = 1 })) == 'cancelled timeout' and sim.time() == 2)
         assert(all(timeout(60, bot.move_to, bot, flag)) == 'true arrived' and #sim.tasks() == 1)",
    );
}

#[test]
fn sight_has_a_field_of_view_and_neighbours_have_teams() {
    Project::drawn(TWO_ROOMS).check(
        "local function spawn(name, x, y, team) return bots.spawn({ x, y, 0 }, { name = name, team = team }) end
         local me = spawn('me', 2.5, 1.5, 'red')
         local ahead, behind = spawn('ahead', 3.5, 1.5, 'blue'), spawn('behind', 0.5, 1.5, 'red')
         spawn('walled', 5.5, 1.5, 'blue') spawn('far', 8.5, 4.5) spawn('dead', 2.5, 2.0):kill()
         local function names(list)
           for index, bot in ipairs(list) do list[index] = bot.name end
           return table.concat(list, ' ')
         end
         assert(me:sees(behind) and not me:sees(behind, { fov = 300 }) and me:sees(ahead, { fov = 10 }) and not me:sees(behind, { range = 1 }))
         assert(names(me:nearby(4)) == 'ahead behind walled' and names(me:nearby(9, { enemies = true })) == 'ahead walled far')
         assert(names(me:nearby(4, { visible = true })) == 'ahead behind' and names(me:nearby(4, { fov = 90 })) == 'ahead')
         me:face(behind)
         behind:set_team('blue')
         assert(names(me:nearby(4, { fov = 90, enemies = true })) == 'behind' and behind.team == 'blue')
         ahead:warp({ 8.5, 3.5, 0 })
         assert(names(bots.near({ 8.5, 4.5, 0 }, 2)) == 'far ahead' and #bots.near({ 8.5, 4.5, 0 }, 2, { team = 'blue' }) == 1)",
    );
}

#[test]
fn thoughts_come_at_two_rates_spread_across_ticks() {
    Project::drawn(TWO_ROOMS).check(
        "local busy = { quick = {}, slow = {} }
         local function thought(rate, shortest, longest)
           return function(bot)
             local now, last = sim.time(), bot.memory[rate]
             assert(not last or (now - last > shortest - 0.02 and now - last < longest + 0.02))
             bot.memory[rate], busy[rate][now] = now, (busy[rate][now] or 0) + 1
           end
         end
         for _ = 1, 600 do
           bots.spawn({ 1, 1, 0 }):think({ quick = thought('quick', 0.1, 0.2), slow = thought('slow', 3, 5) })
         end
         local dead = bots.all()[1]
         dead:kill()
         wait(12)
         for _, count in pairs(busy.quick) do assert(count < 100, count) end
         for _, count in pairs(busy.slow) do assert(count < 16, count) end
         assert(not next(dead.memory) and bots.all()[2].memory.slow > 7)
         for _, bot in ipairs(bots.all()) do bot:remove() end
         assert(#sim.tasks() == 1)",
    );
}

#[test]
fn the_lists_say_where_each_task_waits_and_where_time_goes() {
    let project = Project::depot();
    project.write(
        "a.lua",
        "local bot = bots.spawn(level.place('spawn_yard'), { name = 'guard' })
         bot:behave(function()
           coroutine.wrap(function()
             bot:move_to(level.place('flag'))
           end)()
         end)
         every(0.5, function() for _ = 1, 3e6 do end end)
         wait(1.2) print(bots.list()) print(sim.tasks()) sim.quit()",
    );
    let outcome = project.run("run LEVEL a.lua --profile").exits(0);
    let squeezed = |text: &str| text.split(' ').filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    assert_mentions(
        &squeezed(&outcome.out),
        &[
            "guard moving vec(",
            ") a.lua:4\n",
            "task guard a.lua:4 for guard to arrive",
            "timer a.lua:7 every 0.5 s",
        ],
    );
    assert_mentions(&squeezed(&outcome.err), &["at turns total_ms", "a.lua:7 2 ", "(moving the bots) 72 "]);
}

#[test]
fn the_same_script_and_seed_print_the_same() {
    let project = Project::depot();
    project.write(
        "a.lua",
        "local by_name, by_bot, ties = {}, {}, {}
         for n = 1, 30 do
           local bot = bots.spawn(level.random_point(), { name = 'bot' .. n })
           by_name[bot.name], by_bot[bot] = bot, n
           bot:think({ slow = function() print(bot.name, bot:move_to(level.random_point()), sim.time(), #bot:nearby(5)) end })
         end
         for name in pairs(by_name) do print(name, math.random(99)) end
         for bot, n in pairs(by_bot) do print(bot, n) end
         for n = 1, 3000 do ties[n] = { n = n, key = n % 3 == 0 and n or 0 } end
         table.sort(ties, function(a, b) return a.key > b.key end)
         print(ties[2000].n)",
    );
    let outputs = [(); 4].map(|()| project.run("run LEVEL a.lua --seconds 20").exits(0).out);
    assert!(outputs[0].contains("arrived") && outputs.iter().all(|output| *output == outputs[0]));
}
