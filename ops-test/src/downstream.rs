//! A payload dialect from outside the framework, which the analyses and transforms know only through
//! its interfaces.

use transform_dialects::analysis::bounds;
use transform_dialects::interfaces::{
    self, AccessedBox, Combiner, Definition, Formula, MemoryAccess, Quantity, RegionBranch,
    ReifyShape, Slice, SubsetExtraction, SubsetInsertion, ValueBounds, ViewLike, Viewed,
};
use transform_dialects::linalg::IteratorType;
use transform_dialects::tiling::{Tile, Tileable, TiledOp};
use transform_dialects::{arith, tensor, ub, vector};
use transform_ir::prelude::*;
use transform_ops_std::lowering::vectorize::{
    Lanes, Overhang, Vectorizable, VectorizeOptions, Widen, read_whole, write_whole,
};

/// The number of this thread, from 0 to 31.
#[op(name = "other.lane", format = "attr-dict", traits(Pure))]
struct Lane {
    #[result]
    number: Index,
}

#[attach]
impl ValueBounds for Lane {
    fn define(&self, _: &Ir, _: Value) -> Option<Definition> {
        Some(Definition::between(0, 31))
    }
}

/// The same buffer under another name.
#[op(
    name = "other.rename",
    format = "$buffer attr-dict `:` type($buffer)",
    traits(Pure, SameOperandsAndResultType)
)]
struct Rename {
    #[operand]
    buffer: AnyMemRef,
    #[result]
    renamed: AnyMemRef,
}

#[attach]
impl ViewLike for Rename {
    fn viewed(&self, ir: &Ir, _: Value) -> Viewed {
        Viewed::Same(self.buffer(ir))
    }
}

/// Reads one element of a buffer.
#[op(
    name = "other.peek",
    format = "$buffer `[` $index `]` attr-dict `:` type($buffer)",
    derived_type(element = buffer => |buffer| Some(buffer.element_type()))
)]
struct Peek {
    #[operand(reads)]
    buffer: AnyMemRef,
    #[operand]
    index: Index,
    #[result]
    element: AnyType,
}

#[attach]
impl MemoryAccess for Peek {
    fn accessed(&self, ir: &Ir) -> AccessedBox {
        AccessedBox::element(self.buffer(ir), Formula::of(self.index(ir)))
    }
}

#[attach]
impl Widen for Peek {
    fn widen(&self, rw: &mut Rewriter, lanes: &mut Lanes) -> Result<Vec<Value>, Refusal> {
        let buffer = self.buffer(rw);
        let start = arith::constant_index(rw, 0);
        let offsets = lanes.vector(rw, self.index(rw));
        let all = Attr::splat(lanes.vector_type(Type::i1()), Attr::bool(true));
        let mask = lanes.mask(rw).unwrap_or_else(|| arith::constant(rw, all));
        let ty = lanes.vector_type(buffer.ty(rw).element_type());
        let unused = ub::Poison::create(rw, ty).result(rw);
        Ok(vec![vector::Gather::create(rw, buffer, &[start], offsets, mask, unused).result(rw)])
    }
}

/// Runs its body once, and gives what that yields.
#[op(
    name = "other.scope",
    format = "$body attr-dict `:` type($outputs)",
    traits(RecursiveMemoryEffects, RecursivelySpeculatable, NoRegionArguments, SingleBlock)
)]
struct Scope {
    #[result]
    outputs: Vec<AnyType>,
    #[region]
    body: Region,
}

/// Ends the body of an `other.scope`.
#[op(
    name = "other.leave",
    format = "$values attr-dict `:` type($values)",
    traits(Pure, Terminator, ReturnLike),
    parent("other.scope")
)]
struct Leave {
    #[operand]
    values: Vec<AnyType>,
}

impl Verify for Leave {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let expected = self.parent_op(ir).map(|scope| scope.result_types(ir));
        ensure!(
            expected == Some(self.operand_types(ir)),
            self,
            ir,
            "must match the scope's results"
        );
        Ok(())
    }
}

#[attach]
impl RegionBranch for Scope {
    fn incoming(&self, ir: &Ir, value: Value) -> Option<Vec<Use>> {
        interfaces::yielded_by_each_region(ir, value)
    }
}

type_constraint!(Row, "tensor of one dimension", |ty| ty.is_tensor() && ty.rank() == Some(1));

/// The elements from `start` on that fill a row of the type of `part`.
fn stretch(ir: &Ir, start: Value, part: Value) -> Slice {
    let length = part.ty(ir).num_elements().unwrap_or(0);
    Slice::contiguous(vec![start.into()], vec![OpFoldResult::index(length)])
}

/// A stretch of a row.
#[op(
    name = "other.take",
    format = "$row `[` $start `]` attr-dict `:` type($row) `to` type($part)",
    traits(NoMemoryEffect, SpeculatableIfReached)
)]
struct Take {
    #[operand]
    row: Row,
    #[operand]
    start: Index,
    #[result]
    part: Row,
}

#[attach]
impl SubsetExtraction for Take {
    fn container(&self, ir: &Ir) -> Use {
        self.operand_use(ir, 0)
    }

    fn subset(&self, ir: &Ir) -> Slice {
        stretch(ir, self.start(ir), self.part(ir))
    }
}

impl Speculate for Take {
    fn is_speculatable(&self, ir: &Ir) -> bool {
        bounds::has_slice(ir, self.row(ir), &self.subset(ir))
    }
}

/// A row with a stretch replaced.
#[op(
    name = "other.put",
    format = "$part `,` $row `[` $start `]` attr-dict `:` type($part) `into` type($row)",
    same_type(row, updated),
    traits(NoMemoryEffect, SpeculatableIfReached)
)]
struct Put {
    #[operand]
    part: Row,
    #[operand]
    row: Row,
    #[operand]
    start: Index,
    #[result]
    updated: Row,
}

#[attach]
impl SubsetInsertion for Put {
    fn inserted(&self, ir: &Ir) -> Use {
        self.operand_use(ir, 0)
    }

    fn container(&self, ir: &Ir) -> Use {
        self.operand_use(ir, 1)
    }

    fn subset(&self, ir: &Ir) -> Slice {
        stretch(ir, self.start(ir), self.part(ir))
    }
}

/// The greatest common divisor.
#[op(
    name = "other.gcd",
    format = "$lhs `,` $rhs attr-dict `:` type($divisor)",
    traits(Pure, Commutative, SameOperandsAndResultType)
)]
struct Gcd {
    #[operand]
    lhs: AnyType,
    #[operand]
    rhs: AnyType,
    #[result]
    divisor: AnyType,
}

#[attach]
impl Combiner for Gcd {}

/// Negates each element of a row, and takes no destination.
#[op(
    name = "other.negate",
    format = "$row attr-dict `:` type($row)",
    traits(Pure, SameOperandsAndResultType)
)]
struct Negate {
    #[operand]
    row: Row,
    #[result]
    negated: Row,
}

#[attach]
impl ReifyShape for Negate {
    fn size(&self, ir: &Ir, _: Value, dim: usize) -> Option<Formula> {
        Some(Formula::of(Quantity::Size(self.row(ir), dim)))
    }
}

#[attach]
impl Tileable for Negate {
    fn loop_kinds(&self, _: &Ir) -> Vec<IteratorType> {
        vec![IteratorType::Parallel]
    }

    fn loop_extents(&self, rw: &mut Rewriter) -> Vec<OpFoldResult> {
        tensor::sizes(rw, self.row(rw))
    }

    fn tile(&self, rw: &mut Rewriter, tile: &Tile, _: &[Value]) -> Result<TiledOp, Refusal> {
        let part = tile.extract_from(rw, self.row(rw));
        let op = Negate::create(rw, part);
        Ok(TiledOp { op: *op, parts: vec![(op.negated(rw), tile.clone())] })
    }

    fn iterations_for(&self, _: &mut Rewriter, _: usize, part: &Tile) -> Result<Tile, Refusal> {
        Ok(part.clone())
    }
}

#[attach]
impl Vectorizable for Negate {
    fn vectorize(
        &self,
        rw: &mut Rewriter,
        options: &VectorizeOptions,
    ) -> Result<Vec<Value>, Refusal> {
        require!(options.sizes.len() == 1, "a row needs one vector size");
        let row = self.row(rw);
        require!(row.ty(rw).element_type().is_float(), "only floats are negated as vectors");
        let vector = read_whole(rw, row, &options.sizes, None, Overhang::Masked);
        let negated = arith::NegF::create(rw, vector).result(rw);
        Ok(write_whole(rw, negated, row, Overhang::Masked))
    }
}

/// A region in which affine symbols may be defined.
#[op(name = "test.affine_scope", traits(AffineScope, NoTerminator))]
struct AffineScope {
    #[region]
    body: Region,
}
