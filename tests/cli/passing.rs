//! Bots that meet where there is no room to pass: in lanes and doors, on ladders and at leaps.

use crate::crowds::{MEANS, check, yard};
use crate::project::Project;

/// Two rooms, and between them a lane from x = 10 to 20 along z = 10.
fn lane(width: f64) -> Project {
    let [near, far] = [10.0 - width / 2.0, 10.0 + width / 2.0];
    yard(&[("wall", [10.0, 0.0, -1.0], [20.0, 3.0, near]), ("wall", [10.0, 0.0, far], [20.0, 3.0, 21.0])])
}

fn by_each_means(project: &Project, script: &str) {
    MEANS.into_iter().for_each(|via| _ = check(project, via, script));
}

/// `keep_apart(gap)` fails if two bots are ever nearer. `swap(n, options)` sends so many from each room to the other.
const SWAPPING: &str = "
    local function keep_apart(gap) every(0, function() assert(closest() > gap, closest()) end, { background = true }) end
    local function swap(each, options)
      local runners = {}
      for index = 0, each - 1 do
        local x, z = index // 5 * 1.6, 6.8 + index % 5 * 1.6
        for _, ends in ipairs({ { 7 - x, 28 - x }, { 23 + x, 2 + x } }) do
          local bot = bots.spawn({ ends[1], 0, z }, options and options(#runners))
          runners[#runners + 1] = arrives(bot, { ends[2], 0, z }, { via = via })
        end
      end
      together(table.unpack(runners))
    end";

#[test]
fn in_a_lane_for_one_a_side_backs_out_and_nobody_passes_through_another() {
    for (width, each, seconds) in [(0.75, 1, 14), (0.75, 4, 25), (0.9, 10, 45)] {
        let script =
            format!("{SWAPPING} keep_apart(0.25) swap({each}) assert(sim.time() < {seconds}, sim.time())");
        by_each_means(&lane(width), &script);
    }
}

#[test]
fn bots_of_mixed_sizes_speeds_and_weights_swap_rooms() {
    let options =
        "function(n) return { radius = 0.2 + n % 3 * 0.2, speed = 2 + n % 4, weight = 1 + n % 5 } end";
    for width in [0.9, 1.6] {
        by_each_means(&lane(width), &format!("{SWAPPING} swap(8, {options})"));
    }
}

#[test]
fn a_bot_is_let_out_of_a_dead_end_whichever_of_the_two_claims_first() {
    let project = Project::drawn("......@@@@@@ ............ ......@@@@@@");
    for [first, second] in [["inner", "outer"], ["outer", "inner"]] {
        let script = format!(
            "local at = {{ inner = {{ 11.5, 1.5, 0 }}, outer = {{ 8.5, 1.5, 0 }} }}
             local pair = {{}}
             for _, name in ipairs({{ '{first}', '{second}' }}) do pair[name] = bots.spawn(at[name], {{ radius = 1 }}) end
             every(0, function() assert(closest() > 1.2, closest()) end, {{ background = true }})
             together(arrives(pair.inner, {{ 1, 1.5, 0 }}, {{ via = via }}), arrives(pair.outer, at.inner, {{ via = via }}))
             assert(pair.outer:position():distance(at.inner) < 0.1)"
        );
        by_each_means(&project, &script);
    }
}

#[test]
fn squads_pass_a_door_that_is_just_wide_enough_for_one() {
    let project = yard(&[
        ("wall", [15.0, 0.0, -1.0], [15.3, 3.0, 9.6]),
        ("wall", [15.0, 0.0, 10.4], [15.3, 3.0, 21.0]),
    ]);
    let script = "for _, count in ipairs({ 2, 5, 30 }) do
          local squad, start = {}, sim.time()
          for index = 1, count do squad[index] = bots.spawn({ 12 - index // 6, 0, 7.5 + index % 6 }) end
          arrives(squad, { 25, 0, 10 }, { via = via }):join()
          assert(sim.time() - start < 5 + count, sim.time() - start)
          for _, bot in ipairs(squad) do assert(bot:position().x > 20) bot:remove() end
        end";
    by_each_means(&project, script);
}

#[test]
fn an_idle_bot_makes_way_in_a_lane_and_goes_back() {
    let script = "local guard, post = bots.spawn({ 14, 0, 10 }), vec(14, 0, 10)
        guard:face({ 0, 0, 10 })
        every(0, function() assert(closest() > 0.4 and guard:status() == 'idle') end, { background = true })
        arrives(bots.spawn({ 5, 0, 10 }), { 27, 0, 10 }, { via = via }):join()
        wait(5)
        assert(guard:position():distance(post) < 0.05 and guard:facing().x < -0.99, guard:explain())";
    by_each_means(&lane(0.8), script);
}

#[test]
fn a_bot_that_has_arrived_makes_way_for_a_squad_and_goes_back() {
    let script = "local guard = bots.spawn({ 24, 0, 10 })
        arrives(guard, { 19, 0, 10 }, { via = via }):join()
        local squad = {}
        for index = 1, 6 do squad[index] = bots.spawn({ 5, 0, 6 + index }) end
        arrives(squad, { 27, 0, 14 }, { via = via }):join()
        wait(5)
        assert(guard:position():distance({ 19, 0, 10 }) < 0.05 and guard:status() == 'arrived', guard:explain())";
    by_each_means(&lane(0.8), script);
}

#[test]
fn a_firm_bot_stays_in_its_door_and_others_take_the_next() {
    let wall = |from, to| ("wall", [15.0, 0.0, from], [15.3, 3.0, to]);
    let script = "local guard = bots.spawn({ 15.15, 0, 10 }, { gives_way = false })
        local post = guard:position()
        every(0, function() assert(closest() > 0.59 and guard:position() == post) end, { background = true })
        arrives(bots.spawn({ 5, 0, 10 }), { 25, 0, 10 }, { via = via }):join()";
    by_each_means(&yard(&[wall(-1.0, 9.5), wall(10.5, 17.0), wall(18.0, 21.0)]), script);
}

#[test]
fn two_streams_cross_on_a_plank_and_nobody_falls() {
    let project = Project::built(&[
        ("west", [0.0, -1.0, 0.0], [10.0, 0.0, 20.0]),
        ("plank", [10.0, -1.0, 9.7], [20.0, 0.0, 10.3]),
        ("east", [20.0, -1.0, 0.0], [30.0, 0.0, 20.0]),
    ]);
    by_each_means(
        &project,
        &format!("{SWAPPING} never('fallen', function(_, y) return y < -0.01 end) swap(10)"),
    );
}

#[test]
fn bots_take_turns_on_a_ladder_from_both_ends() {
    let parts = [
        ("Floor", [0.0, -1.0, 0.0], [16.0, 0.0, 8.0]),
        ("Roof", [8.0, 0.0, 0.0], [16.0, 6.0, 8.0]),
        ("Ladder", [7.8, 0.0, 3.6], [8.0, 6.0, 4.4]),
    ];
    let project = Project::built(&parts);
    project.configured("level.ladders = ['ladder']").run("generate LEVEL --from 1,0,1").exits(0);
    for via in ["waypoints", "navmesh"] {
        project.check(&format!(
            "local runners = {{}}
             for z = 2, 6 do
               for _, ends in ipairs({{ {{ vec(4, 0, z), vec(15, 6, z) }}, {{ vec(12, 6, z), vec(1, 0, z) }} }}) do
                 local bot = bots.spawn(ends[1])
                 runners[#runners + 1] = task(function() assert(bot:move_to(ends[2], {{ via = '{via}' }}) == 'arrived') end)
               end
             end
             every(0, function()
               for _, bot in ipairs(bots.all()) do
                 local height = bot:position().y
                 assert(height < 1 or height > 5 or #bot:nearby(0.9) == 0, 'two bodies meet on the ladder')
               end
             end, {{ background = true }})
             for _, runner in ipairs(runners) do runner:join() end"
        ));
    }
}

#[test]
fn bots_wait_at_a_teleporter_while_its_exit_is_jammed() {
    // The teleporter leads into a pit with room for 5 by 6 bodies, which only a ladder leads out of.
    let project = Project::built(&[
        ("Floor", [0.0, -1.0, 0.0], [30.0, 0.0, 12.0]),
        ("Plate", [12.0, 0.0, 5.0], [13.0, 0.05, 7.0]),
        ("Wall", [15.0, 0.0, 0.0], [17.0, 12.0, 12.0]),
        ("Wall", [17.0, 0.0, 0.0], [20.0, 12.0, 4.0]),
        ("Wall", [17.0, 0.0, 8.0], [20.0, 12.0, 12.0]),
        ("Roof", [20.0, 0.0, 0.0], [30.0, 6.0, 12.0]),
        ("Ladder", [19.8, 0.0, 5.6], [20.0, 6.0, 6.4]),
    ]);
    project.configured(
        "level.ladders = ['ladder']\n[fixtures.Plate]\nkind = 'teleporter'\ntravel = [5.5, 0, 0]",
    );
    let script = "local runners, most = {}, 0
        for index = 0, 79 do
          local bot = bots.spawn({ 1 + index // 10, 0, 1.5 + index % 10 })
          runners[#runners + 1] = task(function()
            arrives(bot, { 28, 6, 6 }, { via = via, within = 2 }):join()
            bot:remove()
          end)
        end
        every(0.25, function() most = math.max(most, #bots.near({ 18.5, 0, 6 }, 2.5)) end, { background = true })
        together(table.unpack(runners))
        assert(most <= 30, most)";
    check(&project, "navmesh", script);
}

/// Two floors with a gap of 3 between them, and a walk round by the far end if there is a `bridge`.
fn chasm(bridge: bool) -> Project {
    let parts = [
        ("west", [0.0, -1.0, 0.0], [10.0, 0.0, 30.0]),
        ("east", [13.0, -1.0, 0.0], [23.0, 0.0, 30.0]),
        ("bridge", [10.0, -1.0, 27.0], [13.0, 0.0, 30.0]),
    ];
    Project::built(&parts[..if bridge { 3 } else { 2 }])
}

#[test]
fn a_squad_jumps_a_gap_one_by_one() {
    let script = "local squad = {}
        for index = 0, 11 do squad[index + 1] = bots.spawn({ 4 + index % 4, 0, 2 + index // 4 }) end
        arrives(squad, { 18, 0, 3 }, { via = via }):join()";
    by_each_means(&chasm(false), script);
}

#[test]
fn in_a_crush_at_a_gap_nobody_is_left_behind_and_some_go_round() {
    let script = "local bridged = 0
        every(0.25, function() bridged = bridged + #bots.near({ 11.5, 0, 28.5 }, 2) end, { background = true })
        local runners = {}
        for index = 0, 159 do
          local x, z, is_west = 1 + index // 2 % 8, 1 + index // 16, index % 2 == 0
          local bot = bots.spawn({ is_west and x or 23 - x, 0, z })
          runners[#runners + 1] = task(function()
            for trip = 1, 3 do
              local goal = { is_west == (trip % 2 == 1) and 21 or 2, 0, 3 }
              arrives(bot, goal, { via = via, within = 4 }):join()
            end
            bot:remove()
          end)
        end
        together(table.unpack(runners))
        assert(bridged > 0)";
    for via in ["waypoints", "navmesh"] {
        check(&chasm(true), via, script);
    }
}

#[test]
fn on_a_large_level_a_group_sets_out_and_goes_round_a_firm_bot_without_the_whole_grid() {
    let project = Project::built(&[
        ("floor", [0.0, -1.0, 0.0], [900.0, 0.0, 60.0]),
        ("wall", [20.0, 0.0, -1.0], [21.0, 3.0, 29.5]),
        ("wall", [20.0, 0.0, 30.5], [21.0, 3.0, 33.0]),
        ("wall", [20.0, 0.0, 35.0], [21.0, 3.0, 61.0]),
    ]);
    let script = "bots.spawn({ 20.5, 0, 30 }, { gives_way = false })
        arrives({ bots.spawn({ 10, 0, 30 }), bots.spawn({ 8, 0, 30 }) }, { 890, 0, 30 }):join()";
    check(project.configured("[grid]\nmost_cells = 300000"), "", script);
}

#[test]
fn a_bot_takes_only_the_jumps_that_it_can_make_at_its_own_speed() {
    let script = "for _, speed in ipairs({ 1.4, 3, 3.5, 4, 4.5, 5, 10 }) do
          local bot = bots.spawn({ 5, 0, 3 }, { speed = speed })
          print(speed, bot:move_to({ 18, 0, 3 }, { via = via ~= 'waypoints' and via or nil }))
          bot:remove()
        end";
    for via in MEANS {
        let out = check(&chasm(true), via, script).out;
        assert_eq!(out.matches("arrived").count(), 7, "{via}: {out}");
        let outcome = check(&chasm(false), via, script);
        let outcome = outcome.says(&[
            "1.4\tno_route\tevery way there has a jump",
            "at a speed of 1.4",
            "5\tarrived",
            "10\tarrived",
        ]);
        assert!(!outcome.out.contains("died") && !outcome.out.contains("stuck"), "{}", outcome.out);
    }
}

#[test]
fn a_new_order_in_mid_air_waits_for_the_landing() {
    chasm(false).check(
        "local bot = bots.spawn({ 5, 0, 3 })
         bot:head_for({ 18, 0, 3 })
         repeat wait() until bot:position().y > 0.1
         assert(bot:move_to({ 2, 0, 20 }) == 'arrived')",
    );
}

#[test]
fn within_means_in_range_and_in_sight_for_each_of_a_group() {
    let script = "local group, goal = {}, vec(20, 0, 10)
        for index = 0, 11 do group[index + 1] = bots.spawn({ 6 - index // 4, 0, 8.5 + index % 4 }) end
        arrives(group, goal, { via = via, within = 8 }):join()
        wait(3)
        for _, bot in ipairs(group) do assert(bot:position():distance(goal) <= 8 and level.sees(bot, goal), bot:explain()) end";
    by_each_means(&yard(&[("cover", [17.7, 0.0, 5.0], [18.0, 4.0, 15.0])]), script);
}

#[test]
fn a_bot_that_is_built_on_does_not_leave_into_a_closed_yard() {
    for delay in [0, 3] {
        let script = format!(
            "local bot = bots.spawn({{ 12.4, 0, 10 }})
             for _, site in ipairs({{ {{ 17, 10, 2, 10 }}, {{ 14.5, 14, 3, 2 }}, {{ 14.5, 6, 3, 2 }}, {{ 10, 10, 6, 10 }} }}) do
               grid.obstruct({{ pos = {{ site[1], 0, site[2] }}, width = site[3], depth = site[4] }})
             end
             if {delay} > 0 then wait({delay}) end
             arrives(bot, {{ 25, 0, 2 }}, {{ via = via }}):join()"
        );
        by_each_means(&yard(&[]), &script);
    }
}

#[test]
fn a_bot_that_lands_on_an_obstruction_gets_down() {
    let script = "local bot = bots.spawn({ 4, 3.5, 10 })
        local trip = arrives(bot, { 25, 0, 10 }, { via = via })
        repeat wait() until bot:position().y < 3.2
        grid.obstruct({ pos = { 12, 0, bot:position().z }, width = 7, depth = 6, height = 2 })
        repeat wait() until bot:velocity().y == 0
        assert(math.abs(bot:position().y - 2) < 0.01, tostring(bot:position()))
        trip:join()";
    for via in ["navmesh", "grid", "flow"] {
        check(&yard(&[("deck", [0.0, 0.0, 0.0], [8.0, 3.5, 20.0])]), via, script);
    }
}

#[test]
fn a_route_keeps_off_a_waypoint_that_is_just_inside_an_obstruction() {
    let script = "local bot = bots.spawn({ 18.75665, 3.2, 4.801521 })
        grid.obstruct({ pos = { 18.04269, 3.2, 6.066345 }, width = 3.6, depth = 0.6, angle = 308 })
        grid.obstruct({ pos = { 18.21796, 3.2, 3.824776 }, width = 3.6, depth = 0.6, angle = 87 })
        arrives(bot, { 20.71985, 3.2, 7.660269 }, { via = 'waypoints' }):join()";
    check(&Project::depot(), "", script);
}
