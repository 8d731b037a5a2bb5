//! Adding bots, and telling them where to go.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::Deserialize;

use super::checks::{self, Point};
use super::formations;
use super::options::{OrderOptions, check_goes_by_waypoints};
use super::target::{Target, locate};
use crate::app::error::Error;
use crate::app::session::Session;
use crate::bots::{AlongKind, Bot, BotId, Formation, Goal, Order, Via};
use crate::nav::grid::ZonedPos;
use crate::world::{BotChange, World};

/// A bot to be added.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct NewBot {
    /// The position of its feet.
    pub pos: Point,
    /// A name that is in use gives that bot as it stands.
    pub name: Option<String>,
    /// Bots of one team are no enemies.
    pub team: Option<String>,
    /// Default: the world's own class.
    pub class: Option<String>,
    /// Default: its class's speed.
    pub speed: Option<f64>,
    /// Its size to other bots. Default: half its class's width.
    pub radius: Option<f64>,
    /// Of two bots that push, the heavier gives less. Default: 1.
    pub weight: Option<f64>,
    /// While it stands: true if moving bots may push it aside, and false if it stands firm. By default they go round
    /// it, and it makes way for one that cannot.
    pub gives_way: Option<bool>,
}

impl NewBot {
    /// A bot with only a position.
    pub fn at(pos: Point) -> Self {
        Self {
            pos,
            name: None,
            team: None,
            class: None,
            speed: None,
            radius: None,
            weight: None,
            gives_way: None,
        }
    }
}

pub struct SpawnOutcome {
    pub id: BotId,
    /// False if a bot had that name already.
    pub is_new: bool,
}

/// Who is given an order. A group goes by a flow field, unless the options say otherwise.
pub enum Ordered {
    One(BotId),
    Group(Vec<BotId>),
}

impl Ordered {
    pub fn ids(&self) -> &[BotId] {
        match self {
            Self::One(id) => std::slice::from_ref(id),
            Self::Group(ids) => ids,
        }
    }
}

pub struct OrderRequest<'a> {
    pub bots: &'a Ordered,
    pub goal: Goal,
    pub options: OrderOptions,
    pub if_arrived: IfArrived,
    pub formation: Option<Formation>,
    /// The bot that the caller is taking over a link, if it is.
    pub traveller: Option<BotId>,
}

/// What a bot does that has just arrived by the very order that it is given.
#[derive(PartialEq)]
pub enum IfArrived {
    Stay,
    SetOutAgain,
}

/// `zone` is the room's zone that the position is in, where its height leaves that open.
pub fn spawn(session: &mut Session, new: NewBot, zone: Option<u32>) -> Result<SpawnOutcome, Error> {
    let pos = checks::position("pos", new.pos, session.world.level.frame)?;
    checks::positive("speed", new.speed)?;
    checks::positive("weight", new.weight)?;
    checks::length("radius", new.radius)?;
    if let Some(id) = new.name.as_deref().and_then(|name| session.world.bot_named(name)) {
        return Ok(SpawnOutcome { id, is_new: false });
    }
    let class = session.class_for(new.class.as_deref(), None)?;
    let world = &mut session.world;
    let nav = &world.classes[class].nav;
    if world.level.has_drawn_zones() {
        // The grid tells which zone a bot is in.
        nav.grid()?;
    }
    let name = new.name.unwrap_or_else(|| format!("#{}", world.next_bot_id().0));
    let mut bot = Bot::new(name, nav.physics().clone(), pos)
        .map_err(|error| Error::NoRoom(error.message(pos, nav.physics())))?;
    bot.set_speed(new.speed);
    bot.set_weight(new.weight.unwrap_or(1.0));
    bot.team = new.team;
    bot.radius = new.radius.unwrap_or(bot.radius);
    bot.gives_way = new.gives_way;
    Ok(SpawnOutcome { id: world.spawn(bot, class, zone), is_new: true })
}

/// Gives each bot's order number, or `None` for a bot that was left alone. No bot is given an order unless all can be.
pub fn order(session: &mut Session, request: OrderRequest) -> Result<Vec<Option<u64>>, Error> {
    let OrderRequest { bots, goal, options, if_arrived, formation, traveller } = request;
    checks::distance_band(options.beyond, options.within)?;
    checks::non_negative("timeout", options.timeout)?;
    let classes = bots.ids().iter().map(|&id| session.class_for(None, Some(id)));
    let classes: BTreeSet<_> = classes.collect::<Result<_, _>>()?;
    let shared = options.for_route();
    let needing_waypoints =
        shared.needing_waypoints().or((options.to_goal == Some(false)).then_some("to_goal"));
    check_goes_by_waypoints(options.via, needing_waypoints)?;
    let along =
        options.along.iter().map(|&point| checks::position("along", point, session.world.level.frame));
    let default_via = match (&goal, bots) {
        _ if needing_waypoints.is_some() => None,
        (Goal::Field(_), _) => Some(Via::Flow),
        _ if formation.is_some() => None,
        (_, Ordered::Group(_)) => {
            let suits_fields = |&class: &usize| session.world.classes[class].nav.suits_fields();
            Some(if classes.iter().all(suits_fields) { Via::Flow } else { Via::Navmesh })
        }
        (_, Ordered::One(_)) => None,
    };
    let order = Order {
        goal,
        within: options.within,
        beyond: options.beyond,
        timeout: options.timeout,
        to_goal: options.to_goal.unwrap_or(true),
        nearest: options.nearest,
        via: options.via.or(default_via),
        routing: shared.for_router(&session.world)?,
        along: along.collect::<Result<_, _>>()?,
        team: options.team,
        along_kind: if options.is_tour { AlongKind::Tour } else { AlongKind::Route },
    };
    for class in classes {
        // An obstruction that has gone ends the order with a status, as it does when it goes later.
        if !matches!(order.goal, Goal::Obstruction(_)) {
            locate(&session.world, class, &order.goal)?;
        }
        shared.warn_of_idle(session, class);
        match order.via {
            None if needing_waypoints.is_some() => session.warn_if_no_graph(class),
            Some(Via::Waypoints) => session.warn_if_no_graph(class),
            Some(Via::Grid | Via::Flow) if session.world.classes[class].nav.is_one_window() => {
                session.world.classes[class].nav.grid()?;
            }
            Some(Via::Navmesh) => checks::navmesh(&session.world.classes[class].nav)?,
            _ => {}
        }
    }
    let world = &mut session.world;
    if let Some(formation) = formation
        && let Some(numbers) =
            formations::march(world, bots.ids(), &order, formation, if_arrived == IfArrived::Stay)?
    {
        return Ok(numbers);
    }
    // The group shares one order.
    let order = Arc::new(order);
    let give_order = |&id: &BotId| {
        let is_done = if_arrived == IfArrived::Stay && world.bot(id)?.has_arrived_by(&order);
        if is_done {
            None
        } else if traveller == Some(id) {
            world.give_inner_order(id, order.clone())
        } else {
            world.give_order(id, order.clone())
        }
    };
    Ok(bots.ids().iter().map(give_order).collect())
}

/// As [`order`], for a goal as a caller names it. A game may call this each frame with the same goal.
pub fn head_for(
    session: &mut Session,
    bots: Ordered,
    goal: &Target,
    options: OrderOptions,
) -> Result<(), Error> {
    let class = session.class_for(None, bots.ids().first().copied())?;
    let goal = goal.resolve("goal", &session.world.classes[class])?;
    for &id in bots.ids() {
        // The scripts are asked again once the bot has a plan with one of their links.
        if session.world.bot(id).is_some_and(|bot| {
            bot.has_barred_kinds() && bot.active_journey().is_none_or(|it| it.order.goal != goal)
        }) {
            session.world.set_barred_kinds(id, Vec::new());
        }
    }
    order(
        session,
        OrderRequest {
            bots: &bots,
            goal,
            options,
            if_arrived: IfArrived::Stay,
            formation: None,
            traveller: None,
        },
    )
    .map(drop)
}

pub enum Relocation {
    Warp,
    Respawn,
}

/// Puts a bot somewhere else.
pub fn relocate(
    world: &mut World,
    id: BotId,
    ZonedPos { pos, zone }: ZonedPos,
    how: Relocation,
) -> Result<(), Error> {
    let bot = world.bot_mut(id).ok_or(Error::UnknownBot(id))?;
    let outcome = match how {
        Relocation::Warp => bot.warp(pos).map(|()| BotChange::Warped),
        Relocation::Respawn => bot.respawn(pos).map(|()| BotChange::Respawned),
    };
    let outcome = outcome.map_err(|error| Error::NoRoom(error.message(pos, &bot.physics)));
    world.update_zone(id, if outcome.is_ok() { zone } else { None });
    outcome.map(|change| world.note_change(id, change))
}

/// No bot is stopped unless all exist.
pub fn stop(session: &mut Session, bots: &[BotId]) -> Result<(), Error> {
    for &id in bots {
        check_exists(session, id)?;
    }
    for &id in bots {
        if let Some(bot) = session.world.bot_mut(id) {
            bot.end_traversal();
            bot.stop("it was told to stop");
        }
    }
    Ok(())
}

pub fn check_exists(session: &Session, id: BotId) -> Result<(), Error> {
    session.world.bot(id).map(drop).ok_or(Error::UnknownBot(id))
}
