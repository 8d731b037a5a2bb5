//! A world in real time. Saved files, typed lines and signals reach it between ticks.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use super::events::{Event, catch_signals};
use super::prompt::Prompt;
use super::signals::Signal;
use crate::app::{Console, Error};
use crate::lua::{Reloader, Runtime};
use crate::trace::Retention;
use crate::viewer::{Viewer, ViewerOptions, WorldKind};

/// A world that has fallen further behind than this slows down instead of catching up.
const MAX_LAG: Duration = Duration::from_millis(250);
/// A sleep is cut short so that work in the background is taken in.
const MAX_SLEEP: Duration = Duration::from_millis(50);
/// The most events that are handled between two ticks.
const MAX_EVENTS: usize = 64;
/// Seconds by which rounding may leave the clock short of a whole tick.
const TIME_EPSILON: f64 = 1e-9;

struct Live<'a> {
    runtime: &'a Runtime,
    events: Receiver<Event>,
    reloader: Reloader,
    prompt: Option<Prompt>,
    viewer: Option<Viewer>,
    entries: VecDeque<String>,
    has_input_ended: bool,
    is_interrupted: bool,
    next_tick: Instant,
}

/// Runs until it is interrupted, a script quits, or `seconds` have been simulated.
pub fn watch(runtime: &Runtime, seconds: Option<f64>) -> Result<(), Error> {
    let (sender, events) = channel();
    let mut live = Live::start(runtime, sender, events)?;
    let end = seconds.unwrap_or(f64::INFINITY) - TIME_EPSILON;
    while live.is_running() && runtime.session().world.time() < end {
        live.step();
    }
    Ok(())
}

/// Runs entries, one after another, until the input ends.
pub fn repl(runtime: &Runtime) -> Result<(), Error> {
    let (sender, events) = channel();
    let mut live = Live::start(runtime, sender.clone(), events)?;
    live.prompt = Prompt::open_or_read_pipe(sender);
    while live.is_running() {
        if !runtime.is_entry_running() {
            match (live.entries.pop_front(), &mut live.prompt) {
                (Some(entry), _) => {
                    runtime.submit_entry(&entry);
                    continue;
                }
                (None, _) if live.has_input_ended => break,
                (None, Some(prompt)) => prompt.show(&mut runtime.session().console),
                (None, None) => {}
            }
        }
        live.step();
    }
    if let Some(prompt) = &mut live.prompt {
        prompt.close(&mut runtime.session().console);
    }
    Ok(())
}

/// Shows the world in a browser, until it is interrupted or a script quits.
pub fn view(runtime: &Runtime, options: ViewerOptions) -> Result<(), Error> {
    let (sender, events) = channel();
    let tabs = sender.clone();
    let viewer = Viewer::open(runtime, options, move |event| _ = tabs.send(Event::Viewer(event)))?;
    show_address(&viewer.address, options.opens_browser, &mut runtime.session().console);
    if options.kind == WorldKind::Replay {
        return show_replay(runtime, viewer, sender, &events);
    }
    let mut live = Live { viewer: Some(viewer), ..Live::start(runtime, sender, events)? };
    while live.is_running() {
        live.step();
    }
    runtime.finish()
}

/// A replay's world never ticks, and has no files to watch.
fn show_replay(
    runtime: &Runtime,
    mut viewer: Viewer,
    sender: Sender<Event>,
    events: &Receiver<Event>,
) -> Result<(), Error> {
    catch_signals(sender)?;
    loop {
        match events.recv_timeout(MAX_SLEEP) {
            Ok(Event::Viewer(event)) => viewer.receive(runtime, event),
            Ok(Event::Signal(_)) => return Ok(()),
            _ => {}
        }
        viewer.refresh(runtime);
    }
}

/// Prints a viewer's address, and opens it in a browser if asked to.
pub fn show_address(address: &str, opens_browser: bool, console: &mut Console) {
    console.print(address);
    if opens_browser && open::that_detached(address).is_err() {
        console.note("no browser could be opened, so open that address in one");
    }
}

impl<'a> Live<'a> {
    fn start(runtime: &'a Runtime, sender: Sender<Event>, events: Receiver<Event>) -> Result<Self, Error> {
        catch_signals(sender)?;
        let mut reloader = Reloader::default();
        reloader.watch(runtime);
        runtime.set_live();
        // A viewer may be opened at any time, to look at what has happened already.
        runtime.session().tracer.keep_positions(Retention::RECENT);
        runtime.start()?;
        reloader.watch(runtime);
        Ok(Self {
            runtime,
            events,
            reloader,
            prompt: None,
            viewer: None,
            entries: VecDeque::new(),
            has_input_ended: false,
            is_interrupted: false,
            next_tick: Instant::now(),
        })
    }

    fn is_running(&self) -> bool {
        !self.is_interrupted && !self.runtime.wants_to_quit()
    }

    /// Waits for an event or the next tick, and then does whatever is due.
    fn step(&mut self) {
        let speed = self.runtime.speed();
        let now = Instant::now();
        if speed.is_none() || self.next_tick + MAX_LAG < now {
            self.next_tick = now;
        }
        let deadlines = [speed.map(|_| self.next_tick), Some(self.reloader.next_look())];
        let deadline = deadlines.into_iter().flatten().fold(now + MAX_SLEEP, Instant::min);
        let first = self.events.recv_timeout(deadline.saturating_duration_since(now));
        let waiting: Vec<_> = first.into_iter().chain(self.events.try_iter().take(MAX_EVENTS)).collect();
        for event in waiting {
            self.handle(event);
        }
        self.reloader.add_saved(self.runtime);
        self.reloader.poll(self.runtime);
        self.runtime.poll();
        if let Some(speed) = self.runtime.speed() {
            let period = Duration::from_secs_f64(1.0 / self.runtime.session().config.sim.tick_rate / speed);
            // A higher speed takes effect at once.
            self.next_tick = self.next_tick.min(Instant::now() + period);
            if self.next_tick <= Instant::now() {
                self.runtime.tick();
                if let Some(viewer) = &mut self.viewer {
                    viewer.after_tick(self.runtime);
                }
                self.next_tick += period;
            }
        }
        self.runtime.session().trace_outside_changes();
        self.runtime.session().save_when_due();
        if let Some(viewer) = &mut self.viewer {
            viewer.refresh(self.runtime);
        }
    }

    fn handle(&mut self, event: Event) {
        if let (Event::Entry(_) | Event::EndOfInput, Some(prompt)) = (&event, &mut self.prompt) {
            prompt.hide(&mut self.runtime.session().console);
        }
        match event {
            Event::Entry(source) => self.entries.push_back(source),
            Event::Complete(path, reply) => _ = reply.send(self.runtime.complete(&path)),
            Event::EndOfInput => self.has_input_ended = true,
            Event::Viewer(event) if let Some(viewer) = &mut self.viewer => {
                viewer.receive(self.runtime, event)
            }
            Event::Viewer(_) | Event::Client(_) | Event::Remote(_) => {}
            Event::Signal(Signal::Terminate) => self.is_interrupted = true,
            Event::Signal(Signal::Interrupt) if self.runtime.is_entry_running() => {
                self.runtime.cancel_entry();
                self.runtime.session().console.note("cancelled");
            }
            Event::Signal(Signal::Interrupt) if self.prompt.is_some() => {
                _ = self.runtime.session().workers.cancel()
            }
            Event::Signal(Signal::Interrupt) => self.is_interrupted = true,
        }
    }
}
