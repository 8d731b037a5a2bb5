//! Long work beside a running world: it shows progress, can be cancelled, and holds nothing up.

use serde_json::{Value, json};
use waypost::{NewBot, Obstruction, Options, OrderOptions, Via, World};

use crate::project::{DEPOT, Project, Running, assert_mentions, map_of, wait_until};
use crate::protocol::{Client, request, serve};

/// Links two waypoints, and then works until the file `go` appears.
const HELD_GENERATOR: &str = r#"
return { run = function()
  waypoints.link(waypoints.add({ 1, 1, 0 }), waypoints.add({ 7, 1, 0 }))
  while not io.open("go") do
    waypoints.progress(1, 4)
    wait()
  end
  return 1
end }"#;

fn project_with_held_generator() -> Project {
    let project = Project::open(9, 9);
    project.configured("[generator]\nscript = 'held.lua'").write("config/held.lua", HELD_GENERATOR);
    project
}

fn join(server: &Running) -> Client {
    let mut client = Client::of(server);
    client.call("hello", json!({ "version": 1, "token": "sesame" }));
    client
}

fn eval(client: &mut Client, source: &str) -> Value {
    client.call("eval", json!({ "source": source }))["output"].take()
}

fn wait_for_generator(client: &mut Client) {
    wait_until("the generator's progress", || {
        let job = client.call("progress", json!({}))[0].take();
        job["task"] == "generating" && job["share"] == 0.25
    });
}

#[test]
fn a_game_ticks_while_it_generates_and_an_edit_starts_it_again() {
    let project = project_with_held_generator();
    let server = serve(&project, "on('waypoint', function(id) memory.last = id end)");
    let mut game = join(&server);
    game.send(&request("generate", json!({})));
    wait_for_generator(&mut game);
    assert_eq!(game.call("tick", json!({ "dt": 0.5 }))["intents"], json!([]));
    assert_eq!(eval(&mut game, "waypoints.count(), waypoints.add({ 4, 7, 0 })"), json!(["0\t1"]));
    game.send(&request("generate", json!({})));
    assert_mentions(&game.response()["error"].to_string(), &["at work already"]);

    project.write("go", "");
    assert_eq!(game.response()["result"], json!({ "waypoints": 3, "links": 2 }));
    assert_eq!(eval(&mut game, "waypoints.get(1).pos.y, memory.last"), json!(["7.0\t3"]));
    assert_eq!(eval(&mut game, "waypoints.undo(), waypoints.count()"), json!(["true\t1"]));
    assert_eq!(game.call("progress", json!({})), json!([]));
}

#[test]
fn any_number_of_notifications_may_come_before_a_games_next_tick() {
    let project = project_with_held_generator();
    let server = serve(&project, "");
    let mut game = join(&server);
    game.call("tick", json!({}));
    game.send(&request("generate", json!({})));
    for _ in 0..200 {
        game.send(r#"{"jsonrpc":"2.0","method":"emit","params":{"event":"frame"}}"#);
    }
    assert_eq!(game.call("tick", json!({}))["intents"], json!([]));
}

#[test]
fn an_entrys_work_is_finished_at_the_end_of_input_and_its_errors_fail_it() {
    let project = Project::open(9, 9);
    let lines = [
        request("eval", json!({ "source": "generator.run({ budget = -1 }) print('went on')" })),
        json!({ "jsonrpc": "2.0", "method": "eval", "params": { "source": "generator.run() waypoints.save()" } }).to_string(),
        request("tick", json!({})),
        request("eval", json!({ "source": "1" })),
    ];
    let out = project.feed("serve LEVEL", lines.join("\n")).exits(0).out;
    assert!(out.contains(r#""failed":true"#) && !out.contains("went on"), "{out}");
    assert!(project.path("waypoints/level.toml").exists());
}

#[test]
fn a_cancelled_generation_changes_nothing() {
    let project = project_with_held_generator();
    let server = serve(&project, "");
    let mut client = join(&server);
    let notify = |method| json!({ "jsonrpc": "2.0", "method": method }).to_string();
    for start in [request("generate", json!({})), request("eval", json!({ "source": "generator.run()" }))] {
        client.send(&start);
        wait_for_generator(&mut client);
        client.send(&notify("cancel"));
        let answer = client.response();
        assert!(
            answer["result"]["failed"] == false || answer["error"]["message"] == "generating was cancelled"
        );
        wait_until("the job's end", || client.call("progress", json!({})) == json!([]));
        assert_eq!(eval(&mut client, "waypoints.count()"), json!(["0"]));
    }
    assert!(!project.path("waypoints").exists());
}

#[test]
fn a_file_of_requests_runs_in_order_and_gives_what_the_commands_do() {
    let project = Project::on(DEPOT);
    let generated = project.run("generate LEVEL --waypoints other.toml --json").exits(0).json();
    let checked = project.run("check LEVEL --waypoints other.toml --json").json();
    let route = request("route", json!({ "from": [9, 0, 23], "to": [19, 3.2, 2.5], "via": "waypoints" }));
    let lines = [
        format!("[{},{route}]", request("generate", json!({}))),
        request("eval", json!({ "source": "('%.9f'):format(waypoints.check().coverage)" })),
        request("eval", json!({ "source": "waypoints.clear() print(generator.run({ budget = 20 }) > 0)" })),
        request("eval", json!({ "source": "waypoints.count() <= 20, waypoints.undo(), waypoints.count()" })),
    ];
    let out = project.feed("serve LEVEL", lines.join("\n")).exits(0).out;
    let messages = out.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let answers: Vec<_> = messages.filter(|message| message.get("method").is_none()).collect();
    assert_eq!(answers[0][0]["result"]["waypoints"], generated["waypoints"]);
    assert!(answers[0][1]["result"]["ids"][1].is_number(), "{out}");
    let outputs: Vec<_> = answers[1..].iter().map(|answer| &answer["result"]["output"][0]).collect();
    let coverage = format!("{:.9}", checked["coverage"].as_f64().unwrap());
    assert_eq!(outputs, [&coverage, "true", "true\ttrue\t0"]);
    assert_eq!(
        project.read("waypoints/depot.toml").lines().count(),
        project.read("other.toml").lines().count()
    );
}

#[test]
fn a_level_is_reloaded_in_the_background_before_the_script_that_was_saved_with_it() {
    let project = Project::drawn(".....\n.....\n.....");
    project.write("main.lua", "memory.version = 1");
    let options = Options::default().script(project.path("main.lua"));
    let mut world = World::open(project.path("level.map"), options).unwrap();
    world.tick(0.1, &[]).unwrap();
    let has_way = |world: &World| world.route([0.5, 0.5, 0.0], [4.5, 0.5, 0.0]).is_ok();

    project.write("level.map", map_of("..@..\n..@..\n..@.."));
    world.start_reloading();
    assert!(has_way(&world) && world.cancel());
    assert!(world.progress().is_empty() && has_way(&world));

    project.write("level.map", map_of("..@...\n..@...\n..@..."));
    project
        .write("main.lua", "memory.version = 2 memory.way = navmesh.path({ 0.5, 0.5, 0 }, { 4.5, 0.5, 0 })");
    world.start_reloading();
    assert_eq!(world.eval("memory.version, waypoints.add({ 0.5, 1.5, 0 })").unwrap(), "1\t1");
    wait_until("the reload", || world.progress().is_empty());
    assert_eq!(world.eval("memory.version, memory.way, waypoints.count()").unwrap(), "2\tnil\t1");
}

#[test]
fn a_new_class_moves_the_same_however_soon_it_is_prepared() {
    let project = Project::on(DEPOT);
    project.configured("[classes.dog]\nlike = 'human'\nwidth = 0.4\nheight = 0.7");
    let play = |via, finishing_tick: Option<usize>| {
        let mut world = World::open(DEPOT, Options::default().project(project.path(""))).unwrap();
        world.tick(0.1, &[]).unwrap();
        let mut dog = NewBot::at([9.0, 0.0, 23.0]);
        dog.class = Some("dog".into());
        let dog = world.add_bot(dog).unwrap();
        world.obstruct(Obstruction::circle([9.0, 0.0, 20.0], 1.0)).unwrap();
        let mut options = OrderOptions::default();
        options.via = Some(via);
        world.head_for_with(dog, [19.0, 3.2, 2.5], options).unwrap();
        assert!(finishing_tick.is_some() || world.cancel());
        let step = |tick| {
            if finishing_tick == Some(tick) {
                wait_until("the preparing", || world.progress().is_empty());
            }
            world.tick(0.05, &[]).unwrap().remove(0)
        };
        let intents: Vec<_> = (0..400).map(step).collect();
        assert_eq!(intents[399].status, "arrived");
        intents.iter().map(|intent| intent.pos).collect::<Vec<_>>()
    };
    for via in [Via::Navmesh, Via::Grid, Via::Flow] {
        let unprepared = play(via, None);
        assert!(play(via, Some(0)) == unprepared && play(via, Some(30)) == unprepared, "{via:?}");
    }
}
