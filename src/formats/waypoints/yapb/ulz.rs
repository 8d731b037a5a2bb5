//! ULZ, the compression of YaPB's files: runs of literal bytes, each followed by a copy of earlier output.

use rustc_hash::FxHashMap;

const MIN_MATCH: usize = 4;
const MAX_DISTANCE: usize = (1 << 17) - 1;
/// The most that a token's fields hold. At that value, a varint follows with the rest.
const MAX_TOKEN_LITERALS: usize = 7;
const MAX_TOKEN_MATCH: usize = 15;
/// The token's bit that is the 17th of the distance.
const FAR: u8 = 16;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum UlzError {
    #[error("the packed nodes end in the middle of a block")]
    CutShort,
    #[error("the packed nodes refer to bytes before their start")]
    BadDistance,
    #[error("the packed nodes do not unpack to the size that the header gives")]
    WrongSize,
}

/// Unpacks exactly `size` bytes. An error comes with its offset in `packed`.
pub fn unpack(packed: &[u8], size: usize) -> Result<Vec<u8>, (usize, UlzError)> {
    let mut input = packed;
    let mut output = Vec::with_capacity(size);
    while !input.is_empty() {
        let offset = packed.len() - input.len();
        unpack_block(&mut input, &mut output, size).map_err(|error| (offset, error))?;
    }
    if output.len() == size { Ok(output) } else { Err((packed.len(), UlzError::WrongSize)) }
}

fn unpack_block(input: &mut &[u8], output: &mut Vec<u8>, size: usize) -> Result<(), UlzError> {
    let token = take(input, 1)?[0];
    let literals = extended(input, usize::from(token >> 5), MAX_TOKEN_LITERALS)?;
    if output.len() + literals > size {
        return Err(UlzError::WrongSize);
    }
    output.extend(take(input, literals)?);
    if literals > 0 && input.is_empty() {
        return Ok(());
    }
    let length = MIN_MATCH + extended(input, usize::from(token & 15), MAX_TOKEN_MATCH)?;
    let low = take(input, 2)?;
    let distance = usize::from(token & FAR) << 12 | usize::from(u16::from_le_bytes([low[0], low[1]]));
    if distance == 0 || distance > output.len() {
        return Err(UlzError::BadDistance);
    } else if output.len() + length > size {
        return Err(UlzError::WrongSize);
    }
    // A copy may overlap what it writes.
    for _ in 0..length {
        output.push(output[output.len() - distance]);
    }
    Ok(())
}

fn take<'a>(input: &mut &'a [u8], count: usize) -> Result<&'a [u8], UlzError> {
    input.split_off(..count).ok_or(UlzError::CutShort)
}

/// A token's field, and the varint that follows if the field is full. Unlike in LEB128, a byte's top bit counts in the sum.
fn extended(input: &mut &[u8], mut value: usize, full: usize) -> Result<usize, UlzError> {
    if value == full {
        for shift in [0, 7, 14, 21] {
            let byte = take(input, 1)?[0];
            value += usize::from(byte) << shift;
            if byte < 128 {
                break;
            }
        }
    }
    Ok(value)
}

/// Packs greedily: each match is with the last place that began with the same bytes.
pub fn pack(plain: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    let mut last_seen = FxHashMap::default();
    let (mut start, mut at) = (0, 0);
    while let Some(key) = plain[at..].first_chunk::<MIN_MATCH>() {
        let Some(earlier) = last_seen.insert(key, at).filter(|earlier| at - earlier <= MAX_DISTANCE) else {
            at += 1;
            continue;
        };
        let length = plain[at..].iter().zip(&plain[earlier..]).take_while(|(a, b)| a == b).count();
        let (distance, extra) = (at - earlier, length - MIN_MATCH);
        let far = if distance > usize::from(u16::MAX) { FAR } else { 0 };
        push_literals(&mut packed, &plain[start..at], far | extra.min(MAX_TOKEN_MATCH) as u8);
        push_excess(&mut packed, extra, MAX_TOKEN_MATCH);
        packed.extend((distance as u16).to_le_bytes());
        at += length;
        start = at;
    }
    if start < plain.len() {
        push_literals(&mut packed, &plain[start..], 0);
    }
    packed
}

/// Begins a block. `match_bits` are the low bits of its token.
fn push_literals(packed: &mut Vec<u8>, literals: &[u8], match_bits: u8) {
    packed.push((literals.len().min(MAX_TOKEN_LITERALS) as u8) << 5 | match_bits);
    push_excess(packed, literals.len(), MAX_TOKEN_LITERALS);
    packed.extend(literals);
}

fn push_excess(packed: &mut Vec<u8>, value: usize, full: usize) {
    let Some(mut excess) = value.checked_sub(full) else { return };
    while excess >= 128 {
        excess -= 128;
        packed.push(128 + (excess % 128) as u8);
        excess /= 128;
    }
    packed.push(excess as u8);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_streams_unpack() {
        assert_eq!(unpack(&[0x23, b'a', 1, 0], 8).unwrap(), b"aaaaaaaa");
        let literals = [&[0xe0, 0xac, 0x01], &[b'x'; 307][..]].concat();
        assert_eq!(unpack(&literals, 307).unwrap(), [b'x'; 307]);
        assert_eq!(unpack(&[0x23, b'a', 2, 0], 8), Err((0, UlzError::BadDistance)));
        assert_eq!(unpack(&[0x23, b'a', 1, 0], 7), Err((0, UlzError::WrongSize)));
        assert_eq!(unpack(&[0x23, b'a', 1], 8), Err((0, UlzError::CutShort)));
    }

    #[test]
    fn what_is_packed_unpacks_the_same() {
        let mut random = fastrand::Rng::with_seed(1);
        for (size, variety) in [(0, 1), (3, 255), (1000, 1), (5000, 3), (300_000, 24), (300_000, 255)] {
            let plain: Vec<u8> = (0..size).map(|_| random.u8(..variety)).collect();
            assert_eq!(unpack(&pack(&plain), size).unwrap(), plain);
        }
    }
}
