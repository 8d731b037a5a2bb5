//! Jump pads, teleporters, ladders, water, lifts and doors; and kinds of link that a script adds.

use crate::bsp::{Brush, LAVA, SOLID, WATER, bsp};
use crate::project::{Project, Running};

const FLOOR: Brush = (SOLID, [0.0, 0.0, -16.0], [1000.0, 400.0, 0.0]);
/// Too high to jump onto.
pub const TERRACE: Brush = (SOLID, [600.0, 0.0, 0.0], [1000.0, 400.0, 256.0]);
const WALL: Brush = (SOLID, [480.0, -50.0, 0.0], [520.0, 450.0, 900.0]);
const PLATE: Brush = (SOLID, [368.0, 168.0, 0.0], [432.0, 232.0, 8.0]);

/// The `fixture` is the second model, whose entity has these `keys`.
fn level(world: &[Brush], fixture: &[Brush], keys: &str, others: &str) -> Project {
    let goal_height = if world.contains(&TERRACE) { 272 } else { 16 };
    let entities = format!(
        r#"{{ "classname" "info_player_deathmatch" "origin" "100 200 32" }}
           {{ "classname" "item_armor" "targetname" "prize" "origin" "900 200 {goal_height}" }}
           {{ "model" "*1" {keys} }} {others}"#
    );
    Project::with_level("level.bsp", bsp(&[world, fixture], &[], &entities))
}

fn target(origin: &str) -> String {
    format!(r#"{{ "classname" "target_position" "targetname" "t" "origin" "{origin}" }}"#)
}

pub fn pad(origin: &str, more: &[Brush]) -> Project {
    level(
        &[&[FLOOR, TERRACE], more].concat(),
        &[PLATE],
        r#""classname" "trigger_push" "target" "t""#,
        &target(origin),
    )
}

pub fn teleporter(origin: &str, barrier: Brush) -> Project {
    let gate = (SOLID, [440.0, 168.0, 0.0], [472.0, 232.0, 96.0]);
    level(&[FLOOR, barrier], &[gate], r#""classname" "trigger_teleport" "target" "t""#, &target(origin))
}

fn ladder() -> Project {
    let project = level(
        &[FLOOR, TERRACE],
        &[(SOLID, [584.0, 176.0, 0.0], [600.0, 224.0, 256.0])],
        r#""classname" "func_ladder""#,
        "",
    );
    // Quake 3 has no ladders.
    project.configured("[classes.quake3]\nladder_speed = 200");
    project
}

fn lift() -> Project {
    level(
        &[FLOOR, TERRACE],
        &[(SOLID, [472.0, 136.0, 0.0], [600.0, 264.0, 256.0])],
        r#""classname" "func_plat" "speed" "120""#,
        "",
    )
}

fn door() -> Project {
    let posts = [
        (SOLID, WALL.1, [520.0, 150.0, 900.0]),
        (SOLID, [480.0, 250.0, 0.0], WALL.2),
        (SOLID, [480.0, 150.0, 110.0], [520.0, 250.0, 900.0]),
    ];
    let leaf = (SOLID, [492.0, 150.0, 0.0], [508.0, 250.0, 110.0]);
    level(
        &[&[FLOOR], &posts[..]].concat(),
        &[leaf],
        r#""classname" "func_door" "angle" "-1" "speed" "60""#,
        "",
    )
}

/// A wall dips into a pool that is too wide to jump.
fn pool() -> Project {
    let world = [
        (SOLID, [0.0, 0.0, -300.0], [200.0, 400.0, 0.0]),
        (SOLID, [800.0, 0.0, -300.0], [1000.0, 400.0, 0.0]),
        (SOLID, [0.0, 0.0, -316.0], [1000.0, 400.0, -300.0]),
        (WATER, [200.0, 0.0, -300.0], [800.0, 400.0, -12.0]),
        (SOLID, [480.0, -50.0, -150.0], WALL.2),
    ];
    level(&world, &[PLATE], r#""classname" "trigger_multiple""#, "")
}

/// Sends a bot from the spawn to the prize, by a route with a link of this kind.
fn journey(kind: &str) -> String {
    format!(
        "local bot, prize = bots.spawn(level.places('spawn')[1]), level.place('prize')
         assert(table.concat(assert(waypoints.route(bot, prize)).kinds, ' '):find('{kind}'))
         assert(not waypoints.route(bot, prize, {{ avoid = {{ '{kind}' }} }}))
         local status, reason = bot:move_to(prize)
         assert(status == 'arrived' and bot:position():distance(prize) < 5 and sim.time() < 15, reason)"
    )
}

fn a_level_of_each_kind() -> [(&'static str, Project); 6] {
    [
        ("pad", pad("640 200 400", &[])),
        ("teleport", teleporter("700 200 32", WALL)),
        ("ladder", ladder()),
        ("lift", lift()),
        ("door", door()),
        ("swim", pool()),
    ]
}

#[test]
fn each_kind_is_generated_saved_checked_and_travelled() {
    for (kind, project) in a_level_of_each_kind() {
        for class in ["quake3", "nexuiz"] {
            std::fs::remove_file(project.path("waypoints/level.toml")).ok();
            project
                .run(&format!("generate LEVEL --class {class} --waypoints waypoints/level.toml"))
                .exits(0)
                .says(&[kind]);
            let found = project.run("check LEVEL --json").exits(0).json();
            assert!(
                found["trips"]["arrived"] == 200 && found["places"]["reached"] == 2,
                "{kind} {class}: {found}"
            );
            let saved = project.read("waypoints/level.toml");
            assert_eq!(project.check(&(journey(kind) + " waypoints.save()")).err, "");
            assert_eq!(project.read("waypoints/level.toml"), saved);
        }
    }
}

#[test]
fn an_obstruction_on_a_teleporters_exit_closes_it_and_traps_nobody() {
    let project = teleporter("700 200 32", WALL);
    project.run("generate LEVEL --class quake3").exits(0);
    project.check(
        "local spawn, prize = level.places('spawn')[1], level.place('prize')
         local bot = bots.spawn(spawn)
         bot:head_for(prize)
         while bot:position().x < 415 do wait(0) end
         grid.obstruct({ pos = { 700, 200, 0 }, width = 70, depth = 160 })
         wait(10)
         assert(bot:status() == 'arrived', bot:explain())
         for _, via in ipairs({ 'waypoints', 'navmesh' }) do
           assert(bots.spawn(spawn):move_to(prize, { via = via }) == 'no_route', via)
         end",
    );
}

#[test]
fn a_level_that_is_saved_over_and_over_drops_no_bot_from_any_kind() {
    for (kind, project) in a_level_of_each_kind() {
        project.run("generate LEVEL").exits(0);
        let level = std::fs::read(project.path(&project.level)).unwrap();
        let start = "sim.pause() sim.speed(100) prize = level.place('prize')
                     bot = bots.spawn(level.places('spawn')[1]) bot:head_for(prize)";
        let mut running = Running::prompt(&project, start);
        let mut saves = 0;
        while running.ask("sim.step(20), bot:status() == 'moving' and sim.time() < 15") == "nil\ttrue" {
            saves += 1;
            project.save(&project.level, &level);
            running.notes("reloaded", saves);
        }
        assert!(saves > 3, "{kind}");
        assert_eq!(
            running.ask("bot:position():distance(prize) < 5, (bot:status())"),
            "true\tarrived",
            "{kind}"
        );
    }
}

#[test]
fn the_recorder_knows_each_kind_in_a_walk() {
    for (kind, project) in a_level_of_each_kind() {
        project.run("generate LEVEL").exits(0);
        let trail = project.script(
            "local bot = bots.spawn(level.places('spawn')[1])
             bot:head_for(level.place('prize'))
             repeat print(sim.time(), bot:position():unpack()) wait(0.1) until bot:status() ~= 'moving'",
        );
        project
            .write("a.walk", trail.exits(0).out)
            .run("record LEVEL --walk a.walk --fresh")
            .exits(0)
            .says(&[kind]);
        project.check(&journey(kind));
    }
}

#[test]
fn bots_come_to_a_ladder_from_many_angles_at_many_speeds() {
    let project = ladder();
    project.run("generate LEVEL").exits(0);
    project.check(
        "for _, speed in ipairs({ 120, 250, 320, 450 }) do for y = 20, 380, 60 do for _, x in ipairs({ 100, 480, 570 }) do
           local bot, began = bots.spawn({ x, y, 0 }, { speed = speed, radius = 0 }), sim.time()
           bot:behave(function()
             assert(bot:move_to(level.place('prize')) == 'arrived' and sim.time() < began + 3 + 1100 / speed, bot:explain())
             memory.up = (memory.up or 0) + 1
           end)
         end end end
         wait(15)
         assert(memory.up == 84)",
    );
}

#[test]
fn a_ladder_in_a_mesh_is_named_in_the_config() {
    let parts = [
        ("Floor", [0.0, -1.0, 0.0], [12.0, 0.0, 6.0]),
        ("Roof", [8.0, 0.0, 0.0], [12.0, 5.0, 6.0]),
        ("Ladder.1", [7.8, 0.0, 2.6], [8.0, 5.0, 3.4]),
    ];
    let project = Project::built(&parts);
    project
        .configured("level.ladders = ['ladder*']")
        .run("generate LEVEL --from 1,0,1")
        .exits(0)
        .says(&["ladder"]);
    project.check(
        "local bot = bots.spawn({ 1, 0, 1 })
         assert(bot:move_to({ 11, 5, 5 }) == 'arrived' and bot:move_to({ 1, 0, 5 }) == 'arrived')",
    );
}

#[test]
fn a_bot_that_a_lift_has_carried_up_gets_off_at_the_top_to_go_down() {
    lift().check(
        "local bot = bots.spawn { 380, 200, 0 }
         bot:warp { 536, 200, 9 }
         wait(6)
         assert(bot:position().z > 250, bot:position())
         assert(bot:move_to({ 380, 200, 0 }, { timeout = 15 }) == 'arrived', bot:explain())",
    );
}

#[test]
fn a_bot_waits_clear_of_a_lift_wherever_that_is() {
    let project = lift();
    project.run("generate LEVEL").exits(0);
    project.check(
        "local prize = level.place('prize')
         for delay = 0, 6, 0.4 do
           local first, second = bots.spawn({ 380, 200, 0 }), bots.spawn({ 380, 200, 0 })
           first:head_for(prize)
           wait(delay)
           second:head_for(prize)
           local began = sim.time()
           repeat
             wait()
             local pos = second:position()
             assert(not (pos.x > 460 and math.abs(pos.y - 200) < 76 and pos.z < 7), 'it is under the lift')
           until second:status() ~= 'moving'
           assert(second:status() == 'arrived' and sim.time() < began + 11, delay .. second:explain())
           first:remove() second:remove() wait(5)
         end

         local rider = bots.spawn({ 380, 200, 0 })
         rider:head_for(prize)
         repeat wait() until rider:position().z > 100
         rider:stop() wait(3)
         assert(math.abs(rider:position().z - 256) < 1 and rider:move_to(prize) == 'arrived')",
    );
}

#[test]
fn a_swimmer_starts_and_ends_under_water_and_others_keep_out() {
    let project = pool();
    project.run("generate LEVEL").exits(0);
    project.check(
        "local bot = bots.spawn({ 100, 200, 0 })
         assert(not level.can_walk(bot, { 400, 100, -300 }) and bot:move_to({ 400, 100, -300 }) == 'arrived')
         wait(2)
         assert(bot:position():distance({ 400, 100, -300 }) < 16 and bot:move_to(level.place('prize')) == 'arrived')",
    );
    let generated =
        project.configured("[classes.quake3]\nswim_speed = 0").run("generate LEVEL --fresh").exits(0);
    assert!(!generated.out.contains("swim"));
}

#[test]
fn a_pad_that_fires_straight_up_or_into_a_lip_is_steered_off() {
    let lip = (SOLID, [560.0, 0.0, 224.0], [600.0, 400.0, 256.0]);
    for project in [pad("400 200 520", &[]), pad("520 200 330", &[lip])] {
        project.run("generate LEVEL --class nexuiz").exits(0).says(&["pad"]);
        project.check(&journey("pad"));
        project.check(
            "for _, waypoint in ipairs(waypoints.all()) do for _, link in ipairs(waypoint.links) do
               assert(link.kind ~= 'pad' or waypoints.get(link.to).pos:distance(waypoint.pos) > 128)
             end end
             assert(select(2, level.can_walk({ 100, 200, 0 }, { 500, 200, 0 })):find('jump pad'))",
        );
    }
}

#[test]
fn a_wide_pad_that_catches_the_body_again_far_off_still_leads_to_a_high_ledge() {
    let ledge = (SOLID, [600.0, 0.0, 5040.0], [1000.0, 400.0, 5056.0]);
    let plate = (SOLID, [250.0, 50.0, 0.0], [550.0, 350.0, 8.0]);
    let keys = r#""classname" "trigger_push" "target" "t""#;
    let project = level(&[FLOOR, ledge], &[plate], keys, &target("400 200 5600"));
    project.run("generate LEVEL --class nexuiz").exits(0).says(&["pad"]);
    project.check(
        "local bot = bots.spawn({ 100, 200, 0 })
         local status, reason = bot:move_to({ 900, 200, 5056 })
         assert(status == 'arrived' and math.abs(bot:position().z - 5056) < 1, reason)",
    );
}

#[test]
fn a_fixture_with_a_bad_target_gets_a_warning_and_no_link() {
    let untargeted = level(&[FLOOR, TERRACE], &[PLATE], r#""classname" "trigger_push" "target" "gone""#, "");
    for (project, words) in [
        (untargeted, "the jump pad at (400, 200, 4) has a target, `gone`, that is missing"),
        (pad("500 200 4", &[]), "no higher than itself"),
        (pad("500 200 -200", &[]), "no higher than itself"),
        (pad("700 200 200", &[]), "inside a wall"),
        (
            teleporter("500 200 32", WALL),
            "the teleporter at (456, 200, 48) has its target, `t`, inside a wall",
        ),
    ] {
        project.run("generate LEVEL").exits(0).complains(&["level.bsp", words]);
        assert!(
            ["pad", "teleport", "NaN"]
                .iter()
                .all(|word| !project.read("waypoints/level.toml").contains(word))
        );
        project.run("check LEVEL").exits(0).says(&[words, "`prize` at (900, 200, "]);
    }
}

#[test]
fn a_ledge_is_a_one_way_link_unless_it_overlooks_lava() {
    let lava = (LAVA, [0.0, 0.0, 0.0], [600.0, 400.0, 20.0]);
    let spawn = r#"{ "classname" "info_player_start" "origin" "900 200 290" } { "classname" "item_armor" "origin" "100 200 30" }"#;
    let safe = Project::with_level("level.bsp", bsp(&[&[FLOOR, TERRACE]], &[], spawn));
    safe.run("generate LEVEL").exits(0).says(&["drop"]);
    safe.run("route LEVEL 900,200,256 100,200,0").exits(0);
    safe.run("route LEVEL 100,200,0 900,200,256").exits(1);
    safe.run("check LEVEL").exits(0).says(&["but none lead back"]);
    let deadly = Project::with_level("level.bsp", bsp(&[&[FLOOR, TERRACE, lava]], &[], spawn));
    assert!(!deadly.run("generate LEVEL").exits(0).out.contains("drop"));
}

#[test]
fn a_forced_jump_that_cannot_be_made_is_tried_a_few_times() {
    let banks = [("Near", [0.0, -1.0, 0.0], [6.0, 0.0, 6.0]), ("Far", [6.0, -1.0, 0.0], [12.0, 2.0, 6.0])];
    let project = Project::built(&banks);
    project.write(
        "waypoints/level.toml",
        "version = 1\nclass = 'human'\nwaypoints = [
           { id = 1, pos = [2, 0, 3], links = [{ to = 2, kind = 'jump', run_up = 2, forced = true }] },
           { id = 2, pos = [9, 2, 3] },\n]",
    );
    project.check("assert(bots.spawn({ 1, 0, 3 }):move_to(2) == 'stuck' and sim.time() < 10)");
}

#[test]
fn a_script_adds_a_kind_of_its_own() {
    let project = Project::built(&[
        ("Near", [0.0, -1.0, 0.0], [6.0, 0.0, 6.0]),
        ("Far", [16.0, -1.0, 0.0], [22.0, 0.0, 6.0]),
    ]);
    let define = "
        waypoints.define_kind('catapult', {
          cost = function(from, to) return from:distance(to) / 7 end,
          travel = function(bot, from, to) wait(0.5) bot:launch((to - from) / 2 + vec(0, 9.81, 0)) end,
        })";
    project.check(&format!(
        "{define}
         local a, b = waypoints.add({{ 4, 0, 3 }}), waypoints.add({{ 18, 0, 3 }})
         assert(not waypoints.link(a, b) and waypoints.link(a, b, {{ kind = 'catapult', one_way = true }}))
         local route = waypoints.route(a, b)
         assert(route.kinds[1] == 'catapult' and route.cost == 2 and not waypoints.route(a, b, {{ avoid = {{ 'catapult' }} }}))
         waypoints.save()"
    ));
    let trip = "local bot = bots.spawn({ 1, 0, 1 }) local status, reason = bot:move_to({ 21, 0, 5 })";
    project.check(&format!("{define} {trip} assert(status == 'arrived' and sim.time() > 3)"));
    project.check(&format!("{trip} assert(status == 'stuck' and reason:find('`catapult`'), reason)"));
    project.check(&format!(
        "{define} task(function() wait(1) bots.all()[1]:stop() end) {trip} wait(3) assert(status == 'cancelled' and bot:position().x < 5)"
    ));
    let broken = format!(
        "waypoints.define_kind('catapult', {{ travel = function() error('snap') end }}) {trip} print(status)"
    );
    project.script(&broken).exits(1).says(&["stuck"]).complains(&["snap"]);
    project
        .script("waypoints.link(1, 2, { kind = 'zip' })")
        .exits(1)
        .complains(&["no kind of link is named `zip`"]);
    project.script("waypoints.define_kind('jump', { travel = print })").exits(1).complains(&["built-in"]);
}
