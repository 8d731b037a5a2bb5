//! Whether one polygon leads to another, by walks and one-way links together.
//!
//! Two floods run towards each other, a step each in turn, so the work is that of the smaller side. A flood
//! that runs dry is kept: nothing leads out of it, or into it, and later questions are looked up in it.

use std::sync::{Arc, OnceLock, PoisonError, RwLock, RwLockReadGuard};

use glam::IVec2;
use rustc_hash::{FxHashMap, FxHashSet};

use super::closure::Closure;
use super::cut_off::CutOffFloor;
use super::links::{Link, LinkKinds, Network};
use super::locate::MeshPoint;
use super::portals::PolygonId;
use crate::geometry::{Vec2, bounds_overlap};
use crate::nav::navcells::RouteEnd;
use crate::nav::open_list::OpenList;

type ClosureTable = FxHashMap<(PolygonId, RouteEnd, LinkKinds), Arc<Closure>>;

#[derive(Default)]
pub struct Closures {
    /// For a polygon, the smallest closure that a flood has found to hold it.
    flooded: RwLock<ClosureTable>,
    /// Known once the mesh has been prepared.
    pub cut_off_floor: OnceLock<CutOffFloor>,
}

impl Closures {
    /// Call this when an obstruction or a paint has changed.
    pub fn forget_floods(&mut self) {
        self.flooded = RwLock::default();
    }

    /// Whether it is known already that there is no way.
    #[inline]
    pub fn rules_out(&self, network: &Network, from: PolygonId, to: PolygonId, kinds: LinkKinds) -> bool {
        let known = self.read();
        let lacks = |closure: Option<&Arc<Closure>>, polygon| {
            closure.is_some_and(|closure| !closure.contains(&network.tiles, polygon))
        };
        lacks(self.cut_off_area(network, to), from)
            || lacks(known.get(&(to, RouteEnd::Goal, kinds)), from)
            || lacks(known.get(&(from, RouteEnd::Start, kinds)), to)
    }

    /// A closure round a start or a goal, if one is known already.
    #[inline]
    pub fn known(
        &self,
        network: &Network,
        polygon: PolygonId,
        end: RouteEnd,
        kinds: LinkKinds,
    ) -> Option<Arc<Closure>> {
        let cut_off_area = || self.cut_off_area(network, polygon).filter(|_| end == RouteEnd::Goal);
        self.read().get(&(polygon, end, kinds)).or_else(cut_off_area).cloned()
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
        } else if self.rules_out(network, from.polygon, to.polygon, kinds) {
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

    #[inline]
    fn cut_off_area(&self, network: &Network, polygon: PolygonId) -> Option<&Arc<Closure>> {
        self.cut_off_floor.get()?.closure_of(&network.tiles, polygon)
    }

    fn read(&self) -> RwLockReadGuard<'_, ClosureTable> {
        self.flooded.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn keep(&self, Flood { network, seen, found, source, kinds, .. }: Flood) {
        let closure = Arc::new(Closure::flooded(&network.tiles, found[0], source, seen));
        let mut known = self.flooded.write().unwrap_or_else(PoisonError::into_inner);
        for &polygon in closure.polygons() {
            let kept = known.entry((polygon, source, kinds)).or_insert_with(|| closure.clone());
            if closure.polygons().len() < kept.polygons().len() {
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
        let Some(&polygon) = self.found.get(self.linked).filter(|_| !self.kinds.is_none()) else {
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
            if polygon.is_spot() {
                return fixtures.collect();
            }
            let leaps = tiles.within_a_leap(polygon.tile()).flat_map(|tile| network.leaps(tile));
            let links = leaps.map(Arc::as_ref).chain(fixtures);
            links.filter(|link| ends_near(link, tiles.tiling.bounds(polygon.tile()))).collect()
        });
        let ends_here = |link: &&Link| {
            !link.has_failed()
                && (polygon.is_spot() || ends_near(link, tiles.polygon(polygon).bounds))
                && network.locate_end(link.to).is_some_and(|end| end.polygon == polygon)
        };
        arrivals.iter().copied().filter(ends_here).collect()
    }
}
