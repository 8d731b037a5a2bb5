//! Other ways to a goal, by the penalty method: the ground along each route that is found grows dearer, until another is cheaper.

use std::sync::Arc;

use super::route::{Route, RouterOptions};
use super::router::Router;
use crate::body::Move;
use crate::geometry::Vec3;
use crate::level::{CostLayer, Patch, PatchId};
use crate::nav::costs::vertical_reach;

/// A sensible route costs at most this many times as much as the cheapest.
const MAX_STRETCH: f64 = 2.0;
/// Routes differ if this share of the later one runs apart from the earlier.
const MIN_SHARE_APART: f64 = 0.3;
/// Two routes run apart where they are this far from each other: in body widths, or as a share of the cheapest's length if that is more.
const APART_WIDTHS: f64 = 7.0;
const APART_SHARE: f64 = 0.08;
/// In body widths. Half as far will do with no straight walk between them.
const WALLED_OFF_WIDTHS: f64 = 3.5;
/// What each round adds to the ground's cost, beside a route. The discs overlap, so about twice this on the route itself.
const PENALTY: f64 = 0.25;
const ROUNDS_PER_ROUTE: usize = 5;

/// Up to `count` routes that differ, the cheapest first. `find` gives the cheapest under some options, as it gave `best`.
pub fn alternatives(
    router: Router,
    options: &RouterOptions,
    best: Route,
    count: usize,
    find: impl Fn(&RouterOptions) -> Option<Route>,
) -> Vec<Route> {
    let (physics, tiles) = (router.physics(), router.nav.mesh.tiles());
    let costs = router.costs(options);
    let apart = (APART_WIDTHS * physics.class.size()).max(APART_SHARE * best.length());
    let max_price = MAX_STRETCH * best.price();
    let mut last_samples = samples(router, &best, apart / 4.0);
    let mut found = vec![(best, last_samples.clone())];
    let mut penalized = options.clone();
    let mut ids = (0..).map(PatchId);
    for _ in 0..ROUNDS_PER_ROUTE * (count - 1) {
        let penalty = Arc::make_mut(penalized.costs.penalty.get_or_insert_with(|| CostLayer::of([]).into()));
        for (&pos, id) in last_samples.iter().step_by(4).zip(&mut ids) {
            penalty.add(id, Patch::disc(pos, apart, vertical_reach(physics), PENALTY), 0.0);
        }
        let Some(mut route) = find(&penalized) else { break };
        // A bend that only the penalty caused is no other way. The navmesh does not know a room's zones.
        if options.cut.unwrap_or(costs.avoided.is_none()) && !physics.level.is_room_of_several_zones() {
            route = router.smoothed(route, None, options, &costs);
        }
        let route = route.priced(tiles, &costs);
        last_samples = samples(router, &route, apart / 4.0);
        if route.price() <= max_price
            && found.iter().all(|(_, known)| differs(router, &last_samples, known, apart))
        {
            found.push((route, last_samples.clone()));
        }
        if found.len() == count {
            break;
        }
    }
    found.sort_by(|a, b| a.0.price().total_cmp(&b.0.price()));
    found.into_iter().map(|(route, _)| route).collect()
}

/// Points along a route, `spacing` apart.
fn samples(router: Router, route: &Route, spacing: f64) -> Vec<Vec3> {
    let mut points = Vec::new();
    let mut ahead = 0.0;
    for leg in route.legs_over_ground(&router.nav.mesh) {
        let end = if let Move::Teleport { aim_point, .. } = leg.movement { aim_point } else { leg.to };
        while ahead < leg.length() {
            points.push(leg.from.move_towards(end, ahead));
            ahead += spacing;
        }
        ahead -= leg.length();
    }
    points.push(route.end());
    points
}

fn differs(router: Router, samples: &[Vec3], known: &[Vec3], apart: f64) -> bool {
    let is_apart = |&&pos: &&Vec3| {
        let Some(&nearest) = known.iter().min_by_key(|other| other.distance_squared(pos).to_bits()) else {
            return true;
        };
        let distance = nearest.distance(pos);
        distance > apart
            || distance > WALLED_OFF_WIDTHS * router.class().size() && !router.nav.mesh.can_walk(pos, nearest)
    };
    samples.iter().filter(is_apart).count() as f64 >= MIN_SHARE_APART * samples.len() as f64
}
