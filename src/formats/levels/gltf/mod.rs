//! glTF 2 and GLB: meshes collide, and named empties are places.
//!
//! Read here rather than by a library because those refuse a file for a fault in any part of it, such as a texture.

mod accessors;
mod buffers;
mod document;
mod extensions;
mod glb;
mod hints;
mod meshes;
mod meshopt;
mod places;
mod scene;

use std::fmt::Display;

use glam::DMat4;

use super::Companion;
use super::surfaces::level_of;
use crate::formats::config::LevelSettings;
use crate::formats::flaw::Flaw;
use crate::formats::limits::Budget;
use crate::geometry::{Frame, Triangle, Vec3, is_usable};
use crate::level::{Contents, Level, Solid};
use accessors::Accessors;
use buffers::Buffers;
use document::{Document, Mesh, Node, Primitive, Whole};
use hints::{Hint, hint};
use meshes::{Meshes, Surface};
use scene::Placed;

/// One primitive of one node.
struct Part<'a> {
    placed: &'a Placed<'a>,
    mesh: &'a Mesh,
    surface: Surface<'a>,
    contents: Contents,
    /// Whether a suffix marks it as colliding; `None` if the config has decided.
    marked: Option<bool>,
    /// In the level's space. They are read once all the parts have been counted.
    triangles: Vec<Triangle>,
}

pub fn read_binary(bytes: &[u8], settings: &LevelSettings, companion: Companion) -> Result<Level, Flaw> {
    let (json, chunk) = glb::split(bytes)?;
    read(&json, chunk, settings, companion)
}

/// `chunk` is the binary chunk of a GLB.
pub fn read(
    json: &str,
    chunk: Option<&[u8]>,
    settings: &LevelSettings,
    companion: Companion,
) -> Result<Level, Flaw> {
    let document = Document::read(json)?;
    let warnings = extensions::check(&document)?;
    let accessors = Accessors::new(&document, Buffers::new(&document, chunk, companion));
    let is_left_out = |node: &Node| node.name.as_deref().and_then(hint) == Some(Hint::NotImported);
    let nodes = scene::walk(&document, &scene::roots(&document)?, is_left_out)?;
    let reader = Reader {
        document: &document,
        accessors: &accessors,
        meshes: Meshes::new(&accessors),
        settings,
        budget: Budget::of_triangles(),
        is_quantised: document.declared_extensions().any(|name| name == extensions::QUANTIZATION),
    };
    let solids = solids_of(&reader.parts(&nodes)?);
    let places = reader.places(&nodes)?;
    Ok(Level { warnings, ..level_of(solids, places, settings.up, "human")? })
}

struct Reader<'a> {
    document: &'a Document<'a>,
    accessors: &'a Accessors<'a>,
    meshes: Meshes<'a>,
    settings: &'a LevelSettings,
    budget: Budget,
    is_quantised: bool,
}

impl<'a> Reader<'a> {
    fn parts(&self, nodes: &'a [Placed]) -> Result<Vec<Part<'a>>, Flaw> {
        // A small file can ask for one mesh any number of times, so count before reading.
        let mut parts = Vec::new();
        for placed in nodes {
            if let Some(index) = placed.node.mesh {
                let mesh = self.document.meshes.get(index);
                let mesh = mesh.map_err(|flaw| within(format!("nodes[{}].mesh", placed.index.0), &flaw))?;
                parts.extend(self.parts_of(placed, mesh).map_err(|flaw| self.blame(placed, &flaw))?);
            }
        }
        for part in &mut parts {
            let triangles = self.meshes.triangles(part.placed, part.mesh, &part.surface, self.settings.up);
            part.triangles = triangles.map_err(|flaw| self.blame(part.placed, &flaw))?;
        }
        Ok(parts)
    }

    fn parts_of(&self, placed: &'a Placed, mesh: &'a Mesh) -> Result<Vec<Part<'a>>, Flaw> {
        let mut parts = Vec::new();
        for primitive in &mesh.primitives {
            let (contents, marked) = self.contents_of(placed, mesh, primitive);
            let surface = if contents.is_empty() { None } else { Surface::of(primitive)? };
            let Some(surface) = surface else {
                self.budget.spend(1)?;
                continue;
            };
            let copies = placed.instances.count(self.accessors)?.max(1);
            self.budget.spend(self.meshes.most_triangles(&surface)? * copies as u64)?;
            parts.push(Part { placed, mesh, surface, contents, marked, triangles: Vec::new() });
        }
        Ok(parts)
    }

    /// Gives a part's `contents` and its `marked`.
    fn contents_of(&self, placed: &Placed, mesh: &Mesh, primitive: &Primitive) -> (Contents, Option<bool>) {
        let owner =
            placed.parent.filter(|parent| self.holds_mesh_for(placed.node, parent)).unwrap_or(placed.node);
        let hint = owner.name.as_deref().and_then(hint).or(mesh.name.as_deref().and_then(hint));
        let material = self.document.material_of(primitive);
        let usual = match hint {
            Some(Hint::NotGeometry | Hint::NotImported) => Contents::empty(),
            Some(Hint::CollidesUnseen) => Contents::SOLID,
            _ if material.is_some_and(|material| material.alpha_mode == "BLEND") => Contents::SOLID,
            _ => Contents::WALL,
        };
        let mut names = placed.names.clone();
        names.extend(mesh.name.as_deref());
        names.extend(material.and_then(|material| material.name.as_str()));
        match self.settings.contents_of(&names, usual) {
            Some(named) => (named, None),
            None => (usual, Some(hint.is_some())),
        }
    }

    /// `gltfpack` moves a node's mesh to a nameless child, whose transform undoes the quantisation.
    fn holds_mesh_for(&self, child: &Node, parent: &Node) -> bool {
        self.is_quantised && child.name.is_none() && child.mesh.is_some() && parent.mesh.is_none()
    }

    fn has_mesh(&self, node: &Node) -> bool {
        let holds = |&child: &Whole| {
            self.document.nodes.get(child).is_ok_and(|child| self.holds_mesh_for(child, node))
        };
        node.mesh.is_some() || node.children().iter().any(holds)
    }

    /// Names a node and its mesh as the place of a flaw.
    fn blame(&self, placed: &Placed, flaw: &Flaw) -> Flaw {
        placed.blame(&within(self.document.meshes.place(placed.node.mesh.unwrap_or_default()), flaw))
    }
}

/// Adds the record that led to a flaw, before the flaw's own place.
fn within(record: impl Display, flaw: &Flaw) -> Flaw {
    Flaw::whole(flaw.in_file(record))
}

/// A point of a node, in the level's space.
fn position(transform: DMat4, local: Vec3, frame: Frame) -> Result<Vec3, Flaw> {
    let pos = frame.inward(transform.transform_point3(local).to_array());
    if is_usable(pos) {
        Ok(pos)
    } else {
        Err(Flaw::whole("it has a position that is NaN, infinite or too large"))
    }
}

/// In Godot only marked meshes collide, but a file may mark just a few, such as unseen barriers.
/// So unmarked meshes are scenery only where the marked ones make up the ground.
fn solids_of(parts: &[Part]) -> Vec<Solid> {
    let area = |marked: bool| -> f64 {
        parts
            .iter()
            .filter(|part| part.marked == Some(marked))
            .flat_map(|part| &part.triangles)
            .map(Triangle::footprint)
            .sum()
    };
    let scenery = area(true) > 0.0 && area(true) >= area(false) / 3.0;
    let solids = parts.iter().flat_map(|part| {
        let contents = if scenery && part.marked == Some(false) {
            part.contents - Contents::SOLID
        } else {
            part.contents
        };
        part.triangles
            .iter()
            .filter(move |_| !contents.is_empty())
            .map(move |&triangle| Solid::triangle(triangle, contents))
    });
    solids.collect()
}
