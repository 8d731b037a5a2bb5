//! Vectors, and functions on points.

pub use glam::{DVec2 as Vec2, DVec3 as Vec3};

/// No coordinate may be larger than this: squares of it must stay far from overflow.
pub const MAX_COORDINATE: f64 = 1e9;
/// Stands in for a zero that would be divided by.
pub const NEAR_ZERO: f64 = 1e-30;

/// Whether a position from a file or a caller is finite and within [`MAX_COORDINATE`].
pub fn is_valid_position(point: Vec3) -> bool {
    point.is_finite() && point.abs().max_element() <= MAX_COORDINATE
}

/// The distance between two points as seen from above.
pub fn horizontal_distance(a: Vec3, b: Vec3) -> f64 {
    a.truncate().distance(b.truncate())
}

pub fn offset_up(point: Vec3, height: f64) -> Vec3 {
    point + Vec3::Z * height
}

pub fn path_length(points: &[Vec3]) -> f64 {
    points.windows(2).fold(0.0, |sum, leg| sum + leg[0].distance(leg[1]))
}

pub fn nearest_on_segment(from: Vec3, to: Vec3, point: Vec3) -> Vec3 {
    let segment = to - from;
    let fraction = (point - from).dot(segment) / segment.length_squared().max(f64::MIN_POSITIVE);
    from + segment * fraction.clamp(0.0, 1.0)
}
