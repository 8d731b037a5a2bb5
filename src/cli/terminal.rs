//! Standard output, standard error and progress bars.

use std::io::{self, IsTerminal, Write};
use std::ops::ControlFlow;
use std::sync::OnceLock;
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::app::{self, Console, Error, Sink, files};
use crate::trace::MessageKind;

/// Work that is over sooner than this shows no bar.
const BAR_DELAY: Duration = Duration::from_millis(150);

/// The first failed write to stdout. There is one stdout, however many consoles write to it.
static STDOUT_ERROR: OnceLock<io::Error> = OnceLock::new();

/// Prints to stdout, and writes all else to stderr.
#[derive(Default)]
pub struct TerminalSink {
    /// Takes every line instead, while a prompt is on the screen that they must not break.
    pub above_prompt: Option<Sender<String>>,
}

impl Sink for TerminalSink {
    fn write(&mut self, kind: MessageKind, line: &str) {
        // Each line goes in one write, since stderr has no buffer and a reader should never see half a line.
        let line = format!("{line}\n");
        if let Some(printer) = &self.above_prompt {
            printer.send(line).ok();
        } else if kind == MessageKind::Print {
            record_stdout_result(io::stdout().write_all(line.as_bytes()));
        } else {
            io::stderr().write_all(line.as_bytes()).ok();
        }
    }

    fn is_closed(&self) -> bool {
        STDOUT_ERROR.get().is_some()
    }

    fn is_interactive(&self) -> bool {
        io::stderr().is_terminal()
    }

    fn progress_bar(&self, label: &str) -> app::ProgressBar {
        let started = Instant::now();
        let label = label.to_owned();
        // A bar would be drawn over the line that is being typed.
        let has_room = self.above_prompt.is_none();
        let mut bar = None;
        Box::new(move |done, total| {
            if has_room && started.elapsed() >= BAR_DELAY {
                let bar = bar.get_or_insert_with(|| new_bar(&label));
                bar.set_length(total as u64);
                bar.set_position(done as u64);
            }
            ControlFlow::Continue(())
        })
    }
}

pub fn console() -> Console {
    Console::new(TerminalSink::default())
}

pub fn print(text: impl ToString) {
    console().print(&text.to_string());
}

pub fn record_stdout_result(result: io::Result<()>) {
    if let Err(error) = result {
        STDOUT_ERROR.get_or_init(|| error);
    }
}

/// Fails if stdout could not be written. A reader that has had enough, as `head` has, is no failure.
pub fn check_stdout() -> Result<(), Error> {
    match STDOUT_ERROR.get() {
        Some(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(files::stdout_error(error)),
        _ => Ok(()),
    }
}

fn new_bar(label: &str) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{msg:9} {bar:40} {percent:>3}%").expect("the template is valid");
    ProgressBar::new(1).with_style(style).with_message(label.to_owned()).with_finish(ProgressFinish::AndClear)
}
