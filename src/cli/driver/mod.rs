//! The loops that drive a runtime: at full speed, from a walk, live, or as a game ticks it.

mod attach;
mod events;
mod fast;
mod highlight;
mod live;
mod prompt;
mod record;
mod serving;
mod signals;

pub use attach::attach;
pub use fast::{finish_left_tasks, finish_main_task, run};
pub use live::{repl, show_address, view, watch};
pub use record::record;
pub use serving::serve;
pub use signals::pass_on_termination;
