//! The protocol has the options that Lua has, and gives the same answers.

use serde_json::{Value, json};

use super::request;
use crate::project::{Project, TWO_ROOMS, assert_mentions};

/// The responses to some calls, without the notifications.
fn converse(project: &Project, calls: &[(&str, Value)]) -> Vec<Value> {
    let lines: Vec<_> = calls.iter().map(|(method, params)| request(method, params.clone())).collect();
    let outcome = project.feed("serve LEVEL", lines.join("\n")).exits(0);
    let messages = outcome.out.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    messages.filter(|message| message.get("method").is_none()).collect()
}

#[test]
fn each_option_changes_a_route_as_it_does_in_lua() {
    let project = Project::depot();
    project
        .configured("classes.scout = { like = 'human', speed = 9 }")
        .run("generate LEVEL --class scout")
        .exits(0);
    let options = [
        (json!({}), "{}"),
        (json!({ "class": "scout" }), "{ class = 'scout' }"),
        (json!({ "avoid": ["drop", "jump"] }), "{ avoid = { 'drop', 'jump' } }"),
        (json!({ "within": 4 }), "{ within = 4 }"),
        (json!({ "cut": false, "ends": 1.0 }), "{ cut = false, ends = 1 }"),
    ];
    let mut costs = Vec::new();
    for (mut params, lua) in options {
        params["from"] = json!([19, 3.2, 2.5]);
        params["to"] = json!([9, 0, 23]);
        let source =
            format!("string.format('%.6f', waypoints.route(vec(19, 3.2, 2.5), vec(9, 0, 23), {lua}).cost)");
        let answers = converse(&project, &[("route", params), ("eval", json!({ "source": source }))]);
        let cost = format!("{:.6}", answers[0]["result"]["cost"].as_f64().unwrap());
        assert_mentions(answers[1]["result"]["output"].to_string().as_str(), &[&cost]);
        assert!(!costs.contains(&cost), "{lua} changes nothing");
        costs.push(cost);
    }
}

#[test]
fn paint_and_the_grids_options_reach_a_route() {
    let route = |more: Value| {
        let mut params = json!({ "from": [0.5, 0.5, 0], "to": [8.5, 0.5, 0] });
        params.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        ("route", params)
    };
    let answers = converse(
        &Project::open(9, 9),
        &[
            ("add_paint", json!({ "pos": [4.5, 0.5, 0], "radius": 2, "cost": 50 })),
            route(json!({})),
            ("remove_obstruction", json!({ "id": 1 })),
            route(json!({})),
            route(json!({ "to": [20, 0.5, 0], "nearest": true })),
        ],
    );
    assert!(answers[1]["result"]["length"].as_f64().unwrap() > 9.0 && answers[3]["result"]["length"] == 8.0);
    assert!(answers[4]["result"]["length"] == 8.0 && answers[4]["result"]["reason"].is_string());
}

#[test]
fn a_game_names_a_scripts_layer_and_a_route_to_keep_to() {
    let ends = json!({ "from": [0.5, 0.5, 0], "to": [8.5, 0.5, 0], "costs": ["red"] });
    let body = json!([{ "id": 1, "pos": [0.5, 0.5, 0] }]);
    let answers = converse(
        &Project::open(9, 9),
        &[
            ("route", ends.clone()),
            (
                "eval",
                json!({ "source": "costs.layer('red'):add({ 4.5, 0.5, 0 }, { radius = 2, cost = 9 })" }),
            ),
            ("route", ends),
            ("add_bot", json!({ "pos": [0.5, 0.5, 0] })),
            ("head_for", json!({ "id": 1, "goal": [8.5, 0.5, 0], "along": [[0.5, 0.5, 0], [0.5, 8.5, 0]] })),
            ("tick", json!({ "dt": 0.1, "bodies": body })),
            ("eval", json!({ "source": "bots.all()[1]:set_speed(2) bots.all()[1]:look_at { 8.5, 0.5, 0 }" })),
            ("tick", json!({ "dt": 0.1, "bodies": body })),
        ],
    );
    assert_mentions(&answers[0]["error"]["message"].to_string(), &["red"]);
    assert!(answers[2]["result"]["length"].as_f64().unwrap() > 9.0);
    let component = |index: usize, field: &str, axis: usize| {
        answers[index]["result"]["intents"][0][field][axis].as_f64().unwrap()
    };
    assert!((component(5, "velocity", 1) - 5.0).abs() < 1e-9 && component(5, "facing", 1) > 0.99);
    assert!((component(7, "velocity", 1) - 2.0).abs() < 1e-9 && component(7, "facing", 0) > 0.99);
}

#[test]
fn a_group_follows_a_bot() {
    let add =
        |x: f64| ("add_bot", json!({ "pos": [x, 0.5, 0], "radius": 0.2, "weight": 2, "gives_way": true }));
    let answers = converse(
        &Project::drawn(TWO_ROOMS),
        &[
            add(7.5),
            add(0.5),
            add(1.5),
            ("head_for", json!({ "id": [2, 3], "goal": { "bot": 1 }, "within": 2 })),
            ("tick", json!({ "dt": 10 })),
            ("head_for", json!({ "id": [2, 3], "goal": [0.5, 0.5, 0], "timeout": 0.1 })),
            ("tick", json!({ "dt": 1 })),
        ],
    );
    for follower in [1, 2] {
        let intent = &answers[4]["result"]["intents"][follower];
        assert!(intent["status"] == "arrived" && intent["pos"][0].as_f64().unwrap() > 5.4, "{intent}");
        assert_eq!(answers[6]["result"]["intents"][follower]["status"], "cancelled");
    }
}

#[test]
fn a_wrong_option_is_named() {
    let cases = [
        ("route", json!({ "from": [1, 1, 0] }), "missing field `to`"),
        ("route", json!({ "from": [1, 1], "to": 1 }), "from: invalid length 2"),
        ("route", json!({ "from": { "bots": 1 }, "to": 1 }), "from: expected [x, y, z], a waypoint's id"),
        ("route", json!({ "from": [1, 1, 0], "to": 4 }), "there is no waypoint 4"),
        ("route", json!({ "from": [1, 1, 0], "to": "flag" }), "no place is named `flag`"),
        ("route", json!({ "from": [1, 1, 0], "to": [2, 2, 0], "withn": 1 }), "unknown field `withn`"),
        (
            "route",
            json!({ "from": [1, 1, 0], "to": [2, 2, 0], "within": -1 }),
            "`within` must be a number of 0 or more",
        ),
        (
            "route",
            json!({ "from": [1, 1, 0], "to": [2, 2, 0], "via": "flow", "moves": 4 }),
            "`moves` must be left out",
        ),
        (
            "route",
            json!({ "from": [1, 1, 0], "to": [2, 2, 0], "avoid": [true] }),
            "avoid[0]: expected an id, a tag or a kind",
        ),
        ("route", json!({ "from": 1.0, "to": 2, "avoid": [3.0] }), "there is no waypoint 1"),
        (
            "head_for",
            json!({ "id": [], "goal": 1, "beyond": 2, "within": 1 }),
            "`beyond` must be finite, and no more",
        ),
        ("add_paint", json!({ "pos": [1, 1, 0], "radius": 1, "cost": 0 }), "`cost` must be from 0.001"),
    ];
    let calls: Vec<_> = cases.iter().map(|(method, params, _)| (*method, params.clone())).collect();
    for (answer, (.., words)) in converse(&Project::open(9, 9), &calls).iter().zip(cases) {
        assert_eq!(answer["error"]["code"], -32602, "{answer}");
        assert_mentions(answer["error"]["message"].as_str().unwrap(), &[words]);
    }
}
