//! The entity lump: its syntax, and the keys that every game reads alike.

use std::collections::BTreeMap;

use crate::formats::error::ParseError;
use crate::formats::limits::MAX_ENTITIES;
use crate::formats::text::{self, parse_number};
use crate::geometry::{SortByNumber, Vec2, Vec3};
use crate::level::Label;

/// Entities that pass a signal on to their own targets.
const RELAYS: [&str; 5] =
    ["multi_manager", "trigger_relay", "target_relay", "target_delay", "trigger_multiple"];

/// GoldSrc's `rendermode` for a texture with holes in it. The one after it is additive, and so also hides nothing.
const MASKED_RENDER_MODE: f64 = 4.0;

pub struct Entity {
    /// In the lump, from 0.
    pub index: usize,
    pub keys: BTreeMap<String, String>,
}

pub fn read(lump: &[u8]) -> Result<Vec<Entity>, ParseError> {
    let mut entities = Vec::new();
    let mut open_entity: Option<Entity> = None;
    let mut key = None;
    for (index, piece) in text::decode(lump).split('"').enumerate() {
        let is_quoted = index % 2 == 1;
        if !is_quoted {
            for brace in piece.matches(['{', '}']) {
                entities.extend(open_entity.take());
                if brace == "{" {
                    open_entity = Some(Entity { index: entities.len(), keys: BTreeMap::new() });
                }
                key = None;
            }
        } else if let Some(entity) = &mut open_entity
            && let Some(key) = key.take()
        {
            entity.keys.insert(key, piece.to_owned());
        } else {
            key = Some(piece.to_lowercase());
        }
    }
    if let Some(entity) = open_entity {
        let cause = "the list ends before the entity's `}`";
        return Err(ParseError::at(format!("entity {}", entity.index), cause));
    }
    if entities.len() > MAX_ENTITIES {
        return Err(ParseError::new(format!("the map has more than {MAX_ENTITIES} entities")));
    }
    Ok(entities)
}

impl Entity {
    pub fn get(&self, key: &str) -> Option<&str> {
        self.keys.get(key).map(String::as_str)
    }

    pub fn number(&self, key: &str) -> Option<f64> {
        parse_number(self.get(key)?.trim()).ok()
    }

    /// As [`Self::number`], for a key that every game takes to be left out if it is 0.
    pub fn nonzero(&self, key: &str) -> Option<f64> {
        self.number(key).filter(|&number| number != 0.0)
    }

    /// The name by which signals reach the entity.
    pub fn name(&self) -> Option<&str> {
        self.get("targetname").filter(|name| !name.is_empty())
    }

    pub fn label(&self) -> Label {
        Label::new(self.name().unwrap_or(self.classname()))
    }

    /// Whether GoldSrc draws the entity as glass or as a grate.
    pub fn is_see_through(&self) -> bool {
        let is_faint = self.number("renderamt").is_none_or(|amount| amount < 255.0);
        self.nonzero("rendermode").is_some_and(|mode| mode >= MASKED_RENDER_MODE || is_faint)
    }

    pub fn is_item(&self) -> bool {
        ["item_", "weapon_", "ammo_", "holdable_"]
            .iter()
            .any(|prefix| self.classname().to_lowercase().starts_with(prefix))
    }

    pub fn classname(&self) -> &str {
        self.get("classname").unwrap_or_default()
    }

    /// The index of the entity's brush model, if it has one.
    pub fn model(&self) -> Option<i64> {
        self.get("model")?.strip_prefix('*')?.parse().ok()
    }

    pub fn has_spawnflag(&self, bits: i64) -> bool {
        self.number("spawnflags").is_some_and(|flags| flags as i64 & bits != 0)
    }

    pub fn origin(&self) -> Result<Vec3, ParseError> {
        let mut words = self.get("origin").unwrap_or_default().split_whitespace();
        let error =
            |cause| ParseError::at(format!("entity {} ({}), origin", self.index, self.classname()), cause);
        let mut next = || words.next().map_or(Ok(0.0), parse_number).map_err(error);
        Ok(Vec3::new(next()?, next()?, next()?))
    }

    /// The way that the entity moves or pushes. A yaw of -1 means up, and -2 down.
    pub fn direction(&self) -> Vec3 {
        let (sin, cos) = self.angles().x.to_radians().sin_cos();
        match self.yaw() {
            -1.0 => Vec3::Z,
            -2.0 => Vec3::NEG_Z,
            yaw => (Vec2::from_angle(yaw.to_radians()) * cos).extend(-sin),
        }
    }

    /// The pitch, yaw and roll, in degrees.
    pub fn angles(&self) -> Vec3 {
        let mut words = self.get("angles").unwrap_or_default().split_whitespace();
        let [pitch, yaw, roll] =
            [(); 3].map(|()| words.next().and_then(|word| parse_number(word).ok()).unwrap_or(0.0));
        Vec3::new(pitch, self.number("angle").unwrap_or(yaw), roll)
    }

    pub fn yaw(&self) -> f64 {
        self.angles().y
    }

    /// The entity that `target` names. Of several with the name, the game's own bots take the last.
    pub fn target<'a>(&self, all: &'a [Self]) -> Option<&'a Self> {
        self.targets(all).last()
    }

    pub fn targets<'a>(&self, all: &'a [Self]) -> impl Iterator<Item = &'a Self> {
        self.get("target").map_or(Vec::new(), |name| Self::named(name, all)).into_iter()
    }

    pub fn named<'a>(name: &str, all: &'a [Self]) -> Vec<&'a Self> {
        all.iter().filter(|other| other.name().is_some_and(|it| it.eq_ignore_ascii_case(name))).collect()
    }

    /// The entities that this one fires, each with a delay of its own. A `multi_manager` has a key for each, with `#1`, `#2` and so on after a name that it repeats.
    fn fired<'a>(&self, all: &'a [Self]) -> Vec<(&'a Self, f64)> {
        if self.classname() != "multi_manager" {
            return self.targets(all).map(|target| (target, 0.0)).collect();
        }
        let mut fired = Vec::new();
        for key in self.keys.keys() {
            let (Some(name), Some(delay)) = (key.split('#').next(), self.number(key)) else { continue };
            fired.extend(Self::named(name, all).into_iter().map(|target| (target, delay.max(0.0))));
        }
        fired.sort_by_number(|it| it.1);
        fired
    }

    /// Whether the entity has a `master` that waits for a signal, and so keeps it from working.
    pub fn is_locked(&self, all: &[Self]) -> bool {
        let waits = |master: &Self| {
            let is_input = |other: &Self| other.fired(all).iter().any(|(it, _)| it.index == master.index);
            master.classname() == "multisource"
                && (master.get("globalstate").is_some() || all.iter().any(is_input))
        };
        self.get("master").is_some_and(|name| Self::named(name, all).into_iter().any(waits))
    }

    /// The entities that a signal from this one reaches, by way of any relays, each with the delay in seconds.
    pub fn signals<'a>(&'a self, all: &'a [Self]) -> Vec<(&'a Self, f64)> {
        let mut reached = vec![(self, 0.0)];
        let mut next = 0;
        while let Some(&(source, so_far)) = reached.get(next) {
            if next == 0 || RELAYS.contains(&source.classname()) {
                let usual = if source.classname() == "target_delay" {
                    source.nonzero("wait").unwrap_or(1.0)
                } else {
                    0.0
                };
                let delay = so_far + source.nonzero("delay").unwrap_or(usual).max(0.0);
                for (target, own_delay) in source.fired(all) {
                    if reached.iter().all(|(known, _)| known.index != target.index) {
                        reached.push((target, delay + own_delay));
                    }
                }
            }
            next += 1;
        }
        reached.split_off(1)
    }
}
