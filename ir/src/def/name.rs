//! The name of an op, and through it everything that its declaration says.

use std::any::Any;
use std::fmt;
use std::hash::{Hash, Hasher};

use smallvec::SmallVec;

use super::interface::Maker;
use super::segments::Side;
use super::signatures::ValidSignatures;
use super::{Effect, FoldResult, OpDef, Trait, format, registry, verify};
use crate::{
    Attr, Block, Dictionary, Ir, Name, Op, OpParser, OpPrinter, OpState, ParseResult, Region,
    Rewriter, Value, Values, VerifyResult,
};

/// An op's name: one pointer to its definition, compared by address.
///
/// ```
/// use transform_ir::{OpName, Trait};
///
/// assert!(OpName::get("builtin.module").has_trait(Trait::SymbolTable));
/// assert!(!OpName::get("nobody.knows").is_registered());
/// ```
#[derive(Clone, Copy)]
pub struct OpName(pub(super) &'static OpDef);

impl OpName {
    #[doc(hidden)]
    #[inline]
    pub const fn of(def: &'static OpDef) -> Self {
        OpName(def)
    }

    /// The name `text`, whether or not an op is declared with it.
    pub fn get(text: &str) -> OpName {
        registry::lookup(text).unwrap_or_else(|| registry::intern_unknown(text))
    }

    /// The name `text`, if an op is declared with it.
    pub fn lookup(text: &str) -> Option<OpName> {
        registry::lookup(text)
    }

    /// All declared ops, sorted by name.
    pub fn registered() -> impl Iterator<Item = OpName> {
        registry::sorted().iter().copied()
    }

    /// Whether some op of `dialect` is declared.
    pub fn is_known_dialect(dialect: &str) -> bool {
        registry::has_dialect(dialect)
    }

    /// Fails, naming both declarations, if two ops, types or attributes in this program have one name.
    pub fn check_registry() -> Result<(), String> {
        registry::check()
    }

    /// The op's definition. That of an unknown op is empty.
    #[inline]
    pub fn def(self) -> &'static OpDef {
        self.0
    }

    /// The name as text.
    #[inline]
    pub fn as_str(self) -> &'static str {
        self.0.name
    }

    /// What stands before the first dot.
    pub fn dialect(self) -> &'static str {
        self.0.name.split_once('.').map_or(self.0.name, |(dialect, _)| dialect)
    }

    /// Whether an op is declared with this name.
    #[inline]
    pub fn is_registered(self) -> bool {
        !self.0.rust_path.is_empty()
    }

    /// Whether the op is declared with `wanted`.
    #[inline]
    pub fn has_trait(self, wanted: Trait) -> bool {
        self.0.traits.contains(wanted)
    }

    /// The dialect whose prefix may be left out in the op's regions.
    #[inline]
    pub fn default_dialect(self) -> Option<&'static str> {
        self.0.default_dialect
    }

    /// The table of type `T` that the declaring macro added to the definition.
    #[inline]
    #[doc(hidden)]
    pub fn extension<T: Any>(self) -> Option<&'static T> {
        let extension: &'static dyn Any = self.0.extension?;
        extension.downcast_ref()
    }

    /// Whether `attribute` belongs to the op's definition, unlike a discardable one.
    pub fn is_inherent(self, attribute: &str) -> bool {
        self.0.attributes.iter().any(|declared| declared.name == attribute)
            || Side::BOTH
                .iter()
                .any(|side| side.sizes_name() == attribute && side.needs_sizes(self.0))
    }

    /// Sorts `attributes` into properties, with defaults filled in, and discardable attributes.
    pub(crate) fn split_attributes(self, attributes: &[(Name, Attr)]) -> (Dictionary, Dictionary) {
        if attributes.is_empty() && self.0.attributes.is_empty() {
            return (Dictionary::empty(), Dictionary::empty());
        }
        let resolved = self.0.resolved();
        if attributes.is_empty() {
            return (resolved.default_properties, Dictionary::empty());
        }
        let (mut inherent, mut given) = (SmallVec::<[_; 8]>::new(), 0);
        for &(name, default) in &resolved.properties {
            let value = attributes.iter().rfind(|entry| entry.0 == name).map(|entry| entry.1);
            given += usize::from(value.is_some());
            if let Some(value) = value.or(default) {
                inherent.push((name, value));
            }
        }
        let is_discardable =
            |entry: &(Name, Attr)| resolved.properties.iter().all(|known| known.0 != entry.0);
        let discardable = match given == attributes.len() {
            true => Dictionary::empty(),
            false => Dictionary::new(attributes.iter().copied().filter(is_discardable)),
        };
        (Dictionary::from_sorted(&inherent), discardable)
    }

    /// Whether the op has a syntax besides the generic one.
    #[inline]
    pub fn has_custom_syntax(self) -> bool {
        self.0.format.is_some() || self.0.hooks.syntax.is_some()
    }

    /// Whether that syntax can spell `op`.
    #[inline]
    pub(crate) fn can_print(self, ir: &Ir, op: Op) -> bool {
        self.0.format.is_some()
            || self.0.hooks.syntax.is_some_and(|(.., can_print)| can_print(ir, op))
    }

    /// Reads the op's own syntax, after its name.
    pub(crate) fn parse(self, p: &mut OpParser, state: &mut OpState) -> ParseResult {
        match (self.0.format, self.0.hooks.syntax) {
            (Some(steps), _) => format::parse(self.0, steps, p, state),
            (None, Some((parse, ..))) => parse(p, state),
            (None, None) => Err(p.op_error("has no custom assembly form")),
        }
    }

    /// Prints the op's own syntax, after its name.
    pub(crate) fn print(self, op: Op, p: &mut OpPrinter) {
        match (self.0.format, self.0.hooks.syntax) {
            (Some(steps), _) => format::print(self.0, steps, op, p),
            (None, Some((_, print, _))) => print(op, p),
            (None, None) => {}
        }
    }

    /// Checks all that the declaration says, then the [`Verify`](crate::Verify) hook.
    pub fn verify(self, ir: &Ir, op: Op) -> VerifyResult {
        self.verify_knowing(ir, op, &mut ValidSignatures::default())
    }

    #[inline]
    pub(crate) fn verify_knowing(
        self,
        ir: &Ir,
        op: Op,
        valid: &mut ValidSignatures,
    ) -> VerifyResult {
        if self.is_registered() { verify::verify(self.0, ir, op, valid) } else { Ok(()) }
    }

    /// Runs the [`VerifyRegions`](crate::VerifyRegions) hook.
    pub fn verify_regions(self, ir: &Ir, op: Op) -> VerifyResult {
        self.0.hooks.verify_regions.map_or(Ok(()), |verify| verify(ir, op))
    }

    /// Whether the op has a [`VerifySymbolUses`](crate::VerifySymbolUses) hook.
    #[inline]
    pub(crate) fn has_symbol_uses(self) -> bool {
        self.0.hooks.verify_symbol_uses.is_some()
    }

    /// Runs the [`VerifySymbolUses`](crate::VerifySymbolUses) hook.
    pub(crate) fn verify_symbol_uses(self, ir: &Ir, op: Op) -> VerifyResult {
        self.0.hooks.verify_symbol_uses.map_or(Ok(()), |verify| verify(ir, op))
    }

    /// Calls `name` for each result that has a suggested name.
    pub(crate) fn name_results(self, ir: &Ir, op: Op, name: &mut dyn FnMut(Value, &str)) {
        if let Some(suggestion) = self.0.result_name
            && let Some(result) = op.results(ir).get(0)
        {
            name(result, suggestion);
        } else if let Some((name_results, _)) = self.0.hooks.names {
            name_results(ir, op, name);
        } else if self.0.results.len() > 1 && !self.has_trait(Trait::UnnamedResults) {
            // As in ODS, an op with several result fields lends their names to the values.
            for (index, field) in self.0.results.iter().enumerate() {
                if let Some(first) = self.result_group(ir, op, index).get(0) {
                    name(first, field.name);
                }
            }
        }
    }

    /// Calls `name` for each argument of `region` that has a suggested name.
    pub(crate) fn name_arguments(
        self,
        ir: &Ir,
        op: Op,
        region: Region,
        name: &mut dyn FnMut(Value, &str),
    ) {
        if let Some((_, name_arguments)) = self.0.hooks.names {
            name_arguments(ir, op, region, name);
        }
    }

    /// Whether the op has a [`Fold`](crate::Fold) hook.
    #[inline]
    #[doc(hidden)]
    pub fn can_fold(self) -> bool {
        self.0.hooks.fold.is_some()
    }

    /// Runs the [`Fold`](crate::Fold) hook.
    #[doc(hidden)]
    pub fn fold(self, rw: &mut Rewriter, op: Op, constants: &[Option<Attr>]) -> FoldResult {
        self.0.hooks.fold.map_or(FoldResult::Unchanged, |fold| fold(rw, op, constants))
    }

    /// The op's canonicalizations, in the order in which to try them.
    #[inline]
    pub(crate) fn canonicalizations(self) -> &'static [crate::rewrite::Rooted] {
        let find = || crate::rewrite::Rooted::canonicalizing(self);
        self.0.resolved().canonicalizations.get_or_init(find)
    }

    /// Calls `add` for the op's own effects, not those of nested ops. False if they are unknown.
    #[inline]
    pub fn effects(self, ir: &Ir, op: Op, add: &mut dyn FnMut(Effect, Option<Value>)) -> bool {
        if let Some(effects) = self.0.hooks.effects {
            effects(ir, op, add);
            return true;
        }
        self.has_trait(Trait::NoMemoryEffect) || self.declared_effects(ir, op, add)
    }

    fn declared_effects(self, ir: &Ir, op: Op, add: &mut dyn FnMut(Effect, Option<Value>)) -> bool {
        if !self.0.resolved().declares_effects {
            return self.has_trait(Trait::RecursiveMemoryEffects);
        }
        let with_effects = |fields: &'static [super::ValueDef]| {
            fields.iter().enumerate().filter(|(_, field)| !field.effects.is_empty())
        };
        for (index, field) in with_effects(self.0.operands) {
            for &value in self.operand_group(ir, op, index) {
                field.effects.iter().for_each(|&effect| add(effect, Some(value)));
            }
        }
        for (index, field) in with_effects(self.0.results) {
            for value in self.result_group(ir, op, index) {
                field.effects.iter().for_each(|&effect| add(effect, Some(value)));
            }
        }
        self.0.effects.iter().for_each(|&effect| add(effect, None));
        true
    }

    /// Whether the op, with all that it holds, may run where it otherwise would not. With
    /// `is_reached`, it would run later with the same operands.
    pub(crate) fn is_speculatable(self, ir: &Ir, op: Op, is_reached: bool) -> bool {
        let mut pending: SmallVec<[Op; 8]> = smallvec::smallvec![op];
        while let Some(op) = pending.pop() {
            let name = op.name(ir);
            let recursive = name.has_trait(Trait::RecursivelySpeculatable);
            let by_itself = match name.0.hooks.speculate {
                _ if is_reached && name.has_trait(Trait::SpeculatableIfReached) => true,
                Some(is_speculatable) => is_speculatable(ir, op),
                None => recursive || name.has_trait(Trait::AlwaysSpeculatable),
            };
            if !by_itself {
                return false;
            }
            if recursive {
                pending.extend(op.regions(ir).flat_map(|region| region.ops(ir)));
            }
        }
        true
    }

    fn maker<I: ?Sized + 'static>(self) -> Option<&'static Maker<I>> {
        self.0.resolved().interfaces.iter().find_map(|&maker| (maker as &dyn Any).downcast_ref())
    }

    /// Whether the interface `I`, written `dyn Trait`, is attached to the op.
    pub fn implements<I: ?Sized + super::Interface>(self) -> bool {
        self.maker::<I>().is_some()
    }

    /// `op` as the interface `I`, written `dyn Trait`, if that is attached to it.
    pub(crate) fn interface<I: ?Sized + 'static>(self, ir: &Ir, op: Op) -> Option<Box<I>> {
        self.maker::<I>().map(|maker| maker.0(ir, op))
    }

    /// The positions, among all operands of `op`, of those that the field at `index` stands for.
    #[inline]
    pub fn operand_range(self, ir: &Ir, op: Op, index: usize) -> std::ops::Range<usize> {
        Side::Operands.range(self.0, ir, op, op.operands(ir).len(), index)
    }

    /// The operands of `op` that the operand field at `index` stands for.
    #[inline(always)]
    pub fn operand_group(self, ir: &Ir, op: Op, index: usize) -> &[Value] {
        let operands = op.operands(ir);
        &operands[Side::Operands.trusted_range(self.0, ir, op, operands.len(), index)]
    }

    /// The results of `op` that the result field at `index` stands for.
    #[inline]
    pub fn result_group(self, ir: &Ir, op: Op, index: usize) -> Values {
        let results = op.results(ir);
        results.slice(Side::Results.trusted_range(self.0, ir, op, results.len(), index))
    }

    /// The successors of `op` that the successor field at `index` stands for.
    #[doc(hidden)]
    pub fn successor_group(self, ir: &Ir, op: Op, index: usize) -> &[Block] {
        let rest = op.successors(ir).get(index..).unwrap_or_default();
        if self.0.successors[index].arity.is_variadic() { rest } else { &rest[..rest.len().min(1)] }
    }

    /// The attribute of `op` that is declared at `index`, or else its default.
    #[inline]
    pub fn attribute(self, ir: &Ir, op: Op, index: usize) -> Option<Attr> {
        let (name, default) = self.0.resolved().attributes[index];
        super::segments::find(op.properties(ir).entries(), name).or(default)
    }

    #[cold]
    pub(super) fn invalid_attribute(self, index: usize) -> ! {
        panic!("'{self}' has no valid attribute '{}'", self.0.attributes[index].name)
    }

    /// Sets the attribute of `op` that is declared at `index`, or removes it.
    #[doc(hidden)]
    pub fn set_attribute(self, rw: &mut Rewriter, op: Op, index: usize, value: Option<Attr>) {
        let (name, _) = self.0.resolved().attributes[index];
        match value {
            Some(value) => rw.set_attr(op, name, value),
            None => rw.remove_attr(op, name.as_str()),
        }
    }

    /// Replaces the operands of `op` that the field at `index` stands for, keeping segment sizes right.
    pub fn set_operand_group(self, rw: &mut Rewriter, op: Op, index: usize, values: &[Value]) {
        let range = self.operand_range(rw, op, index);
        if range.len() == values.len() {
            return range.zip(values).for_each(|(at, &value)| rw.set_operand(op, at, value));
        }
        let mut operands = op.operands(rw).to_vec();
        operands.splice(range, values.iter().copied());
        if let Some(name) = self.0.resolved().segment_names[Side::Operands as usize] {
            let length = |field| {
                if field == index { values.len() } else { self.operand_range(rw, op, field).len() }
            };
            let sizes = super::segments::sizes_attr((0..self.0.operands.len()).map(length));
            rw.set_attr(op, name, sizes);
        }
        rw.set_operands(op, &operands);
    }
}

impl PartialEq for OpName {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for OpName {}

impl PartialEq<&str> for OpName {
    fn eq(&self, other: &&str) -> bool {
        self.as_str() == *other
    }
}

impl Hash for OpName {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

impl From<&str> for OpName {
    fn from(text: &str) -> Self {
        OpName::get(text)
    }
}

impl From<Name> for OpName {
    fn from(name: Name) -> Self {
        OpName::get(name.as_str())
    }
}

impl fmt::Display for OpName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl fmt::Debug for OpName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), f)
    }
}
