//! Patterns for the instructions of particular CPUs.

use transform_runtime::prelude::*;

use crate::Patterns;

/// Maps bf16 contractions onto Neon's matrix instruction.
#[transform_op(name = "apply_patterns.arm_neon.vector_contract_to_bfmmla", upstream_only, describes = Patterns)]
struct ArmNeonContractToBfmmla;

/// Maps 8-bit integer contractions onto Neon's matrix instructions.
#[transform_op(name = "apply_patterns.arm_neon.vector_contract_to_i8mm", upstream_only, describes = Patterns)]
struct ArmNeonContractToI8mm;

/// Maps bf16 contractions onto SVE's matrix instruction.
#[transform_op(name = "apply_patterns.arm_sve.vector_contract_to_bfmmla", upstream_only, describes = Patterns)]
struct ArmSveContractToBfmmla;

/// Maps 8-bit integer contractions onto SVE's matrix instructions.
#[transform_op(name = "apply_patterns.arm_sve.vector_contract_to_i8mm", upstream_only, describes = Patterns)]
struct ArmSveContractToI8mm;

/// Moves vector loads next to their first use, which frees registers.
#[transform_op(name = "apply_patterns.x86vector.sink_vector_producer_ops", upstream_only, describes = Patterns)]
struct X86SinkVectorProducerOps;

/// Maps bf16 contractions onto x86's widening loads and fused multiply-adds.
#[transform_op(name = "apply_patterns.x86vector.vector_contract_bf16_to_fma", upstream_only, describes = Patterns)]
struct X86ContractBf16ToFma;

/// Maps f32 contractions onto fused multiply-adds.
#[transform_op(name = "apply_patterns.x86vector.vector_contract_to_fma", upstream_only, describes = Patterns)]
struct X86ContractToFma;

/// Maps bf16 and 8-bit contractions onto x86's dot product instructions.
#[transform_op(name = "apply_patterns.x86vector.vector_contract_to_packed_type_dot_product", upstream_only, describes = Patterns)]
struct X86ContractToPackedTypeDotProduct;
