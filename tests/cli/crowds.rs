//! Bots that push each other, and groups.

use crate::project::{Outcome, Project};

pub const MEANS: [&str; 4] = ["flow", "grid", "navmesh", "waypoints"];

const HELPERS: &str = "
    local function muster(count, corner, files, options)
      local group = {}
      for index = 0, count - 1 do
        group[index + 1] = bots.spawn(corner + vec(index % files, index // files, 0), options or { radius = 0.4 })
      end
      return group
    end
    local function closest()
      local least = math.huge
      for _, bot in ipairs(bots.all()) do
        local other = bot:nearby(3, { limit = 1 })[1]
        least = math.min(least, other and bot:position():distance(other:position()) or 3)
      end
      return least
    end
    local function comes_to_rest(seconds)
      wait(seconds)
      local xs, ys, zs = bots.positions()
      wait(2)
      local later = { bots.positions() }
      for i = 1, #xs do assert(xs[i] == later[1][i] and ys[i] == later[2][i] and zs[i] == later[3][i], 'creeps') end
    end
    local function never(what, is_wrong)
      every(0, function()
        local xs, ys, zs = bots.positions()
        for i = 1, #xs do
          if is_wrong(xs[i], ys[i], zs[i]) then error(what .. ' at ' .. tostring(vec(xs[i], ys[i], zs[i]))) end
        end
      end, { background = true })
    end
    local function together(...)
      for _, runner in ipairs({ ... }) do runner:join() end
    end
    local function arrives(who, goal, options)
      return task(function()
        local status, reason, rest = (who.id and who.move_to or bots.move_to)(who, goal, options)
        assert(status == 'arrived', string.format('%s: %s; %d', status, reason, rest and #rest or 1))
      end)
    end";

#[track_caller]
pub fn check(project: &Project, via: &str, source: &str) -> Outcome {
    let graph = if via == "waypoints" { "generator.run()" } else { "" };
    project.check(&format!("{HELPERS} local via = '{via}' {graph}\n{source}"))
}

fn walled(width: usize, height: usize, is_wall: impl Fn(usize, usize) -> bool) -> Project {
    let row = |y| String::from_iter((0..width).map(|x| if is_wall(x, y) { '@' } else { '.' })) + "\n";
    Project::drawn(&String::from_iter((0..height).map(row)))
}

pub fn yard(more: &[(&str, [f64; 3], [f64; 3])]) -> Project {
    Project::built(&[&[("floor", [0.0, -1.0, 0.0], [30.0, 0.0, 20.0])], more].concat())
}

fn streams(project: &Project, via: &str, is_wall: &str) {
    let script = format!(
        "local east, west = muster(300, vec(3.5, 10.5, 0), 15), muster(300, vec(82.5, 10.5, 0), 15)
         never('in a wall', function(x, y) return x < 0 or x > 100 or y < 0 or y > 40 or {is_wall} end)
         together(arrives(east, vec(89, 20, 0), {{ via = via }}), arrives(west, vec(11, 20, 0), {{ via = via }}))
         comes_to_rest(8)
         assert(closest() >= 0.4, closest())
         for _, bot in ipairs(east) do assert(bot:position().x > 72, bot:explain()) end
         for _, bot in ipairs(west) do assert(bot:position().x < 28, bot:explain()) end"
    );
    check(project, via, &script);
}

#[test]
fn two_streams_pass_through_two_doors_one_after_the_other() {
    let project = walled(100, 40, |x, y| [35, 64].contains(&x) && !(17..23).contains(&y));
    for via in MEANS {
        streams(&project, via, "(x > 35 and x < 36 or x > 64 and x < 65) and (y < 17 or y > 23)");
    }
}

#[test]
fn two_streams_pass_through_two_doors_side_by_side() {
    let project = walled(100, 40, |x, y| x == 50 && !(8..14).contains(&y) && !(26..32).contains(&y));
    streams(&project, "flow", "x > 50 and x < 51 and (y < 8 or y > 14 and y < 26 or y > 32)");
}

#[test]
fn two_streams_of_people_pass_through_a_door() {
    let project =
        yard(&[("wall", [15.0, 0.0, 0.0], [15.3, 3.0, 8.0]), ("wall", [15.0, 0.0, 12.0], [15.3, 3.0, 20.0])]);
    let script = "local east, west = {}, {}
        for index = 0, 79 do
          east[index + 1] = bots.spawn({ 2 + index % 8 * 0.8, 0, 6 + index // 8 * 0.8 })
          west[index + 1] = bots.spawn({ 28 - index % 8 * 0.8, 0, 6 + index // 8 * 0.8 })
        end
        never('astray', function(x, y, z)
          return math.abs(y) > 0.01 or x > 14.71 and x < 15.59 and (z < 8.29 or z > 11.71)
        end)
        together(arrives(east, { 25, 0, 10 }, { via = via }), arrives(west, { 5, 0, 10 }, { via = via }))
        comes_to_rest(6)
        assert(closest() >= 0.3, closest())";
    MEANS.into_iter().for_each(|via| _ = check(&project, via, script));
}

#[test]
fn a_crush_against_a_thin_wall_puts_nobody_in_it_or_through_it() {
    let script = "local group = muster(20, vec(2.5, 1.5, 0), 4)
        for _ = 1, 20 do bots.spawn({ 9.9, 3, 0 }, { radius = 0.45 }) end
        never('in the wall', function(x) return x > 10 end)
        wait(2)
        bots.move_to(group, { 9.95, 3, 0 }, { via = via })
        bots.spawn({ 9, 3, 0 }, { radius = 3, weight = 1000 })
        comes_to_rest(30)";
    MEANS.into_iter().for_each(|via| _ = check(&walled(20, 7, |x, _| x == 10), via, script));
}

#[test]
fn a_push_never_puts_a_bot_off_a_ledge() {
    let project = yard(&[("table", [5.0, 0.0, 5.0], [8.0, 2.0, 8.0])]);
    let script = "for _ = 1, 60 do bots.spawn({ 6.5, 2, 6.5 }) end
        never('off the table', function(_, y) return y < 1.99 end)
        wait(3)
        bots.move_to(bots.all(), { 7.9, 2, 7.9 }, { via = via })
        comes_to_rest(30)";
    ["flow", "grid"].into_iter().for_each(|via| _ = check(&project, via, script));
}

#[test]
fn bots_on_one_spot_come_apart_the_same_way_each_time_and_the_run_then_ends() {
    for count in [2, 50, 400] {
        let script = format!(
            "for _ = 1, {count} do bots.spawn({{ 20, 20, 0 }}, {{ radius = 0.4 }}) end
             comes_to_rest(15)
             assert(closest() > 0.6, closest())
             print(table.concat(bots.positions(), ' '))"
        );
        let [first, second] = [(); 2].map(|()| check(&Project::open(40, 40), "", &script).out);
        assert_eq!(first, second);
    }
    let project = Project::open(9, 9);
    project.write("heap.lua", "for _ = 1, 300 do bots.spawn({ 4, 4, 0 }, { radius = 0.5 }) end");
    project.run("run LEVEL heap.lua").exits(0);
}

#[test]
fn two_bots_swap_places_along_one_line() {
    let script = "local a, b = bots.spawn({ 3, 0, 10 }), bots.spawn({ 13, 0, 10 })
        local least = math.huge
        every(0, function() least = math.min(least, a:position():distance(b:position())) end, { background = true })
        together(arrives(a, b:position(), { via = via }), arrives(b, a:position(), { via = via }))
        assert(a:position():distance(vec(13, 0, 10)) < 0.01 and b:position():distance(vec(3, 0, 10)) < 0.01)
        assert(least > 0.3, least)";
    MEANS.into_iter().for_each(|via| _ = check(&yard(&[]), via, script));
}

#[test]
fn thirty_sent_to_one_point_settle_round_it_and_each_says_so_once() {
    let script = "local group, told, goal = muster(30, vec(2, 8, 0), 5), 0, vec(28, 12, 0)
        on('arrived', function() told = told + 1 end)
        local runners = {}
        for index, bot in ipairs(group) do runners[index] = arrives(bot, goal, { via = via }) end
        together(table.unpack(runners))
        comes_to_rest(3)
        local middle = vec(0, 0, 0)
        for _, bot in ipairs(group) do
          middle = middle + bot:position() / 30
          assert(bot:position():distance(goal) < 4.5)
        end
        assert(told == 30 and closest() > 0.6 and middle:distance(goal) < 1.5, middle:distance(goal))";
    MEANS.into_iter().for_each(|via| _ = check(&Project::open(40, 24), via, script));
}

#[test]
fn a_walker_goes_round_standing_bots_and_leaves_them_where_they_are() {
    let script = "local line = muster(14, vec(15, 0.4, 0), 1, { radius = 0.5 })
        local walker = bots.spawn({ 3, 3, 0 }, { radius = 0.4 })
        every(0, function() assert(closest() > 0.89) end, { background = true })
        arrives(walker, { 27, 3, 0 }, { via = via }):join()
        for index, bot in ipairs(line) do assert(bot:position() == vec(15, 0.4 + (index - 1), 0)) end";
    MEANS.into_iter().for_each(|via| _ = check(&Project::open(30, 20), via, script));
}

#[test]
fn a_crowd_that_cannot_get_through_is_stuck_in_bounded_time_unless_the_others_give_way() {
    let project = walled(40, 20, |x, y| x == 20 && !(8..12).contains(&y));
    let script = "local firm = { radius = 0.5, gives_way = false }
        local guards, crowd = muster(4, vec(20.5, 8.5, 0), 1, firm), muster(60, vec(5, 5, 0), 6)
        local start = sim.time()
        local status, reason, stragglers = bots.move_to(crowd, { 32, 10, 0 }, { via = via })
        assert(status == 'stuck' and reason:find('bot') and #stragglers == 60, reason)
        assert(sim.time() - start < 40, sim.time() - start)
        for _, guard in ipairs(guards) do guard:give_way(true) end
        arrives(crowd, { 32, 10, 0 }, { via = via }):join()";
    MEANS.into_iter().for_each(|via| _ = check(&project, via, script));
}

#[test]
fn a_bot_that_is_carried_past_the_end_of_a_wall_plans_afresh_and_arrives() {
    let project = walled(50, 21, |x, y| y == 10 && x >= 14);
    let script = "local lone = bots.spawn({ 13, 12.5, 0 }, { radius = 0.4, weight = 0.01, speed = 1 })
        local ram = bots.spawn({ 8.5, 11.5, 0 }, { radius = 4, weight = 100 })
        local farthest = 0
        every(0, function()
          if lone:position().y > 11 then farthest = math.max(farthest, lone:position().x) end
        end, { background = true })
        ram:head_for({ 46, 11.5, 0 }, { via = 'flow' })
        arrives(lone, { 20, 5, 0 }, { via = via }):join()
        assert(farthest > 14.5, farthest)";
    MEANS.into_iter().for_each(|via| _ = check(&project, via, script));
}

#[test]
fn bots_on_different_floors_or_in_zones_that_cross_leave_each_other_alone() {
    let apart = "wait(1) assert(over:position():distance(a) < 1e-6 and under:position():distance(b) < 1e-6)
                 bots.spawn(beside) wait(1) assert(over:position():distance(a) > 0.01 and under:position():distance(b) < 1e-6)";
    let spawn = "local over, under, beside = bots.spawn({ 10, 2.2, 10 }), bots.spawn({ 10.1, 0, 10 }), { 10.2, 2.2, 10 }
                 local a, b = over:position(), under:position()";
    yard(&[("bridge", [5.0, 2.0, 8.0], [15.0, 2.2, 12.0])]).check(&format!("{spawn} {apart}"));

    let room = "[[zones]]\nname = 'yard'\noutline = [[0, 8], [30, 8], [30, 14], [0, 14]]\n\
                [[zones]]\nname = 'walk'\noutline = [[12, 0], [18, 0], [18, 22], [12, 22]]\n\
                [[zones]]\nname = 'stairs'\noutline = [[0, 0], [13, 0], [13, 4], [4, 4], [4, 9], [0, 9]]";
    let spawn = "local function at(x, zone) return { x, 11, 0, zone = zone } end
                 local over, under = bots.spawn(at(15, 'walk'), { radius = 1 }), bots.spawn(at(15.1, 'yard'), { radius = 1 })
                 local a, b, beside, spawn = over:position(), under:position(), at(15.2, 'walk'), bots.spawn
                 local bots = { spawn = function(pos) spawn(pos, { radius = 1 }) end }";
    Project::with_level("room.toml", room).check(&format!("{spawn} {apart}"));
}

#[test]
fn the_heavier_gives_less_and_pushing_can_be_switched_off() {
    let script = "local heavy = bots.spawn({ 10, 5, 0 }, { radius = 0.5, weight = 9 })
        local light = bots.spawn({ 10.5, 5, 0 }, { radius = 0.5 })
        wait(1)
        local moved = { 10 - heavy:position().x, light:position().x - 10.5 }";
    let project = Project::open(20, 10);
    project.check(&format!("{script} assert(moved[2] > 0.35 and moved[1] > 0 and moved[1] < moved[2] / 3)"));
    project.configured("[crowd]\npushing = false").check(&format!(
        "{script} assert(moved[1] == 0 and moved[2] == 0 and not bots.pushing())
         bots.pushing(true) wait(1) assert(light:position().x > 10.85)"
    ));
}

#[test]
fn one_thread_and_several_give_the_same_positions_whatever_the_cache_holds() {
    let project = walled(160, 90, |x, y| x % 20 == 10 && (50..110).contains(&x) && y % 15 > 6);
    let script = "local a, b = muster(1500, vec(2.5, 20.5, 0), 36), muster(1500, vec(120.5, 20.5, 0), 36)
        bots.head_for(a, { 150, 50, 0 }) bots.head_for(b, { 8, 40, 0 })
        muster(20, vec(80, 40, 0), 5)[1]:head_for({ 3, 3, 0 }, { via = 'grid' })
        wait(6) grid.obstruct({ pos = { 60, 45, 0 }, radius = 4 }) wait(6)
        local xs, ys = bots.positions()
        for i = 1, #xs do print(string.format('%a %a', xs[i], ys[i])) end
        sim.quit()";
    let [one, several, uncached] =
        [("1", ""), ("4", ""), ("3", "flow.cache_limit(400000)")].map(|(threads, limit)| {
            project.write("crowd.lua", format!("{HELPERS} {limit}\n{script}"));
            let child =
                project.command("run LEVEL crowd.lua").env("RAYON_NUM_THREADS", threads).spawn().unwrap();
            Outcome::of(child).exits(0).out
        });
    assert!(one.lines().count() == 3020 && one == several && one == uncached);
}

#[test]
fn a_group_order_ends_with_its_task_and_tells_of_those_that_did_not_arrive() {
    let script = "local group = muster(6, vec(2, 2, 0), 3)
        assert(not timeout(0.5, bots.move_to, group, { 17, 5, 0 }))
        for _, bot in ipairs(group) do assert(bot:status() == 'cancelled') end
        assert(select(2, bots.move_to(group, { 17, 5, 0 }, { timeout = 0.25 })) == 'timeout')

        group[7] = bots.spawn({ 25, 5, 0 })
        task(function() wait(0.2) group[2]:remove() end)
        local status, _, stragglers = bots.move_to(group, { 15, 5, 0 })
        assert(status == 'cancelled' and #stragglers == 2 and stragglers[2]:status() == 'no_route')
        assert(bots.move_to({}, { 1, 1, 0 }) == 'arrived')

        local xs, ys, zs = bots.positions({ group[3], group[1] })
        assert(#xs == 2 and vec(xs[2], ys[2], zs[2]) == group[1]:position() and #bots.positions() == 6)";
    let project = walled(30, 10, |x, _| x == 20);
    check(&project, "", script);
    project
        .script("bots.move_to({ 1 }, { 1, 1, 0 })")
        .exits(1)
        .complains(&["test.lua:1", "`group` must be a bot"]);
    project
        .script("bots.spawn({ 1, 1, 0 }, { weight = 0 })")
        .exits(1)
        .complains(&["`weight` must be a number above 0"]);
}

#[test]
fn a_bot_that_is_made_to_start_afresh_again_and_again_still_says_that_it_is_stuck() {
    let wall = "..............@@@@@@@@@@@@.....\n".repeat(3);
    let project = Project::drawn(&format!("{wall}{}\n{wall}", ".".repeat(31)));
    for via in ["flow", "grid"] {
        project.check(&format!(
            "local plug = bots.spawn({{ 20.5, 3.5, 0 }}, {{ radius = 2, weight = 1e6, speed = 0.001 }})
             local bot = bots.spawn({{ 10.5, 3.5, 0 }}, {{ radius = 0.45 }})
             every(5, function()
               bot:warp(bot:position())
               plug:stop()
               plug:head_for({{ 2, 3.5, 0 }}, {{ via = 'grid' }})
             end, {{ delay = 0, background = true }})
             local status = bot:move_to({{ 29.5, 3.5, 0 }}, {{ via = '{via}', timeout = 200 }})
             assert(status == 'stuck' and sim.time() > 50 and sim.time() < 125, status .. sim.time())"
        ));
    }
}
