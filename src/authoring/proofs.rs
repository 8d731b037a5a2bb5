//! Proving stored links again. A link that fails is closed, and one that holds is opened.

use rayon::prelude::*;

use crate::body::{Blocked, Leg, Move, Physics, Proof, StandError, prove, prove_leg, prove_straight};
use crate::geometry::Vec3;
use crate::nav::progress::{ProgressCallback, ignore_progress};
use crate::waypoints::{Graph, Link, LinkOrigin, Pair, WaypointId};

const LINKS_PER_REPORT: usize = 256;

/// What a new proof may change of a link that still holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Retest {
    /// Nothing, if the link's own move works. Its cost may have been typed by hand.
    Confirm,
    /// The link's move and cost, since the level, the class or one of its ends has changed.
    Measure,
}

/// Why the body cannot travel a link.
#[derive(Clone, Copy, Debug)]
pub enum LinkError {
    /// The body cannot stand at this end.
    CannotStand(Vec3, StandError),
    Stopped(Blocked),
}

#[derive(Clone, Copy, Debug)]
pub struct BrokenLink {
    pub pair: Pair,
    pub error: LinkError,
}

impl BrokenLink {
    pub fn describe(self, physics: &Physics) -> String {
        let (from, to) = self.pair;
        match self.error {
            LinkError::CannotStand(pos, error) => error.message(pos, physics),
            LinkError::Stopped(blocked) => {
                let cause = blocked.describe(physics);
                format!("from waypoint {from} to {to}, {cause}")
            }
        }
    }
}

/// Proves these links, except the forced ones. Gives those that are now closed.
pub fn prove_again(
    physics: &Physics,
    graph: &mut Graph,
    links: Vec<(Pair, Retest)>,
    progress: ProgressCallback,
) -> Vec<BrokenLink> {
    let mut broken = Vec::new();
    for (index, batch) in links.chunks(LINKS_PER_REPORT).enumerate() {
        if progress(index * LINKS_PER_REPORT, links.len()).is_break() {
            break;
        }
        let prove = |&(pair, retest): &(Pair, Retest)| {
            let (link, ends) =
                graph.link_with_ends(pair).filter(|(link, _)| link.origin != LinkOrigin::Forced)?;
            let retest = if link.origin == LinkOrigin::Unproved { Retest::Measure } else { retest };
            Some((pair, retested(physics, link, ends, retest)))
        };
        for (pair, (link, error)) in batch.par_iter().filter_map(prove).collect::<Vec<_>>() {
            graph.update_link(pair, link);
            broken.extend(error.map(|error| BrokenLink { pair, error }));
        }
    }
    broken
}

/// Proves each link unless one of the `proved` graphs has the same link between the same positions.
pub fn prove_new(physics: &Physics, graph: &mut Graph, proved: &[&Graph]) -> Vec<BrokenLink> {
    let is_known = |pair| proved.iter().any(|other| other.link_with_ends(pair) == graph.link_with_ends(pair));
    let new = graph.open_and_closed_links().filter(|&(pair, _)| !is_known(pair));
    let links = new.map(|(pair, _)| (pair, Retest::Measure)).collect();
    prove_again(physics, graph, links, &mut ignore_progress)
}

/// Tries every link, closed and forced ones too, and changes nothing. A script's own kinds are skipped, since only the script can travel them.
pub fn broken_links(physics: &Physics, graph: &Graph) -> Vec<BrokenLink> {
    let links: Vec<_> =
        graph.open_and_closed_links().filter(|(_, link)| !matches!(link.movement, Move::Custom(_))).collect();
    let try_link = |(pair, link): (Pair, Link)| {
        let ends = [graph.pos(pair.0), graph.pos(pair.1)];
        Some(BrokenLink { pair, error: travel(physics, link.movement, ends, Retest::Confirm).err()? })
    };
    links.into_par_iter().filter_map(try_link).collect()
}

pub fn off_floor_waypoints(physics: &Physics, graph: &Graph) -> Vec<WaypointId> {
    let physics = &physics.unobstructed();
    let is_on_floor =
        |pos: Vec3| physics.snap_to_floor(pos).is_ok_and(|feet| feet.distance(pos) <= physics.class.size());
    graph.waypoints().filter(|waypoint| !is_on_floor(waypoint.pos)).map(|waypoint| waypoint.id).collect()
}

/// Where a waypoint for `pos` goes: on the floor, and rounded as a file holds it.
pub fn waypoint_position(physics: &Physics, pos: Vec3) -> Result<Vec3, StandError> {
    Ok(physics.class.round_position(physics.unobstructed().snap_to_floor(pos)?))
}

/// A link as it is after a new proof, and the error if that failed.
pub fn retested(physics: &Physics, link: Link, ends: [Vec3; 2], retest: Retest) -> (Link, Option<LinkError>) {
    let plain_walk = Link::walk(&physics.class, ends[0], ends[1], link.origin);
    match (travel(physics, link.movement, ends, retest), retest) {
        (Ok(proof), Retest::Confirm) if proof.movement == link.movement => {
            (Link { is_closed: false, ..link }, None)
        }
        // The proof ran between the floors under the ends. Its cost would read as one that was typed by hand.
        (Ok(proof), _) if proof.movement == Move::Walk => {
            (Link { cost: plain_walk.cost, ..Link::proved(proof, link.origin) }, None)
        }
        (Ok(proof), _) => (Link::proved(proof, link.origin), None),
        (Err(error), Retest::Measure) if link.movement == Move::Walk => (plain_walk.closed(), Some(error)),
        (Err(error), _) => (link.closed(), Some(error)),
    }
}

/// Takes the body from end to end: by the link's own move, or else by any.
fn travel(physics: &Physics, movement: Move, ends: [Vec3; 2], retest: Retest) -> Result<Proof, LinkError> {
    let snap = |pos| waypoint_position(physics, pos).map_err(|error| LinkError::CannotStand(pos, error));
    let (from, to) = (snap(ends[0])?, snap(ends[1])?);
    let Ok(own) = prove_leg(physics, Leg { from, to, movement }) else {
        return prove(physics, from, to).map_err(LinkError::Stopped);
    };
    // A walk that became a jump while the config was wrong has to become a walk again.
    if retest == Retest::Measure
        && movement != Move::Walk
        && let Ok(simpler) = prove_straight(physics, from, to)
        && simpler.movement.kind() != movement.kind()
        && simpler.seconds <= own.seconds
    {
        return Ok(simpler);
    }
    Ok(own)
}
