// RUN: not -split-input-file
// A part that fails is reported at its line in the file, and the others still run.
"my.first"() : () -> ()

// -----

"my.second"(%missing) : (i32) -> ()

// -----

"my.third"() : () -> ()
