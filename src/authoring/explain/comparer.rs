//! Finding the other ways that an answer is set beside. `costs.rs` and `barriers.rs` say what keeps a route off them.

use crate::bots::Via;
use crate::nav::access::Access;
use crate::nav::costs::CostFilter;
use crate::nav::grid::{PathGoal, PathOptions, ZonedPos};
use crate::waypoints::{End, Route, Router, RouterOptions};
use crate::world::ClassNav;

/// How a route was asked for.
#[derive(Clone, Copy)]
pub struct Comparer<'a> {
    pub class_nav: &'a ClassNav,
    pub access: Access<'a>,
    pub options: &'a RouterOptions,
    pub via: Via,
}

impl<'a> Comparer<'a> {
    pub fn router(&self) -> Router<'a> {
        self.class_nav.router()
    }

    /// The way that the same means would give if all ground were plain.
    pub(super) fn plain_way(&self, ends: [ZonedPos; 2], options: &RouterOptions) -> Option<Route> {
        let (router, positions) = (self.router(), ends.map(|end| end.pos));
        let options = &RouterOptions { costs: CostFilter::default(), ..options.clone() };
        let by_navmesh = || Some(router.mesh_route(self.access, positions, options, false).ok()?.route);
        match self.via {
            Via::Waypoints => router.route_for(self.access, positions.map(End::Position), options).ok(),
            Via::Navmesh => by_navmesh(),
            Via::Grid | Via::Flow => {
                let costs = router.costs(options);
                let on_grid = PathOptions {
                    leaps: options.avoid.allows_leaps(),
                    costs: Some(&costs),
                    ..PathOptions::default()
                };
                let by_fixtures = router.has_ways_off_grid().then(by_navmesh).flatten();
                by_fixtures.and_then(|route| router.for_grid(route, ends[0], &on_grid)).or_else(|| {
                    let path = router.nav.grid_path(ends[0], &PathGoal::At(ends[1]), &on_grid).ok()?.ok()?;
                    Some(Route::from_path(router.class(), &path))
                })
            }
        }
    }

    /// As [`Self::plain_way`], from each point to the next.
    pub(super) fn plain_way_by(&self, points: &[ZonedPos], options: &RouterOptions) -> Option<Route> {
        let mut parts = points.array_windows().map(|&ends| self.plain_way(ends, options));
        let mut way = parts.next()??;
        for part in parts {
            way.extend(part?);
        }
        Some(way)
    }
}
