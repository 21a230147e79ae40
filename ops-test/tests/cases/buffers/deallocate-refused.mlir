// RUN: --ownership-based-buffer-deallocation --split-input-file --verify-diagnostics

func.func @frees_itself(%m: memref<i32>) {
  // expected-error @below {{memory free side-effect on MemRef value not supported}}
  memref.dealloc %m : memref<i32>
  return
}

// -----

func.func @escapes(%table: memref<memref<i32>>) {
  %m = memref.alloc() : memref<i32>
  // expected-error @below {{a buffer that is stored in memory may be used at any time}}
  memref.store %m, %table[] : memref<memref<i32>>
  return
}

// -----

func.func @unknown() {
  %m = memref.alloc() : memref<i32>
  // expected-error @below {{ops with unknown memory side effects are not supported}}
  "my.keep"(%m) : (memref<i32>) -> ()
  return
}
