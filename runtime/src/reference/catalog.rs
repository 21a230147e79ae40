//! Everything that the linked crates declare, as one list.

use transform_ir::def::{InterfaceDef, Sort};
use transform_ir::{DialectDef, OpName, PassDef, PatternDef, PatternSetDef};

use super::{PREFIX, definitions, entry, rewrites};
use crate::TransformOpDef;

/// One thing that has an entry in the reference.
#[derive(Clone, Copy)]
pub(super) enum Declared {
    Op(OpName),
    Definition(Sort, &'static DialectDef),
    Interface(&'static InterfaceDef),
    Pattern(&'static PatternDef),
    PatternSet(&'static PatternSetDef),
    Pass(&'static PassDef),
}

impl Declared {
    /// In the order of a page.
    pub fn all() -> Vec<Declared> {
        let types = DialectDef::types().map(|def| Declared::Definition(Sort::Type, def));
        types
            .chain(DialectDef::attributes().map(|def| Declared::Definition(Sort::Attr, def)))
            .chain(OpName::registered().map(Declared::Op))
            .chain(InterfaceDef::all().map(Declared::Interface))
            .chain(PatternSetDef::registered().into_iter().map(Declared::PatternSet))
            .chain(PatternDef::registered().into_iter().map(Declared::Pattern))
            .chain(PassDef::registered().iter().copied().map(Declared::Pass))
            .collect()
    }

    /// Its heading.
    pub fn title(self) -> String {
        match self {
            Declared::Op(name) => name.to_string(),
            Declared::Definition(sort, def) => format!("{}{}", sort.sigil(), def.name()),
            Declared::Interface(def) => def.name().to_owned(),
            Declared::Pattern(def) => def.path().to_owned(),
            Declared::PatternSet(def) => def.name().to_owned(),
            Declared::Pass(def) => format!("--{}", def.name()),
        }
    }

    /// What a user may call it.
    pub fn spellings(self) -> Vec<String> {
        let short = match self {
            Declared::Pattern(def) => def.name(),
            _ => self.mlir_name().unwrap_or_default(),
        };
        let spellings =
            [self.title(), short.to_owned(), short.trim_start_matches(PREFIX).to_owned()];
        spellings.into_iter().filter(|spelling| !spelling.is_empty()).collect()
    }

    pub fn mlir_name(self) -> Option<&'static str> {
        match self {
            Declared::Op(name) => Some(name.as_str()),
            Declared::Definition(_, def) => Some(def.name()),
            Declared::Pass(def) => Some(def.name()),
            _ => None,
        }
    }

    pub fn rust_path(self) -> &'static str {
        match self {
            Declared::Op(name) => name.def().rust_path,
            Declared::Definition(_, def) => def.rust_path(),
            Declared::Interface(def) => def.module_path(),
            Declared::Pattern(def) => def.path(),
            Declared::PatternSet(def) => def.path(),
            Declared::Pass(def) => def.module(),
        }
    }

    pub fn docs(self) -> &'static str {
        match self {
            Declared::Op(name) => name.def().docs,
            Declared::Definition(_, def) => def.docs(),
            Declared::Interface(def) => def.docs(),
            Declared::Pattern(def) => def.docs(),
            Declared::PatternSet(def) => def.docs(),
            Declared::Pass(def) => def.docs(),
        }
    }

    pub fn as_transform_op(self) -> Option<&'static TransformOpDef> {
        match self {
            Declared::Op(name) => TransformOpDef::of(name),
            _ => None,
        }
    }

    /// What the index says that it is. A transform op says where it runs.
    pub fn noun(self) -> &'static str {
        match self {
            Declared::Op(_) => self.as_transform_op().map_or("op", super::runs),
            Declared::Definition(Sort::Type, _) => "type",
            Declared::Definition(Sort::Attr, _) => "attribute",
            Declared::Interface(_) => "interface",
            Declared::Pattern(_) => "pattern",
            Declared::PatternSet(_) => "set of patterns",
            Declared::Pass(_) => "pass",
        }
    }

    /// Its entry, below its heading and its doc comment.
    pub fn details(self) -> Vec<String> {
        match self {
            Declared::Op(name) => entry::sections(name),
            Declared::Definition(sort, def) => definitions::sections(sort, def),
            Declared::Interface(def) => definitions::interface(def),
            Declared::Pattern(def) => rewrites::pattern(def),
            Declared::PatternSet(def) => rewrites::set(def),
            Declared::Pass(def) => rewrites::pass(def),
        }
    }
}
