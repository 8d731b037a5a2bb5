//! When answers are sent, and that none is lost.

use std::io::Write;
use std::net::Shutdown;

use serde_json::{Value, json};

use super::{Client, conversation, request, serve};
use crate::project::{Outcome, Project, Running};

fn eval_notification(source: &str) -> String {
    json!({ "jsonrpc": "2.0", "method": "eval", "params": { "source": source } }).to_string()
}

fn eval(source: &str) -> String {
    json!({ "jsonrpc": "2.0", "id": "eval", "method": "eval", "params": { "source": source } }).to_string()
}

fn batch(calls: &[String]) -> String {
    format!("[{}]", calls.join(","))
}

fn bots() -> String {
    request("bots", json!({}))
}

#[test]
fn a_notification_that_waits_holds_up_no_answer_and_still_runs() {
    let project = Project::open(9, 9);
    let server = serve(&project, "");
    let mut client = Client::of(&server);
    client.call("hello", json!({ "version": 1, "token": "sesame" }));
    client.send(&batch(&[eval_notification("wait(1) print('first')"), bots()]));
    assert_eq!(client.response(), json!([{ "jsonrpc": "2.0", "id": 1, "result": [] }]));
    client.send(&eval_notification("wait(2) print('second')"));
    assert_eq!(client.call("eval", json!({ "source": "1 + 2" }))["output"], json!(["3"]));
    client.send(&eval_notification("wait(1) print('cancelled')"));
    client.call("cancel", json!({}));
    client.call("tick", json!({ "dt": 3 }));
    let printed: Vec<_> = client.heard.iter().map(|output| &output["text"]).collect();
    assert_eq!(printed, ["3", "first", "second"]);
}

#[test]
fn a_batch_waits_for_an_eval_that_has_an_id_and_other_lines_do_not() {
    let tick = request("tick", json!({ "dt": 2 }));
    let answers = conversation(&[batch(&[eval("wait(1)"), bots()]), eval("1"), tick]);
    assert_eq!(answers[0]["error"]["code"], -32000);
    let held = answers.iter().find(|answer| answer.is_array()).unwrap();
    assert_eq!((&held[0]["result"], &held[1]["result"]["failed"]), (&json!([]), &json!(false)));
}

#[test]
fn a_batch_may_end_one_eval_and_start_another() {
    let answers = conversation(&[batch(&[eval("wait(1)"), request("cancel", json!({})), eval("7")])]);
    let responses = answers.last().unwrap().as_array().unwrap();
    assert_eq!(responses.len(), 3);
    assert_eq!(responses[2]["result"]["output"], json!(["7"]));
}

#[track_caller]
fn assert_abandoned(answer: &Value) {
    assert_eq!(answer[0]["result"], json!([]), "{answer}");
    assert_eq!((&answer[1]["id"], &answer[1]["error"]["code"]), (&json!("eval"), &json!(-32000)));
}

#[test]
fn every_request_is_answered_when_the_input_or_the_server_ends() {
    let waiting = batch(&[eval("wait(1)"), bots()]);
    assert_abandoned(&conversation(std::slice::from_ref(&waiting))[0]);

    let project = Project::open(9, 9);
    let server = Running::start(&project, "serve LEVEL --listen 0 --once --token sesame");
    let mut client = Client::of(&server);
    client.call("hello", json!({ "version": 1, "token": "sesame" }));
    client.send(&waiting);
    client.stream.get_ref().shutdown(Shutdown::Write).unwrap();
    assert_abandoned(&client.response());

    let server = serve(&project, "on('quit', function() sim.quit() end)");
    let mut client = Client::of(&server);
    client.call("hello", json!({ "version": 1, "token": "sesame" }));
    client.send(&waiting);
    client.call("emit", json!({ "event": "quit" }));
    assert_abandoned(&client.response());
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_ends_the_server_with_an_error() {
    let project = Project::open(3, 3);
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    let mut child = project.command("serve LEVEL").stdout(full).spawn().unwrap();
    writeln!(child.stdin.as_mut().unwrap(), "{}", bots()).unwrap();
    crate::project::wait_until("it has ended, with stdin still open", || child.try_wait().unwrap().is_some());
    Outcome::of(child).exits(2).complains(&["standard output: cannot write it"]);
}

#[test]
fn a_closed_pipe_is_no_error() {
    let project = Project::open(3, 3);
    let mut child = project.command("serve LEVEL").spawn().unwrap();
    drop(child.stdout.take());
    writeln!(child.stdin.as_mut().unwrap(), "{}", bots()).unwrap();
    assert_eq!(Outcome::of(child).exits(0).err, "");
}
