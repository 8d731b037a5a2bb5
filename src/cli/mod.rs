//! The command line: what can be typed, and what each command does with it.

mod alone;
mod args;
mod check;
mod convert;
mod demo;
mod generate;
pub mod host;
mod new;
mod record;
mod restore;
mod route;
mod run;
mod terminal;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::app::Error;
use args::{Cli, Command};
use terminal::print;

/// Lua lets calls through Rust nest 200 deep, which a main thread's stack may not hold.
const STACK_BYTES: usize = 64 << 20;

/// How a command ended, when its input was sound.
#[derive(Clone, Copy, PartialEq)]
enum Answer {
    Yes,
    /// There is no route, a check found an error, or a script failed.
    No,
}

/// Runs the `waypost` program on this process's arguments.
pub fn main() -> ExitCode {
    let command = match Cli::try_parse() {
        Ok(cli) => cli.command,
        Err(mistake) if mistake.use_stderr() => mistake.exit(),
        Err(help) => {
            terminal::record_stdout_result(help.print());
            return exit_code(Ok(Answer::Yes));
        }
    };
    let worker = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(|| execute(command));
    let code = worker.ok().and_then(|worker| worker.join().ok()).unwrap_or(ExitCode::from(101));
    host::pass_on_termination();
    code
}

fn execute(command: Command) -> ExitCode {
    let outcome = match command {
        Command::New { dir } => new::run(&dir),
        Command::Demo(args) => demo::run(&args),
        Command::Record(args) => record::run(&args),
        Command::Generate(args) => generate::run(&args),
        Command::Check(args) => check::run(&args),
        Command::Convert(args) => convert::run(&args),
        Command::Restore(args) => restore::run(&args),
        Command::Route(args) => route::run(&args),
        Command::Run(args) => run::run(&args),
        Command::Repl(args) => run::repl(&args),
        Command::View(args) => run::view(&args),
        Command::Serve(args) => run::serve(&args),
        Command::Completions { shell } => Ok(print_completions(shell)),
    };
    exit_code(outcome)
}

fn exit_code(outcome: Result<Answer, Error>) -> ExitCode {
    match outcome.and_then(|answer| terminal::check_stdout().map(|()| answer)) {
        Ok(Answer::Yes) => ExitCode::SUCCESS,
        Ok(Answer::No) => ExitCode::from(1),
        Err(message) => {
            terminal::console().error(message);
            ExitCode::from(2)
        }
    }
}

fn print_completions(shell: clap_complete::Shell) -> Answer {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "waypost", &mut script);
    print(String::from_utf8_lossy(&script).trim_end());
    Answer::Yes
}
