//! The functions under one op, and the calls between them.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use transform_ir::prelude::*;

/// The function with a body that `call` is known to call.
pub fn callee(ir: &Ir, call: Op) -> Option<Op> {
    let symbol = call.interface::<dyn CallLike>(ir)?.callee_symbol(ir)?;
    ir.resolve_symbol(call, symbol).filter(|&function| is_definition(ir, function))
}

fn is_definition(ir: &Ir, op: Op) -> bool {
    op.has_trait(ir, Trait::FunctionLike)
        && op.regions(ir).next().is_some_and(|body| !body.is_empty(ir))
        // A script's sequences are functions too, but no part of the payload.
        && op.name(ir).dialect() != "transform"
}

/// A snapshot of the defined functions inside an op, and of the direct calls to them.
#[derive(Debug)]
pub struct CallGraph {
    /// Each function, in program order, with the calls to it.
    callers: IndexMap<Op, Vec<Op>>,
    /// The functions that code outside may call.
    public: FxHashSet<Op>,
    /// The functions that something other than those calls names.
    named: FxHashSet<Op>,
}

impl CallGraph {
    /// The graph of the functions inside `root`.
    pub fn of(ir: &Ir, root: Op) -> Self {
        let functions = root.walk(ir).filter(|&op| is_definition(ir, op));
        let mut callers: IndexMap<Op, Vec<Op>> = functions.map(|it| (it, Vec::new())).collect();
        let is_private = |function: Op| {
            let visibility = function.attr(ir, "sym_visibility").and_then(|it| it.as_str());
            function != root && visibility == Some("private")
        };
        let mut named = FxHashSet::default();
        let public: FxHashSet<Op> = callers.keys().copied().filter(|&it| !is_private(it)).collect();
        for op in root.walk(ir) {
            let called = callee(ir, op);
            if let Some(calls) = called.and_then(|function| callers.get_mut(&function)) {
                calls.push(op);
            }
            named.extend(op.referenced_symbols(ir).into_iter().filter(|&it| Some(it) != called));
        }
        Self { callers, public, named }
    }

    /// The functions, in program order.
    pub fn functions(&self) -> impl Iterator<Item = Op> {
        self.callers.keys().copied()
    }

    /// Whether `function` is one of them.
    pub fn contains(&self, function: Op) -> bool {
        self.callers.contains_key(&function)
    }

    /// The direct calls to `function`.
    pub fn callers(&self, function: Op) -> &[Op] {
        self.callers.get(&function).map_or(&[], Vec::as_slice)
    }

    /// Whether those are all its uses: it is private, and nothing else names it.
    pub fn knows_all_callers(&self, function: Op) -> bool {
        self.contains(function) && !self.public.contains(&function) && !self.is_named(function)
    }

    /// Whether something other than a direct call names `function`.
    pub fn is_named(&self, function: Op) -> bool {
        self.named.contains(&function)
    }

    /// The functions, each after those that it calls, as far as recursion allows.
    pub fn callees_first(&self, ir: &Ir) -> Vec<Op> {
        let mut order = Vec::new();
        let mut entered = FxHashSet::default();
        // A function is pushed a second time, marked as done, below its callees.
        let mut pending: Vec<(Op, bool)> =
            self.callers.keys().rev().map(|&it| (it, false)).collect();
        while let Some((function, is_done)) = pending.pop() {
            if is_done {
                order.push(function);
            } else if entered.insert(function) {
                pending.push((function, true));
                let callees = function.walk(ir).filter_map(|op| callee(ir, op));
                pending.extend(callees.filter(|&it| self.contains(it)).map(|it| (it, false)));
            }
        }
        order
    }
}
