//! What the `bufferization` ops tell the analyses.

use transform_ir::prelude::*;

use super::{AllocTensor, CloneBuffer, ToBuffer, ToTensor};
use crate::interfaces::{Formula, ReifyShape};

#[attach]
impl ReifyShape for AllocTensor {
    fn size(&self, ir: &Ir, shaped: Value, dim: usize) -> Option<Formula> {
        match self.copy(ir) {
            Some(original) => Formula::size_of(ir, original, dim),
            None => Formula::given_size(ir, shaped, self.dynamic_sizes(ir), dim),
        }
    }
}

#[attach]
impl ReifyShape for CloneBuffer {
    fn size(&self, ir: &Ir, _: Value, dim: usize) -> Option<Formula> {
        Formula::size_of(ir, self.input(ir), dim)
    }
}

#[attach]
impl ReifyShape for ToBuffer {
    fn size(&self, ir: &Ir, _: Value, dim: usize) -> Option<Formula> {
        Formula::size_of(ir, self.tensor(ir), dim)
    }
}

#[attach]
impl ReifyShape for ToTensor {
    fn size(&self, ir: &Ir, _: Value, dim: usize) -> Option<Formula> {
        Formula::size_of(ir, self.buffer(ir), dim)
    }
}
