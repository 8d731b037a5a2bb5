//! The nodes that are fixtures. A node's children belong to its fixture, unless they are fixtures themselves.

use super::document::Node;
use super::scene::{SceneNode, level_position};
use crate::formats::config::LevelSettings;
use crate::formats::fixture_keys::FixtureKeys;
use crate::formats::levels::fixtures::Object;
use crate::geometry::Vec3;

/// The objects, with no solids yet; and for each node, the index of the object that it belongs to.
pub fn find(nodes: &[SceneNode], settings: &LevelSettings) -> (Vec<Object>, Vec<Option<usize>>) {
    let mut objects = Vec::new();
    let mut owners: Vec<Option<usize>> = Vec::new();
    for scene_node in nodes {
        let name = scene_node.node.name.as_deref().unwrap_or_default();
        if !is_fixture(scene_node.node, settings) {
            owners.push(scene_node.parent_index.and_then(|parent| owners[parent]));
            continue;
        }
        let unnamed = || Object::named(if name.is_empty() { "fixture" } else { name });
        // A node that was never moved has its origin at the scene's, which is no hinge.
        let origin =
            level_position(scene_node.transform, Vec3::ZERO, settings.up).ok().filter(|&it| it != Vec3::ZERO);
        owners.push(Some(objects.len()));
        let object = Object::configured(&[name], settings).unwrap_or_else(unnamed);
        objects.push(Object { own_keys: own_keys(scene_node.node), origin, ..object });
    }
    (objects, owners)
}

pub fn is_fixture(node: &Node, settings: &LevelSettings) -> bool {
    own_keys(node).is_some() || settings.fixture_for(&[node.name.as_deref().unwrap_or_default()]).is_some()
}

fn own_keys(node: &Node) -> Option<Result<FixtureKeys, String>> {
    FixtureKeys::of_object(&serde_json::from_str(node.extras.as_ref()?.get()).ok()?, "")
}
