//! The one conversion between a level's own axes and the Z-up axes used inside.

use serde::Deserialize;

use super::vector::Vec3;

/// Which of a level's own axes points up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
pub enum Frame {
    #[serde(rename = "y", alias = "Y")]
    YUp,
    #[serde(rename = "z", alias = "Z")]
    ZUp,
}

impl Frame {
    /// Converts from the level's own axes to Z-up.
    pub fn to_internal(self, [x, y, z]: [f64; 3]) -> Vec3 {
        match self {
            Self::YUp => Vec3::new(x, -z, y),
            Self::ZUp => Vec3::new(x, y, z),
        }
    }

    /// Converts from Z-up to the level's own axes.
    pub fn to_external(self, point: Vec3) -> [f64; 3] {
        let external = match self {
            Self::YUp => [point.x, point.z, -point.y],
            Self::ZUp => point.to_array(),
        };
        // Adding zero turns a negative zero into the one that people expect to read.
        external.map(|coordinate| coordinate + 0.0)
    }

    /// A position as it appears in a message.
    pub fn format_position(self, point: Vec3) -> String {
        let [x, y, z] = self.to_external(point).map(round_for_display);
        format!("({x}, {y}, {z})")
    }
}

/// A length or a time as it appears in a message.
pub fn round_for_display(value: f64) -> f64 {
    round_to(value, if value.abs() < 100.0 { 2 } else { 1 })
}

pub fn round_to(value: f64, decimals: i32) -> f64 {
    let scale = 10f64.powi(decimals.max(0));
    (value * scale).round() / scale + 0.0
}
