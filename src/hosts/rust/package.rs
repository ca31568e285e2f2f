//! Cargo packages: what a course's Cargo.toml asks for, and the kit's own, which the binary embeds.

use crate::assignment::{Assignment, embedded};
use crate::files::Files;
use anyhow::{Context, Result, bail};
use rust_embed::Embed;
use serde::Deserialize;
use toml::{Table, toml};

pub const KIT: &str = "faultmark-kit";
/// The name of a bundled Cargo.toml, which Cargo must not take for a package of this repository.
const STORED: &str = "Cargo.toml.in";

#[derive(Embed)]
#[folder = "kit"]
#[include = "*.rs"]
#[include = "*Cargo.toml"]
#[exclude = "tests/*"]
struct KitSources;

/// What the grader takes from the staff's Cargo.toml. A student's is never read.
pub struct Package {
    /// The name of the crate, as code writes it.
    pub name: String,
    pub edition: String,
    /// Apart from the kit.
    pub dependencies: Table,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct CargoToml {
    package: About,
    dependencies: Table,
    dev_dependencies: Table,
}

#[derive(Default, Deserialize)]
struct About {
    name: Option<String>,
    edition: Option<String>,
}

impl Package {
    /// Reads the Cargo.toml in a folder of the course. Without one, code has the kit and rand.
    pub fn read(assignment: &Assignment, folder: &str) -> Result<Package> {
        let file =
            assignment.folder(folder).find(|(path, _)| ["Cargo.toml", STORED].contains(path));
        let CargoToml { package, mut dependencies, dev_dependencies } =
            toml::from_slice(file.map_or(b"", |(_, bytes)| bytes))
                .with_context(|| format!("cannot read {folder}/Cargo.toml"))?;
        dependencies.extend(dev_dependencies);
        dependencies.remove(KIT);
        dependencies.entry("rand").or_insert("0.10".into());
        if let Some((name, _)) = dependencies.iter().find(|(_, how)| how.get("path").is_some()) {
            bail!("{folder}/Cargo.toml names `{name}` by a path; make that code a module instead");
        }
        Ok(Package {
            name: package.name.as_ref().unwrap_or(&assignment.manifest.name).replace('-', "_"),
            edition: package.edition.unwrap_or("2024".into()),
            dependencies,
        })
    }
}

/// Makes the files of a starter or a course into working Cargo projects.
///
/// Each `Cargo.toml.in` becomes a `Cargo.toml`, and gets this release's kit where it looks for it.
/// Files without either come back unchanged.
pub fn project_files(files: Files) -> Result<Files> {
    let (mut project, mut kits) = (Files::new(), Vec::new());
    for (path, bytes) in files {
        let path = path.strip_suffix(STORED).map_or(path.clone(), |at| format!("{at}Cargo.toml"));
        if let Some(folder) = path.strip_suffix("Cargo.toml") {
            let cargo: CargoToml =
                toml::from_slice(&bytes).with_context(|| format!("cannot read {path}"))?;
            let kit = cargo.dependencies.get(KIT).and_then(|kit| kit.get("path")?.as_str());
            kits.extend(kit.filter(|kit| *kit == KIT).map(|kit| format!("{folder}{kit}")));
        }
        project.insert(path, bytes);
    }
    for folder in kits {
        project.extend(vendored("", &folder)?);
    }
    Ok(project)
}

/// The package in a folder of kit/, as files below `to` that need no workspace.
///
/// It has no src/ and no lib.rs, so that none of its files is taken for a student's.
pub fn vendored(from: &str, to: &str) -> Result<Files> {
    let sources = format!("{from}src/");
    let place = |path: &str| format!("{to}/{}", path[sources.len()..].replace("lib.rs", "root.rs"));
    let mut files: Files = embedded::<KitSources>(&sources)
        .into_iter()
        .map(|(path, bytes)| (place(&path), bytes))
        .collect();
    let original = KitSources::get(&format!("{from}Cargo.toml")).context("no such package")?;
    let original: Table = toml::from_slice(&original.data)?;
    let mut standalone = toml! {
        [package]
        name = (original["package"]["name"].clone())
        version = (env!("CARGO_PKG_VERSION"))
        edition = "2024"
        license = (env!("CARGO_PKG_LICENSE"))

        [lib]
        path = "root.rs"
        proc-macro = (original.get("lib").is_some_and(|lib| lib.get("proc-macro").is_some()))
    };
    standalone.insert("dependencies".into(), original["dependencies"].clone());
    files.insert(format!("{to}/Cargo.toml"), standalone.to_string().into_bytes().into());
    Ok(files)
}
