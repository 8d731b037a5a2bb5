//! Finding where a body stands, given a position that may be in the air or partly in a wall.

use std::f64::consts::TAU;

use super::obstacle::Obstacle;
use super::physics::Physics;
use crate::geometry::{Vec2, Vec3, horizontal_distance, offset_up};
use crate::level::{Contents, Hull, Mover, MoverKind, TileBlocker};

/// Why a body cannot stand at or under a position.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StandError {
    Outside,
    InWall,
    Obstructed,
    NoFloor,
    OutOfZone,
    Unsuitable(Obstacle),
}

impl StandError {
    /// The whole message: the position, and why a body cannot stand there.
    pub fn message(self, pos: Vec3, physics: &Physics) -> String {
        format!("{} {}", physics.level.frame.format_position(pos), self.describe(physics))
    }

    /// The words that follow the position in a message.
    pub fn describe(self, physics: &Physics) -> String {
        match self {
            Self::Outside => format!("is outside the level, which spans {}", physics.level.format_bounds()),
            Self::InWall => "is inside a wall".into(),
            Self::Obstructed => "is inside an obstruction".into(),
            Self::OutOfZone => "is outside the zone".into(),
            Self::NoFloor => "has no floor under it".into(),
            Self::Unsuitable(obstacle) => {
                format!("is no place to stand: {}", obstacle.describe(physics))
            }
        }
    }
}

/// Offsets in eight directions, at each of `shares` of `radius` in turn. The four along the axes come first.
fn rings(radius: f64, shares: &[f64]) -> impl Iterator<Item = Vec3> {
    let order = [0.0, 2.0, 4.0, 6.0, 1.0, 3.0, 5.0, 7.0];
    let directions = order.map(|eighth| Vec2::from_angle(eighth * TAU / 8.0).round().extend(0.0));
    shares.iter().flat_map(move |share| directions.map(|direction| direction * radius * share))
}

impl Physics {
    /// Whether a box overlaps nothing, and is not inside a closed solid either.
    fn is_free(&self, hull: &Hull, feet: Vec3) -> bool {
        let collision = &self.level.collision;
        collision.fits(hull, feet) && !collision.geometry.is_inside_solid(hull.center(feet))
    }

    /// The nearest spot to `pos` at which the box fits, on the same side of any wall. A position just under the
    /// top of a solid is lifted onto it; any deeper one is in a wall.
    pub fn nearest_fit(&self, pos: Vec3) -> Result<Vec3, StandError> {
        let collision = &self.level.collision;
        // A body that is moved aside ends clear of the wall, or no walk could end where it stands.
        let widened = self.hull.with_width(2.0 * (self.hull.half_size.x + 0.9 * self.hull.skin));
        let fits = |spot: &Vec3| {
            self.is_free(if horizontal_distance(*spot, pos) > 0.0 { &widened } else { &self.hull }, *spot)
        };
        let bounds = collision.bounds().expanded(Vec3::splat(self.class.size()));
        if !bounds.contains(pos.with_z(pos.z.min(bounds.max.z))) {
            return Err(StandError::Outside);
        }
        // Nobody knows the height of rolling ground, so a position under it means the ground above.
        let ground = self.level.tile_map().map(|surface| surface.floor_height(&self.hull, pos.truncate()));
        let pos = pos.with_z(pos.z.max(ground.unwrap_or(pos.z)));
        let lift = self.max_height_change(2.0 * self.hull.half_size.x);
        let half_height = self.hull.half_size.z;
        // A box that fits lower down still holds `pos`, so it has not gone through a floor.
        let shifts =
            [0.0, lift / 8.0, lift / 2.0, lift, -0.5 * half_height, -half_height, -1.75 * half_height];
        let with_shifts = |spot: Vec3| shifts.map(|shift| offset_up(spot, shift));
        let tiny_box = Hull { half_size: Vec3::splat(1.5 * self.hull.skin), ..self.hull };
        let knee = offset_up(pos, lift.min(half_height));
        // A tiny box on a wall's face, or in a corner, overlaps the wall, so it is nudged out.
        let nudged =
            || [knee].into_iter().chain(rings(tiny_box.half_size.x, &[1.0]).map(|offset| knee + offset));
        let free_start = nudged().find(|&spot| self.is_free(&tiny_box, spot));
        let is_in_wall = free_start.is_none();
        // The knee may be in a slab overhead while `pos` is clear. The search then goes on from inside the slab.
        let start = if is_in_wall && !collision.geometry.is_inside_solid(tiny_box.center(pos)) {
            nudged().find(|&spot| collision.fits(&tiny_box, spot))
        } else {
            free_start
        };
        if start.is_none() && self.level.obstructions().blocking_at(&tiny_box, knee).is_some() {
            return Err(StandError::Obstructed);
        }
        let sideways = rings(2.0 * self.hull.half_size.x, &[0.03, 0.125, 0.25, 0.375, 0.51, 0.75, 1.0])
            .filter(|&offset| {
                start.is_some_and(|start| collision.sweep(&tiny_box, start, knee + offset - start).is_none())
            });
        let mut spots = [Vec3::ZERO].into_iter().chain(sideways).flat_map(|offset| with_shifts(pos + offset));
        spots.find(fits).ok_or_else(|| {
            match self.level.tile_map().and_then(|surface| surface.blocker_under(&tiny_box, pos.truncate())) {
                Some(barrier) if barrier != TileBlocker::Wall => StandError::Unsuitable(barrier.into()),
                _ if is_in_wall => StandError::InWall,
                _ => StandError::Unsuitable(Obstacle::NoRoom),
            }
        })
    }

    /// Where a body put at `pos` comes to stand, if that is safe.
    pub fn stand(&self, pos: Vec3) -> Result<Vec3, StandError> {
        let point = pos.truncate();
        if !self.hull.is_obstructable
            || self.level.obstructions().near(point, point, self.class.size()).is_empty()
        {
            return self.come_to_rest(pos);
        }
        // An obstruction's top is no floor, so a position above an obstruction counts as inside it.
        let ground = self.unobstructed().come_to_rest(pos)?;
        let feet = self.come_to_rest(ground)?;
        if self.unobstructed().floor_below(feet, 0.0).is_some() {
            Ok(feet)
        } else {
            Err(StandError::Obstructed)
        }
    }

    /// Where a body stands at each of the level's spawns that has room for it.
    pub fn spawn_spots(&self) -> impl Iterator<Item = Vec3> {
        self.level.spawns().filter_map(|spawn| self.stand(spawn.pos).ok())
    }

    /// As [`Self::stand`], but a body may also crouch, put up with what hurts, or rest on the bottom of deep water.
    pub fn snap_to_floor(&self, pos: Vec3) -> Result<Vec3, StandError> {
        let standing = self.stand(pos);
        // Under a low ceiling, a standing body would be moved out from under it, or onto it.
        let is_moved = |feet: Vec3| {
            horizontal_distance(feet, pos) > self.class.width / 2.0 || feet.z > pos.z + self.class.step
        };
        let may_do_better = match standing {
            Err(StandError::Unsuitable(Obstacle::Hurt)) => true,
            _ => self.class.can_crouch() && standing.map_or(true, is_moved),
        };
        if may_do_better
            && let Some(feet) = self.unrestricted().stand(pos).ok().filter(|&feet| !is_moved(feet))
        {
            return Ok(feet);
        }
        match standing {
            Err(StandError::Unsuitable(Obstacle::DeepWater | Obstacle::Hurt)) if self.can_swim() => {
                let mut diver = self.clone();
                diver.hull.braves |= Contents::HURTING;
                diver.hull.wade_depth = f64::from(f32::MAX);
                diver.stand(pos)
            }
            result => result,
        }
    }

    /// The nearest spot to a game's body that is clear of the fixed solids. The game's movers may be a little off Waypost's.
    pub fn nearest_room(&self, pos: Vec3) -> Vec3 {
        if self.has_room_at(pos) {
            return pos;
        }
        Self { hull: self.hull.among_fixed_solids(), ..self.clone() }.nearest_fit(pos).unwrap_or(pos)
    }

    /// Where a game's body stands, if there is floor within `max_gap` under it, however unsafe.
    pub fn settle(&self, pos: Vec3, max_gap: f64) -> Option<Vec3> {
        let (above, _) = self.sweep(self.nearest_room(pos), Vec3::Z * self.class.step / 2.0);
        self.floor_below(above, above.z - pos.z + max_gap).or_else(|| self.stand(pos).ok())
    }

    /// Where a body stands that is in a doorway, where the fixed geometry has the shut door.
    pub fn stand_in_doorway(&self, pos: Vec3) -> Option<Vec3> {
        let is_in = |mover: &Mover| {
            let reach = self.hull.half_size + self.level.tile_map().map_or(0.0, |map| map.tiles().cell_size);
            let bounds = if mover.is_sweep_avoided { mover.swept } else { mover.bounds };
            matches!(mover.kind, MoverKind::Door | MoverKind::Breakable)
                && bounds.expanded(reach).contains(self.hull.center(pos))
        };
        if !self.level.fixtures.movers.iter().any(is_in) {
            return None;
        }
        let hull = Hull { braves: self.hull.braves | Contents::SWEPT, ..self.hull.among_fixed_solids() };
        let feet = Self { hull, ..self.clone() }.stand_exactly(pos).ok()?;
        let is_restricted = !self.level.collision.geometry.fits(&self.hull, feet)
            || self.hazards(feet).contains(Contents::SWEPT);
        (is_restricted && pos.z - feet.z <= self.class.height).then_some(feet)
    }

    /// The position as it was `given`, if that is very nearly the standing spot `feet`; or else the spot.
    pub fn as_given(&self, given: Vec3, feet: Vec3) -> Vec3 {
        let tolerance = self.class.step.max(self.hull.skin) / 4.0;
        if given.truncate() == feet.truncate() && (given.z - feet.z).abs() <= tolerance {
            given
        } else {
            feet
        }
    }

    /// A standing spot, moved away from the walls and edges within `clearance` of it.
    pub fn away_from_walls(&self, feet: Vec3, clearance: f64) -> Vec3 {
        if clearance == 0.0 {
            return self.away_from_edges(feet);
        }
        let step_by = |offset| self.step_with_margin(feet, offset);
        let away: Vec3 =
            rings(clearance, &[1.0]).filter(|&offset| step_by(offset).is_none()).map(|offset| -offset).sum();
        let step = away.normalize_or_zero() * clearance;
        // In a passage that is too narrow for the whole step, the other wall is as near.
        let spot =
            [1.0, 0.5].into_iter().find_map(|share| step_by(step * share * 1.5).and(step_by(step * share)));
        spot.unwrap_or_else(|| self.away_from_edges(feet))
    }

    /// As [`Self::stand`], if the body does not have to be moved aside for it.
    pub fn stand_exactly(&self, pos: Vec3) -> Result<Vec3, StandError> {
        let feet = self.stand(pos)?;
        let max_shift = if self.class.width == 0.0 { 4.0 * self.hull.half_size.x } else { 0.0 };
        if horizontal_distance(feet, pos) <= max_shift {
            Ok(feet)
        } else {
            Err(StandError::Unsuitable(Obstacle::NoRoom))
        }
    }

    /// Fits the box near `pos` and lowers it to the floor. From a steep face it moves a little downhill.
    fn come_to_rest(&self, pos: Vec3) -> Result<Vec3, StandError> {
        let free = self.nearest_fit(pos)?;
        let depth = free.z - self.level.collision.bounds().min.z + self.class.size();
        let (mut feet, contact) = self.sweep(free, Vec3::NEG_Z * depth);
        let contact = contact.ok_or(StandError::NoFloor)?;
        if !self.is_floor(&contact) {
            let downhill = contact.normal.with_z(0.0).normalize_or_zero() * self.hull.half_size.x;
            let beside = self.sweep(feet, downhill).0;
            let floor = self.floor_below(beside, self.max_height_change(4.0 * self.hull.half_size.x));
            feet = floor.ok_or(StandError::Unsuitable(Obstacle::slope(contact.normal)))?;
        }
        self.check_hazards(feet).map_err(StandError::Unsuitable)?;
        Ok(feet)
    }

    /// Whether a standing body has room for error: enough of it is over the floor, clear of hazards.
    pub fn check_margin(&self, feet: Vec3) -> Result<(), Obstacle> {
        let collision = &self.level.collision;
        let core = self.hull.with_width(self.hull.half_size.x.max(4.0 * self.hull.skin));
        let depth = self.class.step + self.max_height_change(self.hull.half_size.x) + 2.0 * self.hull.skin;
        let to_floor =
            collision.sweep(&core, feet, Vec3::NEG_Z * depth).ok_or(Obstacle::Edge)?.fraction * depth;
        let mut around = rings(self.hull.half_size.x / 2.0, &[1.0]).skip(4).chain([Vec3::NEG_Z * to_floor]);
        around.try_for_each(|offset| self.check_hazards(feet + offset))
    }

    /// Whether a body may be steered or pushed to a spot. A level of one floor has no ledge to keep off.
    pub fn is_secure(&self, feet: Vec3) -> bool {
        self.level.has_one_floor() || self.check_margin(feet).is_ok()
    }

    pub(super) fn check_hazards(&self, feet: Vec3) -> Result<(), Obstacle> {
        Obstacle::from_hazards(self.hazards(feet)).map_or(Ok(()), Err)
    }

    /// A standing spot, moved back from the edge of a drop or a hazard if there is room to.
    pub fn away_from_edges(&self, feet: Vec3) -> Vec3 {
        if self.check_margin(feet).is_ok() {
            return feet;
        }
        let mut offsets = rings(self.hull.half_size.x, &[0.5, 1.0, 1.5]);
        offsets.find_map(|offset| self.step_with_margin(feet, offset)).unwrap_or(feet)
    }

    /// Where a short step ends, if the body has room for error there.
    pub(super) fn step_with_margin(&self, feet: Vec3, offset: Vec3) -> Option<Vec3> {
        let spot = self.walk_step(feet, (feet + offset).truncate()).ok()?;
        self.check_margin(spot).is_ok().then_some(spot)
    }
}
