//! The links that a script adds and travels itself.

use crate::project::{Project, Running};

/// Two platforms, with a gap from x = 10 to 20.
fn chasm() -> Project {
    Project::built(&[
        ("near", [0.0, -1.0, 0.0], [10.0, 0.0, 12.0]),
        ("far", [20.0, -1.0, 0.0], [30.0, 0.0, 12.0]),
    ])
}

const ZIP: &str = "
    local START, GOAL, FROM, TO = vec(2, 0, 2), vec(28, 0, 10), vec(9, 0, 6), vec(21, 0, 6)
    local function zip(bot, _, to) bot:glide(to, { seconds = 2, arc = 3 }) end
";

#[test]
fn every_means_takes_a_scripts_link_and_the_graph_does_not_hold_it() {
    chasm().check(&format!(
        "{ZIP}
        waypoints.define_kind('zip', {{ travel = zip, cost = 2 }})
        local link = waypoints.connect(FROM, TO, {{ kind = 'zip' }})
        for _, has_graph in ipairs {{ false, true }} do
          if has_graph then waypoints.add {{ 5, 0, 5 }} waypoints.add {{ 25, 0, 5 }} end
          for _, via in ipairs {{ false, 'navmesh', 'grid', 'flow' }} do
            local bot, top = bots.spawn(START), 0
            local watch <close> = every(0.02, function() top = math.max(top, bot:position().y) end)
            assert(bots.move_to({{ bot }}, GOAL, {{ via = via or nil }}) == 'arrived' and bot:move_to(START, {{ via = via or nil }}) == 'arrived', via)
            assert(math.abs(top - 3) < 0.05)
            bot:remove()
          end
        end
        local route = waypoints.route(START, GOAL)
        assert(table.concat(route.kinds, ' ') == 'walk zip walk' and math.abs(route.cost - 2 - 2 * START:distance(FROM) / 5) < 0.01)
        assert(bots.spawn(START):follow(route) == 'arrived' and navmesh.reaches(START, GOAL))
        assert(not navmesh.path(START, GOAL, {{ avoid = {{ 'zip' }} }}) and waypoints.count() == 2)
        assert(link:remove() and not link:remove() and not navmesh.path(START, GOAL))
        waypoints.connect(FROM, TO, {{ kind = 'zip', one_way = true }})
        assert(navmesh.path(START, GOAL) and not navmesh.path(GOAL, START))"
    ));
}

#[test]
fn routes_by_many_links_cost_what_dijkstras_search_gives() {
    crate::costs::yard(60.0).check(
        "math.randomseed(5)
        waypoints.define_kind('blink', { travel = print })
        local points, links = {}, {}
        for index = 1, 40 do points[index] = vec(1 + 58 * math.random(), 0, 1 + 58 * math.random()) end
        for index = 1, 29, 2 do
          links[index] = 3 * math.random()
          waypoints.connect(points[index], points[index + 1], { kind = 'blink', cost = links[index], one_way = true })
        end
        for source = 31, 40 do
          local best = {}
          for index, point in ipairs(points) do best[index] = point:distance(points[source]) / 5 end
          for _ = 1, 16 do
            for from, start in ipairs(points) do
              for to, point in ipairs(points) do
                best[to] = math.min(best[to], best[from] + start:distance(point) / 5, to == from + 1 and links[from] and best[from] + links[from] or math.huge)
              end
            end
          end
          for goal = 31, 40 do assert(math.abs(navmesh.path(points[source], points[goal]).cost - best[goal]) < 1e-3) end
        end",
    );
}

#[test]
fn a_reload_makes_no_twins_and_a_failed_one_keeps_the_old_links() {
    let project = chasm();
    let script = |cost: u32| {
        format!(
            "{ZIP} waypoints.define_kind('zip', {{ travel = zip, cost = {cost} }}) waypoints.connect(FROM, TO, {{ kind = 'zip' }})"
        )
    };
    let mut running = Running::prompt(&project, &script(1));
    let cost = "(navmesh.path({ 9, 0, 6 }, { 21, 0, 6 }) or {}).cost";
    project.save("main.lua", script(7));
    running.notes("reloaded main.lua", 1);
    assert_eq!(running.ask(cost), "7.0");
    project.save("main.lua", script(3) + " error('broken')");
    running.notes("not reloaded", 1);
    assert_eq!(running.ask(cost), "7.0");
    project.save("main.lua", "print('none')");
    running.notes("reloaded main.lua", 2);
    assert_eq!(running.ask(cost), "nil");
}

#[test]
fn a_kind_says_who_may_use_it() {
    chasm().check(&format!(
        "{ZIP}
        waypoints.define_kind('zip', {{ travel = zip, allow = function(bot) return bot.memory.has_hook end }})
        waypoints.connect(FROM, TO, {{ kind = 'zip' }})
        local bot = bots.spawn(START, {{ team = 'red' }})
        assert(bot:head_for(GOAL) == 'no_route' and not navmesh.path(bot, GOAL))
        bot.memory.has_hook = true
        task(function() wait(0.5) bot.memory.has_hook = false end)
        assert(bot:move_to(GOAL) == 'no_route' and bot:position().x < 10)
        bot.memory.has_hook = true
        assert(bot:move_to(GOAL) == 'arrived')
        waypoints.define_kind('zip', {{ travel = zip, allow = {{ 'blue' }} }})
        assert(navmesh.path(START, GOAL, {{ team = 'blue' }}) and not navmesh.path(START, GOAL))
        assert(bot:move_to(START) == 'no_route' and bot:move_to(START, {{ team = 'blue' }}) == 'arrived')"
    ));
}

#[test]
fn a_link_holds_as_many_as_its_capacity_and_the_rest_queue() {
    for options in ["{}", "{ radius = 0 }"] {
        chasm().check(&format!(
            "{ZIP}
            waypoints.define_kind('zip', {{ travel = zip }})
            waypoints.connect(FROM, TO, {{ kind = 'zip' }})
            for capacity = 1, 3 do
              local on_link, most, squad = 0, 0, {{}}
              waypoints.define_kind('zip', {{ capacity = capacity, travel = function(bot, from, to)
                on_link = on_link + 1
                most = math.max(most, on_link)
                wait(1)
                zip(bot, from, to)
                on_link = on_link - 1
              end }})
              for index = 1, 8 do squad[index] = bots.spawn(index <= 2 and FROM or START + vec(0, 0, index), {options}) end
              assert(bots.move_to(squad, GOAL) == 'arrived' and most == capacity, most)
              for _, bot in ipairs(squad) do bot:remove() end
            end"
        ));
    }
}

#[test]
fn travel_walks_waits_and_glides_within_the_order_that_began_it() {
    chasm().check(&format!(
        "{ZIP}
        local log = {{}}
        on('arrived', function() log[#log + 1] = 'event' end)
        waypoints.define_kind('zip', {{ travel = function(bot, from, to)
          log[#log + 1] = bot:move_to(from - vec(3, 0, 0))
          wait(0.5)
          log[#log + 1] = bot:head_for(from)
          repeat wait() until bot:status() ~= 'moving'
          log[#log + 1] = bot:move_to(to)
          log[#log + 1] = bot:glide(to)
        end }})
        waypoints.connect(FROM, TO, {{ kind = 'zip' }})
        local bot = bots.spawn(START)
        local watch <close> = every(0.02, function() assert(bot:status() == 'moving' or bot:position():distance(GOAL) < 0.1) end)
        assert(bot:move_to(GOAL) == 'arrived')
        assert(table.concat(log, ' ') == 'arrived moving no_route arrived event', table.concat(log, ' '))"
    ));
}

#[test]
fn a_new_order_waits_for_the_end_of_a_travel_or_a_glide() {
    chasm().check(&format!(
        "{ZIP}
        local ends = 0
        waypoints.define_kind('zip', {{ travel = function(bot, from, to)
          wait(1)
          assert(bot:move_to(from - vec(2, 0, 0)) == 'arrived' and bot:glide(to, {{ seconds = 2 }}) == 'arrived')
          ends = ends + 1
        end }})
        waypoints.connect(FROM, TO, {{ kind = 'zip', one_way = true }})
        local bot = bots.spawn(FROM)
        for round, delay in ipairs {{ 0.5, 1.3, 2.5 }} do
          bot:warp(FROM)
          local first
          task(function() first = bot:move_to(GOAL) end)
          wait(delay)
          assert(bot:move_to {{ 22, 0, 1 }} == 'arrived' and first == 'cancelled' and ends == round)
        end
        task(function() assert(bot:glide(START, {{ seconds = 2 }}) == 'cancelled') end)
        wait(1)
        assert(bot:move_to(FROM) == 'arrived')

        task(function() wait(2.5) bot:kill() end)
        assert(bot:move_to(GOAL) == 'died')
        wait(3)
        assert(ends == 3 and bot:respawn(START) and bot:move_to(GOAL) == 'arrived' and ends == 4)"
    ));
}

#[test]
fn a_link_whose_travel_gets_nowhere_is_given_up_for_the_long_way() {
    crate::costs::two_doors().check(
        "local tries = 0
        waypoints.define_kind('vault', { cost = 0.1, travel = function() tries = tries + 1 end })
        waypoints.connect({ 9, 0, 8 }, { 11, 0, 8 }, { kind = 'vault' })
        assert(bots.spawn { 5, 0, 8 }:move_to { 15, 0, 8 } == 'arrived' and tries == 2, tries)
        local link, reason = waypoints.connect({ 9, 0, 8 }, { 50, 0, 8 }, { kind = 'vault' })
        assert(not link and reason:find('50'), reason)",
    );
}

#[test]
fn a_link_on_a_followed_route_is_ridden_once_and_has_no_twin() {
    Project::drawn(&".......@@.......\n".repeat(8)).check(
        "local rides = 0
        waypoints.define_kind('zip', { travel = function(bot, _, to) rides = rides + 1 bot:glide(to) end })
        local function connect() return waypoints.connect({ 5, 4, 0 }, { 11, 4, 0 }, { kind = 'zip', keep = true }) end
        local first, second, bot = connect(), connect(), bots.spawn { 1, 1, 0 }
        assert(bot:follow(waypoints.routes(bot, { 14, 1, 0 })[1]) == 'arrived' and rides == 1, rides)
        local pair = { bots.spawn { 1, 3, 0 }, bots.spawn { 1, 5, 0 } }
        assert(bots.move_to(pair, { 14, 6, 0 }, { formation = 'line' }) == 'arrived' and rides == 3, rides)
        assert(not first:remove() and second:remove() and bot:move_to { 1, 1, 0 } == 'no_route')",
    );
}
