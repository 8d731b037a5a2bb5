//! A tile's convex polygons as they are now: its layers, less the obstructions.

use std::ops::Range;

use i_overlay::core::overlay_rule::OverlayRule;

use super::decompose::convex_polygons;
use super::layer::Layer;
use super::outline::{contours, overlay};
use super::tiling::{Contour, Lattice, Shape, is_along_side};
use crate::body::Physics;
use crate::geometry::{ConvexPolygon, Vec2, bounds_of, bounds_overlap, contains, edges_of};
use crate::level::Obstruction;

/// What lies across a polygon's edge.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Across {
    /// This polygon of the same tile.
    Polygon(u32),
    /// The layer was cut here, so another layer or tile may go on.
    Seam,
    /// No floor.
    Nothing,
}

pub struct Polygon {
    pub bounds: [Vec2; 2],
    /// Indices into the tile's corners.
    corners: Range<u32>,
    pub layer: u32,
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
            tile.add_layer(layer, &layer.shapes, lattice);
        }
        tile
    }

    /// These plain polygons, with the obstructions cut out. `None` if none touches them.
    pub fn recut(&self, layers: &[Layer], physics: &Physics, lattice: Lattice) -> Option<Self> {
        let parts: Vec<_> = layers.iter().map(|layer| Cutter { layer, physics, lattice }.parts()).collect();
        if parts.iter().all(Option::is_none) {
            return None;
        }
        let mut tile = Self::default();
        for (layer, parts) in layers.iter().zip(parts) {
            match parts {
                Some(shapes) => tile.add_layer(layer, &shapes, lattice),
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

    fn add_layer(&mut self, layer: &Layer, shapes: &[Shape], lattice: Lattice) {
        let first = self.polygons.len() as u32;
        for shape in shapes {
            self.add_shape(shape, layer, lattice);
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

    fn add_shape(&mut self, shape: &Shape, layer: &Layer, lattice: Lattice) {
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
            self.polygons.push(Polygon { bounds, corners, layer: self.by_layer.len() as u32 });
        }
    }
}

struct Cutter<'a> {
    layer: &'a Layer,
    physics: &'a Physics,
    lattice: Lattice,
}

impl Cutter<'_> {
    /// What is left of the layer. `None` if nothing touches it.
    fn parts(&self) -> Option<Vec<Shape>> {
        let blocked = self.blocked();
        (!blocked.is_empty())
            .then(|| overlay(self.layer.shapes.iter().flatten(), OverlayRule::Difference, &blocked))
    }

    fn blocked(&self) -> Vec<Contour> {
        let Physics { hull, level, .. } = self.physics;
        let [min, max] = self.lattice.rect_to_world(self.layer.rect);
        let reach = hull.half_size.x + hull.skin;
        let solid = level.obstructions().near(min, max, reach).into_iter().filter(|it| it.stops(hull));
        solid.flat_map(|obstruction| self.contours_under(&obstruction, reach)).collect()
    }

    /// An obstruction's footprint, grown by a square of half-side `reach`, wherever the layer is at the obstruction's height.
    fn contours_under(&self, obstruction: &Obstruction, reach: f64) -> Vec<Contour> {
        let rect = ConvexPolygon::rectangle(self.lattice.rect_to_world(self.layer.rect));
        let area = rect.clipped(obstruction.footprint.sides_grown_by(reach));
        if area.is_empty() {
            return Vec::new();
        }
        contours(
            &self.layer.parts_within(&area, &obstruction.blocked_heights(&self.physics.hull)),
            self.lattice,
        )
    }
}
