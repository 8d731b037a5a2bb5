//! The command line: what can be typed, and what each command does with it.
//!
//! [`args`] defines the commands. Each returns [`ExitCode::FAILURE`] if there is no route, a check finds an error
//! or a script or a test fails, and an [`Error`] if its input is bad.

mod args;
mod check;
mod convert;
mod debugging_args;
mod demo;
pub mod driver;
mod generate;
mod new;
mod record;
mod replay;
mod restore;
mod route;
mod run;
mod terminal;
mod test;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::app::{Error, STACK_BYTES};
use args::{Cli, Command};
use terminal::print;

// Exit codes.
const BAD_INPUT: u8 = 2;
const PANICKED: u8 = 101;

/// Runs the `waypost` program on this process's arguments.
pub fn main() -> ExitCode {
    let command = match Cli::try_parse() {
        Ok(cli) => cli.command,
        Err(error) if error.use_stderr() => error.exit(),
        Err(help) => {
            terminal::record_stdout_result(help.print());
            return exit_code(Ok(ExitCode::SUCCESS));
        }
    };
    let worker = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(|| execute(command));
    let code = worker.ok().and_then(|worker| worker.join().ok()).unwrap_or(ExitCode::from(PANICKED));
    driver::pass_on_termination();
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
        Command::Test(args) => test::run(&args),
        Command::Replay(args) => replay::run(&args),
        Command::Repl(args) => run::repl(&args),
        Command::View(args) => run::view(&args),
        Command::Serve(args) => run::serve(&args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "waypost", &mut script);
            print(String::from_utf8_lossy(&script).trim_end());
            Ok(ExitCode::SUCCESS)
        }
    };
    exit_code(outcome)
}

fn exit_code(outcome: Result<ExitCode, Error>) -> ExitCode {
    outcome.and_then(|code| terminal::check_stdout().map(|()| code)).unwrap_or_else(|error| {
        terminal::console().error(error);
        ExitCode::from(BAD_INPUT)
    })
}
