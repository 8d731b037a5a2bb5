//! Flow fields and painted costs.

use crate::project::{Project, TWO_ROOMS};

/// Steps along a field with no memory. Gives the length, and the sharpest turn in degrees.
const FOLLOW: &str = "
    local function follow(field, pos)
      local length, sharpest, last = 0, 0, nil
      while field:cost(pos) > 0.25 do
        local way = assert(field:direction(pos))
        sharpest = math.max(sharpest, last and math.deg(math.acos(math.min(1, way:dot(last)))) or 0)
        pos, length, last = pos + way * 0.2, length + 0.2, way
        assert(grid.passable(pos)) assert(length < 5000)
      end
      return length + field:cost(pos), sharpest
    end
    local function near(a, b, slack) assert(math.abs(a - b) <= (slack or 1e-6), a .. ' against ' .. b) end";

#[track_caller]
fn check(project: &Project, source: &str) {
    project.check(&format!("{FOLLOW}\n{source}"));
}

#[test]
fn in_the_open_every_cell_goes_straight_at_the_goal_over_seams_in_every_direction() {
    let script = "local goal = vec(40.3, 37.6, 0)
        local field = flow.field(goal)
        for turn = 0, 23 do
          local from = goal + vec(math.cos(turn * math.pi / 12), math.sin(turn * math.pi / 12), 0) * 35
          local length, sharpest = follow(field, from)
          near(length, 35) near(field:cost(from), 35)
          assert(sharpest < 0.01 and field:in_sight(from))
        end
        assert(field:direction(goal) == vec(0, 0, 0) and field:cost(goal) == 0)";
    check(&Project::open(80, 80), script);
}

#[test]
fn in_a_shadow_the_way_runs_straight_to_the_corner_with_no_kink_at_a_seam() {
    let script = "grid.obstruct({ pos = { 100.5, 20, 0 }, width = 0.9, depth = 40 })
        local field, from = flow.field({ 105.5, 3.5, 0 }), vec(2.5, 3.5, 0)
        assert(field:sight(from) == 'shadow' and field:in_sight(from) == false)
        local shortest = from:distance(vec(100, 40, 0)) + 1 + vec(101, 40, 0):distance(vec(105.5, 3.5, 0))
        near(follow(field, from), shortest, 2)
        near(field:path(from).length, shortest, 3)
        local pos, first = from, field:direction(from)
        while pos.x < 85 do
          assert(field:direction(pos):dot(first) > math.cos(math.rad(3)), tostring(pos))
          pos = pos + field:direction(pos) * 0.2
        end";
    check(&Project::open(120, 60), script);
}

#[test]
fn walls_and_dear_ground_cast_shadows_with_flagged_edges() {
    for thing in ["obstruct({", "paint({ cost = 3,"] {
        let script = format!(
            "grid.{thing} pos = {{ 12, 20.5, 0 }}, width = 1.9, depth = 2.9 }})
             local field, seen = flow.field({{ 4.5, 20.5, 0 }}), {{}}
             for y = 0.5, 40.5 do
               local sight = field:sight({{ 40.5, y, 0 }})
               seen[#seen + 1] = sight ~= seen[#seen] and sight or nil
             end
             assert(table.concat(seen, ' ') == 'clear edge shadow edge clear', table.concat(seen, ' '))"
        );
        check(&Project::open(50, 41), &script);
    }
}

#[test]
fn a_goal_on_a_dear_cell_is_still_in_sight() {
    let script = "grid.paint({ pos = { 10.5, 10.5, 0 }, radius = 0.1, cost = 200 })
        assert(grid.cost({ 10.5, 10.5, 0 }) == 200 and grid.cost({ 11.5, 10.5, 0 }) == 1)
        local field = flow.field({ 10.5, 10.5, 0 })
        for x = 0.5, 19.5 do for y = 0.5, 19.5 do assert(field:in_sight({ x, y, 0 })) end end";
    check(&Project::open(20, 20), script);
}

#[test]
fn an_opening_in_the_very_corner_of_a_sector_is_a_portal() {
    for (wall, gap) in [(15, 15), (16, 15), (15, 16), (16, 16), (16, 31), (15, 0)] {
        let row =
            |y| String::from_iter((0..32).map(|x| if x == wall && y != gap { '@' } else { '.' })) + "\n";
        let script = "local a, b = vec(2.5, 8.5, 0), vec(29.5, 8.5, 0)
                      near(follow(flow.field(a), b), grid.path(b, a).length, 1)
                      near(follow(flow.field(b), a), grid.path(a, b).length, 1)";
        check(&Project::drawn(&String::from_iter((0..32).map(row))), script);
    }
}

#[test]
fn totals_pass_a_byte_and_two_and_four() {
    let script = "local field, from = flow.field({ 0.5, 0.5, 0 }), { 4999.5, 0.5, 0 }
        near(field:cost(from), 4999)
        for _, cost in ipairs({ 250, 1e6 }) do
          grid.paint({ pos = { 2500, 0.5, 0 }, width = 5000, depth = 1, cost = cost })
          near(field:cost(from), 4999 * cost, 0.01) near(grid.path(from, { 0.5, 0.5, 0 }).cost, 4999 * cost, 0.01)
          assert(field:direction(from) == vec(-1, 0, 0))
        end";
    check(&Project::open(5000, 1), script);
}

#[test]
fn of_two_doors_the_cheaper_is_taken_by_fields_paths_and_bots() {
    let script = "grid.obstruct({ pos = { 30, 4, 0 }, width = 1, depth = 8 })
        grid.obstruct({ pos = { 30, 31, 0 }, width = 1, depth = 38 })
        local from, goal = vec(5, 10, 0), vec(55, 10, 0)
        local field = flow.field(goal)
        near(field:cost(from), 50)
        local mud = grid.paint({ pos = { 30, 10, 0 }, radius = 4, cost = 200 })
        assert(field:cost(from) > 90 and field:cost(from) < 102 and field:direction(from).y > 0.5)
        near(grid.path(from, goal).length, field:cost(from), 2)
        for _, via in ipairs({ 'flow', 'grid' }) do
          local bot = bots.spawn(from)
          bot:head_for(goal, { via = via })
          repeat wait() assert(grid.cost(bot) == 1) until bot:status() ~= 'moving'
          assert(bot:status() == 'arrived' and bot:position():distance(goal) < 0.01)
        end
        assert(mud:remove() and not mud:remove())
        near(field:cost(from), 50)";
    check(&Project::open(60, 60), script);
}

#[test]
fn a_road_is_worth_a_detour_and_only_to_its_class() {
    let script = "local from, goal = vec(2, 5, 0), vec(58, 5, 0)
        grid.paint({ pos = { 30, 11, 0 }, width = 60, depth = 2, cost = 0.2, class = 'point' })
        local field = flow.field(goal)
        assert(field:cost(from) < 24 and not field:in_sight(from) and field:direction(from).y > 0.7)
        assert(grid.path(from, goal).cost < 24 and grid.path(from, goal).length > 60)
        near(flow.field(goal, { class = 'human' }):cost(from), 56)";
    check(&Project::open(60, 14), script);
}

#[test]
fn a_door_that_closes_and_opens_again_gives_the_answers_of_a_fresh_field() {
    let script = "local field = flow.field({ 7, 1, 0 })
        local before = field:cost({ 1, 1, 0 })
        local door = grid.obstruct({ pos = { 4.5, 4.5, 0 }, radius = 0.4 })
        local none, reason = field:direction({ 1, 1, 0 })
        assert(none == nil and reason:find('unreachable') and field:cost({ 6, 3, 0 }))
        door:remove()
        assert(field:cost({ 1, 1, 0 }) == before and field:direction({ 1, 1, 0 }).y > 0)";
    check(&Project::drawn(TWO_ROOMS), script);
}

#[test]
fn only_the_sectors_on_the_way_are_worked_out_and_only_those_that_a_change_touches_again() {
    let script = "local function computed() return flow.cache_stats().computed end
        local goal, from = vec(250, 8, 0), vec(4, 8, 0)
        assert(bots.spawn(from):move_to(goal, { via = 'flow' }) == 'arrived')
        assert(computed() == 16)
        follow(flow.field(goal), from)
        assert(computed() == 16 and flow.cache_stats().fields == 1)
        flow.field(goal):cost({ 4, 200, 0 })
        assert(computed() == 17)

        grid.obstruct({ pos = { 230, 230, 0 }, radius = 3 })
        follow(flow.field(goal), from)
        assert(computed() == 17)
        grid.paint({ pos = { 24, 8, 0 }, radius = 2, cost = 9 })
        follow(flow.field(goal), from)
        assert(computed() == 19, computed())

        flow.cache_limit(30000)
        for y = 8, 250, 8 do follow(flow.field({ 250, y, 0 }), from) assert(flow.cache_stats().bytes <= 30000) wait() end";
    check(&Project::open(256, 256), script);
}

#[test]
fn a_field_with_several_goals_leads_each_bot_to_its_nearest() {
    let script = "local field = flow.field({ { 2, 1, 0 }, vec(8, 4, 0) })
        near(field:cost({ 3, 1, 0 }), 1) near(field:cost({ 8, 1, 0 }), 3)
        for _, via in ipairs({ 'flow', 'grid' }) do
          local west, east = bots.spawn({ 1, 4, 0 }), bots.spawn({ 5.5, 0.5, 0 })
          assert(bots.move_to({ west, east }, field, { via = via }) == 'arrived')
          near(west:position():distance(vec(2, 1, 0)), 0, 0.01) near(east:position():distance(vec(8, 4, 0)), 0, 0.01)
        end";
    check(&Project::drawn(TWO_ROOMS), script);
}

#[test]
fn a_bot_on_a_field_does_all_that_one_on_a_path_does() {
    let script = "local bot, flow_only = bots.spawn({ 2, 2, 0 }, { radius = 0.3 }), { via = 'flow' }
        assert(bot:move_to({ 40, 2, 0 }, { via = 'flow', within = 5 }) == 'arrived')
        near(bot:position().x, 35, 0.1)

        bot:head_for({ 58, 2, 0 }, flow_only)
        wait(0.5)
        assert(bot:explain():find('flow field') and bot:route().points[2] == vec(58, 2, 0) and bot:velocity().x > 4.9)
        local mill = grid.obstruct({ pos = bot:position() + vec(1, 0, 0), radius = 2 })
        grid.obstruct({ pos = { 50, 0, 0 }, width = 1, depth = 20 })
        assert(bot:move_to({ 58, 2, 0 }, flow_only) == 'arrived' and bot:position():distance(vec(58, 2, 0)) < 0.01)
        assert(bot:move_to(mill, flow_only) == 'arrived' and mill:distance(bot) < 0.1)

        local hare = bots.spawn({ 2, 28, 0 }, { speed = 2, radius = 0.3 })
        hare:head_for({ 58, 28, 0 })
        assert(bot:move_to(hare, flow_only) == 'arrived' and bot:position():distance(hare:position()) < 1)

        bot:head_for({ 58, 2, 0 }, flow_only)
        wait(0.2) bot:warp({ 1, 1, 0 }) wait(0.2)
        assert(bot:position():distance(vec(1, 1, 0)) < 1.1)
        grid.obstruct({ pos = { 50, 20, 0 }, width = 1, depth = 20 })
        local status, reason = bot:move_to({ 58, 2, 0 }, flow_only)
        assert(status == 'no_route' and reason:find('unreachable'))";
    check(&Project::open(60, 30), script);
}

#[test]
fn a_field_leads_up_stairs_and_from_zone_to_zone() {
    let script = "local bot, goal = bots.spawn(level.place('spawn_yard')), level.place('flag')
        local field, start = flow.field(goal), sim.time()
        local cost = field:cost(bot)
        near(cost, grid.path(bot, goal).length, 1)
        every(0, function() assert(grid.passable(bot)) end, { background = true })
        assert(bot:move_to(field) == 'arrived' and bot:position():distance(goal.pos) < 0.01)
        near(sim.time() - start, cost / 5, 0.3)";
    check(&Project::depot(), script);
}

#[test]
fn bad_goals_and_costs_are_refused() {
    let project = Project::drawn(TWO_ROOMS);
    project.check(
        "for goal, words in pairs({ [{ -5, 1, 0 }] = 'outside the level', [{ 4.5, 1.5, 0 }] = 'inside a wall' }) do
           local field, reason = flow.field(goal)
           assert(not field and reason:find(words), reason)
           assert(not flow.field({ { 1, 1, 0 }, goal }))
           assert(select(2, flow.field({ 1, 1, 0 }):direction(goal)):find(words))
           assert(bots.spawn({ 1, 1, 0 }):move_to(goal, { via = 'flow' }) == 'no_route')
         end",
    );
    for cost in ["0", "-1", "0/0", "math.huge", "'dear'"] {
        let script = format!("grid.paint({{ pos = {{ 1, 1, 0 }}, radius = 1, cost = {cost} }})");
        project.script(&script).exits(1).complains(&["test.lua:1", "`cost` must be from 0.001 to 1e6"]);
    }
    project.script("flow.field({})").exits(1).complains(&["test.lua:1", "`goal` must be a position"]);
    project.script("flow.field({ 1, 1, 0 }).cost({ 1, 1, 0 })").exits(1).complains(&["call it with `:`"]);
}

#[test]
fn route_follows_a_field_and_draws_each_of_its_layers() {
    let project = Project::drawn(TWO_ROOMS);
    let route = project.run("route LEVEL 1,1,0 7,1,0 --via flow --json").exits(0).json();
    let by_the_cells_beside_the_door = 2.5f64.hypot(3.5) + 2.0 + 1.5f64.hypot(3.5);
    assert!((route["length"].as_f64().unwrap() - by_the_cells_beside_the_door).abs() < 1e-9, "{route}");
    for (layer, key) in [("arrows", "straight at the goal"), ("sight", "in sight"), ("portals", "worked out")]
    {
        project.run(&format!("route LEVEL 1,1,0 7,1,0 --via flow --picture p.svg --layer {layer}")).exits(0);
        assert!(project.read("p.svg").contains(key), "{layer}");
    }
    project.run("route LEVEL 1,1,0 7,1,0 --picture p.svg --layer sight").exits(2).complains(&["--via flow"]);
}
