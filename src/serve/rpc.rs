//! JSON-RPC 2.0's envelopes.

use std::collections::BTreeMap;

use serde_json::json;
use serde_json::value::RawValue;

use crate::protocol::{INVALID_REQUEST, Outcome, PARSE_ERROR, Request, RpcError};

pub struct Envelope<'a> {
    /// A notification has none.
    pub id: Option<&'a str>,
    pub request: Request<'a>,
}

impl<'a> Envelope<'a> {
    /// The error is the whole response to send back.
    pub fn read(message: &'a RawValue) -> Result<Self, String> {
        let fields: BTreeMap<String, &RawValue> = serde_json::from_str(message.get()).unwrap_or_default();
        let field = |name: &str| fields.get(name).map(|value| value.get());
        let id = field("id");
        let is_id_valid = id.is_none_or(|id| !id.starts_with(['{', '[', 't', 'f']));
        let params = field("params").unwrap_or("{}");
        if is_id_valid
            && field("jsonrpc") == Some("\"2.0\"")
            && params.starts_with(['{', '['])
            && let Some(Ok(method)) = field("method").map(serde_json::from_str)
        {
            return Ok(Self { id, request: Request { method, params } });
        }
        let reason = r#"a request is an object with "jsonrpc": "2.0", a "method", and any "params" and "id""#;
        let id = if is_id_valid { id } else { None };
        Err(response(id.unwrap_or("null"), Err(RpcError::new(INVALID_REQUEST, reason))))
    }
}

/// Gives a line's messages, and whether they are a batch.
pub fn parse_line(line: &[u8]) -> Result<(Vec<&RawValue>, bool), RpcError> {
    // `text::decode` would strip the byte-order mark too, but would take broken UTF-8 for Windows-1252.
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
    let whole: &RawValue = serde_json::from_slice(line).map_err(|error| RpcError::new(PARSE_ERROR, error))?;
    match serde_json::from_str::<Vec<_>>(whole.get()) {
        Ok(batch) if batch.is_empty() => Err(RpcError::new(INVALID_REQUEST, "the batch is empty")),
        Ok(batch) => Ok((batch, true)),
        Err(_) => Ok((vec![whole], false)),
    }
}

pub fn response(id: &str, outcome: Outcome) -> String {
    match outcome {
        Ok(result) => format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{result}}}"#),
        Err(error) => format!(r#"{{"jsonrpc":"2.0","id":{id},"error":{}}}"#, json!(error)),
    }
}
