//! Choosing the way for an order: by the waypoints, or over the navcells.

use super::course::Course;
use super::order::{Goal, Order, Via};
use super::surroundings::{Surroundings, Walker};
use crate::body::{Class, Leg, Move};
use crate::geometry::Vec3;
use crate::level::Obstruction;
use crate::nav::grid::{Approach, Path, PathError, PathGoal, PathOptions, Square, ZonedPos};
use crate::nav::navcells::{RouteEnd, TooLargeError};
use crate::waypoints::{Avoid, End, Route, RouteError, Router, RouterOptions, describe_no_route};

/// What it means to reach the end of a plan.
#[derive(Clone, Copy, Debug)]
pub enum Ending {
    Goal,
    /// A chosen spot within range of the goal, which the bot must not stop short of or coast past.
    Mark,
    /// As near to the goal as the bots that stand on it allow.
    Crowded,
    /// As near as can be to a goal that cannot be reached.
    Short(PathError),
    /// Clear of an obstruction or a lift, from where the real way will be planned.
    Clear,
}

#[derive(Clone)]
pub struct Plan {
    pub course: Course,
    pub ending: Ending,
    /// For a way over the navcells, the path and what it was aimed at.
    pub grid: Option<(Path, PathGoal)>,
    /// The bystanders that it already goes round.
    pub passed: Vec<Square>,
    /// The graph's revision and the followed bot's position when it was made.
    revision: u64,
    pub target: Option<Vec3>,
    /// An obstruction has since barred it, or may have made room for a better one.
    outdated: bool,
}

pub enum Refusal {
    Route(RouteError),
    Path(PathError),
    TooLargeError(TooLargeError),
    Gone(&'static str),
}

impl Refusal {
    pub fn describe(&self, router: Router, avoid: &Avoid) -> String {
        match self {
            Self::Route(why) => describe_no_route(router, why, avoid),
            Self::Path(why) => why.describe(router.physics()),
            Self::TooLargeError(TooLargeError(why)) => why.clone(),
            Self::Gone(what) => (*what).into(),
        }
    }

    pub fn is_goal_adrift(&self) -> bool {
        matches!(
            self,
            Self::Route(RouteError::CannotStand(RouteEnd::Goal, ..))
                | Self::Path(
                    PathError::CannotStand(RouteEnd::Goal, ..) | PathError::OffGrid(RouteEnd::Goal, _)
                )
        )
    }
}

pub fn course_along(path: &Path, class: &Class) -> Course {
    Course::new(Route::from_path(class, path))
}

impl Plan {
    /// `options` are the order's, made stricter by what has gone wrong.
    pub fn new(
        order: &Order,
        options: &RouterOptions,
        walker: &Walker,
        around: &Surroundings,
    ) -> Result<Self, Refusal> {
        let target = around.target.map(|target| target.at.pos);
        let aim = aim_of(order, walker.located(), around)?;
        let mut planner = Planner { order, options, from: walker.located(), router: around.router };
        let plan = if walker
            .physics
            .level
            .obstructions()
            .blocking_at(&walker.physics.hull, walker.body.pos)
            .is_some()
        {
            planner.way_out(aim)
        } else if let Some(plan) =
            walker.physics.lift_under(walker.body.pos).and_then(|lift| planner.off_lift(lift))
        {
            Ok(plan)
        } else {
            planner.choose(aim)
        };
        Ok(Self { target, ..plan? })
    }

    pub fn along(path: Path, aim: PathGoal, ending: Ending, router: Router) -> Self {
        let course = course_along(&path, router.class());
        Self { grid: Some((path, aim)), ..Self::of(course, ending, router) }
    }

    fn of(course: Course, ending: Ending, router: Router) -> Self {
        let revision = router.graph.revision();
        Self { course, ending, grid: None, passed: Vec::new(), revision, target: None, outdated: false }
    }

    pub fn outdated(self) -> Self {
        Self { outdated: true, ..self }
    }

    /// Whether the rest of it is still worth following.
    pub fn holds(&self, walker: &Walker, around: &Surroundings) -> bool {
        let committed = self.course.ahead().first().is_some_and(|stage| stage.leg.movement != Move::Walk);
        let strayed = walker.has_lost_track(self.target, around);
        let same_graph = self.grid.is_some() || self.revision == around.router.graph.revision();
        committed || (!strayed && !self.outdated && same_graph)
    }

    /// Takes note of an obstruction that has come or gone.
    pub fn notice(&mut self, changed: &Obstruction, router: Router) {
        if changed.paint.is_some() {
            return self.outdated |= self.grid.is_some();
        }
        let (ahead, mut ground) = (self.course.ahead(), router.nav.navcells.clone());
        ground.physics.hull.zone = changed.zone;
        self.outdated |= match ground.physics.level.obstructions().get(changed.id) {
            Some(_) => ahead.iter().any(|stage| ground.hits_obstruction(&stage.leg, changed)),
            None => ahead.len() > 1 || !matches!(self.ending, Ending::Goal),
        };
    }
}

pub fn aim_of(order: &Order, from: ZonedPos, around: &Surroundings) -> Result<PathGoal, Refusal> {
    let router = around.router;
    let range = Approach::range(order.beyond, order.within);
    let goal = match order.goal {
        Goal::Position(located) => located,
        Goal::Waypoint(id) => {
            router.end_position(End::Waypoint(id), RouteEnd::Goal).map_err(Refusal::Route)?.into()
        }
        Goal::Bot(_) => around.target.ok_or(Refusal::Gone("the bot that it followed is dead or gone"))?.at,
        Goal::Field(ref goals) => {
            let flow = &router.nav.flow;
            let grid = router.nav.grid().map_err(Refusal::TooLargeError)?;
            let start = grid.free_spot(from, f64::INFINITY, &[]).unwrap_or(from);
            let beacon = flow.sample(grid, goals, start).map_err(Refusal::Path)?.steer_target;
            flow.end_of(grid, goals, &beacon).map_err(Refusal::Path)?.end
        }
        Goal::Obstruction(id) => {
            let target = router.physics().level.obstructions().get(id);
            let target = target.ok_or(Refusal::Gone("the obstruction that it made for has been removed"))?;
            return Ok(PathGoal::Near(Approach::to(&target, range)));
        }
    };
    Ok(if order.beyond.is_some() {
        PathGoal::around(goal, range, router.physics())
    } else {
        PathGoal::At(goal)
    })
}

struct Planner<'a> {
    order: &'a Order,
    options: &'a RouterOptions,
    from: ZonedPos,
    router: Router<'a>,
}

impl Planner<'_> {
    fn choose(&mut self, aim: PathGoal) -> Result<Plan, Refusal> {
        let level = self.router.physics().level.clone();
        if self.order.via.unwrap_or(Via::default_for(self.router)) != Via::Waypoints {
            return self.by_grid(aim);
        }
        let obstructed = self.order.via.is_none() && !level.obstructions().is_empty();
        match self.by_waypoints(&aim) {
            Err(Refusal::Route(RouteError::Gap { .. } | RouteError::CutOff(..)))
                if obstructed && self.order.routing.avoid.is_empty() =>
            {
                self.by_grid(aim)
            }
            Err(_) if self.order.nearest => self.by_grid(aim),
            outcome => outcome,
        }
    }

    fn by_waypoints(&mut self, aim: &PathGoal) -> Result<Plan, Refusal> {
        let (goal, ending) = match (aim, &self.order.goal) {
            (PathGoal::Near(_), _) => (End::Position(self.path(aim, false)?.end().pos), Ending::Mark),
            (_, &Goal::Waypoint(id)) => (End::Waypoint(id), Ending::Goal),
            (PathGoal::At(goal), _) if self.order.to_goal => (End::Position(goal.pos), Ending::Goal),
            (PathGoal::At(goal), _) => {
                (End::Waypoint(self.router.exit_for(goal.pos).map_err(Refusal::Route)?), Ending::Goal)
            }
        };
        let route =
            self.router.route(End::Position(self.from.pos), goal, self.options).map_err(Refusal::Route)?;
        Ok(Plan::of(Course::new(route), ending, self.router))
    }

    fn by_grid(&mut self, aim: PathGoal) -> Result<Plan, Refusal> {
        if let Some(path) = self.straight(&aim) {
            return Ok(Plan::along(path, aim, Ending::Goal, self.router));
        }
        let in_range = match (&aim, self.order.within) {
            (&PathGoal::At(goal), Some(within)) => {
                Some(PathGoal::around(goal, 0.0..within, self.router.physics()))
            }
            _ => None,
        };
        let (path, aim) = match self.path(&aim, false) {
            Ok(path) => (path, aim),
            Err(why) => match in_range.and_then(|near| Some((self.path(&near, false).ok()?, near))) {
                Some(found) => found,
                None if self.order.nearest => (self.path(&aim, true)?, aim),
                None => return Err(why),
            },
        };
        let reached = if matches!(aim, PathGoal::At(_)) { Ending::Goal } else { Ending::Mark };
        let ending = path.shortfall.map_or(reached, Ending::Short);
        Ok(Plan::along(path, aim, ending, self.router))
    }

    /// A straight walk needs no grid to be built, and passes gaps that hold no navcell.
    fn straight(&self, aim: &PathGoal) -> Option<Path> {
        let (PathGoal::At(goal), None) = (aim, &self.router.physics().level.room) else { return None };
        let is_plain = |_: &Vec3| self.router.physics().level.paints.is_empty();
        let feet = self.router.physics().stand(goal.pos).ok().filter(is_plain)?;
        self.router
            .nav
            .navcells
            .can_walk(self.from.pos, feet)
            .then(|| Path::walk(vec![self.from, feet.into()]))
    }

    fn path(&mut self, aim: &PathGoal, nearest: bool) -> Result<Path, Refusal> {
        let leaps = self.options.avoid.allows_leaps();
        let grid = self.router.nav.grid().map_err(Refusal::TooLargeError)?;
        grid.path(self.from, aim, &PathOptions { nearest, leaps, ..PathOptions::default() })
            .map_err(Refusal::Path)
    }

    fn way_out(&mut self, aim: PathGoal) -> Result<Plan, Refusal> {
        let path = self.router.nav.grid().map_err(Refusal::TooLargeError)?.path_out(self.from, None, &[]);
        let path = path.ok_or(Refusal::Path(PathError::OffGrid(RouteEnd::Start, self.from.pos)))?;
        Ok(Plan { grid: None, ..Plan::along(path, aim, Ending::Clear, self.router) })
    }

    /// Up to where a link would leave the lift that the bot is on.
    fn off_lift(&self, lift: usize) -> Option<Plan> {
        let (graph, lift) = (self.router.graph, &self.router.physics().level.fixtures.movers[lift]);
        let rides = graph.links().filter(
            |(.., link)| matches!(link.movement, Move::Lift { aim_point: via } if lift.contains_xy(via)),
        );
        let legs = rides.map(|(_, to, link)| Leg {
            from: self.from.pos,
            to: graph.pos(to),
            movement: link.movement,
        });
        let leg = legs.max_by(|a, b| a.to.z.total_cmp(&b.to.z))?;
        Some(Plan::of(
            Course::new(Route::along(self.router.class(), leg.from, [leg])),
            Ending::Clear,
            self.router,
        ))
    }
}
