//! A new project, its samples and the tutorial.

use crate::project::{Outcome, Project, assert_mentions};

fn new_project() -> Project {
    let project = Project::on("maps/depot.gltf");
    project.run("new .").exits(0);
    project
}

fn sample(name: &str, seconds: u32) -> Outcome {
    let outcome = new_project().run(&format!("run LEVEL scripts/{name}.lua --seconds {seconds}")).exits(0);
    assert_eq!(outcome.err, "");
    outcome
}

#[test]
fn a_new_project_runs_at_once_and_overwrites_nothing() {
    assert_eq!(sample("main", 60).out.matches("arrived").count(), 3);
    let project = new_project();
    assert!(
        project.read(".luarc.json").contains("scripts/types")
            && project.read("scripts/types/waypost.lua").contains("---@meta")
    );
    let config = project.read("config/waypost.toml").replace("# speed = 5.0", "speed = 2.0");
    project.write("config/waypost.toml", &config).check("assert(level.class().speed == 2)");
    project.run("new .").exits(2).complains(&["exists already"]);
    assert_eq!(project.read("config/waypost.toml"), config);
}

#[test]
fn the_patrol_goes_round() {
    assert!(sample("patrol", 90).out.matches("item_health: arrived").count() >= 3);
}

/// Runs a sample with a watcher put in before a line of it, where the sample's own locals are in view.
fn watched(name: &str, level: &str, before: &str, watcher: &str, seconds: u32) -> Outcome {
    let project = new_project();
    let source = project.read(&format!("scripts/{name}.lua"));
    assert!(source.contains(before));
    project.write("watched.lua", source.replacen(before, &format!("{watcher}\n{before}"), 1));
    let outcome = project.run(&format!("run {level} watched.lua --seconds {seconds}")).exits(0);
    assert_eq!(outcome.err, "");
    outcome
}

#[test]
fn the_guard_hears_sees_searches_and_goes_back() {
    let watcher = "
        local say, searched = print, {}
        on('arrived', function(bot) searched[#searched + 1] = bot == guard and guard:position() or nil end)
        local function print(line)
          if line:find('what was') then assert(not level.sees(guard, thief) and thief:position():distance(loot) < 1) end
          if line:find('halt') then assert(level.sees(guard, thief)) end
          if line:find('searching') then
            assert(guard:position():distance((guard:last_seen(thief))) < 0.5 and not guard:sees(thief, EYES))
            searched = {}
          end
          if line:find('post') then assert(guard:position():distance(post) < 0.5 and (sim.time() < 1 or #searched >= 3)) end
          say(line)
        end";
    let round = "guard: what was that?\nguard: halt!\nguard: searching\nguard: at my post\n";
    let out = watched("guard", "LEVEL", "---Blocks until", watcher, 150).out;
    assert!(out.matches(round).count() >= 2, "{out}");
}

#[test]
fn both_teams_take_flags() {
    let out = sample("flags", 600).says(&["has the red flag", "has the blue flag", "it was tagged by"]).out;
    for team in ["red", "blue"] {
        assert!(out.lines().any(|line| line.starts_with(team) && line.contains("scores")), "{out}");
    }
}

#[test]
fn attackers_spread_over_the_routes_and_learn_where_they_die() {
    // A trap kills every red bot that passes the middle of its team's shortest way.
    let watcher = |learns: bool| {
        format!(
            "
        local shortest = waypoints.route(base.red, base.blue)
        local trap, deaths, ways = shortest.points[#shortest.points // 2 + 1], 0, {{}}
        if not {learns} then every(0.05, function() danger.red:clear() end) end
        every(0.1, function()
          for _, bot in ipairs(bots.all {{ team = 'red' }}) do
            if bot:alive() and bot:position():distance(trap) < 2 then bot:kill() deaths = deaths + 1 end
            if math.abs(bot:position().x - 24) < 0.5 then ways[bot:position().z // 8] = true end
          end
        end)
        task(function()
          wait(299)
          local count = 0
          for _ in pairs(ways) do count = count + 1 end
          print('deaths and ways', deaths, count)
        end)"
        )
    };
    let [(heedless, _), (wary, ways)] = [false, true].map(|learns| {
        let out = watched("flags", "LEVEL", "on(\"died\"", &watcher(learns), 300).out;
        let line = out.lines().find(|line| line.starts_with("deaths and ways")).unwrap();
        let numbers: Vec<u32> = line.split('\t').filter_map(|word| word.parse().ok()).collect();
        (numbers[0], numbers[1])
    });
    assert!(2 * wary < heedless && ways >= 2, "{wary} and {heedless} deaths, {ways} ways");
}

#[test]
fn the_army_keeps_its_ranks_through_the_pass_and_surrounds_the_keep() {
    let watcher = "
        local function extent(axis)
          local low, high = math.huge, -math.huge
          for _, bot in ipairs(army) do low, high = math.min(low, bot:position()[axis]), math.max(high, bot:position()[axis]) end
          return high - low, (low + high) / 2
        end
        local say = print
        local function print(line)
          if line:find('march') then
            -- The rams need 27 s for the way alone.
            assert(math.abs(extent('x') - 10) < 1 and math.abs(extent('y') - 10) < 1 and sim.time() < 33, sim.time())
          else
            local angles = {}
            for index, bot in ipairs(army) do
              local offset = bot:position() - vec(keep)
              angles[index] = math.atan(offset.y, offset.x)
              assert(keep:distance(bot) < 5)
            end
            table.sort(angles)
            for index, angle in ipairs(angles) do assert((angles[index % #angles + 1] - angle) % (2 * math.pi) < 0.5) end
          end
          say(line)
        end
        local march <close> = every(0.2, function() assert(sim.time() > 30 or extent('x') < 18) end)";
    watched("siege", "maps/pass.toml", "---@param what", watcher, 90)
        .says(&["the march: arrived", "the siege: arrived"]);
}

#[test]
fn the_tutorial_works_as_written() {
    const REPL: &str = "repl maps/depot.gltf scripts/mine.lua";
    let (project, mut steps) = (Project::on(""), 0);
    for block in include_str!("../../docs/tutorial.md").split("```").skip(1).step_by(2) {
        let (language, text) = block.split_once('\n').unwrap();
        match language {
            "lua" => drop(project.write(text.lines().next().unwrap().strip_prefix("-- ").unwrap(), text)),
            "sh" => {
                for command in text.lines().filter(|&line| line != "cd my-bots") {
                    assert_eq!(
                        project
                            .run(&command.strip_prefix("waypost ").unwrap().replace("my-bots", "."))
                            .exits(0)
                            .err,
                        ""
                    );
                }
            }
            _ => {
                let (typed, seen): (Vec<_>, Vec<_>) = text.lines().partition(|line| line.starts_with("> "));
                let outcome = project
                    .feed(REPL, typed.iter().map(|line| format!("{}\n", &line[2..])).collect::<String>())
                    .exits(0);
                assert_eq!(outcome.err, "");
                assert_mentions(&outcome.out, &seen);
            }
        }
        steps += 1;
    }
    assert!(steps >= 8 && project.path("patrol.png").exists());
}

#[test]
fn the_villagers_build_and_everyone_gets_to_the_well() {
    let project = new_project();
    let outcome =
        project.run("run maps/village.png scripts/village.lua --config config/village.toml").exits(0);
    assert_eq!((outcome.out.matches(": arrived").count(), outcome.err.as_str()), (19, ""), "{}", outcome.out);
    outcome.says(&["river?\tfalse\tthe water is too deep", "green?\ttrue"]);
    assert!(project.path("village-tower.png").exists());
}

#[test]
fn the_actor_goes_round_by_the_landing() {
    let outcome = new_project().run("run maps/stairs.toml scripts/stairs.lua").exits(0);
    assert_eq!(outcome.out.matches("goes from the stairs to the walkway at vec(11.").count(), 1);
    outcome.says(&["(30, 19.5, 0), on the stairs", "(30, 19.5, 0), on the walkway", "walkway?\tfalse"]);
}

#[test]
fn both_armies_cross_the_bridge() {
    let project = new_project();
    let outcome = project.run("run maps/bridge.toml scripts/armies.lua").exits(0);
    assert_eq!((outcome.out.matches("400 strong: arrived").count(), outcome.err.as_str()), (2, ""));
    assert!(project.path("armies-arrows.png").exists());
}

#[test]
fn the_readmes_examples_work_in_a_new_project() {
    let project = Project::on("maps/depot.gltf");
    project.run("new .").exits(0);
    let blocks: Vec<_> = include_str!("../../README.md").split("```").skip(1).step_by(2).collect();
    let lines = blocks[1].lines().filter_map(|line| line.strip_prefix("waypost ")).skip(1);
    let (interactive, plain): (Vec<_>, Vec<_>) = lines.partition(|line| line.contains('#'));
    assert_eq!((interactive.len(), plain.len()), (3, 4));
    for line in plain {
        project.run(line).exits(0);
    }
    for file in interactive.iter().flat_map(|line| line.split(' ')).filter(|word| word.contains('/')) {
        assert!(project.path(file).exists(), "{file}");
    }
    project.write("readme.lua", blocks[2].strip_prefix("lua").unwrap());
    let bots = project.run("run LEVEL readme.lua --seconds 5 --json").exits(0).json()["bots"].take();
    assert!(["moving", "arrived"].contains(&bots[0]["status"].as_str().unwrap()), "{bots}");
}
