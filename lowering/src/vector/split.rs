//! Giving a transfer that may leave its buffer a fast path for when it does not.
//!
//! ```text
//! %v = transfer_read %m[%i], %pad
//!   becomes
//! %view, %j = if %i + 4 <= dim %m { yield %m, %i }
//!             else { fill %spare with %pad and what %m has;  yield %spare, 0 }
//! %v = transfer_read %view[%j], %pad {in_bounds = [true]}
//! ```

use transform_dialects::analysis::bounds;
use transform_dialects::arith::{self, CmpIPredicate};
use transform_dialects::interfaces::Slice;
use transform_dialects::vector::{TransferRead, TransferWrite, TypeCast};
use transform_dialects::{affine, linalg, memref, scf};
use transform_ir::prelude::*;

use super::arithmetic::both;
use super::transfer::{Access, Direction};

/// What the slow path of a transfer does.
#[derive(AttrEnum, Clone, Copy, Debug, PartialEq, Eq)]
#[attr_enum(storage = "i32")]
#[non_exhaustive]
pub enum SplitStrategy {
    /// Transfers stay as they are.
    None,
    /// It is the transfer as it was.
    #[attr_enum(name = "vector-transfer")]
    VectorTransfer,
    /// It copies the elements that the buffer has.
    #[attr_enum(name = "linalg-copy")]
    LinalgCopy,
    /// There is none: the script states that each transfer is in bounds.
    #[attr_enum(name = "force-in-bounds")]
    ForceInBounds,
}

/// Gives each transfer that may leave its buffer a fast path for when it does not.
#[pattern_set]
pub struct SplitTransfers {
    /// What the slow path does.
    pub strategy: SplitStrategy,
}

/// The alignment, in bytes, of the buffer that stands in on the slow path.
const SPARE_ALIGNMENT: i64 = 32;

/// A transfer is one in bounds, of either its buffer or a spare one.
#[pattern(set = SplitTransfers, on(TransferRead, TransferWrite))]
fn split_full_and_partial(access: Access, rw: &mut Rewriter, set: &SplitTransfers) -> Matched {
    require!(set.strategy != SplitStrategy::None, "the strategy is to leave transfers alone");
    access.check_plain(rw)?;
    require!(access.in_bounds.contains(&false), "the transfer is in bounds");
    require!(access.mask.is_none(), "the transfer has a mask");
    require!(access.is_innermost(), "the transfer permutes or repeats dimensions");
    let is_in_branch = access.op.parent_op(rw).is_some_and(|parent| parent.is::<scf::If>(rw));
    require!(!is_in_branch, "the transfer may be the slow path of another");
    let mut fast = Access { in_bounds: vec![true; access.along.len()], ..access.clone() };
    if set.strategy == SplitStrategy::ForceInBounds {
        let new = fast.create(rw);
        rw.replace_op_with(access.op, new);
        return Ok(());
    }

    require!(access.is_on_buffer(rw), "the base is a tensor");
    require!(!access.vector.is_scalable(), "a scalable vector fits no buffer of static size");
    let shape = access.vector.shape().unwrap_or_default();
    let spare_type = Type::memref(shape, access.vector.element_type());
    let view_type = common_type(access.base.ty(rw), spare_type);
    let view_type =
        view_type.ok_or("the buffer has another rank than the vector, or no strides")?;
    let stack = stack_block(rw, access.op).ok_or("no op around the transfer has a stack")?;

    let fits = is_inside(rw, &access).ok_or("the transfer is in bounds")?;
    let spare = rw.at(InsertPoint::Start(stack), |rw| {
        let spare = memref::Alloca::create(rw, &[], &[], spare_type);
        spare.set_alignment(rw, Some(SPARE_ALIGNMENT));
        spare.memref(rw)
    });
    let slow = SlowPath { access: &access, spare, strategy: set.strategy };
    let types = [vec![view_type], vec![Type::index(); shape.len()]].concat();
    let choice = scf::If::create_unfilled(rw, fits, &types);
    choice.fill_then_region(rw, |rw, _| {
        [vec![view_as(rw, access.base, view_type)], access.indices.clone()].concat()
    });
    choice.fill_else_region(rw, |rw, _| {
        if let Direction::Read { padding } = access.direction {
            slow.fill_spare(rw, padding);
        }
        let origin = arith::constant_index(rw, 0);
        [vec![view_as(rw, spare, view_type)], vec![origin; shape.len()]].concat()
    });
    fast.base = choice.result(rw, 0);
    fast.indices = choice.results(rw).skip(1).collect();
    let new = fast.create(rw);
    if let Direction::Write { .. } = access.direction {
        let yes = arith::constant(rw, Attr::bool(true));
        let went_to_spare = arith::XOrI::create(rw, fits, yes).result(rw);
        scf::If::build_then(rw, went_to_spare, |rw| slow.drain_spare(rw));
    }
    rw.replace_op_with(access.op, new);
    Ok(())
}

/// The block at whose start a buffer is made once for all iterations of the sequential loops around `op`.
fn stack_block(ir: &Ir, op: Op) -> Option<Block> {
    let is_scope = |op: Op| {
        let is_sequential = op.is::<scf::For>(ir) || op.is::<affine::For>(ir);
        op.has_trait(ir, Trait::AutomaticAllocationScope) && !is_sequential
    };
    let mut around = std::iter::successors(Some(op), |op| op.parent_op(ir));
    let outermost = around.find(|op| op.parent_op(ir).is_some_and(is_scope))?;
    outermost.block(ir)?.region(ir)?.entry(ir)
}

/// A type that both buffers can be cast to. The second is in the default memory space.
fn common_type(buffer: Type, spare: Type) -> Option<Type> {
    if memref::Cast::are_compatible(spare, buffer) {
        return Some(buffer);
    }
    let merged = |a: &[i64], b: &[i64]| {
        let either = a.iter().zip(b).map(|(&a, &b)| if a == b { a } else { DYNAMIC });
        (a.len() == b.len()).then(|| either.collect::<Vec<i64>>())
    };
    let (strides, offset) = buffer.strides_and_offset()?;
    let strides = merged(&strides, &spare.strides_and_offset()?.0)?;
    let layout = Attr::strided(if offset == 0 { 0 } else { DYNAMIC }, &strides);
    let shape = merged(buffer.shape()?, spare.shape()?)?;
    Some(Type::memref_with(&shape, buffer.element_type(), Some(layout), None))
}

fn view_as(rw: &mut Rewriter, mut buffer: Value, ty: Type) -> Value {
    let own = buffer.ty(rw);
    if own.memory_space() != ty.memory_space() {
        let shape = own.shape().unwrap_or_default();
        let moved = Type::memref_with(shape, own.element_type(), own.layout(), ty.memory_space());
        buffer = memref::MemorySpaceCast::create(rw, buffer, moved).dest(rw);
    }
    memref::cast_to(rw, buffer, ty)
}

/// Computes whether the whole vector is within the buffer. `None` if constants show that it is.
fn is_inside(rw: &mut Rewriter, access: &Access) -> Option<Value> {
    let sizes = access.base.ty(rw).shape()?;
    let mut condition = None;
    for (dim, lanes) in access.dims().into_iter().enumerate() {
        let start = access.indices[dim].constant_int(rw);
        let is_known = start.is_some_and(|start| start.saturating_add(lanes.size) <= sizes[dim]);
        if access.in_bounds[dim] || is_known && sizes[dim] != DYNAMIC {
            continue;
        }
        let end = access.subscript(rw, dim, OpFoldResult::index(lanes.size));
        let size = access.size(rw, dim);
        let fits = arith::CmpI::create(rw, CmpIPredicate::Sle, end, size).result(rw);
        condition = both(rw, condition, Some(fits));
    }
    condition
}

/// Moves the elements that the buffer has between it and the spare one.
struct SlowPath<'a> {
    access: &'a Access,
    spare: Value,
    strategy: SplitStrategy,
}

impl SlowPath<'_> {
    fn fill_spare(&self, rw: &mut Rewriter, padding: Value) {
        if self.strategy == SplitStrategy::LinalgCopy {
            linalg::Fill::build(rw, &[padding], self.spare).expect("the padding is an element");
            return self.copy_overlap(rw, |in_buffer, in_spare| (in_buffer, in_spare));
        }
        let vector = self.access.create(rw).result(rw, 0);
        let cell = self.spare_as_vector(rw);
        memref::Store::create(rw, vector, cell, &[]);
    }

    fn drain_spare(&self, rw: &mut Rewriter) {
        if self.strategy == SplitStrategy::LinalgCopy {
            return self.copy_overlap(rw, |in_buffer, in_spare| (in_spare, in_buffer));
        }
        let cell = self.spare_as_vector(rw);
        let stored = memref::Load::create(rw, cell, &[]).result(rw);
        Access { direction: Direction::Write { stored }, ..self.access.clone() }.create(rw);
    }

    fn spare_as_vector(&self, rw: &mut Rewriter) -> Value {
        TypeCast::create(rw, self.spare, Type::memref(&[], self.access.vector)).result(rw)
    }

    /// Copies the part of the vector that is within the buffer. `ends` gives the source and the target.
    fn copy_overlap(&self, rw: &mut Rewriter, ends: fn(Value, Value) -> (Value, Value)) {
        let access = self.access;
        let [size, start, lanes] = [0, 1, 2].map(AffineExpr::dim);
        let overlap = AffineMap::new(3, 0, &[size - start, lanes]);
        let mut sizes = Vec::new();
        let mut starts_inside = None;
        for (dim, lanes) in access.dims().into_iter().enumerate() {
            let size = access.size(rw, dim);
            let start = access.indices[dim];
            let lanes = arith::constant_index(rw, lanes.size);
            let length = affine::Min::create(rw, overlap, &[size, start, lanes]);
            sizes.push(length.output(rw).into());
            // A transfer may start past the end, where no view can.
            if !access.in_bounds[dim] && !bounds::is_at_most(rw, start, size) {
                let is_inside = arith::CmpI::create(rw, CmpIPredicate::Slt, start, size).result(rw);
                starts_inside = both(rw, starts_inside, Some(is_inside));
            }
        }
        let copy = |rw: &mut Rewriter| {
            let offsets = access.indices.iter().map(|&index| index.into()).collect();
            let in_buffer = Slice::contiguous(offsets, sizes.clone());
            let in_buffer = memref::SubView::build(rw, access.base, &in_buffer).result(rw);
            let in_spare = memref::SubView::build(rw, self.spare, &Slice::from_origin(sizes));
            let (source, target) = ends(in_buffer, in_spare.result(rw));
            memref::CopyOp::create(rw, source, target);
        };
        match starts_inside {
            Some(condition) => drop(scf::If::build_then(rw, condition, copy)),
            None => copy(rw),
        }
    }
}
