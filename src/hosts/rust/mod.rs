//! Rust: one confined compile of a submission or a course, to a library that the native host opens.

mod build;
mod compiler;
mod course;
mod dependencies;
mod layout;
mod outline;
mod package;
mod toolchain;

pub use package::project_files;

use super::{Host, Prepared, Source, native};
use crate::files;
use anyhow::{Result, anyhow};
use compiler::Compiler;
use package::Package;
use std::sync::OnceLock;
use toolchain::Toolchain;

#[derive(Default)]
pub struct Rust {
    toolchain: OnceLock<Result<Toolchain, String>>,
}

impl Host for Rust {
    fn prepare(&self, source: &Source) -> Result<Prepared> {
        let toolchain =
            self.toolchain.get_or_init(|| Toolchain::find().map_err(|error| format!("{error:#}")));
        let toolchain = toolchain.as_ref().map_err(|error| anyhow!("{error}"))?;
        let folder = if source.setup.course { "graders" } else { &layout::starter_folder(source) };
        let package = Package::read(source.assignment, folder)?;
        let compiler = Compiler::new(source, toolchain, &package)?;
        let (library, broken) = if source.setup.course {
            (course::build(source.assignment, &compiler)?, Default::default())
        } else {
            match build::submission(source, &compiler)? {
                Ok(built) => built,
                Err(failure) => return Ok(Prepared::Broken(*failure)),
            }
        };
        files::write(source.products, [(compiler::LIBRARY, library)])?;
        let library = source.products.join(compiler::LIBRARY);
        let mut launch = native::launch(source.setup.clone(), Some(&library))?;
        launch.broken = broken;
        Ok(Prepared::Forking(launch))
    }
}
