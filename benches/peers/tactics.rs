//! What tactics cost beside plain routes and ticks. A script's work is timed through `World::eval`.

use std::cell::RefCell;

use waypost::{Options, Point, RouteOptions, Via, World};

use super::scene::{DUNGEON, Scene};
use super::timing::{ROUNDS, Row, compare, microseconds, spread};

const LEVELS: [(&str, &str); 3] =
    [DUNGEON, ("nexuiz/stormkeep.bsp", "nexuiz"), ("large/Archipelago.obj", "human")];
const QUERIES: usize = 200;
const LAYERS: [&str; 3] = ["red", "mines", "snipers"];
/// Each of the first two layers has so many discs, six body widths in radius. The third has two viewsheds.
const DISCS: usize = 15;
const FRAME: f64 = 1.0 / 60.0;
const FRAMES: usize = 7200;

pub fn run() -> Option<Vec<Row>> {
    let mut rows = Vec::new();
    for mut scene in LEVELS.into_iter().filter_map(Scene::open) {
        let start = scene.random_floor_point();
        let mut world = scene.with_generated_graph(start);
        // No pair is asked twice, so the cache helps a plain route only as it would in a game.
        let mut pair = || [(); 2].map(|()| scene.random_floor_point()).map(|pos| scene.point(pos));
        let pairs: Vec<_> = std::iter::repeat_with(&mut pair)
            .filter(|&[from, to]| world.route(from, to).is_ok())
            .take(QUERIES * (ROUNDS + 1))
            .collect();
        let points: Vec<_> = pairs.iter().flatten().map(|[x, y, z]| format!("vec({x}, {y}, {z})")).collect();
        let setup = format!(
            "points, size = {{ {} }}, level.class().size
            for index = 1, {DISCS} do
              costs.layer('red', {{ half_life = 30 }}):add(points[index], {{ radius = 6 * size, cost = 4 }})
              costs.layer('mines'):add(points[#points - index], {{ radius = 6 * size, cost = 10 }})
            end
            for index = 1, 2 do
              costs.layer('snipers'):add_seen_from(points[100 + index], {{ range = 30 * size, cost = 3 }})
            end
            local at = 0
            function route(count, options)
              for _ = 1, count do
                at = at + 1
                waypoints.route(points[at % #points + 1], points[(at * 7 + at // #points) % #points + 1], options)
              end
            end",
            points.join(", ")
        );
        world.eval(&setup).unwrap();

        for via in [None, Some(Via::Navmesh)] {
            rows.push(routes(&scene.name, &world, &pairs, via));
        }
        let world = RefCell::new(world);
        rows.extend([scripted_routes(&scene.name, &world), cover(&scene.name, &world)]);
    }
    Some(rows)
}

fn routes(level: &str, world: &World, pairs: &[[Point; 2]], via: Option<Via>) -> Row {
    let side = |layers: &'static [&str]| {
        let mut batches = pairs.chunks(QUERIES);
        let mut batch = move || {
            for &[from, to] in batches.next().unwrap() {
                let mut options = RouteOptions::default();
                (options.via, options.costs) = (via, layers.iter().map(|&name| name.into()).collect());
                drop(world.route_with(from, to, options));
            }
        };
        batch();
        batch
    };
    let means = if via.is_some() { "the navmesh" } else { "waypoints" };
    let work = format!("A route by {means} under three layers, {level}");
    compare(&work, QUERIES, side(&LAYERS), "A plain one", side(&[]))
}

fn scripted_routes(level: &str, world: &RefCell<World>) -> Row {
    let call = |options: &str| world.borrow_mut().eval(&format!("route({QUERIES}, {options})")).unwrap();
    let layers = format!("{{ costs = {{ '{}' }} }}", LAYERS.join("', '"));
    compare(
        &format!("A script's route under three layers, {level}"),
        QUERIES,
        || call(&layers),
        "A plain one",
        || call("nil"),
    )
}

/// The threats stand within 30 body widths of the bot and see it, so that the search has to look about.
fn cover(level: &str, world: &RefCell<World>) -> Row {
    let setup = format!(
        "cases = {{}}
        for _, from in ipairs(points) do
          local spots = level.spots(from, {{ within = 30 * size, sees = {{ from }}, spacing = 4 * size }})
          if #spots >= 8 then
            local threats = {{}}
            for index = 1, 4 do threats[index] = spots[math.random(#spots // 2, #spots)].pos end
            cases[#cases + 1] = {{ from, {{ within = 25 * size, hidden_from = threats, limit = 1 }} }}
          end
          if #cases == {QUERIES} then break end
        end
        function search()
          local found = 0
          for _, case in ipairs(cases) do found = found + #level.spots(case[1], case[2]) end
          return found
        end"
    );
    let call = |source: &str| world.borrow_mut().eval(source).unwrap();
    call(&setup);
    let found = call("search()");
    compare(
        &format!("Cover from four threats, {level}"),
        QUERIES,
        || call("search()"),
        "Twenty routes",
        || call("route(20 * #cases)"),
    )
    .with_note(format!("{found} of {QUERIES} found some"))
}

/// Two minutes of the flags sample, and of bots that heed a layer which is added to all the time.
pub fn frames() {
    println!("| 32 bots | Median | 99th percentile | Worst |\n| --- | --- | --- | --- |");
    let flags = format!("memory.team_size = 16\n{}", include_str!("../../scripts/samples/flags.lua"));
    for (name, options) in [
        ("The flags sample, depot.gltf", Options::default().project(".")),
        ("The same, with no waypoints", Options::default()),
    ] {
        play(name, &mut World::open("maps/depot.gltf", options).unwrap(), &flags);
    }

    let Some(mut scene) = Scene::open(LEVELS[1]) else {
        return;
    };
    let start = scene.random_floor_point();
    let roaming = "local danger, size = costs.layer('danger', { half_life = 10 }), level.class().size
        for _ = 1, 32 do
          bots.spawn(level.random_point()):behave(function(bot)
            while true do
              wait(math.random())
              if not bot:alive() then bot:respawn() end
              bot:move_to(level.random_point(), { costs = { danger } })
            end
          end)
        end";
    for (name, addition) in [
        ("Roaming", ""),
        (
            "The same, and a disc added in every frame",
            "every(0.016, function() danger:add(level.random_point(), { radius = 6 * size, cost = 2 }) end)",
        ),
        (
            "The same, and a viewshed added every second",
            "every(1, function() danger:add_seen_from(level.random_point(), { range = 30 * size, cost = 2 }) end)",
        ),
        (
            "The same, and five carts that move in every frame",
            "for _ = 1, 5 do
               local home = level.random_point()
               local cart = grid.obstruct({ pos = home, radius = size })
               every(0.016, function() cart:move(home + vec(3 * size * math.sin(sim.time()), 0, 0)) end)
             end",
        ),
    ] {
        let mut world = scene.with_generated_graph(start);
        play(&format!("{name}, {}", scene.name), &mut world, &format!("{roaming}\n{addition}"));
    }
}

fn play(name: &str, world: &mut World, script: &str) {
    world.eval(script).unwrap();
    let times = (0..FRAMES).map(|_| microseconds(&mut || world.tick(FRAME, &[]).unwrap()) / 1e3).collect();
    println!("| {name} | {} |", spread(times));
}
