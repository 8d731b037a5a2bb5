//! Doors that are open at rest. Routes are planned with every mover at rest, so while such a door stays shut, an
//! obstruction stands in its place.

use std::sync::Arc;

use super::world::World;
use crate::body::{FixtureStates, Phase};
use crate::geometry::{Aabb, Footprint};
use crate::level::Obstruction;

impl World {
    /// The space that each leaf of those doors takes up. One that will open again by itself is waited for instead.
    pub(super) fn shut_doors_in(&self, states: &FixtureStates) -> Vec<Aabb> {
        let doors = self.level.fixtures.movers.iter().zip(states.movers()).filter(|(mover, state)| {
            mover.rests_open && state.phase == Phase::Out && state.seconds_active(mover).is_infinite()
        });
        let leaves = doors.flat_map(|(mover, _)| &mover.parts);
        // A hatch or a bridge is floor.
        let is_upright = |bounds: &Aabb| bounds.size().z > bounds.size().truncate().min_element();
        leaves.map(|part| part.bounds(part.motion.pose(1.0))).filter(is_upright).collect()
    }

    pub(super) fn obstruct_shut_doors(&mut self) {
        for old in self.level.obstructions().all().into_iter().filter(|it| it.is_door) {
            self.unobstruct(old.id);
        }
        for bounds in self.shut_doors_in(&self.fixture_states) {
            let footprint = Footprint::rectangle(bounds.center().truncate(), bounds.size().truncate(), 0.0);
            let ground = bounds.min.z..bounds.min.z;
            let mut door = Obstruction::new(self.next_obstruction_id(), footprint, ground, bounds.size().z);
            door.is_door = true;
            self.obstruct(Arc::new(door));
        }
    }
}
