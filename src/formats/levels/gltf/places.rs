//! The nodes that are places.

use serde_json::{Map, Value};

use super::accessors::Accessors;
use super::document::{Document, Node};
use super::extensions::LIGHTS;
use super::fixtures::is_fixture;
use super::hints::hint;
use super::scene::{SceneNode, level_position};
use crate::formats::config::LevelSettings;
use crate::formats::error::ParseError;
use crate::formats::json::plain_text;
use crate::formats::limits::{Budget, MAX_COPIED_BYTES};
use crate::geometry::{Frame, Vec3};
use crate::level::{Contents, Place};

pub fn read(
    nodes: &[SceneNode],
    accessors: &Accessors,
    settings: &LevelSettings,
) -> Result<Vec<Place>, ParseError> {
    let budget = Budget::new(MAX_COPIED_BYTES, "the level's places and their extras come to too much");
    let mut places = Vec::new();
    for scene_node in nodes {
        let is_ignored =
            settings.matched_contents(&scene_node.names, Contents::WALL) == Some(Contents::empty());
        if !is_ignored
            && !is_fixture(scene_node.node, settings)
            && let Some(place) = as_place(scene_node.node, accessors.document)
        {
            let copies = at_each_instance(&place, scene_node, accessors, settings.up, &budget);
            places.extend(copies.map_err(|error| scene_node.locate(&error))?);
        }
    }
    Ok(places)
}

/// A named empty is a place, and so is any node whose `extras` give a kind. The place has no position yet.
fn as_place(node: &Node, document: &Document) -> Option<Place> {
    let extras = node.extras.as_ref().and_then(|raw| serde_json::from_str(raw.get()).ok());
    let props: Map<String, Value> = extras.unwrap_or_default();
    let text = |key: &str| props.get(key).map(plain_text);
    let has_content = document.has_mesh(node) || node.camera.is_some() || node.extensions.has(LIGHTS);
    let is_group = !node.children().is_empty() && props.is_empty();
    let name = node.name.as_deref().filter(|name| !name.is_empty());
    let kind = match (text("kind"), name) {
        (Some(kind), _) => kind,
        (None, Some(name)) if !has_content && !is_group && hint(name).is_none() => {
            text("type").unwrap_or_else(|| Place::kind_from_name(name))
        }
        _ => return None,
    };
    let name = name.unwrap_or(&kind).to_owned();
    Some(Place { name, kind, pos: Vec3::ZERO, shape: None, zone: None, team: text("team"), props })
}

/// A copy of `place` at each instance of its node. `budget` counts the bytes of all copies but the first.
fn at_each_instance(
    place: &Place,
    scene_node: &SceneNode,
    accessors: &Accessors,
    frame: Frame,
    budget: &Budget,
) -> Result<Vec<Place>, ParseError> {
    let instances = &scene_node.instances;
    let extras = scene_node.node.extras.as_ref().map_or(0, |raw| raw.get().len());
    let size = size_of::<Place>() + place.name.len() + extras;
    budget.spend(size as u64 * instances.count(accessors)?.saturating_sub(1) as u64)?;
    let copy = |instance| {
        let pos = level_position(scene_node.transform * instance, Vec3::ZERO, frame)?;
        Ok(Place { pos, ..place.clone() })
    };
    instances.transforms(accessors)?.map(copy).collect()
}
