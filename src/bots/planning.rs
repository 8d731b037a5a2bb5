//! Meeting a bot's wish for a plan, or for more of its flow field. Both fill caches that bots share, so the world
//! does them one bot at a time.

use super::bot::Bot;
use super::context::{BotContext, BotView};
use super::crowd::{ArrivalGroup, Neighbors};
use super::flow_follower::FieldQuery;
use super::flow_plan::FlowPlan;
use super::journey::{Ending, Journey, JourneyState};
use super::order::{AlongKind, BotEvent, Status, Via};
use super::plan::{Plan, PlanEnd};
use super::plan_budget::PlanBudget;
use super::planner::{Planner, Traveller, path_goal};
use super::reason::{PlanCause, PlanError, Reason};
use crate::body::Move;
use crate::nav::access::Access;
use crate::nav::costs::Costs;
use crate::nav::grid::{CostedGrid, PathGoal, Square, ZonedPos};
use crate::waypoints::Router;

/// In body widths, how far away the standing bots may be that a detour goes round.
const DETOUR_RANGE: f64 = 48.0;

impl Bot {
    /// The tick since which the bot has wanted a plan, if one can be made now.
    #[inline]
    pub fn wants_plan_since(&self) -> Option<u32> {
        let journey = self.active_journey()?;
        let request = journey.request?;
        let is_on_link = journey.plan().is_some_and(|plan| plan.corridor.is_on_link());
        (self.body.is_grounded && !is_on_link).then_some(request.tick)
    }

    /// Makes the plan that the bot wants, if it wants one. `slot` is its place in the crowd.
    pub fn make_plan(&mut self, slot: u32, context: &BotContext, budget: &mut PlanBudget) {
        if self.wants_plan_since().is_none() {
            return;
        }
        let is_detour =
            self.journey().and_then(|journey| journey.request).is_some_and(|request| request.is_detour);
        let squares = if is_detour { self.squares_to_go_round(slot, context) } else { Vec::new() };
        let team = self.acting_team().map(str::to_owned);
        let Some(journey) = &mut self.journey else { return };
        journey.setbacks.options.avoid.names.extend(self.barred_kinds.iter().map(|&kind| kind.into()));
        self.gait.link_speed = self.gait.top_speed();
        self.physics.class.speed = self.gait.top_speed();
        let pace = self.gait.walking_speed() / context.router.class().speed;
        let traveller = Traveller {
            bot: BotView { physics: &self.physics, body: &self.body, zone: self.zone },
            access: Access { states: &self.physics.fixture_states, team: team.as_deref(), pace },
            costs: &context.router.costs(&journey.order.routing),
            is_held_back: self.gait.crouches() || journey.order.along_kind == AlongKind::File,
        };
        if is_detour {
            if journey.plan_detour(traveller, &squares, context, budget) {
                self.avoidance.forget_blockers();
                self.events.push(BotEvent::Planned(Some(PlanCause::Detour)));
            }
        } else if let Err(ending) = journey.plan_afresh(traveller, context, budget, &mut self.events) {
            self.end_order(ending);
        }
        self.update_speed();
    }

    /// Works out what a flow follower has asked for, so that it can go on in the same tick.
    pub fn ask_field(&mut self, query: FieldQuery, router: Router, now: u32) {
        let here = self.zoned_pos();
        let Some(journey) = &mut self.journey else { return };
        let JourneyState::OnFlowField(plan) = &mut journey.state else { return };
        let nav = router.nav;
        match query {
            FieldQuery::Target(cell) => {
                let find = |grid: &CostedGrid| {
                    Some((nav.flow.steer_target(grid, plan.goals(), cell).ok()?.0, grid.zones.costs.of(cell)))
                };
                match plan.ask(router, find).flatten() {
                    Some(target) => {
                        plan.follower.set_target(target, nav.flow.cache().revision(), &mut journey.progress);
                    }
                    _ => journey.drop_plan(now),
                }
            }
            FieldQuery::End(target) => match plan.last_step(&target, here, router) {
                Some(plan) => journey.follow(JourneyState::OnRoute(Box::new(plan))),
                None => journey.drop_plan(now),
            },
        }
    }

    fn squares_to_go_round(&self, slot: u32, context: &BotContext) -> Vec<Square> {
        let agent = &self.to_agent(slot);
        let mut squares = Vec::new();
        let range = DETOUR_RANGE * self.physics.class.size().max(2.0 * self.radius);
        Neighbors::of(agent, context.crowd, context.router.nav, context.target.map(|it| it.slot))
            .visit_blockers(range, |other| {
                let center = ZonedPos { pos: other.pos, zone: Some(other.zone) };
                squares.push(Square { center, half_side: other.radius + self.radius });
            });
        squares
    }
}

impl Journey {
    fn follow(&mut self, state: JourneyState) {
        self.state = state;
        self.request = None;
        self.plan_cause = None;
        self.setbacks.obstruction = None;
        self.progress.change_plan(self.plan().is_some_and(|plan| matches!(plan.end, PlanEnd::Escaped)));
    }

    fn follow_route(&mut self, mut plan: Plan, costs: &Costs, context: &BotContext, budget: &mut PlanBudget) {
        plan.heed(costs, &self.order.routing, context.router);
        budget.charge_costs(costs, &plan);
        budget.charge_connections(context.router);
        budget.charge_plan(&plan, context.router);
        plan.target = context.target.map(|target| target.at.pos);
        self.follow(JourneyState::OnRoute(Box::new(plan)));
    }

    fn plan_afresh(
        &mut self,
        traveller: Traveller,
        context: &BotContext,
        budget: &mut PlanBudget,
        events: &mut Vec<BotEvent>,
    ) -> Result<(), Ending> {
        let bot = traveller.bot;
        if self.order.via == Some(Via::Flow)
            && self.order.along.is_empty()
            && !self.setbacks.has_flow_failed
            && !self.is_quicker_by_fixtures(traveller, context, budget)
            && let Some(plan) = FlowPlan::new(&self.order, &bot, context)
        {
            budget.charge_field(Some(ArrivalGroup::new(plan.goals().key, 0)), context.router);
            events.push(BotEvent::Planned(self.plan_cause));
            self.follow(JourneyState::OnFlowField(plan));
            return Ok(());
        }
        if self.flow_plan().is_some() {
            self.state = JourneyState::Planning;
        }
        if !self.order.routing.avoid.ids.is_empty() {
            budget.charge_whole_graph(context.router);
        }
        let uncrowded = self.setbacks.uncrowded_options();
        let plan_to = |goal: PathGoal| {
            let plan_with = |options| {
                Planner::new(&self.order, options, traveller, context.router)
                    .plan(goal.clone(), self.points_passed.map(|passed| passed as usize))
            };
            let past_queues = uncrowded.as_ref().and_then(|options| plan_with(options).ok());
            past_queues.filter(Plan::is_whole).map_or_else(|| plan_with(&self.setbacks.options), Ok)
        };
        match path_goal(&self.order, bot.zoned_pos(), context).and_then(plan_to) {
            Ok(plan) => {
                events.push(BotEvent::Planned(self.plan_cause));
                // An obstruction that moves may hide the waypoints in every tick, which is no fault of the graph's.
                if self.plan_cause != Some(PlanCause::Obstruction) {
                    events.extend(plan.route().unseen_ends.iter().map(|&pos| BotEvent::UnseenEnd(pos)));
                }
                if plan.route().legs().any(|leg| matches!(leg.movement, Move::Custom(_))) {
                    events.push(BotEvent::PlansScripted);
                }
                if plan.is_stand_in {
                    events.push(BotEvent::OverFloor(plan.route().end()));
                }
                self.follow_route(plan, traveller.costs, context, budget);
                Ok(())
            }
            Err(error) => {
                budget.charge_failure(self.group);
                match self.setbacks.blockage_to_blame(self.plan_cause) {
                    // A followed bot in mid-leap has no floor for the moment. Others go first meanwhile.
                    _ if error.is_goal_off_floor() && context.target.is_some() => {
                        self.request = None;
                        self.ask_for_plan(context.crowd.now);
                        Ok(())
                    }
                    Some(blockage) if !matches!(error, PlanError::BotGone) => {
                        Err(Ending(Status::Stuck, Some(Reason::blocked(blockage, bot.physics))))
                    }
                    _ => Err(self.failure(error, context.router)),
                }
            }
        }
    }

    /// Whether the best way is one that a flow field lacks.
    fn is_quicker_by_fixtures(
        &self,
        traveller: Traveller,
        context: &BotContext,
        budget: &mut PlanBudget,
    ) -> bool {
        if !context.router.has_ways_off_grid() {
            return false;
        }
        budget.charge_search(traveller.costs);
        budget.charge_connections(context.router);
        let planner = Planner::new(&self.order, &self.setbacks.options, traveller, context.router);
        path_goal(&self.order, traveller.bot.zoned_pos(), context)
            .is_ok_and(|goal| matches!(planner.by_fixtures(&goal), Ok(Some(_))))
    }

    /// Returns whether there is a way round. If not, the present plan stays.
    fn plan_detour(
        &mut self,
        traveller: Traveller,
        squares: &[Square],
        context: &BotContext,
        budget: &mut PlanBudget,
    ) -> bool {
        let planner = Planner::new(&self.order, &self.setbacks.options, traveller, context.router);
        let present = self.plan().map_or(&[][..], |plan| plan.corridor.follower.ahead());
        let goal = path_goal(&self.order, traveller.bot.zoned_pos(), context).ok();
        let detour = goal.and_then(|goal| planner.detour(goal, present, squares));
        let is_found = detour.is_some();
        self.setbacks.last_detour = Some((context.crowd.now, is_found));
        self.request = None;
        budget.charge_failure(None);
        if let Some(plan) = detour {
            self.follow_route(plan, traveller.costs, context, budget);
        }
        is_found
    }
}
