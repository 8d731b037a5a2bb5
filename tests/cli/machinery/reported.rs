//! A game that works its own fixtures, and says where they are.

use serde_json::{Value, json};

use super::{SWITCH, SWITCH_KEYS, ferry, gated, vent};
use crate::project::{Project, Running};
use crate::protocol::Client;

const STEP: f64 = 0.05;

/// Sends a bot along the hall. `game` is given the time, the intent and the position that it leads to; it may move the body
/// elsewhere, and gives its fixtures. Returns the last status.
fn play(project: &Project, mut game: impl FnMut(f64, &Value, &mut [f64; 3]) -> Value) -> Value {
    let server = Running::start(project, "serve LEVEL --listen 0");
    let mut client = Client::of(&server);
    let mut pos = [2.0, 0.0, 4.0];
    client.call("add_bot", json!({ "pos": pos }));
    client.call("head_for", json!({ "id": 1, "goal": [27, 0, 4] }));
    let mut intent = json!({ "velocity": [0, 0, 0], "status": "moving" });
    for step in 0..1200 {
        for (axis, coordinate) in pos.iter_mut().enumerate() {
            *coordinate += intent["velocity"][axis].as_f64().unwrap() * STEP;
        }
        let fixtures = game(f64::from(step) * STEP, &intent, &mut pos);
        let bodies = json!([{ "id": 1, "pos": pos, "grounded": true }]);
        intent =
            client.call("tick", json!({ "dt": STEP, "bodies": bodies, "fixtures": fixtures }))["intents"][0]
                .clone();
        if intent["status"] != "moving" {
            break;
        }
    }
    intent["status"].clone()
}

#[test]
fn a_bot_says_what_to_press_and_waits_for_the_games_door() {
    let mut pressed_at = None;
    let status = play(&gated(&[SWITCH], SWITCH_KEYS), |time, intent, pos| {
        if intent["use"] == "Switch" {
            let facing: [f64; 3] = serde_json::from_value(intent["facing"].clone()).unwrap();
            assert!(intent["link"] == "button" && pos[2] < 1.7 && facing[2] < -0.5, "{intent} at {pos:?}");
            pressed_at.get_or_insert(time);
        }
        // This game's gate starts three seconds late.
        let height = pressed_at.map_or(0.0, |then| (time - then - 3.0).clamp(0.0, 2.5));
        if height < 1.8 {
            pos[0] = pos[0].min(14.8);
        }
        json!([{ "name": "Gate", "origin": [0, height, 0] }, { "name": "Fountain", "origin": [0, 0, 0] }])
    });
    assert_eq!(status, "arrived");
}

#[test]
fn a_door_that_the_game_keeps_open_needs_no_button() {
    let project = gated(&[], "opened_by = []");
    let server = Running::start(&project, "serve LEVEL --listen 0");
    let mut client = Client::of(&server);
    client.call("tick", json!({ "dt": STEP, "fixtures": [{ "name": "Gate", "origin": [0, 2.5, 0] }] }));
    let route = client.call("route", json!({ "from": [2, 0, 4], "to": [27, 0, 4] }));
    assert!(route["kinds"].to_string().contains("door"), "{route}");
}

#[test]
fn a_bot_gives_up_on_a_door_that_the_game_keeps_shut() {
    let status = play(&gated(&[], ""), |_, _, pos| {
        pos[0] = pos[0].min(14.8);
        json!([{ "name": "Gate", "origin": [0, 0, 0] }])
    });
    assert_eq!(status, "stuck");
}

#[test]
fn a_bot_rides_a_ferry_that_keeps_the_games_timetable() {
    for start in [0.0, 3.0, 7.0, 12.0] {
        let offset_at = |time: f64| 9.0 * (1.5 - ((time + start) % 16.0 - 8.0).abs() / 4.0).clamp(0.0, 1.0);
        let status = play(&ferry(), |time, _, pos| {
            let (before, now) = (offset_at(time - STEP), offset_at(time));
            if (9.3..20.7).contains(&pos[0]) {
                assert!((8.7 + before..12.3 + before).contains(&pos[0]), "it fell in at {pos:?}, {time} s");
                pos[0] += now - before;
            }
            json!([{ "name": "Ferry", "origin": [now, 0, 0] }])
        });
        assert_eq!(status, "arrived");
    }
}

#[test]
fn a_bot_says_when_to_crouch() {
    let mut steps_crouched = 0;
    let status = play(&vent(), |_, intent, pos| {
        steps_crouched += u32::from(intent["crouch"] == true);
        assert!(intent["crouch"] == true || !(11.7..18.3).contains(&pos[0]), "it stood at {pos:?}");
        assert!(intent["crouch"] != true || (9.0..21.0).contains(&pos[0]), "it crouched at {pos:?}");
        json!([])
    });
    assert!(status == "arrived" && steps_crouched > 80);
}

#[test]
fn the_protocol_lists_and_works_fixtures() {
    let project = gated(&[SWITCH], SWITCH_KEYS);
    let server = Running::start(&project, "serve LEVEL --listen 0");
    let mut client = Client::of(&server);
    let gate = |client: &mut Client| client.call("fixtures", json!({}))[0].clone();
    assert_eq!(
        gate(&mut client),
        json!({ "name": "Gate", "kind": "door", "pos": [15.2, 1.25, 4.0], "state": "closed" })
    );
    client.call("work_fixture", json!({ "name": "Gate", "action": { "lock": ["red"] } }));
    client.call("work_fixture", json!({ "name": "Gate", "action": "open" }));
    assert_eq!(
        (&gate(&mut client)["state"].clone(), &gate(&mut client)["teams"].clone()),
        (&json!("opening"), &json!(["red"]))
    );
    client.call("tick", json!({ "fixtures": [{ "name": "Gate", "origin": [0, 2.5, 0] }] }));
    client.call("tick", json!({ "dt": 10 }));
    assert_eq!(
        (&gate(&mut client)["state"].clone(), &gate(&mut client)["pos"][1].clone()),
        (&json!("open"), &json!(3.75))
    );
    assert_eq!(client.call("work_fixture", json!({ "name": "Gate", "action": "close" })), false);
}
