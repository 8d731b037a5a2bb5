//! Lua errors as people want to read them: the script's line first, none of Waypost's own, and
//! a repeated error printed just once.

use std::collections::BTreeMap;

use mlua::{Error, Lua};

use super::chunk::INTERNAL_CHUNK;
use crate::app::{self, Console, LineKind};
use crate::trace::MessageKind;

/// The subject of the notices that a reload of the script withdraws.
pub const SCRIPT: &str = "script";
const TRACEBACK: &str = "\nstack traceback:";
const MAX_MESSAGE_CHARS: usize = 2000;
/// Beyond this many different errors, the counts are printed and reset.
const MAX_COUNTED: usize = 1000;
/// A run in real time may never end, so it prints an error's count at each power of this.
const LIVE_COUNT_BASE: u64 = 100;

pub struct UncaughtError {
    pub message: String,
    pub traceback: String,
}

impl From<&Error> for UncaughtError {
    fn from(error: &Error) -> Self {
        let traceback = match error {
            Error::CallbackError { traceback, .. } => traceback,
            Error::RuntimeError(text) => text.split_once(TRACEBACK).map_or("", |(_, trace)| trace),
            _ => "",
        };
        Self { message: message(error), traceback: traceback.into() }
    }
}

impl UncaughtError {
    /// `file:line: message`. `site` is the place to give if neither the message nor the traceback has one.
    fn headline(&self, site: &str) -> String {
        let message: String = self.message.chars().take(MAX_MESSAGE_CHARS).collect();
        let has_place = message.split_once(": ").is_some_and(|(place, _)| {
            place.ends_with(|last: char| last.is_ascii_digit()) && place.contains(':')
        });
        let place = innermost_place(&self.traceback).unwrap_or(site);
        if has_place || place.is_empty() { message } else { format!("{place}: {message}") }
    }

    /// A line for each call in a script that led to the error.
    fn calls(&self) -> String {
        let mut frames: Vec<_> = script_frames(&self.traceback).collect();
        frames.dedup();
        frames.iter().map(|frame| format!("\n  at {frame}")).collect()
    }
}

fn script_frames(traceback: &str) -> impl Iterator<Item = &str> {
    let is_noise = |line: &str| {
        ["[C]", "(...tail", "stack traceback", &INTERNAL_CHUNK[1..]]
            .iter()
            .any(|start| line.starts_with(start))
    };
    traceback.lines().map(str::trim).filter(move |line| !line.is_empty() && !is_noise(line))
}

/// `file:line` of the innermost call in a script.
pub fn innermost_place(traceback: &str) -> Option<&str> {
    script_frames(traceback).find_map(|frame| Some(frame.split_once(": in ")?.0))
}

/// An error's text, without its traceback.
pub fn message(error: &Error) -> String {
    match error {
        Error::CallbackError { cause, .. } | Error::WithContext { cause, .. } => message(cause),
        Error::SyntaxError { message, .. } => message.clone(),
        Error::RuntimeError(text) | Error::MemoryError(text) => {
            let cause = text.split(TRACEBACK).next().unwrap_or_default();
            strip_wrapper(cause).unwrap_or_else(|| cause.into())
        }
        other => other.to_string(),
    }
}

pub fn to_app_error(error: Error) -> app::Error {
    app::Error::Script(message(&error))
}

pub fn is_out_of_memory(error: &Error) -> bool {
    match error {
        Error::CallbackError { cause, .. } => is_out_of_memory(cause),
        other => matches!(other, Error::MemoryError(_)),
    }
}

/// An error from a wrapped function of Lua's library gives the wrapper's line and its `raw_` name.
/// Returns the text without those, or `None` for an error of any other kind.
pub fn strip_wrapper(text: &str) -> Option<String> {
    Some(text.strip_prefix(&INTERNAL_CHUNK[1..])?.split_once(": ")?.1.replacen("to 'raw_", "to '", 1))
}

/// Puts `file:line` of the innermost call in a script in front of a message.
pub fn with_script_line(lua: &Lua, message: &str) -> String {
    innermost_script_frame(lua, |file, line| format!("{file}:{line}: {message}"))
        .unwrap_or_else(|| message.into())
}

/// Gives `read` the file and the line of the innermost call in a script.
pub fn innermost_script_frame<T>(lua: &Lua, read: impl Fn(&str, usize) -> T) -> Option<T> {
    let read_frame = |frame: &mlua::debug::Debug| {
        let name = frame.source().source.filter(|name| !name.starts_with(INTERNAL_CHUNK))?;
        Some(read(name.strip_prefix(['@', '='])?, frame.current_line()?))
    };
    (0..).map_while(|level| lua.inspect_stack(level, read_frame)).flatten().next()
}

/// Prints errors, and counts their repeats.
#[derive(Default)]
pub struct ErrorLog {
    pub total: u64,
    pub is_live: bool,
    /// The latest error, as `file:line: message`.
    pub last: String,
    /// By place and wording, less the numbers in the wording.
    counts: BTreeMap<(String, String), u64>,
}

impl ErrorLog {
    /// Unless `always_print` is set, a repeat is only counted and traced. Gives the error's `file:line`.
    pub fn add(
        &mut self,
        console: &mut Console,
        error: &UncaughtError,
        site: &str,
        always_print: bool,
    ) -> String {
        if self.counts.len() >= MAX_COUNTED {
            self.flush_counts(console);
        }
        let headline = error.headline(site);
        let (place, wording) = headline.split_once(": ").unwrap_or(("a script", &headline));
        let wording = wording.replace(|letter: char| letter.is_ascii_digit(), "");
        self.total += 1;
        self.last.clone_from(&headline);
        let count = self.counts.entry((place.into(), wording)).or_default();
        if !always_print {
            *count += 1;
        }
        let text = format!("error: {headline}{}", error.calls());
        if always_print || *count == 1 {
            let kind = if place.starts_with("repl:") { LineKind::EntryError } else { LineKind::Error };
            let before = console.transcript.count();
            console.write(kind, &text);
            console.transcript.attribute(before, SCRIPT);
        } else {
            console.trace(MessageKind::Error, &text);
            if self.is_live && LIVE_COUNT_BASE.pow(count.ilog(LIVE_COUNT_BASE)) == *count {
                console.note(&repeat_note(place, *count));
            }
        }
        place.into()
    }

    /// Prints how often each repeated error has happened, and resets the counts.
    pub fn flush_counts(&mut self, console: &mut Console) {
        for ((place, _), count) in std::mem::take(&mut self.counts) {
            if count > 1 {
                console.note(&repeat_note(&place, count));
            }
        }
    }
}

fn repeat_note(place: &str, count: u64) -> String {
    format!("note: the error at {place} has happened {count} times")
}
