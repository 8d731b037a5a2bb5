//! A program on the first release's Rust API. This file never changes.

use std::collections::{BTreeSet, HashSet};

use serde_json::json;
use waypost::{Body, BotId, Error, Intent, NewBot, Obstruction, ObstructionId, Options, Point, Route, World};

const YARD: Point = [9.0, 0.0, 23.0];

/// Moves one body as it is asked to, until its order is over.
fn travel(world: &mut World, bot: BotId, mut pos: Point) -> Result<(&'static str, Point), Error> {
    for _ in 0..2000 {
        let mut body = Body::new(bot, pos);
        (body.velocity, body.grounded) = (None, Some(true));
        let Intent { id, velocity, jump, status, rise, pos: warp, .. } =
            world.tick(0.02, &[body])?[0].clone();
        assert_eq!((id, body.pos, jump, rise, warp), (body.id, pos, false, None, None));
        if status != "moving" {
            return Ok((status, pos));
        }
        pos = [0, 1, 2].map(|axis| pos[axis] + velocity[axis] * 0.02);
    }
    Ok(("moving", pos))
}

#[test]
fn a_game_with_its_own_triangles_and_bodies() -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
    let [a, b, c, d] = [[0.0, 0.0, 0.0], [20.0, 0.0, 0.0], [20.0, 0.0, 20.0], [0.0, 0.0, 20.0]];
    let mut world =
        World::from_triangles("yard", &[[a, b, c], [a, c, d]], Options::default().class("human").seed(1))?;
    let (from, to) = ([2.0, 0.0, 10.0], [18.0, 0.0, 10.0]);
    let walls: HashSet<ObstructionId> = HashSet::from([
        world.obstruct(Obstruction::circle([7.0, 0.0, 10.0], 2.0))?,
        world.obstruct(Obstruction::rectangle([13.0, 0.0, 10.0], 1.0, 6.0, 15.0))?,
    ]);
    let Route { length, cost, points, ids, kinds, .. } = world.route(from, to)?;
    assert!(length > 16.5 && cost > 3.0 && ids.is_empty() && kinds == vec!["walk"; points.len() - 1]);
    assert!(
        !world.explain(from, to)?.is_empty()
            && !world.route(from, [99.0; 3]).unwrap_err().to_string().is_empty()
    );

    let mut new = NewBot::at(from);
    (new.name, new.team, new.class) = (Some("ann".into()), Some("red".into()), Some("human".into()));
    (new.speed, new.radius) = (Some(4.0), Some(0.3));
    let bot = world.add_bot(new.clone())?;
    assert_eq!(BTreeSet::from([bot, world.add_bot(new)?]), BTreeSet::from([BotId(bot.0)]));
    world.head_for(bot, Some(to))?;
    let (status, end) = travel(&mut world, bot, from)?;
    assert!(status == "arrived" && (end[0] - to[0]).abs() < 0.2, "{status} at {end:?}");
    world.head_for(bot, None)?;
    world.remove_bot(bot)?;
    assert!(
        world.remove_bot(bot).is_err()
            && walls.into_iter().all(|wall| world.unobstruct(ObstructionId(wall.0)))
    );
    Ok(())
}

#[test]
fn a_game_with_files_and_scripts() -> Result<(), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    let [graph, script] = ["graph.toml", "main.lua"].map(|name| folder.path().join(name));
    std::fs::write(&script, "on('hit', function(harm) memory.health = health() - harm end)")?;
    let options =
        Options::default().waypoints(&graph).config("tests/fixtures/config-v1.toml").script(&script);
    let mut world = World::open("maps/depot.gltf", options)?;
    world.add_function("health", |_: Vec<serde_json::Value>| Ok(json!(100)))?;
    world.emit("hit", &[json!(25)])?;
    assert_eq!(world.eval("memory.health")?, "75");

    std::fs::write(&script, "memory.health = 1")?;
    world.reload();
    assert_eq!(world.eval("memory.health")?, "1");

    world.record((0..20).map(|step| (0.1, [YARD[0] + f64::from(step) / 4.0, 0.0, YARD[2]])))?;
    world.finish_recording()?;
    let recorded = std::fs::metadata(&graph)?.len();
    assert!(world.generate()? > 0.9);
    world.save()?;
    assert!(std::fs::metadata(&graph)?.len() > recorded && world.view(0)?.starts_with("http://127.0.0.1:"));
    Ok(())
}
