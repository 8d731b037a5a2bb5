//! The bytes behind buffer views. A buffer is loaded on first use, so a buffer of images or animations may be missing.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell};

use base64::Engine;
use percent_encoding::percent_decode_str;

use super::document::{Buffer, Document, Integer};
use super::extensions::MESHOPT;
use super::meshopt::Compression;
use crate::formats::error::ParseError;
use crate::formats::levels::bytes::ReadFile;
use crate::formats::limits::{MAX_BYTES, max_unpacked_bytes};
use crate::formats::text;

type Cached<'a> = OnceCell<Result<Cow<'a, [u8]>, ParseError>>;

pub struct Buffers<'a> {
    document: &'a Document<'a>,
    read_file: ReadFile<'a>,
    /// A GLB's binary chunk, with the index of the buffer that stands for it.
    chunk: Option<(usize, &'a [u8])>,
    /// Whether a compressed view also has its bytes uncompressed, where any other view has them.
    has_fallbacks: bool,
    /// By buffer.
    loaded: Vec<Cached<'a>>,
    /// By buffer view.
    unpacked: Vec<Cached<'a>>,
    loaded_bytes: Cell<u64>,
    unpacked_bytes: Cell<u64>,
}

impl<'a> Buffers<'a> {
    pub fn new(document: &'a Document, chunk: Option<&'a [u8]>, read_file: ReadFile<'a>) -> Self {
        let embedded = document.buffers.iter_valid().find(|(_, buffer)| buffer.uri.is_none());
        Self {
            document,
            read_file,
            chunk: embedded.map(|(index, _)| index).zip(chunk),
            has_fallbacks: !document.extensions_required.iter().any(|name| MESHOPT.contains(&name.as_str())),
            loaded: vec![OnceCell::new(); document.buffers.count()],
            unpacked: vec![OnceCell::new(); document.buffer_views.count()],
            loaded_bytes: Cell::new(0),
            unpacked_bytes: Cell::new(0),
        }
    }

    /// The size of all that has been loaded or unpacked so far.
    pub fn bytes_held(&self) -> u64 {
        self.loaded_bytes.get() + self.unpacked_bytes.get()
    }

    pub fn view(&self, index: Integer) -> Result<&[u8], ParseError> {
        let view = self.document.buffer_views.get(index)?;
        let uncompressed = || self.slice(view.buffer, view.byte_offset, view.byte_length);
        let bytes = match MESHOPT.into_iter().find(|name| view.extensions.has(name)) {
            None => uncompressed(),
            // A fallback is exact, where compression may round numbers and turn triangles.
            Some(_) if self.has_fallbacks && uncompressed().is_ok() => uncompressed(),
            Some(name) => cached(&self.unpacked[index.0], || {
                let compression = view.extensions.get(name)?;
                compression.map_or(Ok(Cow::default()), |compression| self.unpack(&compression))
            }),
        };
        bytes.map_err(|error| error.within(self.document.buffer_views.path(index)))
    }

    fn slice(&self, index: Integer, offset: Integer, length: Integer) -> Result<&[u8], ParseError> {
        let buffer = self.document.buffers.get(index)?;
        let place = || self.document.buffers.path(index);
        let bytes = cached(&self.loaded[index.0], || {
            self.load(index, buffer).map_err(|cause| ParseError::at(place(), cause))
        })?;
        let slice = bytes.get(offset.0..).and_then(|rest| rest.get(..length.0));
        slice.ok_or_else(|| ParseError::new(format!("it runs past the end of {}", place())))
    }

    fn load(&self, index: Integer, buffer: &Buffer) -> Result<Cow<'a, [u8]>, String> {
        let bytes = match (&buffer.uri, self.chunk) {
            (Some(uri), _) => Cow::Owned(read_uri(uri, self.read_file)?),
            (None, Some((owner, chunk))) if owner == index.0 => Cow::Borrowed(chunk),
            (None, _) => return Err("it has no `uri`, and the file has no binary chunk for it".into()),
        };
        self.loaded_bytes.update(|sum| sum + bytes.len() as u64);
        if bytes.len() < buffer.byte_length.0 {
            Err(format!("it is cut short: {} of {} bytes", bytes.len(), buffer.byte_length.0))
        } else if self.loaded_bytes.get() > MAX_BYTES {
            Err(format!("the buffers hold more than {MAX_BYTES} bytes"))
        } else {
            Ok(bytes)
        }
    }

    fn unpack(&self, compression: &Compression) -> Result<Cow<'a, [u8]>, ParseError> {
        let packed = self.slice(compression.buffer, compression.byte_offset, compression.byte_length)?;
        let total = self.unpacked_bytes.get().saturating_add(compression.unpacked_length());
        let limit = max_unpacked_bytes(self.loaded_bytes.get());
        if total > limit {
            let cause =
                format!("the meshopt data would unpack to {total} bytes, which is past the limit of {limit}");
            return Err(ParseError::new(cause));
        }
        self.unpacked_bytes.set(total);
        let bytes = compression.unpack(packed);
        bytes.map(Cow::Owned).map_err(|error| ParseError::new(format!("its meshopt data is broken: {error}")))
    }
}

fn cached<'a, 'b>(
    cell: &'b Cached<'a>,
    make: impl FnOnce() -> Result<Cow<'a, [u8]>, ParseError>,
) -> Result<&'b [u8], ParseError> {
    cell.get_or_init(make).as_deref().map_err(ParseError::clone)
}

fn read_uri(uri: &str, read_file: ReadFile) -> Result<Vec<u8>, String> {
    match uri.strip_prefix("data:").map(|data| data.split_once(";base64,")) {
        Some(Some((_, data))) => base64::prelude::BASE64_STANDARD
            .decode(data)
            .map_err(|error| format!("its base64 is broken: {error}")),
        Some(None) => Err("its data is not base64".into()),
        None => read_file(&text::decode(&Cow::from(percent_decode_str(uri)))),
    }
}
