//! The modules and functions of a source file.
//!
//! This reads tokens and never recurses, so that no nesting in a student's file can overflow the
//! grader's stack. Parsing is left to the confined compiler.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use std::collections::BTreeSet;
use std::ops::Range;

const DEEPEST_MODULE: usize = 32;

#[derive(Default)]
pub struct Outline {
    pub modules: Vec<Declaration>,
    pub functions: Vec<Function>,
}

/// A `mod name;`
pub struct Declaration {
    /// The inline modules around it, each followed by `/`.
    pub within: String,
    pub name: String,
    /// What its `#[path]` says.
    pub path: Option<String>,
}

pub struct Function {
    pub within: String,
    pub name: String,
    pub is_test: bool,
    /// From after its attributes to its end.
    pub bytes: Range<usize>,
    /// The identifiers in its body.
    pub words: BTreeSet<String>,
}

impl Outline {
    /// Empty if the text is not made of Rust's tokens.
    pub fn of(text: &str) -> Outline {
        let mut outline = Outline::default();
        let mut modules = vec![(String::new(), text.parse().unwrap_or_default())];
        while let Some((within, tokens)) = modules.pop() {
            let (mut attributes, mut item) = (Vec::new(), Vec::new());
            for token in TokenStream::into_iter(tokens) {
                let is_attribute =
                    matches!(item.first(), Some(TokenTree::Punct(mark)) if mark.as_char() == '#');
                match &token {
                    TokenTree::Group(group) if is_attribute => {
                        attributes.push(group.stream().into_iter().take(3).collect());
                        item.clear();
                    }
                    TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
                        if let Some(name) = name_after("mod", &item) {
                            let is_shallow = within.matches('/').count() < DEEPEST_MODULE;
                            modules.extend(
                                is_shallow.then(|| (format!("{within}{name}/"), group.stream())),
                            );
                        } else if let Some(name) = name_after("fn", &item) {
                            outline.functions.push(Function {
                                within: within.clone(),
                                name,
                                is_test: attribute("test", &attributes).is_some(),
                                bytes: item[0].span().byte_range().start
                                    ..group.span().byte_range().end,
                                words: words(group.stream()),
                            });
                        }
                        (attributes, item) = Default::default();
                    }
                    TokenTree::Punct(mark) if mark.as_char() == ';' => {
                        let path = match attribute("path", &attributes) {
                            Some([_, TokenTree::Literal(path)]) => {
                                Some(path.to_string().replace('"', ""))
                            }
                            _ => None,
                        };
                        let declared = |name| Declaration { within: within.clone(), name, path };
                        outline.modules.extend(name_after("mod", &item).map(declared));
                        (attributes, item) = Default::default();
                    }
                    _ => item.push(token),
                }
            }
        }
        proc_macro2::extra::invalidate_current_thread_spans();
        outline
    }
}

/// What follows the name in the attribute of this name.
fn attribute<'a>(name: &str, attributes: &'a [Vec<TokenTree>]) -> Option<&'a [TokenTree]> {
    attributes.iter().find_map(|tokens| match &tokens[..] {
        [TokenTree::Ident(first), rest @ ..] if first == name => Some(rest),
        _ => None,
    })
}

fn name_after(keyword: &str, item: &[TokenTree]) -> Option<String> {
    item.windows(2).find_map(|pair| match pair {
        [TokenTree::Ident(word), TokenTree::Ident(name)] if word == keyword => {
            Some(name.to_string().trim_start_matches("r#").into())
        }
        _ => None,
    })
}

fn words(body: TokenStream) -> BTreeSet<String> {
    let (mut words, mut unread) = (BTreeSet::new(), vec![body]);
    while let Some(tokens) = unread.pop() {
        for token in tokens {
            match token {
                TokenTree::Group(group) => unread.push(group.stream()),
                TokenTree::Ident(word) => drop(words.insert(word.to_string())),
                _ => {}
            }
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_items_past_comments_and_attributes() {
        let text = "//! é\n#![allow(x)] mod a; /// fn no() {}\n#[inline] pub(crate) fn f() -> [u8; 2] { g() }\n\
                    impl T { fn method() {} } mod m { #[path = \"p.rs\"] mod b; #[test] fn t() {} }";
        let Outline { modules, functions } = Outline::of(text);
        let modules: Vec<_> =
            modules.iter().map(|it| (&*it.within, &*it.name, it.path.as_deref())).collect();
        assert_eq!(modules, [("", "a", None), ("m/", "b", Some("p.rs"))]);
        let functions: Vec<_> =
            functions.iter().map(|it| (&text[it.bytes.clone()], it.is_test)).collect();
        assert_eq!(
            functions,
            [("pub(crate) fn f() -> [u8; 2] { g() }", false), ("fn t() {}", true)]
        );
    }

    #[test]
    fn deep_nesting_needs_no_stack() {
        let text = format!("fn f() {{ {}x{} }}", "(".repeat(100_000), ")".repeat(100_000));
        assert!(Outline::of(&text).functions[0].words.contains("x"));
    }
}
