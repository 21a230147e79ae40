//! Structured ops that only move elements.

use transform_ir::constraints::AnyTensor;
use transform_ir::prelude::*;

use super::scalar::Body;
use super::{StructuredOp, syntax};
use crate::reshape::{are_distinct_dims, invert_permutation, is_permutation, permute};
use crate::tensor::{self, shape_of};

type_constraint!(pub TensorOrMemRef, "ranked tensor or memref", |ty| ty.is_ranked_tensor()
    || ty.is_ranked_memref());

/// The identity map on `rank` dimensions, with the `dropped` results left out.
pub(super) fn without_dims(rank: usize, dropped: &[i64]) -> AffineMap {
    AffineMap::projection(rank, (0..rank).filter(|&dim| !dropped.contains(&(dim as i64))))
}

/// A structured op that moves the elements of one input.
#[op(
    custom_syntax,
    traits(RecursiveMemoryEffects, RecursivelySpeculatable, SpeculatableIfReached, SingleBlock)
)]
#[members(
    /// Reorders dimensions: dimension `i` of the output is dimension `permutation[i]` of the input.
    Transpose(name = "linalg.transpose", result_name = "transposed", dims = Transpose::PERMUTATION_ATTR) {
        #[attr]
        permutation: DenseI64,
    },
    /// Repeats the input along the output's `dimensions`, which the input lacks.
    Broadcast(name = "linalg.broadcast", result_name = "broadcasted", dims = Broadcast::DIMENSIONS_ATTR) {
        #[attr]
        dimensions: DenseI64,
    },
)]
pub struct LayoutOp {
    #[operand]
    input: TensorOrMemRef,
    #[operand]
    init: TensorOrMemRef,
    #[result]
    moved: Vec<AnyTensor>,
    #[region]
    body: Region,
    /// The attribute that says where the elements go.
    #[constant]
    dims: AttrKey<DenseI64>,
}

#[for_ops(LayoutOp::*)]
impl Self {
    /// Creates the op with its body, and with a result if `init` is a tensor. `dims` is the
    /// permutation, or the dimensions that are added.
    pub fn build(rw: &mut Rewriter, input: Value, init: Value, dims: &[i64]) -> Self {
        let mut state = OpState::new(Self::op_name(), rw.location());
        state.set(*LayoutOp::dims_of(Self::op_name()), dims);
        let op = syntax::build_named(rw, state, &[input], init, Body::Forward);
        Self::from_op_unchecked(op.expect("any element can be forwarded"))
    }
}

impl LayoutOp {
    /// The permutation, or the dimensions that are added.
    fn listed_dims(self, ir: &Ir) -> &'static [i64] {
        match self.cast::<Transpose>(ir) {
            Some(transpose) => transpose.permutation(ir),
            None => Broadcast::from_op_unchecked(*self).dimensions(ir),
        }
    }
}

#[attach]
impl StructuredOp for LayoutOp {
    fn num_inputs(&self, _: &Ir) -> usize {
        1
    }

    fn access_maps(&self, ir: &Ir) -> Vec<AffineMap> {
        let rank = shape_of(ir, self.init(ir)).len();
        let dims = self.listed_dims(ir);
        let input_map = if self.is::<Transpose>(ir) {
            AffineMap::projection(
                rank,
                invert_permutation(dims).into_iter().map(|dim| dim as usize),
            )
        } else {
            without_dims(rank, dims)
        };
        vec![input_map, AffineMap::identity(rank)]
    }
}

impl Syntax for LayoutOp {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        syntax::parse_with_dims(p, state, Some(Self::dims_of(state.name).name()))?;
        syntax::add_parsed_body(p, state, Body::Forward)
    }

    fn print(&self, p: &mut OpPrinter) {
        syntax::print_with_dims(p, **self, 1, Some((self.dims().name(), self.listed_dims(p.ir()))));
    }
}

impl Verify for Transpose {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let (input, permutation) = (shape_of(ir, self.input(ir)), self.permutation(ir));
        ensure!(is_permutation(permutation), self, ir, "permutation is not valid");
        let (size, rank) = (permutation.len(), input.len());
        ensure!(
            size == rank,
            self,
            ir,
            "size of permutation {size} does not match the argument rank {rank}"
        );
        let expected = self.init(ir).ty(ir).with_shape(&permute(input, permutation));
        ensure!(self.init(ir).ty(ir) == expected, self, ir, "expects an init of type '{expected}'");
        Ok(())
    }
}

impl Verify for Broadcast {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let (init, added) = (shape_of(ir, self.init(ir)), self.dimensions(ir));
        let are_valid = are_distinct_dims(added, init.len());
        ensure!(
            are_valid,
            self,
            ir,
            "expects distinct dimensions below the init's rank, {}",
            init.len()
        );
        let kept = (0..).zip(init).filter(|(dim, _)| !added.contains(dim)).map(|(_, size)| size);
        let fits = kept.eq(shape_of(ir, self.input(ir)));
        ensure!(
            fits,
            self,
            ir,
            "expects the input to have the init's shape without the added dimensions"
        );
        Ok(())
    }
}

/// Two transpositions are one.
#[pattern(canonicalizes, benefit = 2)]
fn merge_transpositions(transpose: Transpose, rw: &mut Rewriter) -> Matched {
    let first =
        transpose.input(rw).defined_by::<Transpose>(rw).ok_or("its input is no transposition")?;
    let both = permute(first.permutation(rw), transpose.permutation(rw));
    let merged = Transpose::build(rw, first.input(rw), transpose.init(rw), &both);
    rw.replace_op_with(transpose, merged);
    Ok(())
}

/// Transposes the smaller tensor that a broadcast reads, and broadcasts that.
#[pattern(canonicalizes, benefit = 2)]
fn transpose_before_broadcast(transpose: Transpose, rw: &mut Rewriter) -> Matched {
    let input = transpose.input(rw);
    let broadcast = input.defined_by::<Broadcast>(rw).ok_or("its input is no broadcast")?;
    require!(input.has_one_use(rw), "the broadcast has other users");
    let permutation = transpose.permutation(rw);
    let source = broadcast.input(rw);
    let added = broadcast.dimensions(rw);

    let in_source = |&dim: &i64| dim - added.iter().filter(|&&new| new < dim).count() as i64;
    let order: Vec<i64> =
        permutation.iter().filter(|dim| !added.contains(dim)).map(in_source).collect();
    let sizes = permute(&tensor::sizes(rw, source), &order);
    let scratch = tensor::Empty::build(rw, &sizes, source.ty(rw).element_type()).tensor(rw);
    let transposed = Transpose::build(rw, source, scratch, &order).result(rw, 0);

    let positions = invert_permutation(permutation);
    let moved: Vec<i64> = added.iter().map(|&dim| positions[dim as usize]).collect();
    let repeated = Broadcast::build(rw, transposed, transpose.init(rw), &moved);
    rw.replace_op_with(transpose, repeated);
    Ok(())
}

/// Two broadcasts are one.
#[pattern(canonicalizes, benefit = 2)]
fn merge_broadcasts(broadcast: Broadcast, rw: &mut Rewriter) -> Matched {
    let first =
        broadcast.input(rw).defined_by::<Broadcast>(rw).ok_or("its input is no broadcast")?;
    let init = broadcast.init(rw);
    let added = broadcast.dimensions(rw);
    let kept: Vec<i64> =
        (0..shape_of(rw, init).len() as i64).filter(|dim| !added.contains(dim)).collect();
    let mut all = added.to_vec();
    all.extend(first.dimensions(rw).iter().map(|&dim| kept[dim as usize]));
    all.sort_unstable();
    let merged = Broadcast::build(rw, first.input(rw), init, &all);
    rw.replace_op_with(broadcast, merged);
    Ok(())
}
