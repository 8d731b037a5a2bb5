//! A method's parameters, and its result or its error.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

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
    pub message: String,
}

impl RpcError {
    pub fn new(code: i32, message: impl ToString) -> Self {
        Self { code, message: message.to_string() }
    }
}

impl From<Error> for RpcError {
    fn from(error: Error) -> Self {
        let code = if matches!(error, Error::Frozen(_) | Error::Script(_)) { FAILED } else { INVALID_PARAMS };
        Self::new(code, error)
    }
}

/// For an error that is no fault of the parameters.
pub fn failed(error: Error) -> RpcError {
    RpcError::new(FAILED, error)
}

/// A result, as JSON.
pub type Outcome = Result<String, RpcError>;

pub fn result(value: impl Serialize) -> Outcome {
    serde_json::to_string(&value).map_err(|error| RpcError::new(FAILED, error))
}

pub struct Request<'a> {
    pub method: String,
    /// A JSON object or list.
    pub params: &'a str,
}

impl Request<'_> {
    pub fn params<T: DeserializeOwned>(&self) -> Result<T, RpcError> {
        // Many encoders cannot tell an empty object from an empty list.
        let text = if self.params == "[]" { "{}" } else { self.params };
        serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text))
            .map_err(|error| RpcError::new(INVALID_PARAMS, error))
    }

    /// As [`Self::params`], for long lists, in which keeping track of the place of an error is slow.
    pub fn bulk_params<T: DeserializeOwned>(&self) -> Result<T, RpcError> {
        serde_json::from_str(self.params).or_else(|_| self.params())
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

    pub fn with(mut self, name: &str, value: Value) -> Self {
        self.0.insert(name.into(), value);
        self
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

/// Declares a method's parameters, and reads them.
macro_rules! params {
    ($request:expr => $($(#[$attribute:meta])* $name:ident: $kind:ty),*) => {
        #[derive(serde::Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Params { $($(#[$attribute])* $name: $kind),* }
        let Params { $($name),* } = $request.params()?;
    };
}
pub(crate) use params;
