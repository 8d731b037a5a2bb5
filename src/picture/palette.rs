//! Colours that stay apart for those who cannot tell red from green.

use super::Colour;
use crate::body::Move;

pub const PAPER: Colour = Colour(0x14, 0x18, 0x20);
pub const PANEL: Colour = Colour(0x1c, 0x22, 0x2d);
pub const OTHER_FLOOR: Colour = Colour(0x25, 0x2d, 0x3b);
pub const INK: Colour = Colour(0xe8, 0xec, 0xf2);
pub const FAINT_INK: Colour = Colour(0x9a, 0xa6, 0xb8);
pub const TRAIL: Colour = Colour(0x86, 0x93, 0xa8);
pub const ROUTE: Colour = Colour(0xf0, 0xe4, 0x42);
pub const PLACE: Colour = Colour(0x3d, 0xd6, 0xa8);
pub const MARK: Colour = Colour(0xff, 0x8a, 0x65);

pub const FLOOR_SHADES: usize = 12;

/// Higher floors are lighter.
pub fn floor(shade: usize) -> Colour {
    let step = (shade * 3) as u8;
    Colour(0x36 + step, 0x42 + step, 0x56 + step)
}

pub fn link(by: Move) -> Colour {
    match by {
        Move::Walk => Colour(0x56, 0xb4, 0xe9),
        Move::Drop { .. } => Colour(0xe6, 0x9f, 0x00),
        Move::Jump { .. } => Colour(0xe0, 0x8f, 0xd0),
    }
}
