//! A session's trace: feeding it, writing it to a file, and opening such a file again.

mod feeding;
mod replay;
mod scene;

pub use feeding::Repeatable;
pub use replay::Replay;
