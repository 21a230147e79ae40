//! Printing what only `mlir-opt` can: the custom syntax of its dialects, and bytecode.

use transform_ir::{Diagnostic, Ir, Op, OpName, PrintOptions, print_op};

use super::MlirOpt;
use super::messages::{Messages, locator};
use super::process::{Call, UNVERIFIED};
use super::reading::foreign_dialects;
use super::steps::is_error;

/// The form in which IR is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Encoding {
    /// MLIR's text.
    Text(PrintOptions),
    /// MLIR's bytecode, of this version or else the latest.
    Bytecode(Option<u32>),
}

impl MlirOpt {
    /// The file that the tool would write for `top`, an outermost op. The tool is started only for
    /// bytecode, and for IR with ops, types or attributes that are not declared here.
    pub fn print(&self, ir: &Ir, top: Op, encoding: Encoding) -> Result<Vec<u8>, Diagnostic> {
        let location = top.location(ir);
        if let Encoding::Text(options) = encoding {
            let text = print_op(ir, top, options) + "\n";
            let undeclared =
                top.walk(ir).map(|op| op.name(ir)).filter(|name| !name.is_registered());
            let foreign =
                undeclared.map(|name| name.dialect()).chain(foreign_dialects(&text)).collect();
            if !self.has_any(&foreign, location)? {
                return Ok(text.into_bytes());
            }
        }
        let mut options = PrintOptions::default();
        options.generic = true;
        options.debug_info = true;
        let generic = print_op(ir, top, options);
        let flags = encoding.flags();
        let flags = flags.iter().map(String::as_str).chain(["--no-implicit-module"]).collect();
        let mut call = Call { flags, input: generic.as_bytes(), location };
        let mut finished = self.call(&call)?;
        if Messages::read(&finished.stderr).about_lacking_op().is_some() {
            call.flags.extend(UNVERIFIED);
            finished = self.call(&call)?;
        }
        let locate = locator(top.walk(ir).map(|op| op.location(ir)), location);
        let mut diagnostics = Messages::read(&finished.stderr).diagnostics(locate);
        // The verifier's warnings have been given here already.
        diagnostics.retain(is_error);
        self.pass_on(ir, diagnostics, &finished, &call)?;
        if !encoding.could_be(&finished.stdout, top.name(ir)) {
            return Err(self.broken("printed no answer", &finished, &call));
        }
        Ok(finished.stdout)
    }
}

impl Encoding {
    fn flags(self) -> Vec<String> {
        let options = match self {
            Self::Text(options) => options,
            Self::Bytecode(version) => {
                let version = version.map(|version| format!("--emit-bytecode-version={version}"));
                return ["--emit-bytecode".to_owned()].into_iter().chain(version).collect();
            }
        };
        let switches = [
            ("--mlir-print-op-generic", options.generic),
            ("--mlir-print-local-scope", options.local_scope),
            ("--mlir-print-debuginfo", options.debug_info),
            ("--mlir-print-skip-regions", options.skip_regions),
        ];
        let limits = [
            ("--mlir-elide-elementsattrs-if-larger", options.max_elements),
            ("--mlir-elide-resource-strings-if-larger", options.max_resource_length),
            ("--mlir-print-elementsattrs-with-hex-if-larger", options.max_listed_elements),
        ];
        let switches =
            switches.iter().filter(|(_, is_on)| *is_on).map(|&(flag, _)| flag.to_owned());
        let limits = limits
            .iter()
            .filter_map(|&(flag, limit)| Some(format!("{flag}={}", limit?.min(i32::MAX as usize))));
        switches.chain(limits).collect()
    }

    /// Whether `output` is anything like an op called `top`, in this encoding. Text that does not end
    /// its last line has been cut short.
    fn could_be(self, output: &[u8], top: OpName) -> bool {
        let mnemonic = top.as_str().rsplit('.').next().unwrap_or_default();
        match self {
            Self::Text(_) => {
                output.ends_with(b"\n") && String::from_utf8_lossy(output).contains(mnemonic)
            }
            Self::Bytecode(_) => transform_ir::is_bytecode(output),
        }
    }
}
