//! Reading a command's options from a Lua table, by serde. Errors name the option, as [`Arg`]'s do.

use std::fmt::Display;

use mlua::Value;
use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeOwned, IntoDeserializer, Visitor};
use serde::forward_to_deserialize_any;

use super::args::{Arg, OptionTable};
use super::call::Call;

/// How a table's keys differ from the fields of the struct that it is read into.
#[derive(Default)]
pub struct Keys {
    /// Keys that the binding reads for itself.
    pub extra: &'static [&'static str],
    /// Fields that this call does not offer.
    pub except: &'static [&'static str],
    /// A field that an argument gives, and not the table.
    pub preset: Option<(&'static str, Value)>,
}

/// Reads the table of options at `index`. Also returns the table itself, for its extra keys.
pub fn read_request<'a, T: DeserializeOwned>(
    call: &'a Call<'a>,
    index: usize,
    keys: Keys,
) -> mlua::Result<(T, OptionTable<'a>)> {
    let mut options = None;
    match T::deserialize(TableReader { call, index, keys, options: &mut options }) {
        Ok(request) => Ok((request, options.expect("a request is a struct"))),
        Err(ReadError::Lua(error)) => Err(error),
        Err(ReadError::Serde(message)) => Err(call.error(message)),
    }
}

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error(transparent)]
    Lua(#[from] mlua::Error),
    #[error("{0}")]
    Serde(String),
}

impl de::Error for ReadError {
    fn custom<T: Display>(message: T) -> Self {
        Self::Serde(message.to_string())
    }

    fn missing_field(field: &'static str) -> Self {
        Self::Serde(format!("it needs a `{field}`"))
    }
}

struct TableReader<'a, 'b> {
    call: &'a Call<'a>,
    index: usize,
    keys: Keys,
    options: &'b mut Option<OptionTable<'a>>,
}

impl<'de> de::Deserializer<'de> for TableReader<'_, '_> {
    type Error = ReadError;

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, ReadError> {
        let Self { call, index, keys, options } = self;
        let offered = fields.iter().filter(|field| !keys.except.contains(field));
        let known: Vec<_> = offered.chain(keys.extra).copied().collect();
        let options = options.insert(call.options(index, &known)?);
        let given = options.given.iter().filter(|arg| fields.contains(&arg.name)).cloned();
        let preset = keys.preset.map(|(name, value)| Arg { call, role: "argument", name, value });
        visitor.visit_map(MapDeserializer::new(given.chain(preset).map(|arg| (arg.name, arg))))
    }

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, ReadError> {
        unreachable!("a request is a struct")
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
        newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}

impl<'de> IntoDeserializer<'de, ReadError> for Arg<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> de::Deserializer<'de> for Arg<'_> {
    type Error = ReadError;

    /// For an option that takes an id or a name.
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        match self.value {
            Value::String(_) => visitor.visit_string(self.text()?),
            _ => visitor
                .visit_u32(self.whole_number().map_err(|_| self.invalid("an id, a tag or a kind of link"))?),
        }
    }

    /// A table holds no `nil`, so an option that is there has a value.
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        visitor.visit_some(self)
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        visitor.visit_bool(self.boolean()?)
    }

    fn deserialize_u64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        visitor.visit_u32(self.whole_number()?)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        visitor.visit_f64(self.number()?)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        visitor.visit_string(if self.name == "costs" { self.layer_name()? } else { self.text()? })
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ReadError> {
        visitor.visit_seq(SeqDeserializer::new(self.list(|item| Ok(item.clone()))?.into_iter()))
    }

    /// The only tuple in a request is a position.
    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, ReadError> {
        let point = self.call.context.frame.to_external(self.position()?);
        visitor.visit_seq(SeqDeserializer::new(point.into_iter()))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, ReadError> {
        visitor.visit_enum(variants[self.choice(variants)?].into_deserializer())
    }

    forward_to_deserialize_any! {
        i8 i16 i32 i64 u8 u16 u32 f32 char str bytes byte_buf unit unit_struct newtype_struct tuple_struct
        map struct identifier ignored_any
    }
}
