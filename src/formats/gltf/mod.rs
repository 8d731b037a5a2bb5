//! glTF 2 and GLB: meshes collide, and named empties are places.

mod document;

use glam::{DMat4, Mat4};
use gltf::Node;
use gltf::material::AlphaMode;
use serde_json::{Map, Value};

use super::config::LevelSettings;
use super::limits::{Budget, DEEPEST};
use super::surfaces::level_of;
use super::{Companion, Flaw};
use crate::geometry::{Triangle, Vec3, is_usable};
use crate::level::{Contents, Level, Place, Solid};
use document::Opened;

/// What a name's ending tells Godot's importer.
#[derive(Clone, Copy, PartialEq)]
enum Hint {
    Collides,
    CollidesUnseen,
    /// Something other than level geometry. Its children still count.
    NotGeometry,
    NotImported,
}

const HINTS: [(&str, Hint); 7] = [
    ("col", Hint::Collides),
    ("convcol", Hint::Collides),
    ("colonly", Hint::CollidesUnseen),
    ("convcolonly", Hint::CollidesUnseen),
    ("navmesh", Hint::NotGeometry),
    ("occonly", Hint::NotGeometry),
    ("noimp", Hint::NotImported),
];

/// One primitive of one node, in the level's space.
struct Part {
    triangles: Vec<Triangle>,
    contents: Contents,
    /// Whether a suffix marks it as colliding; `None` if the config has decided.
    marked: Option<bool>,
}

pub fn read(bytes: &[u8], settings: &LevelSettings, companion: Companion) -> Result<Level, Flaw> {
    let file = Opened::new(bytes, companion)?;
    let scene = file.document.default_scene().or_else(|| file.document.scenes().next());
    let roots: Vec<_> = scene.ok_or_else(|| Flaw::at("scenes", "the file has no scene"))?.nodes().collect();
    // A small file can ask for one mesh any number of times.
    let (budget, meshes) =
        (Budget::of_triangles(), Vec::from_iter(file.document.meshes().map(|mesh| most_triangles(&mesh))));
    file.document
        .nodes()
        .filter_map(|node| node.mesh())
        .try_for_each(|mesh| budget.spend(meshes[mesh.index()]))?;
    let mut pending: Vec<_> =
        roots.into_iter().rev().map(|node| (node, DMat4::IDENTITY, Vec::new())).collect();
    let mut visited = vec![false; file.document.nodes().len()];
    let (mut parts, mut places) = (Vec::new(), Vec::new());
    while let Some((node, parent, mut names)) = pending.pop() {
        let name = node.name().unwrap_or_default();
        let flaw = |cause| Flaw::at(format!("nodes[{}] {name:?}", node.index()), cause);
        if std::mem::replace(&mut visited[node.index()], true) {
            return Err(flaw("it has two parents, or is its own ancestor".into()));
        }
        if hint(name) == Some(Hint::NotImported) {
            continue;
        }
        names.extend(node.name());
        if names.len() > DEEPEST {
            return Err(flaw(format!("it is nested more than {DEEPEST} deep")));
        }
        let transform = parent * Mat4::from_cols_array_2d(&node.transform().matrix()).as_dmat4();
        let place = |local: Vec3| {
            let pos = settings.up.inward(transform.transform_point3(local).to_array());
            is_usable(pos).then_some(pos).ok_or("it has a position that is NaN, infinite or too large")
        };
        parts.extend(parts_of(&file, &node, &names, settings, place).map_err(flaw)?);
        if settings.contents_of(&names, Contents::WALL) != Some(Contents::empty()) {
            places.extend(place_of(&node, place(Vec3::ZERO).map_err(|cause| flaw(cause.into()))?));
        }
        let children: Vec<_> = node.children().collect();
        pending.extend(children.into_iter().rev().map(|child| (child, transform, names.clone())));
    }
    level_of(solids_of(parts), places, settings.up, "human")
}

/// A primitive's vertices count too, since they are read for each node that has it.
fn most_triangles(mesh: &gltf::Mesh) -> u64 {
    let count = |primitive: gltf::Primitive| {
        let [indices, vertices] = [primitive.indices(), primitive.get(&gltf::Semantic::Positions)]
            .map(|list| list.map_or(0, |list| list.count() as u64));
        indices.max(vertices) / if primitive.mode() == gltf::mesh::Mode::Triangles { 3 } else { 1 }
    };
    mesh.primitives().map(count).fold(0, |sum, count| sum.saturating_add(count.max(1)))
}

fn hint(name: &str) -> Option<Hint> {
    // Blender numbers copies after the suffix, as in `Wall-col.001`.
    let name = name.trim_end_matches(|letter: char| letter.is_ascii_digit() || " ._".contains(letter));
    let (_, suffix) = name.rsplit_once(['-', '_', '$'])?;
    HINTS.iter().find(|(known, _)| suffix.eq_ignore_ascii_case(known)).map(|&(_, hint)| hint)
}

fn parts_of(
    file: &Opened,
    node: &Node,
    names: &[&str],
    settings: &LevelSettings,
    place: impl Fn(Vec3) -> Result<Vec3, &'static str>,
) -> Result<Vec<Part>, String> {
    let Some(mesh) = node.mesh() else { return Ok(Vec::new()) };
    let hint = node.name().and_then(hint).or(mesh.name().and_then(hint));
    let part = |primitive: gltf::Primitive| {
        let material = primitive.material();
        let usual = match hint {
            Some(Hint::NotGeometry | Hint::NotImported) => Contents::empty(),
            Some(Hint::CollidesUnseen) => Contents::SOLID,
            _ if material.alpha_mode() == AlphaMode::Blend => Contents::SOLID,
            _ => Contents::WALL,
        };
        let names: Vec<_> = names.iter().copied().chain(mesh.name()).chain(material.name()).collect();
        let named = settings.contents_of(&names, usual);
        let mut triangles = Vec::new();
        for [a, b, c] in file.triangles(&primitive)? {
            triangles.extend(Triangle::new([place(a)?, place(b)?, place(c)?]));
        }
        Ok(Part {
            triangles,
            contents: named.unwrap_or(usual),
            marked: named.is_none().then_some(hint.is_some()),
        })
    };
    mesh.primitives().map(part).collect()
}

/// In Godot only marked meshes collide, but a file may mark just a few, such as unseen barriers.
/// So unmarked meshes are scenery only where the marked ones make up the ground.
fn solids_of(mut parts: Vec<Part>) -> Vec<Solid> {
    parts.retain(|part| !part.contents.is_empty());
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

/// A named empty is a place, and so is any node whose `extras` give a kind.
fn place_of(node: &Node, pos: Vec3) -> Option<Place> {
    let extras = node.extras().as_ref().and_then(|raw| serde_json::from_str(raw.get()).ok());
    let props: Map<String, Value> = extras.unwrap_or_default();
    let text = |key: &str| {
        props.get(key).map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned))
    };
    let bare = node.mesh().is_none() && node.camera().is_none() && node.light().is_none();
    let empty = bare && (node.children().len() == 0 || !props.is_empty());
    let name = node.name().filter(|name| !name.is_empty());
    let kind = match text("kind") {
        Some(kind) => kind,
        None if empty && name.is_some_and(|name| hint(name).is_none()) => {
            text("type").unwrap_or_else(|| Place::kind_by(name.unwrap_or_default()))
        }
        None => return None,
    };
    Some(Place { name: name.unwrap_or(&kind).to_owned(), kind, pos, zone: None, team: text("team"), props })
}
