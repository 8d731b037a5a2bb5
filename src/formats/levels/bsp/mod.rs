//! The compiled maps of Quake, GoldSrc and Quake 3. `quake1` and `quake3` read a version's geometry, through `lumps`.
//!
//! A game's entity rules are in `rules`, or in `goldsrc`. `entities` parses the entities, and `spawn` applies the rules to them,
//! through `places`, `triggers`, `motions` and `movers`.

mod entities;
mod false_floors;
mod goldsrc;
mod lumps;
mod motions;
mod movers;
mod patch;
mod places;
mod quake1;
mod quake3;
mod rules;
mod spawn;
mod triggers;

use crate::formats::config::LevelSettings;
use crate::formats::error::ParseError;
use crate::level::Level;

/// The first bytes of other games' maps.
const UNSUPPORTED: [(&[u8], &str); 4] = [
    (b"IBSP\x26\0\0\0", "Quake 2"),
    (b"VBSP", "the Source engine"),
    (b"RBSP", "a Raven game"),
    (b"FBSP", "Qfusion"),
];

pub fn is_bsp(bytes: &[u8]) -> bool {
    bytes.starts_with(b"IBSP")
        || quake1::Version::detect(bytes).is_some()
        || UNSUPPORTED.iter().any(|(magic, _)| bytes.starts_with(magic))
}

pub fn read(bytes: &[u8], settings: &LevelSettings) -> Result<Level, ParseError> {
    let known = "Quake's (29 and BSP2), GoldSrc's (30) and Quake 3's (IBSP 46 and 47) are read";
    if let Some((_, game)) = UNSUPPORTED.iter().find(|(magic, _)| bytes.starts_with(magic)) {
        let cause = format!("this is a map of {game}; only {known}. Export it as OBJ or glTF");
        Err(ParseError::at_byte(0, cause))
    } else if let Some(version) = quake1::Version::detect(bytes) {
        quake1::read(bytes, version, settings)
    } else if b"IBSP".starts_with(&bytes[..bytes.len().min(4)]) {
        quake3::read(bytes, settings)
    } else {
        let cause = format!("the file does not start with `IBSP` or another version's mark; {known}");
        Err(ParseError::at_byte(0, cause))
    }
}
