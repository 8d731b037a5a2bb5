//! The entity rules of Half-Life and Counter-Strike.

use glam::{DQuat, EulerRot};

use super::entities::Entity;
use super::rules::{
    BrushRole, GRAVITY, Leaves, PlaceKind, QUAKE, Rules, TrainAnchor, UnaimedPads, quake_role,
};
use crate::geometry::Vec3;
use crate::level::Contents;

// Spawnflags.
const BREAKS_BY_SIGNAL_ONLY: i64 = 1;
const PUSHABLE_BREAKS: i64 = 128;
const WALL_STARTS_OFF: i64 = 1;
const CONVEYOR_NOT_SOLID: i64 = 2;
/// Of doors and trains.
const NOT_SOLID: i64 = 8;
const ROTOR_NOT_SOLID: i64 = 64;
const PUSH_ONCE: i64 = 1;
const PUSH_STARTS_OFF: i64 = 2;
const TRIGGER_NOT_PLAYERS: i64 = 2;

const UNBREAKABLE_GLASS: f64 = 7.0;
/// A level push that is slower than this only holds a running body back.
const MIN_PUSH: f64 = 150.0;
/// Entities that are solid, and that Waypost leaves where they start.
const FIXED_CLASSES: [&str; 14] = [
    "button_target",
    "func_conveyor",
    "func_guntarget",
    "func_healthcharger",
    "func_pendulum",
    "func_pushable",
    "func_recharge",
    "func_tank",
    "func_trackautochange",
    "func_trackchange",
    "func_tracktrain",
    "func_vehicle",
    "func_weaponcheck",
    "momentary_door",
];

pub const GOLDSRC: Rules = Rules {
    origin_height: 36.0,
    role,
    rotation,
    place,
    has_exact_triggers: true,
    movers: &[
        "func_door",
        "func_door_rotating",
        "func_plat",
        "func_platrot",
        "func_button",
        "func_rot_button",
        "func_train",
        "func_rotating",
        "func_breakable",
    ],
    // A door with no `wait` never gets its turn to close.
    door_wait: f64::INFINITY,
    door_lip: 0.0,
    turning_door: (100.0, f64::INFINITY),
    used_door_flag: 256,
    toggle_flag: 32,
    one_way_flag: Some(16),
    touch_button_flag: Some(256),
    running_rotor_flag: Some(1),
    leaves: Leaves::None,
    door_field: |door| door.expanded(Vec3::ONE),
    key_flags: 0,
    lift_wait: 3.0,
    train_anchor: TrainAnchor::Center,
    hurt_damage: 0.0,
    hurt_interval: 0.5,
    hurt_share: 0.5,
    // It starts off, or spares players.
    hurt_off_flag: 2 | 8,
    unaimed_pads: UnaimedPads::Push,
    exit_height: 37.0,
    is_exit_at_rest: true,
    spectator_flag: TRIGGER_NOT_PLAYERS,
    is_named_teleporter_off: false,
    has_deathmatch_flag: false,
    has_corner_items: false,
    ..QUAKE
};

fn role(rules: &Rules, entity: &Entity, all: &[Entity]) -> BrushRole {
    let has = |flag| entity.has_spawnflag(flag);
    let is_unbreakable = has(BREAKS_BY_SIGNAL_ONLY) || entity.number("material") == Some(UNBREAKABLE_GLASS);
    match entity.classname() {
        "func_water" | "func_illusionary" => by_skin(entity),
        "func_door" if entity.nonzero("skin").is_some() => by_skin(entity),
        "func_door" | "func_door_rotating" | "func_train" | "func_tracktrain" | "func_pendulum"
            if has(NOT_SOLID) =>
        {
            BrushRole::Ignored
        }
        "func_rotating" if has(ROTOR_NOT_SOLID) => BrushRole::Ignored,
        "func_conveyor" if has(CONVEYOR_NOT_SOLID) => BrushRole::Ignored,
        "func_wall_toggle" if has(WALL_STARTS_OFF) => BrushRole::Ignored,
        "func_breakable" if is_unbreakable => BrushRole::Solid,
        "func_pushable" if has(PUSHABLE_BREAKS) && !is_unbreakable => BrushRole::Mover,
        "trigger_hurt" if rules.damage(entity) == 0.0 => BrushRole::Ignored,
        "trigger_push" if has(PUSH_ONCE | PUSH_STARTS_OFF) || !carries_body(entity) => BrushRole::Ignored,
        "trigger_multiple" | "trigger_once" if has(TRIGGER_NOT_PLAYERS) => BrushRole::Ignored,
        "trigger_multiple" | "trigger_once" if entity.is_locked(all) => BrushRole::Ignored,
        class if FIXED_CLASSES.contains(&class) => BrushRole::Solid,
        _ => quake_role(rules, entity, all),
    }
}

/// An entity that is not solid has the contents whose code is its `skin`.
fn by_skin(entity: &Entity) -> BrushRole {
    match entity.number("skin").unwrap_or(0.0) as i64 {
        -3 | -14..=-9 => BrushRole::Trigger(Contents::WATER),
        -5 | -4 => BrushRole::Trigger(Contents::CAUSTIC),
        -16 => BrushRole::Trigger(Contents::LADDER),
        _ => BrushRole::Ignored,
    }
}

/// Whether a `trigger_push` takes a body anywhere. Its upward part is a force, and so has to beat gravity.
fn carries_body(push: &Entity) -> bool {
    let push = push.direction() * push.nonzero("speed").unwrap_or(0.0);
    push.truncate().length() >= MIN_PUSH || push.z > GRAVITY
}

/// Most entities take their `angles` as the way to move, or drop them. These are turned by them.
fn rotation(entity: &Entity, all: &[Entity]) -> DQuat {
    let Vec3 { x: pitch, y: yaw, z: roll } = entity.angles().map(f64::to_radians);
    match entity.classname() {
        "func_door_rotating" | "func_rotating" | "func_rot_button" | "func_pendulum" => {
            DQuat::from_euler(EulerRot::ZYX, yaw, pitch, roll)
        }
        "func_tracktrain" | "func_vehicle" => DQuat::from_rotation_z(track_yaw(entity, all).unwrap_or(0.0)),
        _ => DQuat::IDENTITY,
    }
}

/// A train is built facing west, and starts facing along its track.
fn track_yaw(train: &Entity, all: &[Entity]) -> Option<f64> {
    let first = train.target(all)?;
    let backwards = first.origin().ok()? - first.target(all)?.origin().ok()?;
    Some(backwards.truncate().to_angle())
}

fn place(entity: &Entity, all: &[Entity]) -> Option<PlaceKind> {
    let team = match entity.number("team") {
        Some(1.0) => Some("t"),
        Some(2.0) => Some("ct"),
        _ => None,
    };
    Some(match entity.classname() {
        "info_player_deathmatch" => ("spawn", Some("t")),
        "info_player_start" => ("spawn", Some("ct")),
        "info_vip_start" => ("spawn", Some("ct")),
        "func_bomb_target" | "info_bomb_target" => ("bomb", None),
        "hostage_entity" => ("hostage", None),
        // Counter-Strike takes this for a hostage too.
        "monster_scientist" if all.iter().any(|it| it.classname().ends_with("_hostage_rescue")) => {
            ("hostage", None)
        }
        "func_hostage_rescue" | "info_hostage_rescue" => ("rescue", None),
        "func_vip_safetyzone" => ("escape", Some("ct")),
        "func_escapezone" => ("escape", Some("t")),
        "func_buyzone" => ("buy", team),
        "armoury_entity" => ("item", None),
        _ if entity.is_item() => ("item", None),
        _ => return None,
    })
}
