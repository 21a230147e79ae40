//! Sums of products whose indexing maps the user may choose.

use transform_ir::prelude::*;

use super::formula::Formula;
use super::scalar::Body;
use super::{Family, StructuredOp, TypeFn, syntax};

/// A sum of products of two inputs, whose maps may be given.
#[op(
    custom_syntax,
    traits(RecursiveMemoryEffects, RecursivelySpeculatable, SpeculatableIfReached, SingleBlock)
)]
#[members(
    /// Adds the product of two matrices to a third. Maps may transpose or broadcast the inputs.
    Matmul(name = "linalg.matmul", check_maps = check_matmul,
        formula = Some(Formula::new("m n k: m k, k n, m n"))),
    /// A [`Matmul`] for each index of a leading dimension.
    BatchMatmul(name = "linalg.batch_matmul", check_maps = check_batched,
        formula = Some(Formula::new("b m n k: b m k, b k n, b m n"))),
    /// Adds the products of all pairs of matrices along a leading dimension to one matrix.
    BatchReduceMatmul(name = "linalg.batch_reduce_matmul", check_maps = check_batched,
        formula = Some(Formula::new("b m n k: b m k, b k n, m n"))),
    /// Multiplies two inputs and sums over the loops that do not index the output.
    Contract(name = "linalg.contract", check_maps = check_contract, formula = None),
)]
pub struct ContractionOp {
    /// The operands that are only read.
    #[operand]
    inputs: Vec<AnyType>,
    /// The operand that is updated.
    #[operand]
    outputs: Vec<AnyShaped>,
    /// For each operand, the map from the loop counters to the element that is accessed.
    #[attr]
    indexing_maps: Option<Vec<AffineMap>>,
    /// How the inputs become elements of the output; as signed by default.
    #[attr]
    cast: Option<TypeFn>,
    /// The new contents of the output, if it is a tensor.
    #[result]
    result_tensors: Vec<RankedTensor>,
    /// What the name implies. The custom syntax leaves it out.
    #[region]
    body: Region,
    /// Gives the maps when the op has none.
    #[constant]
    formula: Option<Formula>,
    #[constant]
    check_maps: MapCheck,
}

/// Given the default maps, checks those of the two inputs and the output.
type MapCheck = fn(&[AffineMap], [AffineMap; 3]) -> Result<(), String>;

/// The maps of the op called `name` when none are given. It has none if they have to be.
fn default_maps(name: OpName) -> &'static [AffineMap] {
    ContractionOp::formula_of(name).as_ref().map_or(&[], Formula::maps)
}

#[for_ops(ContractionOp::*)]
impl Self {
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
        syntax::build_named(rw, state, inputs, init, Body::MultiplyAdd).map(Self::from_op_unchecked)
    }
}

#[for_ops(Matmul, BatchMatmul, BatchReduceMatmul)]
impl Self {
    /// The maps when none are given.
    pub fn default_maps() -> &'static [AffineMap] {
        default_maps(Self::op_name())
    }

    /// Like [`build_with`](Self::build_with), with the default maps and signed inputs.
    pub fn build(rw: &mut Rewriter, inputs: &[Value], init: Value) -> Result<Self, String> {
        Self::build_with(rw, inputs, init, Self::default_maps(), None)
    }
}

#[attach]
impl StructuredOp for ContractionOp {
    fn num_inputs(&self, ir: &Ir) -> usize {
        self.inputs(ir).len()
    }

    fn access_maps(&self, ir: &Ir) -> Vec<AffineMap> {
        self.indexing_maps(ir).unwrap_or_else(|| default_maps(self.name(ir)).to_vec())
    }

    fn family(&self) -> Family {
        Family::Contraction
    }
}

impl Syntax for ContractionOp {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        let default = default_maps(state.name);
        syntax::parse_indexing_maps(p, state)?;
        if default.is_empty() && !state.has(Self::INDEXING_MAPS_ATTR) {
            return Err(p.error("expected 'indexing_maps' attribute"));
        }
        syntax::parse_named(p, state, Body::MultiplyAdd)?;
        if !state.has(Self::INDEXING_MAPS_ATTR) {
            state.set(Self::INDEXING_MAPS_ATTR, default);
        }
        Ok(())
    }

    fn print(&self, p: &mut OpPrinter) {
        let ir = p.ir();
        let maps = self.access_maps(ir);
        if maps != default_maps(self.name(ir)) {
            syntax::print_indexing_maps(p, &maps);
        }
        syntax::print_named(p, **self, self.num_inputs(ir));
    }
}

impl Verify for ContractionOp {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let is_binary = self.inputs(ir).len() == 2 && self.outputs(ir).len() == 1;
        ensure!(is_binary, self, ir, "expects two inputs and one output");
        let maps = self.access_maps(ir);
        let default = default_maps(self.name(ir));
        if self.formula().is_some() && maps == default {
            return Ok(());
        }
        let maps = maps.try_into().map_err(|_| self.error(ir, "expects 3 indexing maps"))?;
        self.check_maps()(default, maps).map_err(|problem| self.error(ir, problem))
    }
}

/// Checks that each input uses only its usual loops, and keeps the innermost, summed one.
fn check_matmul(defaults: &[AffineMap], maps: [AffineMap; 3]) -> Result<(), String> {
    for (map, default) in maps[..2].iter().zip(defaults) {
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

fn check_batched(defaults: &[AffineMap], maps: [AffineMap; 3]) -> Result<(), String> {
    check_matmul(defaults, maps)?;
    for (map, default) in maps[..2].iter().zip(defaults) {
        let (used, usual) = (map.results(), default.results());
        let mut remaining = usual.iter();
        if used.len() < usual.len() && !used.iter().all(|expr| remaining.any(|it| it == expr)) {
            return Err(format!("invalid broadcast requested: {map} also transposes"));
        }
        if used.len() == usual.len() && used[0] != usual[0] {
            return Err(format!("invalid batch dimension expression in {map}"));
        }
    }
    let expected = defaults[2];
    if maps[2] == expected { Ok(()) } else { Err(format!("expects the output map {expected}")) }
}

fn check_contract(_: &[AffineMap], maps: [AffineMap; 3]) -> Result<(), String> {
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
