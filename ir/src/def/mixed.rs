//! Lists of indices that are stored in two parts: an array of numbers with [`DYNAMIC`] for each entry
//! that is not a constant, and an operand for each of those.

use smallvec::SmallVec;

use super::{OpFoldResult, OpName};
use crate::{Attr, DYNAMIC, Ir, Op, Rewriter, Value};

impl OpFoldResult {
    /// The list that has the numbers of `constants`, and the next of `values` for each [`DYNAMIC`].
    ///
    /// ```
    /// use transform_ir::OpFoldResult;
    ///
    /// let list = OpFoldResult::join(&[4, 8], &[]);
    /// assert_eq!(list, [OpFoldResult::index(4), OpFoldResult::index(8)]);
    /// assert_eq!(OpFoldResult::split(&list), (vec![4, 8], vec![]));
    /// ```
    pub fn join(constants: &[i64], values: &[Value]) -> Vec<OpFoldResult> {
        let mut values = values.iter();
        let entry = |&constant: &i64| match (constant == DYNAMIC).then(|| values.next()).flatten() {
            Some(&value) => OpFoldResult::Value(value),
            None => OpFoldResult::index(constant),
        };
        constants.iter().map(entry).collect()
    }

    /// The inverse of [`join`](Self::join). A value stays one even when a constant defines it.
    pub fn split(list: &[OpFoldResult]) -> (Vec<i64>, Vec<Value>) {
        let constants = list.iter().map(|entry| entry.static_entry()).collect();
        (constants, list.iter().filter_map(|entry| entry.as_value()).collect())
    }

    /// The number, or [`DYNAMIC`] for a value.
    #[inline]
    pub fn static_entry(self) -> i64 {
        match self {
            OpFoldResult::Attr(attr) => attr.as_i64().unwrap_or(DYNAMIC),
            OpFoldResult::Value(_) => DYNAMIC,
        }
    }

    /// The value, unless this is an attribute.
    #[inline]
    pub fn as_value(self) -> Option<Value> {
        match self {
            OpFoldResult::Value(value) => Some(value),
            OpFoldResult::Attr(_) => None,
        }
    }
}

/// The attribute and the operands that store `list`.
pub(super) fn parts(list: &[OpFoldResult]) -> (Attr, SmallVec<[Value; 8]>) {
    let constants: SmallVec<[i64; 8]> = list.iter().map(|entry| entry.static_entry()).collect();
    (Attr::i64_array(&constants), list.iter().filter_map(|entry| entry.as_value()).collect())
}

/// The type of a `#[mixed]` field of a payload op.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the type of a `#[mixed]` field of a payload op",
    note = "write `Vec<OpFoldResult>`"
)]
pub trait MixedField {}

impl MixedField for Vec<OpFoldResult> {}

/// The `#[mixed]` field whose operands are declared at `index`.
#[inline]
pub fn mixed_field<T: MixedField>(
    name: OpName,
    ir: &Ir,
    op: Op,
    index: usize,
) -> Vec<OpFoldResult> {
    OpFoldResult::join(name.mixed_constants(ir, op, index), name.operand_group(ir, op, index))
}

impl OpName {
    /// The index of the attribute that goes with the `#[mixed]` operands at `index`.
    pub(super) fn constants_index(self, index: usize) -> usize {
        self.0.operands[index].constants.expect("the operands belong to a `#[mixed]` field")
    }

    pub(super) fn mixed_constants(self, ir: &Ir, op: Op, index: usize) -> &'static [i64] {
        let constants = self.attribute(ir, op, self.constants_index(index));
        constants.and_then(|constants| constants.as_i64_array()).unwrap_or_default()
    }

    /// Sets the `#[mixed]` field whose operands are declared at `index`.
    #[doc(hidden)]
    pub fn set_mixed(self, rw: &mut Rewriter, op: Op, index: usize, list: &[OpFoldResult]) {
        let (constants, values) = parts(list);
        self.set_attribute(rw, op, self.constants_index(index), Some(constants));
        self.set_operand_group(rw, op, index, &values);
    }
}
