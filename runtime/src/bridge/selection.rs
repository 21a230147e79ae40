//! Which part of the payload is sent.
//!
//! A step changes only what its handles lead to, and reads the symbols that those ops name. So the
//! other functions stay here, and a loop over many functions does not copy them all each time.
//! Declarations and globals always go along, since lowerings look for one to reuse. Scripts never do.

use rustc_hash::{FxHashMap, FxHashSet};
use transform_ir::{Ir, Name, Op, Trait, referenced_symbols};

/// Whether `op` belongs to a script, running or not.
pub(super) fn is_script(ir: &Ir, op: Op) -> bool {
    op.name(ir).dialect() == "transform"
}

pub(super) struct Selection {
    /// The outermost op, which is always sent.
    pub top: Op,
    /// The definitions that stay here.
    pub omitted: FxHashSet<Op>,
}

impl Selection {
    pub fn whole(top: Op) -> Self {
        Self { top, omitted: FxHashSet::default() }
    }

    /// What `steps` can touch, if their handles lead to `targets`.
    pub fn around(ir: &Ir, top: Op, targets: &[Op], steps: &[Op]) -> Self {
        let targets: FxHashSet<Op> = targets.iter().copied().collect();
        let mut holders = FxHashSet::default();
        for target in &targets {
            target.ancestors(ir).all(|ancestor| holders.insert(ancestor));
        }
        let mut selection = Self::whole(top);
        let is_opened = |op: Op| {
            op.has_trait(ir, Trait::SymbolTable) && holders.contains(&op) && !targets.contains(&op)
        };
        for op in top.walk_pruned(ir, is_opened) {
            if op != top
                && is_definition(ir, op)
                && !holders.contains(&op)
                && !targets.contains(&op)
            {
                selection.omitted.insert(op);
            }
        }
        selection.add_referenced(ir, steps);
        selection
    }

    /// Takes back each definition whose name is used by `steps` or by anything that is sent.
    fn add_referenced(&mut self, ir: &Ir, steps: &[Op]) {
        if self.omitted.is_empty() {
            return;
        }
        let mut by_name = FxHashMap::<Option<Name>, Vec<Op>>::default();
        for &op in &self.omitted {
            by_name.entry(op.symbol_name(ir)).or_default().push(op);
        }
        let mut users: Vec<Op> = self.ops(ir).collect();
        users.extend(steps.iter().flat_map(|step| step.walk(ir)));
        while let Some(user) = users.pop() {
            for name in referenced_symbols(ir, user).into_iter().flatten() {
                for definition in by_name.remove(&Some(name)).unwrap_or_default() {
                    self.omitted.remove(&definition);
                    users.extend(definition.walk(ir));
                }
            }
        }
    }

    /// Whether `op`, whose parent is sent, is not.
    pub fn leaves_out(&self, ir: &Ir, op: Op) -> bool {
        is_script(ir, op) || self.omitted.contains(&op)
    }

    pub fn contains(&self, ir: &Ir, op: Op) -> bool {
        self.top.is_ancestor_of(ir, op)
            && !std::iter::once(op).chain(op.ancestors(ir)).any(|op| self.leaves_out(ir, op))
    }

    /// The ops that are sent, each before those in it.
    pub fn ops<'a>(&'a self, ir: &'a Ir) -> impl Iterator<Item = Op> + 'a {
        let is_sent = move |op: Op| !self.leaves_out(ir, op);
        self.top.walk_pruned(ir, is_sent).filter(move |&op| is_sent(op))
    }
}

/// Whether `op` is a function or module with a body, which others reach only by its name.
fn is_definition(ir: &Ir, op: Op) -> bool {
    is_anchor(ir, op)
        && !is_script(ir, op)
        && op.symbol_name(ir).is_some()
        && op.regions(ir).any(|region| !region.is_empty(ir))
}

/// Whether `op` is of the kind that passes run on.
pub(super) fn is_anchor(ir: &Ir, op: Op) -> bool {
    op.has_trait(ir, Trait::IsolatedFromAbove) && op.results(ir).is_empty()
}
