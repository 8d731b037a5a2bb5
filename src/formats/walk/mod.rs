//! Walks: a sample to a line. [`WalkReader`] refuses a file's bad line; [`LiveReader`] skips a game's log lines.

mod clock;
mod entry;
mod fields;
mod file;
mod heading;
mod layout;
mod live;
mod sample;
#[cfg(test)]
mod tests;

pub use entry::{WalkEntry, write};
pub use file::WalkReader;
pub use live::LiveReader;
