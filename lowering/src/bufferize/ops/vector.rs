//! Transfers, gathers and scatters on tensors, and the masks around them.

use transform_dialects::bufferization::ToTensor;
use transform_dialects::interfaces::{MemoryAccess, flow};
use transform_dialects::vector::{Gather, Mask, Scatter, TransferRead, TransferWrite, Yield};
use transform_ir::prelude::*;

use crate::bufferize::{Bufferizable, Bufferizer, Context, Placement, Relation, Repetition, Usage};

#[for_ops(TransferRead, Gather)]
#[attach]
impl Bufferizable for Self {
    fn bufferize(&self, b: &mut Bufferizer) -> Result<(), Refusal> {
        let buffer = b.buffer(self.base(b))?;
        self.set_base(b, buffer);
        Ok(())
    }
}

/// Whether the write is known to replace every element of its tensor.
fn overwrites_all(ir: &Ir, write: TransferWrite) -> bool {
    let is_masked =
        write.mask(ir).is_some() || write.parent_op(ir).is_some_and(|it| it.is::<Mask>(ir));
    let shape = write.base(ir).ty(ir).shape().unwrap_or(&[]);
    let covers = |(&size, length): (&i64, i64)| size != DYNAMIC && length >= size;
    !is_masked
        && write.indices(ir).iter().all(|index| index.constant_int(ir) == Some(0))
        && shape.iter().zip(write.accessed(ir).extents).all(covers)
}

/// Replaces a write to a tensor with the same op on its buffer.
fn write_to_buffer(b: &mut Bufferizer, op: Op, base: Use) -> Result<(), Refusal> {
    let buffer = b.buffer(base.value(b))?;
    let mut operands = op.operands(b).to_vec();
    operands[base.operand_index(b)] = buffer;
    b.create_like(op, &operands, &[]);
    b.replace(&[buffer]);
    Ok(())
}

#[attach]
impl Bufferizable for TransferWrite {
    fn usage(&self, cx: &Context, _: Use) -> Usage {
        let reads = !overwrites_all(cx, *self);
        self.results(cx).next().map_or_else(Usage::read, Usage::update).reading(reads)
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<(), Refusal> {
        let base = self.base_use(b);
        write_to_buffer(b, **self, base)
    }
}

#[attach]
impl Bufferizable for Scatter {
    fn usage(&self, cx: &Context, _: Use) -> Usage {
        self.results(cx).next().map_or_else(Usage::read, Usage::update)
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<(), Refusal> {
        let base = self.base_use(b);
        write_to_buffer(b, **self, base)
    }
}

#[attach]
impl Bufferizable for Yield {
    fn usage(&self, cx: &Context, operand: Use) -> Usage {
        let result =
            self.parent_op(cx).and_then(|mask| mask.results(cx).nth(operand.operand_index(cx)));
        let usage = result.map_or_else(Usage::read, |result| Usage::view(result, Relation::Same));
        usage.reading(true).placed(Placement::InPlace)
    }

    /// The mask is rebuilt as a whole.
    fn bufferize(&self, _: &mut Bufferizer) -> Result<(), Refusal> {
        Ok(())
    }
}

#[attach]
impl Bufferizable for Mask {
    fn repetition(&self, _: &Ir) -> Repetition {
        Repetition::Once
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<(), Refusal> {
        let body = flow::entry_block(**self, b, 0);
        let yielded = flow::terminator(body, b).operands(b).to_vec();
        require!(
            yielded.iter().all(|it| it.ty(b).is_tensor()),
            "the mask yields tensors and other values"
        );
        let buffers = b.buffers(&yielded)?;
        let mask = self.mask(b);
        for write in flow::body_ops(body, b)
            .into_iter()
            .filter(|op| !op.is::<ToTensor>(b))
            .collect::<Vec<_>>()
        {
            require!(write.results(b).is_empty(), "the masked op was not bufferized");
            b.move_op(write, InsertPoint::Before(**self));
            let rebuilt = Mask::wrap(b, write, mask, None);
            for &(name, value) in self.discardable_attrs(b).entries() {
                b.set_attr(rebuilt, name, value);
            }
        }
        b.replace(&buffers);
        Ok(())
    }
}
