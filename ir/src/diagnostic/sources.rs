//! The text of the files that diagnostics point into.

use std::cell::OnceCell;
use std::path::Path;
use std::rc::Rc;
use std::{fs, io};

use rustc_hash::FxHashMap;

use crate::FileId;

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
        Ok(self.add(&path.to_string_lossy(), fs::read_to_string(path)?))
    }

    /// The recorded text of `file`.
    pub fn get(&self, file: FileId) -> Option<&Source> {
        self.sources.get(&file).map(Rc::as_ref)
    }
}
