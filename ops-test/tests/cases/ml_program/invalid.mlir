// RUN: --split-input-file --verify-diagnostics

// expected-error @below {{expected 'public', 'private', or 'nested'}}
ml_program.global @g(1) : i64

// -----

// expected-error @below {{immutable global must have an initial value}}
ml_program.global private @g : i32

// -----

func.func private @f()
// expected-error @below {{undefined global: @f}}
%0 = ml_program.global_load @f : i32

// -----

ml_program.global private mutable @state : i32
// expected-error @below {{a global typed 'i32', as 'f32'}}
%0 = ml_program.global_load @state : f32

// -----

ml_program.global private mutable @state : i32
// expected-error @below {{cannot load as const from mutable global @state}}
%0 = ml_program.global_load_const @state : i32

// -----

ml_program.global private @fixed(1 : i32) : i32
%x = "my.values"() : () -> (i32)
// expected-error @below {{cannot store to an immutable global @fixed}}
ml_program.global_store @fixed = %x : i32

// -----

ml_program.global private mutable @state : i32
%x = "my.values"() : () -> (f32)
// expected-error @below {{a global typed 'i32', as 'f32'}}
%t = ml_program.global_store_graph @state = %x ordering(() -> !ml_program.token) : f32

// -----

// expected-error @below {{declaration cannot have public visibility}}
ml_program.func @f()

// -----

// expected-note @below {{declared here}}
ml_program.subgraph @f() -> i32 {
// expected-error @below {{has 0 operands, but @f needs 1}}
  ml_program.output
}

// -----

ml_program.subgraph @f() {
// expected-error @below {{expects parent op 'ml_program.func'}}
  ml_program.return
}
