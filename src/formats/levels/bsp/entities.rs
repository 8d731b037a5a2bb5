//! The entity list, and what each entity means for a body.

use std::collections::BTreeMap;

use super::Game;
use crate::formats::flaw::Flaw;
use crate::formats::limits::MOST_ENTITIES;
use crate::formats::text::number;
use crate::geometry::{Aabb, Vec2, Vec3, raised};
use crate::level::{Contents, Place};

/// A player's origin is this far above the feet.
pub const ORIGIN_HEIGHT: f64 = 24.0;
/// How much of a door or a lift still shows when it has moved, unless the entity says.
pub const LIP: f64 = 8.0;
const TEAM_MODES: [&str; 8] = ["as", "ca", "ctf", "dom", "ft", "kh", "ons", "tdm"];
const SOLID_CLASSES: [&str; 12] = [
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

/// How an entity's brushes act.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// As their shaders say.
    Solid,
    /// The same, in the games in which a `func_static` is solid.
    Static,
    /// The same, for one that moves when a body comes.
    Moves,
    /// As this, whatever their shaders say.
    Acts(Contents),
    Nothing,
}

/// Quake's flags: a door that needs either key, and anything that a deathmatch lacks.
const LOCKED: i64 = 8 | 16;
const NOT_IN_DEATHMATCH: i64 = 2048;

pub struct Entity {
    /// Its place in the list, from 0.
    index: usize,
    pub game: Game,
    keys: BTreeMap<String, String>,
}

pub fn read(text: &str, game: Game) -> Result<Vec<Entity>, Flaw> {
    let mut entities = Vec::new();
    let (mut keys, mut key) = (None::<BTreeMap<_, _>>, None);
    // Every second piece is inside quotes.
    for (piece, quoted) in text.split('"').zip([false, true].into_iter().cycle()) {
        if !quoted {
            for brace in piece.matches(['{', '}']) {
                let done = std::mem::replace(&mut keys, (brace == "{").then(BTreeMap::new));
                entities.extend(done.map(|keys| Entity { index: entities.len(), game, keys }));
                key = None;
            }
        } else if let Some((keys, key)) = keys.as_mut().zip(key.take()) {
            keys.insert(key, piece.to_owned());
        } else {
            key = Some(piece.to_lowercase());
        }
    }
    match keys {
        Some(_) => {
            Err(Flaw::at(format!("entity {}", entities.len()), "the list ends before the entity's `}`"))
        }
        None if entities.len() > MOST_ENTITIES => {
            Err(Flaw::whole(format!("the map has more than {MOST_ENTITIES} entities")))
        }
        None => Ok(entities),
    }
}

impl Entity {
    pub fn class(&self) -> &str {
        self.get("classname").unwrap_or_default()
    }

    /// The number of its brush model, if it has one.
    pub fn model(&self) -> Option<i64> {
        self.get("model")?.strip_prefix('*')?.parse().ok()
    }

    /// Nexuiz and Xonotic keep some entities to the modes in a list, or, after a `-`, to the others.
    pub fn is_in_mode(&self, mode: &str) -> bool {
        let Some(filter) = self.get("gametypefilter").filter(|filter| !filter.is_empty()) else {
            return !(self.game == Game::Quake1 && mode == "dm" && self.has_flag(NOT_IN_DEATHMATCH));
        };
        let teams = if TEAM_MODES.contains(&mode) { "teams" } else { "noteams" };
        let listed =
            filter.trim_start_matches(['+', '-']).split(',').any(|name| name == mode || name == teams);
        listed != filter.starts_with('-')
    }

    pub fn role(&self, all: &[Self]) -> Role {
        let is_quake1 = self.game == Game::Quake1;
        match self.class() {
            "trigger_hurt" if is_quake1 => Role::Acts(Contents::HARMFUL),
            // With a name, it works only when something sets it off.
            "trigger_teleport" if is_quake1 => {
                self.get("targetname").map_or(Role::Acts(Contents::TELEPORTER), |_| Role::Nothing)
            }
            "func_static" => Role::Static,
            "trigger_hurt" if !self.has_first_flag() => Role::Acts(Contents::HARMFUL),
            "trigger_push" => Role::Acts(Contents::PAD),
            // With its first flag, it is for spectators.
            "trigger_teleport" if !self.has_first_flag() => Role::Acts(Contents::TELEPORTER),
            "func_ladder" => Role::Acts(Contents::LADDER),
            "func_plat" if self.get("targetname").is_none() => Role::Moves,
            "func_door" if self.opens_by_itself(all) => Role::Moves,
            class if SOLID_CLASSES.iter().any(|solid| class.starts_with(solid)) => Role::Solid,
            _ => Role::Nothing,
        }
    }

    /// How far its model is from where the file stores it, when at rest.
    pub fn rest_offset(&self, model: Aabb, all: &[Self]) -> Result<Vec3, Flaw> {
        Ok(match self.class() {
            "func_plat" => raised(self.origin()?, -self.lift_height(model)),
            "func_door" if self.has_first_flag() => self.origin()? + self.door_travel(model),
            "func_train" => self.target(all).unwrap_or(self).origin()?,
            _ => self.origin()?,
        })
    }

    pub fn lift_height(&self, model: Aabb) -> f64 {
        self.amount("height").unwrap_or(model.size().z - self.amount("lip").unwrap_or(LIP))
    }

    pub fn door_travel(&self, model: Aabb) -> Vec3 {
        let direction = self.direction();
        direction * (direction.abs().dot(model.size()) - self.amount("lip").unwrap_or(LIP))
    }

    pub fn direction(&self) -> Vec3 {
        let pitch = self.get("angles").and_then(|angles| number(angles.split_whitespace().next()?).ok());
        let (sin, cos) = pitch.unwrap_or(0.0).to_radians().sin_cos();
        match self.yaw() {
            -1.0 => Vec3::Z,
            -2.0 => Vec3::NEG_Z,
            yaw => (Vec2::from_angle(yaw.to_radians()) * cos).extend(-sin),
        }
    }

    /// In degrees.
    pub fn yaw(&self) -> f64 {
        let of_angles = || number(self.get("angles")?.split_whitespace().nth(1)?).ok();
        self.amount("angle").or_else(of_angles).unwrap_or(0.0)
    }

    /// Of several with the name, the last, as the game's own bots take it.
    pub fn target<'a>(&self, all: &'a [Self]) -> Option<&'a Self> {
        let name = self.get("target")?;
        all.iter().rfind(|other| other.get("targetname") == Some(name))
    }

    /// A door with a name waits for a button, and one with health has to be shot. In Quake, a trigger
    /// that is walked through often stands in for the button.
    fn opens_by_itself(&self, all: &[Self]) -> bool {
        let (is_quake1, is_shot) =
            (self.game == Game::Quake1, |entity: &Self| entity.amount("health").unwrap_or(0.0) > 0.0);
        let is_tripped = |name: &str| {
            let mut triggers =
                all.iter().filter(|other| ["trigger_once", "trigger_multiple"].contains(&other.class()));
            is_quake1
                && triggers.any(|trigger| {
                    trigger.get("target") == Some(name)
                        && trigger.get("targetname").is_none()
                        && !is_shot(trigger)
                })
        };
        let is_locked = is_quake1 && self.has_flag(LOCKED);
        self.get("targetname").is_none_or(is_tripped)
            && !is_shot(self)
            && !self.has_first_flag()
            && !is_locked
    }

    pub fn place(&self) -> Result<Option<Place>, Flaw> {
        let class = self.class().to_lowercase();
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
        let teams = [
            ("ctf_red", "red"),
            ("team1", "red"),
            ("ctf_blue", "blue"),
            ("team2", "blue"),
            ("team3", "yellow"),
            ("team4", "pink"),
        ];
        // Quake's boxes of health and ammunition have their origin at a corner.
        let is_box = self.game == Game::Quake1
            && starts(&["item_health", "item_shells", "item_spikes", "item_rockets", "item_cells"]);
        let middle = self.origin()? + if is_box { Vec3::new(16.0, 16.0, 0.0) } else { Vec3::ZERO };
        Ok(Some(Place {
            name: self.get("targetname").unwrap_or(self.class()).into(),
            kind: kind.into(),
            pos: raised(middle, if kind == "spawn" { -ORIGIN_HEIGHT } else { 0.0 }),
            zone: None,
            team: teams.iter().find(|(mark, _)| class.contains(mark)).map(|&(_, team)| team.into()),
            props: self.keys.iter().map(|(key, value)| (key.clone(), value.as_str().into())).collect(),
        }))
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.keys.get(key).map(String::as_str)
    }

    pub fn amount(&self, key: &str) -> Option<f64> {
        number(self.get(key)?.trim()).ok()
    }

    /// A door with this flag starts open, and a trigger starts off.
    fn has_first_flag(&self) -> bool {
        self.has_flag(1)
    }

    fn has_flag(&self, bits: i64) -> bool {
        self.amount("spawnflags").is_some_and(|flags| flags as i64 & bits != 0)
    }

    pub fn origin(&self) -> Result<Vec3, Flaw> {
        let mut words = self.get("origin").unwrap_or_default().split_whitespace();
        let flaw = |cause| Flaw::at(format!("entity {} ({}), origin", self.index, self.class()), cause);
        let mut next = || words.next().map_or(Ok(0.0), number).map_err(flaw);
        Ok(Vec3::new(next()?, next()?, next()?))
    }
}
