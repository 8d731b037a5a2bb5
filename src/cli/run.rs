//! `waypost run` and `waypost repl`.

use serde_json::{Value, json};

use super::args::{ReplArgs, RunArgs};
use super::{Answer, print};
use crate::host;
use crate::lua::Runtime;
use crate::session::{BadInput, Purpose};

pub fn run(args: &RunArgs) -> Result<Answer, BadInput> {
    let runtime = Runtime::new(args.world.open(Purpose::Use, args.output.json)?, Some(&args.script))?;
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
    args.output.picture.iter().try_for_each(|path| runtime.session().draw(path, 0, &[], &[]))?;
    if args.output.json {
        print(outcome(&runtime));
    }
    // Mistakes are part of live editing.
    Ok(if args.watch { Answer::Yes } else { answer_of(&runtime) })
}

pub fn repl(args: &ReplArgs) -> Result<Answer, BadInput> {
    let runtime = Runtime::new(args.world.open(Purpose::Use, false)?, args.script.as_deref())?;
    host::repl(&runtime)?;
    runtime.finish()?;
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
        json!({ "name": bot.name, "team": bot.team, "pos": world.level.frame.outward(bot.body.pos), "status": status.name(), "reason": reason })
    });
    json!({ "seconds": world.time(), "failed": runtime.has_failed(), "bots": bots.collect::<Vec<_>>(), "output": session.console.captured })
}
