//! Graphs that are laid out for the game's bots.

use super::files::{
    self, BUTTON, CAMP, CROUCH, CT, GOAL, LADDER, LIFT, NO_HOSTAGE, Node, RESCUE, T, assert_sound, path,
};
use super::{bytes_of, nodes_of};
use crate::goldsrc::{DOOR, DOORWAY, SPAWN, ledge, map};
use crate::project::Project;
use crate::quake1::{Block, FLOOR, SOLID};

const CONVERT: &str = "convert waypoints/a.toml a.graph --level LEVEL";

/// A map with a terrorist spawn at the far end, at a height, and its waypoints.
fn generated(blocks: &[Block], height: f32, entities: &str, models: &[Block]) -> Project {
    let spawn = format!(r#"{{"classname" "info_player_deathmatch" "origin" "960 256 {}"}}"#, height + 40.0);
    let world = [&[FLOOR], blocks].concat();
    let models: Vec<&[Block]> = [&world[..]].into_iter().chain(models.chunks(1)).collect();
    let project = Project::with_level("a.bsp", map(&format!("{SPAWN} {spawn} {entities}"), &models));
    project.run("generate LEVEL").exits(0);
    project
}

fn exported(project: &Project) -> Vec<Node> {
    project.run(CONVERT).exits(0);
    let nodes = nodes_of(project, "a.graph");
    assert_sound(&nodes);
    nodes
}

fn nearest(nodes: &[Node], x: f32, y: f32) -> usize {
    (0..nodes.len())
        .min_by_key(|&index| (nodes[index].origin[0] - x).hypot(nodes[index].origin[1] - y) as u32)
        .unwrap()
}

/// The nodes from the one spawn to the other.
fn across(nodes: &[Node]) -> Vec<&Node> {
    let way = path(nodes, nearest(nodes, 100.0, 256.0), nearest(nodes, 960.0, 256.0), |_| true).unwrap();
    way.into_iter().map(|index| &nodes[index]).collect()
}

fn flagged(nodes: &[Node], flag: u32) -> Vec<&Node> {
    nodes.iter().filter(|node| node.flags & flag != 0).collect()
}

#[test]
fn a_bomb_map_gets_all_that_the_bots_need() {
    let site = (SOLID, [700.0, 40.0, 0.0], [900.0, 200.0, 64.0]);
    let project = generated(&DOORWAY, 0.0, r#"{"classname" "func_bomb_target" "model" "*1"}"#, &[site]);
    let nodes = exported(&project);
    let bytes = bytes_of(&project, "a.graph");
    let size = bytes_of(&project, "a.bsp").len() as u32;
    assert_eq!(
        [files::number(&bytes, 4), files::number(&bytes, 8), files::number(files::read(&bytes).1, 32)],
        [2, 200, size]
    );
    for goal in flagged(&nodes, GOAL) {
        assert!(
            (700.0..900.0).contains(&goal.origin[0])
                && (40.0..200.0).contains(&goal.origin[1])
                && goal.radius == 0.0
        );
    }
    let mean_x = |flag| {
        flagged(&nodes, flag).iter().map(|node| node.origin[0]).sum::<f32>()
            / flagged(&nodes, flag).len() as f32
    };
    assert!(mean_x(CT) < 500.0 && mean_x(T) > 516.0 && !flagged(&nodes, CAMP).is_empty());
    assert!(nodes.iter().any(|node| node.radius >= 32.0));
    for Node { origin: [x, y, z], radius, links, .. } in &nodes {
        let reach = radius + 16.0;
        let is_clear = |&(_, low, high): &Block| {
            x + reach <= low[0] || x - reach >= high[0] || y + reach <= low[1] || y - reach >= high[1]
        };
        assert!((z - 36.0).abs() < 0.2 && DOORWAY.iter().all(is_clear), "{x} {y} {z}");
        let length = |to: i16| (nodes[to as usize].origin[0] - x).hypot(nodes[to as usize].origin[1] - y);
        assert!(links.iter().all(|link| !link.is_jump && length(link.to) < 250.0));
    }
    project.run(CONVERT).exits(0);
    assert_eq!(bytes_of(&project, "a.graph"), bytes);
    project.run("check LEVEL --waypoints a.graph").exits(0).says(&["200 of 200 arrived"]);
    project.run("convert waypoints/a.toml b.pwf --level LEVEL --to podbot").exits(0);
    assert_eq!(&bytes_of(&project, "b.pwf")[16..18], b"a\0");
    project.run("check b.pwf").exits(0);
}

#[test]
fn a_jump_has_a_take_off_that_clears_the_gap() {
    let banks =
        [(SOLID, [0.0, 0.0, 0.0], [500.0, 512.0, 700.0]), (SOLID, [620.0, 0.0, 0.0], [1024.0, 512.0, 700.0])];
    let spawns = r#"{"classname" "info_player_start" "origin" "100 256 740"} {"classname" "info_player_deathmatch" "origin" "960 256 740"}"#;
    let project = Project::with_level("a.bsp", map(spawns, &[&banks]));
    project.run("generate LEVEL").exits(0);
    let nodes = exported(&project);
    let jumps: Vec<_> = nodes
        .iter()
        .flat_map(|node| node.links.iter().filter(|link| link.is_jump).map(move |link| (node, link)))
        .collect();
    assert!(jumps.len() >= 2);
    project.run("check LEVEL --waypoints a.graph").exits(0).says(&["200 of 200 arrived"]);
    for (node, link) in jumps {
        let [along, aside, up] = link.velocity;
        // A ducked body is back at its height after 0.73 s, and has 16 to either side of its middle.
        let landing = node.origin[0] + 0.73 * along;
        assert!(if along > 0.0 { landing > 604.0 } else { landing < 516.0 }, "{node:?}");
        assert!(along.hypot(aside) <= 210.1 && up == 0.0);
    }
}

#[test]
fn each_way_across_has_its_flags() {
    let vent = (SOLID, [400.0, -64.0, 40.0], [600.0, 576.0, 400.0]);
    let nodes = exported(&generated(&[vent], 0.0, "", &[]));
    let low: Vec<_> =
        across(&nodes).into_iter().filter(|node| (384.0..616.0).contains(&node.origin[0])).collect();
    assert!(
        low.len() >= 2
            && low
                .iter()
                .all(|node| node.flags == CROUCH | NO_HOSTAGE && (node.origin[2] - 18.0).abs() < 0.2),
        "{low:?}"
    );

    for (flag, entity, model) in [
        (LADDER, r#""func_ladder""#, (SOLID, [696.0, 240.0, 0.0], [700.0, 272.0, 150.0])),
        (LIFT, r#""func_plat" "height" "142""#, (SOLID, [572.0, 200.0, 142.0], [700.0, 328.0, 150.0])),
    ] {
        let nodes = exported(&generated(
            &[ledge(150.0)],
            150.0,
            &format!(r#"{{"model" "*1" "classname" {entity}}}"#),
            &[model],
        ));
        let heights: Vec<_> =
            across(&nodes).iter().filter(|node| node.flags & flag != 0).map(|node| node.origin[2]).collect();
        assert!(heights[0] < 50.0 && heights[heights.len() - 1] > 185.0, "{heights:?}");
    }

    let gate = r#"{"classname" "func_door" "model" "*1" "angle" "-1" "wait" "10" "targetname" "gate"}
        {"classname" "func_button" "model" "*2" "target" "gate"} {"classname" "func_button" "model" "*3" "target" "gate"}"#;
    let buttons = [496.0, 516.0].map(|x| (SOLID, [x, 160.0, 40.0], [x + 4.0, 176.0, 56.0]));
    let nodes = exported(&generated(&DOORWAY, 0.0, gate, &[DOOR, buttons[0], buttons[1]]));
    assert!(across(&nodes).iter().any(|node| node.flags & BUTTON != 0));
}

#[test]
fn no_walk_rises_so_much_that_the_bots_would_jump() {
    let steps: Vec<_> = (1..=4_u8)
        .map(f32::from)
        .map(|step| (SOLID, [400.0 + 24.0 * step, 0.0, 0.0], [1024.0, 512.0, 16.0 * step]))
        .collect();
    let nodes = exported(&generated(&steps, 64.0, "", &[]));
    for node in &nodes {
        assert!(
            node.links.iter().all(|link| nodes[link.to as usize].origin[2] - node.origin[2] <= 24.0),
            "{node:?}"
        );
    }
}

#[test]
fn hostages_are_led_round_what_they_cannot_cross() {
    let fence = (SOLID, [500.0, 120.0, 0.0], [540.0, 576.0, 40.0]);
    let nodes =
        exported(&generated(&[fence], 0.0, r#"{"classname" "hostage_entity" "origin" "800 450 0"}"#, &[]));
    let [goal, rescue] =
        [GOAL, RESCUE].map(|flag| nodes.iter().position(|node| node.flags & flag != 0).unwrap());
    assert!((nodes[goal].origin[0] - 800.0).abs() < 96.0 && nodes[rescue].origin[0] < 200.0);
    let way = path(&nodes, goal, rescue, |node| node.flags & NO_HOSTAGE == 0).unwrap();
    assert!(way.iter().all(|&index| nodes[index].origin[2] < 40.0));
    assert!(way.iter().any(|&index| nodes[index].origin[1] < 120.0));
}

#[test]
fn spawns_that_nobody_gets_back_to_keep_their_nodes() {
    let project = generated(&[ledge(100.0)], 100.0, "", &[]);
    project.run(CONVERT).exits(0).complains(&["spawns are left one way only"]);
    let nodes = exported(&project);
    let above: Vec<_> = nodes.iter().filter(|node| node.origin[2] > 100.0).collect();
    assert!(!above.is_empty() && above.iter().all(|node| node.flags & (GOAL | CAMP | T | CT) == 0));
    assert!(flagged(&nodes, GOAL).len() > 1);
}

#[test]
fn a_teleporters_nodes_pass_check_and_need_no_fix() {
    let entities = r#"{"classname" "trigger_teleport" "model" "*1" "target" "up"} {"classname" "info_teleport_destination" "targetname" "up" "origin" "800 256 150"}"#;
    let project =
        generated(&[ledge(150.0)], 150.0, entities, &[(SOLID, [500.0, 224.0, 0.0], [564.0, 288.0, 64.0])]);
    let is_in_trigger =
        |node: &&Node| (484.0..580.0).contains(&node.origin[0]) && (208.0..304.0).contains(&node.origin[1]);
    let count = exported(&project).iter().filter(is_in_trigger).count();
    project.run("check LEVEL --waypoints a.graph").exits(0).says(&["200 of 200 arrived"]);
    project.run("check LEVEL --waypoints a.graph --fix").exits(0);
    assert!(count > 0 && nodes_of(&project, "a.graph").iter().filter(is_in_trigger).count() == count);
}

#[test]
fn what_the_bots_cannot_pass_is_left_out_and_named() {
    let project =
        generated(&DOORWAY, 0.0, r#"{"classname" "func_breakable" "model" "*1" "health" "900"}"#, &[DOOR]);
    let said = project.run(CONVERT).exits(0);
    said.complains(&["break links that the game's bots cannot follow", "nodes that do not both lead"]);
    let nodes = exported(&project);
    assert!(nodes.iter().all(|node| (node.origin[0] < 500.0) == (nodes[0].origin[0] < 500.0)));
}

#[test]
fn a_waypointers_tags_and_script_choose_the_roles() {
    let project = generated(&[], 0.0, "", &[]);
    project.check("waypoints.tag(assert(waypoints.add({ 300, 100, 0 })), 'goal') waypoints.process() assert(waypoints.save())");
    let marks = |marks: &str| {
        project
            .configured("[yapb]\nscript = 'mine.lua'")
            .write("config/mine.lua", format!("return {{ marks = function(nodes) return {marks} end }}"))
    };
    marks(
        "{ { pos = { 900, 60, 0 }, team = 'ct' }, { pos = { 60, 60, 0 }, team = 't' },
             { pos = { 512, 400, 0 }, watch = { { 512, 0, 0 }, { 900, 400, 0 } }, sniper = true } }",
    );
    let nodes = exported(&project);
    assert_eq!(
        flagged(&nodes, GOAL).iter().map(|node| &node.origin[..2]).collect::<Vec<_>>(),
        [[300.0, 100.0]]
    );
    assert!(flagged(&nodes, CT)[0].origin[0] > 750.0, "{nodes:?}");
    let [camp] = flagged(&nodes, CAMP)[..] else { panic!("{nodes:?}") };
    assert!(
        (camp.camp[1] + 90.0).abs() < 3.0 && camp.camp[4].abs() < 3.0 && camp.flags & 1 << 28 != 0,
        "{camp:?}"
    );

    for (wrong, words) in [
        ("{}", "no node would count as `t`"),
        ("{ { pos = { 1, 2, 3 }, team = 'red' } }", "mark 1: team"),
        ("error('oops')", "mine.lua:1: oops"),
    ] {
        marks(wrong).run(CONVERT).exits(2).complains(&[words]);
        assert_eq!(nodes_of(&project, "a.graph"), nodes);
    }
}

#[test]
fn a_tiny_map_has_enough_nodes_and_other_games_get_none() {
    let spawns = format!(r#"{SPAWN} {{"classname" "info_player_deathmatch" "origin" "200 256 40"}}"#);
    let project =
        Project::with_level("a.bsp", map(&spawns, &[&[(SOLID, [60.0, 180.0, -16.0], [240.0, 340.0, 0.0])]]));
    project.run("generate LEVEL").exits(0);
    exported(&project);
    project.run("convert waypoints/a.toml b.graph").exits(2).complains(&["give --level"]);
    Project::depot()
        .run("convert waypoints/depot.toml a.graph --level LEVEL")
        .exits(2)
        .complains(&["GoldSrc map"]);
}
