//! The loops that drive a runtime: at full speed, from a walk, or live.

mod attach;
mod events;
mod highlight;
mod live;
mod prompt;
mod record;
mod signals;
mod watcher;

pub use attach::attach;
pub use live::{repl, serve, show_address, view, watch};
pub use record::record;
pub use signals::pass_on_termination;

use crate::lua::Runtime;

/// Ticks as fast as the machine goes, until nothing is left to do or `seconds` have been simulated.
pub fn run(runtime: &Runtime, seconds: Option<f64>) {
    let last_tick = seconds.map_or(u64::MAX, |seconds| runtime.session().world.ticks_in(seconds));
    while runtime.is_busy() && !runtime.wants_to_quit() && runtime.session().world.ticks() < last_tick {
        runtime.tick();
    }
}
