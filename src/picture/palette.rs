//! Colours that stay apart for those who cannot tell red from green.

use super::scene::Colour;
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
pub const ERROR: Colour = Colour(0xff, 0x5a, 0x5a);
pub const CLOSED: Colour = Colour(0xc0, 0x48, 0x48);
pub const WARNING: Colour = Colour(0xff, 0xc8, 0x30);
pub const WATER: Colour = Colour(0x2c, 0x62, 0x8c);
pub const DEEP_WATER: Colour = Colour(0x14, 0x3c, 0x6e);
pub const STEEP: Colour = Colour(0x4a, 0x3a, 0x2c);
pub const TOO_TIGHT: Colour = Colour(0x6e, 0x4a, 0x72);
pub const OBSTRUCTED: Colour = Colour(0xb0, 0x62, 0x20);
pub const BUILDING: Colour = Colour(0x7a, 0x70, 0x62);
pub const EDGE: Colour = Colour(0x56, 0xe0, 0xf0);
pub const IN_SIGHT: Colour = Colour(0x66, 0x76, 0x8e);
pub const SHADOW_EDGE: Colour = Colour(0x2f, 0x8f, 0xc4);
pub const COMPUTED: Colour = Colour(0x58, 0x58, 0x94);
pub const CHEAP: Colour = Colour(0x1c, 0x74, 0x6c);
pub const DEAR: Colour = Colour(0x74, 0x58, 0x28);
pub const VERY_DEAR: Colour = Colour(0x9c, 0x48, 0x14);

/// Plain ground has none.
pub fn cost(cost: f64) -> Option<Colour> {
    let colour = if cost < 1.0 {
        CHEAP
    } else if cost < 10.0 {
        DEAR
    } else {
        VERY_DEAR
    };
    (cost != 1.0).then_some(colour)
}

pub fn team(number: usize) -> Colour {
    [Colour(0x56, 0xb4, 0xe9), Colour(0xe6, 0x9f, 0x00), INK, Colour(0xe0, 0x8f, 0xd0), PLACE][number % 5]
}

/// Higher floors are lighter. `share` is from 0 to 1.
pub fn floor(share: f64) -> Colour {
    let step = 3 * (share * 11.0).round() as u8;
    Colour(0x36 + step, 0x42 + step, 0x56 + step)
}

/// For zones and regions.
pub fn patch(number: u32) -> Colour {
    const HUES: [Colour; 7] = [
        Colour(0x1f, 0x6a, 0xa0),
        Colour(0xa8, 0x74, 0x10),
        Colour(0x10, 0x80, 0x64),
        Colour(0x9c, 0x5c, 0x84),
        Colour(0x58, 0x94, 0xb4),
        Colour(0x84, 0x84, 0x48),
        Colour(0x5c, 0x54, 0xa8),
    ];
    HUES[number as usize % HUES.len()]
}

pub fn link(by: Move) -> Colour {
    match by {
        Move::Walk => Colour(0x56, 0xb4, 0xe9),
        Move::Drop { .. } => Colour(0xe6, 0x9f, 0x00),
        Move::Jump { .. } => Colour(0xe0, 0x8f, 0xd0),
        Move::Pad { .. } => Colour(0xff, 0xff, 0xff),
        Move::Teleport { .. } => Colour(0x9d, 0x7b, 0xff),
        Move::Swim => Colour(0x2e, 0x6f, 0xff),
        Move::Ladder { .. } => Colour(0xc8, 0xb4, 0x8c),
        Move::Lift { .. } => Colour(0x7c, 0xe0, 0x70),
        Move::Door => Colour(0xd5, 0x5e, 0x00),
        Move::Custom(_) => MARK,
    }
}
