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

    /// Carries the source of an initial value that is a cast to a less static type.
    pub(super) fn absorb_cast(self, rw: &mut Rewriter) -> bool {
        let candidate = |(index, &init): (usize, &Value)| {
            let source = tensor::more_static_source(rw, init)?;
            (self.result(rw, index).has_one_use(rw) && self.keeps_shape(rw, index))
                .then_some((index, source))
        };
        let Some((index, source)) = self.inits(rw).iter().enumerate().find_map(candidate) else {
            return false;
        };
        let (argument, end, ty) = (self.iter_args(rw)[index], self.terminator(rw), source.ty(rw));
        carry_source(rw, *self, index, argument, source);
        let yielded = end.operand(rw, index);
        let cast = rw.at(InsertPoint::Before(end), |rw| tensor::cast_to(rw, yielded, ty));
        rw.set_operand(end, index, cast);
        true
    }
}

impl Forall {
    /// Shares the source of an output that is a cast to a less static type.
    pub(super) fn absorb_cast(self, rw: &mut Rewriter) -> bool {
        let candidate = |(index, &output): (usize, &Value)| {
            Some((index, tensor::more_static_source(rw, output)?))
        };
        let Some((index, source)) = self.outputs(rw).iter().enumerate().find_map(candidate) else {
            return false;
        };
        let (argument, writes) = (self.iter_args(rw)[index], self.terminator(rw).body(rw));
        let is_destination =
            |slot: &Use| slot.owner(rw).block(rw) == Some(writes) && slot.operand_index(rw) == 1;
        let destinations: Vec<Use> = argument.uses(rw).filter(is_destination).collect();
        carry_source(rw, *self, index, argument, source);
        destinations.into_iter().for_each(|slot| rw.set_use(slot, argument));
        true
    }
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
