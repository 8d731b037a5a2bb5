//! The second stage: sorting a tile's facets into connected floors that do not lie over themselves, so that
//! each can be treated as flat. A floor that does, as a spiral stair does, is cut in half until it does not.

use std::ops::Range;

use petgraph::unionfind::UnionFind;

use super::facets::Facet;
use super::tiling::{Lattice, Rect, UNITS_PER_WIDTH};
use crate::geometry::{Aabb, Bvh, ConvexPolygon, Vec3};

/// Connected facets with one height to each point, and the rectangle that they were cut to.
pub struct Storey {
    pub rect: Rect,
    pub facets: Vec<Facet>,
}

/// Facets that overlap within `step` of each other are connected.
pub fn split_into_storeys(facets: Vec<Facet>, rect: Rect, lattice: Lattice, step: f64) -> Vec<Storey> {
    let bounds: Vec<_> = facets.iter().map(|facet| facet.slope.bounds(&facet.area)).collect();
    let tree = Bvh::rough(&bounds);
    let labels = label_connected(&facets, &bounds, &tree, step);
    let top = bounds.iter().map(|bounds| bounds.max.z).fold(f64::NEG_INFINITY, f64::max);
    let mut lies_over_itself = vec![false; facets.len()];
    for (index, (facet, own)) in facets.iter().zip(&bounds).enumerate() {
        let label = labels[index];
        if lies_over_itself[label] || own.min.z + step >= top {
            continue;
        }
        let above = Aabb { min: own.min.with_z(own.min.z + step), max: own.max.with_z(top) };
        tree.sweep(above.center(), above.size() / 2.0, Vec3::ZERO, |other| {
            let is_too_high = |rise: f64| rise > 2.0 * step;
            lies_over_itself[label] = labels[other] == label
                && is_too_high(rises_over(facet, &facets[other]).end)
                && rise_in_overlap(facet, &facets[other]).is_some_and(is_too_high);
            if lies_over_itself[label] { -1.0 } else { 1.0 }
        });
    }

    let mut groups = vec![Vec::new(); facets.len()];
    for (facet, &label) in facets.into_iter().zip(&labels) {
        groups[label].push(facet);
    }
    let size = rect[1] - rect[0];
    let mut storeys = Vec::new();
    for (facets, must_split) in groups.into_iter().zip(lies_over_itself) {
        if must_split && size.max_element() > UNITS_PER_WIDTH {
            for half in halves(rect) {
                storeys.extend(split_into_storeys(clipped(&facets, half, lattice), half, lattice, step));
            }
        } else if facets.iter().any(|facet| !facet.core.is_empty()) {
            storeys.push(Storey { rect, facets });
        }
    }
    storeys
}

/// For each facet, the index of one facet that stands for all those connected to it.
fn label_connected(facets: &[Facet], bounds: &[Aabb], tree: &Bvh, step: f64) -> Vec<usize> {
    let mut connected = UnionFind::new(facets.len());
    for (index, (facet, own)) in facets.iter().zip(bounds).enumerate() {
        tree.sweep(own.center(), own.size() / 2.0 + Vec3::Z * step, Vec3::ZERO, |other| {
            if other > index
                && connected.find_mut(index) != connected.find_mut(other)
                && are_connected(facet, &facets[other], step)
            {
                connected.union(index, other);
            }
            1.0
        });
    }
    connected.into_labeling()
}

fn are_connected(facet: &Facet, other: &Facet, step: f64) -> bool {
    let rises = rises_over(facet, other);
    if rises.start >= -step && rises.end <= step {
        return facet.area.overlaps(&other.area);
    }
    rise_in_overlap(facet, other).is_some_and(|rise| rise.abs() <= step)
}

/// The least and the most that the plane of `other` is above `facet`.
fn rises_over(facet: &Facet, other: &Facet) -> Range<f64> {
    facet.area.excess_range(other.slope.below(0.0, facet.slope))
}

/// How far `other` is above `facet` in the middle of their overlap, if they have one.
fn rise_in_overlap(facet: &Facet, other: &Facet) -> Option<f64> {
    let middle =
        facet.area.overlaps(&other.area).then(|| facet.area.intersection(&other.area).center())??;
    Some(other.slope.at(middle) - facet.slope.at(middle))
}

fn halves([min, max]: Rect) -> [Rect; 2] {
    let middle = (min + max) / 2;
    if max.x - min.x >= max.y - min.y {
        [[min, max.with_x(middle.x)], [min.with_x(middle.x), max]]
    } else {
        [[min, max.with_y(middle.y)], [min.with_y(middle.y), max]]
    }
}

fn clipped(facets: &[Facet], rect: Rect, lattice: Lattice) -> Vec<Facet> {
    let window = ConvexPolygon::rectangle(lattice.rect_to_world(rect));
    let parts = facets.iter().map(|facet| Facet {
        area: facet.area.intersection(&window),
        core: facet.core.intersection(&window),
        ..*facet
    });
    parts.filter(|facet| !facet.area.is_empty()).collect()
}
