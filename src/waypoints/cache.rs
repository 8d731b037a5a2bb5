//! Recent searches of one graph, kept under a byte limit and dropped when they may be wrong.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use lru::LruCache;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::blocked_links::BlockedLinks;
use super::graph::Graph;
use super::link::Cost;
use super::link_tolls::TollTables;
use super::search::{Chain, GraphSearch, RouteFilter, Terminal};
use super::waypoint::{Pair, WaypointId};
use crate::body::{Leg, Physics};
use crate::geometry::horizontal_distance;
use crate::level::{CostLayer, FixtureId, Obstruction, ObstructionId};
use crate::nav::Nav;
use crate::nav::costs::Costs;
use crate::nav::mesh::ClosureId;
use crate::nav::navcells::Navcells;
use crate::nav::pool::Pool;

/// The bytes that the hash map and the LRU list spend on each entry.
const ENTRY_OVERHEAD: usize = 48;
const MAX_AVOIDED_SETS: NonZeroUsize = NonZeroUsize::new(32).unwrap();

type IdsAndTags = (BTreeSet<WaypointId>, BTreeSet<String>);

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ChainQuery {
    starts: Vec<Terminal>,
    goals: Vec<Terminal>,
    avoid: RouteFilter,
    /// The revisions of the paint and of the layers, unless all ground is plain.
    costs: Option<[u64; 2]>,
}

impl ChainQuery {
    /// Counts each end's costs from its cheapest, so that all positions with one join to the same waypoint share an answer.
    pub fn new(mut starts: Vec<Terminal>, mut goals: Vec<Terminal>, avoid: RouteFilter) -> Self {
        for terminals in [&mut starts, &mut goals] {
            let cheapest = terminals.iter().map(|&(_, cost)| cost.0).min().unwrap_or(0);
            for (_, cost) in terminals {
                cost.0 -= cheapest;
            }
        }
        Self { starts, goals, avoid, costs: None }
    }
}

struct Answer {
    /// `None` is cached too: there is no chain.
    chain: Option<Chain>,
    /// The last [`BlockedLinks::revision`] in which the answer was known to be right.
    revision: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CacheStats {
    pub hits: u64,
    pub misses: u64,
    pub bytes: usize,
}

/// All that searches of one graph keep between queries. No lock is held during a search.
pub struct RouteCache {
    state: Mutex<CacheState>,
    searches: Pool<GraphSearch>,
}

struct CacheState {
    answers: LruCache<ChainQuery, Answer, FxBuildHasher>,
    blocked: BlockedLinks,
    /// For each of the navmesh's closures that has been asked about, whether it has no waypoint.
    empty_closures: FxHashMap<ClosureId, bool>,
    /// Each link that uses a fixture, with the fixture. Found when a search first has to keep off one.
    fixture_links: Option<Vec<(Pair, FixtureId)>>,
    /// For the ids and the tags that a route avoids, the spots of those waypoints.
    avoided: LruCache<IdsAndTags, Option<Arc<CostLayer>>>,
    tolls: TollTables,
    /// The [`Graph::revision`] that those hold for.
    graph_revision: u64,
    /// How many paints have come or gone.
    paint_revision: u64,
    max_bytes: usize,
    stats: CacheStats,
}

impl RouteCache {
    pub fn new(max_bytes: usize) -> Self {
        let state = CacheState {
            answers: LruCache::unbounded_with_hasher(FxBuildHasher),
            blocked: BlockedLinks::default(),
            empty_closures: FxHashMap::default(),
            fixture_links: None,
            avoided: LruCache::sparse(MAX_AVOIDED_SETS),
            tolls: TollTables::default(),
            paint_revision: 0,
            graph_revision: 0,
            max_bytes,
            stats: CacheStats::default(),
        };
        Self { state: Mutex::new(state), searches: Pool::default() }
    }

    /// Does now what the first searches of a graph and its first obstruction would do.
    pub fn prepare(&self, physics: &Physics, graph: &Graph) {
        self.searches.with(GraphSearch::default, |search| search.landmarks.fill(graph));
        self.lock().blocked.bounds.update(physics, graph);
    }

    /// Takes over what [`Self::prepare`] did for another cache. No answer depends on that.
    pub fn adopt(&mut self, prepared: Self) {
        self.lock().blocked.bounds = std::mem::take(&mut prepared.lock().blocked.bounds);
        self.searches = prepared.searches;
    }

    /// The cheapest chain that keeps off blocked links, from the cache if it is there.
    pub fn cheapest_chain(
        &self,
        nav: &Nav,
        graph: &Graph,
        mut query: ChainQuery,
        costs: &Costs,
    ) -> Option<Chain> {
        let navcells = &nav.navcells;
        let mut state = self.lock_updated(navcells, graph);
        if !costs.is_plain() {
            query.costs =
                Some([if costs.has_paint { state.paint_revision + 1 } else { 0 }, costs.revision()]);
        }
        if !query.avoid.fixtures.is_empty() {
            let barred = std::mem::take(&mut query.avoid.fixtures);
            let uses = state.fixture_links.get_or_insert_with(|| fixture_links(&navcells.physics, graph));
            query.avoid.links.extend(uses.iter().filter(|it| barred.contains(it.1)).map(|it| it.0));
        }
        if let Some(chain) = state.look_up(graph, &query) {
            state.stats.hits += 1;
            return chain;
        }
        state.stats.misses += 1;
        let CacheState { tolls, blocked, .. } = &mut *state;
        let terminals = query.starts.iter().chain(&query.goals).map(|&(id, _)| id);
        let tolls =
            query.costs.map(|_| tolls.tolls(nav.mesh.tiles(), graph, &mut blocked.bounds, costs, terminals));
        let blocked = blocked.avoid.clone();
        drop(state);

        let avoid = if query.avoid.is_empty() {
            &*blocked
        } else {
            &RouteFilter {
                links: &query.avoid.links | &blocked.links,
                surcharges: blocked.surcharges.clone(),
                ..query.avoid.clone()
            }
        };
        let run = |search: &mut GraphSearch| {
            search.run(graph, [&query.starts, &query.goals], avoid, tolls.as_ref(), Cost::UNLIMITED)
        };
        let chain = self.searches.with(GraphSearch::default, run);
        self.lock().insert(query, &chain);
        chain
    }

    /// A search that is not cached, and that ignores obstructions and costs.
    pub fn search(
        &self,
        graph: &Graph,
        starts: &[Terminal],
        goals: &[Terminal],
        avoid: &RouteFilter,
        limit: Cost,
    ) -> Option<Chain> {
        self.searches
            .with(GraphSearch::default, |search| search.run(graph, [starts, goals], avoid, None, limit))
    }

    /// The spots of the waypoints that a filter avoids, if there are any.
    pub fn avoided_spots(
        &self,
        navcells: &Navcells,
        graph: &Graph,
        avoid: &RouteFilter,
    ) -> Option<Arc<CostLayer>> {
        if !avoid.may_exclude_waypoints() {
            return None;
        }
        let find = || {
            let spots: Vec<_> =
                graph.waypoints().filter(|it| avoid.excludes_waypoint(it)).map(|it| it.pos).collect();
            (!spots.is_empty()).then(|| Arc::new(Costs::avoided_layer(&navcells.physics, &spots)))
        };
        self.lock_updated(navcells, graph)
            .avoided
            .get_or_insert((avoid.ids.clone(), avoid.names.clone()), find)
            .clone()
    }

    /// Whether a closure of the navmesh has no waypoint. `find_out` is called only the first time.
    pub fn lacks_waypoints(
        &self,
        navcells: &Navcells,
        graph: &Graph,
        closure: ClosureId,
        find_out: impl FnOnce() -> bool,
    ) -> bool {
        let known = self.lock_updated(navcells, graph).empty_closures.get(&closure).copied();
        known.unwrap_or_else(|| {
            let is_empty = find_out();
            self.lock().empty_closures.insert(closure, is_empty);
            is_empty
        })
    }

    pub fn find_blocker(&self, navcells: &Navcells, graph: &Graph, link: Pair) -> Option<ObstructionId> {
        self.lock_updated(navcells, graph).blocked.blocker(link)
    }

    pub fn stats(&self, navcells: &Navcells, graph: &Graph) -> CacheStats {
        self.lock_updated(navcells, graph).stats
    }

    /// Makes a link dearer to every later search.
    pub fn add_surcharge(&mut self, link: Pair, cost: Cost) {
        let mut state = self.lock();
        let surcharge = Arc::make_mut(&mut state.blocked.avoid).surcharges.entry(link).or_default();
        *surcharge = *surcharge + cost;
        state.answers.clear();
        state.stats.bytes = 0;
    }

    pub fn set_limit(&mut self, max_bytes: usize) {
        let mut state = self.lock();
        state.max_bytes = max_bytes;
        state.evict();
    }

    /// The answers that this makes wrong are dropped only as they are asked for, since there may be very many.
    pub fn obstruction_changed(&mut self, navcells: &Navcells, graph: &Graph, changed: &Obstruction) {
        let mut state = self.lock();
        state.empty_closures.clear();
        state.paint_revision += u64::from(changed.paint.is_some());
        if state.graph_revision != graph.revision() {
            // After an edit, the next query starts afresh anyway.
        } else if changed.paint.is_some() {
            let CacheState { tolls, blocked, .. } = &mut *state;
            let area = changed.footprint.bounds(navcells.physics.class.size());
            tolls.paint_changed(&navcells.physics, graph, &mut blocked.bounds, area);
        } else if navcells.physics.level.obstructions().get(changed.id).is_none() {
            state.blocked.remove(changed.id);
        } else {
            state.blocked.add(navcells, graph, changed);
        }
    }

    fn lock(&self) -> MutexGuard<'_, CacheState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Starts afresh if the graph has been edited: any new link may be a shorter way, or be blocked.
    fn lock_updated(&self, navcells: &Navcells, graph: &Graph) -> MutexGuard<'_, CacheState> {
        let mut state = self.lock();
        if state.graph_revision != graph.revision() {
            state.graph_revision = graph.revision();
            state.blocked.reset(navcells, graph);
            state.answers.clear();
            state.empty_closures.clear();
            state.fixture_links = None;
            state.avoided.clear();
            state.tolls = TollTables::default();
            state.stats.bytes = 0;
        }
        state
    }
}

impl CacheState {
    fn insert(&mut self, query: ChainQuery, chain: &Option<Chain>) {
        let answer = Answer { chain: chain.clone(), revision: self.blocked.revision };
        let bytes = entry_bytes(&query, &answer);
        // Another thread may have run the same search meanwhile.
        if bytes <= self.max_bytes && self.answers.put(query, answer).is_none() {
            self.stats.bytes += bytes;
            self.evict();
        }
    }

    /// The answer to a query, unless an obstruction that has come or gone since may have made it wrong.
    fn look_up(&mut self, graph: &Graph, query: &ChainQuery) -> Option<Option<Chain>> {
        let (answer, blocked) = (self.answers.get_mut(query)?, &self.blocked);
        let is_blocked = |chain: &Chain| {
            chain.ids.array_windows().any(|&[from, to]| blocked.avoid.links.contains(&(from, to)))
        };
        let is_still_cheapest = || {
            let opened = blocked.opened_since(answer.revision);
            opened.is_some_and(|mut links| !links.any(|link| may_improve(graph, link, query, answer)))
        };
        if answer.revision == blocked.revision
            || !answer.chain.as_ref().is_some_and(is_blocked) && is_still_cheapest()
        {
            answer.revision = blocked.revision;
            return Some(answer.chain.clone());
        }
        self.stats.bytes -= entry_bytes(query, answer);
        self.answers.pop(query);
        None
    }

    fn evict(&mut self) {
        while self.stats.bytes > self.max_bytes
            && let Some((query, answer)) = self.answers.pop_lru()
        {
            self.stats.bytes -= entry_bytes(&query, &answer);
        }
    }
}

fn fixture_links(physics: &Physics, graph: &Graph) -> Vec<(Pair, FixtureId)> {
    let uses = graph.links().flat_map(|(from, to, link)| {
        let leg = Leg { from: graph.pos(from), to: graph.pos(to), movement: link.movement };
        physics.fixtures_on(&leg).into_iter().map(move |id| ((from, to), id))
    });
    uses.collect()
}

/// Whether a chain through a link that has just opened could be as cheap as the cached one.
fn may_improve(graph: &Graph, (from, to): Pair, query: &ChainQuery, answer: &Answer) -> bool {
    let Some(chain) = answer.chain.as_ref().filter(|_| query.costs.is_none()) else { return true };
    let lower_bound = |terminals: &[Terminal], end: WaypointId| {
        let straight = |id| {
            Cost((horizontal_distance(graph.pos(id), graph.pos(end)) * graph.min_cost_per_unit()) as u64)
        };
        terminals.iter().map(|&(id, cost)| cost + straight(id)).min().unwrap_or(Cost::UNLIMITED)
    };
    let link_cost = graph.link(from, to).map_or(Cost(0), |link| link.cost);
    lower_bound(&query.starts, from) + link_cost + lower_bound(&query.goals, to) <= chain.cost
}

fn entry_bytes(query: &ChainQuery, answer: &Answer) -> usize {
    let RouteFilter { ids, names, links, .. } = &query.avoid;
    let waypoints = answer.chain.as_ref().map_or(0, |chain| chain.ids.len()) + ids.len() + 2 * links.len();
    ENTRY_OVERHEAD
        + size_of::<(ChainQuery, Answer)>()
        + (query.starts.len() + query.goals.len()) * size_of::<Terminal>()
        + waypoints * size_of::<WaypointId>()
        + names.iter().map(|name| size_of::<String>() + name.len()).sum::<usize>()
}
