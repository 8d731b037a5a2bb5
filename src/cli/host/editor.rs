//! The prompt on a terminal. It has a thread of its own, so the world ticks while someone types.

use std::borrow::Cow;
use std::io::IsTerminal;
use std::sync::mpsc::{Receiver, Sender, channel};

use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::Hinter;
use rustyline::history::FileHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{CompletionType, Config, ExternalPrinter, Helper};

use super::highlight::highlight;
use super::live::Event;
use crate::app::Console;
use crate::cli::terminal::{self, Terminal};
use crate::lua::is_unfinished;

const HISTORY: &str = ".waypost_history";
const HISTORY_LENGTH: usize = 2000;

pub struct Editor {
    /// Each message lets the thread read one entry.
    turns: Sender<()>,
    printer: Option<Sender<String>>,
    reading: bool,
    #[cfg(unix)]
    terminal: Option<nix::sys::termios::Termios>,
}

impl Editor {
    pub fn open(events: Sender<Event>) -> Option<Self> {
        let config =
            Config::builder().completion_type(CompletionType::List).max_history_size(HISTORY_LENGTH).ok()?;
        let mut editor = rustyline::Editor::<_, FileHistory>::with_config(config.build()).ok()?;
        editor.set_helper(Some(Assistant { events: events.clone() }));
        // Printing can block until the prompt takes the line, so it too has a thread.
        let printer = editor.create_external_printer().ok().filter(|_| std::io::stdout().is_terminal()).map(
            |mut printer| {
                let (sender, lines) = channel();
                std::thread::spawn(move || lines.iter().try_for_each(|line| printer.print(line)));
                sender
            },
        );
        let (turns, granted) = channel();
        std::thread::spawn(move || read_entries(editor, &granted, &events));
        terminal::console().note("help() lists what there is. Tab completes, Ctrl-C cancels, Ctrl-D leaves.");
        Some(Self {
            turns,
            printer,
            reading: false,
            #[cfg(unix)]
            terminal: nix::sys::termios::tcgetattr(std::io::stdin()).ok(),
        })
    }

    /// Shows the prompt, unless it is showing.
    pub fn prompt(&mut self, console: &mut Console) {
        if !std::mem::replace(&mut self.reading, true) {
            console.sink = Box::new(Terminal { above_prompt: self.printer.clone() });
            self.turns.send(()).ok();
        }
    }

    pub fn answered(&mut self, console: &mut Console) {
        self.reading = false;
        console.sink = Box::new(Terminal::default());
    }

    /// A script may end the run while the prompt has the terminal in raw mode.
    pub fn close(&mut self, console: &mut Console) {
        #[cfg(unix)]
        if let Some(terminal) = self.terminal.as_ref().filter(|_| self.reading) {
            nix::sys::termios::tcsetattr(std::io::stdin(), nix::sys::termios::SetArg::TCSADRAIN, terminal)
                .ok();
            // This ends bracketed paste.
            terminal::console().note("\x1b[?2004l");
        }
        self.answered(console);
    }
}

fn read_entries(
    mut editor: rustyline::Editor<Assistant, FileHistory>,
    turns: &Receiver<()>,
    events: &Sender<Event>,
) -> Option<()> {
    // History is a convenience: one that cannot be read or written is done without.
    let history = std::env::home_dir().map(|home| home.join(HISTORY));
    history.iter().for_each(|path| _ = editor.load_history(path));
    loop {
        turns.recv().ok()?;
        let entry = match editor.readline("> ") {
            Ok(entry) => entry,
            Err(ReadlineError::Interrupted) => String::new(),
            Err(_) => return events.send(Event::EndOfInput).ok(),
        };
        if editor.add_history_entry(&entry).unwrap_or(false) {
            history.iter().for_each(|path| _ = editor.append_history(path));
        }
        events.send(Event::Entry(entry)).ok()?;
    }
}

struct Assistant {
    events: Sender<Event>,
}

impl Helper for Assistant {}

impl Hinter for Assistant {
    type Hint = String;
}

impl Completer for Assistant {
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

impl Validator for Assistant {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        Ok(if is_unfinished(context.input()) {
            ValidationResult::Incomplete
        } else {
            ValidationResult::Valid(None)
        })
    }
}

impl Highlighter for Assistant {
    fn highlight<'l>(&self, line: &'l str, _: usize) -> Cow<'l, str> {
        highlight(line).into()
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        kind != CmdKind::MoveCursor
    }
}
