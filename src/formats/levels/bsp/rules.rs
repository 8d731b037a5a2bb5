//! Each game's entity rules, as a table. A new game is a new [`Rules`].
//!
//! Lengths are in map units, and times in seconds.

use glam::DQuat;

use super::entities::Entity;
use crate::geometry::{Aabb, Vec3};
use crate::level::{Contents, Game};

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

/// A part of a classname, and the team that it stands for.
const TEAMS: [(&str, &str); 6] = [
    ("ctf_red", "red"),
    ("team1", "red"),
    ("ctf_blue", "blue"),
    ("team2", "blue"),
    ("team3", "yellow"),
    ("team4", "pink"),
];

/// A place's kind, and its team.
pub type PlaceKind = (&'static str, Option<&'static str>);

/// What makes several doors the leaves of one.
#[derive(Clone, Copy, PartialEq)]
pub enum Leaves {
    SameTeamKey,
    Touching,
    /// Each door works by itself.
    None,
}

/// Which entities `notfree`, `notteam`, `notq3a` and `gametype` apply to.
#[derive(Clone, Copy, PartialEq)]
pub enum ModeKeys {
    None,
    Items,
    All,
}

/// What a `trigger_push` with no target does.
#[derive(Clone, Copy, PartialEq)]
pub enum UnaimedPads {
    DoNothing,
    /// It throws a body along its angles, at ten times its `speed`.
    Throw,
    /// It adds its `speed` to that of a body inside it.
    Push,
}

/// The point of a train that follows its path.
#[derive(Clone, Copy, PartialEq)]
pub enum TrainAnchor {
    Origin,
    LowestCorner,
    Center,
}

pub struct Rules {
    /// How far a player's origin is above the feet.
    pub origin_height: f64,
    /// How an entity's brushes act.
    pub role: fn(&Self, &Entity, &[Entity]) -> BrushRole,
    /// How an entity's model is turned, at rest, from how the file has it.
    pub rotation: fn(&Entity, &[Entity]) -> DQuat,
    /// The kind of place that an entity is, and its team.
    pub place: fn(&Entity, &[Entity]) -> Option<PlaceKind>,
    /// Whether a trigger or a ladder acts only on a body that touches its very shape.
    pub has_exact_triggers: bool,
    /// The classes of the entities that move.
    pub movers: &'static [&'static str],
    /// Whether a key of 0 counts as left out, as it does in QuakeC.
    pub is_zero_unset: bool,
    pub door_speed: f64,
    pub door_wait: f64,
    /// How much of a door still shows when it has moved, unless the entity says.
    pub door_lip: f64,
    /// The speed and the wait of a door that turns.
    pub turning_door: (f64, f64),
    /// The spawnflags of a door that has to be used, and of one that stays open until it is set going again.
    pub used_door_flag: i64,
    pub toggle_flag: i64,
    /// The spawnflags of a door that always turns the same way. If set, any other swings away from whoever opens it.
    pub one_way_flag: Option<i64>,
    /// The spawnflags of a button that works by touch. If set, any other has to be used.
    pub touch_button_flag: Option<i64>,
    /// The spawnflags of a rotor that turns from the start. If set, any other stands still.
    pub running_rotor_flag: Option<i64>,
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
    pub train_anchor: TrainAnchor,
    /// Whether a train with a name waits for a signal. If not, each corner may set its speed.
    pub is_named_train_off: bool,
    /// The damage of a `trigger_hurt` that gives none, and how often it is dealt.
    pub hurt_damage: f64,
    pub hurt_interval: f64,
    /// The share of its `dmg` that is dealt each time.
    pub hurt_share: f64,
    /// The spawnflags of a `trigger_hurt` that is slow, and of one that starts off.
    pub slow_hurt_flag: i64,
    pub hurt_off_flag: i64,
    /// Whether a pad may throw at a target.
    pub has_aimed_pads: bool,
    pub unaimed_pads: UnaimedPads,
    /// How far above its target a teleporter puts a player's origin.
    pub exit_height: f64,
    /// Whether the player comes out at rest.
    pub is_exit_at_rest: bool,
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
    origin_height: 24.0,
    role: quake_role,
    rotation: |_, _| DQuat::IDENTITY,
    place: quake_place,
    has_exact_triggers: false,
    movers: &["func_door", "func_plat", "func_button", "func_train"],
    is_zero_unset: true,
    door_speed: 100.0,
    door_wait: 3.0,
    door_lip: 8.0,
    turning_door: (50.0, 1.0),
    used_door_flag: 0,
    toggle_flag: 0,
    one_way_flag: None,
    touch_button_flag: None,
    running_rotor_flag: None,
    leaves: Leaves::Touching,
    door_field: |door| door.expanded(Vec3::new(60.0, 60.0, 8.0)),
    key_flags: 8 | 16,
    lift_speed: 150.0,
    lift_wait: 1.0,
    lift_lip: 8.0,
    reads_lift_height: true,
    reads_lift_lip: false,
    named_lift_rests_up: true,
    train_anchor: TrainAnchor::LowestCorner,
    is_named_train_off: true,
    hurt_damage: 5.0,
    hurt_interval: 1.0,
    hurt_share: 1.0,
    slow_hurt_flag: 0,
    hurt_off_flag: 0,
    has_aimed_pads: false,
    unaimed_pads: UnaimedPads::Throw,
    exit_height: 27.0,
    is_exit_at_rest: false,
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
    train_anchor: TrainAnchor::Origin,
    is_named_train_off: false,
    hurt_interval: 0.1,
    slow_hurt_flag: 16,
    hurt_off_flag: 1,
    has_aimed_pads: true,
    unaimed_pads: UnaimedPads::DoNothing,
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
        hurt.nonzero("dmg").unwrap_or(self.hurt_damage) * self.hurt_share
    }
}

/// How an entity's brushes act in the Quake family.
pub fn quake_role(rules: &Rules, entity: &Entity, _: &[Entity]) -> BrushRole {
    match entity.classname() {
        "trigger_hurt" if entity.has_spawnflag(rules.hurt_off_flag) || rules.damage(entity) < 0.0 => {
            BrushRole::Ignored
        }
        "trigger_hurt" if rules.damage(entity) >= HEALTH => BrushRole::Trigger(Contents::HARMFUL),
        "trigger_hurt" => BrushRole::Trigger(Contents::HURTING),
        "trigger_teleport" if rules.is_named_teleporter_off && entity.name().is_some() => BrushRole::Ignored,
        "trigger_teleport" if entity.has_spawnflag(rules.spectator_flag) => BrushRole::Ignored,
        "trigger_teleport" => BrushRole::Trigger(Contents::TELEPORTER),
        "trigger_push" => BrushRole::Trigger(Contents::PAD),
        // What these do depends on their targets.
        "trigger_multiple" | "trigger_once" => BrushRole::Trigger(Contents::TRIGGER),
        "func_ladder" => BrushRole::Trigger(Contents::LADDER),
        "func_static" => BrushRole::Static,
        class if rules.movers.contains(&class) => BrushRole::Mover,
        class if XONOTIC.movers.contains(&class) => BrushRole::Solid,
        class if FIXED_CLASS_PREFIXES.iter().any(|prefix| class.starts_with(prefix)) => BrushRole::Solid,
        _ => BrushRole::Ignored,
    }
}

fn quake_place(entity: &Entity, _: &[Entity]) -> Option<PlaceKind> {
    let class = entity.classname().to_lowercase();
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| class.starts_with(prefix));
    let kind = if starts(&["item_flag_"]) || (starts(&["team_ctf_"]) && class.ends_with("flag")) {
        "flag"
    } else if starts(&["info_player_", "team_ctf_"]) && class != "info_player_intermission" {
        "spawn"
    } else if entity.is_item() && class != "item_botroam" {
        "item"
    } else {
        return None;
    };
    Some((kind, TEAMS.iter().find(|(part, _)| class.contains(part)).map(|&(_, team)| team)))
}
