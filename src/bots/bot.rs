//! A bot: a body, and the order that it is carrying out.

use std::sync::Arc;

use super::context::BotView;
use super::crowd::{Agent, Avoidance, Claim, Role, Turn};
use super::errand::Errand;
use super::external_body::{BodyState, ExternalBody, ExternalIntent};
use super::flow_plan::FlowPlan;
use super::gait::Gait;
use super::ground::Ground;
use super::journey::{Ending, Journey, JourneyState};
use super::order::{BotEvent, Order, Status};
use super::plan::{FixtureChange, Plan};
use super::reason::{PlanCause, Reason};
use super::route_follower::RouteFollower;
use super::traversal::{Glide, Traversal};
use super::way_out::{way_to_open_ground, ways_out};
use crate::body::{Body, Exposure, Intent, Move, Physics, StandError};
use crate::geometry::{Vec2, Vec3};
use crate::level::{FixtureId, LayerId, Obstruction};
use crate::nav::grid::{Square, ZonedPos};
use crate::nav::mesh::MeshPoint;
use crate::waypoints::{Graph, Route, Router};

/// The fields keep their order, so that those which each tick reads lie together in memory.
#[derive(Clone)]
#[repr(C)]
pub struct Bot {
    /// The ticks for which the body may go on at its velocity, with no steering.
    pub(super) coasting_ticks: u8,
    pub body: Body,
    pub facing: Vec2,
    /// Known while anyone has a use for zones.
    pub zone: Option<u32>,
    pub(super) status: Status,
    /// How far the bot goes in a tick.
    pub(super) stride: f32,
    pub(super) traversal: Option<Box<Traversal>>,
    pub(super) glide: Option<Box<Glide>>,
    /// What the bot does for moving bots while it stands. True: they may push it aside. False: it stands firm. `None`:
    /// they go round it, and it makes way for one that cannot.
    pub gives_way: Option<bool>,
    /// Set once a game has said where the body is.
    pub(super) external: Option<Box<ExternalBody>>,
    pub(super) events: Vec<BotEvent>,
    pub(super) avoidance: Avoidance,
    /// The latest order, which is under way while the status is `Moving`.
    pub(super) journey: Option<Journey>,
    pub(super) errand: Option<Errand>,
    /// The mover that the bot pressed, shot or called in its last tick.
    pub(super) used_fixture: Option<FixtureId>,
    /// Where the body was last found on the navmesh.
    pub(super) mesh_point: Option<MeshPoint>,
    /// A player's input, which moves the bot while it has no order.
    pub controls: Option<Intent>,
    /// The class's physics, at the bot's own speed.
    pub physics: Box<Physics>,
    /// The bot's size to other bots. Walls go by its class.
    pub radius: f64,
    /// Of two bots that push, the heavier moves less.
    pub weight: f32,
    pub name: String,
    pub team: Option<String>,
    /// Where the bot was spawned.
    pub home: ZonedPos,
    pub(super) exposure: Exposure,
    pub gait: Gait,
    /// The kinds of link that their scripts do not allow the bot.
    pub(super) barred_kinds: Vec<&'static str>,
    pub(super) reason: Option<Reason>,
    /// The number of the order that `journey` and `status` are of.
    pub(super) order_number: u64,
    orders_given: u64,
    /// How many of `events` the world has noted as changes.
    pub(super) events_noted: usize,
}

impl Bot {
    pub fn new(name: String, physics: Physics, pos: Vec3) -> Result<Self, StandError> {
        let body = body_at(&physics, pos)?;
        Ok(Self {
            name,
            team: None,
            radius: physics.class.width / 2.0,
            weight: 1.0,
            gives_way: None,
            coasting_ticks: 0,
            avoidance: Avoidance::default(),
            mesh_point: None,
            used_fixture: None,
            exposure: Exposure::default(),
            controls: None,
            gait: Gait::new(physics.class.speed),
            stride: (physics.class.speed * physics.tick) as f32,
            traversal: None,
            glide: None,
            barred_kinds: Vec::new(),
            order_number: 0,
            physics: Box::new(physics),
            body,
            facing: Vec2::X,
            home: pos.into(),
            zone: None,
            external: None,
            status: Status::Idle,
            reason: None,
            journey: None,
            orders_given: 0,
            events_noted: 0,
            errand: None,
            events: Vec::new(),
        })
    }

    pub fn set_weight(&mut self, weight: f64) {
        self.weight = (weight as f32).max(f32::MIN_POSITIVE);
    }

    /// Moves the bot into a level or a class that has changed. A body that still fits carries on as it was, in
    /// the air too. Any other is put on the floor nearby, or sent home; failing that, the bot dies.
    pub fn refit(&mut self, physics: Physics) {
        // A changed level numbers its derived zones anew.
        self.zone = self.zone.filter(|&zone| physics.level.drawn_zones().len() > zone as usize);
        *self.physics = physics;
        self.mesh_point = None;
        self.used_fixture = None;
        self.class_changed();
        let pos = self.body.pos;
        let is_held_up =
            !self.body.is_grounded || self.physics.floor_below(pos, 4.0 * self.physics.hull.skin).is_some();
        if self.glide.is_some() || self.physics.in_stance_of(&self.body).has_room_at(pos) && is_held_up {
            self.errand = None;
            if let Some(journey) = &mut self.journey {
                journey.restart_when_safe(PlanCause::Level);
            }
        } else if let Err(error) = self.warp(pos).or_else(|_| self.warp(self.home.pos)) {
            self.kill(format!("the level changed, and {}", error.message(self.home.pos, &self.physics)));
        }
    }

    /// A bot with no team is everyone's enemy.
    pub fn is_enemy_of(&self, other: &Self) -> bool {
        self.team.is_none() || self.team != other.team
    }

    #[inline]
    pub fn status(&self) -> Status {
        self.status
    }

    pub fn reason(&self) -> Option<&Reason> {
        self.reason.as_ref()
    }

    #[inline]
    pub fn is_alive(&self) -> bool {
        self.status != Status::Died
    }

    /// Whether another tick would change anything.
    #[inline]
    pub fn is_active(&self) -> bool {
        let is_still = self.body.is_grounded && self.body.velocity == Vec3::ZERO;
        self.is_alive() && (self.is_going() || !is_still || self.is_being_hurt())
    }

    fn is_being_hurt(&self) -> bool {
        self.mesh_point.is_none()
            && self.external.is_none()
            && self.physics.hurt_at(self.body.pos).is_some_and(|hurt| hurt.damage > 0.0)
    }

    /// Whether the bot is on its way somewhere.
    #[inline]
    pub fn is_going(&self) -> bool {
        self.status == Status::Moving
            || self.errand.is_some()
            || self.controls.is_some()
            || self.traversal.is_some()
    }

    pub fn zoned_pos(&self) -> ZonedPos {
        ZonedPos { pos: self.body.pos, zone: self.zone }
    }

    /// Whether the bot would stay on an obstruction's site, unless it is sent off.
    pub fn stays_put(&self) -> bool {
        self.is_alive()
            && self.status != Status::Moving
            && self.controls.is_none()
            && !matches!(self.errand, Some(Errand::Leaving(_)))
    }

    /// Sends the bot off a site, to a spot that is outside the `taken` squares. Gives the spot.
    pub fn leave(&mut self, site: &Obstruction, taken: &[Square], router: Router) -> Option<ZonedPos> {
        let is_free = |spot| {
            !taken.iter().any(|it| {
                Square { half_side: it.half_side + self.radius, ..*it }.contains(spot, &self.physics)
            })
        };
        let way = way_to_open_ground(ways_out(&self.view(), router, site, is_free), router)?;
        self.errand = Some(Errand::Leaving(RouteFollower::new(way.route(&self.physics.class)).into()));
        if let Some(journey) = &mut self.journey {
            journey.sighted_goal = None;
        }
        Some(way.end())
    }

    fn view(&self) -> BotView<'_> {
        BotView { physics: &self.physics, body: &self.body, zone: self.zone }
    }

    /// Call this when the ground may have changed.
    pub fn forget_ground(&mut self) {
        self.mesh_point = None;
        self.stop_coasting();
    }

    /// Call this before anything is done to the bot between ticks.
    pub fn stop_coasting(&mut self) {
        self.coasting_ticks = 0;
    }

    pub fn obstruction_changed(&mut self, changed: &Obstruction, router: Router) {
        self.forget_ground();
        if let (Status::Moving, Some(journey)) = (self.status, &mut self.journey) {
            journey.obstruction_changed(changed, &self.body, router);
        }
    }

    /// Call this when an obstruction has moved off some ground.
    pub fn ground_freed(&mut self) {
        if self.active_journey().and_then(Journey::plan).is_some_and(Plan::may_be_shortened) {
            self.plan_again(PlanCause::Obstruction);
        }
    }

    pub fn layer_changed(&mut self, layer: LayerId, area: [Vec2; 2], is_dearer: bool) {
        if let (Status::Moving, Some(journey)) = (self.status, &mut self.journey) {
            journey.layer_changed(layer, area, is_dearer);
            self.stop_coasting();
        }
    }

    /// The team whose locks open for the bot: its order's, or else its own.
    pub fn acting_team(&self) -> Option<&str> {
        self.active_journey().and_then(|journey| journey.order.team.as_deref()).or(self.team.as_deref())
    }

    pub fn change_file(&mut self, points: Vec<Vec3>, graph: &Graph) {
        if let (Status::Moving, Some(journey)) = (self.status, &mut self.journey) {
            journey.change_file(points, graph);
            self.stop_coasting();
        }
    }

    /// Call this when other ways have opened or closed to the bot.
    pub fn plan_again(&mut self, cause: PlanCause) {
        if let (Status::Moving, Some(journey)) = (self.status, &mut self.journey) {
            journey.plan_again_when_safe(cause);
            self.stop_coasting();
        }
    }

    pub fn fixture_changed(&mut self, id: FixtureId, change: FixtureChange, router: Router) {
        if let (Status::Moving, Some(journey)) = (self.status, &mut self.journey) {
            journey.fixture_changed(id, change, &self.body, router);
            self.stop_coasting();
        }
    }

    pub fn used_fixture(&self) -> Option<FixtureId> {
        self.used_fixture.filter(|_| self.is_going())
    }

    /// Whether a mover may have to carry or push the body. None comes onto the navmesh but to be stood on.
    pub fn is_disturbed_by_mover(&self) -> bool {
        let pos = self.body.pos;
        self.physics.is_disturbed_by_mover(pos)
            && (self.mesh_point.is_none() || self.physics.mover_under(pos).is_some())
    }

    pub fn is_on_mover(&self) -> bool {
        self.mesh_point.is_none() && self.physics.mover_under(self.body.pos).is_some()
    }

    /// The latest order's journey, whether or not it is still under way.
    pub fn journey(&self) -> Option<&Journey> {
        self.journey.as_ref()
    }

    #[inline]
    pub fn active_journey(&self) -> Option<&Journey> {
        if self.status == Status::Moving { self.journey.as_ref() } else { None }
    }

    /// The move of the leg that the bot is on.
    pub(super) fn current_move(&self) -> Option<Move> {
        match &self.active_journey()?.state {
            JourneyState::OnRoute(plan) => {
                plan.corridor.follower.ahead().first().map(|stage| stage.leg.movement)
            }
            JourneyState::OnFlowField(_) => Some(Move::Walk),
            JourneyState::Scripted { stage, .. } => Some(stage.leg.movement),
            JourneyState::Planning | JourneyState::Gliding => None,
        }
    }

    /// The route that the bot follows, and how many of its stages are done.
    pub fn route(&self) -> Option<(&Route, usize)> {
        let follower = &self.active_journey()?.plan()?.corridor.follower;
        Some((&follower.route, follower.stage))
    }

    #[inline]
    pub fn flow_plan(&self) -> Option<&FlowPlan> {
        self.active_journey()?.flow_plan()
    }

    #[inline]
    pub fn claim(&self) -> Option<Claim> {
        self.avoidance.claim()
    }

    /// The bot's turn at the link that it is near to, or on.
    #[inline]
    pub fn turn(&self) -> Option<Turn> {
        self.traversal_turn().or_else(|| self.active_journey()?.plan()?.corridor.turn)
    }

    pub fn answer_turn(&mut self, Turn { state, seat, .. }: Turn) {
        if let Some(Journey { state: JourneyState::OnRoute(plan), .. }) = &mut self.journey
            && let Some(turn) = &mut plan.corridor.turn
        {
            (turn.state, turn.seat) = (state, seat);
        }
    }

    /// How the order with this number stands. Only the latest is remembered.
    pub fn order_status(&self, order: u64) -> (Status, Option<Reason>) {
        let set_aside = [false, true].into_iter().filter_map(|is_inner| self.status_set_aside(is_inner));
        let mut known = set_aside.chain([(self.order_number, self.status, self.reason.as_ref())]);
        match known.find(|known| known.0 == order) {
            Some((_, status, reason)) => (status, reason.cloned()),
            None => (Status::Cancelled, Some(Reason::NEW_ORDER)),
        }
    }

    /// How the last order stands, to the script that is taking the bot over a link or else to all others.
    pub fn status_for(&self, is_inner: bool) -> (Status, Option<Reason>) {
        let set_aside = self.status_set_aside(is_inner).map(|(_, status, reason)| (status, reason.cloned()));
        set_aside.unwrap_or_else(|| (self.status, self.reason.clone()))
    }

    pub fn order_number(&self) -> u64 {
        self.order_number
    }

    /// The square that the center of another bot with this radius has to stay out of.
    pub fn blocking_square(&self, radius: f64) -> Square {
        Square { center: self.zoned_pos(), half_side: self.radius + radius }
    }

    /// Whether the bot has arrived by this very order, and has not been moved since.
    pub fn has_arrived_by(&self, order: &Order) -> bool {
        let Some(journey) = self.journey() else { return false };
        let has_plan = journey.plan().is_some() || journey.flow_plan().is_some();
        self.status == Status::Arrived && !order.follows_bot() && *journey.order == *order && has_plan
    }

    /// Returns the number that [`BotEvent::Ended`] will carry. Repeating the current order changes nothing. The bot then wants a plan.
    pub fn give_order(&mut self, order: Arc<Order>, router: Router, now: u32) -> u64 {
        self.with_outer_order(|bot| {
            if bot.active_journey().is_some_and(|journey| journey.order == order) {
                return bot.order_number;
            }
            bot.start_order(order, router, now)
        })
    }

    pub(super) fn start_order(&mut self, order: Arc<Order>, router: Router, now: u32) -> u64 {
        let link = self.link_to_finish(router);
        let traversed = self
            .traversal
            .as_ref()
            .filter(|_| !self.has_inner_order())
            .map(|traversal| Box::new(traversal.stage));
        self.end_order(Ending(Status::Cancelled, Some(Reason::NEW_ORDER)));
        self.orders_given += 1;
        self.order_number = self.orders_given;
        if !self.is_alive() {
            let reason = self.reason.clone();
            self.events.push(BotEvent::Ended {
                order: self.order_number,
                status: Status::Died,
                reason,
                is_inner: false,
            });
            return self.order_number;
        }
        self.set_status(Status::Moving, None);
        self.errand = None;
        self.avoidance = Avoidance::default();
        let group = order.arrival_group(router.graph);
        self.events.push(BotEvent::Ordered(order.clone()));
        let journey = self.journey.insert(Journey::new(order, group, now));
        if let Some(stage) = traversed {
            journey.state = JourneyState::Scripted { stage, is_script_over: false };
            journey.request = None;
        } else if let Some(plan) = link {
            journey.state = JourneyState::OnRoute(plan);
        }
        self.order_number
    }

    /// What is left of a jump or a ride that has taken the body off the floor, and that a new order has to wait for.
    fn link_to_finish(&self, router: Router) -> Option<Box<Plan>> {
        let plan = self.active_journey()?.plan().filter(|plan| plan.corridor.is_on_link())?;
        Ground::new(self.view(), None, router)
            .here
            .polygon
            .is_none()
            .then(|| Box::new(plan.up_to_end_of_link()))
    }

    pub fn stop(&mut self, reason: &'static str) {
        self.with_outer_order(|bot| bot.end_order(Ending(Status::Cancelled, Some(reason.into()))));
    }

    /// Stops the bot, unless the order with this number is already over.
    pub fn cancel_order(&mut self, order: u64, reason: &'static str) {
        if order == self.order_number {
            self.end_order(Ending(Status::Cancelled, Some(reason.into())));
        } else if self.status_set_aside(false).is_some_and(|(number, ..)| number == order) {
            self.stop(reason);
        }
    }

    /// Puts the bot somewhere else. An order that is under way goes on from there.
    pub fn warp(&mut self, pos: Vec3) -> Result<(), StandError> {
        self.body = self.body_at(pos)?;
        self.interrupt_glide();
        self.errand = None;
        if let Some(external) = &mut self.external {
            external.is_warped = true;
        }
        if let Some(journey) = &mut self.journey {
            if self.status != Status::Moving {
                journey.group = None;
                journey.sighted_goal = None;
            }
            journey.restart(PlanCause::Moved);
        }
        Ok(())
    }

    /// Throws the bot into the air.
    pub fn launch(&mut self, velocity: Vec3) {
        self.interrupt_glide();
        self.body = Body { velocity, is_grounded: false, ..self.body };
        // A flow field knows nothing of flight.
        if let Some(journey) = self.journey.as_mut().filter(|journey| journey.flow_plan().is_some()) {
            journey.restart(PlanCause::Moved);
        }
    }

    pub fn kill(&mut self, reason: String) {
        if self.is_alive() {
            self.end_traversal();
            self.glide = None;
            self.end_order(Ending(Status::Died, Some(reason.clone().into())));
            self.events.push(BotEvent::Died(reason.clone()));
            self.set_status(Status::Died, Some(reason.into()));
            self.errand = None;
            self.avoidance = Avoidance::default();
        }
    }

    pub fn respawn(&mut self, pos: Vec3) -> Result<(), StandError> {
        self.warp(pos)?;
        self.end_traversal();
        self.stop("it was respawned");
        self.set_status(Status::Idle, None);
        Ok(())
    }

    /// Puts the body where the game has it, unless the game has yet to hear of a warp.
    pub fn set_body_state(&mut self, state: BodyState, router: Router) {
        let external = self.external.get_or_insert_default();
        if !external.is_warped {
            // A step may be too short for a tick, which has yet to hear of the throw.
            let is_carried = self.body.is_carried && external.has_momentum();
            let fatigue = self.body.fatigue;
            (self.body, self.mesh_point) = state.to_body(&self.physics, &router.nav.mesh, self.body.velocity);
            self.body = Body { is_carried, fatigue, ..self.body };
            // A bot that crouches by choice walks as one that stands does, only more slowly.
            self.body.is_crouched &= !self.gait.crouches() || self.physics.must_crouch_at(self.body.pos);
            external.observe(&mut self.physics, &mut self.body, state);
            self.facing =
                state.facing.map_or(self.facing, |facing| facing.truncate().normalize_or(self.facing));
            self.follow_body(router);
        }
    }

    /// Tells the flow follower, if there is one, that the body has been moved.
    pub(super) fn follow_body(&mut self, router: Router) {
        if let Some(Journey { state: JourneyState::OnFlowField(FlowPlan { follower, .. }), .. }) =
            &mut self.journey
        {
            router.nav.with_built_grid(follower.window(), |grid| follower.follow_body(grid, self.body.pos));
        }
    }

    pub fn begin_step(&mut self, seconds: f64) {
        if let Some(external) = &mut self.external {
            external.begin_step(self.body.pos, seconds);
        }
    }

    /// Ends a game's step of `seconds`. Also returns where the game should put the body, if the game does not know.
    pub fn end_step(&mut self, seconds: f64) -> (ExternalIntent, Option<Vec3>) {
        let Body { pos, velocity, .. } = self.body;
        let (mut intent, put_at) = match &mut self.external {
            Some(external) => {
                let warped_to = external.is_warped.then_some(pos);
                (external.end_step(&self.physics, &self.body, seconds), warped_to)
            }
            None => (
                ExternalIntent {
                    velocity: velocity.truncate(),
                    uses: self.used_fixture(),
                    ..Default::default()
                },
                Some(pos),
            ),
        };
        intent.crouch = self.is_crouched();
        intent.link = intent.link.or(self.current_move());

        let at_fixture = intent.uses.and_then(|id| {
            (self.physics.level.fixtures.get(id).bounds().center() - self.eye()).try_normalize()
        });
        intent.facing = at_fixture.unwrap_or_else(|| self.line_of_sight());
        (intent, put_at)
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
        let mut agent = Agent {
            radius: self.radius,
            weight: self.weight,
            height: self.physics.class.height as f32,
            slot,
            ..Agent::default()
        };
        self.update_agent(&mut agent);
        agent
    }

    /// Copies what a tick may have changed.
    #[inline]
    pub fn update_agent(&self, agent: &mut Agent) {
        agent.pos = self.body.pos;
        agent.stride = self.stride;
        agent.heading = self.avoidance.heading;
        agent.distance = self.avoidance.distance;
        agent.zone = self.zone.unwrap_or(0);
        agent.group = match (self.status, &self.journey) {
            (Status::Moving | Status::Arrived, Some(journey)) => journey.group,
            _ => None,
        };
        (agent.left, agent.last_progress_tick) = self
            .active_journey()
            .map_or((f32::INFINITY, 0), |it| (it.progress.left as f32, it.progress.queue_tick));
        agent.impatience = self.active_journey().map_or(1.0, |it| it.progress.impatience());
        agent.barred_tick = self.avoidance.barred_tick;
        agent.role = self.role();
        agent.is_waiting = self.avoidance.is_waiting;
        agent.has_claim = self.claim().is_some();
    }

    #[inline]
    pub(super) fn role(&self) -> Role {
        match (self.active_journey(), &self.errand) {
            _ if !self.is_alive() || !self.body.is_grounded => Role::Absent,
            (Some(journey), _) if journey.is_committed() => Role::Committed,
            (Some(_), _) => Role::Moving,
            _ if self.controls.is_some() || self.traversal.is_some() => Role::Committed,
            (_, Some(errand)) => errand.role(),
            _ => self
                .gives_way
                .map_or(Role::Standing, |gives_way| if gives_way { Role::Pushable } else { Role::Firm }),
        }
    }

    fn set_status(&mut self, status: Status, reason: Option<Reason>) {
        self.status = status;
        self.reason = reason;
    }

    pub(super) fn end_order(&mut self, Ending(status, reason): Ending) {
        if self.status == Status::Moving {
            // A flow field uses no physics, so its velocity might carry the body off a ledge.
            if self.flow_plan().is_some() {
                self.body.velocity = Vec3::ZERO;
            }
            self.avoidance = Avoidance::default();
            let is_inner = self.has_inner_order();
            self.events.push(BotEvent::Ended {
                order: self.order_number,
                status,
                reason: reason.clone(),
                is_inner,
            });
            self.set_status(status, reason);
            if is_inner {
                self.swap_orders();
            }
            self.set_pace(None);
        }
    }

    pub(super) fn body_at(&self, pos: Vec3) -> Result<Body, StandError> {
        body_at(&self.physics, pos)
    }
}

/// A body on the floor under `pos`, or in the air if there is no safe floor.
fn body_at(physics: &Physics, pos: Vec3) -> Result<Body, StandError> {
    match physics.snap_to_floor(pos) {
        Err(StandError::Obstructed) => Err(StandError::Obstructed),
        Ok(feet) => Ok(physics.body_at(feet)),
        Err(_) => Ok(Body { is_grounded: false, ..Body::standing(physics.nearest_fit(pos)?) }),
    }
}
