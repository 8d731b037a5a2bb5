//! Where an entity that moves rests, and how it moves from there.

use std::f64::consts::TAU;

use glam::DQuat;

use super::entities::Entity;
use super::rules::{GRAVITY, Rules, TrainAnchor};
use crate::formats::error::ParseError;
use crate::geometry::{Aabb, Vec3};
use crate::level::{Motion, MoverKind, Pose, Volume};

/// How much of a button still shows when it has moved, unless the entity says.
const BUTTON_LIP: f64 = 4.0;
/// A door or a lift that moves no farther than this is fixed.
const MIN_TRAVEL: f64 = 1.0;
/// Seconds that a button with no travel takes.
const MIN_SECONDS: f64 = 0.05;
/// Seconds for which a lift that a signal has brought down stays there.
const CALLED_LIFT_WAIT: f64 = 3.0;
/// The least width of a door that a body might ride on.
const MIN_DECK: f64 = 32.0;
const MAX_CORNERS: usize = 256;

pub const DOOR_START_OPEN: i64 = 1;
const DOOR_REVERSED: i64 = 2;
const BUTTON_STAYS: i64 = 1;

pub struct Mechanism {
    /// How far the model is, at rest, from where the file has it. This is the entity's `origin` in the game.
    pub rest: Vec3,
    /// How it is turned about that point, at rest.
    pub rest_rotation: DQuat,
    pub kind: MoverKind,
    /// `None` if the entity goes nowhere.
    pub motion: Option<Motion>,
    pub travel_time: f64,
    pub wait_time: f64,
}

impl Mechanism {
    fn fixed(rest: Vec3) -> Self {
        Self {
            rest,
            rest_rotation: DQuat::IDENTITY,
            kind: MoverKind::Platform,
            motion: None,
            travel_time: 0.0,
            wait_time: 0.0,
        }
    }

    /// Turns a shape that has been put at `rest`.
    pub fn turned_to_rest(&self, shape: Volume) -> Volume {
        if self.rest_rotation == DQuat::IDENTITY {
            return shape;
        }
        shape.transformed(Pose { offset: Vec3::ZERO, rotation: self.rest_rotation }.about(self.rest))
    }
}

/// `bounds` are the model's, as the file has them.
pub fn mechanism(
    entity: &Entity,
    bounds: Aabb,
    all: &[Entity],
    rules: &Rules,
) -> Result<Mechanism, ParseError> {
    let origin = entity.origin()?;
    let speed = |usual: f64| entity.nonzero("speed").map_or(usual, f64::abs);
    let wait = |usual: f64| {
        entity.nonzero("wait").map_or(usual, |wait| if wait < 0.0 { f64::INFINITY } else { wait })
    };
    let across = |usual_lip: f64| {
        let direction = entity.direction();
        direction * (direction.abs().dot(bounds.size()) - rules.number(entity, "lip").unwrap_or(usual_lip))
    };
    let slide = |kind, rest, travel: Vec3, speed: f64, wait_time| Mechanism {
        kind,
        motion: (travel.length() > MIN_TRAVEL || kind == MoverKind::Button).then_some(Motion::Slide(travel)),
        travel_time: (travel.length() / speed).max(MIN_SECONDS),
        wait_time,
        ..Mechanism::fixed(rest)
    };
    let looped = |kind, motion, travel_time| Mechanism {
        kind,
        motion: Some(motion),
        travel_time,
        ..Mechanism::fixed(origin)
    };
    let axis = |x_flag, y_flag| match () {
        () if entity.has_spawnflag(x_flag) => Vec3::X,
        () if entity.has_spawnflag(y_flag) => Vec3::Y,
        () => Vec3::Z,
    };
    let door_wait = |usual: f64| match () {
        () if !entity.has_spawnflag(rules.toggle_flag) => wait(usual),
        // Whoever wants a lift that toggles will call it back.
        () if entity.direction().z.abs() == 1.0 && bounds.size().truncate().min_element() >= MIN_DECK => {
            CALLED_LIFT_WAIT
        }
        () => f64::INFINITY,
    };
    let phase = entity.number("phase").unwrap_or(0.0);
    Ok(match entity.classname() {
        "func_door" if entity.has_spawnflag(DOOR_START_OPEN) => slide(
            MoverKind::Door,
            origin + across(rules.door_lip),
            -across(rules.door_lip),
            speed(rules.door_speed),
            door_wait(rules.door_wait),
        ),
        "func_door" => slide(
            MoverKind::Door,
            origin,
            across(rules.door_lip),
            speed(rules.door_speed),
            door_wait(rules.door_wait),
        ),
        "func_door_rotating" => {
            let degrees = entity.nonzero("distance").unwrap_or(90.0)
                * if entity.has_spawnflag(DOOR_REVERSED) { -1.0 } else { 1.0 };
            let rotation = axis(64, 128) * degrees.to_radians();
            let swings =
                rotation.z != 0.0 && rules.one_way_flag.is_some_and(|flag| !entity.has_spawnflag(flag));
            let (rest_rotation, motion) = match () {
                () if entity.has_spawnflag(DOOR_START_OPEN) => {
                    (DQuat::from_scaled_axis(rotation), Motion::Turn(-rotation))
                }
                () if swings => (DQuat::IDENTITY, Motion::Swing(rotation)),
                () => (DQuat::IDENTITY, Motion::Turn(rotation)),
            };
            let (usual_speed, usual_wait) = rules.turning_door;
            let turn = looped(MoverKind::Door, motion, degrees.abs() / speed(usual_speed));
            Mechanism { rest_rotation, wait_time: door_wait(usual_wait), ..turn }
        }
        "func_rot_button" => Mechanism {
            travel_time: (entity.number("distance").unwrap_or(0.0).abs() / speed(40.0)).max(MIN_SECONDS),
            ..slide(MoverKind::Button, origin, Vec3::ZERO, 1.0, wait(1.0))
        },
        "func_button" if rules.touch_button_flag.is_some() && entity.has_spawnflag(BUTTON_STAYS) => {
            slide(MoverKind::Button, origin, Vec3::ZERO, 1.0, wait(1.0))
        }
        "func_button" => slide(MoverKind::Button, origin, across(BUTTON_LIP), speed(40.0), wait(1.0)),
        "func_plat" | "func_platrot" => {
            let lip = rules.number(entity, "lip").filter(|_| rules.reads_lift_lip).unwrap_or(rules.lift_lip);
            let height = rules.number(entity, "height").filter(|_| rules.reads_lift_height);
            let travel = Vec3::Z * height.unwrap_or(bounds.size().z - lip);
            if rules.named_lift_rests_up && entity.name().is_some() {
                slide(MoverKind::Lift, origin, -travel, speed(rules.lift_speed), CALLED_LIFT_WAIT)
            } else {
                slide(MoverKind::Lift, origin - travel, travel, speed(rules.lift_speed), rules.lift_wait)
            }
        }
        "func_train" => train(entity, bounds, all, rules)?,
        "func_tracktrain" | "func_vehicle" => {
            let start = entity.target(all).map(Entity::origin).transpose()?;
            let rest = start.map_or(origin, |start| start + Vec3::Z * entity.number("height").unwrap_or(0.0));
            Mechanism::fixed(rest)
        }
        "func_rotating" if rules.running_rotor_flag.is_some_and(|flag| !entity.has_spawnflag(flag)) => {
            Mechanism::fixed(origin)
        }
        "func_bobbing" => {
            let offset = axis(1, 2) * rules.number(entity, "height").unwrap_or(32.0);
            looped(MoverKind::Platform, Motion::Wave { offset, rotation: Vec3::ZERO, phase }, speed(4.0))
        }
        "func_rotating" => {
            let sense = entity.number("speed").map_or(1.0, f64::signum);
            looped(MoverKind::Rotor, Motion::Turn(axis(4, 8) * TAU * sense), 360.0 / speed(100.0))
        }
        "func_pendulum" => {
            let period = TAU * (3.0 * bounds.min.z.abs().max(8.0) / GRAVITY).sqrt();
            let roll_axis = Vec3::new(entity.direction().x, entity.direction().y, 0.0).normalize_or(Vec3::X);
            let rotation = roll_axis * speed(30.0).to_radians();
            looped(MoverKind::Rotor, Motion::Wave { offset: Vec3::ZERO, rotation, phase }, period)
        }
        "func_breakable" | "func_pushable" => {
            looped(MoverKind::Breakable, Motion::Slide(Vec3::ZERO), MIN_SECONDS)
        }
        _ => Mechanism::fixed(origin),
    })
}

/// A train whose corners do not lead back to the first, or that stops at one for good, is left at the first.
fn train(entity: &Entity, bounds: Aabb, all: &[Entity], rules: &Rules) -> Result<Mechanism, ParseError> {
    let on_path = match rules.train_anchor {
        TrainAnchor::Origin => Vec3::ZERO,
        TrainAnchor::LowestCorner => bounds.min,
        TrainAnchor::Center => bounds.center(),
    };
    let Some(first) = entity.target(all) else { return Ok(Mechanism::fixed(entity.origin()?)) };
    let start = first.origin()?;
    let mut stops = Vec::new();
    let mut corner = first;
    while let Some(next) = corner.targets(all).find(|next| next.classname() == "path_corner") {
        let own_speed = corner.nonzero("speed").filter(|_| !rules.is_named_train_off);
        let speed = own_speed.or(entity.nonzero("speed")).unwrap_or(100.0).max(1.0);
        stops.push((corner.origin()? - start, corner.number("wait").unwrap_or(0.0), speed));
        corner = next;
        if corner.index == first.index || stops.len() > MAX_CORNERS {
            break;
        }
    }
    let goes_round = corner.index == first.index && stops.iter().all(|&(_, wait, _)| wait >= 0.0);
    if !goes_round || stops.iter().all(|(offset, ..)| offset.length() <= MIN_TRAVEL) {
        return Ok(Mechanism::fixed(start - on_path));
    }
    let (motion, travel_time) = Motion::round_trip(&stops);
    Ok(Mechanism { motion: Some(motion), travel_time, ..Mechanism::fixed(start - on_path) })
}
