//! Finding links. Pairs of waypoints in sight are tried, shortest first. A pair is skipped if a
//! route already does nearly as well; otherwise a proof decides.

use rayon::prelude::*;

use crate::body::{Leg, Move, prove_leg, prove_straight};
use crate::geometry::{Vec3, horizontal_distance};
use crate::nav::Nav;
use crate::nav::progress::{ProgressCallback, ignore_progress};
use crate::waypoints::{Cost, Link, LinkOrigin, Pair, RouteFilter, Router, WaypointId};
use crate::world::ClassNav;

/// A drop or a jump has to save more than a walk does, since it costs more to prove and to travel.
const JUMP_DETOUR: f64 = 1.3;
const JUMP_PENALTY: Cost = Cost(300_000);
/// In body widths: how far a jump may run, before its flight and after it.
const JUMP_RUN: f64 = 6.0;
/// A waypoint is tried against at most this many of its nearest neighbours in sight.
const MAX_NEIGHBORS: usize = 48;

/// The kinds of link that would be worth having between a pair.
#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    Walk,
    AnyMove,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct CandidatePair {
    /// The cost of a straight walk, by which candidates are sorted.
    walk: Cost,
    pair: Pair,
}

/// Links some waypoints to and from their neighbours. Gives the number of links made.
pub fn link_around(class_nav: &mut ClassNav, ids: &[WaypointId], progress: ProgressCallback) -> usize {
    let router = class_nav.router();
    let mut candidates: Vec<_> = ids.par_iter().flat_map_iter(|&id| candidates_at(router, id)).collect();
    candidates.sort_unstable();
    candidates.dedup();
    let count_before = class_nav.graph.link_count();
    // Proofs are made a batch at a time and accepted in order, so the number of threads changes nothing.
    let batch_size = (candidates.len() / 64).clamp(2, 256);
    for (index, batch) in candidates.chunks(batch_size).enumerate() {
        if progress(index * batch_size, candidates.len()).is_break() {
            break;
        }
        for (candidate, link) in prove_batch(class_nav.router(), batch) {
            // Links accepted earlier in the batch may have made this one needless.
            let router = class_nav.router();
            if wanted(router, candidate)
                .is_some_and(|wanted| wanted == Wanted::AnyMove || link.movement == Move::Walk)
                && !router.connects(candidate.pair, &RouteFilter::default(), link.cost)
            {
                class_nav.graph.set_link(candidate.pair.0, candidate.pair.1, Some(link));
            }
        }
    }
    class_nav.graph.link_count() - count_before
}

/// Links the waypoints that have been added since the one numbered `last_id`.
pub fn link_added_since(class_nav: &mut ClassNav, last_id: u32) {
    let added: Vec<_> = (last_id + 1..=class_nav.graph.last_id()).map(WaypointId).collect();
    link_around(class_nav, &added, &mut ignore_progress);
}

/// The waypoints, a straight walk from `via`, that a body at `from` would reach much sooner by way of `via` than by the graph.
pub fn shortcuts(router: Router, from: WaypointId, via: Vec3) -> Vec<WaypointId> {
    let class = router.class();
    let approach = Cost::for_walk(class, router.graph.pos(from), via);
    let is_shortcut = |&(to, pos): &(WaypointId, Vec3)| {
        let walk = approach + Cost::for_walk(class, via, pos);
        router.graph.may_auto_link(from, to)
            && !router.connects((from, to), &RouteFilter::default(), walk.times(JUMP_DETOUR) + JUMP_PENALTY)
            && router.nav.mesh.can_walk(via, pos)
    };
    router.visible(via, class.sight).take(MAX_NEIGHBORS).filter(is_shortcut).map(|(id, _)| id).collect()
}

/// A proved link. Cheaper tests come first, to rule out the hopeless ones.
pub fn find_link(nav: &Nav, from: Vec3, to: Vec3, wanted: Wanted) -> Option<Link> {
    let physics = nav.physics();
    let class = &physics.class;
    // A link outlasts any obstruction, but the mesh has them cut out of it.
    let is_obstructed =
        || !physics.level.obstructions().near(from.truncate(), to.truncate(), class.size()).is_empty();
    let proof = if nav.mesh.can_walk(from, to)
        || (is_obstructed() && nav.navcells.unobstructed().can_walk(from, to))
    {
        prove_leg(physics, Leg { from, to, movement: Move::Walk })
    } else if wanted == Wanted::Walk {
        return None;
    } else if physics.is_swimming(from) || physics.is_swimming(to) {
        prove_leg(physics, Leg { from, to, movement: Move::Swim })
    } else {
        // Between equal heights there may be no jump at all, but a corner that the body slides past.
        let flight = class.flight_time(class.jump, to.z - from.z - class.step)?;
        let is_in_range = horizontal_distance(from, to) <= class.speed * flight + JUMP_RUN * class.size();
        let is_level = (from.z - to.z).abs() <= class.step + physics.hull.skin;
        if !(is_in_range || is_level) || from.z - to.z > 2.0 * class.max_drop + class.step {
            return None;
        }
        prove_straight(physics, from, to)
    };
    Some(Link::proved(proof.ok()?, LinkOrigin::Found))
}

fn candidates_at(router: Router<'_>, id: WaypointId) -> impl Iterator<Item = CandidatePair> {
    let pos = router.graph.pos(id);
    let others = router.visible(pos, router.class().sight).filter(move |&(other, _)| other != id);
    others.take(MAX_NEIGHBORS).flat_map(move |(other, other_pos)| {
        let walk = Cost::for_walk(router.class(), pos, other_pos);
        [CandidatePair { walk, pair: (id, other) }, CandidatePair { walk, pair: (other, id) }]
    })
}

fn prove_batch(router: Router, batch: &[CandidatePair]) -> Vec<(CandidatePair, Link)> {
    let worthwhile: Vec<_> =
        batch.iter().filter_map(|&candidate| Some((candidate, wanted(router, candidate)?))).collect();
    let prove = |(candidate, wanted): (CandidatePair, Wanted)| {
        let (from, to) = candidate.pair;
        let link = find_link(router.nav, router.graph.pos(from), router.graph.pos(to), wanted)?;
        Some((candidate, link))
    };
    worthwhile.into_par_iter().filter_map(prove).collect()
}

fn wanted(router: Router, CandidatePair { walk, pair }: CandidatePair) -> Option<Wanted> {
    let has_route = |limit| router.connects(pair, &RouteFilter::default(), limit);
    if !router.graph.may_auto_link(pair.0, pair.1) || has_route(walk.times(router.settings.detour)) {
        None
    } else if has_route(walk.times(JUMP_DETOUR) + JUMP_PENALTY) {
        Some(Wanted::Walk)
    } else {
        Some(Wanted::AnyMove)
    }
}
