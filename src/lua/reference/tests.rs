use std::collections::BTreeSet;

use super::{HelpTopic, topics};
use crate::app::{Console, OpenMode, Session, Sources};
use crate::lua::Runtime;

fn manual(all: &[HelpTopic]) -> String {
    let mut page = String::from(
        "# Lua reference\n\nA call that has no answer returns `nil` and the reason. A misuse raises an error. Options come last, as a \
         table.\nIn the examples, `bot` is a bot, `flag` is a place, and `a` and `b` are waypoints' ids.\n\nThis page is made from \
         [`scripts/types/waypost.lua`](../scripts/types/waypost.lua), by `WAYPOST_BLESS=1 cargo test manual`.\n",
    );
    for section in all.chunk_by(|a, b| a.section == b.section) {
        page += &format!("\n## {}\n", section[0].section);
        for topic in section {
            page += &format!("\n### `{}`\n", topic.name);
            let mut rows = String::new();
            for row in &topic.fields {
                rows += &format!("\n| `{}` | `{}` | {} |", row.name, row.kind.replace('|', "\\|"), row.note);
            }
            let paragraphs = [
                (topic.heading() != topic.name).then(|| format!("`{}`", topic.heading())),
                (!topic.text.is_empty()).then(|| topic.text.join("\n")),
                (!rows.is_empty()).then(|| format!("| Field | Type | Meaning |\n| --- | --- | --- |{rows}")),
                (!topic.example.is_empty()).then(|| format!("```lua\n{}\n```", topic.example.join("\n"))),
            ];
            page.extend(paragraphs.into_iter().flatten().map(|paragraph| format!("\n{paragraph}\n")));
        }
    }
    page
}

#[test]
fn the_manual_is_made_from_the_definitions() {
    let page = manual(&topics());
    if std::env::var_os("WAYPOST_BLESS").is_some() {
        std::fs::write("docs/lua.md", &page).unwrap();
    }
    assert!(
        std::fs::read_to_string("docs/lua.md").unwrap() == page,
        "docs/lua.md is out of date; its top says how to make it"
    );
}

/// Runs a script on the depot, with a door and a copy of its graph, and returns what it printed.
fn run(source: &str) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    let [graph, script, config] =
        ["graph.toml", "script.lua", "config.toml"].map(|name| folder.path().join(name));
    std::fs::write(
        &config,
        "classes.human.crouch_height = 1.0\nfixtures.Gate = { kind = 'door', box = [[1, 8, 1], [2, 9, 2]] }",
    )
    .unwrap();
    std::fs::copy("waypoints/depot.toml", &graph).unwrap();
    let picture = folder.path().join("now.svg").to_str().unwrap().replace('\\', "/");
    std::fs::write(&script, source.replace("now.svg", &picture)).unwrap();
    let sources = Sources {
        level: "maps/depot.gltf".into(),
        waypoints: Some(graph),
        config: Some(config),
        project: Some("".into()),
        ..Sources::default()
    };
    let session = Session::open(sources, OpenMode::Use, Console::default().capturing()).unwrap();
    let runtime = Runtime::new(session, Some(&script)).unwrap();
    runtime.allow_tests().unwrap();
    runtime.start().unwrap();
    crate::cli::driver::run(&runtime, Some(20.0));
    assert!(!runtime.has_failed(), "{source}");
    runtime.session().console.captured.take().unwrap()
}

#[test]
fn every_function_has_an_example_that_runs() {
    let given = "local bot, flag = bots.spawn(level.place('spawn_yard')), level.place('flag')
                 local a, b = waypoints.nearest(bot), waypoints.nearest(flag)";
    for topic in topics().into_iter().filter(|topic| topic.is_function) {
        assert!(!topic.text.is_empty() && !topic.example.is_empty(), "{}", topic.name);
        let last_part = topic.name.rsplit(['.', ':']).next().unwrap();
        assert!(topic.example.concat().contains(last_part), "{}", topic.name);
        run(&format!("{given}\n{}", topic.example.join("\n")));
    }
}

#[test]
fn the_definitions_list_just_the_functions_that_exist() {
    let listing = "
        local function list(prefix, members)
          for name, value in pairs(members) do
            if type(value) == 'function' then print(prefix .. name) end
          end
        end
        for name, value in pairs(_G) do
          if type(value) == 'table' and name ~= '_G' then list(name .. '.', value) end
        end
        list('', _G)
        list('bot:', getmetatable(bots.spawn(level.place('flag'))).methods)
        waypoints.define_kind('zip', { travel = print })
        list('connection:', getmetatable(waypoints.connect(level.place('flag'), level.place('flag'), { kind = 'zip' })).__index)
        list('handle:', getmetatable(task(os.time)).__index)
        list('obstruction:', getmetatable(grid.obstruct{pos = {0, 0, 0}, radius = 1}).__index)
        list('paint:', getmetatable(grid.paint{pos = {0, 0, 0}, radius = 1, cost = 2}).__index)
        list('layer:', getmetatable(costs.layer('red')).__index)
        list('patch:', getmetatable(costs.layer('red'):add({0, 0, 0}, {radius = 1, cost = 2})).__index)
        list('field:', getmetatable(flow.field(level.place('flag'))).__index)
        list('fixture:', getmetatable(level.fixture('Gate')).__index)
        list('vec:', getmetatable(vec(0, 0)).methods)";
    let lua = mlua::Lua::new();
    let standard: Vec<_> = lua.globals().pairs::<String, mlua::Value>().map(|pair| pair.unwrap().0).collect();
    let is_standard = |name: &String| {
        name.starts_with("debug.") || standard.iter().any(|known| name.split('.').next() == Some(known))
    };
    let existing: BTreeSet<_> = run(listing).into_iter().filter(|name| !is_standard(name)).collect();
    let described: BTreeSet<_> =
        topics().iter().filter(|topic| topic.is_function).map(|topic| topic.name.to_owned()).collect();
    assert_eq!(existing.symmetric_difference(&described).collect::<Vec<_>>(), Vec::<&String>::new());
}
