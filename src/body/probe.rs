//! Probing the ground: one short, straight step, and what kind of obstacle blocks it.

use super::obstacle::Obstacle;
use super::physics::Physics;
use crate::geometry::{Vec2, Vec3, offset_up};

/// A face whose normal has no more z than this is called a wall, and not a slope.
const MAX_WALL_Z: f64 = 0.1;

impl Physics {
    /// Walks from a standing spot to one nearby, without sliding or falling.
    pub fn walk_step(&self, from: Vec3, to: Vec2) -> Result<Vec3, Obstacle> {
        let motion = (to - from.truncate()).extend(0.0);
        let max_rise = self.max_height_change(motion.length());
        let (mut ahead, mut hit) = self.sweep(from, motion);
        // On coarse navcells `max_rise` may be more than an obstruction's height.
        if hit.is_some()
            && self.level.collision.obstruction_contacts(&self.hull, from, motion).next().is_none()
        {
            (ahead, hit) = self.sweep(self.lifted(from, motion, max_rise), motion);
        }
        if hit.is_some() {
            return Err(Obstacle::Wall);
        }
        let (feet, ground) =
            self.sweep(ahead, Vec3::NEG_Z * (ahead.z - from.z + max_rise + 2.0 * self.hull.skin));
        match ground {
            None => Err(Obstacle::Drop(None)),
            Some(ground) if !self.is_floor(&ground) => Err(Obstacle::slope(ground.normal)),
            Some(_) => self.check_hazards(feet).map(|()| feet),
        }
    }

    /// Says more exactly what a wall or a drop is, which was met on the way from `from` to `to`.
    pub fn classify_obstacle(&self, obstacle: Obstacle, from: Vec3, to: Vec2) -> Obstacle {
        let motion = (to - from.truncate()).extend(0.0);
        match obstacle {
            Obstacle::Wall => self.classify_wall(from, motion),
            Obstacle::Drop(None) => {
                let beyond = self.sweep(from, motion).0;
                let (end, floor) = self.sweep(beyond, Vec3::NEG_Z * self.level.collision.bounds().size().z);
                Obstacle::from_hazards(self.hazards(end))
                    .unwrap_or(Obstacle::Drop(floor.map(|_| from.z - end.z)))
            }
            other => other,
        }
    }

    fn classify_wall(&self, from: Vec3, motion: Vec3) -> Obstacle {
        let (foot, Some(face)) = self.sweep(from, motion) else { return Obstacle::Wall };
        let beyond = foot - face.normal * 4.0 * self.hull.skin;
        if self.level.obstructions().blocking_at(&self.hull, beyond).is_some() {
            return Obstacle::Obstruction;
        } else if let Some((id, _)) =
            self.level.fixtures.movers().find(|&(id, it)| it.is_solid() && self.touches_mover(id, foot))
            && self.level.collision.sweep(&self.hull.among_fixed_solids(), foot, beyond - foot).is_none()
        {
            return Obstacle::Mover(id);
        } else if let Some(surface) = self.level.tile_map() {
            // Sloping ground may have stopped the box short of the barrier.
            let mut ahead = [beyond, from + motion].into_iter();
            let barrier = ahead.find_map(|pos| surface.blocker_under(&self.hull, pos.truncate()));
            return barrier.map_or(Obstacle::Wall, Obstacle::from);
        } else if face.normal.z > MAX_WALL_Z && !self.is_floor(&face) {
            return Obstacle::slope(face.normal);
        }
        // Look up the face for an opening. Its sill tells a high step from a low ceiling.
        let collision = &self.level.collision;
        let inward = -face.normal.with_z(0.0).normalize_or_zero() * 8.0 * self.hull.skin;
        let sole = self.hull.sole();
        let max_height = self.class.max_climb() + self.class.height;
        let heights = (0..=16).map(|share| max_height * f64::from(share) / 16.0 + self.hull.skin);
        let opening = heights
            .take_while(|&height| collision.sweep(&sole, foot, Vec3::Z * height).is_none())
            .map(|height| offset_up(foot, height))
            .find(|&start| collision.sweep(&sole, start, inward).is_none());
        let Some(opening) = opening else { return Obstacle::Wall };
        let down = Vec3::NEG_Z * (opening.z - foot.z);
        let inside = opening + inward;
        let sill = inside + down * collision.sweep(&sole, inside, down).map_or(1.0, |hit| hit.fraction);
        if sill.z - foot.z > self.class.step { Obstacle::Step(sill.z - foot.z) } else { Obstacle::LowCeiling }
    }
}
