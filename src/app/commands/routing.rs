//! Finding a route by any means.

use super::checks;
use super::options::RouteOptions;
use super::route_answer::{Found, RouteAnswer};
use super::target::{Target, locate};
use crate::app::error::Error;
use crate::app::report;
use crate::app::session::Session;
use crate::body::Move;
use crate::bots::{Goal, Via};
use crate::nav::access::Access;
use crate::nav::costs::Costs;
use crate::nav::flow::Goals;
use crate::nav::grid::{Approach, Path, PathError, PathGoal, PathOptions, ZonedPos};
use crate::nav::mesh::MeshError;
use crate::waypoints::{End, MeshRoute, Router, RouterOptions, alternatives};
use crate::world::World;

/// The kinds of link that a path with no `leaps` may have.
const KINDS_OF_A_WALK: [&str; 4] = ["walk", "door", "button", "break"];
const MAX_ROUTES: usize = 16;

#[derive(Clone)]
pub struct RouteRequest {
    /// The index that `options.class` stands for.
    pub class: usize,
    pub from: Goal,
    pub to: Goal,
    pub options: RouteOptions,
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
    options.warn_of_idle(session, class);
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
    route_under(world, request, request.options.for_router(world)?)
}

/// Up to `count` routes that differ as a player would see it, the cheapest first; or [`Error::NoRoute`].
pub fn routes(world: &World, request: &RouteRequest, count: usize) -> Result<Vec<report::Route>, Error> {
    checks::require((1..=MAX_ROUTES).contains(&count), "count", "from 1 to 16", count)?;
    let answer = route(world, request)?;
    let first = answer.report(world)?;
    let Some(best) = answer.route(world).filter(|_| first.reason.is_none()) else { return Ok(vec![first]) };
    let router = answer.router(world);
    let find = |options: &RouterOptions| {
        route_under(world, request, RouterOptions { may_search_floor: false, ..options.clone() })
            .ok()?
            .route(world)
    };
    let found = alternatives(router, &answer.routing, best, count, find);
    let report = |route| report::Route {
        note: first.note,
        ..report::Route::new(route, Some(&router.nav.mesh), world.level.frame)
    };
    Ok(found.iter().map(report).collect())
}

pub(super) fn route_under(
    world: &World,
    request: &RouteRequest,
    routing: RouterOptions,
) -> Result<RouteAnswer, Error> {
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

    let from = locate(world, class, &request.from)?;
    let to = locate(world, class, &request.to)?;
    let goal = path_goal(world, class, &request.to, options.beyond, options.within)?;
    let own_team = if let Goal::Bot(id) = request.from {
        world.bot(id).and_then(|bot| bot.team.as_deref())
    } else {
        None
    };
    let team = options.team.as_deref().or(own_team);
    let costs = router.costs(&routing);
    let finder = Finder { router, access: world.access(team), request, routing, costs, from, to, goal };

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
                stands_in_for = Some(error.clone());
                found = way;
            }
        }
        _ => {}
    }
    Ok(RouteAnswer {
        class,
        from,
        to,
        found,
        routing: finder.routing,
        team: team.map(str::to_owned),
        stands_in_for,
    })
}

/// A request that has been checked, and can be put to any means.
struct Finder<'a> {
    router: Router<'a>,
    access: Access<'a>,
    request: &'a RouteRequest,
    routing: RouterOptions,
    costs: Costs<'a>,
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
                self.or_by_fixtures(Found::Flow {
                    path: nav.flow_path(self.from, &field, &self.costs)?,
                    field,
                })?
            }
            Via::Waypoints | Via::Navmesh => match self.goal_in_range()? {
                Ok(goal) if via == Via::Navmesh => Found::Navmesh {
                    kinds: self.routing.link_kinds(),
                    path: self.mesh_route(goal, &self.routing, self.request.options.nearest),
                },
                Ok(goal) => {
                    let start = end(&self.request.from, self.from);
                    let route = self.router.route_for(self.access, [start, goal], &self.routing);
                    Found::Waypoints { ends: [start, goal], route }
                }
                Err(path) => Found::Grid(path),
            },
        })
    }

    fn grid_options(&self) -> PathOptions<'_> {
        PathOptions {
            no_diagonals: self.request.options.moves == Some(4),
            nearest: self.request.options.nearest,
            leaps: self.routing.avoid.allows_leaps(),
            squares: &[],
            costs: Some(&self.costs),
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

fn end(goal: &Goal, zoned: ZonedPos) -> End {
    match *goal {
        Goal::Waypoint(id) => End::Waypoint(id),
        _ => End::Position(zoned.pos),
    }
}
