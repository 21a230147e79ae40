//! Sparse conditional constant propagation.
//!
//! Every value starts as *unreached*, and every block as dead. From the entry points on, each live op
//! is folded on what is known of its operands, and a branch wakes only the successors that it may take.
//! What is known only gets weaker, so the search ends. That optimism finds constants that folding cannot:
//!
//! ```text
//! for i iter(x = 1) { yield x * x }      x is 1 in the first iteration, and so in all
//! ```

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};
use transform_dialects::interfaces::{self, RegionBranch};
use transform_ir::prelude::*;

use crate::calls::{CallGraph, callee};

/// What is known of a value that has been reached.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Known {
    Constant(Attr),
    Varying,
}

struct Solver {
    calls: CallGraph,
    known: FxHashMap<Value, Known>,
    live: FxHashSet<Block>,
    /// For each op, its operands that a [`RegionBranch`] op passes on, and where to.
    flows: FxHashMap<Op, Vec<(Use, Value)>>,
    pending: IndexSet<Op>,
}

impl Solver {
    fn learn(&mut self, ir: &Ir, value: Value, new: Known) {
        let joined = match self.known.get(&value) {
            None => new,
            Some(&old) if old == new || old == Known::Varying => return,
            Some(_) => Known::Varying,
        };
        self.known.insert(value, joined);
        self.pending.extend(value.users(ir));
    }

    fn forward(&mut self, ir: &Ir, from: Value, to: Value) {
        if let Some(&known) = self.known.get(&from) {
            self.learn(ir, to, if from.ty(ir) == to.ty(ir) { known } else { Known::Varying });
        }
    }

    fn give_up_on(&mut self, ir: &Ir, values: impl IntoIterator<Item = Value>) {
        values.into_iter().for_each(|value| self.learn(ir, value, Known::Varying));
    }

    fn wake(&mut self, ir: &Ir, block: Block) {
        if self.live.insert(block) {
            let ops: Vec<Op> = block.ops(ir).collect();
            self.pending.extend(ops.into_iter().rev());
        }
    }

    /// Notes where the results and entry arguments of `op` come from. The others may be anything.
    fn connect(&mut self, ir: &Ir, op: Op) {
        let arguments = op.regions(ir).flat_map(|region| region.arguments(ir)).copied();
        for value in op.results(ir).chain(arguments) {
            let Some(sources) = interfaces::incoming(ir, value) else {
                self.learn(ir, value, Known::Varying);
                continue;
            };
            for source in sources {
                self.flows.entry(source.owner(ir)).or_default().push((source, value));
            }
        }
    }

    fn visit(&mut self, rw: &mut Rewriter, op: Op) {
        for (source, target) in self.flows.get(&op).cloned().unwrap_or_default() {
            self.forward(rw, source.value(rw), target);
        }
        if op.has_trait(rw, Trait::ReturnLike) {
            self.visit_return(rw, op);
        }
        // An operand that is still unreached may yet turn out to be any constant.
        // But unknown ops may feed each other in a cycle, which would never be reached.
        let constant = |operand: &Value| match self.known.get(operand) {
            Some(Known::Constant(constant)) => Some(Some(*constant)),
            None if op.name(rw).is_registered() => None,
            _ => Some(None),
        };
        let Some(constants) = op.operands(rw).iter().map(constant).collect::<Option<Vec<_>>>()
        else {
            return;
        };
        if !op.successors(rw).is_empty() {
            self.visit_branch(rw, op, &constants);
        }
        match callee(rw, op).filter(|&function| self.calls.contains(function)) {
            Some(function) => self.visit_call(rw, op, function),
            None if op.regions(rw).is_empty() => self.fold(rw, op, &constants),
            None => self.visit_regions(rw, op, &constants),
        }
    }

    fn fold(&mut self, rw: &mut Rewriter, op: Op, constants: &[Option<Attr>]) {
        if let Some(constant) = op.constant(rw) {
            return self.learn(rw, op.result(rw, 0), Known::Constant(constant));
        }
        let mut folded = FoldResult::Unchanged;
        if op.name(rw).can_fold() {
            // A fold may change its op, on constants that are only assumed so far.
            let before = rw.checkpoint();
            folded = op.name(rw).fold(rw, op, constants);
            rw.rollback(before);
        }
        let FoldResult::Replaced(values) = folded else {
            return self.give_up_on(rw, op.results(rw));
        };
        for (result, value) in op.results(rw).zip(values) {
            match value {
                OpFoldResult::Attr(constant) => self.learn(rw, result, Known::Constant(constant)),
                // Only a change to an operand brings this op here again.
                OpFoldResult::Value(same) if op.operands(rw).contains(&same) => {
                    self.forward(rw, same, result);
                }
                OpFoldResult::Value(_) => self.learn(rw, result, Known::Varying),
            }
        }
    }

    fn visit_branch(&mut self, ir: &Ir, op: Op, constants: &[Option<Attr>]) {
        let branch = op.interface::<dyn BranchLike>(ir);
        let taken = branch.as_ref().and_then(|branch| branch.taken_successor(ir, constants));
        let passed = branch.map(|branch| branch.successor_operands(ir));
        for (number, &block) in op.successors(ir).iter().enumerate() {
            if taken.is_some_and(|taken| taken != number) {
                continue;
            }
            self.wake(ir, block);
            let arguments = block.arguments(ir);
            match passed.as_ref().map(|passed| &op.operands(ir)[passed[number].clone()]) {
                Some(values) if values.len() == arguments.len() => {
                    values
                        .iter()
                        .zip(arguments)
                        .for_each(|(&from, &to)| self.forward(ir, from, to));
                }
                _ => self.give_up_on(ir, arguments.iter().copied()),
            }
        }
    }

    fn visit_regions(&mut self, ir: &Ir, op: Op, constants: &[Option<Attr>]) {
        if self.calls.knows_all_callers(op) {
            return;
        }
        let branch = op.interface::<dyn RegionBranch>(ir);
        if branch.is_none() {
            let arguments = op.regions(ir).flat_map(|region| region.arguments(ir)).copied();
            self.give_up_on(ir, op.results(ir).chain(arguments));
        }
        let only = branch.and_then(|branch| branch.taken_region(ir, constants));
        for (number, region) in op.regions(ir).enumerate() {
            if let Some(entry) = region.entry(ir).filter(|_| only.is_none_or(|it| it == number)) {
                self.wake(ir, entry);
            }
        }
    }

    fn visit_call(&mut self, ir: &Ir, call: Op, function: Op) {
        let body = function.region(ir, 0);
        let arguments = call.interface::<dyn CallLike>(ir).map(|it| it.call_arguments(ir));
        for (from, &to) in arguments.into_iter().flatten().zip(body.arguments(ir)) {
            self.forward(ir, from, to);
        }
        body.entry(ir).into_iter().for_each(|entry| self.wake(ir, entry));
    }

    fn visit_return(&mut self, ir: &Ir, exit: Op) {
        let Some(function) = exit.parent_op(ir) else { return };
        for call in self.calls.callers(function).to_vec() {
            for (&from, to) in exit.operands(ir).iter().zip(call.results(ir)) {
                self.forward(ir, from, to);
            }
        }
    }
}

/// The values inside `root` that hold the same constant whenever they are reached.
fn solve(rw: &mut Rewriter, root: Op) -> FxHashMap<Value, Known> {
    let (known, live, flows, pending) = Default::default();
    let mut solver = Solver { calls: CallGraph::of(rw, root), known, live, flows, pending };
    for op in root.walk(rw) {
        let from_outside = op.operands(rw).iter().copied();
        let is_outside = |value: &Value| !root.regions(rw).any(|it| it.defines(rw, *value));
        if !root.has_trait(rw, Trait::IsolatedFromAbove) {
            solver.give_up_on(rw, from_outside.filter(is_outside));
        }
        if op.name(rw).implements::<dyn RegionBranch>() {
            solver.connect(rw, op);
        }
    }
    solver.visit(rw, root);
    while let Some(op) = solver.pending.pop() {
        if op.block(rw).is_some_and(|block| solver.live.contains(&block)) && !op.is_frozen(rw) {
            solver.visit(rw, op);
        }
    }
    solver.known
}

/// Replaces each value inside `root` that is always the same constant with that constant.
pub fn propagate(rw: &mut Rewriter, root: Op) {
    let known = solve(rw, root);
    let replace = |rw: &mut Rewriter, value: Value, dialect: &str| {
        let Some(&Known::Constant(constant)) = known.get(&value) else { return false };
        if value.is_unused(rw) {
            return true;
        }
        let made = rw.materialize_constant(dialect, constant, value.ty(rw));
        made.into_iter().for_each(|made| rw.replace_all_uses(value, made));
        made.is_some()
    };
    rw.walk(root, |rw, op| {
        if op.is_frozen(rw) || op.constant(rw).is_some() {
            return;
        }
        rw.set_location(op.location(rw));
        let dialect = op.name(rw).dialect();
        for block in op.regions(rw).flat_map(|it| it.blocks(rw)).collect::<Vec<_>>() {
            rw.set_insertion_point(InsertPoint::Start(block));
            for argument in block.arguments(rw).to_vec() {
                replace(rw, argument, dialect);
            }
        }
        // An op that is alone in its region, as a masked one is, can have no constant beside it.
        let is_wrapped =
            op.parent_op(rw).is_some_and(|it| it.is::<transform_dialects::vector::Mask>(rw));
        if op == root || op.results(rw).is_empty() || is_wrapped {
            return;
        }
        rw.position_before(op);
        let replaced = op.results(rw).filter(|&result| replace(rw, result, dialect)).count();
        if replaced == op.results(rw).len() && op.is_trivially_dead(rw) {
            rw.erase_op(op);
        }
    });
}

/// Replaces values that are the same constant on every path that can run.
#[pass(name = "sccp", title = "SCCP")]
struct Sccp;

impl Pass for Sccp {
    fn run(&self, root: Op, rw: &mut Rewriter, _: &mut PassContext) -> VerifyResult {
        propagate(rw, root);
        Ok(())
    }
}
