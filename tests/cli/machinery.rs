//! Doors, buttons, lifts, platforms and breakables that keys describe; and low ceilings and harm. `fixtures` has the rest.

mod entities;
mod formats;
mod reported;
mod scripted;

use crate::project::Project;

type Block = (&'static str, [f64; 3], [f64; 3]);

/// Every level here is a hall 30 long, from a start at its west end to a goal at its east end.
const SIDES: [Block; 2] =
    [("North", [0.0, -1.0, -1.0], [30.0, 9.0, 0.0]), ("South", [0.0, -1.0, 8.0], [30.0, 9.0, 9.0])];
const FLOOR: Block = ("Floor", [0.0, -1.0, 0.0], [30.0, 0.0, 8.0]);
/// A wall across the hall, with a doorway 2 wide.
const WALL: [Block; 3] = [
    ("Wall", [15.0, 0.0, 0.0], [15.4, 9.0, 3.0]),
    ("Wall", [15.0, 0.0, 5.0], [15.4, 9.0, 8.0]),
    ("Wall", [15.0, 2.5, 3.0], [15.4, 9.0, 5.0]),
];
const GATE: Block = ("Gate", [15.1, 0.0, 3.0], [15.3, 2.5, 5.0]);
const SWITCH: Block = ("Switch", [9.0, 1.0, 0.0], [9.4, 1.4, 0.1]);
const BANKS: [Block; 2] =
    [("Bank", [0.0, -1.0, 0.0], [9.0, 0.0, 8.0]), ("Bank", [21.0, -1.0, 0.0], [30.0, 0.0, 8.0])];
const TERRACE: Block = ("Terrace", [20.0, 0.0, 0.0], [30.0, 6.0, 8.0]);

const DOOR_KEYS: &str = "[fixtures.Gate]\nkind = 'door'\ntravel = [0, 2.5, 0]\nspeed = 2\nwait = 3\n";
const SWITCH_KEYS: &str = "opened_by = 'Switch'\n[fixtures.Switch]\nkind = 'button'\n";
const FERRY_KEYS: &str = "[fixtures.Ferry]\nkind = 'platform'\ntravel = [9, 0, 0]\nspeed = 2\nwait = 2\n";
const CROUCHES: &str = "[classes.human]\ncrouch_height = 1.0\ncrouch_speed = 2.0\n";
const ENDS: &str = "local start, goal = { 2, 0, 4 }, assert(level.floor({ 27, 6.5, 4 }))\n";

fn hall(blocks: &[&[Block]], config: &str) -> Project {
    let project = Project::built(&[&SIDES[..], &blocks.concat()].concat());
    project.configured(config);
    project
}

fn gated(more: &[Block], keys: &str) -> Project {
    hall(&[&[FLOOR, GATE], &WALL, more], &format!("{DOOR_KEYS}{keys}"))
}

const LIFT: Block = ("Lift", [17.0, 0.0, 2.5], [20.0, 0.2, 5.5]);
const LIFT_KEYS: &str = "[fixtures.Lift]\nkind = 'lift'\ntravel = [0, 5.8, 0]\n";

fn lift_and_door() -> Project {
    let landing = [
        ("Wall", [20.0, 6.0, 0.0], [20.3, 9.0, 3.0]),
        ("Wall", [20.0, 6.0, 5.0], [20.3, 9.0, 8.0]),
        ("Gate", [20.05, 6.0, 3.0], [20.25, 8.5, 5.0]),
    ];
    hall(&[&[FLOOR, TERRACE, LIFT], &landing], &format!("{LIFT_KEYS}{DOOR_KEYS}"))
}

fn ferry() -> Project {
    hall(&[&BANKS, &[("Ferry", [9.0, -0.3, 2.5], [12.0, 0.0, 5.5])]], FERRY_KEYS)
}

fn vent() -> Project {
    vent_with(&[], "")
}

fn vent_with(more: &[Block], keys: &str) -> Project {
    let blocks = [
        ("Block", [12.0, 0.0, 0.0], [18.0, 9.0, 1.0]),
        ("Block", [12.0, 0.0, 2.0], [14.5, 9.0, 8.0]),
        ("Block", [15.5, 0.0, 1.0], [18.0, 9.0, 6.0]),
        ("Block", [14.5, 0.0, 7.0], [18.0, 9.0, 8.0]),
        ("Roof", [12.0, 1.2, 0.0], [18.0, 9.0, 8.0]),
    ];
    hall(&[&[FLOOR], &blocks, more], &format!("{CROUCHES}{keys}"))
}

/// Each with the kind of link that the way needs, and whether the same way leads back.
fn a_level_of_each_kind() -> Vec<(&'static str, &'static str, bool, Project)> {
    let with_wall = |blocks: &[Block], config: &str| hall(&[&[FLOOR], &WALL, blocks], config);
    let leaves =
        [("Left", [15.1, 0.0, 3.0], [15.3, 2.5, 4.0]), ("Right", [15.1, 0.0, 4.0], [15.3, 2.5, 5.0])];
    let double = "[fixtures.Left]\nkind = 'door'\nturn = 90\nhinge = [15.2, 0, 3]\n\
                  [fixtures.Right]\nkind = 'door'\nturn = -90\nhinge = [15.2, 0, 5]\nopened_by = 'Left'";
    let relay = "opened_by = 'Relay'\n[fixtures.Relay]\nkind = 'button'\nopened_by = 'Switch'\ndelay = 2\nbox = [[0, -5, 0], [1, -4, 1]]\n\
                 [fixtures.Switch]\nkind = 'button'\npressed_by = 'touch'";
    let target = ("Switch", [14.9, 6.0, 3.5], [15.0, 7.0, 4.5]);
    let bobbing = ("Block", [17.0, 2.8, 2.5], [20.0, 3.0, 5.5]);
    let plate = ("Plate", [12.0, 0.0, 3.0], [14.0, 0.1, 5.0]);
    let raft = ("Ferry", [9.0, -0.3, 0.0], [12.0, 0.0, 3.0]);
    let bridge = ("Bridge", [-3.0, -0.3, 3.0], [9.0, 0.0, 5.0]);
    let whole_wall = ("Wall", [15.0, 0.0, 0.0], [15.4, 9.0, 8.0]);
    let pool = [("Bed", [9.0, -5.0, 0.0], [21.0, -4.0, 8.0]), ("Pool", [9.0, -4.0, 0.0], [21.0, -0.2, 8.0])];
    vec![
        ("sliding door", "door", true, gated(&[], "")),
        (
            "turning door",
            "door",
            true,
            with_wall(&[GATE], "[fixtures.Gate]\nkind = 'door'\nturn = 90\nhinge = [15.2, 0, 3]"),
        ),
        ("double door", "door", true, with_wall(&leaves, double)),
        ("switch", "button", false, gated(&[SWITCH], SWITCH_KEYS)),
        ("relay", "button", false, gated(&[SWITCH], relay)),
        ("target", "button", false, gated(&[target], &format!("{SWITCH_KEYS}pressed_by = 'shot'"))),
        ("breakable", "break", true, with_wall(&[GATE], "[fixtures.Gate]\nkind = 'breakable'")),
        ("lift", "lift", true, hall(&[&[FLOOR, TERRACE, LIFT]], LIFT_KEYS)),
        ("ferry", "platform", true, ferry()),
        (
            "train",
            "platform",
            true,
            hall(
                &[&BANKS, &[raft]],
                "[fixtures.Ferry]\nkind = 'platform'\npath = [[4, 0, 0], [4, 0, 5], [9, 0, 5]]\nwait = 1",
            ),
        ),
        (
            "bobbing block",
            "platform",
            true,
            hall(&[&[FLOOR, TERRACE, bobbing]], "[fixtures.Block]\nkind = 'platform'\nbob = [0, 2.9, 0]"),
        ),
        (
            "drawbridge",
            "door",
            false,
            hall(
                &[&BANKS, &[bridge, ("Switch", [6.0, 1.0, 0.0], [6.4, 1.4, 0.1])]],
                &format!(
                    "[fixtures.Bridge]\nkind = 'door'\ntravel = [12, 0, 0]\nspeed = 6\nwait = 6\n{SWITCH_KEYS}"
                ),
            ),
        ),
        (
            "pad",
            "pad",
            false,
            hall(&[&[FLOOR, TERRACE, plate]], "[fixtures.Plate]\nkind = 'pad'\ntarget = [23, 6, 4]"),
        ),
        (
            "teleporter",
            "teleport",
            false,
            hall(&[&[FLOOR, whole_wall, plate]], "[fixtures.Plate]\nkind = 'teleporter'\ntravel = [8, 0, 0]"),
        ),
        (
            "ladder",
            "ladder",
            true,
            hall(
                &[&[FLOOR, TERRACE, ("Rungs", [19.9, 0.0, 3.5], [20.0, 6.0, 4.5])]],
                "[fixtures.Rungs]\nkind = 'ladder'",
            ),
        ),
        ("water", "swim", true, hall(&[&BANKS, &pool], "[fixtures.Pool]\nkind = 'water'")),
        (
            "fire",
            "hurt",
            true,
            hall(
                &[&[FLOOR, ("Fire", [10.0, 0.0, 0.0], [20.0, 1.0, 8.0])]],
                "[fixtures.Fire]\nkind = 'hurt'\ndamage = 10",
            ),
        ),
        ("vent", "crouch", true, vent()),
        (
            "grate",
            "break",
            true,
            vent_with(
                &[("Grate", [12.0, 0.0, 1.0], [12.1, 1.2, 2.0])],
                "[fixtures.Grate]\nkind = 'breakable'",
            ),
        ),
        (
            "flap in a vent",
            "door",
            true,
            vent_with(&[("Flap", [14.5, 0.0, 4.0], [15.5, 1.2, 4.1])], "[fixtures.Flap]\nkind = 'door'"),
        ),
        ("target and relay", "button", false, gated(&[target], &relay.replace("touch", "shot"))),
        ("lift and door", "lift", true, lift_and_door()),
        (
            "raised bridge",
            "door",
            true,
            hall(
                &[
                    &BANKS,
                    &[
                        ("Bridge", [-3.0, -0.3, 3.0], [9.0, 0.02, 5.0]),
                        ("Switch", [6.0, 1.0, 0.0], [6.4, 1.4, 0.1]),
                        ("Switch 2", [23.0, 1.0, 0.0], [23.4, 1.4, 0.1]),
                    ],
                ],
                "[fixtures.Bridge]\nkind = 'door'\ntravel = [12, 0, 0]\nspeed = 6\nwait = 8\nopened_by = 'Switch*'\n[fixtures.'Switch*']\nkind = 'button'",
            ),
        ),
    ]
}

#[test]
fn each_kind_is_generated_checked_and_travelled_by_every_means() {
    let mut failures = Vec::new();
    for (name, kind, leads_back, project) in a_level_of_each_kind() {
        project.write(
            "ends.lua",
            format!("{ENDS}assert(generator.run({{ from = start }})) waypoints.add(goal) waypoints.save()"),
        );
        let generated = project.run("run LEVEL ends.lua");
        let travelled = project.script(&format!(
            "{ENDS}for _, find in ipairs({{ waypoints.route, navmesh.path }}) do
               assert(table.concat(assert(find(start, goal)).kinds, ' '):find('{kind}'), 'no {kind}')
               assert(not find(start, goal, {{ avoid = {{ '{kind}' }} }}), 'not avoided')
             end
             for _, via in ipairs({{ 'waypoints', 'navmesh', 'grid', 'flow' }}) do
               local bot = bots.spawn(start)
               local status, reason = bot:move_to(goal, {{ via = via, timeout = 40 }})
               assert(status == 'arrived', via .. ': ' .. tostring(reason))
               if {leads_back} then
                 status, reason = bot:move_to(start, {{ via = via, timeout = 40 }})
                 assert(status == 'arrived', via .. ', back: ' .. tostring(reason))
               end
               bot:remove()
             end
             local group = {{}}
             for row = 1, 4 do group[row] = bots.spawn({{ 2, 0, 1.5 * row }}) end
             local status, reason = bots.move_to(group, goal, {{ timeout = 90 }})
             assert(status == 'arrived', 'group: ' .. tostring(reason))
             print('the end')"
        ));
        let problems = project.run("check LEVEL --json").json()["problems"].clone();
        let has_fault = problems
            .as_array()
            .unwrap()
            .iter()
            .any(|it| it["kind"] == "fixture" || it["kind"] == "broken_link");
        if !travelled.out.contains("the end") || has_fault {
            failures.push(format!("{name}: {} {} {has_fault}", generated.err, travelled.err));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn a_route_goes_by_one_button_to_reach_another() {
    let inner = [
        ("Partition", [0.0, 0.0, 2.0], [5.0, 9.0, 2.4]),
        ("Hatch", [5.0, 0.0, 2.1], [7.0, 9.0, 2.3]),
        ("Partition", [7.0, 0.0, 2.0], [15.0, 9.0, 2.4]),
        ("Lever", [4.0, 1.0, 7.9], [4.4, 1.4, 8.0]),
        SWITCH,
    ];
    let keys = format!(
        "{SWITCH_KEYS}[fixtures.Hatch]\nkind = 'door'\nwait = 20\nopened_by = 'Lever'\n[fixtures.Lever]\nkind = 'button'"
    );
    let project = gated(&inner, &keys);
    project.configured(&format!("{}{keys}", DOOR_KEYS.replace("wait = 3", "wait = 8")));
    project.check(&format!(
        "{ENDS}local pressed = {{}}
         on('fixture', function(it, state, bot)
           if state == 'opening' and bot then table.insert(pressed, it.name) end
         end)
         assert(bots.spawn(start):move_to(goal) == 'arrived')
         assert(table.concat(pressed, ' ') == 'Hatch Lever Gate Switch', table.concat(pressed, ' '))"
    ));
    project.run("route LEVEL 2,0,4 27,0,4").exits(0).says(&[
        "by the button `Lever`",
        "by the door `Hatch`",
        "by the door `Gate`",
    ]);
}

#[test]
fn a_fixture_that_cannot_work_is_named_with_the_reason() {
    let far_switch = ("Switch", [20.0, 1.0, 0.0], [20.4, 1.4, 0.1]);
    let high_switch = ("Switch", [9.0, 7.0, 0.0], [9.4, 7.4, 0.1]);
    let hasty = |project: Project| {
        project.configured(&format!(
            "{}{SWITCH_KEYS}",
            DOOR_KEYS.replace("wait = 3", "wait = 0.5").replace("speed = 2", "speed = 20")
        ));
        project
    };
    let cases = [
        (gated(&[], "opened_by = 'Swich'"), "the door `Gate` is opened by `Swich`, which is not a button"),
        (
            gated(&[], "[fixtures.Portcullis]\nkind = 'door'"),
            "a fixture `Portcullis`, but nothing in the level has that name",
        ),
        (gated(&[], "turn = 90"), "has more than one of `travel`, `turn`"),
        (
            hall(&[&[FLOOR, GATE], &WALL], "[fixtures.Gate]\nkind = 'door'\nturn = 90"),
            "has a `turn` but no `hinge`",
        ),
        (
            hall(&[&[FLOOR, GATE], &WALL], "[fixtures.Gate]\nkind = 'door'\ntravel = [0, 1, 0]"),
            "lets no human through",
        ),
        (hall(&[&[FLOOR, GATE]], "[fixtures.Gate]\nkind = 'pad'"), "leads nowhere"),
        (
            hall(
                &[&BANKS, &[("Ferry", [9.0, -0.3, 2.5], [12.0, 0.0, 5.5])]],
                &FERRY_KEYS.replace("[9,", "[1,"),
            ),
            "takes no human from one floor",
        ),
        (
            gated(&[high_switch], SWITCH_KEYS),
            "the button `Switch` at (9.2, 7.2, 0.05) is out of a human's reach",
        ),
        (hasty(gated(&[SWITCH], "")), "does not wait: a body that works the button `Switch` gets there"),
    ];
    for (project, words) in cases {
        project
            .write("ends.lua", "waypoints.add({ 2, 0, 4 }) waypoints.save()")
            .run("run LEVEL ends.lua")
            .exits(0);
        project.run("check LEVEL").says(&[words]);
    }
    let one_way = gated(&[far_switch], SWITCH_KEYS);
    one_way
        .run("route LEVEL 2,0,4 27,0,4")
        .exits(1)
        .says(&["needs the button `Switch`, and no way leads to that"]);
    one_way.run("route LEVEL 27,0,4 2,0,4").exits(0);
    gated(&[], "wate = 3")
        .run("route LEVEL 2,0,4 27,0,4")
        .exits(2)
        .complains(&["waypost.toml: line 6", "wate"]);
}

#[test]
fn a_bot_that_is_stopped_in_a_fixture_goes_on_from_there() {
    let lift = hall(&[&[FLOOR, TERRACE, LIFT]], LIFT_KEYS);
    let stops = [
        (gated(&[], ""), "x > 15.1"),
        (gated(&[SWITCH], SWITCH_KEYS), "x > 15.1"),
        (ferry(), "x > 15"),
        (ferry(), "x > 20.8"),
        (lift, "y > 3"),
        (vent(), "z > 4 and pos.x > 14"),
    ];
    for (project, condition) in stops {
        for via in ["navmesh", "grid"] {
            project.check(&format!(
                "{ENDS}local bot = bots.spawn(start)
                 bot:head_for(goal)
                 repeat wait() local pos = bot:position() until pos.{condition}
                 bot:stop()
                 wait(21)
                 local status, reason = bot:move_to(goal, {{ via = '{via}' }})
                 assert(status == 'arrived', reason)"
            ));
        }
    }
}

#[test]
fn a_bot_under_a_lift_walks_out_or_ends_on_top_of_it() {
    for seconds in [0, 20] {
        hall(&[&[FLOOR, TERRACE, LIFT]], LIFT_KEYS).check(&format!(
            "{ENDS}level.fixture('Lift'):press() wait(2)
             local bot = bots.spawn({{ 16, 0, 4 }})
             bot:launch({{ 4, 3, 0 }})
             wait(1 + {seconds})
             assert(bot:position().x > 17.3 and bot:position().y < 0.3, tostring(bot:position()))
             local status, reason = bot:move_to(goal)
             assert(status == 'arrived', reason)"
        ));
    }
}

#[test]
fn a_lock_on_a_lift_or_on_its_door_closes_the_way() {
    for name in ["Lift", "Gate"] {
        lift_and_door().check(&format!(
            "{ENDS}generator.run({{ from = start }}) level.fixture('{name}'):lock()
             for _, via in ipairs({{ 'waypoints', 'navmesh' }}) do
               local _, reason = bots.spawn(start):move_to(goal, {{ via = via }})
               assert(reason:find('`{name}`, which is locked'), reason)
             end"
        ));
    }
}

#[test]
fn a_slow_lift_is_waited_for() {
    hall(&[&[FLOOR, TERRACE, LIFT]], &format!("{LIFT_KEYS}speed = 0.04")).check(&format!(
        "{ENDS}level.fixture('Lift'):press() wait(100) assert(bots.spawn(start):move_to(goal) == 'arrived')"
    ));
}

#[test]
fn a_run_ends_with_a_bot_idle_by_a_door_or_on_a_ferry() {
    let by_door = "bots.spawn({ 14, 0, 4 }) wait(1)";
    let aboard = "local bot = bots.spawn({ 2, 0, 4 }) bot:head_for({ 27, 0, 4 }) repeat wait() until bot:position().x > 15 bot:stop()";
    let restless = ferry();
    restless.configured(&FERRY_KEYS.replace("wait = 2", "wait = 0.5"));
    for (project, script) in [(gated(&[], ""), by_door), (ferry(), aboard), (restless, aboard)] {
        let script =
            format!("{script} on('fixture', function() assert(sim.time() < 30, 'still running') end)");
        project.write("idle.lua", script).run("run LEVEL idle.lua").exits(0);
    }
}

#[test]
fn riders_share_a_ferry_without_standing_in_each_other() {
    ferry().check(&format!(
        "{ENDS}local group, most, nearest = {{}}, 0, math.huge
         for row = 1, 4 do group[row] = bots.spawn({{ 2, 0, 1.5 * row }}) end
         local watch = every(0.1, function()
           local aboard = {{}}
           for _, bot in ipairs(group) do
             if math.abs(bot:position().x - 16) < 2 then table.insert(aboard, bot:position()) end
           end
           most = math.max(most, #aboard)
           for a = 2, #aboard do for b = 1, a - 1 do nearest = math.min(nearest, aboard[a]:distance(aboard[b])) end end
         end)
         assert(bots.move_to(group, goal) == 'arrived')
         watch:cancel()
         assert(most >= 3 and nearest >= 0.6, most .. ' rode at once, ' .. nearest .. ' apart')"
    ));
}

#[test]
fn routes_keep_out_of_a_rotor_and_its_touch_kills() {
    let project = hall(
        &[&[FLOOR, ("Blade", [12.5, 0.5, 2.9], [17.5, 1.0, 3.1])]],
        "[fixtures.Blade]\nkind = 'rotor'\nspeed = 90",
    );
    project.check(&format!(
        "{ENDS}local bot = bots.spawn(start)
         assert(bot:move_to(goal) == 'arrived' and navmesh.path(start, goal).length > 25.2)
         bot:warp({{ 15, 0, 1.5 }})
         wait(3)
         assert(bot:status() == 'died')"
    ));
}

#[test]
fn harm_is_a_cost_until_it_kills() {
    let fire = |depth: f64, damage: u32| {
        hall(
            &[&[FLOOR, ("Fire", [10.0, 0.0, 0.0], [20.0, 3.0, depth])]],
            &format!("[fixtures.Fire]\nkind = 'hurt'\ndamage = {damage}"),
        )
    };
    let kinds = |project: Project| project.run("route LEVEL 2,0,4 27,0,4 --json").json()["kinds"].to_string();
    assert!(kinds(fire(8.0, 30)).contains("hurt"));
    assert!(!kinds(fire(6.0, 1)).contains("hurt"));
    fire(8.0, 40).run("route LEVEL 2,0,4 27,0,4").exits(1);
    fire(8.0, 30).check("local bot = bots.spawn({ 11, 0, 4 }) wait(2.5) assert(bot:status() == 'idle') wait(1) assert(bot:status() == 'died')");

    let cliff = |damage: u32| {
        let config = format!(
            "[classes.human]\nmax_drop = 100\nfall_damage = [{{ speed = 5, damage = 0 }}, {{ speed = 10, damage = {damage} }}]"
        );
        hall(&[&[FLOOR, TERRACE]], &config).run("route LEVEL 27,6,4 2,0,4 --json").json()["cost"].as_f64()
    };
    assert!((cliff(50).unwrap() - cliff(0).unwrap() - 5.0).abs() < 0.3);
    assert_eq!(cliff(100), None);
}

#[test]
fn only_a_class_that_crouches_gets_into_a_vent() {
    let project = vent();
    project.check(&format!(
        "{ENDS}local bot = bots.spawn(start)
         assert(bot:move_to({{ 15, 0, 4 }}) == 'arrived' and bot:position():distance({{ 15, 0, 4 }}) < 0.1)
         local began = sim.time()
         assert(bot:move_to({{ 15, 0, 6 }}) == 'arrived' and sim.time() - began > 0.95)"
    ));
    project.configured("[classes.human]\ncrouch_height = 1.3").run("route LEVEL 2,0,4 27,0,4").exits(1);
    project.configured("").run("route LEVEL 2,0,4 27,0,4").exits(1);
}

#[test]
fn crouching_in_the_air_reaches_a_higher_ledge_and_a_raised_vent() {
    let ledge = hall(&[&[FLOOR, ("Ledge", [20.0, 0.0, 0.0], [30.0, 1.3, 8.0])]], CROUCHES);
    ledge.run("route LEVEL 2,0,4 27,1.3,4").exits(1);
    let duct = [("Sill", [14.0, 0.0, 0.0], [18.0, 1.3, 8.0]), ("Roof", [14.0, 2.6, 0.0], [18.0, 9.0, 8.0])];
    for project in [ledge, hall(&[&[FLOOR], &duct], "")] {
        project.configured(&format!("{CROUCHES}crouch_lift = 0.6"));
        project.check(&format!("{ENDS}assert(generator.run({{ from = start }})) waypoints.save()"));
        assert!(project.read("waypoints/level.toml").contains("crouch = true"));
        project.check(&format!(
            "{ENDS}assert(bots.spawn(start):move_to(goal, {{ via = 'waypoints' }}) == 'arrived')"
        ));
    }
}

#[test]
fn a_walk_through_a_gate_and_a_vent_is_recorded() {
    let walks: [(_, &[[f64; 3]]); 2] = [
        (
            gated(&[SWITCH], SWITCH_KEYS),
            &[[2.0, 0.0, 4.0], [9.0, 0.0, 1.0], [13.0, 0.0, 4.0], [27.0, 0.0, 4.0]],
        ),
        (
            vent(),
            &[
                [2.0, 0.0, 4.0],
                [10.0, 0.0, 1.5],
                [15.0, 0.0, 1.5],
                [15.0, 0.0, 6.5],
                [20.0, 0.0, 6.5],
                [27.0, 0.0, 4.0],
            ],
        ),
    ];
    for (project, corners) in walks {
        project
            .write("a.walk", crate::project::walk_through(corners))
            .run("record LEVEL --walk a.walk")
            .exits(0);
        project.check(&format!(
            "{ENDS}assert(bots.spawn(start):move_to(goal, {{ via = 'waypoints' }}) == 'arrived')"
        ));
    }
}

#[test]
fn a_ferry_goes_through_its_states_in_turn() {
    let project = Project::with_level("harbour.gltf", include_bytes!("../../maps/harbour.gltf"));
    project.configured(include_str!("../../config/harbour.toml")).check(
        "local states = {}
         on('fixture', function(_, state) table.insert(states, state) end)
         wait(27)
         assert(table.concat(states, ' ') == ('opening open closing closed'):rep(2, ' '), table.concat(states, ' '))",
    );
}
