//! `waypost run`, `repl`, `view` and `serve`.

use std::process::ExitCode;

use serde_json::{Value, json};

use super::args::{ReplArgs, RunArgs, ServeArgs, ViewArgs};
use super::driver;
use super::terminal::{self, print};
use crate::app::{Error, OpenMode, Session, Sources, report};
use crate::lua::Runtime;
use crate::picture::View;
use crate::serve::{self, Connection};

pub fn run(args: &RunArgs) -> Result<ExitCode, Error> {
    let runtime = Runtime::new(args.world.open(OpenMode::Use, args.output.console())?, Some(&args.script))?;
    args.output.check(&runtime.session())?;
    if args.watch {
        driver::watch(&runtime, args.seconds)?;
    } else {
        runtime.start()?;
        driver::run(&runtime, args.seconds);
    }
    runtime.finish()?;
    if args.profile {
        let table = runtime.profile_text();
        runtime.session().console.note(&table);
    }
    args.output.draw(&mut runtime.session(), View::default())?;
    if args.output.json {
        print(run_report(&runtime));
    }
    // Mistakes are part of live editing.
    Ok(if args.watch { ExitCode::SUCCESS } else { exit_code(&runtime) })
}

pub fn repl(args: &ReplArgs) -> Result<ExitCode, Error> {
    let Some(world) = &args.world else {
        return driver::attach(args.attach.as_deref().unwrap_or_default()).map(|()| ExitCode::SUCCESS);
    };
    let runtime = Runtime::new(world.open(OpenMode::Use, terminal::console())?, args.script.as_deref())?;
    driver::repl(&runtime)?;
    runtime.finish()?;
    Ok(ExitCode::SUCCESS)
}

pub fn view(args: &ViewArgs) -> Result<ExitCode, Error> {
    match &args.world {
        Some(world) => {
            let sources = Sources { is_for_viewing: true, ..world.sources() };
            let session = Session::open(sources, OpenMode::Use, terminal::console().transcribing())?;
            driver::view(&Runtime::new(session, args.script.as_deref())?, args.browser.options())?
        }
        None => {
            let opened = Connection::open(args.attach.as_deref().unwrap_or_default())?
                .call("view", json!({ "port": args.browser.port }))?;
            // The address is handed to the system to open, so it has to be a page of this machine.
            let address = opened["address"].as_str().unwrap_or_default();
            let is_local = address.strip_prefix("http://127.0.0.1:").is_some_and(|rest| {
                rest.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '/')
            });
            driver::show_address(address, is_local && !args.browser.no_open, &mut terminal::console());
        }
    }
    Ok(ExitCode::SUCCESS)
}

pub fn serve(args: &ServeArgs) -> Result<ExitCode, Error> {
    let runtime = Runtime::new(args.world.open(OpenMode::Use, terminal::console())?, args.script.as_deref())?;
    runtime.session().prepare();
    let options = serve::Options {
        listen: args.listen.clone(),
        token: args.token.clone().or_else(|| std::env::var("WAYPOST_TOKEN").ok()),
        serves_stdio: args.stdio || args.listen.is_none(),
        ends_with_first_client: args.once,
    };
    driver::serve(&runtime, options)?;
    Ok(ExitCode::SUCCESS)
}

pub fn exit_code(runtime: &Runtime) -> ExitCode {
    if runtime.has_failed() { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}

/// How a run ended, for `--json`.
pub fn run_report(runtime: &Runtime) -> Value {
    let session = runtime.session();
    let world = &session.world;
    let bots = world.bots().map(|(id, bot)| report::bot_json(world, id, bot));
    json!({
        "seconds": world.time(),
        "failed": runtime.has_failed(),
        "bots": bots.collect::<Vec<_>>(),
        "output": session.console.captured,
    })
}
