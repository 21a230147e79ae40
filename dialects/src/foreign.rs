//! What is known of the ops of MLIR's other dialects, which only pass through.
//!
//! An undeclared op is taken to have any effect and to be no scope. For these that would mislead: a
//! loop would be outlined past its `gpu.func`, and a body with an `llvm.fmul` could not be fused.

use transform_ir::Trait::{
    AffineScope, AutomaticAllocationScope, FunctionLike, IsolatedFromAbove, NoMemoryEffect,
    SpeculatableIfReached, Symbol, SymbolTable,
};
use transform_ir::describe_foreign_ops;

describe_foreign_ops! {
    [FunctionLike, Symbol, IsolatedFromAbove, AutomaticAllocationScope, AffineScope]:
    "gpu.func llvm.func shape.func wasmssa.func";

    [FunctionLike, Symbol, IsolatedFromAbove, AutomaticAllocationScope]:
    "emitc.func spirv.ARM.Graph spirv.func";

    [FunctionLike, Symbol, IsolatedFromAbove]:
    "async.func pdl_interp.func";

    [SymbolTable, Symbol, IsolatedFromAbove]:
    "emitc.class gpu.module irdl.dialect shape.function_library spirv.module";

    [SymbolTable, IsolatedFromAbove]: "emitc.file";

    [Symbol, IsolatedFromAbove]:
    "acc.firstprivate.recipe acc.global_ctor acc.global_dtor acc.private.recipe acc.reduction.recipe
     llvm.mlir.alias llvm.mlir.global llvm.mlir.ifunc omp.declare_mapper omp.declare_reduction
     wasmssa.global";

    [IsolatedFromAbove]: "emitc.expression gpu.all_reduce omp.private omp.target smt.solver";

    [AffineScope, AutomaticAllocationScope]: "gpu.launch";

    // Some of these divide or shift, so none is said to be safe where it would not have run.
    [NoMemoryEffect, SpeculatableIfReached]:
    "quant.dcast quant.qcast quant.scast

     gpu.block_dim gpu.block_id gpu.cluster_* gpu.dynamic_shared_memory gpu.global_id gpu.grid_dim
     gpu.lane_id gpu.num_subgroups gpu.rotate gpu.shuffle gpu.subgroup_broadcast gpu.subgroup_id
     gpu.subgroup_size gpu.thread_id

     nvgpu.mma.sync nvvm.convert.f32* nvvm.prmt nvvm.rcp.* nvvm.read.ptx.sreg.*

     rocdl.cluster.id.* rocdl.cvt.* rocdl.grid.dim.* rocdl.mbcnt.* rocdl.wavefrontsize
     rocdl.workgroup.dim.* rocdl.workgroup.id.* rocdl.workitem.id.*

     llvm.add llvm.addrspacecast llvm.and llvm.ashr llvm.bitcast llvm.extractelement llvm.extractvalue
     llvm.fadd llvm.fcmp llvm.fdiv llvm.fmul llvm.fneg llvm.fpext llvm.fptosi llvm.fptoui llvm.fptrunc
     llvm.freeze llvm.frem llvm.fsub llvm.getelementptr llvm.icmp llvm.insertelement llvm.insertvalue
     llvm.inttoptr llvm.lshr llvm.mlir.addressof llvm.mlir.constant llvm.mlir.poison llvm.mlir.undef
     llvm.mlir.zero llvm.mul llvm.or llvm.ptrtoint llvm.sdiv llvm.select llvm.sext llvm.shl
     llvm.shufflevector llvm.sitofp llvm.srem llvm.sub llvm.trunc llvm.udiv llvm.uitofp llvm.urem
     llvm.xor llvm.zext

     llvm.intr.abs llvm.intr.bitreverse llvm.intr.bswap llvm.intr.ceil llvm.intr.copysign llvm.intr.cos
     llvm.intr.ctlz llvm.intr.ctpop llvm.intr.cttz llvm.intr.exp llvm.intr.exp2 llvm.intr.fabs
     llvm.intr.floor llvm.intr.fma llvm.intr.fmuladd llvm.intr.log llvm.intr.log2 llvm.intr.log10
     llvm.intr.maximum llvm.intr.maxnum llvm.intr.minimum llvm.intr.minnum llvm.intr.pow llvm.intr.powi
     llvm.intr.round llvm.intr.roundeven llvm.intr.sin llvm.intr.smax llvm.intr.smin llvm.intr.sqrt
     llvm.intr.tanh llvm.intr.trunc llvm.intr.umax llvm.intr.umin llvm.intr.vector.reduce.*";

    // The exceptions to the patterns above.
    []:
    "nvvm.read.ptx.sreg.clock* nvvm.read.ptx.sreg.globaltimer*";
}
