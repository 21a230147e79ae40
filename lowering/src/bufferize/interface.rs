//! What an op says about itself to be bufferized.

use std::ops::Deref;

use smallvec::SmallVec;
use transform_dialects::destination_style;
use transform_ir::prelude::*;

use super::summary::{Summaries, Summary};
use super::{Analysis, Bufferizer, Options};

/// How the buffer of a value relates to that of the operand that it comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Relation {
    /// It is that buffer.
    Same,
    /// It is that buffer or that of another operand, as for a select.
    MaybeSame,
    /// It is that buffer if each of these pairs turns out to share one, as for a loop.
    SameIf(Vec<(Value, Value)>),
    /// It may overlap that buffer in any way, as a slice does.
    Overlaps,
}

/// A value that may share memory with an operand, if that is used in place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Alias {
    /// A result of the op or of its parent, or a block argument.
    pub value: Value,
    /// How the two buffers relate.
    pub relation: Relation,
}

/// Whether an operand may be given a copy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Placement {
    /// It may.
    #[default]
    Free,
    /// It may not, and a conflict that this causes is an error.
    InPlace,
    /// It may not, and the op's own rules keep its write from conflicting with the value's other uses.
    InPlaceByRule,
}

/// What an op does with the buffer of one tensor operand. By default it only looks at the shape.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Usage {
    /// Whether the contents matter. They do if the op leaves some of them in a result.
    pub reads: bool,
    /// They also matter if something reads this value.
    pub reads_with: Option<Value>,
    /// A memref through which later ops go on seeing them.
    pub exposed_as: Option<Value>,
    /// Whether the op writes to the buffer.
    pub writes: bool,
    /// The values that may share it.
    pub aliases: SmallVec<[Alias; 1]>,
    /// Whether the operand may be copied.
    pub placement: Placement,
}

impl Usage {
    /// The op reads the buffer, and keeps no reference to it.
    pub fn read() -> Self {
        Self { reads: true, ..Self::default() }
    }

    /// The op updates the buffer, which then holds `result`.
    pub fn update(result: Value) -> Self {
        Self { writes: true, ..Self::read() }.with_alias(result, Relation::Same)
    }

    /// The op touches no element, and `value` refers to the buffer.
    pub fn view(value: Value, relation: Relation) -> Self {
        Self::default().with_alias(value, relation)
    }

    /// What has to be assumed of an op that says nothing.
    pub fn unknown(ir: &Ir, op: Op) -> Self {
        let arguments = op.regions(ir).flat_map(|region| region.arguments(ir)).copied();
        let tensors = op.results(ir).chain(arguments).filter(|value| value.ty(ir).is_tensor());
        let anything = Self { writes: true, ..Self::read() };
        tensors.fold(anything, |usage, value| usage.with_alias(value, Relation::Overlaps))
    }

    /// The same, with one more alias.
    pub fn with_alias(mut self, value: Value, relation: Relation) -> Self {
        self.aliases.push(Alias { value, relation });
        self
    }

    /// The same, but the contents matter only if `reads`.
    pub fn reading(self, reads: bool) -> Self {
        Self { reads, ..self }
    }

    /// The same, with another placement.
    pub fn placed(self, placement: Placement) -> Self {
        Self { placement, ..self }
    }
}

/// How often the regions of an op run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Repetition {
    /// One of them runs, once.
    Once,
    /// They may run many times, in turn.
    Sequential,
    /// They may run many times at once.
    Parallel,
}

/// The program and the options, for an op that is being asked. Dereferences to the [`Ir`].
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub(super) ir: &'a Ir,
    /// The options.
    pub options: &'a Options,
    summaries: &'a Summaries,
}

impl Deref for Context<'_> {
    type Target = Ir;

    fn deref(&self) -> &Ir {
        self.ir
    }
}

impl<'a> Context<'a> {
    pub(super) fn new(ir: &'a Ir, options: &'a Options, summaries: &'a Summaries) -> Self {
        Self { ir, options, summaries }
    }

    /// What the function that `call` calls does with its arguments, if it has been analysed.
    pub(super) fn summary(&self, call: Op) -> Option<&'a Summary> {
        let symbol = call.interface::<dyn CallLike>(self.ir)?.callee_symbol(self.ir)?;
        self.summaries.get(&self.ir.resolve_symbol(call, symbol)?)
    }
}

/// How to bufferize `op`, if it says so and the options cover it.
pub(super) fn bufferizable(ir: &Ir, options: &Options, op: Op) -> Option<Box<dyn Bufferizable>> {
    op.interface::<dyn Bufferizable>(ir).filter(|_| options.covers(op.name(ir)))
}

/// An op on tensors that can work on buffers instead.
///
/// The defaults suit an op in [destination style](destination_style) that takes memrefs too: it reads
/// every operand and updates its inits. For such an op, `#[attach] impl Bufferizable for MyOp {}` is all.
#[op_interface]
pub trait Bufferizable {
    /// What the op does with the buffer of a tensor `operand`.
    fn usage(&self, cx: &Context, operand: Use) -> Usage {
        let op = operand.owner(cx);
        let is_tied = |&result: &Value| destination_style::tied_init(cx, result) == Some(operand);
        op.results(cx).find(is_tied).map_or_else(Usage::read, Usage::update)
    }

    /// Whether others may write to the buffer of `value`, a result or block argument of the op.
    fn is_writable(&self, cx: &Context, value: Value) -> bool {
        let _ = (cx, value);
        true
    }

    /// Whether the elements of its results are defined, as those of `tensor.empty` are not.
    fn has_contents(&self, ir: &Ir) -> bool {
        let _ = ir;
        true
    }

    /// Whether the op reads each element of `read` only just before it writes the same element of
    /// `written`, so that the two may be one buffer.
    fn is_elementwise(&self, ir: &Ir, read: Use, written: Use) -> bool {
        let _ = (ir, read, written);
        false
    }

    /// How often its regions run.
    fn repetition(&self, ir: &Ir) -> Repetition {
        let _ = ir;
        Repetition::Sequential
    }

    /// Checks the finished analysis, and lists the operands inside the op that need a copy all the same.
    ///
    /// # Errors
    /// If the op cannot be bufferized with these decisions.
    fn extra_copies(&self, analysis: &Analysis) -> Result<Vec<Use>, Refusal> {
        let _ = analysis;
        Ok(Vec::new())
    }

    /// Gives buffers to the arguments of its regions, before the ops in them are rewritten.
    ///
    /// # Errors
    /// As for [`bufferize`](Self::bufferize).
    fn enter(&self, b: &mut Bufferizer) -> Result<(), Refusal> {
        let _ = b;
        Ok(())
    }

    /// Replaces the op with ops on buffers, after the ops in its regions. Every operand is to be used in
    /// place: the copies are there already. The insertion point is before the op.
    ///
    /// # Errors
    /// If this instance cannot be bufferized. All changes are then undone.
    fn bufferize(&self, b: &mut Bufferizer) -> Result<(), Refusal> {
        b.rebuild_on_buffers()
    }
}
