//! Values as people read them, in Python's notation.

use crate::Value;
use std::fmt::{self, Debug, Display, Formatter, Write};

/// Values separated by commas, as in a call or a list.
pub struct Arguments<'a>(pub &'a [Value]);

impl Display for Arguments<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        for (position, value) in self.0.iter().enumerate() {
            write!(out, "{}{value}", if position == 0 { "" } else { ", " })?;
        }
        Ok(())
    }
}

impl Display for Value {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Value::None => out.write_str("None"),
            Value::Bool(truth) => out.write_str(if *truth { "True" } else { "False" }),
            Value::Int(number) => write!(out, "{number}"),
            Value::BigInt(digits) => match digits.strip_prefix('-') {
                Some(magnitude) => write!(out, "-0x{magnitude}"),
                None => write!(out, "0x{digits}"),
            },
            Value::Float(number) if number.is_nan() => out.write_str("nan"),
            Value::Float(number) => write!(out, "{number:?}"),
            Value::Str(text) => quote(text, out),
            Value::Bytes(bytes) => write!(out, "b'{}'", bytes.escape_ascii()),
            Value::List(items) => write!(out, "[{}]", Arguments(items)),
            Value::Tuple(items) if items.len() == 1 => write!(out, "({},)", items[0]),
            Value::Tuple(items) => write!(out, "({})", Arguments(items)),
            Value::Set(items) if items.is_empty() => out.write_str("set()"),
            Value::Set(items) => write!(out, "{{{}}}", Arguments(items)),
            Value::Dict(pairs) => {
                let pairs: Vec<_> =
                    pairs.iter().map(|(key, value)| format!("{key}: {value}")).collect();
                write!(out, "{{{}}}", pairs.join(", "))
            }
            Value::Other(other) if other.label.is_empty() => write!(out, "<{}>", other.kind),
            Value::Other(other) => out.write_str(&other.label),
        }
    }
}

impl Debug for Value {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        Display::fmt(self, out)
    }
}

fn quote(text: &str, out: &mut Formatter) -> fmt::Result {
    out.write_char('\'')?;
    for letter in text.chars() {
        match letter {
            '"' => out.write_char(letter)?,
            _ => write!(out, "{}", letter.escape_debug())?,
        }
    }
    out.write_char('\'')
}

/// The text, or its start and its end if it has more than `most` characters.
pub fn shorten(text: impl Display, most: usize) -> String {
    let text = text.to_string();
    let length = text.chars().count();
    if length <= most {
        return text;
    }
    let start: String = text.chars().take(most * 2 / 3).collect();
    let end: String = text.chars().skip(length - most / 3).collect();
    format!("{start} ... {end}")
}
