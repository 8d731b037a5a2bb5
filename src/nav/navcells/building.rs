//! How a footprint sits on the ground, and whether it may.

use std::ops::Range;

use glam::IVec2;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Ground;
use crate::body::{NoFooting, Obstacle, Physics, Stop};
use crate::geometry::{Footprint, SIDES, Vec3};
use crate::level::{Hull, Obstruction};

impl Ground {
    /// The lowest and highest ground under a footprint that is put down from `height`. It follows
    /// the floor that it lands on, up hill and down, and leaves those above and below alone.
    pub fn seat(&self, footprint: &Footprint, height: f64) -> Range<f64> {
        let (physics, cells) = (self.physics.unobstructed(), &self.floors.cells);
        let sides = footprint.sides();
        let columns = cells.covered(&sides, footprint.bounds(0.0), physics.class.size() / 2.0 + cells.side);
        let pos = footprint.centre.extend(height);
        let span = |heights: &mut dyn Iterator<Item = f64>| {
            let widen = |span: Range<f64>, z: f64| span.start.min(z)..span.end.max(z);
            heights.next().map_or(height..height, |first| heights.fold(first..first, widen))
        };
        if let Some(surface) = physics.level.surface() {
            let [walking, afloat] = [0.0, 1.0].map(|draught| Hull { draught, ..physics.hull });
            return span(&mut columns.map(|cell| cells.middle(cell)).flat_map(|point| {
                let ground = surface.height(&walking, point);
                [ground, ground.max(surface.height(&afloat, point))]
            }));
        }

        let level = physics.stand(pos).map_or(height, |feet| feet.z);
        let mut left: FxHashSet<_> =
            columns.flat_map(|cell| self.floors.spots(cell)).map(|(spot, _)| spot).collect();
        let mut under: Vec<_> =
            left.extract_if(|&spot| (self.floors.floor(spot).z - level).abs() <= self.floors.give).collect();
        let mut next = 0;
        while let Some(&spot) = under.get(next) {
            under.extend(self.floors.beside(spot).filter(|spot| left.remove(spot)));
            next += 1;
        }
        span(&mut under.into_iter().map(|spot| self.floors.floor(spot).z))
    }

    /// Whether a building overlaps no other, and all of it stands where a body of no width could.
    pub fn may_build(&self, building: &Obstruction) -> Result<(), Stop> {
        let (cells, footprint, physics) = (&self.floors.cells, &building.footprint, &self.physics);
        let [low, high] = footprint.bounds(-physics.hull.skin);
        let clashes = |other: &Obstruction| {
            other.zone.zip(building.zone).is_none_or(|(a, b)| a == b)
                && other.ground.start < building.ground.end + building.height
                && building.ground.start < other.ground.end + other.height
                && other.footprint.at_least(4.0 * physics.hull.skin).overlaps(footprint, physics.hull.skin)
        };
        if let Some(other) =
            physics.level.obstructions().near(low, high, 0.0).iter().find(|other| clashes(other))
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
            return self.tread(&probe.unobstructed(), building, &columns);
        };
        columns.into_iter().map(|cell| cells.middle(cell)).try_for_each(|point| {
            let stop = |barrier| Stop {
                obstacle: Obstacle::from(barrier),
                pos: point.extend(surface.height(&probe.hull, point)),
            };
            surface.barrier_under(&probe.hull, point).map(stop).map_or(Ok(()), Err)
        })
    }

    /// Steps from each of a building's cells to the next.
    fn tread(&self, probe: &Physics, building: &Obstruction, columns: &[IVec2]) -> Result<(), Stop> {
        let cells = &self.floors.cells;
        let first = cells.under(building.footprint.centre);
        let above = cells.middle(first).extend(building.ground.end);
        let feet = probe.stand(above).map_err(|why| {
            let obstacle = match why {
                NoFooting::Unfit(obstacle) => obstacle,
                NoFooting::NoFloor | NoFooting::Outside | NoFooting::OutOfZone => Obstacle::Drop(None),
                NoFooting::InWall | NoFooting::Obstructed => Obstacle::Wall,
            };
            Stop { obstacle, pos: above }
        })?;
        let mut left: FxHashMap<_, _> = columns.iter().map(|&cell| (cell, cells.middle(cell))).collect();
        let mut pending: Vec<(IVec2, Vec3)> = vec![(first, feet)];
        while let Some((cell, pos)) = pending.pop() {
            for (next, ahead) in SIDES.iter().filter_map(|side| left.remove_entry(&(cell + side))) {
                let stop = |obstacle| Stop { obstacle: probe.examine(obstacle, pos, ahead), pos };
                pending.push((next, probe.stride(pos, ahead).map_err(stop)?));
            }
        }
        Ok(())
    }
}
