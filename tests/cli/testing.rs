//! `waypost test`, and how `waypost run` tells that a script has gone wrong.

use crate::project::{Outcome, Project, assert_mentions};

fn run_tests(source: &str, flags: &str) -> (Project, Outcome) {
    let project = Project::open(9, 9);
    let outcome = project.write("tests/a.lua", source).run(&format!("test LEVEL tests {flags}"));
    (project, outcome)
}

#[test]
fn a_new_project_has_tests_that_pass() {
    let project = Project::on("maps/depot.gltf");
    project.run("new .").exits(0);
    project.run("test LEVEL tests --seeds 1..3").exits(0).says(&["2 passed and 0 failed, in 6 runs"]);
    assert!(!project.path("traces").exists());
}

#[test]
fn each_test_has_a_world_of_its_own_and_saves_nothing() {
    let test = "function()
        assert(sim.time() == 0 and #bots.all() == 1 and #waypoints.all() == 0 and not memory.seen and not seen)
        memory.seen, seen = true, true
        bots.spawn({ 5, 5, 0 })
        waypoints.add({ 5, 5, 0 })
        wait(1)
      end";
    let source = format!("bots.spawn({{ 1, 1, 0 }})\ntest('one', {test})\ntest('two', {test})");
    let (project, outcome) = run_tests(&source, "--seeds 1..4");
    outcome.exits(0).says(&["2 passed and 0 failed, in 8 runs"]);
    assert!(project.names_in("waypoints").is_empty());
}

#[test]
fn a_failure_gives_the_line_the_seed_a_command_that_repeats_it_and_a_trace() {
    let source = "test('sound', function() end)
        test('dice', function()
          bots.spawn({ 1, 1, 0 }, { name = 'ann' }):move_to({ 7, 7, 0 })
          local throw = math.random(1000)
          assert(throw % 3 ~= 0, 'threw ' .. throw .. ' for ' .. sim.args.who)
        end)";
    let (project, outcome) = run_tests(source, "--seeds 1..20 --set who=me --json");
    let report = outcome.exits(1).json();
    let failed: Vec<_> =
        report["runs"].as_array().unwrap().iter().filter(|run| run["passed"] == false).collect();
    assert!((2..15).contains(&failed.len()) && report["passed"] == 1 && report["failed"] == 1, "{report}");
    for run in &failed[..2] {
        let command = run["command"].as_str().unwrap().strip_prefix("waypost ").unwrap();
        let error = run["error"].as_str().unwrap().lines().next().unwrap();
        assert_mentions(error, &["tests/a.lua:5: threw", "for me"]);
        project.run(command).exits(1).says(&[error, &format!("seed {}", run["seed"]), "0 passed"]);
    }
    let trace = failed[0]["trace"].as_str().unwrap();
    project.run(&format!("replay {trace} --events")).exits(0).says(&["ann: arrived", "tests/a.lua:5: threw"]);
}

#[test]
fn the_results_do_not_depend_on_the_number_of_jobs() {
    let source = "for i = 1, 6 do test('t' .. i, function() wait(7 - i) print(math.random(99)) end) end";
    let [alone, together] =
        [1, 4].map(|jobs| run_tests(source, &format!("--seeds 1..3 --json --jobs {jobs}")).1.exits(0).out);
    assert_eq!(alone, together);
}

#[test]
fn a_test_that_does_not_reach_its_assert_fails() {
    let cases = [
        ("wait_for('never')", "never ends: it waits for \"never\""),
        ("wait(1e6)", "at the limit of 20 s"),
        ("while true do wait() end", "at the limit of 20 s"),
        ("sim.quit() wait(1)", "sim.quit"),
        ("task(function() wait(1) error('late') end) wait(2)", "late [at 1 s]"),
        ("task(function() wait(1) error('left behind') end)", "left behind"),
        ("task(function() wait_for('never') end)", "a task of the test never ends"),
        ("task(function() repeat wait(1) until done end)", "a task of the test still waits"),
        (
            "task(function() while true do wait(1) if done then break end end end)",
            "a task of the test still waits",
        ),
    ];
    for (body, cause) in cases {
        let (_, outcome) = run_tests(&format!("test('t', function()\n{body}\nend)"), "--seconds 20");
        outcome.exits(1).says(&["FAIL", "tests/a.lua:2: ", cause]);
    }
}

#[test]
fn loops_and_timers_that_outlast_a_test_are_no_failure() {
    let project = Project::open(9, 9);
    project.write("tests/game.lua", "return function() task(function() wait_for('never') end) end");
    project.write(
        "tests/a.lua",
        "test('game', function() require('game')() every(1, function() end) end)
         test('loop', function() task(function() while true do wait(1) assert(false) end end) end)",
    );
    project.run("test LEVEL tests").exits(0).says(&["2 passed"]);
}

#[test]
fn running_no_test_is_no_success() {
    run_tests("print('no tests here')", "").1.exits(2).complains(&["no tests"]);
    run_tests("test('alpha', print)", "--only alhpa").1.exits(2).complains(&["`alpha`"]);
    run_tests("test('alpha', print) error('in the file')", "").1.exits(1).says(&["in the file"]);
    run_tests("test('alpha', print", "").1.exits(1).says(&["tests/a.lua:1"]);
    run_tests("test('alpha', print)", "--seeds 5..1").1.exits(2);
    Project::open(9, 9).script("test('alpha', print)").exits(1).complains(&["waypost test"]);
}

#[test]
fn the_junit_file_is_xml_whatever_the_tests_say() {
    let source = r#"test('<a> & "b"', function() error('\1]]>') end) test('fine', print)"#;
    let (project, outcome) = run_tests(source, "--junit out.xml --seeds 1..2");
    outcome.exits(1);
    let text = project.read("out.xml");
    let mut names = Vec::new();
    for event in xml::EventReader::from_str(&text) {
        if let xml::reader::XmlEvent::StartElement { name, attributes, .. } = event.unwrap() {
            let own = attributes.into_iter().find(|attribute| attribute.name.local_name == "name");
            names.push(
                own.map_or(name.local_name, |attribute| crate::project::with_slashes(&attribute.value)),
            );
        }
    }
    let bad = |seed| format!("<a> & \"b\" (seed {seed})");
    assert_eq!(
        names,
        ["waypost", "tests/a.lua", &bad(1), "failure", &bad(2), "failure", "fine (seed 1)", "fine (seed 2)"]
    );
    assert_mentions(&text, &["tests=\"4\" failures=\"2\""]);
}

#[test]
fn a_run_fails_on_the_line_that_is_left_waiting() {
    let project = Project::open(9, 9);
    let run = |source: &str| project.write("main.lua", source).run("run LEVEL main.lua");
    run("wait(2)\nwait_for('never')").exits(1).complains(&["main.lua:2: the script never ends", "at 2 s"]);
    run("every(1, print, { background = true })\nwait_for('never')").exits(1).complains(&["main.lua:2"]);
    run("every(5, function() emit('soon') end, { background = true })\nwait_for('soon')").exits(0);
    run("task(function() wait_for('never') end)").exits(0);
    project.write("main.lua", "wait(100)").run("run LEVEL main.lua --seconds 1").exits(0);
}

#[test]
fn errors_and_warnings_carry_the_time_and_the_bot() {
    let script = "bots.spawn({ 1, 1, 0 }, { name = 'ann' }):behave(function()
        wait(1.5) warn('low') wait(1) error('lost') end)";
    Project::open(9, 9).script(script).exits(1).complains(&["low [ann, at 1.5 s]", "lost [ann, at 2.5 s]"]);
}

#[test]
fn a_script_takes_settings_and_gives_a_status() {
    let project = Project::open(9, 9);
    project.write(
        "main.lua",
        "local args = sim.args
         assert(args.count == 3 and args.fast == true and args.id == '007' and args.sum == 'a=b' and not args.other)
         sim.quit(args.count + 4)",
    );
    project.run("run LEVEL main.lua --set count=3 --set fast=true --set id=007 --set sum=a=b").exits(7);
    project.run("run LEVEL main.lua --set count").exits(2).complains(&["count"]);
    project.script("sim.quit(256)").exits(1).complains(&["255"]);
}

#[test]
fn the_profile_goes_by_function_and_has_planning_apart() {
    let project = Project::depot();
    project.check(
        "local function heavy() for _ = 1, 2e5 do end end
         local function light() for _ = 1, 2e3 do end end
         bots.spawn(level.place('spawn_yard')):head_for(level.place('flag'))
         for _ = 1, 100 do heavy() light() wait() end
         local rows = {}
         for _, row in ipairs(sim.profile({ by = 'function' })) do rows[row.name or row.at] = row end
         assert(rows.heavy.at == 'test.lua:1' and rows.heavy.total_ms > (rows.light and rows.light.total_ms or 0))",
    );
    project.run("run LEVEL test.lua --profile-by function").exits(0).complains(&[
        "heavy",
        "(planning)",
        "(moving",
    ]);
}
