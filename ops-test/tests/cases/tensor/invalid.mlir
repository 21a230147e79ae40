// RUN: --split-input-file --verify-diagnostics

func.func @cast_changes_size(%t: tensor<6x4xf32>) {
  // expected-error @below {{are cast incompatible}}
  %0 = tensor.cast %t : tensor<6x4xf32> to tensor<?x5xf32>
  return
}

// -----

func.func @slice_past_the_end(%t: tensor<6x4xf32>) {
  // expected-error @below {{slice along dimension 0 runs out-of-bounds: 7 >= 6}}
  %0 = tensor.extract_slice %t[1, 0] [3, 4] [3, 1] : tensor<6x4xf32> to tensor<3x4xf32>
  return
}

// -----

func.func @slice_end_overflows(%t: tensor<6x4xf32>) {
  // expected-error @below {{runs out-of-bounds}}
  %0 = tensor.extract_slice %t[1, 0] [3, 4] [9223372036854775807, 1] : tensor<6x4xf32> to tensor<3x4xf32>
  return
}

// -----

func.func @slice_drops_a_wide_dimension(%t: tensor<6x4xf32>) {
  // expected-error @below {{size mismatch}}
  %0 = tensor.extract_slice %t[0, 0] [2, 4] [1, 1] : tensor<6x4xf32> to tensor<4xf32>
  return
}

// -----

func.func @negative_offset(%t: tensor<6x4xf32>) {
  // expected-error @below {{expected offsets to be non-negative}}
  %0 = tensor.extract_slice %t[-1, 0] [2, 4] [1, 1] : tensor<6x4xf32> to tensor<2x4xf32>
  return
}

// -----

func.func @groups_out_of_order(%t: tensor<6x4xf32>) {
  // expected-error @below {{each dimension once, in order}}
  %0 = tensor.collapse_shape %t [[1, 0]] : tensor<6x4xf32> into tensor<24xf32>
  return
}

// -----

func.func @group_names_no_dimension(%t: tensor<6x4xf32>) {
  // expected-error @below {{each dimension once, in order}}
  %0 = tensor.collapse_shape %t [[0, 7]] : tensor<6x4xf32> into tensor<24xf32>
  return
}

// -----

func.func @concat_disagrees(%t: tensor<6x4xf32>, %u: tensor<6x3xf32>) {
  // expected-error @below {{non-concatenated dimension 1}}
  %0 = tensor.concat dim(0) %t, %u : (tensor<6x4xf32>, tensor<6x3xf32>) -> tensor<12x?xf32>
  return
}

// -----

func.func @too_few_elements(%x: f32) {
  // expected-error @below {{not one for each element}}
  %0 = "tensor.from_elements"(%x) : (f32) -> tensor<2xf32>
  return
}

// -----

func.func @pad_to_the_wrong_size(%t: tensor<6x4xf32>, %x: f32) {
  // expected-error @below {{does not match the inferred type}}
  %0 = tensor.pad %t low[1, 0] high[0, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<6x4xf32> to tensor<8x4xf32>
  return
}
