//! The classes and functions of a C++ project, as a parser sees them.

use crate::files::File;
use std::collections::BTreeMap;
use tree_sitter::{Node, Parser};

#[derive(Default)]
pub struct Outline<'a> {
    pub files: Vec<&'a File>,
    pub classes: Vec<Class<'a>>,
    /// By the class or namespace that each is in, or that qualifies its name. Else under "".
    pub functions: BTreeMap<&'a str, Vec<Function<'a>>>,
    /// The files that the parser could not wholly follow, as happens with macros.
    pub unparsed: Vec<&'a File>,
}

pub struct Class<'a> {
    pub name: &'a str,
    pub file: &'a File,
    pub bases: Vec<&'a str>,
    pub is_struct: bool,
}

/// A function with a body.
pub struct Function<'a> {
    pub name: &'a str,
    pub parameter_types: Vec<&'a str>,
    pub file: &'a File,
}

/// The node and all beneath it, without recursion, since a file may nest to any depth.
fn descendants<'tree>(
    root: Node<'tree>,
    enters: impl Fn(&Node) -> bool,
) -> impl Iterator<Item = Node<'tree>> {
    let mut pending = vec![root];
    std::iter::from_fn(move || {
        let node = pending.pop()?;
        if node == root || enters(&node) {
            let first = pending.len();
            pending.extend(node.named_children(&mut node.walk()));
            pending[first..].reverse();
        }
        Some(node)
    })
}

fn is_class(node: &Node) -> bool {
    matches!(node.kind(), "class_specifier" | "struct_specifier")
}

fn is_function(node: &Node) -> bool {
    node.kind() == "function_definition"
}

/// `Dice` for `Dice<Sides>`.
fn without_arguments(name: &str) -> &str {
    name.split('<').next().unwrap_or(name).trim()
}

fn type_names<'a>(node: Option<Node>, text: &'a str) -> Vec<&'a str> {
    let all = node.into_iter().flat_map(|node| descendants(node, |_| true));
    all.filter(|node| node.kind() == "type_identifier")
        .map(|node| &text[node.byte_range()])
        .collect()
}

impl<'a> Outline<'a> {
    pub fn of(files: impl Iterator<Item = &'a File>) -> Outline<'a> {
        let mut parser = Parser::new();
        parser
            .set_language(&tree_sitter_cpp::LANGUAGE.into())
            .expect("the grammar fits the parser");
        let mut outline = Outline::default();
        for file in files {
            outline.files.push(file);
            let text = file.text.as_deref().unwrap_or_default();
            let tree = parser.parse(text, None).expect("the parser has a language");
            if tree.root_node().has_error() || file.text.is_none() {
                outline.unparsed.push(file);
            }
            for node in descendants(tree.root_node(), |node| !is_class(node) && !is_function(node))
            {
                if is_class(&node) {
                    outline.add_class(node, file, text);
                } else if is_function(&node) {
                    outline.add_function(node, None, file, text);
                }
            }
        }
        outline
    }

    fn add_class(&mut self, node: Node, file: &'a File, text: &'a str) -> Option<()> {
        let body = node.child_by_field_name("body")?;
        let name = without_arguments(&text[node.child_by_field_name("name")?.byte_range()]);
        let bases = node.children(&mut node.walk()).find(|part| part.kind() == "base_class_clause");
        let is_struct = node.kind() == "struct_specifier";
        self.classes.push(Class { name, file, bases: type_names(bases, text), is_struct });
        for member in descendants(body, |node| !is_class(node) && !is_function(node)) {
            if is_function(&member) {
                self.add_function(member, Some(name), file, text);
            }
        }
        Some(())
    }

    fn add_function(
        &mut self,
        node: Node,
        class: Option<&'a str>,
        file: &'a File,
        text: &'a str,
    ) -> Option<()> {
        let declarator = descendants(node.child_by_field_name("declarator")?, |_| true)
            .find(|node| node.kind() == "function_declarator")?;
        let mut path =
            text[declarator.child_by_field_name("declarator")?.byte_range()].rsplit("::");
        let name = path.next()?.trim();
        let owner = path.next().map(without_arguments).or(class).unwrap_or_default();
        let parameter_types = type_names(declarator.child_by_field_name("parameters"), text);
        self.functions.entry(owner).or_default().push(Function { name, parameter_types, file });
        Some(())
    }
}
