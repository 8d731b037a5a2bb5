//! A door: a straight run that waits for a door to open.

use super::follow::{FollowStatus, LegFollower, MAX_WAIT};
use super::kind::{Flags, Kind, STAND_OFF, Site};
use super::leg::{Leg, Move};
use super::trial::{self, Trial};
use crate::body::physics::{Body, Physics};
use crate::geometry::{Aabb, Vec2, Vec3, offset_up};
use crate::level::{Contents, MoverKind};

pub(super) const KIND: Kind = Kind {
    name: "door",
    from_params: |_| Some(Move::Door),
    flags: Flags::STRAIGHT.union(Flags::USES_MOVERS),
    prove: trial::prove,
    steer,
    hazards: Contents::empty(),
};

/// The bounds of each door, when shut.
fn doors(physics: &Physics) -> impl Iterator<Item = Aabb> {
    let movers = &physics.level.fixtures.movers;
    movers.iter().filter(|mover| mover.kind != MoverKind::Lift).map(|door| door.shape.bounds)
}

/// Legs both ways through each door, along both axes.
pub(super) fn sites(physics: &Physics) -> Vec<Site> {
    let class = &physics.class;
    let mut sites = Vec::new();
    for door in doors(physics) {
        let center = offset_up(door.center().with_z(door.min.z), class.step);
        for (axis, aside) in [(Vec3::X, Vec3::Y), (Vec3::Y, Vec3::X)] {
            let half_length = door.size().dot(axis) / 2.0 + STAND_OFF * class.size();
            // One leaf of a double door may be too narrow by itself, so the door's edges are tried too.
            for share in [0.0, -0.5, 0.5] {
                let stand = |offset: f64| physics.stand(center + aside * door.size() * share + axis * offset);
                let (Ok(a), Ok(b)) = (stand(-half_length), stand(half_length)) else { continue };
                let [a, b] = [a, b].map(|end| class.round_position(end));
                for (from, to) in [(a, b), (b, a)] {
                    sites.push(Site::Leg(Leg { from, to, movement: Move::Door }));
                }
            }
        }
    }
    sites
}

/// A door is tried if there is one near the scout's line.
pub(super) fn candidates(physics: &Physics, scout: &Trial) -> Vec<Move> {
    let around = Aabb::from_points([scout.leg.from, scout.leg.to]).expanded(2.0 * physics.hull.half_size);
    if doors(physics).any(|door| door.intersects(around)) { vec![Move::Door] } else { vec![] }
}

fn steer(follower: &mut LegFollower, physics: &Physics, body: &Body) -> FollowStatus {
    let look_ahead = physics.class.size() + body.velocity.length() / physics.class.acceleration / 2.0;
    let ahead = (follower.leg.to - body.pos).with_z(0.0).clamp_length_max(look_ahead);
    let mut movers = physics.level.fixtures.movers.iter().enumerate();
    let is_opening = movers.any(|(index, door)| {
        door.kind != MoverKind::Lift && physics.mover_times.elapsed(index) < door.travel_time
    });
    if is_opening && follower.elapsed < MAX_WAIT && physics.sweep_movers(body.pos, ahead).is_some() {
        follower.stalled_for = 0.0;
        return FollowStatus::Going(physics.intent_without_jump(body, Vec2::ZERO));
    }
    follower.run(physics, body)
}
