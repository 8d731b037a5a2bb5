//! Reading a map's external tilesets and templates into it.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::document::GID_MASK;
use super::xml;
use crate::formats::error::ParseError;
use crate::formats::json::json_error;
use crate::formats::levels::bytes::ReadFile;
use crate::formats::limits::{Budget, MAX_COPIED_BYTES};
use crate::formats::text;

/// A tileset that only a template names is given this many gids, counting down from the last gid.
const GIDS_PER_ADDED_TILESET: u64 = 1 << 20;
const SHAPES: [&str; 6] = ["ellipse", "capsule", "point", "polygon", "polyline", "text"];

/// The map as JSON that refers to no other file.
pub fn resolve(text: &str, read_file: ReadFile) -> Result<Value, ParseError> {
    let mut map = parse(text)?;
    let mut resolver = Resolver {
        read_file,
        files: BTreeMap::new(),
        budget: Budget::new(MAX_COPIED_BYTES, "the map's tilesets and templates come to too much"),
        first_gids: BTreeMap::new(),
        added: Vec::new(),
    };
    for tileset in items(&mut map, "tilesets") {
        match (tileset["source"].as_str(), tileset["firstgid"].as_u64()) {
            (Some(path), Some(first)) => *tileset = resolver.tileset(path, first)?,
            _ => resolver.apply_tile_templates(tileset, "")?,
        }
    }
    resolver.apply_layer_templates(&mut map)?;
    if let Value::Object(fields) = &mut map
        && let Value::Array(tilesets) = fields.entry("tilesets").or_insert(Value::Array(Vec::new()))
    {
        tilesets.append(&mut resolver.added);
    }
    Ok(map)
}

fn parse(text: &str) -> Result<Value, ParseError> {
    if text.trim_start().starts_with('{') {
        serde_json::from_str(text).map_err(|error| json_error(&error))
    } else {
        xml::read(text)
    }
}

fn items<'a>(holder: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    holder.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten()
}

struct Resolver<'a> {
    read_file: ReadFile<'a>,
    /// Each file that has been read, with its length in bytes.
    files: BTreeMap<String, (Value, usize)>,
    budget: Budget,
    /// Each external tileset's `firstgid`, by the tileset's path.
    first_gids: BTreeMap<String, u64>,
    /// The tilesets that templates name, and the map does not.
    added: Vec<Value>,
}

impl Resolver<'_> {
    fn read(&mut self, path: &str) -> Result<Value, ParseError> {
        if !self.files.contains_key(path) {
            let text = text::decode(&(self.read_file)(path).map_err(ParseError::new)?);
            let value = parse(&text).map_err(|error| error.within(path))?;
            self.files.insert(path.into(), (value, text.len()));
        }
        let (value, bytes) = &self.files[path];
        self.budget.spend(*bytes as u64)?;
        Ok(value.clone())
    }

    fn tileset(&mut self, path: &str, first: u64) -> Result<Value, ParseError> {
        self.first_gids.insert(normalized(path), first);
        let mut fields = into_fields(self.read(path)?);
        fields.insert("firstgid".into(), first.into());
        let mut tileset = fields.into();
        self.apply_tile_templates(&mut tileset, path)?;
        Ok(tileset)
    }

    /// A tile's collision shapes may have templates too. `file` is the tileset's own.
    fn apply_tile_templates(&mut self, tileset: &mut Value, file: &str) -> Result<(), ParseError> {
        for group in items(tileset, "tiles").filter_map(|tile| tile.get_mut("objectgroup")) {
            for object in items(group, "objects") {
                if let Some(path) = object["template"].as_str() {
                    let template = self.read(&relative_to_map(file, path))?;
                    inherit(object, &template["object"]);
                }
            }
        }
        Ok(())
    }

    fn apply_layer_templates(&mut self, layer: &mut Value) -> Result<(), ParseError> {
        for object in items(layer, "objects") {
            if let Some(path) = object["template"].as_str() {
                let template = self.template_object(path)?;
                inherit(object, &template);
            }
        }
        for inner in items(layer, "layers") {
            self.apply_layer_templates(inner)?;
        }
        Ok(())
    }

    /// A template's object, with its gid counted as in the map.
    fn template_object(&mut self, path: &str) -> Result<Value, ParseError> {
        let template = self.read(path)?;
        let mut object = template["object"].clone();
        if let Some(gid) = object["gid"].as_u64()
            && let Some(first_in_template) = template["tileset"]["firstgid"].as_u64()
            && let Some(source) = template["tileset"]["source"].as_str()
        {
            let first_in_map = self.first_gid(&relative_to_map(path, source))?;
            object["gid"] = gid.saturating_add(first_in_map).saturating_sub(first_in_template).into();
        }
        Ok(object)
    }

    fn first_gid(&mut self, path: &str) -> Result<u64, ParseError> {
        let wanted = normalized(path);
        // A map and a template may reach one file by paths that cannot be compared, so the file's name is the next best.
        let by_file_name =
            || self.first_gids.iter().find(|(known, _)| file_name(known) == file_name(&wanted));
        if let Some((_, &first)) = self.first_gids.get_key_value(&wanted).or_else(by_file_name) {
            return Ok(first);
        }
        let first =
            u64::from(GID_MASK).saturating_sub(GIDS_PER_ADDED_TILESET * (self.added.len() as u64 + 1));
        if first < GIDS_PER_ADDED_TILESET {
            return Err(ParseError::new("the map's templates name too many tilesets that the map does not"));
        }
        let tileset = self.tileset(path, first)?;
        self.added.push(tileset);
        Ok(first)
    }
}

/// Gives an object all that it takes from its template's.
fn inherit(object: &mut Value, template: &Value) {
    let mut own = into_fields(object.take());
    let mut merged = into_fields(template.clone());
    // An empty name, class, size or tile does not override the template's.
    own.retain(|key, value| match key.as_str() {
        "name" | "type" | "class" => value != "",
        "width" | "height" | "gid" => value.as_f64() != Some(0.0),
        _ => value != false,
    });
    for alternatives in [&SHAPES[..], &["type", "class"]] {
        if alternatives.iter().any(|key| own.contains_key(*key)) {
            merged.retain(|key, _| !alternatives.contains(&key.as_str()));
        }
    }
    merged.retain(|key, _| key != "x" && key != "y");
    let lists = [merged.remove("properties"), own.remove("properties")];
    let properties = lists.iter().flatten().filter_map(Value::as_array).flatten().cloned().collect();
    merged.append(&mut own);
    merged.insert("properties".into(), properties);
    *object = merged.into();
}

fn into_fields(value: Value) -> Map<String, Value> {
    match value {
        Value::Object(fields) => fields,
        _ => Map::new(),
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or_default()
}

/// The path from the map's folder of a `path` that is written in `file`.
fn relative_to_map(file: &str, path: &str) -> String {
    let is_absolute = path.starts_with(['/', '\\']) || path.contains(':');
    let folder = if is_absolute { "" } else { &file[..file.len() - file_name(file).len()] };
    format!("{folder}{path}")
}

/// A path without the steps that cancel out, so that two paths can be compared.
fn normalized(path: &str) -> String {
    let mut steps = Vec::new();
    for step in path.split(['/', '\\']).filter(|&step| step != ".") {
        if step == ".." && steps.last().is_some_and(|&last| last != "..") {
            steps.pop();
        } else {
            steps.push(step);
        }
    }
    steps.join("/")
}
