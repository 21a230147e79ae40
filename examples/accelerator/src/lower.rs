//! Takes the dialect away again, so that a CPU can stand in for the accelerator.
//!
//! ```text
//! %tile : !acme.tile<2x8xf32>      becomes      %row0 : vector<8xf32>, %row1 : vector<8xf32>
//! ```

use std::rc::Rc;

use transform_ops_std::dialects::scf_conversion::ConvertCarriedValues;
use transform_ops_std::dialects::structural_conversion::{ConvertBranches, ConvertFunctions};
use transform_ops_std::dialects::{arith, linalg, tensor, vector};
use transform_runtime::ir::conversion::*;
use transform_runtime::prelude::*;

use crate::matmul::Matmul;
use crate::ops::{Load, Mma, Store, tile_type};
use crate::types::TileType;

/// Turns each tile into a vector for each of its rows, and each op into those of standard dialects.
#[pattern_set(
    converts,
    includes(ConvertFunctions, ConvertBranches, ConvertCarriedValues),
    converter = rows_of_tiles(),
    target = no_acme
)]
pub struct SplitTiles;

fn rows_of_tiles() -> TypeConverter {
    let rows = |tile: TileType| vec![row_type(tile); tile.rows() as usize];
    let mut converter = TypeConverter::new();
    converter.add_conversion(Some);
    converter.add_expansion(move |ty| ty.cast().map(rows));
    converter
}

fn no_acme(target: &mut ConversionTarget, _: &Rc<TypeConverter>) {
    target.set_dialect("acme", Legality::Illegal);
    for dialect in ["arith", "linalg", "tensor", "vector"] {
        target.set_dialect(dialect, Legality::Legal);
    }
}

fn row_type(tile: TileType) -> Type {
    Type::vector(&[tile.columns()], tile.element())
}

/// The indices of the first element of a row.
fn start_of(rw: &mut Rewriter, row: i64) -> [Value; 2] {
    [row, 0].map(|index| arith::constant_index(rw, index))
}

/// Reads each row.
#[pattern(converts, set = SplitTiles)]
fn split_load(load: Load, rw: &mut ConversionRewriter, #[converted] source: Value) -> Matched {
    let tile = tile_type(rw, load.tile(rw));
    // A read has to name a value for what lies outside the tensor, though nothing does here.
    let padding = arith::constant(rw, Attr::float(tile.element(), 0.0));
    let mut rows = Vec::new();
    for row in 0..tile.rows() {
        let start = start_of(rw, row);
        let read = vector::TransferRead::build(rw, source, &start, padding, row_type(tile));
        rows.push(read.vector(rw));
    }
    rw.replace_op_with_groups(load, &[rows]);
    Ok(())
}

/// Writes each row into a new tensor.
#[pattern(converts, set = SplitTiles)]
fn split_store(
    store: Store,
    rw: &mut ConversionRewriter,
    #[converted] tile: Vec<Value>,
) -> Matched {
    let ty = store.tensor(rw).ty(rw);
    let mut tensor = tensor::Empty::create(rw, &[], ty).tensor(rw);
    for (row, values) in (0..).zip(tile) {
        let start = start_of(rw, row);
        let write = vector::TransferWrite::build(rw, values, tensor, &start);
        tensor = write.result(rw).expect("a write to a tensor has a result");
    }
    rw.replace_op(store, &[tensor]);
    Ok(())
}

/// Adds to each row of `acc` the rows of `rhs`, weighted by the elements of that row of `lhs`.
#[pattern(converts, set = SplitTiles)]
fn split_mma(
    mma: Mma,
    rw: &mut ConversionRewriter,
    #[converted] lhs: Vec<Value>,
    #[converted] rhs: Vec<Value>,
    #[converted] acc: Vec<Value>,
) -> Matched {
    let mut sums = acc;
    for (sum, weights) in sums.iter_mut().zip(lhs) {
        for (k, &row) in (0..).zip(&rhs) {
            let ty = row.ty(rw);
            let weight = vector::Extract::build(rw, weights, &[k]).result(rw);
            let spread = vector::Broadcast::create(rw, weight, ty).vector(rw);
            let term = arith::MulF::create(rw, spread, row).result(rw);
            *sum = arith::AddF::create(rw, *sum, term).result(rw);
        }
    }
    rw.replace_op_with_groups(mma, &[sums]);
    Ok(())
}

/// Gives a product that fits no tile back to the host.
#[pattern(set = SplitTiles)]
fn matmul_to_linalg(matmul: Matmul, rw: &mut Rewriter) -> Matched {
    let host = linalg::Matmul::build(rw, &[matmul.lhs(rw), matmul.rhs(rw)], matmul.acc(rw))?;
    rw.replace_op_with(matmul, host);
    Ok(())
}

/// Replaces the `acme` dialect by vectors, with one for each row of a tile.
#[pass(name = "acme-lower", on = Module)]
pub struct LowerPass;

impl Pass<Module> for LowerPass {
    fn run(&self, module: Module, rw: &mut Rewriter, _: &mut PassContext) -> VerifyResult {
        SplitTiles.convert(rw, module)
    }
}
