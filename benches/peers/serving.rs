//! A game's `tick` over loopback, beside the same work with no protocol.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use waypost::{Body, NewBot, Options, World};

use super::timing::{ROUNDS, Row, compare};

pub const TICKS: usize = 50;
pub const DT: f64 = 1.0 / 60.0;

pub fn run() -> Option<Vec<Row>> {
    let folder = tempfile::tempdir().unwrap();
    let map = folder.path().join("plain.map");
    let rows = format!("{}\n", ".".repeat(200)).repeat(200);
    std::fs::write(&map, format!("type octile\nheight 200\nwidth 200\nmap\n{rows}")).unwrap();
    Some(vec![ticks(&map, 32), ticks(&map, 1000), super::c_api::ticks(&map, 1000)])
}

/// A bot's start and goal.
pub fn bot_trip(index: u32) -> [[f64; 3]; 2] {
    let start = [2.0 + f64::from(index % 20), 2.0 + f64::from(index / 20), 0.0];
    [start, [190.0, 190.0 - f64::from(index) / 10.0, 0.0]]
}

fn request(method: &str, params: Value) -> String {
    format!("{}\n", json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }))
}

fn exchange(stream: &mut BufReader<TcpStream>, line: &str) -> String {
    let mut response = String::new();
    stream.get_mut().write_all(line.as_bytes()).and_then(|()| stream.read_line(&mut response)).unwrap();
    response
}

/// The game's own work is left out: its requests are written beforehand, and the responses are only read.
fn ticks(map: &Path, count: u32) -> Row {
    let mut command = Command::new(env!("CARGO_BIN_EXE_waypost"));
    command.arg("serve").arg(map).args(["--listen", "0", "--once"]);
    let mut server = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let address = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let mut stream = BufReader::new(TcpStream::connect(address).unwrap());
    stream.get_ref().set_nodelay(true).unwrap();

    let [mut world, mut rehearsal] = [(); 2].map(|()| World::open(map, Options::default()).unwrap());
    let spawn = |index: u32| {
        let [pos, goal] = bot_trip(index);
        let [id, _] = [&mut world, &mut rehearsal].map(|world| {
            let id = world.add_bot(NewBot::at(pos)).unwrap();
            world.head_for(id, Some(goal)).map(|()| id).unwrap()
        });
        exchange(&mut stream, &request("add_bot", json!({ "pos": pos })));
        exchange(&mut stream, &request("head_for", json!({ "id": id, "goal": goal })));
        Body::new(id, pos)
    };
    let bodies = (0..count).map(spawn).collect();
    let frames = rehearse(rehearsal, bodies);
    let line = |frame: &Vec<Body>| {
        let body = |body: &Body| json!({ "id": body.id, "pos": body.pos, "velocity": body.velocity });
        request("tick", json!({ "dt": DT, "bodies": frame.iter().map(body).collect::<Vec<_>>() }))
    };
    let lines: Vec<_> = frames.iter().map(line).collect();
    let mut frames = frames.chunks(TICKS);
    let mut lines = lines.chunks(TICKS);
    let in_process = || {
        for frame in frames.next().unwrap() {
            assert_eq!(world.tick(DT, frame).unwrap()[0].status, "moving");
        }
    };
    let over_loopback = move || {
        for line in lines.next().unwrap() {
            assert!(exchange(&mut stream, line).contains("\"status\":\"moving\""));
        }
    };
    let row = compare(
        &format!("A game's tick of {count} bots, from Rust"),
        TICKS,
        in_process,
        "Over loopback",
        over_loopback,
    );
    server.wait().unwrap();
    row
}

/// The bodies before each tick.
pub fn rehearse(mut world: World, mut bodies: Vec<Body>) -> Vec<Vec<Body>> {
    let frame = |_| {
        let before = bodies.clone();
        for (body, intent) in bodies.iter_mut().zip(world.tick(DT, &before).unwrap()) {
            body.pos = [0, 1, 2].map(|axis| body.pos[axis] + intent.velocity[axis] * DT);
            body.velocity = Some(intent.velocity);
        }
        before
    };
    (0..ROUNDS * TICKS).map(frame).collect()
}
