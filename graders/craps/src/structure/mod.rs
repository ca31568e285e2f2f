//! The checks of how the code is laid out.

mod outline;

use crate::files::{File, files, lacking};
use faultmark_kit::checks::{Checked, Subject};
use outline::{Class, Function, Outline};
use std::collections::{BTreeMap, BTreeSet};

const CLASSES_WANTED: usize = 3;
const PRINT_NAMES: &[&str] = &[
    "print",
    "dump",
    "display",
    "show",
    "debug",
    "tostring",
    "to_string",
    "describe",
    "operator<<",
];

/// What is wrong with a project, if anything.
type Rule = fn(&Outline) -> Option<String>;

pub fn three_classes(subject: &mut Subject) -> Checked {
    apply(&files(subject)?, too_few_classes)
}

pub fn files_per_class(subject: &mut Subject) -> Checked {
    apply(&files(subject)?, classes_without_files)
}

pub fn print_functions(subject: &mut Subject) -> Checked {
    apply(&files(subject)?, classes_without_print)
}

pub fn main_file(subject: &mut Subject) -> Checked {
    apply(&files(subject)?, main_not_alone)
}

fn apply(files: &[File], rule: Rule) -> Checked {
    let code = files.iter().filter(|file| file.is_code());
    let only_tests = code.clone().all(File::is_test);
    let outline = Outline::of(code.filter(|file| only_tests || !file.is_test()));
    rule(&outline).map_or(Ok(()), |reason| Err(lacking(&reason, &outline.unparsed)))
}

fn members<'a>(outline: &'a Outline, class: &'a Class) -> impl Iterator<Item = &'a Function<'a>> {
    outline.functions.get(class.name).into_iter().flatten()
}

/// A struct without functions is a record, and not one of the classes.
fn classes<'a>(outline: &'a Outline) -> impl Iterator<Item = &'a Class<'a>> {
    outline
        .classes
        .iter()
        .filter(|class| !class.is_struct || members(outline, class).next().is_some())
}

fn names<'a>(classes: impl Iterator<Item = &'a Class<'a>>) -> BTreeSet<&'a str> {
    classes.map(|class| class.name).collect()
}

fn listed(names: &BTreeSet<&str>) -> String {
    if names.is_empty() { "none".into() } else { Vec::from_iter(names.clone()).join(", ") }
}

fn too_few_classes(outline: &Outline) -> Option<String> {
    let found = names(classes(outline));
    (found.len() < CLASSES_WANTED)
        .then(|| format!("The program needs three or more classes. Found: {}.", listed(&found)))
}

/// Helper classes beyond the three are free to do without, and a missing class costs marks once.
fn short_of(outline: &Outline, what: &str, has: impl Fn(&Class) -> bool) -> Option<String> {
    let (all, having) =
        (names(classes(outline)), names(classes(outline).filter(|class| has(class))));
    (having.len() < all.len().clamp(1, CLASSES_WANTED)).then(|| match all.is_empty() {
        true => format!("Each class needs {what}, and there is no class."),
        false => format!("Each class needs {what}. Without: {}.", listed(&(&all - &having))),
    })
}

/// Of the classes that share a file, the one that it is named for owns it, or else the first.
fn owners<'a>(uses: impl Iterator<Item = (&'a File, &'a str)>) -> BTreeSet<&'a str> {
    let mut owners = BTreeMap::new();
    for (file, class) in uses {
        if class.to_lowercase() == file.stem || !owners.contains_key(&file.path) {
            owners.insert(&file.path, class);
        }
    }
    owners.into_values().collect()
}

fn classes_without_files(outline: &Outline) -> Option<String> {
    let with_source = owners(classes(outline).flat_map(|class| {
        let sources = members(outline, class).filter(|member| !member.file.is_header());
        // Where all its functions are inline, a class's implementation file has none of them.
        let pair =
            outline.files.iter().filter(|file| !file.is_header() && file.stem == class.file.stem);
        let pair = pair.copied().filter(|_| class.name.to_lowercase() == class.file.stem);
        sources.map(|member| member.file).chain(pair).map(|file| (file, class.name))
    }));
    let implemented = classes(outline).filter(|class| with_source.contains(class.name));
    let in_headers = implemented.filter(|class| class.file.is_header());
    let with_both = owners(in_headers.map(|class| (class.file, class.name)));
    let what = "a header and an implementation file of its own";
    short_of(outline, what, |class| with_both.contains(class.name))
}

fn classes_without_print(outline: &Outline) -> Option<String> {
    let known = names(outline.classes.iter());
    let mut printed = BTreeSet::new();
    for (&owner, functions) in &outline.functions {
        for function in functions {
            let name = function.name.to_lowercase().replace(' ', "");
            if PRINT_NAMES.iter().any(|word| name.contains(word)) {
                printed.insert(owner);
                printed.extend(function.parameter_types.iter().filter(|_| !known.contains(owner)));
            }
        }
    }
    short_of(outline, "a print function", |class| {
        printed.contains(class.name) || class.bases.iter().any(|base| printed.contains(base))
    })
}

fn main_not_alone(outline: &Outline) -> Option<String> {
    let company = |file: &File| {
        names(classes(outline).filter(|class| {
            class.file.path == file.path
                || members(outline, class).any(|member| member.file.path == file.path)
        }))
    };
    let free_functions = outline.functions.get("").into_iter().flatten();
    let mains = free_functions.filter(|function| function.name == "main").map(|main| main.file);
    let Some(file) = mains.min_by_key(|file| company(file).len()) else {
        return Some("No main function was found.".into());
    };
    if classes(outline).next().is_none() {
        return Some("main needs a file of its own, with the game in classes elsewhere.".into());
    }
    let company = company(file);
    (!company.is_empty()).then(|| {
        format!("main needs a file of its own. {} also has: {}.", file.path, listed(&company))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use faultmark_kit::protocol::Cause;

    const PROJECT: [(&str, &str); 7] = [
        (
            "Dice.h",
            "#ifndef D\n#define D\nnamespace c { struct Roll { int a; }; class Dice { int f(); }; }\n#endif\n",
        ),
        (
            "Dice.cc",
            "int c::Dice::f() { return 1; }\nostream& operator << (ostream& o, const c::Dice& d) { return o; }",
        ),
        (
            "game.hpp",
            "class Dice;\nclass Oops {};\nstruct Game final { Game(); void Print() const {} };",
        ),
        ("game.cpp", "Game::Game() : x(1) {}"),
        (
            "inc/sim.hpp",
            "template <class G> class Sim : public Base { ostream& print(ostream&); };",
        ),
        (
            "src/sim.cpp",
            "template <class G> std::ostream& Sim<G>::print(std::ostream& o) { return o; }",
        ),
        (
            "main.cpp",
            "struct Options { int n; };\nvoid banner() {}\nint main() { /* class Fake {}; */ }",
        ),
    ];

    /// How the four rules end once these files are replaced or added.
    fn causes(changes: &[(&str, &str)]) -> [Option<Cause>; 4] {
        let files: BTreeMap<_, _> = PROJECT.iter().chain(changes).copied().collect();
        let files: Vec<_> =
            files.iter().map(|(path, text)| File::new(path, text.as_bytes())).collect();
        [too_few_classes, classes_without_files, classes_without_print, main_not_alone]
            .map(|rule| apply(&files, rule).err().map(|failure| failure.cause))
    }

    const FAILS: Option<Cause> = Some(Cause::Assertion);

    #[test]
    fn namespaces_templates_structs_and_helper_classes_are_understood() {
        assert_eq!(causes(&[]), [None; 4]);
    }

    #[test]
    fn comments_strings_and_tests_hold_no_classes() {
        let gone = [
            ("game.hpp", "// class Game {};\nconst char* s = \"class Game { };\";"),
            ("game.cpp", ""),
            ("tests/more.cpp", "class Fixture {};"),
        ];
        assert_eq!(causes(&gone), [FAILS, None, None, None]);
    }

    #[test]
    fn a_print_function_needs_a_body() {
        assert_eq!(
            causes(&[("game.hpp", "class Game { void print(); };")]),
            [None, None, FAILS, None]
        );
    }

    #[test]
    fn a_class_may_leave_its_implementation_file_empty() {
        assert_eq!(causes(&[("game.cpp", "#include \"game.hpp\"\n")]), [None; 4]);
    }

    #[test]
    fn classes_do_not_share_an_implementation_file() {
        let shared = [
            ("game.cpp", "Game::Game() {}\nvoid Sim::print() {}"),
            ("src/sim.cpp", ""),
            ("inc/sim.hpp", ""),
            ("inc/run.hpp", "class Sim {};"),
        ];
        assert_eq!(causes(&shared), [None, FAILS, None, None]);
    }

    #[test]
    fn code_that_the_parser_cannot_follow_goes_to_a_person() {
        let hidden = [("game.hpp", "BEGIN_CLASS(Game) public: int x; }} END")];
        assert_eq!(causes(&hidden)[0], Some(Cause::Unclear));
    }
}
