//! A class's navcells, and whether a straight line over them can be walked. Open cells are crossed with no
//! test; near a wall or a ledge the body's box is swept, so the answer does not depend on where the cells
//! lie.

use std::ops::Range;
use std::sync::Arc;

use super::floors::{Floors, TooLargeError};
use crate::body::{Blocked, Obstacle, Physics};
use crate::geometry::{GridTraversal, Vec2, Vec3, horizontal_distance};

/// Where a walk was stopped, before the obstacle has been examined.
struct BlockedStep {
    stop: Blocked,
    /// The point that the body was making for.
    ahead: Vec2,
}

/// A level as one class can walk it.
#[derive(Clone)]
pub struct Navcells {
    pub physics: Physics,
    /// The floors of the level as it was built. Obstructions are looked up as they are met.
    pub floors: Arc<Floors>,
}

impl Navcells {
    pub fn new(physics: Physics) -> Result<Self, TooLargeError> {
        Ok(Self { floors: Arc::new(Floors::new(physics.clone())?), physics })
    }

    pub fn unobstructed(&self) -> Self {
        Self { physics: self.physics.unobstructed(), floors: self.floors.clone() }
    }

    /// Whether a body can walk straight between two spots at which it can stand.
    pub fn can_walk(&self, from: Vec3, to: Vec3) -> bool {
        self.walk(from, to).is_ok_and(|end| self.is_level(end, to))
    }

    /// As [`Self::can_walk`], with what stops the body.
    pub fn walk_line(&self, from: Vec3, to: Vec3) -> Result<(), Blocked> {
        match self.walk(from, to) {
            Ok(end) if self.is_level(end, to) => Ok(()),
            Ok(end) => Err(Blocked { obstacle: Obstacle::OtherFloor(to.z - end.z), pos: end }),
            Err(BlockedStep { stop, ahead }) => Err(Blocked {
                obstacle: self.physics.classify_obstacle(stop.obstacle, stop.pos, ahead),
                ..stop
            }),
        }
    }

    /// Where a body gets to when it walks from `from` until it is over `to` or is stopped.
    pub fn walk_towards(&self, from: Vec3, to: Vec3) -> Vec3 {
        self.walk(from, to).unwrap_or_else(|blocked| blocked.stop.pos)
    }

    pub(super) fn is_level(&self, a: Vec3, b: Vec3) -> bool {
        (a.z - b.z).abs() <= self.floors.max_step
    }

    fn walk(&self, from: Vec3, to: Vec3) -> Result<Vec3, BlockedStep> {
        let at = |fraction: f64| from.truncate().lerp(to.truncate(), fraction);
        let stride = |pos: Vec3, ahead: Vec2| {
            self.physics
                .walk_step(pos, ahead)
                .map_err(|obstacle| BlockedStep { stop: Blocked { obstacle, pos }, ahead })
        };
        let [start, end] = [from, to].map(|pos| self.floors.cells.to_grid(pos.truncate()));
        let mut cells = GridTraversal::new(start, end).peekable();
        let obstructed = self.near_obstructions(from, to);
        let mut pos = from;
        let mut is_on_line = true;
        while let Some((cell, entered)) = cells.next() {
            let column = self.floors.column(cell);
            if let Some(floor) =
                column.iter().find(|floor| floor.is_open && (floor.z - pos.z).abs() <= self.floors.max_step)
                && !obstructed.iter().any(|fractions| fractions.contains(&entered))
            {
                pos = self.floors.cells.center(cell).extend(floor.z);
                is_on_line = false;
                continue;
            }
            if !is_on_line {
                pos = stride(pos, at(entered))?;
                is_on_line = true;
            }
            let ahead = at(cells.peek().map_or(1.0, |&(_, fraction)| fraction));
            let next = stride(pos, ahead)?;
            // An end may itself be on a ledge, and the body has to get to it or away from it.
            if horizontal_distance(next, from).min(horizontal_distance(next, to)) > self.physics.class.size()
            {
                self.physics
                    .check_margin(next)
                    .map_err(|obstacle| self.blocked_at_ledge(obstacle, next, to))?;
            }
            pos = next;
        }
        Ok(pos)
    }

    /// The parts of a line, as fractions of it, where an obstruction may block an open cell.
    fn near_obstructions(&self, from: Vec3, to: Vec3) -> Vec<Range<f64>> {
        let (from, to) = (from.truncate(), to.truncate());
        let margin = self.physics.hull.half_size.x + 2.0 * self.floors.cells.cell_size;
        let near = self.physics.level.obstructions().near(from, to, margin);
        near.iter().filter_map(|obstruction| obstruction.clip_segment(from, to, margin)).collect()
    }

    /// A line that goes over a ledge is stopped by a drop; only a line along the ledge is stopped by the
    /// margin.
    fn blocked_at_ledge(&self, obstacle: Obstacle, pos: Vec3, to: Vec3) -> BlockedStep {
        let ahead = pos.truncate() + (to - pos).truncate().normalize_or_zero() * self.physics.class.size();
        let obstacle = self.physics.walk_step(pos, ahead).err().unwrap_or(obstacle);
        BlockedStep { stop: Blocked { obstacle, pos }, ahead }
    }
}
