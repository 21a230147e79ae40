//! The rules that make a pattern matchable and its rewrite buildable.

use rustc_hash::FxHashSet;
use transform_ir::prelude::*;

use super::types::is_range;
use super::{
    ApplyNativeConstraint, ApplyNativeRewrite, Attribute, Kind, Operand, Operands, Operation,
    Pattern, Range, Replace, ResultOf, ResultsOf, Rewrite, TypeOf, TypesOf,
};

fn is_in<T: OpView>(ir: &Ir, op: Op) -> bool {
    op.parent_op(ir).is_some_and(|parent| parent.is::<T>(ir))
}

pub(super) fn selects_results(ir: &Ir, op: Op) -> bool {
    op.is::<ResultOf>(ir) || op.is::<ResultsOf>(ir)
}

/// Whether matching can find an entity for `op`: selecting a result of it is not use enough.
fn verify_bindable(ir: &Ir, op: Op) -> VerifyResult {
    let is_bound = || op.users(ir).any(|user| !selects_results(ir, user) || !user.is_unused(ir));
    ensure!(
        !is_in::<Pattern>(ir, op) || is_bound(),
        op,
        ir,
        "expected a bindable user when defined in the matcher body of a `pdl.pattern`"
    );
    Ok(())
}

#[for_ops(Operand, Operands, TypeOf, TypesOf)]
impl Verify for Self {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let is_constant = !self.properties(ir).is_empty();
        if is_constant { Ok(()) } else { verify_bindable(ir, **self) }
    }
}

impl Verify for ApplyNativeConstraint {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        ensure!(!self.args(ir).is_empty(), self, ir, "expected at least one argument");
        let returns_op = self.result_types(ir).contains(&Kind::Operation.single());
        ensure!(!returns_op, self, ir, "returning an operation from a constraint is not supported");
        Ok(())
    }
}

impl Verify for ApplyNativeRewrite {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let is_idle = self.args(ir).is_empty() && self.results(ir).is_empty();
        ensure!(!is_idle, self, ir, "expected at least one argument or result");
        Ok(())
    }
}

impl Verify for Attribute {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        if self.value(ir).is_some() {
            ensure!(
                self.value_type(ir).is_none(),
                self,
                ir,
                "expected only one of [`type`, `value`] to be set"
            );
            return Ok(());
        }
        let is_built = is_in::<Rewrite>(ir, **self);
        ensure!(
            !is_built,
            self,
            ir,
            "expected constant value when specified within a `pdl.rewrite`"
        );
        verify_bindable(ir, **self)
    }
}

impl Verify for Operation {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let (names, values) =
            (self.attribute_value_names(ir).len(), self.attribute_values(ir).len());
        ensure!(
            names == values,
            self,
            ir,
            "expected the same number of attribute values and attribute names, got {names} names and {values} values"
        );
        if is_in::<Rewrite>(ir, **self) {
            let Some(name) = self.wanted_name(ir) else {
                return Err(self
                    .error(ir, "must have an operation name when nested within a `pdl.rewrite`"));
            };
            if let Some(reason) =
                OpName::lookup(&name).and_then(|name| self.unknown_result_types(ir, name))
            {
                let message = "must have inferable or constrained result types when nested within `pdl.rewrite`";
                return Err(self.error(ir, message).with_note(self.location(ir), reason));
            }
        }
        verify_bindable(ir, **self)
    }
}

impl Operation {
    /// Why the result types of the `name` op that this creates cannot be worked out, if they cannot.
    fn unknown_result_types(self, ir: &Ir, name: OpName) -> Option<String> {
        let replaces_earlier_op = |replace: Replace| {
            let old = replace.operand(ir, 0).defining_op(ir);
            old.is_some_and(|old| {
                old != *self && (old.block(ir) != self.block(ir) || old.is_before(ir, *self))
            })
        };
        if infers_result_types(name)
            || self.users(ir).filter_map(|user| user.cast(ir)).any(replaces_earlier_op)
        {
            return None;
        }
        if self.type_values(ir).is_empty() {
            return name.def().results.iter().any(|result| result.arity.is_single()).then(|| {
                format!("operation is created in a non-inferrable context, but '{name}' does not implement InferTypeOpInterface")
            });
        }
        let is_open = |ty: &Value| {
            ty.defining_op(ir).is_some_and(|op| {
                (op.is::<TypeOf>(ir) || op.is::<TypesOf>(ir))
                    && op.properties(ir).is_empty()
                    && !op
                        .users(ir)
                        .any(|user| is_in::<Pattern>(ir, user) && is_structural(ir, user))
            })
        };
        self.type_values(ir)
            .iter()
            .position(is_open)
            .map(|index| format!("result type #{index} was not constrained"))
    }
}

fn infers_result_types(name: OpName) -> bool {
    let def = name.def();
    let has_fixed_types =
        !def.results.is_empty() && def.results.iter().all(|it| it.constraint.fixed.is_some());
    let copies_a_type =
        name.has_trait(Trait::SameOperandsAndResultType) || !def.relations.is_empty();
    def.hooks.infer_types.is_some() || has_fixed_types || copies_a_type
}

/// Whether `op` stands for an op or for values, and so links the ops of a match.
fn is_structural(ir: &Ir, op: Op) -> bool {
    op.is::<Operation>(ir)
        || op.is::<Operand>(ir)
        || op.is::<Operands>(ir)
        || selects_results(ir, op)
}

impl VerifyRegions for Pattern {
    fn verify_regions(&self, ir: &Ir) -> VerifyResult {
        ensure!(self.benefit(ir) >= 0, self, ir, "expected a benefit that is not negative");
        let body = self.body_region(ir);
        let Some(end) = body.ops(ir).last() else { return Err(self.error(ir, "expected a body")) };
        if !end.is::<Rewrite>(ir) {
            let error = self.error(ir, "expected body to terminate with `pdl.rewrite`");
            return Err(error.with_note(end.location(ir), "see terminator defined here"));
        }
        if let Some(foreign) = body.walk(ir).find(|op| op.name(ir).dialect() != "pdl") {
            let error = self.error(ir, "expected only `pdl` operations within the pattern body");
            return Err(
                error.with_note(foreign.location(ir), "see non-`pdl` operation defined here")
            );
        }
        let has_operation = body.ops(ir).any(|op| op.is::<Operation>(ir));
        ensure!(has_operation, self, ir, "the pattern must contain at least one `pdl.operation`");
        if let Some(apart) = first_disconnected(ir, body, end) {
            let error = self.error(ir, "the operations must form a connected component");
            return Err(
                error.with_note(apart.location(ir), "see a disconnected value / operation here")
            );
        }
        Ok(())
    }
}

/// Of the ops and values that `rewrite` uses, the first that no chain of uses links to the others.
fn first_disconnected(ir: &Ir, body: Region, rewrite: Op) -> Option<Op> {
    let is_rewritten = |op: Op| op.users(ir).any(|user| rewrite.is_ancestor_of(ir, user));
    let mut used = body.ops(ir).filter(|&op| is_structural(ir, op) && is_rewritten(op));
    let mut pending = vec![used.next()?];
    let mut reached = FxHashSet::default();
    while let Some(op) = pending.pop() {
        if op.parent_region(ir) == Some(body) && op != rewrite && reached.insert(op) {
            let inputs = op.operands(ir).iter().filter_map(|operand| operand.defining_op(ir));
            pending.extend(
                inputs
                    .filter(|&input| is_structural(ir, input) && is_structural(ir, op))
                    .chain(op.users(ir)),
            );
        }
    }
    used.find(|op| !reached.contains(op))
}

impl Verify for Range {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let element = |value: Value| Kind::of(value.ty(ir)).map_or(value.ty(ir), Kind::single);
        let expected = element(self.entity(ir));
        for found in self.parts(ir).iter().map(|&part| element(part)) {
            ensure!(
                found == expected,
                self,
                ir,
                "expected operand to have element type '{expected}', but got '{found}'"
            );
        }
        Ok(())
    }
}

impl Verify for Replace {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        ensure!(
            self.new_op(ir).is_none() || self.new_values(ir).is_empty(),
            self,
            ir,
            "expected no replacement values to be provided when the replacement operation is present"
        );
        Ok(())
    }
}

impl Verify for ResultsOf {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let ty = self.entity(ir).ty(ir);
        ensure!(
            self.position(ir).is_some() || is_range(ty),
            self,
            ir,
            "expected `pdl.range<value>` result type when no index is specified, but got: '{ty}'"
        );
        Ok(())
    }
}

impl VerifyRegions for Rewrite {
    fn verify_regions(&self, ir: &Ir) -> VerifyResult {
        let is_inline = !self.body_region(ir).is_empty(ir);
        if self.function(ir).is_some() {
            ensure!(
                !is_inline,
                self,
                ir,
                "expected rewrite region to be empty when rewrite is external"
            );
            return Ok(());
        }
        ensure!(
            is_inline,
            self,
            ir,
            "expected rewrite region to be non-empty if external name is not specified"
        );
        let has_arguments = !self.external_args(ir).is_empty();
        ensure!(
            !has_arguments,
            self,
            ir,
            "expected no external arguments when the rewrite is specified inline"
        );
        Ok(())
    }
}
