//! `flow`, and the methods of a field.

use mlua::{MultiValue, Result};

use super::grid::return_path;
use crate::app::commands::options::RouteOptions;
use crate::app::commands::routing;
use crate::lua::args::{Arg, FlowField};
use crate::lua::call::{Binding, Call};
use crate::lua::request::{Keys, read_request};
use crate::lua::values::{object, record};
use crate::nav::flow::{FlowSample, Goals, LineOfSight};

pub const FUNCTIONS: &[Binding] =
    &[("field", field), ("cache_stats", cache_stats), ("cache_limit", cache_limit)];
pub const METHODS: &[Binding] = &[
    ("direction", |call| sample_at(call, |sample| call.returns(call.vector(sample.direction.extend(0.0))?))),
    ("cost", |call| sample_at(call, |sample| call.returns(sample.cost))),
    ("in_sight", |call| sample_at(call, |sample| call.returns(sample.sight == LineOfSight::Clear))),
    ("sight", |call| sample_at(call, |sample| call.returns(sample.sight.name()))),
    ("path", path),
];

/// A field's goals are outside the scripts' memory limit.
const MAX_GOALS: usize = 10_000;
const NOT_FOR_FIELDS: &[&str] =
    &["via", "within", "beyond", "nearest", "ends", "cut", "unseen", "leaps", "moves"];

fn field(call: &Call) -> Result<MultiValue> {
    let given = call.arg(0, "goal");
    let (options, table): (RouteOptions, _) =
        read_request(call, 1, Keys { except: NOT_FOR_FIELDS, ..Keys::default() })?;
    let class = table.class()?;
    call.check(options.for_router(&call.session().world))?;
    options.warn_of_idle(&mut call.session(), class);
    let read_goal = |arg: &Arg| {
        let goal = arg.goal(class)?;
        call.check(routing::path_goal(&call.session().world, class, &goal, None, None))
    };
    let is_list = given.value.as_table().is_some_and(|list| list.raw_len() > 0) && given.position().is_err();
    let is_list = is_list && given.list(|item| Ok(item.value.is_table()))?.contains(&true);
    let mut goals = if is_list { given.list(read_goal)? } else { vec![read_goal(&given)?] };
    if goals.len() > MAX_GOALS {
        return Err(call.error(format!("a field has at most {MAX_GOALS} goals")));
    }
    for goal in &goals {
        if let Err(error) =
            call.ask(class, |nav| nav.ask_grid(goal.pos(), &goal.bounds(), |grid| grid.goal_ends(goal)))?
        {
            return return_path(call, class, Err(error));
        }
    }
    let count = goals.len();
    let goals = Goals::new(goals.remove(0), goals);
    let table = object!(call.lua, call.context.meta.field, goal = call.vector(goals.pos())?, goals = count)?;
    table.raw_set(1, FlowField { class, goals, options })?;
    call.returns(table)
}

fn sample_at(call: &Call, convert: impl FnOnce(FlowSample) -> Result<MultiValue>) -> Result<MultiValue> {
    let field = call.arg(0, "self").flow_field()?;
    let from = call.arg(1, "pos").point(field.class)?;
    let found = call.ask_under(field.class, &field.options, |nav, costs| {
        if costs.avoided.is_some()
            && let Err(error) = nav.flow_path(from, &field.goals, costs)?
        {
            return Ok(Err(error));
        }
        nav.ask_field(from.pos, &field.goals, costs, |grid| nav.flow.sample(grid, &field.goals, from))
    })?;
    found.map_or_else(|error| return_path(call, field.class, Err(error)), convert)
}

fn path(call: &Call) -> Result<MultiValue> {
    let field = call.arg(0, "self").flow_field()?;
    let from = call.arg(1, "from").point(field.class)?;
    return_path(
        call,
        field.class,
        call.ask_under(field.class, &field.options, |nav, costs| nav.flow_path(from, &field.goals, costs))?,
    )
}

fn cache_stats(call: &Call) -> Result<MultiValue> {
    let stats = call.class_nav(call.class(0)?).nav.flow.cache().stats();
    let (fields, sectors) = (stats.fields, stats.sectors);
    call.returns(record!(call.lua, fields, sectors, bytes = stats.bytes, computed = stats.computed)?)
}

fn cache_limit(call: &Call) -> Result<MultiValue> {
    let bytes = call.arg(0, "bytes").non_negative()?;
    let class = call.class(1)?;
    call.class_nav(class).nav.flow.cache_mut().set_cache_limit(bytes as usize);
    call.returns(())
}
