//! The links that a script adds, their kinds, and the calls by which it travels them.

use mlua::{IntoLua, MultiValue, Result, Table, Value};

use super::tasks;
use crate::app::Error;
use crate::app::commands::checks::MAX_NUMBER;
use crate::body::{Leg, Move};
use crate::bots::Bot;
use crate::geometry::Vec3;
use crate::lua::args::Arg;
use crate::lua::call::{Binding, Call};
use crate::lua::scheduler::{JobInfo, Wait};
use crate::lua::values::{object, record};
use crate::waypoints::{ConnectionId, Cost, Link, LinkOrigin, Pair};

pub const FUNCTIONS: &[Binding] = &[("define_kind", define_kind), ("connect", connect)];
pub const METHODS: &[Binding] = &[("launch", launch), ("glide", glide)];
pub const CONNECTION_METHODS: &[Binding] = &[("remove", remove)];
pub const INTERNALS: &[Binding] = &[("end_travel", end_travel)];

/// A script's own links are outside its memory limit.
const MAX_CONNECTIONS: usize = 4096;

fn define_kind(call: &Call) -> Result<MultiValue> {
    let name = call.arg(0, "name").text()?;
    let options = call.options(1, &["cost", "travel", "allow", "capacity"])?;
    let movement = Move::custom(&name).map_err(|error| call.error(error))?;
    let travel = options.get("travel", Arg::function)?;
    let travel = travel.ok_or_else(|| call.error("a kind needs a `travel` function"))?;
    let cost = options.get("cost", |cost| {
        if cost.value.is_function() { Ok(cost.value.clone()) } else { cost.length().map(Value::Number) }
    })?;
    let allow = options.get("allow", |allow| match allow.list(Arg::text) {
        Ok(teams) => teams.into_lua(call.lua),
        Err(_) if allow.value.is_function() => Ok(allow.value.clone()),
        Err(_) => Err(allow.invalid("a function of a bot, or a list of teams")),
    })?;
    let capacity = options.get("capacity", Arg::count)?;
    call.session().world.set_capacity(movement.kind(), capacity);
    call.returns(call.context.link_kinds.raw_set(name, record!(call.lua, cost, travel, allow)?)?)
}

/// A kind that a script has defined.
struct Kind {
    movement: Move,
    definition: Table,
}

impl Kind {
    fn named(call: &Call, name: &str) -> Result<Self> {
        let movement = Move::custom(name)
            .map_err(|error| call.error(format!("{error}, which only the body can choose")))?;
        let definition: Option<Table> = call.context.link_kinds.raw_get(name)?;
        let unknown =
            || call.error(format!("no kind of link is named `{name}`; call waypoints.define_kind first"));
        Ok(Self { movement, definition: definition.ok_or_else(unknown)? })
    }

    /// What a link costs: the seconds `given`, or the kind's, or else those of a straight walk.
    fn cost(&self, call: &Call, class: usize, given: Option<f64>, [from, to]: [Vec3; 2]) -> Result<Cost> {
        let seconds = match (given, self.definition.raw_get("cost")?) {
            (None, Value::Function(cost)) => {
                let ends = (call.vector(from)?, call.vector(to)?);
                let seconds = call.context.call::<f64>(call.lua, cost, &JobInfo::default(), ends);
                let seconds = seconds.filter(|seconds| (0.0..=MAX_NUMBER).contains(seconds));
                Some(seconds.ok_or_else(|| call.error("the kind's `cost` must give seconds"))?)
            }
            (given, default) => given.or(default.as_f64()),
        };
        Ok(seconds.map_or(Cost::for_walk(call.class_nav(class).class(), from, to), Cost::from_seconds))
    }
}

fn connect(call: &Call) -> Result<MultiValue> {
    let given = [call.arg(0, "from").point(0)?.pos, call.arg(1, "to").point(0)?.pos];
    let options = call.options(2, &["kind", "cost", "one_way", "keep"])?;
    let kind = options
        .get("kind", Arg::text)?
        .ok_or_else(|| call.error("it needs a `kind`, from waypoints.define_kind"))?;
    let (kind, seconds) = (Kind::named(call, &kind)?, options.get("cost", Arg::length)?);
    let (is_one_way, keep) = (options.flag("one_way", false)?, options.flag("keep", false)?);
    if call.session().world.connections().len() >= MAX_CONNECTIONS {
        return Err(call.error(format!(
            "a level holds at most {MAX_CONNECTIONS} of a script's own links, each direction counted"
        )));
    }
    let physics = call.class_nav(0).physics().unobstructed();
    let [from, to] = match given.map(|pos| physics.stand(pos).map_err(|error| error.message(pos, &physics))) {
        [Ok(from), Ok(to)] => [from, to],
        [Err(reason), _] | [_, Err(reason)] => {
            return call.write_outcome(Err(Error::NoRoom(format!("waypoints.connect: {reason}"))));
        }
    };
    let mut legs = Vec::new();
    for ends @ [from, to] in [[from, to], [to, from]].into_iter().take(if is_one_way { 1 } else { 2 }) {
        legs.push((Leg { from, to, movement: kind.movement }, kind.cost(call, 0, seconds, ends)?));
    }
    let id = call.session().world.connect(legs);
    if !keep && call.context.scheduler.borrow().current_info().load.is_some() {
        call.context.loads.borrow_mut().connections.insert(id);
    }
    let (from, to) = (call.vector(from)?, call.vector(to)?);
    call.returns(object!(
        call.lua,
        call.context.meta.connection,
        id = id.0,
        from,
        to,
        kind = kind.movement.kind()
    )?)
}

fn remove(call: &Call) -> Result<MultiValue> {
    let id = ConnectionId(call.arg(0, "self").object_id(&call.context.meta.connection, "a connection")?);
    call.context.loads.borrow_mut().connections.remove(&id);
    call.returns(call.session().world.disconnect(|other| other == id))
}

fn glide(call: &Call) -> Result<MultiValue> {
    let (id, to) = (call.self_bot()?, call.arg(1, "to").position()?);
    let options = call.options(2, &["seconds", "arc"])?;
    let seconds = options.get("seconds", Arg::length)?;
    let arc =
        options.get("arc", |arc| arc.number_where("a number within ±1e9", |arc| arc.abs() <= MAX_NUMBER))?;
    let outcome =
        call.session().world.glide(id, to, seconds, arc.unwrap_or(0.0), call.traveller() == Some(id));
    match outcome {
        Some(Ok(number)) => tasks::block(call, Wait::Order(id, number)),
        Some(Err(error)) => {
            let reason = call.with_bot(|bot| error.message(to, &bot.physics))?;
            Err(call.error(format!("argument `to`: {reason}")))
        }
        None => Err(call.error("the bot has been removed")),
    }
}

/// The links that `waypoints.link` is asked for with the option `kind`.
pub fn custom_links(
    call: &Call,
    class: usize,
    kind: &str,
    cost: Option<f64>,
    pairs: Vec<Pair>,
) -> Result<Vec<(Pair, Link)>> {
    let kind = Kind::named(call, kind)?;
    let position = |id| {
        let waypoint = call.class_nav(class).graph.get(id).map(|waypoint| waypoint.pos);
        waypoint.ok_or_else(|| call.error("a waypoint was removed meanwhile"))
    };
    let mut links = Vec::new();
    for (from, to) in pairs {
        let cost = kind.cost(call, class, cost, [position(from)?, position(to)?])?;
        links.push(((from, to), Link::new(kind.movement, cost, LinkOrigin::Forced)));
    }
    Ok(links)
}

fn launch(call: &Call) -> Result<MultiValue> {
    let velocity = call.arg(1, "velocity").position()?;
    call.returns(call.with_bot_mut(|bot| bot.launch(velocity))?)
}

fn end_travel(call: &Call) -> Result<MultiValue> {
    call.with_bot_mut(Bot::end_traversal).ok();
    call.returns(())
}
