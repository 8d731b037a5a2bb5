//! Tiled's XML, turned into what its JSON would hold.

use serde_json::{Map, Value, json};
use xml::common::Position;
use xml::reader::{ParserConfig, XmlEvent};

use crate::formats::Flaw;
use crate::formats::limits::DEEPEST;

const NUMBERS: [&str; 12] = [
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

pub fn read(text: &str) -> Result<Value, Flaw> {
    // The text is decoded already, whatever its first line says.
    let config = ParserConfig::new()
        .override_encoding(Some(xml::Encoding::Utf8))
        .ignore_invalid_encoding_declarations(true);
    let blank_lines = text[..text.len() - text.trim_start().len()].matches('\n').count();
    let (mut reader, mut open) = (config.create_reader(text.trim_start().as_bytes()), Vec::<Element>::new());
    loop {
        let event = reader.next();
        let flaw = |cause: String| Flaw::at_line(blank_lines + 1 + reader.position().row as usize, cause);
        match event.map_err(|error| flaw(format!("the XML is broken or cut short: {error}")))? {
            XmlEvent::Doctype { syntax } if syntax.contains("<!ENTITY") => {
                return Err(flaw("a map may not define entities".into()));
            }
            XmlEvent::StartElement { .. } if open.len() > DEEPEST => {
                return Err(flaw(format!("this is nested more than {DEEPEST} deep")));
            }
            XmlEvent::StartElement { name, attributes, .. } => {
                let fields = attributes
                    .into_iter()
                    .map(|own| Ok((own.name.local_name.clone(), value_of(&own.name.local_name, own.value)?)));
                open.push(Element {
                    name: name.local_name,
                    fields: fields.collect::<Result<_, String>>().map_err(flaw)?,
                    text: String::new(),
                });
            }
            XmlEvent::Characters(more) | XmlEvent::CData(more) => {
                open.last_mut().into_iter().for_each(|element| element.text += &more)
            }
            XmlEvent::EndElement { .. } => match (open.pop(), open.last_mut()) {
                (Some(child), Some(parent)) => parent.adopt(child),
                (root, _) => return Ok(root.map(|root| root.fields).unwrap_or_default().into()),
            },
            XmlEvent::EndDocument => return Err(flaw("the XML has no element".into())),
            _ => {}
        }
    }
}

fn value_of(key: &str, text: String) -> Result<Value, String> {
    let number = |word: &str| {
        let whole = word.trim().parse::<i64>().map(Value::from);
        whole.or_else(|_| {
            crate::formats::text::number(word.trim())
                .map(Value::from)
                .map_err(|why| format!("in `{key}`, {why}"))
        })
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
        _ if NUMBERS.contains(&key) => number(&text),
        _ => Ok(text.into()),
    }
}

impl Element {
    fn adopt(&mut self, Self { name, mut fields, text }: Self) {
        if let Some(kind) = [("layer", "tilelayer"), ("objectgroup", "objectgroup"), ("group", "group")]
            .iter()
            .find(|(own, _)| *own == name)
        {
            fields.insert("type".into(), kind.1.into());
        }
        match (self.name.as_str(), name.as_str()) {
            ("tile", "objectgroup") | ("template", "object" | "tileset") | (_, "tileoffset" | "text") => {
                _ = self.fields.insert(name, fields.into())
            }
            (_, "layer" | "objectgroup" | "group") => self.push("layers", fields.into()),
            ("data" | "chunk", "tile") => self.push("data", fields.remove("gid").unwrap_or(0.into())),
            (_, "tileset" | "tile" | "object") => self.push(&format!("{name}s"), fields.into()),
            (_, "data" | "chunk") => {
                fields.entry("data").or_insert(text.into());
                if name == "chunk" { self.push("chunks", fields.into()) } else { self.fields.extend(fields) }
            }
            (_, "property") => {
                let value =
                    fields.remove("value").map_or(text, |value| value.as_str().unwrap_or_default().into());
                let is_typed = ["bool", "int", "float", "object"]
                    .iter()
                    .any(|kind| fields.get("type").is_some_and(|own| own == kind));
                let typed = serde_json::from_str(&value).ok().filter(|_| is_typed);
                fields.insert("value".into(), typed.unwrap_or(value.into()));
                self.push("properties", fields.into());
            }
            (_, "properties") => self.fields.extend(fields),
            (_, "ellipse" | "point") => _ = self.fields.insert(name, true.into()),
            (_, "polygon" | "polyline") => {
                _ = self.fields.insert(name, fields.remove("points").unwrap_or_default())
            }
            ("tile", "image") => {
                self.fields.extend(fields.into_iter().map(|(key, value)| (format!("image{key}"), value)))
            }
            _ => {}
        }
    }

    fn push(&mut self, key: &str, value: Value) {
        if let Value::Array(list) = self.fields.entry(key).or_insert(json!([])) {
            list.push(value);
        }
    }
}
