//! The hash behind a level's fingerprint.

use std::hash::Hasher;

/// FNV, which gives the same result in every build, as a fingerprint in a saved file must.
pub fn hash_bytes(bytes: impl Iterator<Item = u8>) -> u64 {
    let mut hasher = fnv::FnvHasher::default();
    for byte in bytes {
        hasher.write_u8(byte);
    }
    hasher.finish()
}
