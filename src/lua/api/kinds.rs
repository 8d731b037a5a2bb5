//! Kinds of link that a script adds, and travels itself.

use mlua::{Function, Lua, MultiValue, Result, Table};

use super::Binding;
use crate::body::{Leg, Move};
use crate::bots::{Bot, BotId};
use crate::lua::Context;
use crate::lua::arg::Arg;
use crate::lua::call::Call;
use crate::lua::scheduler::{Duty, Origin};
use crate::lua::values::record;
use crate::waypoints::{self, Cost, Link, Pair};

pub const FUNCTIONS: &[Binding] = &[("define_kind", define_kind)];
pub const METHODS: &[Binding] = &[("launch", launch)];
pub const INTERNALS: &[Binding] = &[("end_travel", end_travel)];

fn define_kind(call: &Call) -> Result<MultiValue> {
    let (name, options) = (call.arg(0, "name").text()?, call.options(1, &["cost", "travel"])?);
    Move::custom(&name).map_err(|why| call.error(why))?;
    let travel = options
        .get("travel", Arg::function)?
        .ok_or_else(|| call.error("a kind needs a `travel` function"))?;
    let cost = options.get("cost", |cost| {
        if cost.value.is_function() { Ok(cost.value.clone()) } else { cost.length().map(mlua::Value::Number) }
    })?;
    call.give(call.context.kinds.raw_set(name, record!(call.lua, cost = cost, travel = travel)?)?)
}

/// The links that `waypoints.link` is asked for with the option `kind`.
pub fn custom_links(
    call: &Call,
    class: usize,
    kind: &str,
    cost: Option<f64>,
    pairs: Vec<Pair>,
) -> Result<Vec<(Pair, Link)>> {
    let by =
        Move::custom(kind).map_err(|why| call.error(format!("{why}, which only the body can choose")))?;
    let spec: Option<Table> = call.context.kinds.raw_get(kind)?;
    let spec = spec.ok_or_else(|| {
        call.error(format!("no kind of link is named `{kind}`; call waypoints.define_kind first"))
    })?;
    let position = |id| {
        let waypoint = call.class_nav(class).graph.get(id).map(|waypoint| waypoint.pos);
        waypoint.ok_or_else(|| call.error("a waypoint was removed meanwhile"))
    };
    let link = |(from, to): Pair| {
        let (start, end) = (position(from)?, position(to)?);
        let seconds = match (cost, spec.raw_get("cost")?) {
            (None, mlua::Value::Function(cost)) => {
                let given = call.context.call::<f64>(
                    call.lua,
                    cost,
                    &Origin::default(),
                    (call.vector(start)?, call.vector(end)?),
                );
                Some(
                    given
                        .filter(|seconds| (0.0..=1e9).contains(seconds))
                        .ok_or_else(|| call.error("the kind's `cost` must give seconds"))?,
                )
            }
            (cost, usual) => cost.or(usual.as_f64()),
        };
        let walk = Cost::of_walk(call.class_nav(class).class(), start, end);
        Ok((
            (from, to),
            Link::new(by, seconds.map_or(walk, Cost::from_seconds), waypoints::LinkOrigin::Forced),
        ))
    };
    pairs.into_iter().map(link).collect()
}

fn launch(call: &Call) -> Result<MultiValue> {
    let velocity = call.arg(1, "velocity").position()?;
    call.give(call.with_bot(|bot| bot.launch(velocity))?)
}

fn end_travel(call: &Call) -> Result<MultiValue> {
    call.with_bot(Bot::resume_after_script).ok();
    call.done()
}

impl Context {
    /// Runs the script that takes a bot along a leg. With none, the leg fails.
    pub(in crate::lua) fn start_travel(&self, lua: &Lua, id: BotId, leg: Leg) -> Result<()> {
        let Some(spec) = self.kinds.raw_get::<Option<Table>>(leg.movement.kind())? else {
            self.session.borrow_mut().world.bot_mut(id).map(Bot::resume_after_script);
            return Ok(());
        };
        let travel: Function = spec.raw_get("travel")?;
        let task =
            self.prepare(lua, self.internal("travel")?, Origin { bot: Some(id), ..self.origin_of(&travel) })?;
        self.assign(lua, id, Duty::Travel, Some(task));
        let args = (travel, self.bot_of(id)?, self.vector_of(leg.from)?, self.vector_of(leg.to)?);
        self.resume(lua, task, mlua::IntoLuaMulti::into_lua_multi(args, lua)?);
        Ok(())
    }
}
