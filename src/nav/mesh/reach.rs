//! Whether one polygon leads to another, by walks and one-way links together.
//!
//! Two floods run towards each other, a step each in turn, so the work is that of the smaller side. A flood
//! that runs dry is kept: nothing leads out of it, or into it, and later questions are looked up in it.

use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard};

use glam::IVec2;
use rustc_hash::{FxHashMap, FxHashSet};

use super::links::{Link, LinkKinds, Network};
use super::locate::MeshPoint;
use super::portals::PolygonId;
use crate::geometry::{Vec2, bounds_overlap};
use crate::nav::navcells::RouteEnd;
use crate::nav::open_list::OpenList;

/// All the polygons that some start leads to, or all that lead to some goal.
pub struct Closure {
    /// That start's polygon, or that goal's.
    pub source: PolygonId,
    polygons: FxHashSet<PolygonId>,
}

impl Closure {
    pub fn contains(&self, polygon: PolygonId) -> bool {
        self.polygons.contains(&polygon)
    }

    pub fn polygons(&self) -> impl Iterator<Item = PolygonId> {
        self.polygons.iter().copied()
    }
}

type ClosureTable = FxHashMap<(PolygonId, RouteEnd, LinkKinds), Arc<Closure>>;

/// For a polygon, the smallest closure that is known to hold it.
#[derive(Default)]
pub struct Closures(RwLock<ClosureTable>);

impl Closures {
    /// Whether an earlier flood has shown that there is no way.
    #[inline]
    pub fn rules_out(&self, from: PolygonId, to: PolygonId, kinds: LinkKinds) -> bool {
        let known = self.read();
        let lacks = |own, end, other| known.get(&(own, end, kinds)).is_some_and(|it| !it.contains(other));
        lacks(to, RouteEnd::Goal, from) || lacks(from, RouteEnd::Start, to)
    }

    /// Polygons that no way from a start, or to a goal, leaves; if an earlier flood has shown some.
    #[inline]
    pub fn known(&self, polygon: PolygonId, end: RouteEnd, kinds: LinkKinds) -> Option<Arc<Closure>> {
        self.read().get(&(polygon, end, kinds)).cloned()
    }

    pub fn is_reachable(&self, network: &Network, from: MeshPoint, to: MeshPoint, kinds: LinkKinds) -> bool {
        !self.shows_no_way(network, [from, to], kinds, usize::MAX)
    }

    /// Whether floods of at most `max_steps` show that there is no way.
    pub fn shows_no_way(
        &self,
        network: &Network,
        [from, to]: [MeshPoint; 2],
        kinds: LinkKinds,
        max_steps: usize,
    ) -> bool {
        if from.polygon == to.polygon {
            return false;
        } else if self.rules_out(from.polygon, to.polygon, kinds) {
            return true;
        }
        let mut flood = Flood::new(network, to, from, RouteEnd::Goal, kinds);
        let mut other = Flood::new(network, from, to, RouteEnd::Start, kinds);
        for _ in 0..max_steps {
            let count_before = flood.found.len();
            if !flood.step() {
                self.keep(flood);
                return true;
            } else if flood.found[count_before..].iter().any(|polygon| other.seen.contains(polygon)) {
                break;
            }
            std::mem::swap(&mut flood, &mut other);
        }
        false
    }

    fn read(&self) -> RwLockReadGuard<'_, ClosureTable> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn keep(&self, Flood { seen, found, source, kinds, .. }: Flood) {
        let closure = Arc::new(Closure { source: found[0], polygons: seen });
        let mut known = self.0.write().unwrap_or_else(PoisonError::into_inner);
        for &polygon in &closure.polygons {
            let kept = known.entry((polygon, source, kinds)).or_insert_with(|| closure.clone());
            if closure.polygons.len() < kept.polygons.len() {
                *kept = closure.clone();
            }
        }
    }
}

struct Flood<'a> {
    network: &'a Network,
    /// The end that the flood starts at. From the goal, it goes against the links.
    source: RouteEnd,
    kinds: LinkKinds,
    /// The other flood's start, towards which this one goes first.
    target: Vec2,
    seen: FxHashSet<PolygonId>,
    /// The same polygons, in the order in which they were found.
    found: Vec<PolygonId>,
    /// Indices into `found`, of the polygons whose portals have not been followed.
    open_list: OpenList,
    /// How many of `found` have had their links followed. Links need proofs, so they wait until no walk is left.
    linked: usize,
    /// The links that may end in each tile.
    arrivals: FxHashMap<IVec2, Vec<&'a Link>>,
}

impl<'a> Flood<'a> {
    fn new(
        network: &'a Network,
        start: MeshPoint,
        target: MeshPoint,
        source: RouteEnd,
        kinds: LinkKinds,
    ) -> Self {
        let mut flood = Self {
            network,
            source,
            kinds,
            target: target.pos.truncate(),
            seen: FxHashSet::default(),
            found: Vec::new(),
            open_list: OpenList::default(),
            linked: 0,
            arrivals: FxHashMap::default(),
        };
        flood.add(start.polygon, start.pos.truncate());
        flood
    }

    fn add(&mut self, polygon: PolygonId, point: Vec2) {
        if self.seen.insert(polygon) {
            self.open_list.push(point.distance_squared(self.target).to_bits(), self.found.len() as u32);
            self.found.push(polygon);
        }
    }

    /// Goes on from one polygon. False if there is none left.
    fn step(&mut self) -> bool {
        let network = self.network;
        if let Some((_, index)) = self.open_list.pop() {
            for portal in network.tiles.portals(self.found[index as usize]) {
                self.add(portal.to, portal.left.midpoint(portal.right));
            }
            return true;
        }
        let Some(&polygon) = self.found.get(self.linked).filter(|_| self.kinds != LinkKinds::NONE) else {
            return false;
        };
        self.linked += 1;
        for link in self.links_at(polygon) {
            let far_end = if self.source == RouteEnd::Start { link.to } else { link.from };
            if let Some(end) = network.locate_end(far_end)
                && !self.seen.contains(&end.polygon)
                && network.usable(link, self.kinds).is_some()
            {
                self.add(end.polygon, far_end.truncate());
            }
        }
        true
    }

    fn links_at(&mut self, polygon: PolygonId) -> Vec<&'a Link> {
        let network = self.network;
        if self.source == RouteEnd::Start {
            return network.links_from(polygon).iter().map(Arc::as_ref).collect();
        }
        let tiles = &network.tiles;
        let margin = tiles.physics.class.size();
        let ends_near = |link: &Link, [min, max]: [Vec2; 2]| {
            bounds_overlap([min - margin, max + margin], [link.to.truncate(); 2])
        };
        let arrivals = self.arrivals.entry(polygon.tile()).or_insert_with(|| {
            let fixtures = network.fixtures().all.iter().map(Arc::as_ref);
            if polygon.is_underwater() {
                return fixtures.collect();
            }
            let leaps = tiles.within_a_leap(polygon.tile()).flat_map(|tile| network.leaps(tile));
            let links = leaps.map(Arc::as_ref).chain(fixtures);
            links.filter(|link| ends_near(link, tiles.tiling.bounds(polygon.tile()))).collect()
        });
        let ends_here = |link: &&Link| {
            !link.has_failed()
                && (polygon.is_underwater() || ends_near(link, tiles.polygon(polygon).bounds))
                && network.locate_end(link.to).is_some_and(|end| end.polygon == polygon)
        };
        arrivals.iter().copied().filter(ends_here).collect()
    }
}
