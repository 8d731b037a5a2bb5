//! `--trace`, `waypost replay`, and a bot's history.

use serde_json::{Value, json};

use crate::project::{Project, Running, assert_mentions, wait_until};
use crate::protocol::Client;

const FIXTURE: &[u8] = include_bytes!("../fixtures/trace-v1.trace");

/// A yard 30 by 14, with a wall across it at x = 15 that has a doorway at z = 7.
fn yard() -> Project {
    Project::built(&[
        ("floor", [0.0, -1.0, 0.0], [30.0, 0.0, 14.0]),
        ("north", [14.8, 0.0, 0.0], [15.2, 3.0, 6.2]),
        ("south", [14.8, 0.0, 7.8], [15.2, 3.0, 14.0]),
    ])
}

fn record(project: &Project, script: &str) {
    project.write("main.lua", script).run("run LEVEL main.lua --trace run.trace --seconds 600");
}

fn problems(project: &Project) -> Vec<Value> {
    project.run("replay run.trace --json").exits(0).json()["problems"].as_array().unwrap().clone()
}

fn distance(a: &Value, b: [f64; 3]) -> f64 {
    (0..3).map(|axis| (a[axis].as_f64().unwrap() - b[axis]).powi(2)).sum::<f64>().sqrt()
}

#[test]
fn a_trace_has_each_bot_where_the_script_saw_it_and_needs_neither_script_nor_level() {
    let project = Project::depot();
    let script = "local bot = bots.spawn(level.place('spawn_yard'), { name = 'ann' })
        bot:head_for(level.place('flag'))
        for _ = 1, 6 do wait(1.05) local pos = bot:position() print(('[%f, [%f, %f, %f]]'):format(sim.time(), pos.x, pos.y, pos.z)) end";
    let seen = project.write("main.lua", script).run("run LEVEL main.lua --trace run.trace").exits(0).out;
    let elsewhere = Project::with_level("run.trace", std::fs::read(project.path("run.trace")).unwrap());
    drop(project);
    for line in seen.lines() {
        let (time, pos): (f64, [f64; 3]) = serde_json::from_str(line).unwrap();
        let told = elsewhere.run(&format!("replay run.trace --bot ann --at {time} --json")).exits(0).json();
        assert!(
            distance(&told["bot"]["pos"], pos) < 0.15 && told["bot"]["status"] == "moving",
            "{line}: {told}"
        );
    }
    assert_eq!(seen.lines().count(), 6);
    elsewhere.run("replay run.trace --bot ann --at 3").says(&[
        "sent to `flag`",
        "planned by the waypoints",
        "main.lua:2: bot:head_for",
    ]);
    elsewhere.run("replay run.trace --picture run.svg").exits(0).says(&["Nothing went wrong"]);
    assert_mentions(&elsewhere.read("run.svg"), &["<svg", "depot"]);
    elsewhere.run("replay run.trace --bot anne").exits(2).complains(&["no bot", "`ann`"]);
}

#[test]
fn recording_changes_nothing_in_a_run() {
    let project = Project::depot();
    project.write("main.lua", include_str!("../../scripts/samples/flags.lua"));
    let [plain, traced] = ["", "--trace run.trace"]
        .map(|flag| project.run(&format!("run LEVEL main.lua --seconds 60 --json {flag}")).exits(0).json());
    assert_eq!(plain, traced);
}

#[test]
fn twenty_bots_that_an_obstruction_shuts_out_are_one_line_that_names_it() {
    let project = yard();
    record(
        &project,
        "for i = 0, 19 do
           bots.spawn({ 1 + i % 4, 0, 3 + i // 4 * 2 }):head_for({ 25, 0, 2 + i / 2 })
         end
         wait(0.5)
         grid.obstruct({ pos = { 15, 0, 7 }, width = 1, depth = 3 })",
    );
    let [problem] = &problems(&project)[..] else { panic!("{:?}", problems(&project)) };
    assert_eq!((&problem["kind"], &problem["count"]), (&json!("no_route"), &json!(20)));
    project.run("replay run.trace").says(&["the obstruction at (15, 0, 7)", "20 bots", "main.lua:2"]);
}

#[test]
fn twenty_bots_at_a_door_that_only_the_game_knows_of_are_one_line() {
    let project = yard();
    let mut server =
        Running::start(&project, "serve LEVEL --listen 0 --token sesame --once --trace run.trace");
    let mut game = Client::of(&server);
    game.call("hello", json!({ "version": 1, "token": "sesame" }));
    let mut bodies: Vec<_> =
        (0..20).map(|i| [5.0 + f64::from(i % 4), 0.0, 3.0 + f64::from(i / 4) * 2.0]).collect();
    for (index, pos) in bodies.iter().enumerate() {
        let id = game.call("add_bot", json!({ "pos": pos, "name": format!("b{index}") }))["id"].take();
        game.call("head_for", json!({ "id": id, "goal": [25, 0, 7] }));
    }
    for _ in 0..1800 {
        let sent: Value = (1..).zip(&bodies).map(|(id, pos)| json!({ "id": id, "pos": pos })).collect();
        let tick = game.call("tick", json!({ "dt": 0.05, "bodies": sent }));
        for (pos, intent) in bodies.iter_mut().zip(tick["intents"].as_array().unwrap()) {
            let step = |axis: usize| intent["velocity"][axis].as_f64().unwrap() * 0.05;
            *pos = [(pos[0] + step(0)).min(14.4), 0.0, pos[2] + step(2)];
        }
    }
    drop(game);
    server.wait();
    let [problem] = &problems(&project)[..] else { panic!("{:?}", problems(&project)) };
    assert_eq!((&problem["kind"], problem["bots"].as_array().unwrap().len()), (&json!("stuck"), 20));
    assert!(distance(&problem["pos"], [14.4, 0.0, 7.0]) < 3.0, "{problem}");
    assert_mentions(problem["cause"].as_str().unwrap(), &["the game does not move its body on"]);
}

#[test]
fn problems_at_other_places_or_of_other_causes_stay_apart() {
    let project = yard();
    record(
        &project,
        "for _, x in ipairs({ 2, 3, 27 }) do bots.spawn({ x, 0, 2 }):kill('shot') end
         bots.spawn({ 2, 0, 3 }):kill('burnt')",
    );
    let mut counts: Vec<_> =
        problems(&project).iter().map(|it| format!("{} {}", it["cause"], it["count"])).collect();
    counts.sort();
    assert_eq!(counts, ["\"burnt\" 1", "\"shot\" 1", "\"shot\" 2"]);
}

#[test]
fn a_trace_outlives_a_kill() {
    let project = Project::depot();
    project.write("main.lua", "ann = bots.spawn(level.place('spawn_yard'), { name = 'ann' })");
    let mut prompt = Running::start(&project, "repl LEVEL main.lua --trace run.trace");
    prompt.ask("wait(3), ann:log('last words'), sim.pause()");
    let has_last_words = || project.run("replay run.trace --events").out.contains("last words");
    wait_until("the note is in the file", has_last_words);
    project.run("run LEVEL main.lua --trace run.trace").exits(2).complains(&["run.trace"]);
    drop(prompt);
    assert!(has_last_words());
    let outcome = project.run("replay run.trace --json").exits(0).complains(&["cut short after"]);
    assert!(outcome.json()["complete"] == false && outcome.json()["seconds"].as_f64().unwrap() >= 3.0);
}

#[test]
fn a_cut_trace_gives_its_start_and_another_file_a_clear_error() {
    let project = Project::depot();
    record(&project, include_str!("../../scripts/samples/flags.lua"));
    let whole = std::fs::read(project.path("run.trace")).unwrap();
    let events = |bytes: &[u8]| project.write("cut", bytes).run("replay cut --events").exits(0).out;
    let (all, start) = (events(&whole), events(&whole[..whole.len() * 2 / 3]));
    assert!(all.starts_with(&start) && start.len() > all.len() / 4 && start.len() < all.len());

    let cases: [(&[u8], &str); 4] = [
        (b"", "empty"),
        (&whole[..20], "cut short"),
        (b"waypost trace 99\nnew", "version is 99"),
        (include_bytes!("../../waypoints/depot.toml"), "no trace"),
    ];
    for (bytes, cause) in cases {
        project.write("other", bytes).run("replay other").exits(2).complains(&["other", cause]);
    }
}

#[test]
fn a_trace_is_not_written_over_an_input_and_keeps_a_copy_of_a_strangers_file() {
    let project = Project::open(5, 5);
    project.write("main.lua", "print(1)").write("notes.txt", "mine");
    project.run("run LEVEL main.lua --trace main.lua").exits(2);
    assert_eq!(project.read("main.lua"), "print(1)");
    project.run("run LEVEL main.lua --trace notes.txt").exits(0);
    project.run("run LEVEL mian.lua --trace notes.txt").exits(2);
    project.run("replay notes.txt --events").says(&["print"]);
    assert_eq!(project.read("notes.txt.backup"), "mine");
}

#[test]
fn the_first_format_opens_whole() {
    let project = Project::with_level("old.trace", FIXTURE);
    let outcome = project.run("replay old.trace --events --picture old.png").exits(0);
    assert_eq!(outcome.out, include_str!("../fixtures/trace-v1.txt"));
    assert!(!outcome.err.contains("warning") && project.path("old.png").exists(), "{outcome:?}");
}

#[test]
fn a_bots_history_has_its_orders_plans_and_notes_with_their_lines() {
    Project::depot().check(
        "local bot = bots.spawn(level.place('spawn_yard'))
         bot:head_for(level.place('flag'))
         wait(1)
         grid.obstruct({ pos = { 2, 1.6, 14 }, width = 5, depth = 0.5 })
         wait(1)
         bot:log('half way')
         local function told(seconds)
           local words = {}
           for _, event in ipairs(bot:history(seconds)) do
             if event.kind ~= 'wait' then table.insert(words, event.kind .. ' ' .. math.floor(event.time)) end
           end
           return table.concat(words, ', ')
         end
         assert(told() == 'added 0, order 0, plan 0, plan 1, log 2', told())
         assert(told(1.5) == 'plan 1, log 2', told(1.5))
         local all = bot:history()
         assert(all[2].at == 'test.lua:2' and all[#all].at == 'test.lua:6' and all[#all].text == 'half way')
         assert(tostring(all):find('since an obstruction'))",
    );
}

/// Two rooms, and a lane of one tile between them, from x = 5 to 15 at y = 2.
fn lane() -> Project {
    let wall = ".....@@@@@@@@@@.....\n".repeat(2);
    Project::drawn(&format!("{wall}{}\n{wall}", ".".repeat(20)))
}

#[test]
fn a_jam_names_the_bot_at_its_head_and_each_bots_leg_is_the_one_that_it_is_on() {
    let project = lane();
    record(
        &project,
        "bots.spawn({ 12.5, 2.5, 0 }, { name = 'guard', radius = 0.45, gives_way = false })
         for y = 0.5, 4.5 do bots.spawn({ 1.5, y, 0 }, { name = 'b' .. y, radius = 0.4 }):head_for({ 19, y, 0 }) end",
    );
    let [problem] = &problems(&project)[..] else { panic!("{:?}", problems(&project)) };
    assert_eq!((&problem["cause"], &problem["count"]), (&json!("`guard` stands in the way"), &json!(5)));
    project.run("replay run.trace --bot b0.5 --at 4").says(&["leg 2 of 3"]);
    project.run("replay run.trace --at 600").says(&["guard at (12.5, 2.5, 0)"]);
}

#[test]
fn an_obstruction_that_was_there_before_the_order_is_named_and_drawn() {
    let project = lane();
    record(
        &project,
        "grid.obstruct({ pos = { 10, 2.5, 0 }, width = 0, depth = 3 })
         bots.spawn({ 1, 1, 0 }):move_to({ 19, 1, 0 })",
    );
    project.run("replay run.trace").says(&["no route", "the obstruction at (10, 2.5, 0)"]);
    project.run("replay run.trace --picture run.svg").exits(0);
    assert_mentions(&project.read("run.svg"), &["stroke=\"#e8ecf2\" stroke-width=\"1.5"]);
}

#[test]
fn a_name_stands_for_every_bot_that_has_had_it_and_a_plans_time_is_the_bots_own() {
    let project = Project::open(30, 3);
    record(
        &project,
        "local first = bots.spawn({ 1, 1, 0 }, { name = 'ann' })
         first:kill('shot') first:remove()
         bots.spawn({ 1, 1, 0 }, { name = 'ann', speed = 2 }):move_to({ 21, 1, 0 })",
    );
    project.run("replay run.trace --bot ann").says(&["died at (1, 1, 0): shot [ann", "1 leg, 10 s"]);
}

#[test]
fn a_game_in_rust_leaves_a_trace_with_its_own_triangles() {
    let project = Project::on("");
    let [a, b, c, d] = [[0.0, 0.0, 0.0], [20.0, 0.0, 0.0], [20.0, 0.0, 20.0], [0.0, 0.0, 20.0]];
    let options = waypost::Options::default().class("human").trace(project.path("run.trace"));
    let mut world = waypost::World::from_triangles("yard", &[[a, b, c], [a, c, d]], options).unwrap();
    let bot = world.add_bot(waypost::NewBot::at([2.0, 0.0, 10.0])).unwrap();
    world.head_for(bot, Some([18.0, 0.0, 10.0])).unwrap();
    for _ in 0..100 {
        world.tick(0.05, &[]).unwrap();
    }
    drop(world);
    let outcome =
        project.run("replay run.trace --events --picture run.svg").exits(0).says(&["arrived at (18, 0, 10)"]);
    assert!(!outcome.err.contains("warning"), "{outcome:?}");
    assert_mentions(&project.read("run.svg"), &["yard: 1 bot, up to 5 s"]);
}
