//! Finding spots to stand on, nearest first by travel: those that are hidden from some eyes, that see others, or that lie away from threats.

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::mesh::{Flood, LinkKinds, MeshPoint, Network, PolygonId};
use crate::body::Physics;
use crate::geometry::{CellGrid, Vec2, Vec3, offset_up};

/// Floor is sampled in rings that double in radius. In body widths: the first one's radius, and the least spacing.
const FIRST_RADIUS: f64 = 6.0;
const MIN_SPACING: f64 = 1.5;
/// A ring's samples are no nearer to each other than this share of its radius.
const SPACING_SHARE: f64 = 1.0 / 32.0;
/// In body widths, how far from a wall the spots along it are.
const WALL_GAP: f64 = 0.2;
/// In body widths, how far to each side of the eyes a body has to be hidden too.
const SHOULDERS: f64 = 0.4;
/// Dead ends and threats are looked for this many times as far off as spots are.
const HORIZON: f64 = 4.0;
/// In body widths, how far beyond the last way on a dead end begins.
const PAST_EXIT: f64 = 2.0;

#[derive(Clone, Default)]
pub struct SpotQuery {
    pub within: f64,
    /// The least distance between samples, in place of the usual one.
    pub spacing: Option<f64>,
    /// Eyes that must not see the spot's, and eyes that must be in sight of it.
    pub hidden_from: Vec<Vec3>,
    pub sees: Vec<Vec3>,
    /// Whether the body crouches to hide. It stands to see.
    pub crouches: bool,
    /// Where threats stand. Only spots that are nearer to the start than to any of those count.
    pub away_from: Vec<Vec3>,
}

pub struct Spot {
    pub pos: Vec3,
    pub distance: f64,
    /// Set if the query has threats.
    pub escape: Option<Escape>,
}

pub struct Escape {
    /// How far the nearest threat has to travel.
    pub threat_distance: f64,
    pub is_dead_end: bool,
}

/// Gives the spots in order of distance, and looks no further than it has to.
pub struct SpotSearch<'a> {
    network: &'a Network,
    /// With the doors as they stand.
    physics: &'a Physics,
    query: &'a SpotQuery,
    hiding_eye: f64,
    flood: Flood<'a>,
    /// The threats' flood, and [`Flood::exits_leading_on`] from the start.
    threats: Option<(Flood<'a>, FxHashMap<PolygonId, f64>)>,
    /// The samples of the last ring that are yet to be tested, furthest first.
    ring: Vec<(f64, PolygonId, Vec2)>,
    radius: f64,
    is_last_ring: bool,
}

impl<'a> SpotSearch<'a> {
    pub fn new(
        network: &'a Network,
        physics: &'a Physics,
        kinds: LinkKinds,
        start: MeshPoint,
        query: &'a SpotQuery,
    ) -> Self {
        let threats = (!query.away_from.is_empty()).then(|| {
            let sources = query.away_from.iter().filter_map(|&pos| network.tiles.locate_roughly(pos));
            let mut floods =
                [Flood::new(network, LinkKinds::ALL, sources), Flood::new(network, kinds, [start])];
            for flood in &mut floods {
                flood.reach(HORIZON * query.within);
            }
            let [threats, own] = floods;
            let exits = own.exits_leading_on(&threats);
            (threats, exits)
        });
        Self {
            network,
            physics,
            query,
            hiding_eye: if query.crouches {
                physics.crouched().hull.eye_height
            } else {
                physics.hull.eye_height
            },
            flood: Flood::new(network, kinds, [start]),
            threats,
            ring: vec![(0.0, start.polygon, start.pos.truncate())],
            radius: 0.0,
            is_last_ring: false,
        }
    }

    fn sample_next_ring(&mut self) {
        let (tiles, size) = (&self.network.tiles, self.physics.class.size());
        let inner = self.radius;
        self.radius = (2.0 * inner).max(FIRST_RADIUS * size).min(self.query.within);
        let mut has_more = self.flood.reach(self.radius);
        let spacing =
            self.query.spacing.unwrap_or(MIN_SPACING * size).max(SPACING_SHARE * self.radius).max(size / 4.0);
        let lattice = CellGrid { origin: Vec2::ZERO, cell_size: spacing, size: IVec2::ZERO };
        for &(polygon, nearest) in self.flood.reached().iter().filter(|(polygon, _)| !polygon.is_spot()) {
            let [min, max] = tiles.polygon(polygon).bounds;
            has_more |= nearest + min.distance(max) > self.radius;
            if nearest + 2.0 * min.distance(max) <= inner {
                continue;
            }
            // The best cover is right by a wall, where the lattice may have no point.
            let along_walls = tiles.solid_edges(polygon).flat_map(|[a, b]| {
                let count = (a.distance(b) / spacing + 0.6).floor();
                let inward = (b - a).normalize_or_zero().perp() * WALL_GAP * size;
                (0..count as u32).map(move |index| a.lerp(b, (f64::from(index) + 0.5) / count) + inward)
            });
            let along_walls = along_walls.map(|point| tiles.nearest_from_above(polygon, point));
            for point in lattice.centers_in(tiles.corners(polygon), [min, max]).chain(along_walls) {
                let distance = self.flood.distance_to(polygon, point);
                if distance > inner && distance <= self.radius {
                    self.ring.push((distance, polygon, point));
                }
            }
        }
        self.ring.sort_by(|a, b| b.0.total_cmp(&a.0));
        self.is_last_ring = !has_more || self.radius == self.query.within;
    }

    fn test(&self, distance: f64, polygon: PolygonId, point: Vec2) -> Option<Spot> {
        let (physics, query) = (self.physics, self.query);
        let pos = point.extend(self.network.tiles.height(polygon, point));
        let escape = self.threats.as_ref().map(|(flood, exits)| {
            // A threat that has no way there is further off than any that has.
            let beyond = || {
                HORIZON * query.within
                    + query.away_from.iter().fold(f64::INFINITY, |least, it| least.min(it.distance(pos)))
            };
            let threat_distance =
                Some(flood.distance_to(polygon, point)).filter(|it| it.is_finite()).unwrap_or_else(beyond);
            let is_dead_end =
                exits.get(&polygon).is_none_or(|exit| distance > exit + PAST_EXIT * physics.class.size());
            Escape { threat_distance, is_dead_end }
        });
        let (eye, hidden_eye) = (physics.hull.eye(pos), offset_up(pos, self.hiding_eye));
        let is_hidden = |side: f64| {
            query.hidden_from.iter().all(|&other| {
                let sideways = (other - pos).truncate().normalize_or_zero().perp()
                    * side
                    * SHOULDERS
                    * physics.class.width;
                !physics.is_line_clear(other, hidden_eye + sideways.extend(0.0))
            })
        };
        let is_wanted = escape.as_ref().is_none_or(|it| distance <= it.threat_distance)
            && is_hidden(0.0)
            && query.sees.iter().all(|&other| {
                eye.distance(other) <= physics.class.sight && physics.is_line_clear(eye, other)
            })
            && is_hidden(1.0)
            && is_hidden(-1.0);
        is_wanted.then_some(Spot { pos, distance, escape })
    }
}

impl Iterator for SpotSearch<'_> {
    type Item = Spot;

    fn next(&mut self) -> Option<Spot> {
        loop {
            match self.ring.pop() {
                Some((distance, polygon, point)) if let Some(spot) = self.test(distance, polygon, point) => {
                    return Some(spot);
                }
                Some(_) => {}
                None if self.is_last_ring => return None,
                None => self.sample_next_ring(),
            }
        }
    }
}
