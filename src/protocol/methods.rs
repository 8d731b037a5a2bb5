//! Each method, carried out at once. A server steps in where it has several clients, or can answer later.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::request::{
    INVALID_PARAMS, METHOD_NOT_FOUND, Outcome, Request, RpcError, VERSION, WRONG_VERSION, failed, params,
    result,
};
use crate::api::{NextLevel, World};
use crate::app::commands::bots::Ordered;
use crate::app::commands::checks::Point;
use crate::app::commands::fixtures::FixturePose;
use crate::app::commands::stepping::{Body, Intent};
use crate::app::commands::{bots, routing};
use crate::app::{Error, report};
use crate::bots::BotId;
use crate::formats::suggestion;
use crate::formats::text::{excerpt, whole_number};
use crate::level::ObstructionId;
use crate::lua::Runtime;
use crate::world::FixtureAction;

/// Every method, from which to suggest one for a misspelt name.
const METHOD_NAMES: &str = "hello load_level route explain add_bot remove_bot bots head_for add_obstruction add_paint \
    move_obstruction remove_obstruction fixtures work_fixture tick record finish_recording generate start_generating progress \
    call emit subscribe eval cancel complete view";
const MAX_SUBSCRIPTIONS: usize = 256;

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

fn graph_size(runtime: &Runtime) -> Outcome {
    let graph = &runtime.session().world.classes[0].graph;
    result(json!({ "waypoints": graph.len(), "links": graph.link_count() }))
}

/// Saves what the generator has made, and gives the answer to `generate`.
pub fn finish_generation(runtime: &Runtime, generated: Result<f64, Error>) -> Outcome {
    generated.and_then(|_| runtime.session().save_if_stored(0)).map_err(failed)?;
    graph_size(runtime)
}

/// Gives the answer, and the token that the client has shown.
pub fn hello(runtime: &Runtime, request: &Request) -> Result<(String, Option<String>), RpcError> {
    params!(request => #[serde(deserialize_with = "whole_number")] version: u32, #[serde(default)] token: Option<String>);
    if !(1..=VERSION).contains(&version) {
        let reason = format!("this Waypost speaks version {VERSION} of the protocol, not {version}");
        return Err(RpcError::new(WRONG_VERSION, reason));
    }
    let world = &runtime.session().world;
    let class = &world.classes[0].class().name;
    Ok((result(json!({ "version": version, "class": class, "tick": world.seconds_in(1) }))?, token))
}

/// The parameter of `subscribe`.
pub fn read_events(request: &Request) -> Result<BTreeSet<String>, RpcError> {
    params!(request => events: BTreeSet<String>);
    if events.len() > MAX_SUBSCRIPTIONS {
        return Err(Error::Limit(format!("a client listens for at most {MAX_SUBSCRIPTIONS} events")).into());
    }
    Ok(events)
}

fn tick(world: &mut World, request: &Request) -> Outcome {
    #[derive(Default, Deserialize)]
    #[serde(default, deny_unknown_fields)]
    struct TickParams {
        dt: Option<f64>,
        bodies: Vec<Body>,
        fixtures: Vec<FixturePose>,
    }
    #[derive(Serialize)]
    struct TickResult {
        time: f64,
        intents: Vec<Intent>,
    }
    let TickParams { dt, bodies, fixtures } = request.bulk_params()?;
    let dt = dt.unwrap_or_else(|| world.runtime.session().world.seconds_in(1));
    let intents = world.tick_with(dt, &bodies, &fixtures)?;
    result(TickResult { time: world.time(), intents })
}

fn load_level(world: &mut World, request: &Request) -> Outcome {
    params!(request => path: PathBuf, #[serde(default)] waypoints: Option<PathBuf>, #[serde(default)] class: Option<String>);
    let level = NextLevel { waypoints, class, ..NextLevel::file(path) };
    world.load_level(level).and_then(|()| world.start()).map_err(failed)?;
    graph_size(&world.runtime)
}

pub fn call(world: &mut World, request: &Request) -> Outcome {
    let runtime = &world.runtime;
    match request.method.as_str() {
        "hello" => Ok(hello(runtime, request)?.0),
        "load_level" => load_level(world, request),
        "tick" => tick(world, request),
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
        "add_bot" => result(json!({ "id": world.add_bot(request.params()?)? })),
        "remove_bot" => {
            params!(request => id: BotId);
            world.remove_bot(id)?;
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
        "add_obstruction" => result(json!({ "id": world.obstruct(request.params()?)? })),
        "add_paint" => {
            let mut params = request.loose_params(&[])?;
            let cost = params.take("cost")?;
            let class: Option<String> = params.take("class")?;
            result(json!({ "id": world.paint(params.rest()?, cost, class.as_deref())? }))
        }
        "move_obstruction" => {
            params!(request => id: ObstructionId, pos: Point, #[serde(default)] angle: Option<f64>);
            world.move_obstruction(id, pos, angle)?;
            result(true)
        }
        "remove_obstruction" => {
            params!(request => id: ObstructionId);
            result(world.unobstruct(id))
        }
        "fixtures" => result(world.fixtures()),
        "work_fixture" => {
            params!(request => name: String, action: FixtureAction);
            result(world.work_fixture(&name, action)?)
        }
        "record" => {
            params!(request => pos: Point, #[serde(default)] dt: Option<f64>);
            runtime.record_sample(dt, pos)?;
            graph_size(runtime)
        }
        "finish_recording" => {
            world.finish_recording().map_err(failed)?;
            graph_size(&world.runtime)
        }
        "generate" => {
            let mut generation = runtime.start_generating(0, Value::Null).map_err(failed)?;
            finish_generation(runtime, runtime.wait_for_generation(&mut generation))
        }
        "start_generating" => {
            world.start_generating().map_err(failed)?;
            result(true)
        }
        "progress" => result(runtime.session().workers.progress()),
        "call" => {
            params!(request => name: String, #[serde(default)] args: Vec<Value>);
            check_bot_ids(&args)?;
            result(world.call(&name, &args)?)
        }
        "subscribe" => {
            runtime.subscribe(read_events(request)?);
            result(true)
        }
        "eval" => {
            params!(request => source: String);
            runtime.session().expect_edits();
            let (output, has_failed) = world.run_entry(&source)?;
            result(json!({ "output": output, "failed": has_failed }))
        }
        #[cfg(feature = "viewer")]
        "view" => {
            params!(request => #[serde(default, deserialize_with = "whole_number")] port: u16);
            result(json!({ "address": world.view(port).map_err(failed)? }))
        }
        #[cfg(not(feature = "viewer"))]
        "view" => {
            Err(failed(Error::InvalidRequest("this Waypost was built without the feature `viewer`".into())))
        }
        "emit" => {
            params!(request => event: String, #[serde(default)] args: Vec<Value>);
            check_bot_ids(&args)?;
            runtime.emit_json(&event, &args);
            result(true)
        }
        "complete" => {
            params!(request => text: String);
            runtime.session().sources.check_not_frozen("have a prompt")?;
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
