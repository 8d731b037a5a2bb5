//! Fields that the binary formats have in common.

use crate::formats::text;

/// The little-endian number at the byte `at`; `None` past the end.
pub fn u32_at(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
}

/// The text of a fixed-size field, up to its first zero.
pub fn c_string(field: &[u8]) -> String {
    text::decode(field.split(|&byte| byte == 0).next().unwrap_or_default())
}
