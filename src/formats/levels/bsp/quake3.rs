//! Quake 3 maps (IBSP 46 and 47): brushes and patches collide; the triangles that are drawn do not.

use super::entities::{self, Role};
use super::fixtures::Fitter;
use super::lumps::{Kind, Lumps, Record};
use super::{Game, patch};
use crate::formats::config::LevelSettings;
use crate::formats::flaw::Flaw;
use crate::formats::levels::surfaces::level_of;
use crate::formats::text;
use crate::geometry::{Aabb, Frame, Plane, Triangle, Vec3};
use crate::level::{Contents, Level, Scenery, Solid};

/// Quake Live's 47 only adds a lump of advertisements, after those of 46.
const VERSIONS: [i32; 2] = [46, 47];
const ENTITIES: Kind = Kind(0, "entities", 1);
const SHADERS: Kind = Kind(1, "shaders", 72);
const PLANES: Kind = Kind(2, "planes", 16);
const MODELS: Kind = Kind(7, "models", 40);
const BRUSHES: Kind = Kind(8, "brushes", 12);
const BRUSH_SIDES: Kind = Kind(9, "brush sides", 8);
const VERTICES: Kind = Kind(10, "vertices", 44);
const INDICES: Kind = Kind(11, "indices", 4);
const FACES: Kind = Kind(13, "faces", 104);

const CONTENT_SOLID: i32 = 0x1;
const CONTENT_TRANSLUCENT: i32 = 0x2000_0000;
const OTHER_CONTENTS: [(i32, Contents); 4] = [
    (0x8 | 0x10, Contents::CAUSTIC),
    (0x20, Contents::WATER),
    (0x1_0000, Contents::SOLID),
    (0x40_0000, Contents::BOT_CLIP),
];
const SURFACE_LADDER: i32 = 0x8;
const SURFACE_NOT_SOLID: i32 = 0x4000;
const SURFACE_UNSEEN: i32 = 0x4 | 0x80;
const FACE_POLYGON: i32 = 1;
const FACE_PATCH: i32 = 2;
const FACE_SOUP: i32 = 3;

pub fn read(bytes: &[u8], settings: &LevelSettings) -> Result<Level, Flaw> {
    if let Some(version) = bytes
        .get(4..)
        .and_then(<[u8]>::first_chunk)
        .map(|word| i32::from_le_bytes(*word))
        .filter(|own| !VERSIONS.contains(own))
    {
        return Err(Flaw::at_byte(
            4,
            format!(
                "the BSP version is {version}; of IBSP only 46 and 47 are read. Export it as OBJ or glTF"
            ),
        ));
    }
    let lumps = Lumps::read(bytes, 8, 17)?;
    let entities = entities::read(&text::decode(lumps.whole(ENTITIES).bytes), Game::Quake3)?;
    let world = lumps.get(MODELS, 0)?;
    let whole = Model {
        lumps: &lumps,
        settings,
        record: world,
        class: "worldspawn",
        role: Role::Solid,
        offset: Vec3::ZERO,
    };
    let (mut solids, mut scenery) = (whole.solids()?, whole.scenery()?);
    let (places, fixtures, fitted) = Fitter::fit_all(&entities, &solids, settings, |entity, index| {
        let record = lumps.get(MODELS, index)?;
        let offset = entity.rest_offset(bounds_of(record)?, &entities)?;
        let model = Model { record, class: entity.class(), role: entity.role(&entities), offset, ..whole };
        scenery.extend(model.scenery()?);
        Ok((bounds_of(record)?, model.solids()?))
    })?;
    solids.extend(fitted);
    let level = level_of(solids, places, Frame::ZUp, "quake3")?;
    Ok(Level { scenery, fixtures: fixtures.beside(level.fixtures), ..level })
}

fn bounds_of(model: Record) -> Result<Aabb, Flaw> {
    Ok(Aabb { min: model.vector(0)?, max: model.vector(12)? })
}

/// The world, or one entity's brushes and faces.
struct Model<'a> {
    lumps: &'a Lumps<'a>,
    settings: &'a LevelSettings,
    record: Record<'a>,
    class: &'a str,
    role: Role,
    offset: Vec3,
}

impl Model<'_> {
    fn solids(&self) -> Result<Vec<Solid>, Flaw> {
        let mut solids = Vec::new();
        for brush in self.lumps.run(BRUSHES, self.record, 32)? {
            let contents = self.contents(self.lumps.follow(SHADERS, brush, 8)?, true);
            if !contents.is_empty() {
                solids.extend(self.brush(brush, contents)?);
            }
        }
        for face in self.lumps.run(FACES, self.record, 24)? {
            if ![FACE_PATCH, FACE_SOUP].contains(&face.int(8)) {
                continue;
            }
            let shader = self.lumps.follow(SHADERS, face, 0)?;
            let contents =
                self.contents(shader, face.int(8) == FACE_PATCH && shader.int(64) & SURFACE_NOT_SOLID == 0);
            if !contents.is_empty() {
                solids.extend(
                    self.triangles(face)?.into_iter().map(|triangle| Solid::triangle(triangle, contents)),
                );
            }
        }
        Ok(solids)
    }

    /// Leaves out the sky, and flames, beams and all else that a body passes through.
    fn scenery(&self) -> Result<Vec<Scenery>, Flaw> {
        let mut scenery = Vec::new();
        for face in self.lumps.run(FACES, self.record, 24)? {
            let Ok(shader) = self.lumps.follow(SHADERS, face, 0) else { continue };
            let contents = self.contents(shader, true);
            if (FACE_POLYGON..=FACE_SOUP).contains(&face.int(8))
                && shader.int(64) & SURFACE_UNSEEN == 0
                && contents.intersects(Contents::SOLID | Contents::STATIC_MODEL)
            {
                // What is only drawn is no reason to refuse a level.
                let triangles = self.triangles(face).unwrap_or_default().into_iter();
                scenery.extend(triangles.map(|Triangle { corners: [a, b, c], .. }| {
                    ([a, c, b].map(|corner| corner.as_vec3()), contents)
                }));
            }
        }
        Ok(scenery)
    }

    /// A part that the game does not collide with counts only if the config names it.
    fn contents(&self, shader: Record, collides: bool) -> Contents {
        let flags = shader.int(68);
        let mut own: Contents = OTHER_CONTENTS
            .iter()
            .filter(|(bits, _)| flags & bits != 0)
            .map(|&(_, contents)| contents)
            .collect();
        if flags & CONTENT_SOLID != 0 {
            own |= if flags & CONTENT_TRANSLUCENT == 0 {
                Contents::WALL
            } else {
                Contents::SOLID | Contents::TANGIBLE
            };
        }
        own.set(Contents::LADDER, shader.int(64) & SURFACE_LADDER != 0);
        let usual = match self.role {
            _ if !collides => Contents::empty(),
            Role::Static if own.contains(Contents::SOLID) => (own - Contents::SOLID) | Contents::STATIC_MODEL,
            Role::Moves if own.contains(Contents::SOLID) => (own - Contents::SOLID) | Contents::MOVER,
            Role::Solid | Role::Static | Role::Moves => own,
            Role::Acts(contents) => contents,
            Role::Nothing => Contents::empty(),
        };
        let name =
            String::from_utf8_lossy(shader.bytes[..64].split(|&byte| byte == 0).next().unwrap_or_default());
        self.settings.contents_of(&[&name, self.class], usual).unwrap_or(usual)
    }

    fn brush(&self, brush: Record, contents: Contents) -> Result<Option<Solid>, Flaw> {
        // The compiler gives every brush its six upright and level sides, which bound it.
        let mut bounds = Aabb { min: Vec3::NEG_INFINITY, max: Vec3::INFINITY };
        let mut planes = Vec::new();
        for side in self.lumps.run(BRUSH_SIDES, brush, 0)? {
            let record = self.lumps.follow(PLANES, side, 0)?;
            let normal = record.vector(0)?;
            let distance = record.float(12)? + normal.dot(self.offset);
            for axis in 0..3 {
                match normal[axis] {
                    1.0 => bounds.max[axis] = bounds.max[axis].min(distance),
                    -1.0 => bounds.min[axis] = bounds.min[axis].max(-distance),
                    _ => {}
                }
            }
            planes.push(Plane { normal, distance });
        }
        let whole = bounds_of(self.record)?;
        bounds.min = Vec3::select(bounds.min.is_finite_mask(), bounds.min, whole.min + self.offset);
        bounds.max = Vec3::select(bounds.max.is_finite_mask(), bounds.max, whole.max + self.offset);
        let real = planes.len() >= 4 && bounds.min.cmple(bounds.max).all();
        Ok(real.then(|| Solid::brush(planes, bounds, contents)))
    }

    fn triangles(&self, face: Record) -> Result<Vec<Triangle>, Flaw> {
        let vertices = self.lumps.run(VERTICES, face, 12)?;
        let points = vertices
            .iter()
            .map(|vertex| Ok(vertex.vector(0)? + self.offset))
            .collect::<Result<Vec<_>, Flaw>>()?;
        if face.int(8) == FACE_PATCH {
            let [width, height] = [96, 100].map(|at| i64::from(face.int(at)));
            if [width, height].iter().any(|&side| side < 3 || side % 2 == 0)
                || width * height != points.len() as i64
            {
                return Err(face
                    .flaw(96, format!("a patch of {} points cannot be {width} by {height}", points.len())));
            }
            return patch::triangles(&points, width as usize, &self.lumps.budget);
        }
        let corner = |index: &Record| {
            points
                .get(index.int(0) as usize)
                .copied()
                .ok_or_else(|| index.flaw(0, "an index is beyond its face's vertices".into()))
        };
        let corners = self.lumps.run(INDICES, face, 20)?.iter().map(corner).collect::<Result<Vec<_>, _>>()?;
        Ok(corners.as_chunks::<3>().0.iter().copied().filter_map(Triangle::new).collect())
    }
}
