//! Questions about the floor, and about what is near a position.

use super::checks::{self, Point};
use super::options::RouteOptions;
use crate::app::error::Error;
use crate::body::{Blocked, Physics, StandError};
use crate::bots::BotId;
use crate::geometry::Vec3;
use crate::level::FORBIDDING_COST;
use crate::nav::grid::Square;
use crate::nav::mesh::{LinkKinds, MeshError};
use crate::nav::navcells::TooLargeError;
use crate::nav::spot_search::{Spot, SpotQuery, SpotSearch};
use crate::waypoints::{Router, RouterOptions, WaypointId};
use crate::world::{ClassNav, World};

/// Random points that are tried, for one that no obstruction covers.
const MAX_RANDOM_TRIES: usize = 10_000;

/// Why a body cannot walk straight from one position to another.
pub enum WalkError {
    CannotStand(Vec3, StandError),
    Blocked(Blocked),
}

impl WalkError {
    /// The reason in words, and where the body met it.
    pub fn describe(&self, physics: &Physics) -> (String, Vec3) {
        match *self {
            Self::CannotStand(pos, error) => (error.message(pos, physics), pos),
            Self::Blocked(blocked) => (blocked.obstacle.describe(physics), blocked.pos),
        }
    }
}

pub fn can_walk(class_nav: &ClassNav, from: Vec3, to: Vec3) -> Result<(), WalkError> {
    let stand = |pos| class_nav.physics().stand(pos).map_err(|error| WalkError::CannotStand(pos, error));
    let start = stand(from)?;
    let end = stand(to);
    // With nowhere to stand at the far end, what stops the body on its way there says more.
    class_nav.nav.navcells.walk_line(start, *end.as_ref().unwrap_or(&to)).map_err(WalkError::Blocked)?;
    end.map(drop)
}

/// Whether bodies of the main class would see each other, for each pair of positions of their feet.
pub fn sight_test(world: &World) -> impl Fn(Point, Point) -> Result<bool, Error> {
    let physics = world.live_physics(0);
    move |from, to| {
        let eye =
            |name, pos| checks::position(name, pos, physics.level.frame).map(|feet| physics.hull.eye(feet));
        Ok(physics.is_line_clear(eye("from", from)?, eye("to", to)?))
    }
}

/// Whether the navmesh has a way. That is a look-up, unless a lock, a button or a script's own link has a say.
pub fn reaches(world: &World, class: usize, ends: [Vec3; 2], team: Option<&str>) -> Result<(), MeshError> {
    let (router, access) = (world.classes[class].router(), world.access(team));
    match router.nav.mesh.check_reachable(ends[0], ends[1], LinkKinds::ALL) {
        Ok(()) if access.shut(&world.level.fixtures).is_empty() => return Ok(()),
        Err(error) if router.connections.is_empty() => return Err(error),
        _ => {}
    }
    router.mesh_route(access, ends, &RouterOptions::default(), false).map(drop)
}

/// The first `limit` spots that a query finds from a position, nearest first.
/// Each spot comes with what its ground costs.
pub fn spots(
    world: &World,
    class: usize,
    options: &RouteOptions,
    from: Vec3,
    query: &SpotQuery,
    limit: usize,
) -> Result<Vec<(Spot, f64)>, Error> {
    let mesh = &world.classes[class].nav.mesh;
    if world.level.is_room_of_several_zones() {
        return Err(Error::InvalidRequest(
            "it needs the navmesh, which does not serve a room of several zones".into(),
        ));
    }
    mesh.check_size()?;
    let Some(start) = mesh.tiles().locate_roughly(from) else { return Ok(Vec::new()) };
    let routing = options.for_router(world)?;
    let kinds = routing
        .link_kinds()
        .without_fixtures(world.access(options.team.as_deref()).shut(&world.level.fixtures));
    let (costs, physics) = (world.classes[class].router().costs(&routing), world.live_physics(class));
    let cost_at = |pos| if costs.is_plain() { 1.0 } else { costs.rate_at(pos, None) };
    let own_cost = cost_at(start.pos);
    let spots = SpotSearch::new(&mesh.network, &physics, kinds, start, query).map(|spot| {
        let cost = cost_at(spot.pos);
        (spot, cost)
    });
    Ok(spots.filter(|&(_, cost)| cost < FORBIDDING_COST || cost <= own_cost).take(limit).collect())
}

/// A point on the floor that the class can reach, and that no obstruction covers.
pub fn random_point(world: &mut World, class: usize) -> Result<Option<Vec3>, TooLargeError> {
    let class_nav = &world.classes[class];
    let floor = class_nav.reachable_floor()?;
    let samples = std::iter::from_fn(|| floor.sample(class_nav.nav.mesh.tiles(), &mut world.random));
    let is_free =
        |&pos: &Vec3| world.level.obstructions().blocking_at(&class_nav.physics().hull, pos).is_none();
    Ok(samples.take(MAX_RANDOM_TRIES).find(is_free))
}

/// The nearest waypoint in sight and `true`; or else the nearest of all and `false`.
pub fn nearest_waypoint(router: Router, pos: Vec3) -> Option<(WaypointId, bool)> {
    match router.visible(pos, f64::INFINITY).next() {
        Some((id, _)) => Some((id, true)),
        None => router.graph.nearest_first(pos).next().map(|(id, _)| (id, false)),
    }
}

/// The nearest waypoint that is in sight and a straight walk away.
pub fn nearest_walkable_waypoint(router: Router, pos: Vec3) -> Option<WaypointId> {
    router.nearest_walkable(router.nav.mesh.stand(pos).ok()?.0, None)
}

/// The ground that the living bots within `range` of `pos` deny to a body of this `radius`.
pub fn squares_near(
    world: &World,
    pos: Vec3,
    range: f64,
    radius: f64,
    except: &[Option<BotId>],
) -> Vec<Square> {
    let others = world.bots().filter(|&(id, bot)| bot.is_alive() && !except.contains(&Some(id)));
    let squares = others.map(|(_, bot)| bot.blocking_square(radius));
    squares.filter(|square| square.half_side > 0.0 && square.is_within(pos, range)).collect()
}
