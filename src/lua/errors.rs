//! Lua errors as people want to read them: the script's line first, none of Waypost's own, and
//! one that keeps coming told just once.

use std::collections::BTreeMap;

use mlua::{Error, Lua};

use super::{Context, OWN_CHUNK};
use crate::app::LineKind;

const TRACEBACK: &str = "\nstack traceback:";
const LONGEST_MESSAGE: usize = 2000;
/// Beyond this many different errors, the counts are told and begun again.
const MAX_COUNTED: usize = 1000;

/// An error that nothing caught.
pub struct Fault {
    pub cause: String,
    pub traceback: String,
}

impl From<&Error> for Fault {
    fn from(error: &Error) -> Self {
        let traceback = match error {
            Error::CallbackError { traceback, .. } => traceback,
            Error::RuntimeError(text) => text.split_once(TRACEBACK).map_or("", |(_, trace)| trace),
            _ => "",
        };
        Self { cause: message(error), traceback: traceback.into() }
    }
}

impl Fault {
    /// The cause with its place, or else with the task's `site`; then the calls in scripts that led to it.
    fn lines(&self, site: &str) -> (String, String) {
        let mut frames: Vec<_> = script_frames(&self.traceback).collect();
        frames.dedup();
        let cause: String = self.cause.chars().take(LONGEST_MESSAGE).collect();
        let placed = cause.split_once(": ").is_some_and(|(place, _)| {
            place.ends_with(|last: char| last.is_ascii_digit()) && place.contains(':')
        });
        let place = innermost_place(&self.traceback)
            .or(Some(site))
            .filter(|place| !placed && !place.is_empty())
            .map(|place| format!("{place}: "));
        (place.unwrap_or_default() + &cause, frames.iter().map(|frame| format!("\n  at {frame}")).collect())
    }
}

fn script_frames(traceback: &str) -> impl Iterator<Item = &str> {
    let is_noise = |line: &str| {
        ["[C]", "(...tail", "stack traceback", &OWN_CHUNK[1..]].iter().any(|start| line.starts_with(start))
    };
    traceback.lines().map(str::trim).filter(move |line| !line.is_empty() && !is_noise(line))
}

/// `file:line` of the innermost call in a script.
pub fn innermost_place(traceback: &str) -> Option<&str> {
    script_frames(traceback).find_map(|frame| Some(frame.split_once(": in ")?.0))
}

/// The cause alone.
pub fn message(error: &Error) -> String {
    match error {
        Error::CallbackError { cause, .. } | Error::WithContext { cause, .. } => message(cause),
        Error::SyntaxError { message, .. } => message.clone(),
        Error::RuntimeError(text) | Error::MemoryError(text) => {
            let cause = text.split(TRACEBACK).next().unwrap_or_default();
            unwrapped(cause).unwrap_or_else(|| cause.into())
        }
        other => other.to_string(),
    }
}

/// Lua blames the caller of its own functions, which for those that are wrapped is Waypost, and
/// names them as that does. `None` for an error of any other kind.
pub fn unwrapped(text: &str) -> Option<String> {
    Some(text.strip_prefix(&OWN_CHUNK[1..])?.split_once(": ")?.1.replacen("to 'raw_", "to '", 1))
}

/// Puts the script's line in front of a message.
pub fn blame(lua: &Lua, message: &str) -> String {
    let mut frames = (0..).map_while(|level| {
        lua.inspect_stack(level, |frame| {
            let name = frame.source().source?;
            (!name.starts_with(OWN_CHUNK)).then_some(format!(
                "{}:{}",
                name.strip_prefix(['@', '='])?,
                frame.current_line()?
            ))
        })
    });
    frames.find_map(|frame| frame).map_or_else(|| message.into(), |place| format!("{place}: {message}"))
}

/// How often each error has happened.
#[derive(Default)]
pub struct Tally {
    pub total: u64,
    /// By place and wording, less the numbers in it.
    counts: BTreeMap<(String, String), u64>,
}

impl Context {
    pub(super) fn report(&self, error: &Error) {
        self.report_fault(&error.into(), "", true);
    }

    /// Unless it is to be told `always`, a repeat is only counted.
    pub(super) fn report_fault(&self, fault: &Fault, site: &str, always: bool) {
        if self.tally.borrow().counts.len() >= MAX_COUNTED {
            self.tell_counts();
        }
        let (headline, frames) = fault.lines(site);
        let (place, wording) = headline.split_once(": ").unwrap_or(("a script", &headline));
        let mut tally = self.tally.borrow_mut();
        tally.total += 1;
        let count = tally
            .counts
            .entry((place.into(), wording.replace(|letter: char| letter.is_ascii_digit(), "")))
            .or_default();
        *count += u64::from(!always);
        let console = &mut self.session.borrow_mut().console;
        if always || *count == 1 {
            let tone = if place.starts_with("repl:") { LineKind::EntryError } else { LineKind::Error };
            console.tell(tone, &format!("error: {headline}{frames}"));
        } else if self.live.get() && *count >= 100 && 100u64.pow(count.ilog(100)) == *count {
            console.note(&repeated(place, *count));
        }
    }

    /// Says how often each repeated error has happened, and begins the counts again.
    pub(super) fn tell_counts(&self) {
        let counts = std::mem::take(&mut self.tally.borrow_mut().counts);
        for ((place, _), count) in counts.into_iter().filter(|&(_, count)| count > 1) {
            self.session.borrow_mut().console.note(&repeated(&place, count));
        }
    }
}

fn repeated(place: &str, count: u64) -> String {
    format!("note: the error at {place} has happened {count} times")
}
