//! What was written or stored against a release still works. A release adds fixtures, and changes none.

use serde_json::Value;

use crate::project::{Project, assert_mentions};

/// Each script, and the config that it runs under.
const SCRIPTS: [(&str, &str); 2] = [
    (include_str!("../fixtures/script-v1.lua"), ""),
    (include_str!("../fixtures/script-v2.lua"), include_str!("../fixtures/config-v2.toml")),
];

#[test]
fn scripts_still_run() {
    for (script, config) in SCRIPTS {
        Project::depot().configured(config).script(script).exits(0).says(&["every call held"]);
    }
}

#[test]
fn every_lua_call_is_in_a_script() {
    let definitions = include_str!("../../scripts/types/waypost.lua").lines();
    let names: Vec<_> =
        definitions.filter_map(|line| line.strip_prefix("function ")?.split('(').next()).collect();
    let is_called = |name: &&str| {
        let call = format!("{}(", &name[name.find(':').unwrap_or(0)..]);
        SCRIPTS.iter().any(|(script, _)| script.contains(&call))
    };
    assert!(names.len() > 100);
    assert_eq!(names.into_iter().filter(|name| !is_called(name)).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_config_with_every_key_still_counts() {
    let project = Project::depot();
    let outcome = project.configured(include_str!("../fixtures/config-v1.toml")).check(
        "local scout = level.class({ class = 'scout' })
         assert(scout.speed == 6 and scout.sight == 40 and sim.settings().tick == 1 / 50 and not bots.pushing())",
    );
    assert_eq!(outcome.err, "");
}

#[test]
fn a_graph_with_every_kind_of_link_opens_whole() {
    let stored = include_str!("../fixtures/waypoints-v1-unproved.toml");
    let project = Project::on("");
    project.write("old.toml", stored).run("convert old.toml new.toml").exits(0);
    assert_eq!(project.read("new.toml"), stored.replace("version = 1", "version = 2"));
}

/// Objects may gain fields. The text `"*"` stands for what is no promise, such as wording.
fn keeps(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (_, Value::String(text)) if text == "*" => !now.is_null(),
        (Value::Object(_), Value::Object(then)) => then.iter().all(|(name, field)| keeps(&now[name], field)),
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| keeps(now, then))
        }
        (Value::Number(now), Value::Number(then)) => {
            (now.as_f64().unwrap() - then.as_f64().unwrap()).abs() < 1e-6
        }
        _ => now == then,
    }
}

/// Each conversation, and the config that it has.
const CONVERSATIONS: [(&str, &str); 2] = [
    (include_str!("../fixtures/protocol-v1.txt"), ""),
    (
        include_str!("../fixtures/protocol-v2.txt"),
        "[fixtures.Gate]\nkind = 'door'\nbox = [[4, 7, 0], [5, 9, 2]]",
    ),
];

#[test]
fn a_games_conversation_still_goes_the_same() {
    for (conversation, config) in CONVERSATIONS {
        let lines = |mark| conversation.lines().filter_map(move |line| line.strip_prefix(mark));
        let requests = lines("→ ").collect::<Vec<_>>().join("\n");
        let outcome = Project::open(9, 9).configured(config).feed("serve LEVEL", requests).exits(0);
        let read = |line: &str| serde_json::from_str::<Value>(line).unwrap();
        let mut answers = outcome.out.lines().map(read).filter(|message| message["params"]["kind"] != "note");
        for then in lines("← ").map(read) {
            let now = answers.next().unwrap();
            assert!(keeps(&now, &then), "{now} is not {then}");
        }
    }
}

#[test]
fn a_stored_walk_still_records() {
    let project = Project::depot();
    project.write("a.csv", include_str!("../fixtures/walk-v2.csv"));
    assert_eq!(project.run("record LEVEL --walk a.csv --fresh --json").exits(0).json()["samples"], 5);
    project.check("assert(waypoints.get(waypoints.nearest({ 9.5, 0, 23 })).hand)");
}

#[test]
fn commands_keep_their_flags_and_show_an_example() {
    let project = Project::on("");
    let completions = project.run("completions bash").exits(0).out;
    let releases = [include_str!("../fixtures/commands-v1.txt"), include_str!("../fixtures/commands-v2.txt")];
    for (command, flags) in
        releases.into_iter().flat_map(str::lines).map(|line| line.split_once(':').unwrap())
    {
        let help = project.run(&format!("{command} --help")).exits(0).out;
        assert_mentions(&help, &[&format!("Example: waypost {command} ")]);
        for flag in flags.split_whitespace() {
            assert!(help.split_whitespace().any(|word| word == flag), "{command} {flag}");
            assert_mentions(&completions, &[flag]);
        }
    }
    project.run("--version").exits(0).says(&[env!("CARGO_PKG_VERSION")]);
}
