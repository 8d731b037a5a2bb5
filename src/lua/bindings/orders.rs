//! Telling a bot, or a whole group, where to go.

use mlua::{MultiValue, Result, Value};

use super::tasks;
use crate::app::commands::bots::IfArrived::{self, SetOutAgain, Stay};
use crate::app::commands::bots::{self, OrderRequest, Ordered};
use crate::app::commands::options::OrderOptions;
use crate::bots::{BotId, Formation, Reason, Status, Urgency};
use crate::lua::args::{Arg, OptionTable};
use crate::lua::call::{Binding, Call};
use crate::lua::request::{Keys, read_request};
use crate::lua::scheduler::Wait;

pub const METHODS: &[Binding] =
    &[("move_to", move_to), ("head_for", head_for), ("follow", follow), ("stop", stop), ("status", status)];
/// `scripts/runtime/groups.lua` makes `move_to` wait.
pub const FUNCTIONS: &[Binding] = &[
    ("move_to", |call| call.returns(order(call, group(call)?, SetOutAgain)?)),
    ("head_for", |call| order(call, group(call)?, Stay).and_then(|_| call.returns(()))),
];
pub const INTERNALS: &[Binding] =
    &[("await_order", await_order), ("order_status", order_status), ("cancel_order", cancel_order)];

fn group(call: &Call) -> Result<Ordered> {
    call.arg(0, "group").list(Arg::bot).map(Ordered::Group)
}

/// Reads `goal, options`, and returns each bot's order number; or 0 for a bot that was left alone.
fn order(call: &Call, bots: Ordered, if_arrived: IfArrived) -> Result<Vec<u64>> {
    let extra: &[_] = if let Ordered::Group(_) = bots { &["formation", "spacing"] } else { &[] };
    let (options, table) = read_request(call, 2, Keys { extra, except: &["along"], preset: None })?;
    let formation = read_formation(&table, bots.ids().len())?;
    order_to(call, bots, call.arg(1, "goal"), (options, formation), if_arrived)
}

/// `scripts/runtime/groups.lua` has turned a shape's name or function into slots.
fn read_formation(options: &OptionTable, count: usize) -> Result<Option<Formation>> {
    let read_slots = |formation: &Arg| {
        let slots = formation.list(Arg::slot).map_err(|_| {
            formation.invalid("a shape's name, or a function that gives a list of { right, forward }")
        })?;
        if slots.len() != count {
            return Err(formation
                .call
                .error(format!("option `formation` gives {} slots for {count} bots", slots.len())));
        }
        Ok(slots)
    };
    let has_shape = options.get("formation", |_| Ok(()))?.is_some();
    let spacing = options.get("spacing", |spacing| {
        if has_shape {
            spacing.positive()
        } else {
            Err(spacing.invalid("left out, unless there is a `formation`"))
        }
    })?;
    Ok(options
        .get("formation", read_slots)?
        .zip(spacing)
        .map(|(slots, spacing)| Formation { slots, spacing }))
}

fn order_to(
    call: &Call,
    bots: Ordered,
    goal: Arg,
    (mut options, formation): (OrderOptions, Option<Formation>),
    if_arrived: IfArrived,
) -> Result<Vec<u64>> {
    let Some(&first) = bots.ids().first() else { return Ok(Vec::new()) };
    let class = call.check(call.session().class_for(None, Some(first)))?;
    if let Some(field) = goal.flow_field_if_any() {
        let mut shared = options.for_route();
        shared.add_costs_of(&field.options);
        (options.costs, options.avoid, options.team) = (shared.costs, shared.avoid, shared.team);
    }
    let goal = goal.goal(class)?;
    if !call.context.link_kinds.is_empty() {
        for &id in bots.ids() {
            let own_team = || call.session().world.bot(id)?.team.clone();
            call.context.bar_kinds(call.lua, id, options.team.clone().or_else(own_team).as_deref())?;
        }
    }
    let request =
        OrderRequest { bots: &bots, goal, options, if_arrived, formation, traveller: call.traveller() };
    if let Ordered::One(id) = bots {
        call.context.speak_of(Some(id));
    }
    let numbers = bots::order(&mut call.session(), request);
    call.context.speak_of_subject();
    let numbers = call.check(numbers)?;
    let mut loads = call.context.loads.borrow_mut();
    for (&id, number) in bots.ids().iter().zip(&numbers) {
        if number.is_some() && loads.pending.is_some() {
            loads.ordered_bots.insert(id);
        }
    }
    Ok(numbers.into_iter().map(Option::unwrap_or_default).collect())
}

fn move_to(call: &Call) -> Result<MultiValue> {
    let id = call.self_bot()?;
    let numbers = order(call, Ordered::One(id), SetOutAgain)?;
    tasks::block(call, Wait::Order(id, numbers[0]))
}

fn follow(call: &Call) -> Result<MultiValue> {
    let id = call.self_bot()?;
    let route = call.arg(1, "route");
    let has_points = route.value.as_table().is_some_and(|table| table.raw_len() == 0);
    let points = if has_points { route.field("points")? } else { route.clone() };
    let points = points.list(|point| Ok(point.clone())).ok().filter(|points| !points.is_empty());
    let points = points.ok_or_else(|| route.invalid("a route, a path or a list of positions"))?;
    let along = points.iter().map(|point| Ok(call.context.frame.to_external(point.position()?)));
    let (mut options, _): (OrderOptions, _) =
        read_request(call, 2, Keys { except: &["along"], ..Keys::default() })?;
    options.along = along.collect::<Result<_>>()?;
    options.is_tour = !has_points;
    let numbers =
        order_to(call, Ordered::One(id), points[points.len() - 1].clone(), (options, None), SetOutAgain)?;
    tasks::block(call, Wait::Order(id, numbers[0]))
}

fn head_for(call: &Call) -> Result<MultiValue> {
    let id = call.self_bot()?;
    order(call, Ordered::One(id), Stay)?;
    call.session().world.plan_if_there_is_room(id, Urgency::Answered);
    status(call)
}

fn stop(call: &Call) -> Result<MultiValue> {
    let id = call.self_bot()?;
    if call.traveller() == Some(id) {
        call.with_bot_mut(|bot| bot.stop_inner_order("it was told to stop"))?;
    } else {
        call.check(bots::stop(&mut call.session(), &[id]))?;
        call.context.end_travel_unless_traversing(call.lua, id);
    }
    call.returns(())
}

fn return_status(call: &Call, id: BotId, (status, reason): (Status, Option<Reason>)) -> Result<MultiValue> {
    let Some(reason) = reason else { return call.returns(status.name()) };
    let words = call.session().world.words_for(id, &reason);
    call.returns((status.name(), words))
}

fn status(call: &Call) -> Result<MultiValue> {
    let id = call.self_bot()?;
    return_status(
        call,
        id,
        call.with_bot(|bot| bot.status_for(bot.is_traversing() && call.traveller() == Some(id)))?,
    )
}

/// A bot's id and an order's number.
fn read_order(call: &Call) -> Result<(BotId, u64)> {
    Ok((BotId(call.arg(0, "id").number()? as u64), call.arg(1, "order").number()? as u64))
}

fn await_order(call: &Call) -> Result<MultiValue> {
    let (id, number) = read_order(call)?;
    let results = tasks::block(call, Wait::Order(id, number));
    // A task that waits for a group is about no one member.
    let mut scheduler = call.context.scheduler.borrow_mut();
    if let Some(task) = scheduler.current() {
        scheduler.set_subject(task, None);
    }
    results
}

fn order_status(call: &Call) -> Result<MultiValue> {
    let (id, number) = read_order(call)?;
    let outcome = call.session().world.bot(id).map(|bot| bot.order_status(number));
    return_status(call, id, outcome.unwrap_or((Status::Cancelled, Some("it was removed".into()))))
}

fn cancel_order(call: &Call) -> Result<MultiValue> {
    let (id, number) = read_order(call)?;
    call.context.cancel_order(id, number);
    call.returns(Value::Nil)
}
