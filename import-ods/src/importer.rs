//! Chooses the records to import, and keeps track of what has been declared.

use std::collections::{BTreeSet, HashMap};

use transform_runtime::ir::DialectDef;
use transform_runtime::ir::limits::with_stack;
use transform_runtime::reference::Selection;

use crate::layout::doc_comment;
use crate::names::{Names, op_class, unqualified};
use crate::output::{Gaps, Import, Item, Section};
use crate::records::{Record, Records};

pub(crate) struct Importer<'a> {
    pub records: &'a Records,
    pub names: Names,
    /// The Rust name of each thing that is declared, by a key of its maker's choice.
    declared: HashMap<String, String>,
    items: Vec<Item>,
    uses: BTreeSet<String>,
    /// Ops, types, attributes and enums, by the name of their C++ class without its namespace.
    classes: HashMap<&'a str, Vec<Record<'a>>>,
    /// The named type constraint that each predicate belongs to.
    pub predicate_owners: HashMap<&'a str, Record<'a>>,
    /// The `EnumAttr` that stores each enum, unless an op holds that as a plain integer.
    pub enum_attributes: HashMap<&'a str, Record<'a>>,
}

impl<'a> Importer<'a> {
    pub fn new(records: &'a Records) -> Self {
        let mut classes: HashMap<_, Vec<_>> = HashMap::new();
        for (class, field) in [("AttrOrTypeDef", "cppClassName"), ("EnumInfo", "className")] {
            let own = records.of_class(class).into_iter().filter(|it| it.dialect() != "builtin");
            own.for_each(|record| classes.entry(record.text(field)).or_default().push(record));
        }
        for op in records.of_class("Op") {
            classes.entry(op_class(op.name)).or_default().push(op);
        }
        Importer {
            records,
            names: Names::of_items(),
            declared: HashMap::new(),
            items: Vec::new(),
            uses: BTreeSet::from(["transform_runtime::prelude::*".to_owned()]),
            classes,
            predicate_owners: crate::constraints::predicate_owners(records),
            enum_attributes: crate::enums::enum_attributes(records),
        }
    }

    pub fn run(mut self, only: &Selection) -> Result<Import, String> {
        let ops = self.records.of_class("Op");
        // A file also holds whatever it includes of other dialects, which comes in only if it is used.
        let dialects: BTreeSet<&str> = ops.iter().map(|op| op.dialect()).collect();
        let is_own = |def: &Record| {
            def.dialect() != "builtin" && (dialects.is_empty() || dialects.contains(def.dialect()))
        };
        let is_chosen = |record: &Record| only.has_name(&record.mlir_name());
        let mut defs = self.records.of_class("AttrOrTypeDef");
        defs.retain(|def| is_own(def) && is_chosen(def) && linked(*def).is_none());
        let ops: Vec<_> = ops.into_iter().filter(is_chosen).collect();
        for &def in &defs {
            self.definition(def);
        }
        ops.iter().for_each(|&op| self.op(op));
        if only.is_everything() {
            self.unused_enums(ops.iter().chain(&defs));
        }
        if self.items.is_empty() {
            return Err("there is no op, type, attribute or enum to import".to_owned());
        }
        self.items.sort_by_key(|item| item.section);
        let docs = module_docs(ops.first().or(defs.first()));
        Ok(Import { docs, uses: self.uses, items: self.items })
    }

    /// Declares the enums that only C++ uses, if they are in a namespace of `imported`.
    fn unused_enums<'r>(&mut self, imported: impl Iterator<Item = &'r Record<'a>>)
    where
        'a: 'r,
    {
        let namespaces: BTreeSet<_> = imported.map(|record| record.namespace()).collect();
        for info in self.records.of_class("EnumInfo") {
            let is_linked =
                self.enum_attributes.get(info.name).and_then(|&it| linked(it)).is_some();
            if !is_linked && (namespaces.is_empty() || namespaces.contains(info.namespace())) {
                self.enumeration(info);
            }
        }
    }

    /// The Rust name of what `key` stands for. The first time, it gets a name like `wanted`, and `make`
    /// returns its docs and its code.
    pub fn declare(
        &mut self,
        key: String,
        section: Section,
        wanted: String,
        make: impl FnOnce(&mut Self, &str, &mut Gaps) -> (String, String),
    ) -> String {
        if let Some(name) = self.declared.get(&key) {
            return name.clone();
        }
        let suffix = match section {
            Section::Op => "Op",
            Section::Enum => "Kind",
            Section::Directive => "Directive",
            _ => "",
        };
        let name = self.names.unique(wanted, suffix);
        // Known before it is made, since a type may hold others of its kind.
        self.declared.insert(key, name.clone());
        let mut gaps = Gaps::default();
        let (docs, code) = with_stack(|| make(self, &name, &mut gaps));
        self.items.push(Item { section, name: name.clone(), docs, code, gaps });
        name
    }

    /// Adds to the code of the item `name`, unless that has been done under this `key`.
    pub fn extend(&mut self, name: &str, key: String, make: impl FnOnce(&mut Gaps) -> String) {
        let item = self.items.iter_mut().rfind(|item| item.name == name);
        if let Some(item) = item.filter(|_| self.declared.insert(key, String::new()).is_none()) {
            item.code += &format!("\n\n{}", make(&mut item.gaps));
        }
    }

    pub fn add_use(&mut self, path: String) {
        self.uses.insert(path);
    }

    /// The record of `class` whose C++ class is `path`, which may lack some of its namespace.
    pub fn cpp_class(&self, class: &str, path: &str) -> Option<Record<'a>> {
        let namespace = path.trim().rsplit_once("::").map_or("", |(namespace, _)| namespace);
        let namespace = namespace.trim_start_matches(':');
        let mut candidates = self.classes.get(unqualified(path))?.iter().copied();
        candidates.find(|it| it.is_a(class) && it.namespace().ends_with(namespace))
    }

    /// The path of a type or attribute that this program has already, if `def` is one.
    pub fn linked_path(&mut self, def: Record) -> Option<String> {
        let rust_path = linked(def)?.rust_path();
        let (name, dialect) = (unqualified(rust_path), def.dialect());
        match rust_path.split("::").next()? {
            "transform_runtime" => Some(format!("types::{name}")),
            "transform_dialects" => {
                self.add_use(format!("transform_ops_std::dialects::{dialect}"));
                Some(format!("{dialect}::{name}"))
            }
            _ => Some(rust_path.to_owned()),
        }
    }
}

pub(crate) fn linked(def: Record) -> Option<&'static DialectDef> {
    let name = def.mlir_name();
    match def.is_a("TypeDef") {
        true => DialectDef::types().find(|known| known.name() == name),
        false => DialectDef::attributes().find(|known| known.name() == name),
    }
}

/// The docs of the dialect of `member`, unless that is only being extended.
fn module_docs(member: Option<&Record>) -> String {
    let dialect = member.and_then(|member| member.owner());
    let Some(dialect) = dialect.filter(|dialect| dialect.text("name") != "transform") else {
        return "//! Declarations that were imported from ODS.\n\n".to_owned();
    };
    let summary = match dialect.text("summary") {
        "" => format!("The `{}` dialect", dialect.text("name")),
        summary => summary.to_owned(),
    };
    let comment = doc_comment(&summary, dialect.text("description"));
    comment.lines().map(|line| format!("//!{}\n", &line["///".len()..])).collect::<String>() + "\n"
}
