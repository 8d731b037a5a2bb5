//! The flags of a level's solids.

bitflags::bitflags! {
    /// What a part of a level does to bodies and to sight.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Contents: u16 {
        /// Stops every body.
        const SOLID = 1;
        /// Stops sight.
        const OPAQUE = 1 << 1;
        /// Stops the bodies of games that honour bot clips.
        const BOT_CLIP = 1 << 2;
        /// Stops the bodies of games in which a `func_static` is solid.
        const STATIC_MODEL = 1 << 3;
        /// Kills a body that touches it.
        const HARMFUL = 1 << 4;
        /// Kills a body whose feet are in it: lava or slime.
        const CAUSTIC = 1 << 5;
        /// Water. Routes keep out of it where it is too deep to wade.
        const WATER = 1 << 6;
        /// A jump pad's trigger. Routes keep out of this and the next two, except on a link that uses one.
        const PAD = 1 << 7;
        const TELEPORTER = 1 << 8;
        const LIFT = 1 << 9;
        /// A mover, at rest. It stops every body.
        const MOVER = 1 << 10;
        /// Can be climbed.
        const LADDER = 1 << 11;
        /// Holds up what is dropped or thrown, as glass does and a player clip does not.
        const TANGIBLE = 1 << 12;
        /// Harms a body, or is marked for bots to keep out of. Routes enter it only by a link that counts the cost.
        const HURTING = 1 << 13;
        /// The space that a mover passes through.
        const SWEPT = 1 << 14;
        /// The top of a bot clip that has no real floor under it.
        const FALSE_FLOOR = 1 << 15;

        const WALL = Self::SOLID.bits() | Self::OPAQUE.bits();
        const DEADLY = Self::HARMFUL.bits() | Self::CAUSTIC.bits();
        const TRIGGER = Self::PAD.bits() | Self::TELEPORTER.bits();
        const HAZARD = Self::DEADLY.bits() | Self::WATER.bits() | Self::TRIGGER.bits() | Self::LIFT.bits()
            | Self::HURTING.bits() | Self::SWEPT.bits() | Self::FALSE_FLOOR.bits();
    }
}
