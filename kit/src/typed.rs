//! Functions with plain typed signatures, on either side of a call.

use crate::{Answer, FromValue, Raised, Value, protocol::SHOWN, shorten};
use std::any::type_name;
use std::error::Error;

/// The class of the exception that a panic is.
pub const PANIC: &str = "Panic";

/// Answers an [`Invocation`](crate::callee::Invocation) with a function of these parameters.
#[doc(hidden)]
#[macro_export]
macro_rules! invoke {
    ($call:ident, $function:expr $(, $slot:ident: $type:ty)*) => {{
        use $crate::typed::{Outcome, Slot, lend};
        $(let mut $slot = Default::default();)*
        let _args = &mut $call.args.iter();
        let answer = Outcome::into_answer($function($(lend::<$type, _>(_args, &mut $slot)?),*));
        let _changes: [Option<$crate::Value>; _] = [$(Slot::changed($slot)),*];
        for (arg, change) in $call.args.iter_mut().zip(_changes) {
            if let Some(changed) = change {
                *arg = changed;
            }
        }
        answer
    }};
}

/// The next argument, as the type of a parameter.
pub fn lend<'a, P: Parameter<'a, Kind>, Kind>(
    args: &mut impl Iterator<Item = &'a Value>,
    slot: &'a mut P::Slot,
) -> Result<P, Raised> {
    let value = args.next().ok_or_else(|| Raised::new("TypeError", "too few arguments"))?;
    P::lend(value, slot).ok_or_else(|| Raised::new("TypeError", misfit::<P>(value)))
}

/// Says that a value is not of the type that a signature has for it.
pub fn misfit<T: ?Sized>(value: &Value) -> String {
    let words = type_name::<T>().split_inclusive(['<', '[', '(', '&', ' ']);
    let name: String = words.filter_map(|path| path.rsplit("::").next()).collect();
    format!("{} does not fit the type `{name}` in the signature", shorten(value, SHOWN))
}

/// The type of a parameter. `Kind` only keeps the implementations apart.
pub trait Parameter<'a, Kind>: Sized {
    /// Owns what the parameter borrows.
    type Slot: Slot;

    fn lend(value: &'a Value, slot: &'a mut Self::Slot) -> Option<Self>;
}

pub trait Slot: Default {
    /// The argument afterwards, if the function was free to change it.
    fn changed(self) -> Option<Value> {
        None
    }
}

pub struct Changeable<T>(Option<T>);

impl<T> Default for Changeable<T> {
    fn default() -> Self {
        Changeable(None)
    }
}

impl Slot for () {}

impl<T> Slot for Option<T> {}

impl<T: Into<Value>> Slot for Changeable<T> {
    fn changed(self) -> Option<Value> {
        self.0.map(Into::into)
    }
}

pub enum Owned {}
pub enum Borrowed {}

impl<'a, T: FromValue<'a>> Parameter<'a, Owned> for T {
    type Slot = ();

    fn lend(value: &'a Value, (): &mut ()) -> Option<T> {
        T::from_value(value)
    }
}

macro_rules! borrowed {
    ($($parameter:ty, $slot:ty, [$($bound:tt)*] $(, $field:tt)?;)+) => {$(
        impl<'a, T: for<'v> FromValue<'v> $($bound)*> Parameter<'a, Borrowed> for $parameter {
            type Slot = $slot;

            fn lend(value: &'a Value, slot: &'a mut $slot) -> Option<Self> {
                Some(slot$(.$field)?.insert(FromValue::from_value(value)?))
            }
        }
    )+};
}

borrowed! {
    &'a T, Option<T>, [];
    &'a [T], Option<Vec<T>>, [];
    &'a mut T, Changeable<T>, [+ Into<Value>], 0;
    &'a mut [T], Changeable<Vec<T>>, [+ Into<Value>], 0;
}

impl<'a, 'v: 'a> Parameter<'v, Borrowed> for &'a [&'a str] {
    type Slot = ();

    /// A slot cannot hold text that is borrowed from its own lender, so the short list is leaked.
    fn lend(value: &'v Value, (): &mut ()) -> Option<Self> {
        Some(Vec::from_value(value)?.leak())
    }
}

/// What is behind a `&mut` parameter, which takes on the changes that the callee made.
pub trait Update {
    /// `None` if the value does not fit.
    fn update(&mut self, value: &Value) -> Option<()>;
}

impl<T: for<'a> FromValue<'a>> Update for T {
    fn update(&mut self, value: &Value) -> Option<()> {
        T::from_value(value).map(|changed| *self = changed)
    }
}

impl<T: for<'a> FromValue<'a>> Update for [T] {
    fn update(&mut self, value: &Value) -> Option<()> {
        let mut items = Vec::from_value(value).filter(|items| items.len() == self.len())?;
        self.swap_with_slice(&mut items);
        Some(())
    }
}

/// What a function returns. An `Err` is an exception.
pub trait Outcome {
    fn into_answer(self) -> Answer;
}

impl<T: Into<Value>> Outcome for T {
    fn into_answer(self) -> Answer {
        Ok(self.into())
    }
}

impl<T: Into<Value>, E: Exception> Outcome for Result<T, E> {
    fn into_answer(self) -> Answer {
        self.map(Into::into).map_err(E::into_raised)
    }
}

/// The reverse of [`Outcome`].
pub trait FromAnswer<'a>: Sized {
    /// `None` for a value that does not fit, and for an exception that has to be a panic.
    fn from_answer(answer: &'a Answer) -> Option<Self>;
}

impl<'a, T: FromValue<'a>> FromAnswer<'a> for T {
    fn from_answer(answer: &'a Answer) -> Option<T> {
        T::from_value(answer.as_ref().ok()?)
    }
}

impl<'a, T: FromValue<'a>, E: Exception> FromAnswer<'a> for Result<T, E> {
    fn from_answer(answer: &'a Answer) -> Option<Self> {
        match answer {
            Ok(value) => T::from_value(value).map(Ok),
            Err(raised) if raised.class == PANIC => None,
            Err(raised) => E::from_raised(raised).map(Err),
        }
    }
}

/// The error type of a function that returns a `Result`.
pub trait Exception: Sized {
    fn into_raised(self) -> Raised;
    /// `None` for an exception that this type cannot stand for.
    fn from_raised(raised: &Raised) -> Option<Self>;
}

macro_rules! exceptions {
    ($($error:ty => $from_message:expr),+) => {$(
        impl Exception for $error {
            fn into_raised(self) -> Raised {
                Raised::new("Err", self)
            }

            fn from_raised(raised: &Raised) -> Option<Self> {
                Some($from_message(raised.message.clone()))
            }
        }
    )+};
}

exceptions! {
    String => String::from,
    &'static str => |message: String| &*message.leak(),
    Box<dyn Error> => Box::from,
    std::io::Error => std::io::Error::other
}
