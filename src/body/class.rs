//! A kind of body: its size and how it moves.

use std::hash::Hasher;

use serde::Deserialize;

use super::in_range;
use crate::geometry::{Vec3, round_to};
use crate::level::{Contents, Hull, Level};

/// With this many navcells to a body width, a doorway a fifth wider than the body holds a navcell wherever the cells lie.
const CELLS_PER_WIDTH: f64 = 5.0;
/// Taken off the cosine of the slope limit, so that ground at exactly the limit is a floor.
const SLOPE_TOLERANCE: f64 = 1e-9;

/// `config/waypost.toml` gives each field's meaning and unit.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Class {
    #[serde(skip)]
    pub name: String,
    /// The level's units to one of the config's units.
    #[serde(skip)]
    pub scale: f64,
    #[serde(deserialize_with = "in_range::not_negative")]
    pub width: f64,
    #[serde(deserialize_with = "in_range::not_negative")]
    pub height: f64,
    #[serde(deserialize_with = "in_range::not_negative")]
    eye: f64,
    #[serde(deserialize_with = "in_range::not_negative")]
    pub step: f64,
    #[serde(deserialize_with = "in_range::slope")]
    pub slope: f64,
    #[serde(deserialize_with = "in_range::not_negative")]
    pub max_drop: f64,
    #[serde(deserialize_with = "in_range::not_negative")]
    wade: f64,
    #[serde(deserialize_with = "in_range::not_negative")]
    draught: f64,
    #[serde(deserialize_with = "in_range::positive")]
    pub sight: f64,
    #[serde(deserialize_with = "in_range::positive")]
    pub speed: f64,
    #[serde(deserialize_with = "in_range::not_negative")]
    pub jump: f64,
    #[serde(deserialize_with = "in_range::positive")]
    pub gravity: f64,
    #[serde(deserialize_with = "in_range::positive")]
    pub acceleration: f64,
    #[serde(deserialize_with = "in_range::not_negative")]
    pub friction: f64,
    #[serde(deserialize_with = "in_range::not_negative")]
    pub air_acceleration: f64,
    #[serde(deserialize_with = "in_range::not_negative")]
    pub air_speed: f64,
    #[serde(deserialize_with = "in_range::not_negative")]
    pub swim_speed: f64,
    #[serde(deserialize_with = "in_range::not_negative")]
    pub ladder_speed: f64,
    #[serde(deserialize_with = "in_range::not_negative")]
    pub exit_speed: f64,
    pub thrown_from_middle: bool,
    pub steps_in_air: bool,
    passes: Vec<Passable>,
    #[serde(deserialize_with = "in_range::not_negative")]
    cell: f64,
}

/// Solids on which the games disagree.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Passable {
    BotClip,
    FuncStatic,
}

impl Class {
    /// The side of a navcell.
    pub fn cell(&self) -> f64 {
        if self.cell > 0.0 { self.cell } else { self.width / CELLS_PER_WIDTH }
    }

    /// The length from which every tolerance follows: the width, or a navcell for a body with none.
    pub fn size(&self) -> f64 {
        self.width.max(self.cell())
    }

    /// How many decimals of a length are kept: enough to stay well within the body's skin.
    pub fn decimals(&self) -> i32 {
        3 - self.size().log10().floor() as i32
    }

    /// A position rounded to the decimals that a file holds.
    pub fn round_position(&self, pos: Vec3) -> Vec3 {
        pos.map(|coordinate| round_to(coordinate, self.decimals()))
    }

    pub fn hull(&self) -> Hull {
        let skin = self.size() / 512.0;
        let passed = self.passes.iter().map(|solid| match solid {
            Passable::BotClip => Contents::BOT_CLIP,
            Passable::FuncStatic => Contents::STATIC_MODEL,
        });
        Hull {
            // Even a point has a tiny box, or it would slip through the seams between solids.
            half_size: (Vec3::new(self.width, self.width, self.height) / 2.0).max(Vec3::splat(2.0 * skin)),
            eye_height: self.eye.min(self.height).max(2.0 * skin),
            skin,
            stopped_by: (Contents::SOLID | Contents::MOVER | Contents::BOT_CLIP | Contents::STATIC_MODEL)
                - passed.collect(),
            step_height: self.step,
            min_normal_z: self.slope.to_radians().cos() - SLOPE_TOLERANCE,
            wade_depth: self.wade.min(self.eye).min(self.height),
            float_depth: self.draught,
            is_obstructable: true,
            zone: None,
        }
    }

    pub fn jump_height(&self) -> f64 {
        self.jump * self.jump / (2.0 * self.gravity)
    }

    /// The highest ledge that the body gets onto, by step or by jump.
    pub fn max_climb(&self) -> f64 {
        if self.steps_in_air { self.jump_height() + self.step } else { self.jump_height().max(self.step) }
    }

    /// Seconds until a body that rises at `upward` has come down to `rise` above where it is.
    pub fn flight_time(&self, upward: f64, rise: f64) -> Option<f64> {
        let square = upward * upward - 2.0 * self.gravity * rise;
        (square >= 0.0).then(|| (upward + square.sqrt()) / self.gravity)
    }

    /// How far from an edge a drop or a jump is looked for: as far as a jump that ends a body's height lower.
    pub fn leap_range(&self) -> f64 {
        self.speed * self.flight_time(self.jump, -self.height).unwrap_or(0.0) + self.size()
    }

    /// This class in a level with `scale` units to one of the class's.
    pub fn scaled(mut self, scale: f64) -> Self {
        let sizes = [&mut self.width, &mut self.height, &mut self.eye, &mut self.cell];
        let ranges = [&mut self.step, &mut self.max_drop, &mut self.sight, &mut self.wade, &mut self.draught];
        let rates = [&mut self.speed, &mut self.jump, &mut self.gravity, &mut self.air_speed];
        let speeds = [&mut self.swim_speed, &mut self.ladder_speed, &mut self.exit_speed];
        for length in sizes.into_iter().chain(ranges).chain(rates).chain(speeds) {
            *length *= scale;
        }
        Self { scale, ..self }
    }

    /// This class with the navcell size of a level that lays out its own cells. Unless the level fixes
    /// that size, the class may ask for coarser cells.
    pub fn for_level(self, level: &Level) -> Self {
        let requested = if level.has_fixed_navcells { 0.0 } else { self.cell };
        let cell = level.tile_map().map_or(self.cell, |map| map.navcell_size().max(requested));
        Self { cell, ..self }
    }

    /// This class at another width, with the same navcells.
    pub fn with_width(self, width: f64) -> Self {
        Self { cell: self.cell(), width, ..self }
    }

    /// A hash of all that a proof depends on.
    pub fn fingerprint(&self) -> u64 {
        let mut hash = fnv::FnvHasher::default();
        let hull = self.hull();
        let shape =
            [self.width, self.height, self.step, self.slope, self.max_drop, hull.wade_depth, self.draught];
        let ground = [self.speed, self.jump, self.gravity, self.acceleration, self.friction];
        let off_ground =
            [self.air_acceleration, self.air_speed, self.swim_speed, self.ladder_speed, self.exit_speed];
        for number in shape.iter().chain(&ground).chain(&off_ground) {
            hash.write(&number.to_le_bytes());
        }
        hash.write(&[self.steps_in_air, self.thrown_from_middle].map(u8::from));
        hash.write(&hull.stopped_by.bits().to_le_bytes());
        hash.finish()
    }
}
