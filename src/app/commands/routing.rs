//! Finding a route by any means. The answer is data, and is put into words only if the caller asks.

use serde_json::{Value, json};

use super::checks;
use super::options::{RouteOptions, router_options};
use super::target::Target;
use crate::app::error::{Error, NoRouteCause};
use crate::app::report;
use crate::app::session::Session;
use crate::authoring::explain::{self, path::FloorMeans};
use crate::body::Move;
use crate::bots::{Goal, Via};
use crate::geometry::Vec3;
use crate::nav::access::Access;
use crate::nav::flow::Goals;
use crate::nav::grid::{Approach, Path, PathError, PathGoal, PathOptions, ZonedPos};
use crate::nav::mesh::{LinkKinds, MeshError};
use crate::nav::navcells::RouteEnd;
use crate::waypoints::{
    End, MeshRoute, Route, RouteError, RouteFilter, Router, RouterOptions, describe_no_route,
};
use crate::world::World;

/// The kinds of link that a path with no `leaps` may have.
const KINDS_OF_A_WALK: [&str; 4] = ["walk", "door", "button", "break"];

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
    /// Set if `found` is the floor's way, because the waypoints gave none.
    pub stands_in_for: Option<(RouteError, RouteFilter)>,
}

/// The means that answered, and what it found.
pub enum Found {
    Waypoints { ends: [End; 2], options: RouterOptions, route: Result<Route, RouteError> },
    Navmesh { kinds: LinkKinds, path: Result<MeshRoute, MeshError> },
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
    let default = Via::default_for(router);
    let via = options.via.unwrap_or(if default == Via::Navmesh && options.moves.is_some() {
        Via::Grid
    } else {
        default
    });
    if let Some(moves) = options.moves {
        checks::require(matches!(moves, 4 | 8), "moves", "4 or 8", moves)?;
        checks::require(via == Via::Grid, "moves", "left out, unless `via` is \"grid\"", moves)?;
    }
    let mut routing = router_options(&options.avoid, options.ends, options.cut, options.unseen)?;
    if options.leaps == Some(false) {
        routing.avoid.names.extend(["drop".into(), "jump".into()]);
    }
    let from = locate(world, class, &request.from)?;
    let to = locate(world, class, &request.to)?;
    let goal = path_goal(world, class, &request.to, options.beyond, options.within)?;
    let own_team = if let Goal::Bot(id) = request.from {
        world.bot(id).and_then(|bot| bot.team.as_deref())
    } else {
        None
    };
    let access = world.access(options.team.as_deref().or(own_team));
    let finder = Finder { router, access, request, routing, from, to, goal };

    let mut found = finder.by(via)?;
    let mut stands_in_for = None;
    let floor = Via::over_floor(router);
    match found {
        Found::Waypoints { route: Err(_), .. } if options.nearest => found = finder.by(floor)?,
        Found::Flow { path: Err(_), .. } if options.nearest => found = finder.by(Via::Grid)?,
        Found::Waypoints { route: Err(ref error), .. }
            if options.via.is_none() && router.floor_may_stand_in(error, &finder.routing) =>
        {
            if let Ok(way @ (Found::Navmesh { path: Ok(_), .. } | Found::Grid(Ok(_)))) = finder.by(floor) {
                stands_in_for = Some((error.clone(), finder.routing.avoid));
                found = way;
            }
        }
        _ => {}
    }
    Ok(RouteAnswer { class, from, to, found, stands_in_for })
}

/// A request that has been checked, and can be put to any means.
struct Finder<'a> {
    router: Router<'a>,
    access: Access<'a>,
    request: &'a RouteRequest,
    routing: RouterOptions,
    from: ZonedPos,
    to: ZonedPos,
    goal: PathGoal,
}

impl Finder<'_> {
    fn by(&self, via: Via) -> Result<Found, Error> {
        let nav = self.router.nav;
        if via == Via::Navmesh {
            checks::navmesh(nav)?;
        }
        Ok(match via {
            Via::Grid => self.or_by_fixtures(Found::Grid(nav.grid_path(
                self.from,
                &self.goal,
                &self.grid_options(),
            )?))?,
            Via::Flow => {
                let field = Goals::new(self.goal.clone(), Vec::new());
                self.or_by_fixtures(Found::Flow { path: nav.flow_path(self.from, &field)?, field })?
            }
            Via::Waypoints | Via::Navmesh => match self.goal_in_range()? {
                Ok(goal) if via == Via::Navmesh => Found::Navmesh {
                    kinds: self.routing.link_kinds(),
                    path: self.mesh_route(goal, &self.routing, self.request.options.nearest),
                },
                Ok(goal) => {
                    let start = end(&self.request.from, self.from);
                    let route = self.router.route_for(self.access, [start, goal], &self.routing);
                    Found::Waypoints { ends: [start, goal], options: self.routing.clone(), route }
                }
                Err(path) => Found::Grid(path),
            },
        })
    }

    fn grid_options(&self) -> PathOptions<'static> {
        PathOptions {
            no_diagonals: self.request.options.moves == Some(4),
            nearest: self.request.options.nearest,
            leaps: self.routing.avoid.allows_leaps(),
            squares: &[],
        }
    }

    fn mesh_route(&self, goal: End, options: &RouterOptions, nearest: bool) -> Result<MeshRoute, MeshError> {
        let goal = if let End::Position(pos) = goal { pos } else { self.to.pos };
        self.router.mesh_route(self.access, [self.from.pos, goal], options, nearest)
    }

    /// The navmesh's answer in place of the grid's, if the best way is by a fixture, or a fixture bars the only one.
    fn or_by_fixtures(&self, on_grid: Found) -> Result<Found, Error> {
        let (Found::Grid(path) | Found::Flow { path, .. }) = &on_grid else { return Ok(on_grid) };
        let goal = if self.router.has_ways_off_grid() { self.goal_in_range()?.ok() } else { None };
        let Some(goal) = goal else { return Ok(on_grid) };
        let mut options = self.routing.clone();
        if self.request.options.leaps == Some(false) {
            options.avoid.names.extend(
                Move::KINDS.iter().filter(|kind| !KINDS_OF_A_WALK.contains(kind)).map(|&kind| kind.into()),
            );
        }
        let path = match self.mesh_route(goal, &options, false) {
            Ok(found) => match self.router.for_grid(found.route, self.from, &self.grid_options()) {
                Some(route) => Ok(MeshRoute { route, shortfall: None }),
                None => return Ok(on_grid),
            },
            Err(error @ MeshError::Impassable(_)) if path.is_err() => Err(error),
            Err(_) => return Ok(on_grid),
        };
        Ok(Found::Navmesh { kinds: options.link_kinds(), path })
    }

    /// Only the grid knows of ranges, so it chooses a spot for the other means. Failing that, its answer stands.
    fn goal_in_range(&self) -> Result<Result<End, Result<Path, PathError>>, Error> {
        let goal_itself = end(&self.request.to, self.to);
        if let PathGoal::At(_) = self.goal {
            return Ok(Ok(goal_itself));
        }
        Ok(match self.router.nav.last_stretch(self.from, &self.goal, &self.grid_options())? {
            Ok(path) if path.shortfall.is_none() => Ok(End::Position(path.end().pos)),
            // A lift or a pad may lead where the grid does not, and the goal itself is in range.
            _ if self.request.options.beyond.is_none() => Ok(goal_itself),
            // The last stretch is not the whole path.
            Ok(_) => Err(self.router.nav.grid_path(self.from, &self.goal, &self.grid_options())?),
            error => Err(error),
        })
    }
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
            Found::Navmesh { path, .. } => Some(path.as_ref().ok()?.route.clone()),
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
        let report = |route: &Route, reason| report::Route {
            reason,
            note: self
                .stands_in_for
                .as_ref()
                .map(|_| "the waypoints give no route, so this one goes over the floor"),
            ..report::Route::new(route, Some(&router.nav.mesh), world.level.frame)
        };
        match &self.found {
            Found::Waypoints { route: Ok(route), .. } => Ok(report(route, None)),
            Found::Waypoints { route: Err(error), options, .. } => {
                let cause = match *error {
                    RouteError::EmptyGraph => NoRouteCause::EmptyGraph,
                    RouteError::CannotStand(end, ..) | RouteError::CutOff(end, _) => end_at_fault(end),
                    RouteError::Unknown(_) | RouteError::Gap { .. } | RouteError::Impassable(_) => {
                        NoRouteCause::Disconnected
                    }
                };
                Err(Error::NoRoute { cause, message: describe_no_route(router, error, &options.avoid) })
            }
            Found::Navmesh { path: Ok(path), .. } => {
                let reason = path.shortfall.map(|error| error.describe(router.physics()));
                Ok(report(&path.route, reason))
            }
            &Found::Navmesh { path: Err(error), .. } => {
                let cause = match error {
                    MeshError::CannotStand(end, ..) | MeshError::OffMesh(end, _) => end_at_fault(end),
                    MeshError::Unreachable(..) | MeshError::Impassable(_) | MeshError::TooLarge => {
                        NoRouteCause::Disconnected
                    }
                };
                Err(Error::NoRoute { cause, message: error.describe(router.physics()) })
            }
            Found::Grid(Ok(path)) | Found::Flow { path: Ok(path), .. } => {
                let reason = path.shortfall.map(|error| error.describe(router.physics()));
                Ok(report(&Route::from_path(router.class(), path), reason))
            }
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
            Found::Navmesh { path: Ok(ref path), .. } => {
                explain::path::describe_mesh_route(router.nav, &path.route)
            }
            Found::Navmesh { path: Err(error), kinds } => {
                vec![explain::path::describe_mesh_failure(router.nav, kinds, error)]
            }
            Found::Grid(Ok(ref path)) | Found::Flow { path: Ok(ref path), .. } => {
                explain::path::describe(router.nav, path)
            }
            Found::Grid(Err(error)) => vec![explain::path::describe_failure(router.nav, self.from, error)],
            Found::Flow { path: Err(error), .. } => {
                vec![format!("No field leads there: {}.", error.describe(router.physics()))]
            }
        };
        if let Some((error, avoid)) = &self.stands_in_for {
            let cause = describe_no_route(router, error, avoid);
            lines.insert(1, format!("The waypoints give no route, so it takes the floor's: {cause}."));
        }
        lines.extend(through.and_then(|point| self.why_not_through(world, point)));
        lines.join("\n")
    }

    fn why_not_through(&self, world: &World, point: ZonedPos) -> Option<String> {
        let router = self.router(world);
        let means = match &self.found {
            Found::Waypoints { ends, options, route } => {
                return explain::through::why_not_through(
                    router,
                    *ends,
                    route.as_ref().ok(),
                    options,
                    point.pos,
                );
            }
            &Found::Navmesh { kinds, .. } => FloorMeans::Navmesh(kinds),
            Found::Grid(_) | Found::Flow { .. } => FloorMeans::Grid,
        };
        Some(explain::path::why_not_through(router.nav, means, [self.from, point, self.to]))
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
