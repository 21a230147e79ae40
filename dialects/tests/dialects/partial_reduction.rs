//! An op that is not structured has its reduction tiled, through the public interfaces alone.

use std::ops::Range;

use expect_test::expect;
use transform_dialects::interfaces::DestinationStyle;
use transform_dialects::linalg::{self, IteratorType};
use transform_dialects::reductions::{self, PartialReduction};
use transform_dialects::tiling::{LoopKind, Tile, Tileable, TiledOp, Tiling};
use transform_dialects::{arith, tensor};
use transform_ir::constraints::RankedTensor;
use transform_ir::prelude::*;

/// The exclusive or of `init` and all the `words`.
#[op(
    name = "checks.parity",
    format = "$words `,` $init attr-dict `:` type($words) `,` type($init)",
    same_type(init, parity)
)]
struct Parity {
    #[operand]
    words: RankedTensor,
    #[operand]
    init: RankedTensor,
    #[result]
    parity: RankedTensor,
}

#[attach]
impl DestinationStyle for Parity {
    fn init_range(&self, _: &Ir) -> Range<usize> {
        1..2
    }
}

#[attach]
impl Tileable for Parity {
    fn loop_kinds(&self, _: &Ir) -> Vec<IteratorType> {
        vec![IteratorType::Reduction]
    }

    fn loop_extents(&self, rw: &mut Rewriter) -> Vec<OpFoldResult> {
        tensor::sizes(rw, self.words(rw))
    }

    fn tile(&self, rw: &mut Rewriter, tile: &Tile, inits: &[Value]) -> Result<TiledOp, Refusal> {
        let op = self.accumulate(rw, tile, &[], inits)?;
        Ok(TiledOp { op, parts: vec![(op.result(rw, 0), Tile::whole(Vec::new()))] })
    }
}

#[attach]
impl PartialReduction for Parity {
    fn neutral_element(&self, rw: &mut Rewriter, _: usize) -> Result<Value, Refusal> {
        let ty = self.init(rw).ty(rw).element_type();
        Ok(arith::constant_int(rw, ty, 0))
    }

    fn combine(&self, rw: &mut Rewriter, _: usize, lhs: Value, rhs: Value) -> Value {
        arith::XOrI::create(rw, lhs, rhs).result(rw)
    }

    fn accumulate(
        &self,
        rw: &mut Rewriter,
        tile: &Tile,
        spread: &[usize],
        accumulators: &[Value],
    ) -> Result<Op, Refusal> {
        let words = tile.extract_from(rw, self.words(rw));
        if spread.is_empty() {
            return Ok(*Parity::create(rw, words, accumulators[0]));
        }
        Ok(*linalg::Map::create(rw, &[words], accumulators[0], |rw, pair| {
            vec![self.combine(rw, 0, pair[0], pair[1])]
        }))
    }
}

fn tiled(kind: LoopKind) -> String {
    let text = "func.func @f(%words: tensor<12xi8>, %init: tensor<i8>) -> tensor<i8> {
      %0 = checks.parity %words, %init : tensor<12xi8>, tensor<i8>
      return %0 : tensor<i8>
    }";
    let rw = &mut Rewriter::new();
    let module = parse_source(rw, text, "f.mlir", ParseOptions::default()).unwrap();
    let op = module.walk(rw).find(|op| op.is::<Parity>(rw)).unwrap();
    reductions::tile(rw, op, &Tiling::new(kind, &[OpFoldResult::index(4)]), &[]).unwrap();
    transform_ir::verify(rw, module).unwrap();
    print_op(rw, module, Default::default())
}

#[test]
fn a_loop_spreads_a_tile_over_partial_results() {
    expect![[r#"
        module {
          func.func @f(%arg0: tensor<12xi8>, %arg1: tensor<i8>) -> tensor<i8> {
            %0 = tensor.empty() : tensor<4xi8>
            %c0_i8 = arith.constant 0 : i8
            %1 = linalg.fill ins(%c0_i8 : i8) outs(%0 : tensor<4xi8>) -> tensor<4xi8>
            %c0 = arith.constant 0 : index
            %c12 = arith.constant 12 : index
            %c4 = arith.constant 4 : index
            %2 = scf.for %arg2 = %c0 to %c12 step %c4 iter_args(%arg3 = %1) -> (tensor<4xi8>) {
              %extracted_slice = tensor.extract_slice %arg0[%arg2] [4] [1] : tensor<12xi8> to tensor<4xi8>
              %extracted_slice_0 = tensor.extract_slice %arg3[0] [4] [1] : tensor<4xi8> to tensor<4xi8>
              %mapped = linalg.map ins(%extracted_slice : tensor<4xi8>) outs(%extracted_slice_0 : tensor<4xi8>)
                (%in: i8, %init: i8) {
                  %3 = arith.xori %in, %init : i8
                  linalg.yield %3 : i8
                }
              %inserted_slice = tensor.insert_slice %mapped into %arg3[0] [4] [1] : tensor<4xi8> into tensor<4xi8>
              scf.yield %inserted_slice : tensor<4xi8>
            }
            %reduced = linalg.reduce ins(%2 : tensor<4xi8>) outs(%arg1 : tensor<i8>) dimensions = [0] 
              (%in: i8, %init: i8) {
                %3 = arith.xori %in, %init : i8
                linalg.yield %3 : i8
              }
            return %reduced : tensor<i8>
          }
        }
    "#]].assert_eq(&tiled(LoopKind::For));
}

#[test]
fn each_thread_has_one_partial_result() {
    expect![[r#"
        #map = affine_map<(d0) -> (d0 * 3)>
        module {
          func.func @f(%arg0: tensor<12xi8>, %arg1: tensor<i8>) -> tensor<i8> {
            %0 = tensor.empty() : tensor<4xi8>
            %c0_i8 = arith.constant 0 : i8
            %1 = linalg.fill ins(%c0_i8 : i8) outs(%0 : tensor<4xi8>) -> tensor<4xi8>
            %2 = scf.forall (%arg2) in (4) shared_outs(%arg3 = %1) -> (tensor<4xi8>) {
              %3 = affine.apply #map(%arg2)
              %extracted_slice = tensor.extract_slice %arg0[%3] [3] [1] : tensor<12xi8> to tensor<3xi8>
              %extracted_slice_0 = tensor.extract_slice %arg3[%arg2] [1] [1] : tensor<4xi8> to tensor<i8>
              %4 = checks.parity %extracted_slice, %extracted_slice_0 : tensor<3xi8>, tensor<i8>
              scf.forall.in_parallel {
                tensor.parallel_insert_slice %4 into %arg3[%arg2] [1] [1] : tensor<i8> into tensor<4xi8>
              }
            }
            %reduced = linalg.reduce ins(%2 : tensor<4xi8>) outs(%arg1 : tensor<i8>) dimensions = [0] 
              (%in: i8, %init: i8) {
                %3 = arith.xori %in, %init : i8
                linalg.yield %3 : i8
              }
            return %reduced : tensor<i8>
          }
        }
    "#]].assert_eq(&tiled(LoopKind::Threads));
}
