//! The files that were handed in.

use crate::program::Outcome;
use faultmark_kit::Value;
use faultmark_kit::checks::Subject;
use faultmark_kit::protocol::{Cause, Failure};

pub const TASK: &str = "files";

pub struct File {
    pub path: String,
    /// In lower case, as is the extension.
    pub stem: String,
    pub extension: String,
    /// `None` for a picture, a PDF or the like.
    pub text: Option<String>,
}

impl File {
    pub fn new(path: &str, bytes: &[u8]) -> File {
        let name = path.rsplit('/').next().unwrap_or(path).to_lowercase();
        let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, ""));
        let text = encoding_rs::UTF_8.decode(bytes).0;
        let is_text = !text.contains('\0') && extension != "pdf";
        let text = is_text.then(|| text.into_owned());
        File { path: path.into(), stem: stem.into(), extension: extension.into(), text }
    }

    pub fn is_header(&self) -> bool {
        ["h", "hpp", "hh", "hxx", "h++"].contains(&&*self.extension)
    }

    pub fn is_code(&self) -> bool {
        self.is_header()
            || ["cpp", "cc", "cxx", "c++", "cp", "c", "tpp", "ipp", "inl"]
                .contains(&&*self.extension)
    }

    pub fn is_makefile(&self) -> bool {
        self.extension == "mk" || self.extension == "make" || self.stem.contains("makefile")
    }

    /// Whether its own name, or that of the folder that it is in, contains one of these.
    pub fn is_called(&self, words: &[&str]) -> bool {
        let folder = self.path.rsplit('/').nth(1).unwrap_or_default().to_lowercase();
        words.iter().any(|word| self.stem.contains(word) || folder.starts_with(word))
    }

    pub fn is_test(&self) -> bool {
        self.is_called(&["test", "catch"])
    }
}

pub fn files(subject: &mut Subject) -> Outcome<Vec<File>> {
    let answer = subject.call(Vec::new());
    let Ok(Value::Dict(entries)) = &answer else {
        return Err(subject.mismatch(Vec::new(), "list the files", answer));
    };
    let files = entries.iter().filter_map(|entry| match entry {
        (Value::Str(path), Value::Bytes(bytes)) => Some(File::new(path, bytes)),
        _ => None,
    });
    Ok(files.collect())
}

/// Fails for `reason`, unless there are `doubts`: files that may hold what was not found.
pub fn lacking(reason: &str, doubts: &[&File]) -> Box<Failure> {
    if doubts.is_empty() {
        return Box::new(Failure::new(Cause::Assertion, reason));
    }
    let paths: Vec<_> = doubts.iter().take(10).map(|file| file.path.as_str()).collect();
    let message = format!("{reason} These files need a person's eye: {}.", paths.join(", "));
    Box::new(Failure::new(Cause::Unclear, message))
}
