//! The outline of the union of convex polygons that overlap many times over.
//!
//! A general boolean finds every crossing of two edges, and nearly all of those are inside the union. Here an edge
//! is dropped as soon as its neighbours are seen to cover it, and the pieces that are left are chained into loops.

use std::ops::Range;

use super::aabb::Aabb;
use super::bvh::Bvh;
use super::convex_polygon::{ConvexPolygon, bounds_of, bounds_overlap, edges_of};
use super::vector::{Vec2, Vec3};

/// As a share of the jitter: ends that are nearer than this are the same point.
const SAME_POINT: f64 = 1e-3;

/// The loops round the union, which is on their left. Each polygon is first moved by at most `jitter`, so that no
/// two edges lie on one line. Polygons that are meant to meet must overlap by more than that.
pub fn union_outline<'a>(polygons: impl Iterator<Item = &'a ConvexPolygon>, jitter: f64) -> Vec<Vec<Vec2>> {
    let mut random = fastrand::Rng::with_seed(0);
    let mut corners = Vec::new();
    let mut shapes: Vec<(Range<usize>, [Vec2; 2])> = Vec::new();
    for polygon in polygons.filter(|polygon| !polygon.is_empty()) {
        let shift = (Vec2::new(random.f64(), random.f64()) * 2.0 - 1.0) * jitter;
        let start = corners.len();
        for [previous, corner] in edges_of(polygon.corners()) {
            if previous.distance_squared(corner) > (SAME_POINT * jitter).powi(2) {
                corners.push(corner + shift);
            }
        }
        if corners.len() >= start + 3 {
            shapes.push((start..corners.len(), bounds_of(&corners[start..])));
        }
    }
    let boxes: Vec<_> =
        shapes.iter().map(|(_, [min, max])| Aabb { min: min.extend(0.0), max: max.extend(0.0) }).collect();
    let tree = Bvh::rough(&boxes);

    let mut pieces = Vec::new();
    let mut exposed: Vec<[Vec2; 2]> = Vec::new();
    for (index, (own, _)) in shapes.iter().enumerate() {
        exposed.clear();
        exposed.extend(edges_of(&corners[own.clone()]));
        tree.sweep(boxes[index].center(), boxes[index].size() / 2.0, Vec3::ZERO, |other| {
            if other != index {
                let (range, bounds) = &shapes[other];
                remove_covered(&mut exposed, &corners[range.clone()], *bounds);
            }
            if exposed.is_empty() { -1.0 } else { 1.0 }
        });
        pieces.extend(&exposed);
    }
    chain(pieces, SAME_POINT * jitter)
}

/// Takes the parts that are inside a polygon out of some segments.
#[inline]
fn remove_covered(segments: &mut Vec<[Vec2; 2]>, cover: &[Vec2], bounds: [Vec2; 2]) {
    for index in (0..segments.len()).rev() {
        let [from, to] = segments[index];
        if bounds_overlap([from.min(to), from.max(to)], bounds)
            && let Some(inside) = fractions_inside([from, to], cover)
        {
            segments.swap_remove(index);
            if inside.start > 0.0 {
                segments.push([from, from + (to - from) * inside.start]);
            }
            if inside.end < 1.0 {
                segments.push([from + (to - from) * inside.end, to]);
            }
        }
    }
}

#[inline]
fn fractions_inside([from, to]: [Vec2; 2], corners: &[Vec2]) -> Option<Range<f64>> {
    let mut inside = 0.0..1.0;
    for [a, b] in edges_of(corners) {
        let (start, end) = ((b - a).perp_dot(from - a), (b - a).perp_dot(to - a));
        if start < 0.0 && end < 0.0 {
            return None;
        } else if start < 0.0 {
            inside.start = f64::max(inside.start, start / (start - end));
        } else if end < 0.0 {
            inside.end = f64::min(inside.end, start / (start - end));
        }
    }
    (inside.start < inside.end).then_some(inside)
}

/// Joins each segment's end to another's start: one within `tolerance`, or failing that the nearest that is left.
fn chain(mut segments: Vec<[Vec2; 2]>, tolerance: f64) -> Vec<Vec<Vec2>> {
    segments.sort_unstable_by(|a, b| a[0].x.total_cmp(&b[0].x));
    let mut next = vec![usize::MAX; segments.len()];
    let mut is_taken = vec![false; segments.len()];
    let mut loose = Vec::new();
    let take_nearest = |end: Vec2, candidates: Range<usize>, max_distance: f64, is_taken: &mut [bool]| {
        let free = candidates
            .filter(|&other| !is_taken[other])
            .map(|other| (segments[other][0].distance_squared(end), other));
        let (_, nearest) =
            free.filter(|it| it.0 <= max_distance * max_distance).min_by_key(|it| it.0.to_bits())?;
        is_taken[nearest] = true;
        Some(nearest)
    };
    for (index, &[_, end]) in segments.iter().enumerate() {
        let first = segments.partition_point(|other| other[0].x < end.x - tolerance);
        let count = segments[first..].iter().take_while(|other| other[0].x <= end.x + tolerance).count();
        match take_nearest(end, first..first + count, tolerance, &mut is_taken) {
            Some(other) => next[index] = other,
            None => loose.push(index),
        }
    }
    for index in loose {
        next[index] = take_nearest(segments[index][1], 0..segments.len(), f64::INFINITY, &mut is_taken)
            .expect("there are as many starts as ends");
    }

    let mut loops = Vec::new();
    for mut index in 0..segments.len() {
        let mut corners = Vec::new();
        while std::mem::take(&mut is_taken[index]) {
            corners.push(segments[index][0]);
            if segments[index][1].distance(segments[next[index]][0]) > tolerance {
                corners.push(segments[index][1]);
            }
            index = next[index];
        }
        if corners.len() >= 3 {
            loops.push(corners);
        }
    }
    loops
}
