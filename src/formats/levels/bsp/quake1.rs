//! Quake maps (BSP 29 and BSP2). They have no brushes, so each leaf of a hull's tree is made into one.

use super::Game;
use super::entities::{self, ORIGIN_HEIGHT, Role};
use super::fixtures::Fitter;
use super::lumps::{Kind, Lumps, Record};
use crate::formats::config::LevelSettings;
use crate::formats::flaw::Flaw;
use crate::formats::levels::surfaces::level_with;
use crate::formats::text;
use crate::geometry::{Aabb, Frame, Plane, Polytope, Vec3};
use crate::level::{Contents, Hulled, Level, Scenery, Solid};

const ENTITIES: Kind = Kind(0, "entities", 1);
const PLANES: Kind = Kind(1, "planes", 20);
const TEXTURES: Kind = Kind(2, "textures", 1);
const VERTICES: Kind = Kind(3, "vertices", 12);
const MAPPINGS: Kind = Kind(6, "texture mappings", 40);
const FACE_EDGES: Kind = Kind(13, "edges of faces", 4);
const MODELS: Kind = Kind(14, "models", 64);

/// Half the box that the second hull is grown by.
const PLAYER: Vec3 = Vec3::new(16.0, 16.0, 28.0);
/// The void round a map is solid, and so much of it is kept.
const SHELL: f64 = 64.0;
const DEEPEST_TREE: usize = 1024;

/// The versions differ in how wide an index is.
#[derive(Clone, Copy)]
pub struct Layout {
    index: usize,
    nodes: Kind,
    leaves: Kind,
}

impl Layout {
    pub fn of(bytes: &[u8]) -> Option<Self> {
        let (index, node, leaf) = match bytes.first_chunk()? {
            [29, 0, 0, 0] => (2, 24, 28),
            b"BSP2" => (4, 44, 44),
            b"2PSB" => (4, 32, 32),
            _ => return None,
        };
        Some(Self { index, nodes: Kind(5, "nodes", node), leaves: Kind(10, "leaves", leaf) })
    }

    /// One of the indices that follow each other from `at`.
    fn nth(self, record: Record, at: usize, nth: usize) -> i64 {
        let at = at + nth * self.index;
        if self.index == 4 {
            record.int(at).into()
        } else {
            u16::from_le_bytes([record.bytes[at], record.bytes[at + 1]]).into()
        }
    }
}

/// A model has a tree for each.
#[derive(Clone, Copy, PartialEq)]
enum Tree {
    Point,
    Player,
}

struct Map<'a> {
    lumps: Lumps<'a>,
    layout: Layout,
}

pub fn read(bytes: &[u8], layout: Layout, settings: &LevelSettings) -> Result<Level, Flaw> {
    let map = Map { lumps: Lumps::read(bytes, 4, 15)?, layout };
    let entities = entities::read(&text::decode(map.lumps.whole(ENTITIES).bytes), Game::Quake1)?;
    let world = map.lumps.get(MODELS, 0)?;
    let of_world = |code: i64| {
        let (name, usual) = match code {
            -2 | -6 => return Contents::OPAQUE | Contents::TANGIBLE,
            -3 | -14..=-9 => ("water", Contents::WATER),
            -4 => ("slime", Contents::CAUSTIC),
            -5 => ("lava", Contents::CAUSTIC),
            _ => return Contents::empty(),
        };
        settings.contents_of(&[name], usual).unwrap_or(usual)
    };
    let solid = |contents: Contents| move |code: i64| if code == -1 { Contents::empty() } else { contents };
    let mut solids = map.solids(world, Tree::Point, Vec3::ZERO, of_world)?;
    let grown = map.solids(world, Tree::Player, Vec3::NEG_Z * ORIGIN_HEIGHT, solid(Contents::SOLID))?;
    if grown.is_empty() {
        return Err(world.flaw(40, "the map has no hull for a player; compile it without -noclip".into()));
    }

    let mut scenery = map.scenery(world, Vec3::ZERO)?;
    let (places, fixtures, fitted) = Fitter::fit_all(&entities, &solids, settings, |entity, index| {
        let model = map.lumps.get(MODELS, index)?;
        let (bounds, role) = (bounds_of(model)?, entity.role(&entities));
        let offset = entity.rest_offset(bounds, &entities)?;
        let usual = match role {
            Role::Solid | Role::Static => Contents::WALL,
            Role::Moves => Contents::MOVER | Contents::OPAQUE,
            Role::Acts(contents) => contents,
            Role::Nothing => Contents::empty(),
        };
        let contents = settings.contents_of(&[entity.class()], usual).unwrap_or(usual);
        if contents.contains(Contents::SOLID) {
            scenery.extend(map.scenery(model, offset)?);
        }
        Ok((
            bounds,
            match role {
                _ if contents.is_empty() => Vec::new(),
                // The game tests a trigger by its bounds.
                Role::Acts(_) => {
                    vec![Solid::cuboid(Aabb { min: bounds.min + offset, max: bounds.max + offset }, contents)]
                }
                _ => map.solids(model, Tree::Point, offset, solid(contents))?,
            },
        ))
    })?;
    solids.extend(fitted);
    let level = level_with(solids, places, Frame::ZUp, "quake", |exact| Hulled::new(grown, PLAYER, exact))?;
    Ok(Level { scenery, fixtures: fixtures.beside(level.fixtures), ..level })
}

/// The compiler stores them a unit too small.
fn bounds_of(model: Record) -> Result<Aabb, Flaw> {
    Ok(Aabb::around([model.vector(0)?, model.vector(12)?]).grown(Vec3::ONE))
}

impl Map<'_> {
    fn solids(
        &self,
        model: Record,
        tree: Tree,
        offset: Vec3,
        contents_of: impl Fn(i64) -> Contents,
    ) -> Result<Vec<Solid>, Flaw> {
        let Self { lumps, layout } = self;
        let clips = Kind(9, "clip nodes", 4 + 2 * layout.index);
        let (kind, root) =
            if tree == Tree::Point { (layout.nodes, model.int(36)) } else { (clips, model.int(40)) };
        let Aabb { min, max } = bounds_of(model)?.grown(Vec3::splat(SHELL));
        let whole = Polytope::cuboid(Aabb { min: min + offset, max: max + offset });
        let (mut pending, mut solids) = (vec![(i64::from(root), whole, 0)], Vec::new());
        while let Some((index, space, depth)) = pending.pop() {
            if index < 0 {
                let code = if tree == Tree::Point {
                    lumps.get(layout.leaves, -1 - index)?.int(0).into()
                } else {
                    index
                };
                let (contents, bounds) = (contents_of(code), space.bounds());
                let slanted = space
                    .faces
                    .iter()
                    .map(|&(plane, _)| plane)
                    .filter(|plane| plane.normal.abs().max_element() < 1.0);
                let is_real = !contents.is_empty() && space.faces.len() >= 4;
                solids.extend(is_real.then(|| {
                    Solid::brush(bounds.sides().into_iter().chain(slanted).collect(), bounds, contents)
                }));
                continue;
            }
            let node = lumps.get(kind, index)?;
            let (record, lacks) = (lumps.follow(PLANES, node, 0)?, |cause: &str| node.flaw(0, cause.into()));
            let normal = record
                .vector(0)?
                .try_normalize()
                .ok_or_else(|| lacks("this node's plane has no direction"))?;
            let distance = record.float(12)? + normal.dot(offset);
            if depth > DEEPEST_TREE {
                return Err(lacks("this node is its own ancestor, or the tree is too deep"));
            }
            lumps.budget.spend(space.faces.len().pow(2) as u64 / 16)?;
            for (side, sign) in [(0, -1.0), (1, 1.0)] {
                let child = layout.nth(node, 4, side);
                // In a large map, a short index uses its top bit.
                let child = if layout.index == 2 && child >= lumps.count(kind) as i64 {
                    child - 0x1_0000
                } else {
                    child
                };
                let part = space.cut(Plane { normal: normal * sign, distance: distance * sign });
                pending.extend(part.map(|part| (child, part, depth + 1)));
            }
        }
        Ok(solids)
    }

    /// What is only drawn is no reason to refuse a level.
    fn scenery(&self, model: Record, offset: Vec3) -> Result<Vec<Scenery>, Flaw> {
        let faces =
            self.lumps.run(Kind(7, "faces", 12 + 4 * self.layout.index), model, 56).unwrap_or_default();
        let mut scenery = Vec::new();
        for corners in faces.into_iter().filter_map(|face| self.corners(face).ok()) {
            let fan = corners.windows(2).skip(1).map(|pair| [corners[0], pair[1], pair[0]]);
            scenery.extend(
                fan.map(|triangle| (triangle.map(|corner| (corner + offset).as_vec3()), Contents::WALL)),
            );
        }
        self.lumps.budget.spend(1).map(|()| scenery)
    }

    /// Clockwise. The sky and the surface of a liquid have none.
    fn corners(&self, face: Record) -> Result<Vec<Vec3>, Flaw> {
        let Self { lumps, layout } = self;
        let (first, rest) = (i64::from(face.int(2 * layout.index)), 2 * layout.index + 4);
        let name = self.texture(lumps.get(MAPPINGS, layout.nth(face, rest, 1))?.int(32)).unwrap_or_default();
        let count = if name.starts_with(b"*") || name.to_ascii_lowercase().starts_with(b"sky") {
            0
        } else {
            layout.nth(face, rest, 0)
        };
        let corner = |index: i64| {
            let edge = i64::from(lumps.get(FACE_EDGES, index)?.int(0));
            let ends = lumps.get(Kind(12, "edges", 2 * layout.index), edge.abs())?;
            lumps.get(VERTICES, layout.nth(ends, 0, usize::from(edge < 0)))?.vector(0)
        };
        (first..first + count).map(corner).collect()
    }

    fn texture(&self, index: i32) -> Option<&[u8]> {
        let lump = self.lumps.whole(TEXTURES).bytes;
        let start = u32::from_le_bytes(*lump.get(4 + 4 * usize::try_from(index).ok()?..)?.first_chunk()?);
        lump.get(start as usize..)?.get(..16)
    }
}
