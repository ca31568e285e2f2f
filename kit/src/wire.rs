//! The JSON form of a value. Kinds that JSON would lose are objects with one key.

use crate::{Other, Value};
use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde::ser::{Serialize, SerializeMap, Serializer};
use std::fmt;

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Value::None => out.serialize_unit(),
            Value::Bool(truth) => out.serialize_bool(*truth),
            Value::Int(number) => out.serialize_i64(*number),
            Value::Str(text) => out.serialize_str(text),
            Value::List(items) => items.serialize(out),
            Value::BigInt(digits) => tagged(out, "bigint", digits),
            Value::Float(_) => tagged(out, "float", &self.to_string()),
            Value::Bytes(bytes) => tagged(out, "bytes", &hex::encode(bytes)),
            Value::Tuple(items) => tagged(out, "tuple", items),
            Value::Set(items) => tagged(out, "set", items),
            Value::Dict(pairs) => tagged(out, "dict", pairs),
            Value::Other(other) => tagged(out, "other", other),
        }
    }
}

fn tagged<S: Serializer>(out: S, tag: &str, body: &impl Serialize) -> Result<S::Ok, S::Error> {
    let mut map = out.serialize_map(Some(1))?;
    map.serialize_entry(tag, body)?;
    map.end()
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Value, D::Error> {
        input.deserialize_any(ValueVisitor)
    }
}

#[derive(serde::Deserialize)]
#[serde(rename_all = "lowercase")]
enum Tag {
    BigInt,
    Float,
    Bytes,
    Tuple,
    Set,
    Dict,
    Other,
}

struct ValueVisitor;

impl<'de> Visitor<'de> for ValueVisitor {
    type Value = Value;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::None)
    }

    fn visit_bool<E>(self, truth: bool) -> Result<Value, E> {
        Ok(Value::Bool(truth))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(Value::Int(number))
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Value, E> {
        number.try_into().map(Value::Int).map_err(E::custom)
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut sequence: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = sequence.next_element()? {
            items.push(item);
        }
        Ok(Value::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        use de::Error;
        Ok(match map.next_key()?.ok_or_else(|| Error::custom("an object without a kind"))? {
            Tag::BigInt => {
                let digits: String = map.next_value()?;
                let magnitude = digits.strip_prefix('-').unwrap_or(&digits);
                if magnitude.is_empty() || !magnitude.bytes().all(|digit| digit.is_ascii_hexdigit())
                {
                    return Err(Error::custom("a big integer that is not hexadecimal"));
                }
                Value::BigInt(digits)
            }
            Tag::Float => Value::Float(map.next_value::<String>()?.parse().map_err(Error::custom)?),
            Tag::Bytes => {
                Value::Bytes(hex::decode(map.next_value::<String>()?).map_err(Error::custom)?)
            }
            Tag::Tuple => Value::Tuple(map.next_value()?),
            Tag::Set => Value::Set(map.next_value()?),
            Tag::Dict => Value::Dict(map.next_value()?),
            Tag::Other => Value::Other(map.next_value::<Box<Other>>()?),
        })
    }
}

/// A list of values, written as one hexadecimal string if each is an integer that fits a byte.
pub mod packed {
    use crate::Value;
    use serde::de::{Deserialize, Deserializer, Error};
    use serde::ser::{Serialize, Serializer};

    pub fn serialize<S: Serializer>(values: &[Value], out: S) -> Result<S::Ok, S::Error> {
        let byte = |value: &Value| u8::try_from(value.as_int()?).ok();
        match values.iter().map(byte).collect::<Option<Vec<_>>>() {
            Some(bytes) => {
                let mut digits = vec![0; 2 * bytes.len()];
                hex::encode_to_slice(bytes, &mut digits).expect("a byte takes two digits");
                out.serialize_str(str::from_utf8(&digits).expect("digits are ASCII"))
            }
            None => values.serialize(out),
        }
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<Value>, D::Error> {
        match Value::deserialize(input)? {
            Value::List(values) => Ok(values),
            Value::Str(digits) => {
                let bytes = hex::decode(digits).map_err(Error::custom)?;
                Ok(bytes.into_iter().map(|byte| Value::Int(byte.into())).collect())
            }
            _ => Err(Error::custom("neither a list nor a string")),
        }
    }
}
