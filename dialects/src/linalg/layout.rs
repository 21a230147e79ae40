//! Structured ops that only move elements.

use transform_ir::constraints::AnyTensor;
use transform_ir::prelude::*;

use super::scalar::Body;
use super::structured::structured_hooks;
use super::{StructuredOp, syntax};
use crate::reshape::{are_distinct_dims, invert_permutation, is_permutation, permute};
use crate::tensor::shape_of;

type_constraint!(pub TensorOrMemRef, "ranked tensor or memref", |ty| ty.is_ranked_tensor()
    || ty.is_ranked_memref());

/// The identity map on `rank` dimensions, with the `dropped` results left out.
pub(super) fn without_dims(rank: usize, dropped: &[i64]) -> AffineMap {
    AffineMap::projection(rank, (0..rank).filter(|&dim| !dropped.contains(&(dim as i64))))
}

macro_rules! layout_op {
    ($(#[$doc:meta])* $view:ident = $name:literal, $dims:ident, $result_name:literal) => {
        $(#[$doc])*
        #[op(
            name = $name,
            custom_syntax,
            traits(RecursiveMemoryEffects, RecursivelySpeculatable, SpeculatableIfReached, SingleBlock),
            result_name = $result_name
        )]
        pub struct $view {
            #[operand] input: TensorOrMemRef,
            #[operand] init: TensorOrMemRef,
            #[attr] $dims: DenseI64,
            #[result] moved: Vec<AnyTensor>,
            #[region] body: Region,
        }

        structured_hooks!($view);

        impl $view {
            /// Creates the op with its body, and with a result if `init` is a tensor.
            pub fn build(rw: &mut Rewriter, input: Value, init: Value, $dims: &[i64]) -> Self {
                let state = OpState::new(Self::op_name(), rw.location())
                    .attr(stringify!($dims), Attr::i64_array($dims));
                let op = syntax::build_named(rw, state, &[input], init, Body::Forward);
                Self::from_op_unchecked(op.expect("any element can be forwarded"))
            }
        }

        #[attach]
        impl StructuredOp for $view {
            fn num_inputs(&self, _: &Ir) -> usize {
                1
            }

            fn access_maps(&self, ir: &Ir) -> Vec<AffineMap> {
                let rank = shape_of(ir, self.init(ir)).len();
                vec![Self::input_map(rank, self.$dims(ir)), AffineMap::identity(rank)]
            }
        }

        impl Syntax for $view {
            fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
                syntax::parse_with_dims(p, state, Some(stringify!($dims)))?;
                syntax::add_parsed_body(p, state, Body::Forward)
            }

            fn print(&self, p: &mut OpPrinter) {
                syntax::print_with_dims(p, **self, 1, Some(stringify!($dims)));
            }
        }
    };
}

layout_op! {
    /// Reorders dimensions: dimension `i` of the output is dimension `permutation[i]` of the input.
    Transpose = "linalg.transpose", permutation, "transposed"
}

layout_op! {
    /// Repeats the input along the output's `dimensions`, which the input lacks.
    Broadcast = "linalg.broadcast", dimensions, "broadcasted"
}

impl Transpose {
    fn input_map(rank: usize, permutation: &[i64]) -> AffineMap {
        AffineMap::projection(
            rank,
            invert_permutation(permutation).into_iter().map(|dim| dim as usize),
        )
    }

    /// Merges the op with a transposition or broadcast that makes its input.
    pub(super) fn merge_with_producer(self, rw: &mut Rewriter) -> Option<Op> {
        let (input, init, permutation) = (self.input(rw), self.init(rw), self.permutation(rw));
        if let Some(first) = input.defined_by::<Transpose>(rw) {
            let (source, both) = (first.input(rw), permute(first.permutation(rw), permutation));
            return Some(*Transpose::build(rw, source, init, &both));
        }
        let broadcast = input.defined_by::<Broadcast>(rw).filter(|_| input.has_one_use(rw))?;
        let (source, added) = (broadcast.input(rw), broadcast.dimensions(rw));
        let in_source = |&dim: &i64| dim - added.iter().filter(|&&new| new < dim).count() as i64;
        let order: Vec<i64> =
            permutation.iter().filter(|dim| !added.contains(dim)).map(in_source).collect();
        let sizes = permute(&crate::tensor::sizes(rw, source), &order);
        let element = source.ty(rw).element_type();
        let scratch = crate::tensor::Empty::build(rw, &sizes, element).tensor(rw);
        let transposed = Transpose::build(rw, source, scratch, &order).result(rw, 0);
        let positions = invert_permutation(permutation);
        let moved: Vec<i64> = added.iter().map(|&dim| positions[dim as usize]).collect();
        Some(*Broadcast::build(rw, transposed, init, &moved))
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

impl Broadcast {
    fn input_map(rank: usize, added: &[i64]) -> AffineMap {
        without_dims(rank, added)
    }

    /// Merges the op with a broadcast that makes its input.
    pub(super) fn merge_with_producer(self, rw: &mut Rewriter) -> Option<Op> {
        let first = self.input(rw).defined_by::<Broadcast>(rw)?;
        let (source, init, added) = (first.input(rw), self.init(rw), self.dimensions(rw));
        let kept: Vec<i64> =
            (0..shape_of(rw, init).len() as i64).filter(|dim| !added.contains(dim)).collect();
        let mut all = added.to_vec();
        all.extend(first.dimensions(rw).iter().map(|&dim| kept[dim as usize]));
        all.sort_unstable();
        Some(*Broadcast::build(rw, source, init, &all))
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
