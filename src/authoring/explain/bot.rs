//! What a bot is doing and why, in words.

use super::comparer::Comparer;
use super::{path, route};
use crate::bots::{Bot, Goal, Journey, Status, Via};
use crate::geometry::Vec3;
use crate::nav::access::Access;
use crate::nav::grid::ZonedPos;
use crate::nav::mesh::MeshOptions;
use crate::nav::navcells::RouteEnd;
use crate::waypoints::{End, Route};
use crate::world::ClassNav;

pub fn describe(class_nav: &ClassNav, bot: &Bot) -> String {
    let router = class_nav.router();
    let frame = router.physics().level.frame;
    let status = bot.status();
    let reason = bot.reason().map(|reason| format!(": {}", reason.words(router))).unwrap_or_default();
    let place = frame.format_position(bot.body.pos);
    let mut lines = vec![format!("{} is at {place}. Its status is {}{reason}.", bot.name, status.name())];
    if matches!(status, Status::Moving | Status::NoRoute | Status::Stuck)
        && let Some(journey) = bot.journey()
    {
        let options = &journey.order.routing;
        let comparer = comparer_for(class_nav, bot, journey);
        let compare = |route: &Route, via| Comparer { via, ..comparer }.describe_costs(route);
        if let Some(way) = bot.flow_plan().and_then(|plan| plan.path_from(bot.zoned_pos(), router)) {
            let words = path::describe(router.nav, &way, &router.costs(options)).join("\n");
            lines.push(format!("It follows a flow field. {words}"));
            lines.extend(compare(&Route::from_path(router.class(), &way), Via::Flow));
        } else {
            if let Some(blockage) = journey.setbacks.last_blockage {
                let cause = blockage.describe(router.physics());
                lines.push(format!("It has planned again, since {cause}."));
            }
            lines.extend(describe_way(comparer, journey, bot.zoned_pos()));
            if let Some(plan) = journey.plan().filter(|plan| plan.given_points.is_none()) {
                lines.extend(compare(plan.route(), plan.via));
            }
        }
    }
    lines.join("\n")
}

fn comparer_for<'a>(class_nav: &'a ClassNav, bot: &'a Bot, journey: &'a Journey) -> Comparer<'a> {
    let access = Access { states: &bot.physics.fixture_states, team: bot.acting_team(), pace: 1.0 };
    let via = journey.order.via.unwrap_or(Via::default_for(class_nav.router()));
    Comparer { class_nav, access, options: &journey.order.routing, via }
}

/// What leaves a bot with no route to a position, if a barrier does. This takes searches on a copy of the level.
pub fn describe_barrier(class_nav: &ClassNav, bot: &Bot) -> Option<String> {
    let journey = bot.journey().filter(|_| bot.status() == Status::NoRoute)?;
    let goal = match journey.order.goal {
        Goal::Position(goal) => goal,
        Goal::Waypoint(id) => class_nav.graph.get(id)?.pos.into(),
        Goal::Field(ref goals) => goals.pos().into(),
        Goal::Bot(_) | Goal::Obstruction(_) => return None,
    };
    comparer_for(class_nav, bot, journey).describe_barrier([bot.zoned_pos(), goal], None)
}

/// The plan that a bot follows; or, if it has none, what planning would give now.
fn describe_way(comparer: Comparer, journey: &Journey, here: ZonedPos) -> Vec<String> {
    let (router, via) = (comparer.router(), comparer.via);
    let order = &journey.order;
    let costs = &router.costs(&order.routing);
    if let Some(plan) = journey.plan() {
        let followed = plan.route();
        let goal = match order.goal {
            Goal::Waypoint(id) => End::Waypoint(id),
            _ => End::Position(followed.end()),
        };
        let lines = match &plan.path {
            Some(way) => path::describe(router.nav, way, costs),
            None if plan.via == Via::Navmesh => path::describe_mesh_route(router.nav, followed),
            None => route::describe(router, followed, End::Position(followed.start), goal),
        };
        let note = if plan.given_points.is_some() {
            " It keeps to the route that it was given."
        } else if plan.is_stand_in {
            " The waypoints give no route, so it takes the floor's."
        } else {
            ""
        };
        return vec![format!(
            "It is on leg {}.{note} {}",
            plan.corridor.follower.stage + 1,
            lines.join("\n")
        )];
    }
    let barrier = |goal: Vec3| comparer.describe_barrier([here, goal.into()], None);
    let goal = match order.goal {
        Goal::Position(goal) if via == Via::Navmesh => {
            let kinds = order.routing.link_kinds();
            return match router.nav.mesh.path(
                here.pos,
                goal.pos,
                &MeshOptions { kinds, costs: Some(costs), ..MeshOptions::ANY_MOVE },
            ) {
                Ok(way) => path::describe_mesh_route(router.nav, &Route::from_mesh(router.class(), &way)),
                Err(error) => vec![path::describe_mesh_failure(router.nav, kinds, error, barrier(goal.pos))],
            };
        }
        Goal::Position(goal) if via != Via::Waypoints => {
            return match path::bots_path(router.nav, here, goal.pos.into(), false, Some(costs)) {
                Some(Ok(way)) => path::describe(router.nav, &way, costs),
                Some(Err(error)) => vec![path::describe_failure(router.nav, here, error, barrier(goal.pos))],
                None => Vec::new(),
            };
        }
        Goal::Position(goal) => End::Position(goal.pos),
        Goal::Waypoint(id) => End::Waypoint(id),
        _ => return Vec::new(),
    };
    let from = End::Position(here.pos);
    match router.route(from, goal, &journey.setbacks.options) {
        Ok(found) => route::describe(router, &found, from, goal),
        Err(error) => {
            let barrier = router.end_position(goal, RouteEnd::Goal).ok().and_then(barrier);
            route::describe_failure(router, &error, from, goal, &journey.setbacks.options.avoid, barrier)
        }
    }
}
