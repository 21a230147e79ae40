//! Patterns for the instructions of particular CPUs.

use transform_runtime::prelude::*;

use crate::Patterns;

descriptors! {
    Patterns:
    /// Maps bf16 contractions onto Neon's matrix instruction.
    ArmNeonContractToBfmmla = "apply_patterns.arm_neon.vector_contract_to_bfmmla";
    /// Maps 8-bit integer contractions onto Neon's matrix instructions.
    ArmNeonContractToI8mm = "apply_patterns.arm_neon.vector_contract_to_i8mm";
    /// Maps bf16 contractions onto SVE's matrix instruction.
    ArmSveContractToBfmmla = "apply_patterns.arm_sve.vector_contract_to_bfmmla";
    /// Maps 8-bit integer contractions onto SVE's matrix instructions.
    ArmSveContractToI8mm = "apply_patterns.arm_sve.vector_contract_to_i8mm";
    /// Moves vector loads next to their first use, which frees registers.
    X86SinkVectorProducerOps = "apply_patterns.x86vector.sink_vector_producer_ops";
    /// Maps bf16 contractions onto x86's widening loads and fused multiply-adds.
    X86ContractBf16ToFma = "apply_patterns.x86vector.vector_contract_bf16_to_fma";
    /// Maps f32 contractions onto fused multiply-adds.
    X86ContractToFma = "apply_patterns.x86vector.vector_contract_to_fma";
    /// Maps bf16 and 8-bit contractions onto x86's dot product instructions.
    X86ContractToPackedTypeDotProduct = "apply_patterns.x86vector.vector_contract_to_packed_type_dot_product";
}
