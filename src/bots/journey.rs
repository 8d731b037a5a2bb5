//! Carrying out one order: plan, follow the plan, and plan again when something goes wrong.

use super::context::{BotContext, BotView, room_grid};
use super::crowd::{ArrivalGroup, FlowStop};
use super::detour::avoid_standing_bots;
use super::flow_plan::FlowPlan;
use super::order::{BotEvent, Order, Status, Via};
use super::plan::{Plan, PlanEnd};
use super::push_recovery::{PushOutcome, PushRecovery};
use super::route_follower::{Corners, RouteStatus};
use super::setbacks::Setbacks;
use crate::body::{Blocked, Intent, Move, Obstacle, TICK_TOLERANCE};
use crate::geometry::{Vec2, Vec3, horizontal_distance};
use crate::level::Obstruction;
use crate::waypoints::{Pair, Router, Stage};

/// Seconds in the air without a plan, after which a bot is taken to be wedged.
const MAX_SECONDS_WITHOUT_PLAN: f64 = 10.0;
/// Seconds for which a bot waits for others to move out of its only way, before it plans again.
const PAUSE_SECONDS: f64 = 0.5;
/// Seconds between the checks that a bot on a flow field makes of the bot that it follows.
const TARGET_CHECK_SECONDS: f64 = 0.25;
/// Seconds in which a bot has to move a body's width, even in a queue.
const PROGRESS_CHECK_SECONDS: f64 = 60.0;
/// A bot gives up after this many setbacks in a row that left it no nearer to its goal.
const MAX_SETBACKS: u32 = 6;
/// Keeps rounding error from putting a deadline off by a tick.
const SECONDS_SLACK: f64 = 1e-9;
const CROWDED: &str = "another bot stands at the goal";

/// A journey that has ended keeps its last state, so that the end can be explained.
#[derive(Clone)]
pub enum JourneyState {
    /// Waiting for a plan, which is made as soon as the body is on the ground.
    Planning,
    OnRoute(Box<Plan>),
    /// The world moves the body, with a copy of the plan's follower.
    OnFlowField(FlowPlan),
    /// A script moves the body along a link of its own kind.
    Scripted {
        stage: Stage,
        is_script_over: bool,
    },
    /// Standing bots bar the only way. `until` is a value of [`Journey::elapsed`].
    Paused {
        until: f64,
    },
}

/// What the bot is to do in this tick.
pub enum Action {
    Steer(Intent),
    FollowField,
    Wait,
    /// Has a reason if the bot is only beside the goal.
    Arrive(Option<String>),
}

/// The status and the reason with which an order ends short of its goal.
type Failure = (Status, String);

#[derive(Clone)]
pub struct Journey {
    pub order: Order,
    pub state: JourneyState,
    pub setbacks: Setbacks,
    pub group: Option<ArrivalGroup>,
    /// For the bot to pass on, after each call that plans or advances.
    pub events: Vec<BotEvent>,
    /// Seconds since the order was given, counted up to `last_tick`.
    elapsed: f64,
    last_tick: u32,
    /// The bot has to have left this spot by the time that `elapsed` is `progress_due`. Unlike a stuck timer,
    /// this check outlasts each plan, so a world that keeps changing cannot keep a bot trying for ever.
    progress_pos: Vec3,
    progress_due: f64,
    /// Set while the bot has lately been pushed, whatever its state.
    push_recovery: Option<PushRecovery>,
}

impl Journey {
    pub fn new(order: Order, group: Option<ArrivalGroup>, start: Vec3, now: u32) -> Self {
        Self {
            state: JourneyState::Planning,
            setbacks: Setbacks::new(&order.routing),
            order,
            group,
            events: Vec::new(),
            elapsed: 0.0,
            last_tick: now,
            progress_pos: start,
            progress_due: PROGRESS_CHECK_SECONDS,
            push_recovery: None,
        }
    }

    pub fn plan(&self) -> Option<&Plan> {
        if let JourneyState::OnRoute(plan) = &self.state { Some(plan) } else { None }
    }

    pub fn flow_plan(&self) -> Option<&FlowPlan> {
        if let JourneyState::OnFlowField(plan) = &self.state { Some(plan) } else { None }
    }

    fn stages_ahead(&self) -> &[Stage] {
        self.plan().map_or(&[], |plan| plan.follower.ahead())
    }

    pub fn heading(&self, pos: Vec3) -> Vec2 {
        let stage = self.stages_ahead().first();
        stage.map_or(Vec2::ZERO, |stage| (stage.leg.to - pos).truncate().normalize_or_zero())
    }

    pub fn last_progress_tick(&self) -> u32 {
        self.push_recovery.as_ref().map_or(self.last_tick, |recovery| recovery.stuck_timer.last_progress_tick)
    }

    /// Whether the bot is on a leg that a push would spoil, or at the start of one.
    pub fn is_committed(&self, bot: &BotView) -> bool {
        match self.stages_ahead() {
            [current, ..] if current.leg.movement != Move::Walk => true,
            [_, next, ..] if next.leg.movement != Move::Walk => {
                horizontal_distance(bot.body.pos, next.leg.from) < 2.0 * bot.physics.class.size()
            }
            _ => matches!(self.state, JourneyState::Scripted { .. }),
        }
    }

    /// The tick in which a journey on a flow field next has to [advance](Self::advance). Bots that follow
    /// another all check on it in the same ticks, so that they share their fields.
    pub fn next_review(&self, now: u32, tick: f64) -> u32 {
        let tick_at = |time: f64| {
            self.last_tick.saturating_add(((time - self.elapsed) / tick - TICK_TOLERANCE).ceil() as u32)
        };
        let deadline = tick_at(self.progress_due).min(self.order.timeout.map_or(u32::MAX, tick_at));
        if !self.order.follows_bot() {
            return deadline;
        }
        let period = (TARGET_CHECK_SECONDS / tick).ceil() as u32;
        deadline.min((now / period + 1) * period)
    }

    pub fn obstruction_changed(&mut self, changed: &Obstruction, router: Router) {
        if let JourneyState::OnRoute(plan) = &mut self.state {
            plan.obstruction_changed(changed, router);
        }
        // The way that is left may well be longer, which is no sign of being stuck.
        self.setbacks.best_cost = f64::INFINITY;
        if let Some(recovery) = &mut self.push_recovery {
            recovery.stuck_timer.forget_distance();
        }
    }

    /// Forgets the plan and the setbacks, unless a script is moving the bot.
    pub fn restart(&mut self) {
        if !matches!(self.state, JourneyState::Scripted { .. }) {
            self.state = JourneyState::Planning;
            self.setbacks = Setbacks::new(&self.order.routing);
            self.push_recovery = None;
        }
    }

    /// As [`Self::restart`], but a jump or a ride that is under way is finished first.
    pub fn restart_when_safe(&mut self) {
        let plan = self.plan().cloned();
        self.restart();
        if let Some(mut plan) = plan {
            plan.is_stale = true;
            self.state = JourneyState::OnRoute(Box::new(plan));
        }
    }

    pub fn advance(&mut self, bot: &BotView, context: &BotContext) -> Result<Action, Failure> {
        self.elapsed += f64::from(context.crowd.tick - self.last_tick) * bot.physics.tick;
        self.last_tick = context.crowd.tick;
        if self.order.timeout.is_some_and(|timeout| self.elapsed >= timeout - SECONDS_SLACK) {
            return Err((Status::Cancelled, "timeout".into()));
        }
        match self.state {
            JourneyState::Paused { until } if self.elapsed < until => return Ok(Action::Wait),
            JourneyState::Paused { .. } => self.state = JourneyState::Planning,
            JourneyState::Scripted { stage, is_script_over: true } if bot.body.is_grounded => {
                self.state = JourneyState::Planning;
                if bot.body.pos.distance(stage.leg.to) > bot.body.pos.distance(stage.leg.from) {
                    let blockage = bot.blocked_by(Obstacle::Script(stage.leg.movement.kind()));
                    return self.on_blocked(bot, blockage, stage.link);
                }
            }
            JourneyState::Scripted { .. } => return Ok(Action::Wait),
            JourneyState::Planning | JourneyState::OnRoute(_) | JourneyState::OnFlowField(_) => {}
        }
        self.check_progress(bot)?;
        if let Some(action) = self.handle_flow_stop(bot, context)? {
            return Ok(action);
        }
        self.update_plan(bot, context)?;
        if self.flow_plan().is_some() {
            Ok(Action::FollowField)
        } else if self.is_in_range(bot, context) {
            Ok(Action::Arrive(None))
        } else {
            self.follow_route(bot, context)
        }
    }

    fn check_progress(&mut self, bot: &BotView) -> Result<(), Failure> {
        if self.elapsed < self.progress_due - SECONDS_SLACK {
            return Ok(());
        }
        let class = &bot.physics.class;
        let min_distance = class.size().max(2.0 * bot.radius).min(class.speed * PROGRESS_CHECK_SECONDS / 8.0);
        if self.progress_pos.distance(bot.body.pos) >= min_distance {
            self.progress_pos = bot.body.pos;
            self.progress_due = self.elapsed + PROGRESS_CHECK_SECONDS;
        } else if self.flow_plan().is_some() || self.push_recovery.is_some() {
            return Err(stuck(bot, bot.blocked_by(Obstacle::Bot)));
        }
        Ok(())
    }

    /// Arrives, fails or leaves the flow field, if the bot's flow follower has stopped in this tick.
    fn handle_flow_stop(&mut self, bot: &BotView, context: &BotContext) -> Result<Option<Action>, Failure> {
        let (JourneyState::OnFlowField(flow_plan), Some((stop, group))) = (&self.state, context.flow_stop)
        else {
            return Ok(None);
        };
        let is_goal_fixed = !self.order.follows_bot();
        self.group = group;
        self.state = match stop {
            FlowStop::InRange if is_goal_fixed => return Ok(Some(Action::Arrive(None))),
            FlowStop::JoinedGroup if is_goal_fixed => return Ok(Some(Action::Arrive(Some(CROWDED.into())))),
            FlowStop::Stuck => return Err(stuck(bot, bot.blocked_by(Obstacle::Bot))),
            FlowStop::AtGoal(target) if is_goal_fixed => {
                match flow_plan.last_step(&target, bot, context.router) {
                    Some(plan) => JourneyState::OnRoute(Box::new(plan)),
                    None => JourneyState::Planning,
                }
            }
            FlowStop::Blocked => {
                self.setbacks.has_flow_failed = true;
                JourneyState::Planning
            }
            _ => JourneyState::Planning,
        };
        Ok(None)
    }

    /// Makes a plan if there is none or it is stale, once the body is on the ground.
    pub fn update_plan(&mut self, bot: &BotView, context: &BotContext) -> Result<(), Failure> {
        let is_target_gone = self.order.follows_bot() && context.target.is_none();
        let is_valid = match &self.state {
            JourneyState::OnRoute(plan) => plan.is_valid(bot, context),
            JourneyState::OnFlowField(plan) => plan.is_valid(bot, context),
            _ => false,
        };
        if !is_target_gone && (is_valid || !bot.body.is_grounded) {
            return Ok(());
        }
        if self.order.via == Some(Via::Flow)
            && !self.setbacks.has_flow_failed
            && let Some(plan) = FlowPlan::new(&self.order, bot, context)
        {
            self.state = JourneyState::OnFlowField(plan);
            return Ok(());
        }
        if self.flow_plan().is_some() {
            self.state = JourneyState::Planning;
        }
        let plan = match Plan::new(&self.order, &self.setbacks.options, bot, context) {
            Ok(plan) => plan,
            // A followed bot in mid-leap has no floor for the moment.
            Err(error) if error.is_goal_off_floor() && context.target.is_some() => return Ok(()),
            Err(error) => {
                return Err(match self.setbacks.last_blockage {
                    Some(blockage) if !is_target_gone => stuck(bot, blockage),
                    _ => (Status::NoRoute, error.describe(context.router, &self.setbacks.options.avoid)),
                });
            }
        };
        if !matches!(plan.end, PlanEnd::Escaped) {
            self.setbacks.record_route(plan.follower.route.seconds());
        }
        self.setbacks.seconds_without_plan = 0.0;
        self.events.extend(plan.follower.route.unseen_ends.iter().map(|&pos| BotEvent::UnseenEnd(pos)));
        if plan.is_stand_in {
            self.events.push(BotEvent::OverFloor(plan.follower.route.end()));
        }
        self.state = JourneyState::OnRoute(Box::new(plan));
        Ok(())
    }

    /// Whether the bot is `within` range of its goal, or touches the bot that it follows.
    fn is_in_range(&self, bot: &BotView, context: &BotContext) -> bool {
        let BotView { physics, body, .. } = *bot;
        if !body.is_grounded || self.plan().is_some_and(|plan| !matches!(plan.end, PlanEnd::Goal)) {
            return false;
        }
        let (goal, range) = match (context.target, self.plan(), self.order.within) {
            (Some(target), _, Some(within)) => (target.at, within),
            (Some(target), _, None) => (target.at, target.contact_distance.max(physics.class.size() / 2.0)),
            (None, Some(plan), Some(within)) => (plan.end_pos(), within),
            _ => return false,
        };
        // A goal behind a wall, or in a zone that passes over the bot's, is not in range.
        body.pos.distance(goal.pos) <= range
            && physics.sees(body.pos, goal.pos)
            && room_grid(context.router)
                .is_none_or(|grid| grid.zone_after(bot.zoned_pos(), goal.pos) == goal.zone.or(bot.zone))
    }

    fn follow_route(&mut self, bot: &BotView, context: &BotContext) -> Result<Action, Failure> {
        let BotView { physics, body, .. } = *bot;
        let JourneyState::OnRoute(plan) = &mut self.state else { return self.wait_for_plan(bot) };
        if let Err(blockage) = avoid_standing_bots(plan, bot, context) {
            self.state = JourneyState::Paused { until: self.elapsed + PAUSE_SECONDS };
            return self.on_blocked(bot, blockage, None);
        }
        let corners = if self.setbacks.count > 0 { Corners::FromRest } else { Corners::AtSpeed };
        let status = match PushRecovery::steer(&mut self.push_recovery, &mut plan.follower, bot, context) {
            PushOutcome::NotPushed => plan.follower.steer(physics, body, corners),
            PushOutcome::Steered(status) => status,
            PushOutcome::JoinedGroup if matches!(plan.end, PlanEnd::Partial(_) | PlanEnd::Escaped) => {
                RouteStatus::Done
            }
            PushOutcome::JoinedGroup => return Ok(Action::Arrive(Some(CROWDED.into()))),
            PushOutcome::Stuck => return Err(stuck(bot, bot.blocked_by(Obstacle::Bot))),
            PushOutcome::OffRoute => {
                self.state = JourneyState::Planning;
                return Ok(Action::Wait);
            }
        };
        match status {
            RouteStatus::Going(intent) => return Ok(Action::Steer(intent)),
            RouteStatus::Blocked(mut blockage) => {
                if !context.standing_squares(bot, physics.class.cell()).is_empty() {
                    blockage.obstacle = Obstacle::Bot;
                }
                let link = plan.follower.ahead()[0].link;
                self.state = JourneyState::Planning;
                return self.on_blocked(bot, blockage, link);
            }
            RouteStatus::Scripted(stage) => {
                self.state = JourneyState::Scripted { stage, is_script_over: false };
                self.events.push(BotEvent::Scripted(stage.leg));
            }
            RouteStatus::Done => {
                let has_target_moved =
                    context.target.is_some_and(|target| plan.target != Some(target.at.pos));
                match plan.end {
                    PlanEnd::Partial(error) => return Err((Status::NoRoute, error.describe(physics))),
                    PlanEnd::Escaped => self.state = JourneyState::Planning,
                    _ if has_target_moved && self.order.to_goal => self.state = JourneyState::Planning,
                    PlanEnd::Crowded => return Ok(Action::Arrive(Some(CROWDED.into()))),
                    PlanEnd::Goal | PlanEnd::SpotInRange => return Ok(Action::Arrive(None)),
                }
            }
        }
        Ok(Action::Wait)
    }

    fn wait_for_plan(&mut self, bot: &BotView) -> Result<Action, Failure> {
        self.setbacks.seconds_without_plan += bot.physics.tick;
        if self.setbacks.seconds_without_plan < MAX_SECONDS_WITHOUT_PLAN {
            return Ok(Action::Wait);
        }
        let pos = bot.physics.level.frame.format_position(bot.body.pos);
        Err((Status::Stuck, format!("it is wedged at {pos}, with no floor under it")))
    }

    fn on_blocked(
        &mut self,
        bot: &BotView,
        blockage: Blocked,
        link: Option<Pair>,
    ) -> Result<Action, Failure> {
        self.setbacks.record(blockage, link);
        if self.setbacks.count > MAX_SETBACKS { Err(stuck(bot, blockage)) } else { Ok(Action::Wait) }
    }
}

fn stuck(bot: &BotView, blockage: Blocked) -> Failure {
    (Status::Stuck, blockage.describe(&bot.physics.class, bot.physics.level.frame))
}
