//! Joining two waypoints by way of the floor, where no straight link will do.

use super::edit::{EditError, LinkOptions};
use crate::geometry::Vec3;
use crate::nav::navcells::{Direction, Flood};
use crate::waypoints::{Navigator, WaypointId};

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
        let legs = self.ground.legs_along(start, &trail, end);
        // Waypoints that are nearly right save adding more, but a drop may need its very spot.
        for nearness in [0.5, 0.02].map(|share| share * self.class().size()) {
            let corners = legs.iter().filter_map(|leg| self.waypoint_at(leg.to, nearness));
            let chain: Vec<_> = [from].into_iter().chain(corners).chain([to]).collect();
            let how = LinkOptions { one_way: true, force: false, by_hand: false };
            let hops = chain.windows(2).filter(|pair| pair[0] != pair[1]);
            if hops.filter(|pair| self.link(pair[0], pair[1], how).is_err()).count() == 0 {
                break;
            }
        }
        self.link_since(last_known);
        Ok(Some((last_known + 1..=self.graph.last_id()).map(WaypointId).collect()))
    }

    /// A waypoint within `nearness` of `pos`, added if there is none.
    pub fn waypoint_at(&mut self, pos: Vec3, nearness: f64) -> Option<WaypointId> {
        let pos = self.physics().secured(pos);
        let known = self.graph.within(pos, nearness).find(|&(_, there)| self.ground.can_walk(pos, there));
        known.map(|(id, _)| id).or_else(|| self.add(pos, false).ok())
    }
}
