//! Other ways to a goal, by the penalty method: the ground along each route that is found grows dearer, until another is cheaper.

use std::sync::Arc;

use super::route::{Route, RouterOptions};
use super::router::Router;
use crate::body::Move;
use crate::geometry::{SortByNumber, Vec3};
use crate::level::{CostLayer, Patch, PatchId};
use crate::nav::costs::vertical_reach;

/// A sensible route costs at most this many times as much as the cheapest.
const MAX_STRETCH: f64 = 2.0;
/// Routes differ if this share of the later one runs apart from the earlier, or if a wall is between them where they are far apart.
const MIN_SHARE_APART: f64 = 0.3;
/// Two routes run apart where they are this far from each other: in body widths, or as a share of the cheapest's length if that is more.
const APART_WIDTHS: f64 = 7.0;
const APART_SHARE: f64 = 0.08;
/// In body widths. Half as far will do with no straight walk between them.
const WALLED_OFF_WIDTHS: f64 = 3.5;
/// What each round adds to the ground's cost, beside a route. The discs overlap, so up to four times this on the route itself.
const PENALTY: f64 = 0.15;
/// Samples of a route in the radius of one disc.
const SAMPLES_PER_RADIUS: usize = 4;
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
    let mut last_samples = samples(router, &best, apart / SAMPLES_PER_RADIUS as f64);
    let mut found = vec![(best, last_samples.clone())];
    let mut penalized = options.clone();
    let mut ids = (0..).map(PatchId);
    for _ in 0..ROUNDS_PER_ROUTE * (count - 1) {
        let penalty = Arc::make_mut(penalized.costs.penalty.get_or_insert_with(|| CostLayer::of([]).into()));
        // Every route has to pass the ground at its ends, so no disc covers those, if there is room between.
        let margin = SAMPLES_PER_RADIUS.min((last_samples.len() - 1) / 2);
        let centers =
            last_samples[margin..last_samples.len() - margin].iter().step_by(SAMPLES_PER_RADIUS / 2);
        for (&pos, id) in centers.zip(&mut ids) {
            penalty.add(id, Patch::disc(pos, apart, vertical_reach(physics), PENALTY), 0.0);
        }
        let Some(mut route) = find(&penalized) else { break };
        // A bend that only the penalty caused is no other way. The navmesh does not know a room's zones.
        if options.cut.unwrap_or(costs.avoided.is_none()) && !physics.level.is_room_of_several_zones() {
            route = smoothed_on_its_side(router, route, apart, |part| {
                router.smoothed(part, None, options, &costs)
            });
        }
        let route = route.priced(tiles, &costs);
        last_samples = samples(router, &route, apart / SAMPLES_PER_RADIUS as f64);
        if route.price() <= max_price
            && found.iter().all(|(_, known)| differs(router, &last_samples, known, apart))
        {
            found.push((route, last_samples.clone()));
        }
        if found.len() == count {
            break;
        }
    }
    found.sort_by_number(|it| it.0.price());
    found.into_iter().map(|(route, _)| route).collect()
}

/// Cutting corners may leap to another doorway, and so to another route. If it would, each side of the doorway is smoothed by itself.
fn smoothed_on_its_side(
    router: Router,
    mut route: Route,
    apart: f64,
    smooth: impl Fn(Route) -> Route,
) -> Route {
    let (mesh, spacing) = (&router.nav.mesh, apart / SAMPLES_PER_RADIUS as f64);
    let whole = smooth(route.clone());
    let known = samples(router, &whole, spacing);
    let is_at_wall = |pos: Vec3| {
        mesh.tiles().locate(pos).and_then(|point| mesh.tiles().nearest_wall(point, spacing)).is_some()
    };
    let is_left_out = |&pos: &Vec3| {
        let (distance, is_walled_off) = separation(router, pos, &known);
        distance > apart && is_walled_off && is_at_wall(pos)
    };
    let Some(doorway) = samples(router, &route, spacing).into_iter().find(is_left_out) else { return whole };
    let corners = 1..route.stages.len();
    let Some(split) = corners.min_by_key(|&index| route.stages[index].leg.from.distance(doorway).to_bits())
    else {
        return route;
    };
    let stages = route.stages.split_off(split);
    let rest = Route { stages, ..Route::along(router.class(), route.end(), []) };
    let mut route = smooth(route);
    route.extend(smooth(rest));
    route
}

/// How far a point is from a route's samples, and whether a wall is between.
fn separation(router: Router, pos: Vec3, known: &[Vec3]) -> (f64, bool) {
    let nearest =
        known.iter().copied().min_by_key(|other| other.distance_squared(pos).to_bits()).unwrap_or(pos);
    let distance = nearest.distance(pos);
    (
        distance,
        distance > WALLED_OFF_WIDTHS * router.class().size() && !router.nav.mesh.can_walk(pos, nearest),
    )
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
    let mut count = 0.0;
    for &pos in samples {
        let (distance, is_walled_off) = separation(router, pos, known);
        if distance > apart && is_walled_off {
            return true;
        }
        count += f64::from(distance > apart || is_walled_off);
    }
    count >= MIN_SHARE_APART * samples.len() as f64
}
