//! Saying what the analysis decided, and why: as remarks, and as attributes on the ops.

use transform_dialects::{func, interfaces};
use transform_ir::prelude::*;
use transform_ir::text::ValueNames;

use super::Analysis;
use super::conflicts::Conflict;
use super::sets::Obstacle;
use crate::bufferize::summary::{returns, set_argument_attr};

fn describe(ir: &Ir, operand: Use) -> String {
    format!("operand #{} of '{}'", operand.operand_index(ir), operand.owner(ir).name(ir))
}

/// The reason in a few words, and a note for each place that is involved.
fn reason(ir: &Ir, obstacle: Obstacle) -> (&'static str, Vec<(Location, String)>) {
    let at = |operand: Use| operand.owner(ir).location(ir);
    match obstacle {
        Obstacle::Conflict(Conflict { read, write, definition }) => (
            "a write would overwrite what is still to be read",
            vec![
                (definition.location(ir), "the definition: the contents are made here".to_owned()),
                (at(write), format!("the write: {} would overwrite them", describe(ir, write))),
                (at(read), format!("the read: {} still needs them", describe(ir, read))),
            ],
        ),
        Obstacle::ReadOnly(value) => (
            "a read-only buffer would be written",
            vec![(value.location(ir), "the buffer of this tensor may not be written".to_owned())],
        ),
        Obstacle::Race(write) => (
            "several threads would write to one buffer",
            vec![(at(write), format!("each thread writes to {}", describe(ir, write)))],
        ),
        Obstacle::Unanalysed => ("the options ask for a copy before each write", Vec::new()),
    }
}

/// The refusal for an operand that can be neither copied nor used in place.
pub(super) fn unavoidable(ir: &Ir, operand: Use, obstacle: Obstacle) -> Refusal {
    let op = operand.owner(ir);
    let problem = match obstacle {
        Obstacle::ReadOnly(_) => "would write to read-only buffer",
        _ => "cannot avoid RaW conflict",
    };
    refusal!("'{}' op not bufferizable under the given constraints: {problem}", op.name(ir))
        .at(op.location(ir))
}

/// The attributes that describe an analysis.
#[derive(Default)]
pub(in crate::bufferize) struct Annotations {
    on_ops: Vec<(Op, String, Attr)>,
    on_arguments: Vec<(func::Func, usize, Attr)>,
    num_conflicts: usize,
    num_read_only: usize,
}

impl Annotations {
    fn mark(&mut self, op: Op, name: String) {
        self.on_ops.push((op, name, Attr::unit()));
    }

    fn mark_value(&mut self, ir: &Ir, value: Value, label: String) {
        let kind = if value.defining_op(ir).is_some() { "result" } else { "bbArg" };
        let position = interfaces::position_of(ir, value);
        if let Some(op) = interfaces::owner_of(ir, value) {
            self.mark(op, format!("{label}: {kind} {position}]"));
        }
    }

    fn mark_obstacle(&mut self, ir: &Ir, obstacle: Obstacle) {
        match obstacle {
            Obstacle::Conflict(Conflict { read, write, definition }) => {
                let id = self.num_conflicts;
                self.num_conflicts += 1;
                self.mark(
                    write.owner(ir),
                    format!("C_{id}[CONFL-WRITE: {}]", write.operand_index(ir)),
                );
                self.mark(read.owner(ir), format!("C_{id}[READ: {}]", read.operand_index(ir)));
                self.mark_value(ir, definition, format!("C_{id}[DEF"));
            }
            Obstacle::ReadOnly(value) => {
                self.mark_value(ir, value, format!("W_{}[NOT-WRITABLE", self.num_read_only));
                self.num_read_only += 1;
            }
            Obstacle::Race(_) | Obstacle::Unanalysed => {}
        }
    }

    pub(in crate::bufferize) fn apply(self, rw: &mut Rewriter) {
        for (op, name, value) in self.on_ops {
            rw.set_attr(op, name.as_str(), value);
        }
        for (function, position, access) in self.on_arguments {
            set_argument_attr(rw, function, position, "bufferization.access", Some(access));
        }
    }
}

impl Analysis<'_> {
    /// A remark for each operand that is not used in place.
    pub(in crate::bufferize) fn explain(&self) -> Vec<Diagnostic> {
        let is_bufferized = |operand: &Use| self.uses.interface(operand.owner(self)).is_some();
        let mut operands: Vec<Use> = self.obstacles.keys().copied().filter(is_bufferized).collect();
        operands.sort_by_key(|it| (self.uses.span(it.owner(self)).first, it.operand_index(self)));
        let remark = |operand: Use| {
            let (cause, notes) = reason(self, self.obstacles[&operand]);
            let gets =
                if self.needs_contents(operand) { "is copied" } else { "gets a buffer of its own" };
            let message = format!("{} {gets}, since {cause}", describe(self, operand));
            let remark = Diagnostic::remark(operand.owner(self).location(self), message);
            notes.into_iter().fold(remark, |remark, (at, note)| remark.with_note(at, note))
        };
        operands.into_iter().map(remark).collect()
    }

    pub(in crate::bufferize) fn annotate(&self, annotations: &mut Annotations) {
        let ir: &Ir = self;
        for &op in self.ops().iter().filter(|&&op| self.tensor_operands(op).next().is_some()) {
            let decision = |position: usize| match op.operand_use(ir, position) {
                operand if !operand.value(ir).ty(ir).is_tensor() => Attr::string("none"),
                operand => Attr::string(if self.is_in_place(operand) { "true" } else { "false" }),
            };
            let decisions: Vec<Attr> = (0..op.operands(ir).len()).map(decision).collect();
            annotations.on_ops.push((
                op,
                "__inplace_operands_attr__".into(),
                Attr::array(&decisions),
            ));
        }
        if let Some(function) =
            self.unit.root.cast::<func::Func>(ir).filter(|_| self.options().function_boundaries)
        {
            self.annotate_function(function, annotations);
        }
        if self.options().annotate_conflicts {
            self.obstacles.values().for_each(|&obstacle| annotations.mark_obstacle(ir, obstacle));
        }
        if self.options().annotate_alias_sets {
            self.annotate_alias_sets(annotations);
        }
    }

    fn annotate_function(&self, function: func::Func, annotations: &mut Annotations) {
        let (inputs, outputs) = function.signature(self);
        let summary = self.summarize(function);
        for (position, argument) in summary.arguments.iter().enumerate() {
            let access = match (argument.is_read, argument.is_written) {
                _ if !inputs[position].is_tensor() => continue,
                (true, true) => "read-write",
                (true, false) => "read",
                (false, true) => "write",
                (false, false) => "none",
            };
            annotations.on_arguments.push((function, position, Attr::string(access)));
        }
        if summary
            .results
            .iter()
            .zip(outputs)
            .any(|(it, ty)| it.same_as.is_some() && ty.is_tensor())
        {
            let same_as = summary.results.iter().zip(outputs).map(|(result, ty)| {
                result.same_as.filter(|_| ty.is_tensor()).map_or(-1, |position| position as i64)
            });
            let list = same_as.collect::<Vec<i64>>().to_attr();
            let name = "__equivalent_func_args__";
            annotations
                .on_ops
                .extend(returns(self, function).iter().map(|exit| (**exit, name.into(), list)));
        }
    }

    fn annotate_alias_sets(&self, annotations: &mut Annotations) {
        let ir: &Ir = self;
        let names = ValueNames::of(ir, self.unit.root);
        let sets_of = |values: &[Value]| -> Vec<Attr> {
            let name = |alias| Attr::string(&names.name(alias));
            let set =
                |&value: &Value| Attr::array(&self.aliases(value).map(name).collect::<Vec<_>>());
            values.iter().filter(|value| value.ty(ir).is_tensor()).map(set).collect()
        };
        for op in self.unit.ops(ir) {
            let of_results = sets_of(&op.results(ir).to_vec());
            if !of_results.is_empty() {
                annotations.on_ops.push((
                    op,
                    "__opresult_alias_set_attr__".into(),
                    Attr::array(&of_results),
                ));
            }
            let mut has_any = false;
            let mut of_block = |block: Block| {
                let sets = sets_of(block.arguments(ir));
                has_any |= !sets.is_empty();
                Attr::array(&sets)
            };
            let of_region = |region: Region| {
                Attr::array(&region.blocks(ir).map(&mut of_block).collect::<Vec<_>>())
            };
            let of_regions: Vec<Attr> = op.regions(ir).map(of_region).collect();
            if has_any {
                annotations.on_ops.push((
                    op,
                    "__bbarg_alias_set_attr__".into(),
                    Attr::array(&of_regions),
                ));
            }
        }
    }
}
