//! A journey in words.

use super::Journey;
use crate::bots::order::{Goal, Via};
use crate::bots::plan::Plan;
use crate::nav::grid::Located;
use crate::waypoints::{End, Navigator};

impl Journey {
    pub fn explain(&self, here: Located, navigator: &mut Navigator) -> String {
        let frame = navigator.physics().level.frame;
        let setback = self.last_stop.map(|stop| {
            format!("It has planned again, since {}.\n", stop.describe(navigator.class(), frame))
        });
        let by_grid = self.order.via.unwrap_or(Via::usual(navigator)) != Via::Waypoints;
        if let Some(path) = self.marching.as_ref().and_then(|marching| marching.way_from(here, navigator)) {
            return format!("It follows a flow field. {}", navigator.describe_path(&path).join("\n"));
        }
        let way = match (&self.plan, self.order.goal.clone()) {
            (Some(Plan { course, grid: Some((path, _)), .. }), _) => {
                format!("It is on leg {}. {}", course.stage + 1, navigator.describe_path(path).join("\n"))
            }
            (Some(Plan { course, .. }), goal) => {
                let route = &course.route;
                let goal = if let Goal::Fixed(goal @ End::Waypoint(_)) = goal {
                    goal
                } else {
                    End::Position(route.end())
                };
                format!(
                    "It is on leg {}. {}",
                    course.stage + 1,
                    navigator.describe(route, End::Position(route.start), goal).join("\n")
                )
            }
            (None, Goal::Fixed(End::Position(goal))) if by_grid => {
                navigator.explain_path(here, goal.into(), None).unwrap_or_default()
            }
            (None, Goal::Fixed(goal)) => {
                navigator.explain(End::Position(here.pos), goal, &self.options, None)
            }
            (None, _) => String::new(),
        };
        setback.unwrap_or_default() + &way
    }
}
