//! Settings: the user's TOML laid over the built-in `config/waypost.toml`.

use std::collections::{BTreeMap, BTreeSet};
use std::num::{NonZeroU8, NonZeroU16, NonZeroU32, NonZeroU64, NonZeroUsize};

use serde::de::Error;
use serde::{Deserialize, Deserializer};
use toml::Spanned;
use toml::de::{DeTable, DeValue};
use wildmatch::WildMatch;

use super::error::{ParseError, suggestion};
use super::fixture_keys::FixtureKeys;
use super::text::{WholeNumberIn, whole_number};
use crate::body::{Class, in_range};
use crate::geometry::Frame;
use crate::level::{Contents, Game};
use crate::waypoints::NavSettings;

pub const DEFAULTS: &str = include_str!("../../config/waypost.toml");
/// The class that a new class inherits from, unless its `like` names another.
const BASE_CLASS: &str = "human";
const MIN_CLASS_SIZE: f64 = 0.001;

/// `config/waypost.toml` gives each setting's meaning and unit.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Config {
    pub sim: SimSettings,
    pub level: LevelSettings,
    pub terrain: TerrainSettings,
    pub tiled: TiledSettings,
    pub recorder: RecorderSettings,
    pub generator: ScriptChoice,
    pub yapb: ScriptChoice,
    pub scripts: ScriptSettings,
    links: LinkSettings,
    routes: RouteSettings,
    grid: GridSettings,
    flow: FlowSettings,
    pub crowd: CrowdSettings,
    classes: BTreeMap<String, Spanned<Class>>,
    #[serde(default)]
    fixtures: BTreeMap<String, FixtureKeys>,
    /// What the config was read from.
    #[serde(skip)]
    pub text: String,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct SimSettings {
    #[serde(deserialize_with = "in_range::tick_rate")]
    pub tick_rate: f64,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct LevelSettings {
    pub up: Frame,
    #[serde(deserialize_with = "in_range::positive")]
    pub scale: f64,
    pub game_mode: String,
    pub ignored: Vec<String>,
    pub harmful: Vec<String>,
    pub ladders: Vec<String>,
    pub see_through: Vec<String>,
    /// `None` if the key is absent. An empty list declares that a Tiled map may have no walls.
    pub solid: Option<Vec<String>>,
    /// These two are set by [`Config::for_level`].
    #[serde(skip)]
    pub(super) fixtures: BTreeMap<String, FixtureKeys>,
    #[serde(skip)]
    pub(super) game: Option<Game>,
}

impl LevelSettings {
    pub fn solid(&self) -> &[String] {
        self.solid.as_deref().unwrap_or_default()
    }

    /// The key of `fixtures` that names a part, and the name that it matches. A whole name goes before a pattern.
    pub(super) fn fixture_for<'a>(&self, names: &[&'a str]) -> Option<(&str, &'a str)> {
        let keys =
            self.fixtures.iter().filter(|(_, keys)| keys.corners.is_none()).map(|(key, _)| key.as_str());
        let mut pairs =
            keys.flat_map(|key| names.iter().filter(|name| !name.is_empty()).map(move |&name| (key, name)));
        // A BSP's models are called `*1`, `*2` and so on.
        let is_model = |key: &str| key.strip_prefix('*').is_some_and(|digits| digits.parse::<u32>().is_ok());
        let whole = pairs.clone().find(|(key, name)| key.eq_ignore_ascii_case(name));
        whole.or_else(|| pairs.find(|&(key, name)| !is_model(key) && matches_any(&[key], &[name])))
    }

    /// The contents that the config gives to a part with these names; `None` if no pattern matches them.
    /// `default` is what the part has without the config.
    pub(super) fn matched_contents(&self, names: &[&str], default: Contents) -> Option<Contents> {
        let rules: [(&[String], _); 5] = [
            (&self.ignored, Contents::empty()),
            (&self.harmful, (default - Contents::HAZARD) | Contents::HARMFUL),
            (&self.ladders, Contents::LADDER),
            (&self.see_through, Contents::SOLID),
            (self.solid(), Contents::WALL),
        ];
        rules.into_iter().find(|(patterns, _)| matches_any(patterns, names)).map(|(_, contents)| contents)
    }
}

/// Whether any wildcard pattern matches any name, in either case.
pub fn matches_any(patterns: &[impl AsRef<str>], names: &[&str]) -> bool {
    let mut patterns = patterns.iter().map(|pattern| WildMatch::new_case_insensitive(pattern.as_ref()));
    patterns.any(|pattern| names.iter().any(|name| pattern.matches(name)))
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct TerrainSettings {
    #[serde(deserialize_with = "in_range::positive")]
    pub tile: f64,
    #[serde(deserialize_with = "in_range::not_negative")]
    pub height: f64,
    #[serde(deserialize_with = "in_range::not_negative")]
    pub water: f64,
    #[serde(deserialize_with = "count::<_, _, 255>")]
    pub cells: NonZeroU8,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct TiledSettings {
    pub floors: Vec<String>,
    #[serde(deserialize_with = "tile_numbers")]
    pub solid_tiles: BTreeSet<u32>,
    #[serde(deserialize_with = "count::<_, _, 255>")]
    pub cells: NonZeroU8,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct RecorderSettings {
    pub rule: Rule,
    #[serde(deserialize_with = "in_range::not_negative")]
    pub spacing: f64,
    pub script: String,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct ScriptChoice {
    pub script: String,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct ScriptSettings {
    #[serde(deserialize_with = "count::<_, _, { u64::MAX }>")]
    pub budget: NonZeroU64,
    #[serde(deserialize_with = "count::<_, _, 65535>")]
    pub memory_mb: NonZeroU16,
    pub folders: Vec<String>,
    pub shell: bool,
    pub native_modules: bool,
    pub bytecode: bool,
}

impl ScriptSettings {
    pub fn has_same_permissions(&self, other: &Self) -> bool {
        self.folders == other.folders
            && self.shell == other.shell
            && self.native_modules == other.native_modules
            && self.bytecode == other.bytecode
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
#[serde(deny_unknown_fields, expecting = "a table")]
struct LinkSettings {
    #[serde(deserialize_with = "in_range::ratio")]
    detour: f64,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
struct RouteSettings {
    #[serde(deserialize_with = "count::<_, _, { u64::MAX }>")]
    ends: NonZeroUsize,
    #[serde(deserialize_with = "whole_number")]
    cache_bytes: usize,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
struct GridSettings {
    #[serde(deserialize_with = "count::<_, _, { u32::MAX as u64 }>")]
    most_cells: NonZeroU32,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
struct FlowSettings {
    #[serde(deserialize_with = "whole_number")]
    cache_bytes: usize,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct CrowdSettings {
    pub pushing: bool,
}

#[derive(Debug, thiserror::Error)]
#[error("unknown class `{name}`; {suggestion}")]
pub struct UnknownClass {
    pub name: String,
    suggestion: String,
}

impl Config {
    /// Lays `text` over the defaults, so an empty text gives the defaults.
    pub fn read(text: &str) -> Result<Self, ParseError> {
        let locate = |error| ParseError::from_toml(text, &error);
        let mut merged = DeTable::parse(DEFAULTS).map_err(locate)?;
        let mut user = DeTable::parse(text).map_err(locate)?.into_inner();
        let mut classes = DeTable::new();
        for (source, table) in [(DEFAULTS, merged.get_mut()), (text, &mut user)] {
            if let Some(DeValue::Table(defined)) = table.get_mut("classes").map(Spanned::get_mut) {
                add_classes(&mut classes, &std::mem::take(defined), source)?;
            }
        }
        if let Some(slot) = merged.get_mut().get_mut("classes") {
            *slot.get_mut() = DeValue::Table(classes);
        }
        overlay(merged.get_mut(), user);

        let config = Self::deserialize(toml::Deserializer::from(merged)).map_err(locate)?;
        for (name, class) in &config.classes {
            if class.get_ref().size() < MIN_CLASS_SIZE {
                let cause = format!("class `{name}` needs a `width` or a `cell` above 0");
                return Err(ParseError::at_offset(text, class.span().start, cause));
            }
        }
        Ok(Self { text: text.into(), ..config })
    }

    /// As [`Self::read`], for a config that may be anyone's: it can name no script, and grant none anything.
    pub fn read_untrusted(text: &str) -> Result<Self, ParseError> {
        let Self { recorder, generator, yapb, scripts, .. } = Self::read("")?;
        Ok(Self { recorder, generator, yapb, scripts, ..Self::read(text)? })
    }

    /// A class in the level's units.
    pub fn class(&self, name: &str) -> Result<Class, UnknownClass> {
        let Some(class) = self.classes.get(name) else {
            return Err(UnknownClass { name: name.into(), suggestion: suggestion(name, self.class_names()) });
        };
        let mut class = class.get_ref().clone();
        class.name = name.into();
        Ok(class.scaled(self.level.scale))
    }

    /// This config for reading one level's file, with the fixtures that it gives to that level and the rules of a game.
    pub fn for_level(&self, file_name: &str, game: Option<Game>) -> Self {
        let names = [file_name, file_name.rsplit_once('.').map_or(file_name, |(stem, _)| stem)];
        let mut config = self.clone();
        config.level.game = game;
        config.level.fixtures = self.fixtures.clone();
        config
            .level
            .fixtures
            .retain(|_, keys| keys.levels.as_ref().is_none_or(|levels| matches_any(&levels.0, &names)));
        config
    }

    /// Whether a level's file gives the same level under both configs.
    pub fn has_same_level_settings(&self, other: &Self) -> bool {
        self.level == other.level
            && self.terrain == other.terrain
            && self.tiled == other.tiled
            && self.fixtures == other.fixtures
    }

    pub fn class_names(&self) -> Vec<&str> {
        self.classes.keys().map(String::as_str).collect()
    }

    pub fn nav_settings(&self) -> NavSettings {
        NavSettings {
            detour: self.links.detour,
            ends: self.routes.ends.get(),
            cache_bytes: self.routes.cache_bytes,
            max_cells: self.grid.most_cells.get() as usize,
            flow_bytes: self.flow.cache_bytes,
        }
    }
}

/// Deserializes a whole number from 1 to `MAX`.
fn count<'de, D: Deserializer<'de>, T: TryFrom<NonZeroU64>, const MAX: u64>(
    source: D,
) -> Result<T, D::Error> {
    let number = source.deserialize_u64(WholeNumberIn(1..=MAX))?;
    let count = NonZeroU64::new(number).and_then(|number| T::try_from(number).ok());
    count.ok_or_else(|| D::Error::custom(format!("{number} is too large")))
}

fn tile_numbers<'de, D: Deserializer<'de>>(source: D) -> Result<BTreeSet<u32>, D::Error> {
    #[derive(Deserialize)]
    struct TileNumber(#[serde(deserialize_with = "whole_number")] u32);

    Ok(Vec::<TileNumber>::deserialize(source)?.iter().map(|tile| tile.0).collect())
}

/// Sets each key of `changes` in `base`. A table is merged with the one that is there.
fn overlay<'a>(base: &mut DeTable<'a>, changes: DeTable<'a>) {
    for (key, value) in changes {
        let span = value.span();
        match (base.get_mut(key.get_ref().as_ref()).map(Spanned::get_mut), value.into_inner()) {
            (Some(DeValue::Table(inner)), DeValue::Table(changes)) => overlay(inner, changes),
            (_, value) => {
                base.insert(key, Spanned::new(span, value));
            }
        }
    }
}

/// Adds the classes `defined` in `text` to the `known` ones, parents first. Each inherits the keys that it leaves out.
fn add_classes<'a>(known: &mut DeTable<'a>, defined: &DeTable<'a>, text: &str) -> Result<(), ParseError> {
    let mut pending: Vec<_> = defined.iter().collect();
    while !pending.is_empty() {
        let is_pending = |name: &str| pending.iter().any(|(key, _)| key.get_ref() == name);
        let ready = pending.iter().position(|(name, class)| {
            let parent = parent_name(name.get_ref(), class.get_ref(), known);
            parent == name.get_ref() || !is_pending(parent)
        });
        let (name, class) = pending.remove(ready.unwrap_or(0));
        let offset = class.get_ref().get("like").unwrap_or(class).span().start;
        let fail = |cause: String| Err(ParseError::at_offset(text, offset, cause));
        if ready.is_none() {
            return fail(format!("class `{name}` is like a class that is like it in turn"));
        }
        let DeValue::Table(changes) = class.get_ref() else {
            return fail(format!("class `{name}` must be a table, as in [classes.name]"));
        };
        let parent = parent_name(name.get_ref(), class.get_ref(), known);
        let mut merged = match known.get(parent).map(Spanned::get_ref) {
            Some(DeValue::Table(inherited)) => inherited.clone(),
            _ if known.is_empty() => DeTable::new(),
            _ => {
                let names = known.keys().chain(defined.keys()).map(|key| key.get_ref().as_ref());
                return fail(format!("`like` names no class; {}", suggestion(parent, names)));
            }
        };
        overlay(&mut merged, changes.clone());
        merged.remove("like");
        known.insert(name.clone(), Spanned::new(class.span(), DeValue::Table(merged)));
    }
    Ok(())
}

/// The class to inherit from. With no `like`, a known class inherits from its own earlier definition.
fn parent_name<'a>(name: &'a str, class: &'a DeValue, known: &DeTable) -> &'a str {
    match class.get("like") {
        Some(like) => like.get_ref().as_str().unwrap_or_default(),
        None if known.contains_key(name) => name,
        None => BASE_CLASS,
    }
}
