//! Whether an obstruction is in the way of a leg, which was proved without it.

use std::ops::Range;

use super::walking::Navcells;
use crate::body::{Leg, Move, trajectory};
use crate::geometry::{Vec3, horizontal_distance};
use crate::level::Obstruction;

impl Navcells {
    /// Whether a body on a leg would run into an obstruction.
    pub fn hits_obstruction(&self, leg: &Leg, obstruction: &Obstruction) -> bool {
        let hull = &self.physics.hull;
        let Leg { from, to, movement } = *leg;
        if !obstruction.stops(hull) {
            return false;
        }
        let crosses = |from, to| self.crossing(from, to, obstruction);
        let overlaps = |heights| obstruction.overlaps_heights(hull, heights);
        let meets_line = |a: Vec3, b: Vec3| overlaps(a.z.min(b.z)..a.z.max(b.z)) && crosses(a, b).is_some();
        // A leg's ends say little of how high it passes, but simulating it is slow, so that comes last.
        let meets_body =
            || trajectory(&self.physics, *leg).windows(2).any(|step| meets_line(step[0], step[1]));
        match movement {
            Move::Walk => crosses(from, to).is_some_and(|fractions| {
                let z = self.height_on_walk(from, from.lerp(to, fractions.start.midpoint(fractions.end)));
                overlaps(z..z)
            }),
            Move::Drop { .. } | Move::Jump { .. } => crosses(from, to).is_some_and(|fractions| {
                let leap = movement.run_up().map_or(0.0, |_| self.physics.class.jump_height());
                let (low, high) = (from.z.min(to.z), to.z.max(from.z + leap));
                // The way may dip below both ends, or go over a rise, by as much as a body can climb.
                let climb =
                    |share: f64| self.physics.max_height_change(share * horizontal_distance(from, to));
                let (depth, rise) = (climb(1.0 - fractions.start), climb(fractions.end));
                overlaps(low..high) || overlaps(low - depth - leap..high + rise) && meets_body()
            }),
            Move::Pad { aim_point, .. } => {
                meets_line(from, aim_point.with_z(from.z))
                    || meets_line(to, to)
                    || crosses(aim_point, to).is_some() && meets_body()
            }
            Move::Teleport { aim_point, .. } => {
                let exit = self.physics.teleporter_exit(aim_point).unwrap_or(to);
                meets_line(from, aim_point.with_z(from.z)) || meets_line(exit, to)
            }
            Move::Ladder { aim_point } | Move::Lift { aim_point } => {
                meets_line(from, aim_point.with_z(from.z)) || meets_line(aim_point.with_z(to.z), to)
            }
            Move::Swim
            | Move::Door
            | Move::Break
            | Move::Crouch
            | Move::Hurt
            | Move::Platform { .. }
            | Move::Button { .. } => meets_line(from, to),
            Move::Custom(_) => false,
        }
    }

    /// The fractions of a line over which a body overlaps an obstruction, as seen from above.
    fn crossing(&self, from: Vec3, to: Vec3, obstruction: &Obstruction) -> Option<Range<f64>> {
        let hull = &self.physics.hull;
        obstruction.clip_segment(from.truncate(), to.truncate(), hull.half_size.x - hull.skin)
    }

    /// The height of the floor on which a straight walk passes over or under a point of its line. The walk is traced only
    /// in doubt, since that builds the navcells along it.
    fn height_on_walk(&self, from: Vec3, point: Vec3) -> f64 {
        // The line may graze a door's post, where the whole body has no room.
        let mut rod = self.physics.unobstructed();
        rod.hull = rod.hull.with_width(4.0 * rod.hull.skin);
        let below = rod.stand(point).ok();
        if let Some(feet) = below.filter(|&feet| self.is_level(feet, point)) {
            return feet.z;
        }
        match self.floors.column(self.floors.cells.cell_at(point.truncate())) {
            // Beside a wall a column may lack the walk's own floor, and have only another storey's.
            [floor]
                if floor.is_open && below.is_none_or(|feet| self.is_level(feet, feet.with_z(floor.z))) =>
            {
                floor.z
            }
            _ => self.unobstructed().walk_towards(from, point).z,
        }
    }
}
