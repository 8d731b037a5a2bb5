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
use crate::geometry::Vec2;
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
        if from.polygon == to.polygon {
            return true;
        } else if self.rules_out(from.polygon, to.polygon, kinds) {
            return false;
        }
        let mut flood = Flood::new(network, to, from, RouteEnd::Goal, kinds);
        let mut other = Flood::new(network, from, to, RouteEnd::Start, kinds);
        loop {
            let count_before = flood.found.len();
            if !flood.step() {
                self.keep(flood);
                return false;
            } else if flood.found[count_before..].iter().any(|polygon| other.seen.contains(polygon)) {
                return true;
            }
            std::mem::swap(&mut flood, &mut other);
        }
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
    /// The links that may end in each tile, with the polygons in which they do.
    arrivals: FxHashMap<IVec2, Vec<(PolygonId, &'a Link)>>,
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
        let arrivals = self.arrivals.entry(polygon.tile()).or_insert_with(|| {
            let tiles = (!polygon.is_underwater()).then(|| network.tiles.within_a_leap(polygon.tile()));
            let leaps = tiles.into_iter().flatten().flat_map(|tile| network.leaps(tile));
            let links = leaps.chain(&network.fixtures().all).map(Arc::as_ref);
            let ends = links.filter_map(|link| Some((network.locate_end(link.to)?.polygon, link)));
            ends.filter(|(end, _)| end.tile() == polygon.tile()).collect()
        });
        arrivals.iter().filter(|(end, _)| *end == polygon).map(|&(_, link)| link).collect()
    }
}
