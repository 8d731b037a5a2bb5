//! What a game does to a world, whether through the protocol or from Rust.

use std::sync::Arc;

use super::types::{Body, BotId, Intent, NewBot, Obstruction, ObstructionId, Point};
use crate::app::{BadInput, Finding, Question};
use crate::bots::{self, Bot, Goal, Order, Sighting, Via};
use crate::geometry::{Footprint, Frame, Vec2, Vec3, is_usable};
use crate::level;
use crate::lua::Runtime;
use crate::waypoints::End;

/// In seconds.
const LONGEST_STEP: f64 = 10.0;

pub fn inward(frame: Frame, name: &str, point: Point) -> Result<Vec3, BadInput> {
    let wrong = || BadInput(format!("`{name}` must be three finite numbers within ±1e9, but is {point:?}"));
    Some(frame.inward(point)).filter(|&pos| is_usable(pos)).ok_or_else(wrong)
}

pub fn within(name: &str, value: f64, least: f64, most: f64) -> Result<f64, BadInput> {
    let wrong = || BadInput(format!("`{name}` must be from {least} to {most}, but is {value}"));
    (least..=most).contains(&value).then_some(value).ok_or_else(wrong)
}

fn length(name: &str, value: Option<f64>) -> Result<Option<f64>, BadInput> {
    value.map(|value| within(name, value, 0.0, 1e9)).transpose()
}

pub fn frame_of(runtime: &Runtime) -> Frame {
    runtime.session().world.level.frame
}

pub fn route(
    runtime: &Runtime,
    [from, to]: [Point; 2],
    through: Option<Point>,
    via: Option<Via>,
) -> Result<Finding, BadInput> {
    let (frame, navigator) = (frame_of(runtime), &mut runtime.session().world.navigators[0]);
    let ends = [inward(frame, "from", from)?, inward(frame, "to", to)?];
    let through = through.map(|point| inward(frame, "through", point)).transpose()?.map(Into::into);
    Question {
        ends: ends.map(End::Position),
        points: ends.map(Into::into),
        through,
        via: via.unwrap_or(Via::usual(navigator)),
    }
    .ask(navigator)
}

pub fn add_bot(runtime: &Runtime, new: NewBot) -> Result<BotId, BadInput> {
    let (pos, mut session) = (inward(frame_of(runtime), "pos", new.pos)?, runtime.session());
    if let Some(known) = new.name.as_deref().and_then(|name| session.world.bot_named(name)) {
        return Ok(BotId(known.0));
    }
    let class = new.class.map_or(Ok(0), |name| session.class_index(&name))?;
    let (physics, name) = (
        session.world.navigators[class].physics().clone(),
        new.name.unwrap_or_else(|| format!("#{}", session.world.next_bot_id().0)),
    );
    let mut bot = Bot::new(name, physics.clone(), pos).map_err(|why| BadInput(why.of(pos, &physics)))?;
    bot.set_speed(new.speed.map(|speed| within("speed", speed, 0.001, 1e6)).transpose()?);
    (bot.team, bot.radius) = (new.team, length("radius", new.radius)?.unwrap_or(bot.radius));
    let id = session.world.spawn(bot, class, None);
    drop(session);
    runtime.adopt(id, true);
    Ok(BotId(id.0))
}

pub fn known(runtime: &Runtime, BotId(id): BotId) -> Result<bots::BotId, BadInput> {
    runtime
        .session()
        .world
        .bot(bots::BotId(id))
        .map(|_| bots::BotId(id))
        .ok_or_else(|| BadInput(format!("there is no bot {id}")))
}

/// With no goal, it stops.
pub fn head_for(
    runtime: &Runtime,
    bot: BotId,
    goal: Option<Point>,
    via: Option<Via>,
) -> Result<(), BadInput> {
    let (id, goal) =
        (known(runtime, bot)?, goal.map(|goal| inward(frame_of(runtime), "goal", goal)).transpose()?);
    let world = &mut runtime.session().world;
    match goal.map(|pos| Order { via, ..Order::to(Goal::Fixed(End::Position(pos))) }) {
        Some(order) if world.bot(id).is_some_and(|bot| bot.has_done(&order)) => {}
        Some(order) => _ = world.command(id, order),
        None => world.bot_mut(id).into_iter().for_each(|bot| bot.stop("it was told to stop")),
    }
    Ok(())
}

pub fn obstruct(runtime: &Runtime, site: Obstruction) -> Result<ObstructionId, BadInput> {
    let (pos, angle) = (inward(frame_of(runtime), "pos", site.pos)?, within("angle", site.angle, -1e9, 1e9)?);
    let footprint =
        match (length("width", site.width)?, length("depth", site.depth)?, length("radius", site.radius)?) {
            (Some(width), Some(depth), None) => {
                Footprint::rectangle(pos.truncate(), Vec2::new(width, depth), angle.to_radians())
            }
            (None, None, Some(radius)) => Footprint::circle(pos.truncate(), radius),
            _ => {
                return Err(BadInput(
                    "an obstruction needs either a `width` and a `depth`, or a `radius`".into(),
                ));
            }
        };
    let world = &mut runtime.session().world;
    if world.level.obstructions().len() >= level::Obstructions::MOST {
        return Err(BadInput(format!("a level holds at most {} obstructions", level::Obstructions::MOST)));
    }
    let mut own = world.site(footprint, pos.z, length("height", site.height)?);
    own.blocks_sight = site.blocks_sight;
    let id = ObstructionId(own.id.0);
    world.obstruct(Arc::new(own));
    Ok(id)
}

pub fn unobstruct(runtime: &Runtime, ObstructionId(id): ObstructionId) -> bool {
    runtime.session().world.unobstruct(level::ObstructionId(id)).is_some()
}

/// Turns a game's steps, of any length, into the world's fixed ticks.
#[derive(Default)]
pub struct Clock {
    /// Seconds by which the game is ahead.
    owed: f64,
}

impl Clock {
    /// A body whose bot has gone is passed over, since a script may remove one at any time.
    pub fn step(
        &mut self,
        runtime: &Runtime,
        seconds: f64,
        bodies: &[Body],
        mut after_tick: impl FnMut(),
    ) -> Result<Vec<Intent>, BadInput> {
        let frame = frame_of(runtime);
        let sighting = |body: &Body| {
            let velocity = body.velocity.map(|velocity| inward(frame, "velocity", velocity)).transpose()?;
            Ok((
                bots::BotId(body.id.0),
                Sighting { pos: inward(frame, "pos", body.pos)?, velocity, grounded: body.grounded },
            ))
        };
        let sightings = bodies.iter().map(sighting).collect::<Result<Vec<_>, BadInput>>()?;
        self.owed += within("dt", seconds, 0.0, LONGEST_STEP)?;
        sightings.into_iter().for_each(|(id, sighting)| runtime.session().world.take_sighting(id, sighting));
        runtime.session().world.begin_step();

        let tick = runtime.session().world.seconds_in(1);
        let ticks = (self.owed / tick + 1e-6).floor();
        self.owed -= ticks * tick;
        for _ in (0..ticks as u64).take_while(|_| runtime.speed().is_some()) {
            runtime.tick();
            after_tick();
        }
        let world = &mut runtime.session().world;
        let intents = world.end_step(ticks * tick).into_iter().map(|(id, wish, pos)| Intent {
            id: BotId(id.0),
            velocity: frame.outward(wish.velocity.extend(0.0)),
            jump: wish.jump,
            status: world.bot(id).map_or("", |bot| bot.status().0.name()),
            rise: wish.rise,
            pos: pos.map(|pos| frame.outward(pos)),
        });
        Ok(intents.collect())
    }
}
