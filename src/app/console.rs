//! Where results, warnings and progress go.

use std::io::{IsTerminal, Write};
use std::sync::OnceLock;
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rustc_hash::FxHashSet;

use super::files;
use super::transcript::{Tone, Transcript};

/// After this many different repeatable warnings, the rest are left out.
const MOST_WARNINGS: usize = 100;
/// Lines that wait for a game. Any more are dropped.
const MOST_RELAYED: usize = 100_000;
/// Work that is over sooner than this shows no bar.
const QUICK: Duration = Duration::from_millis(150);

/// There is one stdout, however many consoles write to it.
static STDOUT_FAILURE: OnceLock<String> = OnceLock::new();

/// Why stdout could not be written. A reader that has had enough, as `head` has, is no failure.
pub fn stdout_failure() -> Option<&'static str> {
    STDOUT_FAILURE.get().map(String::as_str)
}

#[derive(Default)]
pub struct Console {
    /// Holds what is printed, when that is to be part of a JSON result.
    pub captured: Option<Vec<String>>,
    /// Stdout takes no more.
    pub closed: bool,
    /// Takes every line instead, while a prompt is on the screen that it must not break.
    pub above_prompt: Option<Sender<String>>,
    /// Keeps a copy of the latest lines, for those who watch from elsewhere.
    pub transcript: Option<Transcript>,
    /// Takes what is printed, in place of stdout, and a copy of all else, for a game to be told.
    pub relay: Option<Vec<(Tone, String)>>,
    warned: FxHashSet<String>,
}

impl Console {
    pub fn capturing() -> Self {
        Self { captured: Some(Vec::new()), ..Self::default() }
    }

    /// For a viewer, whose page shows what was said before it was opened too.
    pub fn transcribing() -> Self {
        Self { transcript: Some(Transcript::default()), ..Self::default() }
    }

    pub fn print(&mut self, line: &str) {
        self.transcribe(Tone::Output, line);
        match &mut self.captured {
            Some(lines) => lines.push(line.into()),
            None if self.relay.is_some() => {}
            None if self.above_prompt.is_some() => self.write_note(line),
            None => self.note_output(writeln!(std::io::stdout(), "{line}")),
        }
    }

    /// Takes note of how a write to stdout went.
    pub fn note_output(&mut self, written: std::io::Result<()>) {
        let Err(error) = written else { return };
        self.closed = true;
        if error.kind() != std::io::ErrorKind::BrokenPipe {
            STDOUT_FAILURE.get_or_init(|| files::output_failure(&error).0);
        }
    }

    /// A line for stderr.
    pub fn note(&mut self, line: &str) {
        self.tell(Tone::Note, line);
    }

    /// A line for someone at a terminal, which a build's log can do without.
    pub fn hint(&mut self, line: &str) {
        if std::io::stderr().is_terminal() {
            self.note(line);
        }
    }

    pub fn error(&mut self, message: &str) {
        self.tell(Tone::Error, &format!("error: {message}"));
    }

    pub fn tell(&mut self, tone: Tone, line: &str) {
        self.transcribe(tone, line);
        self.write_note(line);
    }

    pub fn transcribe(&mut self, tone: Tone, line: &str) {
        self.transcript.iter_mut().for_each(|transcript| transcript.add(tone, line));
        self.relay
            .iter_mut()
            .filter(|lines| lines.len() < MOST_RELAYED)
            .for_each(|lines| lines.push((tone, line.into())));
    }

    /// There is nowhere to report a failure to write it.
    fn write_note(&mut self, line: &str) {
        // In one piece, since stderr has no buffer and a reader should never see half a line.
        let line = format!("{line}\n");
        match &self.above_prompt {
            Some(printer) => _ = printer.send(line),
            None => _ = std::io::stderr().write_all(line.as_bytes()),
        }
    }

    pub fn warn(&mut self, message: &str) {
        self.tell(Tone::Warning, &format!("warning: {message}"));
    }

    pub fn warn_once(&mut self, key: &str, message: impl FnOnce() -> String) {
        if self.warned.len() < MOST_WARNINGS && self.warned.insert(key.into()) {
            self.warn(&message());
            if self.warned.len() == MOST_WARNINGS {
                self.warn("further warnings of this kind are left out");
            }
        }
    }
}

/// Takes the parts done and the total. It draws on stderr, if that is a terminal, until dropped.
pub fn progress_bar(label: &'static str) -> impl FnMut(usize, usize) {
    let started = Instant::now();
    let mut bar = None;
    move |done, total| {
        if started.elapsed() >= QUICK {
            let style = || {
                ProgressStyle::with_template("{msg:9} {bar:40} {percent:>3}%")
                    .unwrap_or_else(|_| ProgressStyle::default_bar())
            };
            let new = || {
                ProgressBar::new(total as u64)
                    .with_style(style())
                    .with_message(label)
                    .with_finish(ProgressFinish::AndClear)
            };
            bar.get_or_insert_with(new).set_position(done as u64);
        }
    }
}
