//! Bots on their way.

use crate::project::{Project, TWO_ROOMS};

#[test]
fn bots_get_between_all_places_of_the_depot() {
    Project::depot().check(
        "for _, from in ipairs(level.places()) do
           for _, to in ipairs(level.places()) do
             local bot, started = bots.spawn(from), sim.time()
             local status, reason = bot:move_to(to)
             assert(status == 'arrived' and bot:position():distance(to) < 0.01, from.name .. to.name .. tostring(reason))
             assert(sim.time() - started < 1.1 * waypoints.route(from, to).cost + 0.3, from.name .. to.name)
             bot:remove()
           end
         end",
    );
}

#[test]
fn it_arrives_exactly_once_however_near_the_goal() {
    Project::depot().check(
        "for _, offset in ipairs({ 0, 0.1, 0.29, 17 }) do
           local bot, goal, arrivals = bots.spawn({ 5, 0, 15 }), vec(5 + offset, 0, 15), 0
           local listener = on('arrived', function(who) arrivals = arrivals + (who == bot and 1 or 0) end)
           local started = sim.time()
           assert(bot:status() == 'idle' and bot:move_to(goal) == 'arrived' and sim.time() > started)
           wait(1)
           assert(bot:head_for(goal) == 'arrived')
           wait()
           assert(arrivals == 1 and bot:position():distance(goal) < 0.005 and bot:status() == 'arrived')
           listener:cancel()
           bot:remove()
         end",
    );
}

#[test]
fn a_bot_that_outruns_the_waypoints_never_doubles_back() {
    Project::drawn(&format!("{0} {0} {0}", ".".repeat(60))).check(
        "for id = 1, 59 do
           waypoints.add({ id, 1.5 + id % 2 * 0.2, 0 })
           assert(id == 1 or waypoints.link(id - 1, id))
         end
         local bot, last = bots.spawn({ 1, 1.5, 0 }, { speed = 400 }), 1
         bot:head_for(59, { cut = false })
         repeat
           wait()
           assert(bot:position().x >= last)
           last = bot:position().x
         until bot:status() ~= 'moving'
         assert(bot:status() == 'arrived' and math.abs(last - 59) < 0.01)",
    );
}

#[test]
fn it_faces_its_way_and_ends_where_it_is_told() {
    Project::depot().check(
        "local bot, goal = bots.spawn({ 5, 0, 15 }), vec(22, 0, 15)
         bot:head_for(goal)
         wait(1)
         assert(bot:facing():distance({ 1, 0, 0 }) < 0.01 and math.abs(bot:velocity():length() - 5) < 0.01)
         assert(bot:move_to(goal, { within = 3 }) == 'arrived' and math.abs(bot:position():distance(goal) - 3) < 0.2)
         assert(bot:move_to(goal, { to_goal = false }) == 'arrived')
         assert(bot:position():distance(waypoints.get(waypoints.nearest(goal))) < 0.01)",
    );
}

#[test]
fn a_forced_link_through_a_wall_is_given_up() {
    Project::drawn(TWO_ROOMS).check(
        "local a, b = waypoints.add({ 3.5, 0.5, 0 }), waypoints.add({ 5.5, 0.5, 0 })
         assert(waypoints.link(a, b, { force = true }))
         local bot, told = bots.spawn({ 0.5, 0.5, 0 }), nil
         on('stuck', function(_, reason) told = reason end)
         local status, reason = bot:move_to(b, { via = 'waypoints' })
         assert(status == 'stuck' and reason == 'at (4, 0.5, 0) a wall is in the way' and told == reason and sim.time() < 5, reason)

         waypoints.add({ 3.5, 4.5, 0 }) waypoints.add({ 5.5, 4.5, 0 })
         waypoints.process()
         assert(bot:move_to(b, { via = 'waypoints' }) == 'arrived', 'with another way, it takes that')",
    );
}

#[test]
fn it_plans_again_after_a_fall_a_warp_or_an_edit() {
    Project::depot().check(
        "local flag = level.place('flag')
         local bot = bots.spawn({ 15.5, 3.2, 12.5 })
         local beyond = waypoints.add({ 8, 3.2, 9 }, { link = true })
         waypoints.link(waypoints.add({ 12.5, 3.2, 12.8 }), beyond, { force = true })
         bot:warp({ 12.5, 3.2, 12.8 })
         local lowest = math.huge
         every(0.1, function() lowest = math.min(lowest, bot:position().y) end, { background = true })
         assert(bot:move_to(beyond) == 'arrived' and lowest < 0.01, 'it falls off the forced link, and goes round')

         task(function() wait(1) bot:warp(level.place('spawn_workshop')) end)
         assert(bot:move_to(flag) == 'arrived' and bot:position():distance(flag) < 0.01)
         task(function() wait(1) waypoints.clear() end)
         assert(bot:move_to(level.place('item_ammo'), { via = 'waypoints' }) == 'no_route')",
    );
}

#[test]
fn a_new_order_cancels_the_old_but_the_same_one_does_not() {
    Project::depot().check(
        "local bot, flag, result = bots.spawn(level.place('spawn_yard')), level.place('flag'), nil
         task(function() result = bot:move_to(flag) end)
         for _ = 1, 60 do bot:head_for(flag) wait() end
         assert(result == nil and bot:position():distance(level.place('spawn_yard')) > 4)
         bot:head_for(level.place('item_ammo'))
         wait()
         assert(result == 'cancelled' and bot:status() == 'moving')

         task(bot.move_to, bot, flag):cancel()
         assert(bot:status() == 'cancelled')
         wait(0.5)
         assert(bot:velocity() == vec(0, 0, 0))",
    );
}

#[test]
fn death_ends_an_order_and_a_removed_bot_says_so() {
    Project::depot().check(
        "local bot, deaths = bots.spawn(level.place('spawn_yard'), { name = 'guard', team = 'red' }), 0
         assert(bots.spawn(level.place('flag'), { name = 'guard' }) == bot and #bots.all() == 1 and bot.team == 'red')
         on('died', function() deaths = deaths + 1 end)
         task(function() wait(1) bot:kill() end)
         assert(bot:move_to(level.place('flag')) == 'died' and bot:move_to(level.place('flag')) == 'died' and deaths == 1)
         assert(bot:respawn() and bot:status() == 'idle' and bot:position() == level.place('spawn_yard').pos)
         task(function() wait(1) bot:remove() end)
         assert(bot:move_to(level.place('flag')) == 'cancelled')
         assert(select(2, pcall(bot.position, bot)):find('\"guard\" has been removed'))
         assert(select(2, pcall(bots.spawn, { 99, 0, 0 })):find('outside the level'))",
    );
}

#[test]
fn a_bot_follows_another_as_it_moves() {
    Project::depot().check(
        "local quarry = bots.spawn(level.place('spawn_workshop'), { speed = 3 })
         quarry:head_for(level.place('flag'))
         local hunter = bots.spawn(level.place('item_ammo'))
         assert(hunter:move_to(quarry) == 'arrived' and hunter:position():distance(quarry) < 0.8 and hunter:sees(quarry))",
    );
}

#[test]
fn with_no_waypoint_file_the_cause_is_stated() {
    Project::drawn(TWO_ROOMS)
        .check(
            "local bot = bots.spawn({ 0.5, 0.5, 0 })
             local status, reason = bot:move_to({ 8.5, 0.5, 0 }, { via = 'waypoints' })
             assert(status == 'no_route' and reason:find('graph is empty') and bot:explain():find('graph is empty'))
             assert(waypoints.explain({ 0.5, 0.5, 0 }, { 8.5, 0.5, 0 }):find('graph is empty'))",
        )
        .complains(&[&format!("there is no file waypoints{}level.toml", std::path::MAIN_SEPARATOR)]);
}
