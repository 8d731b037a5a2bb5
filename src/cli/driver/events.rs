//! What reaches a loop from other threads: typed lines, signals and clients.

use std::sync::mpsc::{Receiver, Sender, sync_channel};

use super::signals::{self, Signal};
use crate::app::Error;
use crate::formats::text::decode_lines;
use crate::lua::is_unfinished;
use crate::serve::ClientEvent;
use crate::viewer::ViewerEvent;

pub enum Event {
    Entry(String),
    /// The prompt asks what could follow these characters.
    Complete(String, Sender<Vec<String>>),
    Signal(Signal),
    EndOfInput,
    Viewer(ViewerEvent),
    Client(ClientEvent),
    /// A message from the server that a prompt has joined, or `None` when the server has gone.
    Remote(Option<serde_json::Value>),
}

pub fn catch_signals(events: Sender<Event>) -> Result<(), Error> {
    signals::catch(move |signal| _ = events.send(Event::Signal(signal)))
}

/// Gathers piped lines into whole entries.
pub fn read_piped_entries(events: &Sender<Event>) -> Option<()> {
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

/// Reads stdin on its own thread, so that a wait can time out. The channel closes at the end of the input.
pub fn stdin_lines() -> Receiver<String> {
    let (sender, receiver) = sync_channel(1024);
    std::thread::spawn(move || decode_lines(std::io::stdin().lock()).try_for_each(|line| sender.send(line)));
    receiver
}
