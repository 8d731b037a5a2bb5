//! Routes over the navmesh, and the help that the navmesh gives the grid, which knows no fixtures.

use super::buttons::{Hop, by_way_of_buttons};
use super::connections::by_way_of_connections;
use super::route::{Route, RouterOptions, Stage};
use super::router::Router;
use crate::body::Move;
use crate::geometry::Vec3;
use crate::nav::access::Access;
use crate::nav::grid::{PathGoal, PathOptions, ZonedPos};
use crate::nav::mesh::{MeshError, MeshOptions, MeshPath};

pub struct MeshRoute {
    pub route: Route,
    /// Why the route starts or ends only as near as can be, if it does.
    pub shortfall: Option<MeshError>,
}

impl Router<'_> {
    /// With `nearest`, an end that cannot be reached moves to the nearest point that can.
    pub fn mesh_route(
        self,
        access: Access,
        [from, to]: [Vec3; 2],
        options: &RouterOptions,
        nearest: bool,
    ) -> Result<MeshRoute, MeshError> {
        let mesh = &self.nav.mesh;
        let costs = &self.costs(options);
        let route_of = |path: &MeshPath| Route::from_mesh(self.class(), path).priced(mesh.tiles(), costs);
        let whole = by_way_of_buttons(mesh, access, options, |[start, goal], options| {
            let [from, to] = [start.unwrap_or(from), goal.unwrap_or(to)];
            let on_mesh =
                MeshOptions { kinds: options.link_kinds(), costs: Some(costs), ..MeshOptions::ANY_MOVE };
            let find = |[start, goal]: Hop| {
                Ok(route_of(&mesh.path(start.unwrap_or(from), goal.unwrap_or(to), &on_mesh)?))
            };
            by_way_of_connections(mesh.tiles(), self.connections, [from, to], (&options.avoid, costs), find)
        });
        match whole {
            Err(error) if nearest => {
                let kinds =
                    options.link_kinds().without_fixtures(access.shut(&self.physics().level.fixtures));
                let path = mesh.path(
                    from,
                    to,
                    &MeshOptions { kinds, nearest, costs: Some(costs), ..MeshOptions::ANY_MOVE },
                )?;
                Ok(MeshRoute { route: route_of(&path), shortfall: path.shortfall.map(|_| error) })
            }
            whole => whole.map(|route| MeshRoute { route, shortfall: None }),
        }
    }

    /// Whether the level has ways that the grid lacks.
    pub fn has_ways_off_grid(self) -> bool {
        let physics = self.physics();
        let fixtures = &physics.level.fixtures;
        let has_fixture_links = || {
            (!fixtures.is_empty() || physics.class.can_crouch())
                && !self.nav.mesh.network.fixtures().all.is_empty()
        };
        self.nav.mesh.check_size().is_ok() && (!self.connections.is_empty() || has_fixture_links())
    }

    /// A route of the navmesh's in place of the grid's, if it has a stage that the grid lacks. Where the grid is the truth, the walks
    /// between those stages are the grid's.
    pub fn for_grid(self, route: Route, from: ZonedPos, options: &PathOptions) -> Option<Route> {
        if route.stages.iter().all(|stage| stage.leg.movement.is_on_grid()) {
            return None;
        } else if !self.physics().level.has_one_floor() {
            return Some(route);
        }
        let mut stages = Vec::new();
        for run in route.stages.chunk_by(|a, b| a.leg.movement == Move::Walk && b.leg.movement == Move::Walk)
        {
            if run[0].leg.movement != Move::Walk {
                stages.extend(run);
                continue;
            }
            let start = if stages.is_empty() { from } else { run[0].leg.from.into() };
            let goal = PathGoal::At(run[run.len() - 1].leg.to.into());
            let path =
                self.nav.grid_path(start, &goal, &PathOptions { nearest: false, ..*options }).ok()?.ok()?;
            stages.extend(path.legs().map(|leg| Stage::unlinked(self.class(), leg)));
        }
        Some(Route { stages, ..route })
    }
}
