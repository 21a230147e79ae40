//! The constant table that describes one op.

use std::any::Any;
use std::collections::BTreeSet;
use std::sync::OnceLock;

use super::format::{FormatPlan, Step};
use super::hooks::Hooks;
use super::interface;
use super::segments::{PlainFields, Side};
use super::{Arity, AttrCodec, Constraint, Effect, TraitSet};
use crate::{Attr, Dictionary, Ir, Name, Op, Type};

/// Everything that a declaration says about an op. The macros write these; [`OpName::def`](crate::OpName::def)
/// gives one to read.
pub struct OpDef {
    /// The op's full name.
    pub name: &'static str,
    /// Its doc comment.
    pub docs: &'static str,
    /// The path of the Rust type that declares it. Empty for an unknown op.
    pub rust_path: &'static str,
    /// The file and line of the declaration.
    pub declared_at: (&'static str, u32),
    /// Its operands, a group per field.
    pub operands: &'static [ValueDef],
    /// Its results, a group per field.
    pub results: &'static [ValueDef],
    /// Its inherent attributes, without the segment sizes.
    pub attributes: &'static [AttrDef],
    /// Its regions.
    pub regions: &'static [RegionDef],
    /// Its successors.
    pub successors: &'static [SuccessorDef],
    /// Its traits.
    pub traits: TraitSet,
    /// How the types of its fields depend on each other.
    pub relations: &'static [Relation],
    /// Effects that concern no particular value.
    pub effects: &'static [Effect],
    /// The op that ends each of its blocks, and that its syntax may leave out.
    pub terminator: Option<&'static str>,
    /// The ops that it may stand in. Any, if empty.
    pub parents: &'static [&'static str],
    /// The dialect whose prefix may be left out in its regions.
    pub default_dialect: Option<&'static str>,
    /// What its first result is called in print.
    pub result_name: Option<&'static str>,
    /// Its format string. Empty if it has none.
    pub format_text: &'static str,
    #[doc(hidden)]
    pub format: Option<&'static [Step]>,
    #[doc(hidden)]
    pub hooks: Hooks,
    #[doc(hidden)]
    pub extension: Option<&'static (dyn Any + Sync)>,
    #[doc(hidden)]
    pub position_in_family: usize,
    /// The results and attributes that the op's `create` takes, if it has one.
    #[doc(hidden)]
    pub given_to_create: Option<&'static [Slot]>,
    #[doc(hidden)]
    pub cache: &'static dyn CacheSlot,
}

impl OpDef {
    /// The definition of an unknown op, which says nothing.
    pub(super) fn named(name: &'static str) -> Self {
        OpDef {
            name,
            docs: "",
            rust_path: "",
            declared_at: ("", 0),
            operands: &[],
            results: &[],
            attributes: &[],
            regions: &[],
            successors: &[],
            traits: TraitSet::new(super::foreign::traits_of(name)),
            relations: &[],
            effects: &[],
            terminator: None,
            parents: &[],
            default_dialect: None,
            result_name: None,
            format_text: "",
            format: None,
            hooks: Hooks::NONE,
            extension: None,
            position_in_family: 0,
            given_to_create: None,
            cache: Box::leak(Box::new(Cache::new())),
        }
    }

    #[inline]
    pub(super) fn resolved(&'static self) -> &'static Resolved {
        self.cache.get().0.get_or_init(|| Box::leak(Box::new(Resolved::new(self))))
    }

    /// The name of the field at `slot`.
    pub fn name_of(&self, slot: Slot) -> &'static str {
        match slot {
            Slot::Operand(index) => self.operands[index].name,
            Slot::Result(index) => self.results[index].name,
            Slot::Attribute(index) => self.attributes[index].name,
        }
    }
}

/// One field that stands for operands or results.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ValueDef {
    /// Its name.
    pub name: &'static str,
    /// Its doc comment.
    pub docs: &'static str,
    /// How many values it stands for.
    pub arity: Arity,
    /// The types that they may have.
    pub constraint: Constraint,
    /// What the op does to each.
    pub effects: &'static [Effect],
    /// For a list of lists, the index of the attribute that holds their lengths.
    pub segments: Option<usize>,
    /// For the operands of a `#[mixed]` list, the index of the attribute that holds its constants.
    pub constants: Option<usize>,
    /// For results, the index of the operand field whose types `create` gives them.
    pub like: Option<usize>,
}

#[doc(hidden)]
impl ValueDef {
    pub const fn new(
        name: &'static str,
        docs: &'static str,
        (arity, constraint): (Arity, Constraint),
        effects: &'static [Effect],
    ) -> Self {
        ValueDef {
            name,
            docs,
            arity,
            constraint,
            effects,
            segments: None,
            constants: None,
            like: None,
        }
    }

    pub const fn constants(self, attribute: usize) -> Self {
        ValueDef { constants: Some(attribute), ..self }
    }

    pub const fn like(self, operand: usize) -> Self {
        ValueDef { like: Some(operand), ..self }
    }

    pub const fn segments(self, attribute: usize) -> Self {
        ValueDef { segments: Some(attribute), ..self }
    }
}

/// An inclusive range of integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    /// The least value.
    pub min: i64,
    /// The greatest value.
    pub max: i64,
}

impl Bounds {
    /// Every integer.
    pub const ANY: Bounds = Bounds { min: i64::MIN, max: i64::MAX };

    /// Whether `value` is in the range.
    pub const fn contains(self, value: i64) -> bool {
        self.min <= value && value <= self.max
    }
}

/// One inherent attribute.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct AttrDef {
    /// Its name.
    pub name: &'static str,
    /// Its doc comment.
    pub docs: &'static str,
    /// What it holds, and how that is written.
    #[doc(hidden)]
    pub codec: AttrCodec,
    /// Whether a valid op may lack it.
    pub optional: bool,
    /// The bounds on its value, or on each of its elements.
    pub range: Bounds,
    /// The bounds on its length.
    pub length: Bounds,
    default: Option<fn() -> Option<Attr>>,
}

impl AttrDef {
    /// The value that it has when none is given.
    pub fn default_value(&self) -> Option<Attr> {
        self.default.and_then(|default| default())
    }

    /// Whether it says nothing but that it is there.
    pub fn is_flag(&self) -> bool {
        self.codec.is_unit
    }

    /// Whether `attr` is of its kind, within its bounds or not.
    pub fn is_of_kind(&self, attr: Attr) -> bool {
        (self.codec.accepts)(attr)
    }

    /// Reads a value as the op's format writes it, such as the keyword of an enum.
    pub fn parse(&self, parser: &mut crate::Parser) -> crate::ParseResult<Attr> {
        (self.codec.parse)(parser)
    }
}

#[doc(hidden)]
impl AttrDef {
    pub const fn new(
        name: &'static str,
        docs: &'static str,
        codec: AttrCodec,
        optional: bool,
    ) -> Self {
        AttrDef {
            name,
            docs,
            codec,
            optional,
            range: Bounds::ANY,
            length: Bounds::ANY,
            default: None,
        }
    }

    pub const fn optional(self) -> Self {
        AttrDef { optional: true, ..self }
    }

    pub const fn default(self, default: fn() -> Option<Attr>) -> Self {
        AttrDef { default: Some(default), ..self }
    }

    pub const fn range(self, range: Bounds) -> Self {
        AttrDef { range, ..self }
    }

    pub const fn length(self, length: Bounds) -> Self {
        AttrDef { length, ..self }
    }
}

/// One field that stands for regions.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct RegionDef {
    /// Its name.
    pub name: &'static str,
    /// Its doc comment.
    pub docs: &'static str,
    /// How many regions it stands for. An optional region always exists, but may be empty.
    pub arity: Arity,
    /// How many blocks each may have.
    pub blocks: Bounds,
    /// The types of the entry block's arguments, given an op that has all but its blocks.
    pub arguments: Option<fn(&Ir, Op) -> Vec<Type>>,
}

#[doc(hidden)]
impl RegionDef {
    pub const fn new(name: &'static str, docs: &'static str, arity: Arity, blocks: Bounds) -> Self {
        RegionDef { name, docs, arity, blocks, arguments: None }
    }

    pub const fn arguments(self, arguments: fn(&Ir, Op) -> Vec<Type>) -> Self {
        RegionDef { arguments: Some(arguments), ..self }
    }
}

/// One field that stands for successors.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SuccessorDef {
    /// Its name.
    pub name: &'static str,
    /// Its doc comment.
    pub docs: &'static str,
    /// How many blocks it stands for.
    pub arity: Arity,
}

#[doc(hidden)]
impl SuccessorDef {
    pub const fn new(name: &'static str, docs: &'static str, arity: Arity) -> Self {
        SuccessorDef { name, docs, arity }
    }
}

/// A field that has a type, by its index in the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// One of [`OpDef::operands`].
    Operand(usize),
    /// One of [`OpDef::results`].
    Result(usize),
    /// One of [`OpDef::attributes`].
    Attribute(usize),
}

/// A rule between the types of fields. It is verified, and lets a format leave types out.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Relation {
    /// All these have one type. Variadic fields match element by element.
    Same(&'static [Slot]),
    /// The type of the first field is computed from that of the second.
    Derived(Slot, Slot, fn(Type) -> Option<Type>),
}

/// Room in a table for what is computed from it on first use.
pub struct Cache(OnceLock<&'static Resolved>);

impl Cache {
    /// An empty one.
    #[allow(clippy::new_without_default)]
    pub const fn new() -> Self {
        Cache(OnceLock::new())
    }
}

/// Holds a [`Cache`] behind `dyn`. Were the cell in plain sight, Clippy's `mutable_key_type` would warn
/// in every crate that uses an op's name as a key, although it hashes by address.
pub trait CacheSlot: Sync {
    fn get(&self) -> &Cache;
}

impl CacheSlot for Cache {
    fn get(&self) -> &Cache {
        self
    }
}

/// The parts of a definition that cannot be constants, or are too slow to work out for each op.
pub(super) struct Resolved {
    /// Each declared attribute's name and default.
    pub attributes: Vec<(Name, Option<Attr>)>,
    /// The name of each property in dictionary order, with its value in an op that is not given it.
    pub properties: Vec<(Name, Option<Attr>)>,
    /// The properties of an op that is given none.
    pub default_properties: Dictionary,
    /// The names of the attributes that hold operand and result segment sizes, where they are needed.
    pub segment_names: [Option<Name>; 2],
    pub plain_fields: [PlainFields; 2],
    pub format: FormatPlan,
    pub interfaces: Vec<&'static (dyn Any + Sync)>,
    pub declares_effects: bool,
    /// How a constructor that is given no result types finds them.
    pub results_from_operands: OnceLock<super::inference::Plan>,
    pub canonicalizations: OnceLock<Vec<crate::rewrite::Rooted>>,
}

impl Resolved {
    fn new(def: &'static OpDef) -> Self {
        let mut values = def.operands.iter().chain(def.results);
        let attributes: Vec<_> = def
            .attributes
            .iter()
            .map(|attr| (Name::new(attr.name), attr.default_value()))
            .collect();
        let stored = attributes.iter().zip(def.attributes).filter(|(_, attr)| !attr.optional);
        let default_properties =
            Dictionary::new(stored.filter_map(|(&(name, default), _)| Some((name, default?))));
        let segment_names =
            Side::BOTH.map(|side| side.needs_sizes(def).then(|| Name::new(side.sizes_name())));
        let names = attributes.iter().map(|&(name, _)| name);
        let names: BTreeSet<Name> = names.chain(segment_names.into_iter().flatten()).collect();
        Resolved {
            properties: names
                .into_iter()
                .map(|name| (name, default_properties.get(&name)))
                .collect(),
            default_properties,
            attributes,
            segment_names,
            plain_fields: Side::BOTH.map(|side| side.plain_fields(def)),
            format: FormatPlan::new(def),
            canonicalizations: OnceLock::new(),
            results_from_operands: OnceLock::new(),
            interfaces: interface::attached_to(def),
            declares_effects: !def.effects.is_empty()
                || values.any(|value| !value.effects.is_empty()),
        }
    }
}
