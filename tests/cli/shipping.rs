//! What a game that is shipped needs: calls of Lua, the next level, obstructions that move, and a frozen world.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use waypost::{Body, Error, NewBot, NextLevel, Obstruction, Options, OrderOptions, Point, Via, World};

use crate::project::{Project, Running, TWO_ROOMS, assert_mentions, map_of, wait_until};
use crate::protocol::{Client, request, serve};

fn joined(server: &Running) -> Client {
    let mut game = Client::of(server);
    game.call("hello", json!({ "version": 1, "token": "sesame" }));
    game
}

#[track_caller]
fn refuses(game: &mut Client, method: &str, params: Value, code: i32, words: &str) {
    game.send(&request(method, params));
    let response = game.response();
    assert_eq!(response["error"]["code"], code, "{response}");
    assert_mentions(response["error"]["message"].as_str().unwrap(), &[words]);
}

fn lua(game: &mut Client, name: &str, args: Value) -> Value {
    game.call("call", json!({ "name": name, "args": args }))
}

#[test]
fn a_call_gives_any_functions_results_or_says_why_not() {
    let script =
        "squad = { size = 2, grow = function(self, more) self.size = self.size + more return self.size end }
        function echo(...) return ... end
        function names(group) return group.all[1].name, {}, vec(1, 2, 3) end
        function broken() return nil + 1 end
        function slow() wait(1) memory.late = true end
        function stuck() while true do end end
        function loop() local t = {} t.t = t return t end
        function mixed() return { 1, a = 2 }, { [1] = 1, [3] = 3 } end
        function keyed() return { [{}] = 1 } end
        function is_late() return memory.late == true end";
    let project = Project::drawn(TWO_ROOMS);
    let server = serve(&project, script);
    refuses(&mut Client::of(&server), "call", json!({ "name": "echo" }), -32001, "token");
    let game = &mut joined(&server);
    let ann = json!({ "bot": game.call("add_bot", json!({ "pos": [1, 1, 0], "name": "ann" }))["id"] });
    let values = json!([1, null, "é", 0.5, { "a": [true] }, ann, null]);
    assert_eq!(lua(game, "echo", values.clone()), values);
    assert_eq!(game.call("call", json!({ "name": "echo" })), json!([]));
    assert_eq!(lua(game, "names", json!([{ "all": [ann] }])), json!(["ann", [], [1, 2, 3]]));
    assert_eq!(lua(game, "level.sees", json!([ann, [7, 1, 0]])), json!([false]));
    assert_eq!(lua(game, "squad:grow", json!([3])), json!([5]));
    assert_eq!(lua(game, "bot:status", json!([ann]))[0], "idle");
    assert!(
        lua(game, "navmesh.path", json!([ann, [7, 1, 0], { "nearest": true }]))[0]["length"]
            .as_f64()
            .unwrap()
            > 8.0
    );
    let post = lua(game, "grid.obstruct", json!([{ "pos": [2, 3, 0], "radius": 0.5 }]))[0]["id"].take();
    assert_eq!(lua(game, "obstruction:remove", json!([{ "obstruction": post }])), json!([true]));
    assert_eq!(lua(game, "obstruction:stands", json!([{ "obstruction": post }])), json!([false]));
    assert_eq!(lua(game, "mixed", json!([])), json!([{ "1": 1, "a": 2 }, { "1": 1, "3": 3 }]));

    for (name, code, words) in [
        ("level.seas", -32602, "`level.sees`"),
        ("nothing.at.all", -32602, "no function"),
        ("squad.size", -32602, "no function"),
        ("", -32602, "no function"),
        ("broken", -32000, "main.lua:4:"),
        ("broken", -32000, "main.lua:4:"),
        ("slow", -32000, "waits"),
        ("keyed", -32000, "as keys"),
        ("generator.run", -32000, "`generate`"),
        ("gaurd:status", -32602, "first argument"),
        ("stuck", -32000, "budget"),
        ("loop", -32000, "holds itself"),
        ("level.sees", -32000, "level.sees"),
    ] {
        refuses(game, "call", json!({ "name": name }), code, words);
    }
    refuses(game, "call", json!({ "name": "echo", "args": [[{ "bot": 9 }]] }), -32602, "no bot 9");
    game.call("tick", json!({ "dt": 2 }));
    assert_eq!(lua(game, "is_late", json!([])), json!([false]));
}

#[test]
fn the_next_level_starts_afresh_with_the_same_script_and_a_bad_one_changes_nothing() {
    let project = Project::depot();
    project.write("small.map", map_of(TWO_ROOMS)).write("bad.map", "type octile\nheight x");
    project.write(
        "main.lua",
        "function state() return level.class().name, #grid.obstructions(), memory.mark, sim.args.mode end
        function mark() memory.mark = 1 end
        emit('began', waypoints.count())",
    );
    let line = "serve LEVEL main.lua --listen 0 --token sesame --set mode=ctf --trace match.trace --waypoints waypoints/depot.toml";
    let mut server = Running::start(&project, &format!("{line} --once"));
    let mut game = joined(&server);
    game.call("subscribe", json!({ "events": ["began"] }));
    let old = game.call("add_bot", json!({ "pos": [9, 0, 23] }))["id"].take();
    game.call("add_obstruction", json!({ "pos": [12, 0, 23], "radius": 1 }));
    game.call("tick", json!({ "dt": 1 }));
    lua(&mut game, "mark", json!([]));
    lua(&mut game, "waypoints.remove", json!([1]));
    refuses(&mut game, "load_level", json!({ "path": "bad.map" }), -32000, "bad.map");
    assert_eq!(lua(&mut game, "state", json!([])), json!(["human", 1, 1, "ctf"]));

    game.send(r#"{"jsonrpc":"2.0","id":"waiting","method":"eval","params":{"source":"wait(9)"}}"#);
    game.send(&request("load_level", json!({ "path": "small.map" })));
    assert_eq!(game.response()["error"]["code"], -32000);
    assert_eq!(game.response()["result"]["waypoints"], 0);
    assert_eq!(game.heard.last(), Some(&json!({ "event": "began", "args": [0] })));
    assert_eq!(lua(&mut game, "state", json!([])), json!(["point", 0, null, "ctf"]));
    assert_ne!(game.call("add_bot", json!({ "pos": [1, 1, 0] }))["id"], old);
    refuses(&mut game, "remove_bot", json!({ "id": old }), -32602, "no bot");
    assert_eq!(game.call("tick", json!({ "dt": 0.5 }))["time"], 0.5);
    project.save("small.map", map_of(&TWO_ROOMS.replace('@', ".")));
    server.notes("reloaded small.map", 1);

    assert_eq!(game.call("load_level", json!({ "path": "maps/depot.gltf" }))["waypoints"], 47);
    server.notes("left unsaved edits", 1);
    drop(game);
    assert!(server.wait().success());
    for (trace, level) in [("match.trace", "depot"), ("match.2.trace", "small"), ("match.3.trace", "depot")] {
        project.run(&format!("replay {trace}")).says(&[level]);
    }
}

#[test]
fn a_level_comes_back_with_its_graph_and_neither_a_broken_script_nor_a_missing_file_is_shipped() {
    let project = Project::depot();
    project.write("main.lua", "function stop() sim.quit(3) end");
    let (level, options) =
        (project.path("maps/depot.gltf"), Options::default().script(project.path("main.lua")));
    assert!(World::open(&level, options.clone().project(project.path("none"))).is_err());
    assert!(World::open(&level, options.clone().waypoints(project.path("none.toml")).frozen()).is_err());
    let mut world = World::open(&level, options.waypoints(project.path("waypoints/depot.toml"))).unwrap();
    world.call("stop", &[]).unwrap();
    assert_eq!(world.quit_status(), Some(3));
    assert_mentions(&world.call("sim.time", &[]).unwrap_err().to_string(), &["ended the run"]);
    world.load_level(NextLevel::file(&level)).unwrap();
    project.write("main.lua", "oops(");
    assert_mentions(&world.load_level(NextLevel::file(&level)).unwrap_err().to_string(), &["main.lua:1"]);
    assert_eq!(world.call("waypoints.count", &[]).unwrap(), [47]);
}

#[test]
fn a_game_that_calls_quit_gives_the_status_but_an_event_does_not() {
    let project = Project::open(9, 9);
    project.write("main.lua", "on('done', sim.quit)");
    let status_after = |name: &str, args: &[Value]| {
        let options = Options::default().script(project.path("main.lua"));
        let mut world = World::open(project.path("level.map"), options).unwrap();
        world.call(name, args).unwrap();
        world.quit_status()
    };
    assert_eq!(status_after("sim.quit", &[json!(3)]), Some(3));
    assert_eq!(status_after("emit", &[json!("done"), json!(3)]), Some(0));
}

#[test]
fn a_rust_game_keeps_its_functions_and_its_viewer_and_its_script_hears_of_early_bots() {
    let project = Project::open(9, 9);
    project.write("main.lua", "local count = base() on('added', function() count = count + 1 end) function total() return count end");
    let mut world =
        World::open(project.path("level.map"), Options::default().script(project.path("main.lua"))).unwrap();
    world.add_bot(NewBot::at([1.0, 1.0, 0.0])).unwrap();
    world.add_function("base", |_| Ok(json!(10))).unwrap();
    assert_eq!(world.call("total", &[]).unwrap(), [11]);
    let address = world.view(0).unwrap();
    let [a, b, c] = [[0.0, 0.0, 0.0], [0.0, 0.0, 30.0], [30.0, 0.0, 0.0]];
    world.load_level(NextLevel::triangles("yard", &[[a, b, c]])).unwrap();
    assert_eq!(world.call("total", &[]).unwrap(), [10]);
    assert!(world.reaches([2.0, 0.0, 2.0], [20.0, 0.0, 2.0]) && world.view(0).unwrap() == address);
    drop(world);
    assert!(
        std::net::TcpListener::bind(address.split('/').nth(2).unwrap()).is_ok(),
        "the port is free again"
    );
}

fn contents(folder: &Path) -> BTreeMap<PathBuf, (std::time::SystemTime, Vec<u8>)> {
    let mut all =
        BTreeMap::from([(folder.into(), (folder.metadata().unwrap().modified().unwrap(), Vec::new()))]);
    for path in folder.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path()) {
        all.extend(contents(&path));
    }
    all.get_mut(folder).unwrap().1 = std::fs::read(folder).unwrap_or_default();
    all
}

#[test]
fn a_frozen_server_writes_nothing_and_has_no_prompt() {
    let project = Project::depot();
    project.feed("repl LEVEL", "waypoints.remove(1)").exits(0);
    project.write("main.lua", "function try()
          waypoints.remove(2)
          recorder.start() recorder.feed({ 9, 0, 23 }) recorder.mark() recorder.stop()
          return waypoints.save() or waypoints.save('copy.toml') or waypoints.restore() or draw.picture('a.png')
            or io.open('log.txt', 'w') or os.remove('waypoints/depot.toml') or os.rename('waypoints/depot.toml', 'b') or false
        end");
    let before = contents(&project.path(""));
    let mut server =
        Running::start(&project, "serve LEVEL main.lua --frozen --listen 0 --token sesame --once");
    let mut game = joined(&server);
    assert_eq!(lua(&mut game, "try", json!([])), json!([false]));
    assert!(game.call("generate", json!({}))["waypoints"].as_u64().unwrap() > 40);
    for (method, params) in [
        ("eval", json!({ "source": "1" })),
        ("complete", json!({ "text": "a" })),
        ("view", json!({})),
        ("record", json!({ "pos": [9, 0, 23] })),
    ] {
        refuses(&mut game, method, params, -32000, "frozen");
    }
    game.call("load_level", json!({ "path": "maps/depot.gltf" }));
    assert_eq!(lua(&mut game, "try", json!([])), json!([false]));
    game.call("tick", json!({ "dt": 3 }));
    drop(game);
    assert!(server.wait().success() && contents(&project.path("")) == before);
    project.run("serve LEVEL --frozen --trace a.trace").exits(2).complains(&["--frozen"]);
}

#[test]
fn a_world_that_watches_takes_up_a_saved_script_unless_it_is_frozen() {
    let project = Project::open(9, 9);
    project.write("main.lua", "function answer() return 1 end");
    let options = Options::default().script(project.path("main.lua")).watch();
    let mut worlds =
        [options.clone(), options.frozen()].map(|it| World::open(project.path("level.map"), it).unwrap());
    let answer =
        |world: &mut World| world.tick(0.1, &[]).and_then(|_| world.call("answer", &[])).unwrap().remove(0);
    assert_eq!(worlds.each_mut().map(answer), [1, 1]);
    project.save("main.lua", "function answer() return 22 end");
    wait_until("it is reloaded", || answer(&mut worlds[0]) == 22);
    worlds[1].reload();
    assert_eq!(answer(&mut worlds[1]), 1);
    assert!(matches!(worlds[1].eval("1"), Err(Error::Frozen(_))));
}

fn across([x, _, z]: Point, [other_x, _, other_z]: Point) -> f64 {
    (x - other_x).hypot(z - other_z)
}

/// Open floor, with a wall at x = 20 along each range of z.
fn yard(walls: &[(f64, f64)]) -> World {
    let floor = [[0.0, 0.0, 0.0], [0.0, 0.0, 30.0], [40.0, 0.0, 30.0], [40.0, 0.0, 0.0]];
    let walls = walls
        .iter()
        .map(|&(from, to)| [[20.0, 0.0, from], [20.0, 0.0, to], [20.0, 3.0, to], [20.0, 3.0, from]]);
    let triangles: Vec<_> = walls.chain([floor]).flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
    World::from_triangles("yard", &triangles, Options::default()).unwrap()
}

#[test]
fn bots_get_past_a_cart_that_moves_in_every_frame_by_every_means() {
    for via in [Via::Waypoints, Via::Navmesh, Via::Grid, Via::Flow] {
        let nearest = cross_the_track_of_a_cart(yard(&[]), Some(via));
        assert!(nearest > 2.0, "{via:?}: {nearest} from the cart");
    }
}

#[test]
fn bots_get_through_doorways_that_a_cart_shuts_in_turn() {
    for via in [None, Some(Via::Navmesh), Some(Via::Grid), Some(Via::Flow)] {
        cross_the_track_of_a_cart(yard(&[(0.0, 8.0), (10.0, 20.0), (22.0, 30.0)]), via);
    }
}

/// Asserts that eight bots arrive, and gives how near any came to the cart's center.
fn cross_the_track_of_a_cart(mut world: World, via: Option<Via>) -> f64 {
    world.generate().unwrap();
    let cart = world.obstruct(Obstruction::circle([20.0, 0.0, 15.0], 2.0)).unwrap();
    let mut options = OrderOptions::default();
    options.via = via;
    let mut bodies = Vec::new();
    for lane in 0..8 {
        let pos = [2.0 + f64::from(lane), 0.0, 8.0 + 2.0 * f64::from(lane)];
        bodies.push(Body::new(world.add_bot(NewBot::at(pos)).unwrap(), pos));
        world.head_for_with(bodies[lane as usize].id, [38.0, 0.0, pos[2]], options.clone()).unwrap();
    }
    let (mut statuses, mut nearest) = (Vec::new(), f64::INFINITY);
    for frame in 0..1000 {
        let center = [20.0, 0.0, 15.0 + 6.0 * (f64::from(frame) / 200.0).sin()];
        world.move_obstruction(cart, center, None).unwrap();
        statuses.clear();
        for (intent, body) in world.tick(0.02, &bodies).unwrap().into_iter().zip(&mut bodies) {
            body.pos = [0, 1, 2].map(|axis| body.pos[axis] + intent.velocity[axis] * 0.02);
            nearest = nearest.min(across(body.pos, center));
            statuses.push(intent.status);
        }
    }
    assert_eq!(statuses, ["arrived"; 8], "{via:?}");
    nearest
}

#[test]
fn a_moved_obstruction_opens_its_old_ground_takes_its_followers_along_and_is_traced() {
    let (open, wall) = (".".repeat(30), format!("{0}@@{0}\n", ".".repeat(14)).repeat(20));
    let project = Project::drawn(&format!("{open}\n{wall}{open}"));
    project.write(
        "test.lua",
        "local cart = grid.obstruct({ pos = { 15, 0.5, 0 }, width = 1, depth = 3 })
        local ann, bob = bots.spawn({ 2, 0.5, 0 }), bots.spawn({ 2, 9, 0 })
        ann:head_for({ 28, 0.5, 0 })
        bob:head_for(cart)
        wait(0.5)
        cart:move({ 5, 16, 0 }, 90)
        assert(cart.pos.y == 16 and cart:distance({ 7, 16, 0 }) == 0.5 and grid.obstructions()[1] == cart)
        wait(6)
        assert(ann:status() == 'arrived' and bob:status() == 'arrived' and cart:distance(bob) < 1)
        local mud = grid.paint({ pos = { 25, 5, 0 }, radius = 2, cost = 9 })
        local function toll() return navmesh.path({ 25, 14, 0 }, { 25, 16, 0 }).toll end
        assert(toll() == 0 and not mud:move({ 25, 15, 0 }) and toll() > 1)
        assert(cart:remove() and not pcall(cart.move, cart, bob))",
    );
    project.run("run LEVEL test.lua --trace a.trace").exits(0);
    project.run("replay a.trace --events").says(&["the obstruction at (5, 16, 0) has moved there"]);
}
