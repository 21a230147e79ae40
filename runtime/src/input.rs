//! Files of IR, which may be text or bytecode, and may need the fallback to be read.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::rc::Rc;

use transform_ir::{
    Diagnostic, Location, Op, ParseOptions, PassContext, Rewriter, Source, SourceMap, is_bytecode,
    parse_source,
};

use crate::bridge::MlirOpt;

pub(crate) struct Input {
    /// For bytecode, its text is empty.
    pub source: Rc<Source>,
    bytecode: Option<Vec<u8>>,
}

impl Input {
    pub fn open(sources: &mut SourceMap, path: &Path) -> io::Result<Self> {
        Self::read(sources, &path.to_string_lossy(), &mut File::open(path)?)
    }

    pub fn read(sources: &mut SourceMap, name: &str, stream: &mut dyn Read) -> io::Result<Self> {
        let mut bytes = Vec::new();
        stream.read_to_end(&mut bytes)?;
        if is_bytecode(&bytes) {
            return Ok(Self { source: sources.add(name, ""), bytecode: Some(bytes) });
        }
        Ok(Self { source: sources.add_bytes(name, bytes)?, bytecode: None })
    }

    /// Parses the whole file as `cx` says.
    pub fn parse(&self, rw: &mut Rewriter, cx: &PassContext) -> Result<Op, Diagnostic> {
        self.parse_part(self.source.text(), cx.parse_options, rw, cx)
    }

    /// Parses `text`, which is a part of the file. If `cx` holds an `Rc<MlirOpt>`, that tool helps.
    pub fn parse_part(
        &self,
        text: &str,
        options: ParseOptions,
        rw: &mut Rewriter,
        cx: &PassContext,
    ) -> Result<Op, Diagnostic> {
        let name = self.source.file().name();
        match (cx.get::<Rc<MlirOpt>>(), &self.bytecode) {
            (Some(tool), Some(bytes)) => tool.parse_bytecode(rw, bytes, name, options),
            (Some(tool), None) => tool.parse_source(rw, text, name, options),
            (None, None) => parse_source(rw, text, name, options),
            (None, Some(_)) => {
                let advice = "give --fallback-opt=PATH to read it with mlir-opt";
                let message = format_args!("cannot read '{name}': it is MLIR bytecode; {advice}");
                Err(Diagnostic::error(Location::UNKNOWN, message))
            }
        }
    }
}
