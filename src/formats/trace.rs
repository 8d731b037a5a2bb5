//! Trace files: a line that names the format, and then an LZ4 frame of records. Each is a length, and the record by postcard.
//!
//! The frame's blocks have checksums, and each flush ends one. So a file that is cut or spoilt can be read up to that point.

use std::io::{self, Read, Write};
use std::sync::Arc;

use lz4_flex::frame::{BlockMode, BlockSize, FrameDecoder, FrameEncoder, FrameInfo};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::error::ParseError;
use super::limits::MAX_BYTES;
use crate::trace::{Header, Record, Retention, Sample, Trace};

const SIGNATURE: &str = "waypost trace ";
const VERSION: u32 = 1;

pub struct Encoder<W: Write> {
    frame: FrameEncoder<W>,
    last_sample: Arc<Sample>,
    buffer: Vec<u8>,
}

impl<W: Write> Encoder<W> {
    pub fn new(mut output: W, header: &Header) -> io::Result<Self> {
        writeln!(output, "{SIGNATURE}{VERSION}")?;
        let info = FrameInfo::new()
            .block_size(BlockSize::Max64KB)
            .block_mode(BlockMode::Linked)
            .block_checksums(true);
        let frame = FrameEncoder::with_frame_info(info, output);
        let mut encoder = Self { frame, last_sample: Arc::default(), buffer: Vec::new() };
        encoder.write(header)?;
        // With a block to itself, the header can be read from any file that was begun.
        encoder.flush()?;
        Ok(encoder)
    }

    pub fn add(&mut self, record: Record) -> io::Result<()> {
        let Record::Sample(sample) = record else { return self.write(&record) };
        let mut difference = Sample::clone(&sample);
        offset_poses(&mut difference, &self.last_sample, i32::wrapping_sub);
        let mut last_id = 0;
        for pose in &mut difference.bots {
            (pose.id, last_id) = (pose.id.wrapping_sub(last_id), pose.id);
        }
        self.last_sample = sample;
        self.write(&Record::Sample(Arc::new(difference)))
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.frame.flush()?;
        self.frame.get_mut().flush()
    }

    pub fn finish(self) -> io::Result<()> {
        self.frame.finish()?.flush()
    }

    fn write(&mut self, value: &impl Serialize) -> io::Result<()> {
        self.buffer.clear();
        self.buffer =
            postcard::to_extend(value, std::mem::take(&mut self.buffer)).map_err(io::Error::other)?;
        self.frame.write_all(&(self.buffer.len() as u32).to_le_bytes())?;
        self.frame.write_all(&self.buffer)
    }
}

/// A file has each position as its difference from the same bot's in the last sample, and each id as its difference from
/// the one before. Those are small numbers, which take few bytes.
fn offset_poses(sample: &mut Sample, last: &Sample, offset: fn(i32, i32) -> i32) {
    let mut earlier = last.bots.iter().peekable();
    for pose in &mut sample.bots {
        while earlier.next_if(|old| old.id < pose.id).is_some() {}
        if let Some(old) = earlier.next_if(|old| old.id == pose.id) {
            pose.pos.0 = std::array::from_fn(|axis| offset(pose.pos.0[axis], old.pos.0[axis]));
        }
    }
}

struct Decoder<'a> {
    frame: io::Take<FrameDecoder<&'a [u8]>>,
    buffer: Vec<u8>,
}

impl<'a> Decoder<'a> {
    fn open(bytes: &'a [u8]) -> Result<(Self, Header), ParseError> {
        let cut_short = || ParseError::new("the trace is cut short or spoilt before its first record");
        let Some(rest) = bytes.strip_prefix(SIGNATURE.as_bytes()) else {
            return Err(match bytes {
                [] => ParseError::new("the file is empty"),
                _ if SIGNATURE.as_bytes().starts_with(bytes) => cut_short(),
                _ => ParseError::new("it is no trace; `--trace FILE` records one"),
            });
        };
        let length = rest.iter().take(12).position(|&byte| byte == b'\n').ok_or_else(cut_short)?;
        let version = rest[..length].escape_ascii().to_string();
        if version != VERSION.to_string() {
            let cause =
                format!("the trace's format version is {version}, but this Waypost reads version {VERSION}");
            return Err(ParseError::new(cause));
        }
        let mut decoder =
            Self { frame: FrameDecoder::new(&rest[length + 1..]).take(MAX_BYTES), buffer: Vec::new() };
        let header = decoder.next().filter(Header::is_sound).ok_or_else(cut_short)?;
        Ok((decoder, header))
    }

    fn next<T: DeserializeOwned>(&mut self) -> Option<T> {
        let mut length = [0; 4];
        self.frame.read_exact(&mut length).ok()?;
        self.buffer.clear();
        (&mut self.frame).take(u32::from_le_bytes(length).into()).read_to_end(&mut self.buffer).ok()?;
        postcard::from_bytes(&self.buffer).ok()
    }
}

pub fn read_header(bytes: &[u8]) -> Result<Header, ParseError> {
    Ok(Decoder::open(bytes)?.1)
}

/// Reads as far as the file is sound. [`Trace::is_whole`] says whether that was to its end.
pub fn read(bytes: &[u8]) -> Result<Trace, ParseError> {
    let (mut decoder, header) = Decoder::open(bytes)?;
    let mut trace = Trace::new(header, Retention::WHOLE);
    let mut last_sample = Arc::<Sample>::default();
    while let Some(mut record) = decoder.next::<Record>().filter(has_sound_time) {
        if let Record::Sample(shared) = &mut record {
            let sample = Arc::make_mut(shared);
            let mut last_id = 0;
            for pose in &mut sample.bots {
                pose.id = pose.id.wrapping_add(last_id);
                last_id = pose.id;
            }
            offset_poses(sample, &last_sample, i32::wrapping_add);
            last_sample = shared.clone();
        }
        trace.add(record);
    }
    Ok(trace)
}

fn has_sound_time(record: &Record) -> bool {
    let time = match record {
        Record::Entry(entry) => entry.time,
        Record::Sample(sample) => sample.time,
        Record::End(time) => *time,
        Record::Scene(_) | Record::Graph(_) | Record::Line(_) => 0.0,
    };
    (0.0..f64::INFINITY).contains(&time)
}
