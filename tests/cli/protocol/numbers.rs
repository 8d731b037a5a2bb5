//! Whole numbers from engines that have only floats.

use serde_json::json;

use super::{conversation, request};
use crate::project::{Project, assert_mentions};

/// Each call that takes a whole number, with `one` written wherever that is 1.
fn calls_with(one: &str) -> Vec<String> {
    let handler = "on('hit', function(bot) print(bot.name) end) ~= nil";
    let calls = [
        request("add_bot", json!({ "pos": [1, 1, 0], "name": "ann" })),
        request("add_obstruction", json!({ "pos": [7, 7, 0], "radius": 1 })),
        request("eval", json!({ "source": handler })),
        request("hello", json!({ "version": "ONE" })),
        request("head_for", json!({ "id": "ONE", "goal": [5, 1, 0] })),
        request("tick", json!({ "bodies": [{ "id": "ONE", "pos": [2, 1, 0] }] })),
        request("emit", json!({ "event": "hit", "args": [{ "bot": "ONE" }] })),
        request("remove_obstruction", json!({ "id": "ONE" })),
        request("remove_bot", json!(["ONE"])),
    ];
    calls.iter().map(|call| call.replace("\"ONE\"", one)).collect()
}

#[test]
fn a_float_with_no_fraction_is_a_whole_number() {
    let plain = conversation(&calls_with("1"));
    assert!(plain.iter().all(|message| message.get("error").is_none()), "{plain:?}");
    assert!(plain.iter().any(|message| message["params"]["text"] == "ann"), "{plain:?}");
    for one in ["1.0", "1e0", "10E-1", "1.000"] {
        assert_eq!(conversation(&calls_with(one)), plain, "{one}");
    }
    let viewer = conversation(&[request("view", json!({ "port": 0.0 }))]);
    assert!(viewer.iter().any(|message| message["result"]["address"].is_string()), "{viewer:?}");
}

#[test]
fn any_other_float_is_an_error_that_names_the_parameter() {
    let answers = conversation(&calls_with("1.5"));
    let errors: Vec<_> = answers.iter().filter_map(|message| message.get("error")).collect();
    let names = ["version", "id", "bodies[0].id", "args[0].bot", "id", "[0]"];
    assert_eq!(errors.len(), names.len(), "{answers:?}");
    for (error, name) in errors.iter().zip(names) {
        assert_eq!(error["code"], -32602);
        assert_mentions(error["message"].as_str().unwrap(), &[name, "1.5", "a whole number"]);
    }
    for (call, words) in [
        (request("remove_bot", json!({ "id": -1.0 })), "0 or more"),
        (request("remove_bot", json!({ "id": 1e30 })), "1e30 is too large"),
        (request("view", json!({ "port": 65536.0 })), "port: 65536 is too large"),
    ] {
        assert_mentions(conversation(&[call])[0]["error"]["message"].as_str().unwrap(), &[words]);
    }
}

#[test]
fn a_requests_own_id_comes_back_as_it_was_written() {
    for id in ["1.0", "1e0", "1.5", "-7", "123456789012345678901234567890", "\"1.0\"", "null"] {
        let call = format!(r#"{{"jsonrpc":"2.0","id":{id},"method":"bots"}}"#);
        let answer = Project::open(3, 3).feed("serve LEVEL", call).exits(0).out;
        assert_eq!(answer.trim(), format!(r#"{{"jsonrpc":"2.0","id":{id},"result":[]}}"#));
    }
}
