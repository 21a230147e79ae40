//! Checking that a script keeps the results of its payload.

use transform_ir::evaluation::EvaluationOptions;

use super::{Run, apply_watched};
use crate::meaning::MeaningCheck;

impl Run {
    /// Panics unless every function of the payload gives the same results as before the script, on
    /// generated inputs. The message names the first step after which one differs. A function that
    /// cannot be run is a failure too, since nothing is known of it.
    ///
    /// ```standalone_crate
    /// use transform_ops_std as _;
    /// use transform_runtime::testing;
    ///
    /// let payload = "func.func @f(%x: i8) -> i8 { %y = arith.subi %x, %x : i8  return %y : i8 }";
    /// let script = "transform.apply_patterns to %root { transform.apply_patterns.canonicalization }
    ///                 : !transform.any_op";
    /// testing::apply(script, payload).assert_same_meaning();
    /// ```
    #[track_caller]
    pub fn assert_same_meaning(&self) {
        self.assert_same_meaning_with(&EvaluationOptions::default());
    }

    /// Like [`assert_same_meaning`](Self::assert_same_meaning), with other settings.
    #[track_caller]
    pub fn assert_same_meaning_with(&self, options: &EvaluationOptions) {
        // This panics if the script failed.
        self.ir();
        // Only tests that ask pay for the check, so the script runs once more.
        let mut check = None;
        let again = apply_watched(&self.texts[0], &self.texts[1], &mut |rw, module, cx| {
            check.insert(MeaningCheck::new(rw, module, options)?).watch(cx);
            Ok(())
        });
        let (ir, _) = again.ir();
        let comparison = match check.expect("the script ran").finish(ir) {
            Ok(findings) => findings.comparison,
            Err(error) => panic!("the meaning cannot be checked:\n{}", again.render(&[error])),
        };
        assert!(
            comparison.is_same(),
            "the meaning is not known to be the same:\n{}",
            comparison.render(&again.sources)
        );
    }
}
