//! Zones: derived from a 3D level, or drawn for a room.

use crate::project::Project;

const STAIRS: &str = include_str!("../../maps/stairs.toml");

fn room(text: &str) -> Project {
    Project::with_level("room.toml", text)
}

fn zone(name: &str, [left, top, right, bottom]: [i32; 4]) -> String {
    format!(
        "[[zones]]\nname = '{name}'\noutline = [[{left}, {top}], [{right}, {top}], [{right}, {bottom}], [{left}, {bottom}]]\n"
    )
}

#[test]
fn stairs_under_a_walkway_join_it_only_at_the_landing() {
    let step = |index: u32| {
        let x = 4.0 + 0.5 * f64::from(index);
        ("Step", [x, 0.0, 4.0], [16.0, 0.2 * f64::from(index + 1), 6.0])
    };
    let fixed = [
        ("Floor", [0.0, -1.0, 0.0], [20.0, 0.0, 14.0]),
        ("Landing", [14.0, 3.8, 6.0], [16.0, 4.0, 11.0]),
        ("Gallery", [5.0, 3.8, 9.0], [14.0, 4.0, 11.0]),
        ("Walkway", [5.0, 3.8, 0.0], [7.0, 4.0, 9.0]),
    ];
    Project::built(&(0..20).map(step).chain(fixed).collect::<Vec<_>>()).check(
        "local below, above = level.floor({ 6, 1.5, 5 }), vec(6, 4, 5)
         local under = zones.at(below)
         assert(#under == 2 and under[1] ~= under[2] and zones.at(above)[1] == under[2])
         for _, find in ipairs({ grid.path, pov.path }) do
           local path = find(below, above)
           assert(path.length > 22 and path.length < 25.5, path.length)
           for index = 2, #path.points do assert(level.can_walk(path.points[index - 1], path.points[index]), tostring(path)) end
         end

         local bot, heard = bots.spawn(below), {}
         on('zone', function(who, entered, left) heard[#heard + 1] = { who, entered, left, who:position().y } end)
         assert(bot:zone() == under[1] and zones.pick(above, bot):distance(below) < 0.01)
         assert(bot:may_be_at({ 6.5, 0, 5 }) and not bot:may_be_at({ 6, 0, -3 }))
         assert(bot:move_to(above, { via = 'grid' }) == 'arrived' and bot:zone() == under[2])
         assert(#heard == 1 and heard[1][1] == bot and heard[1][2] == under[2] and heard[1][3] == under[1] and heard[1][4] > 3.9)
         assert(zones.pick(below, bot):distance(above) < 0.01 and not bot:may_be_at({ 9, 0, 5 }))
         bot:warp(below)
         wait()
         assert(bot:zone() == under[1] and #heard == 2)",
    );
}

#[test]
fn in_a_room_a_point_means_the_bots_own_zone() {
    room(STAIRS).check(
        "local stairs, walkway, crossing = zones.get('stairs'), zones.get('walkway'), vec(30, 19.5, 0)
         assert(#zones.all() == 2 and #zones.at(crossing) == 2 and #zones.at({ 13, 7, 0 }) == 2 and #zones.at({ 1, 1, 0 }) == 0)
         assert(select(2, zones.get('stair')):find('stairs') and level.place('balcony').zone == walkway)
         local low = bots.spawn({ pos = crossing, zone = stairs }, { radius = 1 })
         local high = bots.spawn({ pos = crossing, zone = 'walkway' }, { radius = 1 })
         assert(low:zone() == stairs and high:zone() == walkway and zones.pick(crossing, high).zone == walkway)
         assert(high:may_be_at({ 40, 19.5, 0 }) and not low:may_be_at({ 40, 19.5, 0 }) and not high:may_be_at({ 36, 25, 0 }))
         assert(not grid.passable({ pos = { 40, 19.5, 0 }, zone = stairs }) and not grid.passable({ 24, 34, 0 }))

         local exact = crossing:distance({ 18, 10, 0 }) + 7 + 7 + crossing:distance({ 11, 17, 0 })
         assert(math.abs(pov.path(low, high).length - exact) < 0.1 and grid.path(low, high).length < exact * 1.02)
         assert(high:move_to({ 26, 19.5, 0 }) == 'arrived' and sim.time() < 1, 'the one on the stairs is not in its way')
         assert(low:move_to(high) == 'arrived' and low:zone() == walkway and sim.time() > 8)

         local lamp = grid.obstruct({ pos = { pos = { 32, 20, 0 }, zone = stairs }, radius = 0.5 })
         assert(grid.path(high, lamp, { within = 7 }).length > 30 and lamp:remove())
         grid.obstruct({ pos = { pos = crossing, zone = stairs }, width = 20, depth = 1 })
         assert(not grid.path(high, level.place('door')) and grid.path(high, level.place('balcony')))
         high:kill() high:respawn()
         assert(high:zone() == walkway)",
    );
    room(STAIRS).run("route LEVEL door balcony").exits(0).says(&["into walkway"]);
}

#[test]
fn a_path_crosses_any_number_of_zones_at_the_best_points() {
    let strips: String =
        (0..5).map(|index| zone(&format!("z{index}"), [index * 10, 0, index * 10 + 12, 30])).collect();
    room(&strips).check(
        "local from, goal, heard = vec(1, 1, 0), vec(50, 29, 0), {}
         assert(#grid.path(from, goal).points == 2 and #pov.path(from, goal).points == 2)
         on('zone', function(_, entered) heard[#heard + 1] = entered.name end)
         assert(bots.spawn(from):move_to(goal) == 'arrived' and table.concat(heard, ' ') == 'z1 z2 z3 z4')",
    );
}

#[test]
fn a_declared_transition_takes_the_place_of_those_that_would_be_found() {
    let halves = zone("west", [0, 0, 10, 20]) + &zone("east", [10, 0, 20, 20]);
    let door =
        "[[transitions]]\nbetween = ['west', 'east']\noutline = [[9, 16], [11, 16], [11, 18], [9, 18]]";
    room(&(halves + door)).check(
        "local bot, goal = bots.spawn({ 5, 4, 0 }), vec(15, 4, 0)
         assert(pov.path(bot, goal).length > 25 and bot:move_to(goal) == 'arrived' and sim.time() > 5)",
    );
}

#[test]
fn a_bad_room_is_refused_with_its_place_and_cause() {
    let hall = zone("hall", [0, 0, 10, 10]);
    for (text, words) in [
        (
            "[[zones]]\nname = 'a'\noutline = [[0, 0], [9, 9], [9, 0], [0, 9]]".into(),
            "line 3: the outline of the zone `a` crosses itself",
        ),
        ("[[zones]]\nname = 'a'\noutline = [[0, 0], [9, 9]]".into(), "needs at least three corners"),
        (hall.clone() + &zone("attic", [20, 0, 30, 10]), "line 5: the zones `hall` and `attic` never meet"),
        (hall.clone() + &hall, "two zones are named `hall`"),
        (format!("cell = -1\n{hall}"), "line 1: `cell` must be"),
        (zone("a", [0, 0, 900_000, 900_000]), "set `cell` to at least"),
        (format!("{hall}[[transitions]]\nbetween = ['hall', 'hal']\noutline = []"), "no zone is named `hal`"),
        (format!("{hall}[[places]]\nname = 'x'\npos = [20, 1]\nzone = 'hall'"), "the place `x` is outside"),
        (format!("version = 2\n{hall}"), "version 1, not 2"),
        ("cell = 1".into(), "[[zones]]"),
    ] {
        room(&text).script("").exits(2).complains(&["room.toml", words]);
    }
    room(&hall)
        .script("bots.spawn({ pos = { 1, 1, 0 }, zone = 'hal' })")
        .exits(1)
        .complains(&["no zone is named `hal`"]);
}
