//! Kinds of link that a script adds, and travels itself.

use mlua::{MultiValue, Result, Table, Value};

use crate::app::commands::checks::MAX_NUMBER;
use crate::body::Move;
use crate::bots::Bot;
use crate::lua::args::Arg;
use crate::lua::call::{Binding, Call};
use crate::lua::scheduler::JobInfo;
use crate::lua::values::record;
use crate::waypoints::{Cost, Link, LinkOrigin, Pair};

pub const FUNCTIONS: &[Binding] = &[("define_kind", define_kind)];
pub const METHODS: &[Binding] = &[("launch", launch)];
pub const INTERNALS: &[Binding] = &[("end_travel", end_travel)];

fn define_kind(call: &Call) -> Result<MultiValue> {
    let name = call.arg(0, "name").text()?;
    let options = call.options(1, &["cost", "travel"])?;
    Move::custom(&name).map_err(|error| call.error(error))?;
    let travel = options.get("travel", Arg::function)?;
    let travel = travel.ok_or_else(|| call.error("a kind needs a `travel` function"))?;
    let cost = options.get("cost", |cost| {
        if cost.value.is_function() { Ok(cost.value.clone()) } else { cost.length().map(Value::Number) }
    })?;
    call.returns(call.context.link_kinds.raw_set(name, record!(call.lua, cost, travel)?)?)
}

/// The links that `waypoints.link` is asked for with the option `kind`.
pub fn custom_links(
    call: &Call,
    class: usize,
    kind: &str,
    cost: Option<f64>,
    pairs: Vec<Pair>,
) -> Result<Vec<(Pair, Link)>> {
    let movement =
        Move::custom(kind).map_err(|error| call.error(format!("{error}, which only the body can choose")))?;
    let definition: Option<Table> = call.context.link_kinds.raw_get(kind)?;
    let definition = definition.ok_or_else(|| {
        call.error(format!("no kind of link is named `{kind}`; call waypoints.define_kind first"))
    })?;
    let position = |id| {
        let waypoint = call.class_nav(class).graph.get(id).map(|waypoint| waypoint.pos);
        waypoint.ok_or_else(|| call.error("a waypoint was removed meanwhile"))
    };
    let mut links = Vec::new();
    for (from, to) in pairs {
        let (start, end) = (position(from)?, position(to)?);
        let seconds = match (cost, definition.raw_get("cost")?) {
            (None, Value::Function(cost)) => {
                let ends = (call.vector(start)?, call.vector(end)?);
                let seconds = call.context.call::<f64>(call.lua, cost, &JobInfo::default(), ends);
                let seconds = seconds.filter(|seconds| (0.0..=MAX_NUMBER).contains(seconds));
                Some(seconds.ok_or_else(|| call.error("the kind's `cost` must give seconds"))?)
            }
            (cost, default) => cost.or(default.as_f64()),
        };
        let walk = Cost::for_walk(call.class_nav(class).class(), start, end);
        links.push((
            (from, to),
            Link::new(movement, seconds.map_or(walk, Cost::from_seconds), LinkOrigin::Forced),
        ));
    }
    Ok(links)
}

fn launch(call: &Call) -> Result<MultiValue> {
    let velocity = call.arg(1, "velocity").position()?;
    call.returns(call.with_bot_mut(|bot| bot.launch(velocity))?)
}

fn end_travel(call: &Call) -> Result<MultiValue> {
    call.with_bot_mut(Bot::resume_after_script).ok();
    call.returns(())
}
