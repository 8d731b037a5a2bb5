//! The methods that only act on the world. `docs/protocol.md` describes them.

use serde::Deserialize;
use serde_json::{Value, json};

use super::rpc::{FAILED, INVALID_PARAMS, METHOD_NOT_FOUND, Outcome, Request, RpcError, result};
use crate::app::commands::bots::Ordered;
use crate::app::commands::{bots, fixtures, obstructions, routing};
use crate::app::{Error, report};
use crate::bots::BotId;
use crate::formats::suggestion;
use crate::formats::text::excerpt;
use crate::level::ObstructionId;
use crate::lua::Runtime;
use crate::world::FixtureAction;

/// Every method, the server's own included, from which to suggest one for a misspelt name.
const METHOD_NAMES: &str = "hello route explain add_bot remove_bot bots head_for add_obstruction add_paint \
    remove_obstruction fixtures work_fixture tick record finish_recording generate progress emit subscribe eval cancel complete view";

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

pub fn failed(error: Error) -> RpcError {
    RpcError::new(FAILED, error)
}

/// `{"bot": 1.5}` is meant as a bot, so it must not reach a script as a plain table.
fn check_bot_ids(args: &[Value]) -> Result<(), RpcError> {
    for (index, arg) in args.iter().enumerate() {
        let is_alone = arg.as_object().is_some_and(|fields| fields.len() == 1);
        if let Some(id) = arg["bot"].as_f64().filter(|id| is_alone && id.fract() != 0.0) {
            let reason = format!("args[{index}].bot: expected a whole number, found {id}");
            return Err(RpcError::new(INVALID_PARAMS, reason));
        }
    }
    Ok(())
}

pub fn graph_size(runtime: &Runtime) -> Outcome {
    let graph = &runtime.session().world.classes[0].graph;
    result(json!({ "waypoints": graph.len(), "links": graph.link_count() }))
}

pub fn call(runtime: &Runtime, request: &Request) -> Outcome {
    match request.method.as_str() {
        method @ ("route" | "explain") => {
            let mut params = request.loose_params(&["from", "to", "through", "via"])?;
            let from = params.take("from")?;
            let to = params.take("to")?;
            let through = params.take("through")?;
            let session = &mut runtime.session();
            let answer = routing::route_between(session, &from, &to, params.rest()?)?;
            let through = answer.locate_through(&session.world, through)?;
            if method == "route" {
                result(answer.json(&session.world, through))
            } else {
                result(json!({ "text": answer.explain(&session.world, through) }))
            }
        }
        "add_bot" => result(json!({ "id": runtime.add_bot(request.params()?)? })),
        "remove_bot" => {
            params!(request => id: BotId);
            bots::check_exists(&runtime.session(), id)?;
            runtime.remove_bot(id);
            result(true)
        }
        "bots" => {
            let world = &runtime.session().world;
            let bots = world.bots().map(|(id, bot)| {
                let mut entry = report::bot_json(world, id, bot);
                entry.as_object_mut().expect("a bot is an object").shift_insert(0, "id".into(), id.0.into());
                entry
            });
            result(bots.collect::<Value>())
        }
        "head_for" => {
            let mut params = request.loose_params(&["id", "goal", "via"])?;
            let ordered = if params.is_list("id") {
                Ordered::Group(params.take("id")?)
            } else {
                Ordered::One(params.take("id")?)
            };
            let goal = params.take("goal")?;
            let options = params.rest()?;
            match goal {
                Some(goal) => bots::head_for(&mut runtime.session(), ordered, &goal, options)?,
                None => bots::stop(&mut runtime.session(), ordered.ids())?,
            }
            result(true)
        }
        "add_obstruction" => {
            let world = &mut runtime.session().world;
            let site = obstructions::site(world, request.params()?, None)?;
            result(json!({ "id": obstructions::obstruct(world, site)?.id }))
        }
        "add_paint" => {
            let mut params = request.loose_params(&[])?;
            let cost = params.take("cost")?;
            let class = params.take("class")?;
            let session = &mut runtime.session();
            let site = obstructions::site(&session.world, params.rest()?, None)?;
            result(json!({ "id": obstructions::paint(session, site, cost, class)?.id }))
        }
        "remove_obstruction" => {
            params!(request => id: ObstructionId);
            result(runtime.session().world.unobstruct(id).is_some())
        }
        "fixtures" => result(fixtures::list(&runtime.session().world)),
        "work_fixture" => {
            params!(request => name: String, action: FixtureAction);
            result(fixtures::work(&mut runtime.session().world, &name, action)?)
        }
        "progress" => result(runtime.session().workers.progress()),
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
            runtime.cancel();
            result(true)
        }
        unknown => {
            let hint = suggestion(&excerpt(unknown), METHOD_NAMES.split(' '));
            Err(RpcError::new(METHOD_NOT_FOUND, format!("there is no such method; {hint}")))
        }
    }
}
