//! Loops and branches. Each keeps its op, and only changes the types of what it passes on.
//!
//! The analysis sees a loop from outside as an update of its inits, and its body as working on buffers of
//! its own. That holds only if the body yields nothing that the outside can reach, so such a yield is copied.

use transform_dialects::bufferization::ToTensor;
use transform_dialects::interfaces::{self, SubsetInsertion, flow};
use transform_dialects::{affine, cf, memref, scf};
use transform_ir::prelude::*;

use crate::bufferize::{
    Analysis, Bufferizable, Bufferizer, Context, Placement, Relation, Repetition, Usage,
};

#[for_ops(scf::Yield, affine::Yield)]
#[attach]
impl Bufferizable for Self {
    fn usage(&self, cx: &Context, operand: Use) -> Usage {
        let usage = Usage::read().placed(Placement::InPlace);
        let is_branch = |parent: &Op| !parent.name(cx).implements::<dyn LoopLike>();
        let result = self
            .parent_op(cx)
            .filter(is_branch)
            .and_then(|it| it.results(cx).nth(operand.operand_index(cx)));
        result
            .into_iter()
            .fold(usage, |usage, result| usage.with_alias(result, Relation::MaybeSame))
    }

    /// The parent passes the buffers on, since it has to see all of its terminators.
    fn bufferize(&self, _: &mut Bufferizer) -> Result<(), Refusal> {
        Ok(())
    }
}

#[attach]
impl Bufferizable for scf::Condition {
    fn usage(&self, _: &Context, _: Use) -> Usage {
        Usage::read().placed(Placement::InPlace)
    }

    /// It gives the arguments of the loop's second region their types, before that is rewritten.
    fn bufferize(&self, b: &mut Bufferizer) -> Result<(), Refusal> {
        let owner =
            self.parent_op(b).and_then(|op| op.cast::<scf::While>(b)).ok_or("it ends no loop")?;
        let arguments = owner.after(b).arguments(b).to_vec();
        let forwarded = self.forwarded_range(b);
        pass_all(b, **self, forwarded, &arguments)
    }
}

#[for_ops(scf::If, scf::IndexSwitch, scf::ExecuteRegion, affine::If)]
#[attach]
impl Bufferizable for Self {
    fn repetition(&self, _: &Ir) -> Repetition {
        Repetition::Once
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<(), Refusal> {
        for result in self.results(b).filter(|result| result.ty(b).is_tensor()).collect::<Vec<_>>()
        {
            let sources = interfaces::incoming(b, result).unwrap_or_default();
            let yielded: Vec<Value> = sources.iter().map(|source| source.value(b)).collect();
            let buffers = b.buffers(&yielded)?;
            let ty = b.common_type(&buffers)?;
            for (source, buffer) in sources.into_iter().zip(buffers) {
                let end = source.owner(b);
                b.position_before(end);
                let cast = memref::cast_to(b, buffer, ty);
                b.set_use(source, cast);
            }
            b.retype(result, ty);
        }
        Ok(())
    }
}

/// Makes each of `operands` pass its buffer to the block argument at the same position.
fn pass_all(
    b: &mut Bufferizer,
    op: Op,
    operands: impl IntoIterator<Item = usize>,
    arguments: &[Value],
) -> Result<(), Refusal> {
    for (position, &argument) in operands.into_iter().zip(arguments) {
        b.position_before(op);
        let value = op.operand(b, position);
        let passed = b.pass(value, argument)?;
        b.set_operand(op, position, passed);
    }
    Ok(())
}

/// Gives each tensor result of `op` the type of the block argument at the same position.
fn retype_results(b: &mut Bufferizer, op: Op, arguments: &[Value]) {
    for (result, &argument) in op.results(b).zip(arguments) {
        if result.ty(b).is_tensor() {
            let ty = argument.ty(b);
            b.retype(result, ty);
        }
    }
}

/// Checks, where the options ask for it, that the tensors which `end` passes are the buffers of `arguments`.
fn check_same_buffers(
    analysis: &Analysis,
    what: &str,
    passed: &[Use],
    arguments: &[Value],
) -> Result<(), Refusal> {
    let options = analysis.options();
    if options.allow_return_allocs_from_loops || options.copy_before_write {
        return Ok(());
    }
    for (number, &operand) in passed.iter().enumerate() {
        let value = operand.value(analysis);
        let is_same =
            arguments.get(number).is_some_and(|&argument| analysis.are_same(value, argument));
        if value.ty(analysis).is_tensor() && !is_same {
            let refusal =
                refusal!("{what} #{number} is not equivalent to the corresponding iter bbArg");
            return Err(refusal.at(operand.owner(analysis).location(analysis)));
        }
    }
    Ok(())
}

/// Those of the `passed` tensors whose buffers the next iteration must not write to: a constant's, one
/// that is passed twice, and one that a value which `is_foreign` to that position shares.
fn unsafe_to_carry(
    analysis: &Analysis,
    passed: &[Use],
    is_foreign: impl Fn(usize, Value) -> bool,
) -> Vec<Use> {
    let mut kept: Vec<Value> = Vec::new();
    let mut copied = Vec::new();
    for (number, &operand) in passed.iter().enumerate() {
        let value = operand.value(analysis);
        if !value.ty(analysis).is_tensor() {
            continue;
        }
        let is_own = analysis.is_writable(value)
            && !kept.iter().any(|&earlier| analysis.may_alias(earlier, value))
            && !analysis.aliases(value).any(|alias| is_foreign(number, alias));
        if is_own {
            kept.push(value);
        } else {
            copied.push(operand);
        }
    }
    copied
}

fn operands_from(ir: &Ir, op: Op, first: usize) -> Vec<Use> {
    (first..op.operands(ir).len()).map(|position| op.operand_use(ir, position)).collect()
}

#[for_ops(scf::For, affine::For)]
#[attach]
impl Bufferizable for Self {
    fn usage(&self, cx: &Context, operand: Use) -> Usage {
        let number = operand.operand_index(cx) - self.inits_range(cx).start;
        let argument = self.iter_args(cx)[number];
        let yielded = flow::terminator(self.body(cx), cx).operand(cx, number);
        let mut usage =
            Usage::view(self.result(cx, number), Relation::SameIf(vec![(argument, yielded)]));
        usage.writes = true;
        usage.reads = self.trip_count(cx).is_none_or(|trips| trips == 0);
        usage.reads_with = Some(argument);
        usage
    }

    fn extra_copies(&self, analysis: &Analysis) -> Result<Vec<Use>, Refusal> {
        let ir: &Ir = analysis;
        let body = self.body(ir);
        let yielded = operands_from(ir, flow::terminator(body, ir), 0);
        let arguments = self.iter_args(ir);
        check_same_buffers(analysis, "Yield operand", &yielded, arguments)?;
        let is_foreign = |number: usize, alias: Value| match alias.owner(ir) {
            ValueOwner::Argument(block, _) if block == body => alias != arguments[number],
            _ => !self.body_region(ir).defines(ir, alias),
        };
        Ok(unsafe_to_carry(analysis, &yielded, is_foreign))
    }

    fn enter(&self, b: &mut Bufferizer) -> Result<(), Refusal> {
        let arguments = self.iter_args(b).to_vec();
        let inits = self.inits_range(b);
        pass_all(b, **self, inits, &arguments)
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<(), Refusal> {
        let arguments = self.iter_args(b).to_vec();
        let end = flow::terminator(self.body(b), b);
        pass_all(b, end, 0.., &arguments)?;
        retype_results(b, **self, &arguments);
        Ok(())
    }
}

#[attach]
impl Bufferizable for scf::While {
    fn usage(&self, cx: &Context, operand: Use) -> Usage {
        let number = operand.operand_index(cx);
        let mut usage = Usage::read();
        usage.writes = true;
        let Some(result) =
            self.results(cx).nth(number).filter(|it| it.ty(cx) == operand.value(cx).ty(cx))
        else {
            return usage;
        };
        let before =
            (self.before(cx).argument(cx, number), self.condition(cx).forwarded(cx)[number]);
        let after = (
            self.after(cx).argument(cx, number),
            flow::terminator(self.after(cx), cx).operand(cx, number),
        );
        usage.with_alias(result, Relation::SameIf(vec![before, after]))
    }

    fn extra_copies(&self, analysis: &Analysis) -> Result<Vec<Use>, Refusal> {
        let ir: &Ir = analysis;
        let forwarded = operands_from(ir, *self.condition(ir), 1);
        let yielded = operands_from(ir, flow::terminator(self.after(ir), ir), 0);
        let [before, after] = [self.before(ir), self.after(ir)].map(|block| block.arguments(ir));
        check_same_buffers(analysis, "Condition arg", &forwarded, before)?;
        check_same_buffers(analysis, "Yield operand", &yielded, after)?;
        let keeps = |passed: &[Use], arguments: &[Value], number: usize| {
            let pair = passed.get(number).zip(arguments.get(number));
            pair.is_some_and(|(passed, &argument)| analysis.are_same(passed.value(ir), argument))
        };
        // A result may share only the init at its own position, so any other is a copy.
        let is_moved = |number: usize, _| {
            !keeps(&forwarded, before, number) || !keeps(&yielded, after, number)
        };
        let is_outside = |_, alias: Value| !self.after_region(ir).defines(ir, alias);
        let mut copies = unsafe_to_carry(analysis, &forwarded, is_moved);
        copies.extend(unsafe_to_carry(analysis, &yielded, is_outside));
        Ok(copies)
    }

    fn enter(&self, b: &mut Bufferizer) -> Result<(), Refusal> {
        let arguments = self.before(b).arguments(b).to_vec();
        pass_all(b, **self, 0.., &arguments)
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<(), Refusal> {
        let [before, after] =
            [self.before(b), self.after(b)].map(|block| block.arguments(b).to_vec());
        let end = flow::terminator(self.after(b), b);
        pass_all(b, end, 0.., &before)?;
        retype_results(b, **self, &after);
        Ok(())
    }
}

#[attach]
impl Bufferizable for scf::Forall {
    fn repetition(&self, ir: &Ir) -> Repetition {
        let ranges =
            self.lower_bounds(ir).into_iter().zip(self.upper_bounds(ir)).zip(self.steps(ir));
        let is_short = |((lower, upper), step): ((OpFoldResult, OpFoldResult), OpFoldResult)| {
            Some(
                lower.constant_int(ir)?.checked_add(step.constant_int(ir)?)?
                    >= upper.constant_int(ir)?,
            )
        };
        let runs_once = ranges.map(is_short).all(|is_short| is_short == Some(true));
        if runs_once { Repetition::Once } else { Repetition::Parallel }
    }

    /// The writes are made in turn, so none may take its values from what an earlier one has replaced.
    fn extra_copies(&self, analysis: &Analysis) -> Result<Vec<Use>, Refusal> {
        let ir: &Ir = analysis;
        let writes = self.terminator(ir).body(ir).ops(ir);
        let writes: Vec<_> =
            writes.filter_map(|op| op.interface::<dyn SubsetInsertion>(ir)).collect();
        let mut copies = Vec::new();
        for (number, write) in writes.iter().enumerate() {
            let source = write.inserted(ir);
            let is_replaced = writes[..number].iter().any(|earlier| {
                let replaced = earlier.container(ir).value(ir);
                replaced != write.container(ir).value(ir)
                    && earlier.inserted(ir).value(ir) != source.value(ir)
                    && analysis.may_alias(source.value(ir), replaced)
            });
            copies.extend(is_replaced.then_some(source));
        }
        Ok(copies)
    }

    fn enter(&self, b: &mut Bufferizer) -> Result<(), Refusal> {
        let body = self.body(b);
        for (number, shared) in self.iter_args(b).to_vec().into_iter().enumerate() {
            let output = self.outputs(b)[number];
            let buffer = b.buffer(output)?;
            let ty = shared.ty(b);
            let wrapped =
                b.at(InsertPoint::Start(body), |rw| ToTensor::create(rw, buffer, ty)).result(b);
            b.replace_all_uses(shared, wrapped);
        }
        Ok(())
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<(), Refusal> {
        let outputs = self.outputs(b).to_vec();
        let buffers = b.buffers(&outputs)?;
        let [lower, upper, steps] = [self.lower_bounds(b), self.upper_bounds(b), self.steps(b)];
        let rebuilt = scf::Forall::build(b, &lower, &upper, &steps, &[], None);
        let mapping = self.mapping(b);
        rebuilt.set_mapping(b, mapping);
        for &(name, value) in self.discardable_attrs(b).entries() {
            b.set_attr(rebuilt, name, value);
        }
        let writes = self.terminator(b).body(b);
        require!(writes.is_empty(b), "an op that writes a shared output was not bufferized");
        let arguments = [rebuilt.induction_variables(b), &outputs].concat();
        let body = self.body(b);
        let end = rebuilt.terminator(b);
        flow::inline_body(b, body, *end, &arguments);
        b.replace(&buffers);
        Ok(())
    }
}

/// These carry no tensors. They only say that the ops inside them run at once.
#[for_ops(scf::Parallel, affine::Parallel)]
#[attach]
impl Bufferizable for Self {
    fn usage(&self, cx: &Context, _: Use) -> Usage {
        Usage::unknown(cx, **self)
    }

    fn repetition(&self, _: &Ir) -> Repetition {
        Repetition::Parallel
    }

    fn bufferize(&self, _: &mut Bufferizer) -> Result<(), Refusal> {
        Err("op was not bufferized".into())
    }
}

#[attach]
impl Bufferizable for scf::InParallel {
    fn repetition(&self, _: &Ir) -> Repetition {
        Repetition::Once
    }
}

#[for_ops(cf::Branch, cf::CondBranch, cf::Switch)]
#[attach]
impl Bufferizable for Self {
    fn usage(&self, cx: &Context, operand: Use) -> Usage {
        let position = operand.operand_index(cx);
        let mut edges = self.successor_operands(cx).into_iter().zip(self.successors(cx));
        let edge = edges.find(|(passed, _)| passed.contains(&position));
        let argument = edge.map(|(passed, block)| block.argument(cx, position - passed.start));
        argument.map_or_else(Usage::read, |argument| Usage::view(argument, Relation::MaybeSame))
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<(), Refusal> {
        for (passed, block) in
            self.successor_operands(b).into_iter().zip(self.successors(b).to_vec())
        {
            let arguments = block.arguments(b).to_vec();
            pass_all(b, **self, passed, &arguments)?;
        }
        Ok(())
    }
}
