//! What has happened in a world, kept so that it can be looked at later.
//!
//! A [`Tracer`] follows a world, and adds [`Record`]s to a [`Trace`]. The same records make a trace file. `moment.rs` says what
//! a bot was doing at one time, and `problems.rs` what went wrong.

mod entry;
mod header;
mod moment;
mod observe;
mod problems;
mod record;
mod sample;
mod store;
mod throttle;
mod tracer;
mod whereabouts;
mod words;

pub use entry::{Entry, Event, Figure, LineId, MessageKind, Point, ScriptLine, Site, TracedMark};
pub use header::Header;
pub use moment::Moment;
pub use problems::{Group, ProblemKind, group_problems};
pub use record::{Record, Scene};
pub use sample::Sample;
pub use store::{BotTrack, Retention, Trace};
pub use tracer::Tracer;
pub use whereabouts::Whereabouts;
