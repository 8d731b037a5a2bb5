//! What the names, classes and properties in a map say about what blocks.

use serde_json::Value;

use super::document::{Property, TiledLabels};
use crate::formats::config::{LevelSettings, matches_any};

/// Names and classes that block, and properties that block when true.
const BLOCKING: [&str; 12] = [
    "collision*",
    "collider*",
    "collides",
    "collidable",
    "wall",
    "walls",
    "obstacle*",
    "obstruction*",
    "blocked",
    "blocks",
    "blocking",
    "solid",
];
/// Properties that block when false.
const OPEN: [&str; 2] = ["walkable", "passable"];

impl TiledLabels {
    pub fn class(&self) -> &str {
        if self.class.is_empty() && !["tilelayer", "objectgroup", "group"].contains(&self.kind.as_str()) {
            &self.kind
        } else {
            &self.class
        }
    }

    pub fn is_named(&self, patterns: &[impl AsRef<str>]) -> bool {
        let names: Vec<_> = [&self.name, self.class()].into_iter().filter(|name| !name.is_empty()).collect();
        matches_any(patterns, &names)
    }

    /// Whether the layer, object or tile blocks, by the config, its last property that says, or its name.
    /// `None` if nothing says.
    pub fn blocks(&self, settings: &LevelSettings) -> Option<bool> {
        if self.is_named(settings.solid()) || self.is_named(&settings.see_through) {
            return Some(true);
        }
        let by_property = self.properties.iter().rev().find_map(property_blocks);
        by_property.or_else(|| self.is_named(&BLOCKING).then_some(true))
    }
}

fn property_blocks(property: &Property) -> Option<bool> {
    let is_true = match &property.value {
        Value::Bool(is_true) => *is_true,
        Value::Number(number) => number.as_f64() != Some(0.0),
        other => other.as_str()?.to_ascii_lowercase().parse().ok()?,
    };
    if matches_any(&BLOCKING, &[&property.name]) {
        Some(is_true)
    } else if matches_any(&OPEN, &[&property.name]) {
        Some(!is_true)
    } else {
        None
    }
}
