//! How much planning one tick may do.
//!
//! Work is counted from what a plan turns out to be, never from the clock or from what a cache held, so runs repeat. A
//! unit is about a microsecond of a present-day core.

use super::crowd::ArrivalGroup;
use super::order::Via;
use super::plan::{Plan, PlanEnd};
use crate::nav::costs::Costs;
use crate::nav::mesh::bounds_of_legs;
use crate::waypoints::Router;

/// The work that any tick may do, and what each bot adds to it, up to a limit.
const BASE_ALLOWANCE: i64 = 600;
const ALLOWANCE_PER_BOT: i64 = 3;
const MAX_ALLOWANCE: i64 = 4000;

const ROUTE_WORK: i64 = 15;
/// A route costs a unit more for this many body widths of its length.
const WIDTHS_PER_UNIT: f64 = 4.0;
/// For each end that had to be joined to the waypoints by searches of the navmesh.
const UNSEEN_END_WORK: i64 = 300;
/// A way out of an obstruction is found by sweeping the body in every direction.
const ESCAPE_WORK: i64 = 400;
/// The first bot in a tick to fail to reach a goal, or to take a flow field, pays for what the others then look up.
const FIRST_FAILURE_WORK: i64 = 600;
const FIRST_FIELD_WORK: i64 = 200;
/// A search of a 3D level's grid, or of its flow field's sectors, costs this much more.
const GRID_WORK: i64 = 600;
/// A search that has to avoid waypoints costs a unit more for this many of the graph's.
const WAYPOINTS_PER_UNIT: usize = 8;
/// Where the ground's cost varies: for pricing a route by waypoints, and for the floor's second and slower search.
const TOLLS_WORK: i64 = 40;
const COSTLY_SEARCH_WORK: i64 = 600;
const MAX_CONNECTIONS: usize = 64;
const FAILURE_WORK: i64 = 10;
const FOLLOWER_WORK: i64 = 1;

/// Who wants a plan.
#[derive(Clone, Copy)]
pub enum Urgency {
    /// Nobody waits on it.
    Queued = 1,
    /// A script is to be told at once whether there is a route. That may take this many times a tick's work.
    Answered = 4,
}

#[derive(Clone, Default)]
pub struct PlanBudget {
    spent: i64,
    /// The goals that have been paid for.
    goals: Vec<Option<ArrivalGroup>>,
}

impl PlanBudget {
    /// Whether another plan may be made, in a world of so many bots.
    pub fn has_room(&self, bots: usize, urgency: Urgency) -> bool {
        self.spent < urgency as i64 * (BASE_ALLOWANCE + ALLOWANCE_PER_BOT * bots as i64).min(MAX_ALLOWANCE)
    }

    pub(super) fn charge_plan(&mut self, plan: &Plan, router: Router) {
        let (route, class) = (plan.route(), router.class());
        self.spent += ROUTE_WORK + (route.length() / class.size() / WIDTHS_PER_UNIT) as i64;
        self.spent += UNSEEN_END_WORK * route.unseen_ends.len() as i64;
        if plan.via == Via::Grid {
            self.spent += grid_work(router);
        } else if matches!(plan.end, PlanEnd::Escaped) {
            self.spent += ESCAPE_WORK;
        }
    }

    /// For a search whose route is not used.
    pub(super) fn charge_search(&mut self, costs: &Costs) {
        self.spent += ROUTE_WORK + if costs.is_plain() { 0 } else { COSTLY_SEARCH_WORK };
    }

    pub(super) fn charge_costs(&mut self, costs: &Costs, plan: &Plan) {
        if !costs.is_plain() {
            let bounds = bounds_of_legs(plan.route().legs());
            let patches: usize = costs.all_layers().map(|(layer, _)| layer.near(bounds).count()).sum();
            self.spent +=
                patches as i64 + if plan.via == Via::Waypoints { TOLLS_WORK } else { COSTLY_SEARCH_WORK };
        }
    }

    /// Each of a script's own links may take a search.
    pub(super) fn charge_connections(&mut self, router: Router) {
        self.spent += ROUTE_WORK * router.connections.len().min(MAX_CONNECTIONS) as i64;
    }

    pub(super) fn charge_whole_graph(&mut self, router: Router) {
        self.spent += (router.graph.len() / WAYPOINTS_PER_UNIT) as i64;
    }

    pub(super) fn charge_failure(&mut self, goal: Option<ArrivalGroup>) {
        self.spent += FAILURE_WORK + self.first_work(goal, FIRST_FAILURE_WORK);
    }

    pub(super) fn charge_field(&mut self, goal: Option<ArrivalGroup>, router: Router) {
        self.spent += FOLLOWER_WORK + self.first_work(goal, FIRST_FIELD_WORK + grid_work(router));
    }

    fn first_work(&mut self, goal: Option<ArrivalGroup>, work: i64) -> i64 {
        if goal.is_some() && self.goals.contains(&goal) {
            return 0;
        }
        self.goals.push(goal);
        work
    }
}

fn grid_work(router: Router) -> i64 {
    if router.physics().level.has_one_floor() { 0 } else { GRID_WORK }
}
