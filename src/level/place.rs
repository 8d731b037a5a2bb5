//! The named positions of a level.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::geometry::Vec3;

/// A spawn, an item or any other spot that the level names.
#[derive(Clone, Debug)]
pub struct Place {
    /// Unique within the level.
    pub name: String,
    pub kind: String,
    /// The position that the level gives, which is often above the floor.
    pub pos: Vec3,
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

/// Gives every place after the first of its name a number, as in `spawn_2`.
pub fn with_unique_names(mut places: Vec<Place>) -> Vec<Place> {
    let mut taken: FxHashSet<_> = places.iter().map(|place| place.name.clone()).collect();
    let mut counts = FxHashMap::default();
    for place in &mut places {
        let count = counts.entry(place.name.clone()).or_insert(0);
        *count += 1;
        if *count > 1 {
            while !taken.insert(format!("{}_{count}", place.name)) {
                *count += 1;
            }
            place.name = format!("{}_{count}", place.name);
        }
    }
    places
}
