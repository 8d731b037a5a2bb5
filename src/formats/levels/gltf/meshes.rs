//! A primitive's triangles as they stand before any animation: morphed, skinned and instanced.

use std::cell::OnceCell;

use glam::DMat4;
use rustc_hash::FxHashMap;

use super::accessors::Accessors;
use super::document::{Integer, Mesh, Primitive};
use super::extensions;
use super::scene::{self, SceneNode, level_position};
use crate::formats::error::ParseError;
use crate::geometry::{Frame, Triangle, Vec3};

/// Exporters round a skin's matrices, so a joint that is this near its bind pose is taken to be in it.
const BIND_POSE_TOLERANCE: f64 = 1e-4;

#[derive(Clone, Copy, PartialEq)]
enum Topology {
    List,
    Strip,
    Fan,
}

/// A primitive that has triangles, rather than points or lines.
pub struct Surface<'a> {
    primitive: &'a Primitive,
    positions: Integer,
    mode: Topology,
}

impl<'a> Surface<'a> {
    /// `None` for points, lines, and a primitive with no positions.
    pub fn new(primitive: &'a Primitive) -> Result<Option<Self>, ParseError> {
        let mode = match primitive.mode.map(|mode| mode.0) {
            Some(0..=3) => return Ok(None),
            Some(4) | None => Topology::List,
            Some(5) => Topology::Strip,
            Some(6) => Topology::Fan,
            Some(other) => return Err(ParseError::new(format!("the primitive mode {other} is unknown"))),
        };
        Ok(primitive.attributes.get("POSITION")?.map(|positions| Self { primitive, positions, mode }))
    }
}

/// A triangle in the level's space.
pub struct Face {
    pub triangle: Triangle,
    /// Whether the node's transform has reversed the winding.
    pub is_mirrored: bool,
}

pub struct Meshes<'a> {
    accessors: &'a Accessors<'a>,
    /// Every node's transform, by index. Made for the first skin, whose joints need not be in the scene.
    transforms: OnceCell<Result<FxHashMap<usize, DMat4>, ParseError>>,
}

impl<'a> Meshes<'a> {
    pub fn new(accessors: &'a Accessors<'a>) -> Self {
        Self { accessors, transforms: OnceCell::new() }
    }

    /// An upper bound for one instance. Vertices count too, since they are read for each node that has them.
    pub fn max_triangles(&self, surface: &Surface) -> Result<u64, ParseError> {
        let indices = surface.primitive.indices.map_or(Ok(0), |indices| self.accessors.count(indices))?;
        let corners = self.accessors.count(surface.positions)?.max(indices) as u64;
        Ok(if surface.mode == Topology::List { corners / 3 } else { corners }.max(1))
    }

    /// A primitive's triangles in the level's space, for every instance of the node.
    pub fn triangles(
        &self,
        scene_node: &SceneNode,
        mesh: &Mesh,
        surface: &Surface,
        frame: Frame,
    ) -> Result<Vec<Face>, ParseError> {
        let mut vertices = self.vertices(surface)?;
        let faces = self.faces(surface, vertices.len())?;
        let weights = scene_node.node.weights.as_ref().or(mesh.weights.as_ref());
        self.morph(&mut vertices, surface.primitive, weights.map_or(&[], Vec::as_slice))?;
        let mut transform = scene_node.transform;
        if let Some(skin) = scene_node.node.skin
            && surface.primitive.attributes.has("JOINTS_0")
        {
            let joints = self.joint_matrices(skin)?;
            // The joints place a skinned mesh instead of its node, though they mostly agree with the node.
            let tolerance = BIND_POSE_TOLERANCE * transform.transform_vector3(Vec3::ONE).abs().max_element();
            if !joints.iter().all(|joint| joint.abs_diff_eq(transform, tolerance)) {
                vertices = self.skinned(&vertices, surface.primitive, &joints)?;
                transform = DMat4::IDENTITY;
            }
        }
        let mut triangles = Vec::new();
        for instance in scene_node.instances.transforms(self.accessors)? {
            let transform = transform * instance;
            let is_mirrored = transform.determinant() < 0.0;
            for face in &faces {
                let [a, b, c] = face.map(|index| level_position(transform, vertices[index], frame));
                triangles.extend(Triangle::new([a?, b?, c?]).map(|triangle| Face { triangle, is_mirrored }));
            }
        }
        Ok(triangles)
    }

    fn vertices(&self, surface: &Surface) -> Result<Vec<Vec3>, ParseError> {
        let accessor = self.accessors.document.accessors.get(surface.positions)?;
        let mut names = surface.primitive.extensions.names().chain(accessor.extensions.names());
        // Positions with no view would read as zeros, when it is an extension that holds them.
        if accessor.buffer_view.is_none()
            && let Some(name) = names.find(|name| !extensions::is_understood(name))
        {
            return Err(extensions::unsupported(name));
        }
        Ok(self.accessors.read(surface.positions)?.into_iter().map(Vec3::from).collect())
    }

    fn faces(&self, surface: &Surface, vertex_count: usize) -> Result<Vec<[usize; 3]>, ParseError> {
        let order = match surface.primitive.indices {
            Some(indices) => self.accessors.indices(indices)?,
            None => (0..vertex_count).collect(),
        };
        if order.iter().any(|&index| index >= vertex_count) {
            return Err(ParseError::new("an index is beyond its vertices"));
        }
        Ok(match surface.mode {
            Topology::List => order.as_chunks().0.to_vec(),
            Topology::Strip => order.windows(3).map(|three| [three[0], three[1], three[2]]).collect(),
            Topology::Fan => order.windows(2).skip(1).map(|two| [order[0], two[0], two[1]]).collect(),
        })
    }

    fn morph(&self, vertices: &mut [Vec3], primitive: &Primitive, weights: &[f64]) -> Result<(), ParseError> {
        for (target, &weight) in primitive.targets.iter().flatten().zip(weights) {
            self.accessors.budget.spend(1)?;
            if weight != 0.0
                && let Some(index) = target.get("POSITION")?
            {
                let displacements = self.accessors.read_exactly(index, vertices.len())?;
                for (vertex, displacement) in vertices.iter_mut().zip(displacements) {
                    *vertex += weight * Vec3::from(displacement);
                }
            }
        }
        Ok(())
    }

    /// For each joint of a skin, the transform from the mesh's space to the scene's.
    fn joint_matrices(&self, index: Integer) -> Result<Vec<DMat4>, ParseError> {
        let document = self.accessors.document;
        let skin = document.skins.get(index)?;
        self.accessors.budget.spend(skin.joints.len() as u64)?;
        let transforms = self.transforms.get_or_init(|| {
            let all = scene::walk(document, &scene::parentless_nodes(document), |_| false)?;
            Ok(all.iter().map(|scene_node| (scene_node.index.0, scene_node.transform)).collect())
        });
        let transforms = transforms.as_ref().map_err(ParseError::clone)?;
        let inverses = match skin.inverse_bind_matrices {
            Some(matrices) => self.accessors.read(matrices)?,
            None => vec![DMat4::IDENTITY.to_cols_array(); skin.joints.len()],
        };
        let mut matrices = Vec::new();
        for (number, node) in skin.joints.iter().enumerate() {
            let (Some(transform), Some(inverse)) = (transforms.get(&node.0), inverses.get(number)) else {
                let cause = format!("joint {number} has no node, or no inverse bind matrix");
                return Err(ParseError::new(cause).within(document.skins.path(index)));
            };
            matrices.push(*transform * DMat4::from_cols_array(inverse));
        }
        Ok(matrices)
    }

    /// The vertices in the scene's space. Each set of attributes gives a vertex four more joints.
    fn skinned(
        &self,
        vertices: &[Vec3],
        primitive: &Primitive,
        joints: &[DMat4],
    ) -> Result<Vec<Vec3>, ParseError> {
        let mut sums = vec![(Vec3::ZERO, 0.0); vertices.len()];
        for set in 0.. {
            let numbers = primitive.attributes.get(&format!("JOINTS_{set}"))?;
            let weights = primitive.attributes.get(&format!("WEIGHTS_{set}"))?;
            let Some((numbers, weights)) = numbers.zip(weights) else { break };
            let numbers = self.accessors.read_exactly::<4>(numbers, vertices.len())?;
            let weights = self.accessors.read_exactly::<4>(weights, vertices.len())?;
            for (vertex, (sum, total)) in sums.iter_mut().enumerate() {
                let influences = numbers[vertex].into_iter().zip(weights[vertex]);
                for (number, weight) in influences.filter(|&(_, weight)| weight != 0.0) {
                    let Some(joint) = joints.get(number as usize) else {
                        return Err(ParseError::new("a vertex has a joint that its skin lacks"));
                    };
                    *sum += weight * joint.transform_point3(vertices[vertex]);
                    *total += weight;
                }
            }
        }
        let blend = |((sum, total), &vertex)| if total > 0.0 { sum / total } else { vertex };
        Ok(sums.into_iter().zip(vertices).map(blend).collect())
    }
}
