//! The third stage: a storey's outline. Booleans on the lattice, and a simplification that only takes floor away.

use glam::IVec2;
use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay::{Overlay, ShapeType};
use i_overlay::core::overlay_rule::OverlayRule;

use super::tiling::{Contour, Lattice, Point, Rect, Shape, UNITS_PER_WIDTH, is_along_side};
use crate::geometry::{ConvexPolygon, Vec2, edges_of, nearest_on_edge, union_outline};

/// In lattice units, how far neighbouring convex pieces overlap, so that rounding opens no crack between them.
pub const OVERLAP: f64 = 2.0;
/// In lattice units. An area that is moved this far rounds to where it was.
const JITTER: f64 = 0.25;
/// In lattice units, the deepest nook in a wall that is left out of the floor.
const MAX_NOOK: f64 = UNITS_PER_WIDTH as f64 / 8.0;
/// In lattice units. A corner that sticks out by less is only rounding, and is within the floor's clearance.
const MAX_WOBBLE: f64 = 2.0;
/// In lattice units. A hole that is thinner than this is a crack left by rounding.
const MAX_CRACK: f64 = 2.0;

/// Makes the lattice's contours from convex areas.
pub fn contours<'a>(areas: impl IntoIterator<Item = &'a ConvexPolygon>, lattice: Lattice) -> Vec<Contour> {
    let contour =
        |area: &ConvexPolygon| area.corners().iter().map(|&corner| lattice.to_lattice(corner)).collect();
    areas.into_iter().map(contour).filter(|contour: &Contour| twice_area(contour) > 0.0).collect()
}

/// Applies a boolean operation to the areas within two sets of contours.
pub fn overlay<'a>(
    subject: impl IntoIterator<Item = &'a Contour>,
    rule: OverlayRule,
    clip: &[Contour],
) -> Vec<Shape> {
    let mut overlay = Overlay::new(0);
    for contour in subject {
        overlay.add_contour(contour, ShapeType::Subject);
    }
    for contour in clip {
        overlay.add_contour(contour, ShapeType::Clip);
    }
    overlay.overlay(rule, FillRule::Positive)
}

pub fn union<'a>(areas: impl Iterator<Item = &'a ConvexPolygon>, lattice: Lattice) -> Vec<Shape> {
    let loops = union_outline(areas, JITTER * lattice.unit);
    let on_lattice =
        |corners: Vec<Vec2>| corners.into_iter().map(|corner| lattice.to_lattice(corner)).collect();
    overlay(&loops.into_iter().map(on_lattice).collect::<Vec<_>>(), OverlayRule::Subject, &[])
}

/// Takes out the shallow nooks, which no shortest path enters. The edges along `rect` are kept as they are,
/// since they have to meet those of the next storey.
pub fn simplify(mut shapes: Vec<Shape>, rect: Rect) -> Vec<Shape> {
    for shape in &mut shapes {
        shape.retain(|contour| {
            let perimeter: f64 = edges_of(contour).map(|[a, b]| vector(a).distance(vector(b))).sum();
            !(-MAX_CRACK * perimeter..0.0).contains(&twice_area(contour))
        });
        for index in 0..shape.len() {
            simplify_contour(shape, index, rect);
        }
    }
    // Taking corners out can leave contours touching in ways that triangulation does not allow.
    overlay(shapes.iter().flatten(), OverlayRule::Subject, &[])
}

fn simplify_contour(shape: &mut Shape, contour: usize, rect: Rect) {
    // For the edge that leaves each corner: how far it may be from the true outline, inward and outward.
    let mut errors = vec![Vec2::ZERO; shape[contour].len()];
    let mut index = 0;
    let mut kept_in_a_row = 0;
    while kept_in_a_row < errors.len() && errors.len() > 3 {
        let count = errors.len();
        index %= count;
        let before = (index + count - 1) % count;
        let ear @ [a, b, c] = [before, index, (index + 1) % count].map(|at| shape[contour][at]);
        let depth = nearest_on_edge([vector(a), vector(c)], vector(b)).distance(vector(b));
        let added = if orientation(a, b, c) >= 0 { Vec2::X } else { Vec2::Y } * depth;
        let error = errors[before].max(errors[index]) + added;
        let is_removable = error.x <= MAX_NOOK
            && error.y <= MAX_WOBBLE
            && ![[a, b], [b, c], [a, c]].into_iter().any(|edge| is_along_side(rect, edge))
            && !has_corner_in(shape, ear);
        if is_removable {
            errors[before] = error;
            errors.remove(index);
            shape[contour].remove(index);
            kept_in_a_row = 0;
        } else {
            index += 1;
            kept_in_a_row += 1;
        }
    }
}

/// Whether any other corner of a shape is in a triangle of its corners, or on its edge.
fn has_corner_in(shape: &Shape, triangle @ [a, b, c]: [Point; 3]) -> bool {
    let corners = triangle.map(|point| IVec2::new(point.x, point.y));
    let min = corners[0].min(corners[1]).min(corners[2]);
    let max = corners[0].max(corners[1]).max(corners[2]);
    shape.iter().any(|contour| {
        contour.iter().any(|&point| {
            let is_near = (point.x >= min.x) & (point.x <= max.x) & (point.y >= min.y) & (point.y <= max.y);
            is_near && !triangle.contains(&point) && {
                let sides = [[a, b], [b, c], [c, a]].map(|[from, to]| orientation(from, to, point));
                sides.iter().all(|&side| side >= 0) || sides.iter().all(|&side| side <= 0)
            }
        })
    })
}

/// Positive if the way through three points turns left.
pub fn orientation(a: Point, b: Point, c: Point) -> i64 {
    i64::from(b.x - a.x) * i64::from(c.y - a.y) - i64::from(b.y - a.y) * i64::from(c.x - a.x)
}

/// Negative for a hole.
fn twice_area(contour: &[Point]) -> f64 {
    edges_of(contour).map(|[a, b]| vector(a).perp_dot(vector(b))).sum()
}

fn vector(point: Point) -> Vec2 {
    Vec2::new(point.x.into(), point.y.into())
}
