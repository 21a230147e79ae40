//! Reading constants off values, and turning attributes back into values.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::{
    Attr, InsertPoint, Ir, Op, OpFoldResult, OpName, Region, Rewriter, Trait, Type, Value,
};

impl Op {
    /// The `value` attribute of a [`Trait::ConstantLike`] op.
    #[inline]
    pub fn constant(self, ir: &Ir) -> Option<Attr> {
        if self.has_trait(ir, Trait::ConstantLike) { self.attr(ir, "value") } else { None }
    }
}

impl Value {
    /// What it holds, if a [`Trait::ConstantLike`] op defines it.
    #[inline]
    pub fn constant(self, ir: &Ir) -> Option<Attr> {
        self.defining_op(ir)?.constant(ir)
    }

    /// What it holds, sign-extended, if it is a constant integer or index.
    #[inline]
    pub fn constant_int(self, ir: &Ir) -> Option<i64> {
        self.constant(ir)?.as_i64()
    }
}

impl OpFoldResult {
    /// A constant of type `index`.
    pub fn index(value: i64) -> Self {
        OpFoldResult::Attr(Attr::index(value))
    }

    /// The attribute that `value` holds if it is a constant, otherwise `value`.
    pub fn from_value(ir: &Ir, value: Value) -> Self {
        value.constant(ir).map_or(OpFoldResult::Value(value), OpFoldResult::Attr)
    }

    /// The integer, whether it is held by an attribute or by a constant op.
    pub fn constant_int(self, ir: &Ir) -> Option<i64> {
        match self {
            OpFoldResult::Value(value) => value.constant_int(ir),
            OpFoldResult::Attr(attr) => attr.as_i64(),
        }
    }
}

type Materialize = fn(&mut Rewriter, Attr, Type) -> Option<Value>;

/// How a dialect makes a constant op. See [`register_constant_materializer!`](crate::register_constant_materializer).
pub struct ConstantMaterializer {
    dialect: &'static str,
    materialize: Materialize,
}

inventory::collect!(ConstantMaterializer);

impl ConstantMaterializer {
    /// Says that `materialize` makes the constants that ops of `dialect` fold to.
    pub const fn new(dialect: &'static str, materialize: Materialize) -> Self {
        Self { dialect, materialize }
    }
}

/// Registers a dialect's `fn(&mut Rewriter, Attr, Type) -> Option<Value>`, which creates a constant
/// op at the insertion point. A dialect that registers none shares the one of `arith`.
#[macro_export]
macro_rules! register_constant_materializer {
    ($dialect:expr, $materialize:expr $(,)?) => {
        $crate::__private::inventory::submit! { $crate::ConstantMaterializer::new($dialect, $materialize) }
    };
}

impl Rewriter {
    /// Creates the op with which `dialect` would hold `value` as a `ty`, if it has one.
    pub fn materialize_constant(&mut self, dialect: &str, value: Attr, ty: Type) -> Option<Value> {
        static BY_DIALECT: LazyLock<FxHashMap<&str, Materialize>> = LazyLock::new(|| {
            inventory::iter::<ConstantMaterializer>()
                .map(|entry| (entry.dialect, entry.materialize))
                .collect()
        });
        BY_DIALECT.get(dialect).or_else(|| BY_DIALECT.get("arith"))?(self, value, ty)
    }
}

/// Gathers constants at the start of the nearest isolated region, one op for each value.
#[derive(Default)]
pub(super) struct ConstantPool {
    known: FxHashMap<(Region, OpName, Attr, Type), Op>,
}

impl ConstantPool {
    pub fn clear(&mut self) {
        self.known.clear();
    }

    /// Hoists `op` if it is a new constant. Returns whether an earlier one replaced it instead.
    pub fn absorb(&mut self, rw: &mut Rewriter, op: Op) -> bool {
        let Some((key, entry)) = Self::key(rw, op).and_then(|key| Some((key, key.0.entry(rw)?)))
        else {
            return false;
        };
        if let Some(&earlier) = self.known.get(&key) {
            rw.replace_op_with(op, earlier);
            return true;
        }
        let is_pooled =
            |other| Self::key(rw, other).is_some_and(|key| self.known.get(&key) == Some(&other));
        if op.block(rw) != Some(entry) || !op.prev(rw).is_none_or(is_pooled) {
            rw.move_op(op, InsertPoint::Start(entry));
        }
        self.known.insert(key, op);
        false
    }

    fn key(ir: &Ir, op: Op) -> Option<(Region, OpName, Attr, Type)> {
        let value = op.constant(ir)?;
        let mut region = op.parent_region(ir)?;
        while let Some(outer) = region
            .parent_op(ir)
            .filter(|parent| !parent.may_be_isolated(ir))
            .and_then(|parent| parent.parent_region(ir))
        {
            region = outer;
        }
        Some((region, op.name(ir), value, op.results(ir).get(0)?.ty(ir)))
    }
}
