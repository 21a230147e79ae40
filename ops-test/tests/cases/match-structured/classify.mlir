// RUN: --transform-interpreter --verify-diagnostics --erase-schedule

#image = affine_map<(n, x, f, w, c) -> (n, x * 3 + w * 2, c)>
#filter = affine_map<(n, x, f, w, c) -> (w, c, f)>
#result = affine_map<(n, x, f, w, c) -> (n, x, f)>

module attributes {transform.with_named_sequence} {
  func.func @kernels(%image: tensor<2x16x4xi8>, %filter: tensor<3x4x5xi8>, %out: tensor<2x4x5xi32>,
                     %a: tensor<7x?x3xf32>, %b: tensor<7x3x9xf32>, %c: tensor<7x?x9xf32>) {
    // expected-remark @below {{convolution 0 : i64, 1 : i64, 2 : i64, 3 : i64, 4 : i64}}
    // expected-remark @below {{steps 3 : i64, 2 : i64}}
    %0 = linalg.generic {indexing_maps = [#image, #filter, #result],
                         iterator_types = ["parallel", "parallel", "parallel", "reduction", "reduction"]}
        ins(%image, %filter : tensor<2x16x4xi8>, tensor<3x4x5xi8>) outs(%out : tensor<2x4x5xi32>) {
    ^bb0(%pixel: i8, %weight: i8, %sum: i32):
      %wide_pixel = arith.extsi %pixel : i8 to i32
      %wide_weight = arith.extsi %weight : i8 to i32
      %product = arith.muli %wide_weight, %wide_pixel : i32
      %next = arith.addi %product, %sum : i32
      linalg.yield %next : i32
    } -> tensor<2x4x5xi32>
    // expected-remark @below {{contraction 0 : i64, 1 : i64, 2 : i64, 3 : i64}}
    // expected-remark @below {{sizes 3 : i64, -9223372036854775808 : i64}}
    %1 = linalg.batch_matmul ins(%a, %b : tensor<7x?x3xf32>, tensor<7x3x9xf32>)
        outs(%c : tensor<7x?x9xf32>) -> tensor<7x?x9xf32>
    return
  }

  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %all = transform.structured.match interface{LinalgOp} in %root : (!transform.any_op) -> !transform.any_op
    transform.foreach %all : !transform.any_op {
    ^bb0(%candidate: !transform.any_op):
      transform.match.structured failures(suppress) %candidate : !transform.any_op {
      ^bb0(%op: !transform.any_op):
        transform.match.structured.body %op {contraction = ["arith.muli", "arith.addi"]} : !transform.any_op
        %d:8 = transform.match.structured.classify_convolution_dims %op : (!transform.any_op)
          -> (!transform.param<i64>, !transform.param<i64>, !transform.param<i64>, !transform.param<i64>,
              !transform.param<i64>, !transform.param<i64>, !transform.param<i64>, !transform.param<i64>)
        %loops = transform.merge_handles %d#0, %d#1, %d#2, %d#3, %d#4, %d#5 : !transform.param<i64>
        %steps = transform.merge_handles %d#6, %d#7 : !transform.param<i64>
        transform.debug.emit_param_as_remark %loops, "convolution" at %op : !transform.param<i64>, !transform.any_op
        transform.debug.emit_param_as_remark %steps, "steps" at %op : !transform.param<i64>, !transform.any_op
      }
      transform.match.structured failures(suppress) %candidate : !transform.any_op {
      ^bb0(%op: !transform.any_op):
        transform.match.structured.input %op[all] {projected_permutation} : !transform.any_op
        transform.match.structured.body %op {reduction_position = 0} : !transform.any_op
        %d:4 = transform.match.structured.classify_contraction_dims %op : (!transform.any_op)
          -> (!transform.param<i64>, !transform.param<i64>, !transform.param<i64>, !transform.param<i64>)
        %loops = transform.merge_handles %d#0, %d#1, %d#2, %d#3 : !transform.param<i64>
        %sizes = transform.match.structured.dim %op[-1, 1] : (!transform.any_op) -> !transform.param<i64>
        transform.debug.emit_param_as_remark %loops, "contraction" at %op : !transform.param<i64>, !transform.any_op
        transform.debug.emit_param_as_remark %sizes, "sizes" at %op : !transform.param<i64>, !transform.any_op
      }
    }
    transform.yield
  }
}
