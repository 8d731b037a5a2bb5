//! `waypost run`, `repl`, `view` and `serve`.

use std::process::ExitCode;

use serde_json::{Value, json};

use super::args::{ReplArgs, RunArgs, ServeArgs, ViewArgs};
use super::driver;
use super::terminal::{self, print};
use crate::api::{Options, World};
use crate::app::{Error, OpenMode, Repeatable, Replay, Session, Sources, report};
use crate::lua::Runtime;
use crate::picture::View;
use crate::serve::{self, Connection};
use crate::viewer::WorldKind;

pub fn run(args: &RunArgs) -> Result<ExitCode, Error> {
    let session = args.world.open(OpenMode::Use, args.output.console())?;
    let repeatable = if args.watch { Repeatable::No } else { Repeatable::Yes };
    let runtime = args.debugging.traced_runtime(session, Some(&args.script), repeatable)?;
    args.output.check(&runtime.session())?;
    if args.watch {
        driver::watch(&runtime, args.seconds)?;
    } else {
        runtime.start()?;
        driver::run(&runtime, args.seconds);
    }
    runtime.finish()?;
    if let Some(by) = args.profile_by.as_deref().or(args.profile.then_some("task")) {
        let table = runtime.profile_text(by);
        runtime.session().console.note(&table);
    }
    args.output.draw(&mut runtime.session(), View::default())?;
    if args.output.json {
        print(run_report(&runtime));
    }
    Ok(if args.watch { live_exit_code(&runtime) } else { exit_code(&runtime) })
}

pub fn repl(args: &ReplArgs) -> Result<ExitCode, Error> {
    let Some(world) = &args.world else {
        return driver::attach(args.attach.as_deref().unwrap_or_default()).map(|()| ExitCode::SUCCESS);
    };
    let session = world.open(OpenMode::Use, terminal::console())?;
    let runtime = args.debugging.traced_runtime(session, args.script.as_deref(), Repeatable::No)?;
    driver::repl(&runtime)?;
    runtime.finish()?;
    Ok(live_exit_code(&runtime))
}

pub fn view(args: &ViewArgs) -> Result<ExitCode, Error> {
    let mut options = args.browser.options();
    let runtime = match (&args.replay, &args.world) {
        (Some(trace), world) => {
            let mut console = terminal::console();
            let level = world.as_ref().map(|world| world.level.as_path());
            options.kind = WorldKind::Replay;
            Runtime::new(Replay::read(trace, &mut console)?.open(level, console)?, None)?
        }
        (None, Some(world)) => {
            let sources = Sources { is_for_viewing: true, ..world.sources() };
            let session = Session::open(sources, OpenMode::Use, terminal::console())?;
            args.debugging.traced_runtime(session, args.script.as_deref(), Repeatable::No)?
        }
        (None, None) => return view_attached(args).map(|()| ExitCode::SUCCESS),
    };
    driver::view(&runtime, options)?;
    Ok(live_exit_code(&runtime))
}

fn view_attached(args: &ViewArgs) -> Result<(), Error> {
    let opened = Connection::open(args.attach.as_deref().unwrap_or_default())?
        .call("view", json!({ "port": args.browser.port }))?;
    // The address is handed to the system to open, so it has to be a page of this machine.
    let address = opened["address"].as_str().unwrap_or_default();
    let is_local = address
        .strip_prefix("http://127.0.0.1:")
        .is_some_and(|rest| rest.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '/'));
    driver::show_address(address, is_local && !args.browser.no_open, &mut terminal::console());
    Ok(())
}

pub fn serve(args: &ServeArgs) -> Result<ExitCode, Error> {
    let sources = Sources { is_frozen: args.frozen, ..args.world.sources() };
    let mut options = Options::with_console(sources, terminal::console).watch();
    options.script.clone_from(&args.script);
    options.trace.clone_from(&args.debugging.trace);
    options.args = args.debugging.settings.iter().map(|it| (it.key.clone(), it.value())).collect();
    let mut world = World::open(&args.world.level, options)?;
    let options = serve::Options {
        listen: args.listen.clone(),
        token: args.token.clone().or_else(|| std::env::var("WAYPOST_TOKEN").ok()),
        serves_stdio: args.stdio || args.listen.is_none(),
        ends_with_first_client: args.once,
    };
    driver::serve(&mut world, options)?;
    Ok(live_exit_code(&world.runtime))
}

pub fn exit_code(runtime: &Runtime) -> ExitCode {
    runtime.quit_status().unwrap_or(0).max(runtime.has_failed().into()).into()
}

/// Mistakes are part of live editing, so only `sim.quit` gives a status.
fn live_exit_code(runtime: &Runtime) -> ExitCode {
    runtime.quit_status().unwrap_or(0).into()
}

/// How a run ended, for `--json`.
pub fn run_report(runtime: &Runtime) -> Value {
    let session = runtime.session();
    let world = &session.world;
    let bots = world.bots().map(|(id, bot)| report::bot_json(world, id, bot));
    json!({
        "seconds": world.time(),
        "failed": exit_code(runtime) != ExitCode::SUCCESS,
        "bots": bots.collect::<Vec<_>>(),
        "output": session.console.captured,
    })
}
