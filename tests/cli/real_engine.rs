//! Bots in games that accelerate their bodies: a small one that is written here, and the real OpenArena.

use std::process::Command;

use serde_json::{Value, json};

use crate::bsp::{Brush, SOLID, bsp};
use crate::project::{Project, Running, is_installed, shared};
use crate::protocol::Client;

const BOT_CLIP: i32 = 0x40_0000;

/// Quake 3's player on level floors of one height, with nothing else in the way.
struct Player {
    pos: [f64; 3],
    velocity: [f64; 3],
}

impl Player {
    fn is_over(&self, floors: &[Brush]) -> bool {
        let is_within = |(_, low, high): &Brush, axis: usize| {
            (f64::from(low[axis]) - 15.0..f64::from(high[axis]) + 15.0).contains(&self.pos[axis])
        };
        floors.iter().any(|floor| floor.0 == SOLID && is_within(floor, 0) && is_within(floor, 1))
    }

    fn is_grounded(&self, floors: &[Brush]) -> bool {
        self.pos[2] == 0.0 && self.is_over(floors)
    }

    fn step(&mut self, intent: &Value, floors: &[Brush], step: f64) {
        let jumps = intent["jump"] == true && self.is_grounded(floors);
        let is_running = self.is_grounded(floors) && !jumps;
        let [x, y] = [0, 1].map(|axis| intent["velocity"][axis].as_f64().unwrap());
        let (wish, [mut vx, mut vy, mut vz]) = (x.hypot(y).max(1e-9), self.velocity);
        if is_running {
            let speed = vx.hypot(vy).max(1e-9);
            let kept = (1.0 - speed.max(100.0) * 6.0 * step / speed).max(0.0);
            (vx, vy) = (vx * kept, vy * kept);
        }
        let most = if is_running { 10.0 } else { 1.0 } * wish * step;
        let gain = (wish - (vx * x + vy * y) / wish).clamp(0.0, most);
        vz = if jumps { 270.0 } else { vz };
        let fall = if is_running { 0.0 } else { 800.0 * step };
        self.velocity = [vx + gain * x / wish, vy + gain * y / wish, vz - fall];
        let was_above = self.pos[2] >= 0.0;
        self.pos = [
            self.pos[0] + self.velocity[0] * step,
            self.pos[1] + self.velocity[1] * step,
            self.pos[2] + (vz - fall / 2.0) * step,
        ];
        if was_above && self.pos[2] < 0.0 && self.is_over(floors) {
            (self.pos[2], self.velocity[2]) = (0.0, 0.0);
        }
    }
}

/// The seconds in which the player gets from the first floor's middle to the last one's, if it does.
fn seconds_across(floors: &[Brush], step: f64) -> Option<f64> {
    let middle =
        |(_, low, high): Brush| [f64::from(low[0] + high[0]) / 2.0, f64::from(low[1] + high[1]) / 2.0, 0.0];
    let (start, goal) = (middle(floors[0]), middle(floors[floors.len() - 1]));
    let project = Project::with_level("level.bsp", bsp(&[floors], &[], ""));
    let server = Running::start(&project, "serve LEVEL --listen 0");
    let mut client = Client::of(&server);
    client.call("add_bot", json!({ "pos": start }));
    client.call("head_for", json!({ "id": 1, "goal": goal }));
    let mut player = Player { pos: start, velocity: [0.0; 3] };
    for count in 0..(20.0 / step) as u32 {
        let body = json!({ "id": 1, "pos": player.pos, "velocity": player.velocity, "grounded": player.is_grounded(floors) });
        let intent = client.call("tick", json!({ "dt": step, "bodies": [body] }))["intents"][0].clone();
        if intent["status"] != "moving" || player.pos[2] < -100.0 {
            let is_there = (player.pos[0] - goal[0]).hypot(player.pos[1] - goal[1]) < 16.0;
            return (is_there && intent["status"] == "arrived").then_some(f64::from(count) * step);
        }
        player.step(&intent, floors, step);
    }
    None
}

fn floor(x: f32, y: f32, side: f32) -> Brush {
    (SOLID, [x, y, -16.0], [x + side, y + side, 0.0])
}

#[test]
fn a_body_with_momentum_is_braked_onto_stepping_stones() {
    let stones = [
        floor(0.0, 0.0, 200.0),
        floor(320.0, 60.0, 80.0),
        floor(320.0, 260.0, 80.0),
        floor(520.0, 200.0, 200.0),
    ];
    for step in [0.008, 0.025, 0.05] {
        let seconds = seconds_across(&stones, step);
        assert!(seconds.is_some_and(|seconds| seconds < 5.0), "{seconds:?} at steps of {step}");
    }
}

#[test]
fn a_player_is_not_led_onto_a_bridge_of_bot_clip() {
    let bridge = (BOT_CLIP, [200.0, 0.0, -16.0], [600.0, 200.0, 0.0]);
    let way_round = (SOLID, [0.0, 200.0, -16.0], [800.0, 300.0, 0.0]);
    assert!(
        seconds_across(&[floor(0.0, 0.0, 200.0), bridge, way_round, floor(600.0, 0.0, 200.0)], 0.05)
            .is_some()
    );
}

/// The cost of crossing a gap between two floors, if it can be crossed.
fn cost_across(gap: f32, others: &[Brush]) -> Option<f64> {
    let brushes = [&[floor(0.0, 0.0, 200.0), floor(200.0 + gap, 0.0, 200.0)], others].concat();
    let project = Project::with_level("level.bsp", bsp(&[&brushes], &[], ""));
    project.run(&format!("route LEVEL 100,100,0 {},100,0 --json", 300.0 + gap)).json()["cost"].as_f64()
}

/// For each gap that can be crossed, from an easy one up, what it costs beyond that one.
fn surcharges(others: &[Brush]) -> Vec<f64> {
    let costs: Vec<_> = (0..20).map_while(|index| cost_across(180.0 + 6.0 * index as f32, others)).collect();
    costs.iter().map(|cost| cost - costs[0]).collect()
}

#[test]
fn a_jump_that_only_just_works_costs_more_and_most_if_a_miss_would_kill() {
    let pit = (SOLID, [0.0, 0.0, -216.0], [800.0, 200.0, -200.0]);
    for (below, widest) in [(&[pit][..], 3.0..4.0), (&[], 10.0..11.0)] {
        let surcharges = surcharges(below);
        assert!(surcharges[1] < 0.1 && widest.contains(surcharges.last().unwrap()), "{surcharges:?}");
    }
}

#[test]
fn a_jump_that_needs_a_rim_of_bot_clip_costs_more() {
    let gap = 180.0 + 6.0 * (surcharges(&[]).len() - 1) as f32;
    let cost_with_rim = |contents| {
        let rims = [200.0, 184.0 + gap].map(|x| (contents, [x, 0.0, -16.0], [x + 16.0, 200.0, 0.0]));
        cost_across(gap, &rims).unwrap()
    };
    let (real, clip) = (cost_with_rim(SOLID), cost_with_rim(BOT_CLIP));
    assert!(clip > real + 3.0, "{real} and {clip}");
}

#[test]
fn a_player_is_steered_through_three_maps_of_openarena() {
    let Some(tool) = shared("tools/openarena-trips") else { return };
    if !is_installed("/usr/lib/openarena-server") {
        return;
    }
    let maps = ["delta", "fan", "oa_ctf2"];
    let output = Command::new(tool)
        .arg("run")
        .args(maps)
        .args(["--trips", "12", "--waypost", env!("CARGO_BIN_EXE_waypost")])
        .output()
        .unwrap();
    let (said, misses) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    let total: Value = serde_json::from_str(said.lines().last().unwrap_or_default()).expect(&misses);
    assert!(total["map"] == "all" && total["possible"] == 36 && total["arrived"] == 36, "{said}{misses}");
    assert!(total["time_ratio"].as_f64().unwrap() < 0.95, "{said}");
}

#[test]
fn a_flight_that_falls_short_turns_to_a_lower_floor() {
    let ledge = (SOLID, [220.0, 200.0, -616.0], [400.0, 400.0, -600.0]);
    let start = (SOLID, [0.0, 0.0, -16.0], [200.0, 200.0, 0.0]);
    let project =
        Project::with_level("level.bsp", bsp(&[&[start, floor(380.0, 0.0, 200.0), ledge]], &[], ""));
    project.write("config/waypost.toml", "[fixtures.Up]\nkind = 'teleporter'\nbox = [[340, 340, -600], [400, 400, -560]]\ntarget = [500, 100, 0]");
    let server = Running::start(&project, "serve LEVEL --listen 0");
    let mut client = Client::of(&server);
    client.call("add_bot", json!({ "pos": [100, 100, 0] }));
    client.call("head_for", json!({ "id": 1, "goal": [480, 100, 0], "avoid": ["drop"] }));
    let (floors, mut player) = ([start], Player { pos: [100.0, 100.0, 0.0], velocity: [0.0; 3] });
    for _ in 0..100 {
        let body = json!({ "id": 1, "pos": player.pos, "velocity": player.velocity, "grounded": player.is_grounded(&floors) });
        let intent = client.call("tick", json!({ "dt": 0.05, "bodies": [body] }))["intents"][0].clone();
        player.step(&intent, &floors, 0.05);
        if player.pos[0] > 260.0 && player.velocity[0] > 200.0 && player.pos[2] > 0.0 {
            // A rocket stops it over the gap.
            player.velocity = [0.0; 3];
        } else if player.pos[2] <= -600.0 {
            break;
        }
    }
    assert!(player.pos[2] <= -600.0 && player.is_over(&[ledge]), "{:?}", player.pos);
}
