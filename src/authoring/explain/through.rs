//! Why a route does not pass a point. The floor's own way through the point is set beside the
//! graph's: either the body is stopped there, or the graph lacks that way, or it takes longer.

use crate::body::{Leg, Obstacle, Stop};
use crate::geometry::{Vec3, amount, nearest_on_segment, raised};
use crate::nav::navcells::{Direction, Flood, Passage};
use crate::waypoints::{End, Navigator, Route, RouteOptions, Stage};

/// In body widths: how near is passing a point, and how far from it a ledge is still its obstacle.
const PASSING: f64 = 2.5;
const SURROUNDINGS: f64 = 12.0;
/// The graph lacks a way when it takes this many times as long as the floor does.
const LACKING: f64 = 1.3;
/// Times that differ by less than this many seconds read alike.
const SAME_TIME: f64 = 0.005;

/// The best way over the navcells.
pub(super) struct FloorWay {
    pub seconds: f64,
    /// The first ledge on it that the body cannot really climb.
    pub too_high: Option<Stop>,
}

impl Navigator {
    /// Ledges that are too high are climbed all the same within the circle `lenient`.
    pub(super) fn floor_way(&self, from: Vec3, to: Vec3, lenient: Option<(Vec3, f64)>) -> Option<FloorWay> {
        let mut flood = Flood::new(&self.ground, from, Direction::Leaving);
        if let Some((middle, radius)) = lenient {
            flood = flood.lenient_within(middle, radius);
        }
        let trail = flood.reach(to, f64::INFINITY)?;
        let ledge = trail.windows(2).find(|pair| pair[1].1 == Passage::TooHigh);
        let legs = self.ground.legs_along(from, &trail, to);
        Some(FloorWay {
            seconds: legs.into_iter().map(|leg| Stage::unlinked(self.class(), leg).cost.seconds()).sum(),
            too_high: ledge
                .map(|pair| Stop { obstacle: Obstacle::Step(pair[1].0.z - pair[0].0.z), pos: pair[0].0 }),
        })
    }

    pub fn describe_through(
        &mut self,
        [from, to]: [End; 2],
        route: Option<&Route>,
        options: &RouteOptions,
        given: Vec3,
    ) -> Option<String> {
        let (start, goal) =
            (self.footing(from, Direction::Leaving).ok()?, self.footing(to, Direction::Arriving).ok()?);
        let name = self.show(given);
        // A point on stairs is easily given too low.
        let higher = |why| {
            let mut lifts = (1..=4).map(|share| f64::from(share) * self.class().height / 4.0);
            lifts.find_map(|lift| self.physics().stand(raised(given, lift)).ok()).ok_or(why)
        };
        let point = match self.physics().stand(given).or_else(higher) {
            Ok(point) => point,
            Err(why) => return Some(format!("Why not through {name}? It {}.", why.describe(self.physics()))),
        };
        let legs = route.iter().flat_map(|route| &route.stages).map(|stage| stage.leg);
        let passes = |near: &Vec3| {
            near.distance(point) <= PASSING * self.class().size() && self.ground.can_walk(*near, point)
        };
        let beside =
            |leg: Leg| self.ground.walk_towards(leg.from, nearest_on_segment(leg.from, leg.to, point));
        let nearest = legs.flat_map(|leg| [beside(leg), leg.to]).filter(passes);
        if let Some(miss) = nearest.map(|near| near.distance(point)).reduce(f64::min) {
            return Some(format!("The route does pass {name}, within {}.", amount(miss)));
        }
        let answer = match self.floor_seconds([start, point, goal]) {
            Ok(on_foot) => self.compare([from, End::Position(point), to], route, options, on_foot),
            Err(stopped) => match self.way_through([from, End::Position(point), to], options) {
                // Links can jump gaps that the floor alone cannot cross.
                Some((seconds, _)) if stopped.is_none() => against(route, "Going that way takes", seconds),
                _ => stopped.map_or_else(
                    || "The body cannot get there from the start, or on from there to the goal.".into(),
                    |stop| format!("The body is stopped on that way: {}.", self.show_stop(stop)),
                ),
            },
        };
        Some(format!("Why not through {name}? {answer}"))
    }

    /// The time over the floor by way of the middle point, or the ledge that bars that way.
    fn floor_seconds(&self, [start, point, goal]: [Vec3; 3]) -> Result<f64, Option<Stop>> {
        let surroundings = Some((point, SURROUNDINGS * self.class().size()));
        let mut total = 0.0;
        for (from, to) in [(start, point), (point, goal)] {
            let climbing = self.floor_way(from, to, surroundings).ok_or(None)?;
            total += match climbing.too_high {
                None => climbing.seconds,
                // A ledge that is easily walked round is not to blame.
                stop => {
                    self.floor_way(from, to, None)
                        .filter(|way| way.seconds <= LACKING * climbing.seconds + 1.0)
                        .ok_or(stop)?
                        .seconds
                }
            };
        }
        Ok(total)
    }

    /// The time over the graph by way of the middle end, and whether links pass that point
    /// rather than the two routes being all that joins its sides.
    fn way_through(&mut self, [from, point, to]: [End; 3], options: &RouteOptions) -> Option<(f64, bool)> {
        let (there, on) = (self.route(from, point, options).ok()?, self.route(point, to, options).ok()?);
        let pos = on.start;
        let seen = !there.unseen_ends.contains(&pos) && !on.unseen_ends.contains(&pos);
        let linked = match (there.ids.last(), on.ids.first()) {
            (Some(&before), Some(&after)) => {
                let past_point = (self.graph.pos(before).distance(pos) + pos.distance(self.graph.pos(after)))
                    / self.class().speed;
                let links = self.route(End::Waypoint(before), End::Waypoint(after), options);
                links.is_ok_and(|links| links.seconds() <= LACKING * past_point + 0.2)
            }
            _ => false,
        };
        Some((there.seconds() + on.seconds(), seen && linked))
    }

    fn compare(
        &mut self,
        ends: [End; 3],
        route: Option<&Route>,
        options: &RouteOptions,
        on_foot: f64,
    ) -> String {
        let serves = |way: &(f64, bool)| way.1 && way.0 <= LACKING * on_foot + 0.5;
        if let Some((seconds, _)) = self.way_through(ends, options).filter(serves) {
            let quicker = route.is_some_and(|route| seconds < route.seconds() - SAME_TIME);
            let cause =
                if quicker { " But a route turns only at waypoints, and none is just there." } else { "" };
            return against(route, "Going that way takes", seconds) + cause;
        }
        if !options.avoid.is_empty()
            && self.way_through(ends, &RouteOptions::default()).as_ref().is_some_and(serves)
        {
            return "That way uses something that is to be avoided.".into();
        }
        let End::Position(point) = ends[1] else { return String::new() };
        let lack = match self.graph.nearest_first(point).next() {
            Some((id, there)) if there.distance(point) <= PASSING * self.class().size() => {
                format!(
                    "Waypoint {id} is there, but the graph has no waypoints or links that carry that way on."
                )
            }
            Some((id, there)) => {
                format!(
                    "There are no waypoints on that way: the nearest, {id}, is {} away.",
                    amount(there.distance(point))
                )
            }
            None => "There are no waypoints at all.".into(),
        };
        format!("{lack} {}", against(route, "With them it would take about", on_foot))
    }
}

/// Sets a time beside the route's own.
fn against(route: Option<&Route>, lead: &str, seconds: f64) -> String {
    let verdict = route.map(|route| match seconds - route.seconds() {
        extra if extra > SAME_TIME => format!(", which is {} s longer", amount(extra)),
        extra if extra < -SAME_TIME => format!(", which saves {} s", amount(-extra)),
        _ => ", just as the route does".into(),
    });
    format!("{lead} {} s{}.", amount(seconds), verdict.unwrap_or_default())
}
