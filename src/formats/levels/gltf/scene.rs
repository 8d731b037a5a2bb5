//! Where a file's nodes, and their instances, stand.

use glam::{DMat4, DQuat, Mat4, Vec4};
use serde::Deserialize;

use super::accessors::Accessors;
use super::document::{Document, Fields, Node, Whole};
use super::extensions::INSTANCING;
use super::within;
use crate::formats::flaw::Flaw;
use crate::formats::limits::DEEPEST;
use crate::formats::text::excerpt;
use crate::geometry::Vec3;

/// A node, with what it takes from its ancestors.
pub struct Placed<'a> {
    pub index: Whole,
    pub node: &'a Node,
    pub parent: Option<&'a Node>,
    /// To the scene's space.
    pub transform: DMat4,
    /// Its ancestors' names, then its own.
    pub names: Vec<&'a str>,
    pub instances: Instances,
}

impl Placed<'_> {
    /// Names the node as the place of a flaw.
    pub fn blame(&self, flaw: &Flaw) -> Flaw {
        let name = excerpt(self.node.name.as_deref().unwrap_or_default());
        within(format!("nodes[{}] {name:?}", self.index.0), flaw)
    }
}

/// The roots of the default scene, or else of the first that has any. With no such scene, those of the whole file.
pub fn roots(document: &Document) -> Result<Vec<Whole>, Flaw> {
    let count = document.scenes.count();
    for index in document.scene.filter(|_| count > 0).into_iter().chain((0..count).map(Whole)) {
        if let Some(nodes) = &document.scenes.get(index)?.nodes
            && !nodes.is_empty()
        {
            return Ok(nodes.clone());
        }
    }
    Ok(parentless(document))
}

pub fn parentless(document: &Document) -> Vec<Whole> {
    let mut is_root = vec![true; document.nodes.count()];
    for child in document.nodes.sound().flat_map(|(_, node)| node.children()) {
        if let Some(is_root) = is_root.get_mut(child.0) {
            *is_root = false;
        }
    }
    (0..is_root.len()).filter(|&index| is_root[index]).map(Whole).collect()
}

/// The nodes under `roots`, parents first. A node that `is_left_out` takes its children with it.
pub fn walk<'a>(
    document: &'a Document,
    roots: &[Whole],
    is_left_out: impl Fn(&Node) -> bool,
) -> Result<Vec<Placed<'a>>, Flaw> {
    let mut all: Vec<Placed> = Vec::new();
    let mut visited = vec![false; document.nodes.count()];
    let mut pending: Vec<(Whole, Option<usize>)> = roots.iter().rev().map(|&root| (root, None)).collect();
    while let Some((index, parent)) = pending.pop() {
        let parent = parent.map(|parent| &all[parent]);
        let node = document.nodes.get(index)?;
        let mut names = parent.map(|parent| parent.names.clone()).unwrap_or_default();
        names.extend(node.name.as_deref());
        let transform =
            parent.map_or(DMat4::IDENTITY, |parent| parent.transform) * local_transform(node).as_dmat4();
        let instances = Instances::of(node).map_err(|flaw| within(document.nodes.place(index), &flaw))?;
        let placed =
            Placed { index, node, parent: parent.map(|parent| parent.node), transform, names, instances };
        if std::mem::replace(&mut visited[index.0], true) {
            return Err(placed.blame(&Flaw::whole("it has two parents, or is its own ancestor")));
        } else if is_left_out(node) {
            continue;
        } else if placed.names.len() > DEEPEST {
            return Err(placed.blame(&Flaw::whole(format!("it is nested more than {DEEPEST} deep"))));
        }
        pending.extend(node.children().iter().rev().map(|&child| (child, Some(all.len()))));
        all.push(placed);
    }
    Ok(all)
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
    attributes: Fields,
}

impl Instances {
    fn of(node: &Node) -> Result<Self, Flaw> {
        Ok(node.extensions.get(INSTANCING)?.unwrap_or_default())
    }

    pub fn count(&self, accessors: &Accessors) -> Result<usize, Flaw> {
        for name in ["TRANSLATION", "ROTATION", "SCALE"] {
            if let Some(index) = self.attributes.get(name)? {
                return accessors.count(index);
            }
        }
        Ok(1)
    }

    /// From each copy's space to the node's.
    pub fn transforms(&self, accessors: &Accessors) -> Result<impl Iterator<Item = DMat4> + use<>, Flaw> {
        let translations = self.attribute("TRANSLATION", accessors)?;
        let rotations = self.attribute("ROTATION", accessors)?;
        let scales = self.attribute("SCALE", accessors)?;
        Ok((0..self.count(accessors)?).map(move |copy| {
            DMat4::from_scale_rotation_translation(
                scales.get(copy).map_or(Vec3::ONE, |&scale| scale.into()),
                // A quantised rotation is not quite of unit length.
                rotations
                    .get(copy)
                    .map_or(DQuat::IDENTITY, |&rotation| DQuat::from_array(rotation).normalize()),
                translations.get(copy).map_or(Vec3::ZERO, |&translation| translation.into()),
            )
        }))
    }

    fn attribute<const N: usize>(&self, name: &str, accessors: &Accessors) -> Result<Vec<[f64; N]>, Flaw> {
        match self.attributes.get(name)? {
            Some(index) => accessors.read_exactly(index, self.count(accessors)?),
            None => Ok(Vec::new()),
        }
    }
}
