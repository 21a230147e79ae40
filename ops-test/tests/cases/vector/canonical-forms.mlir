// RUN: --canonicalize --check-meaning
func.func @rows_of_a_scalable_mask(%n: index) -> (vector<3xi1>, vector<3xi1>) {
  %two = arith.constant 2 : index
  %mask = vector.create_mask %two, %n : vector<[4]x3xi1>
  %set = vector.extract %mask[1] : vector<3xi1> from vector<[4]x3xi1>
  %clear = vector.extract %mask[2] : vector<3xi1> from vector<[4]x3xi1>
  return %set, %clear : vector<3xi1>, vector<3xi1>
}

func.func @rearranged_masks(%m: index, %n: index) -> (vector<3x4xi1>, vector<2x3xi1>, vector<4xi1>) {
  %one = arith.constant 1 : index
  %mask = vector.create_mask %m, %n : vector<4x3xi1>
  %turned = vector.transpose %mask, [1, 0] : vector<4x3xi1> to vector<3x4xi1>
  %box = vector.constant_mask [3, 2] : vector<4x3xi1>
  %cut = vector.extract_strided_slice %box {offsets = [2], sizes = [2], strides = [1]} : vector<4x3xi1> to vector<2x3xi1>
  %column = vector.create_mask %m, %one : vector<4x1xi1>
  %flat = vector.shape_cast %column : vector<4x1xi1> to vector<4xi1>
  return %turned, %cut, %flat : vector<3x4xi1>, vector<2x3xi1>, vector<4xi1>
}

// The insertion touches row 0 of the result, and not row 1.
func.func @row_behind_two_transposes(%v: vector<2x3xi32>, %x: i32) -> (vector<3xi32>, vector<3xi32>) {
  %turned = vector.transpose %v, [1, 0] : vector<2x3xi32> to vector<3x2xi32>
  %changed = vector.insert %x, %turned[2, 0] : i32 into vector<3x2xi32>
  %back = vector.transpose %changed, [1, 0] : vector<3x2xi32> to vector<2x3xi32>
  %touched = vector.extract %back[0] : vector<3xi32> from vector<2x3xi32>
  %untouched = vector.extract %back[1] : vector<3xi32> from vector<2x3xi32>
  return %touched, %untouched : vector<3xi32>, vector<3xi32>
}

func.func @casts_of_broadcasts(%row: vector<2xi32>) -> (vector<2x1xi32>, vector<6x2xi32>, vector<2x6xi32>) {
  %padded = vector.broadcast %row : vector<2xi32> to vector<1x1x2xi32>
  %column = vector.shape_cast %padded : vector<1x1x2xi32> to vector<2x1xi32>
  %many = vector.broadcast %row : vector<2xi32> to vector<2x3x2xi32>
  %rows = vector.shape_cast %many : vector<2x3x2xi32> to vector<6x2xi32>
  %stays = vector.shape_cast %many : vector<2x3x2xi32> to vector<2x6xi32>
  return %column, %rows, %stays : vector<2x1xi32>, vector<6x2xi32>, vector<2x6xi32>
}

func.func @transposes_of_broadcasts(%row: vector<2xi32>) -> (vector<4x3x2xi32>, vector<3x2x4xi32>) {
  %many = vector.broadcast %row : vector<2xi32> to vector<3x4x2xi32>
  %outer = vector.transpose %many, [1, 0, 2] : vector<3x4x2xi32> to vector<4x3x2xi32>
  %stays = vector.transpose %many, [0, 2, 1] : vector<3x4x2xi32> to vector<3x2x4xi32>
  return %outer, %stays : vector<4x3x2xi32>, vector<3x2x4xi32>
}

func.func @wider_elements() -> (vector<1xi32>, vector<4xi8>) {
  %bytes = arith.constant dense<-86> : vector<4xi8>
  %word = vector.bitcast %bytes : vector<4xi8> to vector<1xi32>
  %uneven = arith.constant dense<258> : vector<2xi16>
  %stays = vector.bitcast %uneven : vector<2xi16> to vector<4xi8>
  return %word, %stays : vector<1xi32>, vector<4xi8>
}

func.func @steps_below_a_bound() -> (vector<4xi1>, vector<4xi1>, vector<4xi1>, vector<[2]xi1>) {
  %steps = vector.step : vector<4xindex>
  %three = arith.constant dense<3> : vector<4xindex>
  %all = arith.cmpi ule, %steps, %three : vector<4xindex>
  %none = arith.cmpi ugt, %steps, %three : vector<4xindex>
  %some = arith.cmpi ult, %steps, %three : vector<4xindex>
  %scalable = vector.step : vector<[2]xindex>
  %two = arith.constant dense<2> : vector<[2]xindex>
  %unknown = arith.cmpi ult, %scalable, %two : vector<[2]xindex>
  return %all, %none, %some, %unknown : vector<4xi1>, vector<4xi1>, vector<4xi1>, vector<[2]xi1>
}

func.func @shuffles(%a: vector<i32>, %b: vector<i32>) -> (vector<2xi32>, vector<1xi32>) {
  %both = vector.shuffle %a, %b [0, 1] : vector<i32>, vector<i32>
  %second = vector.shuffle %a, %b [1] : vector<i32>, vector<i32>
  return %both, %second : vector<2xi32>, vector<1xi32>
}

func.func @slices(%v: vector<3x1x2xi32>, %row: vector<4xi32>) -> (vector<1x1x2xi32>, vector<2x2xi32>) {
  %inner = vector.extract_strided_slice %v {offsets = [2], sizes = [1], strides = [1]} : vector<3x1x2xi32> to vector<1x1x2xi32>
  %many = vector.broadcast %row : vector<4xi32> to vector<3x4xi32>
  %part = vector.extract_strided_slice %many {offsets = [1, 2], sizes = [2, 2], strides = [1, 1]} : vector<3x4xi32> to vector<2x2xi32>
  return %inner, %part : vector<1x1x2xi32>, vector<2x2xi32>
}

func.func @transfers_without_their_full_mask(%t: tensor<3xi32>, %v: vector<2xi32>, %i: index) -> (vector<2xi32>, tensor<?xi32>) {
  %zero = arith.constant 0 : i32
  %all = vector.constant_mask [2] : vector<2xi1>
  %read = vector.transfer_read %t[%i], %zero, %all : tensor<3xi32>, vector<2xi32>
  %any = tensor.cast %t : tensor<3xi32> to tensor<?xi32>
  %written = vector.transfer_write %v, %any[%i], %all : vector<2xi32>, tensor<?xi32>
  return %read, %written : vector<2xi32>, tensor<?xi32>
}

func.func @read_back_with_a_unit_dimension(%t: tensor<2x3xi32>, %v: vector<3xi32>) -> vector<1x3xi32> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %written = vector.transfer_write %v, %t[%c0, %c0] : vector<3xi32>, tensor<2x3xi32>
  %read = vector.transfer_read %written[%c0, %c0], %zero : tensor<2x3xi32>, vector<1x3xi32>
  return %read : vector<1x3xi32>
}

// The second write covers the first; the third, under another mask, does not cover the second.
func.func @masked_overwrites(%t: tensor<4xi32>, %a: vector<4xi32>, %b: vector<4xi32>, %m: vector<4xi1>, %n: vector<4xi1>) -> (tensor<4xi32>, tensor<4xi32>) {
  %c0 = arith.constant 0 : index
  %first = vector.transfer_write %a, %t[%c0], %m : vector<4xi32>, tensor<4xi32>
  %second = vector.transfer_write %b, %first[%c0], %m : vector<4xi32>, tensor<4xi32>
  %third = vector.transfer_write %a, %second[%c0], %n : vector<4xi32>, tensor<4xi32>
  return %first, %third : tensor<4xi32>, tensor<4xi32>
}
