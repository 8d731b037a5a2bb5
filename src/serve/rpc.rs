//! JSON-RPC 2.0's envelopes.

use std::collections::BTreeMap;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use crate::app::Error;

pub const PARSE_ERROR: i32 = -32700;
pub const INVALID_REQUEST: i32 = -32600;
pub const METHOD_NOT_FOUND: i32 = -32601;
pub const INVALID_PARAMS: i32 = -32602;
/// Waypost's own.
pub const FAILED: i32 = -32000;
pub const NEEDS_TOKEN: i32 = -32001;
pub const WRONG_VERSION: i32 = -32002;

#[derive(Serialize)]
pub struct Failure {
    code: i32,
    message: String,
}

impl Failure {
    pub fn new(code: i32, message: impl ToString) -> Self {
        Self { code, message: message.to_string() }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::new(INVALID_PARAMS, error)
    }
}

/// A result, as JSON.
pub type Outcome = Result<String, Failure>;

pub fn result(value: impl Serialize) -> Outcome {
    serde_json::to_string(&value).map_err(|error| Failure::new(FAILED, error))
}

pub struct Request<'a> {
    /// A notification has none.
    pub id: Option<&'a str>,
    pub method: String,
    params: &'a str,
}

impl<'a> Request<'a> {
    /// The error is the response.
    pub fn read(message: &'a RawValue) -> Result<Self, String> {
        let fields: BTreeMap<String, &RawValue> = serde_json::from_str(message.get()).unwrap_or_default();
        let field = |name: &str| fields.get(name).map(|value| value.get());
        let (id, params) = (field("id"), field("params").unwrap_or("{}"));
        let is_id = |id: &&str| !id.starts_with(['{', '[', 't', 'f']);
        match field("method").and_then(|method| serde_json::from_str(method).ok()) {
            Some(method)
                if field("jsonrpc") == Some("\"2.0\"")
                    && id.iter().all(is_id)
                    && params.starts_with(['{', '[']) =>
            {
                Ok(Self { id, method, params })
            }
            _ => {
                let why = "a request is an object with \"jsonrpc\": \"2.0\", a \"method\", and any \"params\" and \"id\"";
                Err(response(id.filter(is_id).unwrap_or("null"), Err(Failure::new(INVALID_REQUEST, why))))
            }
        }
    }

    pub fn params<T: DeserializeOwned>(&self) -> Result<T, Failure> {
        // Many encoders cannot tell an empty object from an empty list.
        let text = if self.params == "[]" { "{}" } else { self.params };
        // Keeping track of the path is slow, so it is done only to word an error.
        serde_json::from_str(text).or_else(|_| {
            let tracked = serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text));
            tracked.map_err(|error| Failure::new(INVALID_PARAMS, error))
        })
    }

    /// For a method whose parameters are some of its own and a command's options. A list is given these `names`, in order.
    pub fn loose_params(&self, names: &[&str]) -> Result<LooseParams, Failure> {
        Ok(LooseParams(match self.params()? {
            Value::Object(fields) => fields,
            Value::Array(items) if items.len() <= names.len() => {
                names.iter().map(|&name| name.into()).zip(items).collect()
            }
            _ => return Err(Failure::new(INVALID_PARAMS, "give these parameters by name, in an object")),
        }))
    }
}

/// Parameters that have yet to be read.
pub struct LooseParams(Map<String, Value>);

impl LooseParams {
    pub fn is_list(&self, name: &str) -> bool {
        self.0.get(name).is_some_and(Value::is_array)
    }

    /// Reads one parameter. It may be left out if `T` is an `Option`.
    pub fn take<T: DeserializeOwned>(&mut self, name: &str) -> Result<T, Failure> {
        let outcome = match self.0.shift_remove(name) {
            Some(value) => T::deserialize(value).map_err(|error| format!("{name}: {error}")),
            None => T::deserialize(Value::Null).map_err(|_| format!("missing field `{name}`")),
        };
        outcome.map_err(|message| Failure::new(INVALID_PARAMS, message))
    }

    /// Reads all that have not been taken, as one struct.
    pub fn rest<T: DeserializeOwned>(self) -> Result<T, Failure> {
        serde_path_to_error::deserialize(Value::Object(self.0))
            .map_err(|error| Failure::new(INVALID_PARAMS, error))
    }
}

/// Its messages, and whether they are a batch.
pub fn split(line: &[u8]) -> Result<(Vec<&RawValue>, bool), Failure> {
    let whole: &RawValue = serde_json::from_slice(line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line))
        .map_err(|error| Failure::new(PARSE_ERROR, error))?;
    match serde_json::from_str::<Vec<_>>(whole.get()) {
        Ok(batch) if batch.is_empty() => Err(Failure::new(INVALID_REQUEST, "the batch is empty")),
        Ok(batch) => Ok((batch, true)),
        Err(_) => Ok((vec![whole], false)),
    }
}

pub fn response(id: &str, outcome: Outcome) -> String {
    match outcome {
        Ok(result) => format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{result}}}"#),
        Err(failure) => format!(r#"{{"jsonrpc":"2.0","id":{id},"error":{}}}"#, json!(failure)),
    }
}

pub fn notification(method: &str, params: Value) -> String {
    json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string()
}
