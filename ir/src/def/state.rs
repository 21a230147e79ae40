//! Typed access to an op that is still an [`OpState`], as in a hand-written parser.

use std::marker::PhantomData;

use super::segments::Side;
use super::{AttrField, IntoAttr};
use crate::{OpState, Value};

/// The name and the Rust type of an attribute. `#[op]` makes one for each `#[attr]` field:
/// `Load::ORDER_ATTR` for the field `order`.
///
/// ```
/// use transform_ir::prelude::*;
///
/// let mut state = OpState::new(Module::op_name(), Location::UNKNOWN);
/// state.set(Module::SYM_VISIBILITY_ATTR, "private");
/// assert_eq!(state.get(Module::SYM_VISIBILITY_ATTR), Some(Some(Name::new("private"))));
/// ```
pub struct AttrKey<T> {
    name: &'static str,
    field: PhantomData<fn() -> T>,
}

impl<T> AttrKey<T> {
    /// The key of the attribute called `name`.
    pub const fn new(name: &'static str) -> Self {
        AttrKey { name, field: PhantomData }
    }

    /// The attribute's name in MLIR.
    pub const fn name(self) -> &'static str {
        self.name
    }
}

impl<T> Clone for AttrKey<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for AttrKey<T> {}

impl OpState {
    /// The name of the attribute in which an op records how long each of its operand fields is.
    pub const OPERAND_SEGMENTS: &'static str = "operandSegmentSizes";

    /// The value of an attribute field. `None` if it is of the wrong kind, or required and missing.
    pub fn get<T: AttrField>(&self, key: AttrKey<T>) -> Option<T> {
        T::read(self.get_attr(key.name))
    }

    /// Whether the attribute is there, of whatever kind.
    pub fn has<T>(&self, key: AttrKey<T>) -> bool {
        self.get_attr(key.name).is_some()
    }

    /// Sets an attribute field, or takes it out.
    pub fn set<T>(&mut self, key: AttrKey<T>, value: impl IntoAttr<T>) {
        match value.into_attr() {
            Some(attr) => self.set_attr(key.name, attr),
            None => drop(self.remove_attr(key.name)),
        }
    }

    /// Sets all operands, from a list for each operand field, and their lengths if the op records them.
    pub fn set_operand_fields(&mut self, fields: &[&[Value]]) {
        self.operands.clear();
        fields.iter().for_each(|values| self.operands.extend_from_slice(values));
        Side::Operands.record(self.name.def(), self, fields.iter().map(|values| values.len()));
    }
}
