// RUN: --canonicalize --explain-patterns=no_such_pattern -o /dev/null

func.func @f() {
  return
}
