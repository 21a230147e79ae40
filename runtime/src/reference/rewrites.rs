//! What the reference says of a pattern, a set of them, or a pass.

use transform_ir::{PassDef, PatternDef, PatternSetDef};

use super::docs::listing;
use super::entry::table;

pub(super) fn pattern(def: &'static PatternDef) -> Vec<String> {
    let kind = match (def.canonicalizes(), def.converts()) {
        (true, _) => "canonicalization",
        (_, true) => "conversion pattern",
        _ => "pattern",
    };
    vec![
        format!("A {kind} of benefit {}.\n", def.benefit()),
        listing("Rewrites", def.roots()),
        listing("Sets", def.sets().map(|set| set.name())),
    ]
}

pub(super) fn set(def: &'static PatternSetDef) -> Vec<String> {
    vec![
        format!("The set of patterns `{}`.\n", def.path()),
        listing("Patterns", def.members().iter().map(|pattern| pattern.name())),
        listing("Includes", def.includes()),
    ]
}

pub(super) fn pass(def: &'static PassDef) -> Vec<String> {
    let anchor = def.anchor().map_or_else(|| "any op".to_owned(), |anchor| format!("`{anchor}`"));
    let rows = def.options().iter().map(|option| {
        let role = match option.default() {
            Some(default) => format!("option, default `{default}`"),
            None if option.is_required() => "option, required".to_owned(),
            None => "option".to_owned(),
        };
        [option.name().to_owned(), role, option.takes(), option.docs().to_owned()]
    });
    vec![format!("A pass that runs on {anchor}.\n"), table(rows.collect())]
}
