//! Choosing the way for an order: by the waypoints, the navmesh or the grid.

use super::context::{BotContext, BotView};
use super::order::{Goal, Order, Via};
use super::route_follower::RouteFollower;
use crate::body::{Leg, Move, Physics};
use crate::geometry::Vec3;
use crate::level::Obstruction;
use crate::nav::grid::{Approach, Path, PathError, PathGoal, PathOptions, Square, ZonedPos};
use crate::nav::mesh::{MeshError, MeshOptions};
use crate::nav::navcells::{RouteEnd, TooLargeError};
use crate::waypoints::{End, Route, RouteError, RouteFilter, Router, RouterOptions, describe_no_route};

/// What it means to reach the end of a plan.
#[derive(Clone, Copy, Debug)]
pub enum PlanEnd {
    Goal,
    /// A chosen spot within range of the goal, which the bot must not stop short of or coast past.
    SpotInRange,
    /// As near to the goal as the bots that stand on it allow.
    Crowded,
    /// As near as can be to a goal that cannot be reached.
    Partial(Shortfall),
    /// Clear of an obstruction or a lift, from where the real way will be planned.
    Escaped,
}

/// Why a goal cannot be reached.
#[derive(Clone, Copy, Debug)]
pub enum Shortfall {
    Grid(PathError),
    Mesh(MeshError),
}

impl Shortfall {
    pub fn describe(self, physics: &Physics) -> String {
        match self {
            Self::Grid(error) => error.describe(physics),
            Self::Mesh(error) => error.describe(physics),
        }
    }
}

#[derive(Clone)]
pub struct Plan {
    pub follower: RouteFollower,
    pub end: PlanEnd,
    pub via: Via,
    /// Whether the plan goes over the floor because the waypoints gave no route.
    pub is_stand_in: bool,
    /// For a way over the navcells, the path and its goal.
    pub grid: Option<(Path, PathGoal)>,
    /// The standing bots that the plan already goes round.
    pub avoided_squares: Vec<Square>,
    /// The graph's revision and the followed bot's position when the plan was made.
    revision: u64,
    pub target: Option<Vec3>,
    /// Whether an obstruction has since barred the plan, or may have made room for a better one.
    pub is_stale: bool,
}

pub enum PlanError {
    Route(RouteError),
    Path(PathError),
    Mesh(MeshError),
    TooLarge(TooLargeError),
    BotGone,
    ObstructionGone,
}

impl PlanError {
    pub fn describe(&self, router: Router, avoid: &RouteFilter) -> String {
        match self {
            Self::Route(error) => describe_no_route(router, error, avoid),
            Self::Path(error) => error.describe(router.physics()),
            Self::Mesh(error) => error.describe(router.physics()),
            Self::TooLarge(TooLargeError(error)) => error.clone(),
            Self::BotGone => "the bot that it followed is dead or gone".into(),
            Self::ObstructionGone => "the obstruction that it made for has been removed".into(),
        }
    }

    pub fn is_goal_off_floor(&self) -> bool {
        matches!(
            self,
            Self::Route(RouteError::CannotStand(RouteEnd::Goal, ..))
                | Self::Mesh(
                    MeshError::CannotStand(RouteEnd::Goal, ..) | MeshError::OffMesh(RouteEnd::Goal, _)
                )
                | Self::Path(
                    PathError::CannotStand(RouteEnd::Goal, ..) | PathError::OffGrid(RouteEnd::Goal, _)
                )
        )
    }
}

impl Plan {
    /// `options` are the order's, made stricter by what has gone wrong.
    pub fn new(
        order: &Order,
        options: &RouterOptions,
        bot: &BotView,
        context: &BotContext,
    ) -> Result<Self, PlanError> {
        let from = bot.zoned_pos();
        let goal = path_goal(order, from, context)?;
        let planner = Planner { order, options, from, router: context.router };
        let plan = if bot.physics.level.obstructions().blocking_at(&bot.physics.hull, from.pos).is_some() {
            planner.out_of_obstruction()?
        } else if let Some(plan) = planner.off_lift(bot.physics) {
            plan
        } else {
            planner.by_best_means(goal)?
        };
        Ok(Self { target: context.target.map(|target| target.at.pos), ..plan })
    }

    pub fn along(path: Path, goal: PathGoal, end: PlanEnd, router: Router) -> Self {
        let route = Route::from_path(router.class(), &path);
        Self { via: Via::Grid, grid: Some((path, goal)), ..Self::following(route, end, router) }
    }

    fn following(route: Route, end: PlanEnd, router: Router) -> Self {
        Self {
            follower: RouteFollower::new(route),
            end,
            via: Via::Waypoints,
            is_stand_in: false,
            grid: None,
            avoided_squares: Vec::new(),
            revision: router.graph.revision(),
            target: None,
            is_stale: false,
        }
    }

    pub fn end_pos(&self) -> ZonedPos {
        self.grid.as_ref().map_or(self.follower.route.end().into(), |(path, _)| path.end())
    }

    /// Whether the rest of the plan is still worth following. A leg other than a walk is always finished.
    pub fn is_valid(&self, bot: &BotView, context: &BotContext) -> bool {
        let is_committed =
            self.follower.ahead().first().is_some_and(|stage| stage.leg.movement != Move::Walk);
        let has_graph_changed =
            self.via == Via::Waypoints && self.revision != context.router.graph.revision();
        is_committed || !(self.is_stale || has_graph_changed || context.has_target_strayed(bot, self.target))
    }

    pub fn obstruction_changed(&mut self, changed: &Obstruction, router: Router) {
        let ahead = self.follower.ahead();
        self.is_stale |= if changed.paint.is_some() {
            self.via != Via::Waypoints
        } else if router.physics().level.obstructions().get(changed.id).is_some() {
            let mut navcells = router.nav.navcells.clone();
            navcells.physics.hull.zone = changed.zone;
            ahead.iter().any(|stage| navcells.hits_obstruction(&stage.leg, changed))
        } else {
            // The obstruction is gone, which may open a better way than any but a straight one.
            ahead.len() > 1 || !matches!(self.end, PlanEnd::Goal)
        };
    }
}

/// The order's goal, as the grid's searches take it.
pub fn path_goal(order: &Order, from: ZonedPos, context: &BotContext) -> Result<PathGoal, PlanError> {
    let router = context.router;
    let range = Approach::range(order.beyond, order.within);
    let goal = match order.goal {
        Goal::Position(pos) => pos,
        Goal::Waypoint(id) => {
            router.end_position(End::Waypoint(id), RouteEnd::Goal).map_err(PlanError::Route)?.into()
        }
        Goal::Bot(_) => context.target.ok_or(PlanError::BotGone)?.at,
        Goal::Field(ref goals) => {
            let flow = &router.nav.flow;
            let start =
                router.nav.free_spot(from, f64::INFINITY, &[]).map_err(PlanError::TooLarge)?.unwrap_or(from);
            let end = router.nav.ask_grid(start.pos, &goals.bounds, |grid| {
                flow.path_end(grid, goals, &flow.sample(grid, goals, start)?.steer_target)
            });
            end.map_err(PlanError::TooLarge)?.map_err(PlanError::Path)?.end
        }
        Goal::Obstruction(id) => {
            let target = router.physics().level.obstructions().get(id).ok_or(PlanError::ObstructionGone)?;
            return Ok(PathGoal::Near(Approach::to(&target, range)));
        }
    };
    if order.beyond.is_some() {
        return Ok(PathGoal::around(goal, range, router.physics()));
    }
    Ok(PathGoal::At(goal))
}

struct Planner<'a> {
    order: &'a Order,
    options: &'a RouterOptions,
    from: ZonedPos,
    router: Router<'a>,
}

impl Planner<'_> {
    fn by_best_means(&self, goal: PathGoal) -> Result<Plan, PlanError> {
        let via = self.order.via.unwrap_or(Via::default_for(self.router));
        if via != Via::Waypoints {
            return self.over_floor(via, goal);
        }
        let floor = Via::over_floor(self.router);
        match self.by_waypoints(&goal) {
            Err(_) if self.order.nearest => self.over_floor(floor, goal),
            Err(PlanError::Route(error))
                if self.order.via.is_none()
                    && self.router.floor_may_stand_in(&error, &self.order.routing) =>
            {
                let plan = self.over_floor(floor, goal).map_err(|_| PlanError::Route(error))?;
                Ok(Plan { is_stand_in: true, ..plan })
            }
            outcome => outcome,
        }
    }

    fn over_floor(&self, via: Via, goal: PathGoal) -> Result<Plan, PlanError> {
        if via == Via::Navmesh { self.by_navmesh(&goal) } else { self.by_grid(goal) }
    }

    fn by_navmesh(&self, goal: &PathGoal) -> Result<Plan, PlanError> {
        let to = |pos: Vec3, reached: PlanEnd, nearest: bool| {
            let options = MeshOptions { kinds: self.options.link_kinds(), nearest, ..MeshOptions::ANY_MOVE };
            let path = self.router.nav.mesh.path(self.from.pos, pos, &options).map_err(PlanError::Mesh)?;
            let end = path.shortfall.map_or(reached, |error| PlanEnd::Partial(Shortfall::Mesh(error)));
            let route = Route::from_mesh(self.router.class(), &path);
            Ok(Plan { via: Via::Navmesh, ..Plan::following(route, end, self.router) })
        };
        let to_range = |goal: &PathGoal| to(self.spot_in_range(goal)?, PlanEnd::SpotInRange, false);
        let outcome = match (goal, self.order.within) {
            (PathGoal::Near(_), _) => to_range(goal),
            (PathGoal::At(spot), None) => to(spot.pos, PlanEnd::Goal, false),
            (&PathGoal::At(spot), Some(within)) => to(spot.pos, PlanEnd::Goal, false).or_else(|error| {
                to_range(&PathGoal::around(spot, 0.0..within, self.router.physics())).map_err(|_| error)
            }),
        };
        if outcome.is_err() && self.order.nearest { to(goal.pos(), PlanEnd::Goal, true) } else { outcome }
    }

    /// Only the grid knows of ranges, so it chooses a spot for the other means.
    fn spot_in_range(&self, goal: &PathGoal) -> Result<Vec3, PlanError> {
        let options = PathOptions { leaps: self.options.avoid.allows_leaps(), ..PathOptions::default() };
        let path = self.router.nav.last_stretch(self.from, goal, &options).map_err(PlanError::TooLarge)?;
        Ok(path.map_err(PlanError::Path)?.end().pos)
    }

    fn by_waypoints(&self, goal: &PathGoal) -> Result<Plan, PlanError> {
        let (to, end) = match (goal, &self.order.goal) {
            (PathGoal::Near(_), _) => (End::Position(self.spot_in_range(goal)?), PlanEnd::SpotInRange),
            (_, &Goal::Waypoint(id)) => (End::Waypoint(id), PlanEnd::Goal),
            (PathGoal::At(spot), _) if self.order.to_goal => (End::Position(spot.pos), PlanEnd::Goal),
            (PathGoal::At(spot), _) => {
                (End::Waypoint(self.router.exit_for(spot.pos).map_err(PlanError::Route)?), PlanEnd::Goal)
            }
        };
        let route =
            self.router.route(End::Position(self.from.pos), to, self.options).map_err(PlanError::Route)?;
        Ok(Plan::following(route, end, self.router))
    }

    fn by_grid(&self, goal: PathGoal) -> Result<Plan, PlanError> {
        if let Some(path) = self.straight(&goal) {
            return Ok(Plan::along(path, goal, PlanEnd::Goal, self.router));
        }
        let outcome = self.along_path(goal.clone(), PathOptions::default());
        if outcome.is_ok() {
            return outcome;
        }
        if let (&PathGoal::At(spot), Some(within)) = (&goal, self.order.within) {
            let in_range = PathGoal::around(spot, 0.0..within, self.router.physics());
            if let Ok(plan) = self.along_path(in_range, PathOptions::default()) {
                return Ok(plan);
            }
        }
        let nearest = PathOptions { nearest: true, ..PathOptions::default() };
        if self.order.nearest { self.along_path(goal, nearest) } else { outcome }
    }

    fn along_path(&self, goal: PathGoal, options: PathOptions) -> Result<Plan, PlanError> {
        let path = self.path(&goal, options)?;
        let reached = if matches!(goal, PathGoal::At(_)) { PlanEnd::Goal } else { PlanEnd::SpotInRange };
        let end = path.shortfall.map_or(reached, |error| PlanEnd::Partial(Shortfall::Grid(error)));
        Ok(Plan::along(path, goal, end, self.router))
    }

    /// A straight walk needs no grid to be built, and passes gaps that hold no navcell.
    fn straight(&self, goal: &PathGoal) -> Option<Path> {
        let physics = self.router.physics();
        let PathGoal::At(spot) = goal else { return None };
        if physics.level.room.is_some() || !physics.level.paints.is_empty() {
            return None;
        }
        let feet = physics.stand(spot.pos).ok()?;
        let is_clear = self.router.nav.navcells.can_walk(self.from.pos, feet);
        is_clear.then(|| Path::walk(vec![self.from, feet.into()]))
    }

    fn path(&self, goal: &PathGoal, options: PathOptions) -> Result<Path, PlanError> {
        let leaps = self.options.avoid.allows_leaps();
        let answer = self.router.nav.grid_path(self.from, goal, &PathOptions { leaps, ..options });
        answer.map_err(PlanError::TooLarge)?.map_err(PlanError::Path)
    }

    fn out_of_obstruction(&self) -> Result<Plan, PlanError> {
        let path = self.router.nav.path_out(self.from, None, &[]).map_err(PlanError::TooLarge)?;
        let path = path.map_err(PlanError::Path)?;
        Ok(Plan::following(Route::from_path(self.router.class(), &path), PlanEnd::Escaped, self.router))
    }

    /// If the bot is on a lift, a ride up to the highest spot that the lift's links lead to.
    fn off_lift(&self, physics: &Physics) -> Option<Plan> {
        let lift = &physics.level.fixtures.movers[physics.lift_under(self.from.pos)?];
        let graph = self.router.graph;
        let is_ride = |movement| matches!(movement, Move::Lift { aim_point } if lift.contains_xy(aim_point));
        let highest = |rides: Vec<(Vec3, Move)>| {
            let rides = rides.into_iter().filter(|&(_, movement)| is_ride(movement));
            rides.max_by(|a, b| a.0.z.total_cmp(&b.0.z))
        };
        let by_graph = highest(graph.links().map(|(_, to, link)| (graph.pos(to), link.movement)).collect());
        let (to, movement) = by_graph.or_else(|| {
            let crossings = self.router.nav.mesh.fixture_crossings();
            highest(crossings.map(|crossing| (crossing.leg.to, crossing.leg.movement)).collect())
        })?;
        let leg = Leg { from: self.from.pos, to, movement };
        let route = Route::along(self.router.class(), leg.from, [leg]);
        Some(Plan::following(route, PlanEnd::Escaped, self.router))
    }
}
