//! What to tell the user about an op that has no definition.

use crate::{Ir, Op, OpName, Rewriter};

/// A dialect of which only some ops are defined. Its other ops pass through like those of unknown dialects.
#[doc(hidden)]
pub struct OpenDialect(pub &'static str);

inventory::collect!(OpenDialect);

/// Lets ops of a dialect pass through in generic form even though some of its ops are defined.
/// Without this, a dialect that has any `#[op]` is taken to be complete, and an unknown op in it is an error.
#[macro_export]
macro_rules! register_open_dialect {
    ($name:literal) => {
        $crate::__private::inventory::submit! { $crate::OpenDialect($name) }
    };
}

/// Whether every op of `dialect` has a definition.
pub(crate) fn is_closed_dialect(dialect: &str) -> bool {
    OpName::is_known_dialect(dialect)
        && !inventory::iter::<OpenDialect>().any(|open| open.0 == dialect)
}

impl Rewriter {
    /// Lets the undeclared ops in `top` pass the verifier from now on, even in a dialect that is taken
    /// to be complete. It is for IR that a tool with more ops has read or made.
    pub fn admit_undeclared_ops(&mut self, top: Op) {
        let names = top.walk(self).map(|op| op.name(self));
        let undeclared: Vec<OpName> = names.filter(|name| !name.is_registered()).collect();
        self.ir.admitted.extend(undeclared);
    }
}

impl Ir {
    /// Whether ops of this name have been [admitted](Rewriter::admit_undeclared_ops).
    pub fn admits(&self, name: OpName) -> bool {
        self.admitted.contains(&name)
    }
}

/// The defined op whose name is nearest to `name`, if any is near enough to be what was meant.
pub fn nearest_op_name(name: &str) -> Option<OpName> {
    let allowed = (name.len() / 6).clamp(1, 3);
    let candidates =
        OpName::registered().filter(|known| known.as_str().len().abs_diff(name.len()) <= allowed);
    let distances =
        candidates.map(|known| (strsim::damerau_levenshtein(name, known.as_str()), known));
    distances
        .filter(|&(distance, _)| distance <= allowed)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, known)| known)
}

/// What may be wrong with `name`, which belongs to a closed dialect.
pub(crate) fn advice(name: &str) -> String {
    match nearest_op_name(name) {
        Some(near) => format!("did you mean '{near}'?"),
        None => "if a crate of yours declares it, make sure that the binary names that crate: `use my_ops as _;`. \
                 If your mlir-opt has it, give --fallback-opt=PATH".into(),
    }
}

/// The error for the custom syntax of an op that is spelt `written` and means `full_name`.
pub(crate) fn explain_custom_syntax(written: &str, full_name: &str) -> String {
    match written.split_once('.') {
        Some((dialect, _)) if !is_closed_dialect(dialect) => format!(
            "custom op '{written}' is unknown: this tool reads dialect '{dialect}' only in generic form; \
             give --fallback-opt=PATH, or convert the file with `mlir-opt --mlir-print-op-generic`"
        ),
        Some(_) => format!("custom op '{written}' is unknown; {}", advice(written)),
        None => {
            let with_dialect = OpName::registered()
                .find(|known| known.as_str().split_once('.').is_some_and(|it| it.1 == written));
            let near = nearest_op_name(full_name).or(with_dialect);
            let hint = near.map(|near| format!("; did you mean '{near}'?")).unwrap_or_default();
            format!("custom op '{written}' is unknown (tried '{full_name}' as well){hint}")
        }
    }
}
