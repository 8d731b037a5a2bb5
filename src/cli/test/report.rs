//! Telling how the tests went, and keeping the traces of those that failed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use serde_json::{Value, json};

use super::junit;
use super::trial::{Outcome, Test, Trial};
use crate::app::files::shell_quote;
use crate::app::{Error, Session, TRACE_FOLDER};
use crate::authoring::explain::counted;
use crate::cli::args::TestArgs;
use crate::cli::terminal::print;

const MAX_SLUG_CHARS: usize = 60;
const MAX_SEEDS_LISTED: usize = 20;

pub struct Report<'a> {
    args: &'a TestArgs,
    session: &'a mut Session,
    /// In the order of the tests, and then of the seeds.
    outcomes: Vec<Outcome>,
    /// The index of the present test's first outcome.
    first_of_test: usize,
    warnings: BTreeSet<String>,
    traces: BTreeSet<PathBuf>,
}

impl<'a> Report<'a> {
    pub fn new(args: &'a TestArgs, session: &'a mut Session) -> Self {
        Self {
            args,
            session,
            outcomes: Vec::new(),
            first_of_test: 0,
            warnings: BTreeSet::new(),
            traces: BTreeSet::new(),
        }
    }

    pub fn add(&mut self, test: &Test, mut trial: Trial) -> Result<(), Error> {
        if self.outcomes.last().is_some_and(|last| last.test != *test) {
            self.end_test();
        }
        for warning in &trial.said.warnings {
            // Each world gives the same warning, at a time of its own.
            if self
                .warnings
                .insert(warning.rsplit_once(" [").map_or(warning.as_str(), |(words, _)| words).into())
            {
                self.session.console.note(warning);
            }
        }
        // Of the seeds with which a test fails on one line, the first stands for all.
        let is_same = |known: &Outcome| known.has_failed() && known.trial.said.place() == trial.said.place();
        let is_wanted = match trial.said.error {
            Some(_) => !self.outcomes[self.first_of_test..].iter().any(is_same),
            None => self.traces.is_empty(),
        };
        let mut trace = None;
        if let Some(bytes) = trial.trace.take().filter(|_| is_wanted) {
            let path = trace.insert(self.trace_path(test, trial.seed));
            self.session.write_trace(path, &bytes)?;
            self.traces.insert(path.clone());
        }
        let command = self.command(test, trial.seed);
        self.outcomes.push(Outcome { test: test.clone(), trial, command, trace });
        Ok(())
    }

    pub fn finish(mut self) -> Result<ExitCode, Error> {
        self.end_test();
        let tests = || self.outcomes.chunk_by(|a, b| a.test == b.test);
        let failed = tests().filter(|runs| runs.iter().any(Outcome::has_failed)).count();
        let passed = tests().count() - failed;
        if self.args.json {
            print(
                json!({ "passed": passed, "failed": failed, "runs": self.outcomes.iter().map(to_json).collect::<Value>() }),
            );
        } else {
            print(format!(
                "\n{passed} passed and {failed} failed, in {}.",
                counted(self.outcomes.len(), "run")
            ));
        }
        if let Some(path) = &self.args.junit {
            let Session { writer, console, .. } = self.session;
            writer.write(path, &junit::write(&self.outcomes), junit::is_ours, console)?;
        }
        Ok(if failed > 0 { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }

    fn end_test(&mut self) {
        let runs = &self.outcomes[std::mem::replace(&mut self.first_of_test, self.outcomes.len())..];
        let Some(Outcome { test, .. }) = runs.first().filter(|_| !self.args.json) else { return };
        let failed: Vec<_> = runs.iter().filter(|run| run.has_failed()).collect();
        let mut seeds: Vec<_> =
            failed.iter().take(MAX_SEEDS_LISTED).map(|run| run.trial.seed.to_string()).collect();
        seeds.extend((failed.len() > MAX_SEEDS_LISTED).then(|| "…".into()));
        let seeds = match (runs.len(), failed.len()) {
            (1, _) => String::new(),
            (all, 0) => format!(" ({all} seeds)"),
            (all, count) => format!(" ({count} of {all} seeds: {})", seeds.join(", ")),
        };
        let verdict = if failed.is_empty() { "ok  " } else { "FAIL" };
        print(format!("{verdict}  {}: {}{seeds}", test.file.display(), test.title()));
        for run in failed.into_iter().filter(|run| run.trace.is_some()) {
            print(run.details().lines().map(|line| format!("      {line}")).collect::<Vec<_>>().join("\n"));
        }
    }

    /// The first trace goes where `--trace` says.
    fn trace_path(&self, test: &Test, seed: u64) -> PathBuf {
        if let Some(path) = self.args.debugging.trace.clone().filter(|_| self.traces.is_empty()) {
            return path;
        }
        let title = format!("{} {}", test.file.file_stem().unwrap_or_default().display(), test.title());
        let words: Vec<_> =
            title.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let slug: String = words.join("-").to_lowercase().chars().take(MAX_SLUG_CHARS).collect();
        let suffixes = [String::new()].into_iter().chain((2..).map(|number| format!("-{number}")));
        let mut paths =
            suffixes.map(|suffix| Path::new(TRACE_FOLDER).join(format!("{slug}{suffix}-seed-{seed}.trace")));
        paths.find(|path| !self.traces.contains(path)).expect("the names never run out")
    }

    /// The command that runs one test with one seed.
    fn command(&self, test: &Test, seed: u64) -> String {
        let TestArgs { world, debugging, seconds, .. } = self.args;
        let mut words = vec!["waypost test".into(), shell_quote(&world.level), shell_quote(&test.file)];
        words.extend(test.name.iter().map(|name| format!("--only {}", shell_quote(name))));
        words.push(format!("--seed {seed}"));
        words.extend(world.waypoints.iter().map(|path| format!("--waypoints {}", shell_quote(path))));
        words.extend(world.class.iter().map(|name| format!("--class {}", shell_quote(name))));
        words.extend(world.config.iter().map(|path| format!("--config {}", shell_quote(path))));
        words.extend((*seconds != TestArgs::DEFAULT_SECONDS).then(|| format!("--seconds {seconds}")));
        let settings = debugging.settings.iter().map(|setting| format!("{}={}", setting.key, setting.text));
        words.extend(settings.map(|setting| format!("--set {}", shell_quote(setting))));
        words.join(" ")
    }
}

fn to_json(outcome: &Outcome) -> Value {
    let Outcome { test, trial, command, trace } = outcome;
    json!({
        "file": test.file.to_string_lossy(),
        "name": test.title(),
        "seed": trial.seed,
        "passed": !outcome.has_failed(),
        "seconds": trial.simulated_seconds,
        "error": trial.said.error,
        "at": trial.said.place(),
        "command": command,
        "trace": trace.as_ref().map(|path| path.to_string_lossy()),
        "output": trial.said.output,
    })
}
