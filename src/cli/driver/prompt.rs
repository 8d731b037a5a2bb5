//! The prompt on a terminal. It has a thread of its own, so the world ticks while someone types.

use std::borrow::Cow;
use std::io::IsTerminal;
use std::sync::mpsc::{Receiver, Sender, channel};

#[cfg(unix)]
use nix::sys::termios;
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::Hinter;
use rustyline::history::FileHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{CompletionType, Config, ExternalPrinter, Helper};

use super::events::{Event, read_piped_entries};
use super::highlight::highlight;
use crate::app::Console;
use crate::cli::terminal::{self, TerminalSink};
use crate::lua::is_unfinished;

const HISTORY_FILE: &str = ".waypost_history";
const MAX_HISTORY: usize = 2000;

pub struct Prompt {
    /// Each message lets the thread read one entry.
    turns: Sender<()>,
    printer: Option<Sender<String>>,
    is_shown: bool,
    #[cfg(unix)]
    terminal: Option<termios::Termios>,
}

impl Prompt {
    /// Starts to send entries: from a prompt if stdin is a terminal, and else from piped lines.
    pub fn open_or_read_pipe(events: Sender<Event>) -> Option<Self> {
        let prompt = if std::io::stdin().is_terminal() { Self::open(events.clone()) } else { None };
        if prompt.is_none() {
            std::thread::spawn(move || read_piped_entries(&events));
        }
        prompt
    }

    fn open(events: Sender<Event>) -> Option<Self> {
        let config =
            Config::builder().completion_type(CompletionType::List).max_history_size(MAX_HISTORY).ok()?;
        let mut editor = rustyline::Editor::<_, FileHistory>::with_config(config.build()).ok()?;
        editor.set_helper(Some(LuaHelper { events: events.clone() }));
        // Printing can block until the prompt takes the line, so it too has a thread.
        let printer = match editor.create_external_printer() {
            Ok(mut printer) if std::io::stdout().is_terminal() => {
                let (sender, lines) = channel();
                std::thread::spawn(move || lines.iter().try_for_each(|line| printer.print(line)));
                Some(sender)
            }
            _ => None,
        };
        let (turns, turn_receiver) = channel();
        std::thread::spawn(move || read_entries(editor, &turn_receiver, &events));
        terminal::console().note("help() lists what there is. Tab completes, Ctrl-C cancels, Ctrl-D leaves.");
        Some(Self {
            turns,
            printer,
            is_shown: false,
            #[cfg(unix)]
            terminal: termios::tcgetattr(std::io::stdin()).ok(),
        })
    }

    pub fn show(&mut self, console: &mut Console) {
        if !self.is_shown {
            self.is_shown = true;
            console.sink = Box::new(TerminalSink { above_prompt: self.printer.clone() });
            self.turns.send(()).ok();
        }
    }

    pub fn hide(&mut self, console: &mut Console) {
        self.is_shown = false;
        console.sink = Box::new(TerminalSink::default());
    }

    /// A script may end the run while the prompt has the terminal in raw mode.
    pub fn close(&mut self, console: &mut Console) {
        #[cfg(unix)]
        if self.is_shown
            && let Some(terminal) = &self.terminal
        {
            termios::tcsetattr(std::io::stdin(), termios::SetArg::TCSADRAIN, terminal).ok();
            // This ends bracketed paste.
            terminal::console().note("\x1b[?2004l");
        }
        self.hide(console);
    }
}

fn read_entries(
    mut editor: rustyline::Editor<LuaHelper, FileHistory>,
    turns: &Receiver<()>,
    events: &Sender<Event>,
) -> Option<()> {
    // History is a convenience: one that cannot be read or written is done without.
    let history = std::env::home_dir().map(|home| home.join(HISTORY_FILE));
    if let Some(path) = &history {
        editor.load_history(path).ok();
    }
    loop {
        turns.recv().ok()?;
        let entry = match editor.readline("> ") {
            Ok(entry) => entry,
            Err(ReadlineError::Interrupted) => String::new(),
            Err(_) => return events.send(Event::EndOfInput).ok(),
        };
        if editor.add_history_entry(&entry).unwrap_or(false)
            && let Some(path) = &history
        {
            editor.append_history(path).ok();
        }
        events.send(Event::Entry(entry)).ok()?;
    }
}

struct LuaHelper {
    events: Sender<Event>,
}

impl Helper for LuaHelper {}

impl Hinter for LuaHelper {
    type Hint = String;
}

impl Completer for LuaHelper {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        pos: usize,
        _: &rustyline::Context,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let is_name = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
        let start = line[..pos].trim_end_matches(|letter| is_name(letter) || ".:[]".contains(letter)).len();
        let (reply, answer) = channel();
        self.events.send(Event::Complete(line[start..pos].into(), reply)).ok();
        Ok((line[..pos].trim_end_matches(is_name).len(), answer.recv().unwrap_or_default()))
    }
}

impl Validator for LuaHelper {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        let is_complete = !is_unfinished(context.input());
        Ok(if is_complete { ValidationResult::Valid(None) } else { ValidationResult::Incomplete })
    }
}

impl Highlighter for LuaHelper {
    fn highlight<'l>(&self, line: &'l str, _: usize) -> Cow<'l, str> {
        highlight(line).into()
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        kind != CmdKind::MoveCursor
    }
}
