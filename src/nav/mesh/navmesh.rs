//! One class's navmesh, and paths over it.

use std::mem::swap;
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use lru::LruCache;

use super::closure::Closure;
use super::corridor::follow_corridor;
use super::cost_map::CostMap;
use super::crossings::Crossing;
use super::cut_off::CutOffFloor;
use super::islands::Islands;
use super::links::{LinkKinds, Network};
use super::locate::MeshPoint;
use super::path::{MAX_TILES, MeshError, MeshPath, too_large};
use super::reach::Closures;
use super::search::{Outcome, Query, Search, Step};
use super::tiles::Tiles;
use super::tolls::bounds_of_legs;
use crate::body::{Leg, Move, Physics, StandError, prove_straight};
use crate::geometry::{SortByNumber, Vec3, bounds_overlap};
use crate::level::Obstruction;
use crate::nav::costs::Costs;
use crate::nav::navcells::{Navcells, RouteEnd, TooLargeError};
use crate::nav::once::get_or_build;
use crate::nav::pool::Pool;
use crate::nav::progress::ProgressCallback;

/// After so many more nodes, a search asks floods of so many steps whether its goal can be reached at all. Most goals
/// that cannot be are on a small island.
const DOUBTS: [(usize, usize); 3] = [(384, 512), (4096, usize::MAX), (usize::MAX, 0)];
/// An end that is off the mesh tries this many of the nearest points, within so many body widths.
const MAX_JOIN_TRIES: usize = 8;
const MAX_JOIN_DISTANCE: f64 = 4.0;
/// The same, for an end with no floor that near, or under a low ceiling, or in something that hurts.
const MAX_FAR_JOIN_DISTANCE: f64 = 32.0;
/// How many such ends are remembered.
const MAX_PROVED_JOINS: NonZeroUsize = NonZeroUsize::new(256).unwrap();
/// A way from point to point may cost this many times as much before it is straightened as after.
const SEARCH_SLACK: f64 = 1.1;

#[derive(Clone, Copy)]
pub struct MeshOptions<'a> {
    /// With none, all ground is plain.
    pub costs: Option<&'a Costs<'a>>,
    pub kinds: LinkKinds,
    /// Where an end cannot be reached, use the nearest point that can.
    pub nearest: bool,
    /// A way that costs more than this length of plain ground counts as none.
    pub max_cost: f64,
    /// Leaves no room at corners, for a body that is held to the mesh and so cannot swing off it.
    pub is_taut: bool,
}

impl MeshOptions<'_> {
    pub const ANY_MOVE: Self =
        Self { costs: None, kinds: LinkKinds::ALL, nearest: false, max_cost: f64::INFINITY, is_taut: false };
    pub const WALKS: Self = Self { kinds: LinkKinds::NONE, ..Self::ANY_MOVE };
}

/// An end of a path, joined to the mesh.
#[derive(Clone, Copy)]
struct PathEnd {
    /// Where the body stands.
    feet: Vec3,
    point: MeshPoint,
    /// The proved leg between the feet and the point, if the feet are off the mesh.
    join: Option<Crossing>,
}

/// By the bits of the feet's position.
type ProvedJoins = LruCache<([u64; 3], RouteEnd), Option<PathEnd>>;

/// Any number of threads may query a navmesh at once, and no answer depends on what was asked before.
pub struct NavMesh {
    pub network: Network,
    closures: Closures,
    islands: OnceLock<Islands>,
    searches: Pool<Search>,
    proved_joins: Mutex<ProvedJoins>,
    revision: u64,
}

impl NavMesh {
    pub fn new(navcells: Navcells) -> Self {
        Self {
            network: Network::new(navcells),
            closures: Closures::default(),
            islands: OnceLock::new(),
            searches: Pool::default(),
            proved_joins: no_joins(),
            revision: next_revision(),
        }
    }

    /// No other mesh has this number, nor has this one after an obstruction has changed.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    #[inline]
    pub fn tiles(&self) -> &Tiles {
        &self.network.tiles
    }

    #[inline]
    pub fn physics(&self) -> &Physics {
        &self.tiles().physics
    }

    /// Refuses a level that is too large for work that may cover all of it.
    pub fn check_size(&self) -> Result<(), TooLargeError> {
        if self.is_too_large() { Err(too_large(self.physics())) } else { Ok(()) }
    }

    /// Builds every tile, proves every link, and finds the floor that is cut off.
    pub fn prepare(&self, progress: ProgressCallback) -> ControlFlow<()> {
        self.network.prepare(progress)?;
        if self.network.is_small_enough_to_prepare() && self.physics().level.obstructions().is_empty() {
            get_or_build(&self.closures.cut_off_floor, || CutOffFloor::new(&self.network));
        }
        ControlFlow::Continue(())
    }

    /// Exchanges all that [`Self::prepare`] builds with another mesh of the same level, class and obstructions.
    pub fn swap_prepared(&mut self, other: &mut Self) {
        swap(&mut self.network, &mut other.network);
        swap(&mut self.closures.cut_off_floor, &mut other.closures.cut_off_floor);
    }

    /// Recuts the tiles under an obstruction that has been added or removed.
    pub fn obstruction_changed(&mut self, changed: &Obstruction) {
        let touched = self.network.tiles.obstruction_changed(changed);
        self.network.detach_links(&touched);
        self.closures.forget_floods();
        self.islands.take();
        self.proved_joins = no_joins();
        self.revision = next_revision();
    }

    /// As [`Physics::snap_to_floor`], with the spot's place on the mesh. Most positions are on the floor or just
    /// over it, and need no sweep.
    #[inline]
    pub fn stand(&self, pos: Vec3) -> Result<(Vec3, Option<MeshPoint>), StandError> {
        let tiles = self.tiles();
        let skin = tiles.physics.hull.skin;
        if let Some(point) = tiles.floor_at(pos.truncate(), pos.z - tiles.height_tolerance()..pos.z + skin) {
            return Ok((point.pos, Some(point)));
        }
        if let Some(feet) = tiles.physics.stand_in_doorway(pos) {
            return Ok((feet, None));
        }
        let feet = tiles.physics.snap_to_floor(pos)?;
        Ok((feet, tiles.locate(feet)))
    }

    /// Whether the mesh has a straight walk between two standing spots. It errs on the safe side.
    pub fn can_walk(&self, from: Vec3, to: Vec3) -> bool {
        self.tiles().locate(from).is_some_and(|from| self.can_walk_from(from, to))
    }

    #[inline]
    pub fn can_walk_from(&self, from: MeshPoint, to: Vec3) -> bool {
        self.tiles().locate(to).is_some_and(|to| self.tiles().is_straight_walk(from, to))
    }

    /// Walks straight from the floor under one position towards another. Gives where the body ends, and whether
    /// that is on the floor under `to`. `None` if the mesh has no floor under `from`.
    #[inline]
    pub fn raycast(&self, from: Vec3, to: Vec3) -> Option<(Vec3, bool)> {
        let tiles = self.tiles();
        let (end, is_over_goal) = tiles.walk_towards(tiles.floor_under(from)?, to.truncate());
        let is_level = |pos: Vec3| (end.pos.z - pos.z).abs() <= tiles.height_tolerance();
        Some((
            end.pos,
            is_over_goal && (is_level(to) || tiles.floor_under(to).is_some_and(|floor| is_level(floor.pos))),
        ))
    }

    /// Every island. This builds the whole mesh.
    pub fn islands(&self) -> Result<&Islands, TooLargeError> {
        self.check_size()?;
        Ok(get_or_build(&self.islands, || Islands::whole(self.tiles())))
    }

    /// Where a body gets to when it walks from a standing spot until it is over `to`, or meets the mesh's edge.
    pub fn walk_towards(&self, from: Vec3, to: Vec3) -> Vec3 {
        let tiles = self.tiles();
        tiles.locate(from).map_or(from, |start| tiles.walk_towards(start, to.truncate()).0.pos)
    }

    /// The same legs, with each corner between walks moved half a navcell off the wall, where that can be walked.
    pub fn with_room_at_corners(&self, mut legs: Vec<Leg>) -> Vec<Leg> {
        let room = self.physics().class.cell() * std::f64::consts::FRAC_1_SQRT_2;
        for index in 1..legs.len() {
            let [before, after] = [legs[index - 1], legs[index]];
            let outward = (before.heading() - after.heading()).normalize_or_zero();
            if before.movement == Move::Walk && after.movement == Move::Walk {
                let corner = self.walk_towards(before.to, before.to + outward.extend(0.0) * room);
                if self.can_walk(before.from, corner) && self.can_walk(corner, after.to) {
                    legs[index - 1].to = corner;
                    legs[index].from = corner;
                }
            }
        }
        legs
    }

    /// All the floor that a start may lead to on foot, or that may lead to a goal; if that is known to be cut off from
    /// some other floor.
    pub fn known_closure(&self, point: MeshPoint, which: RouteEnd) -> Option<Arc<Closure>> {
        self.closures.known(&self.network, point.polygon, which, LinkKinds::ON_FOOT)
    }

    /// Whether a path would start, or end, in a closure at any of some positions.
    pub fn joins_any(
        &self,
        closure: &Closure,
        positions: impl Iterator<Item = Vec3>,
        which: RouteEnd,
    ) -> bool {
        let margin = MAX_JOIN_DISTANCE * self.physics().class.size();
        let [min, max] = closure.bounds;
        let mut near =
            positions.filter(|pos| bounds_overlap([min - margin, max + margin], [pos.truncate(); 2]));
        near.any(|pos| {
            self.join(pos, which).is_ok_and(|end| closure.contains(self.tiles(), end.point.polygon))
        })
    }

    pub fn path(&self, from: Vec3, to: Vec3, options: &MeshOptions) -> Result<MeshPath, MeshError> {
        if self.is_too_large() {
            return Err(MeshError::TooLarge);
        }
        let start = self.join(from, RouteEnd::Start);
        let goal = self.join(to, RouteEnd::Goal);
        match start.and_then(|start| self.path_between(start, goal?, options)) {
            Err(error) if options.nearest => {
                let path = self.nearest_path([from, to], [start.ok(), goal.ok()], options).ok_or(error)?;
                Ok(MeshPath { shortfall: Some(error), ..path })
            }
            outcome => outcome,
        }
    }

    /// Every crossing through a fixture or water, whether or not a body can get to it.
    pub fn fixture_crossings(&self) -> impl Iterator<Item = Crossing> {
        self.network.fixtures().all.iter().filter_map(|link| link.crossing(self.physics()))
    }

    /// Whether there is a path, without finding it.
    pub fn check_reachable(&self, from: Vec3, to: Vec3, kinds: LinkKinds) -> Result<(), MeshError> {
        if self.is_too_large() {
            return Err(MeshError::TooLarge);
        }
        let (start, goal) = (self.join(from, RouteEnd::Start)?, self.join(to, RouteEnd::Goal)?);
        let is_reachable = self.closures.is_reachable(&self.network, start.point, goal.point, kinds);
        if is_reachable { Ok(()) } else { Err(MeshError::Unreachable(start.feet, to)) }
    }

    fn is_too_large(&self) -> bool {
        self.tiles().tiling.size.as_dvec2().element_product() > MAX_TILES
    }

    fn join(&self, given: Vec3, which: RouteEnd) -> Result<PathEnd, MeshError> {
        let physics = self.physics();
        let (feet, point) = self.stand(given).map_err(|error| MeshError::CannotStand(which, given, error))?;
        let feet = physics.as_given(given, feet);
        match point {
            Some(point) => Ok(PathEnd { feet, point, join: None }),
            None => self.known_join(feet, which).ok_or(MeshError::OffMesh(which, given)),
        }
    }

    /// One route may ask for many paths from one end, and proofs are dear.
    fn known_join(&self, feet: Vec3, which: RouteEnd) -> Option<PathEnd> {
        let joins = || self.proved_joins.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (feet.to_array().map(f64::to_bits), which);
        let known = joins().get(&key).copied();
        known.unwrap_or_else(|| {
            let join = self.join_by_proof(feet, which);
            joins().put(key, join);
            join
        })
    }

    /// Joins a swimmer to a spot in the water; or a body on a narrow perch, in a doorway or on restricted floor to the floor near it.
    fn join_by_proof(&self, feet: Vec3, which: RouteEnd) -> Option<PathEnd> {
        let tiles = self.tiles();
        let physics = &tiles.physics;
        let is_restricted = physics.is_restricted(feet);
        let [mut spots, mut floor] = [Vec::new(), Vec::new()];
        if physics.is_swimming(feet) || is_restricted {
            spots.clone_from(&self.network.fixtures().spots);
        }
        if !physics.is_swimming(feet) {
            let within = |widths: f64| {
                tiles.points_near(feet.truncate(), widths * physics.class.size()).map(|point| point.pos)
            };
            if !is_restricted {
                floor.extend(within(MAX_JOIN_DISTANCE));
            }
            if floor.is_empty() {
                let crouched = physics.crouched();
                floor.extend(within(MAX_FAR_JOIN_DISTANCE).filter(|&spot| crouched.sees(feet, spot)));
            }
        }
        let mut near = Vec::new();
        for (mut group, is_floor) in [(spots, false), (floor, true)] {
            group.sort_by_number(|spot| spot.distance_squared(feet));
            let place = |spot| {
                if is_floor { physics.away_from_walls(spot, physics.class.size() / 2.0) } else { spot }
            };
            near.extend(group.into_iter().take(MAX_JOIN_TRIES).map(place));
        }
        near.sort_by_number(|spot| spot.distance_squared(feet));
        near.into_iter().find_map(|spot| {
            let (from, to) = which.in_travel_order(feet, spot);
            let is_spot = physics.is_swimming(spot) || is_restricted;
            let point = if is_spot { self.network.locate_end(spot) } else { tiles.locate(spot) }?;
            if point.polygon.is_spot() && spot.distance(feet) <= 4.0 * physics.hull.skin {
                return Some(PathEnd { feet: spot, point, join: None });
            }
            let join = Crossing::new(from, to, prove_straight(physics, from, to).ok()?);
            (!self.network.is_obstructed(&join.leg)).then_some(PathEnd { feet, point, join: Some(join) })
        })
    }

    fn path_between(
        &self,
        start: PathEnd,
        goal: PathEnd,
        options: &MeshOptions,
    ) -> Result<MeshPath, MeshError> {
        let query = Query {
            start: start.point,
            goal: goal.point,
            kinds: options.kinds,
            cost_map: None,
            min_rate: 1.0,
            max_cost: options.max_cost / options.costs.map_or(1.0, Costs::min_rate),
        };
        let unreachable = MeshError::Unreachable(start.feet, goal.feet);
        // A body in a doorway may always leave it, and the way into one is no detour by a fixture.
        let is_allowed = |join: &Crossing| {
            matches!(join.leg.movement, Move::Door | Move::Break) || options.kinds.allows(join.leg.movement)
        };
        if ![start.join, goal.join].iter().flatten().all(is_allowed)
            || goal.join.is_some_and(|join| options.kinds.bars_fixture_on(self.physics(), &join.leg))
        {
            return Err(unreachable);
        }
        let path_for = |query: &Query, (steps, cost): (Vec<Step>, f64)| {
            let from = start.join.map_or(start.feet, |join| join.leg.to);
            let to = goal.join.map_or(goal.feet, |join| join.leg.from);
            let mut path = MeshPath::new(start.feet, cost);
            path.add_crossings(start.join);
            follow_corridor(self.tiles(), &mut path, query, &steps, to, options.is_taut);
            path.add_crossings(goal.join);
            if path.legs.is_empty() {
                path.legs.push(Leg { from, to, movement: Move::Walk });
            }
            path
        };
        let mut path = path_for(&query, self.search(&query).ok_or(unreachable)?);
        let Some(costs) = options.costs.filter(|costs| !costs.is_plain()) else { return Ok(path) };

        // With no cheap ground, the shortest path is the cheapest unless it crosses dear ground.
        let map = CostMap::new(self.tiles(), costs.with_margin());
        let toll = self.toll(&map.costs, &path);
        path.cost += toll;
        if toll > 0.0 || costs.min_rate() < 1.0 {
            let query = Query {
                cost_map: Some(&map),
                min_rate: costs.min_rate(),
                max_cost: path.cost.min(options.max_cost) * SEARCH_SLACK,
                ..query
            };
            let cheapest = self.searches.with(Search::default, |search| {
                search.begin(&self.network, &query);
                let is_found = matches!(search.run(&self.network, &query, usize::MAX), Outcome::Found);
                is_found.then(|| (search.corridor(&self.network), search.cost()))
            });
            let class = &self.physics().class;
            let is_cheaper = |other: &MeshPath| {
                other.effort(class) + self.toll(&map.costs, other) < path.effort(class) + toll
            };
            if let Some(other) = cheapest.map(|found| path_for(&query, found)).filter(is_cheaper) {
                path = other;
            }
        }
        match self.tiles().first_avoided(costs, &path.legs) {
            Some(index) if options.nearest => {
                path.legs.truncate(index);
                Ok(MeshPath { shortfall: Some(MeshError::Avoided), ..path })
            }
            Some(_) => Err(MeshError::Avoided),
            None => Ok(path),
        }
    }

    /// The length of plain ground that a path costs beyond its own.
    fn toll(&self, costs: &Costs, path: &MeshPath) -> f64 {
        let local = costs.near(bounds_of_legs(&path.legs));
        path.legs
            .iter()
            .zip(path.efforts(&self.physics().class))
            .map(|(leg, effort)| effort * self.tiles().excess(&local, leg))
            .sum()
    }

    /// The corridor, and its cost. A straight walk has no steps.
    fn search(&self, query: &Query) -> Option<(Vec<Step>, f64)> {
        let Self { network, closures, .. } = self;
        let &Query { start, goal, kinds, .. } = query;
        let level = &network.tiles.physics.level;
        let may_be_straight =
            level.fixtures.teleporters.is_empty() && !(start.polygon.is_spot() || goal.polygon.is_spot());
        if may_be_straight && network.tiles.is_straight_walk(start, goal) {
            let cost = start.pos.truncate().distance(goal.pos.truncate());
            return (cost <= query.max_cost).then_some((Vec::new(), cost));
        } else if closures.rules_out(network, start.polygon, goal.polygon, kinds) {
            return None;
        }
        self.searches.with(Search::default, |search| {
            search.begin(network, query);
            for (max_nodes, flood_steps) in DOUBTS {
                let outcome = search.run(network, query, max_nodes);
                if let Outcome::Found = outcome {
                    return Some((search.corridor(network), search.cost()));
                }
                // The floods also run after a search that failed, so that the next one is a look-up.
                let has_failed = matches!(outcome, Outcome::Exhausted);
                let flood_steps = if has_failed { usize::MAX } else { flood_steps };
                let is_ruled_out = query.max_cost.is_infinite()
                    && closures.shows_no_way(network, [start, goal], kinds, flood_steps);
                if has_failed || is_ruled_out {
                    break;
                }
            }
            None
        })
    }

    /// A start that is off the mesh moves to the nearest point that leads to the goal. Then a goal that cannot be
    /// reached moves to the nearest point that can.
    fn nearest_path(
        &self,
        [from, to]: [Vec3; 2],
        [start, goal]: [Option<PathEnd>; 2],
        options: &MeshOptions,
    ) -> Option<MeshPath> {
        let leads = |from, to| self.closures.is_reachable(&self.network, from, to, options.kinds);
        let at = |point: MeshPoint| PathEnd { feet: point.pos, point, join: None };
        let start = match start {
            Some(start) => start,
            None => at(self
                .tiles()
                .nearest_where(from, |point| goal.is_none_or(|goal| leads(point, goal.point)))?),
        };
        let goal = match goal.filter(|goal| leads(start.point, goal.point)) {
            Some(goal) => goal,
            None => self.tiles().nearest_where(to, |point| leads(start.point, point)).map_or(start, at),
        };
        self.path_between(start, goal, options).ok()
    }
}

fn no_joins() -> Mutex<ProvedJoins> {
    Mutex::new(LruCache::sparse(MAX_PROVED_JOINS))
}

fn next_revision() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(0);
    LAST.fetch_add(1, Ordering::Relaxed)
}
