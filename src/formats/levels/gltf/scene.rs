//! Where a file's nodes, and their instances, stand.

use glam::{DMat4, DQuat, Mat4, Vec4};
use serde::Deserialize;

use super::accessors::Accessors;
use super::document::{Document, Integer, LazyFields, Node};
use super::extensions::INSTANCING;
use crate::formats::error::ParseError;
use crate::formats::limits::MAX_DEPTH;
use crate::formats::text::excerpt;
use crate::geometry::{Frame, Vec3, is_valid_position};

/// A node, with what it takes from its ancestors.
pub struct SceneNode<'a> {
    pub index: Integer,
    pub node: &'a Node,
    pub parent: Option<&'a Node>,
    /// From the node's space to the scene's.
    pub transform: DMat4,
    /// The ancestors' names, then the node's own.
    pub names: Vec<&'a str>,
    pub instances: Instances,
    /// The parent's place in the list that [`walk`] gives.
    pub parent_index: Option<usize>,
}

impl SceneNode<'_> {
    /// Names the node as the place of an error.
    pub fn locate(&self, error: &ParseError) -> ParseError {
        let name = excerpt(self.node.name.as_deref().unwrap_or_default());
        error.within(format!("nodes[{}] {name:?}", self.index.0))
    }
}

/// The roots of the default scene, or else of the first that has any. With no such scene, those of the whole file.
pub fn roots(document: &Document) -> Result<Vec<Integer>, ParseError> {
    let count = document.scenes.count();
    let default = if count > 0 { document.scene } else { None };
    for index in default.into_iter().chain((0..count).map(Integer)) {
        if let Some(nodes) = &document.scenes.get(index)?.nodes
            && !nodes.is_empty()
        {
            return Ok(nodes.clone());
        }
    }
    Ok(parentless_nodes(document))
}

pub fn parentless_nodes(document: &Document) -> Vec<Integer> {
    let mut is_root = vec![true; document.nodes.count()];
    for child in document.nodes.iter_valid().flat_map(|(_, node)| node.children()) {
        if let Some(is_root) = is_root.get_mut(child.0) {
            *is_root = false;
        }
    }
    (0..is_root.len()).filter(|&index| is_root[index]).map(Integer).collect()
}

/// The nodes under `roots`, parents first. A node that `is_skipped` takes its children with it.
pub fn walk<'a>(
    document: &'a Document,
    roots: &[Integer],
    is_skipped: impl Fn(&Node) -> bool,
) -> Result<Vec<SceneNode<'a>>, ParseError> {
    let mut all: Vec<SceneNode> = Vec::new();
    let mut visited = vec![false; document.nodes.count()];
    // Each node to visit, with its parent's index in `all`.
    let mut pending: Vec<(Integer, Option<usize>)> = roots.iter().rev().map(|&root| (root, None)).collect();
    while let Some((index, parent_index)) = pending.pop() {
        let parent = parent_index.map(|parent| &all[parent]);
        let node = document.nodes.get(index)?;
        let mut names = parent.map(|parent| parent.names.clone()).unwrap_or_default();
        names.extend(node.name.as_deref());
        let transform =
            parent.map_or(DMat4::IDENTITY, |parent| parent.transform) * local_transform(node).as_dmat4();
        let instances: Option<Instances> =
            node.extensions.get(INSTANCING).map_err(|error| error.within(document.nodes.path(index)))?;
        let instances = instances.unwrap_or_default();
        let scene_node = SceneNode {
            index,
            node,
            parent: parent.map(|parent| parent.node),
            transform,
            names,
            instances,
            parent_index,
        };
        if visited[index.0] {
            return Err(scene_node.locate(&ParseError::new("it has two parents, or is its own ancestor")));
        }
        visited[index.0] = true;
        if is_skipped(node) {
            continue;
        }
        if scene_node.names.len() > MAX_DEPTH {
            let cause = format!("it is nested more than {MAX_DEPTH} deep");
            return Err(scene_node.locate(&ParseError::new(cause)));
        }
        pending.extend(node.children().iter().rev().map(|&child| (child, Some(all.len()))));
        all.push(scene_node);
    }
    Ok(all)
}

/// A point of a node, in the level's space.
pub fn level_position(transform: DMat4, local: Vec3, frame: Frame) -> Result<Vec3, ParseError> {
    let pos = frame.to_internal(transform.transform_point3(local).to_array());
    if is_valid_position(pos) {
        Ok(pos)
    } else {
        Err(ParseError::new("it has a position that is NaN, infinite or too large"))
    }
}

/// Saved graphs hold a level's fingerprint, which depends on how this rounds. glam's own conversion rounds otherwise.
fn local_transform(node: &Node) -> Mat4 {
    if let Some(matrix) = &node.matrix {
        return Mat4::from_cols_array(matrix);
    }
    let [x, y, z, w] = node.rotation.unwrap_or([0.0, 0.0, 0.0, 1.0]);
    let [xx, yy, zz] = [x * x, y * y, z * z].map(|product| 2.0 * product);
    let [xy, xz, yz] = [x * y, x * z, y * z].map(|product| 2.0 * product);
    let [wx, wy, wz] = [w * x, w * y, w * z].map(|product| 2.0 * product);
    let scale = node.scale.unwrap_or([1.0; 3]);
    Mat4::from_cols(
        Vec4::new(1.0 - yy - zz, xy + wz, xz - wy, 0.0) * scale[0],
        Vec4::new(xy - wz, 1.0 - xx - zz, yz + wx, 0.0) * scale[1],
        Vec4::new(xz + wy, yz - wx, 1.0 - xx - yy, 0.0) * scale[2],
        glam::Vec3::from(node.translation.unwrap_or_default()).extend(1.0),
    )
}

/// The copies of a node that `EXT_mesh_gpu_instancing` asks for. Any other node is its own one copy.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Instances {
    attributes: LazyFields,
}

impl Instances {
    pub fn count(&self, accessors: &Accessors) -> Result<usize, ParseError> {
        for name in ["TRANSLATION", "ROTATION", "SCALE"] {
            if let Some(index) = self.attributes.get(name)? {
                return accessors.count(index);
            }
        }
        Ok(1)
    }

    /// From each copy's space to the node's.
    pub fn transforms(
        &self,
        accessors: &Accessors,
    ) -> Result<impl Iterator<Item = DMat4> + use<>, ParseError> {
        let translations = self.attribute("TRANSLATION", accessors)?;
        let rotations = self.attribute("ROTATION", accessors)?;
        let scales = self.attribute("SCALE", accessors)?;
        Ok((0..self.count(accessors)?).map(move |copy| {
            let scale = scales.get(copy).map_or(Vec3::ONE, |&scale| scale.into());
            // A quantized rotation is not quite of unit length.
            let rotation =
                rotations.get(copy).map_or(DQuat::IDENTITY, |&xyzw| DQuat::from_array(xyzw).normalize());
            let translation = translations.get(copy).map_or(Vec3::ZERO, |&translation| translation.into());
            DMat4::from_scale_rotation_translation(scale, rotation, translation)
        }))
    }

    fn attribute<const N: usize>(
        &self,
        name: &str,
        accessors: &Accessors,
    ) -> Result<Vec<[f64; N]>, ParseError> {
        match self.attributes.get(name)? {
            Some(index) => accessors.read_exactly(index, self.count(accessors)?),
            None => Ok(Vec::new()),
        }
    }
}
