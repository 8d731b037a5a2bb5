//! Paint, layers, avoided waypoints and teams, by every means; and other ways to a goal.

use crate::project::{Project, Running};

/// Two rooms of 10 by 16. The wall at x = 10 has doorways at z = 3 and z = 13.
pub fn two_doors() -> Project {
    Project::built(&[
        ("floor", [0.0, -1.0, 0.0], [20.0, 0.0, 16.0]),
        ("south", [9.8, 0.0, 0.0], [10.2, 3.0, 2.2]),
        ("middle", [9.8, 0.0, 3.8], [10.2, 3.0, 12.2]),
        ("north", [9.8, 0.0, 13.8], [10.2, 3.0, 16.0]),
    ])
}

pub fn yard(side: f64) -> Project {
    Project::built(&[("floor", [0.0, -1.0, 0.0], [side, 0.0, side])])
}

const GRAPH: &str = "
    local ids = {}
    for index, pos in ipairs { START, NEAR, GOAL, vec(12, 0, 13), FAR, vec(8, 0, 13) } do ids[index] = waypoints.add(pos) end
    for index, id in ipairs(ids) do assert(waypoints.link(id, ids[index % #ids + 1])) end
    assert(waypoints.link(ids[1], ids[3]))
";

/// `door_used` says through which doorway a bot goes.
const DOORS: &str = "
    local START, GOAL, NEAR, FAR = vec(3, 0, 3), vec(17, 0, 3), vec(10, 0, 3), vec(10, 0, 13)
    local function door_used(send, team)
      local bot, door = bots.spawn(START, { team = team })
      local watch <close> = every(0.02, function()
        door = bot:position():distance(NEAR) < 0.9 and 'near' or bot:position():distance(FAR) < 0.9 and 'far' or door
      end)
      local status, reason = send(bot)
      bot:remove()
      return status == 'arrived' and door or reason
    end
    local function by_every_means(expected, options, team)
      for _, via in ipairs { false, 'waypoints', 'navmesh', 'grid', 'flow' } do
        options.via = via or nil
        local alone = door_used(function(bot) return bot:move_to(GOAL, options) end, team)
        local in_group = door_used(function(bot) return bots.move_to({ bot }, GOAL, options) end, team)
        assert(alone:find(expected) and in_group:find(expected), string.format('%s: %s, %s', via, alone, in_group))
      end
      options.via = nil
      local ways = { waypoints.route, navmesh.path, grid.path, pov.path, function(from, goal) return flow.field(goal, options):path(from) end }
      for index, find in ipairs(ways) do
        local way, door = find(START, GOAL, options)
        door = door or way.length < 16 and 'near' or 'far'
        assert(door:find(expected), index .. ': ' .. door)
      end
    end
";

#[test]
fn paint_turns_every_means() {
    two_doors().check(&format!(
        "{DOORS} {GRAPH}
        by_every_means('near', {{}})
        local paint = grid.paint {{ pos = NEAR, radius = 1.5, cost = 1e6 }}
        by_every_means('far', {{}})
        paint:remove()
        by_every_means('near', {{}})"
    ));
}

#[test]
fn a_layer_turns_every_means_for_those_who_heed_it_and_only_while_it_is_dear() {
    two_doors().check(&format!(
        "{DOORS} {GRAPH}
        local danger = costs.layer('red')
        local patch = danger:add(NEAR, {{ radius = 2, cost = 20 }})
        by_every_means('far', {{ costs = {{ danger }} }})
        by_every_means('near', {{}})
        assert(patch:remove() and not patch:remove())
        by_every_means('near', {{ costs = {{ 'red' }} }})
        danger:add(NEAR, {{ radius = 2, cost = 20 }})
        by_every_means('far', {{ costs = {{ danger }} }})
        costs.layer('red', {{ half_life = 1 }})
        wait(4)
        by_every_means('near', {{ costs = {{ danger }} }})"
    ));
}

#[test]
fn every_means_keeps_off_an_avoided_waypoint_though_a_link_runs_over_it() {
    two_doors().check(&format!(
        "{DOORS} {GRAPH}
        waypoints.tag(ids[2], 'locked')
        by_every_means('far', {{ avoid = {{ 'locked' }} }})
        by_every_means('far', {{ avoid = {{ ids[2] }} }})
        assert(waypoints.route(START, GOAL, {{ avoid = {{ 'locked' }}, cut = true }}).length > 16)
        waypoints.tag(ids[5], 'locked')
        by_every_means('is to be avoided', {{ avoid = {{ 'locked' }} }})"
    ));
}

#[test]
fn a_waypoint_beside_an_avoided_one_is_no_way_past_it_but_may_be_a_routes_end() {
    two_doors().check(&format!(
        "{DOORS} {GRAPH}
        local beside, options = waypoints.add(NEAR - vec(0.4, 0, 0)), {{ avoid = {{ ids[2] }} }}
        assert(waypoints.link(beside, ids[1]) and waypoints.link(beside, ids[3]))
        by_every_means('far', options)
        options.via = nil
        assert(waypoints.route(beside, ids[1], options).length < 7 and waypoints.route(ids[1], beside, options))"
    ));
}

#[test]
fn a_bot_turns_back_when_the_way_ahead_grows_dear_or_is_tagged() {
    two_doors().check(&format!(
        "{DOORS} {GRAPH}
        local danger = costs.layer('red')
        waypoints.tag(waypoints.add {{ 1, 0, 15 }}, 'locked')
        for _, via in ipairs {{ 'waypoints', 'navmesh', 'grid', 'flow' }} do
          for index, change in ipairs {{
            function() danger:add(NEAR, {{ radius = 1.5, cost = 100 }}) end,
            function() waypoints.tag(ids[2], 'locked') end,
          }} do
            task(function() wait(0.4) change() end)
            local door = door_used(function(bot) return bot:move_to(GOAL, {{ via = via, costs = {{ danger }}, avoid = {{ 'locked' }} }}) end)
            assert(door == 'far', via .. index .. door)
            danger:clear()
            waypoints.untag(ids[2], 'locked')
          end
        end"
    ));
}

#[test]
fn an_orders_team_opens_that_teams_doors() {
    two_doors()
        .configured("fixtures.Gate = { kind = 'door', box = [[9.8, 0, 2.2], [10.2, 3, 3.8]], teams = ['red'] }")
        .check(&format!(
            "{DOORS}
            for _, via in ipairs {{ 'navmesh', 'grid', 'flow' }} do
              local function send(team) return function(bot) return bots.move_to({{ bot }}, GOAL, {{ via = via, team = team }}) end end
              assert(door_used(send(), 'red') == 'near' and door_used(send(), 'blue') == 'far', via)
              assert(door_used(send('red')) == 'near' and door_used(send('blue'), 'red') == 'far', via)
            end"
        ));
}

#[test]
fn bots_go_round_dear_ground_in_the_open_even_where_the_only_link_crosses_it() {
    yard(40.0).check(
        "assert(waypoints.link(waypoints.add { 2, 0, 20 }, waypoints.add { 38, 0, 20 }))
        local mines = costs.layer('mines')
        mines:add({ 14, 0, 20 }, { radius = 3, cost = 1000 })
        grid.paint { pos = { 26, 0, 21 }, width = 4, depth = 8, angle = 30, cost = 1e6 }
        for _, via in ipairs { false, 'navmesh' } do
          local squad = {}
          for index = 1, 3 do squad[index] = bots.spawn { 1 + index, 0, 20 } end
          for _, bot in ipairs(squad) do bot:head_for({ 37, 0, 20 }, { via = via or nil, costs = { mines } }) end
          local watch <close> = every(0.02, function()
            for _, bot in ipairs(squad) do assert(mines:at(bot) == 1 and grid.cost(bot) == 1, bot:position()) end
          end)
          wait(9.5)
          for _, bot in ipairs(squad) do assert(bot:status() == 'arrived') bot:remove() end
        end",
    );
}

#[test]
fn a_route_takes_a_cheap_road_by_every_means() {
    yard(40.0).check(
        "local ids = {}
        for index, z in ipairs { 10, 16, 16, 10 } do ids[index] = waypoints.add { index <= 2 and 3 or 37, 0, z } end
        for index, id in ipairs(ids) do assert(waypoints.link(id, ids[index % 4 + 1])) end
        grid.paint { pos = { 20, 0, 16 }, width = 36, depth = 2, cost = 0.2 }
        for _, find in ipairs { waypoints.route, navmesh.path, grid.path } do
          local way = find({ 3, 0, 10 }, { 37, 0, 10 })
          assert(way.length > 40 and way.cost * (way.toll and 5 or 1) < 19, tostring(way))
        end",
    );
}

/// The oracle samples the discs that the script itself has placed and faded.
#[test]
fn routes_cost_what_dijkstras_search_gives_under_the_same_costs() {
    yard(40.0).check(
        "math.randomseed(7)
        local function anywhere() return vec(1 + 38 * math.random(), 0, 1 + 38 * math.random()) end
        local ids, links, discs = {}, {}, {}
        for index = 1, 30 do ids[index] = waypoints.add(anywhere(), { link = false }) end
        for _, id in ipairs(ids) do
          for _, other in ipairs(waypoints.near(waypoints.get(id), { limit = 5 })) do
            if other ~= id then assert(waypoints.link(id, other)) links[#links + 1] = { id, other } end
          end
        end
        local HALF_LIVES = { 2, 9, math.huge }
        local layers = {}
        for index, half_life in ipairs(HALF_LIVES) do layers[index] = costs.layer('l' .. index, { half_life = half_life }) end
        local function rate(pos, heeded)
          local paint, added = 1, 0
          for _, disc in ipairs(discs) do
            if disc.is_there and pos:distance(disc.pos) < disc.radius then
              local excess = disc.layer and (disc.cost - 1) * 0.5 ^ ((sim.time() - disc.time) / HALF_LIVES[disc.layer])
              if not disc.layer then paint = disc.cost elseif disc.layer <= heeded and excess >= 0.01 then added = added + excess end
            end
          end
          return paint + added
        end
        local function dijkstra(source, heeded)
          local prices = {}
          for index, link in ipairs(links) do
            local from, to, sum = waypoints.get(link[1]).pos, waypoints.get(link[2]).pos, 0
            for step = 1, 100 do sum = sum + rate(from:lerp(to, (step - 0.5) / 100), heeded) end
            prices[index] = sum / 100 * from:distance(to) / 5
          end
          local best = setmetatable({ [source] = 0 }, { __index = function() return math.huge end })
          for _ = 1, #ids do
            for index, link in ipairs(links) do
              best[link[1]] = math.min(best[link[1]], best[link[2]] + prices[index])
              best[link[2]] = math.min(best[link[2]], best[link[1]] + prices[index])
            end
          end
          return best
        end
        local dear = 0
        for round = 1, 24 do
          local disc = { pos = anywhere(), radius = 2 + 8 * math.random(), cost = 1 + 6 * math.random(), time = sim.time(), is_there = true }
          if round % 4 == 0 then
            disc.cost = round % 8 == 0 and 0.4 or disc.cost
            disc.handle = grid.paint { pos = disc.pos, radius = disc.radius, cost = disc.cost }
          else
            disc.layer = round % 4
            disc.handle = layers[disc.layer]:add(disc.pos, { radius = disc.radius, cost = disc.cost })
          end
          discs[round] = disc
          if round % 5 == 0 then discs[round - 3].is_there = false discs[round - 3].handle:remove() end
          wait(round % 3 * 0.4)
          -- The same ends each time, so that a stale cache would show.
          local source, heeded = ids[1 + round % 2], 3 - round % 7 // 5
          local best = dijkstra(source, heeded)
          for _, goal in ipairs(ids) do
            local route = waypoints.route(source, goal, { costs = { table.unpack(layers, 1, heeded) } })
            assert((route == nil) == (best[goal] == math.huge))
            assert(not route or math.abs(route.cost - best[goal]) <= 0.012 * best[goal] + 0.01, string.format('%d: %s, %f', round, route, best[goal]))
            dear = dear + (route and route.toll > 0.1 and 1 or 0)
          end
        end
        assert(dear > 200, dear)",
    );
}

#[test]
fn the_navmesh_and_a_field_cost_about_what_the_grids_search_gives() {
    two_doors().check(
        "math.randomseed(3)
        local layer = costs.layer('random')
        local options = { costs = { layer } }
        local totals = { 0, 0, 0 }
        local function price(way)
          local sum = 0
          for index = 2, #way.points do
            local from, to = way.points[index - 1], way.points[index]
            for step = 1, 40 do sum = sum + layer:at(from:lerp(to, (step - 0.5) / 40)) * from:distance(to) / 40 end
          end
          return sum
        end
        for round = 1, 60 do
          if round % 6 == 0 then layer:clear() end
          layer:add(level.random_point(), { radius = 1 + 3 * math.random(), cost = 1 + 10 * math.random() })
          local from, to = level.random_point(), level.random_point()
          local prices = { price(grid.path(from, to, options)), price(navmesh.path(from, to, options)), price(flow.field(to, options):path(from)) }
          for index, value in ipairs(prices) do
            assert(value < 1.3 * prices[1] + 1, string.format('%d, %d: %f, %f', round, index, value, prices[1]))
            totals[index] = totals[index] + value
          end
          wait()
        end
        assert(totals[2] < 1.03 * totals[1] and totals[3] < 1.03 * totals[1], table.concat(totals, ' '))",
    );
}

#[test]
fn patches_add_up_fade_and_keep_to_their_floor() {
    Project::built(&[("floor", [0.0, -1.0, 0.0], [20.0, 0.0, 20.0]), ("deck", [0.0, 2.8, 0.0], [20.0, 3.0, 20.0])]).check(
        "local layer = costs.layer('red', { half_life = 2 })
        assert(costs.layer('red') == layer and layer:at { 10, 0, 10 } == 1)
        layer:add({ 10, 0, 10 }, { radius = 4, cost = 5 })
        assert(layer:at { 13.9, 0, 10 } == 5 and layer:at { 14.1, 0, 10 } == 1 and layer:at { 10, 3, 10 } == 1)
        assert(#navmesh.path({ 2, 3, 10 }, { 18, 3, 10 }, { costs = { layer } }).points == 2)
        wait(2)
        local patch = layer:add({ 10, 0, 10 }, { radius = 1, cost = 2 })
        assert(math.abs(layer:at { 10, 0, 10 } - 4) < 1e-9)
        for _ = 1, 40 do
          wait(2)
          layer:add({ 3, 0, 3 }, { radius = 1, cost = 2 })
        end
        assert(layer:at { 10, 0, 10 } == 1 and not patch:remove())
        assert(math.abs(layer:at { 3, 0, 3 } - 3) < 0.02)",
    );
}

#[test]
fn a_crowd_of_patches_keeps_its_weight_and_each_can_be_taken_back() {
    yard(40.0).check(
        "math.randomseed(5)
        local layer, discs = costs.layer('red'), {}
        for index = 1, 600 do
          local pos = vec(12 + 16 * math.random(), 0, 12 + 16 * math.random())
          discs[index] = { pos = pos, handle = layer:add(pos, { radius = 4, cost = 2 }) }
        end
        local function compare()
          local found, exact, difference = 0, 0, 0
          for x = 6, 34 do
            for z = 6, 34 do
              local count = 0
              for _, disc in ipairs(discs) do count = count + (disc.pos:distance { x, 0, z } < 4 and 1 or 0) end
              local excess = layer:at { x, 0, z } - 1
              found, exact, difference = found + excess, exact + count, difference + math.abs(excess - count)
            end
            wait()
          end
          assert(math.abs(found - exact) <= 0.02 * exact and difference <= 0.15 * exact, difference / exact)
        end
        compare()
        for _ = 1, 300 do assert(table.remove(discs, 1).handle:remove()) end
        compare()
        while #discs > 0 do assert(table.remove(discs).handle:remove()) end
        compare()
        -- Ground that is as good as forbidden keeps its exact edge.
        for index = 1, 20 do layer:add({ 20 + index / 20, 0, 20 }, { radius = 4, cost = 101 }) end
        assert(layer:at { 24.97, 0, 20 } == 101)",
    );
}

#[test]
fn a_bot_leaves_the_links_to_find_its_way_through_a_maze_of_forbidding_paint() {
    yard(40.0).check(
        "assert(waypoints.link(waypoints.add { 2, 0, 20 }, waypoints.add { 38, 0, 20 }))
        for index = 1, 6 do grid.paint { pos = { 2 + 5 * index, 0, index % 2 * 6 + 17 }, width = 1, depth = 35, cost = 1e6 } end
        local bot = bots.spawn { 2, 0, 20 }
        every(0.02, function() assert(grid.cost(bot) == 1, bot:position()) end, { background = true })
        assert(bot:move_to { 38, 0, 20 } == 'arrived' and sim.time() < 45)",
    );
}

#[test]
fn a_route_by_waypoints_skirts_overlapping_patches_about_as_the_navmesh_does() {
    yard(40.0).check(
        "assert(waypoints.link(waypoints.add { 2, 0, 20 }, waypoints.add { 38, 0, 20 }))
        local options = { costs = { costs.layer('red') } }
        for _, pos in ipairs { { 18, 0, 20 }, { 21, 0, 24 }, { 21, 0, 15 }, { 31, 0, 21 } } do
          options.costs[1]:add(pos, { radius = 3, cost = 6 })
          local route, best = waypoints.route({ 2, 0, 20 }, { 38, 0, 20 }, options), navmesh.path({ 2, 0, 20 }, { 38, 0, 20 }, options)
          assert(route.toll == 0 and route.cost < 1.1 * best.cost, tostring(route))
        end",
    );
}

#[test]
fn what_is_seen_from_a_spot_is_dear_and_its_shadows_are_not() {
    Project::built(&[
        ("floor", [0.0, -1.0, 0.0], [30.0, 0.0, 30.0]),
        ("wall", [6.0, 0.0, 14.0], [24.0, 3.0, 14.4]),
    ])
    .check(
        "local layer, eye = costs.layer('sniper'), vec(15, 0, 2)
        layer:add_seen_from(eye, { range = 20, cost = 9 })
        for _ = 1, 500 do
          local pos = level.random_point()
          local seen = 0
          for _, offset in ipairs { { 1, 0, 1 }, { 1, 0, -1 }, { -1, 0, 1 }, { -1, 0, -1 } } do
            seen = seen + (level.sees(eye, pos + offset) and eye:distance(pos + offset) < 20 and 1 or 0)
          end
          assert(seen > 0 and seen < 4 or layer:at(pos) == (seen == 4 and 9 or 1), pos)
        end
        for _, find in ipairs { navmesh.path, grid.path } do
          local way = find({ 1, 0, 17 }, { 15, 0, 16 }, { costs = { layer } })
          assert(way.cost * (way.toll and 5 or 1) < 22, tostring(way))
        end",
    );
}

#[test]
fn a_layer_outlives_a_reload_which_adds_no_twins_and_nothing_if_it_fails() {
    let project = yard(10.0);
    let mut running =
        Running::prompt(&project, "costs.layer('red'):add({ 5, 0, 5 }, { radius = 2, cost = 3 })");
    project.save("main.lua", "costs.layer('red'):add({ 5, 0, 5 }, { radius = 2, cost = 9 }) error('broken')");
    running.notes("not reloaded", 1);
    project.save("main.lua", "print('second')");
    running.notes("reloaded main.lua", 1);
    assert_eq!(running.ask("costs.layer('red'):at { 5, 0, 5 }"), "3.0");
    for (count, cost) in [(2, 4), (3, 5)] {
        project.save(
            "main.lua",
            format!(
                "for _ = 1, 2 do costs.layer('red'):add({{ 5, 0, 5 }}, {{ radius = 2, cost = {cost} }}) end"
            ),
        );
        running.notes("reloaded main.lua", count);
        assert_eq!(running.ask("costs.layer('red'):at { 5, 0, 5 }"), format!("{}.0", 2 * cost - 1));
    }
}

#[test]
fn an_explanation_names_the_layer_that_turned_the_route() {
    let outcome = two_doors().check(&format!(
        "{DOORS} {GRAPH}
        waypoints.tag(ids[2], 'bridge')
        local danger = costs.layer('red danger')
        danger:add(NEAR, {{ radius = 2, cost = 11 }})
        for _, explain in ipairs {{ waypoints.explain, navmesh.explain, grid.explain }} do
          print(explain(START, GOAL, {{ costs = {{ danger }}, through = NEAR }}))
        end
        local bot = bots.spawn(START)
        bot:head_for(GOAL, {{ costs = {{ danger }} }})
        print(bot:explain())"
    ));
    assert_eq!(outcome.out.matches("The way by \"bridge\", at (").count(), 4, "{}", outcome.out);
    assert_eq!(
        outcome.out.matches("s shorter, but dearer by 8 s for the layer \"red danger\".").count(),
        7,
        "{}",
        outcome.out
    );
}

#[test]
fn a_picture_shows_the_layers() {
    let project = yard(10.0);
    project.check(
        "draw.picture('plain.svg')
        costs.layer('red'):add({ 5, 0, 5 }, { radius = 2, cost = 3 })
        draw.picture('layer.svg')",
    );
    assert!(project.read("layer.svg").contains(">dear<") && !project.read("plain.svg").contains(">dear<"));
}

#[test]
fn an_option_that_can_have_no_effect_is_refused_or_reported() {
    two_doors()
        .check(&format!(
            "{DOORS} {GRAPH}
            waypoints.tag(ids[2], 'locked')
            local bot, layer = bots.spawn(START), costs.layer('red')
            local function refuses(words, action, ...)
              local ok, message = pcall(action, ...)
              assert(not ok and message:find(words, 1, true) and message:find('test.lua:%d+'), message)
            end
            refuses('did you mean `red`', bot.head_for, bot, GOAL, {{ costs = {{ 'redd' }} }})
            refuses('`costs` must be a list', bot.head_for, bot, GOAL, {{ costs = layer }})
            refuses('`avoid` must be a list', bot.head_for, bot, GOAL, {{ avoid = {{ locked = true }} }})
            refuses('`ends` is about waypoints', bot.head_for, bot, GOAL, {{ ends = 1, via = 'grid' }})
            refuses('`cost` must be from 1', layer.add, layer, GOAL, {{ radius = 1, cost = 0.5 }})
            refuses('needs a `radius`', layer.add, layer, GOAL, {{ cost = 2 }})
            refuses('`half_life` must be', costs.layer, 'red', {{ half_life = 0 }})
            refuses('`route` must be a route', bot.follow, bot, {{}})
            bots.head_for({{ bot }}, GOAL, {{ avoid = {{ 'lokced', 99, 'jump' }} }})"
        ))
        .complains(&[
            "`lokced`: no waypoint has that tag",
            "did you mean `locked`",
            "there is no waypoint 99",
        ]);
}

#[test]
fn each_doorway_is_one_route_and_a_bot_follows_either() {
    for graph in ["", "waypoints.clear()", "waypoints.clear() generator.run()"] {
        two_doors().check(&format!(
            "{DOORS} {GRAPH} {graph}
            local routes = waypoints.routes(vec(3, 0, 6), vec(17, 0, 6), {{ count = 5 }})
            assert(#routes == 2 and routes[1].cost < routes[2].cost, #routes)
            assert(door_used(function(bot) return bot:follow(routes[1]) end) == 'near')
            assert(door_used(function(bot) return bot:follow(routes[2]) end) == 'far')
            -- The route is barred on the way.
            task(function() wait(0.5) grid.obstruct {{ pos = FAR, radius = 1 }} end)
            assert(door_used(function(bot) return bot:follow(routes[2]) end) == 'near')"
        ));
    }
}

#[test]
fn three_gaps_in_a_wall_are_three_routes_by_every_means() {
    let row = |y| format!("{0}{1}{0}\n", ".".repeat(19), if matches!(y % 10, 4 | 5) { ".." } else { "@@" });
    Project::drawn(&(0..30).map(row).collect::<String>()).check(
        "generator.run()
        for _, via in ipairs { 'waypoints', 'navmesh', 'grid', 'flow' } do
          assert(#waypoints.routes({ 4, 15, 0 }, { 35, 15, 0 }, { via = via, count = 4 }) == 3, via)
        end",
    );
}

#[test]
fn open_ground_has_one_route_and_a_bot_follows_a_loop_of_points() {
    yard(40.0).check(
        "generator.run()
        assert(#waypoints.routes({ 3, 0, 20 }, { 37, 0, 20 }) == 1)
        local none, reason = waypoints.routes({ 3, 0, 20 }, { 99, 0, 20 })
        assert(#none == 0 and reason:find('goal'))
        local bot = bots.spawn { 5, 0, 5 }
        assert(bot:follow { { 25, 0, 5 }, { 25, 0, 25 }, { 5, 0, 25 }, { 5, 0, 5 } } == 'arrived')
        assert(sim.time() > 16 and sim.time() < 18, sim.time())",
    );
}

#[test]
fn a_bot_follows_each_route_of_the_depot_by_its_own_links() {
    Project::depot().check(
        "local from, to = level.place('spawn_yard'), level.place('flag')
        local routes = waypoints.routes(from, to, { count = 4 })
        assert(#routes >= 2)
        for _, route in ipairs(routes) do
          local bot, started, passed = bots.spawn(from), sim.time(), 1
          local watch <close> = every(0.02, function()
            while route.points[passed] and bot:position():distance(route.points[passed]) < 1 do passed = passed + 1 end
          end)
          assert(bot:follow(route) == 'arrived' and passed > #route.points, passed)
          assert(sim.time() - started < 1.25 * route.cost)
          bot:remove()
        end",
    );
}
