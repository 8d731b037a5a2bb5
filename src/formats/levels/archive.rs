//! The maps in a `.pk3` or a `.pak`. One is unpacked into memory; nothing is ever written.

use std::io::{Cursor, Read};

use zip::ZipArchive;

use crate::formats::flaw::Flaw;
use crate::formats::limits::most_unpacked;
use crate::formats::text::excerpt;

const PAK_ENTRY: usize = 64;
const LISTED: usize = 60;

pub fn is_archive(bytes: &[u8]) -> bool {
    [b"PK\x03\x04", b"PK\x05\x06", b"PACK"].iter().any(|magic| bytes.starts_with(*magic))
}

/// The path and the bytes of the map that is `wanted`, or of the only one.
pub fn map_in(bytes: &[u8], wanted: Option<&str>) -> Result<(String, Vec<u8>), Flaw> {
    if bytes.starts_with(b"PACK") {
        let entries = pak_entries(bytes)?;
        let (name, content) = &entries[choose(entries.iter().map(|(name, _)| name.as_str()), wanted)?];
        return Ok((name.clone(), content.to_vec()));
    }
    let broken = |error| Flaw::whole(format!("the archive is damaged or cut short: {error}"));
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(broken)?;
    let names: Vec<_> = (0..archive.len())
        .map(|index| archive.name_for_index(index).and_then(Result::ok).unwrap_or_default().into_owned())
        .collect();
    let index = choose(names.iter().map(String::as_str), wanted)?;
    let flaw = |cause: String| Flaw::at(excerpt(&names[index]), cause);
    let file = archive
        .by_index(index)
        .map_err(|error| flaw(format!("it cannot be unpacked: {error}; unpack it yourself")))?;
    let (size, packed) = (file.size(), file.compressed_size().min(bytes.len() as u64));
    let limit = most_unpacked(packed);
    if size > limit {
        return Err(flaw(format!(
            "its {packed} bytes would unpack to {size}, which is past the limit of {limit}"
        )));
    }
    let mut content = Vec::new();
    match file.take(size + 1).read_to_end(&mut content) {
        Ok(length) if length as u64 == size => Ok((names[index].clone(), content)),
        Ok(_) => Err(flaw(format!("it does not unpack to the {size} bytes that it claims"))),
        Err(error) => Err(flaw(format!("it is damaged: {error}"))),
    }
}

fn pak_entries(bytes: &[u8]) -> Result<Vec<(String, &[u8])>, Flaw> {
    // Both the header and an entry end in an offset and a length.
    let span = |at: usize| {
        let word = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
        let found = word(at)
            .zip(word(at + 4))
            .and_then(|(offset, length)| Some((offset, bytes.get(offset..)?.get(..length)?)));
        found.ok_or_else(|| Flaw::at_byte(at, "the archive is cut short, or this points past its end"))
    };
    let (start, directory) = span(4)?;
    let entry = |(index, entry): (usize, &[u8])| {
        let name = entry[..56].split(|&byte| byte == 0).next().unwrap_or_default();
        Ok((String::from_utf8_lossy(name).into_owned(), span(start + index * PAK_ENTRY + 56)?.1))
    };
    directory.chunks_exact(PAK_ENTRY).enumerate().map(entry).collect()
}

/// A map goes by its path, its file's name or that without `.bsp`, in any case.
fn choose<'a>(names: impl Iterator<Item = &'a str>, wanted: Option<&str>) -> Result<usize, Flaw> {
    let tidy = |name: &str| name.to_lowercase().replace('\\', "/");
    let short = |path: &str| path.rsplit('/').next().unwrap_or_default().trim_end_matches(".bsp").to_owned();
    let paths = names.map(tidy).enumerate();
    let mut maps: Vec<_> =
        paths.filter(|(_, path)| path.ends_with(".bsp") && !path.starts_with("__macosx/")).collect();
    let wanted = wanted.map(tidy);
    let named =
        |is_it: &dyn Fn(&str) -> bool| maps.iter().find(|(_, path)| is_it(path)).map(|&(index, _)| index);
    if let Some(index) = wanted.as_deref().and_then(|wanted| {
        named(&|path| path == wanted).or_else(|| named(&|path| short(path) == short(wanted)))
    }) {
        return Ok(index);
    }
    // Quake keeps its ammunition boxes among the maps.
    if maps.iter().any(|(_, path)| !short(path).starts_with("b_")) {
        maps.retain(|(_, path)| !short(path).starts_with("b_"));
    }
    let mut shorts: Vec<_> = maps.iter().map(|(_, path)| excerpt(&short(path))).collect();
    shorts.sort();
    let list =
        shorts[..shorts.len().min(LISTED)].join(", ") + if shorts.len() > LISTED { ", …" } else { "" };
    Err(Flaw::whole(match (&maps[..], wanted) {
        ([], _) => "the archive holds no `.bsp` map; unpack any other kind of level".into(),
        ([(only, _)], None) => return Ok(*only),
        (_, None) => format!(
            "the archive holds {} maps: {list}. Add one to its path, as in `/{}`",
            maps.len(),
            shorts[0]
        ),
        (_, Some(wanted)) => format!("the archive holds no map `{}`; it has {list}", excerpt(&wanted)),
    }))
}
