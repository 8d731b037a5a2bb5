//! Why there is no route.

use std::collections::BTreeSet;

use crate::authoring::edit::EditError;
use crate::body::prove;
use crate::geometry::amount;
use crate::nav::navcells::Direction;
use crate::waypoints::{Avoid, Cost, End, Navigator, NoRoute, WaypointId};

impl Navigator {
    /// One sentence, without its full stop.
    pub fn describe_no_route(&mut self, why: &NoRoute, avoid: &Avoid) -> String {
        match *why {
            NoRoute::EmptyGraph => "the graph is empty: it has no waypoints".into(),
            NoRoute::Unknown(id) => EditError::Unknown(id).describe(self),
            NoRoute::NoFooting(direction, pos, why) => {
                format!("the {} {}", direction.end_name(), why.of(pos, self.physics()))
            }
            NoRoute::CutOff(direction, pos) => {
                let nearest = self.graph.nearest_first(pos).next().map(|(id, there)| {
                    let why = self
                        .why_not_joined(pos, there, direction)
                        .unwrap_or_else(|| "is to be avoided".into());
                    format!("; waypoint {id} is the nearest, {} away, but {why}", amount(there.distance(pos)))
                });
                let (end, pos) = (direction.end_name(), self.show(pos));
                format!("the {end} {pos} is cut off from every waypoint{}", nearest.unwrap_or_default())
            }
            NoRoute::Gap(ref starts, ref goals) => self.describe_gap(starts, goals, avoid),
        }
    }

    /// What the floor itself has to say, whatever the links do.
    pub(super) fn describe_floor_between(&self, from: End, to: End, why: &NoRoute) -> Option<String> {
        matches!(why, NoRoute::CutOff(..) | NoRoute::Gap(..)).then_some(())?;
        let (start, goal) =
            (self.footing(from, Direction::Leaving).ok()?, self.footing(to, Direction::Arriving).ok()?);
        Some(match self.floor_way(start, goal, None) {
            Some(way) => format!("The floor does lead there, in about {} s.", amount(way.seconds)),
            None => {
                match self.floor_way(start, goal, Some((start, f64::INFINITY))).and_then(|way| way.too_high) {
                    Some(stop) => format!("The floor would lead there, but {}.", self.show_stop(stop)),
                    None => "No way over the floor was found either.".into(),
                }
            }
        })
    }

    /// Names the first closed link of the way that there would otherwise be.
    fn describe_closure(
        &mut self,
        starts: &[WaypointId],
        goals: &[WaypointId],
        avoid: &Avoid,
    ) -> Option<String> {
        let [starts, goals] = [starts, goals].map(free_terminals);
        let chain = self.search.run(&self.graph, &starts, &goals, avoid, Cost::UNLIMITED)?;
        let (from, to) = chain
            .ids
            .windows(2)
            .map(|pair| (pair[0], pair[1]))
            .find(|&link| self.closer_of(link).is_some())?;
        let obstruction = self.physics().level.obstructions().get(self.closer_of((from, to))?)?;
        let place = self.show(obstruction.pos());
        Some(format!(
            "the obstruction at {place} closes the link from waypoint {from} to {to}, and the links give no way round"
        ))
    }

    fn describe_gap(&mut self, starts: &[WaypointId], goals: &[WaypointId], avoid: &Avoid) -> String {
        if let Some(reason) = self.describe_closure(starts, goals, avoid) {
            return reason;
        }
        let [free_starts, free_goals] = [starts, goals].map(free_terminals);
        if !avoid.is_empty()
            && self
                .search
                .run(&self.graph, &free_starts, &free_goals, &Avoid::default(), Cost::UNLIMITED)
                .is_some()
        {
            return "every way there uses something that is to be avoided".into();
        }
        let (reached, leading) =
            (self.spread(starts, Direction::Leaving), self.spread(goals, Direction::Arriving));
        let pairs = leading.iter().filter_map(|&to| {
            let pos = self.graph.pos(to);
            let (from, there) = self.graph.nearest_first(pos).find(|(id, _)| reached.contains(id))?;
            Some((there.distance(pos), from, to))
        });
        let Some((_, from, to)) = pairs.min_by(|a, b| a.0.total_cmp(&b.0)) else {
            return "the ends are not linked".into();
        };
        let (start, end) = (self.graph.pos(from), self.graph.pos(to));
        let cause = match prove(self.physics(), start, end) {
            Err(stop) if self.graph.open_or_closed_link(from, to).is_some_and(|link| link.is_closed) => {
                format!("their link is closed, since {}", self.show_stop(stop))
            }
            Err(stop) => self.show_stop(stop),
            Ok(_) if !self.may_find(from, to) => "they were unlinked by hand".into(),
            Ok(link) => format!("the body can {} it, but they are not linked", link.by.kind()),
        };
        let one_way =
            if self.graph.link(to, from).is_some() { ", which are linked the other way only" } else { "" };
        format!(
            "the links leave a gap between waypoint {from} at {} and waypoint {to} at {}{one_way}: {cause}",
            self.show(start),
            self.show(end)
        )
    }

    /// The waypoints that can be reached from `ids`, or that lead to them.
    fn spread(&self, ids: &[WaypointId], direction: Direction) -> BTreeSet<WaypointId> {
        let (mut found, mut pending): (BTreeSet<_>, _) = (ids.iter().copied().collect(), ids.to_vec());
        while let Some(id) = pending.pop() {
            let links = if direction == Direction::Leaving {
                self.graph.links_from(id)
            } else {
                self.graph.links_to(id)
            };
            pending.extend(links.into_iter().map(|(other, _)| other).filter(|&other| found.insert(other)));
        }
        found
    }
}

fn free_terminals(ids: &[WaypointId]) -> Vec<(WaypointId, Cost)> {
    ids.iter().map(|&id| (id, Cost(0))).collect()
}
