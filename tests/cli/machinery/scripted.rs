//! Scripts that open, close and lock fixtures, and hear of them.

use super::{ENDS, FLOOR, GATE, SWITCH, SWITCH_KEYS, WALL, ferry, gated, hall};
use crate::project::Running;

#[test]
fn a_script_works_a_door_and_hears_of_each_change() {
    gated(&[SWITCH], SWITCH_KEYS).check(&format!(
        "{ENDS}local gate, heard = level.fixture('Gate'), {{}}
         on('fixture', function(it, state, bot) if it == gate then table.insert(heard, state) assert(not bot) end end)
         local shut = gate:position()
         assert(gate.kind == 'door' and gate:state() == 'closed' and not level.sees(start, goal))
         gate:open()
         wait(10)
         assert(gate:state() == 'open' and math.abs(gate:position().y - shut.y - 2.5) < 1e-9 and level.sees(start, goal))
         assert(not table.concat(navmesh.path(start, goal).kinds):find('button'))
         gate:close()
         wait(2)
         level.fixture('Switch'):press()
         wait(6)
         assert(table.concat(heard, ' ') == 'opening open closing closed opening open closing closed', table.concat(heard, ' '))
         local none, reason = level.fixture('Gat')
         assert(not none and reason:find('Gate'))"
    ));
}

#[test]
fn a_lock_changes_every_means_at_once() {
    let project = gated(&[], "teams = ['guards']");
    project.run("route LEVEL 2,0,4 27,0,4").exits(1).says(&["the door `Gate`, which is locked"]);
    project.run("route LEVEL 2,0,4 27,0,4 --team guards").exits(0);
    project.check(&format!(
        "{ENDS}generator.run({{ from = start }})
         local gate = level.fixture('Gate')
         for _, via in ipairs({{ 'waypoints', 'navmesh', 'grid', 'flow' }}) do
           gate:lock({{ 'guards' }})
           local thief, guard = bots.spawn({{ 14.2, 0, 4 }}, {{ team = 'thieves' }}), bots.spawn({{ 2, 0, 1 }}, {{ team = 'guards' }})
           local status, reason = thief:move_to(goal, {{ via = via }})
           wait(8)
           assert(status == 'no_route' and reason:find('`Gate`, which is locked') and gate:state() == 'closed', via .. tostring(reason))
           thief:remove()
           assert(guard:move_to(goal, {{ via = via }}) == 'arrived', via)
           guard:head_for(start, {{ via = via }})
           wait(0.5)
           gate:lock()
           assert(not waypoints.route(guard, start) and not navmesh.reaches(goal, start, {{ team = 'guards' }}))
           wait(0.1)
           assert(guard:status() == 'no_route', via)
           gate:unlock()
           assert(guard:move_to(start, {{ via = via }}) == 'arrived', via)
           guard:remove()
         end"
    ));
}

#[test]
fn a_bot_on_its_way_round_turns_to_a_door_that_is_opened() {
    let wall = [WALL[0], WALL[2], ("Wall", [5.0, 0.0, 5.0], [25.0, 9.0, 6.5])];
    let project = hall(&[&[FLOOR, GATE], &wall], "[fixtures.Gate]\nkind = 'door'\nopened_by = []");
    project.check(
        "local bot, widest = bots.spawn({ 13, 0, 4 }), 0
         bot:head_for({ 17, 0, 4 })
         wait(0.5)
         assert(bot:position().x < 12)
         level.fixture('Gate'):open()
         wait(3)
         assert(bot:status() == 'arrived')",
    );
}

#[test]
fn a_stopped_ferry_is_no_way_across() {
    ferry().check(&format!(
        "{ENDS}local ferry = level.fixture('Ferry')
         ferry:close()
         assert(select(2, navmesh.path(start, goal)):find('a script has stopped'))
         wait(30)
         assert(ferry:state() == 'closed' and ferry:position():distance(ferry.pos) == 0)
         ferry:open()
         assert(bots.spawn(start):move_to(goal) == 'arrived')"
    ));
}

#[test]
fn a_reload_undoes_the_old_scripts_locks() {
    let project = gated(&[], "");
    let mut prompt = Running::prompt(&project, "level.fixture('Gate'):lock()");
    let reaches = "(navmesh.reaches({ 2, 0, 4 }, { 27, 0, 4 }))";
    assert_eq!(prompt.ask(reaches), "false");
    project.save("main.lua", "print('no lock')");
    prompt.notes("reloaded", 1);
    assert_eq!(prompt.ask(reaches), "true");
}
