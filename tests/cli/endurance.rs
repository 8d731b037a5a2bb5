//! A served world that is never left in peace. It runs flat out for a simulated minute or two; or, with
//! `WAYPOST_ENDURE=3600`, for that many simulated seconds.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::project::{Project, Running, is_full_run, shared_in_full_run};
use crate::protocol::{Client, serve};
use crate::viewer::Tab;

const SCRIPT: &str = include_str!("endurance.lua");
const STEPS_A_SECOND: u32 = 30;

struct Ordeal<'a> {
    project: &'a Project,
    server: Running,
    game: Client,
    obstructions: VecDeque<Value>,
    reloads: usize,
    refusals: usize,
}

impl Ordeal<'_> {
    /// The script's tally, two random points and a body's size.
    fn ask(&mut self) -> [Value; 4] {
        self.game.call("emit", json!({ "event": "ask" }));
        serde_json::from_value(self.game.heard.pop().unwrap()["args"].take()).unwrap()
    }

    fn disturb(&mut self, second: u32) {
        match second % 5 {
            0 if second % 60 == 30 => self.save("config/waypost.toml", &config(second)),
            0 if second % 60 == 45 => self.break_script(),
            0 => self.save("main.lua", &format!("{SCRIPT}-- {second}")),
            1 => _ = self.game.call("emit", json!({ "event": "edit" })),
            2 => self.obstruct(second),
            3 => self.visit(second),
            _ => {
                let mut guest = Client::of(&self.server);
                guest.call("hello", json!({ "version": 1, "token": "sesame" }));
                let tab = Tab::open(guest.call("view", json!({}))["address"].as_str().unwrap());
                assert_eq!(
                    guest.call("eval", json!({ "source": "do bots.all()[1]:explain() end" }))["failed"],
                    false
                );
                drop(tab);
            }
        }
    }

    fn save(&mut self, name: &str, text: &str) {
        self.project.write(name, text);
        self.reloads += 1;
        self.server.notes("\nreloaded ", self.reloads);
    }

    fn break_script(&mut self) {
        self.project.write("main.lua", "error('planted')");
        self.refusals += 1;
        self.server.notes("not reloaded", self.refusals);
    }

    fn obstruct(&mut self, second: u32) {
        let [_, pos, _, size] = self.ask();
        let size = size.as_f64().unwrap();
        let wall = json!({ "pos": pos, "width": 6.0 * size, "depth": size, "angle": second * 37 });
        self.obstructions.push_back(self.game.call("add_obstruction", wall));
        if self.obstructions.len() > 4 {
            assert_eq!(self.game.call("remove_obstruction", self.obstructions.pop_front().unwrap()), true);
        }
    }

    /// Every other guest leaves in the middle of a request.
    fn visit(&mut self, second: u32) {
        let ([_, from, to, _], mut guest) = (self.ask(), Client::of(&self.server));
        guest.call("route", json!({ "from": from, "to": to }));
        let bot = guest.call("add_bot", json!({ "pos": from }));
        guest.call("head_for", json!({ "id": bot["id"], "goal": to }));
        guest.call("remove_bot", bot);
        if second.is_multiple_of(2) {
            guest.send(r#"{"jsonrpc":"2.0","id":1,"method":"bots"}"#);
        }
    }
}

/// A cache that soon fills, so that its growth is not taken for a leak.
fn config(second: u32) -> String {
    format!("[flow]\ncache_bytes = {}\n", 4_000_000 + second)
}

fn endure(project: &Project, short_form: u32) {
    let long_form = std::env::var("WAYPOST_ENDURE").ok().map(|seconds| seconds.parse::<u32>().unwrap());
    let server = serve(project.configured(&config(0)), SCRIPT);
    let game = Client::of(&server);
    let mut ordeal = Ordeal { project, server, game, obstructions: VecDeque::new(), reloads: 0, refusals: 0 };
    ordeal.game.call("subscribe", json!({ "events": ["answer"] }));
    let (start, step, mut resident) = (Instant::now(), Duration::from_secs(1) / STEPS_A_SECOND, Vec::new());
    for second in 1..=long_form.unwrap_or(short_form) {
        for _ in 0..STEPS_A_SECOND {
            ordeal.game.call("tick", json!({ "dt": step.as_secs_f64() }));
        }
        ordeal.disturb(second);
        resident.extend(ordeal.server.resident());
    }

    let [tally, ..] = ordeal.ask();
    let peaks: Vec<_> =
        resident.chunks(resident.len().div_ceil(6).max(1)).map(|part| *part.iter().max().unwrap()).collect();
    println!(
        "{}: {:.0?}, {} reloads, {tally}; peak kB in each sixth: {peaks:?}",
        project.level,
        start.elapsed(),
        ordeal.reloads
    );
    let said = |kind: &'static str| {
        ordeal.game.heard.iter().filter(move |line| line["kind"] == kind).map(|line| line["text"].to_string())
    };
    assert_eq!(said("print").collect::<Vec<_>>(), [""; 0]);
    let (errors, planted) =
        (said("error").collect::<Vec<_>>(), ["planted", "not reloaded"].repeat(ordeal.refusals));
    let are_planted = errors.iter().zip(&planted).all(|(error, words)| error.contains(words));
    assert!(are_planted && errors.len() == planted.len(), "{errors:#?}");
    assert!(!ordeal.server.err().contains("panicked") && tally["silent"] == 0);
    let count = |status: &str| tally[status].as_u64().unwrap_or(0);
    assert!(
        count("arrived") > 500 && count("arrived") > 4 * (count("stuck") + count("no_route") + count("died"))
    );
    if let [.., before, _, last] = peaks[..] {
        assert!(last * 4 <= before.max(peaks[2]) * 5, "{peaks:?}");
    }
}

#[test]
fn the_depot_endures() {
    endure(&Project::depot(), if is_full_run() { 150 } else { 48 });
}

#[test]
fn a_real_level_endures() {
    let Some(level) = shared_in_full_run("data/nexuiz/stormkeep.bsp") else { return };
    let project = Project::on(&level);
    project.run("generate LEVEL --class nexuiz").exits(0);
    endure(&project, 48);
}
