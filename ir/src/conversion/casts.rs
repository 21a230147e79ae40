//! The casts that keep half-converted IR well typed, and what becomes of them in the end.

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::types::{Side, TypeConverter};
use crate::{
    Diagnostic, InsertPoint, Ir, Op, Rewriter, Type, UnrealizedConversionCast, Value, ValueOwner,
};

/// A rollback needs no bookkeeping here: the ids of undone casts are seen to be stale.
#[derive(Default)]
pub(super) struct Casts {
    pending: IndexMap<Op, (Side, Option<Rc<TypeConverter>>), FxBuildHasher>,
    converted: FxHashMap<(Value, Type), Value>,
}

impl Casts {
    pub fn contains(&self, op: Op) -> bool {
        self.pending.contains_key(&op)
    }

    /// `value` as a `ty`: a value that it was cast from, or else a cast, which later requests share.
    pub fn convert(
        &mut self,
        rw: &mut Rewriter,
        value: Value,
        ty: Type,
        converter: &Rc<TypeConverter>,
    ) -> Value {
        let shared = self.converted.get(&(value, ty)).copied().filter(|cast| !cast.is_erased(rw));
        self.origin_of_type(rw, value, ty).or(shared).unwrap_or_else(|| {
            let cast = self.insert(rw, value, ty, Side::Target, Some(converter.clone()));
            self.converted.insert((value, ty), cast);
            cast
        })
    }

    /// Casts `value` right after its definition.
    pub fn insert(
        &mut self,
        rw: &mut Rewriter,
        value: Value,
        ty: Type,
        side: Side,
        converter: Option<Rc<TypeConverter>>,
    ) -> Value {
        let point = match value.owner(rw) {
            ValueOwner::Result(op, _) => InsertPoint::After(op),
            ValueOwner::Argument(block, _) => InsertPoint::Start(block),
        };
        let cast = rw.at(point, |rw| UnrealizedConversionCast::create(rw, &[value], &[ty]));
        self.pending.insert(*cast, (side, converter));
        cast.result(rw, 0)
    }

    /// Stands in for the result of an erased op until its users are gone too.
    pub fn insert_placeholder(&mut self, rw: &mut Rewriter, before: Op, ty: Type) -> Value {
        let cast = rw
            .at(InsertPoint::Before(before), |rw| UnrealizedConversionCast::create(rw, &[], &[ty]));
        self.pending.insert(*cast, (Side::Source, None));
        cast.result(rw, 0)
    }

    fn origin_of_type(&self, ir: &Ir, value: Value, ty: Type) -> Option<Value> {
        let input = |value: &Value| {
            value.defining_op(ir).filter(|&op| self.contains(op))?.operands(ir).first().copied()
        };
        std::iter::successors(Some(value), input)
            .take(self.pending.len() + 1)
            .find(|origin| origin.ty(ir) == ty)
    }

    /// Removes the casts that cancel out or are unused, and has the converters materialize the others.
    pub fn resolve(&self, rw: &mut Rewriter) -> Result<(), Diagnostic> {
        for &cast in self.pending.keys() {
            if !cast.is_erased(rw)
                && let &[input] = cast.operands(rw)
                && let result = cast.result(rw, 0)
                && let Some(origin) = self.origin_of_type(rw, input, result.ty(rw))
            {
                rw.replace_all_uses(result, origin);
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
    let (input, ty) = (cast.operands(rw).first().copied(), cast.result(rw, 0).ty(rw));
    rw.position_before(cast);
    if let Some(value) = converter
        .zip(input)
        .and_then(|(converter, input)| converter.materialize(rw, side, input, ty))
    {
        rw.replace_op(cast, &[value]);
        return Ok(());
    }
    let from = input.map(|input| format!("'{}'", input.ty(rw))).unwrap_or_default();
    let message = format!(
        "failed to legalize unresolved materialization from ({from}) to ('{ty}') that remained live after conversion"
    );
    let users = cast.users(rw).take(1);
    Err(users.fold(Diagnostic::error(cast.location(rw), message), |error, user| {
        error.with_note(user.location(rw), "see existing live user here")
    }))
}
