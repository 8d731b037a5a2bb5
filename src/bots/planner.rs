//! Choosing the way for an order: by the waypoints, the navmesh or the grid.

use super::context::{BotContext, BotView, room_grid};
use super::given_route::GivenRoute;
use super::order::{Goal, Order, Via};
use super::plan::{GivenPoints, Plan, PlanEnd};
use super::reason::PlanError;
use super::way_out::{WayOut, way_down, way_out_of_sweep, ways_out};
use crate::body::{Leg, Move};
use crate::geometry::{SortByNumber, Vec3};
use crate::level::Obstruction;
use crate::nav::access::Access;
use crate::nav::costs::Costs;
use crate::nav::grid::{Approach, Path, PathError, PathGoal, PathOptions, Square, ZonedPos};
use crate::nav::mesh::{LinkKinds, MeshError};
use crate::nav::navcells::RouteEnd;
use crate::waypoints::{End, Route, Router, RouterOptions, Stage};

/// In body widths, the step by which a detour's end is sought along a route.
const REJOIN_STRIDE: f64 = 4.0;
/// A rider weighs so many of its deck's landings.
const MAX_LANDINGS: usize = 8;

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
            let end = router.nav.ask_field(start.pos, goals, &router.costs(&order.routing), |grid| {
                flow.path_end(grid, goals, &flow.sample(grid, goals, start)?.steer_target)
            });
            // A fixture may lead to a goal that the field does not.
            let reached_otherwise = |error| {
                let is_reachable = |goal: &&PathGoal| {
                    router.nav.mesh.check_reachable(from.pos, goal.pos(), LinkKinds::ALL).is_ok()
                };
                let rank = |goal: &&PathGoal| (!is_reachable(goal), goal.pos().distance(from.pos).to_bits());
                let has_other_ways = router.has_ways_off_grid() || !router.graph.is_empty();
                goals
                    .all()
                    .iter()
                    .filter(|_| has_other_ways)
                    .min_by_key(rank)
                    .cloned()
                    .ok_or(PlanError::Path(error))
            };
            match end.map_err(PlanError::TooLarge)? {
                Ok(end) => end.end,
                Err(error) => return reached_otherwise(error),
            }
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

/// The bot that a plan is for. Its physics are at its top speed.
#[derive(Clone, Copy)]
pub struct Traveller<'a> {
    pub bot: BotView<'a>,
    pub access: Access<'a>,
    pub costs: &'a Costs<'a>,
    /// Whether the bot may walk at less than its top speed.
    pub is_held_back: bool,
}

#[derive(Clone, Copy)]
pub struct Planner<'a> {
    order: &'a Order,
    /// The order's, made stricter by what has gone wrong.
    options: &'a RouterOptions,
    costs: &'a Costs<'a>,
    bot: BotView<'a>,
    access: Access<'a>,
    is_held_back: bool,
    from: ZonedPos,
    router: Router<'a>,
}

impl<'a> Planner<'a> {
    pub fn new(
        order: &'a Order,
        options: &'a RouterOptions,
        traveller: Traveller<'a>,
        router: Router<'a>,
    ) -> Self {
        let Traveller { bot, access, costs, is_held_back } = traveller;
        Self { order, options, costs, access, is_held_back, bot, from: bot.zoned_pos(), router }
    }

    /// `points_passed` is how far the bot has got along the order's route, if it has one and has set out on it.
    pub fn plan(&self, goal: PathGoal, points_passed: Option<usize>) -> Result<Plan, PlanError> {
        let physics = self.bot.physics;
        if let Some(obstruction) = physics.level.obstructions().blocking_at(&physics.hull, self.from.pos) {
            self.out_of(&obstruction, &goal)
        } else if let Some(leg) = way_down(&self.bot)
            .or_else(|| self.off_deck(goal.pos()))
            .or_else(|| way_out_of_sweep(&self.bot, self.router))
        {
            let route = Route::along(self.router.class(), leg.from, [leg]);
            Ok(Plan::new(route, Via::Navmesh, PlanEnd::Escaped, self.router))
        } else {
            let plan = self
                .along_given_route(&goal, points_passed)
                .map_or_else(|| self.by_best_means(goal.clone()), Ok)?;
            self.at_own_speed(plan, &goal)
        }
    }

    /// `None` if the order has no route, or that is barred.
    fn along_given_route(&self, goal: &PathGoal, points_passed: Option<usize>) -> Option<Plan> {
        let points = Some(&*self.order.along).filter(|points| !points.is_empty())?;
        let given = GivenRoute {
            router: self.router,
            bot: self.bot,
            access: self.access,
            options: self.options,
            kind: self.order.along_kind,
        };
        let first = points_passed.unwrap_or_else(|| given.entry(points));
        let from =
            |pos: Vec3| Planner { from: if pos == self.from.pos { self.from } else { pos.into() }, ..*self };
        let plain_order = Order { via: self.order.via, ..Order::to(self.order.goal.clone()) };
        let find = |start: Vec3, end: Vec3| {
            let (planner, end) = (Planner { order: &plain_order, ..from(start) }, PathGoal::At(end.into()));
            let over_floor = planner.over_floor(Via::over_floor(self.router), end.clone());
            Ok(over_floor.or_else(|_| planner.by_best_means(end))?.corridor.follower.route)
        };
        let (mut route, stages_to) = given.plan(&points[first..], find)?;
        let mut end = PlanEnd::Goal;
        if route.stages.is_empty() || route.end().distance(goal.pos()) > self.router.physics().hull.skin {
            let rest = from(route.end()).by_best_means(goal.clone()).ok()?;
            end = rest.end;
            route.extend(rest.corridor.follower.route);
        }
        let stages_after = stages_to.into_iter().map(|stages| route.stages.len() - stages).collect();
        let mut plan = Plan::new(route, Via::default_for(self.router), end, self.router);
        plan.given_points = Some(GivenPoints { first, stages_after });
        Some(plan)
    }

    fn path_options(&self) -> PathOptions<'a> {
        PathOptions {
            leaps: self.options.avoid.allows_leaps(),
            costs: Some(self.costs),
            ..PathOptions::default()
        }
    }

    /// A way over the grid round standing bots: back onto the `present` route, or else to the goal.
    pub fn detour(&self, goal: PathGoal, present: &[Stage], squares: &[Square]) -> Option<Plan> {
        let (goal, end) = match self.rejoining_point(present, squares) {
            Some(point) => (PathGoal::At(point.into()), PlanEnd::Escaped),
            None => (goal.clone(), PlanEnd::at(&goal)),
        };
        let options = PathOptions { squares, ..self.path_options() };
        let mut plan = Plan::along(self.router.nav.local_path(self.from, &goal, &options)?, end, self.router);
        plan.corridor.kept_corners = plan.route().points();
        self.fit_to_speed(&mut plan).is_none().then_some(plan)
    }

    /// The start of the route's first link; or on a large level, the first point well ahead that is clear of the squares.
    fn rejoining_point(&self, present: &[Stage], squares: &[Square]) -> Option<Vec3> {
        let nav = self.router.nav;
        let stride = REJOIN_STRIDE * nav.class().size();
        let is_clear =
            |pos: Vec3| squares.iter().all(|it| it.center.pos.distance(pos) > it.half_side + stride);
        let mut pos = self.from.pos;
        for Stage { leg, .. } in present {
            if leg.movement != Move::Walk {
                return Some(leg.from);
            }
            let strides = if nav.is_one_window() { 0 } else { (pos.distance(leg.to) / stride) as usize };
            for _ in 0..strides {
                pos = nav.mesh.walk_towards(pos, pos.move_towards(leg.to, stride));
                if pos.distance(self.from.pos) > 2.0 * stride && is_clear(pos) {
                    return Some(pos);
                }
            }
            pos = leg.to;
        }
        None
    }

    /// The same plan if the bot can take all of its links at its own speed; or else one without those that it cannot.
    fn at_own_speed(&self, mut plan: Plan, goal: &PathGoal) -> Result<Plan, PlanError> {
        let speed = self.bot.physics.class.speed;
        let mut options = None;
        while let Some(stage) = self.fit_to_speed(&mut plan) {
            let options =
                options.get_or_insert_with(|| RouterOptions { speed: Some(speed), ..self.options.clone() });
            let is_new_link = stage.link.is_some_and(|link| options.avoid.links.insert(link));
            let planner = Planner { options, ..*self };
            // Only a search of the navmesh proves its links as it goes.
            let outcome =
                if is_new_link { planner.by_best_means(goal.clone()) } else { planner.by_navmesh(goal) };
            plan = outcome.map_err(|_| PlanError::TooSlow(speed))?;
            if !is_new_link && self.fit_to_speed(&mut plan).is_some() {
                return Err(PlanError::TooSlow(speed));
            }
        }
        Ok(plan)
    }

    /// Gives each link the move that takes it at the bot's own speed. Returns the first that has none, and then the plan is of no use.
    fn fit_to_speed(&self, plan: &mut Plan) -> Option<Stage> {
        let (mesh, speed) = (&self.router.nav.mesh, self.bot.physics.class.speed);
        let is_slow = self.is_held_back || speed < self.router.class().speed;
        // A stored or forced walk may run over a small gap, into which a slower body would fall.
        let depends_on_speed = |Stage { leg, link, .. }: &Stage| {
            leg.movement != Move::Walk || is_slow && link.is_some() && !mesh.can_walk(leg.from, leg.to)
        };
        for stage in plan.corridor.follower.route.stages.iter_mut().filter(|stage| depends_on_speed(stage)) {
            if self.is_held_back && stage.leg.movement == Move::Walk {
                // A bot that is held back takes only leaps at its top speed.
                stage.leg.movement = Move::Drop { speed_share: 1.0 };
            }
            match mesh.network.move_at(stage.leg, speed) {
                Some(movement) => stage.leg.movement = movement,
                None => return Some(*stage),
            }
        }
        None
    }

    fn by_best_means(&self, goal: PathGoal) -> Result<Plan, PlanError> {
        let via = self.order.via.unwrap_or(Via::default_for(self.router));
        if via != Via::Waypoints {
            let outcome = self.over_floor(via, goal.clone());
            // The waypoints may have links that the floor knows nothing of.
            let may_do_better = !outcome.as_ref().is_ok_and(Plan::is_whole)
                && Via::default_for(self.router) == Via::Waypoints;
            return may_do_better.then(|| self.by_waypoints(&goal).ok()).flatten().map_or(outcome, Ok);
        }
        let floor = Via::over_floor(self.router);
        match self.by_waypoints(&goal) {
            Err(_) if self.order.nearest => self.over_floor(floor, goal),
            Err(PlanError::Route(error))
                if self.order.via.is_none()
                    && self.router.floor_may_stand_in(&error, &self.order.routing) =>
            {
                let mut plan = self.over_floor(floor, goal).map_err(|_| PlanError::Route(error))?;
                plan.is_stand_in = true;
                Ok(plan)
            }
            outcome => outcome,
        }
    }

    fn over_floor(&self, via: Via, goal: PathGoal) -> Result<Plan, PlanError> {
        if via == Via::Navmesh { self.by_navmesh(&goal) } else { self.by_grid(goal) }
    }

    fn by_navmesh(&self, goal: &PathGoal) -> Result<Plan, PlanError> {
        let to = |pos: Vec3, reached: PlanEnd, nearest: bool| {
            let found = self
                .router
                .mesh_route(self.access, [self.from.pos, pos], self.options, nearest)
                .map_err(PlanError::Mesh)?;
            let end = found.shortfall.map_or(reached, |error| PlanEnd::Partial(PlanError::Mesh(error)));
            Ok(Plan::new(found.route, Via::Navmesh, end, self.router))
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
        let path = self
            .router
            .nav
            .last_stretch(self.from, goal, &self.path_options())
            .map_err(PlanError::TooLarge)?;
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
        let ends = [End::Position(self.from.pos), to];
        let route = self.router.route_for(self.access, ends, self.options).map_err(PlanError::Route)?;
        Ok(Plan::new(route, Via::Waypoints, end, self.router))
    }

    fn by_grid(&self, goal: PathGoal) -> Result<Plan, PlanError> {
        if let Some(path) = self.straight(&goal) {
            return Ok(Plan::along(path, PlanEnd::Goal, self.router));
        }
        let refusal = match self.by_fixtures(&goal) {
            Ok(Some(plan)) => return Ok(plan),
            outcome => outcome.err(),
        };
        let outcome =
            self.along_path(goal.clone(), self.path_options()).map_err(|error| refusal.unwrap_or(error));
        if outcome.is_ok() {
            return outcome;
        }
        if let (&PathGoal::At(spot), Some(within)) = (&goal, self.order.within) {
            let in_range = PathGoal::around(spot, 0.0..within, self.router.physics());
            if let Ok(plan) = self.along_path(in_range, self.path_options()) {
                return Ok(plan);
            }
        }
        let nearest = PathOptions { nearest: true, ..self.path_options() };
        if self.order.nearest { self.along_path(goal, nearest) } else { outcome }
    }

    /// The navmesh's plan, if that is by a fixture or another way that the grid and the flow fields lack. The error is a fixture that
    /// bars the way.
    pub fn by_fixtures(&self, goal: &PathGoal) -> Result<Option<Plan>, PlanError> {
        if !self.router.has_ways_off_grid() {
            return Ok(None);
        }
        match self.by_navmesh(goal) {
            Ok(plan) if plan.is_whole() => {
                let route = self.router.for_grid(
                    plan.route().clone(),
                    self.from,
                    &PathOptions { leaps: false, ..self.path_options() },
                );
                Ok(route.map(|route| Plan::new(route, Via::Navmesh, plan.end, self.router)))
            }
            Err(error @ PlanError::Mesh(MeshError::Impassable(_))) => Err(error),
            _ => Ok(None),
        }
    }

    fn along_path(&self, goal: PathGoal, options: PathOptions) -> Result<Plan, PlanError> {
        let answer = self.router.nav.grid_path(self.from, &goal, &options);
        let path = answer.map_err(PlanError::TooLarge)?.map_err(PlanError::Path)?;
        let reached = PlanEnd::at(&goal);
        let end = path.shortfall.map_or(reached, |error| PlanEnd::Partial(PlanError::Path(error)));
        Ok(Plan::along(path, end, self.router))
    }

    /// A straight walk needs no grid to be built, and passes gaps that hold no navcell.
    fn straight(&self, goal: &PathGoal) -> Option<Path> {
        let physics = self.router.physics();
        let PathGoal::At(spot) = goal else { return None };
        if physics.level.has_drawn_zones() || !self.costs.is_plain() {
            return None;
        }
        let feet = physics.stand(spot.pos).ok()?;
        let is_clear = self.router.nav.navcells.can_walk(self.from.pos, feet);
        is_clear.then(|| Path::walk(vec![self.from, feet.into()]))
    }

    /// The way out that is nearest, or nearly so, of those from which the goal can be reached.
    fn out_of(&self, obstruction: &Obstruction, goal: &PathGoal) -> Result<Plan, PlanError> {
        let mut ways = ways_out(&self.bot, self.router, obstruction, |_| true);
        ways.sort_by_number(|way| 2.0 * way.length() + way.end().pos.distance(goal.pos()));
        let leads_on = |way: &WayOut| match room_grid(self.router) {
            Some(grid) => grid.path(way.end(), goal, &PathOptions::default()).is_ok(),
            None => {
                let outcome = self.router.nav.mesh.check_reachable(
                    way.end().pos,
                    goal.pos(),
                    self.options.link_kinds(),
                );
                !matches!(outcome, Err(MeshError::Unreachable(..)))
            }
        };
        let way = ways.iter().find(|way| leads_on(way)).or(ways.first());
        let way = way.ok_or(PlanError::Path(PathError::OffGrid(RouteEnd::Start, self.from.pos)))?;
        Ok(Plan::new(way.route(self.router.class()), Via::Waypoints, PlanEnd::Escaped, self.router))
    }

    /// If the bot is on a lift or a platform, a ride to the landing that is best for the goal.
    fn off_deck(&self, goal: Vec3) -> Option<Leg> {
        let (physics, router) = (self.bot.physics, self.router);
        let id = physics
            .mover_under(self.from.pos)
            .filter(|_| router.nav.mesh.tiles().locate(self.from.pos).is_none())?;
        let graph = router.graph;
        let links = graph.links().map(|(from, to, link)| Leg {
            from: graph.pos(from),
            to: graph.pos(to),
            movement: link.movement,
        });
        let is_ride = |leg: &Leg| {
            matches!(leg.movement, Move::Lift { .. } | Move::Platform { .. })
                && physics.fixtures_on(leg).contains(&id)
        };
        let rides =
            links.chain(router.nav.mesh.fixture_crossings().map(|crossing| crossing.leg)).filter(is_ride);
        // A lift that a rider sets going does not come back while it is ridden.
        let may_return = |leg: &Leg| {
            matches!(leg.movement, Move::Platform { .. })
                || (leg.from.z - self.from.pos.z).abs() <= physics.class.step
        };
        let ends = |leg: Leg| {
            [leg.to]
                .into_iter()
                .chain(may_return(&leg).then_some(leg.from))
                .map(move |spot| (spot, leg.movement))
        };
        let mut landings: Vec<_> = rides.flat_map(ends).collect();
        landings.sort_by_number(|(spot, _)| spot.distance(goal));
        landings.dedup();
        let onward = |&(spot, _): &(Vec3, Move)| {
            router
                .mesh_route(self.access, [spot, goal], self.options, false)
                .map_or(u64::MAX, |it| it.route.seconds().to_bits())
        };
        let (to, movement) = landings.into_iter().take(MAX_LANDINGS).min_by_key(onward)?;
        Some(Leg { from: self.from.pos, to, movement })
    }
}
