//! The rewriter that conversion patterns are given.

use std::ops::{Deref, DerefMut};

use smallvec::smallvec;

use super::Converted;
use super::casts::after_definitions;
use super::driver::Legalizer;
use super::types::{Parts, unconvertible};
use crate::{
    Block, InsertPoint, Ir, Matched, Op, OpState, Refusal, Region, Rewriter, Type, Use, Value,
    require,
};

/// A [`Rewriter`], and the type converter of the running pattern.
///
/// While a conversion runs, the rewriter's own methods keep the IR well typed. If a value is replaced by
/// one of another type, or is given another type, its users get a cast, which goes away when they are
/// converted too. If it is erased, they get a placeholder, and the conversion fails unless they go too.
/// So this can be passed to any function that takes a `&mut Rewriter`.
pub struct ConversionRewriter<'a, 'conversion> {
    pub(super) rw: &'a mut Rewriter,
    pub(super) legalizer: &'a mut Legalizer<'conversion>,
}

impl Deref for ConversionRewriter<'_, '_> {
    type Target = Rewriter;

    fn deref(&self) -> &Rewriter {
        self.rw
    }
}

impl DerefMut for ConversionRewriter<'_, '_> {
    fn deref_mut(&mut self) -> &mut Rewriter {
        self.rw
    }
}

/// These are the rewriter's own. Through `DerefMut`, their arguments could not read the IR.
impl ConversionRewriter<'_, '_> {
    /// See [`Rewriter::create`].
    pub fn create(&mut self, state: OpState) -> Op {
        self.rw.create(state)
    }

    /// Replaces the results of `op` by `values`, of any types, and erases it.
    pub fn replace_op(&mut self, op: impl Into<Op>, values: &[Value]) {
        self.rw.replace_op(op, values);
    }

    /// Replaces the results of `op` by those of `new`, of any types, and erases it.
    pub fn replace_op_with(&mut self, op: impl Into<Op>, new: impl Into<Op>) {
        self.rw.replace_op_with(op, new);
    }

    /// Erases `op`. The conversion fails if users of its results are left in the end.
    pub fn erase_op(&mut self, op: impl Into<Op>) {
        self.rw.erase_op(op);
    }
}

impl ConversionRewriter<'_, '_> {
    pub(super) fn parts(&self, ty: Type) -> Result<Parts, Refusal> {
        match &self.rw.casts().converter {
            Some(converter) => converter.parts(ty).ok_or_else(|| unconvertible(ty)),
            None => Ok(smallvec![ty]),
        }
    }

    /// What the pattern's converter makes of `types`, end to end.
    pub fn convert_types(&self, types: &[Type]) -> Option<Vec<Type>> {
        self.converted_types(types).ok()
    }

    /// Like [`convert_types`](Self::convert_types), and says which type has no rule.
    pub fn converted_types(&self, types: &[Type]) -> Result<Vec<Type>, Refusal> {
        let mut converted = Vec::with_capacity(types.len());
        for &ty in types {
            converted.extend(self.parts(ty)?);
        }
        Ok(converted)
    }

    /// `value` with its type converted, if that gives one type.
    pub fn convert_value(&mut self, value: Value) -> Option<Value> {
        self.converted(value).ok()
    }

    /// What `old`, which is one value or some, has become. [`Converted`] lists the shapes to ask for.
    pub fn converted<New: Converted<Old>, Old>(&mut self, old: Old) -> Result<New, Refusal> {
        New::convert(old, self)
    }

    /// What all of `values` have become, end to end.
    pub fn converted_values(&mut self, values: &[Value]) -> Result<Vec<Value>, Refusal> {
        Ok(self.converted::<Vec<Vec<Value>>, _>(values.to_vec())?.concat())
    }

    /// Replaces each result of `op` by any number of values, and erases it.
    ///
    /// # Panics
    /// Unless there is one group for each result.
    pub fn replace_op_with_groups(&mut self, op: impl Into<Op>, groups: &[impl AsRef<[Value]>]) {
        let op = op.into();
        let values = self.stand_ins(op, groups);
        self.rw.replace_op(op, &values);
    }

    /// Replaces `op` by `new`, whose results are what the converter makes of those of `op`, end to end.
    pub fn replace_op_with_expanded(&mut self, op: impl Into<Op>, new: impl Into<Op>) -> Matched {
        let (op, new) = (op.into(), new.into());
        let results = new.results(self).to_vec();
        let needed = self.converted_types(&op.result_types(self))?.len();
        require!(results.len() == needed, "the new op has {} results, not {needed}", results.len());
        let mut rest = results.as_slice();
        let mut groups = Vec::new();
        for ty in op.result_types(self) {
            let (group, later) = rest.split_at(self.parts(ty)?.len());
            groups.push(group);
            rest = later;
        }
        let values = self.stand_ins(op, &groups);
        self.rw.replace_op_as(op, new, &values);
        Ok(())
    }

    /// One value for each result of `op`: its group's only value, or a cast of the group.
    fn stand_ins(&mut self, op: Op, groups: &[impl AsRef<[Value]>]) -> Vec<Value> {
        let types = op.result_types(self);
        assert!(
            types.len() == groups.len(),
            "a '{}' op with {} results cannot be replaced by {} groups of values",
            op.name(self),
            types.len(),
            groups.len()
        );
        let stand_in = |(group, ty): (&[Value], Type)| match *group {
            [only] => only,
            _ => self.rw.source_cast(after_definitions(self.rw, group, op), group, ty),
        };
        groups.iter().map(AsRef::as_ref).zip(types).map(stand_in).collect()
    }

    /// Makes the uses of `from` uses of `to`, of any type. If `to` is the result of an op, that op and
    /// those before it in its block keep `from`.
    pub fn replace_all_uses(&mut self, from: Value, to: Value) {
        self.replace_uses_if(from, to, |_, _| true);
    }

    /// Like [`replace_all_uses`](Self::replace_all_uses), for the uses that `wanted` accepts.
    pub fn replace_uses_if(
        &mut self,
        from: Value,
        to: Value,
        mut wanted: impl FnMut(&Ir, Use) -> bool,
    ) {
        let definition = to.defining_op(self).and_then(|op| Some((op, op.block(self)?)));
        self.rw.replace_uses_if(from, to, |ir, slot| {
            let comes_too_early = definition.is_some_and(|(op, block)| {
                slot.owner(ir).ancestor_in(ir, block).is_some_and(|user| !op.is_before(ir, user))
            });
            !comes_too_early && wanted(ir, slot)
        });
    }

    /// Gives the arguments of `block` new types, one for one. Its ops see the old ones until they are
    /// converted.
    pub fn convert_signature(&mut self, block: Block, types: &[Type]) {
        for (argument, &ty) in block.arguments(self).to_vec().into_iter().zip(types) {
            if argument.ty(self) != ty {
                self.rw.set_type(argument, ty);
            }
        }
    }

    /// Turns each argument of `block` into what the converter makes of it. Its ops see the old ones
    /// until they are converted. The ops that branch to it have to be converted too.
    pub fn convert_block_signature(&mut self, block: Block) -> Matched {
        let mut index = 0;
        for old in block.arguments(self).to_vec() {
            let ty = old.ty(self);
            let parts = self.parts(ty)?;
            match parts[..] {
                [only] if only == ty => {}
                [only] => self.rw.set_type(old, only),
                _ => self.expand_argument(block, index, &parts),
            }
            index += parts.len();
        }
        Ok(())
    }

    fn expand_argument(&mut self, block: Block, index: usize, parts: &[Type]) {
        let rw = &mut *self.rw;
        let old = block.argument(rw, index);
        let mut arguments = Vec::new();
        for (offset, &ty) in parts.iter().enumerate() {
            let argument = rw.insert_argument(block, index + 1 + offset, ty);
            rw.set_argument_location(argument, old.location(rw));
            arguments.push(argument);
        }
        let whole = rw.source_cast(InsertPoint::Start(block), &arguments, old.ty(rw));
        rw.replace_all_uses(old, whole);
        rw.erase_argument(block, index);
    }

    /// Converts the argument types of the entry block of `region`. Returns false if one has no conversion.
    #[must_use]
    pub fn convert_entry_signature(&mut self, region: Region) -> bool {
        region.entry(self).is_none_or(|entry| self.convert_block_signature(entry).is_ok())
    }

    /// Legalizes the ops in `region` now, ahead of their turn. Returns whether the conversion can accept the result.
    #[must_use]
    pub fn legalize_region(&mut self, region: Region) -> bool {
        self.legalizer.legalize_region(self.rw, region)
    }
}
