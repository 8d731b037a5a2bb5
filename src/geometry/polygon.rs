//! A closed 2D outline, and the cells inside it.

use glam::IVec2;
use robust::{Coord, orient2d};

use super::cell_grid::CellGrid;
use super::vector::Vec2;

#[derive(Clone, Debug)]
pub struct Polygon(Vec<Vec2>);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PolygonError {
    TooFewCorners,
    /// These two sides cross or touch.
    SelfIntersection([Vec2; 2], [Vec2; 2]),
}

impl Polygon {
    /// Checks that the outline is simple. It may wind either way, and may repeat its first corner at the end.
    pub fn new(mut corners: Vec<Vec2>) -> Result<Self, PolygonError> {
        corners.dedup();
        if corners.len() > 1 && corners.first() == corners.last() {
            corners.pop();
        }
        if corners.len() < 3 {
            return Err(PolygonError::TooFewCorners);
        }
        let polygon = Self(corners);
        let sides: Vec<_> = polygon.sides().collect();
        for (index, &side) in sides.iter().enumerate() {
            let next = sides[(index + 1) % sides.len()];
            let doubles_back =
                orientation(side, next[1]) == 0.0 && (side[1] - side[0]).dot(next[1] - next[0]) < 0.0;
            if doubles_back {
                return Err(PolygonError::SelfIntersection(side, next));
            }
            // Adjacent sides share a corner, so skip them. The last side is adjacent to the first.
            let end = sides.len() - usize::from(index == 0);
            if let Some(&other) = sides[..end].iter().skip(index + 2).find(|&&other| intersects(side, other))
            {
                return Err(PolygonError::SelfIntersection(side, other));
            }
        }
        Ok(polygon)
    }

    /// Makes a polygon that may cross itself. The even-odd rule decides what is inside.
    pub fn new_unchecked(corners: Vec<Vec2>) -> Self {
        Self(corners)
    }

    pub fn corners(&self) -> &[Vec2] {
        &self.0
    }

    /// The cells whose centers are inside the polygon, by scanline fill.
    pub fn cells(&self, cells: &CellGrid) -> impl Iterator<Item = IVec2> {
        let rows = self.0.iter().map(|&corner| cells.cell_at(corner).y);
        let first = rows.clone().min().unwrap_or(0).max(0);
        let last = rows.max().unwrap_or(0).min(cells.size.y - 1);
        (first..=last).flat_map(move |y| {
            let scan_y = f64::from(y) + 0.5;
            let crossing = |[a, b]: [Vec2; 2]| {
                let x = || a.x + (b.x - a.x) * (scan_y - a.y) / (b.y - a.y);
                ((a.y <= scan_y) != (b.y <= scan_y))
                    .then(|| ((x() - 0.5).ceil() as i32).clamp(0, cells.size.x))
            };
            let sides = self.sides().map(|side| side.map(|corner| cells.to_grid(corner)));
            let mut columns: Vec<_> = sides.filter_map(crossing).collect();
            columns.sort_unstable();
            let ranges: Vec<_> = columns.chunks_exact(2).map(|pair| pair[0]..pair[1]).collect();
            ranges.into_iter().flatten().map(move |x| IVec2::new(x, y))
        })
    }

    fn sides(&self) -> impl Iterator<Item = [Vec2; 2]> {
        self.0.iter().zip(self.0.iter().cycle().skip(1)).map(|(&from, &to)| [from, to])
    }
}

/// Positive if the point is to the left of the side.
fn orientation([from, to]: [Vec2; 2], point: Vec2) -> f64 {
    let [from, to, point] = [from, to, point].map(|Vec2 { x, y }| Coord { x, y });
    orient2d(from, to, point)
}

/// Whether two sides cross or touch.
fn intersects(a: [Vec2; 2], b: [Vec2; 2]) -> bool {
    let reaches = |a: [Vec2; 2], b: [Vec2; 2]| {
        a[0].min(a[1]).cmple(b[0].max(b[1])).all() && orientation(a, b[0]) * orientation(a, b[1]) <= 0.0
    };
    reaches(a, b) && reaches(b, a)
}
