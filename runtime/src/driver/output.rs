//! Writing the output file.
//!
//! The path means what it would mean after a shell's `>`. Where the file can be replaced in one
//! step without losing anything, it is, so that a reader sees either the old content or all of the new.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

/// More links in a row than any system follows.
const MAX_LINKS: usize = 64;

/// What a path leads to.
enum Target {
    /// A name in a folder, which need not exist yet.
    Entry(PathBuf),
    /// A file that this process was given open, as `/dev/stdout` and `/dev/fd/3` are.
    Descriptor(u32),
}

/// Writes `pieces` to the file at `path`.
pub(super) fn write_file(path: &Path, pieces: &[Vec<u8>]) -> io::Result<()> {
    match follow_links(path)? {
        // Whoever opened these may have written to them, and may go on afterwards.
        Target::Descriptor(1) => write_all(io::stdout().lock(), pieces),
        Target::Descriptor(2) => write_all(io::stderr().lock(), pieces),
        Target::Descriptor(_) => write_all(File::options().append(true).open(path)?, pieces),
        Target::Entry(entry) => write_entry(&entry, pieces),
    }
}

fn follow_links(path: &Path) -> io::Result<Target> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let folder = fs::canonicalize(path.parent().unwrap_or(&path))?;
        let number = path.file_name().and_then(|name| name.to_str()?.parse().ok());
        if let Some(number) = number
            && fs::canonicalize("/dev/fd").is_ok_and(|descriptors| descriptors == folder)
        {
            return Ok(Target::Descriptor(number));
        }
        match fs::read_link(&path) {
            Ok(next) => path = folder.join(next),
            Err(_) => return Ok(Target::Entry(path)),
        }
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

fn write_entry(path: &Path, pieces: &[Vec<u8>]) -> io::Result<()> {
    // Opening it asks whether we may write to the file; a rename asks only about its folder.
    let file = match File::options().write(true).open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return replace(path, None, pieces),
        opened => opened?,
    };
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return write_all(file, pieces);
    }
    // The superuser can open even such a file.
    if metadata.permissions().readonly() {
        return Err(io::Error::new(ErrorKind::PermissionDenied, "the file is read-only"));
    }
    match replace(path, Some(&metadata), pieces) {
        Err(error) if forbids_only_replacing(&error) => {
            file.set_len(0)?;
            write_all(file, pieces)
        }
        outcome => outcome,
    }
}

/// Whether writing in place may still work: the folder is read-only, the file is a mount point, or
/// a new file could not be all that the old one is.
fn forbids_only_replacing(error: &io::Error) -> bool {
    use ErrorKind::{PermissionDenied, ReadOnlyFilesystem, ResourceBusy, Unsupported};
    matches!(error.kind(), PermissionDenied | ReadOnlyFilesystem | ResourceBusy | Unsupported)
}

/// Writes a new file beside `path`, and renames it.
fn replace(path: &Path, old: Option<&Metadata>, pieces: &[Vec<u8>]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    // `create_new` gives the usual permissions, where a temporary file would be private.
    let staged = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    if let Some(old) = old {
        #[cfg(unix)]
        take_over_identity(staged.as_file(), old)?;
        staged.as_file().set_permissions(old.permissions())?;
    }
    write_all(staged.as_file(), pieces)?;
    staged.persist(path)?;
    Ok(())
}

#[cfg(unix)]
fn take_over_identity(new: &File, old: &Metadata) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};

    if old.nlink() > 1 {
        return Err(io::Error::new(ErrorKind::Unsupported, "the file has other names"));
    }
    fchown(new, Some(old.uid()), Some(old.gid()))
}

fn write_all(mut file: impl Write, pieces: &[Vec<u8>]) -> io::Result<()> {
    match pieces.iter().try_for_each(|piece| file.write_all(piece)).and_then(|()| file.flush()) {
        // A reader that has gone away, as `head` does, is no error.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome,
    }
}
