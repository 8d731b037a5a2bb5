//! The frames of a served game, with their requests, through all that is apt to stall one.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};
use waypost::bench::{FloorSampler, session};
use waypost::{Options, Point, World};

use super::scene::Scene;
use super::timing::{microseconds, spread};

const LEVELS: [(&str, &str); 2] =
    [("nexuiz/stormkeep.bsp", "nexuiz"), ("large/siege_of_greece.obj", "human")];
/// Frames after each disturbance, and between two obstructions.
const FRAMES: usize = 240;
const OBSTRUCTION_INTERVAL: usize = 12;
const OBSTRUCTIONS: usize = 10;
/// In body widths.
const OBSTRUCTION_SIDE: f64 = 4.0;
/// How many of the waypoints round a goal are avoided, to leave no way to it.
const AVOIDED: usize = 40;
const GROUP: usize = 32;
const SCRIPT: &str = "on('arrived', function(bot) bot.memory.trips = (bot.memory.trips or 0) + 1 end)\n";

type Request = (&'static str, Value);

pub fn run() {
    println!("| Level | Bots | Median | 99th percentile | Worst | The worst after each disturbance |");
    println!("| --- | --- | --- | --- | --- | --- |");
    for mut scene in LEVELS.into_iter().filter_map(Scene::open) {
        let folder = tempfile::tempdir().unwrap();
        let graph = folder.path().join("graph.toml");
        let start = scene.random_floor_point();
        scene.generate(start, &graph);
        let options = Options::default().class(&scene.physics.class.name).waypoints(&graph).lazy();
        let world = World::open(&scene.path, options).unwrap();
        for count in [32, 200] {
            Game::start(&mut scene, &graph, count).play(&world);
        }
    }
}

struct Game<'a> {
    scene: &'a mut Scene,
    /// The script and the config.
    files: [PathBuf; 2],
    server: Child,
    answers: BufReader<ChildStdout>,
    reloads: usize,
    ids: Vec<Value>,
    /// The bots whose orders have ended, of which a few are sent on in each frame.
    idle: Vec<Value>,
    /// Each frame's milliseconds, under the disturbance that it followed.
    times: Vec<(&'static str, Vec<f64>)>,
}

impl<'a> Game<'a> {
    fn start(scene: &'a mut Scene, graph: &Path, count: usize) -> Self {
        let files = ["main.lua", "config.toml"].map(|name| graph.with_file_name(name));
        std::fs::write(&files[0], SCRIPT).and_then(|()| std::fs::write(&files[1], "")).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_waypost"));
        command
            .arg("serve")
            .args([&scene.path, &files[0]])
            .arg("--config")
            .arg(&files[1])
            .arg("--waypoints")
            .arg(graph);
        let mut server =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let answers = BufReader::new(server.stdout.take().unwrap());
        let mut game = Self {
            scene,
            files,
            server,
            answers,
            reloads: 0,
            ids: Vec::new(),
            idle: Vec::new(),
            times: Vec::new(),
        };
        let bots = (0..count).map(|_| ("add_bot", json!({ "pos": game.spot() }))).collect();
        game.ids = game.exchange(bots).0.iter().map(|added| added["id"].clone()).collect();
        game
    }

    fn play(mut self, world: &World) {
        self.order_all("first orders", |game| json!({ "goal": game.spot() }));
        self.order_all("all anew", |game| json!({ "goal": game.spot() }));
        let cut_off = cut_off_spots(world, self.spot());
        self.order_all("unreachable", |game| json!({ "goal": game.scene.random.choice(&cut_off) }));
        self.order_all("avoid", |game| {
            let goal = game.scene.random_floor_point();
            let graph = &session(world).world.classes[0].graph;
            let avoid: Vec<_> = graph.nearest_first(goal).take(AVOIDED).map(|(id, _)| id.0).collect();
            json!({ "goal": game.scene.point(goal), "avoid": avoid })
        });
        self.order_all("all anew", |game| json!({ "goal": game.spot() }));
        self.obstruct();
        for (file, name) in [(0, "script"), (1, "config")] {
            self.save(file, name, "");
        }
        self.report();
        if self.ids.len() > GROUP {
            self.times.clear();
            self.work_beside_the_game();
            println!("| {} | Other work | | | | {} |", self.scene.name, self.worst_of_each());
        }
        drop(self.server.stdin.take());
        self.server.wait().unwrap();
    }

    fn work_beside_the_game(&mut self) {
        self.times.push(("a group", Vec::new()));
        let order = json!({ "id": self.ids[..GROUP].to_vec(), "goal": self.spot() });
        self.frame(vec![("head_for", order)]);
        self.idle_frames(FRAMES);

        self.times.push(("generating", Vec::new()));
        writeln!(self.server.stdin.as_mut().unwrap(), r#"{{"jsonrpc":"2.0","method":"generate"}}"#).unwrap();
        self.frames_until_work_ends();

        let class = &self.scene.physics.class;
        let (name, step) = (&class.name, 1.05 * class.step);
        let classes = format!("[classes.{name}]\nstep = {step}\n[classes.twin]\nlike = '{name}'");
        self.save(1, "a changed class", &classes);

        self.times.push(("a new class", Vec::new()));
        let bot = json!({ "pos": self.spot(), "class": "twin" });
        self.frame(vec![("add_bot", bot)]);
        self.frames_until_work_ends();
    }

    /// In real time, since work in the background takes real time.
    fn frames_until_work_ends(&mut self) {
        while self.frame(vec![("progress", json!({}))])[0] != json!([]) {
            std::thread::sleep(Duration::from_secs(1) / 60);
        }
    }

    fn spot(&mut self) -> Point {
        let pos = self.scene.random_floor_point();
        self.scene.point(pos)
    }

    fn order_all(&mut self, name: &'static str, mut order: impl FnMut(&mut Self) -> Value) {
        self.times.push((name, Vec::new()));
        self.idle.clear();
        let ids = self.ids.clone();
        let head_for = |id| {
            let mut params = order(self);
            params["id"] = id;
            ("head_for", params)
        };
        let orders = ids.into_iter().map(head_for).collect();
        self.frame(orders);
        self.idle_frames(FRAMES);
    }

    fn obstruct(&mut self) {
        self.times.push(("obstructions", Vec::new()));
        let side = OBSTRUCTION_SIDE * self.scene.physics.class.width;
        let mut standing = Vec::new();
        for _ in 0..OBSTRUCTIONS {
            let site = json!({ "pos": self.spot(), "width": side, "depth": side });
            standing.push(self.frame(vec![("add_obstruction", site)]).swap_remove(0));
            self.idle_frames(OBSTRUCTION_INTERVAL);
        }
        self.idle_frames(FRAMES);
        for obstruction in standing {
            assert_eq!(self.frame(vec![("remove_obstruction", obstruction)])[0], true);
            self.idle_frames(OBSTRUCTION_INTERVAL);
        }
    }

    /// Frames follow each other with no pause, so the reload is sure to hold one up.
    fn save(&mut self, file: usize, name: &'static str, addition: &str) {
        self.times.push((name, Vec::new()));
        let mut file = std::fs::File::options().append(true).open(&self.files[file]).unwrap();
        writeln!(file, "{addition}").unwrap();
        drop(file);
        let before = self.reloads;
        while self.reloads == before {
            self.idle_frames(1);
        }
        self.idle_frames(FRAMES);
    }

    fn idle_frames(&mut self, count: usize) {
        for _ in 0..count {
            self.frame(Vec::new());
        }
    }

    /// Gives the results of the requests.
    fn frame(&mut self, mut requests: Vec<Request>) -> Vec<Value> {
        for id in std::mem::take(&mut self.idle).into_iter().take(4) {
            requests.push(("head_for", json!({ "id": id, "goal": self.spot() })));
        }
        requests.push(("tick", json!({ "dt": 1.0 / 60.0 })));
        let (mut results, milliseconds) = self.exchange(requests);
        self.times.last_mut().unwrap().1.push(milliseconds);
        let tick = results.pop().unwrap();
        let has_ended = |intent: &&Value| intent["status"] != "moving" && intent["status"] != "died";
        self.idle =
            tick["intents"].as_array().unwrap().iter().filter(has_ended).map(|it| it["id"].clone()).collect();
        results
    }

    /// Times one batch, from the writing of its line to the reading of its answer's.
    fn exchange(&mut self, requests: Vec<Request>) -> (Vec<Value>, f64) {
        let request =
            |(method, params)| json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
        let batch = format!("{}\n", requests.into_iter().map(request).collect::<Value>());
        let mut line = String::new();
        let time = microseconds(&mut || {
            self.server.stdin.as_mut().unwrap().write_all(batch.as_bytes()).unwrap();
            while !line.starts_with('[') {
                self.reloads += usize::from(line.contains("reloaded "));
                line.clear();
                assert!(self.answers.read_line(&mut line).unwrap() > 0, "the server has gone");
            }
        });
        let result = |mut response: Value| response.get_mut("result").expect("every request is sound").take();
        (serde_json::from_str::<Vec<Value>>(&line).unwrap().into_iter().map(result).collect(), time / 1e3)
    }

    fn worst_of_each(&self) -> String {
        let describe = |(name, times): &(&str, Vec<f64>)| {
            format!("{name} {:.1}", times.iter().copied().fold(0.0, f64::max))
        };
        self.times.iter().map(describe).collect::<Vec<_>>().join(", ")
    }

    fn report(&self) {
        let all = spread(self.times.iter().flat_map(|(_, times)| times).copied().collect());
        println!("| {} | {} | {all} | {} |", self.scene.name, self.ids.len(), self.worst_of_each());
    }
}

/// Spots on the floor to which nothing leads from a start.
fn cut_off_spots(world: &World, start: Point) -> Vec<Point> {
    let spots: Vec<_> = {
        let core = &session(world).world;
        let tiles = core.classes[0].nav.mesh.tiles();
        let islands = core.classes[0].nav.mesh.islands().unwrap().all();
        let mut random = fastrand::Rng::with_seed(1);
        let spot_on = |island: &Vec<_>| FloorSampler::new(tiles, island.clone()).sample(tiles, &mut random);
        islands.iter().filter_map(spot_on).map(|pos| core.level.frame.to_external(pos)).collect()
    };
    let cut_off: Vec<_> = spots.into_iter().filter(|&spot| !world.reaches(start, spot)).collect();
    assert!(!cut_off.is_empty());
    cut_off
}
