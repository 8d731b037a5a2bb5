//! What all the JSON formats share.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::value::{RawValue, Value};

use super::error::ParseError;

/// The fields of a JSON object, with their values left as text.
pub fn top_level_fields(text: &str) -> Result<BTreeMap<String, &RawValue>, ParseError> {
    serde_json::from_str(text).map_err(|error| json_error(&error))
}

/// A string without its quotes, or any other value as JSON.
pub fn plain_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

pub fn json_error(error: &serde_json::Error) -> ParseError {
    ParseError::at_line(error.line(), format!("the JSON is broken or cut short: {error}"))
}

/// An object's keys, as far as the first error: a damaged file should still go to its reader, which locates the damage.
pub fn top_level_keys(json: &str) -> BTreeSet<String> {
    struct KeyVisitor<'a>(&'a mut BTreeSet<String>);
    impl<'de> Visitor<'de> for KeyVisitor<'_> {
        type Value = ();

        fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
            formatter.write_str("an object")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
            while let Some(key) = map.next_key()? {
                self.0.insert(key);
                map.next_value::<IgnoredAny>()?;
            }
            Ok(())
        }
    }
    let mut keys = BTreeSet::new();
    serde_json::Deserializer::from_str(json).deserialize_map(KeyVisitor(&mut keys)).ok();
    keys
}
