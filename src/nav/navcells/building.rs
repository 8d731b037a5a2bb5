//! The ground under a building's footprint, and whether the building may stand there.

use std::ops::Range;

use glam::IVec2;
use rustc_hash::FxHashSet;

use super::walking::Ground;
use crate::body::{NoFooting, Obstacle, Physics, Stop};
use crate::geometry::{Footprint, SIDES};
use crate::level::{Hull, Obstruction};

impl Ground {
    /// The lowest and highest ground under a footprint that is put down from `height`. The footprint follows
    /// the floor that it lands on, up hill and down, and ignores the floors above and below.
    pub fn seat(&self, footprint: &Footprint, height: f64) -> Range<f64> {
        let physics = self.physics.unobstructed();
        let cells = &self.floors.cells;
        let sides = footprint.sides();
        let columns = cells.covered(&sides, footprint.bounds(0.0), physics.class.size() / 2.0 + cells.side);
        let pos = footprint.centre.extend(height);
        if let Some(surface) = physics.level.surface() {
            let [walking, afloat] = [0.0, 1.0].map(|draught| Hull { draught, ..physics.hull });
            let heights = columns.map(|cell| cells.middle(cell)).flat_map(|point| {
                let ground = surface.height(&walking, point);
                [ground, ground.max(surface.height(&afloat, point))]
            });
            return range_of(heights).unwrap_or(height..height);
        }

        let level = physics.stand(pos).map_or(height, |feet| feet.z);
        let mut unvisited: FxHashSet<_> =
            columns.flat_map(|cell| self.floors.floors_in(cell)).map(|(id, _)| id).collect();
        let mut under: Vec<_> =
            unvisited.extract_if(|&id| (self.floors.floor(id).z - level).abs() <= self.floors.give).collect();
        let mut next = 0;
        while let Some(&id) = under.get(next) {
            under.extend(self.floors.beside(id).filter(|id| unvisited.remove(id)));
            next += 1;
        }
        range_of(under.into_iter().map(|id| self.floors.floor(id).z)).unwrap_or(height..height)
    }

    /// Whether a building overlaps no other, and all of it stands where a body of no width could.
    pub fn may_build(&self, building: &Obstruction) -> Result<(), Stop> {
        let cells = &self.floors.cells;
        let footprint = &building.footprint;
        let physics = &self.physics;
        let [low, high] = footprint.bounds(-physics.hull.skin);
        let overlaps = |other: &Obstruction| {
            other.zone.zip(building.zone).is_none_or(|(a, b)| a == b)
                && other.ground.start < building.ground.end + building.height
                && building.ground.start < other.ground.end + other.height
                && other.footprint.at_least(4.0 * physics.hull.skin).overlaps(footprint, physics.hull.skin)
        };
        if let Some(other) =
            physics.level.obstructions().near(low, high, 0.0).iter().find(|other| overlaps(other))
        {
            return Err(Stop { obstacle: Obstacle::Obstruction, pos: other.pos() });
        }
        let bounds = physics.level.collision.bounds();
        let mut corners = [low, high].map(|corner| corner.extend(bounds.min.z)).into_iter();
        if let Some(corner) = corners.find(|&corner| !bounds.contains(corner)) {
            return Err(Stop { obstacle: Obstacle::Drop(None), pos: corner.with_z(building.ground.start) });
        }

        let probe =
            Physics::new(physics.level.clone(), physics.class.clone().with_width(cells.side), physics.tick);
        let columns = building.cells(cells, cells.side, physics.hull.skin);
        let Some(surface) = physics.level.surface() else {
            return self.check_walkable(&probe.unobstructed(), building, &columns);
        };
        for point in columns.into_iter().map(|cell| cells.middle(cell)) {
            if let Some(barrier) = surface.barrier_under(&probe.hull, point) {
                let pos = point.extend(surface.height(&probe.hull, point));
                return Err(Stop { obstacle: barrier.into(), pos });
            }
        }
        Ok(())
    }

    /// Walks a probe from each of a building's cells to the next.
    fn check_walkable(&self, probe: &Physics, building: &Obstruction, columns: &[IVec2]) -> Result<(), Stop> {
        let cells = &self.floors.cells;
        let first = cells.under(building.footprint.centre);
        let above = cells.middle(first).extend(building.ground.end);
        let feet = probe.stand(above).map_err(|error| {
            let obstacle = match error {
                NoFooting::Unfit(obstacle) => obstacle,
                NoFooting::NoFloor | NoFooting::Outside | NoFooting::OutOfZone => Obstacle::Drop(None),
                NoFooting::InWall | NoFooting::Obstructed => Obstacle::Wall,
            };
            Stop { obstacle, pos: above }
        })?;
        let mut unvisited: FxHashSet<_> = columns.iter().copied().collect();
        let mut pending = vec![(first, feet)];
        while let Some((cell, pos)) = pending.pop() {
            for next in SIDES.iter().filter_map(|side| unvisited.take(&(cell + side))) {
                let ahead = cells.middle(next);
                let stop = |obstacle| Stop { obstacle: probe.examine(obstacle, pos, ahead), pos };
                pending.push((next, probe.stride(pos, ahead).map_err(stop)?));
            }
        }
        Ok(())
    }
}

fn range_of(heights: impl Iterator<Item = f64>) -> Option<Range<f64>> {
    heights.map(|z| z..z).reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
}
