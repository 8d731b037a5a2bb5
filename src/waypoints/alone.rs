//! Routes by the graph alone, with no level to join their ends or cut their corners by.

use super::graph::{Graph, WaypointId};
use super::link::Cost;
use super::route::{End, Route, Stage};
use super::search::{Avoid, Search};
use crate::body::{Class, Leg, Move};
use crate::geometry::{Frame, Vec3, amount};

impl Graph {
    /// A position is joined to its nearest waypoint. The error is in words.
    pub fn route_alone(&self, class: &Class, ends: [End; 2]) -> Result<Route, String> {
        let [from, to] = ends.map(|end| self.join_alone(end));
        let ((start, first), (goal, last)) = (from?, to?);
        let chain = Search::default().run(
            self,
            &[(first, Cost(0))],
            &[(last, Cost(0))],
            &Avoid::default(),
            Cost::UNLIMITED,
        );
        let ids =
            chain.ok_or_else(|| format!("no chain of links leads from waypoint {first} to {last}"))?.ids;
        let walk = |from: Vec3, to: Vec3| {
            (from != to).then(|| Stage::unlinked(class, Leg { from, to, by: Move::Walk }))
        };
        let links = ids.windows(2).filter_map(|pair| {
            let link = self.link(pair[0], pair[1])?;
            let leg = Leg { from: self.pos(pair[0]), to: self.pos(pair[1]), by: link.by };
            Some(Stage { leg, cost: link.cost, link: Some((pair[0], pair[1])) })
        });
        let stages =
            walk(start, self.pos(first)).into_iter().chain(links).chain(walk(self.pos(last), goal)).collect();
        Ok(Route { start, stages, ids, unseen_ends: Vec::new() })
    }

    pub fn describe_alone(&self, route: &Route) -> Vec<String> {
        let chain: Vec<_> = route.ids.iter().map(WaypointId::to_string).collect();
        let note = format!(
            "With no level, each end joins its nearest waypoint, and no link is proved. The cheapest chain is {}.",
            chain.join(" > ")
        );
        [route.summary(), note].into_iter().chain(self.describe_legs(route, Frame::ZUp)).collect()
    }

    /// Why a route does not pass a third point.
    pub fn describe_through_alone(&self, class: &Class, [from, through, to]: [End; 3]) -> String {
        let seconds = || {
            let (_, id) = self.join_alone(through)?;
            let [there, on, direct] = [[from, End::Waypoint(id)], [End::Waypoint(id), to], [from, to]]
                .map(|ends| self.route_alone(class, ends));
            Ok::<_, String>((id, there?.seconds() + on?.seconds() - direct?.seconds()))
        };
        match seconds() {
            Ok((id, more)) if more < 1e-5 => format!("Going through waypoint {id} takes no longer."),
            Ok((id, more)) => format!("Going through waypoint {id} takes {} s longer.", amount(more)),
            Err(why) => format!("It cannot go that way: {why}."),
        }
    }

    fn join_alone(&self, end: End) -> Result<(Vec3, WaypointId), String> {
        match end {
            End::Waypoint(id) => self
                .get(id)
                .map(|waypoint| (waypoint.pos, id))
                .ok_or_else(|| format!("there is no waypoint {id}")),
            End::Position(pos) => self
                .nearest_first(pos)
                .next()
                .map(|(id, _)| (pos, id))
                .ok_or_else(|| "the graph is empty".into()),
        }
    }
}
