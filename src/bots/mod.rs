//! A bot: a body, and the order that it is carrying out.

mod course;
pub mod crowd;
mod detour;
mod jostling;
mod journey;
mod loan;
mod marching;
mod order;
mod plan;
mod presence;
mod status;
mod step;
mod surroundings;
mod turn;

pub use journey::Journey;
pub use loan::{BodyState, ExternalIntent};
pub use order::{Goal, Order, Via};
pub use status::{BotEvent, Status};
pub use surroundings::{Surroundings, Target};

use crate::body::{Body, Intent, Physics, StandError};
use crate::geometry::{Vec2, Vec3};
use crate::level::Obstruction;
use crate::nav::grid::{Path, Square, ZonedPos};
use crate::waypoints::{Route, Router};
use course::Course;
use surroundings::Walker;

/// Names a bot, and is never given to another. In Lua it is `bot.id`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BotId(pub u64);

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
    /// Of two that push, the heavier gives less.
    pub weight: f32,
    /// Whether moving bots may push it aside while it stands.
    pub gives_way: bool,
    /// What a person asks of its body, while it has no order.
    pub controls: Option<Intent>,
    /// Where it was spawned.
    pub home: ZonedPos,
    /// Known once its class's grid has been built.
    pub zone: Option<u32>,
    own_speed: Option<f64>,
    /// Set once a game has said where its body is.
    loan: Option<loan::ExternalBody>,
    status: Status,
    reason: Option<String>,
    /// The latest order, which is under way while the status is `Moving`.
    journey: Option<Box<Journey>>,
    orders_given: u64,
    /// Its way off a building's site. This is no order, and leaves its status alone.
    aside: Option<Box<Course>>,
    news: Vec<BotEvent>,
}

impl Bot {
    pub fn new(name: String, physics: Physics, pos: Vec3) -> Result<Self, StandError> {
        let body = placed(&physics, pos)?;
        Ok(Self {
            name,
            team: None,
            radius: physics.class.width / 2.0,
            weight: 1.0,
            gives_way: false,
            controls: None,
            physics,
            body,
            facing: Vec2::X,
            home: pos.into(),
            zone: None,
            own_speed: None,
            loan: None,
            status: Status::Idle,
            reason: None,
            journey: None,
            orders_given: 0,
            aside: None,
            news: Vec::new(),
        })
    }

    /// `None` keeps its class's.
    pub fn set_speed(&mut self, speed: Option<f64>) {
        self.own_speed = speed;
        self.physics.class.speed = speed.unwrap_or(self.physics.class.speed);
    }

    pub fn set_weight(&mut self, weight: f64) {
        self.weight = (weight as f32).max(f32::MIN_POSITIVE);
    }

    /// Moves it into a level or a class that has changed. A body that still fits carries on as it was,
    /// in the air too. Any other is put on the floor nearby, or sent home; failing that, it dies.
    pub fn refit(&mut self, physics: Physics) {
        // A changed level numbers its derived zones anew.
        self.zone = self.zone.filter(|&zone| {
            physics.level.room.as_ref().is_some_and(|room| room.zone_shapes.len() > zone as usize)
        });
        self.physics = physics;
        self.set_speed(self.own_speed);
        let Body { pos, is_grounded: grounded, .. } = self.body;
        let is_held_up = !grounded || self.physics.floor_below(pos, 4.0 * self.physics.hull.skin).is_some();
        if self.physics.has_room_at(pos) && is_held_up {
            self.aside = None;
            if let Some(journey) = &mut self.journey {
                journey.plan_again();
            }
        } else if let Err(why) = self.warp(pos).or_else(|_| self.warp(self.home.pos)) {
            self.kill(format!("the level changed, and {}", why.message(self.home.pos, &self.physics)));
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
        self.is_alive() && (self.is_going() || !self.body.is_grounded || self.body.velocity != Vec3::ZERO)
    }

    /// Whether it is on its way somewhere. Others go round one that is not.
    pub fn is_going(&self) -> bool {
        self.status == Status::Moving || self.aside.is_some() || self.controls.is_some()
    }

    pub fn zoned_pos(&self) -> ZonedPos {
        ZonedPos { pos: self.body.pos, zone: self.zone }
    }

    pub fn step_aside(&mut self, way: &Path) {
        self.aside = Some(Box::new(plan::course_along(way, &self.physics.class)));
    }

    /// Takes note of an obstruction that has come or gone.
    pub fn notice(&mut self, changed: &Obstruction, router: Router) {
        if let Some(journey) = self.journey.as_mut().filter(|_| self.status == Status::Moving) {
            journey.notice(changed, router);
        }
    }

    pub fn last_order(&self) -> Option<&Order> {
        self.journey.as_ref().map(|journey| &journey.order)
    }

    /// The route that it follows, and how many of its stages are behind it.
    pub fn route(&self) -> Option<(&Route, usize)> {
        self.journey.as_ref().filter(|_| self.status == Status::Moving)?.route()
    }

    /// How the order with this number stands. Only the latest is remembered.
    pub fn outcome_of(&self, order: u64) -> (Status, Option<&str>) {
        if order == self.orders_given {
            self.status()
        } else {
            (Status::Cancelled, Some("it was given another order"))
        }
    }

    /// Its size to another bot with this radius.
    pub fn square(&self, radius: f64) -> Square {
        Square { center: self.zoned_pos(), half_side: self.radius + radius }
    }

    /// Whether it has arrived by this very order, and has not been moved since.
    pub fn has_arrived_by(&self, order: &Order) -> bool {
        let is_done = |journey: &Journey| journey.order == *order && journey.has_way();
        self.status == Status::Arrived
            && !matches!(order.goal, Goal::Bot(_))
            && self.journey.as_deref().is_some_and(is_done)
    }

    /// Gives the number under which the order's end will be told. An order that is already under way
    /// goes on undisturbed.
    pub fn give_order(&mut self, order: Order, around: &Surroundings) -> u64 {
        if self.status == Status::Moving && self.last_order() == Some(&order) {
            return self.orders_given;
        }
        self.stop("it was given another order");
        self.orders_given += 1;
        if !self.is_alive() {
            self.news.push(BotEvent::Ended {
                order: self.orders_given,
                status: Status::Died,
                reason: self.reason.clone(),
            });
            return self.orders_given;
        }
        (self.status, self.reason, self.aside) = (Status::Moving, None, None);
        let (gathering, mut news) = (order.gathering(around.router.graph), Vec::new());
        let mut journey = Box::new(Journey::new(order, gathering, around.crowd.tick));
        let planned = journey.keep_planned(&Walker { gathering, ..self.walker() }, around, &mut news);
        self.news.extend(news);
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
    pub fn cancel_order(&mut self, order: u64, reason: &str) {
        if order == self.orders_given {
            self.stop(reason);
        }
    }

    /// Puts it somewhere else. An order that is under way goes on from there.
    pub fn warp(&mut self, pos: Vec3) -> Result<(), StandError> {
        (self.body, self.aside) = (placed(&self.physics, pos)?, None);
        self.loan.iter_mut().for_each(|loan| loan.is_warped = true);
        if let Some(journey) = &mut self.journey {
            journey.gathering.take_if(|_| self.status != Status::Moving);
            journey.start_afresh();
        }
        Ok(())
    }

    /// Throws it into the air.
    pub fn launch(&mut self, velocity: Vec3) {
        self.body = Body { velocity, is_grounded: false, ..self.body };
    }

    /// Has it go on with its order, now that a script has travelled a leg for it.
    pub fn resume_after_script(&mut self) {
        self.journey.iter_mut().for_each(|journey| journey.take_over_from_script());
    }

    pub fn kill(&mut self, reason: String) {
        if self.is_alive() {
            self.end_order(Status::Died, Some(reason.clone()));
            self.news.push(BotEvent::Died(reason.clone()));
            (self.status, self.reason) = (Status::Died, Some(reason));
        }
    }

    pub fn respawn(&mut self, pos: Vec3) -> Result<(), StandError> {
        self.warp(pos)?;
        self.stop("it was respawned");
        (self.status, self.reason) = (Status::Idle, None);
        Ok(())
    }

    /// The latest order, whether or not it is still under way.
    pub fn journey(&self) -> Option<&Journey> {
        self.journey.as_deref()
    }

    pub fn has_news(&self) -> bool {
        !self.news.is_empty()
    }

    pub fn take_news(&mut self) -> Vec<BotEvent> {
        std::mem::take(&mut self.news)
    }

    fn walker(&self) -> Walker<'_> {
        Walker {
            physics: &self.physics,
            body: &self.body,
            radius: self.radius,
            zone: self.zone,
            gathering: self.gathering(),
        }
    }

    fn end_order(&mut self, status: Status, reason: Option<String>) {
        if self.status == Status::Moving {
            // With no physics behind it, a march might coast off a ledge.
            self.body.velocity = if self.marching().is_some() { Vec3::ZERO } else { self.body.velocity };
            self.news.push(BotEvent::Ended { order: self.orders_given, status, reason: reason.clone() });
            (self.status, self.reason) = (status, reason);
        }
    }
}

/// A body on the floor under `pos`; or, where there is no safe floor, about to find that out.
fn placed(physics: &Physics, pos: Vec3) -> Result<Body, StandError> {
    let falling = |pos| Body { is_grounded: false, ..Body::standing(pos) };
    match physics.snap_to_floor(pos) {
        Err(StandError::Obstructed) => Err(StandError::Obstructed),
        stood => stood.map(Body::standing).or_else(|_| physics.nearest_fit(pos).map(falling)),
    }
}
