//! Tiled's XML, turned into what its JSON would hold.

use serde_json::{Map, Value, json};
use xml::common::Position;
use xml::reader::{EventReader, ParserConfig, XmlEvent};

use crate::formats::error::ParseError;
use crate::formats::limits::MAX_DEPTH;
use crate::formats::text;

const NUMERIC_ATTRIBUTES: [&str; 12] = [
    "x",
    "y",
    "width",
    "height",
    "tilewidth",
    "tileheight",
    "offsetx",
    "offsety",
    "rotation",
    "id",
    "gid",
    "firstgid",
];

struct Element {
    name: String,
    fields: Map<String, Value>,
    text: String,
}

fn event_reader(text: &str) -> EventReader<&[u8]> {
    // The text is decoded already, whatever its first line says.
    ParserConfig::new()
        .override_encoding(Some(xml::Encoding::Utf8))
        .ignore_invalid_encoding_declarations(true)
        .create_reader(text.trim_start().as_bytes())
}

/// The name of the first element; `None` if the text does not start as XML.
pub fn root_element(text: &str) -> Option<String> {
    event_reader(text).into_iter().map_while(Result::ok).find_map(|event| match event {
        XmlEvent::StartElement { name, .. } => Some(name.local_name),
        _ => None,
    })
}

pub fn read(text: &str) -> Result<Value, ParseError> {
    let blank_lines = text[..text.len() - text.trim_start().len()].matches('\n').count();
    let mut reader = event_reader(text);
    let mut open = Vec::<Element>::new();
    loop {
        let event = reader.next();
        let invalid =
            |cause: String| ParseError::at_line(blank_lines + 1 + reader.position().row as usize, cause);
        match event.map_err(|error| invalid(format!("the XML is broken or cut short: {error}")))? {
            XmlEvent::Doctype { syntax } if syntax.contains("<!ENTITY") => {
                return Err(invalid("a map may not define entities".into()));
            }
            XmlEvent::StartElement { .. } if open.len() > MAX_DEPTH => {
                return Err(invalid(format!("this is nested more than {MAX_DEPTH} deep")));
            }
            XmlEvent::StartElement { name, attributes, .. } => {
                let mut fields = Map::new();
                for attribute in attributes {
                    let key = attribute.name.local_name;
                    let value = attribute_value(&key, attribute.value).map_err(invalid)?;
                    fields.insert(key, value);
                }
                open.push(Element { name: name.local_name, fields, text: String::new() });
            }
            XmlEvent::Characters(more) | XmlEvent::CData(more) => {
                if let Some(element) = open.last_mut() {
                    element.text += &more;
                }
            }
            XmlEvent::EndElement { .. } => match (open.pop(), open.last_mut()) {
                (Some(child), Some(parent)) => parent.add_child(child),
                (root, _) => return Ok(root.map(|root| root.fields).unwrap_or_default().into()),
            },
            XmlEvent::EndDocument => return Err(invalid("the XML has no element".into())),
            _ => {}
        }
    }
}

fn attribute_value(key: &str, text: String) -> Result<Value, String> {
    let number = |word: &str| match word.trim().parse::<i64>() {
        Ok(whole) => Ok(Value::from(whole)),
        Err(_) => {
            text::parse_number(word.trim()).map(Value::from).map_err(|reason| format!("in `{key}`, {reason}"))
        }
    };
    match key {
        "points" => {
            let point = |pair: &str| {
                let (x, y) = pair.split_once(',').unwrap_or((pair, ""));
                Ok(json!({ "x": number(x)?, "y": number(y)? }))
            };
            text.split_whitespace().map(point).collect()
        }
        "infinite" => Ok((text == "1").into()),
        _ if NUMERIC_ATTRIBUTES.contains(&key) => number(&text),
        _ => Ok(text.into()),
    }
}

/// The value of a property or of a list's item, which its children give if it is a class or a list.
fn property_value(fields: &mut Map<String, Value>, text: String) -> Value {
    let mut take_list = |key: &str| match fields.remove(key) {
        Some(Value::Array(list)) => list,
        _ => Vec::new(),
    };
    let members = take_list("properties");
    let items = take_list("items");
    let text = fields.get("value").and_then(Value::as_str).map_or(text, str::to_owned);
    let member = |mut own: Value| (own["name"].as_str().unwrap_or_default().to_owned(), own["value"].take());
    match fields.get("type").and_then(Value::as_str).unwrap_or_default() {
        kind if kind == "class" || !members.is_empty() => members.into_iter().map(member).collect(),
        "list" => items.into(),
        "bool" if text.is_empty() => false.into(),
        "int" | "float" | "object" if text.is_empty() => 0.into(),
        "bool" | "int" | "float" | "object" => serde_json::from_str(&text).unwrap_or(text.into()),
        _ => text.into(),
    }
}

impl Element {
    /// Puts a child element where the JSON has it.
    fn add_child(&mut self, Self { name, mut fields, text }: Self) {
        if ["layer", "objectgroup", "group"].contains(&name.as_str()) {
            fields.insert("type".into(), if name == "layer" { "tilelayer" } else { &name }.into());
        }
        match (self.name.as_str(), name.as_str()) {
            ("tile", "objectgroup")
            | ("template", "object" | "tileset")
            | (_, "tileoffset" | "grid" | "text") => self.set(name, fields.into()),
            (_, "layer" | "objectgroup" | "group") => self.push("layers", fields.into()),
            ("data" | "chunk", "tile") => self.push("data", fields.remove("gid").unwrap_or(0.into())),
            (_, "tileset" | "tile" | "object") => self.push(&format!("{name}s"), fields.into()),
            (_, "data" | "chunk") => {
                fields.entry("data").or_insert(text.into());
                if name == "chunk" { self.push("chunks", fields.into()) } else { self.fields.extend(fields) }
            }
            (_, "property" | "item") => {
                let value = property_value(&mut fields, text);
                fields.entry("type").or_insert("string".into());
                fields.insert("value".into(), value);
                self.push(if name == "item" { "items" } else { "properties" }, fields.into());
            }
            (_, "properties") => self.fields.extend(fields),
            (_, "ellipse" | "capsule" | "point") => self.set(name, true.into()),
            (_, "polygon" | "polyline") => self.set(name, fields.remove("points").unwrap_or_default()),
            ("tile", "image") => {
                self.fields.extend(fields.into_iter().map(|(key, value)| (format!("image{key}"), value)))
            }
            _ => {}
        }
    }

    fn set(&mut self, key: String, value: Value) {
        self.fields.insert(key, value);
    }

    fn push(&mut self, key: &str, value: Value) {
        if let Value::Array(list) = self.fields.entry(key).or_insert(json!([])) {
            list.push(value);
        }
    }
}
