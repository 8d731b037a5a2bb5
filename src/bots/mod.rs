//! A bot: a body, and the order that it is carrying out.

mod journey;

pub use journey::{Goal, Order};

use crate::body::{Body, Intent, NoFooting, Physics};
use crate::geometry::{Vec2, Vec3};
use crate::waypoints::{Navigator, Route};
use journey::{Journey, Turn};

/// Never given to a second bot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BotId(pub u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Idle,
    Moving,
    Arrived,
    NoRoute,
    Stuck,
    Died,
    Cancelled,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Idle => "idle",
            Self::Moving => "moving",
            Self::Arrived => "arrived",
            Self::NoRoute => "no_route",
            Self::Stuck => "stuck",
            Self::Died => "died",
            Self::Cancelled => "cancelled",
        }
    }
}

/// Something that a bot has to tell.
#[derive(Clone, Debug, PartialEq)]
pub enum News {
    /// The order with this number is over.
    Ended {
        order: u64,
        status: Status,
        reason: Option<String>,
    },
    Died(String),
    /// Its route has an end at this spot, from which no waypoint can be seen and walked to.
    UnseenEnd(Vec3),
}

#[derive(Clone)]
pub struct Bot {
    pub name: String,
    pub team: Option<String>,
    /// Its class's physics, at its own speed.
    pub physics: Physics,
    pub body: Body,
    pub facing: Vec2,
    /// Its size to other bots. Walls go by its class.
    pub radius: f64,
    /// Where it was spawned.
    pub home: Vec3,
    own_speed: Option<f64>,
    status: Status,
    reason: Option<String>,
    /// The latest order, which is under way while the status is `Moving`.
    journey: Option<Journey>,
    orders_given: u64,
    news: Vec<News>,
}

impl Bot {
    pub fn new(name: String, physics: Physics, pos: Vec3) -> Result<Self, NoFooting> {
        let body = placed(&physics, pos)?;
        Ok(Self {
            name,
            team: None,
            radius: physics.class.width / 2.0,
            physics,
            body,
            facing: Vec2::X,
            home: pos,
            own_speed: None,
            status: Status::Idle,
            reason: None,
            journey: None,
            orders_given: 0,
            news: Vec::new(),
        })
    }

    /// `None` keeps its class's.
    pub fn set_speed(&mut self, speed: Option<f64>) {
        self.own_speed = speed;
        self.physics.class.speed = speed.unwrap_or(self.physics.class.speed);
    }

    /// Moves it into a level or a class that has changed. If it no longer fits, it goes home; failing that, it dies.
    pub fn refit(&mut self, physics: Physics) {
        self.physics = physics;
        self.set_speed(self.own_speed);
        if let Err(why) = self.warp(self.body.pos).or_else(|_| self.warp(self.home)) {
            self.kill(format!("the level changed, and {}", why.of(self.home, &self.physics)));
        }
    }

    /// At any range. `fov` is the whole angle, in radians and seen from above, round the way that it faces.
    pub fn sees(&self, pos: Vec3, fov: Option<f64>) -> bool {
        let towards = (pos - self.body.pos).truncate().normalize_or(self.facing);
        fov.is_none_or(|fov| towards.dot(self.facing) >= (fov / 2.0).cos() - 1e-9)
            && self.physics.sees(self.body.pos, pos)
    }

    /// A bot with no team is everyone's enemy.
    pub fn is_enemy_of(&self, other: &Self) -> bool {
        self.team.is_none() || self.team != other.team
    }

    pub fn status(&self) -> (Status, Option<&str>) {
        (self.status, self.reason.as_deref())
    }

    pub fn is_alive(&self) -> bool {
        self.status != Status::Died
    }

    /// Whether another tick would change anything.
    pub fn is_active(&self) -> bool {
        self.is_alive()
            && (self.status == Status::Moving || !self.body.grounded || self.body.velocity != Vec3::ZERO)
    }

    pub fn last_order(&self) -> Option<&Order> {
        self.journey.as_ref().map(|journey| &journey.order)
    }

    /// The route that it follows, and how many of its stages are behind it.
    pub fn route(&self) -> Option<(&Route, usize)> {
        self.journey.as_ref().filter(|_| self.status == Status::Moving)?.route()
    }

    /// Whether it has arrived by this very order, and has not been moved since.
    pub fn has_done(&self, order: &Order) -> bool {
        let is_done = |journey: &Journey| journey.order == *order && journey.route().is_some();
        self.status == Status::Arrived
            && matches!(order.goal, Goal::Fixed(_))
            && self.journey.as_ref().is_some_and(is_done)
    }

    /// Gives the number under which the order's end will be told. `target` is where a goal that
    /// is a bot stands. An order that is already under way goes on undisturbed.
    pub fn command(&mut self, order: Order, navigator: &mut Navigator, target: Option<Target>) -> u64 {
        if self.status == Status::Moving && self.last_order() == Some(&order) {
            return self.orders_given;
        }
        self.stop("it was given another order");
        self.orders_given += 1;
        if !self.is_alive() {
            self.news.push(News::Ended {
                order: self.orders_given,
                status: Status::Died,
                reason: self.reason.clone(),
            });
            return self.orders_given;
        }
        (self.status, self.reason) = (Status::Moving, None);
        let mut journey = Journey::new(order);
        let planned = journey.keep_planned(&self.physics, &self.body, navigator, target, &mut self.news);
        self.journey = Some(journey);
        if let Err((status, reason)) = planned {
            self.end_order(status, Some(reason));
        }
        self.orders_given
    }

    pub fn stop(&mut self, reason: &str) {
        self.end_order(Status::Cancelled, Some(reason.into()));
    }

    /// Stops it, unless the order with this number is already over.
    pub fn withdraw(&mut self, order: u64, reason: &str) {
        if order == self.orders_given {
            self.stop(reason);
        }
    }

    /// Puts it somewhere else. An order that is under way goes on from there.
    pub fn warp(&mut self, pos: Vec3) -> Result<(), NoFooting> {
        self.body = placed(&self.physics, pos)?;
        if let Some(journey) = &mut self.journey {
            journey.start_afresh();
        }
        Ok(())
    }

    pub fn kill(&mut self, reason: String) {
        if self.is_alive() {
            self.end_order(Status::Died, Some(reason.clone()));
            self.news.push(News::Died(reason.clone()));
            (self.status, self.reason) = (Status::Died, Some(reason));
        }
    }

    pub fn respawn(&mut self, pos: Vec3) -> Result<(), NoFooting> {
        self.warp(pos)?;
        self.stop("it was respawned");
        (self.status, self.reason) = (Status::Idle, None);
        Ok(())
    }

    pub fn tick(&mut self, navigator: &mut Navigator, target: Option<Target>) {
        if !self.is_active() {
            return;
        }
        let intent = self.think(navigator, target);
        self.physics.step(&mut self.body, intent);
        if self.status == Status::Moving {
            self.facing = self.body.velocity.truncate().normalize_or(self.facing);
        }
        if self.physics.is_dead(self.body.pos) {
            let how = if self.physics.is_lost(self.body.pos) {
                "fell out of the level"
            } else {
                "touched something harmful"
            };
            self.kill(format!("it {how} at {}", self.physics.level.frame.show(self.body.pos)));
        }
    }

    /// What it is doing and why, in words.
    pub fn explain(&self, navigator: &mut Navigator) -> String {
        let place = self.physics.level.frame.show(self.body.pos);
        let reason = self.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
        let state = format!("{} is at {place}. Its status is {}{reason}.", self.name, self.status.name());
        match self
            .journey
            .as_ref()
            .filter(|_| matches!(self.status, Status::Moving | Status::NoRoute | Status::Stuck))
        {
            Some(journey) => format!("{state}\n{}", journey.explain(&self.body, navigator)).trim_end().into(),
            None => state,
        }
    }

    pub fn has_news(&self) -> bool {
        !self.news.is_empty()
    }

    pub fn take_news(&mut self) -> Vec<News> {
        std::mem::take(&mut self.news)
    }

    fn think(&mut self, navigator: &mut Navigator, target: Option<Target>) -> Intent {
        if let Some(journey) = self.journey.as_mut().filter(|_| self.status == Status::Moving) {
            match journey.advance(&self.physics, &self.body, navigator, target, &mut self.news) {
                Ok(Turn::Go(intent)) => return intent,
                Ok(Turn::Wait) => {}
                Ok(Turn::Arrive) => self.end_order(Status::Arrived, None),
                Err((status, reason)) => self.end_order(status, Some(reason)),
            }
        }
        if self.body.grounded && self.body.velocity.length() * self.physics.tick < self.physics.hull.skin {
            self.body.velocity = Vec3::ZERO;
        }
        self.physics.intent_for(&self.body, Vec2::ZERO, false)
    }

    fn end_order(&mut self, status: Status, reason: Option<String>) {
        if self.status == Status::Moving {
            self.news.push(News::Ended { order: self.orders_given, status, reason: reason.clone() });
            (self.status, self.reason) = (status, reason);
        }
    }
}

/// Where a bot that is being followed stands, and its radius added to the follower's.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub pos: Vec3,
    pub contact: f64,
}

/// A body on the floor under `pos`; or, where there is no safe floor, about to find that out.
fn placed(physics: &Physics, pos: Vec3) -> Result<Body, NoFooting> {
    let falling = |pos| Body { grounded: false, ..Body::standing(pos) };
    physics.stand(pos).map(Body::standing).or_else(|_| physics.room_near(pos).map(falling))
}
