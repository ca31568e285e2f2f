//! The libraries that code is compiled against, which Cargo builds once into the user's cache.

use super::package::{KIT, Package, vendored};
use super::toolchain::{Toolchain, output};
use crate::files::{self, Files};
use anyhow::{Context, Result};
use serde_json::Value as Json;
use std::collections::BTreeMap;
use std::fs::{self, DirBuilder, File};
use std::io::{self, IsTerminal};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

/// Pins every library to the version that Faultmark itself was built with.
const LOCK: &[u8] = include_bytes!("../../../Cargo.lock");
const INDEX: &str = "crates.json";
/// Makes `rand` ask the runtime for its entropy.
const SEEDED: &str = "--cfg\x1fgetrandom_backend=\"custom\"";

pub struct Dependencies {
    /// Differs whenever the compiler, the kit or the list of libraries does.
    pub key: String,
    pub folder: PathBuf,
    /// The files in the folder, by the names that code may use.
    pub crates: BTreeMap<String, String>,
}

/// Closed to other users, since compiled courses are kept there too.
pub fn cache() -> Result<PathBuf> {
    const ADVICE: &str = "set XDG_CACHE_HOME to a folder that you can write to";
    let cache = dirs::cache_dir().with_context(|| format!("there is no cache folder; {ADVICE}"))?;
    let cache = cache.join("faultmark/rust");
    DirBuilder::new()
        .recursive(true)
        .mode(0o700)
        .create(&cache)
        .with_context(|| format!("cannot make {}; {ADVICE}", cache.display()))?;
    Ok(cache)
}

impl Dependencies {
    pub fn of(package: &Package, toolchain: &Toolchain) -> Result<Dependencies> {
        let mut project = project(package)?;
        project.insert("rustc-version".into(), toolchain.version.clone().into_bytes().into());
        let key = format!("libraries-{:.24}", files::digest(&project).to_hex());
        let cache = cache()?;
        let folder = cache.join(&key);
        if !folder.exists() {
            let lock = File::create(cache.join("lock"))?;
            lock.lock().context("cannot lock the cache of Rust libraries")?;
            if !folder.exists() {
                if io::stderr().is_terminal() {
                    eprintln!("Building the libraries for Rust code. This happens once.");
                }
                build(&project, toolchain, &cache, &folder).context(
                    "cannot build the libraries for Rust code, which needs a linker (cc) and, \
                     the first time, the network",
                )?;
            }
        }
        let index = fs::read(folder.join(INDEX)).ok();
        let crates = index.and_then(|index| serde_json::from_slice(&index).ok());
        let crates =
            crates.with_context(|| format!("{} is damaged; delete it", folder.display()))?;
        Ok(Dependencies { key, folder, crates })
    }
}

/// An empty package that depends on all that is needed.
fn project(package: &Package) -> Result<Files> {
    let mut project =
        Files::from([("Cargo.lock".into(), LOCK.into()), ("empty.rs".into(), b"".into())]);
    let mut dependencies = package.dependencies.clone();
    for (name, from) in
        [(KIT, ""), ("faultmark-macros", "macros/"), ("faultmark-runtime", "runtime/")]
    {
        let folder = format!("{KIT}/{from}");
        project.extend(vendored(from, folder.trim_end_matches('/'))?);
        dependencies.insert(name.into(), toml::toml!(path = folder).into());
    }
    let mut manifest = toml::toml! {
        [package]
        name = "faultmark-libraries"
        edition = "2024"

        [lib]
        path = "empty.rs"

        [workspace]
    };
    manifest.insert("dependencies".into(), dependencies.into());
    project.insert("Cargo.toml".into(), manifest.to_string().into_bytes().into());
    Ok(project)
}

/// Builds in one shared folder, where Cargo reuses what it can, and copies the results to `folder`.
fn build(project: &Files, toolchain: &Toolchain, cache: &Path, folder: &Path) -> Result<()> {
    let workshop = cache.join("build");
    let is_new = |(path, bytes): &(&String, &std::borrow::Cow<[u8]>)| {
        fs::read(workshop.join(path)).ok().as_deref() != Some(bytes)
    };
    files::write(&workshop, project.iter().filter(is_new))?;
    let cargo = |args: &[&str]| {
        let mut cargo = toolchain.cargo();
        cargo.current_dir(&workshop).env("CARGO_ENCODED_RUSTFLAGS", SEEDED);
        output(cargo.env("CARGO_TARGET_DIR", workshop.join("target")).arg("--quiet").args(args))
    };
    let describe = ["metadata", "--format-version=1", "--filter-platform", &toolchain.target];
    let metadata =
        cargo(&[&describe[..], &["--offline"]].concat()).or_else(|_| cargo(&describe))?;
    let messages =
        cargo(&["build", "--release", "--offline", "--message-format=json-render-diagnostics"])?;

    let draft = tempfile::tempdir_in(cache)?;
    let mut libraries = BTreeMap::new();
    for message in messages.lines().filter_map(|line| serde_json::from_str::<Json>(line).ok()) {
        let paths = list(&message["filenames"]).filter_map(Json::as_str);
        let is_library =
            |path: &&str| path.ends_with(".rlib") || path.ends_with(std::env::consts::DLL_SUFFIX);
        for path in paths.filter(is_library).map(Path::new) {
            let name = path.file_name().unwrap_or_default();
            fs::copy(path, draft.path().join(name))?;
            // A library that build scripts or macros use as well is also built unoptimised, for them.
            let package = message["package_id"].to_string();
            if message["profile"]["opt_level"] != "0" || !libraries.contains_key(&package) {
                libraries.insert(package, name.display().to_string());
            }
        }
    }
    let graph = &serde_json::from_str::<Json>(&metadata)?["resolve"];
    let root = list(&graph["nodes"]).filter(|node| node["id"] == graph["root"]);
    let crates: BTreeMap<_, _> = root
        .flat_map(|root| list(&root["deps"]))
        .filter_map(|direct| direct["name"].as_str().zip(libraries.get(&direct["pkg"].to_string())))
        .collect();
    fs::write(draft.path().join(INDEX), serde_json::to_vec(&crates)?)?;
    Ok(fs::rename(draft.path(), folder)?)
}

fn list(json: &Json) -> impl Iterator<Item = &Json> {
    json.as_array().into_iter().flatten()
}
