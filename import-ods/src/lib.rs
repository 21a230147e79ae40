//! Writes Rust declarations for the ops, types, attributes and enums of `.td` files.
//!
//! The input is what `llvm-tblgen --dump-json` prints. Linking this crate gives a binary the flag
//! `--import-ods`; `transform-opt` has it, and a crate of ops does not need it.
//!
//! ```
//! let json = r#"{
//!     "!tablegen_json_version": 1,
//!     "Acme": {"!superclasses": ["Dialect"], "name": "acme"},
//!     "Acme_SyncOp": {
//!         "!superclasses": ["Op"], "opDialect": {"def": "Acme"}, "opName": "sync",
//!         "summary": "waits for the device", "assemblyFormat": "attr-dict", "hasVerifier": 1
//!     }
//! }"#;
//! let import = transform_import_ods::import(json, &Default::default())?;
//! assert!(import.source().contains("#[op(name = \"acme.sync\", format = \"attr-dict\")]\npub struct Sync"));
//! assert!(import.report().contains("implement `Verify`"));
//! # Ok::<(), String>(())
//! ```
//!
//! Each record becomes an item of the output when something first needs it. Predicates, defaults and
//! type transformers are C++, of which the part that ODS's own classes are made of is translated.

mod attributes;
mod constraints;
mod cpp;
mod enums;
mod format;
mod importer;
mod layout;
mod names;
mod ops;
mod output;
mod params;
mod records;

pub use output::Import;
use transform_runtime::driver::OdsImporter;
use transform_runtime::reference::Selection;

use self::importer::Importer;
use self::records::Records;

transform_runtime::register_ods_importer! {
    OdsImporter(|json, only| import(json, only).map(|import| (import.source(), import.report())))
}

/// Declares the records of `json` whose MLIR names are among `only`, and all that they need.
///
/// Types and attributes that are linked into this program are used, not declared again.
pub fn import(json: &str, only: &Selection) -> Result<Import, String> {
    let records = Records::parse(json)?;
    Importer::new(&records).run(only)
}
