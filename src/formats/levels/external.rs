//! The files that a level refers to, such as glTF's buffers and Tiled's tilesets. The caller opens them.

/// Gives the bytes of a file, by its path from the level's folder, or the reason why not.
pub type ReadFile<'a> = &'a dyn Fn(&str) -> Result<Vec<u8>, String>;
