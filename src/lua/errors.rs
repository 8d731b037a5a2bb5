//! Lua errors as people want to read them: the script's line first, and none of Waypost's own.

use mlua::{Error, Lua};

use super::{Context, OWN_CHUNK};

const TRACEBACK: &str = "\nstack traceback:";

/// The cause alone.
pub fn message(error: &Error) -> String {
    match error {
        Error::CallbackError { cause, .. } | Error::WithContext { cause, .. } => message(cause),
        Error::SyntaxError { message, .. } => message.clone(),
        Error::RuntimeError(text) | Error::MemoryError(text) => {
            text.split(TRACEBACK).next().unwrap_or_default().into()
        }
        other => other.to_string(),
    }
}

/// The cause, then the calls in scripts that led to it.
pub fn with_traceback(error: &Error) -> String {
    let trace = match error {
        Error::CallbackError { traceback, .. } => traceback.as_str(),
        Error::RuntimeError(text) => text.split_once(TRACEBACK).map_or("", |(_, trace)| trace),
        _ => "",
    };
    let is_noise = |line: &str| {
        ["[C]", "(...tail", "stack traceback", &OWN_CHUNK[1..]].iter().any(|start| line.starts_with(start))
    };
    let frames = trace.lines().map(str::trim).filter(|line| !line.is_empty() && !is_noise(line));
    frames.fold(message(error), |text, frame| format!("{text}\n  at {frame}"))
}

/// Puts the script's line in front of a message.
pub fn blame(lua: &Lua, message: &str) -> String {
    caller(lua).map_or_else(|| message.into(), |place| format!("{place}: {message}"))
}

/// `file:line` of the innermost call that is in a script.
fn caller(lua: &Lua) -> Option<String> {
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
    frames.find_map(|frame| frame)
}

impl Context {
    /// Tells of an error that nothing caught.
    pub(super) fn report(&self, error: &Error) {
        self.failed.set(true);
        self.session.borrow_mut().console.note(&format!("error: {}", with_traceback(error)));
    }
}
