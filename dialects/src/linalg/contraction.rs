//! Sums of products whose indexing maps the user may choose.

use transform_ir::prelude::*;

use super::formula::Formula;
use super::scalar::Body;
use super::structured::{first_segment, structured_op};
use super::{Family, StructuredOp, TypeFn, syntax};

/// What sets the ops of this file apart from each other.
struct Variant {
    /// The maps when none are given.
    default: Option<Formula>,
    /// Checks the maps of the two inputs and the output.
    check_maps: fn(&Variant, [AffineMap; 3]) -> Result<(), String>,
}

impl Variant {
    fn default_maps(&self) -> &[AffineMap] {
        self.default.as_ref().map_or(&[], Formula::maps)
    }

    fn parse(&self, p: &mut OpParser, state: &mut OpState) -> ParseResult {
        syntax::parse_indexing_maps(p, state)?;
        if self.default.is_none() && state.get_attr("indexing_maps").is_none() {
            return Err(p.error("expected 'indexing_maps' attribute"));
        }
        syntax::parse_named(p, state, Body::MultiplyAdd)?;
        if state.get_attr("indexing_maps").is_none() {
            state.set_attr("indexing_maps", syntax::maps_attr(self.default_maps()));
        }
        Ok(())
    }

    fn verify(&self, ir: &Ir, op: Op, maps: &[AffineMap]) -> VerifyResult {
        let is_binary = first_segment(ir, op) == 2 && op.operands(ir).len() == 3;
        ensure!(is_binary, op, ir, "expects two inputs and one output");
        if self.default.is_some() && maps == self.default_maps() {
            return Ok(());
        }
        let maps = maps.try_into().map_err(|_| op.error(ir, "expects 3 indexing maps"))?;
        (self.check_maps)(self, maps).map_err(|problem| op.error(ir, problem))
    }
}

macro_rules! contraction_ops {
    ($($(#[$doc:meta])* $view:ident = $name:literal, $default:expr, $check_maps:ident;)*) => {$(
        structured_op! {
            $(#[$doc])*
            $view = $name {
                #[attr] indexing_maps: Option<Vec<AffineMap>>,
                #[attr] cast: Option<TypeFn>,
            }
        }

        impl $view {
            fn variant() -> &'static Variant {
                static VARIANT: Variant = Variant { default: $default, check_maps: $check_maps };
                &VARIANT
            }

            /// Creates the op with its body and the given maps, and with a result if `init` is a
            /// tensor. `cast` says how the inputs become elements of `init`; by default, as signed.
            ///
            /// # Errors
            /// If there are not two inputs, or their elements cannot be converted and multiplied.
            pub fn build_with(
                rw: &mut Rewriter,
                inputs: &[Value],
                init: Value,
                maps: &[AffineMap],
                cast: Option<TypeFn>,
            ) -> Result<Self, String> {
                let mut state = OpState::new(Self::op_name(), rw.location());
                state.set(Self::INDEXING_MAPS_ATTR, maps);
                state.set(Self::CAST_ATTR, cast);
                syntax::build_named(rw, state, inputs, init, Body::MultiplyAdd)
                    .map(Self::from_op_unchecked)
            }
        }

        #[attach]
        impl StructuredOp for $view {
            fn num_inputs(&self, ir: &Ir) -> usize {
                first_segment(ir, **self)
            }

            fn access_maps(&self, ir: &Ir) -> Vec<AffineMap> {
                self.indexing_maps(ir).unwrap_or_else(|| Self::variant().default_maps().to_vec())
            }

            fn family(&self) -> Family {
                Family::Contraction
            }
        }

        impl Syntax for $view {
            fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
                Self::variant().parse(p, state)
            }

            fn print(&self, p: &mut OpPrinter) {
                let maps = self.access_maps(p.ir());
                if maps != Self::variant().default_maps() {
                    syntax::print_indexing_maps(p, &maps);
                }
                syntax::print_named(p, **self, self.num_inputs(p.ir()));
            }
        }

        impl Verify for $view {
            fn verify(&self, ir: &Ir) -> VerifyResult {
                Self::variant().verify(ir, **self, &self.access_maps(ir))
            }
        }
    )*};
}

contraction_ops! {
    /// Adds the product of two matrices to a third. Maps may transpose or broadcast the inputs.
    Matmul = "linalg.matmul", Some(Formula::new("m n k: m k, k n, m n")), check_matmul;
    /// A [`Matmul`] for each index of a leading dimension.
    BatchMatmul = "linalg.batch_matmul",
        Some(Formula::new("b m n k: b m k, b k n, b m n")), check_batched;
    /// Adds the products of all pairs of matrices along a leading dimension to one matrix.
    BatchReduceMatmul = "linalg.batch_reduce_matmul",
        Some(Formula::new("b m n k: b m k, b k n, m n")), check_batched;
    /// Multiplies two inputs and sums over the loops that do not index the output.
    Contract = "linalg.contract", None, check_contract;
}

#[for_ops(Matmul, BatchMatmul, BatchReduceMatmul)]
impl Self {
    /// The maps when none are given.
    pub fn default_maps() -> &'static [AffineMap] {
        Self::variant().default_maps()
    }

    /// Like [`build_with`](Self::build_with), with the default maps and signed inputs.
    pub fn build(rw: &mut Rewriter, inputs: &[Value], init: Value) -> Result<Self, String> {
        Self::build_with(rw, inputs, init, Self::default_maps(), None)
    }
}

/// Checks that each input uses only its usual loops, and keeps the innermost, summed one.
fn check_matmul(variant: &Variant, maps: [AffineMap; 3]) -> Result<(), String> {
    for (map, default) in maps[..2].iter().zip(variant.default_maps()) {
        let (used, usual) = (map.results(), default.results());
        if used.len() > usual.len() || !used.iter().all(|expr| usual.contains(expr)) {
            return Err(format!("unexpected dim expression in the results of {map}"));
        }
        if !map.is_projected_permutation() {
            return Err(format!("expects {map} to use each loop at most once"));
        }
        let summed = AffineExpr::dim(default.num_dims() - 1);
        if used.len() < usual.len() && !used.contains(&summed) {
            return Err(format!("invalid broadcast requested: {map} must keep {summed}"));
        }
    }
    Ok(())
}

fn check_batched(variant: &Variant, maps: [AffineMap; 3]) -> Result<(), String> {
    check_matmul(variant, maps)?;
    for (map, default) in maps[..2].iter().zip(variant.default_maps()) {
        let (used, usual) = (map.results(), default.results());
        let mut remaining = usual.iter();
        if used.len() < usual.len() && !used.iter().all(|expr| remaining.any(|it| it == expr)) {
            return Err(format!("invalid broadcast requested: {map} also transposes"));
        }
        if used.len() == usual.len() && used[0] != usual[0] {
            return Err(format!("invalid batch dimension expression in {map}"));
        }
    }
    let expected = variant.default_maps()[2];
    if maps[2] == expected { Ok(()) } else { Err(format!("expects the output map {expected}")) }
}

fn check_contract(_: &Variant, maps: [AffineMap; 3]) -> Result<(), String> {
    let loops = maps[0].num_dims();
    if !maps.iter().all(|map| map.is_projected_permutation()) {
        return Err("provided affine_map is not a projected permutation".to_owned());
    }
    if maps.iter().any(|map| map.num_dims() != loops) {
        return Err("iteration spaces of provided affine_maps differ".to_owned());
    }
    let mut has_sum = false;
    for dim in 0..loops {
        match maps.map(|map| map.uses_dim(dim)) {
            [true, true, false] => has_sum = true,
            [_, _, true] => {}
            _ => {
                return Err(format!("loop d{dim} must index both inputs, or the output"));
            }
        }
    }
    if has_sum {
        Ok(())
    } else {
        Err("'indexing_maps' do not specify a contracting dimension".to_owned())
    }
}
