//! One run of one test, in a world of its own.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, Instant};

use crate::app::files::shell_quote;
use crate::app::{Console, Error, Repeatable, SessionTemplate};
use crate::cli::args::TestArgs;
use crate::cli::driver::{finish_left_tasks, finish_main_task};
use crate::lua::Runtime;
use crate::trace::{MessageKind, Retention};

/// Of what a test prints, so many of the last lines are kept.
const MAX_OUTPUT_LINES: usize = 20;

#[derive(Clone, PartialEq)]
pub struct Test {
    pub file: PathBuf,
    /// `None` stands for all the tests of a file that fails to load.
    pub name: Option<String>,
}

impl Test {
    pub fn title(&self) -> &str {
        self.name.as_deref().unwrap_or("(loading the file)")
    }
}

pub struct Trial {
    pub seed: u64,
    pub simulated_seconds: f64,
    pub real_time: Duration,
    pub said: Said,
    /// A trace file, if the test has failed or one was asked for.
    pub trace: Option<Vec<u8>>,
}

#[derive(Clone, Default)]
pub struct Said {
    /// The first error, which is the test's failure.
    pub error: Option<String>,
    pub warnings: Vec<String>,
    pub output: VecDeque<String>,
    /// How many lines came before `output`.
    pub lines_left_out: usize,
}

impl Said {
    fn add(&mut self, kind: MessageKind, line: &str) {
        match kind {
            MessageKind::Error => {
                _ = self.error.get_or_insert_with(|| line.trim_start_matches("error: ").into())
            }
            MessageKind::Warning if self.warnings.len() < MAX_OUTPUT_LINES => self.warnings.push(line.into()),
            _ => self.output.push_back(line.into()),
        }
        if self.output.len() > MAX_OUTPUT_LINES {
            self.output.pop_front();
            self.lines_left_out += 1;
        }
    }

    /// The `file:line` that the error names.
    pub fn place(&self) -> Option<&str> {
        let (place, _) = self.error.as_ref()?.split_once(": ")?;
        place.rsplit_once(':')?.1.parse::<u32>().ok().map(|_| place)
    }
}

/// A trial as it is reported.
pub struct Outcome {
    pub test: Test,
    pub trial: Trial,
    /// What repeats the trial.
    pub command: String,
    pub trace: Option<PathBuf>,
}

impl Outcome {
    pub fn has_failed(&self) -> bool {
        self.trial.said.error.is_some()
    }

    /// All that there is to say of a failure.
    pub fn details(&self) -> String {
        let Said { error, output, lines_left_out, .. } = &self.trial.said;
        let mut lines = vec![format!("seed {}: {}", self.trial.seed, error.as_deref().unwrap_or_default())];
        if !output.is_empty() {
            lines.push(match lines_left_out {
                0 => "it printed:".into(),
                count => format!("it printed {count} lines, and then:"),
            });
            lines.extend(output.iter().map(|line| format!("  {line}")));
        }
        lines.push(format!("repeat: {}", self.command));
        lines.extend(self.trace.iter().map(|path| format!("trace:  waypost replay {}", shell_quote(path))));
        lines.join("\n")
    }
}

pub struct Runner<'a> {
    pub args: &'a TestArgs,
    pub template: SessionTemplate,
}

impl Runner<'_> {
    /// Runs a file to its end, to see which tests it gives.
    pub fn list(&self, file: &Path, seed: u64) -> Result<Vec<Test>, Error> {
        let (runtime, _) = self.load(file, seed)?;
        let is_loaded = !runtime.has_failed() && !runtime.wants_to_quit();
        let names = if is_loaded { runtime.test_names().into_iter().map(Some).collect() } else { vec![None] };
        Ok(names.into_iter().map(|name| Test { file: file.into(), name }).collect())
    }

    pub fn run(&self, test: &Test, seed: u64, wants_trace: bool) -> Result<Trial, Error> {
        let started = Instant::now();
        let (runtime, said) = self.load(&test.file, seed)?;
        let mut has_begun = false;
        if let Some(name) = &test.name
            && !runtime.has_failed()
            && !runtime.wants_to_quit()
        {
            has_begun = runtime.start_test(name)?;
            finish_main_task(&runtime, "the test", self.args.seconds);
            finish_left_tasks(&runtime, &test.file, self.args.seconds);
        }
        if !runtime.has_failed() && !runtime.has_test_returned() {
            let cause = match runtime.quit_line() {
                Some(line) => format!("{line}: sim.quit has ended the run before the test's end"),
                None if has_begun => "the test was cancelled before its end".into(),
                None => "with this seed, the file does not give this test".into(),
            };
            runtime.session().console.error(cause);
        }
        if let Err(error) = runtime.finish() {
            runtime.session().console.error(error);
        }
        let said = said.borrow().clone();
        let mut session = runtime.session();
        let trace = (wants_trace || said.error.is_some()).then(|| session.encode_trace(Repeatable::Yes));
        Ok(Trial { seed, simulated_seconds: session.world.time(), real_time: started.elapsed(), said, trace })
    }

    /// What a file does outside its tests sets each of them up.
    fn load(&self, file: &Path, seed: u64) -> Result<(Runtime, Rc<RefCell<Said>>), Error> {
        let said = Rc::new(RefCell::new(Said::default()));
        let sink = said.clone();
        let mut session =
            self.template.open(seed, Console::new(move |kind, line: &str| sink.borrow_mut().add(kind, line)));
        session.tracer.keep_positions(Retention::WHOLE);
        let runtime = self.args.debugging.runtime(session, Some(file))?;
        runtime.allow_tests()?;
        runtime.start()?;
        finish_main_task(&runtime, "the file's own code", self.args.seconds);
        Ok((runtime, said))
    }
}
