//! Groups that keep a shape, and that surround a target.

use crate::costs::yard;
use crate::project::Project;

/// `extent` gives a group's size along an axis, and its middle.
const ARMY: &str = "
    local function spawn(count, corner, options_of)
      local army = {}
      for index = 1, count do
        army[index] = bots.spawn(vec(corner) + vec((index - 1) % 4 * 1.9, 0, (index - 1) // 4 * 1.9), options_of and options_of(index))
      end
      return army
    end
    local function extent(army, axis)
      local low, high = math.huge, -math.huge
      for _, bot in ipairs(army) do low, high = math.min(low, bot:position()[axis]), math.max(high, bot:position()[axis]) end
      return high - low, (low + high) / 2
    end
    local function nearest_two(army)
      local least = math.huge
      for a = 1, #army do
        for b = 1, a - 1 do least = math.min(least, army[a]:position():distance(army[b])) end
      end
      return least
    end
";

#[test]
fn each_shape_is_kept_on_the_way_and_at_the_goal() {
    yard(70.0).check(&format!(
        "{ARMY}
        local function pair(_, spacing) return {{ {{ -2 * spacing, 0 }}, {{ x = 2 * spacing, y = 0 }} }} end
        for _, case in ipairs {{ {{ 'box', 9, 4, 4 }}, {{ 'line', 6, 0, 10 }}, {{ 'column', 6, 10, 0 }}, {{ 'wedge', 6, 4, 4 }}, {{ pair, 2, 0, 8 }} }} do
          local shape, count, depth, width = table.unpack(case)
          local army = spawn(count, {{ 8, 0, 34 }})
          local function is_in_shape(slack)
            return math.abs(extent(army, 'x') - depth) < slack and math.abs(extent(army, 'z') - width) < slack
          end
          local watch <close> = task(function()
            wait(5)
            for _ = 1, 20 do assert(is_in_shape(0.6), shape) wait(0.2) end
          end)
          assert(bots.move_to(army, {{ 60, 0, 35 }}, {{ formation = shape, spacing = 2 }}) == 'arrived')
          assert(is_in_shape(0.3) and not watch:active() and nearest_two(army) > 1.9, shape)
          assert(math.abs(select(2, extent(army, 'x')) - 60) < 0.8 and math.abs(select(2, extent(army, 'z')) - 35) < 0.3)
          for _, bot in ipairs(army) do bot:remove() end
        end"
    ));
}

#[test]
fn a_formation_keeps_the_pace_of_the_slowest_and_gives_the_others_their_speed_back() {
    yard(70.0).check(&format!(
        "{ARMY}
        local army = spawn(8, {{ 5, 0, 34 }}, function(index) return {{ speed = index == 3 and 2 or 6 }} end)
        task(function()
          wait(6)
          for _ = 1, 15 do assert(extent(army, 'x') < 0.8, extent(army, 'x')) wait(1) end
        end)
        assert(bots.move_to(army, {{ 60, 0, 35 }}, {{ formation = 'line' }}) == 'arrived')
        assert(sim.time() > 25 and sim.time() < 31, sim.time())
        army[1]:head_for {{ 5, 0, 5 }}
        wait(1)
        assert(army[1]:velocity():length() > 5.9)"
    ));
}

#[test]
fn a_formation_of_two_classes_narrows_for_a_gap_that_fits_both_and_forms_again() {
    Project::built(&[
        ("floor", [0.0, -1.0, 0.0], [80.0, 0.0, 40.0]),
        ("south", [28.0, 0.0, 0.0], [34.0, 4.0, 19.5]),
        ("middle", [28.0, 0.0, 20.5], [34.0, 4.0, 25.0]),
        ("north", [28.0, 0.0, 27.6], [34.0, 4.0, 40.0]),
    ])
    .configured("[classes.ogre]\nlike = 'human'\nwidth = 1.6\nspeed = 3.5")
    .check(&format!(
        "{ARMY}
        for _, shape in ipairs {{ 'box', 'line' }} do
          local army, started = spawn(12, {{ 5, 0, 18 }}, function(index) return {{ class = index % 6 == 0 and 'ogre' or 'human' }} end), sim.time()
          local depth, width = shape == 'box' and 4.4 or 0, shape == 'box' and 6.6 or 24.2
          local watch <close> = task(function()
            repeat wait(0.1) until select(2, extent(army, 'x')) > 62
            assert(math.abs(extent(army, 'x') - depth) < 0.25 * width and extent(army, 'z') > 0.9 * width, shape)
          end)
          local rule <close> = every(0.1, function()
            for _, bot in ipairs(army) do assert(math.abs(bot:position().x - 31) > 2 or bot:position().z > 24, 'it took the slit') end
          end)
          assert(bots.move_to(army, {{ 72, 0, 24 }}, {{ formation = shape, spacing = 2.2 }}) == 'arrived')
          assert(not watch:active() and nearest_two(army) > 2 and sim.time() - started < 42, sim.time() - started)
          for _, bot in ipairs(army) do bot:remove() end
        end"
    ));
}

#[test]
fn a_line_turns_a_corner_and_about_without_crossing_over() {
    Project::built(&[("floor", [0.0, -1.0, 0.0], [60.0, 0.0, 60.0]), ("block", [0.0, 0.0, 20.0], [40.0, 4.0, 60.0])]).check(&format!(
        "{ARMY}
        local army = {{}}
        for index = 1, 6 do army[index] = bots.spawn {{ 5, 0, 4 + 1.5 * index }} end
        every(0.1, function()
          local across = (army[6]:position() - army[1]:position()):normalized()
          for index = 2, 6 do
            local offset = army[index]:position() - army[index - 1]:position()
            assert(offset:dot(across) > 0.7 and offset:length() < 3.2, string.format('%d: %s at %s', index, offset, army[index]:position()))
          end
        end, {{ background = true }})
        assert(bots.move_to(army, {{ 50, 0, 52 }}, {{ formation = 'line', spacing = 1.5 }}) == 'arrived')
        assert(army[1]:position().x > army[6]:position().x + 6)
        assert(bots.move_to(army, {{ 50, 0, 25 }}, {{ formation = 'line', spacing = 1.5 }}) == 'arrived')
        assert(army[1]:position().x > army[6]:position().x + 6)"
    ));
}

#[test]
fn formations_cross_the_depot_and_fit_into_its_rooms() {
    Project::depot().check(&format!(
        "{ARMY}
        local army = {{}}
        for index = 1, 8 do army[index] = bots.spawn(level.spots(level.place('spawn_yard'))[3 * index]) end
        for round = 1, 16 do
          local goal = level.random_point()
          local status, reason = bots.move_to(army, goal, {{ formation = ({{ 'box', 'line', 'column', 'wedge' }})[round % 4 + 1], timeout = 60 }})
          assert(status == 'arrived', string.format('%d: %s', round, reason))
        end"
    ));
}

#[test]
fn a_formation_goes_round_dear_ground_and_on_without_its_fallen() {
    yard(70.0).check(&format!(
        "{ARMY}
        local army, mines = spawn(9, {{ 5, 0, 33 }}), costs.layer('mines')
        mines:add({{ 35, 0, 35 }}, {{ radius = 6, cost = 50 }})
        every(0.1, function()
          for _, bot in ipairs(army) do assert(mines:at(bot) == 1, bot:position()) end
          -- A game gives its order anew in each frame.
          if sim.time() < 2 then bots.head_for(army, {{ 62, 0, 35 }}, {{ formation = 'box', costs = {{ mines }} }}) end
        end, {{ background = true }})
        task(function() wait(3) army[5]:kill() end)
        local status, _, stragglers = bots.move_to(army, {{ 62, 0, 35 }}, {{ formation = 'box', costs = {{ mines }} }})
        assert(status == 'died' and #stragglers == 1 and stragglers[1] == army[5] and sim.time() < 16, sim.time())
        assert(bots.move_to({{ army[1] }}, {{ 99, 0, 99 }}, {{ formation = 'box' }}) == 'no_route')"
    ));
}

#[test]
fn a_formation_turns_aside_as_one_when_its_way_grows_dear_or_is_barred() {
    crate::costs::two_doors().check(&format!(
        "{ARMY}
        local mines, NEAR = costs.layer('mines'), vec(10, 0, 3)
        for index, change in ipairs {{
          function() return mines:add(NEAR, {{ radius = 1.5, cost = 100 }}) end,
          function() return grid.paint {{ pos = NEAR, radius = 1.5, cost = 100 }} end,
          function() return grid.obstruct {{ pos = NEAR, radius = 1 }} end,
        }} do
          local army, handle = spawn(4, {{ 1, 0, 2 }}, function() return {{ speed = 2 }} end)
          task(function() wait(0.3) handle = change() end)
          local rule <close> = every(0.1, function()
            for _, bot in ipairs(army) do assert(NEAR:distance(bot) > 1.5 and extent(army, 'x') + extent(army, 'z') < 9, index) end
          end)
          assert(bots.move_to(army, {{ 17, 0, 3 }}, {{ formation = 'box', costs = {{ mines }} }}) == 'arrived' and nearest_two(army) > 1)
          handle:remove()
          for _, bot in ipairs(army) do bot:remove() end
        end"
    ));
}

#[test]
fn no_place_round_a_target_is_on_ground_to_keep_off_or_beyond_the_floor() {
    yard(30.0).check(&format!(
        "{ARMY}
        local army, mines, post = spawn(8, {{ 1, 0, 1 }}), costs.layer('mines'), vec(18, 0, 15)
        mines:add({{ 12, 0, 15 }}, {{ radius = 1.5, cost = 1000 }})
        local options = {{ radius = 3, via = 'navmesh', costs = {{ mines }}, avoid = {{ waypoints.add(post) }} }}
        assert(bots.surround(army, {{ 15, 0, 15 }}, options) == 'arrived')
        for _, bot in ipairs(army) do assert(mines:at(bot) == 1 and post:distance(bot) > 1) end
        local status, _, stragglers = bots.surround(army, {{ 15, 0, 15 }}, {{ radius = 500 }})
        assert(status == 'no_route' and #stragglers == 8)"
    ));
}

#[test]
fn a_group_surrounds_a_bot_an_obstruction_and_a_building() {
    Project::built(&[("floor", [0.0, -1.0, 0.0], [60.0, 0.0, 60.0]), ("keep", [37.0, 0.0, 37.0], [43.0, 6.0, 43.0])]).check(&format!(
        "{ARMY}
        local army = spawn(14, {{ 3, 0, 3 }}, function(index) return {{ radius = index % 7 == 0 and 0.6 or 0.3 }} end)
        for _, case in ipairs {{
          {{ bots.spawn {{ 20, 0, 20 }}, 6 }},
          {{ grid.obstruct {{ pos = {{ 40, 0, 15 }}, width = 8, depth = 4 }}, 7.5 }},
          {{ vec(40, 0, 40), 7.5 }},
        }} do
          local center, angles = vec(case[1]), {{}}
          assert(bots.surround(army, case[1]) == 'arrived')
          for index, bot in ipairs(army) do
            local offset = bot:position() - center
            assert(offset:length() < case[2] and offset:length() > 1 and bot:facing():dot(offset:normalized()) < -0.95, offset)
            angles[index] = math.atan(offset.z, offset.x)
          end
          table.sort(angles)
          for index, angle in ipairs(angles) do assert((angles[index % #angles + 1] - angle) % (2 * math.pi) < 1.1, center) end
          assert(nearest_two(army) > 0.9)
        end"
    ));
}

#[test]
fn nobody_is_placed_behind_the_wall_that_a_target_stands_at() {
    crate::costs::two_doors().check(&format!(
        "{ARMY}
        local army = spawn(10, {{ 1, 0, 1 }})
        assert(bots.surround(army, vec(9, 0, 8)) == 'arrived' and nearest_two(army) > 0.7)
        for _, bot in ipairs(army) do assert(bot:position().x < 9.8 and bot:position():distance {{ 9, 0, 8 }} < 3) end"
    ));
}
