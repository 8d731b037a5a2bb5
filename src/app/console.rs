//! Where a session's messages go. The library prints nothing: a [`Sink`] decides what becomes of them.

use std::ops::ControlFlow;

use rustc_hash::FxHashSet;

use super::transcript::{LineKind, Transcript, shortened};
use crate::bots::BotId;
use crate::geometry::round_to;
use crate::nav::progress::ignore_progress;
use crate::trace::MessageKind;

/// After this many different repeatable warnings, the rest are left out.
const MAX_WARNINGS: usize = 100;
/// How many lines may wait for a game, or for the trace. Any more are dropped.
const MAX_WAITING: usize = 100_000;

const WARNING: &str = "warning: ";
const ERROR: &str = "error: ";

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
    pub transcript: Transcript,
    /// The lines that the trace has yet to take, each with the bot that it is about.
    pub untraced: Vec<(MessageKind, String, Option<BotId>)>,
    /// The simulated time, which errors and warnings carry once a script or a game runs the world.
    pub time: Option<f64>,
    /// The bot that lines are about for now, and its name.
    bot: Option<BotId>,
    bot_name: String,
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
            transcript: Transcript::default(),
            untraced: Vec::new(),
            time: None,
            bot: None,
            bot_name: String::new(),
            relay: None,
            warned: FxHashSet::default(),
        }
    }

    pub fn capturing(self) -> Self {
        Self { captured: Some(Vec::new()), ..self }
    }

    /// Says which bot the next lines are about.
    pub fn speak_of(&mut self, bot: Option<(BotId, &str)>) {
        self.bot = bot.map(|(id, name)| {
            name.clone_into(&mut self.bot_name);
            id
        });
    }

    pub fn print(&mut self, line: &str) {
        self.trace(MessageKind::Print, line);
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
        self.write(LineKind::Warning, &format!("{WARNING}{message}"));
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
        self.write(LineKind::Error, &format!("{ERROR}{message}"));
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
        self.trace(kind.message_kind(), line);
        let stamped =
            matches!(kind, LineKind::Warning | LineKind::Error).then(|| self.stamped(line)).flatten();
        let line = stamped.as_deref().unwrap_or(line);
        self.transcribe(kind, line);
        self.sink.write(kind.message_kind(), line);
    }

    /// Adds a line to the trace only.
    pub fn trace(&mut self, kind: MessageKind, line: &str) {
        let prefix = match kind {
            MessageKind::Warning => WARNING,
            MessageKind::Error => ERROR,
            MessageKind::Print | MessageKind::Note => "",
        };
        if self.untraced.len() < MAX_WAITING {
            self.untraced.push((kind, shortened(line.strip_prefix(prefix).unwrap_or(line)), self.bot));
        }
    }

    /// The text with the bot and the time after its first line; or `None` if those would say nothing.
    fn stamped(&self, text: &str) -> Option<String> {
        let time = round_to(self.time.filter(|&time| time > 0.0 || self.bot.is_some())?, 2);
        let bot = self.bot.map(|_| format!("{}, ", self.bot_name)).unwrap_or_default();
        let (first, rest) = text.split_at(text.find('\n').unwrap_or(text.len()));
        Some(format!("{first} [{bot}at {time} s]{rest}"))
    }

    /// Adds a line to the transcript and the relay only.
    pub fn transcribe(&mut self, kind: LineKind, line: &str) {
        self.transcript.add(kind, line);
        if let Some(lines) = &mut self.relay
            && lines.len() < MAX_WAITING
        {
            lines.push((kind, line.into()));
        }
    }
}
