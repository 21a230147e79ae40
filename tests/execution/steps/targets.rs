//! Choosing the ops that a step works on.

use transform_ir::prelude::*;

use crate::random::Random;
use crate::write::list;

/// `(!op, !op, ..)`
pub fn handles(count: usize) -> String {
    format!("({})", list(vec!["!op"; count]))
}

/// The payload as it is now, from which a step chooses its targets.
pub struct Targets<'a> {
    pub random: &'a mut Random,
    pub ir: &'a Ir,
    /// The name of the kernel's caller, which no other kernel shares.
    pub entry: &'a str,
    /// The transform ops that go ahead of the step's own.
    pub script: String,
    module: Op,
}

impl<'a> Targets<'a> {
    pub(super) fn new(random: &'a mut Random, ir: &'a Ir, module: Op, entry: &'a str) -> Self {
        Self { random, ir, entry, script: String::new(), module }
    }

    /// The ops that may be chosen, outer ones first.
    pub fn ops(&self) -> Vec<Op> {
        let ir = self.ir;
        let is_caller = |op: Op| op.symbol_name(ir).is_some_and(|name| name.as_str() == self.entry);
        let is_in_kernel = |op: &Op| !is_caller(*op) && !op.ancestors(ir).any(is_caller);
        self.module.walk(ir).skip(1).filter(is_in_kernel).collect()
    }

    /// Makes `handle` name `op` alone.
    pub fn bind(&mut self, handle: &str, op: Op) {
        let name = op.name(self.ir);
        let alike: Vec<Op> =
            self.module.walk_post(self.ir).filter(|other| other.name(self.ir) == name).collect();
        let result = |(index, &other): (usize, &Op)| {
            if other == op { handle.to_owned() } else { format!("{handle}_{index}") }
        };
        self.script += &format!(
            "{handle}_all = transform.structured.match ops{{[\"{name}\"]}} in %root : (!op) -> !op\n\
             {} = transform.split_handle {handle}_all : (!op) -> {}\n",
            list(alike.iter().enumerate().map(result)),
            handles(alike.len())
        );
    }

    /// Makes `handle` name one of the ops that `suits` accepts.
    pub fn choose_if(&mut self, handle: &str, suits: impl Fn(Op) -> bool) -> Option<Op> {
        let mut candidates = self.ops();
        candidates.retain(|&op| suits(op));
        let chosen = (!candidates.is_empty()).then(|| self.random.pick(&candidates))?;
        self.bind(handle, chosen);
        Some(chosen)
    }

    /// Makes `%target` name an op with one of the names. Half of the time it is an outermost one.
    pub fn choose(&mut self, names: &[&str]) -> Option<Op> {
        let ir = self.ir;
        let may_be_nested = self.random.percent(50);
        let is_named = |op: Op| names.contains(&op.name(ir).as_str());
        self.choose_if("%target", |op| {
            is_named(op) && (may_be_nested || !op.ancestors(ir).any(is_named))
        })
    }

    /// Makes `%target` name an op that `suits` accepts. Half of the time it is the last one, which has
    /// the most producers.
    pub fn choose_consumer(&mut self, suits: impl Fn(Op) -> bool) -> Option<Op> {
        let last = self.ops().into_iter().rfind(|&op| suits(op))?;
        let must_be_last = self.random.percent(50);
        self.choose_if("%target", |op| if must_be_last { op == last } else { suits(op) })
    }

    /// Makes `%functions` name all functions.
    pub fn all_functions(&mut self) {
        self.script += "%functions = transform.structured.match ops{[\"func.func\"]} in %root : (!op) -> !op\n";
    }

    /// A step that applies pattern sets to all functions. Each is what follows `transform.apply_patterns.`.
    pub fn patterns(&mut self, sets: &[&str]) -> Option<String> {
        self.all_functions();
        let sets =
            String::from_iter(sets.iter().map(|set| format!("transform.apply_patterns.{set}\n")));
        Some(format!("transform.apply_patterns to %functions {{\n{sets}}} : !op"))
    }

    /// A step that runs a pass on the module. `options` are as in `"top-down" = false`.
    pub fn pass(&mut self, name: &str, options: &str) -> Option<String> {
        let options = if options.is_empty() {
            String::new()
        } else {
            format!("with options = {{{options}}}")
        };
        Some(format!(
            "transform.apply_registered_pass \"{name}\" {options} to %root : (!op) -> !op"
        ))
    }
}
