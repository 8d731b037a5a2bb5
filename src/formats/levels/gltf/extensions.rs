//! Which glTF extensions are read, which are passed over, and which get a file refused.

use std::collections::BTreeSet;

use serde_json::Value;

use super::document::{Document, QUANTIZATION};
use crate::formats::config::matches_any;
use crate::formats::error::ParseError;
use crate::formats::text::excerpt;

pub const INSTANCING: &str = "EXT_mesh_gpu_instancing";
pub const MESHOPT: [&str; 2] = ["KHR_meshopt_compression", "EXT_meshopt_compression"];
pub const LIGHTS: &str = "KHR_lights_punctual";

/// Extensions for looks, sound, motion and metadata: the meshes stand where they would without them.
const HARMLESS: [&str; 29] = [
    "*_material*",
    "*_texture*",
    "*_image*",
    "*_light*",
    "*_technique*",
    "*_animation*",
    "*_camera*",
    "*_audio*",
    "*_metadata",
    "KHR_xmp*",
    "KHR_interactivity",
    "KHR_node_visibility",
    "KHR_node_hoverability",
    "KHR_node_selectability",
    "KHR_gaussian_splatting*",
    "EXT_mesh_features",
    "EXT_instance_features",
    "EXT_mesh_manifold",
    "EXT_mesh_primitive_edge_visibility",
    "AGI_articulations",
    "CESIUM_primitive_outline",
    "GODOT_single_root",
    "GRIFFEL_bim_data",
    "MPEG_media",
    "MPEG_viewport_recommended",
    "MSFT_lod",
    "MSFT_packing_*",
    "VRM",
    "VRMC_*",
];

/// Extensions that encode, move or add geometry, in ways that are not read.
const GEOMETRY_CHANGING: [&str; 15] = [
    "*_compression",
    "*_instancing",
    "*_displacement*",
    "*_quantized_attributes",
    "KHR_accessor_float64",
    "KHR_implicit_shapes",
    "KHR_collision_shapes",
    "KHR_physics_rigid_bodies",
    "CESIUM_RTC",
    "MPEG_accessor_timed",
    "MPEG_buffer_circular",
    "MPEG_mesh_linking",
    "MPEG_scene_dynamic",
    "MSFT_collision_primitives",
    "MSFT_rigid_bodies",
];

const GEOMETRY_SECTIONS: [&str; 7] =
    ["scenes", "nodes", "meshes", "skins", "accessors", "bufferViews", "buffers"];
const COSMETIC_SECTIONS: [&str; 6] = ["materials", "textures", "images", "samplers", "animations", "cameras"];

/// Whether an extension is read, or is known not to matter.
pub fn is_understood(name: &str) -> bool {
    name == INSTANCING || name == QUANTIZATION || MESHOPT.contains(&name) || matches_any(&HARMLESS, &[name])
}

pub fn unsupported(name: &str) -> ParseError {
    ParseError::new(format!("the extension {} is not supported; export the level without it", excerpt(name)))
}

/// Refuses a file whose geometry depends on an extension that is not read, and gives warnings where it might.
/// An extension that is not known is judged by the records that carry it.
pub fn check(document: &Document) -> Result<Vec<String>, ParseError> {
    let declared = document.extensions_required.iter().chain(&document.extensions_used);
    let unread: BTreeSet<_> = declared.map(String::as_str).filter(|name| !is_understood(name)).collect();
    if unread.is_empty() {
        return Ok(Vec::new());
    }
    let on_geometry = extensions_in(document, &GEOMETRY_SECTIONS);
    let on_cosmetics = extensions_in(document, &COSMETIC_SECTIONS);
    let required: BTreeSet<_> = document.extensions_required.iter().map(String::as_str).collect();
    let mut warnings = Vec::new();
    for name in unread {
        let is_cosmetic = on_cosmetics.contains(name) && !on_geometry.contains(name);
        if !is_cosmetic && (required.contains(name) || matches_any(&GEOMETRY_CHANGING, &[name])) {
            return Err(unsupported(name));
        }
        if on_geometry.contains(name) {
            warnings.push(format!("the extension {} is not read; only the meshes collide", excerpt(name)));
        }
    }
    Ok(warnings)
}

/// The names of the extensions that appear anywhere in some of the file's sections.
fn extensions_in(document: &Document, sections: &[&str]) -> BTreeSet<String> {
    let parsed = |name: &&str| serde_json::from_str(document.sections.get(*name)?.get()).ok();
    let mut pending: Vec<Value> = sections.iter().filter_map(parsed).collect();
    let mut names = BTreeSet::new();
    while let Some(value) = pending.pop() {
        match value {
            Value::Array(items) => pending.extend(items),
            Value::Object(mut fields) => {
                if let Some(Value::Object(extensions)) = fields.get("extensions") {
                    names.extend(extensions.keys().cloned());
                }
                fields.remove("extras");
                pending.extend(fields.into_values());
            }
            _ => {}
        }
    }
    names
}
