//! The tables of a BSP file, with every index checked as it is followed.

use crate::formats::flaw::Flaw;
use crate::formats::limits::Budget;
use crate::geometry::{Vec3, is_usable};

/// No real map has its records read nearly so often, for each of its bytes.
const READS_TO_A_BYTE: u64 = 2;

/// A lump's number in the header, its name in messages, and the size of its records.
#[derive(Clone, Copy)]
pub struct Kind(pub usize, pub &'static str, pub usize);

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
    pub budget: Budget,
}

impl<'a> Lumps<'a> {
    /// The header lists `count` of them, from the byte `first`.
    pub fn read(bytes: &'a [u8], first: usize, count: usize) -> Result<Self, Flaw> {
        let (header, last) = (Record { bytes, offset: 0 }, first + 8 * count);
        if bytes.len() < last {
            return Err(Flaw::at_byte(bytes.len(), "the file is cut short inside its header"));
        }
        let lump = |at: usize| {
            let [offset, length] = [at, at + 4].map(|at| header.int(at) as u32 as usize);
            let end = offset.saturating_add(length);
            let cause =
                || format!("the file is cut short: lump {} should run to byte {end}", (at - first) / 8);
            let content = if length == 0 { Some(&[][..]) } else { bytes.get(offset..end) };
            content.map(|bytes| Record { bytes, offset }).ok_or_else(|| Flaw::at_byte(bytes.len(), cause()))
        };
        let excess = "the file uses its own parts over and over, far more than any real map does";
        let budget = Budget::new(READS_TO_A_BYTE * bytes.len() as u64 + 20_000, excess);
        Ok(Self { lumps: (first..last).step_by(8).map(lump).collect::<Result<_, _>>()?, budget })
    }

    pub fn whole(&self, kind: Kind) -> Record<'a> {
        self.lumps[kind.0]
    }

    pub fn count(&self, Kind(lump, _, size): Kind) -> usize {
        self.lumps[lump].bytes.len() / size
    }

    pub fn get(&self, Kind(lump, name, size): Kind, index: i64) -> Result<Record<'a>, Flaw> {
        self.budget.spend(1)?;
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
