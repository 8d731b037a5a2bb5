//! Whether a building may stand on a site.

use glam::IVec2;
use rustc_hash::FxHashSet;

use super::walking::Navcells;
use crate::body::{Blocked, Obstacle, Physics, StandError};
use crate::geometry::CARDINALS;
use crate::level::Obstruction;

impl Navcells {
    /// Whether a building overlaps no other, and all of it stands where a body of no width could.
    pub fn may_build(&self, building: &Obstruction) -> Result<(), Blocked> {
        let cells = &self.floors.cells;
        let footprint = &building.footprint;
        let physics = &self.physics;
        let skin = physics.hull.skin;
        let [low, high] = footprint.bounds(-skin);
        let overlaps = |other: &Obstruction| {
            other.zone.zip(building.zone).is_none_or(|(a, b)| a == b)
                && other.ground.start < building.ground.end + building.height
                && building.ground.start < other.ground.end + other.height
                && other.footprint.with_min_thickness(4.0 * skin).overlaps(footprint, skin)
        };
        let near = physics.level.obstructions().near(low, high, 0.0);
        if let Some(other) = near.iter().find(|other| overlaps(other)) {
            return Err(Blocked { obstacle: Obstacle::Obstruction, pos: other.pos() });
        }
        let bounds = physics.level.collision.bounds();
        let mut corners = [low, high].map(|corner| corner.extend(bounds.min.z)).into_iter();
        if let Some(corner) = corners.find(|&corner| !bounds.contains(corner)) {
            let pos = corner.with_z(building.ground.start);
            return Err(Blocked { obstacle: Obstacle::Drop(None), pos });
        }

        let narrow = physics.class.clone().with_width(cells.cell_size);
        let probe = Physics::new(physics.level.clone(), narrow, physics.tick);
        let columns = building.blocked_cells(cells, cells.cell_size, skin);
        let Some(tile_map) = physics.level.tile_map() else {
            return self.check_walkable(&probe.unobstructed(), building, &columns);
        };
        for point in columns.into_iter().map(|cell| cells.center(cell)) {
            if let Some(barrier) = tile_map.blocker_under(&probe.hull, point) {
                let pos = point.extend(tile_map.floor_height(&probe.hull, point));
                return Err(Blocked { obstacle: barrier.into(), pos });
            }
        }
        Ok(())
    }

    /// Walks a probe from each of a building's cells to the next.
    fn check_walkable(
        &self,
        probe: &Physics,
        building: &Obstruction,
        columns: &[IVec2],
    ) -> Result<(), Blocked> {
        let cells = &self.floors.cells;
        let first = cells.cell_at(building.footprint.center);
        let above = cells.center(first).extend(building.ground.end);
        let feet = probe.stand(above).map_err(|error| {
            let obstacle = match error {
                StandError::Unsuitable(obstacle) => obstacle,
                StandError::NoFloor | StandError::Outside | StandError::OutOfZone => Obstacle::Drop(None),
                StandError::InWall | StandError::Obstructed => Obstacle::Wall,
            };
            Blocked { obstacle, pos: above }
        })?;
        let mut unvisited: FxHashSet<_> = columns.iter().copied().collect();
        let mut pending = vec![(first, feet)];
        while let Some((cell, pos)) = pending.pop() {
            for next in CARDINALS.iter().filter_map(|side| unvisited.take(&(cell + side))) {
                let ahead = cells.center(next);
                let blocked =
                    |obstacle| Blocked { obstacle: probe.classify_obstacle(obstacle, pos, ahead), pos };
                pending.push((next, probe.walk_step(pos, ahead).map_err(blocked)?));
            }
        }
        Ok(())
    }
}
