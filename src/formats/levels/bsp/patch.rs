//! Curved surfaces: grids of biquadratic Bézier blocks, cut into triangles.

use crate::formats::error::ParseError;
use crate::formats::limits::Budget;
use crate::geometry::{Triangle, Vec3};

/// How far a triangle may lie from the true curve, in map units. The games allow about 16.
const TOLERANCE: f64 = 4.0;
const MAX_SEGMENTS: f64 = 16.0;

/// `control_points` holds whole rows of `width` points; both counts are odd and at least 3.
pub fn triangles(
    control_points: &[Vec3],
    width: usize,
    budget: &Budget,
) -> Result<Vec<Triangle>, ParseError> {
    let rows: Vec<_> = control_points.chunks(width).map(<[Vec3]>::to_vec).collect();
    let grid = tessellate(&transpose(&tessellate(&rows)));
    budget.spend((grid.len() * grid[0].len()) as u64)?;
    let quads = grid.windows(2).flat_map(|pair| pair[0].windows(2).zip(pair[1].windows(2)));
    Ok(quads.flat_map(|(a, b)| [[a[0], a[1], b[1]], [a[0], b[1], b[0]]]).filter_map(Triangle::new).collect())
}

/// Samples each row as a chain of curves. All rows are cut alike, so that the result is a grid.
fn tessellate(rows: &[Vec<Vec3>]) -> Vec<Vec<Vec3>> {
    let mut grid: Vec<_> = rows.iter().map(|row| vec![row[0]]).collect();
    for start in (0..rows[0].len() - 1).step_by(2) {
        let bulge = |row: &Vec<Vec3>| (row[start] - 2.0 * row[start + 1] + row[start + 2]).length() / 4.0;
        let max_bulge = rows.iter().map(bulge).fold(0.0, f64::max);
        let segments = (max_bulge / TOLERANCE).sqrt().ceil().clamp(1.0, MAX_SEGMENTS);
        for (row, samples) in rows.iter().zip(&mut grid) {
            let [a, b, c] = [row[start], row[start + 1], row[start + 2]];
            for segment in 1..=segments as u32 {
                let t = f64::from(segment) / segments;
                samples.push(a.lerp(b, t).lerp(b.lerp(c, t), t));
            }
        }
    }
    grid
}

fn transpose(rows: &[Vec<Vec3>]) -> Vec<Vec<Vec3>> {
    (0..rows[0].len()).map(|column| rows.iter().map(|row| row[column]).collect()).collect()
}
