//! `transform.annotate`.

use transform_runtime::prelude::*;

/// Sets an attribute on each target.
///
/// It fails silenceably if the param holds neither one item nor one for each target. So it does,
/// and changes nothing, if the attribute is one of a target's own and the value would make that op invalid.
#[transform_op(
    name = "annotate",
    payload = modifies,
    format = "$target $name attr-dict (`=` $param^)? `:` type($target) (`,` type($param)^)?"
)]
pub struct Annotate {
    /// The ops to annotate.
    #[reads]
    target: OpHandle,
    /// The name of the attribute.
    #[attr]
    name: Name,
    /// Its value, for all targets or for each. Without it, the attribute is a unit.
    #[reads]
    param: Option<Param>,
}

impl Verify for Annotate {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        ensure!(!self.name.is_empty(), self, ir, "expects the attribute to have a name");
        Ok(())
    }
}

impl Apply for Annotate {
    fn apply(&self, rw: &mut Rewriter) -> Outcome {
        let unit = [Attr::unit()];
        let values = self.param.as_deref().unwrap_or(&unit);
        let (given, wanted) = (values.len(), self.target.len());
        require!(
            given == 1 || given == wanted,
            "parameter and target have different payload lengths ({given} vs {wanted})"
        );
        let annotate = |rw: &mut Rewriter| {
            for (&op, &value) in self.target.iter().zip(values.iter().cycle()) {
                rw.set_attr(op, self.name, value);
            }
        };
        let is_own = |op: &Op| op.name(rw).is_inherent(self.name.as_str());
        let at_risk: Vec<Op> = self.target.iter().copied().filter(is_own).collect();
        if at_risk.is_empty() {
            annotate(rw);
            return Ok(());
        }
        // Later steps rely on each op's own rules.
        rw.try_or_rollback(|rw| {
            annotate(rw);
            at_risk.iter().try_for_each(|&op| self.check_still_valid(rw, op))
        })
    }
}

impl Annotate {
    fn check_still_valid(&self, ir: &Ir, op: Op) -> Outcome {
        let name = op.name(ir);
        name.verify(ir, op).and_then(|()| name.verify_regions(ir, op)).map_err(|error| {
            silenceable!("setting '{}' would make the target invalid", self.name)
                .with_note(error.location(), error.message())
        })
    }
}
