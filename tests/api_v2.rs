//! A program on what the second release added to the Rust API. This file never changes.

use std::sync::{Arc, Mutex};

use serde_json::json;
use waypost::{
    Avoid, Body, Error, Fixture, FixtureAction, FixturePose, Intent, MessageKind, NewBot, NextLevel,
    NoRouteCause, Obstruction, Options, OrderOptions, Point, Progress, Route, RouteOptions, Target, Via,
    Walk, World,
};

const FROM: Point = [2.0, 0.0, 10.0];
const TO: Point = [18.0, 0.0, 10.0];
const YARD: [[Point; 3]; 2] = [
    [[0.0, 0.0, 0.0], [20.0, 0.0, 0.0], [20.0, 0.0, 20.0]],
    [[0.0, 0.0, 0.0], [20.0, 0.0, 20.0], [0.0, 0.0, 20.0]],
];

#[test]
fn questions_with_options_and_obstructions_that_move() -> Result<(), Error> {
    let mut world = World::from_triangles("yard", &YARD, Options::default().lazy())?;
    let cart = world.obstruct(Obstruction::circle([10.0, 0.0, 3.0], 2.0).height(3.0).blocks_sight(true))?;
    assert!(world.sees(FROM, TO)? && world.floor(FROM).is_some() && world.nearest_wall(FROM, 5.0).is_some());
    world.move_obstruction(cart, [10.0, 0.0, 10.0], Some(0.0))?;
    let Walk { end, has_arrived, .. } = world.walk(FROM, TO).unwrap();
    assert!(!has_arrived && end[0] < 8.0 && !world.sees(FROM, TO)? && world.reaches(FROM, TO));

    world.paint(Obstruction::circle(TO, 2.0), 3.0, Some("human"))?;
    let mut options = RouteOptions::default();
    (options.via, options.team, options.nearest) = (Some(Via::Navmesh), Some("red".into()), true);
    options.avoid.push(Avoid::Name("jump".into()));
    let Route { toll, reason, note, .. } = world.route_with(FROM, Target::Point(TO), options.clone())?;
    assert!(toll > 0.0 && reason.is_none() && note.is_none());
    assert!(!world.explain_with(FROM, cart, options, Some(TO.into()))?.is_empty());
    assert!(matches!(world.route(FROM, [99.0; 3]), Err(Error::NoRoute { cause: NoRouteCause::Goal, .. })));
    assert!(matches!(
        world.route_with(FROM, "flag", RouteOptions::default()),
        Err(Error::UnknownPlace { .. })
    ));
    Ok(())
}

#[test]
fn orders_fixtures_and_long_work() -> Result<(), Error> {
    let mut world = World::open("maps/harbour.gltf", Options::default().config("config/harbour.toml"))?;
    let Fixture { name, kind, state, teams, .. } =
        world.fixtures().into_iter().find(|it| it.kind == "door").unwrap();
    assert_eq!((kind, state, teams), ("door", "closed", None));
    assert!(world.work_fixture(&name, FixtureAction::Lock(vec!["red".into()]))?);

    let pos = world.route_with("spawn", "spawn", RouteOptions::default())?.points[0];
    let mut new = NewBot::at(pos);
    (new.weight, new.gives_way, new.team) = (Some(2.0), Some(false), Some("red".into()));
    let bot = world.add_bot(new)?;
    let mut options = OrderOptions::default();
    (options.within, options.timeout) = (Some(1.0), Some(90.0));
    world.group_head_for(&[bot], "item_cargo", options.clone())?;
    world.head_for_with(bot, "item_cargo", options)?;
    let mut body = Body::new(bot, pos);
    (body.facing, body.crouched) = (Some([1.0, 0.0, 0.0]), Some(false));
    let Intent { status, crouch, facing, link, uses, .. } =
        world.tick_with(0.1, &[body], &[FixturePose::new(&name, [0.0; 3])])?.remove(0);
    assert_eq!((status, crouch, facing.len(), link.is_some(), uses), ("moving", false, 3, true, None));
    assert!((world.time() - 0.1).abs() < 1e-9);

    world.start_generating()?;
    for Progress { task, share, seconds, .. } in world.progress() {
        assert!(task == "generating" && share <= 1.0 && seconds >= 0.0 && world.cancel());
    }
    world.start_reloading();
    Ok(())
}

#[test]
fn a_shipped_game() -> Result<(), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    let [script, trace] = ["main.lua", "match.trace"].map(|name| folder.path().join(name));
    std::fs::write(&script, "print(sim.args.mode) function add(a, b) return a + b end")?;
    let lines = Arc::new(Mutex::new(Vec::new()));
    let sink = lines.clone();
    let options = Options::default().project(folder.path()).script(&script).arg("mode", "ctf").watch();
    drop(World::open("maps/depot.gltf", options.clone().trace(&trace))?);
    assert!(trace.exists());

    let options =
        options.frozen().on_message(move |kind, line| sink.lock().unwrap().push((kind, line.to_owned())));
    let mut world = World::from_triangles("yard", &YARD, options)?;
    assert_eq!(world.call("add", &[json!(1), json!(2)])?, [3]);
    world.load_level(NextLevel::file("maps/depot.gltf").waypoints("waypoints/depot.toml").class("human"))?;
    assert!(world.call("waypoints.count", &[])?[0] != 0 && matches!(world.save(), Err(Error::Frozen(_))));
    world.load_level(NextLevel::triangles("yard", &YARD))?;
    assert_eq!(world.quit_status(), None);
    assert_eq!(lines.lock().unwrap()[0], (MessageKind::Print, "ctf".into()));
    Ok(())
}
