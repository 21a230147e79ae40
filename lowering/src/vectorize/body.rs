//! Running the body of a structured op for all of its iterations at once.
//!
//! A value that is the same in all iterations stays a scalar, and one that varies only with the last
//! loop may be a vector of one dimension. Each is broadcast where it meets a wider one.

use transform_dialects::vector::types::{Dim, dims, vector_of};
use transform_dialects::vector::{Broadcast, Step, Transpose};
use transform_dialects::{arith, linalg};
use transform_ir::prelude::*;

use super::VectorizeOptions;
use super::sizes::check_element;
use super::space::Space;
use super::whole::zero;

/// A scalar op that may stand in the body of a structured op that is vectorized. An op with the trait
/// `Elementwise` needs this only if it does not take vectors, or may be undefined for some operands.
#[op_interface]
pub trait Widen {
    /// Computes each of the op's results for all lanes: as a scalar if it is the same in all, and
    /// otherwise as a vector of [`Lanes::vector_type`].
    ///
    /// # Errors
    /// If it cannot. The structured op then stays as it was.
    fn widen(&self, rw: &mut Rewriter, lanes: &mut Lanes) -> Result<Vec<Value>, Refusal>;
}

/// The iterations of a structured op as the lanes of a vector, and the values of its body in them.
pub struct Lanes {
    pub(super) space: Space,
    pub(super) body: Block,
    pub(super) nd_extract: bool,
    pub(super) widened: Mapping,
}

impl Lanes {
    pub(super) fn new(space: Space, body: Block, options: &VectorizeOptions) -> Self {
        Self { space, body, nd_extract: options.nd_extract, widened: Mapping::new() }
    }

    /// The vector with one `element` for each lane.
    pub fn vector_type(&self, element: Type) -> Type {
        vector_of(&self.space.dims, element)
    }

    /// What stands for `scalar`, which the body defines or uses: a scalar or a vector that can be
    /// broadcast to all lanes.
    pub fn get(&self, scalar: Value) -> Value {
        self.widened.get(scalar)
    }

    /// The value of `scalar` in each lane, as a vector of [`vector_type`](Self::vector_type).
    pub fn vector(&self, rw: &mut Rewriter, scalar: Value) -> Value {
        broadcast(rw, self.get(scalar), &self.space.dims)
    }

    /// The mask of the lanes that are iterations, unless all are. The others hold any value, or poison,
    /// and an op must not be undefined for them.
    pub fn mask(&mut self, rw: &mut Rewriter) -> Option<Value> {
        let loops = self.space.all_loops();
        self.space.mask(rw, &loops)
    }

    /// Computes the results of `op`, an op of the body.
    pub(super) fn add(&mut self, rw: &mut Rewriter, op: Op) -> Result<(), Refusal> {
        let name = op.name(rw);
        let results = if let Some(own_way) = op.interface::<dyn Widen>(rw) {
            own_way.widen(rw, self)?
        } else if op.has_trait(rw, Trait::ConstantLike) {
            rw.clone_op(op, &mut Mapping::new()).results(rw).to_vec()
        } else {
            let is_elementwise = op.has_trait(rw, Trait::Elementwise)
                && op.regions(rw).is_empty()
                && op.is_memory_effect_free(rw);
            require!(is_elementwise, "'{name}' in the body has no vector form");
            require!(
                op.is_speculatable(rw) || self.mask(rw).is_none(),
                "'{name}' in the body may be undefined for the lanes that are masked off"
            );
            let operands = self.operands(rw, op);
            elementwise(rw, op, operands)?
        };
        let scalars = op.results(rw).to_vec();
        self.widened.map_all(&scalars, &results);
        Ok(())
    }

    fn operands(&self, ir: &Ir, op: Op) -> Vec<Value> {
        op.operands(ir).iter().map(|&operand| self.get(operand)).collect()
    }
}

/// Repeats `value` to fill a vector with the dimensions `to`.
pub(super) fn broadcast(rw: &mut Rewriter, value: Value, to: &[Dim]) -> Value {
    let ty = vector_of(to, value.ty(rw).element_type());
    if value.ty(rw) == ty {
        return value;
    }
    let broadcast = Broadcast::create(rw, value, ty);
    rw.fold_new(broadcast)[0]
}

/// Applies the elementwise `op` to `operands`, at the shape of the widest.
fn elementwise(rw: &mut Rewriter, op: Op, mut operands: Vec<Value>) -> Result<Vec<Value>, Refusal> {
    let mut types = op.result_types(rw);
    op.operand_types(rw).iter().chain(&types).try_for_each(|&ty| check_element(ty))?;
    let vectors = operands.iter().map(|operand| operand.ty(rw)).filter(|ty| ty.is_vector());
    if let Some(widest) = vectors.map(dims).max_by_key(Vec::len) {
        operands.iter_mut().for_each(|operand| *operand = broadcast(rw, *operand, &widest));
        types.iter_mut().for_each(|ty| *ty = vector_of(&widest, *ty));
    }
    Ok(rw.create_like(op, &operands, &types).results(rw).to_vec())
}

/// A lane that is masked off divides by one.
#[for_ops(
    arith::DivSI,
    arith::DivUI,
    arith::CeilDivSI,
    arith::CeilDivUI,
    arith::FloorDivSI,
    arith::RemSI,
    arith::RemUI
)]
#[attach]
impl Widen for Self {
    fn widen(&self, rw: &mut Rewriter, lanes: &mut Lanes) -> Result<Vec<Value>, Refusal> {
        let op: Op = **self;
        let element = self.rhs(rw).ty(rw);
        check_element(element)?;
        let mut operands = lanes.operands(rw, op);
        if !op.is_speculatable(rw)
            && let Some(mask) = lanes.mask(rw)
        {
            let ty = lanes.vector_type(element);
            let one = arith::constant(rw, Attr::splat(ty, Attr::integer(element, 1)));
            // As an `i1`, one is also minus one, by which the least dividend cannot be divided.
            let guarded = if element == Type::i1() { 0..2 } else { 1..2 };
            for position in guarded {
                let all = broadcast(rw, operands[position], &lanes.space.dims);
                let safe = if position == 0 { zero(rw, ty) } else { one };
                operands[position] = arith::Select::create(rw, mask, all, safe).result(rw);
            }
        }
        elementwise(rw, op, operands)
    }
}

/// The counter of a loop is the number of the lane along it.
#[attach]
impl Widen for linalg::Index {
    fn widen(&self, rw: &mut Rewriter, lanes: &mut Lanes) -> Result<Vec<Value>, Refusal> {
        let dim = self.dim(rw) as usize;
        let mut order = lanes.space.all_loops();
        let last = order.len() - 1;
        let ty = vector_of(&[lanes.space.dims[dim]], Type::index());
        let counter = Step::create(rw, ty).result(rw);
        if dim == last {
            return Ok(vec![counter]);
        }
        // A broadcast adds dimensions only in front.
        order.swap(dim, last);
        let repeated = vector_of(&lanes.space.dims_along(&order), Type::index());
        let repeated = Broadcast::create(rw, counter, repeated).vector(rw);
        let permutation: Vec<i64> = order.iter().map(|&dim| dim as i64).collect();
        Ok(vec![Transpose::build(rw, repeated, &permutation).result(rw)])
    }
}
