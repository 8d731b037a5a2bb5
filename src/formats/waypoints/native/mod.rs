//! Waypost's own waypoint file: TOML, a line to a waypoint, in order of id. See `docs/files.md`.
//!
//! Start with [`WaypointFile`] for reading, and [`write()`] for writing.

mod comments;
mod header;
mod read;
mod rows;
mod stamp;
mod write;

pub use comments::Comments;
pub use header::{Header, LevelLine, hash_text};
pub use read::WaypointFile;
pub use stamp::HandEdits;
pub use write::{write, write_unsaved};
