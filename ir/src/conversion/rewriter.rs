//! The rewriter that conversion patterns are given.

use std::ops::{Deref, DerefMut};
use std::rc::Rc;

use super::TypeConverter;
use super::driver::Legalizer;
use super::types::Side;
use crate::{Block, Ir, Op, Region, Rewriter, Type, Use, Value};

/// A [`Rewriter`] whose replacements may change types: the old users get a cast, which goes away if
/// they are converted too.
pub struct ConversionRewriter<'a, 'conversion> {
    pub(super) rw: &'a mut Rewriter,
    pub(super) legalizer: &'a mut Legalizer<'conversion>,
    pub(super) converter: Option<Rc<TypeConverter>>,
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

impl ConversionRewriter<'_, '_> {
    /// What the pattern's converter makes of `types`.
    pub fn convert_types(&self, types: &[Type]) -> Option<Vec<Type>> {
        self.converter
            .as_ref()
            .map_or_else(|| Some(types.to_vec()), |converter| converter.convert_all(types))
    }

    /// `value` with its type converted.
    pub fn convert_value(&mut self, value: Value) -> Option<Value> {
        let Some(converter) = &self.converter else { return Some(value) };
        let ty = converter.convert(value.ty(self.rw))?;
        Some(self.legalizer.casts.convert(self.rw, value, ty, converter))
    }

    /// Replaces the results of `op` by `values`, of any types, and erases it.
    pub fn replace_op(&mut self, op: impl Into<Op>, values: &[Value]) {
        let op = op.into();
        self.redirect_results(op, values);
        self.rw.replace_op(op, values);
    }

    /// Replaces the results of `op` by those of `new`, of any types, and erases it.
    pub fn replace_op_with(&mut self, op: impl Into<Op>, new: impl Into<Op>) {
        let (op, new) = (op.into(), new.into());
        self.redirect_results(op, &new.results(self).to_vec());
        self.rw.replace_op_with(op, new);
    }

    /// Erases `op`. The conversion fails if users of its results are left in the end.
    pub fn erase_op(&mut self, op: impl Into<Op>) {
        let op = op.into();
        for result in op.results(self) {
            if !result.is_unused(self) {
                let ty = result.ty(self);
                let placeholder = self.legalizer.casts.insert_placeholder(self.rw, op, ty);
                self.rw.replace_all_uses(result, placeholder);
            }
        }
        self.rw.erase_op(op);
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
        let ir: &Ir = self.rw;
        let definition = to.defining_op(ir).and_then(|op| Some((op, op.block(ir)?)));
        let comes_too_early = |user: Op| {
            definition.is_some_and(|(op, block)| {
                user.ancestor_in(ir, block).is_some_and(|it| !op.is_before(ir, it))
            })
        };
        let uses: Vec<Use> =
            from.uses(ir).filter(|&it| !comes_too_early(it.owner(ir)) && wanted(ir, it)).collect();
        self.redirect(&uses, from.ty(self), to);
    }

    /// Gives the arguments of `block` new types. Its ops see the old ones until they are converted.
    pub fn convert_signature(&mut self, block: Block, types: &[Type]) {
        for (argument, &ty) in block.arguments(self).to_vec().into_iter().zip(types) {
            let old = argument.ty(self);
            if old != ty {
                let uses: Vec<Use> = argument.uses(self).collect();
                self.rw.set_type(argument, ty);
                self.redirect(&uses, old, argument);
            }
        }
    }

    /// Converts the argument types of the entry block of `region`. Returns false if one has no conversion.
    #[must_use]
    pub fn convert_entry_signature(&mut self, region: Region) -> bool {
        let Some(entry) = region.entry(self) else { return true };
        self.convert_types(&entry.argument_types(self))
            .map(|types| self.convert_signature(entry, &types))
            .is_some()
    }

    /// Legalizes the ops in `region` now, ahead of their turn. Returns whether the conversion can accept the result.
    #[must_use]
    pub fn legalize_region(&mut self, region: Region) -> bool {
        self.legalizer.legalize_region(self.rw, region)
    }

    /// Uses of results that keep their type are left to the replacement itself, which listeners follow.
    fn redirect_results(&mut self, op: Op, values: &[Value]) {
        for (result, &value) in op.results(self).zip(values) {
            if result.ty(self) != value.ty(self) {
                self.redirect(&result.uses(self).collect::<Vec<_>>(), result.ty(self), value);
            }
        }
    }

    fn redirect(&mut self, uses: &[Use], ty: Type, mut to: Value) {
        if !uses.is_empty() && to.ty(self) != ty {
            to = self.legalizer.casts.insert(self.rw, to, ty, Side::Source, self.converter.clone());
        }
        uses.iter().for_each(|&slot| self.rw.set_use(slot, to));
    }
}
