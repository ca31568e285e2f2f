//! Values as they cross between the two sides of a run.

use serde::{Deserialize, Serialize};

/// A value that keeps its kind: `1`, `1.0` and `True` all differ, as do a list and a tuple.
#[derive(Clone, Default)]
pub enum Value {
    #[default]
    None,
    Bool(bool),
    Int(i64),
    /// An integer beyond `i64`, in signed hexadecimal.
    BigInt(String),
    Float(f64),
    Str(String),
    Bytes(Vec<u8>),
    List(Vec<Value>),
    Tuple(Vec<Value>),
    Set(Vec<Value>),
    Dict(Vec<(Value, Value)>),
    Other(Box<Other>),
}

/// A handle, or a copy of something that only hosts of one language understand.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Other {
    pub kind: String,
    #[serde(default)]
    pub label: String,
    #[serde(default)]
    pub parts: Vec<Value>,
    /// The built-in value that an instance of a subclass stands for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub plain: Option<Value>,
}

impl Value {
    /// The built-in value that this one stands for.
    pub fn plain(&self) -> &Value {
        match self {
            Value::Other(other) => other.plain.as_ref().unwrap_or(self),
            _ => self,
        }
    }

    pub fn as_int(&self) -> Option<i64> {
        match self {
            Value::Int(number) => Some(*number),
            _ => None,
        }
    }

    pub fn as_bool(&self) -> Option<bool> {
        match self {
            Value::Bool(truth) => Some(*truth),
            _ => None,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Value::Str(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_list(&self) -> Option<&[Value]> {
        match self {
            Value::List(items) => Some(items),
            _ => None,
        }
    }

    /// A bool, an integer or a float, as a float.
    pub fn as_number(&self) -> Option<f64> {
        match self.plain() {
            Value::Bool(truth) => Some(f64::from(*truth)),
            Value::Int(number) => Some(*number as f64),
            Value::Float(number) => Some(*number),
            _ => None,
        }
    }

    /// Equality as `==` has it between Python's built-in values, where `1 == 1.0 == True`.
    pub fn equals_loosely(&self, other: &Value) -> bool {
        match (self.plain(), other.plain()) {
            (Value::Int(a), Value::Int(b)) => a == b,
            (a, b) => a == b || a.as_number().is_some_and(|number| Some(number) == b.as_number()),
        }
    }

    /// Whether the value is bare JSON and cannot change, so that it may be handed out in a batch.
    pub fn is_scalar(&self) -> bool {
        matches!(
            self,
            Value::None | Value::Bool(_) | Value::Int(_) | Value::Float(_) | Value::Str(_)
        )
    }

    /// Roughly the memory that the value takes, in bytes.
    #[inline]
    pub fn size(&self) -> usize {
        let total = |items: &[Value]| items.iter().map(Value::size).sum::<usize>();
        size_of::<Value>()
            + match self {
                Value::BigInt(text) | Value::Str(text) => text.len(),
                Value::Bytes(bytes) => bytes.len(),
                Value::List(items) | Value::Tuple(items) | Value::Set(items) => total(items),
                Value::Dict(pairs) => {
                    pairs.iter().map(|(key, value)| key.size() + value.size()).sum()
                }
                Value::Other(other) => {
                    other.label.len() + total(&other.parts) + total(other.plain.as_slice())
                }
                _ => 0,
            }
    }
}

/// Strict equality: the same kind and the same contents. A NaN equals a NaN.
impl PartialEq for Value {
    #[inline]
    fn eq(&self, other: &Value) -> bool {
        use Value::*;
        match (self, other) {
            (None, None) => true,
            (Bool(a), Bool(b)) => a == b,
            (Int(a), Int(b)) => a == b,
            (Float(a), Float(b)) => a == b || (a.is_nan() && b.is_nan()),
            (BigInt(a), BigInt(b)) | (Str(a), Str(b)) => a == b,
            (Bytes(a), Bytes(b)) => a == b,
            (List(a), List(b)) | (Tuple(a), Tuple(b)) | (Set(a), Set(b)) => a == b,
            (Dict(a), Dict(b)) => a == b,
            (Other(a), Other(b)) => a == b,
            _ => false,
        }
    }
}
