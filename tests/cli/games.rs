//! Bots in games that have physics of their own.

use std::process::Command;

use serde_json::json;
use waypost::{Body, NewBot, Options, World};

use crate::project::{Project, is_installed};
use crate::protocol::{Client, serve};

const MAZE: &str = "
    ......@.......
    ......@.......
    ..@@..@..@@@..
    ...@.......@..
    ...@.......@..
    ...@@@@@@..@..
    ...........@..
    ...........@..";

/// The game's bodies go at `pace` times what they are told, and take `lag` seconds to get up to it.
fn race(via: &str, pace: f64, lag: f64, steps: &[f64]) {
    let project = Project::drawn(MAZE);
    let server = serve(project.configured("[classes.point]\nwidth = 0.5"), "");
    let (mut game, rows) = (Client::of(&server), MAZE.split_whitespace().collect::<Vec<_>>());
    let is_free = |x: f64, y: f64| {
        x >= 0.0 && y >= 0.0 && rows.get(y as usize).and_then(|row| row.chars().nth(x as usize)) == Some('.')
    };
    let fits = |[x, y, _]: [f64; 3]| {
        [-0.24, 0.24].iter().all(|dx| is_free(x + dx, y - 0.24) && is_free(x + dx, y + 0.24))
    };
    let (mut pos, mut velocity, goal) = ([0.5, 7.5, 0.0], [0.0; 3], [13.5, 7.5, 0.0]);
    let id = game.call("add_bot", json!({ "pos": pos }))["id"].take();
    game.call("generate", json!({}));
    game.call("head_for", json!({ "id": id, "goal": goal, "via": via }));
    let mut time = 0.0;
    for &dt in steps.iter().cycle() {
        let intent =
            game.call(
                "tick",
                json!({ "dt": dt, "bodies": [{ "id": id, "pos": pos, "velocity": velocity }] }),
            )["intents"][0]
                .take();
        for axis in 0..2 {
            velocity[axis] +=
                (intent["velocity"][axis].as_f64().unwrap() * pace - velocity[axis]) * (dt / lag).min(1.0);
            let mut next = pos;
            next[axis] += velocity[axis] * dt;
            if fits(next) { pos = next } else { velocity[axis] = 0.0 }
        }
        time += dt;
        if intent["status"] != "moving" || time > 12.0 {
            let left = (pos[0] - goal[0]).hypot(pos[1] - goal[1]);
            assert!(
                intent["status"] == "arrived" && left < 0.3,
                "{via} {pace} {lag} {steps:?}: {intent} at {pos:?} after {time} s"
            );
            return;
        }
    }
}

#[test]
fn bots_arrive_when_the_games_bodies_are_slower_or_faster_and_its_ticks_uneven() {
    for via in ["waypoints", "grid", "flow"] {
        for (pace, lag) in [(0.8, 1e-9), (1.2, 1e-9), (0.8, 0.08), (1.2, 0.08)] {
            race(via, pace, lag, &[1.0 / 60.0]);
            race(via, pace, lag, &[0.004, 0.031, 0.016, 0.1, 0.007, 0.05]);
        }
    }
}

#[test]
fn a_bot_jumps_a_gap_by_the_games_own_gravity() {
    let project = Project::built(&[
        ("a", [0.0, -1.0, 0.0], [8.0, 0.0, 4.0]),
        ("b", [9.8, -1.0, 0.0], [18.0, 0.0, 4.0]),
    ]);
    for pace in [0.8, 1.0, 1.2] {
        let mut world =
            World::open(project.path("level.obj"), Options::default().waypoints(project.path("none.toml")))
                .unwrap();
        let (mut pos, mut rising) = ([2.0, 0.0, 2.0], 0.0);
        let bot = world.add_bot(NewBot::at(pos)).unwrap();
        world.head_for(bot, Some([16.0, 0.0, 2.0])).unwrap();
        for dt in [0.01, 0.025, 0.016].repeat(150) {
            let mut body = Body::new(bot, pos);
            (body.velocity, body.grounded) = (Some([0.0, rising, 0.0]), Some(pos[1] == 0.0 && rising == 0.0));
            let intent = world.tick(dt, &[body]).unwrap().remove(0);
            rising = if intent.jump && body.grounded == Some(true) { 4.2 } else { rising - 9.81 * dt };
            pos = [
                pos[0] + intent.velocity[0] * pace * dt,
                pos[1] + rising * dt,
                pos[2] + intent.velocity[2] * pace * dt,
            ];
            if (-0.2..=0.0).contains(&pos[1]) && !(8.3..9.5).contains(&pos[0]) {
                (pos[1], rising) = (0.0, 0.0);
            }
        }
        assert!((pos[0] - 16.0).abs() < 0.3 && pos[1] == 0.0, "{pace}: {pos:?}");
    }
}

#[test]
fn a_rust_game_hears_of_a_warp_and_takes_up_a_saved_script() {
    let project = Project::open(9, 9);
    project.write("main.lua", "on('send', function(bot, x) bot:warp({ x, 1, 0 }) end)");
    let mut world =
        World::open(project.path("level.map"), Options::default().script(project.path("main.lua"))).unwrap();
    let bot = world.add_bot(NewBot::at([1.0, 1.0, 0.0])).unwrap();
    let sent_to = |world: &mut World| {
        let body = [Body::new(bot, [1.0, 1.0, 0.0])];
        assert_eq!(world.tick(0.02, &body).unwrap()[0].pos, None);
        world.emit("send", &[json!({ "bot": bot }), json!(5)]).unwrap();
        world.tick(0.02, &body).unwrap()[0].pos
    };
    assert_eq!(sent_to(&mut world), Some([5.0, 1.0, 0.0]));
    project.write("main.lua", "on('send', function(bot, x) bot:warp({ x + 1, 1, 0 }) end)");
    world.reload();
    assert_eq!(sent_to(&mut world), Some([6.0, 1.0, 0.0]));
    assert!(world.view(0).unwrap().starts_with("http://127.0.0.1:"));
    assert!(
        world.remove_bot(bot).is_ok()
            && world.remove_bot(bot).is_err()
            && world.eval("#bots.all()").unwrap() == "0"
    );
}

fn output_of(project: &Project, command: &mut Command) -> String {
    let output = command.current_dir(project.path("")).env("HOME", project.path("")).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples");

#[test]
fn the_chasers_of_the_love_game_catch_the_player_by_its_walk() {
    if is_installed("/usr/bin/love") {
        let (project, mut love) = (Project::on(""), Command::new("love"));
        let out = output_of(
            &project,
            love.arg(format!("{EXAMPLES}/love"))
                .env("AUTOPLAY", "1")
                .env("WAYPOST", env!("CARGO_BIN_EXE_waypost")),
        );
        let distances: Vec<_> = out
            .lines()
            .filter_map(|line| line.strip_prefix("a chaser is ")?.strip_suffix(" away")?.parse::<f64>().ok())
            .collect();
        assert!(
            distances.len() == 3
                && distances.iter().all(|&distance| distance < 2.0)
                && !out.contains(" 0 catches"),
            "{out}"
        );
        assert!(project.read("waypoints/arena.toml").matches("pos = ").count() > 5);
    }
}
