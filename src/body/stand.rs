//! Finding where a body stands, given a position that may be in the air or partly in a wall.

use std::f64::consts::TAU;

use super::{Obstacle, Physics};
use crate::geometry::{Vec2, Vec3, raised};
use crate::level::Hull;

/// Why a body cannot stand at or under a position.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NoFooting {
    Outside,
    InWall,
    NoFloor,
    Unfit(Obstacle),
}

impl NoFooting {
    /// A sentence about a position.
    pub fn of(self, pos: Vec3, physics: &Physics) -> String {
        format!("{} {}", physics.level.frame.show(pos), self.describe(physics))
    }

    /// The words that follow the position in a message.
    pub fn describe(self, physics: &Physics) -> String {
        match self {
            Self::Outside => format!("is outside the level, which spans {}", physics.level.show_bounds()),
            Self::InWall => "is inside a wall".into(),
            Self::NoFloor => "has no floor under it".into(),
            Self::Unfit(obstacle) => format!("is no place to stand: {}", obstacle.describe(&physics.class)),
        }
    }
}

/// Offsets in eight directions, nearest first, out to `radius`.
fn rings(radius: f64, shares: &[f64]) -> impl Iterator<Item = Vec3> {
    let order = [0.0, 2.0, 4.0, 6.0, 1.0, 3.0, 5.0, 7.0];
    let directions = order.map(|eighth| Vec2::from_angle(eighth * TAU / 8.0).round().extend(0.0));
    shares.iter().flat_map(move |share| directions.map(|direction| direction * radius * share))
}

impl Physics {
    /// The nearest spot to `pos` at which the box fits, on the same side of any wall.
    pub fn room_near(&self, pos: Vec3) -> Result<Vec3, NoFooting> {
        let collision = &self.level.collision;
        let fits = |spot: &Vec3| collision.fits(&self.hull, *spot);
        let bounds = collision.bounds().grown(Vec3::splat(self.class.size()));
        if !bounds.contains(pos.with_z(pos.z.min(bounds.max.z))) {
            return Err(NoFooting::Outside);
        }
        let lift = self.give(2.0 * self.hull.half.x);
        // A box that fits lower down still holds `pos`, so it has not gone through a floor.
        let shifts = [
            0.0,
            lift / 8.0,
            lift / 2.0,
            lift,
            -0.5 * self.hull.half.z,
            -self.hull.half.z,
            -1.75 * self.hull.half.z,
        ];
        let with_lifts = |spot: Vec3| shifts.map(|shift| raised(spot, shift));
        let speck = Hull { half: Vec3::splat(1.5 * self.hull.skin), ..self.hull };
        let knee = raised(pos, lift.min(self.hull.half.z));
        // A speck on a wall's face overlaps it, but may leave it.
        let in_wall = !rings(speck.half.x, &[1.0]).any(|offset| collision.fits(&speck, knee + offset));
        let sideways = rings(2.0 * self.hull.half.x, &[0.03, 0.125, 0.25, 0.375, 0.51, 0.75, 1.0])
            .filter(|&offset| !in_wall && collision.sweep(&speck, knee, offset).is_none());
        let mut spots = [Vec3::ZERO].into_iter().chain(sideways).flat_map(|offset| with_lifts(pos + offset));
        spots.find(fits).ok_or(if in_wall { NoFooting::InWall } else { NoFooting::Unfit(Obstacle::NoRoom) })
    }

    /// Where a body put at `pos` comes to stand, if that is safe.
    pub fn stand(&self, pos: Vec3) -> Result<Vec3, NoFooting> {
        let free = self.room_near(pos)?;
        let depth = free.z - self.level.collision.bounds().min.z + self.class.size();
        let (mut feet, contact) = self.push(free, Vec3::NEG_Z * depth);
        let contact = contact.ok_or(NoFooting::NoFloor)?;
        if !self.is_floor(&contact) {
            let downhill = contact.normal.with_z(0.0).normalize_or_zero() * self.hull.half.x;
            let beside = self.lowered(self.push(feet, downhill).0, self.give(4.0 * self.hull.half.x));
            feet = beside.ok_or(NoFooting::Unfit(Obstacle::Slope(contact.normal.z.acos().to_degrees())))?;
        }
        match Obstacle::from_hazards(self.hazards(feet)) {
            Some(hazard) => Err(NoFooting::Unfit(hazard)),
            None => Ok(feet),
        }
    }

    /// Whether a standing body has room for error: enough of it is over the floor, clear of hazards.
    pub fn check_margin(&self, feet: Vec3) -> Result<(), Obstacle> {
        let collision = &self.level.collision;
        let core = self.hull.with_width(self.hull.half.x.max(4.0 * self.hull.skin));
        let depth = self.class.step + self.give(self.hull.half.x) + 2.0 * self.hull.skin;
        let sunk = collision.sweep(&core, feet, Vec3::NEG_Z * depth).ok_or(Obstacle::Rim)?.fraction * depth;
        let mut around = rings(self.hull.half.x / 2.0, &[1.0]).skip(4).chain([Vec3::NEG_Z * sunk]);
        around.try_for_each(|offset| Obstacle::from_hazards(self.hazards(feet + offset)).map_or(Ok(()), Err))
    }

    /// A standing spot, moved back from the edge of a drop or a hazard if there is room to.
    pub fn secured(&self, feet: Vec3) -> Vec3 {
        if self.check_margin(feet).is_ok() {
            return feet;
        }
        rings(self.hull.half.x, &[0.5, 1.0, 1.5])
            .filter_map(|offset| self.stride(feet, (feet + offset).truncate()).ok())
            .find(|&spot| self.check_margin(spot).is_ok())
            .unwrap_or(feet)
    }
}
