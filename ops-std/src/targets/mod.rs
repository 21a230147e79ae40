//! The ops that prepare a payload for one kind of machine.

pub(crate) mod cpu;
pub(crate) mod gpu;
pub(crate) mod llvm;
pub(crate) mod nvgpu;
pub(crate) mod xegpu;
