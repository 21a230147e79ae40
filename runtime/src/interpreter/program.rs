//! The script in the form that runs: each block is decoded once, when it is first entered.

use std::cell::Cell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use transform_ir::{Block, Ir, Op, Rewriter, Trait, Value};

use super::warnings;
use crate::declare::run::Runnable;
use crate::types::KnownHandleType;
use crate::{Effects, OpRole, PayloadEffect, TransformOpDef, is_undeclared};

/// The attribute with which a script accepts that a step drops replaced ops from handles.
pub(crate) const SILENCE_TRACKING_FAILURES: &str = "transform.silence_tracking_failures";

#[derive(Default)]
pub(crate) struct Program {
    blocks: FxHashMap<Block, Rc<DecodedBlock>>,
    frozen: Vec<Op>,
}

pub(crate) struct DecodedBlock {
    pub block: Block,
    pub arguments: Vec<Binding>,
    pub steps: Vec<Step>,
    pub terminator: Option<Op>,
    pub isolated: bool,
    /// The first step that may not stand in a matcher.
    pub non_matcher: Option<Op>,
}

/// A value that the script defines.
pub(crate) struct Binding {
    pub value: Value,
    /// `None` if its type is not a transform type.
    pub ty: Option<KnownHandleType>,
}

pub(crate) struct Operand {
    pub value: Value,
    pub consumed: bool,
}

pub(crate) struct Step {
    pub op: Op,
    /// `None` if the op is not a transform that is declared here.
    pub def: Option<&'static TransformOpDef>,
    pub operands: Vec<Operand>,
    pub results: Vec<Binding>,
    pub consumes: bool,
    pub allows_repeats: bool,
    pub reports_lost_ops: bool,
    needs_fallback: bool,
    wants_fallback: bool,
    /// The op's struct. It is taken while it runs, so a recursive call decodes another.
    pub idle: Cell<Option<Box<dyn Runnable>>>,
}

impl Binding {
    fn new(ir: &Ir, value: Value) -> Self {
        Self { value, ty: KnownHandleType::of(value.ty(ir)) }
    }
}

impl Step {
    /// Whether the step goes to the fallback without its own code being asked.
    pub fn runs_upstream(&self, interpreter: &crate::Interpreter) -> bool {
        self.needs_fallback || (self.wants_fallback && interpreter.fallback.is_some())
    }

    pub fn decode(ir: &Ir, op: Op) -> Self {
        let def = TransformOpDef::of(op.name(ir)).filter(|def| def.role() == OpRole::Step);
        let effects =
            if op.operands(ir).is_empty() { Effects::default() } else { Effects::of(ir, op) };
        let operand = |&value| Operand { value, consumed: effects.consumes(value) };
        let operands: Vec<Operand> = op.operands(ir).iter().map(operand).collect();
        let has_upstream_descriptor =
            op.regions(ir).flat_map(|region| region.ops(ir)).any(|child| {
                let def = TransformOpDef::of(child.name(ir));
                def.is_some_and(|def| def.role() == OpRole::Descriptor && def.is_upstream_only())
                    || (is_undeclared(ir, child) && op.has_trait(ir, Trait::GraphRegions))
            });
        Self {
            op,
            def,
            consumes: operands.iter().any(|operand| operand.consumed),
            allows_repeats: effects.allows_repeats,
            operands,
            results: op.results(ir).map(|value| Binding::new(ir, value)).collect(),
            reports_lost_ops: def.is_some_and(|def| def.reports_tracking)
                && op.attr(ir, SILENCE_TRACKING_FAILURES).is_none(),
            wants_fallback: effects.wants_fallback,
            needs_fallback: is_undeclared(ir, op)
                || def.is_some_and(|def| def.is_upstream_only() || has_upstream_descriptor),
            idle: Cell::new(None),
        }
    }
}

impl Program {
    pub fn block(&mut self, rw: &mut Rewriter, block: Block, hints: bool) -> Rc<DecodedBlock> {
        if let Some(decoded) = self.blocks.get(&block) {
            return decoded.clone();
        }
        let parent = block.parent_op(rw);
        parent.inspect(|&parent| self.freeze(rw, parent, hints));
        let terminator = block.last_op(rw).filter(|op| op.has_trait(rw, Trait::Terminator));
        // The symbols of a table, such as PDL patterns, are there to be named, not to run.
        let in_table = parent.is_some_and(|parent| parent.has_trait(rw, Trait::SymbolTable));
        let is_definition = |op: Op| in_table && op.has_trait(rw, Trait::Symbol);
        let ops = block.ops(rw).filter(|&op| Some(op) != terminator && !is_definition(op));
        let steps: Vec<Step> = ops.map(|op| Step::decode(rw, op)).collect();
        let modifies = |step: &&Step| match step.def {
            Some(def) => def.payload() == PayloadEffect::Modifies,
            None => !is_undeclared(rw, step.op),
        };
        let decoded = Rc::new(DecodedBlock {
            block,
            arguments: block.arguments(rw).iter().map(|&value| Binding::new(rw, value)).collect(),
            non_matcher: steps.iter().find(modifies).map(|step| step.op),
            steps,
            terminator,
            isolated: parent.is_some_and(|parent| parent.has_trait(rw, Trait::IsolatedFromAbove)),
        });
        self.blocks.insert(block, decoded.clone());
        decoded
    }

    /// Protects a part of the script from now on, which keeps what was decoded from it true.
    pub fn freeze(&mut self, rw: &mut Rewriter, root: Op, hints: bool) {
        if !root.is_frozen(rw) {
            rw.freeze(root);
            self.frozen.push(root);
            if hints {
                root.walk(rw).for_each(|op| warnings::check(rw, op));
            }
        }
    }

    pub fn thaw(&mut self, rw: &mut Rewriter) {
        for root in self.frozen.drain(..) {
            // A rollback may have taken away a sequence that the script itself had made.
            if !root.is_erased(rw) {
                rw.thaw(root);
            }
        }
    }
}
