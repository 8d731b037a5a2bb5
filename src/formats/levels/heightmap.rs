//! Terrain from a PNG: each pixel is a corner of the tiles, and lighter is higher.

use std::io::Cursor;

use glam::IVec2;
use png::{BitDepth, Decoder, Transformations};

use crate::formats::config::TerrainSettings;
use crate::formats::error::ParseError;
use crate::geometry::{CellGrid, Vec2};
use crate::level::{Level, Terrain};

const MAX_PIXELS: u64 = 4097 * 4097;

pub fn read(bytes: &[u8], settings: &TerrainSettings) -> Result<Level, ParseError> {
    let broken = |error| ParseError::new(format!("the PNG is damaged or cut short: {error}"));
    let mut decoder = Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(Transformations::EXPAND);
    let (width, height) = decoder.read_header_info().map_err(broken)?.size();
    if width.min(height) < 2 || u64::from(width) * u64::from(height) > MAX_PIXELS {
        let cause =
            format!("a heightmap has from 2 by 2 to 4097 by 4097 pixels, but this has {width} by {height}");
        return Err(ParseError::new(cause));
    }
    let mut reader = decoder.read_info().map_err(broken)?;
    let mut pixels = vec![0; reader.output_buffer_size().unwrap_or(0)];
    let frame = reader.next_frame(&mut pixels).map_err(broken)?;
    if (frame.width, frame.height) != (width, height) {
        return Err(ParseError::new("the PNG's first frame does not fill it"));
    }

    let sample_bytes = if frame.bit_depth == BitDepth::Sixteen { 2 } else { 1 };
    let channels = frame.color_type.samples();
    // Alpha says nothing of height.
    let colors = if channels >= 3 { 3 } else { 1 };
    // An 8-bit sample is widened to 16 by repeating its byte.
    let value = |sample: &[u8]| f64::from(u16::from_be_bytes([sample[0], sample[sample_bytes - 1]]));
    let lightness = |pixel: &[u8]| {
        pixel.chunks(sample_bytes).take(colors).map(value).sum::<f64>()
            / (colors as f64 * f64::from(u16::MAX))
    };
    let heights = pixels[..frame.buffer_size()]
        .chunks(sample_bytes * channels)
        .map(|pixel| (lightness(pixel) * settings.height) as f32);
    let tiles = CellGrid {
        origin: Vec2::ZERO,
        cell_size: settings.tile,
        size: IVec2::new(width as i32, height as i32) - 1,
    };
    let terrain = Terrain::new(tiles, heights.collect(), settings.water, settings.cells.get().into());
    Ok(Level::new(terrain, "human"))
}
