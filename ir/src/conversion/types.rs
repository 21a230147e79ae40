//! How types change in a conversion, and how values cross between old and new types.

use crate::{Ir, Op, Rewriter, Type, Value};

type Conversion = Box<dyn Fn(Type) -> Option<Type>>;
type Materialization = Box<dyn Fn(&mut Rewriter, Value, Type) -> Option<Value>>;

/// The side of a conversion for which a value is needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    /// An op that was not converted needs the old type.
    Source,
    /// A converted op needs the new type.
    Target,
}

/// Maps each type to one type. Of the functions of each kind, the one added last is asked first.
#[derive(Default)]
pub struct TypeConverter {
    conversions: Vec<Conversion>,
    materializations: Vec<(Side, Materialization)>,
}

impl TypeConverter {
    /// A converter that can convert nothing. Start with `add_conversion(Some)` to keep most types.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a rule, which returns `None` for the types that it leaves to earlier rules.
    pub fn add_conversion(
        &mut self,
        convert: impl Fn(Type) -> Option<Type> + 'static,
    ) -> &mut Self {
        self.conversions.push(Box::new(convert));
        self
    }

    /// Adds a way to turn a converted value back into its old type, for a user that stays unconverted.
    pub fn add_source_materialization(
        &mut self,
        build: impl Fn(&mut Rewriter, Value, Type) -> Option<Value> + 'static,
    ) -> &mut Self {
        self.materializations.push((Side::Source, Box::new(build)));
        self
    }

    /// Adds a way to turn an unconverted value into its new type, for a user that was converted.
    pub fn add_target_materialization(
        &mut self,
        build: impl Fn(&mut Rewriter, Value, Type) -> Option<Value> + 'static,
    ) -> &mut Self {
        self.materializations.push((Side::Target, Box::new(build)));
        self
    }

    /// What `ty` becomes.
    pub fn convert(&self, ty: Type) -> Option<Type> {
        self.conversions.iter().rev().find_map(|convert| convert(ty))
    }

    /// What each of `types` becomes, if all can be converted.
    pub fn convert_all(&self, types: &[Type]) -> Option<Vec<Type>> {
        types.iter().map(|&ty| self.convert(ty)).collect()
    }

    /// Whether all of `types` stay as they are.
    pub fn keeps(&self, types: &[Type]) -> bool {
        types.iter().all(|&ty| self.convert(ty) == Some(ty))
    }

    /// Whether the types of the operands and results of `op` stay as they are.
    pub fn keeps_types_of(&self, ir: &Ir, op: Op) -> bool {
        self.keeps(&op.operand_types(ir)) && self.keeps(&op.result_types(ir))
    }

    pub(super) fn materialize(
        &self,
        rw: &mut Rewriter,
        side: Side,
        value: Value,
        ty: Type,
    ) -> Option<Value> {
        self.materializations
            .iter()
            .rev()
            .filter(|entry| entry.0 == side)
            .find_map(|(_, build)| build(rw, value, ty))
    }
}
