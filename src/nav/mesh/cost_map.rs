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
use crate::geometry::{Footprint, SortByNumber, Vec2, Vec3, contains, edges_of, horizontal_distance};
use crate::level::Patch;
use crate::nav::costs::{Costs, LocalCosts};

/// Points round a circle.
const RING_POINTS: usize = 12;
/// In body widths, the spacing of points along a portal or a straight edge; and the most gaps between them.
const SPACING: f64 = 4.0;
const MAX_GAPS: f64 = 4.0;
/// Where there are more points than these, those on the cheapest ground are kept.
const MAX_INNER_POINTS: usize = 24;
const MAX_GATE_POINTS: usize = 10;

pub type GatePoints = SmallVec<[Vec3; 8]>;

pub struct CostlyPolygon {
    base_rate: f64,
    /// Whether points are put on the gates alone, with no regard to the patches.
    is_rough: bool,
    costs: LocalCosts,
    pub inner_points: Vec<Vec3>,
    /// In the order of the polygon's portals.
    pub gate_points: Vec<GatePoints>,
}

impl CostlyPolygon {
    /// The cost of a straight walk within the polygon.
    #[inline]
    pub fn price(&self, from: Vec3, to: Vec3) -> f64 {
        horizontal_distance(from, to) * (self.base_rate + self.costs.mean_excess([from, to]))
    }
}

/// One search's view of the polygons, worked out as it comes to them.
pub struct CostMap<'a> {
    tiles: &'a Tiles,
    pub costs: Costs<'a>,
    size: f64,
    polygons: RefCell<FxHashMap<PolygonId, Option<Rc<CostlyPolygon>>>>,
}

impl<'a> CostMap<'a> {
    pub fn new(tiles: &'a Tiles, costs: Costs<'a>) -> Self {
        Self { tiles, costs, size: tiles.physics.class.size(), polygons: RefCell::default() }
    }

    /// `None` for a polygon of plain ground.
    pub fn get(&self, id: PolygonId) -> Option<Rc<CostlyPolygon>> {
        self.polygons.borrow_mut().entry(id).or_insert_with(|| self.examine(id).map(Rc::new)).clone()
    }

    /// Points on a gate of a costly polygon: its ends, some between, and those where it meets a patch's edge.
    pub fn points_on(&self, id: PolygonId, polygon: &CostlyPolygon, gate: Gate) -> GatePoints {
        let mut points = self.spread_over(id, gate);
        if polygon.is_rough {
            return points;
        }
        let ends @ [left, right] = [points[0], points[points.len() - 1]];
        for area in polygon.costs.areas() {
            let outline = Patch { footprint: outline(&area.patch, self.size), ..area.patch.clone() };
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
            points.sort_by_number(|&point| polygon.costs.rate_at(point, None));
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
        // A patch that covers the whole polygon has no edge to go round.
        let base_rate = 1.0
            + costs.take_patches(|patch| {
                patch.viewshed.is_none()
                    && patch.heights.start <= heights.start
                    && heights.end < patch.heights.end
                    && corners.iter().all(|&corner| patch.footprint.contains(corner))
            });
        let is_rough = self.costs.is_rough || costs.is_crowded();
        let inner_points = if is_rough { Vec::new() } else { self.inner_points(id, &costs) };
        let mut polygon = CostlyPolygon { base_rate, is_rough, costs, inner_points, gate_points: Vec::new() };
        let gates =
            tiles.portals(id).iter().map(|portal| self.points_on(id, &polygon, [portal.left, portal.right]));
        polygon.gate_points = gates.collect();
        Some(polygon)
    }

    /// Points of a polygon that lie just off the edges of its patches.
    fn inner_points(&self, id: PolygonId, costs: &LocalCosts) -> Vec<Vec3> {
        let (tiles, corners) = (self.tiles, self.tiles.corners(id));
        let rings = costs.areas().flat_map(|area| self.points_round(outline(&area.patch, self.size)));
        let inside = rings.filter(|&point| contains(corners, point));
        // Where a patch reaches a wall, the cheapest way across it is often along that wall.
        let at_walls = tiles.solid_edges(id).flat_map(|[a, b]| {
            let parts = costs
                .areas()
                .map(move |area| outline(&area.patch, self.size).clip(a, b))
                .filter(|part| !part.is_empty());
            parts
                .flat_map(|part| [part.start, part.end])
                .filter(|&at| at > 0.0 && at < 1.0)
                .map(move |at| a.lerp(b, at).move_towards(tiles.center(id), tiles.tiling.unit))
        });
        let mut points: Vec<_> = inside.chain(at_walls).map(|point| tiles.roughly_on(id, point)).collect();
        if points.len() > MAX_INNER_POINTS {
            points.sort_by_number(|&point| costs.rate_at(point, None));
            points.truncate(MAX_INNER_POINTS);
        }
        points
    }

    fn points_round(&self, outline: Footprint) -> SmallVec<[Vec2; RING_POINTS]> {
        let ring = ring(outline);
        if outline.is_circle() { ring } else { edges_of(&ring).flat_map(|edge| self.spread(edge)).collect() }
    }

    fn spread_over(&self, id: PolygonId, gate: Gate) -> GatePoints {
        self.spread(gate).chain([gate[1]]).map(|point| self.tiles.roughly_on(id, point)).collect()
    }

    /// Evenly spaced points along an edge, without its far end.
    fn spread(&self, [from, to]: [Vec2; 2]) -> impl Iterator<Item = Vec2> + use<> {
        let gaps = (from.distance(to) / (SPACING * self.size))
            .round()
            .clamp(1.0, if self.costs.is_rough { 2.0 } else { MAX_GAPS });
        (0..gaps as u32).map(move |index| from.lerp(to, f64::from(index) / gaps))
    }
}

/// Just outside dear ground, so far that the lines between a ring's points miss it; or just inside cheap ground.
pub(super) fn outline(Patch { footprint, weight, .. }: &Patch, body_size: f64) -> Footprint {
    let hair = body_size / 64.0;
    if *weight < 0.0 {
        return footprint.grown(-hair);
    }
    let radius = if footprint.is_circle() { footprint.radius() } else { 0.0 };
    footprint.grown(hair + radius * (1.0 / (PI / RING_POINTS as f64).cos() - 1.0))
}

/// Points round a circle, or a rectangle's corners.
pub(super) fn ring(outline: Footprint) -> SmallVec<[Vec2; RING_POINTS]> {
    if !outline.is_circle() {
        return outline.outline().into();
    }
    let step = Vec2::from_angle(TAU / RING_POINTS as f64);
    let spokes = std::iter::successors(Some(Vec2::X * outline.radius()), |&spoke| Some(step.rotate(spoke)));
    spokes.take(RING_POINTS).map(|spoke| outline.center + spoke).collect()
}
