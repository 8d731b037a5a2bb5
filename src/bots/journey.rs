//! Carrying out one order: follow the plan, ask for another when something goes wrong, and know when it is over.

use std::sync::Arc;

use super::context::{BotContext, BotView, room_grid};
use super::corridor::{Manner, Outcome};
use super::crowd::{ArrivalGroup, Avoidance, Contact, Halt, Neighbors, Priority};
use super::flow_follower::{FieldQuery, FlowStep, FlowStop};
use super::flow_plan::FlowPlan;
use super::order::{BotEvent, Goal, Order, Status};
use super::plan::{FixtureChange, Plan, PlanEnd};
use super::progress::Progress;
use super::reason::{PlanCause, PlanError, Reason};
use super::rescue::rescue_flight;
use super::setbacks::Setbacks;
use super::walker::{Step, Walker};
use crate::body::{Blocked, Body, Move, Obstacle};
use crate::geometry::{Vec2, Vec3};
use crate::level::{FixtureId, LayerId, Obstruction};
use crate::nav::grid::{PathError, PathGoal, ZonedPos};
use crate::nav::mesh::MeshError;
use crate::waypoints::{Graph, Pair, Router, Stage};

/// Seconds before a bot looks again for a way round standing bots: after it found one, and after it found none.
const DETOUR_SECONDS: f64 = 0.25;
const FAILED_DETOUR_SECONDS: f64 = 4.0;
/// A body in the air that is slower than this share of its speed is wedged.
const WEDGED_SPEED_SHARE: f64 = 0.1;
/// Keeps rounding error from putting a deadline off by a tick.
const SECONDS_SLACK: f64 = 1e-9;
/// Seconds between looks at where the flight of a game's body will end.
const FORECAST_SECONDS: f64 = 0.1;
const CROWDED: &str = "another bot stands at the goal";

/// A journey that has ended keeps its last state, so that the end can be explained.
#[derive(Clone)]
pub enum JourneyState {
    /// Waiting for a plan.
    Planning,
    OnRoute(Box<Plan>),
    OnFlowField(FlowPlan),
    /// A script moves the body along a link of its own kind.
    Scripted {
        stage: Box<Stage>,
        is_script_over: bool,
    },
    /// The body is carried to the goal.
    Gliding,
}

/// How an order ends.
pub struct Ending(pub Status, pub Option<Reason>);

/// What a bot on a flow field does in one tick.
pub enum FieldTick {
    Step(FlowStep),
    /// It has to know this before it can move.
    Ask(FieldQuery),
    Stand,
}

/// A wish for a plan, which the world meets when the body is on the ground and the tick has room.
#[derive(Clone, Copy)]
pub struct PlanRequest {
    pub tick: u32,
    /// Whether the plan is to go round the standing bots nearby.
    pub is_detour: bool,
}

#[derive(Clone)]
pub struct Journey {
    pub state: JourneyState,
    pub progress: Progress,
    pub group: Option<ArrivalGroup>,
    pub request: Option<PlanRequest>,
    /// Seconds until the order times out, counted up to `last_tick`.
    seconds_left: f64,
    last_tick: u32,
    /// The order's `within`, or 0; and whether it follows a bot.
    range: f64,
    follows_bot: bool,
    pub order: Arc<Order>,
    pub setbacks: Box<Setbacks>,
    /// The goal that the bot has come within range of.
    pub sighted_goal: Option<Box<ZonedPos>>,
    /// How many points of the order's route are behind the bot, once it has set out on that.
    pub points_passed: Option<u32>,
    /// The first thing that has spoilt the present plan.
    pub(super) plan_cause: Option<PlanCause>,
}

impl Journey {
    pub fn new(order: Arc<Order>, group: Option<ArrivalGroup>, now: u32) -> Self {
        Self {
            state: JourneyState::Planning,
            progress: Progress::new(now),
            group,
            request: Some(PlanRequest { tick: now, is_detour: false }),
            seconds_left: order.timeout.unwrap_or(f64::INFINITY),
            last_tick: now,
            range: order.within.unwrap_or(0.0),
            follows_bot: order.follows_bot(),
            setbacks: Box::new(Setbacks::new(&order.routing)),
            order,
            sighted_goal: None,
            points_passed: None,
            plan_cause: None,
        }
    }

    #[inline]
    pub fn plan(&self) -> Option<&Plan> {
        if let JourneyState::OnRoute(plan) = &self.state { Some(plan) } else { None }
    }

    #[inline]
    pub fn flow_plan(&self) -> Option<&FlowPlan> {
        if let JourneyState::OnFlowField(plan) = &self.state { Some(plan) } else { None }
    }

    /// Whether the bot is on a leg that a push would spoil, or at the start of one.
    #[inline]
    pub fn is_committed(&self) -> bool {
        match &self.state {
            JourneyState::OnRoute(plan) => plan.corridor.is_committed,
            state => matches!(state, JourneyState::Scripted { .. }),
        }
    }

    pub fn obstruction_changed(&mut self, changed: &Obstruction, body: &Body, router: Router) {
        let is_run_over = || {
            matches!(self.state, JourneyState::OnFlowField(_))
                && changed.paint.is_none()
                && changed.blocks_at(&router.physics().hull, body.pos)
        };
        if self.order.goal == Goal::Obstruction(changed.id) || is_run_over() {
            self.plan_again_when_safe(PlanCause::Obstruction);
        }
        // A flow follower finds out for itself what lies ahead.
        if let JourneyState::OnRoute(plan) = &mut self.state {
            let was_stale = plan.is_stale;
            let is_stage_barred = plan.obstruction_changed(changed, router);
            if is_stage_barred || plan.is_stale && !was_stale {
                self.setbacks.obstruction = Some(changed.id);
            }
            if plan.is_stale {
                let is_paint = changed.paint.is_some();
                self.plan_cause.get_or_insert(if is_paint {
                    PlanCause::Costs
                } else {
                    PlanCause::Obstruction
                });
            }
            if is_stage_barred && plan.can_break_off(body, router) {
                self.drop_plan(self.last_tick);
            }
        }
    }

    /// Call this when a layer has changed in a box.
    pub fn layer_changed(&mut self, layer: LayerId, area: [Vec2; 2], is_dearer: bool) {
        if self.order.routing.costs.layers.contains(&layer)
            && self.plan().is_none_or(|plan| plan.may_be_changed_by(area, is_dearer))
        {
            self.plan_again_when_safe(PlanCause::Costs);
        }
    }

    /// Gives the bot another file in its formation, within the same order.
    pub fn change_file(&mut self, points: Vec<Vec3>, graph: &Graph) {
        let order = Arc::make_mut(&mut self.order);
        order.goal = Goal::Position(points[points.len() - 1].into());
        order.along = points.into();
        self.group = self.order.arrival_group(graph);
        self.points_passed = None;
        if let JourneyState::OnRoute(plan) = &mut self.state {
            plan.given_points = None;
        }
        self.plan_again_when_safe(PlanCause::Formation);
    }

    /// The links of a plan are fitted to the speed that the bot had.
    pub fn speed_changed(&mut self) {
        let depends_on_speed = |stage: &Stage| stage.leg.movement != Move::Walk || stage.link.is_some();
        if self.plan().is_some_and(|plan| plan.corridor.follower.ahead().iter().any(depends_on_speed)) {
            self.plan_again_when_safe(PlanCause::Speed);
        }
    }

    /// The bot goes on meanwhile, and finishes a link that it is on.
    pub fn plan_again_when_safe(&mut self, cause: PlanCause) {
        match &mut self.state {
            JourneyState::OnRoute(plan) => plan.is_stale = true,
            JourneyState::OnFlowField(_) => self.ask_for_plan(self.last_tick),
            _ => return,
        }
        self.plan_cause.get_or_insert(cause);
    }

    pub fn fixture_changed(&mut self, id: FixtureId, change: FixtureChange, body: &Body, router: Router) {
        match &mut self.state {
            JourneyState::OnRoute(plan) => {
                let is_stale = plan.fixture_changed(id, change, router.physics());
                if plan.is_stale {
                    self.plan_cause.get_or_insert(PlanCause::Fixture);
                }
                if is_stale && plan.can_break_off(body, router) {
                    self.drop_plan(self.last_tick);
                }
            }
            // A field keeps off every fixture, but one may now be the better way.
            JourneyState::OnFlowField(_) if matches!(change, FixtureChange::Access) => {
                self.plan_again_when_safe(PlanCause::Fixture)
            }
            _ => {}
        }
    }

    /// Forgets the plan and the setbacks, unless a script is moving the bot.
    pub fn restart(&mut self, cause: PlanCause) {
        if !matches!(self.state, JourneyState::Scripted { .. } | JourneyState::Gliding) {
            *self.setbacks = Setbacks::new(&self.order.routing);
            self.plan_cause = Some(cause);
            self.drop_plan(self.last_tick);
            self.points_passed = None;
        }
    }

    /// As [`Self::restart`], but a jump or a ride that is under way is finished first.
    pub fn restart_when_safe(&mut self, cause: PlanCause) {
        let (plan, points_passed) = (self.plan().cloned(), self.points_passed);
        self.restart(cause);
        self.points_passed = points_passed;
        if let Some(mut plan) = plan {
            plan.is_stale = true;
            self.state = JourneyState::OnRoute(Box::new(plan));
        }
    }

    pub(super) fn drop_plan(&mut self, now: u32) {
        self.state = JourneyState::Planning;
        self.ask_for_plan(now);
    }

    pub(super) fn ask_for_plan(&mut self, now: u32) {
        let tick = self.request.map_or(now, |request| request.tick);
        self.request = Some(PlanRequest { tick, is_detour: false });
    }

    /// Ends an order that has timed out, is stuck, or has come within range. Call this first in each tick.
    #[inline]
    pub fn check_end(
        &mut self,
        bot: &BotView,
        is_on_floor: bool,
        context: &BotContext,
        events: &mut Vec<BotEvent>,
    ) -> Result<(), Ending> {
        let crowd = context.crowd;
        self.seconds_left -= crowd.seconds_since(self.last_tick);
        self.last_tick = crowd.now;
        if self.seconds_left <= SECONDS_SLACK {
            Err(Ending(Status::Cancelled, Some("timeout".into())))
        } else if self.follows_bot && context.target.is_none() {
            Err(self.failure(PlanError::BotGone, context.router))
        } else if (self.follows_bot || self.range > 0.0) && is_on_floor && self.sights_goal(bot, context) {
            Err(Ending(Status::Arrived, None))
        } else if self.progress.is_stuck() {
            Err(self.stuck(bot))
        } else {
            if self.progress.take_hold_up() {
                events.push(BotEvent::HeldUp);
            }
            Ok(())
        }
    }

    /// One tick on a flow field.
    #[inline]
    pub fn follow_field(
        &mut self,
        (neighbors, contact): (&Neighbors, &Contact),
        avoidance: &mut Avoidance,
        context: &BotContext,
    ) -> Result<FieldTick, Ending> {
        let (JourneyState::OnFlowField(plan), Some(fields)) = (&mut self.state, context.fields) else {
            return Ok(FieldTick::Stand);
        };
        let is_stale = self.follows_bot && !plan.is_valid(neighbors.agent.pos, context)
            || plan.has_avoided_changed(context.router);
        let follower = &mut plan.follower;
        let stepped = context.router.nav.with_built_grid(follower.window(), |grid| {
            follower.step((grid, fields), (neighbors, contact), avoidance, &mut self.progress, self.range)
        });
        self.group = self.group.and(Some(follower.group()));
        let now = context.crowd.now;
        match stepped.unwrap_or(Err(FlowStop::Replan)) {
            Ok(mut step) => {
                if is_stale {
                    self.ask_for_plan(now);
                }
                step.halt.map_or(Ok(()), |halt| self.on_halt(halt, context))?;
                let may_end_meanwhile =
                    self.seconds_left <= f64::from(step.coasting_ticks + 1) * context.crowd.tick;
                if self.follows_bot || self.range > 0.0 || may_end_meanwhile {
                    step.coasting_ticks = 0;
                }
                return Ok(FieldTick::Step(step));
            }
            Err(FlowStop::Query(FieldQuery::End(_))) if self.follows_bot => {}
            Err(FlowStop::Query(query)) => return Ok(FieldTick::Ask(query)),
            Err(FlowStop::Blocked) => self.setbacks.has_flow_failed = true,
            Err(FlowStop::Replan) => {}
        }
        self.drop_plan(now);
        Ok(FieldTick::Stand)
    }

    /// One tick of a body that moves by physics. `None` if it is to stand.
    pub fn walk(
        &mut self,
        walker: &mut Walker,
        context: &BotContext,
        events: &mut Vec<BotEvent>,
    ) -> Result<Option<Step>, Ending> {
        let (bot, crowd) = (walker.bot, context.crowd);
        let plan = match &mut self.state {
            JourneyState::OnRoute(plan) => plan,
            &mut JourneyState::Scripted { ref stage, is_script_over } => {
                self.progress.suspend(crowd);
                if is_script_over && bot.body.is_grounded {
                    let Stage { leg, link, .. } = **stage;
                    self.drop_plan(crowd.now);
                    if bot.body.pos.distance(leg.to) > bot.body.pos.distance(leg.from) {
                        events.push(
                            self.on_blocked(bot.blocked_by(Obstacle::Script(leg.movement.kind())), link),
                        );
                        if link.is_none() {
                            self.setbacks.record_failed_kind(leg.movement.kind());
                        }
                    } else if let Some(passed) = &mut self.points_passed {
                        // The link's ends are behind the bot now, if they are points of its route.
                        let mut ahead = self.order.along.iter().skip(*passed as usize).take(2);
                        *passed += ahead
                            .rposition(|point| point.distance(leg.to) <= bot.physics.hull.skin)
                            .map_or(0, |index| index as u32 + 1);
                    }
                }
                return Ok(None);
            }
            JourneyState::Planning | JourneyState::OnFlowField(_) | JourneyState::Gliding => {
                self.progress.lose_tick(crowd);
                if bot.body.is_grounded
                    || bot.body.velocity.length() > WEDGED_SPEED_SHARE * bot.physics.class.speed
                {
                    self.progress.excuse();
                }
                return Ok(None);
            }
        };
        if self.progress.is_out_of_patience()
            && let Some(link) = plan.corridor.crowded_link(walker)
            && self.setbacks.record_queue(link, crowd)
        {
            plan.is_stale = true;
            self.plan_cause.get_or_insert(PlanCause::Queue);
            self.progress.start_afresh();
        }
        if bot.physics.is_loose
            && !bot.body.is_grounded
            && crowd.seconds_since(self.setbacks.forecast_tick) >= FORECAST_SECONDS
        {
            self.setbacks.forecast_tick = crowd.now;
            events.extend(
                rescue_flight(plan, &bot, context.router).and_then(|stage| self.setbacks.report(stage)),
            );
        }
        if let Some(passed) = plan.points_passed() {
            self.points_passed = Some(passed as u32);
        }
        let is_valid = plan.is_valid(bot.body.pos, context);
        if !is_valid && self.plan_cause.is_none() {
            self.plan_cause = plan.why_outdated(bot.body.pos, context);
        }
        let manner = Manner { range: self.range, priority: Priority::Normal, may_take_links: is_valid };
        match plan.corridor.advance(walker, &mut self.progress, manner) {
            Outcome::Step(step, halt) => {
                if !is_valid {
                    self.ask_for_plan(crowd.now);
                }
                halt.map_or(Ok(()), |halt| self.on_halt(halt, context))?;
                return Ok(Some(step));
            }
            Outcome::Blocked(blockage) if is_valid => {
                let stage = plan.corridor.follower.ahead()[0];
                let is_links_fault = stage.leg.movement != Move::Walk
                    || stage.link.is_some() && matches!(blockage.obstacle, Obstacle::Drop(_));
                if walker.is_external && is_links_fault {
                    events.extend(self.setbacks.report(stage));
                }
                events.push(self.on_blocked(blockage, stage.link));
            }
            Outcome::Blocked(_) | Outcome::Lost => {
                self.plan_cause.get_or_insert(PlanCause::LostWay);
                self.drop_plan(crowd.now);
            }
            Outcome::Scripted(stage) => {
                self.state = JourneyState::Scripted { stage: Box::new(stage), is_script_over: false };
                self.request = None;
                events.push(BotEvent::Scripted(stage.leg));
            }
            Outcome::Done => self.on_end_of_plan(None, context)?,
        }
        Ok(None)
    }

    /// `reason` is set if the bot is only beside the end.
    fn on_end_of_plan(&mut self, reason: Option<Reason>, context: &BotContext) -> Result<(), Ending> {
        let plan = self.plan();
        let has_target_moved =
            context.target.is_some_and(|target| plan.is_none_or(|it| it.target != Some(target.at.pos)));
        match plan.map(|plan| &plan.end) {
            Some(PlanEnd::Partial(error)) => return Err(self.failure(error.clone(), context.router)),
            Some(PlanEnd::Escaped) => {}
            _ if has_target_moved && self.order.to_goal && reason.is_none() => {}
            _ => return Err(Ending(Status::Arrived, reason)),
        }
        self.drop_plan(context.crowd.now);
        Ok(())
    }

    fn on_halt(&mut self, halt: Halt, context: &BotContext) -> Result<(), Ending> {
        let crowd = context.crowd;
        let (may_detour, has_none) = self.setbacks.last_detour.map_or((true, false), |(tick, was_found)| {
            (
                crowd.seconds_since(tick) > if was_found { DETOUR_SECONDS } else { FAILED_DETOUR_SECONDS },
                !was_found,
            )
        });
        match halt {
            Halt::AtGoal => return self.on_end_of_plan(None, context),
            // Where any spot in a range will do, another may be free.
            Halt::GoalTaken if self.order.is_for_range() && !has_none => {}
            Halt::GoalTaken | Halt::JoinedGroup => return self.on_end_of_plan(Some(CROWDED.into()), context),
            Halt::Barred => {}
        }
        if may_detour && self.request.is_none() {
            self.request = Some(PlanRequest { tick: crowd.now, is_detour: true });
        }
        Ok(())
    }

    fn on_blocked(&mut self, blockage: Blocked, link: Option<Pair>) -> BotEvent {
        self.progress.fail_leg();
        self.setbacks.record(blockage, link, self.progress.failures);
        self.plan_cause = Some(PlanCause::Setback);
        self.drop_plan(self.last_tick);
        BotEvent::Setback(blockage)
    }

    /// Whether the bot is `within` range of its goal and sees it, or touches the bot that it follows.
    fn sights_goal(&mut self, bot: &BotView, context: &BotContext) -> bool {
        let range = match context.target {
            Some(target) if self.order.within.is_none() => {
                target.contact_distance.max(context.router.class().size() / 2.0)
            }
            _ => self.range,
        };
        let is_in_range = |goal: &ZonedPos| is_in_range(bot.zoned_pos(), *goal, range, context.router);
        let found = match (&self.state, context.target) {
            (JourneyState::OnRoute(plan), _) if !matches!(plan.end, PlanEnd::Goal) => None,
            _ if self.order.beyond.is_some() => None,
            (JourneyState::Scripted { .. } | JourneyState::Gliding, _) => None,
            (_, Some(target)) => return is_in_range(&target.at),
            (JourneyState::OnRoute(plan), None) => Some(plan.end_pos()).filter(is_in_range),
            (JourneyState::OnFlowField(plan), None) => {
                let spot = |goal: &PathGoal| if let &PathGoal::At(spot) = goal { Some(spot) } else { None };
                plan.goals().all().iter().filter_map(spot).find(is_in_range)
            }
            (JourneyState::Planning, None) => None,
        };
        self.sighted_goal = found.map(Box::new);
        found.is_some()
    }

    /// Whether a bot that has come within range would still be, if it were pushed to a position.
    pub fn stays_in_range(&self, pos: ZonedPos, router: Router) -> bool {
        self.sighted_goal.as_deref().is_none_or(|&goal| is_in_range(pos, goal, self.range, router))
    }

    pub(super) fn failure(&self, error: PlanError, router: Router) -> Ending {
        let level = &router.physics().level;
        let blocker = self.setbacks.obstruction.and_then(|id| level.obstructions().get(id));
        let is_unreachable = matches!(
            error,
            PlanError::Path(PathError::Unreachable(..)) | PlanError::Mesh(MeshError::Unreachable(..))
        );
        let reason = match blocker.filter(|_| is_unreachable).map(|it| level.frame.format_position(it.pos()))
        {
            Some(place) => {
                format!("the obstruction at {place} has shut its way, and the goal is unreachable").into()
            }
            None => Reason::for_error(error, &self.setbacks.options.avoid, router),
        };
        Ending(Status::NoRoute, Some(reason))
    }

    #[cold]
    fn stuck(&self, bot: &BotView) -> Ending {
        let frame = bot.physics.level.frame;
        let reason = match self.setbacks.last_blockage {
            _ if !bot.body.is_grounded && self.plan().is_none() && self.progress.failures == 0 => {
                format!("it is wedged at {}, with no floor under it", frame.format_position(bot.body.pos))
                    .into()
            }
            Some(blockage) if self.progress.failures > 0 => Reason::blocked(blockage, bot.physics),
            _ => Reason::blocked(bot.blocked_by(Obstacle::Bot), bot.physics),
        };
        Ending(Status::Stuck, Some(reason))
    }
}

/// A goal behind a wall, or in a zone that passes over the bot's, is not in range.
fn is_in_range(from: ZonedPos, goal: ZonedPos, range: f64, router: Router) -> bool {
    from.pos.distance(goal.pos) <= range
        && router.physics().sees(from.pos, goal.pos)
        && room_grid(router).is_none_or(|grid| grid.zone_after(from, goal.pos) == goal.zone.or(from.zone))
}
