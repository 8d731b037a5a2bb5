//! Quake 3 maps (IBSP 46 and 47): brushes and patches collide; the triangles that are drawn do not.

use super::entities::Entity;
use super::false_floors::false_floors;
use super::lumps::{Lump, Lumps, Record};
use super::rules::{BrushRole, Rules};
use super::spawn::{Models, own_gravity, spawn_all};
use super::{entities, patch};
use crate::formats::config::LevelSettings;
use crate::formats::error::ParseError;
use crate::formats::levels::bytes::u32_at;
use crate::formats::text::c_string;
use crate::geometry::{Aabb, Frame, Plane, Triangle, Vec3};
use crate::level::{Contents, Level, RenderTriangle, Solid};

/// Quake Live's 47 only adds a lump of advertisements, after those of 46.
const VERSIONS: [i32; 2] = [46, 47];
const ENTITIES: Lump = Lump(0, "entities", 1);
const SHADERS: Lump = Lump(1, "shaders", 72);
const PLANES: Lump = Lump(2, "planes", 16);
const MODELS: Lump = Lump(7, "models", 40);
const BRUSHES: Lump = Lump(8, "brushes", 12);
const BRUSH_SIDES: Lump = Lump(9, "brush sides", 8);
const VERTICES: Lump = Lump(10, "vertices", 44);
const INDICES: Lump = Lump(11, "indices", 4);
const FACES: Lump = Lump(13, "faces", 104);

// Offsets of fields, in bytes.
const MODEL_FACES: usize = 24;
const MODEL_BRUSHES: usize = 32;
const BRUSH_SHADER: usize = 8;
const SHADER_SURFACE_FLAGS: usize = 64;
const SHADER_CONTENT_FLAGS: usize = 68;
const FACE_TYPE: usize = 8;
const FACE_VERTICES: usize = 12;
const FACE_INDICES: usize = 20;
const FACE_PATCH_SIZE: usize = 96;

const CONTENTS_SOLID: i32 = 0x1;
const CONTENTS_TRANSLUCENT: i32 = 0x2000_0000;
const OTHER_CONTENTS: [(i32, Contents); 5] = [
    (0x8 | 0x10, Contents::CAUSTIC), // Lava and slime.
    (0x20, Contents::WATER),
    (0x1_0000, Contents::SOLID),    // Player clip.
    (0x20_0000, Contents::HURTING), // Do not enter.
    (0x40_0000, Contents::BOT_CLIP),
];
const SURF_LADDER: i32 = 0x8;
const SURF_NONSOLID: i32 = 0x4000;
const SURF_SKY_OR_NODRAW: i32 = 0x4 | 0x80;
const TYPE_POLYGON: i32 = 1;
const TYPE_PATCH: i32 = 2;
const TYPE_TRIANGLE_SOUP: i32 = 3;

pub fn read(bytes: &[u8], settings: &LevelSettings) -> Result<Level, ParseError> {
    if let Some(version) = u32_at(bytes, 4).map(|version| version as i32)
        && !VERSIONS.contains(&version)
    {
        let cause = format!(
            "the BSP version is {version}; of IBSP only 46 and 47 are read. Export it as OBJ or glTF"
        );
        return Err(ParseError::at_byte(4, cause));
    }
    let lumps = &Lumps::read(bytes, 8, 17)?;
    let entities = entities::read(lumps.bytes(ENTITIES))?;
    let (game, rules) = Rules::for_ibsp(settings.game);
    let record = lumps.get(MODELS, 0)?;
    let world = Model {
        lumps,
        settings,
        record,
        classname: "worldspawn",
        role: BrushRole::Solid,
        offset: Vec3::ZERO,
    };
    let mut solids = world.solids()?;
    solids.extend(false_floors(&solids));
    let mut models = EntityModels { lumps, settings, scenery: world.scenery()? };
    let parts = spawn_all(&entities, solids, &mut models, rules, settings)?;
    Ok(Level {
        render_mesh: models.scenery,
        game: Some(game),
        gravity: own_gravity(&entities, rules),
        ..parts.into_level(Frame::ZUp, "quake3", settings)?
    })
}

struct EntityModels<'a> {
    lumps: &'a Lumps<'a>,
    settings: &'a LevelSettings,
    scenery: Vec<RenderTriangle>,
}

impl Models for EntityModels<'_> {
    fn bounds(&self, index: i64) -> Result<Aabb, ParseError> {
        model_bounds(self.lumps.get(MODELS, index)?)
    }

    fn solids(
        &mut self,
        index: i64,
        entity: &Entity,
        role: BrushRole,
        offset: Vec3,
    ) -> Result<Vec<Solid>, ParseError> {
        let Self { lumps, settings, .. } = *self;
        let model = Model {
            lumps,
            settings,
            record: lumps.get(MODELS, index)?,
            classname: entity.classname(),
            role,
            offset,
        };
        self.scenery.extend(model.scenery()?);
        model.solids()
    }
}

fn model_bounds(model: Record) -> Result<Aabb, ParseError> {
    Ok(Aabb { min: model.vector(0)?, max: model.vector(12)? })
}

/// The world, or one entity's brushes and faces.
struct Model<'a> {
    lumps: &'a Lumps<'a>,
    settings: &'a LevelSettings,
    record: Record<'a>,
    classname: &'a str,
    role: BrushRole,
    offset: Vec3,
}

impl Model<'_> {
    fn solids(&self) -> Result<Vec<Solid>, ParseError> {
        let mut solids = Vec::new();
        for brush in self.lumps.follow_range(BRUSHES, self.record, MODEL_BRUSHES)? {
            let contents = self.contents(self.lumps.follow(SHADERS, brush, BRUSH_SHADER)?);
            if !contents.is_empty() {
                solids.extend(self.brush(brush, contents)?);
            }
        }
        for face in self.lumps.follow_range(FACES, self.record, MODEL_FACES)? {
            if ![TYPE_PATCH, TYPE_TRIANGLE_SOUP].contains(&face.int(FACE_TYPE)) {
                continue;
            }
            let shader = self.lumps.follow(SHADERS, face, 0)?;
            let is_collidable =
                face.int(FACE_TYPE) == TYPE_PATCH && shader.int(SHADER_SURFACE_FLAGS) & SURF_NONSOLID == 0;
            // A face that the game does not collide with counts only if the config names it.
            let contents = if is_collidable {
                self.contents(shader)
            } else {
                self.configured(shader, Contents::empty())
            };
            if !contents.is_empty() {
                for triangle in self.triangles(face)? {
                    solids.push(Solid::triangle(triangle, contents));
                }
            }
        }
        Ok(solids)
    }

    /// The triangles that are drawn, but for the sky, flames, beams and all else that a body passes through.
    fn scenery(&self) -> Result<Vec<RenderTriangle>, ParseError> {
        let mut scenery = Vec::new();
        for face in self.lumps.follow_range(FACES, self.record, MODEL_FACES)? {
            let Ok(shader) = self.lumps.follow(SHADERS, face, 0) else { continue };
            let contents = self.contents(shader);
            if (TYPE_POLYGON..=TYPE_TRIANGLE_SOUP).contains(&face.int(FACE_TYPE))
                && shader.int(SHADER_SURFACE_FLAGS) & SURF_SKY_OR_NODRAW == 0
                && contents.intersects(Contents::SOLID | Contents::STATIC_MODEL)
            {
                // What is only drawn is no reason to refuse a level.
                for Triangle { corners: [a, b, c], .. } in self.triangles(face).unwrap_or_default() {
                    scenery.push(([a, c, b].map(|corner| corner.as_vec3()), contents));
                }
            }
        }
        Ok(scenery)
    }

    fn contents(&self, shader: Record) -> Contents {
        let flags = shader.int(SHADER_CONTENT_FLAGS);
        let mut own = Contents::empty();
        for (bits, contents) in OTHER_CONTENTS {
            if flags & bits != 0 {
                own |= contents;
            }
        }
        if flags & CONTENTS_SOLID != 0 {
            own |= if flags & CONTENTS_TRANSLUCENT == 0 {
                Contents::WALL
            } else {
                Contents::SOLID | Contents::TANGIBLE
            };
        }
        own.set(Contents::LADDER, shader.int(SHADER_SURFACE_FLAGS) & SURF_LADDER != 0);
        let default = match self.role {
            BrushRole::Static if own.contains(Contents::SOLID) => {
                (own - Contents::SOLID) | Contents::STATIC_MODEL
            }
            BrushRole::Mover if own.contains(Contents::SOLID) => (own & Contents::OPAQUE) | Contents::MOVER,
            BrushRole::Solid | BrushRole::Static | BrushRole::Mover => own,
            BrushRole::Trigger(contents) => contents,
            BrushRole::Ignored => Contents::empty(),
        };
        self.configured(shader, default)
    }

    /// The contents that the config gives to the shader or the entity, or else `default`.
    fn configured(&self, shader: Record, default: Contents) -> Contents {
        let name = c_string(&shader.bytes[..SHADER_SURFACE_FLAGS]);
        self.settings.matched_contents(&[&name, self.classname], default).unwrap_or(default)
    }

    fn brush(&self, brush: Record, contents: Contents) -> Result<Option<Solid>, ParseError> {
        // The map compiler gives every brush six axial sides, which bound it.
        let mut bounds = Aabb { min: Vec3::NEG_INFINITY, max: Vec3::INFINITY };
        let mut planes = Vec::new();
        for side in self.lumps.follow_range(BRUSH_SIDES, brush, 0)? {
            let record = self.lumps.follow(PLANES, side, 0)?;
            let normal = record.vector(0)?;
            let distance = record.coordinate(12)? + normal.dot(self.offset);
            for axis in 0..3 {
                match normal[axis] {
                    1.0 => bounds.max[axis] = bounds.max[axis].min(distance),
                    -1.0 => bounds.min[axis] = bounds.min[axis].max(-distance),
                    _ => {}
                }
            }
            planes.push(Plane { normal, distance });
        }
        let model = model_bounds(self.record)?;
        bounds.min = Vec3::select(bounds.min.is_finite_mask(), bounds.min, model.min + self.offset);
        bounds.max = Vec3::select(bounds.max.is_finite_mask(), bounds.max, model.max + self.offset);
        let has_volume = planes.len() >= 4 && bounds.min.cmple(bounds.max).all();
        Ok(has_volume.then(|| Solid::brush(planes, bounds, contents)))
    }

    fn triangles(&self, face: Record) -> Result<Vec<Triangle>, ParseError> {
        let mut points = Vec::new();
        for vertex in self.lumps.follow_range(VERTICES, face, FACE_VERTICES)? {
            points.push(vertex.vector(0)? + self.offset);
        }
        if face.int(FACE_TYPE) == TYPE_PATCH {
            let width = i64::from(face.int(FACE_PATCH_SIZE));
            let height = i64::from(face.int(FACE_PATCH_SIZE + 4));
            let is_valid = |side: i64| side >= 3 && side % 2 == 1;
            if !is_valid(width) || !is_valid(height) || width * height != points.len() as i64 {
                let cause = format!("a patch of {} points cannot be {width} by {height}", points.len());
                return Err(face.error_at(FACE_PATCH_SIZE, cause));
            }
            return patch::triangles(&points, width as usize, &self.lumps.budget);
        }
        let mut corners = Vec::new();
        for index in self.lumps.follow_range(INDICES, face, FACE_INDICES)? {
            let corner = points.get(index.int(0) as usize);
            corners.push(*corner.ok_or_else(|| index.error_at(0, "an index is beyond its face's vertices"))?);
        }
        Ok(corners.as_chunks::<3>().0.iter().copied().filter_map(Triangle::new).collect())
    }
}
