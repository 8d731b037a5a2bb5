//! A kind of body: its size and how it moves.

use std::hash::Hasher;

use serde::Deserialize;

use crate::bounded;
use crate::geometry::Vec3;
use crate::level::{Contents, Hull};

/// `config/waypost.toml` gives each field's meaning and unit.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Class {
    #[serde(skip)]
    pub name: String,
    #[serde(deserialize_with = "bounded::not_negative")]
    pub width: f64,
    #[serde(deserialize_with = "bounded::not_negative")]
    pub height: f64,
    #[serde(deserialize_with = "bounded::not_negative")]
    eye: f64,
    #[serde(deserialize_with = "bounded::not_negative")]
    pub step: f64,
    #[serde(deserialize_with = "bounded::slope")]
    pub slope: f64,
    #[serde(deserialize_with = "bounded::not_negative")]
    pub max_drop: f64,
    #[serde(deserialize_with = "bounded::positive")]
    pub sight: f64,
    #[serde(deserialize_with = "bounded::positive")]
    pub speed: f64,
    #[serde(deserialize_with = "bounded::not_negative")]
    pub jump: f64,
    #[serde(deserialize_with = "bounded::positive")]
    pub gravity: f64,
    #[serde(deserialize_with = "bounded::positive")]
    pub acceleration: f64,
    #[serde(deserialize_with = "bounded::not_negative")]
    pub friction: f64,
    #[serde(deserialize_with = "bounded::not_negative")]
    pub air_acceleration: f64,
    #[serde(deserialize_with = "bounded::not_negative")]
    pub air_speed: f64,
    pub steps_in_air: bool,
    passes: Vec<Passable>,
    #[serde(deserialize_with = "bounded::not_negative")]
    cell: f64,
}

/// Solids on which the games disagree.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Passable {
    BotClip,
    FuncStatic,
}

impl Class {
    /// The side of a navcell.
    pub fn cell(&self) -> f64 {
        if self.cell > 0.0 { self.cell } else { self.width / 4.0 }
    }

    /// The length from which every tolerance follows: the width, or a navcell for a body with none.
    pub fn size(&self) -> f64 {
        self.width.max(self.cell())
    }

    pub fn hull(&self) -> Hull {
        let skin = self.size() / 512.0;
        let passed = self.passes.iter().map(|solid| match solid {
            Passable::BotClip => Contents::BOT_CLIP,
            Passable::FuncStatic => Contents::STATIC_MODEL,
        });
        Hull {
            // Even a point is a speck, or it would slip through the seams between solids.
            half: (Vec3::new(self.width, self.width, self.height) / 2.0).max(Vec3::splat(2.0 * skin)),
            eye: self.eye.min(self.height).max(2.0 * skin),
            skin,
            stopped_by: (Contents::SOLID | Contents::BOT_CLIP | Contents::STATIC_MODEL) - passed.collect(),
        }
    }

    pub fn jump_height(&self) -> f64 {
        self.jump * self.jump / (2.0 * self.gravity)
    }

    /// The highest ledge that it gets onto, by step or by jump.
    pub fn climb(&self) -> f64 {
        if self.steps_in_air { self.jump_height() + self.step } else { self.jump_height().max(self.step) }
    }

    /// Seconds until a body that rises at `upward` has come down to `rise` above where it is.
    pub fn flight_time(&self, upward: f64, rise: f64) -> Option<f64> {
        let square = upward * upward - 2.0 * self.gravity * rise;
        (square >= 0.0).then(|| (upward + square.sqrt()) / self.gravity)
    }

    /// The same body in a level with `scale` units to each of its own.
    pub fn scaled(mut self, scale: f64) -> Self {
        let sizes = [&mut self.width, &mut self.height, &mut self.eye, &mut self.cell];
        let ranges = [&mut self.step, &mut self.max_drop, &mut self.sight];
        let rates = [&mut self.speed, &mut self.jump, &mut self.gravity, &mut self.air_speed];
        for length in sizes.into_iter().chain(ranges).chain(rates) {
            *length *= scale;
        }
        self
    }

    /// A hash of all that a proof depends on.
    pub fn fingerprint(&self) -> u64 {
        let mut hash = fnv::FnvHasher::default();
        let shape = [self.width, self.height, self.step, self.slope, self.max_drop];
        let ground = [self.speed, self.jump, self.gravity, self.acceleration, self.friction];
        for number in shape.iter().chain(&ground).chain(&[self.air_acceleration, self.air_speed]) {
            hash.write(&number.to_le_bytes());
        }
        hash.write(&[u8::from(self.steps_in_air), self.hull().stopped_by.bits()]);
        hash.finish()
    }
}
