//! The tables of an IBSP 46 file, with every index checked as it is followed.

use crate::formats::Flaw;
use crate::geometry::{Vec3, is_usable};

const VERSION: i32 = 46;
const HEADER_BYTES: usize = 8 + 17 * 8;

/// A lump's number in the header, its name in messages, and the size of its records.
#[derive(Clone, Copy)]
pub struct Kind(usize, &'static str, usize);

pub const ENTITIES: Kind = Kind(0, "entities", 1);
pub const SHADERS: Kind = Kind(1, "shaders", 72);
pub const PLANES: Kind = Kind(2, "planes", 16);
pub const MODELS: Kind = Kind(7, "models", 40);
pub const BRUSHES: Kind = Kind(8, "brushes", 12);
pub const BRUSH_SIDES: Kind = Kind(9, "brush sides", 8);
pub const VERTICES: Kind = Kind(10, "vertices", 44);
pub const INDICES: Kind = Kind(11, "indices", 4);
pub const FACES: Kind = Kind(13, "faces", 104);

/// One row of a table.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub bytes: &'a [u8],
    /// Where it starts in the file.
    offset: usize,
}

impl Record<'_> {
    pub fn int(&self, at: usize) -> i32 {
        i32::from_le_bytes([0, 1, 2, 3].map(|byte| self.bytes[at + byte]))
    }

    pub fn float(&self, at: usize) -> Result<f64, Flaw> {
        let value = f64::from(f32::from_bits(self.int(at) as u32));
        if is_usable(Vec3::splat(value)) {
            Ok(value)
        } else {
            Err(self.flaw(at, format!("{value:e} is not a usable coordinate")))
        }
    }

    pub fn vector(&self, at: usize) -> Result<Vec3, Flaw> {
        Ok(Vec3::new(self.float(at)?, self.float(at + 4)?, self.float(at + 8)?))
    }

    pub fn flaw(&self, at: usize, cause: String) -> Flaw {
        Flaw::at_byte(self.offset + at, cause)
    }
}

pub struct Lumps<'a> {
    lumps: Vec<Record<'a>>,
}

impl<'a> Lumps<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self, Flaw> {
        let header = Record { bytes, offset: 0 };
        if !b"IBSP".starts_with(&bytes[..bytes.len().min(4)]) {
            return Err(Flaw::at_byte(
                0,
                "the file does not start with `IBSP`; only Quake 3's version of BSP is read",
            ));
        } else if bytes.len() < HEADER_BYTES {
            return Err(Flaw::at_byte(bytes.len(), "the file is cut short inside its header"));
        } else if header.int(4) != VERSION {
            return Err(Flaw::at_byte(
                4,
                format!("the BSP version is {}; only Quake 3's, {VERSION}, is read", header.int(4)),
            ));
        }
        let lump = |at: usize| {
            let [offset, length] = [at, at + 4].map(|at| header.int(at) as u32 as usize);
            let end = offset.saturating_add(length);
            let cause = || format!("the file is cut short: lump {} should run to byte {end}", at / 8 - 1);
            let content = if length == 0 { Some(&[][..]) } else { bytes.get(offset..end) };
            content.map(|bytes| Record { bytes, offset }).ok_or_else(|| Flaw::at_byte(bytes.len(), cause()))
        };
        Ok(Self { lumps: (8..HEADER_BYTES).step_by(8).map(lump).collect::<Result<_, _>>()? })
    }

    pub fn whole(&self, kind: Kind) -> Record<'a> {
        self.lumps[kind.0]
    }

    pub fn get(&self, Kind(lump, name, size): Kind, index: i64) -> Result<Record<'a>, Flaw> {
        let lump = self.lumps[lump];
        let count = lump.bytes.len() / size;
        let start = usize::try_from(index).ok().filter(|&index| index < count).map(|index| index * size);
        let start = start.ok_or_else(|| {
            lump.flaw(0, format!("number {index} of the {name} is used, but there are {count}"))
        })?;
        Ok(Record { bytes: &lump.bytes[start..start + size], offset: lump.offset + start })
    }

    /// The record whose index `owner` holds at `at`.
    pub fn follow(&self, kind: Kind, owner: Record, at: usize) -> Result<Record<'a>, Flaw> {
        self.get(kind, owner.int(at).into())
    }

    /// The records whose first index and count `owner` holds at `at`.
    pub fn run(&self, kind: Kind, owner: Record, at: usize) -> Result<Vec<Record<'a>>, Flaw> {
        let first = i64::from(owner.int(at));
        (first..first + i64::from(owner.int(at + 4))).map(|index| self.get(kind, index)).collect()
    }
}
