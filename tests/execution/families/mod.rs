//! The families of kernels. Each is one file, and one line in [`ALL`].

mod aliasing;
mod bufferization;
mod element_types;
mod huge_bounds;
mod idle_loops;
mod layout;
mod loops;
mod memory_in_bodies;
mod ordered_reductions;
mod run_time_sizes;
mod scalable_vectors;
mod staged_loops;
mod structured;
mod tensor_rewrites;
mod vector_hoisting;
mod vector_lowering;
mod vector_transfers;
mod vectorization;
mod view_rewrites;

use crate::family::Family;

/// The families on which MLIR's own lowering is no witness.
pub const ONLY_EVALUATED: &[&str] = &[
    // LLVM cannot compile these for every machine.
    scalable_vectors::FAMILY.name,
    // `mlir-opt` crashes on some of these views, or rejects their types.
    tensor_rewrites::FAMILY.name,
    view_rewrites::FAMILY.name,
    // It leaves some of these contractions, and loads of several dimensions, unlowered.
    vector_lowering::FAMILY.name,
    vector_transfers::FAMILY.name,
];

/// The families whose kernels are traps for `mlir-opt`'s bufferization, and on buffers after their schedules.
pub const COMPILED_ONLY_AFTER: &[&str] = &[bufferization::FAMILY.name];

pub const ALL: &[Family] = &[
    aliasing::FAMILY,
    bufferization::FAMILY,
    element_types::FAMILY,
    huge_bounds::FAMILY,
    idle_loops::FAMILY,
    layout::FAMILY,
    loops::FAMILY,
    memory_in_bodies::FAMILY,
    ordered_reductions::FAMILY,
    run_time_sizes::FAMILY,
    scalable_vectors::FAMILY,
    staged_loops::FAMILY,
    structured::FAMILY,
    tensor_rewrites::FAMILY,
    vector_hoisting::FAMILY,
    vector_lowering::FAMILY,
    vector_transfers::FAMILY,
    vectorization::FAMILY,
    view_rewrites::FAMILY,
];
