//! The loops that drive a runtime: at full speed, from a walk, or live.

mod attach;
mod events;
mod fast;
mod highlight;
mod live;
mod prompt;
mod record;
mod signals;
mod watcher;

pub use attach::attach;
pub use fast::{finish_left_tasks, finish_main_task, run};
pub use live::{repl, serve, show_address, view, watch};
pub use record::record;
pub use signals::pass_on_termination;
