//! Finding a route by any means. The answer is data, and is put into words only if the caller asks.

use serde_json::{Value, json};

use super::checks;
use super::options::{RouteOptions, router_options};
use super::target::Target;
use crate::app::error::{Error, NoRouteCause};
use crate::app::report;
use crate::app::session::Session;
use crate::authoring::explain;
use crate::bots::{Goal, Via};
use crate::geometry::Vec3;
use crate::nav::flow::Goals;
use crate::nav::grid::{Approach, Grid, Path, PathError, PathGoal, PathOptions, ZonedPos};
use crate::nav::navcells::RouteEnd;
use crate::waypoints::{End, Route, RouteError, Router, RouterOptions, describe_no_route};
use crate::world::World;

#[derive(Clone)]
pub struct RouteRequest {
    /// The index that `options.class` stands for.
    pub class: usize,
    pub from: Goal,
    pub to: Goal,
    pub options: RouteOptions,
}

pub struct RouteAnswer {
    pub class: usize,
    pub from: ZonedPos,
    pub to: ZonedPos,
    pub found: Found,
}

/// The means that answered, and what it found.
pub enum Found {
    Waypoints { ends: [End; 2], options: RouterOptions, route: Result<Route, RouteError> },
    Grid(Result<Path, PathError>),
    Flow { field: Goals, path: Result<Path, PathError> },
}

/// As [`route`], for ends as a caller names them.
pub fn route_between(
    session: &mut Session,
    from: &Target,
    to: &Target,
    options: RouteOptions,
) -> Result<RouteAnswer, Error> {
    let mover = if let Target::Bot(bot) = *from { Some(bot) } else { None };
    let class = session.class_for(options.class.as_deref(), mover)?;
    let class_nav = &session.world.classes[class];
    let request = RouteRequest {
        class,
        from: from.resolve("from", class_nav)?,
        to: to.resolve("to", class_nav)?,
        options,
    };
    route(&session.world, &request)
}

/// An error is a fault in the request. That there is no route is an answer.
pub fn route(world: &World, request: &RouteRequest) -> Result<RouteAnswer, Error> {
    let RouteRequest { class, ref options, .. } = *request;
    let router = world.classes[class].router();
    let via = options.via.unwrap_or(Via::default_for(router));
    if let Some(moves) = options.moves {
        checks::require(matches!(moves, 4 | 8), "moves", "4 or 8", moves)?;
        checks::require(via == Via::Grid, "moves", "left out, unless `via` is \"grid\"", moves)?;
    }
    let mut router_options = router_options(&options.avoid, options.ends, options.cut, options.unseen)?;
    let leaps = options.leaps.unwrap_or(true);
    let from = locate(world, class, &request.from)?;
    let to = locate(world, class, &request.to)?;
    let path_goal = path_goal(world, class, &request.to, options.beyond, options.within)?;

    let path_options = PathOptions {
        no_diagonals: options.moves == Some(4),
        nearest: options.nearest,
        leaps: leaps && router_options.avoid.allows_leaps(),
        squares: &[],
    };
    let by_grid = || router.nav.grid_path(from, &path_goal, &path_options);
    let mut found = match via {
        Via::Grid => Found::Grid(by_grid()?),
        Via::Flow => {
            let field = Goals::new(path_goal.clone(), Vec::new());
            Found::Flow { path: router.nav.flow_path(from, &field)?, field }
        }
        Via::Waypoints => {
            if !leaps {
                router_options.avoid.names.extend(["drop".into(), "jump".into()]);
            }
            // Waypoints know nothing of ranges, so the grid chooses a spot that is in range.
            let goal = match path_goal {
                PathGoal::At(_) => Ok(end(&request.to, to)),
                PathGoal::Near(_) => match by_grid()? {
                    Ok(path) if path.shortfall.is_none() => Ok(End::Position(path.end().pos)),
                    // A lift or a pad may lead where the grid does not, and the goal itself is in range.
                    _ if options.beyond.is_none() => Ok(end(&request.to, to)),
                    path => Err(path),
                },
            };
            match goal {
                Ok(goal) => {
                    let start = end(&request.from, from);
                    let route = router.route(start, goal, &router_options);
                    Found::Waypoints { ends: [start, goal], options: router_options, route }
                }
                Err(path) => Found::Grid(path),
            }
        }
    };
    if options.nearest
        && matches!(found, Found::Waypoints { route: Err(_), .. } | Found::Flow { path: Err(_), .. })
    {
        found = Found::Grid(by_grid()?);
    }
    Ok(RouteAnswer { class, from, to, found })
}

/// Where a start or a goal is now. Fails if it does not exist.
pub fn locate(world: &World, class: usize, goal: &Goal) -> Result<ZonedPos, Error> {
    Ok(match *goal {
        Goal::Position(pos) => pos,
        Goal::Waypoint(id) => world.classes[class].graph.waypoint(id)?.pos.into(),
        Goal::Bot(id) => world.bot(id).ok_or(Error::UnknownBot(id))?.zoned_pos(),
        Goal::Obstruction(id) => {
            world.level.obstructions().get(id).ok_or(Error::UnknownObstruction(id))?.pos().into()
        }
        Goal::Field(ref goals) => goals.pos().into(),
    })
}

/// Where a path over the grid is to end, for a goal and a band of distances from it.
pub fn path_goal(
    world: &World,
    class: usize,
    goal: &Goal,
    beyond: Option<f64>,
    within: Option<f64>,
) -> Result<PathGoal, Error> {
    checks::distance_band(beyond, within)?;
    let range = Approach::range(beyond, within);
    if let Goal::Obstruction(id) = *goal {
        let obstruction = world.level.obstructions().get(id).ok_or(Error::UnknownObstruction(id))?;
        return Ok(PathGoal::Near(Approach::to(&obstruction, range)));
    }
    let pos = locate(world, class, goal)?;
    if beyond.is_none() && range.end == 0.0 {
        return Ok(PathGoal::At(pos));
    }
    Ok(PathGoal::around(pos, range, world.classes[class].physics()))
}

impl RouteAnswer {
    pub fn route(&self, world: &World) -> Option<Route> {
        match &self.found {
            Found::Waypoints { route, .. } => route.as_ref().ok().cloned(),
            Found::Grid(path) | Found::Flow { path, .. } => {
                Some(Route::from_path(self.router(world).class(), path.as_ref().ok()?))
            }
        }
    }

    /// The ends that had no waypoint in sight and a straight walk away.
    pub fn unseen_ends(&self) -> &[Vec3] {
        match &self.found {
            Found::Waypoints { route: Ok(route), .. } => &route.unseen_ends,
            _ => &[],
        }
    }

    /// The route in the level's own axes, or [`Error::NoRoute`].
    pub fn report(&self, world: &World) -> Result<report::Route, Error> {
        let router = self.router(world);
        let frame = world.level.frame;
        match &self.found {
            Found::Waypoints { route: Ok(route), .. } => Ok(report::Route::new(route, frame)),
            Found::Waypoints { route: Err(error), options, .. } => {
                let cause = match *error {
                    RouteError::EmptyGraph => NoRouteCause::EmptyGraph,
                    RouteError::CannotStand(end, ..) | RouteError::CutOff(end, _) => end_at_fault(end),
                    RouteError::Unknown(_) | RouteError::Gap { .. } => NoRouteCause::Disconnected,
                };
                Err(Error::NoRoute { cause, message: describe_no_route(router, error, &options.avoid) })
            }
            Found::Grid(Ok(path)) | Found::Flow { path: Ok(path), .. } => Ok(report::Route {
                reason: path.shortfall.map(|error| error.describe(router.physics())),
                ..report::Route::new(&Route::from_path(router.class(), path), frame)
            }),
            &Found::Grid(Err(error)) | &Found::Flow { path: Err(error), .. } => {
                let cause = match error {
                    PathError::CannotStand(end, ..) | PathError::OffGrid(end, _) => end_at_fault(end),
                    PathError::NoneInRange(_) => NoRouteCause::Goal,
                    _ => NoRouteCause::Disconnected,
                };
                Err(Error::NoRoute { cause, message: error.describe(router.physics()) })
            }
        }
    }

    /// Where the point is that an explanation is to account for.
    pub fn locate_through(&self, world: &World, through: Option<Target>) -> Result<Option<ZonedPos>, Error> {
        let Some(through) = through else { return Ok(None) };
        locate(world, self.class, &through.resolve("through", &world.classes[self.class])?).map(Some)
    }

    /// What `route --json` prints: the route or an `error`, and why it misses `through`.
    pub fn json(&self, world: &World, through: Option<ZonedPos>) -> Value {
        let mut value = match self.report(world) {
            Ok(route) => json!(route),
            Err(error) => json!({ "error": error.to_string() }),
        };
        if let Some(text) = through.and_then(|point| self.why_not_through(world, point)) {
            value["through"] = text.into();
        }
        value
    }

    /// Says which way the route goes and why, or why there is none; and why it misses `through`.
    pub fn explain(&self, world: &World, through: Option<ZonedPos>) -> String {
        let router = self.router(world);
        let mut lines = match self.found {
            Found::Waypoints { ends: [from, to], ref route, ref options } => match route {
                Ok(route) => explain::route::describe(router, route, from, to),
                Err(error) => explain::route::describe_failure(router, error, from, to, &options.avoid),
            },
            Found::Grid(Ok(ref path)) | Found::Flow { path: Ok(ref path), .. } => {
                explain::path::describe(router.physics(), path)
            }
            Found::Grid(Err(error)) => vec![self.describe_grid_failure(router, error)],
            Found::Flow { path: Err(error), .. } => {
                vec![format!("No field leads there: {}.", error.describe(router.physics()))]
            }
        };
        lines.extend(through.and_then(|point| self.why_not_through(world, point)));
        lines.join("\n")
    }

    fn why_not_through(&self, world: &World, point: ZonedPos) -> Option<String> {
        let router = self.router(world);
        if let Found::Waypoints { ends, options, route } = &self.found {
            return explain::through::why_not_through(router, *ends, route.as_ref().ok(), options, point.pos);
        }
        let answer =
            router.nav.ask_grid(point.pos, &[self.from.pos.truncate(), self.to.pos.truncate()], |grid| {
                for [from, to] in [[self.from, point], [point, self.to], [self.from, self.to]] {
                    check_explainable(grid, from, to)?;
                }
                Ok(explain::path::why_not_through(router.nav, grid, [self.from, point, self.to]))
            });
        answer.map_or_else(|refusal| Some(format!("Why not through it is unknown: {refusal}.")), Result::ok)
    }

    fn describe_grid_failure(&self, router: Router, error: PathError) -> String {
        let answer = router.nav.ask_grid(self.from.pos, &[self.to.pos.truncate()], |grid| {
            if let PathError::Unreachable(..) = error {
                check_explainable(grid, self.from, self.to)?;
            }
            Ok(explain::path::describe_failure(router.nav, grid, self.from, error))
        });
        answer
            .ok()
            .and_then(Result::ok)
            .unwrap_or_else(|| format!("No route: {}.", error.describe(router.physics())))
    }

    fn router<'a>(&self, world: &'a World) -> Router<'a> {
        world.classes[self.class].router()
    }
}

fn end(goal: &Goal, zoned: ZonedPos) -> End {
    match *goal {
        Goal::Waypoint(id) => End::Waypoint(id),
        _ => End::Position(zoned.pos),
    }
}

fn end_at_fault(end: RouteEnd) -> NoRouteCause {
    if end == RouteEnd::Start { NoRouteCause::Start } else { NoRouteCause::Goal }
}

/// Checks that a grid's window is large enough to tell how near to a goal a bot gets.
fn check_explainable(grid: &Grid, from: ZonedPos, to: ZonedPos) -> Result<(), PathError> {
    if grid.zones.window.is_whole() {
        return Ok(());
    }
    let options = PathOptions { leaps: true, nearest: true, ..PathOptions::default() };
    match grid.path(from, &PathGoal::At(to), &options) {
        Err(PathError::PastWindow) => Err(PathError::PastWindow),
        _ => Ok(()),
    }
}
