//! Proving stored links again. One that fails is closed, and one that holds is opened.

use rayon::prelude::*;

use super::edit::EditError;
use crate::body::{Leg, Move, Physics, Proof, confirm, prove, prove_straight};
use crate::geometry::Vec3;
use crate::waypoints::{Graph, Link, Origin, Pair, WaypointId};

/// What a new proof may change of a link that still holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Retest {
    /// Nothing, if its own move works. Its cost may have been typed by hand.
    Confirm,
    /// Its move and its cost, since the level, the class or one of its ends has changed.
    Measure,
}

/// A link that the body cannot travel.
#[derive(Clone, Copy)]
pub struct Broken {
    pub pair: Pair,
    pub why: EditError,
}

/// Proves these links, but for the forced ones. Gives those that are now closed.
pub fn prove_again(physics: &Physics, graph: &mut Graph, links: Vec<(Pair, Retest)>) -> Vec<Broken> {
    let outcomes: Vec<_> = links
        .into_par_iter()
        .filter_map(|(pair, retest)| {
            let (link, ends) = graph.placed_link(pair).filter(|(link, _)| link.origin != Origin::Forced)?;
            let retest = if link.origin == Origin::Unproved { Retest::Measure } else { retest };
            Some((pair, retested(physics, pair, link, ends, retest)))
        })
        .collect();
    let mut broken = Vec::new();
    for (pair, (link, failure)) in outcomes {
        graph.update_link(pair, link);
        broken.extend(failure.map(|why| Broken { pair, why }));
    }
    broken
}

/// Proves the links that no `proved` graph has, just so and between the same positions.
pub fn prove_new(physics: &Physics, graph: &mut Graph, proved: &[&Graph]) -> Vec<Broken> {
    let is_known = |pair| proved.iter().any(|other| other.placed_link(pair) == graph.placed_link(pair));
    let new = graph.open_and_closed_links().filter(|&(pair, _)| !is_known(pair));
    let links = new.map(|(pair, _)| (pair, Retest::Measure)).collect();
    prove_again(physics, graph, links)
}

/// Tries every link, closed and forced ones too, and changes nothing. Only a script can try its own kinds.
pub fn broken_links(physics: &Physics, graph: &Graph) -> Vec<Broken> {
    let links: Vec<_> =
        graph.open_and_closed_links().filter(|(_, link)| !matches!(link.by, Move::Custom(_))).collect();
    let failure = |(pair, link): (Pair, Link)| {
        let ends = [graph.pos(pair.0), graph.pos(pair.1)];
        Some(Broken { pair, why: travel(physics, pair, link.by, ends, Retest::Confirm).err()? })
    };
    links.into_par_iter().filter_map(failure).collect()
}

/// The waypoints that are not on a floor.
pub fn adrift(physics: &Physics, graph: &Graph) -> Vec<WaypointId> {
    let physics = &physics.unobstructed();
    let standing =
        |pos: Vec3| physics.berth(pos).is_ok_and(|feet| feet.distance(pos) <= physics.class.size());
    graph.waypoints().filter(|waypoint| !standing(waypoint.pos)).map(|waypoint| waypoint.id).collect()
}

/// The standing spot for a position, rounded as a file holds it.
pub fn site(physics: &Physics, pos: Vec3) -> Result<Vec3, EditError> {
    let feet = physics.unobstructed().berth(pos).map_err(|why| EditError::NoFooting(pos, why))?;
    Ok(physics.class.tidy(feet))
}

/// The link as it is after a new proof, and why that failed if it did.
pub fn retested(
    physics: &Physics,
    pair: Pair,
    link: Link,
    ends: [Vec3; 2],
    retest: Retest,
) -> (Link, Option<EditError>) {
    let plain_walk = Link::walk(&physics.class, ends[0], ends[1], link.origin);
    match (travel(physics, pair, link.by, ends, retest), retest) {
        (Ok(proof), Retest::Confirm) if proof.by == link.by => (Link { is_closed: false, ..link }, None),
        (Ok(proof), _) => {
            let proved = Link::proved(proof, link.origin);
            // The proof ran between the floors under the ends. Any other cost would read as a typed one.
            (if proof.by == Move::Walk { Link { cost: plain_walk.cost, ..proved } } else { proved }, None)
        }
        (Err(why), Retest::Measure) if link.by == Move::Walk => (plain_walk.closed(), Some(why)),
        (Err(why), _) => (link.closed(), Some(why)),
    }
}

/// Takes the body from end to end: by the link's own move, or else by any.
fn travel(
    physics: &Physics,
    pair: Pair,
    by: Move,
    ends: [Vec3; 2],
    retest: Retest,
) -> Result<Proof, EditError> {
    let (from, to) = (site(physics, ends[0])?, site(physics, ends[1])?);
    let Ok(own) = confirm(physics, Leg { from, to, by }) else {
        return prove(physics, from, to).map_err(|stop| EditError::Stopped(pair.0, pair.1, stop));
    };
    // A walk that became a jump while the config was wrong has to become a walk again.
    let plainer = (retest == Retest::Measure && by != Move::Walk).then(|| prove_straight(physics, from, to));
    match plainer {
        Some(Ok(plainer)) if plainer.by.kind() != by.kind() && plainer.seconds <= own.seconds => Ok(plainer),
        _ => Ok(own),
    }
}
