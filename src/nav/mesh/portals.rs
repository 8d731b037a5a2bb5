//! The ways from each polygon into its neighbours.
//!
//! Polygons of one shape share whole edges. Across a seam they may share only a part of
//! one, which is found by laying the edges side by side.

use glam::{IVec2, U16Vec2};

use super::layer::Layer;
use super::polygons::{Across, TilePolygons};
use crate::body::Physics;
use crate::geometry::{SortByNumber, Vec2, bounds_of, bounds_overlap};

/// In lattice units: edges that rounding has left this far apart still meet.
const MAX_GAP: f64 = 2.0;
/// A tile that no level has.
const SPOTS: IVec2 = IVec2::splat(u16::MAX as i32);

/// Names a polygon, until an obstruction changes its tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PolygonId(u64);

impl PolygonId {
    pub(super) fn new(tile: IVec2, index: u32) -> Self {
        let U16Vec2 { x, y } = tile.as_u16vec2();
        Self(u64::from(y) << 48 | u64::from(x) << 32 | u64::from(index))
    }

    /// Stands for one of the spots in deep water, or on restricted floor, at which links end. It has no portals.
    pub(super) fn spot(spot: u32) -> Self {
        Self::new(SPOTS, spot)
    }

    #[inline]
    pub fn is_spot(self) -> bool {
        self.0 >> 32 == Self::spot(0).0 >> 32
    }

    #[inline]
    pub(super) fn tile(self) -> IVec2 {
        U16Vec2::new((self.0 >> 32) as u16, (self.0 >> 48) as u16).as_ivec2()
    }

    #[inline]
    pub(super) fn index(self) -> usize {
        self.0 as u32 as usize
    }
}

/// The ends are named as a body sees them on its way through.
#[derive(Clone, Copy, Debug)]
pub struct Portal {
    pub left: Vec2,
    pub right: Vec2,
    pub to: PolygonId,
    /// Whether the polygon beyond may be in another layer.
    pub is_seam: bool,
    /// Whether the polygon beyond is known to have no other portal.
    pub is_to_dead_end: bool,
}

impl Portal {
    pub fn new([left, right]: [Vec2; 2], to: PolygonId) -> Self {
        Self { left, right, to, is_seam: false, is_to_dead_end: false }
    }
}

/// One tile, as far as portals need to know it.
#[derive(Clone, Copy)]
pub struct TileView<'a> {
    pub tile: IVec2,
    pub layers: &'a [Layer],
    pub polygons: &'a TilePolygons,
}

pub struct TilePortals {
    /// Where each polygon's portals begin, and where the last one's end.
    starts: Vec<u32>,
    portals: Vec<Portal>,
}

/// An edge that may meet the edges of other shapes.
struct OpenEdge<'a> {
    ends: [Vec2; 2],
    bounds: [Vec2; 2],
    polygon: PolygonId,
    layer: &'a Layer,
}

impl TilePortals {
    /// `beside` are the tiles on its four sides. `unit` is the lattice's.
    pub fn new(own: TileView, beside: &[TileView], physics: &Physics, unit: f64) -> Self {
        let gap = MAX_GAP * unit;

        let mut open_edges: Vec<_> = seams(own).collect();
        for &view in beside {
            let outward = (own.tile - view.tile).as_dvec2();
            open_edges.extend(seams(view).filter(|edge| outward.perp_dot(edge.ends[1] - edge.ends[0]) > 0.0));
        }
        // Sorted by height, the edges of a tower are compared only with those of the storeys near them.
        open_edges.sort_by_number(|it| it.layer.height_range.start);
        let max_relief =
            open_edges.iter().map(|edge| edge.layer.height_range.end - edge.layer.height_range.start);
        let max_relief = max_relief.fold(0.0, f64::max);
        let step = physics.class.step + 2.0 * physics.hull.skin;

        let mut starts = vec![0];
        let mut portals = Vec::new();
        for polygon in &own.polygons.polygons {
            let layer = &own.layers[polygon.layer as usize];
            let start_height = |edge: &OpenEdge| edge.layer.height_range.start;
            let first = open_edges
                .partition_point(|edge| start_height(edge) < layer.height_range.start - step - max_relief);
            let end = open_edges.partition_point(|edge| start_height(edge) <= layer.height_range.end + step);
            for (ends @ [right, left], across) in own.polygons.edges(polygon) {
                if let Across::Polygon(index) = across {
                    portals.push(Portal::new([left, right], PolygonId::new(own.tile, index)));
                } else if across == Across::Seam {
                    let [min, max] = bounds_of(&ends);
                    for other in &open_edges[first..end] {
                        if bounds_overlap([min - gap, max + gap], other.bounds)
                            && let Some([right, left]) = shared_part(ends, other.ends, gap)
                            && let Some(here) = layer.height(physics, right.midpoint(left))
                            && let Some(there) = other.layer.height(physics, right.midpoint(left))
                            && (here - there).abs() <= step
                        {
                            let portal = Portal::new([left, right], other.polygon);
                            portals.push(Portal { is_seam: true, ..portal });
                        }
                    }
                }
            }
            starts.push(portals.len() as u32);
        }
        for portal in portals.iter_mut().filter(|portal| portal.to.tile() == own.tile) {
            portal.is_to_dead_end = starts[portal.to.index() + 1] - starts[portal.to.index()] == 1;
        }
        Self { starts, portals }
    }

    #[inline]
    pub fn of(&self, polygon: usize) -> &[Portal] {
        &self.portals[self.starts[polygon] as usize..self.starts[polygon + 1] as usize]
    }
}

fn seams(view: TileView<'_>) -> impl Iterator<Item = OpenEdge<'_>> {
    (0..).zip(&view.polygons.polygons).flat_map(move |(index, polygon)| {
        view.polygons.edges(polygon).filter(|&(_, across)| across == Across::Seam).map(move |(ends, _)| {
            OpenEdge {
                ends,
                bounds: bounds_of(&ends),
                polygon: PolygonId::new(view.tile, index),
                layer: &view.layers[polygon.layer as usize],
            }
        })
    })
}

/// The part of an edge along which another runs the opposite way, within `gap` of it. Its ends are ends of the
/// two edges, so both polygons get the same portal.
fn shared_part([from, to]: [Vec2; 2], [other_from, other_to]: [Vec2; 2], gap: f64) -> Option<[Vec2; 2]> {
    let direction = (to - from).normalize();
    let other_direction = (other_to - other_from).normalize();
    let start = if direction.dot(other_to - from) > 0.0 { other_to } else { from };
    let end = if direction.dot(other_from - to) < 0.0 { other_from } else { to };
    let is_on_both = |point: Vec2| {
        direction.perp_dot(point - from).abs() <= gap
            && other_direction.perp_dot(point - other_from).abs() <= gap
    };
    let is_shared = direction.dot(other_direction) < 0.0 && direction.dot(end - start) > gap;
    (is_shared && is_on_both(start) && is_on_both(end)).then_some([start, end])
}
