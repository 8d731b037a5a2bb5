//! Bots on the navcells.

use crate::obstructions::yard;
use crate::paths::ISLAND;
use crate::project::Project;

#[test]
fn a_bot_that_touches_a_corner_gets_round_it() {
    yard().check(
        "grid.obstruct({ pos = { 10, 0, 10 }, width = 4, depth = 4 })
         local post = bots.spawn({ 4, 0, 4 }, { radius = 0.7 })
         for _, trip in ipairs({ { 7.7, 11.9, 13 }, { 7.7, 12.3, 13 }, { 3, 4.9, 5.2 }, { 3, 5, 5.2 } }) do
           local bot, goal = bots.spawn({ trip[1], 0, trip[2] }), vec(trip[3], 0, trip[2] - 1)
           local began = sim.time()
           assert(pov.path(bot, goal) and bot:move_to(goal) == 'arrived' and sim.time() - began < 3, bot:explain())
           bot:remove()
         end
         assert(post:position() == vec(4, 0, 4))",
    );
}

#[test]
fn an_unreachable_goal_is_approached_once_and_then_given_up() {
    Project::drawn(ISLAND).check(
        "local bot, island, walked = bots.spawn({ 0.5, 3.5, 0 }), vec(6.5, 3.5, 0), 0
         every(0, function() walked = walked + bot:velocity():length() / 60 end, { background = true })
         assert(bot:move_to(island) == 'no_route' and walked == 0)
         local status, reason = bot:move_to(island, { nearest = true })
         assert(status == 'no_route' and reason:find('unreachable') and bot:position():distance(island) < 3.01)
         local there = bot:position()
         for _ = 1, 5 do assert(bot:move_to(island, { nearest = true }) == 'no_route') end
         assert(bot:position():distance(there) < 0.01 and walked < 9)",
    );
}

#[test]
fn a_near_goal_across_a_river_is_reached_by_the_far_bridge() {
    Project::drawn(&(".....@@.....\n".repeat(80) + "............")).check(
        "local bot = bots.spawn({ 1.5, 1.5, 0 }, { radius = 0.4 })
         bots.spawn({ 3, 20, 0 }, { radius = 0.4 })
         assert(bot:move_to({ 11.5, 1.5, 0 }) == 'arrived' and sim.time() > 31 and sim.time() < 34, sim.time())",
    );
}

#[test]
fn idle_bots_on_a_corner_are_passed_without_entering_the_dead_end_beside_them() {
    let level = "
        ................ ................ ................ ................
        @@@@@@@@.@@@.... @@@@@@@@.@@@.... @@@@@@@@.@@@.... @@@@@@@@@@@@....
        ................ ................";
    Project::drawn(level).check(
        "for _, x in ipairs({ 10.5, 11.5, 12.5 }) do bots.spawn({ x, 3.5, 0 }, { radius = 0.5 }) end
         bots.spawn({ 12.5, 4.5, 0 }, { radius = 0.5 })
         local bot = bots.spawn({ 1.5, 3.5, 0 }, { radius = 0.4 })
         every(0, function()
           local pos = bot:position()
           assert(not (pos.x < 10 and pos.y > 4 and pos.y < 8), 'it is in the dead end')
           for _, other in ipairs(bot:nearby(2)) do
             assert(other:position():distance(pos) > 0.899)
           end
         end, { background = true })
         assert(bot:move_to({ 1.5, 8.5, 0 }) == 'arrived' and sim.time() < 8)",
    );
}

#[test]
fn a_firm_bot_in_the_only_doorway_is_waited_for_and_then_reported() {
    Project::drawn("...@... ....... ...@...").check(
        "local porter, bot = bots.spawn({ 3.5, 1.5, 0 }, { radius = 0.4 }), bots.spawn({ 0.5, 1.5, 0 }, { radius = 0.4 })
         porter:give_way(false)
         local status, reason = bot:move_to({ 6.5, 1.5, 0 })
         assert(status == 'stuck' and reason:find('a bot stands in the way') and sim.time() < 10, reason)
         task(function() wait(1) porter:move_to({ 5.5, 0.4, 0 }) end)
         assert(bot:move_to({ 6.5, 2.5, 0 }) == 'arrived')
         status, reason = bot:move_to(porter:position())
         assert(status == 'arrived' and reason:find('another bot') and bot:position():distance(porter) < 1.5)",
    );
}

#[test]
fn a_second_order_in_the_same_tick_is_the_one_that_counts() {
    Project::drawn(ISLAND).check(
        "local bot, first = bots.spawn({ 0.5, 3.5, 0 }), nil
         task(function() first = bot:move_to({ 11.5, 3.5, 0 }, { via = 'grid' }) end)
         assert(bot:move_to({ 6.5, 6.5, 0 }, { via = 'grid' }) == 'arrived' and first == 'cancelled')
         wait(3)
         assert(bot:position():distance({ 6.5, 6.5, 0 }) < 0.01)",
    );
}

#[test]
fn a_fast_bot_stops_in_a_band_that_is_narrower_than_its_step() {
    Project::open(60, 20).check(
        "local mast = grid.obstruct({ pos = { 40, 10, 0 }, radius = 1 })
         for _, start in ipairs({ 1.5, 37.3 }) do for _, goal in ipairs({ mast, mast.pos }) do
           local bot = bots.spawn({ start, 9.2, 0 }, { speed = 120 })
           assert(bot:move_to(goal, { beyond = 6, within = 6.1 }) == 'arrived')
           wait(0.5)
           local distance = goal == mast and mast:distance(bot) or goal:distance(bot)
           assert(distance >= 6 and distance <= 6.1, distance)
         end end",
    );
}

#[test]
fn bots_walk_up_to_the_true_edge_of_a_turned_or_round_target() {
    Project::open(40, 40).check(
        "for _, site in ipairs({ { width = 12, depth = 7, angle = 33 }, { radius = 5.3 } }) do
           site.pos = { 20, 20, 0 }
           local target = grid.obstruct(site)
           for turn = 0, 6.2, 0.3 do
             local start = vec(20 + 18 * math.cos(turn), 20 + 18 * math.sin(turn), 0)
             local bot, straight = bots.spawn(start), target:distance(start)
             assert(math.abs(pov.path(start, target).length - straight) < 0.06, straight)
             assert(bot:move_to(target, { within = 2 }) == 'arrived' and math.abs(target:distance(bot) - 2) < 0.02)
             assert(bot:move_to(target) == 'arrived' and target:distance(bot) >= 0 and target:distance(bot) < 0.05)
             bot:remove()
           end
           local bot = bots.spawn({ 1, 1, 0 })
           task(function() wait(1) target:remove() end)
           assert(select(2, bot:move_to(target)):find('removed'))
         end",
    );
}

#[test]
fn a_doorway_a_fifth_wider_than_the_body_is_passed_at_a_slant() {
    for (gap, status) in [(0.72, "arrived"), (0.54, "no_route")] {
        for middle in [10.0, 10.03, 10.06, 10.09] {
            let left = ("Wall", [9.9, 0.0, -1.0], [10.1, 3.0, middle - gap / 2.0]);
            let right = ("Wall", [9.9, 0.0, middle + gap / 2.0], [10.1, 3.0, 21.0]);
            Project::built(&[("Floor", [0.0, -1.0, 0.0], [20.0, 0.0, 20.0]), left, right]).check(&format!(
                "local status = bots.spawn({{ 7, 0, 3 }}):move_to({{ 12, 0, 18 }}, {{ via = 'grid' }})
                 assert(status == '{status}' and sim.time() < 3.8, status .. sim.time())"
            ));
        }
    }
}

#[test]
fn a_crowd_that_asks_for_a_ledge_each_tick_is_told_no_each_time() {
    let ledge = ("Ledge", [15.0, 0.0, 15.0], [20.0, 3.0, 20.0]);
    Project::built(&[("Floor", [0.0, -1.0, 0.0], [20.0, 0.0, 20.0]), ledge]).check(
        "for index = 0, 99 do bots.spawn({ 1 + index % 10, 0, 1 + index // 10 }) end
         for _ = 1, 60 do
           for _, bot in ipairs(bots.all()) do assert(bot:head_for({ 18, 3, 18 }, { via = 'grid' }) == 'no_route') end
           wait()
         end",
    );
}

#[test]
fn a_bot_drops_and_jumps_only_where_no_walk_leads() {
    let crate_ = ("Crate", [10.0, 0.0, 10.0], [13.0, 0.7, 13.0]);
    Project::built(&[("Floor", [0.0, -1.0, 0.0], [20.0, 0.0, 20.0]), crate_]).check(
        "local bot, top = bots.spawn({ 2, 0, 11 }), vec(11.5, 0.7, 11.5)
         local function kinds(goal) return table.concat(grid.path(bot, goal, { leaps = true }).kinds, ' ') end
         assert(not grid.path(bot, top) and kinds(top):find('jump') and not kinds({ 18, 0, 11 }):find('jump'))
         assert(bot:move_to(top, { avoid = { 'jump' } }) == 'no_route' and bot:move_to(top) == 'arrived')
         assert(kinds({ 2, 0, 2 }):find('drop') and bot:move_to({ 2, 0, 2 }) == 'arrived')",
    );
}

#[test]
fn bots_keep_arriving_while_buildings_come_and_go() {
    let script = "
        local standing, ends = {}, { arrived = 0, no_route = 0 }
        every(0.7, function()
          local site = { pos = level.random_point(), width = 5 * math.random(), depth = 2 * math.random(), angle = 360 * math.random() }
          standing[#standing + 1] = grid.obstruct(site)
          if #standing > 6 then table.remove(standing, 1):remove() end
        end, { background = true })
        for _ = 1, 8 do
          bots.spawn(grid.free_spot(level.random_point()), { radius = 0.3 }):behave(function(bot)
            while sim.time() < 120 do
              local status, reason = bot:move_to(level.random_point(), { via = 'grid' })
              assert(ends[status], reason)
              ends[status] = ends[status] + 1
              wait(2 * math.random())
            end
          end)
        end
        wait(120)
        assert(ends.arrived > 80 and ends.no_route < ends.arrived / 3, ends.arrived .. ' ' .. ends.no_route)";
    for project in
        [Project::open(24, 24), yard(), Project::terrain(30, |x, y| 3.0 + (x / 3.0).sin() * (y / 4.0).cos())]
    {
        project.check(script);
    }
}
