//! The hooks that all of our structured ops share.

use std::ops::Range;

use transform_ir::prelude::*;

use super::{
    ContractionOp, Elementwise, Generic, LayoutOp, Map, NamedOp, Reduce, StructuredOp, WindowOp,
    structured, verify,
};
use crate::destination_style::DestinationStyle;

#[for_ops(Generic, Map, Reduce, Elementwise, LayoutOp, ContractionOp, NamedOp, WindowOp)]
#[attach]
impl DestinationStyle for Self {
    fn init_range(&self, ir: &Ir) -> Range<usize> {
        self.num_inputs(ir)..self.operands(ir).len()
    }
}

#[for_ops(Generic, Map, Reduce, Elementwise, LayoutOp, ContractionOp, NamedOp, WindowOp)]
impl VerifyRegions for Self {
    fn verify_regions(&self, ir: &Ir) -> VerifyResult {
        verify::verify_structured(ir, **self, self)
    }
}

#[for_ops(Generic, Map, Reduce, Elementwise, LayoutOp, ContractionOp, NamedOp, WindowOp)]
impl MemoryEffects for Self {
    fn effects(&self, ir: &Ir, add: &mut dyn FnMut(Effect, Option<Value>)) {
        structured::effects(ir, **self, self.num_inputs(ir), add);
    }
}

#[for_ops(Generic, Map, Reduce, Elementwise, LayoutOp, ContractionOp, NamedOp, WindowOp)]
impl Speculate for Self {
    fn is_speculatable(&self, ir: &Ir) -> bool {
        structured::is_speculatable(ir, **self)
    }
}
