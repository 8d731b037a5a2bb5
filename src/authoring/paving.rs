//! Adding waypoints along a way that the graph lacks: a walk over the navcells, or a crossing.

use super::edit::EditError;
use crate::body::{Leg, Move, confirm, prove, prove_straight};
use crate::geometry::Vec3;
use crate::nav::grid::{Aim, PathOptions};
use crate::nav::navcells::Direction;
use crate::waypoints::{Cost, End, Link, Navigator, Origin, RouteOptions, WaypointId};

/// In body widths: how far off a waypoint may be that serves in place of a new one, and how much
/// longer it may make the way.
const NEARNESS: f64 = 4.0;
const SLACK: f64 = 0.75;

impl Navigator {
    /// Makes sure of a route each way that takes at most `detour` times as long as the shortest walk.
    /// If that is longer than `limit`, gives its length instead; which is endless if there is none.
    pub fn pave(&mut self, ends: [End; 2], detour: f64, limit: f64) -> Result<(), f64> {
        let [Ok(start), Ok(end)] = ends.map(|end| self.footing(end, Direction::Leaving)) else {
            return Err(f64::INFINITY);
        };
        let (class, ids) =
            (self.class().clone(), ends.map(|end| if let End::Waypoint(id) = end { Some(id) } else { None }));
        let allowed = |length: f64| (length + 2.0 * SLACK * class.size()) * detour / class.speed;
        let is_as_good_as_straight = match ids {
            [Some(a), Some(b)] => [(a, b), (b, a)]
                .into_iter()
                .all(|pair| self.leads(pair, Cost::from_seconds(allowed(start.distance(end))))),
            _ => ids == [None; 2] && self.ground.can_walk(start, end),
        };
        if is_as_good_as_straight {
            return Ok(());
        }
        let path = self
            .grid()
            .ok()
            .and_then(|grid| grid.path(start.into(), &Aim::At(end.into()), &PathOptions::default()).ok());
        let path = path.ok_or(f64::INFINITY)?;
        if path.length() > limit {
            return Err(path.length());
        } else if [ends, [ends[1], ends[0]]]
            .into_iter()
            .all(|ends| self.takes_at_most(ends, allowed(path.length())))
        {
            return Ok(());
        }

        let mut corners = Vec::new();
        for leg in path.legs() {
            let parts = (leg.length() / (0.8 * class.sight)).ceil().max(1.0);
            let on_line = |part: u32| {
                self.ground.walk_towards(leg.from, leg.from.lerp(leg.to, f64::from(part) / parts))
            };
            corners.extend((1..parts as u32).map(on_line).chain([leg.to]));
        }
        let (last_known, mut last, mut here) = (self.graph.last_id(), ids[0], start);
        for pair in corners.windows(2) {
            if !self.is_in_reach(here, pair[1])
                && let Some(id) = self.turn_at(here, pair[0], pair[1])
            {
                last.inspect(|&last| self.join(last, id, 2));
                (last, here) = (Some(id), self.graph.pos(id));
            }
        }
        last.zip(ids[1]).inspect(|&(last, id)| self.join(last, id, 2));
        self.link_since(last_known);
        Ok(())
    }

    /// Links two spots that a crossing joins, with waypoints that are near them or else new ones.
    /// False if the body cannot do it.
    pub fn cross(&mut self, from: Vec3, to: Vec3) -> Result<bool, EditError> {
        let (last_known, sites) = (self.graph.last_id(), [self.site(from)?, self.site(to)?]);
        let Ok(proof) = prove(self.physics(), sites[0], sites[1]) else { return Ok(false) };
        let [starts, ends] = sites.map(|site| {
            let near = self.graph.within(site, NEARNESS / 2.0 * self.class().size());
            let known = near.filter(|&(_, pos)| pos == site || self.ground.can_walk(site, pos)).take(1);
            Vec::from_iter(known.map(|(id, pos)| (Some(id), pos)).chain([(None, site)]))
        });
        let mut pairs = starts.iter().flat_map(|&start| ends.iter().map(move |&end| [start, end]));
        let found = pairs.find_map(|pair @ [(_, from), (_, to)]| {
            let is_apart = from != to;
            let again = || {
                if proof.by.is_on_foot() {
                    prove_straight(self.physics(), from, to)
                } else {
                    confirm(self.physics(), Leg { from, to, by: proof.by })
                }
            };
            Some((pair, if [from, to] == sites { proof } else { is_apart.then(again)?.ok()? }))
        });
        let Some((pair, proof)) = found else { return Ok(false) };
        let [a, b] = pair.map(|(id, pos)| id.unwrap_or_else(|| self.graph.add(pos, false)));
        if self.may_find(a, b) && a != b {
            self.graph.set_link(a, b, Some(Link::proved(proof, Origin::Found)));
        }
        self.link_since(last_known);
        Ok(true)
    }

    pub fn link_since(&mut self, last_known: u32) {
        let added = (last_known + 1..=self.graph.last_id()).map(WaypointId);
        self.link_around(&Vec::from_iter(added), &mut |_, _| {});
    }

    fn takes_at_most(&mut self, ends: [End; 2], seconds: f64) -> bool {
        if let [End::Waypoint(from), End::Waypoint(to)] = ends {
            // Cutting corners saves only so much, and does not make up for a lack of links.
            if self.leads((from, to), Cost::from_seconds(seconds)) {
                return true;
            } else if !self.leads((from, to), Cost::from_seconds(1.25 * seconds)) {
                return false;
            }
        }
        let cut = RouteOptions { cut: Some(true), seen_ends_only: true, ..RouteOptions::default() };
        self.route(ends[0], ends[1], &cut).is_ok_and(|route| route.seconds() <= seconds)
    }

    fn is_in_reach(&self, from: Vec3, to: Vec3) -> bool {
        from.distance(to) <= self.class().sight && self.ground.can_walk(from, to)
    }

    /// The waypoint by which the way from `here` to `next` goes round a corner: one that is near it,
    /// or else a new one with some room, or else one on the very spot.
    fn turn_at(&mut self, here: Vec3, corner: Vec3, next: Vec3) -> Option<WaypointId> {
        let size = self.class().size();
        let longest = here.distance(corner) + corner.distance(next) + SLACK * size;
        let serves = |pos: Vec3| self.is_in_reach(here, pos) && self.is_in_reach(pos, next);
        let near = self.graph.within(corner, NEARNESS * size).filter(|&(_, pos)| pos != here);
        let mut near = near.filter(|&(_, pos)| {
            pos.distance(corner) < size / 8.0
                || here.distance(pos) + pos.distance(next) <= longest && serves(pos)
        });
        let known = near.next().map(|(id, _)| id);
        drop(near);
        let roomy = Some(self.physics().eased(corner, self.class().width / 2.0)).filter(|&pos| serves(pos));
        known.or_else(|| self.add(roomy.unwrap_or(corner), false).ok())
    }

    /// Links two waypoints both ways; where the body cannot do that in one go, by halves.
    fn join(&mut self, a: WaypointId, b: WaypointId, halvings: u32) {
        let mut is_whole = true;
        for (from, to) in [(a, b), (b, a)].into_iter().filter(|_| a != b) {
            let (physics, start, end) = (self.physics(), self.graph.pos(from), self.graph.pos(to));
            if self.may_find(from, to) {
                let walk = confirm(physics, Leg { from: start, to: end, by: Move::Walk });
                let proof = walk.or_else(|_| prove_straight(physics, start, end)).ok();
                is_whole &= proof.is_some();
                self.graph.set_link(from, to, proof.map(|proof| Link::proved(proof, Origin::Found)));
            }
        }
        let (start, end, size) = (self.graph.pos(a), self.graph.pos(b), self.class().size());
        if !is_whole && halvings > 0 && start.distance(end) > size {
            let middle =
                self.physics().eased(self.ground.walk_towards(start, start.midpoint(end)), size / 2.0);
            if let Some(id) = self.waypoint_at(middle, size / 4.0).filter(|id| ![a, b].contains(id)) {
                self.join(a, id, halvings - 1);
                self.join(id, b, halvings - 1);
            }
        }
    }
}
