//! Joining two waypoints by way of the floor, where no straight link will do.

use super::{EditError, LinkOptions, Navigator, WaypointId};
use crate::geometry::Vec3;
use crate::grid::{Direction, Flood};

impl Navigator {
    /// Adds waypoints at the corners of the shortest way over the floor, if that is no longer
    /// than `limit`, and links them as far as the body agrees. Gives the new waypoints.
    pub fn bridge(
        &mut self,
        from: WaypointId,
        to: WaypointId,
        limit: f64,
    ) -> Result<Option<Vec<WaypointId>>, EditError> {
        let (start, end) = (self.waypoint(from)?.pos, self.waypoint(to)?.pos);
        let Some(trail) = Flood::new(&self.ground, start, Direction::Leaving).reach(end, limit) else {
            return Ok(None);
        };
        let last_known = self.graph.last_id();
        let mut chain = vec![from];
        for leg in self.ground.legs_along(start, &trail, end) {
            chain.extend(self.waypoint_at(leg.to));
        }
        for pair in chain.windows(2) {
            // A refusal leaves the gap for the links round about to close.
            self.link(pair[0], pair[1], LinkOptions { one_way: true, force: false, by_hand: false }).ok();
        }
        let added: Vec<_> = (last_known + 1..=self.graph.last_id()).map(WaypointId).collect();
        self.link_around(&added, &mut |_, _| {});
        Ok(Some(added))
    }

    /// A waypoint that is all but at `pos`, added if there is none.
    fn waypoint_at(&mut self, pos: Vec3) -> Option<WaypointId> {
        let known = self
            .graph
            .within(pos, self.class().size() / 2.0)
            .find(|&(_, there)| self.ground.can_walk(pos, there));
        known.map(|(id, _)| id).or_else(|| self.add(self.physics().secured(pos), false).ok())
    }
}
