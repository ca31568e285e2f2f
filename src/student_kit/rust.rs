//! A Rust course as a library that was compiled without its held-back faults.

use crate::assignment::Assignment;
use crate::engine::{Engine, Options};
use crate::files::Files;
use anyhow::{Context, Result};
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use std::collections::BTreeSet;
use std::ops::Range;

pub fn library(
    assignment: &Assignment,
    held_back: &BTreeSet<&str>,
    options: impl Fn() -> Options,
) -> Result<Files> {
    let mut reduced = assignment.clone();
    for (path, bytes) in reduced
        .files
        .iter_mut()
        .filter(|(path, _)| path.ends_with(".rs") && !path.starts_with("fixtures/"))
    {
        let mut text = String::from_utf8_lossy(bytes).into_owned();
        let tokens: TokenStream =
            text.parse().ok().with_context(|| format!("cannot read {path} as Rust"))?;
        for span in declarations(tokens, held_back).into_iter().rev() {
            text.replace_range(span, "");
        }
        *bytes = text.into_bytes().into();
    }
    let engine = Engine::new(reduced, options())
        .context("the course does not compile without its held-back faults")?;
    Ok(Files::from([(assignment.packed_library(), engine.course_library()?.into())]))
}

/// Where `fault "id", "hint" { ... }` or `.fault("id", ...)` declares one of these faults, in order.
fn declarations(tokens: TokenStream, ids: &BTreeSet<&str>) -> Vec<Range<usize>> {
    use TokenTree::{Group, Ident, Literal, Punct};
    let is_wanted = |token: &TokenTree| ids.contains(token.to_string().trim_matches('"'));
    let tokens: Vec<_> = tokens.into_iter().collect();
    let (mut found, mut rest) = (Vec::new(), &tokens[..]);
    while let Some(first) = rest.first() {
        let is_body = |token: &TokenTree| matches!(token, Group(group) if group.delimiter() == Delimiter::Brace);
        let last = match rest {
            [Ident(word), id @ Literal(_), ..] if word == "fault" && is_wanted(id) => {
                rest.iter().position(is_body)
            }
            [Punct(dot), Ident(word), Group(arguments), ..]
                if dot.as_char() == '.' && word == "fault" =>
            {
                arguments.stream().into_iter().next().filter(is_wanted).map(|_| 2)
            }
            _ => None,
        };
        match (last, first) {
            (Some(last), _) => {
                found.push(first.span().byte_range().start..rest[last].span().byte_range().end)
            }
            (None, Group(group)) => found.extend(declarations(group.stream(), ids)),
            _ => {}
        }
        rest = &rest[last.unwrap_or(0) + 1..];
    }
    found
}
