//! Giving the tensors that loops carry the most static type that is known.

use transform_ir::prelude::*;

use crate::interfaces::flow;
use crate::scf::{For, Forall};
use crate::{destination_style, tensor};

impl For {
    /// Whether the loop-carried value number `index` has the same shape in every iteration.
    pub(crate) fn keeps_shape(self, ir: &Ir, index: usize) -> bool {
        let mut pending = vec![(self, index)];
        while let Some((op, index)) = pending.pop() {
            let Some(&(mut value)) = op.yielded(ir).get(index) else { return false };
            while value != op.iter_args(ir)[index] {
                let ValueOwner::Result(producer, number) = value.owner(ir) else { return false };
                value = if let Some(inner) = producer.cast::<For>(ir) {
                    pending.push((inner, number));
                    inner.inits(ir)[number]
                } else if let Some(init) = destination_style::tied_init(ir, value) {
                    init.value(ir)
                } else {
                    return false;
                };
            }
        }
        true
    }
}

/// Carries the source of an initial value that is a cast to a less static type.
#[pattern(canonicalizes)]
fn carry_before_cast(op: For, rw: &mut Rewriter) -> Matched {
    let candidate = |(index, &init): (usize, &Value)| {
        let source = tensor::more_static_source(rw, init)?;
        (op.result(rw, index).has_one_use(rw) && op.keeps_shape(rw, index))
            .then_some((index, source))
    };
    let found = op.inits(rw).iter().enumerate().find_map(candidate);
    let (index, source) = found.ok_or("no initial value hides a size that the loop keeps")?;
    carry_source(rw, *op, index, op.iter_args(rw)[index], source);
    let mut yielded = op.yielded(rw).to_vec();
    let end = InsertPoint::Before(op.terminator(rw));
    yielded[index] = rw.at(end, |rw| tensor::cast_to(rw, yielded[index], source.ty(rw)));
    op.set_yielded(rw, &yielded);
    Ok(())
}

/// Shares the source of an output that is a cast to a less static type.
#[pattern(canonicalizes)]
fn share_before_cast(op: Forall, rw: &mut Rewriter) -> Matched {
    let candidate =
        |(index, &output): (usize, &Value)| Some((index, tensor::more_static_source(rw, output)?));
    let (index, source) =
        op.outputs(rw).iter().enumerate().find_map(candidate).ok_or("no output hides a size")?;
    let argument = op.iter_args(rw)[index];
    let writes = op
        .terminator(rw)
        .body(rw)
        .ops(rw)
        .filter_map(|it| it.cast::<tensor::ParallelInsertSlice>(rw));
    let writes: Vec<_> = writes.filter(|write| write.dest(rw) == argument).collect();
    let shape = tensor::shape_of(rw, source);
    writes.iter().try_for_each(|write| write.slice(rw).check_in_bounds(shape))?;
    carry_source(rw, *op, index, argument, source);
    // A write has to name the argument itself, not a cast of it.
    for write in writes {
        write.set_dest(rw, argument);
    }
    Ok(())
}

/// Starts the loop's value number `index` from `source`, and casts its argument and result back for their users.
fn carry_source(rw: &mut Rewriter, op: Op, index: usize, argument: Value, source: Value) {
    let (vague, precise) = (argument.ty(rw), source.ty(rw));
    rw.set_operand(op, op.operands(rw).len() - op.results(rw).len() + index, source);
    let start = InsertPoint::Start(flow::entry_block(op, rw, 0));
    for (value, place) in [(argument, start), (op.result(rw, index), InsertPoint::After(op))] {
        rw.set_type(value, precise);
        let cast = *rw.at(place, |rw| tensor::Cast::create(rw, value, vague));
        rw.replace_uses_if(value, cast.result(rw, 0), |ir, slot| slot.owner(ir) != cast);
    }
}
