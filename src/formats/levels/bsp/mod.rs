//! The compiled maps of Quake and Quake 3, which have their entities in common.

mod entities;
mod fixtures;
mod lumps;
mod patch;
mod quake1;
mod quake3;

use crate::formats::config::LevelSettings;
use crate::formats::flaw::Flaw;
use crate::level::Level;

#[derive(Clone, Copy, PartialEq)]
enum Game {
    Quake1,
    Quake3,
}

/// The first bytes of other games' maps.
const OTHERS: [(&[u8], &str); 5] = [
    (b"\x1e\0\0\0", "Half-Life"),
    (b"IBSP\x26\0\0\0", "Quake 2"),
    (b"VBSP", "the Source engine"),
    (b"RBSP", "a Raven game"),
    (b"FBSP", "Qfusion"),
];

pub fn is_bsp(bytes: &[u8]) -> bool {
    bytes.starts_with(b"IBSP")
        || quake1::Layout::of(bytes).is_some()
        || OTHERS.iter().any(|(magic, _)| bytes.starts_with(magic))
}

pub fn read(bytes: &[u8], settings: &LevelSettings) -> Result<Level, Flaw> {
    let known = "Quake's (29 and BSP2) and Quake 3's (IBSP 46 and 47) are read";
    if let Some((_, game)) = OTHERS.iter().find(|(magic, _)| bytes.starts_with(magic)) {
        Err(Flaw::at_byte(0, format!("this is a map of {game}; only {known}. Export it as OBJ or glTF")))
    } else if let Some(layout) = quake1::Layout::of(bytes) {
        quake1::read(bytes, layout, settings)
    } else if b"IBSP".starts_with(&bytes[..bytes.len().min(4)]) {
        quake3::read(bytes, settings)
    } else {
        Err(Flaw::at_byte(
            0,
            format!("the file does not start with `IBSP` or another version's mark; {known}"),
        ))
    }
}
