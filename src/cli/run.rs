//! `waypost run`, `repl`, `view` and `serve`.

use serde_json::{Value, json};

use super::args::{ReplArgs, RunArgs, ServeArgs, ViewArgs};
use super::terminal::{self, print};
use super::{Answer, host};
use crate::app::{Error, Purpose, Session, Sources};
use crate::lua::Runtime;
use crate::picture::View;
use crate::serve;
use crate::serve::client::Connection;

pub fn run(args: &RunArgs) -> Result<Answer, Error> {
    let runtime = Runtime::new(args.world.open(Purpose::Use, args.output.json)?, Some(&args.script))?;
    args.output.check(&runtime.session())?;
    if args.watch {
        host::watch(&runtime, args.seconds)?;
    } else {
        runtime.start()?;
        host::run(&runtime, args.seconds);
    }
    runtime.finish()?;
    if args.profile {
        let table = runtime.profile();
        runtime.session().console.note(&table);
    }
    args.output.draw(&mut runtime.session(), View::default())?;
    if args.output.json {
        print(outcome(&runtime));
    }
    // Mistakes are part of live editing.
    Ok(if args.watch { Answer::Yes } else { answer_of(&runtime) })
}

pub fn repl(args: &ReplArgs) -> Result<Answer, Error> {
    let Some(world) = &args.world else {
        return host::attach(args.attach.as_deref().unwrap_or_default()).map(|()| Answer::Yes);
    };
    let runtime = Runtime::new(world.open(Purpose::Use, false)?, args.script.as_deref())?;
    host::repl(&runtime)?;
    runtime.finish()?;
    Ok(Answer::Yes)
}

pub fn view(args: &ViewArgs) -> Result<Answer, Error> {
    match &args.world {
        Some(world) => {
            let sources = Sources { is_for_viewing: true, ..world.sources() };
            let session = Session::open(sources, Purpose::Use, terminal::console().transcribing())?;
            host::view(&Runtime::new(session, args.script.as_deref())?, args.browser.options())?
        }
        None => {
            let opened = Connection::open(args.attach.as_deref().unwrap_or_default())?
                .ask("view", json!({ "port": args.browser.port }))?;
            // It is handed to the system to open, so it has to be a page of this machine.
            let address = opened["address"].as_str().unwrap_or_default();
            let is_local = address.strip_prefix("http://127.0.0.1:").is_some_and(|rest| {
                rest.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '/')
            });
            host::show(address, is_local && !args.browser.no_open, &mut terminal::console());
        }
    }
    Ok(Answer::Yes)
}

pub fn serve(args: &ServeArgs) -> Result<Answer, Error> {
    let runtime = Runtime::new(args.world.open(Purpose::Use, false)?, args.script.as_deref())?;
    let (token, stdio) = (
        args.token.clone().or_else(|| std::env::var("WAYPOST_TOKEN").ok()),
        args.stdio || args.listen.is_none(),
    );
    host::serve(&runtime, serve::Options { listen: args.listen.clone(), token, stdio, once: args.once })?;
    Ok(Answer::Yes)
}

pub fn answer_of(runtime: &Runtime) -> Answer {
    if runtime.has_failed() { Answer::No } else { Answer::Yes }
}

/// How a run ended, for `--json`.
pub fn outcome(runtime: &Runtime) -> Value {
    let session = runtime.session();
    let world = &session.world;
    let bots = world.bots().map(|(_, bot)| {
        let (status, reason) = bot.status();
        json!({ "name": bot.name, "team": bot.team, "pos": world.level.frame.to_external(bot.body.pos), "status": status.name(), "reason": reason })
    });
    json!({ "seconds": world.time(), "failed": runtime.has_failed(), "bots": bots.collect::<Vec<_>>(), "output": session.console.captured })
}
