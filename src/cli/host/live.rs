//! A world in real time. Saved files, typed lines and signals reach it as events, between ticks.

use std::collections::VecDeque;
use std::io::IsTerminal;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use super::editor::Editor;
use super::input::stdin_lines;
use super::signals::{self, Signal};
use super::watcher::Watcher;
use crate::app::{Console, Error};
use crate::lua::{Runtime, is_unfinished};
use crate::serve::{self, ClientEvent, Server};
use crate::viewer::{self, Viewer, ViewerEvent};

/// A world that has fallen further behind than this slows down instead of catching up.
const MAX_LAG: Duration = Duration::from_millis(250);
/// The longest sleep. Modules that were required meanwhile are watched after it.
const NAP: Duration = Duration::from_millis(50);

/// Between two ticks.
const MAX_EVENTS: usize = 64;

pub enum Event {
    /// Something has happened in a watched folder.
    Stirring(Vec<std::path::PathBuf>),
    Entry(String),
    /// The prompt asks what could follow these characters.
    Complete(String, Sender<Vec<String>>),
    Signal(Signal),
    EndOfInput,
    ViewerEvent(ViewerEvent),
    ClientEvent(ClientEvent),
    /// From the world that a prompt has joined; `None` when that has gone.
    Remote(Option<serde_json::Value>),
}

struct Live<'a> {
    runtime: &'a Runtime,
    events: Receiver<Event>,
    watcher: Watcher,
    editor: Option<Editor>,
    viewer: Option<Viewer>,
    /// With one, time passes only when a game says so.
    server: Option<Server>,
    sender: Sender<Event>,
    entries: VecDeque<String>,
    input_ended: bool,
    interrupted: bool,
    next_tick: Instant,
}

/// Runs until it is interrupted, a script quits, or `seconds` have been simulated.
pub fn watch(runtime: &Runtime, seconds: Option<f64>) -> Result<(), Error> {
    let mut live = Live::start(runtime, channel())?;
    while live.is_going() && seconds.is_none_or(|seconds| runtime.session().world.time() < seconds - 1e-9) {
        live.turn();
    }
    Ok(())
}

/// Runs entries, one after another, until the input ends.
pub fn repl(runtime: &Runtime) -> Result<(), Error> {
    let (events, receiver) = channel();
    let mut live = Live::start(runtime, (events.clone(), receiver))?;
    live.editor = std::io::stdin().is_terminal().then(|| Editor::open(events.clone())).flatten();
    if live.editor.is_none() {
        std::thread::spawn(move || read_entries(&events));
    }
    while live.is_going() {
        if !runtime.is_entry_running() {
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

/// Shows the world in a browser, until it is interrupted or a script quits.
pub fn view(runtime: &Runtime, options: viewer::Options) -> Result<(), Error> {
    let (events, receiver) = channel();
    let viewer = open_viewer(runtime, options, events.clone())?;
    show(&viewer.address, options.opens_browser, &mut runtime.session().console);
    let mut live = Live { viewer: Some(viewer), ..Live::start(runtime, (events, receiver))? };
    while live.is_going() {
        live.turn();
    }
    runtime.finish()
}

fn open_viewer(runtime: &Runtime, options: viewer::Options, events: Sender<Event>) -> Result<Viewer, Error> {
    Viewer::open(runtime, options, move |visit| _ = events.send(Event::ViewerEvent(visit)))
}

/// Prints a viewer's address.
pub fn show(address: &str, opens_browser: bool, console: &mut Console) {
    console.print(address);
    if opens_browser && open::that_detached(address).is_err() {
        console.note("no browser could be opened, so open that address in one");
    }
}

/// Answers a game, until it leaves, a script quits or it is interrupted.
pub fn serve(runtime: &Runtime, options: serve::Options) -> Result<(), Error> {
    let (events, receiver) = channel();
    let traffic = events.clone();
    let server = Server::open(runtime, options, move |news| _ = traffic.send(Event::ClientEvent(news)))?;
    let mut live = Live { server: Some(server), ..Live::start(runtime, (events, receiver))? };
    while live.is_going() && live.server.as_ref().is_some_and(|server| !server.is_over) {
        live.turn();
        live.server.iter_mut().for_each(|server| server.relay(runtime));
    }
    let finished = runtime.finish();
    finished.and(live.server.map_or(Ok(()), |server| server.close(runtime)))
}

impl serve::Host for Live<'_> {
    fn after_tick(&mut self) {
        self.viewer.iter_mut().for_each(|viewer| viewer.after_tick(self.runtime));
    }

    fn view(&mut self, port: u16) -> Result<String, Error> {
        let open =
            || open_viewer(self.runtime, viewer::Options { port, ..Default::default() }, self.sender.clone());
        let viewer = self.viewer.take().map_or_else(open, Ok)?;
        Ok(self.viewer.insert(viewer).address.clone())
    }
}

pub fn catch_signals(events: Sender<Event>) -> Result<(), Error> {
    signals::catch(move |signal| _ = events.send(Event::Signal(signal)))
}

/// Gathers piped lines into whole entries.
pub fn read_entries(events: &Sender<Event>) -> Option<()> {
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
    fn start(
        runtime: &'a Runtime,
        (sender, events): (Sender<Event>, Receiver<Event>),
    ) -> Result<Self, Error> {
        catch_signals(sender.clone())?;
        let mut watcher = Watcher::new(sender.clone())
            .map_err(|error| Error::System(format!("cannot watch files: {error}")))?;
        watcher.follow(runtime.sources());
        runtime.go_live();
        runtime.start()?;
        watcher.follow(runtime.sources());
        let (entries, next_tick) = (VecDeque::new(), Instant::now());
        Ok(Self {
            runtime,
            events,
            watcher,
            editor: None,
            viewer: None,
            server: None,
            sender,
            entries,
            input_ended: false,
            interrupted: false,
            next_tick,
        })
    }

    fn is_going(&self) -> bool {
        !self.interrupted && !self.runtime.wants_to_quit()
    }

    fn speed(&self) -> Option<f64> {
        self.runtime.speed().filter(|_| self.server.is_none())
    }

    /// Does the one thing that is due next.
    fn turn(&mut self) {
        self.watcher.follow_now_and_then(|| self.runtime.sources());
        let (speed, now) = (self.speed(), Instant::now());
        if speed.is_none() || self.next_tick + MAX_LAG < now {
            self.next_tick = now;
        }
        let deadlines = [speed.map(|_| self.next_tick), self.watcher.deadline()];
        let deadline = deadlines.into_iter().flatten().fold(now + NAP, Instant::min);
        let first = self.events.recv_timeout(deadline.saturating_duration_since(now));
        let waiting = Vec::from_iter(first.into_iter().chain(self.events.try_iter().take(MAX_EVENTS)));
        waiting.into_iter().for_each(|event| self.handle(event));
        let changed = self.watcher.settled_changes();
        if !changed.is_empty() {
            self.runtime.reload(&changed);
            self.watcher.follow(self.runtime.sources());
        }
        if let Some(speed) = self.speed() {
            let period = Duration::from_secs_f64(1.0 / self.runtime.session().config.sim.tick_rate / speed);
            // A higher speed takes effect at once.
            self.next_tick = self.next_tick.min(Instant::now() + period);
            if self.next_tick <= Instant::now() {
                self.runtime.tick();
                serve::Host::after_tick(self);
                self.next_tick += period;
            }
        }
        self.runtime.session().save_when_due();
        self.viewer.iter_mut().for_each(|viewer| viewer.refresh(self.runtime));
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
            Event::ViewerEvent(visit) => self
                .viewer
                .iter_mut()
                .zip([visit])
                .for_each(|(viewer, visit)| viewer.receive(self.runtime, visit)),
            Event::ClientEvent(traffic) => {
                let Some(mut server) = self.server.take() else { return };
                server.receive(self.runtime, self, traffic);
                self.server = Some(server);
            }
            Event::Remote(_) => {}
            Event::Signal(Signal::Terminate) => self.interrupted = true,
            Event::Signal(Signal::Interrupt) if self.runtime.is_entry_running() => {
                self.runtime.cancel_entry();
                self.runtime.session().console.note("cancelled");
            }
            Event::Signal(Signal::Interrupt) => self.interrupted |= self.editor.is_none(),
        }
    }
}
