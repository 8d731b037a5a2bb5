//! Crouching. A crouched body moves as one of a lower and slower class does.

use std::borrow::Cow;

use super::physics::{Body, Physics};
use crate::geometry::{Vec3, offset_up};
use crate::level::{Contents, Hull};

impl Physics {
    /// This physics for a body that is crouched.
    pub fn crouched(&self) -> Self {
        let class = self.class.crouched();
        let Hull { half_size, eye_height, wade_depth, .. } = class.hull();
        Self { hull: Hull { half_size, eye_height, wade_depth, ..self.hull }, class, ..self.clone() }
    }

    pub fn in_stance_of(&self, body: &Body) -> Cow<'_, Self> {
        if body.is_crouched { Cow::Owned(self.crouched()) } else { Cow::Borrowed(self) }
    }

    /// This physics for a body that goes wherever it can get: under low ceilings, and through what hurts.
    pub fn unrestricted(&self) -> Self {
        let mut physics = self.crouched();
        physics.hull.braves |= Contents::HURTING;
        physics
    }

    /// Whether a body at a standing spot has room only if it crouches.
    pub fn must_crouch_at(&self, pos: Vec3) -> bool {
        self.class.can_crouch() && !self.has_room_at(pos) && self.crouched().has_room_at(pos)
    }

    /// Whether a standing spot is one that the navmesh leaves out, as too low or as harmful.
    pub fn is_restricted(&self, pos: Vec3) -> bool {
        // A volume whose top is flush with the floor takes that floor off the navmesh too.
        self.must_crouch_at(pos) || self.hurt_at(offset_up(pos, -4.0 * self.hull.skin)).is_some()
    }

    /// A body at rest on a standing spot, crouched if it has to be.
    pub fn body_at(&self, pos: Vec3) -> Body {
        Body { is_crouched: self.must_crouch_at(pos), ..Body::standing(pos) }
    }

    /// A body that crouches in the air draws its feet up. One with no room to stand stays crouched.
    pub(super) fn change_stance(&self, body: &mut Body, crouches: bool) {
        let lift = if body.is_grounded { 0.0 } else { self.class.tuck() };
        if crouches && !body.is_crouched && self.class.can_crouch() {
            (body.pos, body.is_crouched) = (offset_up(body.pos, lift), true);
        } else if !crouches && body.is_crouched && self.has_room_at(offset_up(body.pos, -lift)) {
            (body.pos, body.is_crouched) = (offset_up(body.pos, -lift), false);
        }
    }
}
