//! A plain prompt on a world that ticks in real time.

use std::io::{IsTerminal, Write};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::input::stdin_lines;
use crate::lua::{Entry, Runtime};

struct Clock<'a> {
    runtime: &'a Runtime,
    period: Duration,
    next_tick: Instant,
}

impl Clock<'_> {
    fn tick(&mut self) {
        std::thread::sleep(self.next_tick.saturating_duration_since(Instant::now()));
        self.runtime.tick();
        self.next_tick = (self.next_tick + self.period).max(Instant::now());
    }

    fn next_line(&mut self, lines: &Receiver<String>) -> Option<String> {
        while !self.runtime.wants_to_quit() {
            match lines.recv_timeout(self.next_tick.saturating_duration_since(Instant::now())) {
                Err(RecvTimeoutError::Timeout) => self.tick(),
                line => return line.ok(),
            }
        }
        None
    }
}

/// Runs entries, one after another, until the input ends.
pub fn repl(runtime: &Runtime) {
    let period = Duration::from_secs_f64(1.0 / runtime.session().config.sim.tick_rate);
    let mut clock = Clock { runtime, period, next_tick: Instant::now() + period };
    let (lines, mut source) = (stdin_lines(), String::new());
    loop {
        if std::io::stdin().is_terminal() {
            write!(std::io::stderr(), "{}", if source.is_empty() { "> " } else { ">> " }).ok();
        }
        let Some(line) = clock.next_line(&lines) else { break };
        source += &line;
        match runtime.enter(&source) {
            Entry::Unfinished => source.push('\n'),
            Entry::Started(task) => {
                source.clear();
                while task.is_some_and(|task| runtime.is_running(task)) && !runtime.wants_to_quit() {
                    clock.tick();
                }
            }
        }
    }
    if !source.is_empty() {
        runtime.session().console.warn("the input ended in the middle of an entry");
    }
}
