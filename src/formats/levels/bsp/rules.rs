//! Each game's entity rules: which entities are places, how their brushes act, and how they move.
//!
//! A new game is a variant of [`QuakeGame`]. A new kind of entity is an arm of [`QuakeGame::role`] or [`QuakeGame::place`],
//! and, if it moves, of [`QuakeGame::mover`] and `Spawner::add_fixture`.
//! Lengths are in map units, and times in seconds.

use super::entities::Entity;
use crate::formats::error::ParseError;
use crate::geometry::{Aabb, Vec3, offset_up};
use crate::level::{Contents, Mover, MoverKind, Place, Volume};

/// A player's origin is this far above the feet.
pub const ORIGIN_HEIGHT: f64 = 24.0;
/// Quake's gravity, and its limit on a body's speed along each axis.
pub const GRAVITY: f64 = 800.0;
const MAX_VELOCITY: f64 = 2000.0;
/// How much of a door or a lift still shows when it has moved, unless the entity says.
const DEFAULT_LIP: f64 = 8.0;
/// A door or a lift that moves no farther than this is fixed.
const MIN_TRAVEL: f64 = 1.0;
/// A door opens for a body within this distance.
const DOOR_RANGE: f64 = 60.0;
const LIFT_WAIT: f64 = 1.0;

// Spawnflags. `HURT_` and `TELEPORT_` are Quake 3's alone, and the last two Quake's.
const DOOR_START_OPEN: i64 = 1;
const HURT_START_OFF: i64 = 1;
const TELEPORT_SPECTATOR: i64 = 1;
const DOOR_NEEDS_KEY: i64 = 8 | 16;
const NOT_IN_DEATHMATCH: i64 = 2048;

const TEAM_MODES: [&str; 8] = ["as", "ca", "ctf", "dom", "ft", "kh", "ons", "tdm"];
/// A part of a classname, and the team that it stands for.
const TEAMS: [(&str, &str); 6] = [
    ("ctf_red", "red"),
    ("team1", "red"),
    ("ctf_blue", "blue"),
    ("team2", "blue"),
    ("team3", "yellow"),
    ("team4", "pink"),
];
const SOLID_CLASS_PREFIXES: [&str; 12] = [
    "func_assault",
    "func_bobbing",
    "func_bossgate",
    "func_breakable",
    "func_button",
    "func_clientwall",
    "func_door",
    "func_pendulum",
    "func_plat",
    "func_rotating",
    "func_train",
    "func_wall",
];

#[derive(Clone, Copy, PartialEq)]
pub enum QuakeGame {
    Quake1,
    /// Also the games that use its format, such as Nexuiz and OpenArena.
    Quake3,
}

/// A game's values for the keys that an entity leaves out.
struct Defaults {
    lift_speed: f64,
    door_speed: f64,
    door_wait: f64,
}

/// How an entity's brushes act.
#[derive(Clone, Copy, PartialEq)]
pub enum BrushRole {
    /// The brushes act as their shaders say.
    Solid,
    /// As `Solid`, but only in the games in which a `func_static` is solid.
    Static,
    /// As `Solid`, but the brushes move when a body comes.
    Mover,
    /// The brushes have these contents, whatever their shaders say.
    Trigger(Contents),
    Ignored,
}

impl QuakeGame {
    fn defaults(self) -> Defaults {
        match self {
            Self::Quake1 => Defaults { lift_speed: 150.0, door_speed: 100.0, door_wait: 3.0 },
            Self::Quake3 => Defaults { lift_speed: 200.0, door_speed: 400.0, door_wait: 2.0 },
        }
    }

    /// How far above its target a teleporter puts a player's origin.
    pub fn teleport_exit_height(self) -> f64 {
        match self {
            Self::Quake1 => 27.0,
            Self::Quake3 => 1.0,
        }
    }

    /// Whether a place is kept even if its entity is not in the game mode.
    pub fn has_places_of_all_modes(self) -> bool {
        self == Self::Quake3
    }

    /// Nexuiz and Xonotic keep some entities to the modes in a list, or, after a `-`, to the others.
    pub fn is_in_mode(self, entity: &Entity, mode: &str) -> bool {
        let filter = entity.get("gametypefilter").unwrap_or_default();
        if filter.is_empty() {
            return !(self == Self::Quake1 && mode == "dm" && entity.has_spawnflag(NOT_IN_DEATHMATCH));
        }
        let teams = if TEAM_MODES.contains(&mode) { "teams" } else { "noteams" };
        let is_listed =
            filter.trim_start_matches(['+', '-']).split(',').any(|name| name == mode || name == teams);
        is_listed != filter.starts_with('-')
    }

    pub fn role(self, entity: &Entity, all: &[Entity]) -> BrushRole {
        // An entity with a name works only when something sets it off.
        let is_named = entity.get("targetname").is_some();
        match (self, entity.classname()) {
            (Self::Quake1, "trigger_hurt") => BrushRole::Trigger(Contents::HARMFUL),
            (Self::Quake1, "trigger_teleport") if !is_named => BrushRole::Trigger(Contents::TELEPORTER),
            (Self::Quake3, "trigger_hurt") if !entity.has_spawnflag(HURT_START_OFF) => {
                BrushRole::Trigger(Contents::HARMFUL)
            }
            (Self::Quake3, "trigger_teleport") if !entity.has_spawnflag(TELEPORT_SPECTATOR) => {
                BrushRole::Trigger(Contents::TELEPORTER)
            }
            (_, "trigger_push") => BrushRole::Trigger(Contents::PAD),
            (_, "func_ladder") => BrushRole::Trigger(Contents::LADDER),
            (_, "func_static") => BrushRole::Static,
            (_, "func_plat") if !is_named => BrushRole::Mover,
            (_, "func_door") if self.opens_by_itself(entity, all) => BrushRole::Mover,
            (_, class) if SOLID_CLASS_PREFIXES.iter().any(|prefix| class.starts_with(prefix)) => {
                BrushRole::Solid
            }
            _ => BrushRole::Ignored,
        }
    }

    /// A door with a name waits for a button, and one with health has to be shot. In Quake, a trigger
    /// that is walked through often stands in for the button.
    fn opens_by_itself(self, door: &Entity, all: &[Entity]) -> bool {
        let must_be_shot = |entity: &Entity| entity.number("health").unwrap_or(0.0) > 0.0;
        let is_touch_trigger = |entity: &Entity| {
            ["trigger_once", "trigger_multiple"].contains(&entity.classname())
                && entity.get("targetname").is_none()
                && !must_be_shot(entity)
        };
        if must_be_shot(door) || door.has_spawnflag(DOOR_START_OPEN) {
            return false;
        }
        match (self, door.get("targetname")) {
            (Self::Quake1, _) if door.has_spawnflag(DOOR_NEEDS_KEY) => false,
            (Self::Quake1, Some(name)) => {
                all.iter().any(|other| is_touch_trigger(other) && other.get("target") == Some(name))
            }
            (_, name) => name.is_none(),
        }
    }

    /// The door or the lift that an entity is, if it goes anywhere. `bounds` are its model's, in the file.
    pub fn mover(self, entity: &Entity, bounds: Aabb, shape: Volume) -> Option<Mover> {
        let defaults = self.defaults();
        let (kind, travel, default_speed, wait_time) = match entity.classname() {
            "func_plat" => {
                let height = lift_height(entity, bounds).max(0.0);
                (MoverKind::Lift, Vec3::Z * height, defaults.lift_speed, LIFT_WAIT)
            }
            "func_door" => {
                let wait = entity.number("wait").unwrap_or(defaults.door_wait);
                let wait = if wait < 0.0 { f64::INFINITY } else { wait };
                (MoverKind::Door(DOOR_RANGE), door_travel(entity, bounds), defaults.door_speed, wait)
            }
            _ => return None,
        };
        let travel_time = travel.length() / speed(entity, default_speed);
        (travel.length() > MIN_TRAVEL).then_some(Mover { kind, shape, travel, travel_time, wait_time })
    }

    /// The velocity that a `trigger_push` gives to every body; `None` where it throws them at a target.
    pub fn push_velocity(self, entity: &Entity) -> Option<Vec3> {
        let limit = Vec3::splat(MAX_VELOCITY);
        match self {
            Self::Quake1 => Some((entity.direction() * 10.0 * speed(entity, 1000.0)).clamp(-limit, limit)),
            Self::Quake3 => None,
        }
    }

    /// The flag, the spawn or the item that an entity is.
    pub fn place(self, entity: &Entity) -> Result<Option<Place>, ParseError> {
        let class = entity.classname().to_lowercase();
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| class.starts_with(prefix));
        let kind = if starts(&["item_flag_"]) || (starts(&["team_ctf_"]) && class.ends_with("flag")) {
            "flag"
        } else if starts(&["info_player_", "team_ctf_"]) && class != "info_player_intermission" {
            "spawn"
        } else if starts(&["item_", "weapon_", "ammo_", "holdable_"]) && class != "item_botroam" {
            "item"
        } else {
            return Ok(None);
        };
        // Quake's boxes of health and ammunition have their origin at a corner.
        let is_box = self == Self::Quake1
            && starts(&["item_health", "item_shells", "item_spikes", "item_rockets", "item_cells"]);
        let center = entity.origin()? + if is_box { Vec3::new(16.0, 16.0, 0.0) } else { Vec3::ZERO };
        Ok(Some(Place {
            name: entity.get("targetname").unwrap_or(entity.classname()).into(),
            kind: kind.into(),
            pos: offset_up(center, if kind == "spawn" { -ORIGIN_HEIGHT } else { 0.0 }),
            zone: None,
            team: TEAMS.iter().find(|(part, _)| class.contains(part)).map(|&(_, team)| team.into()),
            props: entity.keys.iter().map(|(key, value)| (key.clone(), value.as_str().into())).collect(),
        }))
    }
}

/// How far an entity's model is, when at rest, from the `bounds` at which the file stores it.
pub fn rest_offset(entity: &Entity, bounds: Aabb, all: &[Entity]) -> Result<Vec3, ParseError> {
    Ok(match entity.classname() {
        "func_plat" => offset_up(entity.origin()?, -lift_height(entity, bounds)),
        "func_door" if entity.has_spawnflag(DOOR_START_OPEN) => {
            entity.origin()? + door_travel(entity, bounds)
        }
        "func_train" => entity.target(all).unwrap_or(entity).origin()?,
        _ => entity.origin()?,
    })
}

fn lift_height(lift: &Entity, bounds: Aabb) -> f64 {
    lift.number("height").unwrap_or(bounds.size().z - lift.number("lip").unwrap_or(DEFAULT_LIP))
}

fn door_travel(door: &Entity, bounds: Aabb) -> Vec3 {
    let direction = door.direction();
    direction * (direction.abs().dot(bounds.size()) - door.number("lip").unwrap_or(DEFAULT_LIP))
}

fn speed(entity: &Entity, default: f64) -> f64 {
    entity.number("speed").filter(|&speed| speed > 0.0).unwrap_or(default)
}
