//! A door: a straight run that waits for doors to open. A break is the same, through something that has to be broken.

use super::follow::{FollowStatus, LegFollower};
use super::kind::{Flags, Kind, STAND_OFF, Site};
use super::leg::{Leg, Move, Proof};
use super::trial::{self, Trial};
use crate::body::fixture_states::Phase;
use crate::body::obstacle::{Blocked, Obstacle};
use crate::body::physics::{Body, Intent, Physics};
use crate::geometry::{Aabb, Vec2, Vec3, horizontal_distance, offset_up};
use crate::level::{Contents, FixtureId, Mover, MoverKind, Solid};

pub(super) const KIND: Kind = Kind {
    name: "door",
    from_params: |_| Some(Move::Door),
    flags: Flags::STRAIGHT.union(Flags::USES_MOVERS).union(Flags::CROUCHES),
    prove,
    steer,
    hazards: Contents::SWEPT.union(Contents::LIFT),
};

pub(super) const BREAK: Kind = Kind { name: "break", from_params: |_| Some(Move::Break), ..KIND };

/// A breakable of more pieces than this is a mesh of triangles.
const MAX_PANES: usize = 11;

fn doors(physics: &Physics) -> impl Iterator<Item = &Mover> {
    let movers = physics.level.fixtures.movers.iter();
    movers.filter(|mover| matches!(mover.kind, MoverKind::Door | MoverKind::Breakable))
}

/// Legs both ways along both axes: through each door, and over it where it lies when open. Through a hatch, they lead down.
pub(super) fn sites(physics: &Physics) -> Vec<Site> {
    let class = &physics.class;
    let mut sites = Vec::new();
    for door in doors(physics) {
        let movement = if door.kind == MoverKind::Door { Move::Door } else { Move::Break };
        let open =
            door.parts.iter().map(|part| part.bounds(part.motion.pose(1.0))).fold(Aabb::EMPTY, Aabb::union);
        let shut = if door.is_sweep_avoided { door.swept } else { door.bounds };
        let is_hatch = door.bounds.size().z < door.bounds.size().truncate().min_element();
        let under = door.bounds.center().with_z(door.bounds.min.z - class.height);
        let below =
            is_hatch.then(|| physics.stand(under).ok()).flatten().map(|feet| class.round_position(feet));
        let through = [door.bounds.min.z, door.bounds.center().z].map(|z| (door.bounds, shut, z));
        let through_panes = panes(physics, door).into_iter().map(|pane| (pane, pane, pane.min.z));
        for (bounds, clear_of, z) in
            through.into_iter().chain([(open, open, open.max.z)]).chain(through_panes)
        {
            for (axis, aside) in [(Vec3::X, Vec3::Y), (Vec3::Y, Vec3::X)] {
                // One leaf of a double door may be too narrow by itself, so the door's edges are tried too.
                for share in [0.0, -0.5, 0.5] {
                    let middle =
                        offset_up(bounds.center().with_z(z), class.step) + aside * bounds.size() * share;
                    let end = |face: Vec3, outward: Vec3| {
                        let face = middle + axis * (face - middle);
                        let mut spots = [1.0, 2.0, 0.5]
                            .into_iter()
                            .map(|times| face + outward * times * STAND_OFF * class.size());
                        spots
                            .find_map(|spot| physics.snap_to_floor(spot).ok())
                            .map(|feet| class.round_position(feet))
                    };
                    let (Some(a), Some(b)) = (end(clear_of.min, -axis), end(clear_of.max, axis)) else {
                        continue;
                    };
                    let down = below.into_iter().flat_map(|below| [(a, below), (b, below)]);
                    for (from, to) in [(a, b), (b, a)].into_iter().chain(down) {
                        if !sites
                            .iter()
                            .any(|site| matches!(site, Site::Leg(leg) if (leg.from, leg.to) == (from, to)))
                        {
                            sites.push(Site::Leg(Leg { from, to, movement }));
                        }
                    }
                }
            }
        }
    }
    sites
}

/// The upright pieces of a breakable that has several, such as a row of windows or the sides of a cage.
fn panes(physics: &Physics, door: &Mover) -> Vec<Aabb> {
    let solids = &door.parts[0].shape.solids;
    if door.kind != MoverKind::Breakable || !(2..=MAX_PANES).contains(&solids.len()) {
        return Vec::new();
    }
    let class = physics.class.crouched();
    let lets_through =
        |pane: &Aabb| pane.size().z >= class.height && pane.size().truncate().max_element() >= class.width;
    solids.iter().map(Solid::bounds).filter(lets_through).collect()
}

/// A door is tried if one is near the scout's line. So is a platform that crosses it, which is waited for in the same way.
pub(super) fn candidates(physics: &Physics, scout: &Trial) -> Vec<Move> {
    let movers = &physics.level.fixtures.movers;
    let around = Aabb::from_points([scout.leg.from, scout.leg.to]).expanded(2.0 * physics.hull.half_size);
    let may_be_waited_for =
        |mover: &Mover| matches!(mover.kind, MoverKind::Door | MoverKind::Breakable | MoverKind::Platform);
    if !movers.iter().any(|mover| may_be_waited_for(mover) && mover.swept.intersects(around)) {
        return Vec::new();
    }
    let used = physics.fixtures_on(&Leg { movement: Move::Door, ..scout.leg });
    vec![if used.iter().any(|id| movers[id.0].kind == MoverKind::Breakable) {
        Move::Break
    } else {
        Move::Door
    }]
}

/// How fast a body comes to a gap depends on how long it has waited, so a level leg may not count on flying over one.
fn prove(physics: &Physics, leg: Leg, kind: &Kind) -> Result<Proof, Blocked> {
    let proof = trial::prove(physics, leg, kind)?;
    let edge = is_level(physics, &leg)
        .then(|| Trial::run(physics, leg, kind, Body::standing(leg.from)).edge)
        .flatten();
    edge.map_or(Ok(proof), |pos| Err(Blocked { obstacle: Obstacle::Drop(None), pos }))
}

fn is_level(physics: &Physics, leg: &Leg) -> bool {
    leg.to.z >= leg.from.z - physics.class.step
}

/// A body crouches for a door that is under a low ceiling, as a vent's grate is.
fn steer(follower: &mut LegFollower, physics: &Physics, body: &Body) -> FollowStatus {
    let ahead = body.pos.move_towards(follower.leg.to.with_z(body.pos.z), physics.class.size() / 2.0);
    let crouch = [body.pos, ahead].into_iter().any(|pos| physics.must_crouch_at(pos))
        && !follower.fixtures(physics).is_empty();
    match pass(follower, &physics.in_stance_of(&Body { is_crouched: crouch, ..*body }), body) {
        FollowStatus::Going(intent) => FollowStatus::Going(Intent { crouch, ..intent }),
        status => status,
    }
}

fn pass(follower: &mut LegFollower, physics: &Physics, body: &Body) -> FollowStatus {
    let (class, leg) = (&physics.class, follower.leg);
    let doors = follower.fixtures(physics).clone();
    let phase = |id: FixtureId| physics.fixture_states.mover(id).map_or(Phase::Resting, |state| state.phase);
    let unopened = doors.iter().copied().find(|&id| !matches!(phase(id), Phase::Out | Phase::Broken));
    let look_ahead = class.size() + body.velocity.length() / class.acceleration / 2.0;
    let ahead = (leg.to - body.pos).with_z(0.0).clamp_length_max(look_ahead);
    let in_the_way = physics
        .sweep_movers(body.pos, ahead)
        .filter(|(_, contact)| !physics.is_floor(contact))
        .map(|it| it.0);
    let must_halt = match unopened {
        _ if !body.is_grounded => false,
        Some(id) if is_unsafe_ahead(physics, &leg, id, body.pos, ahead) => true,
        // A door that has not begun to open may be waiting for the body to come nearer.
        _ => in_the_way.is_some_and(|id| phase(id) == Phase::Going),
    };
    let uses = unopened
        .filter(|&id| phase(id) != Phase::Going)
        .and_then(|id| physics.control_in_reach(id, body.pos));
    let status = if must_halt {
        FollowStatus::Going(physics.intent_without_jump(body, Vec2::ZERO))
    } else {
        follower.run(physics, body)
    };
    // A game that does not report its doors may open them later than Waypost does.
    let is_held_up = must_halt || matches!(status, FollowStatus::Stuck);
    let cause = in_the_way.or(unopened).or(doors.first().copied());
    match (status, cause) {
        (_, Some(id)) if is_held_up && follower.runs_out_of_patience(physics, id) => FollowStatus::Stuck,
        (FollowStatus::Going(intent), _) => FollowStatus::Going(Intent { uses, ..intent }),
        (FollowStatus::Stuck, Some(_)) => {
            let wanted = ahead.truncate().normalize_or_zero()
                * class.speed.min(horizontal_distance(body.pos, leg.to) / physics.tick);
            FollowStatus::Going(Intent { uses, ..physics.intent_without_jump(body, wanted) })
        }
        (status, _) => status,
    }
}

/// Whether a step towards a door that is not yet open would be into its swing, or onto a bridge that is not there.
fn is_unsafe_ahead(physics: &Physics, leg: &Leg, id: FixtureId, pos: Vec3, ahead: Vec3) -> bool {
    let door = &physics.level.fixtures.movers[id.0];
    let is_in_swing =
        |pos: Vec3| door.swept.expanded(physics.hull.half_size).contains(physics.hull.center(pos));
    // A bridge that is a little higher than the floor would slide into the body's feet.
    let is_sliding_underfoot = door.swept.max.z <= pos.z + physics.class.step
        && physics.fixture_states.mover(id).is_some_and(|state| state.phase == Phase::Going);
    (door.is_sweep_avoided && door.parts[0].motion.is_turning() || is_sliding_underfoot)
        && !is_in_swing(pos)
        && is_in_swing(pos + ahead)
        || is_level(physics, leg)
            && physics.is_on_fixed_floor(pos)
            && !physics.is_on_fixed_floor(physics.sweep(pos, ahead).0)
}
