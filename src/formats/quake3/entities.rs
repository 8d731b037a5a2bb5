//! The entity list, and what each entity means for a body.

use std::collections::BTreeMap;

use crate::formats::Flaw;
use crate::formats::text::number;
use crate::geometry::{Aabb, Vec2, Vec3, raised};
use crate::level::Place;

/// A player's origin is this far above the feet.
const ORIGIN_HEIGHT: f64 = 24.0;
/// How much of a door or a lift still shows when it has moved, unless the entity says.
const LIP: f64 = 8.0;
const TEAM_MODES: [&str; 8] = ["as", "ca", "ctf", "dom", "ft", "kh", "ons", "tdm"];
const SOLID_CLASSES: [&str; 11] = [
    "func_assault",
    "func_bobbing",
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
    Hurts,
    Nothing,
}

pub struct Entity {
    /// Its place in the list, from 0.
    index: usize,
    keys: BTreeMap<String, String>,
}

pub fn read(text: &str) -> Result<Vec<Entity>, Flaw> {
    let mut entities = Vec::new();
    let (mut keys, mut key) = (None::<BTreeMap<_, _>>, None);
    // Every second piece is inside quotes.
    for (piece, quoted) in text.split('"').zip([false, true].into_iter().cycle()) {
        if !quoted {
            for brace in piece.matches(['{', '}']) {
                let done = std::mem::replace(&mut keys, (brace == "{").then(BTreeMap::new));
                entities.extend(done.map(|keys| Entity { index: entities.len(), keys }));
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
            return true;
        };
        let teams = if TEAM_MODES.contains(&mode) { "teams" } else { "noteams" };
        let listed =
            filter.trim_start_matches(['+', '-']).split(',').any(|name| name == mode || name == teams);
        listed != filter.starts_with('-')
    }

    pub fn role(&self) -> Role {
        match self.class() {
            "func_static" => Role::Static,
            "trigger_hurt" if !self.has_first_flag() => Role::Hurts,
            class if SOLID_CLASSES.iter().any(|solid| class.starts_with(solid)) => Role::Solid,
            _ => Role::Nothing,
        }
    }

    /// How far its model is from where the file stores it, when at rest.
    pub fn rest_offset(&self, model: Aabb, all: &[Self]) -> Result<Vec3, Flaw> {
        let lip = self.amount("lip").unwrap_or(LIP);
        Ok(match self.class() {
            "func_plat" => raised(self.origin()?, -self.amount("height").unwrap_or(model.size().z - lip)),
            "func_door" if self.has_first_flag() => {
                let direction = match self.amount("angle").unwrap_or(0.0) {
                    -1.0 => Vec3::Z,
                    -2.0 => Vec3::NEG_Z,
                    yaw => Vec2::from_angle(yaw.to_radians()).extend(0.0),
                };
                self.origin()? + direction * (direction.abs().dot(model.size()) - lip)
            }
            "func_train" => {
                let is_target = |other: &&Self| {
                    self.get("target").is_some_and(|name| other.get("targetname") == Some(name))
                };
                all.iter().find(is_target).unwrap_or(self).origin()?
            }
            _ => self.origin()?,
        })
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
        Ok(Some(Place {
            name: self.get("targetname").unwrap_or(self.class()).into(),
            kind: kind.into(),
            pos: raised(self.origin()?, if kind == "spawn" { -ORIGIN_HEIGHT } else { 0.0 }),
            team: teams.iter().find(|(mark, _)| class.contains(mark)).map(|&(_, team)| team.into()),
            props: self.keys.iter().map(|(key, value)| (key.clone(), value.as_str().into())).collect(),
        }))
    }

    fn get(&self, key: &str) -> Option<&str> {
        self.keys.get(key).map(String::as_str)
    }

    fn amount(&self, key: &str) -> Option<f64> {
        number(self.get(key)?.trim()).ok()
    }

    /// A door with this flag starts open, and a trigger starts off.
    fn has_first_flag(&self) -> bool {
        self.amount("spawnflags").is_some_and(|flags| flags as i64 & 1 == 1)
    }

    fn origin(&self) -> Result<Vec3, Flaw> {
        let mut words = self.get("origin").unwrap_or_default().split_whitespace();
        let flaw = |cause| Flaw::at(format!("entity {} ({}), origin", self.index, self.class()), cause);
        let mut next = || words.next().map_or(Ok(0.0), number).map_err(flaw);
        Ok(Vec3::new(next()?, next()?, next()?))
    }
}
