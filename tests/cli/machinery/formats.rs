//! The same fixtures from glTF's extras, Tiled's properties, and boxes on levels that have no objects.

use serde_json::{Value, json};

use crate::project::Project;

const ACROSS: &str = "local bot = bots.spawn(start)
    local kinds = table.concat(assert(grid.path(start, goal, { leaps = true })).kinds, ' ')
    assert(kinds:find('button') and kinds:find('door'), kinds)
    for _, via in ipairs({ 'grid', 'flow', not has_zones and 'navmesh' or nil }) do
      bot:respawn()
      local status, reason = bot:move_to(goal, { via = via })
      assert(status == 'arrived', via .. ': ' .. tostring(reason))
    end
    assert(not level.place('Gate') and not level.place('Switch'))
    level.fixture('Gate'):lock()
    bot:respawn()
    assert(select(2, bot:move_to(goal)):find('locked'))";

#[test]
fn gltf_extras_make_fixtures_and_the_config_overrides_them() {
    let mut level: Value = serde_json::from_str(include_str!("../../../maps/harbour.gltf")).unwrap();
    for node in level["nodes"].as_array_mut().unwrap() {
        node["extras"] = match node["name"].as_str().unwrap() {
            "Gate" => json!({ "kind": "door", "travel": [0, 2.4, 0], "opened_by": "Switch", "speed": "2" }),
            "Switch" => json!({ "kind": "Button", "colour": "red" }),
            "Ferry" => json!({ "kind": "platform", "speed": "fast" }),
            _ => continue,
        };
    }
    let project = Project::with_level("level.gltf", level.to_string());
    let ends = "local start, goal = { 3, 0, 9 }, { 17, 0, 2 }\n";
    project.check(&format!("{ends}{ACROSS}")).complains(&["the fixture `Ferry`", "has a wrong `speed`"]);
    project.configured("[fixtures.Gate]\nkind = 'door'\nwait = 0.5\nspeed = 50");
    project.run("route LEVEL 3,0,9 17,0,2").exits(1).says(&["does not wait"]);
}

/// Twelve tiles by five, with a wall or a canal down the middle.
fn tiled(objects: &str, is_blocked: fn(usize, usize) -> bool) -> Project {
    let tiles: Vec<_> =
        (0..60).map(|index| u8::from(is_blocked(index % 12, index / 12)).to_string()).collect();
    Project::with_level(
        "level.tmx",
        format!(
            r#"<map orientation="orthogonal" width="12" height="5" tilewidth="16" tileheight="16">
               <layer name="walls" width="12" height="5"><data encoding="csv">{}</data></layer>
               <objectgroup name="things">{objects}</objectgroup></map>"#,
            tiles.join(",")
        ),
    )
}

#[test]
fn tiled_properties_make_fixtures() {
    let objects = r#"<object id="1" name="Gate" x="96" y="32" width="16" height="16"><properties>
          <property name="kind" value="door"/><property name="opened_by" type="object" value="2"/></properties></object>
        <object id="2" name="Switch" x="40" y="8"><properties><property name="kind" value="button"/></properties></object>"#;
    let zone = r#"<object id="3" name="hall" class="zone" x="0" y="0" width="64" height="80"/>"#;
    let ends = "local start, goal = { 1.5, 3.5, 0 }, { 10.5, 1.5, 0 }\n";
    for (objects, has_zones) in [(objects.to_owned(), false), (format!("{objects}{zone}"), true)] {
        tiled(&objects, |x, y| x == 6 && y != 2)
            .check(&format!("local has_zones = {has_zones} {ends}{ACROSS}"));
    }

    let ferry = r#"<object id="1" name="Ferry" class="platform" x="64" y="16" width="32" height="32"><properties>
          <property name="path" value="1.5, 0; 3, 0"/></properties></object>"#;
    let gate = r#"<object id="1" name="Portal" x="32" y="0" width="16" height="16"><properties>
          <property name="kind" value="teleporter"/><property name="target" value="out"/></properties></object>
        <object id="2" name="out" x="168" y="72"/>"#;
    for objects in [ferry, gate] {
        tiled(objects, |x, _| (4..9).contains(&x))
            .check(&format!("{ends}assert(bots.spawn(start):move_to(goal) == 'arrived')"));
    }
}

#[test]
fn a_box_makes_a_fixture_where_a_level_has_no_objects() {
    let keys = |gate: &str, switch: &str| {
        format!(
            "[fixtures.Gate]\nkind = 'door'\nbox = {gate}\nopened_by = 'Switch'\n[fixtures.Switch]\nkind = 'button'\nbox = {switch}"
        )
    };
    let map = Project::drawn("....@....  .........  ....@....");
    map.configured(&keys("[[4, 1], [5, 2]]", "[[1, 0], [2, 1]]"));
    map.check(&format!("local start, goal = {{ 0.5, 2.5, 0 }}, {{ 8.5, 0.5, 0 }}\n{ACROSS}"));

    let terrain = Project::terrain(20, |_, _| 0.0);
    terrain.configured(&keys("[[10, 0, 0], [10.5, 20, 3]]", "[[6, 3, 0], [6.5, 3.5, 1.5]]"));
    terrain.check(&format!("local start, goal = {{ 2, 9, 0 }}, {{ 17, 9, 0 }}\n{ACROSS}"));

    map.configured("[fixtures.Gate]\nkind = 'door'\nlevels = ['castle*']");
    assert_eq!(map.check("assert(#level.fixtures() == 0)").err, "");
}
