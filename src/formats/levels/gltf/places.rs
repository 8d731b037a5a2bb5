//! The nodes that are places.

use serde_json::{Map, Value};

use super::document::Node;
use super::extensions::LIGHTS;
use super::hints::hint;
use super::scene::Placed;
use super::{Reader, position};
use crate::formats::flaw::Flaw;
use crate::formats::limits::{Budget, MOST_BYTES};
use crate::geometry::Vec3;
use crate::level::{Contents, Place};

impl Reader<'_> {
    pub(super) fn places(&self, nodes: &[Placed]) -> Result<Vec<Place>, Flaw> {
        let bytes = Budget::new(MOST_BYTES / 16, "the level's places and their extras come to too much");
        let mut places = Vec::new();
        for placed in nodes {
            if self.settings.contents_of(&placed.names, Contents::WALL) != Some(Contents::empty())
                && let Some(place) = self.place_of(placed.node)
            {
                places.extend(self.copies(&place, placed, &bytes).map_err(|flaw| placed.blame(&flaw))?);
            }
        }
        Ok(places)
    }

    /// A named empty is a place, and so is any node whose `extras` give a kind. It has no position yet.
    fn place_of(&self, node: &Node) -> Option<Place> {
        let extras = node.extras.as_ref().and_then(|raw| serde_json::from_str(raw.get()).ok());
        let props: Map<String, Value> = extras.unwrap_or_default();
        let text = |key: &str| {
            props.get(key).map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned))
        };
        let is_bare = !self.has_mesh(node) && node.camera.is_none() && !node.extensions.has(LIGHTS);
        let is_empty = is_bare && (node.children().is_empty() || !props.is_empty());
        let name = node.name.as_deref().filter(|name| !name.is_empty());
        let kind = match (text("kind"), name) {
            (Some(kind), _) => kind,
            (None, Some(name)) if is_empty && hint(name).is_none() => {
                text("type").unwrap_or_else(|| Place::kind_by(name))
            }
            _ => return None,
        };
        let name = name.unwrap_or(&kind).to_owned();
        Some(Place { name, kind, pos: Vec3::ZERO, zone: None, team: text("team"), props })
    }

    /// A place stands at each instance of its node.
    fn copies(&self, place: &Place, placed: &Placed, bytes: &Budget) -> Result<Vec<Place>, Flaw> {
        let instances = &placed.instances;
        let extras = placed.node.extras.as_ref().map_or(0, |raw| raw.get().len());
        let size = size_of::<Place>() + place.name.len() + extras;
        bytes.spend(size as u64 * instances.count(self.accessors)?.saturating_sub(1) as u64)?;
        let copy = |instance| {
            let pos = position(placed.transform * instance, Vec3::ZERO, self.settings.up)?;
            Ok(Place { pos, ..place.clone() })
        };
        instances.transforms(self.accessors)?.map(copy).collect()
    }
}
