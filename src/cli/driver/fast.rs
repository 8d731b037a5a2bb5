//! A world that runs as fast as the machine goes.

use std::path::Path;

use crate::geometry::round_for_display;
use crate::lua::Runtime;

/// With no limit of time, the simulated seconds for which background timers and fixtures alone may keep the main task waiting.
const MAX_IDLE_SECONDS: f64 = 600.0;

/// Ticks until nothing is left to do or `seconds` have been simulated. A script that is left waiting for ever has failed.
pub fn run(runtime: &Runtime, seconds: Option<f64>) {
    tick_while(runtime, seconds, || true);
    if !runtime.is_busy() && !runtime.wants_to_quit() {
        fail_idle(runtime, "the script");
    }
}

/// Ticks until the main task has ended, or anything has failed. A task that is not done after `seconds` has failed too.
pub fn finish_main_task(runtime: &Runtime, name: &str, seconds: f64) {
    tick_while(runtime, Some(seconds), || runtime.main_wait().is_some() && !runtime.has_failed());
    if runtime.has_failed() || runtime.wants_to_quit() {
        return;
    }
    if runtime.is_busy() {
        let limit = round_for_display(seconds);
        runtime.fail_main_task(|waits| {
            format!("{name} still waits {waits}, at the limit of {limit} s that --seconds sets")
        });
    } else {
        fail_idle(runtime, name);
    }
}

/// Lets the tasks that a test has left behind reach their asserts.
pub fn finish_left_tasks(runtime: &Runtime, file: &Path, seconds: f64) {
    for task in runtime.tasks_left_by_test(file) {
        runtime.make_main_task(task);
        finish_main_task(runtime, "a task of the test", seconds);
    }
}

fn tick_while(runtime: &Runtime, seconds: Option<f64>, goes_on: impl Fn() -> bool) {
    let ticks_in = |seconds| runtime.session().world.ticks_in(seconds);
    let ticks = || runtime.session().world.ticks();
    let last_tick = seconds.map_or(u64::MAX, ticks_in);
    let max_idle_ticks = seconds.map_or(ticks_in(MAX_IDLE_SECONDS), |_| u64::MAX);
    // The main task's wait, and the tick in which the world was first idle during it.
    let mut idle_since = None;
    while goes_on() && !runtime.wants_to_quit() && ticks() < last_tick {
        if !runtime.is_busy() {
            let Some(wait) = runtime.main_wait().filter(|_| runtime.has_background_activity()) else { break };
            let (_, since) =
                *idle_since.insert(idle_since.filter(|&(known, _)| known == wait).unwrap_or((wait, ticks())));
            if ticks() - since >= max_idle_ticks {
                break;
            }
        }
        runtime.tick();
    }
}

/// Does nothing if the main task has ended.
fn fail_idle(runtime: &Runtime, name: &str) {
    let cause = if runtime.has_background_activity() {
        "only background timers and fixtures are left, and they have not brought that about"
    } else {
        "nothing is left that could bring that about"
    };
    runtime.fail_main_task(|waits| format!("{name} never ends: it waits {waits}, and {cause}"));
}
