//! The ops that allocate tensors, and that connect them with buffers.

use transform_dialects::bufferization::{
    AllocTensor, DeallocTensor, MaterializeInDestination, ToBuffer, ToTensor,
};
use transform_dialects::memref;
use transform_ir::prelude::*;

use crate::bufferize::{Bufferizable, Bufferizer, Context, Placement, Usage};

#[attach]
impl Bufferizable for AllocTensor {
    fn usage(&self, _: &Context, _: Use) -> Usage {
        Usage::read()
    }

    fn has_contents(&self, ir: &Ir) -> bool {
        self.copy(ir).is_some()
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<(), Refusal> {
        if self.is_unused(b) {
            b.erase_op(**self);
            return Ok(());
        }
        let ty = self.result(b).ty(b);
        let original = self.copy(b).map(|tensor| b.buffer(tensor)).transpose()?;
        let memory_space = match (self.memory_space(b), original) {
            (Some(stated), _) => Some(stated),
            (None, Some(original)) => original.ty(b).memory_space(),
            (None, None) => b.options.memory_space(ty)?,
        };
        let sizes = match original {
            Some(original) => b.dynamic_sizes(original, ty),
            None => self.dynamic_sizes(b).to_vec(),
        };
        let buffer = b.allocate(ty, &sizes, memory_space);
        if let Some(original) = original.filter(|_| !b.progress.uninitialized.contains(self)) {
            b.copy(original, buffer)?;
        }
        b.replace(&[buffer]);
        Ok(())
    }
}

#[attach]
impl Bufferizable for DeallocTensor {
    fn usage(&self, _: &Context, _: Use) -> Usage {
        Usage::default()
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<(), Refusal> {
        let buffer = b.buffer(self.tensor(b))?;
        memref::Dealloc::create(b, buffer);
        b.replace(&[]);
        Ok(())
    }
}

#[attach]
impl Bufferizable for MaterializeInDestination {
    fn usage(&self, cx: &Context, operand: Use) -> Usage {
        match self.results(cx).next().filter(|_| operand == self.dest_use(cx)) {
            Some(result) => Usage::update(result).reading(false).placed(Placement::InPlace),
            None => Usage::read(),
        }
    }

    fn is_elementwise(&self, _: &Ir, _: Use, _: Use) -> bool {
        true
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<(), Refusal> {
        let destination = b.buffer(self.dest(b))?;
        let source = b.buffer(self.source(b))?;
        b.copy(source, destination)?;
        let results = vec![destination; self.results(b).len()];
        b.replace(&results);
        Ok(())
    }
}

#[attach]
impl Bufferizable for ToTensor {
    fn is_writable(&self, cx: &Context, _: Value) -> bool {
        self.writable(cx)
    }

    /// It is what every other op turns into, and goes away with its last user.
    fn bufferize(&self, _: &mut Bufferizer) -> Result<(), Refusal> {
        Ok(())
    }
}

#[attach]
impl Bufferizable for ToBuffer {
    fn usage(&self, cx: &Context, _: Use) -> Usage {
        let mut usage = Usage::read();
        usage.writes = !self.read_only(cx);
        usage.exposed_as = self.results(cx).next();
        usage
    }

    /// It cancels against its operand's wrapper at the end.
    fn bufferize(&self, _: &mut Bufferizer) -> Result<(), Refusal> {
        Ok(())
    }
}
