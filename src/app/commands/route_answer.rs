//! The answer to a request for a route. It is data, and is put into words only if the caller asks.

use serde_json::{Value, json};

use super::target::{Target, locate};
use crate::app::error::{Error, NoRouteCause};
use crate::app::report;
use crate::authoring::explain::{self, Comparer, path::FloorMeans};
use crate::bots::Via;
use crate::geometry::Vec3;
use crate::nav::costs::CostFilter;
use crate::nav::flow::Goals;
use crate::nav::grid::{Path, PathError, ZonedPos};
use crate::nav::mesh::{LinkKinds, MeshError};
use crate::nav::navcells::RouteEnd;
use crate::waypoints::{End, MeshRoute, Route, RouteError, Router, RouterOptions, describe_no_route};
use crate::world::World;

pub struct RouteAnswer {
    pub class: usize,
    pub from: ZonedPos,
    pub to: ZonedPos,
    pub found: Found,
    pub routing: RouterOptions,
    pub team: Option<String>,
    /// Set if `found` is the floor's way, because the waypoints gave none.
    pub stands_in_for: Option<RouteError>,
}

/// The means that answered, and what it found.
pub enum Found {
    Waypoints { ends: [End; 2], route: Result<Route, RouteError> },
    Navmesh { kinds: LinkKinds, path: Result<MeshRoute, MeshError> },
    Grid(Result<Path, PathError>),
    Flow { field: Goals, path: Result<Path, PathError> },
}

impl RouteAnswer {
    pub fn route(&self, world: &World) -> Option<Route> {
        match &self.found {
            Found::Waypoints { route, .. } => route.as_ref().ok().cloned(),
            Found::Navmesh { path, .. } => Some(path.as_ref().ok()?.route.clone()),
            Found::Grid(path) | Found::Flow { path, .. } => {
                Some(self.route_along(world, path.as_ref().ok()?))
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
            Found::Waypoints { route: Err(error), .. } => {
                let cause = match *error {
                    RouteError::EmptyGraph => NoRouteCause::EmptyGraph,
                    RouteError::CannotStand(end, ..) | RouteError::CutOff(end, _) => end_at_fault(end),
                    RouteError::Unknown(_) | RouteError::Gap { .. } | RouteError::Impassable(_) => {
                        NoRouteCause::Disconnected
                    }
                };
                Err(Error::NoRoute { cause, message: describe_no_route(router, error, &self.routing.avoid) })
            }
            Found::Navmesh { path: Ok(path), .. } => {
                let reason = path.shortfall.map(|error| error.describe(router.physics()));
                Ok(report(&path.route, reason))
            }
            &Found::Navmesh { path: Err(error), .. } => {
                let cause = match error {
                    MeshError::CannotStand(end, ..) | MeshError::OffMesh(end, _) => end_at_fault(end),
                    MeshError::Unreachable(..)
                    | MeshError::Impassable(_)
                    | MeshError::Avoided
                    | MeshError::TooLarge => NoRouteCause::Disconnected,
                };
                Err(Error::NoRoute { cause, message: error.describe(router.physics()) })
            }
            Found::Grid(Ok(path)) | Found::Flow { path: Ok(path), .. } => {
                let reason = path.shortfall.map(|error| error.describe(router.physics()));
                Ok(report(&self.route_along(world, path), reason))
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
        let (comparer, route) = (self.comparer(world), self.route(world));
        let barrier = || comparer.describe_barrier([self.from, self.to], route.as_ref());
        let mut lines = match self.found {
            Found::Waypoints { ends: [from, to], ref route } => match route {
                Ok(route) => explain::route::describe(router, route, from, to),
                Err(error) => {
                    explain::route::describe_failure(router, error, from, to, &self.routing.avoid, barrier())
                }
            },
            Found::Navmesh { path: Ok(ref path), .. } => {
                explain::path::describe_mesh_route(router.nav, &path.route)
            }
            Found::Navmesh { path: Err(error), kinds } => {
                vec![explain::path::describe_mesh_failure(router.nav, kinds, error, barrier())]
            }
            Found::Grid(Ok(ref path)) | Found::Flow { path: Ok(ref path), .. } => {
                explain::path::describe(router.nav, path, &router.costs(&self.routing))
            }
            Found::Grid(Err(error)) => {
                vec![explain::path::describe_failure(router.nav, self.from, error, barrier())]
            }
            Found::Flow { path: Err(error), .. } => {
                [format!("No field leads there: {}.", error.describe(router.physics()))]
                    .into_iter()
                    .chain(barrier())
                    .collect()
            }
        };
        if let Some(error) = &self.stands_in_for {
            let cause = describe_no_route(router, error, &self.routing.avoid);
            lines.insert(1, format!("The waypoints give no route, so it takes the floor's: {cause}."));
        }
        if let Some(route) = &route {
            lines.splice(1..1, comparer.describe_costs(route).into_iter().chain(barrier()));
        }
        lines.extend(through.and_then(|point| self.why_not_through(world, point)));
        lines.join("\n")
    }

    pub fn why_not_through(&self, world: &World, point: ZonedPos) -> Option<String> {
        let (router, comparer, route) = (self.router(world), self.comparer(world), self.route(world));
        let points = [self.from, point, self.to];
        let blamed = comparer
            .blame_barrier(points, route.as_ref())
            .or_else(|| comparer.blame_costs(route.as_ref()?, point.pos));
        if blamed.is_some() {
            return blamed;
        }
        let means = match &self.found {
            Found::Waypoints { ends, route } => {
                let options = &RouterOptions { costs: CostFilter::default(), ..self.routing.clone() };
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
        Some(explain::path::why_not_through(&comparer, means, points))
    }

    fn route_along(&self, world: &World, path: &Path) -> Route {
        let router = self.router(world);
        Route::from_path(router.class(), path).priced(router.nav.mesh.tiles(), &router.costs(&self.routing))
    }

    fn comparer<'a>(&'a self, world: &'a World) -> Comparer<'a> {
        let via = match self.found {
            Found::Waypoints { .. } => Via::Waypoints,
            Found::Navmesh { .. } => Via::Navmesh,
            Found::Grid(_) | Found::Flow { .. } => Via::Grid,
        };
        Comparer {
            class_nav: &world.classes[self.class],
            access: world.access(self.team.as_deref()),
            options: &self.routing,
            via,
        }
    }

    pub fn router<'a>(&self, world: &'a World) -> Router<'a> {
        world.classes[self.class].router()
    }
}

fn end_at_fault(end: RouteEnd) -> NoRouteCause {
    if end == RouteEnd::Start { NoRouteCause::Start } else { NoRouteCause::Goal }
}
