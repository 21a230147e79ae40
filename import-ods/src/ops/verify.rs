//! The rules that no argument or field can state, as an `impl Verify`.

use crate::cpp::Condition;
use crate::layout::{WIDTH, block, call, string};

/// One statement of a verifier. It may use `op`, `self` and `ir`.
pub(crate) struct Check {
    condition: Condition,
    message: String,
}

impl Check {
    pub fn that(condition: Condition, message: String) -> Self {
        Check { condition, message }
    }

    fn statement(&self) -> String {
        let message = string(&self.message.replace('{', "{{").replace('}', "}}"));
        let arguments = [self.condition.lines(WIDTH - 16), "op".into(), "ir".into(), message];
        call("ensure!(", &arguments, ");", WIDTH - 8)
    }
}

pub(crate) fn verify_impl(name: &str, checks: &[Check]) -> Option<String> {
    let statements: Vec<String> = checks.iter().map(Check::statement).collect();
    // A field's accessor may hide a method of what the view dereferences to.
    let body = format!("let op = **self;\n{}\nOk(())", statements.join("\n"));
    let method = block("fn verify(&self, ir: &Ir) -> VerifyResult", &body);
    (!checks.is_empty()).then(|| block(&format!("impl Verify for {name}"), &method))
}
