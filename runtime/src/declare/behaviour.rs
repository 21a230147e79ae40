//! The traits that say what a transform op does. An op implements exactly one.

use std::ops::Deref;

use transform_ir::{FromOp, Ir, Name, Op, OpName, Rewriter};

use super::fields::{Handle, Outputs, Turn};
use crate::{Outcome, TransformState};

/// A struct declared with [`#[transform_op]`](crate::transform_op). It dereferences to the op of
/// the script that it was read from. Only the macro may implement it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a transform op",
    note = "put `#[transform_op]` on the struct"
)]
pub trait TransformOp: FromOp + Deref<Target = Op> {
    /// The op's full name.
    const NAME: &'static str;

    /// What the `#[produces]` fields hold: `()` for none, a `Vec` for one, a tuple for several.
    type Results;

    #[doc(hidden)]
    type Access: Access;

    /// The op's name.
    fn op_name() -> OpName {
        Self::declared_name()
    }

    /// Reads `op`, if it is of this kind. Its attributes are filled in and its handles are empty.
    fn decode(ir: &Ir, op: Op) -> Option<Self> {
        (op.name(ir) == Self::op_name()).then(|| Self::from_op(ir, op))
    }

    /// The op in the script.
    fn op(&self) -> Op {
        **self
    }

    /// `first` says what to make of the outcome for the first operand field.
    #[doc(hidden)]
    fn load_handles(&mut self, state: &TransformState, first: fn(Outcome) -> Outcome) -> Outcome;

    #[doc(hidden)]
    fn for_each_sizes(&mut self, _visit: &mut dyn FnMut(&mut crate::Sizes)) {}

    #[doc(hidden)]
    fn store(&self, results: Self::Results, outputs: &mut Outputs);
}

/// What [`ApplyToEach`] and [`Match`] need to know of an op. Their targets are the items of its first
/// `#[reads]` or `#[consumes]` field. Only the macro may implement it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a transform op that runs",
    note = "put `#[transform_op]` on the struct, with `payload = reads` or `payload = modifies`"
)]
pub trait PerTarget: TransformOp {
    #[doc(hidden)]
    type Operand: Handle;

    /// What one target adds to the `#[produces]` fields: `()`, one item, or a tuple.
    type Items;

    #[doc(hidden)]
    fn targets(&self) -> &[Self::Operand];

    #[doc(hidden)]
    fn begin_turn(&mut self, _turn: Turn) {}

    #[doc(hidden)]
    fn store_items(&self, items: Self::Items, outputs: &mut Outputs);
}

/// One item of the first operand of `T`.
pub(super) type Target<T> = <<T as PerTarget>::Operand as Handle>::Item;

/// `&mut Rewriter` if `T` says `payload = modifies`, and `&Ir` if it says `payload = reads`.
type Lent<'a, T> = <<T as TransformOp>::Access as Access>::Lent<'a>;

/// A transform that runs once, with all of its handles at hand.
///
/// ```
/// use transform_runtime::prelude::*;
///
/// /// Counts the operands of each target.
/// #[transform_op(name = "doc.count_operands", payload = reads)]
/// struct CountOperands {
///     #[reads]
///     target: OpHandle,
///     #[produces]
///     counts: Param<i64>,
/// }
///
/// impl Apply for CountOperands {
///     fn apply(&self, ir: &Ir) -> Outcome<Vec<i64>> {
///         Ok(self.target.iter().map(|op| op.operands(ir).len() as i64).collect())
///     }
/// }
/// ```
pub trait Apply: TransformOp {
    /// `payload` is `&mut Rewriter` under `payload = modifies`, positioned before the first op of
    /// the first operand, and `&Ir` under `payload = reads`.
    fn apply(&self, payload: Lent<'_, Self>) -> Outcome<Self::Results>;
}

/// A transform that treats each item of its first operand alike.
///
/// Its other operands hold what they held when the step began. Their
/// [`for_target`](crate::Param::for_target) gives the item that goes with the current target.
///
/// Each result handle collects what the targets return. A target that fails silenceably adds
/// nothing; the others still have their turn, and then the step fails.
///
/// ```
/// use transform_runtime::prelude::*;
///
/// /// Puts a copy of each target before it.
/// #[transform_op(name = "doc.duplicate", payload = modifies)]
/// struct Duplicate {
///     #[reads]
///     target: OpHandle,
///     #[produces]
///     copy: OpHandle,
/// }
///
/// impl ApplyToEach for Duplicate {
///     fn apply_to_one(&self, op: Op, rw: &mut Rewriter) -> Outcome<Op> {
///         require!(!op.has_trait(rw, Trait::Terminator), "cannot duplicate a terminator");
///         Ok(rw.clone_op(op, &mut Mapping::new()))
///     }
/// }
/// ```
pub trait ApplyToEach: PerTarget {
    /// `payload` is `&mut Rewriter` under `payload = modifies`, positioned before `target`, and
    /// `&Ir` under `payload = reads`.
    fn apply_to_one(&self, target: Target<Self>, payload: Lent<'_, Self>) -> Outcome<Self::Items>;

    /// Whether `mlir-opt` would do more with `target`. If there is a fallback and it would with any,
    /// the whole step runs there.
    fn prefers_fallback(&self, _target: Op, _ir: &Ir) -> bool {
        false
    }
}

/// A test of one op or value. It is a definite failure if the first operand holds any other number.
///
/// ```
/// use transform_runtime::prelude::*;
///
/// /// Matches an op whose results are never used.
/// #[transform_op(name = "doc.match_unused", payload = reads)]
/// struct MatchUnused {
///     #[reads]
///     target: OpHandle,
/// }
///
/// impl Match for MatchUnused {
///     fn match_one(&self, op: Op, ir: &Ir) -> Outcome {
///         require!(op.is_unused(ir), "'{}' has uses", op.name(ir));
///         Ok(())
///     }
/// }
/// ```
pub trait Match: PerTarget {
    /// Fails silenceably if `target` does not match.
    fn match_one(&self, target: Target<Self>, ir: &Ir) -> Outcome<Self::Results>;
}

/// A transform that needs the interpreter: to run regions, call sequences or keep an extension.
/// [`DeriveEffects`](crate::DeriveEffects) has an example.
pub trait Interpret: TransformOp {
    /// The fields hold what the handles held when the step began.
    fn interpret(&self, state: &mut TransformState) -> Outcome<Self::Results>;
}

/// An op that selects payload ops by name. The interpreter warns of names that look misspelt.
pub trait NamesPayloadOps {
    /// The names, as the script gives them.
    fn payload_op_names(&self) -> Vec<Name>;
}

/// An op that may be given the rewriter: one that says `payload = modifies` or `payload = derived`.
/// No other type can implement it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` may not modify the payload",
    label = "declare it with `payload = modifies`"
)]
pub trait MayModify: TransformOp<Access = Modifies> {}

#[diagnostic::do_not_recommend]
impl<T: TransformOp<Access = Modifies>> MayModify for T {}

/// How an op is lent the payload.
pub trait Access {
    /// What its method is passed.
    type Lent<'a>;
    /// Whether that is the rewriter.
    const MODIFIES: bool;

    /// Lends the payload.
    fn lend(rw: &mut Rewriter) -> Self::Lent<'_>;
}

/// `payload = reads`.
pub enum Reads {}

/// `payload = modifies` or `payload = derived`.
pub enum Modifies {}

impl Access for Reads {
    type Lent<'a> = &'a Ir;
    const MODIFIES: bool = false;

    fn lend(rw: &mut Rewriter) -> &Ir {
        rw
    }
}

impl Access for Modifies {
    type Lent<'a> = &'a mut Rewriter;
    const MODIFIES: bool = true;

    fn lend(rw: &mut Rewriter) -> &mut Rewriter {
        rw
    }
}
