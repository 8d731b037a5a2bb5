//! Walking up to a thing: to its true edge, not to the steps of the cells round it.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use super::ends::Footing;
use super::long::Goals;
use super::square::Square;
use super::zones::Layer;
use super::{Located, NoPath, Path, Pathfinder};
use crate::body::Move;
use crate::geometry::{Footprint, Vec2, Vec3};
use crate::level::Obstruction;

/// In cells: how far a path's last step may take it from the middle of its last cell.
const LAST_STEP: f64 = 2.5;

/// A target, and the distances from its edge at which a body's middle is to stop.
#[derive(Clone, Debug)]
pub struct Approach {
    footprint: Footprint,
    ground: Range<f64>,
    /// Whether the body has to keep its own width from it.
    solid: bool,
    /// The zone of a room from which it has to be approached.
    zone: Option<u32>,
    range: Range<f64>,
}

impl Hash for Approach {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let spans = [self.ground.start, self.ground.end, self.range.start, self.range.end];
        (self.footprint.numbers().map(f64::to_bits), spans.map(f64::to_bits), self.solid, self.zone)
            .hash(state);
    }
}

impl Approach {
    /// The range that is meant where either end may be left open.
    pub fn range(beyond: Option<f64>, within: Option<f64>) -> Range<f64> {
        beyond.unwrap_or(0.0)..within.unwrap_or(if beyond.is_some() { f64::INFINITY } else { 0.0 })
    }

    pub fn to(target: &Obstruction, range: Range<f64>) -> Self {
        Self {
            footprint: target.footprint,
            ground: target.ground.clone(),
            solid: true,
            zone: target.zone,
            range,
        }
    }

    pub fn to_point(Located { pos, zone }: Located, range: Range<f64>) -> Self {
        Self {
            footprint: Footprint::circle(pos.truncate(), 0.0),
            ground: pos.z..pos.z,
            solid: false,
            zone,
            range,
        }
    }

    pub fn pos(&self) -> Vec3 {
        self.footprint.centre.extend(self.ground.start)
    }
}

impl Pathfinder {
    /// Whether a body that stands here has no need to move.
    pub(super) fn is_in_range(&self, approach: &Approach, body: Located) -> bool {
        let pos = body.pos;
        let (distance, outward) = approach.footprint.edge_from(pos.truncate());
        let band = self.band(approach, outward);
        let slack = self.ground.physics.hull.skin;
        (approach.range.start - slack..=band.end + slack).contains(&distance)
            && self.faces(approach, pos)
            && self.keeps_to_zone(approach, body, pos)
    }

    /// The cells from which one last step ends in range. Any way into the range crosses one of them.
    pub(super) fn goals_round(&self, approach: &Approach, squares: &[Square]) -> Result<Goals, NoPath> {
        let (cells, size) = (&self.zones.cells, self.ground.physics.class.size());
        let last_step = LAST_STEP * cells.side;
        let farthest = if approach.range.end.is_finite() { approach.range.end } else { approach.range.start };
        let [low, high] = approach.footprint.bounds(farthest.max(size) + last_step);
        let on_an_edge = cells.touching(low, high).filter(|&at| {
            let (distance, outward) = approach.footprint.edge_from(cells.middle(at));
            let band = self.band(approach, outward);
            (distance - band.start).abs().min((distance - band.end).abs()) <= last_step
        });
        let free =
            on_an_edge.flat_map(|at| self.zones.column(at)).filter(|&cell| self.zones.has(Layer::Free, cell));
        let goals: Goals = free
            .filter_map(|cell| {
                let from = self.middle(cell);
                let pos =
                    self.physics_in(from.zone).stride(from.pos, self.stand_off(approach, from.pos)).ok()?;
                let footing = Footing { end: Located { pos, ..from }, station: cell.into() };
                let is_taken = |square: &Square| square.crosses(from, footing.end, &self.ground.physics);
                (self.faces(approach, pos)
                    && self.keeps_to_zone(approach, from, pos)
                    && !squares.iter().any(is_taken))
                .then_some((cell, footing))
            })
            .collect();
        if goals.is_empty() { Err(NoPath::NoneInRange(approach.pos())) } else { Ok(goals) }
    }

    /// Goes straight at the target from the first corner of the last walk from which that can be done.
    pub(super) fn finish_approach(&self, path: &mut Path, approach: &Approach) {
        let last_walk = path.moves.iter().rposition(|&by| by != Move::Walk).map_or(0, |leap| leap + 1);
        for corner in last_walk..path.points.len() - 1 {
            let from = path.points[corner];
            let point = self.stand_off(approach, from.pos);
            let pos = self.ground.walk_towards(from.pos, point.extend(from.pos.z));
            let near = pos.truncate().distance(point) <= self.zones.cells.side;
            let stands = || self.ground.physics.stride(pos, point).ok();
            if let Some(pos) = near.then(stands).flatten().filter(|&pos| {
                self.faces(approach, pos)
                    && self.keeps_to_zone(approach, from, pos)
                    && self.reaches(from, pos)
            }) {
                path.points.splice(
                    corner + 1..,
                    [Located { pos, zone: self.zone_after(from, pos).or(path.end().zone) }],
                );
                return path.moves.truncate(corner + 1);
            }
        }
    }

    /// In a room, whether a straight move stays on the floor and ends in the target's zone.
    fn keeps_to_zone(&self, approach: &Approach, from: Located, to: Vec3) -> bool {
        let is_meant = |zone: u32| {
            let own = |meant| self.zones.in_zone(meant, self.zones.cells.under(to.truncate()));
            approach.zone.is_none_or(|meant| own(meant).is_some_and(|cell| cell.zone == zone))
        };
        self.ground.physics.level.room.is_none() || self.zone_after(from, to).is_some_and(is_meant)
    }

    /// The range, moved out to where the body would touch the target if that is further.
    fn band(&self, approach: &Approach, outward: Vec2) -> Range<f64> {
        let hull = &self.ground.physics.hull;
        let touching = hull.half.x * outward.abs().element_sum() + approach.footprint.excess() + hull.skin;
        let near = approach.range.start.max(if approach.solid { touching } else { 0.0 });
        near..approach.range.end.max(near)
    }

    /// The nearest point to `from` that is in range.
    fn stand_off(&self, approach: &Approach, from: Vec3) -> Vec2 {
        let (distance, outward) = approach.footprint.edge_from(from.truncate());
        let band = self.band(approach, outward);
        // A body stops within a skin of where it aims.
        let inset = ((band.end - band.start) / 2.0).min(2.0 * self.ground.physics.hull.skin);
        from.truncate() + outward * (distance.max(band.start + inset).min(band.end - inset) - distance)
    }

    /// Whether the target's nearest edge is in sight, and not out of range above or below.
    fn faces(&self, approach: &Approach, pos: Vec3) -> bool {
        let physics = &self.ground.physics;
        let (distance, outward) = approach.footprint.edge_from(pos.truncate());
        let short_of_edge = (distance - approach.footprint.excess() - physics.hull.skin).max(0.0);
        let edge = (pos.truncate() - outward * short_of_edge)
            .extend(pos.z.clamp(approach.ground.start, approach.ground.end));
        (edge.z - pos.z).abs() <= self.ground.floors.give.max(approach.range.end) && physics.sees(pos, edge)
    }
}
