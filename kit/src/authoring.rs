//! A short way for staff to write a catalogue and its checks over plain typed functions.

/// A task of a catalogue: its signature and reference, then its alternatives and faults.
///
/// The function's name is the task's id. Within a body that name is the correct variant.
///
/// ```
/// fn largest(numbers: &[i64]) -> Option<i64> {
///     numbers.iter().copied().max()
/// }
///
/// let task = faultmark_kit::task! {
///     fn largest(numbers: &[i64]) -> Option<i64> = largest;
///
///     fault "skips-first", "Put the largest number first." {
///         largest(numbers.get(1..).unwrap_or(numbers))
///     }
/// };
/// assert_eq!(task.describe().faults[0].id, "skips-first");
/// ```
#[macro_export]
macro_rules! task {
    (fn $name:ident $parameters:tt = $($rest:tt)*) => {
        $crate::task!(fn $name $parameters -> () = $($rest)*)
    };
    (
        fn $name:ident $parameters:tt -> $returned:ty = $reference:expr;
        $($kind:ident $id:literal, $text:literal $body:block)*
    ) => {
        Box::new($crate::task!(@new $name $parameters $returned, $reference)$(
            .$kind($id, $text, |rules| {
                #[allow(unused_variables, reason = "a variant need not call the correct one")]
                let $name = rules.clone();
                *rules = $crate::task!(@variant $parameters $returned, $body);
            })
        )*) as Box<dyn $crate::catalogue::AnyTask>
    };
    (@new $name:ident ($($parameter:ident: $type:ty),* $(,)?) $returned:ty, $reference:expr) => {
        $crate::catalogue::Task::<::std::rc::Rc<dyn Fn($($type),*) -> $returned>>::new(
            stringify!($name),
            <[&str]>::len(&[$(stringify!($parameter)),*]),
            ::std::rc::Rc::new($reference),
            |function, call| $crate::invoke!(call, function $(, $parameter: $type)*),
        )
    };
    (@variant ($($parameter:ident: $type:ty),* $(,)?) $returned:ty, $body:block) => {
        ::std::rc::Rc::new(move |$(#[allow(unused_variables)] $parameter: $type),*| -> $returned {
            $body
        })
    };
}

/// A case for [`Subject::expect`](crate::checks::Subject::expect): these arguments, with what
/// this function returns for them.
///
/// ```
/// # use faultmark_kit::{case, values};
/// assert_eq!(case!(str::repeat("ab", 2)), (values!["ab", 2], "abab".into()));
/// ```
#[macro_export]
macro_rules! case {
    ($($function:ident)::+ ($($argument:expr),* $(,)?)) => {
        $crate::case!(@bind [$($function)::+] [] $($argument,)*)
    };
    (@bind $function:tt [$($bound:ident)*] $next:expr, $($rest:expr,)*) => {
        match $next {
            argument => $crate::case!(@bind $function [$($bound)* argument] $($rest,)*),
        }
    };
    (@bind [$function:path] [$($bound:ident)*]) => {
        ($crate::values![$(&$bound),*], $crate::Value::from($function($($bound),*)))
    };
}
