//! A bot: a body, and the order that it is carrying out.

use super::context::{BotContext, BotView};
use super::crowd::{Agent, Role};
use super::external_body::{BodyState, ExternalBody, ExternalIntent};
use super::flow_plan::FlowPlan;
use super::journey::{Journey, JourneyState};
use super::order::{BotEvent, Order, Status};
use super::route_follower::RouteFollower;
use crate::body::{Body, Intent, Physics, StandError};
use crate::geometry::{Vec2, Vec3};
use crate::level::Obstruction;
use crate::nav::grid::{Path, Square, ZonedPos};
use crate::waypoints::{Route, Router};

/// Keeps a point on the very edge of the field of view in sight.
const COSINE_SLACK: f64 = 1e-9;

#[derive(Clone)]
pub struct Bot {
    pub name: String,
    pub team: Option<String>,
    /// The class's physics, at the bot's own speed.
    pub physics: Physics,
    pub body: Body,
    pub facing: Vec2,
    /// The bot's size to other bots. Walls go by its class.
    pub radius: f64,
    /// Of two bots that push, the heavier moves less.
    pub weight: f32,
    /// Whether moving bots may push this one aside while it stands.
    pub gives_way: bool,
    /// A player's input, which moves the bot while it has no order.
    pub controls: Option<Intent>,
    /// Where the bot was spawned.
    pub home: ZonedPos,
    /// Known once the class's grid has been built.
    pub zone: Option<u32>,
    own_speed: Option<f64>,
    /// Set once a game has said where the body is.
    pub(super) external: Option<ExternalBody>,
    pub(super) status: Status,
    reason: Option<String>,
    /// The latest order, which is under way while the status is `Moving`.
    pub(super) journey: Option<Box<Journey>>,
    orders_given: u64,
    /// The walk off an obstruction's site. This is no order, and leaves the status alone.
    pub(super) way_off_site: Option<Box<RouteFollower>>,
    pub(super) events: Vec<BotEvent>,
}

impl Bot {
    pub fn new(name: String, physics: Physics, pos: Vec3) -> Result<Self, StandError> {
        let body = body_at(&physics, pos)?;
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
            external: None,
            status: Status::Idle,
            reason: None,
            journey: None,
            orders_given: 0,
            way_off_site: None,
            events: Vec::new(),
        })
    }

    /// `None` keeps the class's speed.
    pub fn set_speed(&mut self, speed: Option<f64>) {
        self.own_speed = speed;
        self.physics.class.speed = speed.unwrap_or(self.physics.class.speed);
    }

    pub fn set_weight(&mut self, weight: f64) {
        self.weight = (weight as f32).max(f32::MIN_POSITIVE);
    }

    /// Moves the bot into a level or a class that has changed. A body that still fits carries on as it was, in
    /// the air too. Any other is put on the floor nearby, or sent home; failing that, the bot dies.
    pub fn refit(&mut self, physics: Physics) {
        // A changed level numbers its derived zones anew.
        self.zone = self.zone.filter(|&zone| {
            physics.level.room.as_ref().is_some_and(|room| room.zone_shapes.len() > zone as usize)
        });
        self.physics = physics;
        self.set_speed(self.own_speed);
        let pos = self.body.pos;
        let is_held_up =
            !self.body.is_grounded || self.physics.floor_below(pos, 4.0 * self.physics.hull.skin).is_some();
        if self.physics.has_room_at(pos) && is_held_up {
            self.way_off_site = None;
            if let Some(journey) = &mut self.journey {
                journey.restart_when_safe();
            }
        } else if let Err(error) = self.warp(pos).or_else(|_| self.warp(self.home.pos)) {
            self.kill(format!("the level changed, and {}", error.message(self.home.pos, &self.physics)));
        }
    }

    /// Whether `pos` is in view, at any range. `fov` is the whole horizontal angle round `facing`, in radians.
    pub fn sees(&self, pos: Vec3, fov: Option<f64>) -> bool {
        let towards = (pos - self.body.pos).truncate().normalize_or(self.facing);
        fov.is_none_or(|fov| towards.dot(self.facing) >= (fov / 2.0).cos() - COSINE_SLACK)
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

    /// Whether the bot is on its way somewhere. Others go round a bot that is not.
    pub fn is_going(&self) -> bool {
        self.status == Status::Moving || self.way_off_site.is_some() || self.controls.is_some()
    }

    pub fn zoned_pos(&self) -> ZonedPos {
        ZonedPos { pos: self.body.pos, zone: self.zone }
    }

    pub fn step_aside(&mut self, way: &Path) {
        self.way_off_site = Some(Box::new(RouteFollower::along(way, &self.physics.class)));
    }

    pub fn obstruction_changed(&mut self, changed: &Obstruction, router: Router) {
        if let (Status::Moving, Some(journey)) = (self.status, &mut self.journey) {
            journey.obstruction_changed(changed, router);
        }
    }

    /// The latest order's journey, whether or not it is still under way.
    pub fn journey(&self) -> Option<&Journey> {
        self.journey.as_deref()
    }

    fn active_journey(&self) -> Option<&Journey> {
        if self.status == Status::Moving { self.journey() } else { None }
    }

    /// The route that the bot follows, and how many of its stages are done.
    pub fn route(&self) -> Option<(&Route, usize)> {
        let follower = &self.active_journey()?.plan()?.follower;
        Some((&follower.route, follower.stage))
    }

    pub fn flow_plan(&self) -> Option<&FlowPlan> {
        self.active_journey()?.flow_plan()
    }

    /// How the order with this number stands. Only the latest is remembered.
    pub fn order_status(&self, order: u64) -> (Status, Option<&str>) {
        if order == self.orders_given {
            self.status()
        } else {
            (Status::Cancelled, Some("it was given another order"))
        }
    }

    /// The square that the center of another bot with this radius has to stay out of.
    pub fn blocking_square(&self, radius: f64) -> Square {
        Square { center: self.zoned_pos(), half_side: self.radius + radius }
    }

    /// Whether the bot has arrived by this very order, and has not been moved since.
    pub fn has_arrived_by(&self, order: &Order) -> bool {
        let Some(journey) = self.journey() else { return false };
        let has_plan = journey.plan().is_some() || journey.flow_plan().is_some();
        self.status == Status::Arrived && !order.follows_bot() && journey.order == *order && has_plan
    }

    /// Returns the number that [`BotEvent::Ended`] will carry. Repeating the current order changes nothing.
    pub fn give_order(&mut self, order: Order, context: &BotContext) -> u64 {
        if self.active_journey().is_some_and(|journey| journey.order == order) {
            return self.orders_given;
        }
        self.stop("it was given another order");
        self.orders_given += 1;
        if !self.is_alive() {
            let reason = self.reason.clone();
            self.events.push(BotEvent::Ended { order: self.orders_given, status: Status::Died, reason });
            return self.orders_given;
        }
        self.set_status(Status::Moving, None);
        self.way_off_site = None;
        let group = order.arrival_group(context.router.graph);
        let mut journey = Box::new(Journey::new(order, group, self.body.pos, context.crowd.tick));
        let planned = journey.update_plan(&BotView { group, ..self.view() }, context);
        self.events.append(&mut journey.events);
        self.journey = Some(journey);
        if let Err((status, reason)) = planned {
            self.end_order(status, Some(reason));
        }
        self.orders_given
    }

    pub fn stop(&mut self, reason: &str) {
        self.end_order(Status::Cancelled, Some(reason.into()));
    }

    /// Stops the bot, unless the order with this number is already over.
    pub fn cancel_order(&mut self, order: u64, reason: &str) {
        if order == self.orders_given {
            self.stop(reason);
        }
    }

    /// Puts the bot somewhere else. An order that is under way goes on from there.
    pub fn warp(&mut self, pos: Vec3) -> Result<(), StandError> {
        self.body = body_at(&self.physics, pos)?;
        self.way_off_site = None;
        if let Some(external) = &mut self.external {
            external.is_warped = true;
        }
        if let Some(journey) = &mut self.journey {
            if self.status != Status::Moving {
                journey.group = None;
            }
            journey.restart();
        }
        Ok(())
    }

    /// Throws the bot into the air.
    pub fn launch(&mut self, velocity: Vec3) {
        self.body = Body { velocity, is_grounded: false, ..self.body };
    }

    /// Goes on with the order, now that a script has moved the bot along a leg.
    pub fn resume_after_script(&mut self) {
        if let Some(journey) = &mut self.journey
            && let JourneyState::Scripted { is_script_over, .. } = &mut journey.state
        {
            *is_script_over = true;
        }
    }

    pub fn kill(&mut self, reason: String) {
        if self.is_alive() {
            self.end_order(Status::Died, Some(reason.clone()));
            self.events.push(BotEvent::Died(reason.clone()));
            self.set_status(Status::Died, Some(reason));
        }
    }

    pub fn respawn(&mut self, pos: Vec3) -> Result<(), StandError> {
        self.warp(pos)?;
        self.stop("it was respawned");
        self.set_status(Status::Idle, None);
        Ok(())
    }

    pub fn has_events(&self) -> bool {
        !self.events.is_empty()
    }

    pub fn take_events(&mut self) -> Vec<BotEvent> {
        std::mem::take(&mut self.events)
    }

    /// Puts the body where the game has it, unless the game has yet to hear of a warp.
    pub fn set_body_state(&mut self, state: BodyState) {
        if !self.external.get_or_insert_default().is_warped {
            self.body = state.to_body(&self.physics, self.body.velocity);
        }
    }

    pub fn begin_step(&mut self) {
        if let Some(external) = &mut self.external {
            external.origin = self.body.pos.truncate();
        }
    }

    /// Ends a game's step of `seconds`. Also returns where the game should put the body, if the game does not know.
    pub fn end_step(&mut self, seconds: f64) -> (ExternalIntent, Option<Vec3>) {
        let Body { pos, velocity, .. } = self.body;
        let Some(external) = &mut self.external else {
            return (ExternalIntent { velocity: velocity.truncate(), ..Default::default() }, Some(pos));
        };
        let warped_to = external.is_warped.then_some(pos);
        (external.end_step(pos, seconds, self.physics.class.speed), warped_to)
    }

    /// Finds the zone that the bot stands in, if its class's grid has been built. Where several zones
    /// would do, `preferred` wins, or else the bot's last zone.
    pub fn find_zone(&mut self, router: Router, preferred: Option<u32>) {
        if self.body.is_grounded
            && let Some(grid) = router.nav.built_grid()
        {
            let cell = grid.cell_under(ZonedPos { pos: self.body.pos, zone: preferred.or(self.zone) });
            self.set_zone(cell.map(|cell| cell.zone).or(self.zone));
        }
    }

    pub(super) fn set_zone(&mut self, zone: Option<u32>) {
        if let (Some(from), Some(to)) = (self.zone, zone)
            && from != to
        {
            self.events.push(BotEvent::Zone { from, to });
        }
        self.zone = zone;
        self.physics.hull.zone = zone;
    }

    pub fn to_agent(&self, slot: u32) -> Agent {
        let journey = self.active_journey();
        Agent {
            pos: self.body.pos,
            radius: self.radius,
            heading: journey.map_or(Vec2::ZERO, |journey| journey.heading(self.body.pos)),
            stride: (self.physics.class.speed * self.physics.tick) as f32,
            weight: self.weight,
            height: self.physics.class.height as f32,
            slot,
            zone: self.zone.unwrap_or(0),
            group: self.view().group,
            last_progress_tick: journey.map_or(0, Journey::last_progress_tick),
            role: self.role(),
        }
    }

    pub(super) fn role(&self) -> Role {
        match self.active_journey() {
            _ if !self.is_alive() || !self.body.is_grounded => Role::Absent,
            _ if self.way_off_site.is_some() || self.controls.is_some() => Role::Unpushable,
            Some(journey) if journey.is_committed(&self.view()) => Role::Unpushable,
            Some(_) => Role::Moving,
            None if self.gives_way => Role::Yielding,
            None => Role::Standing,
        }
    }

    pub(super) fn view(&self) -> BotView<'_> {
        let group = match (self.status, &self.journey) {
            (Status::Moving | Status::Arrived, Some(journey)) => journey.group,
            _ => None,
        };
        BotView { physics: &self.physics, body: &self.body, radius: self.radius, zone: self.zone, group }
    }

    fn set_status(&mut self, status: Status, reason: Option<String>) {
        self.status = status;
        self.reason = reason;
    }

    pub(super) fn end_order(&mut self, status: Status, reason: Option<String>) {
        if self.status == Status::Moving {
            // A flow field uses no physics, so its velocity might carry the body off a ledge.
            if self.flow_plan().is_some() {
                self.body.velocity = Vec3::ZERO;
            }
            self.events.push(BotEvent::Ended { order: self.orders_given, status, reason: reason.clone() });
            self.set_status(status, reason);
        }
    }
}

/// A body on the floor under `pos`, or in the air if there is no safe floor.
fn body_at(physics: &Physics, pos: Vec3) -> Result<Body, StandError> {
    match physics.snap_to_floor(pos) {
        Err(StandError::Obstructed) => Err(StandError::Obstructed),
        Ok(feet) => Ok(Body::standing(feet)),
        Err(_) => Ok(Body { is_grounded: false, ..Body::standing(physics.nearest_fit(pos)?) }),
    }
}
