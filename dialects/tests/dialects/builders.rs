//! The hand-written builders make valid ops.

use transform_dialects::linalg::{self, ElementwiseKind, IteratorType, Packing, TypeFn};
use transform_dialects::slice::Slice;
use transform_dialects::{arith, func, scf, tensor, vector};
use transform_ir::prelude::*;

/// The verified body of a function with these arguments, which `build` fills.
fn built(types: &[&str], build: impl FnOnce(&mut Rewriter, &[Value])) -> String {
    let rw = &mut Rewriter::new();
    let module = parse_source(rw, "", "empty.mlir", ParseOptions::default()).unwrap();
    let body = module.cast::<Module>(rw).unwrap().body(rw);
    rw.set_insertion_point(InsertPoint::End(body));
    let types: Vec<Type> = types.iter().map(|text| text.parse().unwrap()).collect();
    func::Func::create(rw, "f", Type::function(&types, &[]), |rw, arguments| {
        build(rw, arguments);
        func::Return::create(rw, &[]);
    });
    verify(rw, module).unwrap();
    let text = print_op(rw, module, PrintOptions::default());
    let inner = text.lines().filter_map(|line| line.strip_prefix("    "));
    inner.filter(|&line| line != "return").map(|line| format!("{line}\n")).collect()
}

#[test]
fn structured_ops() {
    let text = built(&["tensor<4x4xf32>", "tensor<4x4xi8>", "tensor<4xf32>"], |rw, values| {
        let &[matrix, bytes, row] = values else { unreachable!() };
        linalg::Matmul::build(rw, &[matrix, matrix], matrix).unwrap();
        let (maps, cast) = (linalg::Matmul::default_maps(), Some(TypeFn::CastUnsigned));
        linalg::Contract::build_with(rw, &[bytes, bytes], matrix, maps, cast).unwrap();
        assert!(linalg::Matmul::build(rw, &[matrix], matrix).is_err());
        linalg::Elementwise::build(rw, ElementwiseKind::Exp, &[row], row).unwrap();
        let add = |rw: &mut Rewriter, scalars: &[Value]| {
            vec![arith::AddF::create(rw, scalars[1], scalars[0]).result(rw)]
        };
        linalg::Reduce::create(rw, &[matrix], &[row], [1], add);
        let maps = [AffineMap::identity(1); 2];
        linalg::Generic::create(rw, &[row], &[row], maps, [IteratorType::Parallel], add);
    });
    expect_test::expect![[r#"
        %0 = linalg.matmul ins(%arg0, %arg0 : tensor<4x4xf32>, tensor<4x4xf32>) outs(%arg0 : tensor<4x4xf32>) -> tensor<4x4xf32>
        %1 = linalg.contract indexing_maps = [#map, #map1, #map2] {cast = #linalg.type_fn<cast_unsigned>} ins(%arg1, %arg1 : tensor<4x4xi8>, tensor<4x4xi8>) outs(%arg0 : tensor<4x4xf32>) -> tensor<4x4xf32>
        %2 = linalg.elementwise kind=#linalg.elementwise_kind<exp> ins(%arg2 : tensor<4xf32>) outs(%arg2 : tensor<4xf32>) -> tensor<4xf32>
        %reduced = linalg.reduce { arith.addf } ins(%arg0 : tensor<4x4xf32>) outs(%arg2 : tensor<4xf32>) dimensions = [1] 
        %3 = linalg.generic {indexing_maps = [#map3, #map3], iterator_types = ["parallel"]} ins(%arg2 : tensor<4xf32>) outs(%arg2 : tensor<4xf32>) {
        ^bb0(%in: f32, %out: f32):
          %4 = arith.addf %out, %in : f32
          linalg.yield %4 : f32
        } -> tensor<4xf32>
    "#]].assert_eq(&text);
}

#[test]
fn windows_and_layouts() {
    let types =
        ["tensor<1x9x1xf32>", "tensor<3xf32>", "tensor<1x4x1xf32>", "tensor<2x2xf32>", "f32"];
    let text = built(&types, |rw, values| {
        let &[image, window, pooled, tiles, zero] = values else { unreachable!() };
        linalg::PoolingNwcSum::build_strided(rw, &[image, window], pooled, &[2], &[1]).unwrap();
        let two = [OpFoldResult::index(2)];
        let packing = Packing::new(&[], &[0], &two);
        linalg::Pack::build(rw, window, tiles, Some(zero), &packing);
        linalg::Unpack::build(rw, tiles, window, &packing);
        tensor::Pad::build(rw, window, &two, &two, zero);
    });
    expect_test::expect![[r#"
        %0 = linalg.pooling_nwc_sum {dilations = dense<1> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>} ins(%arg0, %arg1 : tensor<1x9x1xf32>, tensor<3xf32>) outs(%arg2 : tensor<1x4x1xf32>) -> tensor<1x4x1xf32>
        %pack = linalg.pack %arg1 padding_value(%arg4 : f32) inner_dims_pos = [0] inner_tiles = [2] into %arg3 : tensor<3xf32> -> tensor<2x2xf32>
        %unpack = linalg.unpack %arg3 inner_dims_pos = [0] inner_tiles = [2] into %arg1 : tensor<2x2xf32> -> tensor<3xf32>
        %padded = tensor.pad %arg1 low[2] high[2] {
        ^bb0(%arg5: index):
          tensor.yield %arg4 : f32
        } : tensor<3xf32> to tensor<7xf32>
    "#]].assert_eq(&text);
}

#[test]
fn control_flow() {
    let text = built(&["index", "i1", "tensor<4xf32>", "tensor<1xf32>"], |rw, values| {
        let &[n, flag, whole, part] = values else { unreachable!() };
        scf::For::build_with(rw, n, n, n, &[n], |rw, counter, carried| {
            let choice = scf::If::create(
                rw,
                flag,
                &[Type::index()],
                |_, _| vec![counter],
                |_, _| carried.to_vec(),
            );
            choice.outputs(rw).to_vec()
        });
        scf::If::build_then(rw, flag, |_| {});
        let [zero, one, four] = [0, 1, 4].map(OpFoldResult::index);
        scf::Forall::build_with(rw, &[zero], &[four], &[one], &[whole], |_, counters, _| {
            vec![(part, Slice::contiguous(vec![counters[0].into()], vec![one]))]
        });
        scf::Parallel::create(rw, &[n], &[n], &[n], &[n], |rw, counters| {
            scf::Reduce::build(rw, counters, |rw, _, a, b| {
                arith::AddI::create(rw, a, b).result(rw)
            });
        });
    });
    expect_test::expect![[r#"
        %0 = scf.for %arg4 = %arg0 to %arg0 step %arg0 iter_args(%arg5 = %arg0) -> (index) {
          %3 = scf.if %arg1 -> (index) {
            scf.yield %arg4 : index
          } else {
            scf.yield %arg5 : index
          }
          scf.yield %3 : index
        }
        scf.if %arg1 {
        }
        %1 = scf.forall (%arg4) in (4) shared_outs(%arg5 = %arg2) -> (tensor<4xf32>) {
          scf.forall.in_parallel {
            tensor.parallel_insert_slice %arg3 into %arg5[%arg4] [1] [1] : tensor<1xf32> into tensor<4xf32>
          }
        }
        %2 = scf.parallel (%arg4) = (%arg0) to (%arg0) step (%arg0) init (%arg0) -> index {
          scf.reduce(%arg4 : index) {
          ^bb0(%arg5: index, %arg6: index):
            %3 = arith.addi %arg5, %arg6 : index
            scf.reduce.return %3 : index
          }
        }
    "#]].assert_eq(&text);
}

#[test]
fn vectors() {
    let text = built(&["tensor<?x?xf32>", "index", "f32", "vector<2x4xi1>"], |rw, values| {
        let &[base, index, padding, mask] = values else { unreachable!() };
        let ty = Type::vector(&[2, 4], Type::f32());
        let read = vector::TransferRead::build(rw, base, &[index; 2], padding, ty);
        let whole = read.vector(rw);
        let row = vector::Extract::build(rw, whole, &[1]).result(rw);
        vector::Mask::wrap(rw, read, mask, None);
        let half = vector::ExtractStridedSlice::build(rw, row, &[2], &[2]).result(rw);
        let product = vector::OuterProduct::build(rw, row, half, None).result(rw);
        let turned = vector::Transpose::build(rw, product, &[1, 0]).result(rw);
        let turned = vector::Insert::build(rw, row, turned, &[0]).result(rw);
        let turned = vector::InsertStridedSlice::build(rw, half, turned, &[1, 0]).result(rw);
        vector::Reduction::build(rw, vector::CombiningKind::Add, row, None);
        let write = vector::TransferWrite::build(rw, turned, base, &[index; 2]);
        write.set_in_bounds(rw, &[true, false][..]);
    });
    expect_test::expect![[r#"
        %0 = vector.mask %arg3 { vector.transfer_read %arg0[%arg1, %arg1], %arg2 : tensor<?x?xf32>, vector<2x4xf32> } : vector<2x4xi1> -> vector<2x4xf32>
        %1 = vector.extract %0[1] : vector<4xf32> from vector<2x4xf32>
        %2 = vector.extract_strided_slice %1 {offsets = [2], sizes = [2], strides = [1]} : vector<4xf32> to vector<2xf32>
        %3 = vector.outerproduct %1, %2 : vector<4xf32>, vector<2xf32>
        %4 = vector.transpose %3, [1, 0] : vector<4x2xf32> to vector<2x4xf32>
        %5 = vector.insert %1, %4 [0] : vector<4xf32> into vector<2x4xf32>
        %6 = vector.insert_strided_slice %2, %5 {offsets = [1, 0], strides = [1]} : vector<2xf32> into vector<2x4xf32>
        %7 = vector.reduction <add>, %1 : vector<4xf32> into f32
        %8 = vector.transfer_write %6, %arg0[%arg1, %arg1] {in_bounds = [true, false]} : vector<2x4xf32>, tensor<?x?xf32>
    "#]].assert_eq(&text);
}
