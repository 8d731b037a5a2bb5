//! The Rust API as a library: what it reads, what it prints, and its errors.

use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};

use waypost::{
    Avoid, BotId, Error, MessageKind, NewBot, NoRouteCause, Obstruction, Options, OrderOptions, Point,
    RouteOptions, Target, Via, World,
};

use crate::project::{DEPOT, Outcome, Project, TWO_ROOMS};

const YARD: Point = [9.0, 0.0, 23.0];
const ROOF: Point = [19.0, 3.2, 2.5];

fn open(project: &Project, options: Options) -> Result<World, Error> {
    World::open(project.path(&project.level), options)
}

fn distance(a: Point, b: Point) -> f64 {
    (0..3).map(|axis| (a[axis] - b[axis]).powi(2)).sum::<f64>().sqrt()
}

/// Runs itself again in a project's folder, since the working folder and stdout belong to the whole process.
#[test]
fn it_prints_nothing_and_reads_no_file_that_it_was_not_given() {
    if std::env::var_os("IN_PROJECT").is_some() {
        print!("<");
        eprint!("<");
        let mut world = World::open("maps/depot.gltf", Options::default().script("own/main.lua")).unwrap();
        assert_eq!(world.route(YARD, ROOF).unwrap().ids, [0; 0]);
        world.tick(0.1, &[]).unwrap();
        assert!(world.eval("require('helper')").is_err());
        assert!(world.generate().unwrap() > 0.9);
        assert_eq!(world.save(), Err(Error::NoWaypointFile));
        assert_eq!(world.record([(0.1, YARD)]), Err(Error::NoWaypointFile));
        drop(world);
        print!(">");
        eprint!(">");
        return;
    }
    let project = Project::depot();
    project.configured("not TOML").write("scripts/helper.lua", "return 1");
    project.write(
        "own/main.lua",
        "print('a') io.write('b') waypoints.route(vec(0, 0, 0), vec(1, 0, 1)) error('c')",
    );
    let before = [project.names_in(""), project.names_in("waypoints")];
    let mut child = Command::new(std::env::current_exe().unwrap());
    child.args([std::thread::current().name().unwrap(), "--exact", "--nocapture"]).env("IN_PROJECT", "1");
    child
        .current_dir(project.path(""))
        .env("HOME", project.path(""))
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    Outcome::of(child.spawn().unwrap()).exits(0).says(&["<>"]).complains(&["<>"]);
    assert_eq!([project.names_in(""), project.names_in("waypoints")], before);
}

#[test]
fn a_project_supplies_the_config_the_graph_and_modules() {
    let project = Project::depot();
    project
        .configured("classes.scout = { like = 'human', speed = 9 }")
        .write("scripts/helper.lua", "return 7");
    let mut world = open(&project, Options::default().project(project.path(""))).unwrap();
    assert!(!world.route(YARD, ROOF).unwrap().ids.is_empty());
    assert_eq!(world.eval("level.class({ class = 'scout' }).speed + require('helper')").unwrap(), "16.0");
    world.eval("waypoints.tag(1, 'mine')").unwrap();
    world.save().unwrap();
    assert!(project.read("waypoints/depot.toml").contains("mine"));
}

#[test]
fn messages_go_to_the_callback() {
    let project = Project::open(9, 9);
    project.write("main.lua", "print('hello') waypoints.route(vec(1, 1, 0), vec(2, 2, 0)) error('oops')");
    let heard = Arc::new(Mutex::new(Vec::new()));
    let lines = heard.clone();
    let options = Options::default()
        .script(project.path("main.lua"))
        .on_message(move |kind, line| lines.lock().unwrap().push((kind, line.to_owned())));
    open(&project, options).unwrap().tick(0.1, &[]).unwrap();
    let (kinds, lines): (Vec<_>, Vec<_>) = heard.lock().unwrap().drain(..).unzip();
    assert_eq!(kinds, [MessageKind::Print, MessageKind::Warning, MessageKind::Error]);
    assert!(
        lines[0] == "hello" && lines[1].contains("no waypoint file") && lines[2].contains("oops"),
        "{lines:?}"
    );
}

#[test]
fn errors_can_be_matched() {
    let project = Project::drawn("..@..\n..@..");
    let missing = World::open(project.path("none.obj"), Options::default());
    assert!(matches!(missing, Err(Error::Io { kind: std::io::ErrorKind::NotFound, .. })));
    let bad =
        open(&project, Options::default().config(project.write("bad.toml", "\nsim = 3").path("bad.toml")));
    assert!(matches!(bad, Err(Error::BadFile { place: Some(place), .. }) if place == "line 2"));
    assert!(matches!(open(&project, Options::default().class("elf")), Err(Error::UnknownClass { .. })));

    let mut world = open(&project, Options::default()).unwrap();
    let [left, wall, right] = [0.5, 2.5, 4.5].map(|x| [x, 0.5, 0.0]);
    for (from, to, expected) in [
        (wall, left, NoRouteCause::Start),
        (left, wall, NoRouteCause::Goal),
        (left, right, NoRouteCause::Disconnected),
    ] {
        assert!(matches!(world.route(from, to), Err(Error::NoRoute { cause, .. }) if cause == expected));
    }
    assert!(matches!(world.route(left, [f64::NAN; 3]), Err(Error::InvalidArgument { name: "to", .. })));
    let to = |target: Target| world.route_with(left, target, RouteOptions::default());
    assert!(matches!(to("flag".into()), Err(Error::UnknownPlace { .. })));
    assert!(matches!(to(Target::Waypoint(3)), Err(Error::UnknownWaypoint { id: 3, .. })));
    assert!(matches!(world.add_bot(NewBot::at([99.0, 0.5, 0.0])), Err(Error::NoRoom(_))));
    assert_eq!(world.head_for(BotId(5), Some(left)), Err(Error::UnknownBot(BotId(5))));
    assert!(matches!(world.eval("error('x')"), Err(Error::Script(_))));
}

#[test]
fn a_route_is_searched_once_and_takes_luas_options() {
    let mut world = World::open(DEPOT, Options::default().waypoints("waypoints/depot.toml")).unwrap();
    let plain = world.route(YARD, ROOF).unwrap();
    let searches = "waypoints.cache_stats().hits + waypoints.cache_stats().misses";
    assert_eq!(world.eval(searches).unwrap(), "1");

    let mut options = RouteOptions::default();
    options.avoid = vec![Avoid::Waypoint(plain.ids[1])];
    assert!(!world.route_with(YARD, ROOF, options).unwrap().ids.contains(&plain.ids[1]));
    for via in [Via::Waypoints, Via::Grid, Via::Flow] {
        let mut options = RouteOptions::default();
        (options.via, options.beyond, options.within) = (Some(via), Some(2.0), Some(3.0));
        let end = *world.route_with(ROOF, YARD, options).unwrap().points.last().unwrap();
        assert!((1.9..3.1).contains(&distance(end, YARD)), "{via:?}: {end:?}");
    }
}

#[test]
fn bots_follow_each_other_and_go_in_groups() {
    let project = Project::drawn(TWO_ROOMS);
    let mut world = open(&project, Options::default()).unwrap();
    let [leader, a, b] = [[7.5, 0.5, 0.0], [0.5, 0.5, 0.0], [1.5, 0.5, 0.0]]
        .map(|pos| world.add_bot(NewBot::at(pos)).unwrap());
    let settle = |world: &mut World| {
        let intents = world.tick(10.0, &[]).unwrap();
        assert!(intents[1..].iter().all(|intent| intent.status == "arrived"), "{intents:?}");
        intents.iter().map(|intent| intent.pos.unwrap()).collect::<Vec<_>>()
    };
    let mut options = OrderOptions::default();
    options.within = Some(2.0);
    world.head_for_with(a, leader, options.clone()).unwrap();
    let post =
        world.obstruct(Obstruction::circle([1.5, 3.5, 0.0], 0.4).height(3.0).blocks_sight(true)).unwrap();
    world.head_for_with(b, post, OrderOptions::default()).unwrap();
    let at = settle(&mut world);
    assert!(
        (1.5..=2.0).contains(&distance(at[0], at[1])) && distance(at[2], [1.5, 3.5, 0.0]) < 1.5,
        "{at:?}"
    );

    let goal = [6.5, 3.5, 0.0];
    assert_eq!(world.group_head_for(&[a, BotId(9)], goal, options.clone()), Err(Error::UnknownBot(BotId(9))));
    assert_eq!(settle(&mut world), at);
    world.group_head_for(&[a, b], goal, options).unwrap();
    assert!(settle(&mut world)[1..].iter().all(|&pos| distance(pos, goal) <= 2.0));
}
