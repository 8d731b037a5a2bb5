//! The GLB container: a header, a chunk of JSON, and perhaps a chunk of binary data.

use crate::formats::error::ParseError;
use crate::formats::levels::bytes::u32_at;
use crate::formats::text;

const HEADER_BYTES: usize = 12;

/// Gives the JSON and the binary chunk. Chunks of other types belong to extensions, and are passed over.
pub fn split(bytes: &[u8]) -> Result<(String, Option<&[u8]>), ParseError> {
    let cut_short =
        || ParseError::at_byte(bytes.len(), "the file is cut short, or its header gives the wrong length");
    let version = u32_at(bytes, 4).ok_or_else(cut_short)?;
    if version != 2 {
        return Err(ParseError::at_byte(4, format!("the GLB version is {version}; only 2 is read")));
    }
    let end = u32_at(bytes, 8).filter(|&length| length <= bytes.len()).ok_or_else(cut_short)?;
    let mut json = None;
    let mut binary = None;
    let mut at = HEADER_BYTES;
    while at + 8 <= end && binary.is_none() {
        let content =
            u32_at(bytes, at).and_then(|length| bytes[at + 8..].get(..length)).ok_or_else(cut_short)?;
        match &bytes[at + 4..at + 8] {
            b"JSON" => json = json.or(Some(content)),
            b"BIN\0" => binary = Some(content),
            _ => {}
        }
        at += 8 + content.len();
    }
    let json = json.ok_or_else(|| ParseError::at_byte(HEADER_BYTES, "the file has no JSON chunk"))?;
    // Some exporters pad the JSON with zeros instead of spaces.
    Ok((text::decode(json).trim_end_matches('\0').to_owned(), binary))
}
