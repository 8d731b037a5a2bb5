//! Buildings and fences, put up and taken down.

use crate::project::{Project, Running};

pub fn yard() -> Project {
    Project::built(&[("Floor", [0.0, -1.0, 0.0], [20.0, 0.0, 20.0])])
}

#[test]
fn a_fence_too_thin_for_the_grid_is_still_a_fence() {
    let script = "
        for _, angle in ipairs({ 0, 30, 45 }) do for offset = 0, 0.99, 0.125 do for _, depth in ipairs({ 0, 0.1 }) do
          local fence = grid.obstruct({ pos = at(10, 10 + offset), width = 60, depth = depth, angle = angle })
          local from, goal = at(10.5, 2.5), at(10.5, 18.5)
          assert(not grid.path(from, goal) and not pov.path(from, goal) and not level.can_walk(from, goal), angle .. ' ' .. offset)
          assert(fence:remove() and not fence:remove() and grid.path(from, goal).length < 16.01)
        end end end";
    Project::open(20, 20).check(&format!("local function at(x, y) return vec(x, y, 0) end {script}"));
    yard().check(&format!("local function at(x, z) return vec(x, 0, z) end {script}"));
}

#[test]
fn a_gap_that_a_path_uses_can_be_walked() {
    let script = "
        local used, refused = 0, 0
        for _, angle in ipairs({ 0, 17, 45 }) do for gap = 0, 4.01, 0.125 do
          local turn, reach = math.rad(angle), 20 + (level.class().width + gap * select(3, grid.size())) / 2
          local along = at(math.cos(turn), math.sin(turn) * hand)
          local walls = {}
          for _, side in ipairs({ -1, 1 }) do
            walls[side] = grid.obstruct({ pos = at(10, 10) + along * reach * side, width = 40, depth = 3, angle = angle })
          end
          local bot, goal = bots.spawn(at(10.5, 2.5)), at(9.5, 17.5)
          if grid.path(bot, goal) then
            local status, reason = bot:move_to(goal, { via = 'grid' })
            assert(status == 'arrived', angle .. ' ' .. gap .. ' ' .. tostring(reason))
            used = used + 1
          else
            refused = refused + 1
          end
          bot:remove() walls[1]:remove() walls[-1]:remove()
        end end
        assert(used > 30 and refused > 10, used)";
    Project::open(20, 20)
        .check(&format!("local hand, at = 1, function(x, y) return vec(x, y, 0) end {script}"));
    yard().check(&format!("local hand, at = -1, function(x, z) return vec(x, 0, z) end {script}"));
}

#[test]
fn a_bot_under_a_new_building_leaves_by_a_near_side_and_stays_out() {
    yard().check(
        "local idle, busy = bots.spawn({ 12, 0, 10.5 }), bots.spawn({ 8, 0, 9.5 })
         busy:head_for({ 18, 0, 9.5 })
         local hall = grid.obstruct({ pos = { 10, 0, 10 }, width = 6, depth = 8 })
         local out = {}
         for _ = 1, 600 do
           wait()
           for _, bot in ipairs({ idle, busy }) do
             assert(not out[bot] or hall:distance(bot) > 0.29, 'it went back in')
             out[bot] = out[bot] or hall:distance(bot) > 0.29 and bot:position()
           end
         end
         assert(out[idle].x > 13 and idle:position():distance({ 13.3, 0, 10.5 }) < 0.6 and idle:status() == 'idle')
         assert(out[busy].x < 7 and busy:status() == 'arrived')",
    );
}

#[test]
fn a_blocked_doorway_is_gone_round_and_used_again_when_it_opens() {
    Project::drawn("....@.... ......... ....@.... ....@.... ....@.... ....@.... .........").check(
        "local ids = {}
         for _, x in ipairs({ 2.5, 6.5 }) do for _, y in ipairs({ 1.5, 6.5 }) do ids[#ids + 1] = waypoints.add({ x, y, 0 }) end end
         local a, b, c, d = table.unpack(ids)
         for _, pair in ipairs({ { a, b }, { a, c }, { b, d }, { c, d } }) do assert(waypoints.link(pair[1], pair[2])) end
         local function length(from, to) return waypoints.route(from, to).length end
         assert(length(a, c) == 4 and length(b, d) == 4)

         local bot = bots.spawn({ 0.5, 1.5, 0 })
         bot:head_for(c)
         wait(0.2)
         local door = grid.obstruct({ pos = { 4.5, 1.5, 0 }, width = 0.2, depth = 1 })
         local before = waypoints.cache_stats()
         assert(length(b, d) == 4 and waypoints.cache_stats().hits == before.hits + 1, 'an unaffected route stays cached')
         assert(length(a, c) == 14 and waypoints.explain(a, c, { through = { 4.5, 1.5, 0 } }):find('obstruction'))
         local south = 0
         repeat wait() south = math.max(south, bot:position().y) until bot:status() ~= 'moving'
         assert(bot:status() == 'arrived' and south > 6)

         wait(60)
         door:remove()
         assert(length(a, c) == 4 and length(c, a) == 4)
         assert(waypoints.save())",
    );
}

#[test]
fn a_bot_takes_to_the_grid_when_an_obstruction_cuts_its_waypoints() {
    yard().check(
        "local a, b = waypoints.add({ 2, 0, 10 }), waypoints.add({ 18, 0, 10 })
         assert(waypoints.link(a, b))
         local bot = bots.spawn({ 2, 0, 10 })
         task(function() wait(0.5) grid.obstruct({ pos = { 10, 0, 10 }, radius = 3 }) end)
         assert(bot:move_to(b) == 'arrived')
         local status, reason = bot:move_to(a, { via = 'waypoints' })
         assert(status == 'no_route' and reason:find('obstruction'), reason)",
    );
}

#[test]
fn height_decides_whom_it_stops_and_sight_is_blocked_only_on_request() {
    let floor = ("Floor", [0.0, -1.0, 0.0], [20.0, 0.0, 20.0]);
    Project::built(&[floor, ("Bridge", [8.0, 3.0, 0.0], [12.0, 3.2, 20.0])]).check(
        "local a, b = vec(10, 0, 2), vec(10, 0, 18)
         local function wall(y, more)
           more.pos, more.width, more.depth = { 10, y, 10 }, 30, 1
           return grid.obstruct(more)
         end
         local kerb, above = wall(0, { height = 0.3 }), wall(3.2, {})
         assert(grid.path(a, b) and not grid.path(a + vec(0, 3.2, 0), b + vec(0, 3.2, 0)))
         above:remove()
         local fence = wall(0, {})
         assert(not grid.path(a, b) and level.sees(a, b) and grid.path(a + vec(0, 3.2, 0), b + vec(0, 3.2, 0)))
         local screen = wall(0, { blocks_sight = true })
         assert(not level.sees(a, b) and math.abs(level.ray({ 10, 1, 2 }, { 10, 1, 18 }).z - 9.5) < 0.01)
         assert(#grid.obstructions() == 3 and grid.obstructions()[1] == kerb and fence ~= screen and not above:stands())
         for _ = 1, 300 do assert(fence:distance(level.random_point()) > 0.29) end",
    );
}

#[test]
fn a_building_may_go_only_on_clear_ground() {
    let pillar = ("Pillar", [15.0, 0.0, 15.0], [15.2, 3.0, 15.2]);
    Project::built(&[("Floor", [0.0, -1.0, 0.0], [20.0, 0.0, 20.0]), pillar]).check(
        "local function why(x, z, angle) return select(2, grid.may_build({ pos = { x, 0, z }, width = 4, depth = 2, angle = angle })) end
         grid.obstruct({ pos = { 5, 0, 5 }, width = 4, depth = 2 })
         bots.spawn({ 10, 0, 10 })
         assert(why(10, 10) == nil and why(9, 5) == nil and why(5, 7) == nil)
         assert(why(8.9, 5):find('obstruction') and why(5, 7, 20):find('obstruction'))
         assert(why(14, 15):find('wall') and why(13.5, 15, 90) == nil and why(19, 10):find('floor ends'))",
    );
}

#[test]
fn those_on_a_site_step_aside_and_new_bots_find_room() {
    yard().configured("[classes.cart]\nwidth = 2").check(
        "local site = { pos = { 10, 0, 10 }, width = 5, depth = 5, angle = 30 }
         for _ = 1, 12 do bots.spawn(assert(grid.free_spot(site.pos))) end
         local far, cart = bots.spawn({ 10, 0, 14 }), bots.spawn({ 14, 0, 10 }, { class = 'cart' })
         local function apart()
           for _, a in ipairs(bots.all()) do for _, b in ipairs(bots.all()) do
             local gap = a:position() - b:position()
             assert(a == b or math.max(math.abs(gap.x), math.abs(gap.z)) > 0.59)
           end end
         end
         apart()
         assert(#grid.in_the_way(site) == 13 and grid.make_room(site)[13] == cart)
         wait(3)
         assert(#grid.in_the_way(site) == 0 and far:position() == vec(10, 0, 14))
         apart()
         local hall = grid.obstruct(site)
         local door = grid.free_spot(hall)
         assert(grid.passable(door) and hall:distance(door) < 1.5 and not grid.free_spot(hall, { range = 1 }))",
    );
}

#[test]
fn a_reload_takes_its_obstructions_with_it_and_a_failed_one_puts_them_back() {
    let project = yard();
    let script = |x: u32, last: &str| {
        format!(
            "memory.post = memory.post or grid.obstruct({{ pos = {{ 1, 0, 1 }}, radius = 0.2, keep = true }})
             local site = {{ pos = {{ {x}, 0, 10 }}, radius = 2 }}
             assert(grid.may_build(site)) grid.obstruct(site) {last}"
        )
    };
    let mut running = Running::start(project.write("a.lua", script(10, "")), "repl LEVEL a.lua");
    let state = "#grid.obstructions() .. ' ' .. tostring(grid.passable({ 8.2, 0, 10 }))";
    assert_eq!(running.ask(state), "2 false");
    project.write("a.lua", script(12, "memory.post:remove() error('oops')"));
    running.notes("not reloaded", 1);
    assert_eq!(running.ask(state), "2 false");
    project.write("a.lua", script(11, ""));
    running.notes("reloaded a.lua", 1);
    assert_eq!(running.ask(state), "2 true");
    project.configured("[classes.human]\nwidth = 2");
    running.notes("reloaded config", 1);
    assert_eq!(running.ask(state), "2 false");
}
