//! Making movers of entities: doors from their leaves, and the signals that lead from buttons to them.

use std::f64::consts::TAU;

use petgraph::unionfind::UnionFind;

use super::entities::Entity;
use super::motions::{DOOR_START_OPEN, Mechanism};
use super::rules::{HEALTH, Leaves, Rules};
use crate::geometry::{Aabb, Vec2, Vec3};
use crate::level::{Activation, FixtureId, Motion, Mover, MoverKind, Part, Target, Volume};

/// A platform that moves no farther than this counts as floor, since a body steps on and off it at any time.
const MAX_WOBBLE: f64 = 16.0;
const SWEEP_MARGIN: Vec3 = Vec3::new(60.0, 60.0, 0.0);
const DOOR_DONT_LINK: i64 = 4;
/// The points on its rim at which a rotor has to have a top, to be a turntable.
const RIM_PROBES: u32 = 24;

/// An entity that moves, or a trigger that sends a signal.
pub struct Leaf<'a> {
    pub entity: &'a Entity,
    pub mechanism: Mechanism,
    pub shape: Volume,
}

pub fn make_movers(leaves: Vec<Leaf>, all: &[Entity], rules: &Rules) -> Vec<Mover> {
    let mut groups = grouped(leaves, rules);
    let mut movers: Vec<_> = groups.iter().map(|group| mover(group, all, rules)).collect();
    // A trigger matters only if its signal reaches something that moves.
    let moves = |entity: &Entity| {
        groups
            .iter()
            .flatten()
            .any(|leaf| leaf.entity.index == entity.index && leaf.mechanism.kind != MoverKind::Trigger)
    };
    let matters: Vec<_> = (groups.iter())
        .map(|group| {
            group[0].mechanism.kind != MoverKind::Trigger
                || group[0].entity.signals(all).iter().any(|it| moves(it.0))
        })
        .collect();
    let mut kept = matters.iter().cycle();
    groups.retain(|_| kept.next() == Some(&true));
    movers.retain(|_| kept.next() == Some(&true));

    for (mover, group) in movers.iter_mut().zip(&groups) {
        for (entity, delay) in group.iter().flat_map(|leaf| leaf.entity.signals(all)) {
            let owner =
                groups.iter().position(|group| group.iter().any(|leaf| leaf.entity.index == entity.index));
            // A button sends its signal once it has gone in.
            let delay = delay + if mover.kind == MoverKind::Button { mover.travel_time } else { 0.0 };
            if let Some(id) =
                owner.map(FixtureId).filter(|id| groups[id.0][0].mechanism.kind != MoverKind::Trigger)
                && mover.targets.iter().all(|known| known.id != id)
            {
                mover.targets.push(Target { id, delay });
            }
        }
    }
    movers
}

/// The leaves that act as one, in the order of the file.
fn grouped<'a>(leaves: Vec<Leaf<'a>>, rules: &Rules) -> Vec<Vec<Leaf<'a>>> {
    let are_joined = |a: &Leaf, b: &Leaf| match rules.leaves {
        Leaves::SameTeamKey => a.entity.get("team").is_some() && a.entity.get("team") == b.entity.get("team"),
        Leaves::None => false,
        Leaves::Touching => {
            let may_link = |leaf: &Leaf| !leaf.entity.has_spawnflag(DOOR_DONT_LINK);
            let closed =
                |leaf: &Leaf| leaf.shape.bounds.shifted(-leaf.mechanism.rest).expanded(Vec3::splat(0.5));
            may_link(a) && may_link(b) && closed(a).intersects(closed(b))
        }
    };
    let doors: Vec<_> =
        leaves.iter().enumerate().filter(|(_, leaf)| leaf.mechanism.kind == MoverKind::Door).collect();
    let mut sets = UnionFind::new(leaves.len());
    for (count, &(index, door)) in doors.iter().enumerate() {
        for &(other, _) in doors[..count].iter().filter(|(_, other)| are_joined(door, other)) {
            sets.union(index, other);
        }
    }
    let mut groups: Vec<(usize, Vec<Leaf>)> = Vec::new();
    for (set, leaf) in sets.into_labeling().into_iter().zip(leaves) {
        match groups.iter_mut().find(|group| group.0 == set) {
            Some(group) => group.1.push(leaf),
            None => groups.push((set, vec![leaf])),
        }
    }
    groups.into_iter().map(|(_, group)| group).collect()
}

fn mover(leaves: &[Leaf], all: &[Entity], rules: &Rules) -> Mover {
    let Leaf { entity, mechanism, shape } = &leaves[0];
    let named = leaves.iter().map(|leaf| leaf.entity).find(|entity| entity.name().is_some());
    let any = |test: &dyn Fn(&Entity) -> bool| leaves.iter().any(|leaf| test(leaf.entity));
    let health = leaves.iter().filter_map(|leaf| leaf.entity.number("health")).fold(0.0, f64::max);
    // In a game whose doors may be used, none is shot open.
    let must_be_shot = health > 0.0 && (mechanism.kind != MoverKind::Door || rules.used_door_flag == 0);
    let bounds = leaves.iter().map(|leaf| leaf.shape.bounds).fold(Aabb::EMPTY, Aabb::union);
    let activation = match mechanism.kind {
        MoverKind::Lift if named.is_some() => Activation::Remote,
        MoverKind::Lift => Activation::Weight,
        MoverKind::Platform
            if named.is_some() && rules.is_named_train_off && entity.classname() == "func_train" =>
        {
            Activation::Remote
        }
        MoverKind::Platform | MoverKind::Rotor => Activation::Always,
        MoverKind::Breakable => Activation::Shot,
        _ if must_be_shot => Activation::Shot,
        MoverKind::Button if rules.touch_button_flag.is_some_and(|flag| !entity.has_spawnflag(flag)) => {
            Activation::Use
        }
        MoverKind::Button | MoverKind::Trigger => Activation::Touch,
        MoverKind::Door if entity.is_locked(all) => Activation::Remote,
        MoverKind::Door if entity.has_spawnflag(rules.used_door_flag) => Activation::Use,
        MoverKind::Door if named.is_some() || any(&|entity| entity.has_spawnflag(rules.key_flags)) => {
            Activation::Remote
        }
        MoverKind::Door => Activation::Near(Some((rules.door_field)(bounds))),
    };
    let part = |Leaf { entity, mechanism, shape }: &Leaf| Part {
        name: None,
        shape: shape.clone(),
        motion: mechanism.motion.clone().unwrap_or(Motion::Slide(Vec3::ZERO)),
        pivot: mechanism.rest,
        rest_rotation: mechanism.rest_rotation,
        model: entity.get("model").map(Into::into),
    };
    let mover = Mover::new(
        named.unwrap_or(entity).label(),
        mechanism.kind,
        leaves.iter().map(part).collect(),
        activation,
    );
    let is_spawn_in_sweep = |other: &Entity| {
        other.classname().starts_with("info_player_")
            && other.origin().is_ok_and(|origin| mover.swept.contains(origin))
    };
    let rests_open = mover.kind == MoverKind::Door && entity.has_spawnflag(DOOR_START_OPEN);
    let is_sweep_avoided = match mover.kind {
        // A train that is sent through the spawns is there to clear them.
        MoverKind::Platform if mover.is_remote() && all.iter().any(is_spawn_in_sweep) => false,
        MoverKind::Platform => (mover.swept.size() - bounds.size()).max_element() > MAX_WOBBLE,
        MoverKind::Rotor => !is_turntable(shape, &mover.parts[0]),
        // A door that swings away from a body is in nobody's way, and nor is one that stands open.
        _ => !rests_open && matches!(mover.parts[0].motion, Motion::Turn(_)),
    };
    // A body waits outside a door's sweep, so it has to open the door from there.
    let activation = match activation {
        Activation::Near(Some(field)) if is_sweep_avoided => {
            Activation::Near(Some(field.union(mover.swept.expanded(SWEEP_MARGIN))))
        }
        activation => activation,
    };
    Mover {
        activation,
        health,
        travel_time: leaves.iter().map(|leaf| leaf.mechanism.travel_time).fold(0.0, f64::max),
        wait_time: mechanism.wait_time,
        rests_open,
        is_deadly: mover.kind == MoverKind::Rotor
            && is_sweep_avoided
            && entity.number("dmg").is_some_and(|dmg| dmg >= HEALTH),
        is_sweep_avoided,
        ..mover
    }
}

/// Whether a rotor is round and upright, so that it takes up the same space however it has turned.
fn is_turntable(shape: &Volume, part: &Part) -> bool {
    let radius = 0.8 * shape.bounds.size().truncate().max_element() / 2.0;
    let rim = |probe| {
        part.pivot.truncate() + Vec2::from_angle(TAU * f64::from(probe) / f64::from(RIM_PROBES)) * radius
    };
    matches!(part.motion, Motion::Turn(axis) if axis.truncate() == Vec2::ZERO)
        && (0..RIM_PROBES).all(|probe| shape.top_at(rim(probe)).is_some())
}
