//! `flow`, and the methods of a field.

use mlua::{AnyUserData, MultiValue, Result, UserData};

use super::Binding;
use super::grid::give_path;
use crate::app::commands::routing;
use crate::lua::arg::Arg;
use crate::lua::call::Call;
use crate::lua::values::record;
use crate::nav::flow::{FlowSample, Goals, LineOfSight};

pub const FUNCTIONS: &[Binding] =
    &[("field", field), ("cache_stats", cache_stats), ("cache_limit", cache_limit)];
pub const METHODS: &[Binding] = &[
    ("direction", |call| read(call, |reading| call.give(call.vector(reading.direction.extend(0.0))?))),
    ("cost", |call| read(call, |reading| call.give(reading.cost))),
    ("in_sight", |call| read(call, |reading| call.give(reading.sight == LineOfSight::Clear))),
    ("sight", |call| read(call, |reading| call.give(reading.sight.name()))),
    ("path", path),
];

/// They are outside the scripts' memory limit.
const MAX_GOALS: usize = 10_000;

/// What a script's field holds. It names the goals only, so it outlives every change to the level.
#[derive(Clone)]
pub struct Field {
    pub class: usize,
    pub goals: Goals,
}

impl UserData for Field {}

impl Arg<'_> {
    pub fn is_field(&self) -> bool {
        self.has_metatable(&self.call.context.field)
    }

    pub fn flow_field(&self) -> Result<Field> {
        let held = self.value.as_table().filter(|_| self.is_field()).and_then(|table| table.raw_get(1).ok());
        let field = held.and_then(|held: AnyUserData| Some(held.borrow::<Field>().ok()?.clone()));
        field.ok_or_else(|| {
            self.wrong(if self.name == "self" { "a field (call it with `:`, not `.`)" } else { "a field" })
        })
    }
}

fn field(call: &Call) -> Result<MultiValue> {
    let (given, options) = (call.arg(0, "goal"), call.options(1, &["class"])?);
    let class = options.class()?;
    let aim = |arg: &Arg| {
        let goal = arg.goal(class)?;
        call.check(routing::aim(&call.session().world, class, &goal, None, None))
    };
    let is_list = given.value.as_table().is_some_and(|list| list.raw_len() > 0) && given.position().is_err();
    let is_list = is_list && given.list(|item| Ok(item.value.is_table()))?.contains(&true);
    let mut aims = if is_list { given.list(aim)? } else { vec![aim(&given)?] };
    if aims.len() > MAX_GOALS {
        return Err(call.error(format!("a field has at most {MAX_GOALS} goals")));
    }
    let grid = call.grid(class)?;
    if let Some(why) = aims.iter().find_map(|aim| grid.ends_of(aim).err()) {
        return call.none(why.describe(grid.physics()));
    }
    drop(grid);
    let (count, goals) = (aims.len(), Goals::new(aims.remove(0), aims));
    let table = record!(call.lua, goal = call.vector(goals.pos())?, goals = count)?;
    table.raw_set(1, Field { class, goals })?;
    table.set_metatable(Some(call.context.field.clone()))?;
    call.give(table)
}

fn read(call: &Call, give: impl FnOnce(FlowSample) -> Result<MultiValue>) -> Result<MultiValue> {
    let Field { class, goals } = call.arg(0, "self").flow_field()?;
    let from = call.arg(1, "pos").point(class)?;
    let found = call.with_flow(class, |flow, grid| {
        flow.sample(grid, &goals, from).map_err(|why| why.describe(grid.physics()))
    })?;
    found.map_or_else(|why| call.none(why), give)
}

fn path(call: &Call) -> Result<MultiValue> {
    let Field { class, goals } = call.arg(0, "self").flow_field()?;
    let from = call.arg(1, "from").point(class)?;
    give_path(call, class, call.with_flow(class, |flow, grid| flow.path(grid, &goals, from))?)
}

fn cache_stats(call: &Call) -> Result<MultiValue> {
    let stats = call.class_nav(call.class(0)?).nav.flow.cache().stats();
    call.give(record!(
        call.lua,
        fields = stats.fields,
        sectors = stats.sectors,
        bytes = stats.bytes,
        computed = stats.computed
    )?)
}

fn cache_limit(call: &Call) -> Result<MultiValue> {
    let (bytes, class) = (call.arg(0, "bytes").amount()?, call.class(1)?);
    call.class_nav(class).nav.flow.cache_mut().set_cache_limit(bytes as usize);
    call.done()
}
