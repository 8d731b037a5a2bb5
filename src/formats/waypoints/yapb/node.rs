//! The nodes that YaPB and POD-Bot share, and what those programs ask of them.

use glam::Vec3 as Float3;

pub const MAX_LINKS: usize = 8;
/// YaPB deletes a file that has fewer.
pub const MIN_NODES: usize = 8;
pub const JUMP: u16 = 1;

bitflags::bitflags! {
    /// A flag's name, in lower case, is the tag that stands for it.
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub struct NodeFlags: u32 {
        const BUTTON = 1;
        const LIFT = 1 << 1;
        const CROUCH = 1 << 2;
        const CROSSING = 1 << 3;
        const GOAL = 1 << 4;
        const LADDER = 1 << 5;
        const RESCUE = 1 << 6;
        const CAMP = 1 << 7;
        const NO_HOSTAGE = 1 << 8;
        const DOUBLE_JUMP = 1 << 9;
        const SNIPER = 1 << 28;
        const T = 1 << 29;
        const CT = 1 << 30;
    }
}

impl NodeFlags {
    /// YaPB's check of a graph wants a node with each of these.
    pub const REQUIRED_ROLES: [Self; 3] = [Self::T, Self::CT, Self::GOAL];

    /// In the order in which YaPB tests them. A node counts as only the first that it has.
    const ROLES: [Self; 5] = [Self::CAMP, Self::T, Self::CT, Self::GOAL, Self::RESCUE];

    pub fn role(self) -> Option<Self> {
        Self::ROLES.into_iter().find(|&role| self.contains(role))
    }

    /// How far the node's origin is above the feet.
    pub fn origin_height(self) -> f64 {
        if self.contains(Self::CROUCH) { 18.0 } else { 36.0 }
    }

    pub fn tags(self) -> impl Iterator<Item = String> {
        self.iter_names().map(|(name, _)| name.to_lowercase())
    }

    pub fn from_tag(tag: &str) -> Option<Self> {
        Self::from_name(&tag.to_uppercase())
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    pub flags: NodeFlags,
    pub origin: Float3,
    /// The two view angles between which a camping bot sweeps.
    pub camp: [Float3; 2],
    /// How far from the origin a bot may stray.
    pub radius: f32,
    /// At most [`MAX_LINKS`].
    pub links: Vec<NodeLink>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct NodeLink {
    /// Negative in a free slot.
    pub to: i16,
    pub flags: u16,
    pub distance: i32,
    /// What a jumping bot's velocity is set to.
    pub velocity: Float3,
}

impl NodeLink {
    pub const FREE: Self = Self { to: -1, flags: 0, distance: 0, velocity: Float3::ZERO };

    pub fn target(&self) -> Option<usize> {
        usize::try_from(self.to).ok()
    }
}

impl Node {
    pub fn slots(&self) -> [NodeLink; MAX_LINKS] {
        std::array::from_fn(|slot| self.links.get(slot).copied().unwrap_or(NodeLink::FREE))
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct NodeFile {
    pub nodes: Vec<Node>,
    pub author: String,
    /// The next three are only in a `.graph`.
    pub last_editor: String,
    pub options: u32,
    /// The size of the map's file in bytes. With 0, YaPB does not check it.
    pub map_size: u32,
    /// Only in a `.pwf`.
    pub map_name: String,
}
