//! Each game's entity rules, as a table. A new game is a new [`Rules`].
//!
//! Lengths are in map units, and times in seconds.

use super::entities::Entity;
use crate::geometry::{Aabb, Vec3};
use crate::level::{Contents, Game};

/// A player's origin is this far above the feet.
pub const ORIGIN_HEIGHT: f64 = 24.0;
/// The gravity of all these games, unless a map has its own.
pub const GRAVITY: f64 = 800.0;
/// A trigger that does this much damage at once kills.
pub const HEALTH: f64 = 100.0;

const NOT_IN_DEATHMATCH: i64 = 2048;
const TEAM_MODES: [&str; 13] =
    ["as", "ca", "ctf", "dom", "ft", "kh", "ons", "tdm", "team", "oneflag", "obelisk", "harvester", "dd"];
/// Entities that are solid, and do not move.
const FIXED_CLASS_PREFIXES: [&str; 5] =
    ["func_assault", "func_bossgate", "func_clientwall", "func_door_", "func_wall"];

/// What makes several doors the leaves of one.
#[derive(Clone, Copy, PartialEq)]
pub enum Leaves {
    SameTeamKey,
    Touching,
}

/// Which entities `notfree`, `notteam`, `notq3a` and `gametype` apply to.
#[derive(Clone, Copy, PartialEq)]
pub enum ModeKeys {
    None,
    Items,
    All,
}

pub struct Rules {
    /// The classes of the entities that move.
    pub movers: &'static [&'static str],
    /// Whether a key of 0 counts as left out, as it does in QuakeC.
    pub is_zero_unset: bool,
    pub door_speed: f64,
    pub door_wait: f64,
    pub leaves: Leaves,
    /// The box in which a body opens a door with these bounds.
    pub door_field: fn(Aabb) -> Aabb,
    /// The spawnflags of a door that needs a key.
    pub key_flags: i64,
    pub lift_speed: f64,
    pub lift_wait: f64,
    /// How much of a lift still shows when it is down; and whether its `height` and its `lip` are read.
    pub lift_lip: f64,
    pub reads_lift_height: bool,
    pub reads_lift_lip: bool,
    /// Whether a lift that waits for a signal does so at the top.
    pub named_lift_rests_up: bool,
    /// Whether a train has its lowest corner on its path, and waits for a signal if it has a name. If not, its origin is on it.
    pub has_quake_trains: bool,
    /// The damage of a `trigger_hurt` that gives none, and how often it is dealt.
    pub hurt_damage: f64,
    pub hurt_interval: f64,
    /// The spawnflags of a `trigger_hurt` that is slow, and of one that starts off.
    pub slow_hurt_flag: i64,
    pub hurt_off_flag: i64,
    /// Whether a pad may throw at a target, and whether one with none throws along its angles.
    pub has_aimed_pads: bool,
    pub has_unaimed_pads: bool,
    /// How far above its target a teleporter puts a player's origin.
    pub exit_height: f64,
    /// The spawnflags of a teleporter that is only for spectators; and whether one with a name waits for a signal.
    pub spectator_flag: i64,
    pub is_named_teleporter_off: bool,
    pub mode_keys: ModeKeys,
    pub has_deathmatch_flag: bool,
    /// Whether boxes of health and ammunition have their origin at a corner.
    pub has_corner_items: bool,
    /// Whether `worldspawn` may set the gravity.
    pub has_world_gravity: bool,
}

pub const QUAKE: Rules = Rules {
    movers: &["func_door", "func_plat", "func_button", "func_train"],
    is_zero_unset: true,
    door_speed: 100.0,
    door_wait: 3.0,
    leaves: Leaves::Touching,
    door_field: |door| door.expanded(Vec3::new(60.0, 60.0, 8.0)),
    key_flags: 8 | 16,
    lift_speed: 150.0,
    lift_wait: 1.0,
    lift_lip: 8.0,
    reads_lift_height: true,
    reads_lift_lip: false,
    named_lift_rests_up: true,
    has_quake_trains: true,
    hurt_damage: 5.0,
    hurt_interval: 1.0,
    slow_hurt_flag: 0,
    hurt_off_flag: 0,
    has_aimed_pads: false,
    has_unaimed_pads: true,
    exit_height: 27.0,
    spectator_flag: 0,
    is_named_teleporter_off: true,
    mode_keys: ModeKeys::None,
    has_deathmatch_flag: true,
    has_corner_items: true,
    has_world_gravity: false,
};

/// Also OpenArena's.
const QUAKE3: Rules = Rules {
    movers: &[
        "func_door",
        "func_plat",
        "func_button",
        "func_train",
        "func_bobbing",
        "func_rotating",
        "func_pendulum",
    ],
    is_zero_unset: false,
    door_speed: 400.0,
    door_wait: 2.0,
    leaves: Leaves::SameTeamKey,
    door_field: |door| door.expanded(Vec3::AXES[door.size().min_position()] * 120.0),
    key_flags: 0,
    lift_speed: 200.0,
    reads_lift_lip: true,
    named_lift_rests_up: false,
    has_quake_trains: false,
    hurt_interval: 0.1,
    slow_hurt_flag: 16,
    hurt_off_flag: 1,
    has_aimed_pads: true,
    has_unaimed_pads: false,
    exit_height: 1.0,
    spectator_flag: 1,
    is_named_teleporter_off: false,
    mode_keys: ModeKeys::All,
    has_deathmatch_flag: false,
    has_corner_items: false,
    has_world_gravity: true,
    ..QUAKE
};

const NEXUIZ: Rules = Rules {
    movers: &[
        "func_door",
        "func_plat",
        "func_button",
        "func_train",
        "func_bobbing",
        "func_rotating",
        "func_breakable",
    ],
    key_flags: 0,
    reads_lift_height: false,
    hurt_damage: 1000.0,
    has_aimed_pads: true,
    exit_height: 1.0,
    is_named_teleporter_off: false,
    mode_keys: ModeKeys::Items,
    has_deathmatch_flag: false,
    has_corner_items: false,
    ..QUAKE
};

const XONOTIC: Rules = Rules {
    movers: &[
        "func_door",
        "func_plat",
        "func_button",
        "func_train",
        "func_bobbing",
        "func_rotating",
        "func_pendulum",
        "func_breakable",
        "func_door_rotating",
    ],
    key_flags: 8 | 16,
    lift_lip: 16.0,
    reads_lift_height: true,
    reads_lift_lip: true,
    ..NEXUIZ
};

/// How an entity's brushes act.
#[derive(Clone, Copy, PartialEq)]
pub enum BrushRole {
    /// The brushes act as their shaders say.
    Solid,
    /// As `Solid`, but only in the games in which a `func_static` is solid.
    Static,
    /// As `Solid`, but the brushes move.
    Mover,
    /// The brushes have these contents, whatever their shaders say.
    Trigger(Contents),
    Ignored,
}

impl Rules {
    /// The game whose rules a map of Quake 3's format follows, given the class's game.
    pub fn for_ibsp(game: Option<Game>) -> (Game, &'static Self) {
        match game {
            Some(Game::Nexuiz) => (Game::Nexuiz, &NEXUIZ),
            Some(Game::Xonotic) => (Game::Xonotic, &XONOTIC),
            Some(Game::Quake3) | None => (Game::Quake3, &QUAKE3),
        }
    }

    pub fn number(&self, entity: &Entity, key: &str) -> Option<f64> {
        entity.number(key).filter(|&number| number != 0.0 || !self.is_zero_unset)
    }

    /// Nexuiz and Xonotic keep some entities to the modes in a list, or, after a `-`, to the others. That holds for every class,
    /// since only those games' maps have such lists.
    pub fn is_in_mode(&self, entity: &Entity, mode: &str) -> bool {
        let has_teams = TEAM_MODES.contains(&mode);
        let filter = entity.get("gametypefilter").unwrap_or_default();
        let teams = if has_teams { "teams" } else { "noteams" };
        let is_listed =
            filter.trim_start_matches(['+', '-']).split(',').any(|name| name == mode || name == teams);
        let is_filtered_out = !filter.is_empty() && is_listed == filter.starts_with('-');

        let is_set = |key| entity.number(key).is_some_and(|number| number != 0.0);
        let quake3_mode = match mode {
            "dm" => "ffa",
            "tdm" => "team",
            "duel" => "tournament",
            mode => mode,
        };
        let is_keyed_out = is_set(if has_teams { "notteam" } else { "notfree" })
            || is_set("notq3a")
            || entity.get("gametype").is_some_and(|modes| !modes.contains(quake3_mode))
            || entity.get("!gametype").is_some_and(|modes| modes.contains(quake3_mode));
        let heeds_keys = match self.mode_keys {
            ModeKeys::None => false,
            ModeKeys::Items => entity.is_item(),
            ModeKeys::All => true,
        };
        let is_flagged_out =
            self.has_deathmatch_flag && mode == "dm" && entity.has_spawnflag(NOT_IN_DEATHMATCH);
        !(is_filtered_out || heeds_keys && is_keyed_out || is_flagged_out)
    }

    pub fn damage(&self, hurt: &Entity) -> f64 {
        hurt.nonzero("dmg").unwrap_or(self.hurt_damage)
    }

    pub fn role(&self, entity: &Entity) -> BrushRole {
        match entity.classname() {
            "trigger_hurt" if entity.has_spawnflag(self.hurt_off_flag) || self.damage(entity) < 0.0 => {
                BrushRole::Ignored
            }
            "trigger_hurt" if self.damage(entity) >= HEALTH => BrushRole::Trigger(Contents::HARMFUL),
            "trigger_hurt" => BrushRole::Trigger(Contents::HURTING),
            "trigger_teleport" if self.is_named_teleporter_off && entity.name().is_some() => {
                BrushRole::Ignored
            }
            "trigger_teleport" if entity.has_spawnflag(self.spectator_flag) => BrushRole::Ignored,
            "trigger_teleport" => BrushRole::Trigger(Contents::TELEPORTER),
            "trigger_push" => BrushRole::Trigger(Contents::PAD),
            // What these do depends on their targets.
            "trigger_multiple" | "trigger_once" => BrushRole::Trigger(Contents::TRIGGER),
            "func_ladder" => BrushRole::Trigger(Contents::LADDER),
            "func_static" => BrushRole::Static,
            class if self.movers.contains(&class) => BrushRole::Mover,
            class if XONOTIC.movers.contains(&class) => BrushRole::Solid,
            class if FIXED_CLASS_PREFIXES.iter().any(|prefix| class.starts_with(prefix)) => BrushRole::Solid,
            _ => BrushRole::Ignored,
        }
    }
}
