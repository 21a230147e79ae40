//! The casts that keep half-converted IR well typed, and what becomes of them in the end.
//!
//! ```text
//! %p = old.make : pair         %a, %b = new.make : i32, i32
//! old.use %p           ->      %p = cast %a, %b            (source: for unconverted users)
//!                              old.use %p
//! ```
//!
//! When `old.use` is converted in turn, it is given `%a, %b`, and the cast is left without a use.
//!
//! The casts belong to the [`Rewriter`] while a conversion runs, and its own methods insert them. So a
//! helper that takes a plain `&mut Rewriter` cannot go round the conversion.

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use send_wrapper::SendWrapper;

use super::types::{Parts, Side, TypeConverter};
use crate::{
    Block, Diagnostic, InsertPoint, Ir, Op, Rewriter, Type, UnrealizedConversionCast, Use, Value,
    ValueOwner,
};

/// A rollback needs no bookkeeping here: the ids of undone casts are seen to be stale.
#[derive(Default)]
pub(crate) struct Casts {
    pending: IndexMap<Op, (Side, Option<Rc<TypeConverter>>), FxBuildHasher>,
    /// The target casts, which later requests share.
    converted: FxHashMap<(Value, Parts), Op>,
    /// That of the running pattern.
    pub(super) converter: Option<Rc<TypeConverter>>,
}

/// The casts of the conversion that is running, if one is. Like a listener, they tie the rewriter to
/// its thread.
pub(crate) type Converting = Option<Box<SendWrapper<Casts>>>;

impl Rewriter {
    /// Runs `body` as a conversion, and returns the casts that it needed.
    pub(super) fn gathering_casts<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> (T, Casts) {
        /// The interpreter goes on after a panic in a pattern, and the conversion has to end then too.
        struct Restore<'a>(&'a mut Rewriter, Converting);
        impl Drop for Restore<'_> {
            fn drop(&mut self) {
                self.0.converting = self.1.take();
            }
        }
        let outer = self.converting.replace(Box::new(SendWrapper::new(Casts::default())));
        let scope = Restore(self, outer);
        let outcome = body(scope.0);
        (outcome, std::mem::take(scope.0.casts_mut()))
    }

    pub(super) fn casts(&self) -> &Casts {
        self.converting.as_ref().expect("a conversion is running")
    }

    pub(super) fn casts_mut(&mut self) -> &mut Casts {
        self.converting.as_mut().expect("a conversion is running")
    }

    /// Whether users of `from` need a cast in order to use `to`.
    #[inline]
    pub(crate) fn needs_cast(&self, from: Value, to: Value) -> bool {
        self.converting.is_some() && from.ty(self) != to.ty(self)
    }

    /// Points `uses`, which expect a `ty`, at a cast of `to`.
    #[cold]
    pub(crate) fn redirect_through_cast(&mut self, uses: &[Use], ty: Type, to: Value) {
        if !uses.is_empty() {
            let cast = self.source_cast(after_definition(self, to), &[to], ty);
            uses.iter().for_each(|&slot| self.set_use(slot, cast));
        }
    }

    /// Gives the users of `value`, which is about to be erased, something to use until they go too.
    #[cold]
    pub(crate) fn leave_placeholder(&mut self, value: Value) {
        let point = match value.owner(self) {
            // Code that empties a block would never be done if each placeholder left another.
            ValueOwner::Result(op, _) if self.casts().contains(op) => return,
            ValueOwner::Result(op, _) if op.block(self).is_none() => return,
            ValueOwner::Result(op, _) => InsertPoint::Before(op),
            ValueOwner::Argument(block, _) => InsertPoint::Start(block),
        };
        if !value.is_unused(self) {
            let placeholder = self.insert_cast(point, &[], &[value.ty(self)], Side::Source, None);
            self.replace_all_uses(value, placeholder.result(self, 0));
        }
    }

    /// One value of the old type `ty` that stands for `values`.
    pub(super) fn source_cast(&mut self, point: InsertPoint, values: &[Value], ty: Type) -> Value {
        let converter = self.casts().converter.clone();
        self.insert_cast(point, values, &[ty], Side::Source, converter).result(self, 0)
    }

    /// `value` as values of the new `types`: those that it was cast from, or else a cast of it.
    pub(super) fn target_cast(&mut self, value: Value, types: Parts) -> Vec<Value> {
        if types.is_empty() {
            return Vec::new();
        }
        if let Some(origin) = self.casts().origin(self, vec![value], &types) {
            return origin;
        }
        let key = (value, types);
        let shared = self.casts().converted.get(&key).copied().filter(|cast| !cast.is_erased(self));
        let cast = shared.unwrap_or_else(|| {
            let point = after_definition(self, value);
            let converter = self.casts().converter.clone();
            let cast = self.insert_cast(point, &[value], &key.1, Side::Target, converter);
            self.casts_mut().converted.insert(key, cast);
            cast
        });
        cast.results(self).to_vec()
    }

    fn insert_cast(
        &mut self,
        point: InsertPoint,
        values: &[Value],
        types: &[Type],
        side: Side,
        converter: Option<Rc<TypeConverter>>,
    ) -> Op {
        let cast = *self.at(point, |rw| UnrealizedConversionCast::create(rw, values, types));
        self.casts_mut().pending.insert(cast, (side, converter));
        cast
    }
}

fn after_definition(ir: &Ir, value: Value) -> InsertPoint {
    match value.owner(ir) {
        ValueOwner::Result(op, _) => InsertPoint::After(op),
        ValueOwner::Argument(block, _) => InsertPoint::Start(block),
    }
}

/// A place for the cast of `values` that replaces a result of `op`: they are all defined there, and
/// the users of `op` come later.
pub(super) fn after_definitions(ir: &Ir, values: &[Value], op: Op) -> InsertPoint {
    let last_in = |block: Block| {
        let definitions = values.iter().filter_map(|value| value.defining_op(ir));
        let here = definitions.filter(|definition| definition.block(ir) == Some(block));
        here.reduce(|last, next| if last.is_before(ir, next) { next } else { last })
    };
    let first_block = values.first().and_then(|value| value.block(ir));
    if let Some(block) = first_block.filter(|_| values.iter().all(|it| it.block(ir) == first_block))
    {
        return last_in(block).map_or(InsertPoint::Start(block), InsertPoint::After);
    }
    let later = op.block(ir).and_then(last_in).filter(|&last| op.is_before(ir, last));
    later.map_or(InsertPoint::Before(op), InsertPoint::After)
}

fn have_types(ir: &Ir, values: &[Value], types: &[Type]) -> bool {
    values.iter().map(|value| value.ty(ir)).eq(types.iter().copied())
}

impl Casts {
    pub(super) fn contains(&self, op: Op) -> bool {
        self.pending.contains_key(&op)
    }

    /// Follows `values` back through casts, to the first that have `types`.
    fn origin(&self, ir: &Ir, values: Vec<Value>, types: &[Type]) -> Option<Vec<Value>> {
        let inputs = |values: &Vec<Value>| {
            let cast = values.first()?.defining_op(ir).filter(|&op| self.contains(op))?;
            cast.results(ir).eq(values.iter().copied()).then(|| cast.operands(ir).to_vec())
        };
        // In a graph region, casts can form a cycle.
        let mut chain = std::iter::successors(Some(values), inputs).take(self.pending.len() + 1);
        chain.find(|origin| have_types(ir, origin, types))
    }

    /// Removes the casts that cancel out or are unused, and has the converters materialize the others.
    pub(super) fn resolve(&self, rw: &mut Rewriter) -> Result<(), Diagnostic> {
        for &cast in self.pending.keys() {
            if !cast.is_erased(rw)
                && let inputs = cast.operands(rw).to_vec()
                && let Some(origin) = self.origin(rw, inputs, &cast.result_types(rw))
            {
                for (result, value) in cast.results(rw).zip(origin) {
                    rw.replace_all_uses(result, value);
                }
            }
        }
        let mut candidates: Vec<Op> = self.pending.keys().copied().collect();
        while let Some(cast) = candidates.pop() {
            if !cast.is_erased(rw) && cast.is_unused(rw) {
                let producers = cast.operands(rw).iter().filter_map(|input| input.defining_op(rw));
                candidates.extend(producers.filter(|&op| self.contains(op)));
                rw.erase_op(cast);
            }
        }
        for (&cast, (side, converter)) in &self.pending {
            if !cast.is_erased(rw) {
                materialize(rw, cast, *side, converter.as_deref())?;
            }
        }
        Ok(())
    }
}

fn materialize(
    rw: &mut Rewriter,
    cast: Op,
    side: Side,
    converter: Option<&TypeConverter>,
) -> Result<(), Diagnostic> {
    let inputs = cast.operands(rw).to_vec();
    let types = cast.result_types(rw);
    rw.position_before(cast);
    let values = converter.and_then(|converter| converter.materialize(rw, side, &inputs, &types));
    if let Some(values) = values.as_ref().filter(|values| have_types(rw, values, &types)) {
        rw.replace_op(cast, values);
        return Ok(());
    }
    let from = quoted(cast.operand_types(rw));
    let to = quoted(types);
    let message = match values {
        Some(values) => {
            let made = quoted(values.iter().map(|value| value.ty(rw)));
            format!("the materialization from ({from}) to ({to}) made ({made})")
        }
        None => format!(
            "failed to legalize unresolved materialization from ({from}) to ({to}) that remained live after conversion"
        ),
    };
    let users = cast.users(rw).take(1);
    Err(users.fold(Diagnostic::error(cast.location(rw), message), |error, user| {
        error.with_note(user.location(rw), "see existing live user here")
    }))
}

fn quoted(types: impl IntoIterator<Item = Type>) -> String {
    types.into_iter().map(|ty| format!("'{ty}'")).collect::<Vec<_>>().join(", ")
}
