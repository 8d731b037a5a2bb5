//! The numbers behind accessors: of any component type, interleaved or sparse.

use super::buffers::Buffers;
use super::document::{Accessor, Document, Integer, Sparse};
use crate::formats::error::ParseError;
use crate::formats::limits::Budget;
use crate::formats::text::excerpt;

/// Elements read from the whole file, counting each use. Morph targets and skins are read again for every node.
const MAX_ELEMENTS: u64 = 1 << 28;
/// An accessor with no view is all zeros. Its elements are limited to this, or to one for each byte loaded.
const MAX_ZEROS: u64 = 1 << 20;

#[derive(Clone, Copy)]
enum ComponentType {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl ComponentType {
    fn from_code(code: Integer) -> Result<Self, ParseError> {
        Ok(match code.0 {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            other => return Err(ParseError::new(format!("the component type {other} is unknown"))),
        })
    }

    fn for_indices(code: Integer) -> Result<Self, ParseError> {
        match Self::from_code(code)? {
            unsigned @ (Self::U8 | Self::U16 | Self::U32) => Ok(unsigned),
            _ => Err(ParseError::new("indices have to be unsigned integers")),
        }
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    /// The number at the start of `bytes`. A normalized integer stands for a share of its type's range.
    fn read(self, bytes: &[u8], is_normalized: bool) -> f64 {
        let short = || [bytes[0], bytes[1]];
        let long = || [bytes[0], bytes[1], bytes[2], bytes[3]];
        let (value, max): (f64, f64) = match self {
            Self::I8 => (bytes[0].cast_signed().into(), i8::MAX.into()),
            Self::U8 => (bytes[0].into(), u8::MAX.into()),
            Self::I16 => (i16::from_le_bytes(short()).into(), i16::MAX.into()),
            Self::U16 => (u16::from_le_bytes(short()).into(), u16::MAX.into()),
            Self::U32 => (u32::from_le_bytes(long()).into(), u32::MAX.into()),
            Self::F32 => return f32::from_le_bytes(long()).into(),
        };
        if is_normalized { (value / max).max(-1.0) } else { value }
    }
}

/// Consecutive elements in a buffer view.
struct ElementRange {
    view: Integer,
    offset: Integer,
    count: usize,
    component: ComponentType,
    is_normalized: bool,
}

pub struct Accessors<'a> {
    pub document: &'a Document<'a>,
    pub budget: Budget,
    buffers: Buffers<'a>,
}

impl<'a> Accessors<'a> {
    pub fn new(document: &'a Document, buffers: Buffers<'a>) -> Self {
        let excess = format!("the level reads more than {MAX_ELEMENTS} vertices, indices and joints in all");
        Self { document, budget: Budget::new(MAX_ELEMENTS, excess), buffers }
    }

    pub fn count(&self, index: Integer) -> Result<usize, ParseError> {
        Ok(self.document.accessors.get(index)?.count.0)
    }

    /// The elements of an accessor that has `N` numbers to each.
    pub fn read<const N: usize>(&self, index: Integer) -> Result<Vec<[f64; N]>, ParseError> {
        let accessor = self.document.accessors.get(index)?;
        self.read_elements(accessor).map_err(|error| error.within(self.document.accessors.path(index)))
    }

    /// As [`Self::read`], for an accessor that goes with others of `count` elements.
    pub fn read_exactly<const N: usize>(
        &self,
        index: Integer,
        count: usize,
    ) -> Result<Vec<[f64; N]>, ParseError> {
        let actual = self.count(index)?;
        if actual != count {
            let cause = format!("it has {actual} elements, but goes with {count}");
            return Err(ParseError::at(self.document.accessors.path(index), cause));
        }
        self.read(index)
    }

    pub fn indices(&self, index: Integer) -> Result<Vec<usize>, ParseError> {
        ComponentType::for_indices(self.document.accessors.get(index)?.component_type)
            .map_err(|error| error.within(self.document.accessors.path(index)))?;
        Ok(self.read(index)?.into_iter().map(|[index]| index as usize).collect())
    }

    fn read_elements<const N: usize>(&self, accessor: &Accessor) -> Result<Vec<[f64; N]>, ParseError> {
        let wanted = match N {
            1 => "SCALAR".to_owned(),
            16 => "MAT4".to_owned(),
            _ => format!("VEC{N}"),
        };
        let count = accessor.count.0;
        if accessor.kind != wanted {
            let cause = format!("its type is {}, where {wanted} is needed", excerpt(&accessor.kind));
            return Err(ParseError::new(cause));
        }
        if count == 0 {
            return Err(ParseError::new("its count is 0"));
        }
        self.budget.spend(count as u64)?;
        let component = ComponentType::from_code(accessor.component_type)?;
        let is_normalized = accessor.normalized && N > 1;
        let mut elements = match accessor.buffer_view {
            Some(view) => {
                let offset = accessor.byte_offset;
                self.read_range(&ElementRange { view, offset, count, component, is_normalized })?
            }
            None if count as u64 <= self.buffers.bytes_held().max(MAX_ZEROS) => vec![[0.0; N]; count],
            None => return Err(ParseError::new(format!("it has {count} elements, but no data"))),
        };
        if let Some(Sparse { count, indices, values }) = &accessor.sparse {
            self.budget.spend(count.0 as u64)?;
            let indices = ElementRange {
                view: indices.buffer_view,
                offset: indices.byte_offset,
                count: count.0,
                component: ComponentType::for_indices(indices.component_type)?,
                is_normalized: false,
            };
            let values = ElementRange {
                view: values.buffer_view,
                offset: values.byte_offset,
                component,
                is_normalized,
                ..indices
            };
            for ([index], value) in self.read_range(&indices)?.into_iter().zip(self.read_range(&values)?) {
                let element = elements.get_mut(index as usize);
                *element.ok_or_else(|| ParseError::new("a sparse index is beyond its elements"))? = value;
            }
        }
        Ok(elements)
    }

    fn read_range<const N: usize>(&self, range: &ElementRange) -> Result<Vec<[f64; N]>, ParseError> {
        let size = range.component.size();
        let stride = self.document.buffer_views.get(range.view)?.byte_stride;
        let stride = stride.map(|stride| stride.0).filter(|&stride| stride > 0).unwrap_or(N * size);
        if stride < N * size {
            let cause = format!("its elements of {} bytes are only {stride} apart", N * size);
            return Err(ParseError::new(cause));
        }
        let bytes = self.buffers.view(range.view)?.get(range.offset.0..).unwrap_or_default();
        let capacity = bytes.len().checked_sub(N * size).map_or(0, |rest| rest / stride + 1);
        if range.count > capacity {
            return Err(ParseError::new("its elements lie outside their buffer view"));
        }
        let element = |bytes: &[u8]| {
            std::array::from_fn(|part| range.component.read(&bytes[part * size..], range.is_normalized))
        };
        Ok(bytes.chunks(stride).take(range.count).map(element).collect())
    }
}
