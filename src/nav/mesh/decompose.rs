//! The last stage: cutting a shape into convex polygons. Its Delaunay triangles are merged, across the
//! longest edges first, wherever that leaves a convex polygon (Hertel-Mehlhorn).

use std::cmp::Reverse;

use i_triangle::int::unchecked::IntUncheckedTriangulatable;

use super::outline::orientation;
use super::tiling::{Point, Shape};

/// A corner of a polygon, and the polygon across the edge that leaves it, if there is one.
pub type Corner = (Point, Option<usize>);

/// One side of an edge. The half-edges of triangle `t` are numbered from `3 * t`.
#[derive(Clone, Copy)]
struct HalfEdge {
    from: Point,
    next: usize,
    previous: usize,
    twin: Option<usize>,
    is_removed: bool,
}

/// Each polygon's corners, anticlockwise. The shape must be as an overlay gave it.
pub fn convex_polygons(shape: &Shape) -> Vec<Vec<Corner>> {
    let mut edges = triangulate(shape);
    let mut inner: Vec<_> = (0..edges.len()).filter_map(|edge| Some((edge, edges[edge].twin?))).collect();
    inner.retain(|(edge, twin)| edge < twin);
    inner.sort_by_cached_key(|&(edge, twin)| {
        let (a, b) = (edges[edge].from, edges[twin].from);
        Reverse(i64::from(a.x - b.x).pow(2) + i64::from(a.y - b.y).pow(2))
    });
    for (edge, twin) in inner {
        let stays_convex = |own: usize, other: usize| {
            let after = edges[edges[other].next].next;
            orientation(edges[edges[own].previous].from, edges[own].from, edges[after].from) >= 0
        };
        if stays_convex(edge, twin) && stays_convex(twin, edge) {
            for (own, other) in [(edge, twin), (twin, edge)] {
                let (previous, next) = (edges[own].previous, edges[other].next);
                edges[previous].next = next;
                edges[next].previous = previous;
                edges[own].is_removed = true;
            }
        }
    }

    let mut polygon_of = vec![None; edges.len()];
    let mut loops = Vec::new();
    for first in (0..edges.len()).filter(|&edge| !edges[edge].is_removed) {
        if polygon_of[first].is_none() {
            let next = |&edge: &usize| Some(edges[edge].next).filter(|&next| next != first);
            let around: Vec<_> = std::iter::successors(Some(first), next).collect();
            for &edge in &around {
                polygon_of[edge] = Some(loops.len());
            }
            loops.push(around);
        }
    }
    let corner = |&edge: &usize| (edges[edge].from, edges[edge].twin.and_then(|twin| polygon_of[twin]));
    loops.iter().map(|around| around.iter().map(corner).collect()).collect()
}

fn triangulate(shape: &Shape) -> Vec<HalfEdge> {
    let triangles = shape.uncheck_triangulate().into_delaunay().triangles;
    let mut edges = Vec::with_capacity(3 * triangles.len());
    for (index, triangle) in triangles.iter().enumerate() {
        for side in 0..3 {
            // A triangle's neighbours are listed by the corner that each is opposite.
            let neighbor = triangle.neighbors[(side + 2) % 3];
            edges.push(HalfEdge {
                from: triangle.vertices[side].point,
                next: 3 * index + (side + 1) % 3,
                previous: 3 * index + (side + 2) % 3,
                twin: triangles.get(neighbor).map(|other| 3 * neighbor + (other.opposite(index) + 1) % 3),
                is_removed: false,
            });
        }
    }
    edges
}
