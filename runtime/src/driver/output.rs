//! Writing the output file whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

/// Replaces the file at `path`, so that a reader sees either its old content or all of `pieces`.
pub(super) fn replace_file(path: &Path, pieces: &[String]) -> io::Result<()> {
    let write_to =
        |file: &mut fs::File| pieces.iter().try_for_each(|piece| file.write_all(piece.as_bytes()));
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        // A device or a pipe has no content to keep, and must not be renamed over.
        return write_to(&mut fs::File::create(path)?);
    }
    // Following links keeps them links.
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = target.parent().unwrap_or(&target);
    // `create_new` gives the usual permissions, where a temporary file would be private.
    let mut staged = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    if let Some(metadata) = existing {
        staged.as_file().set_permissions(metadata.permissions())?;
    }
    write_to(staged.as_file_mut())?;
    staged.persist(&target)?;
    Ok(())
}
