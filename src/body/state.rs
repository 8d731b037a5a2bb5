//! A body's state, and the input that moves it.

use crate::geometry::{Vec2, Vec3};

#[derive(Clone, Copy, Debug)]
pub struct Body {
    /// The center of the box's underside.
    pub pos: Vec3,
    pub velocity: Vec3,
    pub is_grounded: bool,
    /// Whether a jump pad or a teleporter acted on the body in the last tick.
    pub is_carried: bool,
}

impl Body {
    pub fn standing(pos: Vec3) -> Self {
        Self { pos, velocity: Vec3::ZERO, is_grounded: true, is_carried: false }
    }
}

/// A body's input for one tick.
#[derive(Clone, Copy, Debug, Default)]
pub struct Intent {
    /// A unit vector, or zero.
    pub direction: Vec2,
    pub speed: f64,
    pub jump: bool,
    /// The upward speed wanted on a ladder or in water. With `None`, the body lets go.
    pub rise: Option<f64>,
    /// The velocity that this input is meant to bring about, where that is known.
    pub wanted: Option<Vec2>,
}

impl Intent {
    /// The input for a body that a ladder or water holds up.
    pub(super) fn floating(wanted: Vec3, max_speed: f64) -> Self {
        let wanted = wanted.clamp_length_max(max_speed);
        let (direction, speed) = wanted.truncate().normalize_and_length();
        Self { direction, speed, jump: false, rise: Some(wanted.z), wanted: None }
    }
}
