//! A tile's convex polygons as they are now: its layers, less the obstructions, and divided by paint.

use std::ops::Range;

use i_overlay::core::overlay_rule::OverlayRule;

use super::decompose::convex_polygons;
use super::layer::Layer;
use super::outline::{contours, overlay};
use super::tiling::{Contour, Lattice, Shape, is_along_side};
use crate::body::Physics;
use crate::geometry::{ConvexPolygon, Footprint, Vec2, bounds_of, bounds_overlap, contains, edges_of};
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
    /// The polygons of the level as it was built.
    pub fn plain(layers: &[Layer], lattice: Lattice) -> Self {
        let mut tile = Self::default();
        for layer in layers {
            tile.add_layer(layer, [(layer.shapes.as_slice(), 1.0)], lattice);
        }
        tile
    }

    /// These plain polygons, with the obstructions and paints cut in. `None` if none touches them.
    pub fn recut(&self, layers: &[Layer], physics: &Physics, lattice: Lattice) -> Option<Self> {
        let parts: Vec<_> = layers.iter().map(|layer| Cutter { layer, physics, lattice }.parts()).collect();
        if parts.iter().all(Option::is_none) {
            return None;
        }
        let mut tile = Self::default();
        for (layer, parts) in layers.iter().zip(parts) {
            match parts {
                Some(parts) => {
                    tile.add_layer(layer, parts.iter().map(|(it, cost)| (&it[..], *cost)), lattice)
                }
                None => tile.copy_next_layer(self),
            }
        }
        Some(tile)
    }

    /// Anticlockwise.
    #[inline]
    pub fn corners(&self, polygon: &Polygon) -> &[Vec2] {
        &self.corners[polygon.corners.start as usize..polygon.corners.end as usize]
    }

    /// The index of the polygon of a layer that holds a point.
    #[inline]
    pub fn find(&self, layer: usize, point: Vec2) -> Option<u32> {
        let indices = &self.by_layer[layer];
        let mut candidates = indices.clone().zip(&self.polygons[indices.start as usize..]);
        let (index, _) = candidates
            .find(|(_, it)| bounds_overlap(it.bounds, [point; 2]) && contains(self.corners(it), point))?;
        Some(index)
    }

    /// A polygon's edges, with the polygon on their left.
    pub fn edges(&self, polygon: &Polygon) -> impl Iterator<Item = ([Vec2; 2], Across)> {
        let across = &self.across[polygon.corners.start as usize..polygon.corners.end as usize];
        edges_of(self.corners(polygon)).zip(across.iter().copied())
    }

    /// `parts` are the layer's shapes of each cost.
    fn add_layer<'a>(
        &mut self,
        layer: &Layer,
        parts: impl IntoIterator<Item = (&'a [Shape], f32)>,
        lattice: Lattice,
    ) {
        let first = self.polygons.len() as u32;
        for (shapes, cost) in parts {
            for shape in shapes {
                self.add_shape(shape, layer, cost, lattice);
            }
        }
        self.by_layer.push(first..self.polygons.len() as u32);
    }

    fn copy_next_layer(&mut self, source: &Self) {
        let indices = source.by_layer[self.by_layer.len()].clone();
        let first = self.polygons.len() as u32;
        for polygon in &source.polygons[indices.start as usize..indices.end as usize] {
            let start = self.corners.len() as u32;
            for ([_, corner], across) in source.edges(polygon) {
                self.corners.push(corner);
                self.across.push(match across {
                    Across::Polygon(other) => Across::Polygon(first + other - indices.start),
                    _ => across,
                });
            }
            self.polygons.push(Polygon { corners: start..self.corners.len() as u32, ..*polygon });
        }
        self.by_layer.push(first..self.polygons.len() as u32);
    }

    fn add_shape(&mut self, shape: &Shape, layer: &Layer, cost: f32, lattice: Lattice) {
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
            self.polygons.push(Polygon { bounds, corners, layer: self.by_layer.len() as u32, cost });
        }
    }
}

struct Cutter<'a> {
    layer: &'a Layer,
    physics: &'a Physics,
    lattice: Lattice,
}

impl Cutter<'_> {
    /// The layer's shapes of each cost. `None` if nothing touches the layer.
    fn parts(&self) -> Option<Vec<(Vec<Shape>, f32)>> {
        let (blocked, paints) = (self.blocked(), self.paints());
        if blocked.is_empty() && paints.is_empty() {
            return None;
        }
        let mut plain = overlay(self.layer.shapes.iter().flatten(), OverlayRule::Difference, &blocked);
        let mut parts = Vec::new();
        // Where paints overlap, the latest counts.
        for (painted, cost) in paints.into_iter().rev() {
            parts.push((overlay(plain.iter().flatten(), OverlayRule::Intersect, &painted), cost));
            plain = overlay(plain.iter().flatten(), OverlayRule::Difference, &painted);
        }
        parts.push((plain, 1.0));
        Some(parts)
    }

    fn blocked(&self) -> Vec<Contour> {
        let Physics { hull, level, .. } = self.physics;
        let [min, max] = self.lattice.rect_to_world(self.layer.rect);
        let reach = hull.half_size.x + hull.skin;
        let solid = level.obstructions().near(min, max, reach).into_iter().filter(|it| it.stops(hull));
        solid
            .flat_map(|obstruction| self.contours_under(&obstruction, obstruction.footprint, reach))
            .collect()
    }

    fn paints(&self) -> Vec<(Vec<Contour>, f32)> {
        let Physics { class, level, .. } = self.physics;
        let [min, max] = self.lattice.rect_to_world(self.layer.rect);
        let paints = level.paints.near(min, max, class.cell()).into_iter().filter_map(|paint| {
            let cost = paint.cost_for(&class.name)?;
            Some((self.contours_under(&paint, paint.footprint.with_min_thickness(class.cell()), 0.0), cost))
        });
        paints.filter(|(painted, _)| !painted.is_empty()).collect()
    }

    /// The footprint, grown by a square of half-side `reach`, wherever the layer is at the obstruction's height.
    fn contours_under(&self, obstruction: &Obstruction, footprint: Footprint, reach: f64) -> Vec<Contour> {
        let rect = ConvexPolygon::rectangle(self.lattice.rect_to_world(self.layer.rect));
        let area = rect.clipped(footprint.sides_grown_by(reach));
        if area.is_empty() {
            return Vec::new();
        }
        contours(
            &self.layer.parts_within(&area, &obstruction.blocked_heights(&self.physics.hull)),
            self.lattice,
        )
    }
}
