//! `transform.annotate`.

use transform_runtime::prelude::*;

/// Sets an attribute on each target.
///
/// It fails silenceably if the param holds neither one item nor one for each target.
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
        for (&op, &value) in self.target.iter().zip(values.iter().cycle()) {
            rw.set_attr(op, self.name, value);
        }
        Ok(())
    }
}
