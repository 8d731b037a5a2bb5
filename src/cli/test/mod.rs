//! `waypost test`: finding the tests, running them on all cores, and telling the results in order.

mod junit;
mod report;
mod trial;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::channel;
use std::thread;

use super::args::TestArgs;
use super::terminal;
use crate::app::{Error, OpenMode, STACK_BYTES, files};
use crate::formats::suggestion;
use report::Report;
use trial::{Runner, Test};

pub fn run(args: &TestArgs) -> Result<ExitCode, Error> {
    let mut session = args.world.open(OpenMode::Use, terminal::console())?;
    let scripts = find_scripts(&args.paths)?;
    for (script, _) in &scripts {
        session.writer.protect(script, "test");
    }
    for output in args.junit.iter().chain(&args.debugging.trace) {
        session.writer.check(output)?;
    }
    let seeds = args.seeds.as_ref().map_or(vec![args.world.seed], |seeds| seeds.0.clone());
    let runner = Runner { args, template: session.template() };
    let tests = find_tests(&runner, &scripts, seeds[0])?;

    let runs = tests.iter().flat_map(|test| {
        // A file that fails to load does so with every seed.
        let count = if test.name.is_some() { seeds.len() } else { 1 };
        seeds[..count].iter().map(move |&seed| (test, seed))
    });
    let runs: Vec<_> = runs.collect();
    let mut report = Report::new(args, &mut session);
    let is_last = |index: usize| index + 1 == runs.len();
    let run_one = |index: usize| {
        let (test, seed) = runs[index];
        runner.run(test, seed, is_last(index) && args.debugging.trace.is_some())
    };
    in_parallel(runs.len(), args, run_one, |index, trial| report.add(runs[index].0, trial?))?;
    report.finish()
}

/// Each Lua file, and whether it was named itself. In a folder, a file that never says `test` is a helper, and is not run.
fn find_scripts(paths: &[PathBuf]) -> Result<Vec<(PathBuf, bool)>, Error> {
    let mut scripts: Vec<(PathBuf, bool)> = Vec::new();
    let mut pending: Vec<_> = paths.iter().rev().map(|path| (path.clone(), true)).collect();
    while let Some((path, is_named)) = pending.pop() {
        if path.is_dir() {
            // A link might lead back up.
            if is_named || !path.is_symlink() {
                let names = files::names_in(&path).into_iter().filter(|name| !name.starts_with('.'));
                pending.extend(names.rev().map(|name| (path.join(name), false)));
            }
        } else if is_named || is_lua(&path) {
            let has_tests = files::read_text(&path)?.contains("test");
            if (is_named || has_tests) && !scripts.iter().any(|(known, _)| files::is_same_file(known, &path))
            {
                scripts.push((path, is_named));
            }
        }
    }
    Ok(scripts)
}

fn is_lua(path: &Path) -> bool {
    path.is_file() && path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("lua"))
}

/// Running no test is an error, or a misspelt name would pass.
fn find_tests(runner: &Runner, scripts: &[(PathBuf, bool)], seed: u64) -> Result<Vec<Test>, Error> {
    const HOW: &str = "a test is `test(\"name\", function() … end)`";
    let mut tests = Vec::new();
    in_parallel(
        scripts.len(),
        runner.args,
        |index| runner.list(&scripts[index].0, seed),
        |index, found| {
            let (found, (path, is_named)) = (found?, &scripts[index]);
            if found.is_empty() && *is_named {
                return Err(Error::bad_file(path, format!("it has no tests; {HOW}")));
            }
            tests.extend(found);
            Ok(())
        },
    )?;
    if tests.is_empty() {
        let paths: Vec<_> = runner.args.paths.iter().map(|path| path.display().to_string()).collect();
        return Err(Error::InvalidRequest(format!("there are no tests in {}; {HOW}", paths.join(", "))));
    }
    let Some(only) = &runner.args.only else { return Ok(tests) };
    let names = || tests.iter().filter_map(|test| test.name.as_deref());
    let (is_exact, hint) = (names().any(|name| name == only), suggestion(only, names()));
    tests.retain(|test| {
        test.name.as_ref().is_none_or(|name| if is_exact { name == only } else { name.contains(only) })
    });
    if tests.is_empty() {
        return Err(Error::InvalidRequest(format!("no test has `{only}` in its name; {hint}")));
    }
    Ok(tests)
}

/// Does `work` for each index below `count`, and gives `take` the results in order, until that fails.
fn in_parallel<T: Send>(
    count: usize,
    args: &TestArgs,
    work: impl Fn(usize) -> T + Sync,
    mut take: impl FnMut(usize, T) -> Result<(), Error>,
) -> Result<(), Error> {
    let threads = args.jobs.map_or(rayon::current_num_threads(), usize::from).min(count);
    let next = AtomicUsize::new(0);
    thread::scope(|scope| {
        let (sender, results) = channel();
        for _ in 0..threads {
            let (sender, next, work) = (sender.clone(), &next, &work);
            // In rayon's own pool, a world that waits for its bots' steps could take up another test on the same stack.
            let worker = move || {
                let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                indices
                    .take_while(|&index| index < count)
                    .try_for_each(|index| sender.send((index, work(index))).ok())
            };
            let started = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, worker);
            started.map_err(|error| Error::System(format!("cannot start a thread: {error}")))?;
        }
        drop(sender);
        let (mut early, mut taken) = (BTreeMap::new(), 0);
        for (index, result) in results {
            early.insert(index, result);
            while let Some(result) = early.remove(&taken) {
                take(taken, result)?;
                taken += 1;
            }
        }
        Ok(())
    })
}
