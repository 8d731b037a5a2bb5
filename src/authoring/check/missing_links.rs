//! The drops, jumps and fixtures that the floor has and the graph lacks.

use rayon::prelude::*;

use super::problem::{Problem, ProblemKind};
use crate::authoring::survey::Survey;
use crate::body::Move;
use crate::geometry::{SortByNumber, horizontal_distance, round_for_display};
use crate::nav::mesh::{Crossing, Link, LinkKinds};
use crate::waypoints::{End, RouteError, Router, RouterOptions};

/// A link is missing if the route takes this many times as long, and so many seconds more. The generator adds
/// links for less than this, so its graphs pass.
const MAX_STRETCH: f64 = 2.5;
const MAX_EXTRA_SECONDS: f64 = 4.0;
/// In body widths. Missing links that start and end this near each other are one problem.
const GROUP_RADIUS: f64 = 12.0;

pub fn find(router: Router, survey: &Survey) -> Vec<Problem> {
    let physics = router.physics();
    let options =
        RouterOptions { seen_ends_only: true, skip_needless_chain: true, ..RouterOptions::default() };
    let if_missing = |link: &Link| {
        let route_seconds = match router.route(End::Position(link.from), End::Position(link.to), &options) {
            Ok(route) => route.seconds(),
            Err(RouteError::Gap { .. }) => f64::INFINITY,
            // Floor that has no waypoints is reported as that.
            Err(_) => return None,
        };
        let saves_much = |seconds: f64| route_seconds > MAX_STRETCH * seconds + MAX_EXTRA_SECONDS;
        // A proof is dear, so the least time that the link could take is tried first.
        let may_save_much =
            saves_much(horizontal_distance(link.from, link.to).min(link.min_cost) / physics.class.speed);
        let crossing = may_save_much.then(|| router.nav.mesh.network.usable(link, LinkKinds::ALL))??;
        (crossing.leg.movement != Move::Walk && saves_much(crossing.seconds))
            .then_some((crossing, route_seconds))
    };
    let mut missing: Vec<_> = survey.links().into_par_iter().filter_map(if_missing).collect();
    missing.sort_by_number(|it| -it.1);

    let radius = GROUP_RADIUS * physics.class.size();
    let mut reported: Vec<Crossing> = Vec::new();
    let mut problems = Vec::new();
    for (crossing @ Crossing { leg, seconds }, route_seconds) in missing {
        if reported
            .iter()
            .any(|it| it.leg.from.distance(leg.from) <= radius && it.leg.to.distance(leg.to) <= radius)
        {
            continue;
        }
        reported.push(crossing);
        let [from, to] = [leg.from, leg.to].map(|pos| physics.level.frame.format_position(pos));
        let by_graph = if route_seconds.is_finite() {
            format!("the route by the waypoints takes {} s", round_for_display(route_seconds))
        } else {
            "the waypoints give no route".into()
        };
        let kind = leg.movement.kind();
        let message =
            format!("a {kind} from {from} to {to} takes {} s, but {by_graph}", round_for_display(seconds));
        problems.push(Problem { kind: ProblemKind::MissingLink, message, pos: leg.from });
    }
    problems
}
