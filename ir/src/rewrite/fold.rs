//! Running an op's fold, and the folds that its traits imply.

use smallvec::SmallVec;

use crate::panics::Site;
use crate::{Attr, FoldResult, InsertPoint, Ir, Op, OpFoldResult, Rewriter, Trait, Value};

/// How often [`Rewriter::fold_new`] lets an op fold in place, in case a fold never settles.
const MAX_FOLDS_IN_PLACE: usize = 64;

const FOLDING_TRAITS: [Trait; 4] =
    [Trait::Commutative, Trait::CastLike, Trait::Idempotent, Trait::Involution];

/// What [`Rewriter::try_fold`] did.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Folded {
    /// Nothing.
    Unchanged,
    /// The op was simplified and is still there.
    InPlace,
    /// These values replaced the op.
    Replaced(SmallVec<[Value; 1]>),
}

impl Rewriter {
    /// Folds `op` once. Constants that it folds to are created before it.
    pub fn try_fold(&mut self, op: impl Into<Op>) -> Folded {
        let op = op.into();
        let name = op.name(self);
        let has_folding_trait = FOLDING_TRAITS.iter().any(|&it| name.has_trait(it));
        if name.has_trait(Trait::ConstantLike) || !name.can_fold() && !has_folding_trait {
            return Folded::Unchanged;
        }
        let mut constants = SmallVec::<[Option<Attr>; 8]>::new();
        op.operands(self).iter().for_each(|operand| constants.push(operand.constant(self)));
        match Site::of("the fold of", self, op).run(|| name.fold(self, op, &constants)) {
            FoldResult::Unchanged if has_folding_trait => self.fold_by_traits(op, &constants),
            FoldResult::Unchanged => Folded::Unchanged,
            FoldResult::InPlace => Folded::InPlace,
            FoldResult::Replaced(results) => self.replace_by_fold(op, &results),
        }
    }

    /// Folds an op that was just created as far as it goes, and returns the values that stand for it.
    pub fn fold_new(&mut self, op: impl Into<Op>) -> SmallVec<[Value; 1]> {
        let op = op.into();
        for _ in 0..MAX_FOLDS_IN_PLACE {
            match self.try_fold(op) {
                Folded::Unchanged => break,
                Folded::InPlace => {}
                Folded::Replaced(values) => return values,
            }
        }
        op.results(self).collect()
    }

    fn fold_by_traits(&mut self, op: Op, constants: &[Option<Attr>]) -> Folded {
        if op.has_trait(self, Trait::Commutative) && !constants.is_sorted_by_key(Option::is_some) {
            let mut operands: SmallVec<[Value; 4]> = op.operands(self).into();
            operands.sort_by_key(|operand| operand.constant(self).is_some());
            self.set_operands(op, &operands);
            return Folded::InPlace;
        }
        if op.has_trait(self, Trait::CastLike) && keeps_types(self, op) {
            let operands: SmallVec<[OpFoldResult; 1]> =
                op.operands(self).iter().copied().map(OpFoldResult::Value).collect();
            return self.replace_by_fold(op, &operands);
        }
        repeated_application(self, op)
            .map_or(Folded::Unchanged, |value| self.replace_by_fold(op, &[value.into()]))
    }

    fn replace_by_fold(&mut self, op: Op, results: &[OpFoldResult]) -> Folded {
        // In a graph region an op can be its own operand, and so fold to itself.
        let is_own = |result: &_| matches!(result, OpFoldResult::Value(value) if value.defining_op(self) == Some(op));
        if results.iter().any(is_own) {
            return Folded::Unchanged;
        }
        let previous = op.prev(self);
        let values = self.at(InsertPoint::Before(op), |rw| {
            rw.set_location(op.location(rw));
            let pairs = results.iter().zip(op.results(rw));
            pairs
                .map(|(&folded, result)| match folded {
                    OpFoldResult::Value(value) => Some(value),
                    OpFoldResult::Attr(attr) => {
                        rw.materialize_constant(op.name(rw).dialect(), attr, result.ty(rw))
                    }
                })
                .collect::<Option<SmallVec<[Value; 1]>>>()
        });
        let Some(values) = values else {
            while let Some(constant) = op.prev(self).filter(|&it| Some(it) != previous) {
                self.erase_op(constant);
            }
            return Folded::Unchanged;
        };
        self.replace_op(op, &values);
        Folded::Replaced(values)
    }
}

fn keeps_types(ir: &Ir, op: Op) -> bool {
    let operands = op.operands(ir);
    !operands.is_empty()
        && operands.iter().map(|it| it.ty(ir)).eq(op.results(ir).map(|it| it.ty(ir)))
}

/// What `f(f(x))` or `f(x, x)` comes to, if the traits of `f` say.
fn repeated_application(ir: &Ir, op: Op) -> Option<Value> {
    let inner = |value: Value| value.defining_op(ir).filter(|inner| inner.name(ir) == op.name(ir));
    match *op.operands(ir) {
        [left, right] if op.has_trait(ir, Trait::Idempotent) => (left == right).then_some(left),
        [operand] if op.has_trait(ir, Trait::Idempotent) => inner(operand).map(|_| operand),
        [operand] if op.has_trait(ir, Trait::Involution) => {
            inner(operand).map(|inner| inner.operand(ir, 0))
        }
        _ => None,
    }
}
