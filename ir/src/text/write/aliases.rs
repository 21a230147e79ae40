//! Filling in what depends on the whole output: aliases, distinct ids and resources.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::builtin::{Attr, AttrKind, Dictionary, Name, Resources, declared_alias};
use crate::limits::with_stack;
use crate::text::Printer;

/// Bytes are spelled in pieces of this length, which stay in the cache until they are copied.
const HEX_PIECE: usize = 8 << 10;

/// A place in the text that is filled in at the end.
#[derive(Clone, Copy)]
pub(in crate::text) struct Hole {
    pub(in crate::text) offset: usize,
    pub(in crate::text) filling: Filling,
}

#[derive(Clone, Copy)]
pub(in crate::text) enum Filling {
    /// The alias of this attribute or, if it has none, its full text.
    Aliased(Attr),
    /// The same for a location within `loc(..)`, whose full text has no `loc(..)` of its own.
    NestedLocation(Attr),
    /// The number of a distinct attribute.
    DistinctId(u64),
    /// Nothing, but the resource with this key is in use.
    Resource(Name),
    /// These bytes in hexadecimal. They may be gigabytes, which are so written only once.
    Hex(&'static [u8]),
}

#[derive(Clone, Copy)]
pub(in crate::text) struct AliasUse {
    value: Attr,
    /// Only an op's own location may be used before its definition.
    can_be_deferred: bool,
}

struct Alias {
    definition: Printer,
    /// An alias is defined after the shallower ones, which it may use.
    depth: usize,
    can_be_deferred: bool,
    name: String,
}

/// What the alias of `value` is named after. `None` if it is printed in place after all.
fn alias_prefix(value: Attr, resources: &Resources) -> Option<&'static str> {
    Some(match value.kind() {
        AttrKind::AffineMap(_) => "#map",
        AttrKind::IntegerSet(_) => "#set",
        AttrKind::Location(_) => "#loc",
        AttrKind::Distinct { .. } => "#distinct",
        AttrKind::Opaque { .. } => resources.aliases.get(&value)?.as_str(),
        _ => declared_alias(value).unwrap_or("!tuple"),
    })
}

#[derive(Default)]
struct Filler {
    aliases: IndexMap<Attr, Alias, FxBuildHasher>,
    distinct_ids: IndexSet<u64, FxBuildHasher>,
    used_resources: IndexSet<Name, FxBuildHasher>,
}

impl Filler {
    /// Gives an alias to a value and to those within it, and returns its depth.
    fn add(&mut self, printer: &Printer, AliasUse { value, can_be_deferred }: AliasUse) -> usize {
        let entry = self.aliases.entry(value);
        let index = entry.index();
        let alias = entry.or_insert_with(|| {
            let mut definition = printer.fork();
            definition.print_alias_definition(value);
            Alias { definition, depth: 0, can_be_deferred, name: String::new() }
        });
        if alias.depth > 0 && (can_be_deferred || !alias.can_be_deferred) {
            return alias.depth;
        }
        alias.can_be_deferred = can_be_deferred;
        let mut depth = 1;
        for inner in alias.definition.alias_uses.clone() {
            depth = depth
                .max(1 + with_stack(|| self.add(printer, AliasUse { can_be_deferred, ..inner })));
        }
        self.aliases[index].depth = depth;
        depth
    }

    fn name_aliases(&mut self, resources: &Resources) {
        self.aliases.retain(|&value, _| alias_prefix(value, resources).is_some());
        let prefix_of = |value| alias_prefix(value, resources).unwrap_or_default();
        self.aliases.sort_by_cached_key(|&value, alias| (alias.depth, prefix_of(value)));
        // A name that the user chose may be any other's, with or without a number.
        let has_chosen_names = !resources.aliases.is_empty();
        let mut taken = FxHashSet::default();
        let mut counts = FxHashMap::<&str, usize>::default();
        for (&value, alias) in &mut self.aliases {
            let prefix = prefix_of(value);
            let count = counts.entry(prefix).or_default();
            loop {
                alias.name =
                    if *count == 0 { prefix.to_owned() } else { format!("{prefix}{count}") };
                *count += 1;
                if !has_chosen_names || taken.insert(alias.name.clone()) {
                    break;
                }
            }
        }
    }

    fn write_definitions(&mut self, deferred: bool, output: &mut Printer) {
        for index in 0..self.aliases.len() {
            let alias = &mut self.aliases[index];
            if alias.can_be_deferred == deferred {
                let definition = std::mem::replace(&mut alias.definition, output.fork());
                write!(output, "{} = ", alias.name);
                self.fill(&definition, output);
                output.write("\n");
            }
        }
    }

    fn fill(&mut self, source: &Printer, output: &mut Printer) {
        let mut copied = 0;
        for &Hole { offset, filling } in &source.holes {
            output.write(&source.text[copied..offset]);
            copied = offset;
            match filling {
                Filling::Aliased(value) | Filling::NestedLocation(value) => {
                    if let Some(alias) = self.aliases.get(&value) {
                        output.write(&alias.name);
                        continue;
                    }
                    let mut inline = source.fork();
                    match (filling, value.kind()) {
                        (Filling::NestedLocation(_), &AttrKind::Location(kind)) => {
                            inline.print_location_kind(kind)
                        }
                        _ => inline.print_alias_definition(value),
                    }
                    with_stack(|| self.fill(&inline, output));
                }
                Filling::DistinctId(id) => {
                    output.write_i64(self.distinct_ids.insert_full(id).0 as i64)
                }
                Filling::Resource(key) => self.used_resources.extend([key]),
                Filling::Hex(bytes) => {
                    let pieces = bytes.chunks(HEX_PIECE).map(const_hex::encode_upper);
                    pieces.for_each(|digits| output.write(&digits));
                }
            }
        }
        output.write(&source.text[copied..]);
    }

    /// Of the builtin dialect's resources, only those in use are written.
    fn write_resources(&self, resources: &Resources, output: &mut Printer) {
        let mut sections = Vec::new();
        for (title, groups) in [("dialect", &resources.dialects), ("external", &resources.external)]
        {
            let mut section = Vec::new();
            for (&owner, group) in groups {
                let mut entries: Vec<_> = match (title, owner.as_str()) {
                    ("dialect", "builtin") => self
                        .used_resources
                        .iter()
                        .filter_map(|key| group.get_key_value(key))
                        .collect(),
                    _ => group.iter().collect(),
                };
                if let Some(longest) = output.options().max_resource_length {
                    entries.retain(|(_, value)| value.len() <= longest);
                }
                section.extend((!entries.is_empty()).then_some((owner, entries)));
            }
            sections.extend((!section.is_empty()).then_some((title, section)));
        }
        if sections.is_empty() {
            return;
        }
        let separator = |index| if index == 0 { "\n" } else { ",\n" };
        output.write("\n{-#");
        for (index, (title, groups)) in sections.into_iter().enumerate() {
            write!(output, "{}  {title}_resources: {{", separator(index));
            for (index, (owner, entries)) in groups.into_iter().enumerate() {
                write!(output, "{}    {owner}: {{", separator(index));
                for (index, (key, value)) in entries.into_iter().enumerate() {
                    write!(output, "{}      ", separator(index));
                    output.print_keyword_or_string(key);
                    write!(output, ": {value}");
                }
                output.write("\n    }");
            }
            output.write("\n  }");
        }
        output.write("\n#-}\n");
    }
}

impl Printer {
    pub(super) fn leave_hole(&mut self, filling: Filling) {
        self.holes.push(Hole { offset: self.text.len(), filling });
    }

    pub(super) fn request_alias(&mut self, value: Attr, can_be_deferred: bool) {
        self.alias_uses.push(AliasUse { value, can_be_deferred });
    }

    pub(super) fn print_aliased(&mut self, value: Attr) {
        self.request_alias(value, false);
        self.leave_hole(Filling::Aliased(value));
    }

    /// Prints a dictionary whose aliases are left to [`number_aliases`](Self::number_aliases).
    ///
    /// In the generic form, MLIR numbers the aliases of an op's attributes last.
    pub(crate) fn print_unnumbered(&mut self, dictionary: Dictionary) {
        let count = self.alias_uses.len();
        self.print_dictionary(dictionary);
        self.alias_uses.truncate(count);
    }

    /// Numbers the aliases in the entries of both dictionaries, in the order of their names.
    pub(crate) fn number_aliases(&mut self, first: Dictionary, second: Dictionary) {
        let may_have_aliases = |(_, value): &(Name, Attr)| {
            !value.is_integer() && value.as_bytes().is_none() && !value.is_unit()
        };
        let mut entries: SmallVec<[_; 8]> =
            first.into_iter().chain(second).filter(may_have_aliases).collect();
        entries.sort_by_key(|&(name, _)| name);
        let (length, holes) = (self.text.len(), self.holes.len());
        for (_, value) in entries {
            self.print_attribute(value);
        }
        self.text.truncate(length);
        self.holes.truncate(holes);
    }

    /// About how long the text is once its holes are filled.
    fn filled_length(&self) -> usize {
        let length = |hole: &Hole| match hole.filling {
            Filling::Hex(bytes) => 2 * bytes.len() + 8,
            _ => 8,
        };
        self.text.len() + self.holes.iter().map(length).sum::<usize>()
    }

    /// The text, with the aliases that it uses defined around it and its resources after it.
    ///
    /// With [`local_scope`](crate::PrintOptions::local_scope), it has neither.
    pub fn finish(self, resources: &Resources) -> String {
        if self.options().local_scope
            || (self.holes.is_empty() && self.alias_uses.is_empty() && resources.is_empty())
        {
            return self.finish_inline();
        }
        let mut filler = Filler::default();
        for &alias_use in &self.alias_uses {
            filler.add(&self, alias_use);
        }
        filler.name_aliases(resources);
        let mut output = self.fork();
        output
            .text
            .reserve(self.filled_length() + 96 * filler.aliases.len() + resources.text_length());
        filler.write_definitions(false, &mut output);
        filler.fill(&self, &mut output);
        filler.write_definitions(true, &mut output);
        filler.write_resources(resources, &mut output);
        output.text
    }

    /// The text, with everything written out in place.
    pub fn finish_inline(self) -> String {
        if self.holes.is_empty() {
            return self.text;
        }
        let mut output = self.fork();
        output.text.reserve(self.filled_length());
        Filler::default().fill(&self, &mut output);
        output.text
    }
}
