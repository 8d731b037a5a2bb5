//! Telling a bot, or a whole group, where to go.

use mlua::{MultiValue, Result, Value};

use super::tasks;
use crate::app::commands::bots::IfArrived::{self, SetOutAgain, Stay};
use crate::app::commands::bots::{self, OrderRequest, Ordered};
use crate::bots::{BotId, Reason, Status, Urgency};
use crate::lua::args::Arg;
use crate::lua::call::{Binding, Call};
use crate::lua::request::{Keys, read_request};
use crate::lua::scheduler::Wait;

pub const METHODS: &[Binding] =
    &[("move_to", move_to), ("head_for", head_for), ("stop", stop), ("status", status)];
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
    let Some(&first) = bots.ids().first() else { return Ok(Vec::new()) };
    let (options, _) = read_request(call, 2, Keys::default())?;
    let class = call.check(call.session().class_for(None, Some(first)))?;
    let goal = call.arg(1, "goal").goal(class)?;
    let request = OrderRequest { bots: &bots, goal, options, if_arrived };
    let numbers = call.check(bots::order(&mut call.session(), request))?;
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

fn head_for(call: &Call) -> Result<MultiValue> {
    let id = call.self_bot()?;
    order(call, Ordered::One(id), Stay)?;
    call.session().world.plan_if_there_is_room(id, Urgency::Answered);
    status(call)
}

fn stop(call: &Call) -> Result<MultiValue> {
    let id = call.self_bot()?;
    call.check(bots::stop(&mut call.session(), &[id]))?;
    call.returns(())
}

fn return_status(call: &Call, id: BotId, (status, reason): (Status, Option<Reason>)) -> Result<MultiValue> {
    let Some(reason) = reason else { return call.returns(status.name()) };
    let words = call.session().world.words_for(id, &reason);
    call.returns((status.name(), words))
}

fn status(call: &Call) -> Result<MultiValue> {
    return_status(call, call.self_bot()?, call.with_bot(|bot| (bot.status(), bot.reason().cloned()))?)
}

/// A bot's id and an order's number.
fn read_order(call: &Call) -> Result<(BotId, u64)> {
    Ok((BotId(call.arg(0, "id").number()? as u64), call.arg(1, "order").number()? as u64))
}

fn await_order(call: &Call) -> Result<MultiValue> {
    let (id, number) = read_order(call)?;
    tasks::block(call, Wait::Order(id, number))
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
