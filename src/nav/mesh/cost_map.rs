//! The polygons in which the ground's cost varies, and the points at which a way through one may bend.
//!
//! No taut string is the cheapest way through such a polygon. So the search goes from point to point there: some on each portal, and
//! some just off the edge of each patch. These are known as Steiner points.

use std::cell::RefCell;
use std::f64::consts::{PI, TAU};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::funnel::Gate;
use super::portals::PolygonId;
use super::tiles::Tiles;
use crate::geometry::{Footprint, Vec2, Vec3, contains, edges_of, horizontal_distance};
use crate::level::Patch;
use crate::nav::costs::{Costs, LocalCosts};

/// Points round a circle.
const RING_POINTS: u32 = 12;
/// In body widths, the spacing of points along a portal or a straight edge; and the most gaps between them.
const SPACING: f64 = 4.0;
const MAX_GAPS: f64 = 4.0;
/// Where there are more points than these, those on the cheapest ground are kept.
const MAX_INNER_POINTS: usize = 24;
const MAX_GATE_POINTS: usize = 10;

pub type GatePoints = SmallVec<[Vec3; 8]>;

pub struct CostlyPolygon {
    costs: LocalCosts,
    pub inner_points: Vec<Vec3>,
    /// In the order of the polygon's portals.
    pub gate_points: Vec<GatePoints>,
}

impl CostlyPolygon {
    /// The cost of a straight walk within the polygon.
    #[inline]
    pub fn price(&self, from: Vec3, to: Vec3) -> f64 {
        horizontal_distance(from, to) * (1.0 + self.costs.mean_excess([from, to]))
    }
}

/// One search's view of the polygons, worked out as it comes to them.
pub struct CostMap<'a> {
    tiles: &'a Tiles,
    pub costs: Costs<'a>,
    polygons: RefCell<FxHashMap<PolygonId, Option<Rc<CostlyPolygon>>>>,
}

impl<'a> CostMap<'a> {
    pub fn new(tiles: &'a Tiles, costs: Costs<'a>) -> Self {
        Self { tiles, costs, polygons: RefCell::default() }
    }

    /// `None` for a polygon of plain ground.
    pub fn get(&self, id: PolygonId) -> Option<Rc<CostlyPolygon>> {
        self.polygons.borrow_mut().entry(id).or_insert_with(|| self.examine(id).map(Rc::new)).clone()
    }

    /// Points on a gate of a costly polygon: its ends, some between, and those where it meets a patch's edge.
    pub fn points_on(&self, id: PolygonId, polygon: &CostlyPolygon, gate: Gate) -> GatePoints {
        let on_floor = |point: Vec2| point.extend(self.tiles.height(id, point));
        let ends @ [left, right] = gate.map(on_floor);
        let mut points: GatePoints = self.spread(gate).map(on_floor).chain([right]).collect();
        for area in polygon.costs.areas() {
            let outline = Patch { footprint: self.outline(&area.patch), ..area.patch.clone() };
            // A viewshed's edges are steps, which a line must clear.
            let clearance = outline
                .viewshed
                .as_ref()
                .map_or(0.0, |viewshed| viewshed.cells.cell_size / left.distance(right));
            outline.clip(ends, |part| {
                let fractions = [part.start - clearance, part.end + clearance];
                points.extend(
                    fractions.into_iter().filter(|&at| at > 0.0 && at < 1.0).map(|at| left.lerp(right, at)),
                );
            });
        }
        if points.len() > MAX_GATE_POINTS {
            points.sort_by_cached_key(|&point| polygon.costs.rate_at(point, None).to_bits());
            points.truncate(MAX_GATE_POINTS);
        }
        points
    }

    fn examine(&self, id: PolygonId) -> Option<CostlyPolygon> {
        if id.is_spot() {
            return None;
        }
        let tiles = self.tiles;
        let mut costs = self.costs.near(tiles.polygon(id).bounds);
        let (corners, heights) = (tiles.corners(id), &tiles.layer(id).height_range);
        costs.retain(|Patch { footprint, heights: own, .. }| {
            own.start <= heights.end
                && heights.start <= own.end
                && (contains(corners, footprint.center)
                    || edges_of(corners).any(|[a, b]| !footprint.clip(a, b).is_empty()))
        });
        if costs.is_plain() {
            return None;
        }
        let rings = costs.areas().flat_map(|area| self.ring(self.outline(&area.patch)));
        let inside = rings.filter(|&point| contains(corners, point));
        // Where a patch reaches a wall, the cheapest way across it is often along that wall.
        let at_walls = tiles.solid_edges(id).flat_map(|[a, b]| {
            let parts = costs
                .areas()
                .map(move |area| self.outline(&area.patch).clip(a, b))
                .filter(|part| !part.is_empty());
            parts
                .flat_map(|part| [part.start, part.end])
                .filter(|&at| at > 0.0 && at < 1.0)
                .map(move |at| a.lerp(b, at).move_towards(tiles.center(id), tiles.tiling.unit))
        });
        let mut inner_points: Vec<_> =
            inside.chain(at_walls).map(|point| point.extend(tiles.height(id, point))).collect();
        if inner_points.len() > MAX_INNER_POINTS {
            inner_points.sort_by_cached_key(|&point| costs.rate_at(point, None).to_bits());
            inner_points.truncate(MAX_INNER_POINTS);
        }
        let mut polygon = CostlyPolygon { costs, inner_points, gate_points: Vec::new() };
        let gates =
            tiles.portals(id).iter().map(|portal| self.points_on(id, &polygon, [portal.left, portal.right]));
        polygon.gate_points = gates.collect();
        Some(polygon)
    }

    /// Just outside dear ground, so far that the lines between a ring's points miss it; or just inside cheap ground.
    fn outline(&self, Patch { footprint, weight, .. }: &Patch) -> Footprint {
        let hair = self.tiles.physics.class.size() / 64.0;
        if *weight < 0.0 {
            return footprint.grown(-hair);
        }
        let radius =
            if footprint.is_circle() { -footprint.distance_and_normal(footprint.center).0 } else { 0.0 };
        footprint.grown(hair + radius * (1.0 / (PI / f64::from(RING_POINTS)).cos() - 1.0))
    }

    fn ring(&self, outline: Footprint) -> Vec<Vec2> {
        if outline.is_circle() {
            let radius = -outline.distance_and_normal(outline.center).0;
            let angles = (0..RING_POINTS).map(|index| TAU * f64::from(index) / f64::from(RING_POINTS));
            angles.map(|angle| outline.center + Vec2::from_angle(angle) * radius).collect()
        } else {
            edges_of(&outline.outline()).flat_map(|edge| self.spread(edge)).collect()
        }
    }

    /// Evenly spaced points along an edge, without its far end.
    fn spread(&self, [from, to]: [Vec2; 2]) -> impl Iterator<Item = Vec2> + use<> {
        let gaps =
            (from.distance(to) / (SPACING * self.tiles.physics.class.size())).round().clamp(1.0, MAX_GAPS);
        (0..gaps as u32).map(move |index| from.lerp(to, f64::from(index) / gaps))
    }
}
