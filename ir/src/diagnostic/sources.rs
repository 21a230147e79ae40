//! The text of the files that diagnostics point into.

use std::cell::OnceCell;
use std::path::Path;
use std::rc::Rc;
use std::string::FromUtf8Error;
use std::{fs, io};

use rustc_hash::FxHashMap;

use crate::FileId;

/// Whether a file with this content is MLIR bytecode.
pub fn is_bytecode(content: &[u8]) -> bool {
    content.starts_with(b"ML\xEFR")
}

fn explain_not_text(error: &FromUtf8Error) -> String {
    if is_bytecode(error.as_bytes()) {
        return "it is MLIR bytecode; convert it to text with `mlir-opt --mlir-print-op-generic`"
            .into();
    }
    let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
    format!("line {} is not valid UTF-8", memchr::memchr_iter(b'\n', valid).count() + 1)
}

/// The text of one file.
#[derive(Debug)]
pub struct Source {
    file: FileId,
    text: String,
    /// Found on first use, since most runs report nothing.
    line_starts: OnceCell<Vec<usize>>,
}

impl Source {
    /// The file that locations in this text name.
    pub fn file(&self) -> FileId {
        self.file
    }

    /// The whole text, without a byte-order mark.
    pub fn text(&self) -> &str {
        self.text.strip_prefix('\u{feff}').unwrap_or(&self.text)
    }

    /// The line of this number, counted from 1, without its ending.
    pub fn line(&self, number: u32) -> Option<&str> {
        let text = self.text();
        let starts = self.line_starts.get_or_init(|| {
            let after_newlines = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1);
            std::iter::once(0).chain(after_newlines).collect()
        });
        text[*starts.get(number.checked_sub(1)? as usize)?..].lines().next()
    }
}

/// The files of a run. Clones share their text.
#[derive(Clone, Debug, Default)]
pub struct SourceMap {
    sources: FxHashMap<FileId, Rc<Source>>,
}

impl SourceMap {
    /// Records `text` as the content of the file `name`.
    pub fn add(&mut self, name: &str, text: impl Into<String>) -> Rc<Source> {
        let file = FileId::new(name);
        let source = Rc::new(Source { file, text: text.into(), line_starts: OnceCell::new() });
        self.sources.insert(file, Rc::clone(&source));
        source
    }

    /// Reads and records a file.
    pub fn read(&mut self, path: &Path) -> io::Result<Rc<Source>> {
        self.read_from(&path.to_string_lossy(), &mut fs::File::open(path)?)
    }

    /// Reads a stream to its end and records it under `name`.
    pub fn read_from(&mut self, name: &str, stream: &mut dyn io::Read) -> io::Result<Rc<Source>> {
        let mut bytes = Vec::new();
        stream.read_to_end(&mut bytes)?;
        self.add_bytes(name, bytes)
    }

    /// Records `bytes` as the content of the file `name`, if they are text.
    pub fn add_bytes(&mut self, name: &str, bytes: Vec<u8>) -> io::Result<Rc<Source>> {
        let text = String::from_utf8(bytes).map_err(|error| {
            io::Error::new(io::ErrorKind::InvalidData, explain_not_text(&error))
        })?;
        Ok(self.add(name, text))
    }

    /// The recorded text of `file`.
    pub fn get(&self, file: FileId) -> Option<&Source> {
        self.sources.get(&file).map(Rc::as_ref)
    }
}
