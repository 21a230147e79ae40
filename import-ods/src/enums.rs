//! Enums and sets of flags.

use std::collections::{HashMap, HashSet};

use heck::{ToShoutySnakeCase, ToSnakeCase};

use crate::importer::Importer;
use crate::layout::{attribute, block, doc_comment, one_line};
use crate::names::{Names, camel_case, identifier};
use crate::output::{Gaps, Section};
use crate::records::{Record, Records};

/// The formats of an `EnumAttr` that `AttrEnum` has too, without their spaces.
const IN_BRACKETS: &str = "`<`$value`>`";
const BARE: &str = "$value";

fn compact_format(def: Record) -> String {
    def.text("assemblyFormat").split_whitespace().collect()
}

/// For each enum, the `EnumAttr` that its Rust enum stands for. Any other wraps that.
pub(crate) fn enum_attributes(records: &Records) -> HashMap<&str, Record<'_>> {
    let ops = records.of_class("Op");
    let arguments = ops.iter().flat_map(|op| op.arguments("arguments"));
    let constraints = arguments.filter_map(|argument| argument.record?.chain("constraint").last());
    let bases = constraints.filter_map(|constraint| constraint.chain("baseAttr").last());
    let held_as_integers: HashSet<&str> = bases.map(|base| base.name).collect();
    let mut found = HashMap::new();
    for def in records.of_class("EnumAttr") {
        let info = def.def("enum").filter(|info| !held_as_integers.contains(info.name));
        if let Some(info) = info.filter(|_| [IN_BRACKETS, BARE].contains(&&*compact_format(def))) {
            found.entry(info.name).or_insert(def);
        }
    }
    found
}

/// One variant or flag.
struct Case<'a> {
    record: Record<'a>,
    ident: String,
}

fn is_flags(info: Record) -> bool {
    info.is_a("BitEnumBase") || info.is_a("BitEnumAttr")
}

fn cases(info: Record) -> Vec<Case> {
    let mut names = Names::default();
    names.unique("Self".to_owned(), "");
    let case = |record: Record<'_>| match is_flags(info) {
        true => identifier(&record.text("symbol").to_shouty_snake_case(), "N"),
        false => camel_case(record.text("symbol")),
    };
    let records = info.defs("enumerants").into_iter();
    records.map(|record| Case { record, ident: names.unique(case(record), "") }).collect()
}

impl<'a> Importer<'a> {
    /// The Rust name of an `EnumInfo`.
    pub fn enumeration(&mut self, info: Record<'a>) -> String {
        let stored_as = self.enum_attributes.get(info.name).copied();
        if let Some(path) = stored_as.and_then(|def| self.linked_path(def)) {
            return path;
        }
        let wanted = camel_case(info.text("className"));
        self.declare(format!("enum {}", info.name), Section::Enum, wanted, |_, name, gaps| {
            let docs = doc_comment(info.text("summary"), info.text("description"));
            let mut arguments = match stored_as {
                Some(def) => vec![format!("dialect = {:?}", def.mlir_name())],
                None => vec![format!("storage = \"i{}\"", width(info))],
            };
            arguments.extend(
                stored_as.filter(|&def| compact_format(def) == BARE).map(|_| "bare".into()),
            );
            if !is_flags(info) {
                let derive = "#[derive(AttrEnum, Clone, Copy, Debug, PartialEq, Eq, Hash)]";
                let head =
                    format!("{derive}\n{}\npub enum {name}", attribute("attr_enum", &arguments));
                return (docs, block(&head, &variants(info, gaps)));
            }
            let separator = Some(info.text("separator")).filter(|text| !["", "|"].contains(text));
            arguments.extend(separator.map(|text| format!("separator = {text:?}")));
            let head = format!("{docs}{}\npub struct {name}", attribute("attr_enum", &arguments));
            (String::new(), block("attr_flags!", &block(&head, &flags(info))))
        })
    }

    /// The Rust expression for the case that C++ calls `symbol`.
    pub fn enum_case(&mut self, info: Record<'a>, symbol: &str) -> Option<String> {
        let case = cases(info).into_iter().find(|case| case.record.text("symbol") == symbol)?;
        Some(format!("{}::{}", self.enumeration(info), case.ident))
    }
}

fn width(info: Record) -> i64 {
    match info.integer("bitwidth") {
        0 => info.def("valueType").map_or(32, |ty| ty.integer("bitwidth")),
        width => width,
    }
}

/// The doc comment of a case, and its keyword where that does not follow from its name.
fn heading(case: &Case) -> String {
    let keyword = case.record.text("str");
    // Beside digits and capitals, the macro may divide a name into words differently.
    let is_plain = case.ident.to_snake_case() == keyword
        && (keyword.chars().all(|letter| letter.is_ascii_lowercase())
            || camel_case(keyword) == case.ident && keyword.split('_').all(|word| word.len() > 1)
            || case.ident.to_lowercase() == keyword)
        && !keyword.contains(|letter: char| letter.is_ascii_digit());
    let name = if is_plain { String::new() } else { format!("#[attr_enum(name = {keyword:?})]\n") };
    format!("/// `{}`.\n{name}", one_line(keyword))
}

fn variants(info: Record, gaps: &mut Gaps) -> String {
    let mut lines = Vec::new();
    let mut seen = HashSet::new();
    let mut implied = 0;
    for case in cases(info) {
        let value = case.record.integer("value");
        if !seen.insert(value) {
            let keyword = case.record.text("str");
            gaps.note(format!("the case `{keyword}` is left out, since another has its value"));
            continue;
        }
        let discriminant = if value == implied { String::new() } else { format!(" = {value}") };
        lines.push(format!("{}{}{discriminant},", heading(&case), case.ident));
        implied = value.wrapping_add(1);
    }
    lines.join("\n")
}

fn flags(info: Record) -> String {
    let flag = |case: &Case| {
        format!("{}const {} = {};", heading(case), case.ident, case.record.integer("value") as u64)
    };
    cases(info).iter().map(flag).collect::<Vec<_>>().join("\n")
}
