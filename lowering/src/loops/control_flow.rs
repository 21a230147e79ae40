//! The passes that lower `scf` ops to simpler ones, and to branches.

use std::rc::Rc;

use transform_dialects::{loops, scf, scf_conversion};
use transform_ir::conversion::{
    ConversionPatternSet, ConversionPatterns, ConversionTarget, Legality, TypeConverter,
    apply_partial_conversion,
};
use transform_ir::prelude::*;

/// Applies `lower` to each `scf.forall` inside `root`, or to none if one refuses.
fn lower_each_forall<T>(
    rw: &mut Rewriter,
    root: Op,
    lower: fn(&mut Rewriter, scf::Forall) -> Result<T, Refusal>,
) -> VerifyResult {
    let foralls = root.walk_post(rw).filter_map(|op| op.cast::<scf::Forall>(rw));
    let foralls: Vec<scf::Forall> = foralls.filter(|op| !op.is_frozen(rw)).collect();
    rw.try_or_rollback(|rw| {
        for forall in foralls {
            let location = forall.location(rw);
            lower(rw, forall).map_err(|refusal| refusal.or_at(location))?;
        }
        Ok(())
    })
}

/// Lowers each scf.forall on buffers to nested scf.for loops.
#[pass(name = "scf-forall-to-for")]
struct ForallToFor;

impl Pass for ForallToFor {
    fn run(&self, root: Op, rw: &mut Rewriter, _: &mut PassContext) -> VerifyResult {
        lower_each_forall(rw, root, loops::forall_to_for)
    }
}

/// Lowers each scf.forall on buffers to an scf.parallel.
#[pass(name = "scf-forall-to-parallel")]
struct ForallToParallel;

impl Pass for ForallToParallel {
    fn run(&self, root: Op, rw: &mut Rewriter, _: &mut PassContext) -> VerifyResult {
        lower_each_forall(rw, root, loops::forall_to_parallel)
    }
}

/// Lowers the loops and branches of scf to blocks and cf branches.
#[pass(name = "convert-scf-to-cf")]
struct ConvertScfToCf {
    /// Accepted for compatibility. A failed conversion is always undone.
    #[option(default = true)]
    #[expect(dead_code)]
    allow_pattern_rollback: bool,
}

impl Pass for ConvertScfToCf {
    fn run(&self, root: Op, rw: &mut Rewriter, _: &mut PassContext) -> VerifyResult {
        let mut target = ConversionTarget::new();
        target.set_other_ops(Legality::Legal);
        for name in [
            scf::For::op_name(),
            scf::Forall::op_name(),
            scf::Parallel::op_name(),
            scf::While::op_name(),
            scf::If::op_name(),
            scf::IndexSwitch::op_name(),
            scf::ExecuteRegion::op_name(),
        ] {
            target.set_op(name, Legality::Illegal);
        }
        let mut keeping_types = TypeConverter::new();
        keeping_types.add_conversion(Some);
        let mut patterns = ConversionPatternSet::new();
        scf_conversion::LowerToControlFlow.populate(&Rc::new(keeping_types), &mut patterns);
        apply_partial_conversion(rw, root, &target, &patterns).map(drop)
    }
}
