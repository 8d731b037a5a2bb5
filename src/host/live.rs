//! A world in real time. Saved files, typed lines and signals reach it as events, between ticks.

use std::collections::VecDeque;
use std::io::IsTerminal;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use super::editor::Editor;
use super::input::stdin_lines;
use super::watcher::Watcher;
use crate::lua::{Runtime, interrupt, is_unfinished};
use crate::session::BadInput;

/// A world that has fallen further behind than this slows down instead of catching up.
const MOST_LAG: Duration = Duration::from_millis(250);
/// The longest sleep. Modules that were required meanwhile are watched after it.
const NAP: Duration = Duration::from_millis(50);

pub enum Event {
    /// Something has happened in a watched folder.
    Stirring(Vec<std::path::PathBuf>),
    Entry(String),
    /// The prompt asks what could follow these characters.
    Complete(String, Sender<Vec<String>>),
    /// Ctrl-C.
    Interrupt,
    EndOfInput,
}

struct Live<'a> {
    runtime: &'a Runtime,
    events: Receiver<Event>,
    watcher: Watcher,
    editor: Option<Editor>,
    entries: VecDeque<String>,
    input_ended: bool,
    interrupted: bool,
    next_tick: Instant,
}

/// Runs until it is interrupted, a script quits, or `seconds` have been simulated.
pub fn watch(runtime: &Runtime, seconds: Option<f64>) -> Result<(), BadInput> {
    let (mut live, _events) = Live::start(runtime)?;
    while live.is_going() && seconds.is_none_or(|seconds| runtime.session().world.time() < seconds - 1e-9) {
        live.turn();
    }
    Ok(())
}

/// Runs entries, one after another, until the input ends.
pub fn repl(runtime: &Runtime) -> Result<(), BadInput> {
    let (mut live, events) = Live::start(runtime)?;
    live.editor = std::io::stdin().is_terminal().then(|| Editor::open(events.clone())).flatten();
    if live.editor.is_none() {
        std::thread::spawn(move || read_entries(&events));
    }
    while live.is_going() {
        if !runtime.is_answering() {
            match (live.entries.pop_front(), &mut live.editor) {
                (Some(entry), _) => {
                    runtime.enter(&entry);
                    continue;
                }
                (None, _) if live.input_ended => break,
                (None, Some(editor)) => editor.prompt(&mut runtime.session().console),
                (None, None) => {}
            }
        }
        live.turn();
    }
    live.editor.iter_mut().for_each(|editor| editor.close(&mut runtime.session().console));
    Ok(())
}

/// Gathers piped lines into whole entries.
fn read_entries(events: &Sender<Event>) -> Option<()> {
    let mut source = String::new();
    for line in stdin_lines() {
        source += &line;
        if is_unfinished(&source) {
            source.push('\n');
        } else {
            events.send(Event::Entry(std::mem::take(&mut source))).ok()?;
        }
    }
    events.send(Event::Entry(source)).ok()?;
    events.send(Event::EndOfInput).ok()
}

impl<'a> Live<'a> {
    fn start(runtime: &'a Runtime) -> Result<(Self, Sender<Event>), BadInput> {
        let (sender, events) = channel();
        let signals = sender.clone();
        ctrlc::set_handler(move || {
            interrupt();
            signals.send(Event::Interrupt).ok();
        })
        .map_err(|error| BadInput(format!("cannot catch Ctrl-C: {error}")))?;
        let mut watcher =
            Watcher::new(sender.clone()).map_err(|error| BadInput(format!("cannot watch files: {error}")))?;
        watcher.follow(runtime.sources());
        runtime.go_live();
        runtime.start()?;
        watcher.follow(runtime.sources());
        let (entries, next_tick) = (VecDeque::new(), Instant::now());
        Ok((
            Self {
                runtime,
                events,
                watcher,
                editor: None,
                entries,
                input_ended: false,
                interrupted: false,
                next_tick,
            },
            sender,
        ))
    }

    fn is_going(&self) -> bool {
        !self.interrupted && !self.runtime.wants_to_quit()
    }

    /// Does the one thing that is due next.
    fn turn(&mut self) {
        self.watcher.follow_now_and_then(|| self.runtime.sources());
        let (speed, now) = (self.runtime.speed(), Instant::now());
        if speed.is_none() || self.next_tick + MOST_LAG < now {
            self.next_tick = now;
        }
        let deadlines = [speed.map(|_| self.next_tick), self.watcher.deadline()];
        let deadline = deadlines.into_iter().flatten().fold(now + NAP, Instant::min);
        if let Ok(event) = self.events.recv_timeout(deadline.saturating_duration_since(now)) {
            self.handle(event);
        }
        let changed = self.watcher.settled_changes();
        if !changed.is_empty() {
            self.runtime.reload(&changed);
            self.watcher.follow(self.runtime.sources());
        }
        if let Some(speed) = self.runtime.speed() {
            let period = Duration::from_secs_f64(1.0 / self.runtime.session().config.sim.tick_rate / speed);
            // A higher speed takes effect at once.
            self.next_tick = self.next_tick.min(Instant::now() + period);
            if self.next_tick <= Instant::now() {
                self.runtime.tick();
                self.next_tick += period;
            }
        }
    }

    fn handle(&mut self, event: Event) {
        if matches!(event, Event::Entry(_) | Event::EndOfInput) {
            self.editor.iter_mut().for_each(|editor| editor.answered(&mut self.runtime.session().console));
        }
        match event {
            Event::Stirring(paths) => self.watcher.stir(&paths),
            Event::Entry(source) => self.entries.push_back(source),
            Event::Complete(path, reply) => _ = reply.send(self.runtime.complete(&path)),
            Event::EndOfInput => self.input_ended = true,
            Event::Interrupt if self.runtime.is_answering() => {
                self.runtime.cancel_entry();
                self.runtime.session().console.note("cancelled");
            }
            Event::Interrupt => self.interrupted = self.editor.is_none(),
        }
    }
}
