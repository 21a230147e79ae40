//! The items that an import makes, and the file and the report that are made of them.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::layout::{self, wrap};

/// The parts of the output, in order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Section {
    Enum,
    Type,
    Attribute,
    Constraint,
    Directive,
    Op,
}

/// One declaration, with its impls.
pub(crate) struct Item {
    pub section: Section,
    /// Its name in Rust.
    pub name: String,
    pub docs: String,
    pub code: String,
    pub gaps: Gaps,
}

/// What is in C++, and so is left to the user.
#[derive(Default)]
pub(crate) struct Gaps {
    /// What the item cannot do without. Each is a compile error in its code.
    errors: Vec<String>,
    /// What it compiles without, and runs differently without.
    notes: Vec<String>,
}

impl Gaps {
    /// Records that the item needs `what`, and returns the expression that says so to the compiler.
    pub fn error(&mut self, what: String) -> String {
        let what = layout::one_line(&what);
        let error = layout::call("compile_error!(", &[layout::string(&what)], ")", 88);
        self.errors.push(what);
        error
    }

    pub fn note(&mut self, what: impl Into<String>) {
        let what = layout::one_line(&what.into());
        if !self.notes.contains(&what) {
            self.notes.push(what);
        }
    }
}

/// The declarations for one JSON file.
pub struct Import {
    pub(crate) docs: String,
    pub(crate) uses: BTreeSet<String>,
    pub(crate) items: Vec<Item>,
}

impl Import {
    /// A Rust module. It compiles once the `compile_error!`s in it are replaced.
    pub fn source(&self) -> String {
        let mut source = self.docs.clone();
        source.extend(self.uses.iter().map(|path| format!("use {path};\n")));
        for Item { docs, code, gaps, .. } in &self.items {
            source.push('\n');
            source.extend(gaps.notes.iter().map(|note| wrap("//", &format!("TODO: {note}."))));
            source += &format!("{docs}{code}\n");
        }
        source
    }

    /// What is left to do, for a person to read.
    pub fn report(&self) -> String {
        let count = |section| self.items.iter().filter(|item| item.section == section).count();
        let waiting = self.waiting_ops();
        let ops = count(Section::Op);
        let mut report = format!(
            "ops: {ops} ({} need no C++), types: {}, attributes: {}, enums: {}\n",
            ops - waiting.len(),
            count(Section::Type),
            count(Section::Attribute),
            count(Section::Enum)
        );
        let errors = self.items.iter().flat_map(|item| &item.gaps.errors);
        let errors: String = errors.map(|error| format!("  {error}\n")).collect();
        if !errors.is_empty() {
            report += &format!("\nLeft as compile errors:\n{errors}");
        }
        if !waiting.is_empty() {
            report += &format!("\nOps that wait for those:\n{}", wrap(" ", &waiting.join(", ")));
        }
        let mut notes: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for item in &self.items {
            item.gaps.notes.iter().for_each(|note| notes.entry(note).or_default().push(&item.name));
        }
        if !notes.is_empty() {
            report += "\nLeft as TODO comments, since the code compiles without them:\n";
        }
        for (note, names) in notes {
            report += &format!("  {note}\n{}", wrap("     ", &names.join(", ")));
        }
        report
    }

    /// The Rust names of the ops that have a compile error, or use something that has.
    pub fn waiting_ops(&self) -> Vec<&str> {
        let mut users: HashMap<&str, Vec<&Item>> = HashMap::new();
        for item in &self.items {
            let lines = item.code.lines().filter(|line| !line.trim_start().starts_with("///"));
            let is_separator = |letter: char| !letter.is_alphanumeric() && letter != '_';
            for word in lines.flat_map(|line| line.split(is_separator)) {
                users.entry(word).or_default().push(item);
            }
        }
        let mut pending: Vec<&Item> =
            self.items.iter().filter(|item| !item.gaps.errors.is_empty()).collect();
        let mut waiting = BTreeSet::new();
        while let Some(item) = pending.pop() {
            // Nothing names an op, so a word that looks like one is part of a text.
            if waiting.insert(item.name.as_str()) && item.section != Section::Op {
                pending.extend(users.get(item.name.as_str()).into_iter().flatten());
            }
        }
        let ops = self.items.iter().filter(|item| item.section == Section::Op);
        ops.map(|op| op.name.as_str()).filter(|name| waiting.contains(name)).collect()
    }
}
