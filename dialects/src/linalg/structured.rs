//! The common view of every structured op.

use transform_ir::prelude::*;

use super::{Index, IteratorType};
use crate::analysis::bounds;
use crate::interfaces::Quantity;

/// The kind of computation that an op promises by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Family {
    /// A sum of products, such as a matrix multiplication.
    Contraction,
    /// A convolution or pooling.
    Convolution,
    /// Writes one scalar everywhere.
    Fill,
    /// Anything else, or only the body can tell.
    Other,
}

/// An op that stands for a perfect loop nest.
///
/// Its operands are its inputs and then its inits. Its one block has a scalar argument for each
/// operand, and ends in a `linalg.yield` of the new element of each init. Implementing this is
/// enough for an op to be tiled, fused and lowered to loops. Read it through [`Structured`].
#[op_interface]
pub trait StructuredOp {
    /// How many of the operands are inputs.
    fn num_inputs(&self, ir: &Ir) -> usize;

    /// For each operand, the map from the loop counters to the element that is accessed.
    fn access_maps(&self, ir: &Ir) -> Vec<AffineMap>;

    /// The kind of each loop, outermost first. By default, those that index the last operand are
    /// parallel and the others are reductions.
    fn loop_kinds(&self, ir: &Ir) -> Vec<IteratorType> {
        let Some(output) = self.access_maps(ir).pop() else { return Vec::new() };
        let kind = |dim| {
            if output.uses_dim(dim) { IteratorType::Parallel } else { IteratorType::Reduction }
        };
        (0..output.num_dims()).map(kind).collect()
    }

    /// What the op computes, as far as its name says.
    fn family(&self) -> Family {
        Family::Other
    }
}

/// A structured op, whichever it is. Derefs to the [`Op`].
///
/// This is a snapshot: it does not follow later changes to the op's maps.
#[derive(Clone, Debug)]
pub struct Structured {
    op: Op,
    num_inputs: usize,
    maps: Vec<AffineMap>,
    iterators: Vec<IteratorType>,
    family: Family,
}

impl std::ops::Deref for Structured {
    type Target = Op;

    fn deref(&self) -> &Op {
        &self.op
    }
}

/// The shape of a tensor or memref. Any other operand, even a vector, counts as a scalar.
pub(super) fn operand_shape(ty: Type) -> &'static [i64] {
    ty.shape().filter(|_| !ty.is_vector()).unwrap_or(&[])
}

/// The type of the body's argument for an operand of type `ty`.
pub(super) fn scalar_type(ty: Type) -> Type {
    if ty.is_vector() { ty } else { ty.element_type() }
}

/// The types of the arguments of the body of `op`.
pub(super) fn scalar_types(op: impl Into<Op>, ir: &Ir) -> Vec<Type> {
    op.into().operands(ir).iter().map(|operand| scalar_type(operand.ty(ir))).collect()
}

impl Structured {
    /// The view of `op`, if it implements [`StructuredOp`].
    pub fn of(ir: &Ir, op: Op) -> Option<Self> {
        Some(Self::new(ir, op, &*op.interface::<dyn StructuredOp>(ir)?))
    }

    pub(super) fn new(ir: &Ir, op: Op, facts: &dyn StructuredOp) -> Self {
        Self {
            op,
            num_inputs: facts.num_inputs(ir),
            maps: facts.access_maps(ir),
            iterators: facts.loop_kinds(ir),
            family: facts.family(),
        }
    }

    /// The op itself.
    pub fn op(&self) -> Op {
        self.op
    }

    /// What the op computes, as far as its name says.
    pub fn family(&self) -> Family {
        self.family
    }

    /// For each operand, the map from the loop counters to the element that is accessed.
    pub fn indexing_maps(&self) -> &[AffineMap] {
        &self.maps
    }

    /// The kind of each loop, outermost first.
    pub fn iterator_types(&self) -> &[IteratorType] {
        &self.iterators
    }

    /// The depth of the loop nest.
    pub fn num_loops(&self) -> usize {
        self.iterators.len()
    }

    /// How many of the operands are inputs; the position of the first init.
    pub fn num_inputs(&self) -> usize {
        self.num_inputs
    }

    /// The operands that are only read.
    pub fn inputs<'ir>(&self, ir: &'ir Ir) -> &'ir [Value] {
        &self.op.operands(ir)[..self.num_inputs]
    }

    /// The operands that are updated.
    pub fn inits<'ir>(&self, ir: &'ir Ir) -> &'ir [Value] {
        &self.op.operands(ir)[self.num_inputs..]
    }

    /// The block that computes one iteration.
    pub fn body(&self, ir: &Ir) -> Block {
        self.op.region(ir, 0).entry(ir).expect("a verified structured op has a body")
    }

    /// The new element of each init.
    pub fn yielded<'ir>(&self, ir: &'ir Ir) -> &'ir [Value] {
        self.body(ir).last_op(ir).map_or(&[], |end| end.operands(ir))
    }

    /// Whether the body looks at the elements of the operand at `position`.
    pub fn reads_operand(&self, ir: &Ir, position: usize) -> bool {
        !self.body(ir).argument(ir, position).is_unused(ir)
    }

    /// Whether no operand is a memref.
    pub fn is_on_tensors(&self, ir: &Ir) -> bool {
        !self.op.operands(ir).iter().any(|operand| operand.ty(ir).is_memref())
    }

    /// The `linalg.index` ops that read this op's loop counters, however deep in the body.
    pub(crate) fn index_ops(&self, ir: &Ir) -> Vec<Index> {
        let indices = self.op.walk(ir).filter_map(|op| op.cast::<Index>(ir));
        indices.filter(|index| index.owner(ir) == Some(self.op)).collect()
    }

    /// The first operand position and dimension that `loop_dim` alone indexes.
    pub fn extent_source(&self, loop_dim: usize) -> Option<(usize, usize)> {
        self.maps.iter().enumerate().find_map(|(position, map)| {
            Some((position, map.results().iter().position(|expr| expr.as_dim() == Some(loop_dim))?))
        })
    }

    /// The trip count of each loop, or [`DYNAMIC`], as its [source](Self::extent_source) has it.
    pub fn static_extents(&self, ir: &Ir) -> Vec<i64> {
        let extent = |loop_dim| {
            let (position, dim) = self.extent_source(loop_dim)?;
            operand_shape(self.op.operands(ir).get(position)?.ty(ir)).get(dim).copied()
        };
        (0..self.num_loops()).map(|loop_dim| extent(loop_dim).unwrap_or(DYNAMIC)).collect()
    }

    /// Computes the trip count of each loop.
    pub fn extents(&self, rw: &mut Rewriter) -> Vec<OpFoldResult> {
        self.extents_where(rw, |_| true)
    }

    /// Computes the trip count of the `wanted` loops, in the order of the operands. Others get zero.
    pub(crate) fn extents_where(
        &self,
        rw: &mut Rewriter,
        wanted: impl Fn(usize) -> bool,
    ) -> Vec<OpFoldResult> {
        let loops = (0..self.num_loops()).filter(|&dim| wanted(dim));
        let mut sources: Vec<_> =
            loops.filter_map(|dim| Some((self.extent_source(dim)?, dim))).collect();
        sources.sort_unstable();
        let mut extents = vec![OpFoldResult::index(0); self.num_loops()];
        for ((position, dim), loop_dim) in sources {
            extents[loop_dim] = super::dim(rw, self.op.operand(rw, position), dim);
        }
        extents
    }

    /// A copy of the op on other operands, which may have other shapes.
    pub(crate) fn clone_with_operands(&self, rw: &mut Rewriter, operands: &[Value]) -> Structured {
        let mut state = OpState::like(rw, self.op);
        state.operands = operands.into();
        let types = operands[self.num_inputs..].iter().map(|init| init.ty(rw));
        state.result_types = types.filter(|ty| ty.is_tensor()).collect();
        let body = rw.create_region();
        rw.clone_region_into(self.op.region(rw, 0), body, &mut Mapping::new());
        Structured { op: rw.create(state.region(body)), ..self.clone() }
    }
}

pub(super) fn effects(
    ir: &Ir,
    op: Op,
    num_inputs: usize,
    add: &mut dyn FnMut(Effect, Option<Value>),
) {
    let arguments = op.region(ir, 0).entry(ir).map_or(&[][..], |body| body.arguments(ir));
    for (position, (&operand, argument)) in op.operands(ir).iter().zip(arguments).enumerate() {
        if !operand.ty(ir).is_memref() {
            continue;
        }
        if !argument.is_unused(ir) {
            add(Effect::Read, Some(operand));
        }
        if position >= num_inputs {
            add(Effect::Write, Some(operand));
        }
    }
}

/// An op on tensors is undefined if their sizes disagree. The verifier has compared the static ones.
pub(super) fn is_speculatable(ir: &Ir, op: Op) -> bool {
    let Some(op) = Structured::of(ir, op).filter(|op| op.is_on_tensors(ir)) else { return false };
    let operands = op.operands(ir);
    if operands.iter().all(|operand| !operand_shape(operand.ty(ir)).contains(&DYNAMIC)) {
        return true;
    }
    let size = |(position, dim): (usize, usize)| Quantity::Size(operands[position], dim);
    let agrees = |position: usize, (dim, subscript): (usize, &AffineExpr)| {
        let source = subscript.as_dim().and_then(|loop_dim| op.extent_source(loop_dim));
        source.is_some_and(|source| bounds::are_equal(ir, size(source), size((position, dim))))
    };
    let mut maps = op.indexing_maps().iter().enumerate();
    maps.all(|(position, map)| map.results().iter().enumerate().all(|it| agrees(position, it)))
}

impl OpClass for Structured {
    const DESCRIPTION: &'static str = "StructuredOp";

    fn classify(ir: &Ir, op: Op) -> Option<Self> {
        Self::of(ir, op)
    }

    fn unclassified(&self) -> Op {
        self.op
    }
}
