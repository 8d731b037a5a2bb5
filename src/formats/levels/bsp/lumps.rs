//! The lumps of a BSP file, which are tables of fixed-size records, with every index checked as it is followed.

use crate::formats::error::ParseError;
use crate::formats::limits::Budget;
use crate::geometry::{Vec3, is_valid_position};

/// Records read for each byte of the file, and on top of those for a tiny file. No real map comes near this.
const MAX_READS_PER_BYTE: u64 = 2;
const SPARE_READS: u64 = 20_000;

/// A lump's number in the header, its name in messages, and the size of its records.
#[derive(Clone, Copy)]
pub struct Lump(pub usize, pub &'static str, pub usize);

/// One row of a lump. Each `at` below is the offset of a field in it, in bytes.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub bytes: &'a [u8],
    /// Where the record starts in the file.
    offset: usize,
}

impl Record<'_> {
    pub fn int(&self, at: usize) -> i32 {
        i32::from_le_bytes([0, 1, 2, 3].map(|byte| self.bytes[at + byte]))
    }

    pub fn coordinate(&self, at: usize) -> Result<f64, ParseError> {
        let value = f64::from(f32::from_bits(self.int(at) as u32));
        if is_valid_position(Vec3::splat(value)) {
            Ok(value)
        } else {
            Err(self.error_at(at, format!("{value:e} is not a usable coordinate")))
        }
    }

    pub fn vector(&self, at: usize) -> Result<Vec3, ParseError> {
        Ok(Vec3::new(self.coordinate(at)?, self.coordinate(at + 4)?, self.coordinate(at + 8)?))
    }

    pub fn error_at(&self, at: usize, cause: impl std::fmt::Display) -> ParseError {
        ParseError::at_byte(self.offset + at, cause)
    }
}

pub struct Lumps<'a> {
    /// Each lump whole, by its number.
    lumps: Vec<Record<'a>>,
    pub budget: Budget,
}

impl<'a> Lumps<'a> {
    /// The header gives an offset and a length for each of `count` lumps, from the byte `start`.
    pub fn read(bytes: &'a [u8], start: usize, count: usize) -> Result<Self, ParseError> {
        if bytes.len() < start + 8 * count {
            return Err(ParseError::at_byte(bytes.len(), "the file is cut short inside its header"));
        }
        let header = Record { bytes, offset: 0 };
        let mut lumps = Vec::new();
        for number in 0..count {
            let offset = header.int(start + 8 * number) as u32 as usize;
            let length = header.int(start + 8 * number + 4) as u32 as usize;
            let end = offset.saturating_add(length);
            if length > 0 && end > bytes.len() {
                let cause = format!("the file is cut short: lump {number} should run to byte {end}");
                return Err(ParseError::at_byte(bytes.len(), cause));
            }
            lumps.push(Record { bytes: bytes.get(offset..end).unwrap_or_default(), offset });
        }
        let excess = "the file uses its own parts over and over, far more than any real map does";
        Ok(Self { lumps, budget: Budget::new(MAX_READS_PER_BYTE * bytes.len() as u64 + SPARE_READS, excess) })
    }

    pub fn bytes(&self, Lump(number, ..): Lump) -> &'a [u8] {
        self.lumps[number].bytes
    }

    pub fn count(&self, Lump(number, _, size): Lump) -> usize {
        self.lumps[number].bytes.len() / size
    }

    pub fn get(&self, Lump(number, name, size): Lump, index: i64) -> Result<Record<'a>, ParseError> {
        self.budget.spend(1)?;
        let lump = self.lumps[number];
        let count = lump.bytes.len() / size;
        if !(0..count as i64).contains(&index) {
            let cause = format!("number {index} of the {name} is used, but there are {count}");
            return Err(lump.error_at(0, cause));
        }
        let start = index as usize * size;
        Ok(Record { bytes: &lump.bytes[start..start + size], offset: lump.offset + start })
    }

    /// Reads an index from `owner` at byte `at`, and gives that record of `lump`.
    pub fn follow(&self, lump: Lump, owner: Record, at: usize) -> Result<Record<'a>, ParseError> {
        self.get(lump, owner.int(at).into())
    }

    /// Reads a first index and a count from `owner` at byte `at`, and gives those records of `lump`.
    pub fn follow_range(&self, lump: Lump, owner: Record, at: usize) -> Result<Vec<Record<'a>>, ParseError> {
        let first = i64::from(owner.int(at));
        (first..first + i64::from(owner.int(at + 4))).map(|index| self.get(lump, index)).collect()
    }
}
