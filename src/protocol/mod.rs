//! The protocol's methods, which `serve/` offers over JSON-RPC and `ffi/` to C. `docs/protocol.md` describes them.

mod methods;
mod notifications;
mod request;

pub use methods::{call, finish_generation, hello, read_events};
pub use notifications::{event_notification, output_notification, quit_notification};
pub(crate) use request::params;
pub use request::{
    FAILED, INVALID_PARAMS, INVALID_REQUEST, NEEDS_TOKEN, Outcome, PARSE_ERROR, Request, RpcError, VERSION,
    failed, result,
};
