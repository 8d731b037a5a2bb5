//! What a game is told without asking.

use serde_json::{Value, json};

use crate::trace::MessageKind;

pub fn output_notification(kind: MessageKind, text: &str) -> String {
    notification("output", json!({ "kind": kind, "text": text }))
}

pub fn event_notification(event: &str, args: &[Value]) -> String {
    notification("event", json!({ "event": event, "args": args }))
}

/// A server ends instead.
pub fn quit_notification(status: u8) -> String {
    notification("quit", json!({ "status": status }))
}

fn notification(method: &str, params: Value) -> String {
    json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string()
}
