//! A signature at the end of a picture, which tells a later run that the file may be replaced with no copy kept.
//!
//! The signature holds a hash of all before it, so a picture that someone has drawn on no longer counts.

use std::hash::Hasher;

const PREFIX: &str = "Waypost ";
const HASH_DIGITS: usize = 16;
const SVG_END: &[u8] = b"</svg>\n";
const COMMENT_END: &[u8] = b" -->\n";
/// The bytes of a PNG's last chunk, and of the checksum that ends each chunk.
const PNG_END_BYTES: usize = 12;
const CHECKSUM_BYTES: usize = 4;

pub fn sign_svg(mut picture: Vec<u8>) -> Vec<u8> {
    picture.truncate(picture.len() - SVG_END.len());
    picture.extend(b"<!-- ");
    picture.extend(signature(&picture).bytes());
    picture.extend(COMMENT_END.iter().chain(SVG_END));
    picture
}

pub fn sign_png(mut picture: Vec<u8>) -> Vec<u8> {
    let end = picture.split_off(picture.len() - PNG_END_BYTES);
    let keyword = b"Software\0";
    picture.extend(((keyword.len() + PREFIX.len() + HASH_DIGITS) as u32).to_be_bytes());
    let chunk_start = picture.len();
    picture.extend(b"tEXt".iter().chain(keyword));
    picture.extend(signature(&picture).bytes());
    let mut checksum = flate2::Crc::new();
    checksum.update(&picture[chunk_start..]);
    picture.extend(checksum.sum().to_be_bytes());
    picture.extend(end);
    picture
}

/// Whether a picture is just as Waypost drew it.
pub fn is_signed(picture: &[u8]) -> bool {
    [COMMENT_END.len() + SVG_END.len(), CHECKSUM_BYTES + PNG_END_BYTES].into_iter().any(|after| {
        let start = picture.len().saturating_sub(PREFIX.len() + HASH_DIGITS + after);
        picture[start..].starts_with(signature(&picture[..start]).as_bytes())
    })
}

fn signature(bytes: &[u8]) -> String {
    let mut hash = fnv::FnvHasher::default();
    hash.write(bytes);
    format!("{PREFIX}{:0HASH_DIGITS$x}", hash.finish())
}
