//! Running the `pdl.rewrite` of a pattern that has matched.
//!
//! ```text
//! %op = operation "arith.muli"(%x, %two) -> (%type)         %0 = arith.muli %a, %c2
//! rewrite %op {                                               becomes
//!   %sum = operation "arith.addi"(%x, %x)                   %0 = arith.addi %a, %a
//!   replace %op with %sum
//! }
//! ```
//!
//! The ops of the body run in order, each binding its results. The caller undoes all of it if the run
//! stops, so a faulty pattern gives an error and leaves valid IR.

use rustc_hash::FxHashMap;
use transform_ir::prelude::*;

use super::creation::Recipe;
use super::matcher::{Bindings, Found, constant, select_results};
use super::native::{Change, NativeRewrite};
use super::verify::selects_results;
use super::{ApplyNativeRewrite, Entity, Erase, Kind, Operation, Pattern, Range, Replace, Rewrite};

/// Why a rewrite did not finish.
pub(super) enum Stop {
    /// It does not suit this op.
    Refused(Refusal),
    /// The pattern is wrong.
    Faulty(Diagnostic),
}

impl From<Refusal> for Stop {
    fn from(refusal: Refusal) -> Self {
        Stop::Refused(refusal)
    }
}

impl From<Diagnostic> for Stop {
    fn from(error: Diagnostic) -> Self {
        Stop::Faulty(error)
    }
}

/// A `pdl.rewrite`, with its native functions looked up.
pub(super) struct Rewriting {
    /// The ops of its body, or the op itself if it only names a function.
    steps: Vec<Op>,
    natives: FxHashMap<Op, Change>,
}

impl Rewriting {
    pub fn new(ir: &Ir, pattern: Pattern) -> Result<Self, Diagnostic> {
        let rewrite = pattern.body_region(ir).ops(ir).find_map(|op| op.cast::<Rewrite>(ir));
        let rewrite = rewrite.ok_or_else(|| pattern.error(ir, "has no rewrite"))?;
        let steps = match rewrite.function(ir) {
            Some(_) => vec![*rewrite],
            None => rewrite.body_region(ir).ops(ir).collect(),
        };
        let mut natives = FxHashMap::default();
        for &step in &steps {
            let called = step.cast::<ApplyNativeRewrite>(ir).map(|call| call.function(ir));
            if let Some(name) = called.or(rewrite.function(ir)) {
                natives.insert(step, NativeRewrite::lookup(ir, step, "rewrite", name)?);
            }
        }
        Ok(Rewriting { steps, natives })
    }

    pub fn run(&self, rw: &mut Rewriter, found: Found) -> Result<(), Stop> {
        let Found { root, bindings, holds_users } = found;
        let mut run = Run {
            rw,
            root,
            bindings,
            reaches_far: holds_users,
            created: Vec::new(),
            users: Vec::new(),
            reopened: Vec::new(),
        };
        for &step in &self.steps {
            match self.natives.get(&step) {
                Some(&function) => run.call(step, function)?,
                None => run.step(step)?,
            }
        }
        run.check()
    }
}

struct Run<'a> {
    rw: &'a mut Rewriter,
    root: Op,
    bindings: Bindings,
    /// Whether a value may come to be used in a block that its own does not dominate. If the match only
    /// led from the root to definitions, and only the root is replaced, it cannot.
    reaches_far: bool,
    /// Each new op, with the step that made it.
    created: Vec<(Op, Op)>,
    /// The ops that used an op when it was replaced or erased.
    users: Vec<Op>,
    /// The blocks whose terminator was replaced or erased.
    reopened: Vec<Block>,
}

impl Run<'_> {
    /// What `value`, an operand of `step`, stands for.
    fn entity(&self, step: Op, value: Value) -> Result<&Entity, Diagnostic> {
        let entity = self.bindings.get(&value);
        let entity =
            entity.ok_or_else(|| step.error(self.rw, "uses a value that nothing has bound"))?;
        ensure!(
            !entity.is_erased(self.rw),
            step,
            self.rw,
            "uses an op or a value that has been erased"
        );
        Ok(entity)
    }

    fn entities(&self, step: Op, values: &[Value]) -> Result<Vec<Entity>, Diagnostic> {
        values.iter().map(|&value| self.entity(step, value).cloned()).collect()
    }

    fn op(&self, step: Op, value: Value) -> Result<Op, Diagnostic> {
        match self.entity(step, value)? {
            &Entity::Op(op) => Ok(op),
            _ => Err(step.error(self.rw, "expected an op")),
        }
    }

    fn bind(&mut self, step: Op, entity: Entity) {
        self.bindings.insert(step.result(self.rw, 0), entity);
    }

    fn call(&mut self, step: Op, function: Change) -> Result<(), Stop> {
        let arguments = self.entities(step, step.operands(self.rw))?;
        let results = function(self.rw, &arguments)?;
        if !results.iter().map(Entity::ty).eq(step.result_types(self.rw)) {
            return Err(step.error(self.rw, "has other results than the function returns").into());
        }
        self.bindings.extend(step.results(self.rw).zip(results));
        Ok(())
    }

    fn step(&mut self, step: Op) -> Result<(), Stop> {
        let ir: &Ir = self.rw;
        if let Some(operation) = step.cast::<Operation>(ir) {
            self.create(operation)?;
        } else if let Some(replace) = step.cast::<Replace>(ir) {
            self.replace(replace)?;
        } else if let Some(erase) = step.cast::<Erase>(ir) {
            let op = self.op(step, erase.erased(ir))?;
            self.note_removal(op);
            self.rw.erase_op(op);
        } else if let Some(range) = step.cast::<Range>(ir) {
            let parts = self.entities(step, range.parts(ir))?;
            let joined = match Kind::of(range.entity(ir).ty(ir)) {
                Some(Kind::Type) => {
                    Entity::Types(parts.iter().flat_map(Entity::types).copied().collect())
                }
                _ => Entity::Values(parts.iter().flat_map(Entity::values).copied().collect()),
            };
            self.bind(step, joined);
        } else if selects_results(ir, step) {
            let owner = self.op(step, step.operands(ir)[0])?;
            let selected = select_results(ir, step, owner);
            let selected =
                selected.ok_or_else(|| refusal!("'{}' has no such result", owner.name(ir)))?;
            self.bind(step, selected);
        } else if let Some(constant) = constant(ir, step) {
            self.bind(step, constant);
        }
        // What is left is a type without a constant, which the op that has it as a result will bind.
        Ok(())
    }

    fn create(&mut self, operation: Operation) -> Result<(), Stop> {
        let ir: &Ir = self.rw;
        let step = *operation;
        let name = operation.wanted_name(ir).ok_or_else(|| step.error(ir, "has no name"))?;
        let values = self.entities(step, operation.attribute_values(ir))?;
        let attributes = operation.attribute_value_names(ir).into_iter().zip(values);
        let attributes = attributes.filter_map(|(name, value)| match value {
            Entity::Attr(attr) => Some((name, attr)),
            _ => None,
        });
        let type_values = operation.type_values(ir).to_vec();
        let recipe = Recipe {
            name: name.into(),
            operands: self.entities(step, operation.operand_values(ir))?,
            attributes: attributes.collect(),
            types: self.entities(step, &type_values).ok().filter(|types| !types.is_empty()),
            replaced_types: self.replaced_by(operation).map(|old| old.result_types(ir)),
        };
        let state = recipe.into_state(self.rw);
        let state = state
            .map_err(|reason| step.error(self.rw, format!("cannot create '{name}': {reason}")))?;
        let op = self.rw.create(state);
        self.created.push((op, step));
        self.bind(step, Entity::Op(op));
        self.bind_open_types(&type_values, op);
        Ok(())
    }

    /// The op that the pattern is going to replace by `operation`.
    fn replaced_by(&self, operation: Operation) -> Option<Op> {
        let ir: &Ir = self.rw;
        let replacements = operation.users(ir).filter_map(|user| user.cast::<Replace>(ir));
        replacements.into_iter().find_map(|replace| self.op(*replace, replace.replaced(ir)).ok())
    }

    /// Lets later steps use the result types that `op` has worked out for itself.
    fn bind_open_types(&mut self, type_values: &[Value], op: Op) {
        let types = op.result_types(self.rw);
        for (position, &value) in type_values.iter().enumerate() {
            let is_range = value.ty(self.rw) == Kind::Type.range();
            let entity = match types.get(position..) {
                Some(rest) if is_range => Entity::Types(rest.to_vec()),
                Some([ty, ..]) => Entity::Type(*ty),
                _ => continue,
            };
            self.bindings.entry(value).or_insert(entity);
        }
    }

    fn replace(&mut self, replace: Replace) -> Result<(), Stop> {
        let ir: &Ir = self.rw;
        let step = *replace;
        let old = self.op(step, replace.replaced(ir))?;
        let new = replace.new_op(ir).map(|new| self.op(step, new)).transpose()?;
        let values: Vec<Value> = match new {
            Some(new) => new.results(ir).to_vec(),
            None => {
                let groups = self.entities(step, replace.new_values(ir))?;
                groups.iter().flat_map(Entity::values).copied().collect()
            }
        };
        let needed = old.results(ir).len();
        if values.len() != needed {
            let message = format!(
                "replaces the {needed} results of '{}' by {} values",
                old.name(ir),
                values.len()
            );
            return Err(step.error(ir, message).into());
        }
        if new == Some(old) || values.iter().any(|value| value.defining_op(ir) == Some(old)) {
            return Err(step.error(ir, "replaces an op by itself").into());
        }
        self.note_removal(old);
        self.reaches_far |= old != self.root;
        match new {
            Some(new) => self.rw.replace_op_with(old, new),
            None => self.rw.replace_op(old, &values),
        }
        Ok(())
    }

    /// Remembers what has to be checked once `op` is gone.
    fn note_removal(&mut self, op: Op) {
        let ir: &Ir = self.rw;
        self.users.extend(op.users(ir));
        self.reopened.extend(op.block(ir).filter(|_| op.has_trait(ir, Trait::Terminator)));
    }

    /// Folds and patterns rely on valid ops, so this cannot wait for the verifier.
    fn check(&self) -> Result<(), Stop> {
        let ir: &Ir = self.rw;
        if self.reopened.iter().any(|it| !it.is_erased(ir) && it.terminator(ir).is_none()) {
            return Err(refusal!("a block would be left without a terminator").into());
        }
        let new_ops = self.created.iter().map(|&(op, _)| op);
        let touched = new_ops.chain(self.users.iter().copied()).filter(|op| !op.is_erased(ir));
        let dominance = Dominance::default();
        for op in touched {
            for &operand in op.operands(ir) {
                if operand.is_erased(ir) {
                    return Err(
                        refusal!("a '{}' uses an op that the pattern erases", op.name(ir)).into()
                    );
                }
                let is_near = operand.block(ir).is_some_and(|it| op.ancestor_in(ir, it).is_some());
                if (is_near || self.reaches_far) && !dominance.value_dominates(ir, operand, op) {
                    return Err(refusal!(
                        "a '{}' would use a value before its definition",
                        op.name(ir)
                    )
                    .into());
                }
            }
        }
        for &(op, step) in self.created.iter().filter(|(op, _)| !op.is_erased(ir)) {
            let invalid = |error: Diagnostic| {
                step.error(ir, format!("creates an invalid op: {}", error.message()))
            };
            verify(ir, op).map_err(invalid)?;
        }
        for &user in self.users.iter().filter(|user| !user.is_erased(ir)) {
            user.name(ir)
                .verify(ir, user)
                .map_err(|error| refusal!("a user would be invalid: {}", error.message()))?;
        }
        Ok(())
    }
}
