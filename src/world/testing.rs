//! A small world with one bot and a goal, for the unit tests.

use std::sync::Arc;

use super::world::World;
use crate::bots::{Bot, BotEvent, BotId, Goal, Order, Status, Via};
use crate::geometry::{Footprint, Vec2, Vec3};
use crate::level::{Level, ObstructionId};
use crate::testing::{at, class_nav, drawn, floor, mesh};

/// The id of the bot that a [`Scenario`] starts with.
pub const BOT: BotId = BotId(1);

/// A short way along the top, and a long one round the bottom.
pub const LOOP: &[&str] = &["S.........G", ".@@@@@@@@@.", ".@@@@@@@@@.", "..........."];

pub struct Scenario {
    pub world: World,
    pub goal: Vec3,
    pub events: Vec<(BotId, BotEvent)>,
}

impl Scenario {
    pub fn new(level: Level, start: Vec3, goal: Vec3) -> Self {
        let mut scenario = Self { world: World::new(class_nav(level), 1), goal, events: Vec::new() };
        scenario.spawn(start);
        scenario
    }

    /// A grid map, with the bot at `S` and the goal at `G`.
    pub fn drawn(rows: &[&str]) -> Self {
        let find = |letter| {
            let (x, y) = rows.iter().zip(0..).find_map(|(row, y)| Some((row.find(letter)?, y))).unwrap();
            at(x as f64 + 0.5, f64::from(y) + 0.5, 0.0)
        };
        Self::new(drawn(rows), find('S'), find('G'))
    }

    /// A human on a bare floor, 10 m along x from the goal.
    pub fn open_floor() -> Self {
        Self::new(mesh(&[floor()]), at(5.0, 10.0, 0.0), at(15.0, 10.0, 0.0))
    }

    pub fn spawn(&mut self, pos: Vec3) -> BotId {
        let name = format!("#{}", self.world.next_bot_id().0);
        self.world.spawn(Bot::new(name, self.world.classes[0].physics().clone(), pos).unwrap(), 0, None)
    }

    pub fn bot(&mut self, id: BotId) -> &mut Bot {
        self.world.bot_mut(id).unwrap()
    }

    pub fn pos(&self, id: BotId) -> Vec3 {
        self.world.bot(id).unwrap().body.pos
    }

    /// How far [`BOT`] is from the goal.
    pub fn distance_left(&self) -> f64 {
        self.pos(BOT).distance(self.goal)
    }

    pub fn order(&self, via: Via) -> Order {
        Order { via: Some(via), ..Order::to(Goal::Position(self.goal.into())) }
    }

    /// Sends [`BOT`] to the goal, and returns the order's number.
    pub fn go(&mut self, via: Via) -> u64 {
        self.world.give_order(BOT, self.order(via)).unwrap()
    }

    /// Puts up a square obstruction.
    pub fn obstruct(&mut self, x: f64, y: f64, side: f64) -> ObstructionId {
        let footprint = Footprint::rectangle(Vec2::new(x, y), Vec2::splat(side), 0.0);
        let obstruction = Arc::new(self.world.new_obstruction(footprint, 0.0, None));
        self.world.obstruct(obstruction.clone());
        obstruction.id
    }

    pub fn run(&mut self, seconds: f64) {
        for _ in 0..self.world.ticks_in(seconds) {
            self.events.extend(self.world.tick());
        }
    }

    /// Runs until [`BOT`]'s order ends, and returns its status and reason as "status: reason".
    pub fn finish(&mut self) -> String {
        while self.world.bot(BOT).unwrap().status() == Status::Moving {
            assert!(self.world.time() < 100.0, "the bot is still moving, at {}", self.pos(BOT));
            self.events.extend(self.world.tick());
        }
        match (self.world.bot(BOT).unwrap().status(), self.world.reason_of(BOT)) {
            (status, Some(reason)) => format!("{}: {reason}", status.name()),
            (status, None) => status.name().into(),
        }
    }

    /// The bot, the number and the status of each order that has been reported to have ended.
    pub fn ended(&self) -> Vec<(BotId, u64, Status)> {
        let ended = |(id, event): &(BotId, BotEvent)| match *event {
            BotEvent::Ended { order, status, .. } => Some((*id, order, status)),
            _ => None,
        };
        self.events.iter().filter_map(ended).collect()
    }
}
