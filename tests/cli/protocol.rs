//! `waypost serve`, and joining it.

mod batches;
mod numbers;
mod options;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use crate::project::{Project, Running, TWO_ROOMS, wait_until};

pub struct Client {
    stream: BufReader<TcpStream>,
    pub heard: Vec<Value>,
}

pub fn request(method: &str, params: Value) -> String {
    json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }).to_string()
}

impl Client {
    pub fn of(server: &Running) -> Self {
        let stream = TcpStream::connect(server.first_line()).unwrap();
        stream
            .set_nodelay(true)
            .and(stream.set_read_timeout(Some(std::time::Duration::from_secs(60))))
            .unwrap();
        Self { stream: BufReader::new(stream), heard: Vec::new() }
    }

    pub fn send(&mut self, line: &str) {
        self.stream.get_mut().write_all(format!("{line}\n").as_bytes()).unwrap();
    }

    pub fn response(&mut self) -> Value {
        loop {
            let message: Value =
                serde_json::from_str(&self.stream.by_ref().lines().next().unwrap().unwrap()).unwrap();
            if message.get("method").is_none() {
                return message;
            }
            self.heard.push(message["params"].clone());
        }
    }

    fn code_of(&mut self, line: &str) -> Value {
        self.send(line);
        self.response()["error"]["code"].take()
    }

    #[track_caller]
    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.send(&request(method, params));
        let response = self.response();
        response.get("result").unwrap_or_else(|| panic!("{response}")).clone()
    }
}

pub fn serve(project: &Project, script: &str) -> Running {
    Running::start(project.write("main.lua", script), "serve LEVEL main.lua --listen 0 --token sesame")
}

/// What `serve` writes for some lines on stdin, on an open map.
fn conversation(lines: &[String]) -> Vec<Value> {
    let outcome = Project::open(9, 9).feed("serve LEVEL", lines.join("\n")).exits(0);
    outcome.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The last digits of a number are noise.
fn rounded(value: Value) -> Value {
    match value {
        Value::Number(number) if number.is_f64() => json!((number.as_f64().unwrap() * 1e9).round() / 1e9),
        Value::Array(items) => items.into_iter().map(rounded).collect(),
        Value::Object(fields) => fields.into_iter().map(|(name, field)| (name, rounded(field))).collect(),
        other => other,
    }
}

#[test]
fn the_manuals_conversation_goes_as_written() {
    let lines = |mark: &'static str| {
        include_str!("../../docs/protocol.md").lines().filter_map(move |line| line.strip_prefix(mark))
    };
    let read = |line: &str| rounded(serde_json::from_str(line).unwrap());
    let outcome =
        Project::open(9, 9).feed("serve LEVEL", lines("→ ").collect::<Vec<_>>().join("\r\n")).exits(0);
    assert_eq!(outcome.out.lines().map(read).collect::<Vec<_>>(), lines("← ").map(read).collect::<Vec<_>>());
    assert!(lines("← ").count() > 9);
}

#[test]
fn a_route_is_that_of_the_command_and_a_scripts_output_is_only_ever_a_notification() {
    let project = Project::depot();
    project.write("main.lua", "print('a\\nb') io.write('half') error('late')");
    let ends = [[9.0, 0.0, 23.0], [19.0, 3.2, 2.5], [90.0, 0.0, 0.0]];
    for to in &ends[1..] {
        let out = project
            .feed("serve LEVEL main.lua", request("route", json!({ "from": ends[0], "to": to })))
            .exits(0)
            .out;
        let messages: Vec<Value> = out.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        let wanted = project.run(&format!("route LEVEL 9,0,23 {},{},{} --json", to[0], to[1], to[2])).json();
        assert!(messages.iter().any(|message| message["result"] == wanted), "{out}");
        assert!(
            messages.iter().any(|message| message["params"]["kind"] == "error") && out.contains("half"),
            "{out}"
        );
    }
}

#[test]
fn mistakes_get_the_standard_errors_and_the_connection_lives_on() {
    let project = Project::open(9, 9);
    let server = serve(&project, "");
    let mut client = Client::of(&server);
    for (line, code) in [
        ("{\"jsonrpc\": ".into(), -32700),
        ("[".repeat(100_000), -32700),
        ("[]".into(), -32600),
        ("7".into(), -32600),
        (r#"{"id":1,"method":"bots"}"#.into(), -32600),
        (request("bots", json!("all")), -32600),
        (request("emit", json!({ "event": "x".repeat(9 << 20) })), -32600),
        (request("rout", json!({})), -32601),
        (request("route", json!({ "from": [1, 1], "to": [2, 2, 0] })), -32602),
        (request("tick", json!({ "dt": -1 })), -32602),
        (request("tick", json!({ "bodies": [{ "id": 1, "pos": [1e300, 0, 0] }] })), -32602),
        (request("add_bot", json!({ "pos": [1, 1, 0], "sped": 1 })), -32602),
        (request("add_obstruction", json!({ "pos": [1, 1, 0], "width": 1 })), -32602),
        (request("hello", json!({ "version": 2 })), -32002),
        (request("hello", json!({ "version": 1, "token": "sesam" })), -32001),
        (request("eval", json!({ "source": "sim.quit()" })), -32001),
        (request("view", json!({})), -32001),
    ] {
        assert_eq!(client.code_of(&line), code, "{}", &line[..line.len().min(80)]);
    }
    client.send(r#"[{"jsonrpc":"2.0","method":"nothing"}]"#);
    client.send(r#"[1, {"jsonrpc":"2.0","method":"bots"}, {"jsonrpc":"2.0","id":"a","method":"bots"}]"#);
    let batch = client.response();
    assert_eq!(
        (&batch[0]["error"]["code"], &batch[1]["id"], &batch[2]),
        (&json!(-32600), &json!("a"), &Value::Null)
    );
    assert_eq!(client.call("tick", json!([]))["time"], 1.0 / 60.0);
}

#[test]
fn an_open_address_needs_a_token_and_an_http_request_runs_nothing() {
    let project = Project::open(9, 9);
    project.run("serve LEVEL --listen 0.0.0.0:0").exits(2).complains(&["needs --token"]);
    let server = serve(&project, "");
    assert!(server.first_line().starts_with("127.0.0.1:"));
    project
        .run(&format!("serve LEVEL --listen {}", server.first_line()))
        .exits(2)
        .complains(&["cannot listen"]);
    let (mut page, mut answer) = (Client::of(&server), String::new());
    page.send(&format!(
        "POST / HTTP/1.1\r\nHost: x\r\n\r\n{}",
        request("add_bot", json!({ "pos": [1, 1, 0] }))
    ));
    page.stream.read_to_string(&mut answer).ok();
    assert_eq!((answer.as_str(), Client::of(&server).call("bots", json!({}))), ("", json!([])));
}

#[test]
fn a_client_that_stalls_or_vanishes_harms_no_other_and_loses_no_recording() {
    let project = Project::drawn(TWO_ROOMS);
    let server = serve(&project, "every(0, function() print(string.rep('x', 100000)) end)");
    let (mut stalled, mut walker, mut game) = (Client::of(&server), Client::of(&server), Client::of(&server));
    stalled.stream.get_mut().write_all(b"{\"half").unwrap();
    for [x, y] in [[1.5, 2.5], [2.5, 3.5], [3.5, 4.5], [4.5, 4.5], [5.5, 4.5], [6.5, 3.5], [7.5, 2.5]] {
        walker.call("record", json!({ "pos": [x, y, 0], "dt": 0.3 }));
    }
    assert_eq!(game.code_of(&request("record", json!({ "pos": [1, 1, 0] }))), -32000);
    (0..300).for_each(|_| _ = game.call("tick", json!({})));
    assert_eq!(game.heard.len(), 300);
    drop(walker);
    wait_until("it is saved", || {
        project.run("route LEVEL 1.5,1.5,0 7.5,1.5,0 --via waypoints").code == Some(0)
    });
}

#[test]
fn a_prompt_and_the_viewer_join_a_running_game_and_a_saved_script_is_reloaded() {
    let project = Project::drawn(TWO_ROOMS);
    let server = serve(&project, "on('ping', function() emit('pong', 1) end)");
    let mut game = Client::of(&server);
    game.call("add_bot", json!({ "pos": [1, 1, 0], "name": "ann" }));
    game.call("subscribe", json!({ "events": ["pong"] }));
    let address = format!("sesame@{}", server.first_line());
    let entries = "bots.get('ann'):explain()\nnothing.here\n1 +\n2";
    project
        .feed(&format!("repl --attach {address}"), entries)
        .exits(0)
        .says(&["ann is at (1, 1, 0)", "\n3\n"])
        .complains(&["nothing"]);
    project.run(&format!("repl --attach x{address}")).exits(2).complains(&["not the server's token"]);

    let mut prompt = Running::start(&project, &format!("repl --attach {address}"));
    std::thread::scope(|scope| {
        let answer = scope.spawn(|| prompt.ask("bots.get('ann'):move_to({ 7, 1, 0 })"));
        wait_until("it has arrived", || {
            game.call("tick", json!({ "dt": 0.1 })).is_object() && answer.is_finished()
        });
        assert_eq!(answer.join().unwrap(), "arrived");
    });

    let page = project.run(&format!("view --attach {address} --no-open")).exits(0).out;
    let (host, path) = page.trim().strip_prefix("http://").unwrap().split_once('/').unwrap();
    let (mut stream, mut start) = (TcpStream::connect(host).unwrap(), [0; 12]);
    write!(stream, "GET /{path} HTTP/1.1\r\nHost: {host}\r\n\r\n")
        .and_then(|()| stream.read_exact(&mut start))
        .unwrap();
    assert!(start.ends_with(b"200"));

    project.write("main.lua", "on('ping', function() emit('pong', 2) end)");
    server.notes("reloaded", 1);
    game.call("emit", json!({ "event": "ping" }));
    assert_eq!(game.heard.last().unwrap(), &json!({ "event": "pong", "args": [2] }));
}
