//! Taking convex holes out of a convex polygon.
//!
//! The sides of the largest hole cut the polygon into parts, and each part goes on with only the holes that
//! reach it. So holes that overlap many times over cost little, where a general boolean would find every crossing.

use std::ops::Range;

use super::convex_polygon::{ConvexPolygon, HalfPlane, bounds_overlap};
use super::vector::Vec2;

/// A side that comes this near a shape is one of its own.
const TOUCHING: f64 = 1e-6;

struct Hole {
    bounds: [Vec2; 2],
    sides: Range<usize>,
}

/// A set of holes, with working memory that is kept from one set to the next.
#[derive(Default)]
pub struct Holes {
    holes: Vec<Hole>,
    sides: Vec<HalfPlane>,
    /// A stack of lists of the holes that reach a part.
    reaching: Vec<u32>,
    /// The parts still to be cut, each with its list.
    pending: Vec<(ConvexPolygon, Range<usize>)>,
}

impl Holes {
    pub fn clear(&mut self) {
        self.holes.clear();
        self.sides.clear();
    }

    /// Adds the hole that is inside all of `sides`. `shape` is the part of it that matters, and tells which of the
    /// sides are needed.
    pub fn add(&mut self, shape: &ConvexPolygon, sides: &[HalfPlane]) {
        if shape.is_empty() {
            return;
        }
        let start = self.sides.len();
        for &side in sides {
            let length = side.normal.length();
            if shape.excess_range(side).end >= -TOUCHING * length && length > 0.0 {
                self.sides.push(HalfPlane { normal: side.normal / length, distance: side.distance / length });
            }
        }
        self.holes.push(Hole { bounds: shape.bounds(), sides: start..self.sides.len() });
    }

    /// Adds to `rest` the convex parts of `area` that are in no hole. The parts overlap each other by `overlap`,
    /// so that rounding opens no crack between them, and parts that are thinner than that are dropped.
    pub fn subtract_from(&mut self, area: ConvexPolygon, overlap: f64, rest: &mut Vec<ConvexPolygon>) {
        if self.holes.is_empty() {
            return rest.push(area);
        }
        self.reaching.clear();
        self.reaching.extend(0..self.holes.len() as u32);
        self.pending.push((area, 0..self.holes.len()));
        while let Some((part, candidates)) = self.pending.pop() {
            self.reaching.truncate(candidates.end);
            let Some(largest) = self.list_reaching(&part, candidates.clone()) else {
                rest.push(part);
                continue;
            };
            let hole = self.reaching.swap_remove(largest);
            let others = candidates.end..self.reaching.len();
            let count_before = self.pending.len();
            let mut inside = part.clone();
            for &side in &self.sides[self.holes[hole as usize].sides.clone()] {
                let beyond = HalfPlane { distance: side.distance + overlap, ..side };
                if inside.is_inside(beyond) {
                    continue;
                } else if inside.is_outside(side) {
                    // The hole misses the part after all.
                    self.pending.truncate(count_before);
                    self.pending.push((part, others));
                    break;
                }
                self.pending.push((inside.cut_by(side.flipped()), others.clone()));
                inside = inside.cut_by(beyond);
            }
        }
    }

    /// Lists those of the candidates that may reach a part, and gives the place of the one that covers most of it.
    fn list_reaching(&mut self, part: &ConvexPolygon, candidates: Range<usize>) -> Option<usize> {
        let bounds = part.bounds();
        let mut largest = None;
        let mut largest_area = f64::NEG_INFINITY;
        for index in candidates {
            let id = self.reaching[index];
            let hole = &self.holes[id as usize];
            if bounds_overlap(bounds, hole.bounds)
                && !self.sides[hole.sides.clone()].iter().any(|&side| part.is_outside(side))
            {
                let area = (bounds[1].min(hole.bounds[1]) - bounds[0].max(hole.bounds[0])).element_product();
                if area > largest_area {
                    largest_area = area;
                    largest = Some(self.reaching.len());
                }
                self.reaching.push(id);
            }
        }
        largest
    }
}
