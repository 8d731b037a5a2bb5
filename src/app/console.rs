//! Where a session's messages go. The library prints nothing: a [`Sink`] decides what becomes of them.

use std::ops::ControlFlow;

use rustc_hash::FxHashSet;

use super::transcript::{LineKind, MessageKind, Transcript};
use crate::nav::progress::ignore_progress;

/// After this many different repeatable warnings, the rest are left out.
const MAX_WARNINGS: usize = 100;
/// How many lines may wait for a game. Any more are dropped.
const MAX_RELAYED: usize = 100_000;

/// A [`crate::nav::progress::ProgressCallback`] that is shown for as long as it lives.
pub type ProgressBar = Box<dyn FnMut(usize, usize) -> ControlFlow<()>>;

/// Takes the lines of a [`Console`].
pub trait Sink {
    fn write(&mut self, kind: MessageKind, line: &str);

    /// Whether the reader of printed lines has gone, so that a run should end.
    fn is_closed(&self) -> bool {
        false
    }

    /// Whether a person is watching, and not a build's log.
    fn is_interactive(&self) -> bool {
        false
    }

    fn progress_bar(&self, _label: &str) -> ProgressBar {
        Box::new(ignore_progress)
    }
}

impl<F: FnMut(MessageKind, &str)> Sink for F {
    fn write(&mut self, kind: MessageKind, line: &str) {
        self(kind, line);
    }
}

pub struct Console {
    pub sink: Box<dyn Sink>,
    /// If set, takes what scripts print in place of the sink, to be part of a JSON result.
    pub captured: Option<Vec<String>>,
    /// If set, keeps a copy of the latest lines for the viewer.
    pub transcript: Option<Transcript>,
    /// If set, takes what scripts print in place of the sink, and a copy of all else, for a game.
    pub relay: Option<Vec<(LineKind, String)>>,
    warned: FxHashSet<String>,
}

/// Sends each line to the `log` crate.
impl Default for Console {
    fn default() -> Self {
        Self::new(|kind, line: &str| match kind {
            MessageKind::Print => log::info!(target: "waypost::script", "{line}"),
            MessageKind::Note => log::info!(target: "waypost", "{line}"),
            MessageKind::Warning => log::warn!(target: "waypost", "{line}"),
            MessageKind::Error => log::error!(target: "waypost", "{line}"),
        })
    }
}

impl Console {
    pub fn new(sink: impl Sink + 'static) -> Self {
        Self {
            sink: Box::new(sink),
            captured: None,
            transcript: None,
            relay: None,
            warned: FxHashSet::default(),
        }
    }

    pub fn capturing(self) -> Self {
        Self { captured: Some(Vec::new()), ..self }
    }

    /// For a viewer, whose page also shows what was said before the page was opened.
    pub fn transcribing(self) -> Self {
        Self { transcript: Some(Transcript::default()), ..self }
    }

    pub fn print(&mut self, line: &str) {
        self.transcribe(LineKind::Output, line);
        if let Some(lines) = &mut self.captured {
            lines.push(line.into());
        } else if self.relay.is_none() {
            self.sink.write(MessageKind::Print, line);
        }
    }

    pub fn note(&mut self, line: &str) {
        self.write(LineKind::Note, line);
    }

    /// A note for someone at a terminal, which a build's log can do without.
    pub fn hint(&mut self, line: &str) {
        if self.sink.is_interactive() {
            self.note(line);
        }
    }

    pub fn warn(&mut self, message: impl std::fmt::Display) {
        self.write(LineKind::Warning, &format!("warning: {message}"));
    }

    /// Warns unless a warning with this `key` has been given.
    pub fn warn_once(&mut self, key: &str, message: impl FnOnce() -> String) {
        if self.warned.len() < MAX_WARNINGS && self.warned.insert(key.into()) {
            self.warn(message());
            if self.warned.len() == MAX_WARNINGS {
                self.warn("further warnings of this kind are left out");
            }
        }
    }

    pub fn error(&mut self, message: impl std::fmt::Display) {
        self.write(LineKind::Error, &format!("error: {message}"));
    }

    /// Takes a line that another console has written to its sink.
    pub fn pass_on(&mut self, kind: MessageKind, line: &str) {
        match kind {
            MessageKind::Print => self.print(line),
            MessageKind::Note => self.write(LineKind::Note, line),
            MessageKind::Warning => self.write(LineKind::Warning, line),
            MessageKind::Error => self.write(LineKind::Error, line),
        }
    }

    pub fn write(&mut self, kind: LineKind, line: &str) {
        self.transcribe(kind, line);
        self.sink.write(kind.message_kind(), line);
    }

    /// Adds a line to the transcript and the relay only.
    pub fn transcribe(&mut self, kind: LineKind, line: &str) {
        if let Some(transcript) = &mut self.transcript {
            transcript.add(kind, line);
        }
        if let Some(lines) = &mut self.relay
            && lines.len() < MAX_RELAYED
        {
            lines.push((kind, line.into()));
        }
    }
}
