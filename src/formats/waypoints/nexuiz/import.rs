//! Making a graph of the game's waypoints.

use rayon::prelude::*;

use super::{BOX_DROP, GameWaypoints, ORIGIN_HEIGHT};
use crate::body::{Class, Move, Physics, prove, prove_through};
use crate::geometry::{Vec3, horizontal_distance, offset_up};
use crate::waypoints::{Graph, Link, LinkOrigin, WaypointId};

/// How far the end of a link may be from the point that it means.
const TOLERANCE: f64 = 1.5;

impl GameWaypoints {
    pub fn has_links(&self) -> bool {
        !self.links.is_empty()
    }

    /// The points that the game makes for itself become waypoints too, where links name them. With
    /// `physics`, links get their kinds, and only those that cannot be proved are forced.
    pub fn graph(&self, class: &Class, physics: Option<&Physics>) -> Graph {
        let triggers: Vec<_> = physics.into_iter().flat_map(Physics::triggers).collect();
        let trigger_at = |point: Vec3| {
            let is_at = |middle: Vec3| {
                horizontal_distance(point, middle) <= TOLERANCE
                    && (point.z - middle.z).abs() <= BOX_DROP + TOLERANCE
            };
            triggers.iter().position(|(bounds, _)| is_at(bounds.center()))
        };
        let (mut graph, mut given) = (Graph::default(), Graph::default());
        let mut id_of = |point: Vec3| {
            let known = given.within(point, TOLERANCE).next().map(|(id, _)| id);
            known.unwrap_or_else(|| {
                let feet = offset_up(point, -ORIGIN_HEIGHT);
                given.add(point, false);
                graph.add(
                    class.round_position(
                        physics.and_then(|physics| physics.snap_to_floor(feet).ok()).unwrap_or(feet),
                    ),
                    false,
                )
            })
        };
        self.points.iter().filter(|&&point| trigger_at(point).is_none()).for_each(|&point| _ = id_of(point));

        let mut wanted: Vec<(WaypointId, WaypointId, Option<Move>)> = Vec::new();
        for &[from, to] in self.links.iter().filter(|[from, _]| trigger_at(*from).is_none()) {
            let Some(trigger) = trigger_at(to) else {
                wanted.push((id_of(from), id_of(to), None));
                continue;
            };
            for [_, exit] in self
                .links
                .iter()
                .filter(|[middle, exit]| trigger_at(*middle) == Some(trigger) && trigger_at(*exit).is_none())
            {
                wanted.push((id_of(from), id_of(*exit), Some(triggers[trigger].1)));
            }
        }
        wanted.retain(|(from, to, _)| from != to);
        let link = |&(from, to, through): &(WaypointId, WaypointId, Option<Move>)| {
            let (from, to) = (graph.pos(from), graph.pos(to));
            let proof = physics.and_then(|physics| match through {
                Some(by) => prove_through(physics, from, to, by, &physics.flight(from, by)?),
                None => prove(physics, from, to).ok(),
            });
            let forced = Link {
                movement: through.unwrap_or(Move::Walk),
                ..Link::walk(
                    class,
                    from,
                    to,
                    if physics.is_some() { LinkOrigin::Forced } else { LinkOrigin::Unproved },
                )
            };
            proof.map_or(forced, |proof| Link::proved(proof, LinkOrigin::Found))
        };
        let links: Vec<_> = wanted.par_iter().map(link).collect();
        for ((from, to, _), link) in wanted.into_iter().zip(links) {
            let rank = |link: &Link| (link.origin == LinkOrigin::Forced, link.cost);
            if graph.link(from, to).is_none_or(|known| rank(&link) < rank(known)) {
                graph.set_link(from, to, Some(link));
            }
        }
        graph.forget_history();
        graph
    }
}
