//! Spots, fleeing, a bot's speed, stance and gaze, noise and memory.

use crate::costs::{two_doors, yard};
use crate::project::Project;

const CROUCHING: &str = "[classes.human]\ncrouch_height = 1.0\ncrouch_speed = 2.0";

/// A yard with a wall 3 high at x = 10, and a crate 1.2 high at x = 20.
fn cover() -> Project {
    let project = Project::built(&[
        ("floor", [0.0, -1.0, 0.0], [30.0, 0.0, 30.0]),
        ("wall", [10.0, 0.0, 5.0], [10.4, 3.0, 12.0]),
        ("crate", [20.0, 0.0, 20.0], [21.0, 1.2, 22.0]),
    ]);
    project.configured(CROUCHING);
    project
}

#[test]
fn spots_are_as_far_as_the_navmesh_says_and_come_nearest_first() {
    for project in [two_doors(), Project::depot()] {
        project.check(
            "for _ = 1, 4 do
              local from, last = level.random_point(), 0
              local spots = level.spots(from, { within = 18 })
              assert(#spots > 100)
              for _, spot in ipairs(spots) do
                assert(spot.distance >= last and spot.distance <= 18)
                last = spot.distance
                local route = assert(navmesh.path(from, spot))
                assert(spot.distance <= 1.03 * route.length + 0.5, string.format('%f: %s', spot.distance, route))
                -- Where there are ledges, the shortest way may leap where the cheapest does not.
                assert(#level.places() > 0 or spot.distance >= route.length - 0.05)
              end
            end",
        );
    }
}

#[test]
fn cover_is_hidden_from_every_threat_and_none_is_much_nearer() {
    cover().check(
        "local threats = { bots.spawn { 3, 0, 6 }, bots.spawn { 3, 0, 11 }, vec(1, 0, 8) }
        local bot = bots.spawn { 14, 0, 18 }
        local function is_hidden(pos)
          for _, threat in ipairs(threats) do
            if level.sees(threat, pos) then return false end
          end
          return true
        end
        local spots = level.spots(bot, { within = 15, hidden_from = threats })
        for _, spot in ipairs(spots) do assert(is_hidden(spot)) end
        for x = 0.5, 30, 0.5 do
          for z = 0.5, 30, 0.5 do
            local route = level.floor { x, 0.1, z } and is_hidden(vec(x, 0, z)) and navmesh.path(bot, { x, 0, z })
            assert(not route or route.length > spots[1].distance - 1.3)
          end
        end
        local first = level.spots(bot, { within = 15, hidden_from = threats, limit = 1 })
        assert(#first == 1 and first[1].pos == spots[1].pos)
        assert(bot:move_to(first[1]) == 'arrived' and not threats[1]:sees(bot) and not threats[2]:sees(bot))
        assert(#level.spots({ 25, 0, 28 }, { within = 3, hidden_from = threats }) == 0)",
    );
}

#[test]
fn low_cover_hides_only_a_bot_that_crouches() {
    cover().check(
        "local sniper, bot = bots.spawn { 28, 0, 21 }, bots.spawn { 18, 0, 25 }
        local query = { within = 6, hidden_from = { sniper }, sees = { sniper } }
        assert(#level.spots(bot, query) == 0)
        query.stance = 'crouch'
        assert(bot:move_to(level.spots(bot, query)[1]) == 'arrived' and sniper:sees(bot) and bot:sees(sniper))
        bot:set_stance('crouch')
        assert(not sniper:sees(bot) and not bot:sees(sniper) and not level.sees(sniper, bot))
        assert(#sniper:nearby(20, { visible = true }) == 0)
        bot.stance = 'stand'
        assert(sniper:sees(bot))",
    );
}

#[test]
fn a_score_orders_the_spots_and_may_drop_them() {
    two_doors().check(
        "local spots = level.spots({ 3, 0, 8 }, { within = 30, limit = 5, sees = { { 10, 0, 3 } }, score = function(pos)
          return pos.z < 4 and pos.x or nil
        end })
        assert(#spots == 5 and spots[1].score == spots[1].pos.x and spots[1].pos.x > 19 and spots[5].score <= spots[1].score)
        for _, spot in ipairs(spots) do assert(spot.pos.z < 4 and level.sees(spot, { 10, 0, 3 })) end",
    );
}

#[test]
fn spots_behind_a_door_are_only_for_those_whom_it_admits() {
    two_doors()
        .configured(
            "fixtures.A = { kind = 'door', box = [[9.8, 0, 2.2], [10.2, 3, 3.8]], teams = ['red'] }
            fixtures.B = { kind = 'door', box = [[9.8, 0, 12.2], [10.2, 3, 13.8]], teams = [] }",
        )
        .check(
            "local function furthest(team)
              return level.spots(bots.spawn({ 3, 0, 8 }, { team = team }), { within = 40, score = function(pos) return pos.x end })[1].pos.x
            end
            assert(furthest('red') > 19 and furthest('blue') < 10)",
        );
}

/// From the junction at (13, 7), the passage north is a long dead end, and the way east leads round a block.
const JUNCTION: &str = "
    @@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@
    @@@@@@@@@@@@...........................@
    @@@@@@@@@@@@...........................@
    @@@@@@@@@@@@..@@@@@@@@@@@@@@@@@@@@@@@@@@
    @@@@@@@@@@@@..@@@@@@@@@@@@@@@@@@@@@@@@@@
    @@@@@@@@@@@@..@@@@@@@@@@@@@@@@@@@@@@@@@@
    @............................@@@@@@@@@@@
    @............................@@@@@@@@@@@
    @@@@@@@@@@@@@@@..@@@@@@@@@@..@@@@@@@@@@@
    @@@@@@@@@@@@@@@..@@@@@@@@@@..@@@@@@@@@@@
    @@@@@@@@@@@@@@@..@@@@@@@@@@..@@@@@@@@@@@
    @@@@@@@@@@@@@@@..............@@@@@@@@@@@
    @@@@@@@@@@@@@@@..............@@@@@@@@@@@
    @@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@";

#[test]
fn a_bot_flees_to_a_loop_and_not_up_a_longer_dead_end() {
    Project::drawn(JUNCTION).check(
        "local bot, threat = bots.spawn { 12, 7, 0 }, bots.spawn { 5, 7, 0 }
        assert(bot:flee { threat } == 'arrived')
        assert(bot:position().y > 6 and bot:position().x > 24, bot:position())
        -- With no other way, a dead end will do.
        bot:warp { 16, 2, 0 }
        assert(bot:flee({ { 13, 4, 0 } }, { within = 25 }) == 'arrived' and bot:position().x > 36, bot:position())
        bot:warp { 12, 7, 0 }
        assert(bot:flee(threat, { beyond = 12 }) == 'arrived' and math.abs(bot:position():distance(threat) - 13) < 2, bot:position())",
    );
}

#[test]
fn a_bot_flees_neither_towards_a_threat_nor_onto_dear_ground() {
    yard(30.0).check(
        "local bot, threat = bots.spawn { 1, 0, 1 }, vec(4, 0, 4)
        assert(bot:flee { threat } == 'arrived' and threat:distance(bot) >= 4.2, bot:position())
        bot:warp { 15, 0, 15 }
        bot:flee { vec(10, 0, 15) }
        grid.paint { pos = bot:position(), radius = 4, cost = 20 }
        bot:warp { 15, 0, 15 }
        assert(bot:flee { vec(10, 0, 15) } == 'arrived' and grid.cost(bot) == 1 and bot:position():distance { 10, 0, 15 } > 15, bot:position())",
    );
}

#[test]
fn a_bot_flees_from_between_two_threats_past_neither() {
    yard(60.0).check(
        "local bot, threats = bots.spawn { 30, 0, 30 }, { vec(24, 0, 30), vec(36, 0, 32) }
        every(0.05, function() assert(math.min(threats[1]:distance(bot), threats[2]:distance(bot)) > 5.5) end, { background = true })
        assert(bot:flee(threats) == 'arrived' and threats[1]:distance(bot) > 16 and threats[2]:distance(bot) > 16)",
    );
}

#[test]
fn speed_and_stance_change_on_the_move_by_every_means() {
    yard(60.0).configured(CROUCHING).check(
        "generator.run()
        for _, via in ipairs { 'waypoints', 'navmesh', 'grid', 'flow' } do
          local bot = bots.spawn { 2, 0, 2 }
          bot:head_for({ 58, 0, 58 }, { via = via })
          local function goes_at(speed)
            wait(0.7)
            local from = bot:position()
            wait(1)
            assert(math.abs(from:distance(bot) - speed) < 0.05 * speed, via .. from:distance(bot))
          end
          goes_at(5)
          bot:set_speed(1) goes_at(1)
          bot.speed = 8 goes_at(8)
          bot:set_stance('crouch') goes_at(2)
          bot:set_speed(nil) bot:set_stance('stand') goes_at(5)
          assert(bot:status() == 'moving' and bot.speed == 5)
          bot:remove()
        end",
    );
}

#[test]
fn a_crouched_bot_stands_for_a_jump_and_one_that_is_slowed_in_the_air_lands() {
    Project::built(&[
        ("near", [0.0, -1.0, 0.0], [10.0, 0.0, 6.0]),
        ("far", [13.0, -1.0, 0.0], [23.0, 0.0, 6.0]),
    ])
    .configured(CROUCHING)
    .check(
        "local bot = bots.spawn { 2, 0, 3 }
        bot:set_stance('crouch')
        assert(bot:move_to { 21, 0, 3 } == 'arrived' and sim.time() > 7, sim.time())
        bot:set_stance('stand')
        task(function()
          repeat wait() until bot:position().y > 0.1
          bot:set_speed(0.5)
        end)
        assert(bot:move_to { 8, 0, 3 } == 'arrived')
        local status, reason = bot:move_to { 21, 0, 3 }
        assert(status == 'no_route' and reason:find('at a speed of 0.5'), reason)",
    );
}

#[test]
fn gaze_is_apart_from_motion_and_sight_follows_it() {
    yard(30.0).check(
        "local bot, other = bots.spawn { 5, 0, 15 }, bots.spawn { 2, 0, 15 }
        for _, via in ipairs { 'navmesh', 'flow' } do
          bot:warp { 5, 0, 15 }
          bot:look_at(other)
          bot:head_for({ 28, 0, 15 }, { via = via })
          wait(1)
          assert(bot:velocity().x > 4 and bot:facing().x < -0.99 and bot:sees(other, { fov = 30 }))
          bot:look_at(nil)
          wait(0.3)
          assert(bot:facing().x > 0.99 and not bot:sees(other, { fov = 180 }))
        end
        bot:stop()
        bot:look_at(other)
        other:move_to { 11, 0, 28 }
        assert(bot:sees(other, { fov = 2 }))
        other:remove()
        bot:move_to { 28, 0, 15 }
        assert(bot:facing().x > 0.99)",
    );
}

#[test]
fn assigning_to_a_bots_field_works_or_names_the_call() {
    yard(10.0).check(
        "local bot = bots.spawn({ 5, 0, 5 }, { team = 'red', name = 'ann' })
        bot.team, bot.weight, bot.gives_way, bot.mood = 'blue', 3, false, 'calm'
        assert(bots.all { team = 'blue' }[1] == bot and bot.team == 'blue' and bot.weight == 3 and bot.gives_way == false)
        for key, words in pairs { name = 'bots.spawn', radius = 'bots.spawn', id = 'bots.spawn', position = 'bot:warp', facing = 'bot:look_at',
          speed = 'bot:set_speed: argument `speed`', stance = 'bot:set_stance: argument `stance`' } do
          local ok, message = pcall(function() bot[key] = 'x' end)
          assert(not ok and message:find(words, 1, true) and message:find('^test.lua:6'), message)
        end
        assert(select(2, pcall(bot.set_stance, bot, 'crouch')):find('`crouch_height`'))
        local fields = {}
        for key in pairs(bot) do fields[#fields + 1] = key end
        table.sort(fields)
        assert(table.concat(fields, ' ') == 'class id memory mood name team' and bot.name == 'ann' and bot.mood == 'calm')",
    );
}

#[test]
fn sound_goes_round_a_wall_and_not_through_it_or_a_shut_door() {
    let script = "
        local behind, near, maker = bots.spawn { 11, 0, 6 }, bots.spawn { 5, 0, 6 }, bots.spawn { 9, 0, 6 }
        local heard = {}
        on('heard', function(bot, pos, source, distance)
          assert(pos == maker:position() and source == maker)
          heard[bot] = distance
        end)
        assert(#level.noise(maker, { range = 5 }) == 1 and heard[near] == 4 and not heard[behind] and not heard[maker])
        level.noise(maker:position(), { range = 7, source = maker })";
    two_doors().check(&format!("{script} assert(math.abs(heard[behind] - 6.1) < 0.2, heard[behind])"));
    two_doors()
        .configured("fixtures.Gate = { kind = 'door', box = [[9.8, 0, 2.2], [10.2, 3, 3.8]], teams = [] }")
        .check(&format!(
            "{script} assert(not heard[behind])
        level.fixture('Gate'):open()
        wait(3)
        assert(level.noise(maker, {{ range = 12 }})[2] == behind)"
        ));
}

#[test]
fn sound_reaches_a_ledge_round_a_corner_but_not_the_floor_above() {
    Project::built(&[
        ("floor", [0.0, -1.0, 0.0], [20.0, 0.0, 20.0]),
        ("wall", [8.0, 0.0, 0.0], [8.4, 8.0, 10.0]),
        ("ledge", [13.0, 0.0, 0.0], [15.0, 2.5, 8.0]),
        ("roof", [0.0, 8.0, 0.0], [20.0, 8.4, 20.0]),
    ])
    .check(
        "local on_ledge = bots.spawn { 13.5, 2.5, 7 }
        bots.spawn { 6, 8.4, 6 }
        local hearers = level.noise({ 6, 0, 6 }, { range = 14 })
        assert(#hearers == 1 and hearers[1] == on_ledge and #level.noise({ 6, 0, 6 }, { range = 9 }) == 0)",
    );
}

#[test]
fn a_bot_remembers_where_it_last_saw_another() {
    two_doors().check(
        "local guard, thief = bots.spawn { 3, 0, 8 }, bots.spawn { 6, 0, 3 }
        assert(guard:last_seen(thief) == nil)
        thief:head_for { 14, 0, 8 }
        local pos, time
        while guard:sees(thief) do
          pos, time = thief:position(), sim.time()
          wait(0.1)
        end
        wait(2)
        assert(not guard:sees(thief) and guard:last_seen(thief) == pos and select(2, guard:last_seen(thief)) == time and time > 0.5)
        assert(thief:last_seen(guard) == nil)",
    );
}

#[test]
fn a_wrong_argument_is_named_with_its_line() {
    yard(10.0).check(
        "local bot = bots.spawn { 5, 0, 5 }
        for words, misuse in pairs {
          ['level.spots: option `hidden_from` must be a list'] = function() level.spots(bot, { hidden_from = bot }) end,
          ['did you mean `within`'] = function() level.spots(bot, { whithin = 3 }) end,
          ['`score` gives must be a number'] = function() level.spots(bot, { score = tostring }) end,
          ['needs a `range`'] = function() level.noise(bot) end,
          ['bot:flee: argument `threats`'] = function() bot:flee() end,
          ['bot:flee: no layer of costs'] = function() bot:flee({ { 1, 0, 1 } }, { costs = { 'dangr' } }) end,
          ['bots.surround: option `within` must be left out'] = function() bots.surround({ bot }, bot, { within = 2 }) end,
          ['option `spacing` must be'] = function() bots.move_to({ bot }, bot, { formation = 'box', spacing = 1e300 }) end,
          ['bot:flee: option `within`'] = function() bot:flee({ bot }, { within = 'far' }) end,
          ['unknown option `timout`'] = function() bot:flee({ { 1, 0, 1 } }, { timout = 3 }) end,
          ['bot:last_seen: argument `other`'] = function() bot:last_seen('ann') end,
          ['bot:look_at: argument `target`'] = function() bot:look_at('door') end,
          ['bots.surround: argument `target`'] = function() bots.surround({ bot }) end,
          ['unknown option `formation`'] = function() bots.surround({ bot }, { 2, 0, 2 }, { formation = 'box' }) end,
          ['`formation` must be \"box\"'] = function() bots.move_to({ bot }, bot, { formation = 'blob' }) end,
          ['gives 0 slots for 1 bots'] = function() bots.move_to({ bot }, bot, { formation = function() return {} end }) end,
          ['`spacing` must be left out'] = function() bots.move_to({ bot }, bot, { spacing = 2 }) end,
          ['needs a `kind`'] = function() waypoints.connect(bot, bot) end,
          ['option `allow` must be'] = function() waypoints.define_kind('zip', { travel = print, allow = 'red' }) end,
          ['bot:glide: option `seconds`'] = function() bot:glide(bot, { seconds = -1 }) end,
        } do
          local ok, message = pcall(misuse)
          assert(not ok and message:find(words, 1, true) and message:find('^test.lua:%d+: '), message or words)
        end",
    );
}

#[test]
fn a_copy_of_each_bundled_script_works_as_a_module() {
    let project = yard(40.0);
    project.run("new .").exits(0);
    project.check(
        "local bot, other = bots.spawn { 20, 0, 20 }, bots.spawn { 17, 0, 20 }
        assert(require('tactics.flee')(bot, { other }) == 'arrived' and bot:position().x > 30)
        assert(bots.move_to({ bot, other }, { 20, 0, 20 }, { formation = require('tactics.formations').line }) == 'arrived')
        assert(require('tactics.surround')({ bot, other }, vec(10, 0, 10)) == 'arrived')
        local recall = require('tactics.memory')
        recall.note(bot, other)
        assert(recall.last_seen(bot, other) == other:position())",
    );
}

#[test]
fn the_manuals_examples_run() {
    let prelude =
        "local bot, flag = bots.spawn(level.place('spawn_yard'), { team = 'red' }), level.place('flag')
        local enemies, squad = { bots.spawn { 17, 0, 16 } }, { bot, bots.spawn(level.place('spawn_yard')) }";
    let blocks: Vec<_> = include_str!("../../docs/tactics.md").split("```lua").skip(1).collect();
    assert!(blocks.len() >= 7);
    for block in blocks {
        let source = block.split_once("```").unwrap().0;
        assert_eq!(Project::depot().check(&format!("{prelude}{source}")).err, "", "{source}");
    }
}
