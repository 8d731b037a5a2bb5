//! Quick questions about the floor, for the world's own class.

use super::world::World;
use crate::app::commands::checks::Point;
use crate::geometry::{Frame, Vec3, is_valid_position};
use crate::nav::mesh::{LinkKinds, NavMesh};

/// Where a straight walk ends.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Walk {
    /// On the floor.
    pub end: Point,
    /// False if a wall or an edge stopped the body, or it ended on another floor than the goal's.
    pub has_arrived: bool,
}

impl World {
    /// The navmesh's floor under a position, or up to a step above it.
    pub fn floor(&self, pos: Point) -> Option<Point> {
        self.ask_navmesh([pos], |mesh, [pos], frame| {
            Some(frame.to_external(mesh.tiles().floor_under(pos)?.pos))
        })
    }

    /// Walks straight over the navmesh, which errs on the safe side. `None` if it has no floor under `from`.
    ///
    /// ```
    /// let world = waypost::World::open("maps/depot.gltf", waypost::Options::default())?;
    /// assert!(world.walk([9.0, 0.0, 23.0], [10.0, 0.0, 23.0]).is_some_and(|walk| walk.has_arrived));
    /// # Ok::<(), waypost::Error>(())
    /// ```
    pub fn walk(&self, from: Point, to: Point) -> Option<Walk> {
        self.ask_navmesh([from, to], |mesh, [from, to], frame| {
            let (end, has_arrived) = mesh.raycast(from, to)?;
            Some(Walk { end: frame.to_external(end), has_arrived })
        })
    }

    /// The nearest point within `range` at which a wall or an edge stops the body's center.
    pub fn nearest_wall(&self, pos: Point, range: f64) -> Option<Point> {
        self.ask_navmesh([pos], |mesh, [pos], frame| {
            Some(frame.to_external(mesh.tiles().nearest_wall(mesh.tiles().floor_under(pos)?, range)?))
        })
    }

    /// Whether the navmesh has a route, without finding it.
    pub fn reaches(&self, from: Point, to: Point) -> bool {
        self.ask_navmesh([from, to], |mesh, [from, to], _| {
            mesh.check_reachable(from, to, LinkKinds::ALL).ok()
        })
        .is_some()
    }

    /// A position that is not finite has no floor.
    #[inline]
    fn ask_navmesh<const N: usize, T>(
        &self,
        points: [Point; N],
        ask: impl FnOnce(&NavMesh, [Vec3; N], Frame) -> Option<T>,
    ) -> Option<T> {
        let world = &self.runtime.session().world;
        let frame = world.level.frame;
        let positions = points.map(|point| frame.to_internal(point));
        positions
            .into_iter()
            .all(is_valid_position)
            .then(|| ask(&world.classes[0].nav.mesh, positions, frame))?
    }
}
