//! The box that a body collides as.

use super::contents::Contents;
use crate::geometry::{Vec3, offset_up};

/// A body's axis-aligned box, in the level's units. Its position, `feet`, is the center of its underside.
#[derive(Clone, Copy, Debug)]
pub struct Hull {
    pub half_size: Vec3,
    pub eye_height: f64,
    /// The depth of overlap that still counts as touching.
    pub skin: f64,
    pub stopped_by: Contents,
    /// The hazards that the body's navmesh does not keep out of.
    pub braves: Contents,
    pub step_height: f64,
    /// The cosine of the steepest slope that counts as a floor.
    pub min_normal_z: f64,
    /// The deepest water that the body walks in.
    pub wade_depth: f64,
    /// The depth of water that the body floats in. 0 for a body that walks.
    pub float_depth: f64,
    /// Whether obstructions stop the body.
    pub is_obstructable: bool,
    /// In a room, the zone whose obstructions stop the body.
    pub zone: Option<u32>,
}

/// A box that moves with a body: the whole hull, or a part of it.
#[derive(Clone, Copy)]
pub struct BodyBox {
    pub half_size: Vec3,
    /// Measured from the feet.
    pub center_height: f64,
}

impl Hull {
    /// A box for feeling out a level in Quake's units, before there is a class.
    pub const fn probe(half_size: Vec3, stopped_by: Contents) -> Self {
        Self {
            half_size,
            eye_height: 0.0,
            skin: 0.03125,
            stopped_by,
            braves: Contents::empty(),
            step_height: 0.0,
            min_normal_z: 0.7,
            wade_depth: 0.0,
            float_depth: 0.0,
            is_obstructable: false,
            zone: None,
        }
    }

    pub fn center(&self, feet: Vec3) -> Vec3 {
        offset_up(feet, self.half_size.z)
    }

    pub fn eye(&self, feet: Vec3) -> Vec3 {
        offset_up(feet, self.eye_height)
    }

    pub fn with_width(self, width: f64) -> Self {
        Self { half_size: Vec3::new(width / 2.0, width / 2.0, self.half_size.z), ..self }
    }

    /// This hull, passing through every mover.
    pub fn among_fixed_solids(self) -> Self {
        Self { stopped_by: self.stopped_by - Contents::MOVER, ..self }
    }

    /// A thin slice at the hull's underside.
    pub fn sole(self) -> Self {
        Self { half_size: self.half_size.with_z(2.0 * self.skin), ..self }
    }

    /// The part of the body that a hazard acts on.
    pub(super) fn hazard_box(&self, hazard: Contents) -> BodyBox {
        let tiny = Vec3::splat(2.0 * self.skin);
        if hazard.intersects(Contents::HARMFUL | Contents::TRIGGER | Contents::HURTING | Contents::SWEPT) {
            let margin = if hazard.intersects(self.stopped_by) { tiny } else { Vec3::ZERO };
            BodyBox { half_size: self.half_size + margin, center_height: self.half_size.z }
        } else if hazard.intersects(Contents::CAUSTIC | Contents::LIFT | Contents::FALSE_FLOOR) {
            BodyBox { half_size: tiny, center_height: tiny.z }
        } else {
            BodyBox { half_size: tiny, center_height: self.wade_depth + tiny.z }
        }
    }
}
