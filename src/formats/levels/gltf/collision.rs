//! Which of a scene's primitives collide, by the config, Godot's hints and their materials.

use super::accessors::Accessors;
use super::document::{Document, Mesh, Primitive};
use super::fixtures;
use super::hints::{Hint, hint};
use super::meshes::{Face, Meshes, Surface};
use super::scene::SceneNode;
use crate::formats::config::LevelSettings;
use crate::formats::error::ParseError;
use crate::formats::levels::fixtures::Object;
use crate::formats::limits::Budget;
use crate::level::{Contents, Solid};

/// Meshes with a hint are the ground unless the others have more than this many times their area.
const MAX_UNHINTED_RATIO: f64 = 3.0;

/// One primitive of one node.
struct MeshPart<'a> {
    scene_node: &'a SceneNode<'a>,
    mesh: &'a Mesh,
    surface: Surface<'a>,
    contents: Contents,
    source: Source,
    /// The index of the fixture's object that the part belongs to.
    owner: Option<usize>,
    /// In the level's space. They are read once all the parts have been counted.
    triangles: Vec<Face>,
}

/// What decided a part's contents.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    Config,
    Hint,
    Default,
}

/// The fixed solids, and the objects that are to be fixtures.
pub fn solids<'a>(
    nodes: &[SceneNode],
    accessors: &'a Accessors<'a>,
    settings: &LevelSettings,
) -> Result<(Vec<Solid>, Vec<Object>), ParseError> {
    let document = accessors.document;
    let meshes = Meshes::new(accessors);
    let locate = |scene_node: &SceneNode, error: ParseError| {
        scene_node.locate(&error.within(document.meshes.path(scene_node.node.mesh.unwrap_or_default())))
    };

    // A small file can ask for one mesh any number of times, so count before reading.
    let budget = Budget::for_triangles();
    let mut parts = Vec::new();
    let (mut objects, owners) = fixtures::find(nodes, settings);
    for (scene_node, owner) in nodes.iter().zip(owners) {
        let Some(index) = scene_node.node.mesh else { continue };
        let mesh = document.meshes.get(index);
        let mesh = mesh.map_err(|error| error.within(format!("nodes[{}].mesh", scene_node.index.0)))?;
        let mut add_part = |primitive| {
            let (contents, source) = primitive_contents(document, scene_node, mesh, primitive, settings);
            let surface = if contents.is_empty() { None } else { Surface::new(primitive)? };
            let Some(surface) = surface else { return budget.spend(1) };
            let copies = scene_node.instances.count(accessors)?.max(1);
            budget.spend(meshes.max_triangles(&surface)? * copies as u64)?;
            let material = document.material(primitive).and_then(|material| material.name.as_str());
            let names: Vec<_> = mesh.name.as_deref().into_iter().chain(material).collect();
            let owner = owner.or_else(|| {
                objects.push(Object::configured(&names, settings)?);
                Some(objects.len() - 1)
            });
            parts.push(MeshPart {
                scene_node,
                mesh,
                surface,
                contents,
                source,
                owner,
                triangles: Vec::new(),
            });
            Ok(())
        };
        for primitive in &mesh.primitives {
            add_part(primitive).map_err(|error| locate(scene_node, error))?;
        }
    }
    for part in &mut parts {
        let triangles = meshes.triangles(part.scene_node, part.mesh, &part.surface, settings.up);
        part.triangles = triangles.map_err(|error| locate(part.scene_node, error))?;
    }
    Ok((colliding_solids(&parts, &mut objects), objects))
}

fn primitive_contents(
    document: &Document,
    scene_node: &SceneNode,
    mesh: &Mesh,
    primitive: &Primitive,
    settings: &LevelSettings,
) -> (Contents, Source) {
    let owner = match scene_node.parent {
        Some(parent) if document.holds_mesh_for(scene_node.node, parent) => parent,
        _ => scene_node.node,
    };
    let hint = owner.name.as_deref().and_then(hint).or(mesh.name.as_deref().and_then(hint));
    let material = document.material(primitive);
    let default = match hint {
        Some(Hint::NotGeometry | Hint::NotImported) => Contents::empty(),
        Some(Hint::CollidesInvisibly) => Contents::SOLID,
        _ if material.is_some_and(|material| material.alpha_mode == "BLEND") => Contents::SOLID,
        _ => Contents::WALL,
    };
    let mut names = scene_node.names.clone();
    names.extend(mesh.name.as_deref());
    names.extend(material.and_then(|material| material.name.as_str()));
    match settings.matched_contents(&names, default) {
        Some(contents) => (contents, Source::Config),
        None if hint.is_some() => (default, Source::Hint),
        None => (default, Source::Default),
    }
}

/// In Godot only meshes with a hint collide, but a file may give hints to just a few, such as invisible barriers.
/// So the others are scenery only where the meshes with a hint make up the ground.
fn colliding_solids(parts: &[MeshPart], objects: &mut [Object]) -> Vec<Solid> {
    let area = |source: Source| -> f64 {
        let parts = parts.iter().filter(|part| part.source == source);
        parts.flat_map(|part| &part.triangles).map(|face| face.triangle.horizontal_area()).sum()
    };
    let is_ground_hinted =
        area(Source::Hint) > 0.0 && area(Source::Hint) >= area(Source::Default) / MAX_UNHINTED_RATIO;
    let mut solids = Vec::new();
    for part in parts {
        let is_scenery = is_ground_hinted && part.source == Source::Default && part.owner.is_none();
        let owner = part.owner.map_or(&mut solids, |owner| &mut objects[owner].solids);
        let contents = if is_scenery { part.contents - Contents::SOLID } else { part.contents };
        if !contents.is_empty() {
            for face in &part.triangles {
                owner.push(Solid::triangle(face.triangle, contents).with_mirroring(face.is_mirrored));
            }
        }
    }
    solids
}
