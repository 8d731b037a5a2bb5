//! A session's trace: feeding it, writing it to a file, and opening such a file again.

mod feeding;
mod replay;
mod scene;

pub use feeding::Repeatable;
pub use replay::Replay;

/// Where a trace goes that nobody has named a file for.
pub const TRACE_FOLDER: &str = "traces";
