//! Getting at a level's bytes: the fields of the binary formats, and the files that a level refers to.

/// Gives the bytes of a file such as a glTF buffer, by its path from the level's folder, or the reason why not.
pub type ReadFile<'a> = &'a dyn Fn(&str) -> Result<Vec<u8>, String>;

/// The little-endian number at the byte `at`; `None` past the end.
pub fn u32_at(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
}
