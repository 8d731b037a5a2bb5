//! The named positions of a level.

use super::fixtures::Volume;
use super::unique_names::make_unique;
use crate::geometry::Vec3;

/// A spawn, an item or any other spot that the level names.
#[derive(Clone)]
pub struct Place {
    /// Unique within the level.
    pub name: String,
    pub kind: String,
    /// The position that the level gives, which is often above the floor.
    pub pos: Vec3,
    /// For a place that is a volume, such as a bomb site, its shape.
    pub shape: Option<Volume>,
    /// In a room, the zone that the place is in.
    pub zone: Option<u32>,
    pub team: Option<String>,
    pub props: serde_json::Map<String, serde_json::Value>,
}

impl Place {
    /// The kind that a name suggests: its first word, in lower case.
    pub fn kind_from_name(name: &str) -> String {
        let word = name.split(|letter: char| !letter.is_alphabetic()).find(|word| !word.is_empty());
        word.unwrap_or("place").to_lowercase()
    }
}

pub fn with_unique_names(mut places: Vec<Place>) -> Vec<Place> {
    make_unique(places.iter_mut().map(|place| &mut place.name).collect());
    places
}
