//! The open files, and the commands.
//!
//! A [`Session`] is a world with the files that it came from. [`commands`] are what can be asked of a session.
//! `graphs/` keeps the graphs and their files in step, `tracing/` writes and reads traces, and
//! [`writer`] writes every user's file.

mod background;
mod checkpoint;
pub mod commands;
mod console;
mod error;
#[cfg(feature = "lua")]
mod file_stamp;
pub mod files;
mod graphs;
mod import;
mod level_file;
#[cfg(feature = "lua")]
mod marks;
mod reopen;
pub mod report;
mod saving;
mod session;
mod sources;
#[cfg(feature = "viewer")]
pub mod token;
mod trace_stream;
mod tracing;
mod transcript;
#[cfg(feature = "lua")]
mod watcher;
mod worker;
pub mod writer;

pub use background::{GraphBase, SessionTemplate};
pub use checkpoint::Checkpoint;
pub use console::{Console, ProgressBar, Sink};
pub use error::{Error, NoRouteCause, survey_error};
#[cfg(feature = "lua")]
pub use file_stamp::FileStamp;
pub use graphs::{DraftDeadline, OpenMode, StandaloneGraph};
pub use import::is_waypoint_file;
pub use reopen::Reopened;
pub use session::Session;
pub use sources::{DEFAULT_CONFIG, Sources};
pub use tracing::{Repeatable, Replay, TRACE_FOLDER};
pub use transcript::{LineKind, shortened};
#[cfg(feature = "lua")]
pub use watcher::{WatchedFile, Watcher};
pub use worker::{Progress, STACK_BYTES, Worker};
