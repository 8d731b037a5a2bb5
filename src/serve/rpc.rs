//! JSON-RPC 2.0's envelopes.

use std::collections::BTreeMap;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use crate::app::Error;

/// The version of Waypost's protocol.
pub const VERSION: u32 = 1;

pub const PARSE_ERROR: i32 = -32700;
pub const INVALID_REQUEST: i32 = -32600;
pub const METHOD_NOT_FOUND: i32 = -32601;
pub const INVALID_PARAMS: i32 = -32602;
// Waypost's own codes.
pub const FAILED: i32 = -32000;
pub const NEEDS_TOKEN: i32 = -32001;
pub const WRONG_VERSION: i32 = -32002;

#[derive(Serialize)]
pub struct RpcError {
    code: i32,
    message: String,
}

impl RpcError {
    pub fn new(code: i32, message: impl ToString) -> Self {
        Self { code, message: message.to_string() }
    }
}

impl From<Error> for RpcError {
    fn from(error: Error) -> Self {
        Self::new(INVALID_PARAMS, error)
    }
}

/// A result, as JSON.
pub type Outcome = Result<String, RpcError>;

pub fn result(value: impl Serialize) -> Outcome {
    serde_json::to_string(&value).map_err(|error| RpcError::new(FAILED, error))
}

pub struct Request<'a> {
    /// A notification has none.
    pub id: Option<&'a str>,
    pub method: String,
    params: &'a str,
}

impl<'a> Request<'a> {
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
            return Ok(Self { id, method, params });
        }
        let reason = r#"a request is an object with "jsonrpc": "2.0", a "method", and any "params" and "id""#;
        let id = if is_id_valid { id } else { None };
        Err(response(id.unwrap_or("null"), Err(RpcError::new(INVALID_REQUEST, reason))))
    }

    pub fn params<T: DeserializeOwned>(&self) -> Result<T, RpcError> {
        // Many encoders cannot tell an empty object from an empty list.
        let text = if self.params == "[]" { "{}" } else { self.params };
        // Keeping track of the path is slow, so it is done only to word an error.
        serde_json::from_str(text).or_else(|_| {
            let tracked = serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text));
            tracked.map_err(|error| RpcError::new(INVALID_PARAMS, error))
        })
    }

    /// For a method whose parameters are some of its own and a command's options. A list is given these `names`, in order.
    pub fn loose_params(&self, names: &[&str]) -> Result<LooseParams, RpcError> {
        Ok(LooseParams(match self.params()? {
            Value::Object(fields) => fields,
            Value::Array(items) if items.len() <= names.len() => {
                names.iter().map(|&name| name.into()).zip(items).collect()
            }
            _ => return Err(RpcError::new(INVALID_PARAMS, "give these parameters by name, in an object")),
        }))
    }
}

/// Parameters that have yet to be read.
pub struct LooseParams(Map<String, Value>);

impl LooseParams {
    pub fn is_list(&self, name: &str) -> bool {
        self.0.get(name).is_some_and(Value::is_array)
    }

    /// Reads one parameter. The parameter may be left out if `T` is an `Option`.
    pub fn take<T: DeserializeOwned>(&mut self, name: &str) -> Result<T, RpcError> {
        let outcome = match self.0.shift_remove(name) {
            Some(value) => T::deserialize(value).map_err(|error| format!("{name}: {error}")),
            None => T::deserialize(Value::Null).map_err(|_| format!("missing field `{name}`")),
        };
        outcome.map_err(|message| RpcError::new(INVALID_PARAMS, message))
    }

    /// Reads all that have not been taken, as one struct.
    pub fn rest<T: DeserializeOwned>(self) -> Result<T, RpcError> {
        serde_path_to_error::deserialize(Value::Object(self.0))
            .map_err(|error| RpcError::new(INVALID_PARAMS, error))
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

pub fn notification(method: &str, params: Value) -> String {
    json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string()
}
