//! Routes, and the lack of them, in words.

mod gap;
mod path;
mod through;

use crate::body::{Move, Stop};
use crate::geometry::{Frame, Vec3, amount};
use crate::nav::navcells::Direction;
use crate::waypoints::{End, Graph, Navigator, Route, RouteOptions, WaypointId};

/// How many nearer waypoints that were passed over are accounted for at each end.
const PASSED_OVER: usize = 3;

impl Navigator {
    /// Says which way a route goes and why, or why there is none; and why it misses `through`.
    pub fn explain(&mut self, from: End, to: End, options: &RouteOptions, through: Option<Vec3>) -> String {
        let found = self.route(from, to, options);
        let mut lines = match &found {
            Ok(route) => self.describe(route, from, to),
            Err(why) => {
                let reason = format!("No route: {}.", self.describe_no_route(why, &options.avoid));
                [reason].into_iter().chain(self.describe_floor_between(from, to, why)).collect()
            }
        };
        if let Some(point) = through {
            lines.extend(self.describe_through([from, to], found.as_ref().ok(), options, point));
        }
        lines.join("\n")
    }

    /// A route's cost, its ends and its legs, a line at a time.
    pub fn describe(&self, route: &Route, from: End, to: End) -> Vec<String> {
        let legs = route.stages.len();
        let mut lines = vec![route.summary()];
        // A bot finishes a leap even if the graph changes under it.
        if route.ids.iter().any(|&id| self.graph.get(id).is_none()) {
            return lines;
        }
        if let (Some(&first), Some(&last)) = (route.ids.first(), route.ids.last()) {
            lines.extend(self.describe_end(from, Direction::Leaving, first, route));
            lines.extend(self.describe_end(to, Direction::Arriving, last, route));
            let chain: Vec<_> = route.ids.iter().map(WaypointId::to_string).collect();
            lines.push(format!("The cheapest chain of links is {}.", chain.join(" > ")));
        }
        let points = route.points();
        let cut: Vec<_> = route
            .ids
            .iter()
            .filter(|&&id| !points.contains(&self.graph.pos(id)))
            .map(|id| id.to_string())
            .collect();
        if legs == 1 && route.stages[0].link.is_none() && route.stages[0].leg.by == Move::Walk {
            lines.push("The goal is a straight walk from the start, so no waypoint is needed.".into());
        } else if !cut.is_empty() {
            lines.push(format!("The body can cut the corner at {}.", cut.join(", ")));
        }
        lines.extend(self.graph.describe_legs(route, self.physics().level.frame));
        lines
    }

    fn describe_end(&self, end: End, direction: Direction, chosen: WaypointId, route: &Route) -> Vec<String> {
        let (End::Position(given), Ok(pos)) = (end, self.footing(end, direction)) else { return Vec::new() };
        let away = |there: Vec3| amount(there.distance(pos));
        let choice = format!(
            "The {} {} joins the graph at waypoint {chosen}, {} away",
            direction.end_name(),
            self.show(given),
            away(self.graph.pos(chosen))
        );
        let nearer: Vec<_> =
            self.graph.nearest_first(pos).take_while(|&(id, _)| id != chosen).take(PASSED_OVER).collect();
        let mut lines = vec![if route.unseen_ends.contains(&pos) {
            format!(
                "{choice}. No waypoint is in sight and a straight walk away, so the way to it was found over the floor."
            )
        } else if nearer.is_empty() {
            format!("{choice}: the nearest, in sight and a straight walk away.")
        } else {
            format!("{choice}: in sight and a straight walk away.")
        }];
        lines.extend(nearer.into_iter().map(|(id, there)| {
            let why =
                self.why_not_joined(pos, there, direction).unwrap_or_else(|| "gives no cheaper route".into());
            format!("  Waypoint {id} is nearer, {} away, but {why}.", away(there))
        }));
        lines
    }

    fn why_not_joined(&self, pos: Vec3, waypoint: Vec3, direction: Direction) -> Option<String> {
        let (from, to) = if direction == Direction::Leaving { (pos, waypoint) } else { (waypoint, pos) };
        let stopped = self.ground.walk_line(from, to).err().map(|stop| self.show_stop(stop));
        match (self.physics().sees(pos, waypoint), stopped) {
            (true, stopped) => stopped,
            (false, None) => Some("is out of sight".into()),
            (false, Some(stopped)) => Some(format!("is out of sight, and {stopped}")),
        }
    }

    fn show(&self, pos: Vec3) -> String {
        self.physics().level.frame.show(pos)
    }

    fn show_stop(&self, stop: Stop) -> String {
        stop.describe(self.class(), self.physics().level.frame)
    }
}

impl Graph {
    pub fn describe_legs(&self, route: &Route, frame: Frame) -> impl Iterator<Item = String> {
        route.stages.iter().enumerate().map(move |(index, stage)| {
            let waypoint = route.ids.iter().find(|&&id| self.pos(id) == stage.leg.to);
            let name = waypoint.map(|id| format!("waypoint {id} at ")).unwrap_or_default();
            let (kind, end) = (stage.leg.by.kind(), frame.show(stage.leg.to));
            format!("  {}. {kind} to {name}{end}, {} s", index + 1, amount(stage.cost.seconds()))
        })
    }
}

impl Route {
    pub fn summary(&self) -> String {
        let (length, seconds, legs) = (amount(self.length()), amount(self.seconds()), self.stages.len());
        format!(
            "The route is {length} long and costs {seconds} s, in {legs} leg{}.",
            if legs == 1 { "" } else { "s" }
        )
    }
}
