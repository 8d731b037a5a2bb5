//! Whether a straight line can be walked. Open cells are crossed for nothing; near a wall or an
//! edge the box itself is swept, so the answer does not depend on where the cells happen to lie.

use std::ops::Range;

use super::Ground;
use super::floors::Spot;
use crate::body::{Leg, Move, Obstacle, Stop};
use crate::geometry::{CellWalk, NEIGHBOURS, Vec2, Vec3, across};
use crate::level::Obstruction;

/// A stop that has not been examined, and the spot that the body was making for.
type Halt = (Stop, Vec2);

impl Ground {
    /// Both ends are standing spots.
    pub fn can_walk(&self, from: Vec3, to: Vec3) -> bool {
        self.follow(from, to).is_ok_and(|end| self.is_level(end, to))
    }

    /// As [`Self::can_walk`], with the reason for a no.
    pub fn walk_line(&self, from: Vec3, to: Vec3) -> Result<(), Stop> {
        match self.follow(from, to) {
            Ok(end) if self.is_level(end, to) => Ok(()),
            Ok(end) => Err(Stop { obstacle: Obstacle::OtherFloor(to.z - end.z), pos: end }),
            Err((stop, ahead)) => {
                Err(Stop { obstacle: self.physics.examine(stop.obstacle, stop.pos, ahead), ..stop })
            }
        }
    }

    /// Where a body gets to when it walks from `from` until it is over `to` or is stopped.
    pub fn walk_towards(&self, from: Vec3, to: Vec3) -> Vec3 {
        self.follow(from, to).unwrap_or_else(|(stop, _)| stop.pos)
    }

    /// The navcells that a standing body can step onto.
    pub fn spots_near(&self, pos: Vec3) -> impl Iterator<Item = Spot> {
        let own = self.floors.cells.under(pos.truncate());
        let cells = [own].into_iter().chain(NEIGHBOURS.map(|side| own + side));
        cells.flat_map(|cell| self.floors.spots(cell)).filter_map(move |(spot, floor)| {
            let middle = self.floors.cells.middle(spot.cell()).extend(floor.z);
            let reached = self.is_level(middle, pos)
                && self.physics.stride(pos, middle.truncate()).is_ok_and(|end| self.is_level(end, middle));
            reached.then_some(spot)
        })
    }

    /// Whether a body on a leg would run into an obstruction.
    pub fn meets(&self, leg: &Leg, obstruction: &Obstruction) -> bool {
        let (hull, from, to) = (&self.physics.hull, leg.from, leg.to);
        if let Some(via) = leg.by.via() {
            let onward = if leg.by.coast().is_some() { to } else { via.with_z(to.z) };
            let parts = [(from, via.with_z(from.z)), (onward, to)];
            return parts
                .into_iter()
                .any(|(from, to)| self.meets(&Leg { from, to, by: Move::Swim }, obstruction));
        }
        let Some(shares) = obstruction.crossing(from.truncate(), to.truncate(), hull.half.x - hull.skin)
        else {
            return false;
        };
        let heights = match leg.by {
            Move::Walk => {
                let there =
                    self.unobstructed().walk_towards(from, from.lerp(to, shares.start.midpoint(shares.end)));
                there.z..there.z
            }
            Move::Custom(_) => return false,
            Move::Jump { .. } => from.z.min(to.z)..to.z.max(from.z + self.physics.class.jump_height()),
            _ => from.z.min(to.z)..from.z.max(to.z),
        };
        obstruction.stops(hull) && obstruction.is_level_with(hull, heights)
    }

    fn is_level(&self, a: Vec3, b: Vec3) -> bool {
        (a.z - b.z).abs() <= self.floors.give
    }

    fn follow(&self, from: Vec3, to: Vec3) -> Result<Vec3, Halt> {
        let at = |share: f64| from.truncate().lerp(to.truncate(), share);
        let stride = |pos: Vec3, ahead: Vec2| {
            self.physics.stride(pos, ahead).map_err(|obstacle| (Stop { obstacle, pos }, ahead))
        };
        let [start, end] = [from, to].map(|pos| self.floors.cells.locate(pos.truncate()));
        let (mut cells, obstructed) =
            (CellWalk::new(start, end).peekable(), self.near_obstructions(from, to));
        let (mut pos, mut on_line) = (from, true);
        while let Some((cell, entered)) = cells.next() {
            let column = self.floors.column(cell);
            if let Some(floor) =
                column.iter().find(|floor| floor.open && (floor.z - pos.z).abs() <= self.floors.give)
                && !obstructed.iter().any(|shares| shares.contains(&entered))
            {
                (pos, on_line) = (self.floors.cells.middle(cell).extend(floor.z), false);
                continue;
            }
            if !on_line {
                (pos, on_line) = (stride(pos, at(entered))?, true);
            }
            let ahead = at(cells.peek().map_or(1.0, |&(_, share)| share));
            let next = stride(pos, ahead)?;
            // An end may itself be on a rim, and the body has to get to it or away from it.
            if across(next, from).min(across(next, to)) > self.physics.class.size() {
                self.physics.check_margin(next).map_err(|obstacle| self.halt_at_rim(obstacle, next, to))?;
            }
            pos = next;
        }
        Ok(pos)
    }

    /// The shares of a line on which an open cell may not be open now.
    fn near_obstructions(&self, from: Vec3, to: Vec3) -> Vec<Range<f64>> {
        let (from, to) = (from.truncate(), to.truncate());
        let margin = self.physics.hull.half.x + 2.0 * self.floors.cells.side;
        let near = self.physics.level.obstructions().near(from, to, margin);
        near.iter().filter_map(|obstruction| obstruction.crossing(from, to, margin)).collect()
    }

    /// A line that goes over a rim meets a drop; only one that runs along it meets just the rim.
    fn halt_at_rim(&self, obstacle: Obstacle, pos: Vec3, to: Vec3) -> Halt {
        let ahead = pos.truncate() + (to - pos).truncate().normalize_or_zero() * self.physics.class.size();
        let obstacle = self.physics.stride(pos, ahead).err().unwrap_or(obstacle);
        (Stop { obstacle, pos }, ahead)
    }
}
