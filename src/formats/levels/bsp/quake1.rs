//! Quake maps (BSP 29 and BSP2) and GoldSrc maps (BSP 30). They have no brushes, so each
//! leaf of a hull's tree is made into one.

use glam::DAffine3;

use super::entities::{self, Entity};
use super::goldsrc::GOLDSRC;
use super::lumps::{Lump, Lumps, Record};
use super::places::floor_in;
use super::rules::{BrushRole, QUAKE, Rules};
use super::spawn::{Models, spawn_all};
use crate::formats::config::LevelSettings;
use crate::formats::error::ParseError;
use crate::formats::levels::bytes::u32_at;
use crate::geometry::{Aabb, Frame, Plane, Polytope, Vec3};
use crate::level::{ClipHull, Contents, Expanded, Level, RenderTriangle, Solid, Solids};

const ENTITIES: Lump = Lump(0, "entities", 1);
const PLANES: Lump = Lump(1, "planes", 20);
const TEXTURES: Lump = Lump(2, "textures", 1);
const VERTICES: Lump = Lump(3, "vertices", 12);
const TEXINFO: Lump = Lump(6, "texture mappings", 40);
const SURFEDGES: Lump = Lump(13, "edges of faces", 4);
const MODELS: Lump = Lump(14, "models", 64);

// Offsets of a model's fields, in bytes.
const MODEL_POINT_HULL: usize = 36;

const MODEL_FACES: usize = 56;

// A leaf's contents.
const CONTENTS_EMPTY: i64 = -1;
const CONTENTS_SOLID: i64 = -2;
const CONTENTS_WATER: i64 = -3;
const CONTENTS_SLIME: i64 = -4;
const CONTENTS_LAVA: i64 = -5;
const CONTENTS_SKY: i64 = -6;

/// The void round a map is solid, and this much of it is kept, in map units.
const VOID_MARGIN: f64 = 64.0;
const MAX_TREE_DEPTH: usize = 1024;

/// A model's tree for one size of player, in which the walls are grown by that player's box.
#[derive(Clone, Copy)]
struct PlayerHull {
    /// The offset of the tree's root among the model's fields.
    root: usize,
    half_size: Vec3,
    origin_height: f64,
}

struct Engine {
    rules: &'static Rules,
    /// The tallest comes first.
    hulls: &'static [PlayerHull],
    default_class: &'static str,
}

const QUAKE_ENGINE: Engine = Engine {
    rules: &QUAKE,
    hulls: &[PlayerHull { root: 40, half_size: Vec3::new(16.0, 16.0, 28.0), origin_height: 24.0 }],
    default_class: "quake",
};

const GOLDSRC_ENGINE: Engine = Engine {
    rules: &GOLDSRC,
    hulls: &[
        PlayerHull { root: 40, half_size: Vec3::new(16.0, 16.0, 36.0), origin_height: 36.0 },
        PlayerHull { root: 48, half_size: Vec3::new(16.0, 16.0, 18.0), origin_height: 18.0 },
    ],
    default_class: "cstrike",
};

/// The versions differ in their engine, and in how wide an index is.
#[derive(Clone, Copy)]
pub struct Version {
    engine: &'static Engine,
    index_bytes: usize,
    nodes: Lump,
    leaves: Lump,
}

impl Version {
    pub fn detect(bytes: &[u8]) -> Option<Self> {
        let (index_bytes, node_bytes, leaf_bytes) = match bytes.first_chunk()? {
            [29 | 30, 0, 0, 0] => (2, 24, 28),
            b"BSP2" => (4, 44, 44),
            b"2PSB" => (4, 32, 32),
            _ => return None,
        };
        Some(Self {
            engine: if bytes[0] == 30 { &GOLDSRC_ENGINE } else { &QUAKE_ENGINE },
            index_bytes,
            nodes: Lump(5, "nodes", node_bytes),
            leaves: Lump(10, "leaves", leaf_bytes),
        })
    }

    /// The `nth` of the indices that follow each other from the byte `at`.
    fn nth_index(self, record: Record, at: usize, nth: usize) -> i64 {
        let at = at + nth * self.index_bytes;
        if self.index_bytes == 4 {
            record.int(at).into()
        } else {
            u16::from_le_bytes([record.bytes[at], record.bytes[at + 1]]).into()
        }
    }
}

/// A model has a BSP tree for each size of body: hull 0 for a point, and others for players.
#[derive(Clone, Copy)]
enum HullKind {
    Point,
    Player(PlayerHull),
}

struct Quake1Map<'a> {
    lumps: Lumps<'a>,
    version: Version,
}

pub fn read(bytes: &[u8], version: Version, settings: &LevelSettings) -> Result<Level, ParseError> {
    let map = Quake1Map { lumps: Lumps::read(bytes, 4, 15)?, version };
    let entities = entities::read(map.lumps.bytes(ENTITIES))?;
    let world = map.lumps.get(MODELS, 0)?;
    let Engine { rules, hulls, default_class } = *version.engine;
    let in_place = DAffine3::IDENTITY;
    let solids = map.solids(world, HullKind::Point, in_place, |code| world_contents(code, settings))?;
    let mut grown = Vec::new();
    for &hull in hulls {
        let walls = map.solids(world, HullKind::Player(hull), in_place, if_solid(Contents::SOLID))?;
        if walls.is_empty() {
            let cause = "the map has no hull for a player; compile it without -noclip";
            return Err(world.error_at(hull.root, cause));
        }
        grown.push((hull, walls));
    }

    let scenery = map.scenery(world, in_place)?;
    let mut models = EntityModels { map: &map, entities: &entities, settings, scenery, grown };
    let parts = spawn_all(&entities, solids, &mut models, rules, settings)?;
    let expanded =
        |(hull, walls): (PlayerHull, _)| Expanded { solids: Solids::new(walls), half_size: hull.half_size };
    let collision = |exact| ClipHull::new(models.grown.into_iter().map(expanded).collect(), exact);
    let mut level = parts.into_level_with(Frame::ZUp, default_class, settings, collision)?;
    for place in &mut level.places {
        let floor = place
            .shape
            .as_ref()
            .and_then(|shape| floor_in(shape, hulls[0].half_size, &*level.collision.geometry));
        place.pos = floor.unwrap_or(place.pos);
    }
    Ok(Level { render_mesh: models.scenery, ..level })
}

struct EntityModels<'a> {
    map: &'a Quake1Map<'a>,
    entities: &'a [Entity],
    settings: &'a LevelSettings,
    scenery: Vec<RenderTriangle>,
    /// The solids of each player's hull. Only those hulls have the clip brushes.
    grown: Vec<(PlayerHull, Vec<Solid>)>,
}

impl Models for EntityModels<'_> {
    fn bounds(&self, index: i64) -> Result<Aabb, ParseError> {
        model_bounds(self.map.lumps.get(MODELS, index)?)
    }

    fn solids(
        &mut self,
        index: i64,
        entity: &Entity,
        role: BrushRole,
        offset: Vec3,
    ) -> Result<Vec<Solid>, ParseError> {
        let (map, model) = (self.map, self.map.lumps.get(MODELS, index)?);
        let rules = map.version.engine.rules;
        let pose = DAffine3::from_rotation_translation((rules.rotation)(entity, self.entities), offset);
        let to_sight = if entity.is_see_through() { Contents::TANGIBLE } else { Contents::OPAQUE };
        let default = match role {
            BrushRole::Solid | BrushRole::Static => Contents::SOLID | to_sight,
            BrushRole::Mover => Contents::MOVER | to_sight,
            BrushRole::Trigger(contents) => contents,
            BrushRole::Ignored => Contents::empty(),
        };
        let contents = self.settings.matched_contents(&[entity.classname()], default).unwrap_or(default);
        if contents.contains(Contents::SOLID) {
            self.scenery.extend(map.scenery(model, pose)?);
        }
        let stopping = contents & (Contents::SOLID | Contents::MOVER);
        if !stopping.is_empty() {
            for (hull, walls) in &mut self.grown {
                walls.extend(map.solids(model, HullKind::Player(*hull), pose, if_solid(stopping))?);
            }
        }
        if contents.is_empty() {
            return Ok(Vec::new());
        }
        let is_trigger = matches!(role, BrushRole::Trigger(_));
        let solids = if is_trigger && !rules.has_exact_triggers {
            Vec::new()
        } else {
            map.solids(model, HullKind::Point, pose, unless_empty(contents))?
        };
        if is_trigger && solids.is_empty() {
            // Quake tests a trigger by its bounds.
            return Ok(vec![Solid::cuboid(self.bounds(index)?.shifted(offset), contents)]);
        }
        Ok(solids)
    }
}

/// The contents of a leaf of the world, by the leaf's code.
fn world_contents(code: i64, settings: &LevelSettings) -> Contents {
    let (name, default) = match code {
        CONTENTS_SOLID | CONTENTS_SKY => return Contents::OPAQUE | Contents::TANGIBLE,
        // The six from -14 to -9 are water with a current.
        CONTENTS_WATER | -14..=-9 => ("water", Contents::WATER),
        CONTENTS_SLIME => ("slime", Contents::CAUSTIC),
        CONTENTS_LAVA => ("lava", Contents::CAUSTIC),
        _ => return Contents::empty(),
    };
    settings.matched_contents(&[name], default).unwrap_or(default)
}

/// Gives the same `contents` to every leaf that stops a player.
fn if_solid(contents: Contents) -> impl Fn(i64) -> Contents {
    move |code| if code == CONTENTS_SOLID { contents } else { Contents::empty() }
}

/// Gives the same `contents` to every leaf that is not empty.
fn unless_empty(contents: Contents) -> impl Fn(i64) -> Contents {
    move |code| if code == CONTENTS_EMPTY { Contents::empty() } else { contents }
}

/// The map compiler stores a model's bounds a unit too small.
fn model_bounds(model: Record) -> Result<Aabb, ParseError> {
    Ok(Aabb::from_points([model.vector(0)?, model.vector(12)?]).expanded(Vec3::ONE))
}

impl Quake1Map<'_> {
    /// Cuts the model's box by each plane of a hull, down to the leaves. `leaf_contents` takes a leaf's code.
    fn solids(
        &self,
        model: Record,
        hull: HullKind,
        mut pose: DAffine3,
        leaf_contents: impl Fn(i64) -> Contents,
    ) -> Result<Vec<Solid>, ParseError> {
        let Self { lumps, version } = self;
        let (nodes, root) = match hull {
            HullKind::Point => (version.nodes, model.int(MODEL_POINT_HULL)),
            HullKind::Player(hull) => {
                // The tree is of the player's origin, and the solids are to be of its feet.
                pose.translation.z -= hull.origin_height;
                (Lump(9, "clip nodes", 4 + 2 * version.index_bytes), model.int(hull.root))
            }
        };
        let corners = model_bounds(model)?.expanded(Vec3::splat(VOID_MARGIN)).corners();
        let whole = Polytope::cuboid(Aabb::from_points(corners.map(|corner| pose.transform_point3(corner))));
        let mut pending = vec![(i64::from(root), whole, 0)];
        let mut solids = Vec::new();
        while let Some((index, space, depth)) = pending.pop() {
            // A negative child is a leaf. A clip node holds the leaf's code in place of its index.
            if index < 0 {
                let contents = leaf_contents(match hull {
                    HullKind::Point => lumps.get(version.leaves, -1 - index)?.int(0).into(),
                    HullKind::Player(_) => index,
                });
                if !contents.is_empty() && space.faces.len() >= 4 {
                    let bounds = space.bounds();
                    let planes = space.faces.iter().map(|&(plane, _)| plane);
                    let slanted = planes.filter(|plane| plane.normal.abs().max_element() < 1.0);
                    let sides = bounds.planes().into_iter().chain(slanted).collect();
                    solids.push(Solid::brush(sides, bounds, contents));
                }
                continue;
            }
            let node = lumps.get(nodes, index)?;
            let plane = lumps.follow(PLANES, node, 0)?;
            let Some(normal) = plane.vector(0)?.try_normalize() else {
                return Err(node.error_at(0, "this node's plane has no direction"));
            };
            let normal = pose.transform_vector3(normal);
            let distance = plane.coordinate(12)? + normal.dot(pose.translation);
            if depth > MAX_TREE_DEPTH {
                return Err(node.error_at(0, "this node is its own ancestor, or the tree is too deep"));
            }
            lumps.budget.spend(space.faces.len().pow(2) as u64 / 16)?;
            for (side, sign) in [(0, -1.0), (1, 1.0)] {
                let mut child = version.nth_index(node, 4, side);
                // In a large map, a short index uses its top bit, so it is negative only past the last node.
                if version.index_bytes == 2 && child >= lumps.count(nodes) as i64 {
                    child -= 0x1_0000;
                }
                if let Some(part) = space.clip(Plane { normal: normal * sign, distance: distance * sign }) {
                    pending.push((child, part, depth + 1));
                }
            }
        }
        Ok(solids)
    }

    /// The triangles that are drawn. A broken face is left out, since it is no reason to refuse a level.
    fn scenery(&self, model: Record, pose: DAffine3) -> Result<Vec<RenderTriangle>, ParseError> {
        let faces = Lump(7, "faces", 12 + 4 * self.version.index_bytes);
        let mut scenery = Vec::new();
        for face in self.lumps.follow_range(faces, model, MODEL_FACES).unwrap_or_default() {
            let corners = self.corners(face).unwrap_or_default();
            for pair in corners.windows(2).skip(1) {
                let triangle =
                    [corners[0], pair[1], pair[0]].map(|corner| pose.transform_point3(corner).as_vec3());
                scenery.push((triangle, Contents::WALL));
            }
        }
        // Running out of budget is the one error above that does count.
        self.lumps.budget.spend(1)?;
        Ok(scenery)
    }

    /// A face's corners, clockwise. The sky and the surface of a liquid have none.
    fn corners(&self, face: Record) -> Result<Vec<Vec3>, ParseError> {
        let Self { lumps, version } = self;
        // A face holds its plane, its side, its first edge, its count of edges and its texinfo.
        let first = i64::from(face.int(2 * version.index_bytes));
        let count = version.nth_index(face, 2 * version.index_bytes + 4, 0);
        let texinfo = lumps.get(TEXINFO, version.nth_index(face, 2 * version.index_bytes + 4, 1))?;
        let name = self.texture_name(texinfo.int(32)).unwrap_or_default();
        if name.starts_with(b"*") || name.starts_with(b"!") || name.to_ascii_lowercase().starts_with(b"sky") {
            return Ok(Vec::new());
        }
        let corner = |index: i64| {
            // A negative edge runs backwards.
            let edge = i64::from(lumps.get(SURFEDGES, index)?.int(0));
            let ends = lumps.get(Lump(12, "edges", 2 * version.index_bytes), edge.abs())?;
            lumps.get(VERTICES, version.nth_index(ends, 0, usize::from(edge < 0)))?.vector(0)
        };
        (first..first + count).map(corner).collect()
    }

    fn texture_name(&self, index: i32) -> Option<&[u8]> {
        let lump = self.lumps.bytes(TEXTURES);
        let start = u32_at(lump, 4 + 4 * usize::try_from(index).ok()?)?;
        lump.get(start..)?.get(..16)
    }
}
