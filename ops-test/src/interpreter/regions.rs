//! Ops with regions.

use transform_runtime::prelude::*;

/// Runs its body four times, with its operands as the arguments.
#[transform_op(
    name = "test_re_enter_region",
    payload = modifies,
    format = "($args^ `:` type($args))? attr-dict-with-keyword $body"
)]
struct ReEnterRegion {
    #[consumes]
    args: Vec<AnyHandle>,
    #[region]
    body: Region,
}

impl Interpret for ReEnterRegion {
    fn interpret(&self, state: &mut TransformState) -> Outcome {
        let body = self.body.entry(state).ok_or("the body is empty")?;
        let lists: Vec<Tracked> =
            self.args.iter().map(|arg| state.track(arg.payload().clone())).collect();
        for _ in 0..4 {
            let arguments = lists.iter().map(|&list| state.tracked(list)).collect();
            state.run_block(body, arguments, FailureMode::Propagate)?;
        }
        Ok(())
    }
}

#[transform_op(payload = reads, format = "attr-dict-with-keyword $bodies")]
#[members(
    /// Holds any regions for static checks to look at, and does not run them.
    WithRegions(name = "test_transform_op_with_regions"),
    /// Holds any regions, but is verified as an op that may start a script.
    UnrestrictedTopLevel(name = "test_transform_unrestricted_op_no_interface", top_level),
)]
struct RegionHolder {
    #[region]
    bodies: Vec<Region>,
}

#[for_ops(RegionHolder::*)]
impl Apply for Self {
    fn apply(&self, _: &Ir) -> Outcome {
        Ok(())
    }
}

/// Ends a block, and may branch to any others.
#[op(name = "transform.test_branching_transform_op_terminator", traits(Terminator))]
struct Branch {
    #[successor]
    targets: Vec<Block>,
}
