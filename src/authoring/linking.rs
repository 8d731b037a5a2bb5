//! Finding links. Sight picks the pairs worth trying, shortest first, and a pair is skipped when
//! a route already does nearly as well; the body decides the rest.

use rayon::prelude::*;

use crate::body::{Leg, Move, confirm, prove_straight};
use crate::geometry::{Vec3, across};
use crate::nav::navcells::Ground;
use crate::waypoints::{Avoid, Cost, Link, Navigator, Origin, Pair, Progress, WaypointId};

/// A drop or a jump has to save more than a walk does, since it is dearer to prove and to travel.
const LEAP_DETOUR: f64 = 1.3;
const LEAP_TOLL: Cost = Cost(300_000);
/// A waypoint is tried against at most this many of its nearest neighbours in sight.
const MOST_NEIGHBOURS: usize = 48;

impl Navigator {
    /// Links every waypoint. Gives the number of links made.
    pub fn link_all(&mut self, progress: Progress) -> usize {
        self.link_around(&self.graph.ids(), progress)
    }

    /// Links some waypoints to and from their neighbours. Gives the number of links made.
    pub fn link_around(&mut self, ids: &[WaypointId], progress: Progress) -> usize {
        let mut pairs: Vec<_> = ids.par_iter().flat_map_iter(|&id| self.pairs_in_sight(id)).collect();
        pairs.sort_unstable();
        pairs.dedup();
        let before = self.graph.link_count();
        // Proofs are made a batch at a time and accepted in order, so threads change nothing.
        let batch = (pairs.len() / 64).clamp(1, 256);
        for (done, pairs_now) in pairs.chunks(batch).enumerate() {
            progress(done * batch, pairs.len());
            let wanted: Vec<_> = pairs_now
                .iter()
                .filter_map(|&(walk, pair)| Some((walk, pair, self.worth(pair, walk)?)))
                .collect();
            let find = |&(_, (from, to), leaps): &(Cost, Pair, bool)| {
                find_link(&self.ground, self.graph.pos(from), self.graph.pos(to), leaps)
            };
            let found: Vec<_> = wanted.par_iter().map(find).collect();
            for ((walk, pair, _), link) in wanted.into_iter().zip(found) {
                if let Some(link) = link
                    && self.worth(pair, walk).is_some_and(|leaps| leaps || link.by == Move::Walk)
                    && !self.leads(pair, link.cost)
                {
                    self.graph.set_link(pair.0, pair.1, Some(link));
                }
            }
        }
        self.graph.link_count() - before
    }

    /// The waypoints that a body at `from` would reach much sooner by way of the standing spot
    /// `via`, from which they are in sight and a straight walk away, than by the graph.
    pub fn shortcuts(&mut self, from: WaypointId, via: Vec3) -> Vec<WaypointId> {
        let approach = Cost::of_walk(self.class(), self.graph.pos(from), via);
        let mut near: Vec<_> = self.visible(via, self.class().sight).take(MOST_NEIGHBOURS).collect();
        near.retain(|&(to, there)| {
            let walk = approach + Cost::of_walk(self.class(), via, there);
            self.may_find(from, to)
                && !self.leads((from, to), walk.times(LEAP_DETOUR) + LEAP_TOLL)
                && self.ground.can_walk(via, there)
        });
        near.into_iter().map(|(id, _)| id).collect()
    }

    /// Whether a link may be made without being asked for.
    pub fn may_find(&self, from: WaypointId, to: WaypointId) -> bool {
        self.graph.open_or_closed_link(from, to).is_none()
            && self.graph.get(from).is_some_and(|start| !start.unlinked.contains(&to))
    }

    fn pairs_in_sight(&self, id: WaypointId) -> impl Iterator<Item = (Cost, Pair)> {
        let pos = self.graph.pos(id);
        let others = self.visible(pos, self.class().sight).filter(move |&(other, _)| other != id);
        others.take(MOST_NEIGHBOURS).flat_map(move |(other, there)| {
            let walk = Cost::of_walk(self.class(), pos, there);
            [(walk, (id, other)), (walk, (other, id))]
        })
    }

    /// `None` if no link would be worth having; else whether even a drop or a jump would.
    fn worth(&mut self, pair: Pair, walk: Cost) -> Option<bool> {
        let wanted = self.may_find(pair.0, pair.1) && !self.leads(pair, walk.times(self.tuning.detour));
        wanted.then(|| !self.leads(pair, walk.times(LEAP_DETOUR) + LEAP_TOLL))
    }

    pub fn leads(&mut self, (from, to): Pair, limit: Cost) -> bool {
        self.search.connects(&self.graph, from, to, &Avoid::default(), limit)
    }
}

/// A proof, if cheaper tests leave hope of one.
pub fn find_link(ground: &Ground, from: Vec3, to: Vec3, leaps: bool) -> Option<Link> {
    let (physics, class) = (&ground.physics, &ground.physics.class);
    let found = |proof| Link::proved(proof, Origin::Found);
    if ground.unobstructed().can_walk(from, to) {
        return confirm(physics, Leg { from, to, by: Move::Walk }).ok().map(found);
    }
    if leaps && (physics.is_swimming(from) || physics.is_swimming(to)) {
        return confirm(physics, Leg { from, to, by: Move::Swim }).ok().map(found);
    }
    // A leap has some way to run before it and after it. On the level there may be no leap at
    // all, but a corner that the line grazes and the body slides past.
    let flight = class.flight_time(class.jump, to.z - from.z - class.step)?;
    let in_range = across(from, to) <= class.speed * flight + 6.0 * class.size();
    let level = (from.z - to.z).abs() <= class.step + physics.hull.skin;
    (leaps && (in_range || level) && from.z - to.z <= 2.0 * class.max_drop + class.step)
        .then(|| prove_straight(physics, from, to).ok().map(found))?
}
