//! Telling a bot, or a whole group, where to go.

use mlua::{MultiValue, Result, Value};

use super::grid::band;
use super::routes::route_options;
use super::{Binding, tasks};
use crate::bots::{BotId, Goal, Order, Status, Via};
use crate::lua::arg::Arg;
use crate::lua::call::Call;
use crate::lua::scheduler::Wait;
use crate::waypoints::End;

pub const METHODS: &[Binding] = &[
    ("move_to", move_to),
    ("head_for", head_for),
    ("stop", |call| call.give(call.with_bot(|bot| bot.stop("it was told to stop"))?)),
    ("status", status),
];
/// `scripts/runtime/groups.lua` makes `move_to` wait.
pub const FUNCTIONS: &[Binding] = &[
    ("move_to", |call| call.give(order_group(call, true)?)),
    ("head_for", |call| order_group(call, false).and_then(|_| call.done())),
];
pub const INTERNALS: &[Binding] =
    &[("await_order", await_order), ("order_status", order_status), ("withdraw", withdraw)];

fn read_order(call: &Call, class: usize, usual: Option<Via>) -> Result<Order> {
    let keys = ["within", "beyond", "nearest", "to_goal", "via", "ends", "cut", "avoid", "unseen", "timeout"];
    let (given, options) = (call.arg(1, "goal"), call.options(2, &keys)?);
    let goal = if given.is_bot() {
        Goal::Bot(given.bot()?)
    } else if given.is_obstruction() {
        Goal::Obstruction(given.obstruction_id()?)
    } else if given.is_field() {
        Goal::Field(given.flow_field()?.goals)
    } else {
        Goal::Fixed(given.end(class)?)
    };
    let (beyond, within) = band(&options)?;
    let via = options.get("via", |via| via.choice(&Via::NAMES))?.map(|index| Via::ALL[index]);
    let order = Order {
        zone: if matches!(goal, Goal::Fixed(End::Position(_))) { given.located()?.zone } else { None },
        goal,
        within,
        beyond,
        timeout: options.get("timeout", Arg::amount)?,
        to_goal: options.flag("to_goal", true)?,
        nearest: options.flag("nearest", false)?,
        via: via.or(usual).or(given.is_field().then_some(Via::Flow)),
        options: route_options(&options)?,
    };
    match order.via {
        Some(Via::Grid | Via::Flow) => drop(call.grid(class)?),
        Some(Via::Waypoints) => call.session().warn_if_no_graph(class),
        None => {}
    }
    Ok(order)
}

fn class_of(call: &Call, id: BotId) -> usize {
    call.session().world.class_of(id).unwrap_or(0)
}

/// Gives the order's number. Unless it is to be done `again`, one that the bot has just carried out is left at that.
fn command(call: &Call, id: BotId, order: Order, again: bool) -> u64 {
    if !again && call.session().world.bot(id).is_some_and(|bot| bot.has_done(&order)) {
        return 0;
    }
    call.context.loads.borrow_mut().note_order(id);
    call.session().world.command(id, order).unwrap_or_default()
}

fn move_to(call: &Call) -> Result<MultiValue> {
    let id = call.arg(0, "self").bot()?;
    let number = command(call, id, read_order(call, class_of(call, id), None)?, true);
    tasks::block(call, Wait::Order(id, number))
}

fn head_for(call: &Call) -> Result<MultiValue> {
    let id = call.arg(0, "self").bot()?;
    command(call, id, read_order(call, class_of(call, id), None)?, false);
    status(call)
}

fn give_status(call: &Call, (status, reason): (Status, Option<&str>)) -> Result<MultiValue> {
    reason.map_or_else(|| call.give(status.name()), |reason| call.give((status.name(), reason)))
}

fn status(call: &Call) -> Result<MultiValue> {
    call.look_at_bot(|bot| give_status(call, bot.status()))?
}

/// Gives each member's order's number. Nobody is given one unless all can be.
fn order_group(call: &Call, again: bool) -> Result<Vec<u64>> {
    let (ids, mut orders) = (call.arg(0, "group").list(Arg::bot)?, std::collections::BTreeMap::new());
    for class in ids.iter().map(|&id| class_of(call, id)) {
        if let std::collections::btree_map::Entry::Vacant(slot) = orders.entry(class) {
            slot.insert(read_order(call, class, Some(Via::Flow))?);
        }
    }
    Ok(ids.into_iter().map(|id| command(call, id, orders[&class_of(call, id)].clone(), again)).collect())
}

/// A bot's id and an order's number.
fn own_order(call: &Call) -> Result<(BotId, u64)> {
    Ok((BotId(call.arg(0, "id").finite()? as u64), call.arg(1, "order").finite()? as u64))
}

fn await_order(call: &Call) -> Result<MultiValue> {
    let (id, number) = own_order(call)?;
    tasks::block(call, Wait::Order(id, number))
}

fn order_status(call: &Call) -> Result<MultiValue> {
    let (id, number) = own_order(call)?;
    let session = call.session();
    let outcome = session.world.bot(id).map(|bot| bot.outcome_of(number));
    give_status(call, outcome.unwrap_or((Status::Cancelled, Some("it was removed"))))
}

fn withdraw(call: &Call) -> Result<MultiValue> {
    let (id, number) = own_order(call)?;
    call.context.withdraw(id, number);
    call.give(Value::Nil)
}
