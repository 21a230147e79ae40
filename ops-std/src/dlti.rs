//! Transforms of the `dlti` dialect.

use transform_dialects::dlti;
use transform_runtime::prelude::*;

/// Looks up a path of keys in the target description nearest to each op.
///
/// That is the first `dlti` table among the attributes of the op, or else of the nearest op around it
/// that has one. Each key but the last has to give a further table.
///
/// Fails silenceably if there is no table, or if a key is not in it. Tables further out are not tried.
/// A query of an `#llvm.target` needs the fallback.
///
/// ```mlir
/// %line = transform.dlti.query ["CPU", "cache_line"] at %func : (!transform.any_op) -> !transform.any_param
/// ```
#[transform_op(
    name = "dlti.query",
    payload = reads,
    format = "$keys `at` $target attr-dict `:` functional-type(operands, results)"
)]
pub struct Query {
    /// The ops.
    #[reads]
    target: OpHandle,
    /// Strings and types, from the outermost table inwards.
    #[attr]
    keys: Vec<Attr>,
    /// What the last key stands for, for each op.
    #[produces]
    associated_attr: Param,
}

impl ApplyToEach for Query {
    fn apply_to_one(&self, target: Op, ir: &Ir) -> Outcome<Attr> {
        if !self.keys.iter().all(|&key| dlti::is_key(key)) {
            return Err(definite!(
                "'transform.dlti.query' keys of wrong type: only StringAttr and TypeAttr are allowed"
            ));
        }
        let failed = |at: Op, reason: String| {
            silenceable!("target op of failed DLTI query")
                .at(target.location(ir))
                .with_note(at.location(ir), reason)
                .and(silenceable!("'transform.dlti.query' op failed to apply"))
        };
        if self.keys.is_empty() {
            return Err(failed(target, "no keys provided to attempt query with".into()));
        }
        let Some((holder, mut found)) = nearest_table(ir, target) else {
            let reason = "no DLTI-queryable attrs on target op or any of its ancestors";
            return Err(failed(target, reason.into()));
        };
        for (depth, &key) in self.keys.iter().enumerate() {
            if is_llvm_table(found) {
                return Err(Failure::unsupported(format_args!(
                    "only mlir-opt can look into {found}; give --fallback-opt=PATH"
                )));
            }
            let entries = dlti::entries_of(found).ok_or_else(|| {
                let path = Attr::array(&self.keys[..depth]);
                failed(
                    holder,
                    format!("got non-DLTI-queryable attribute upon looking up keys {path} at op"),
                )
            })?;
            found = dlti::lookup(&entries, key).ok_or_else(|| {
                failed(holder, format!("key {key} has no DLTI-mapping per attr: {found}"))
            })?;
        }
        Ok(found)
    }
}

/// The first table on `op` or around it, and the op that has it.
fn nearest_table(ir: &Ir, op: Op) -> Option<(Op, Attr)> {
    std::iter::once(op).chain(op.ancestors(ir)).find_map(|holder| {
        let is_table = |attr: Attr| dlti::entries_of(attr).is_some() || is_llvm_table(attr);
        let tables = holder.attrs(ir).filter(|&(_, attr)| is_table(attr));
        tables.min_by_key(|&(name, _)| name).map(|(_, table)| (holder, table))
    })
}

/// `#llvm.target` and `#llvm.target_features` answer queries too, but are only text here.
fn is_llvm_table(attr: Attr) -> bool {
    let AttrKind::Opaque { dialect, text, .. } = *attr.kind() else { return false };
    dialect == "llvm" && matches!(text.split('<').next(), Some("target" | "target_features"))
}
