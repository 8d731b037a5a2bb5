//! A journey's side of following a flow field: starting a [`FlowFollower`], and the last step after it stops.

use super::context::{BotContext, BotView};
use super::flow_follower::FlowFollower;
use super::order::{Goal, Order};
use super::plan::{Plan, PlanEnd};
use super::planner::path_goal;
use crate::geometry::Vec3;
use crate::nav::flow::{FieldId, Goals, SteerTarget};
use crate::nav::grid::{CostedGrid, GridPin, Path, ZonedPos};
use crate::waypoints::{Router, RouterOptions};

/// In body widths. Nearer than this to a bot that it follows, a bot has no use for a field.
const MIN_FOLLOW_DISTANCE: f64 = 8.0;
/// The field ends at this share of that distance, so that the next plan is not a field again.
const STOP_SHARE: f64 = 0.9;
/// Seconds between the checks that a bot on a flow field makes of the bot that it follows.
const TARGET_CHECK_SECONDS: f64 = 0.25;

#[derive(Clone)]
pub struct FlowPlan {
    pub follower: FlowFollower,
    /// If the field keeps off waypoints, the graph's revision that it was made for.
    graph_revision: Option<u64>,
    /// Apart from the follower, which is all that most ticks read.
    field: Box<Field>,
}

#[derive(Clone)]
struct Field {
    goals: Goals,
    options: RouterOptions,
    /// Where the followed bot was when the plan was made.
    target: Option<Vec3>,
    /// Keeps the grid that the follower moves on.
    _pin: GridPin,
}

impl FlowPlan {
    /// `None` where a field does not serve, and a path has to: out of an obstruction, by a leap, or to say why not.
    pub fn new(order: &Order, bot: &BotView, context: &BotContext) -> Option<Self> {
        let physics = bot.physics;
        let here = bot.zoned_pos();
        let goals = match &order.goal {
            Goal::Field(goals) => goals.clone(),
            _ => Goals::new(path_goal(order, here, context).ok()?, Vec::new()),
        };
        let mut handover = 0.0;
        if let Some(target) = context.target {
            let range = if order.beyond.is_none() { order.within.unwrap_or(0.0) } else { 0.0 };
            let near = range.max(target.contact_distance) + MIN_FOLLOW_DISTANCE * physics.class.size();
            if here.pos.distance(target.at.pos) <= near {
                return None;
            }
            handover = STOP_SHARE * near;
        }
        if physics.level.obstructions().blocking_at(&physics.hull, here.pos).is_some() {
            return None;
        }
        let nav = context.router.nav;
        let costs = context.router.costs(&order.routing);
        if costs.avoided.is_some() {
            nav.flow_path(here, &goals, &costs).ok()?.ok()?;
        }
        let start = |grid: &CostedGrid| {
            let point = nav.flow.sample(grid, &goals, here)?.start.point;
            let handover = handover / grid.zones.cells.cell_size;
            Ok((
                FlowFollower::new(FieldId::new(grid, &goals), point, handover, context.crowd.now),
                grid.pin(),
            ))
        };
        let (follower, pin) = nav.ask_field(here.pos, &goals, &costs, start).ok()?.ok()?;
        let target = context.target.map(|target| target.at.pos);
        let graph_revision =
            order.routing.avoid.may_exclude_waypoints().then(|| context.router.graph.revision());
        Some(Self {
            follower,
            graph_revision,
            field: Box::new(Field { goals, options: order.routing.clone(), target, _pin: pin }),
        })
    }

    pub fn goals(&self) -> &Goals {
        &self.field.goals
    }

    /// Bots that follow another all check on it in the same ticks, so that they share their fields.
    pub fn is_valid(&self, pos: Vec3, context: &BotContext) -> bool {
        let period = (TARGET_CHECK_SECONDS / context.crowd.tick).ceil() as u32;
        !(context.crowd.now.is_multiple_of(period) && context.has_target_strayed(pos, self.field.target))
    }

    #[inline]
    pub fn has_avoided_changed(&self, router: Router) -> bool {
        self.graph_revision.is_some_and(|revision| revision != router.graph.revision())
    }

    /// Asks a question of the grid that the follower moves on, unless that has been dropped.
    pub fn ask<T>(&self, router: Router, question: impl FnOnce(&CostedGrid) -> T) -> Option<T> {
        let costs = router.costs(&self.field.options).stepped();
        router.nav.with_built_grid(self.follower.window(), |grid| question(&grid.costed(costs)))
    }

    /// The way that the field gives from a position.
    pub fn path_from(&self, here: ZonedPos, router: Router) -> Option<Path> {
        router.nav.flow_path(here, self.goals(), &router.costs(&self.field.options)).ok()?.ok()
    }

    /// The walk from the field's last steer target to the very goal, which may be off the navcells.
    pub fn last_step(&self, target: &SteerTarget, here: ZonedPos, router: Router) -> Option<Plan> {
        let spot = self.ask(router, |grid| router.nav.flow.path_end(grid, self.goals(), target))?.ok()?.end;
        let end = PlanEnd::at(&self.goals().all()[0]);
        Some(Plan::along(Path::walk(vec![here, spot]), end, router))
    }
}
