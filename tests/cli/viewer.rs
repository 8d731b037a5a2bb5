//! The viewer's server. `tests/browser/` tries its page.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};
use tungstenite::{Message, WebSocket};

use crate::project::{Project, Running, wait_until};

struct Site {
    running: Running,
    host: String,
    path: String,
}

pub struct Tab(WebSocket<TcpStream>);

impl Site {
    fn start(project: &Project, script: &str) -> Self {
        project.write("main.lua", format!("print('started') {script}"));
        let running = Running::start(project, "view LEVEL main.lua --no-open");
        let address = running.first_line();
        let (host, path) = address.strip_prefix("http://").unwrap().split_once('/').unwrap();
        Self { running, host: host.into(), path: format!("/{path}") }
    }

    fn status_of(&self, path: &str, headers: &str) -> String {
        let (mut stream, mut start) = (TcpStream::connect(&self.host).unwrap(), [0; 12]);
        write!(stream, "GET {path} HTTP/1.1\r\n{headers}\r\n\r\n").unwrap();
        stream.read_exact(&mut start).unwrap();
        String::from_utf8_lossy(&start[9..]).into()
    }

    fn tab(&self) -> Tab {
        Tab::open(&self.running.first_line())
    }
}

impl Tab {
    pub fn open(address: &str) -> Self {
        let stream = TcpStream::connect(address.split('/').nth(2).unwrap()).unwrap();
        stream.set_read_timeout(Some(std::time::Duration::from_secs(60))).unwrap();
        Self(tungstenite::client(format!("{}socket", address.replace("http:", "ws:")), stream).unwrap().0)
    }

    pub fn send(&mut self, request_id: [u64; 2], request: Value) {
        self.0.send(Message::text(json!({ "request_id": request_id, "ask": request }).to_string())).unwrap();
    }

    /// The data of the next message on a topic.
    pub fn next(&mut self, topic: &str) -> Value {
        loop {
            let bytes = self.0.read().unwrap().into_data();
            let length = u32::from_le_bytes(bytes[..4].try_into().unwrap()) as usize;
            let mut head: Value = serde_json::from_slice(&bytes[4..4 + length]).unwrap();
            if head["topic"] == topic {
                return head["data"].take();
            }
        }
    }
}

fn add(x: f64) -> Value {
    json!({ "edit": { "add": [x, 0, 0] } })
}

#[test]
fn only_its_own_page_with_the_token_is_answered() {
    let project = Project::open(9, 9);
    let (site, other) = (Site::start(&project, ""), Site::start(&project, ""));
    assert!(site.host.starts_with("127.0.0.1:") && site.path.len() >= 32 && site.path != other.path);
    let host = format!("Host: {}", site.host);
    let upgrade = "\r\nConnection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==";
    for (name, more, welcome) in [("", "", "200"), ("main.js", "", "200"), ("socket", upgrade, "101")] {
        let status =
            |path: &str, headers: &str| site.status_of(&format!("{path}{name}"), &format!("{headers}{more}"));
        assert_eq!(status(&site.path, &format!("{host}\r\nOrigin: http://{}", site.host)), welcome);
        for path in ["/", "//", &other.path, &format!("{}/", &site.path[..20])] {
            assert_eq!(status(path, &host), "403", "{path}");
        }
        for origin in ["http://example.test", "null", &format!("http://{}", other.host)] {
            assert_eq!(status(&site.path, &format!("{host}\r\nOrigin: {origin}")), "403");
        }
        assert_eq!(status(&site.path, &host.replace("127.0.0.1", "example.test")), "403");
    }
    assert_eq!(site.status_of(&format!("{}..%2FCargo.toml", site.path), &host), "404");

    let port = site.host.split_once(':').unwrap().1;
    project.run(&format!("view LEVEL --no-open --port {port}")).exits(2).complains(&[
        port,
        "is in use",
        "--port 0",
    ]);
}

#[test]
fn a_bad_message_closes_its_own_connection_and_no_other() {
    let project = Project::open(9, 9);
    let site = Site::start(&project, "");
    let mut good = site.tab();
    let texts = ["{", r#"{"ask":"fly"}"#, r#"{"ask":{"edit":{"add":[1e300,0,0]}}}"#].map(Message::text);
    let huge = Message::text(json!({ "ask": { "lua": " ".repeat(300_000) } }).to_string());
    for (number, message) in (1..).zip(texts.into_iter().chain([Message::binary(vec![1, 2]), huge])) {
        let mut bad = site.tab();
        bad.0.send(message).ok();
        assert!((0..200).any(|_| bad.0.read().is_err()), "{number}");
        good.send([1, number], add(0.0));
        assert_eq!(good.next("answer")["id"], number);
    }
    good.send([1, 9], json!({ "edit": { "remove": 77 } }));
    assert_eq!(good.next("answer")["error"], "there is no waypoint 77");
}

#[test]
fn a_tab_that_reads_nothing_stalls_nobody_and_its_edits_count_once() {
    let project = Project::open(9, 9);
    let flood = "for _ = 1, 500 do draw.text({ 1, 1, 0 }, string.rep('x', 4000)) end
                 every(0, function() draw.text({ 1, 1, 0 }, '') if sim.time() == 4 then print('still going') end end)";
    let site = Site::start(&project, flood);
    let mut deaf = site.tab();
    deaf.send([1, 1], json!({ "watch": ["marks"] }));
    wait_until("the world has gone on", || site.running.out().contains("still going"));
    deaf.send([1, 2], add(0.0));
    let mut again = site.tab();
    while again.next("graph")["lastId"] == 0 {}
    again.send([1, 2], add(0.0));
    again.send([1, 3], add(2.0));
    assert_eq!([again.next("answer"), again.next("answer")], [json!({}), json!({ "id": 2 })]);
}

#[cfg(unix)]
#[test]
fn ctrl_c_saves_a_recording_and_keeps_other_edits_beside_the_file() {
    for (request, file) in
        [(add(0.0), "waypoints/level.unsaved.toml"), (json!({ "walk": "record" }), "waypoints/level.toml")]
    {
        let project = Project::open(9, 9);
        let site = Site::start(&project, "");
        let mut tab = site.tab();
        tab.send([1, 1], request);
        tab.next("answer");
        site.running.interrupt();
        assert!(project.read(file).contains("id = 1"));
        assert_eq!(std::fs::read_dir(project.path("waypoints")).unwrap().count(), 1);
    }
}
