//! The methods that only act on the world. `docs/protocol.md` describes them.

use serde::Deserialize;
use serde_json::{Value, json};

use super::rpc::{FAILED, Failure, INVALID_PARAMS, METHOD_NOT_FOUND, Outcome, Request, result};
use crate::api::{BotId, ObstructionId, Point, game};
use crate::app::BadInput;
use crate::bots::Via;
use crate::formats::suggestion;
use crate::lua::Runtime;

/// With those that [`super::Server`] answers itself.
const ALL: [&str; 19] = [
    "hello",
    "route",
    "explain",
    "add_bot",
    "remove_bot",
    "bots",
    "head_for",
    "add_obstruction",
    "remove_obstruction",
    "tick",
    "record",
    "finish_recording",
    "generate",
    "emit",
    "subscribe",
    "eval",
    "cancel",
    "complete",
    "view",
];

/// Declares a method's parameters, and reads them.
macro_rules! params {
    ($request:expr => $($(#[$attribute:meta])* $name:ident: $kind:ty),*) => {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Params { $($(#[$attribute])* $name: $kind),* }
        let Params { $($name),* } = $request.params()?;
    };
}
pub(super) use params;

pub fn failed(BadInput(why): BadInput) -> Failure {
    Failure::new(FAILED, why)
}

fn means(name: Option<String>) -> Result<Option<Via>, Failure> {
    let find = |name: String| {
        Via::named(&name)
            .ok_or_else(|| Failure::new(INVALID_PARAMS, format!("via: {}", suggestion(&name, Via::NAMES))))
    };
    name.map(find).transpose()
}

/// `{"bot": 1.5}` is meant as a bot, so it must not reach a script as a plain table.
fn check_bot_ids(args: &[Value]) -> Result<(), Failure> {
    for (index, arg) in args.iter().enumerate() {
        let is_alone = arg.as_object().is_some_and(|fields| fields.len() == 1);
        if let Some(id) = arg["bot"].as_f64().filter(|id| is_alone && id.fract() != 0.0) {
            let why = format!("args[{index}].bot: expected a whole number, found {id}");
            return Err(Failure::new(INVALID_PARAMS, why));
        }
    }
    Ok(())
}

/// Of the graph.
pub fn counts(runtime: &Runtime) -> Outcome {
    let graph = &runtime.session().world.navigators[0].graph;
    result(json!({ "waypoints": graph.len(), "links": graph.link_count() }))
}

pub fn call(runtime: &Runtime, request: &Request) -> Outcome {
    match request.method.as_str() {
        method @ ("route" | "explain") => {
            params!(request => from: Point, to: Point, #[serde(default)] through: Option<Point>, #[serde(default)] via: Option<String>);
            let finding = game::route(runtime, [from, to], through, means(via)?)?;
            if method == "route" {
                result(finding.json(game::frame_of(runtime)))
            } else {
                result(json!({ "text": finding.text }))
            }
        }
        "add_bot" => result(json!({ "id": game::add_bot(runtime, request.params()?)? })),
        "remove_bot" => {
            params!(request => id: BotId);
            runtime.dismiss(game::known(runtime, id)?);
            result(true)
        }
        "bots" => {
            let world = &runtime.session().world;
            result(Vec::from_iter(world.bots().map(|(id, bot)| {
                let (pos, (status, reason)) = (world.level.frame.outward(bot.body.pos), bot.status());
                json!({ "id": id.0, "name": bot.name, "team": bot.team, "pos": pos, "status": status.name(), "reason": reason })
            })))
        }
        "head_for" => {
            params!(request => id: BotId, #[serde(default)] goal: Option<Point>, #[serde(default)] via: Option<String>);
            game::head_for(runtime, id, goal, means(via)?)?;
            result(true)
        }
        "add_obstruction" => result(json!({ "id": game::obstruct(runtime, request.params()?)? })),
        "remove_obstruction" => {
            params!(request => id: ObstructionId);
            result(game::unobstruct(runtime, id))
        }
        "generate" => {
            runtime
                .generate(None, None)
                .map_err(failed)?
                .ok_or_else(|| Failure::new(FAILED, "the generator failed"))?;
            runtime.session().save(0).map_err(failed)?;
            counts(runtime)
        }
        "emit" => {
            params!(request => event: String, #[serde(default)] args: Vec<Value>);
            check_bot_ids(&args)?;
            runtime.emit_json(&event, &args);
            result(true)
        }
        "complete" => {
            params!(request => text: String);
            result(runtime.complete(&text))
        }
        "cancel" => {
            runtime.cancel_entry();
            result(true)
        }
        other => Err(Failure::new(
            METHOD_NOT_FOUND,
            format!("there is no such method; {}", suggestion(&crate::formats::text::excerpt(other), ALL)),
        )),
    }
}
