//! Settings: the user's TOML laid over the built-in `config/waypost.toml`.

use std::collections::{BTreeMap, BTreeSet};
use std::num::{NonZeroU8, NonZeroU16, NonZeroU32, NonZeroU64, NonZeroUsize};

use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::flaw::{Flaw, suggestion};
use crate::body::{Class, bounded};
use crate::geometry::Frame;
use crate::waypoints::Tuning;

pub const DEFAULTS: &str = include_str!("../../config/waypost.toml");
/// The class that another starts as, unless it says otherwise.
const BASE_CLASS: &str = "human";

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Config {
    pub sim: SimSettings,
    pub level: LevelSettings,
    pub terrain: TerrainSettings,
    pub tiled: TiledSettings,
    pub recorder: RecorderSettings,
    pub generator: GeneratorSettings,
    pub scripts: ScriptSettings,
    links: LinkSettings,
    routes: RouteSettings,
    grid: GridSettings,
    flow: FlowSettings,
    pub crowd: CrowdSettings,
    classes: BTreeMap<String, Spanned<Class>>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SimSettings {
    #[serde(deserialize_with = "bounded::tick_rate")]
    pub tick_rate: f64,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LevelSettings {
    pub up: Frame,
    #[serde(deserialize_with = "bounded::positive")]
    pub scale: f64,
    pub game_mode: String,
    pub ignored: Vec<String>,
    pub harmful: Vec<String>,
    pub ladders: Vec<String>,
    pub see_through: Vec<String>,
    /// `None` if the config does not say. An empty list does say: that a Tiled map may have no walls.
    pub solid: Option<Vec<String>>,
}

impl LevelSettings {
    pub fn solid(&self) -> &[String] {
        self.solid.as_deref().unwrap_or_default()
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TerrainSettings {
    #[serde(deserialize_with = "bounded::positive")]
    pub tile: f64,
    #[serde(deserialize_with = "bounded::not_negative")]
    pub height: f64,
    #[serde(deserialize_with = "bounded::not_negative")]
    pub water: f64,
    pub cells: NonZeroU8,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TiledSettings {
    pub floors: Vec<String>,
    pub solid_tiles: BTreeSet<u32>,
    pub cells: NonZeroU8,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RecorderSettings {
    pub rule: Rule,
    #[serde(deserialize_with = "bounded::not_negative")]
    pub spacing: f64,
    pub script: String,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GeneratorSettings {
    pub script: String,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ScriptSettings {
    pub budget: NonZeroU64,
    pub memory_mb: NonZeroU16,
    pub folders: Vec<String>,
    pub shell: bool,
    pub native_modules: bool,
    pub bytecode: bool,
}

impl ScriptSettings {
    pub fn grants_the_same_as(&self, other: &Self) -> bool {
        let grants = |all: &Self| (all.folders.clone(), all.shell, all.native_modules, all.bytecode);
        grants(self) == grants(other)
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Rule {
    /// A waypoint at each corner that the graph does not yet go round, then pruning
    Corners,
    /// A waypoint only where all sight of the others is lost, or comes back
    Classic,
}

impl Rule {
    pub fn name(self) -> &'static str {
        match self {
            Self::Corners => "corners",
            Self::Classic => "classic",
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct LinkSettings {
    #[serde(deserialize_with = "bounded::ratio")]
    detour: f64,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct RouteSettings {
    ends: NonZeroUsize,
    cache_bytes: usize,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct GridSettings {
    most_cells: NonZeroU32,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct FlowSettings {
    cache_bytes: usize,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CrowdSettings {
    pub pushing: bool,
}

impl Config {
    /// An empty text gives the defaults.
    pub fn read(text: &str) -> Result<Self, Flaw> {
        let flaw = |error| Flaw::from_toml(text, &error);
        let mut merged = DeTable::parse(DEFAULTS).map_err(flaw)?;
        let mut own = DeTable::parse(text).map_err(flaw)?.into_inner();
        let mut classes = DeTable::new();
        for (source, table) in [(DEFAULTS, merged.get_mut()), (text, &mut own)] {
            if let Some(DeValue::Table(defined)) = table.get_mut("classes").map(Spanned::get_mut) {
                classes = inherit(source, &std::mem::take(defined), classes)?;
            }
        }
        if let Some(slot) = merged.get_mut().get_mut("classes") {
            *slot.get_mut() = DeValue::Table(classes);
        }
        overlay(merged.get_mut(), own);

        let config = Self::deserialize(toml::Deserializer::from(merged)).map_err(flaw)?;
        match config.classes.iter().find(|(_, class)| class.get_ref().size() < 0.001) {
            Some((name, class)) => Err(Flaw::at_offset(
                text,
                class.span().start,
                format!("class `{name}` needs a `width` or a `cell` above 0"),
            )),
            None => Ok(config),
        }
    }

    /// A class in the level's units, or a message that says there is no such class.
    pub fn class(&self, name: &str) -> Result<Class, String> {
        let known = || suggestion(name, self.class_names());
        let mut class = self
            .classes
            .get(name)
            .ok_or_else(|| format!("unknown class `{name}`; {}", known()))?
            .get_ref()
            .clone();
        class.name = name.into();
        Ok(class.scaled(self.level.scale))
    }

    /// Whether a level's file gives the same level under both.
    pub fn reads_levels_as(&self, other: &Self) -> bool {
        self.level == other.level && self.terrain == other.terrain && self.tiled == other.tiled
    }

    pub fn class_names(&self) -> Vec<&str> {
        self.classes.keys().map(String::as_str).collect()
    }

    pub fn tuning(&self) -> Tuning {
        Tuning {
            detour: self.links.detour,
            ends: self.routes.ends.get(),
            cache_bytes: self.routes.cache_bytes,
            most_cells: self.grid.most_cells.get() as usize,
            flow_bytes: self.flow.cache_bytes,
        }
    }
}

fn overlay<'a>(base: &mut DeTable<'a>, changes: DeTable<'a>) {
    for (key, value) in changes {
        let span = value.span();
        match (base.get_mut(key.get_ref().as_ref()).map(Spanned::get_mut), value.into_inner()) {
            (Some(DeValue::Table(inner)), DeValue::Table(changes)) => overlay(inner, changes),
            (_, value) => _ = base.insert(key, Spanned::new(span, value)),
        }
    }
}

/// Adds the classes `defined` in `text` to the `known` ones, each filled in from the one that it is like.
fn inherit<'a>(text: &str, defined: &DeTable<'a>, mut known: DeTable<'a>) -> Result<DeTable<'a>, Flaw> {
    let mut pending: Vec<_> = defined.iter().collect();
    while !pending.is_empty() {
        let parent_of = |name: &str, class: &DeValue| match class.get("like") {
            Some(like) => like.get_ref().as_str().unwrap_or_default().to_owned(),
            None => if known.contains_key(name) { name } else { BASE_CLASS }.to_owned(),
        };
        let is_pending = |name: &str| pending.iter().any(|(key, _)| key.get_ref() == name);
        let ready = pending.iter().position(|(name, class)| {
            let parent = parent_of(name.get_ref(), class.get_ref());
            parent == *name.get_ref() || !is_pending(&parent)
        });
        let (name, class) = pending.remove(ready.unwrap_or(0));
        let place = class.get_ref().get("like").unwrap_or(class).span().start;
        let fail = |cause: String| Err(Flaw::at_offset(text, place, cause));
        let (Some(_), DeValue::Table(own)) = (ready, class.get_ref()) else {
            let cause = if ready.is_some() {
                "must be a table, as in [classes.name]"
            } else {
                "is like a class that is like it in turn"
            };
            return fail(format!("class `{}` {cause}", name.get_ref()));
        };
        let parent = parent_of(name.get_ref(), class.get_ref());
        let mut whole = match known.get(parent.as_str()).map(Spanned::get_ref) {
            Some(DeValue::Table(inherited)) => inherited.clone(),
            _ if known.is_empty() => DeTable::new(),
            _ => {
                let names = known.keys().chain(defined.keys()).map(|key| key.get_ref().as_ref());
                return fail(format!("`like` names no class; {}", suggestion(&parent, names)));
            }
        };
        overlay(&mut whole, own.clone());
        whole.remove("like");
        known.insert(name.clone(), Spanned::new(class.span(), DeValue::Table(whole)));
    }
    Ok(known)
}
