//! What a script op does to its handles and to the payload.

use smallvec::SmallVec;
use transform_ir::limits::with_stack;
use transform_ir::{Block, Ir, Op, Value};

use crate::{PayloadEffect, TransformOpDef, is_undeclared};

/// The effects of one script op. Every operand is at least read, and every result is produced.
#[derive(Clone, Debug, Default)]
pub struct Effects {
    consumed: SmallVec<[Value; 2]>,
    unknown: SmallVec<[Value; 2]>,
    modifies_payload: bool,
    pub(crate) allows_repeats: bool,
    pub(crate) wants_fallback: bool,
    /// What the ops directly in the included blocks consume.
    consumed_inside: Vec<Value>,
    /// Operands, and the block arguments that they become.
    forwarded: Vec<(Value, Value)>,
}

/// The effects of an op that says `payload = derived`, such as one that runs a region.
///
/// ```
/// use transform_runtime::prelude::*;
///
/// /// Runs its body twice.
/// #[transform_op(name = "doc.twice", payload = derived, traits(NoTerminator))]
/// struct Twice {
///     #[reads]
///     target: OpHandle,
///     #[region]
///     body: Region,
/// }
///
/// impl DeriveEffects for Twice {
///     fn derive_effects(&self, ir: &Ir, effects: &mut Effects) {
///         effects.run_region(ir, self.body, [self.target.value()]);
///     }
/// }
///
/// impl Interpret for Twice {
///     fn interpret(&self, state: &mut TransformState) -> Outcome {
///         let body = self.body.entry(state).ok_or("the body is empty")?;
///         let target = state.track(self.target.to_vec());
///         for _ in 0..2 {
///             state.run_block(body, vec![state.tracked(target)], FailureMode::Propagate)?;
///         }
///         Ok(())
///     }
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` says `payload = derived` but does not say how",
    label = "write `impl DeriveEffects for {Self}`, or say `payload = reads` or `payload = modifies`"
)]
pub trait DeriveEffects {
    /// Adds to what the fields declare.
    fn derive_effects(&self, ir: &Ir, effects: &mut Effects);
}

impl Effects {
    /// The effects of `op`, which has been verified. An op that is no transform has none. An
    /// [undeclared](is_undeclared) one may modify the payload; what it consumes shows when it runs.
    pub fn of(ir: &Ir, op: Op) -> Self {
        let mut effects = Self::default();
        let Some(def) = TransformOpDef::of(op.name(ir)) else {
            effects.modifies_payload = is_undeclared(ir, op);
            return effects;
        };
        effects.modifies_payload = def.payload() != PayloadEffect::Reads;
        effects.allows_repeats = def.repeated_handles;
        for &group in def.consumed_groups {
            effects.consumed.extend_from_slice(op.name(ir).operand_group(ir, op, group));
        }
        let Some(derive) = def.derive_effects else { return effects };
        effects.modifies_payload = false;
        with_stack(|| derive(ir, op, &mut effects));
        effects.consumed_inside.sort_unstable();
        for (operand, argument) in std::mem::take(&mut effects.forwarded) {
            if effects.consumed_inside.binary_search(&argument).is_ok() {
                effects.consume(operand);
            }
        }
        effects
    }

    /// Whether the op consumes its operand `handle`.
    pub fn consumes(&self, handle: Value) -> bool {
        self.consumed.contains(&handle)
    }

    /// Whether the op may change the payload.
    pub fn modifies_payload(&self) -> bool {
        self.modifies_payload
    }

    /// Whether it is known if the op consumes its operand `handle`.
    pub fn knows(&self, handle: Value) -> bool {
        !self.unknown.contains(&handle)
    }

    /// Declares that the op consumes its operand `handle`.
    pub fn consume(&mut self, handle: Value) {
        self.consumed.push(handle);
    }

    /// Declares that the op may change the payload.
    pub fn modify_payload(&mut self) {
        self.modifies_payload = true;
    }

    /// Declares what the macro's flag `repeated_handles` does: what the op consumes may overlap with
    /// its other operands, and may hold an item twice.
    pub fn allow_repeated_handles(&mut self) {
        self.allows_repeats = true;
    }

    /// Declares that the op will fail with [`Failure::unsupported`](crate::Failure::unsupported)
    /// whatever the payload, so that a fallback can take it together with its neighbours.
    pub fn want_fallback(&mut self) {
        self.wants_fallback = true;
    }

    /// Declares that the script does not say what becomes of `handle`, which makes it invalid.
    pub fn leave_unknown(&mut self, handle: Value) {
        self.unknown.push(handle);
    }

    /// Declares that the op runs `block`, and so modifies the payload if a step of it does.
    pub fn include_block(&mut self, ir: &Ir, block: Block) {
        for op in block.ops(ir) {
            let inner = Self::of(ir, op);
            self.modifies_payload |= inner.modifies_payload;
            self.consumed_inside.extend(inner.consumed);
        }
    }

    /// Declares that `handle` becomes `argument` of an included block, and is consumed if that is.
    pub fn forward(&mut self, _: &Ir, handle: Value, argument: Value) {
        self.forwarded.push((handle, argument));
    }

    /// Declares that the op runs the entry block of `region` with `handles` as its arguments.
    pub fn run_region(
        &mut self,
        ir: &Ir,
        region: transform_ir::Region,
        handles: impl IntoIterator<Item = Value>,
    ) {
        if let Some(block) = region.entry(ir) {
            self.include_block(ir, block);
            self.forwarded.extend(handles.into_iter().zip(block.arguments(ir).iter().copied()));
        }
    }
}

/// Whether a step of the block that defines `handle` consumes it.
pub fn is_consumed(ir: &Ir, handle: Value) -> bool {
    let mut steps = handle.users(ir).filter(|user| user.block(ir) == handle.block(ir));
    steps.any(|step| Effects::of(ir, step).consumes(handle))
}
