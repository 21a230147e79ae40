// RUN: --apply-pdl-patterns=file=%p/inputs/rules.mlir --explain-patterns

func.func @f(%once: i32, %twice: i32) -> i32 {
  "my.marker"(%once) : (i32) -> ()
  "my.marker"(%twice) : (i32) -> ()
  "my.marker"() : () -> ()
  return %twice : i32
}
