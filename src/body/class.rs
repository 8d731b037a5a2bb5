//! A kind of body: its size and how it moves.

use std::hash::Hasher;

use serde::Deserialize;

use super::in_range;
use crate::geometry::{Vec3, round_to};
use crate::level::{Contents, Game, Hull, Level};

/// With this many navcells to a body width, a doorway a fifth wider than the body holds a navcell wherever the cells lie.
const CELLS_PER_WIDTH: f64 = 5.0;
/// Taken off the cosine of the slope limit, so that ground at exactly the limit is a floor.
const SLOPE_TOLERANCE: f64 = 1e-9;

/// The share of its speed that a jump loses if it comes at once after another.
const FATIGUE_LOSS: f64 = 0.25;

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
    pub steps_while_rising: bool,
    #[serde(deserialize_with = "in_range::not_negative")]
    bank: f64,
    #[serde(deserialize_with = "in_range::not_negative")]
    crouch_height: f64,
    #[serde(deserialize_with = "in_range::not_negative")]
    crouch_speed: f64,
    #[serde(deserialize_with = "in_range::not_negative")]
    crouch_lift: f64,
    #[serde(deserialize_with = "in_range::not_negative")]
    crouch_eye: f64,
    #[serde(deserialize_with = "in_range::not_negative")]
    pub jump_recovery: f64,
    pub water_breaks_falls: bool,
    #[serde(deserialize_with = "in_range::positive")]
    pub health: f64,
    fall_damage: Vec<FallDamage>,
    pub game: Option<Game>,
    passes: Vec<Passable>,
    #[serde(deserialize_with = "in_range::not_negative")]
    cell: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
struct FallDamage {
    #[serde(deserialize_with = "in_range::not_negative")]
    speed: f64,
    #[serde(deserialize_with = "in_range::not_negative")]
    damage: f64,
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
        let passes_clips = self.passes.contains(&Passable::BotClip);
        Hull {
            // Even a point has a tiny box, or it would slip through the seams between solids.
            half_size: (Vec3::new(self.width, self.width, self.height) / 2.0).max(Vec3::splat(2.0 * skin)),
            eye_height: self.eye.min(self.height).max(2.0 * skin),
            skin,
            stopped_by: (Contents::SOLID | Contents::MOVER | Contents::BOT_CLIP | Contents::STATIC_MODEL)
                - passed.collect(),
            braves: if passes_clips { Contents::FALSE_FLOOR } else { Contents::empty() },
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

    /// The upward speed of a jump by a body that needs `fatigue` more seconds to recover from its last.
    pub fn jump_speed(&self, fatigue: f64) -> f64 {
        if fatigue > 0.0 {
            self.jump * (1.0 - FATIGUE_LOSS * fatigue / self.jump_recovery)
        } else {
            self.jump
        }
    }

    /// The highest ledge that the body gets onto, by step or by jump.
    pub fn max_climb(&self) -> f64 {
        let jump = self.jump_height() + if self.jump > 0.0 { self.tuck() } else { 0.0 };
        if self.steps_in_air { jump + self.step } else { jump.max(self.step) }
    }

    /// How far a leap out of water rises beyond the wading depth, for a body that is `depth` below that.
    pub fn leap_from_water(&self, depth: f64) -> f64 {
        match self.bank {
            0.0 => self.step + self.size() / 4.0,
            bank if self.steps_in_air => depth + (bank - self.step).max(0.0),
            bank => depth + bank,
        }
    }

    pub fn can_crouch(&self) -> bool {
        self.crouch_height > 0.0 && self.crouch_height < self.height
    }

    /// How far the feet rise when the body crouches in the air.
    pub fn tuck(&self) -> f64 {
        if self.can_crouch() { self.crouch_lift.min(self.height - self.crouch_height) } else { 0.0 }
    }

    /// The class that a crouched body moves as.
    pub fn crouched(&self) -> Self {
        if !self.can_crouch() {
            return self.clone();
        }
        let speed =
            if self.crouch_speed > 0.0 { self.crouch_speed.min(self.speed) } else { self.speed / 2.0 };
        let in_proportion = self.eye.min(self.height) * self.crouch_height / self.height;
        let eye = if self.crouch_eye > 0.0 { self.crouch_eye } else { in_proportion };
        Self { height: self.crouch_height, eye, speed, ..self.clone() }
    }

    /// The harm of landing at a speed. It grows evenly from each row of the table to the next.
    pub fn fall_damage(&self, speed: f64) -> f64 {
        let slower = self
            .fall_damage
            .iter()
            .filter(|row| row.speed <= speed)
            .max_by(|a, b| a.speed.total_cmp(&b.speed));
        let faster = self
            .fall_damage
            .iter()
            .filter(|row| row.speed > speed)
            .min_by(|a, b| a.speed.total_cmp(&b.speed));
        match (slower, faster) {
            (Some(a), Some(b)) => a.damage + (b.damage - a.damage) * (speed - a.speed) / (b.speed - a.speed),
            (slower, _) => slower.map_or(0.0, |row| row.damage),
        }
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

    /// How far from an edge a leap starts. A body that gains little speed in the air needs room to get up to its own.
    pub fn run_up(&self) -> f64 {
        let to_full_speed = 1.5 * self.speed / (2.0 * self.acceleration - self.friction);
        let needed = if self.air_speed < self.speed / 4.0 { to_full_speed } else { 0.0 };
        needed.clamp(self.size(), 2.0 * self.size())
    }

    /// This class in a level with `scale` units to one of the class's.
    pub fn scaled(mut self, scale: f64) -> Self {
        let sizes = [&mut self.width, &mut self.height, &mut self.eye, &mut self.cell];
        let ranges = [&mut self.step, &mut self.max_drop, &mut self.sight, &mut self.wade, &mut self.draught];
        let rates = [&mut self.speed, &mut self.jump, &mut self.gravity, &mut self.air_speed];
        let speeds = [&mut self.swim_speed, &mut self.ladder_speed, &mut self.exit_speed];
        let others = [
            &mut self.bank,
            &mut self.crouch_height,
            &mut self.crouch_speed,
            &mut self.crouch_lift,
            &mut self.crouch_eye,
        ];
        let landings = self.fall_damage.iter_mut().map(|row| &mut row.speed);
        for length in sizes.into_iter().chain(ranges).chain(rates).chain(speeds).chain(others).chain(landings)
        {
            *length *= scale;
        }
        Self { scale, ..self }
    }

    /// This class with a level's own gravity and navcell size, if it has those. Unless the level fixes
    /// that size, the class may ask for coarser cells.
    pub fn for_level(self, level: &Level) -> Self {
        let requested = if level.has_fixed_navcells { 0.0 } else { self.cell };
        let cell = level.tile_map().map_or(self.cell, |map| map.navcell_size().max(requested));
        Self { cell, gravity: level.gravity.unwrap_or(self.gravity), ..self }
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
        // These count only where they are set, so that the proofs of a class that has none of them stay good.
        let damage = self.fall_damage.iter().flat_map(|row| [row.speed, row.damage / self.health]);
        let rare = [
            self.bank,
            self.crouch_height,
            self.crouch_speed,
            self.crouch_lift,
            f64::from(!self.steps_while_rising),
        ];
        for (index, number) in (0u8..)
            .zip(
                rare.into_iter()
                    .chain(damage)
                    .chain([self.jump_recovery, f64::from(self.water_breaks_falls)]),
            )
            .filter(|&(_, number)| number != 0.0)
        {
            hash.write(&[index]);
            hash.write(&number.to_le_bytes());
        }
        hash.write(&[self.steps_in_air, self.thrown_from_middle].map(u8::from));
        hash.write(&hull.stopped_by.bits().to_le_bytes());
        hash.finish()
    }
}
