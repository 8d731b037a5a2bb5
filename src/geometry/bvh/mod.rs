//! A bounding volume hierarchy, four children to a node, for rays and moving boxes alike.
//!
//! obvhs builds the tree. The traversal is ours because obvhs has none for a moving box.

mod packet;
mod tree;

pub use packet::MAX_PACKET_RAYS;
pub use tree::Bvh;
