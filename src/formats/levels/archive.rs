//! The maps in a `.pk3` or a `.pak`. The chosen map is unpacked into memory; nothing is ever written.

use std::io::{Cursor, Read};

use zip::ZipArchive;

use super::bytes::u32_at;
use crate::formats::error::ParseError;
use crate::formats::limits::max_unpacked_bytes;
use crate::formats::text::c_string;
use crate::formats::text::{excerpt, short_list};

/// An entry of a PAK's directory is a name, an offset and a length.
const PAK_ENTRY_BYTES: usize = 64;
const PAK_NAME_BYTES: usize = 56;
const MAX_LISTED: usize = 60;

pub fn is_archive(bytes: &[u8]) -> bool {
    [b"PK\x03\x04", b"PK\x05\x06", b"PACK"].iter().any(|magic| bytes.starts_with(*magic))
}

/// The path and the bytes of the map that is `wanted`, or of the only one.
pub fn extract_map(bytes: &[u8], wanted: Option<&str>) -> Result<(String, Vec<u8>), ParseError> {
    if bytes.starts_with(b"PACK") { map_in_pak(bytes, wanted) } else { map_in_zip(bytes, wanted) }
}

fn map_in_zip(bytes: &[u8], wanted: Option<&str>) -> Result<(String, Vec<u8>), ParseError> {
    let broken = |error| ParseError::new(format!("the archive is damaged or cut short: {error}"));
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(broken)?;
    let names: Vec<_> = (0..archive.len())
        .map(|index| archive.name_for_index(index).and_then(Result::ok).unwrap_or_default().into_owned())
        .collect();
    let index = choose_map(&names, wanted)?;
    let invalid = |cause: String| ParseError::at(excerpt(&names[index]), cause);
    let file = archive
        .by_index(index)
        .map_err(|error| invalid(format!("it cannot be unpacked: {error}; unpack it yourself")))?;
    let size = file.size();
    let packed = file.compressed_size().min(bytes.len() as u64);
    let limit = max_unpacked_bytes(packed);
    if size > limit {
        let cause = format!("its {packed} bytes would unpack to {size}, which is past the limit of {limit}");
        return Err(invalid(cause));
    }
    let mut content = Vec::new();
    match file.take(size + 1).read_to_end(&mut content) {
        Ok(length) if length as u64 == size => Ok((names[index].clone(), content)),
        Ok(_) => Err(invalid(format!("it does not unpack to the {size} bytes that it claims"))),
        Err(error) => Err(invalid(format!("it is damaged: {error}"))),
    }
}

fn map_in_pak(bytes: &[u8], wanted: Option<&str>) -> Result<(String, Vec<u8>), ParseError> {
    // Both the header and an entry end in an offset and a length.
    let range_at = |at: usize| match (u32_at(bytes, at), u32_at(bytes, at + 4)) {
        (Some(offset), Some(length)) if offset.saturating_add(length) <= bytes.len() => {
            Ok(offset..offset + length)
        }
        _ => Err(ParseError::at_byte(at, "the archive is cut short, or this points past its end")),
    };
    let directory = range_at(4)?;
    let mut names = Vec::new();
    let mut ranges = Vec::new();
    for (index, entry) in bytes[directory.clone()].chunks_exact(PAK_ENTRY_BYTES).enumerate() {
        names.push(c_string(&entry[..PAK_NAME_BYTES]));
        ranges.push(range_at(directory.start + index * PAK_ENTRY_BYTES + PAK_NAME_BYTES)?);
    }
    let index = choose_map(&names, wanted)?;
    Ok((names.swap_remove(index), bytes[ranges.swap_remove(index)].to_vec()))
}

/// The index of the `wanted` map. A map goes by its path, its file's name or that without `.bsp`, in either case.
fn choose_map(names: &[String], wanted: Option<&str>) -> Result<usize, ParseError> {
    let normalize = |name: &str| name.to_lowercase().replace('\\', "/");
    let stem = |path: &str| path.rsplit('/').next().unwrap_or_default().trim_end_matches(".bsp").to_owned();
    let paths = names.iter().map(|name| normalize(name)).enumerate();
    let mut maps: Vec<_> =
        paths.filter(|(_, path)| path.ends_with(".bsp") && !path.starts_with("__macosx/")).collect();
    let wanted = wanted.map(normalize);
    if let Some(wanted) = &wanted {
        let by_path = maps.iter().find(|(_, path)| path == wanted);
        let by_stem = || maps.iter().find(|(_, path)| stem(path) == stem(wanted));
        if let Some(&(index, _)) = by_path.or_else(by_stem) {
            return Ok(index);
        }
    }
    // Quake keeps its ammunition boxes among the maps.
    if maps.iter().any(|(_, path)| !stem(path).starts_with("b_")) {
        maps.retain(|(_, path)| !stem(path).starts_with("b_"));
    }
    let mut stems: Vec<_> = maps.iter().map(|(_, path)| excerpt(&stem(path))).collect();
    stems.sort();
    let list = short_list(&stems, MAX_LISTED);
    let cause = match (&maps[..], wanted) {
        ([(only, _)], None) => return Ok(*only),
        ([], _) => "the archive holds no `.bsp` map; unpack any other kind of level".into(),
        (_, None) => format!(
            "the archive holds {} maps: {list}. Add one to its path, as in `/{}`",
            maps.len(),
            stems[0]
        ),
        (_, Some(wanted)) => format!("the archive holds no map `{}`; it has {list}", excerpt(&wanted)),
    };
    Err(ParseError::new(cause))
}
