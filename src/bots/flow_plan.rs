//! A journey's side of following a flow field: starting a [`FlowFollower`], and the last step after it stops.

use super::context::{BotContext, BotView};
use super::crowd::FlowFollower;
use super::order::{Goal, Order};
use super::plan::{Plan, PlanEnd, path_goal};
use crate::geometry::Vec3;
use crate::nav::Nav;
use crate::nav::flow::{FieldId, Goals, SteerTarget};
use crate::nav::grid::{Grid, GridPin, Path, PathGoal, ZonedPos};
use crate::waypoints::Router;

/// In body widths. Nearer than this to a bot that it follows, a bot has no use for a field.
const MIN_FOLLOW_DISTANCE: f64 = 8.0;
/// The field ends at this share of that distance, so that the next plan is not a field again.
const STOP_SHARE: f64 = 0.9;

#[derive(Clone)]
pub struct FlowPlan {
    pub goals: Goals,
    /// The follower as it began. The world keeps the copy that moves.
    pub follower: FlowFollower,
    /// The tick and the place at which the plan was made, which tell it from the bot's earlier ones.
    pub start: (u32, Vec3),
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
        let now = context.crowd.tick;
        let goals = match &order.goal {
            Goal::Field(goals) => goals.clone(),
            _ => Goals::new(path_goal(order, here, context).ok()?, Vec::new()),
        };
        let mut within = if let PathGoal::At(_) = goals.all()[0] { order.within.unwrap_or(0.0) } else { 0.0 };
        if let Some(target) = context.target {
            let near = within.max(target.contact_distance) + MIN_FOLLOW_DISTANCE * physics.class.size();
            if here.pos.distance(target.at.pos) <= near {
                return None;
            }
            within = STOP_SHARE * near;
        }
        if physics.level.obstructions().blocking_at(&physics.hull, here.pos).is_some() {
            return None;
        }
        let nav = context.router.nav;
        let start = |grid: &Grid| {
            let point = nav.flow.sample(grid, &goals, here)?.start.point;
            let within = within / grid.zones.cells.cell_size;
            Ok((FlowFollower::new(FieldId::new(grid, &goals), point, within, now), grid.pin()))
        };
        let (follower, pin) = nav.ask_grid(here.pos, &goals.bounds, start).ok()?.ok()?;
        let target = context.target.map(|target| target.at.pos);
        Some(Self { goals, follower, start: (now, here.pos), target, _pin: pin })
    }

    pub fn is_valid(&self, bot: &BotView, context: &BotContext) -> bool {
        self.target.is_none() || context.target.is_some() && !context.has_target_strayed(bot, self.target)
    }

    /// The way that the field gives from a position.
    pub fn path_from(&self, here: ZonedPos, nav: &Nav) -> Option<Path> {
        nav.flow_path(here, &self.goals).ok()?.ok()
    }

    /// The walk from the field's last steer target to the very goal, which may be off the navcells.
    pub fn last_step(&self, target: &SteerTarget, bot: &BotView, router: Router) -> Option<Plan> {
        let path_end = |grid: &Grid| router.nav.flow.path_end(grid, &self.goals, target);
        let spot = router.nav.with_built_grid(self.follower.window(), path_end)?.ok()?.end;
        let (goal, end) = match &self.goals.all()[0] {
            PathGoal::At(_) => (PathGoal::At(spot), PlanEnd::Goal),
            near => (near.clone(), PlanEnd::SpotInRange),
        };
        Some(Plan::along(Path::walk(vec![bot.zoned_pos(), spot]), goal, end, router))
    }
}
