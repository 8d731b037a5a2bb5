//! The floor that can be seen from one spot, sampled on a grid.

use std::ops::Range;

use glam::IVec2;

use crate::geometry::{CellGrid, Footprint, GridTraversal, Vec3, bounds_of, cells_in_rect};

pub struct Viewshed {
    pub cells: CellGrid,
    /// The box round the cells that are seen.
    pub seen_box: Footprint,
    /// Where each cell's floors begin, and where the last one's end.
    starts: Vec<u32>,
    /// The height of each floor, and whether it is seen.
    floors: Vec<(f64, bool)>,
}

impl Viewshed {
    /// Each sample is a cell's index, the height of a floor in it, and whether that is seen. They are in order of cell.
    pub fn new(cells: CellGrid, samples: &[(usize, f64, bool)]) -> Self {
        let starts =
            (0..=cells.count()).map(|index| samples.partition_point(|sample| sample.0 < index) as u32);
        let floors = samples.iter().map(|&(_, height, is_seen)| (height, is_seen)).collect();

        let mut viewshed =
            Self { cells, seen_box: Footprint::circle(cells.origin, 0.0), starts: starts.collect(), floors };
        let centers: Vec<_> = viewshed.seen().map(|(cell, _)| cells.center(cell)).collect();
        if !centers.is_empty() {
            let [min, max] = bounds_of(&centers);
            viewshed.seen_box = Footprint::rectangle(min.midpoint(max), max - min + cells.cell_size, 0.0);
        }
        viewshed
    }

    pub fn sees(&self, pos: Vec3) -> bool {
        self.sees_cell(self.cells.cell_at(pos.truncate()), pos.z)
    }

    /// Gives `visit` each seen part of a segment, of those within some fractions of it.
    pub fn clip(&self, [from, to]: [Vec3; 2], within: Range<f64>, mut visit: impl FnMut(Range<f64>)) {
        let in_box = self.seen_box.clip(from.truncate(), to.truncate());
        let within = within.start.max(in_box.start)..within.end.min(in_box.end);
        if within.is_empty() {
            return;
        }
        let [start, end] =
            [within.start, within.end].map(|at| self.cells.to_grid(from.lerp(to, at).truncate()));
        let mut seen_since = None;
        for (cell, entered) in GridTraversal::new(start, end) {
            let fraction = within.start + entered * (within.end - within.start);
            if self.sees_cell(cell, from.lerp(to, fraction).z) {
                seen_since.get_or_insert(fraction);
            } else if let Some(since) = seen_since.take() {
                visit(since..fraction);
            }
        }
        if let Some(since) = seen_since {
            visit(since..within.end);
        }
    }

    /// Each cell that is seen, with the height of its floor.
    pub fn seen(&self) -> impl Iterator<Item = (IVec2, f64)> {
        cells_in_rect(IVec2::ZERO, self.cells.size - 1).flat_map(|cell| {
            self.floors_in(cell).iter().filter(|floor| floor.1).map(move |floor| (cell, floor.0))
        })
    }

    /// Goes by the cell's floor that is nearest in height.
    fn sees_cell(&self, cell: IVec2, height: f64) -> bool {
        let nearest = self.floors_in(cell).iter().min_by_key(|floor| (floor.0 - height).abs().to_bits());
        nearest.is_some_and(|floor| floor.1)
    }

    fn floors_in(&self, cell: IVec2) -> &[(f64, bool)] {
        if !self.cells.contains(cell) {
            return &[];
        }
        let index = self.cells.index(cell);
        &self.floors[self.starts[index] as usize..self.starts[index + 1] as usize]
    }
}
