//! A closed outline, as someone drew it.

use glam::IVec2;
use robust::{Coord, orient2d};

use super::Vec2;
use super::cells::Cells;

#[derive(Clone, Debug)]
pub struct Polygon(Vec<Vec2>);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BadPolygon {
    TooFewCorners,
    /// These two sides cross or touch.
    Crossing([Vec2; 2], [Vec2; 2]),
}

impl Polygon {
    /// It may go either way round, and may repeat its first corner at the end.
    pub fn new(mut corners: Vec<Vec2>) -> Result<Self, BadPolygon> {
        corners.dedup();
        if corners.len() > 1 && corners.first() == corners.last() {
            corners.pop();
        }
        if corners.len() < 3 {
            return Err(BadPolygon::TooFewCorners);
        }
        let polygon = Self(corners);
        let sides: Vec<_> = polygon.sides().collect();
        for (index, &side) in sides.iter().enumerate() {
            let next = sides[(index + 1) % sides.len()];
            let doubles_back = turn(side, next[1]) == 0.0 && (side[1] - side[0]).dot(next[1] - next[0]) < 0.0;
            let mut apart = sides[..sides.len() - usize::from(index == 0)].iter().skip(index + 2);
            if let Some(&other) =
                doubles_back.then_some(&next).or_else(|| apart.find(|&&other| meet(side, other)))
            {
                return Err(BadPolygon::Crossing(side, other));
            }
        }
        Ok(polygon)
    }

    /// One that may cross itself. What it goes round an odd number of times is inside.
    pub fn as_drawn(corners: Vec<Vec2>) -> Self {
        Self(corners)
    }

    pub fn corners(&self) -> &[Vec2] {
        &self.0
    }

    /// The cells whose middles are inside it.
    pub fn cells(&self, cells: &Cells) -> impl Iterator<Item = IVec2> {
        let rows = self.0.iter().map(|&corner| cells.under(corner).y);
        let (first, last) =
            (rows.clone().min().unwrap_or(0).max(0), rows.max().unwrap_or(0).min(cells.size.y - 1));
        (first..=last).flat_map(move |y| {
            let level = f64::from(y) + 0.5;
            let crossing = |[a, b]: [Vec2; 2]| {
                let x = || a.x + (b.x - a.x) * (level - a.y) / (b.y - a.y);
                ((a.y <= level) != (b.y <= level)).then(|| ((x() - 0.5).ceil() as i32).clamp(0, cells.size.x))
            };
            let located = self.sides().map(|side| side.map(|corner| cells.locate(corner)));
            let mut columns: Vec<_> = located.filter_map(crossing).collect();
            columns.sort_unstable();
            let spans: Vec<_> = columns.chunks_exact(2).map(|pair| pair[0]..pair[1]).collect();
            spans.into_iter().flatten().map(move |x| IVec2::new(x, y))
        })
    }

    fn sides(&self) -> impl Iterator<Item = [Vec2; 2]> {
        self.0.iter().zip(self.0.iter().cycle().skip(1)).map(|(&from, &to)| [from, to])
    }
}

/// Positive if the point is to the left of the side.
fn turn([from, to]: [Vec2; 2], point: Vec2) -> f64 {
    let [from, to, point] = [from, to, point].map(|Vec2 { x, y }| Coord { x, y });
    orient2d(from, to, point)
}

fn meet(a: [Vec2; 2], b: [Vec2; 2]) -> bool {
    let reaches = |a: [Vec2; 2], b: [Vec2; 2]| {
        a[0].min(a[1]).cmple(b[0].max(b[1])).all() && turn(a, b[0]) * turn(a, b[1]) <= 0.0
    };
    reaches(a, b) && reaches(b, a)
}
