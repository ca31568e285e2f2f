//! Plain Rust types to values and back.

use crate::Value;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::hash::Hash;
use std::path::{Path, PathBuf};

/// A type that a task's function may take or return. It also needs `From<T> for Value`.
pub trait FromValue<'a>: Sized {
    /// `None` if the value is of another kind, or out of range.
    fn from_value(value: &'a Value) -> Option<Self>;
}

/// A `Vec<Value>` from items of any mix of kinds: `values![4, 2.5, "six"]`.
#[macro_export]
macro_rules! values {
    ($($item:expr),* $(,)?) => {
        <::std::vec::Vec<$crate::Value>>::from([$($crate::Value::from($item)),*])
    };
}

macro_rules! value_from {
    ($($($source:ty),+ => |$name:pat_param| $value:expr;)+) => {$($(
        impl From<$source> for Value {
            fn from($name: $source) -> Value {
                $value
            }
        }
    )+)+};
}

value_from! {
    () => |()| Value::None;
    bool => |truth| Value::Bool(truth);
    i64 => |number| Value::Int(number);
    i8, i16, i32, u8, u16, u32 => |number| Value::Int(number.into());
    i128 => |number| integer(number);
    isize, usize, u64 => |number| integer(number as i128);
    f64 => |number| Value::Float(number);
    f32 => |number| Value::Float(number.into());
    String => |text| Value::Str(text);
    &str, char => |text| Value::Str(text.into());
    &Path, PathBuf => |path| Value::Str(path.to_string_lossy().into());
}

fn integer(number: i128) -> Value {
    let sign = if number < 0 { "-" } else { "" };
    let big = |_| Value::BigInt(format!("{sign}{:x}", number.unsigned_abs()));
    number.try_into().map_or_else(big, Value::Int)
}

macro_rules! from_value {
    ($($($target:ty),+ => |$value:ident| $conversion:expr;)+) => {$($(
        impl<'a> FromValue<'a> for $target {
            fn from_value($value: &'a Value) -> Option<Self> {
                $conversion
            }
        }
    )+)+};
}

from_value! {
    Value => |value| Some(value.clone());
    () => |value| matches!(value, Value::None).then_some(());
    bool => |value| value.plain().as_bool();
    i8, i16, i32, i64, isize, u8, u16, u32, u64, usize => |value| {
        i128::from_value(value)?.try_into().ok()
    };
    i128 => |value| match value.plain() {
        Value::BigInt(digits) => i128::from_str_radix(digits, 16).ok(),
        plain => plain.as_int().map(i128::from),
    };
    f32 => |value| f64::from_value(value).map(|number| number as f32);
    f64 => |value| value.as_number().filter(|_| value.as_bool().is_none());
    &'a str => |value| value.plain().as_str();
    &'a Path => |value| value.plain().as_str().map(Path::new);
    String, char, PathBuf => |value| value.plain().as_str()?.parse().ok();
}

impl<T: Into<Value> + Clone> From<&T> for Value {
    fn from(source: &T) -> Value {
        source.clone().into()
    }
}

impl<T: Into<Value> + Clone> From<&[T]> for Value {
    fn from(items: &[T]) -> Value {
        items.to_vec().into()
    }
}

impl<T: Into<Value>, const N: usize> From<[T; N]> for Value {
    fn from(items: [T; N]) -> Value {
        Vec::from(items).into()
    }
}

impl<'a, T: FromValue<'a>, const N: usize> FromValue<'a> for [T; N] {
    fn from_value(value: &'a Value) -> Option<Self> {
        Vec::from_value(value)?.try_into().ok()
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(source: Option<T>) -> Value {
        source.map_or(Value::None, Into::into)
    }
}

impl<'a, T: FromValue<'a>> FromValue<'a> for Option<T> {
    fn from_value(value: &'a Value) -> Option<Self> {
        if matches!(value, Value::None) { Some(None) } else { T::from_value(value).map(Some) }
    }
}

/// Sets and maps go in a fixed order, so that equal ones are equal values.
fn in_order<T>(mut items: Vec<T>, key: fn(&T) -> &Value) -> Vec<T> {
    items.sort_by_cached_key(|item| (key(item).as_int(), key(item).to_string()));
    items
}

macro_rules! collections {
    ($($collection:ident<T $(: $bound:ident $(+ $more:ident)?)?> => $kind:ident, $order:expr;)+) => {$(
        impl<T: Into<Value>> From<$collection<T>> for Value {
            fn from(items: $collection<T>) -> Value {
                Value::$kind($order(items.into_iter().map(Into::into).collect()))
            }
        }

        impl<'a, T: FromValue<'a> $(+ $bound $(+ $more)?)?> FromValue<'a> for $collection<T> {
            fn from_value(value: &'a Value) -> Option<Self> {
                let Value::$kind(items) = value.plain() else { return None };
                items.iter().map(T::from_value).collect()
            }
        }
    )+};
}

collections! {
    Vec<T> => List, std::convert::identity;
    VecDeque<T> => List, std::convert::identity;
    BTreeSet<T: Ord> => Set, |items| in_order(items, |item: &Value| item);
    HashSet<T: Eq + Hash> => Set, |items| in_order(items, |item: &Value| item);
}

macro_rules! maps {
    ($($map:ident<K: $bound:ident $(+ $more:ident)?>),+) => {$(
        impl<K: Into<Value>, V: Into<Value>> From<$map<K, V>> for Value {
            fn from(map: $map<K, V>) -> Value {
                let pairs = map.into_iter().map(|(key, value)| (key.into(), value.into()));
                Value::Dict(in_order(pairs.collect(), |(key, _)| key))
            }
        }

        impl<'a, K: FromValue<'a> + $bound $(+ $more)?, V: FromValue<'a>> FromValue<'a> for $map<K, V> {
            fn from_value(value: &'a Value) -> Option<Self> {
                let Value::Dict(pairs) = value.plain() else { return None };
                let pair = |(key, value): &'a (_, _)| K::from_value(key).zip(V::from_value(value));
                pairs.iter().map(pair).collect()
            }
        }
    )+};
}

maps!(BTreeMap<K: Ord>, HashMap<K: Eq + Hash>);

macro_rules! tuples {
    () => {};
    ($first:ident: $First:ident $(, $item:ident: $Item:ident)*) => {
        impl<$First: Into<Value>, $($Item: Into<Value>),*> From<($First, $($Item),*)> for Value {
            fn from(($first, $($item),*): ($First, $($Item),*)) -> Value {
                Value::Tuple(vec![$first.into(), $($item.into()),*])
            }
        }

        impl<'a, $First: FromValue<'a>, $($Item: FromValue<'a>),*> FromValue<'a> for ($First, $($Item),*) {
            fn from_value(value: &'a Value) -> Option<Self> {
                let Value::Tuple(items) = value.plain() else { return None };
                let [$first, $($item),*] = &items[..] else { return None };
                Some(($First::from_value($first)?, $($Item::from_value($item)?),*))
            }
        }

        tuples!($($item: $Item),*);
    };
}

tuples!(a: A, b: B, c: C, d: D, e: E, f: F, g: G, h: H);

macro_rules! compares_with {
    ($($plain:ty),+) => {$(
        /// Strict, as between values: `Value::Float(3.0) != 3`.
        impl PartialEq<$plain> for Value {
            fn eq(&self, plain: &$plain) -> bool {
                Value::from(*plain).eq(self)
            }
        }
    )+};
}

compares_with!(bool, i32, i64, u8, u32, usize, f64, &str);

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn plain_types_come_back_unchanged(
            plain: (i128, u64, char, Vec<Option<String>>, HashMap<i8, [bool; 2]>, BTreeSet<i64>)
        ) {
            prop_assert_eq!(FromValue::from_value(&Value::from(&plain)), Some(plain));
        }
    }

    #[test]
    fn another_kind_does_not_fit() {
        assert_eq!(i64::from_value(&3.0.into()), None);
        assert_eq!(i64::from_value(&true.into()), None);
        assert_eq!(usize::from_value(&(-1).into()), None);
        assert_eq!(Vec::<i64>::from_value(&(1, 2).into()), None);
        assert_eq!(f64::from_value(&(-1).into()), Some(-1.0));
        assert!(Value::Int(3) == 3 && Value::Float(3.0) != 3);
    }
}
