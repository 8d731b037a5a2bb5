//! What holds for the whole of a trace.

use serde::{Deserialize, Serialize};

use super::entry::Point;
use crate::geometry::{Frame, Vec3, round_to};
use crate::world::World;

/// Positions are kept to at least this many steps to a body's width.
const MIN_STEPS_PER_WIDTH: f64 = 100.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Header {
    /// The level's path, as it was given.
    pub level: String,
    pub seed: u64,
    /// Whether the run depended on a game or a person, so that it cannot be made again.
    pub is_live: bool,
    pub body_width: f64,
    is_y_up: bool,
    origin: [f64; 3],
    /// A [`Point`]'s step is 10 to the power of minus this.
    decimals: i8,
}

impl Header {
    pub fn new(world: &World, level: String, seed: u64) -> Self {
        let body_width = world.classes[0].class().size();
        Self {
            level,
            seed,
            is_live: false,
            body_width,
            is_y_up: world.level.frame == Frame::YUp,
            origin: world.level.collision.bounds().center().round().to_array(),
            decimals: (MIN_STEPS_PER_WIDTH / body_width).log10().ceil() as i8,
        }
    }

    pub fn is_sound(&self) -> bool {
        self.body_width.is_normal()
            && Vec3::from(self.origin).is_finite()
            && self.decimals.unsigned_abs() < 16
    }

    #[inline]
    pub fn point(&self, pos: Vec3) -> Point {
        let steps = (pos - Vec3::from(self.origin)) * 10f64.powi(self.decimals.into());
        // Casting cuts towards zero, and is quicker than rounding.
        Point((steps + Vec3::splat(0.5).copysign(steps)).as_ivec3().to_array())
    }

    pub fn pos(&self, Point(steps): Point) -> Vec3 {
        Vec3::from(self.origin) + Vec3::from(steps.map(f64::from)) / 10f64.powi(self.decimals.into())
    }

    /// A position in the level's own axes, with no more digits than the trace has.
    pub fn external(&self, pos: Vec3) -> [f64; 3] {
        self.frame().to_external(pos).map(|coordinate| round_to(coordinate, self.decimals.into()))
    }

    pub fn frame(&self) -> Frame {
        if self.is_y_up { Frame::YUp } else { Frame::ZUp }
    }

    /// A point as it appears in a message.
    pub fn format(&self, point: Point) -> String {
        self.frame().format_position(self.pos(point))
    }
}
