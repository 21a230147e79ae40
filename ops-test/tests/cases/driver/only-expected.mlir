// RUN: --split-input-file=//=== --verify-diagnostics=only-expected -mlir-print-op-generic=true
"my.use"(%missing) : (i32) -> ()
//===
module {}
