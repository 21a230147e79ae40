// RUN: --convert-elementwise-to-linalg

func.func @f(%a: tensor<?x4xf32>, %b: tensor<?x4xf32>, %which: i1, %v: vector<4xf32>) -> (tensor<?x4xi1>, vector<4xf32>) {
  %chosen = arith.select %which, %a, %b : tensor<?x4xf32>
  %less = arith.cmpf olt, %chosen, %b : tensor<?x4xf32>
  %stays = math.exp %v : vector<4xf32>
  return %less, %stays : tensor<?x4xi1>, vector<4xf32>
}
