//! The height of a storey's floor at each point. Polygons are flat outlines that span stairs and hills, and
//! this plays the part of Recast's detail mesh.

use std::ops::Range;
use std::sync::OnceLock;

use glam::IVec2;

use super::facets::Facet;
use super::slope::Slope;
use crate::geometry::{
    Aabb, CellGrid, ConvexPolygon, Vec2, bounds_of, bounds_overlap, cells_in_rect, contains, edges_of,
    nearest_on_edge,
};

/// A cell's plane is fitted to this many points along each side.
const FIT_SAMPLES: i32 = 5;

/// A height that is quick to find, and how far it may be from the true one.
#[derive(Clone, Copy)]
pub struct RoughHeight {
    pub height: f64,
    pub error: f64,
}

/// A plane that stands for a cell's facets.
struct PlaneFit {
    slope: Slope,
    error: f64,
}

/// A storey's facets, with a grid for finding those at a point.
pub struct HeightTable {
    cells: CellGrid,
    /// Where each cell's entries begin, and where the last one's end.
    starts: Vec<u32>,
    /// Indices of facets, highest first. A cell with one entry is taken to be all on that facet's plane.
    entries: Vec<u32>,
    facets: Vec<StoredFacet>,
    corners: Vec<Vec2>,
    /// For each cell, made when a route first passes it.
    fits: OnceLock<Box<[OnceLock<PlaneFit>]>>,
}

struct StoredFacet {
    slope: Slope,
    top: f64,
    bounds: Aabb,
    corners: Range<u32>,
}

impl StoredFacet {
    #[inline]
    fn height(&self, point: Vec2) -> f64 {
        let height = self.slope.at(point);
        if height < self.top { height } else { self.top }
    }
}

impl HeightTable {
    /// Heights that differ by at most `tolerance` count as the same.
    pub fn new(facets: &[Facet], cell_size: f64, tolerance: f64) -> Self {
        let mut corners = Vec::with_capacity(facets.iter().map(|facet| facet.area.corners().len()).sum());
        let mut stored = Vec::with_capacity(facets.len());
        for facet in facets {
            let start = corners.len() as u32;
            corners.extend(facet.area.corners());
            stored.push(StoredFacet {
                slope: facet.slope,
                top: facet.top,
                bounds: facet.slope.bounds(&facet.area),
                corners: start..corners.len() as u32,
            });
        }
        let [min, max] = bounds_of(&corners);
        let cells = CellGrid { origin: min, cell_size, size: ((max - min) / cell_size).as_ivec2() + 1 };

        let mut pairs = Vec::new();
        for (index, facet) in (0..).zip(facets) {
            let [min, max] = facet.area.bounds();
            let [low, high] = [min - tolerance, max + tolerance].map(|corner| cell_at(&cells, corner));
            let is_thin = (high - low).min_element() == 0;
            for cell in cells_in_rect(low, high) {
                if is_thin || touches(&facet.area, cells.center(cell), cell_size / 2.0 + tolerance) {
                    pairs.push((cells.index(cell) as u32, index));
                }
            }
        }
        pairs.sort_unstable();

        let mut starts = Vec::with_capacity(cells.count() + 1);
        let mut entries = Vec::new();
        for in_cell in pairs.chunk_by(|a, b| a.0 == b.0) {
            let (cell, first) = in_cell[0];
            starts.resize(cell as usize + 1, entries.len() as u32);
            let center = cells.center(IVec2::new(cell as i32 % cells.size.x, cell as i32 / cells.size.x));
            let slope = facets[first as usize].slope;
            let is_one_plane = in_cell.iter().all(|&(_, other)| {
                let gap = slope.below(0.0, facets[other as usize].slope);
                gap.excess(center).abs() + gap.normal.abs().element_sum() * cell_size <= tolerance
            });
            let indices = in_cell.iter().map(|&(_, index)| index);
            if is_one_plane {
                entries.extend(
                    indices.max_by(|&a, &b| facets[a as usize].top.total_cmp(&facets[b as usize].top)),
                );
            } else {
                let first = entries.len();
                entries.extend(indices);
                let peak = |index: u32| stored[index as usize].bounds.max.z;
                entries[first..].sort_by(|&a, &b| peak(b).total_cmp(&peak(a)));
            }
        }
        starts.resize(cells.count() + 1, entries.len() as u32);
        entries.shrink_to_fit();
        Self { cells, starts, entries, facets: stored, corners, fits: OnceLock::new() }
    }

    /// The highest facet at a point, or else the nearest. `None` well away from the storey.
    #[inline]
    pub fn at(&self, point: Vec2) -> Option<f64> {
        self.highest_at(point).or_else(|| self.nearest_to(point))
    }

    #[inline]
    pub fn roughly_at(&self, point: Vec2) -> RoughHeight {
        let fits = self.fits.get_or_init(|| (0..self.cells.count()).map(|_| OnceLock::new()).collect());
        let cell = cell_at(&self.cells, point);
        let PlaneFit { slope, error } = fits[self.cells.index(cell)].get_or_init(|| self.fit_plane(cell));
        RoughHeight { height: slope.at(point), error: *error }
    }

    #[cold]
    fn fit_plane(&self, cell: IVec2) -> PlaneFit {
        let center = self.cells.center(cell);
        // Just short of the cell's sides, so that no sample rounds into the next cell.
        let half = 0.499 * self.cells.cell_size;
        let [min, max] = [center - half, center + half];
        let spacing = 2.0 * half / f64::from(FIT_SAMPLES - 1);
        let lattice = cells_in_rect(IVec2::ZERO, IVec2::splat(FIT_SAMPLES - 1))
            .map(|sample| min + sample.as_dvec2() * spacing);
        // A narrow lane could fall between the lattice's points, but it has facets of its own.
        let near_corners = self.entries_at(center).iter().flat_map(|&entry| {
            let area = ConvexPolygon::from_corners(self.corners(&self.facets[entry as usize].corners));
            let part = area.intersection(&ConvexPolygon::rectangle([min, max]));
            let middle = part.center().unwrap_or(center);
            (0..part.corners().len()).map(move |corner| middle.lerp(part.corners()[corner], 0.9))
        });
        let samples: Vec<_> = lattice
            .chain(near_corners)
            .filter_map(|point| Some(point.extend(self.highest_at(point)?)))
            .collect();
        let Some(slope) = Slope::fitted_to(&samples) else {
            return PlaneFit { slope: Slope::flat(0.0), error: f64::INFINITY };
        };
        let errors = samples.iter().map(|sample| (sample.z - slope.at(sample.truncate())).abs());
        PlaneFit { slope, error: errors.fold(0.0, f64::max) }
    }

    /// The highest facet at a point.
    #[inline]
    fn highest_at(&self, point: Vec2) -> Option<f64> {
        let entries = self.entries_at(point);
        if let &[only] = entries {
            return Some(self.facets[only as usize].height(point));
        }
        let mut highest = f64::NEG_INFINITY;
        for facet in entries.iter().map(|&entry| &self.facets[entry as usize]) {
            let Aabb { min, max } = facet.bounds;
            if max.z <= highest {
                break;
            }
            if bounds_overlap([min.truncate(), max.truncate()], [point; 2])
                && facet.height(point) > highest
                && contains(self.corners(&facet.corners), point)
            {
                highest = facet.height(point);
            }
        }
        highest.is_finite().then_some(highest)
    }

    /// The parts of an area where the floor's height is within a range. They may overlap.
    pub fn parts_within(&self, area: &ConvexPolygon, heights: &Range<f64>) -> Vec<ConvexPolygon> {
        let bounds = area.bounds();
        let [low, high] = [heights.start, heights.end].map(Slope::flat);
        let mut parts = Vec::new();
        for StoredFacet { slope, corners, bounds: own, .. } in &self.facets {
            if bounds_overlap(bounds, [own.min.truncate(), own.max.truncate()]) {
                let part = area.intersection(&ConvexPolygon::from_corners(self.corners(corners)));
                parts.push(part.clipped([low.below(0.0, *slope), slope.below(0.0, high)]));
            }
        }
        parts.retain(|part| !part.is_empty());
        parts
    }

    /// The lowest and highest of the facets that may be within a box.
    pub fn range_in(&self, bounds: [Vec2; 2]) -> Range<f64> {
        let [low, high] = bounds.map(|corner| cell_at(&self.cells, corner));
        let mut range = f64::INFINITY..f64::NEG_INFINITY;
        for y in low.y..=high.y {
            let [first, last] = [low.with_y(y), high.with_y(y)].map(|cell| self.cells.index(cell));
            for &entry in &self.entries[self.starts[first] as usize..self.starts[last + 1] as usize] {
                let Aabb { min, max } = self.facets[entry as usize].bounds;
                range = range.start.min(min.z)..range.end.max(max.z);
            }
        }
        range
    }

    #[inline]
    fn entries_at(&self, point: Vec2) -> &[u32] {
        let cell = self.cells.index(cell_at(&self.cells, point));
        &self.entries[self.starts[cell] as usize..self.starts[cell + 1] as usize]
    }

    fn nearest_to(&self, point: Vec2) -> Option<f64> {
        let mut nearest = None;
        let mut min_gap = f64::INFINITY;
        for facet in self.entries_at(point).iter().map(|&entry| &self.facets[entry as usize]) {
            let Aabb { min, max } = facet.bounds;
            if point.max(min.truncate()).min(max.truncate()).distance_squared(point) >= min_gap {
                continue;
            }
            for edge in edges_of(self.corners(&facet.corners)) {
                let on_edge = nearest_on_edge(edge, point);
                if on_edge.distance_squared(point) < min_gap {
                    min_gap = on_edge.distance_squared(point);
                    nearest = Some((facet, on_edge));
                }
            }
        }
        nearest.map(|(facet, on_edge)| facet.height(on_edge))
    }

    #[inline]
    fn corners(&self, range: &Range<u32>) -> &[Vec2] {
        &self.corners[range.start as usize..range.end as usize]
    }
}

/// The cell that a point is in, or else the nearest.
#[inline]
fn cell_at(cells: &CellGrid, point: Vec2) -> IVec2 {
    cells.to_grid(point).as_ivec2().clamp(IVec2::ZERO, cells.size - 1)
}

/// Whether no side of an area separates it from a square.
fn touches(area: &ConvexPolygon, center: Vec2, half_side: f64) -> bool {
    edges_of(area.corners())
        .all(|[a, b]| (b - a).perp_dot(center - a) >= -half_side * (b - a).abs().element_sum())
}
