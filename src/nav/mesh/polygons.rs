//! A tile's convex polygons as they are now: its layers, less the obstructions, and divided by paint.

use std::ops::Range;

use i_overlay::core::overlay_rule::OverlayRule;

use super::decompose::convex_polygons;
use super::layer::Layer;
use super::outline::{contours, overlay};
use super::tiling::{Contour, Lattice, Shape, is_along_side};
use crate::body::Physics;
use crate::geometry::{ConvexPolygon, Footprint, HalfPlane, Vec2, bounds_of, edges_of};
use crate::level::Obstruction;

/// What lies across a polygon's edge.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Across {
    /// This polygon of the same tile.
    Polygon(u32),
    /// The layer was cut here, so another layer or tile may go on.
    Seam,
    /// No floor, or else floor of another cost.
    Nothing,
}

pub struct Polygon {
    pub bounds: [Vec2; 2],
    /// Indices into the tile's corners.
    corners: Range<u32>,
    pub layer: u32,
    /// What the ground costs to cross, against 1 for plain ground.
    pub cost: f32,
}

#[derive(Default)]
pub struct TilePolygons {
    /// In order of layer.
    pub polygons: Vec<Polygon>,
    /// For each layer, the indices of its polygons.
    pub by_layer: Vec<Range<u32>>,
    corners: Vec<Vec2>,
    /// For the edge that ends at each corner.
    across: Vec<Across>,
}

impl TilePolygons {
    pub fn new(layers: &[Layer], physics: &Physics, lattice: Lattice) -> Self {
        let mut tile = Self::default();
        for (index, layer) in (0..).zip(layers) {
            let first = tile.polygons.len() as u32;
            let cutter = Cutter { layer, physics, lattice };
            let unobstructed = cutter.without_obstructions();
            for (shapes, cost) in cutter.divided_by_paint(unobstructed) {
                for shape in &shapes {
                    tile.add_shape(shape, (index, layer), cost, lattice);
                }
            }
            tile.by_layer.push(first..tile.polygons.len() as u32);
        }
        tile
    }

    /// Anticlockwise.
    #[inline]
    pub fn corners(&self, polygon: &Polygon) -> &[Vec2] {
        &self.corners[polygon.corners.start as usize..polygon.corners.end as usize]
    }

    /// A polygon's edges, with the polygon on their left.
    pub fn edges(&self, polygon: &Polygon) -> impl Iterator<Item = ([Vec2; 2], Across)> {
        let across = &self.across[polygon.corners.start as usize..polygon.corners.end as usize];
        edges_of(self.corners(polygon)).zip(across.iter().copied())
    }

    fn add_shape(&mut self, shape: &Shape, (layer_index, layer): (u32, &Layer), cost: f32, lattice: Lattice) {
        let first_polygon = self.polygons.len() as u32;
        for polygon in convex_polygons(shape) {
            let start = self.corners.len();
            for [(from, neighbor), (to, _)] in edges_of(&polygon) {
                self.corners.push(lattice.to_world(to));
                self.across.push(match neighbor {
                    Some(other) => Across::Polygon(first_polygon + other as u32),
                    None if is_along_side(layer.rect, [from, to]) => Across::Seam,
                    None => Across::Nothing,
                });
            }
            let bounds = bounds_of(&self.corners[start..]);
            let corners = start as u32..self.corners.len() as u32;
            self.polygons.push(Polygon { bounds, corners, layer: layer_index, cost });
        }
    }
}

struct Cutter<'a> {
    layer: &'a Layer,
    physics: &'a Physics,
    lattice: Lattice,
}

impl Cutter<'_> {
    fn without_obstructions(&self) -> Vec<Shape> {
        let Physics { hull, level, .. } = self.physics;
        let [min, max] = self.lattice.rect_to_world(self.layer.rect);
        let reach = hull.half_size.x + hull.skin;
        let mut blocked = Vec::new();
        for obstruction in level.obstructions().near(min, max, reach) {
            if obstruction.stops(hull) {
                blocked.extend(self.contours_under(&obstruction, obstruction.footprint, reach));
            }
        }
        if blocked.is_empty() {
            return self.layer.shapes.clone();
        }
        overlay(self.layer.shapes.iter().flatten(), OverlayRule::Difference, &blocked)
    }

    /// Where paints overlap, the latest counts.
    fn divided_by_paint(&self, mut plain: Vec<Shape>) -> Vec<(Vec<Shape>, f32)> {
        let Physics { class, level, .. } = self.physics;
        let [min, max] = self.lattice.rect_to_world(self.layer.rect);
        let mut parts = Vec::new();
        for paint in level.paints.near(min, max, class.cell()).iter().rev() {
            let Some(cost) = paint.cost_for(&class.name) else { continue };
            let painted = self.contours_under(paint, paint.footprint.with_min_thickness(class.cell()), 0.0);
            if !painted.is_empty() {
                parts.push((overlay(plain.iter().flatten(), OverlayRule::Intersect, &painted), cost));
                plain = overlay(plain.iter().flatten(), OverlayRule::Difference, &painted);
            }
        }
        parts.push((plain, 1.0));
        parts
    }

    /// The footprint, grown by a square of half-side `reach`, wherever the layer is at the obstruction's height.
    fn contours_under(&self, obstruction: &Obstruction, footprint: Footprint, reach: f64) -> Vec<Contour> {
        let sides = footprint.planes().into_iter().map(|side| HalfPlane {
            normal: side.normal.truncate(),
            distance: side.distance + reach * side.normal.abs().element_sum(),
        });
        let area = ConvexPolygon::rectangle(self.lattice.rect_to_world(self.layer.rect)).clipped(sides);
        if area.is_empty() {
            return Vec::new();
        }
        contours(
            &self.layer.parts_within(&area, &obstruction.blocked_heights(&self.physics.hull)),
            self.lattice,
        )
    }
}
