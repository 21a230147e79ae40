// RUN: not --split-input-file --verify-diagnostics
// expected-error @below {{never said}}
module {}

// -----

"my.use"(%missing) : (i32) -> ()

// -----

// expected-warning @below {{undeclared}}
"my.use"(%missing) : (i32) -> ()
