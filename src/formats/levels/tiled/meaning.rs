//! What the names, classes and properties in a map say about what blocks.

use serde_json::Value;

use super::document::Labels;
use crate::formats::config::LevelSettings;
use crate::formats::levels::surfaces::is_listed;

/// As names and classes, and as properties that are true.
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
/// As properties that are false.
const OPEN: [&str; 2] = ["walkable", "passable"];

impl Labels {
    pub fn class(&self) -> &str {
        if self.class.is_empty() && !["tilelayer", "objectgroup", "group"].contains(&self.kind.as_str()) {
            &self.kind
        } else {
            &self.class
        }
    }

    pub fn is_named(&self, patterns: &[impl AsRef<str>]) -> bool {
        is_listed(
            patterns,
            &Vec::from_iter([&self.name, self.class()].into_iter().filter(|name| !name.is_empty())),
        )
    }

    /// `None` if nothing says.
    pub fn blocks(&self, settings: &LevelSettings) -> Option<bool> {
        let by_property = self.properties.iter().rev().find_map(|property| {
            let truth = match &property.value {
                Value::Bool(truth) => *truth,
                Value::Number(number) => number.as_f64() != Some(0.0),
                other => {
                    ["false", "true"]
                        .iter()
                        .position(|word| other.as_str().is_some_and(|own| own.eq_ignore_ascii_case(word)))?
                        == 1
                }
            };
            is_listed(&BLOCKING, &[&property.name])
                .then_some(truth)
                .or(is_listed(&OPEN, &[&property.name]).then_some(!truth))
        });
        let is_solid = self.is_named(settings.solid()) || self.is_named(&settings.see_through);
        is_solid.then_some(true).or(by_property).or(self.is_named(&BLOCKING).then_some(true))
    }
}
