//! What a bot is doing and why, in words.

use super::{path, route};
use crate::bots::{Bot, Goal, Journey, Status, Via};
use crate::nav::grid::ZonedPos;
use crate::waypoints::{End, Router};

pub fn describe(router: Router, bot: &Bot) -> String {
    let frame = router.physics().level.frame;
    let (status, reason) = bot.status();
    let reason = reason.map(|reason| format!(": {reason}")).unwrap_or_default();
    let place = frame.format_position(bot.body.pos);
    let mut lines = vec![format!("{} is at {place}. Its status is {}{reason}.", bot.name, status.name())];
    if matches!(status, Status::Moving | Status::NoRoute | Status::Stuck)
        && let Some(journey) = bot.journey()
    {
        if let Some(way) = bot.flow_plan().and_then(|plan| plan.path_from(bot.zoned_pos(), router.nav)) {
            let way = path::describe(router.physics(), &way).join("\n");
            lines.push(format!("It follows a flow field. {way}"));
        } else {
            if let Some(blockage) = journey.setbacks.last_blockage {
                let cause = blockage.describe(router.class(), frame);
                lines.push(format!("It has planned again, since {cause}."));
            }
            lines.extend(describe_way(router, journey, bot.zoned_pos()));
        }
    }
    lines.join("\n")
}

/// The plan that a bot follows; or, if it has none, what planning would give now.
fn describe_way(router: Router, journey: &Journey, here: ZonedPos) -> Vec<String> {
    let order = &journey.order;
    if let Some(plan) = journey.plan() {
        let followed = &plan.follower.route;
        let goal = match order.goal {
            Goal::Waypoint(id) => End::Waypoint(id),
            _ => End::Position(followed.end()),
        };
        let lines = match &plan.grid {
            Some((way, _)) => path::describe(router.physics(), way),
            None => route::describe(router, followed, End::Position(followed.start), goal),
        };
        return vec![format!("It is on leg {}. {}", plan.follower.stage + 1, lines.join("\n"))];
    }
    let goal = match order.goal {
        Goal::Position(goal) if order.via.unwrap_or(Via::default_for(router)) != Via::Waypoints => {
            let Ok(grid) = router.nav.grid() else { return Vec::new() };
            return match path::bots_path(grid, here, goal.pos.into()) {
                Ok(way) => path::describe(router.physics(), &way),
                Err(error) => vec![path::describe_failure(router.nav, grid, here, error)],
            };
        }
        Goal::Position(goal) => End::Position(goal.pos),
        Goal::Waypoint(id) => End::Waypoint(id),
        _ => return Vec::new(),
    };
    let from = End::Position(here.pos);
    match router.route(from, goal, &journey.setbacks.options) {
        Ok(found) => route::describe(router, &found, from, goal),
        Err(error) => route::describe_failure(router, &error, from, goal, &journey.setbacks.options.avoid),
    }
}
