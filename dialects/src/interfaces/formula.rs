//! Integer arithmetic that is described, and not yet computed by any op.

use transform_ir::prelude::*;

/// An integer of the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Quantity {
    /// A number.
    Constant(i64),
    /// An integer or index value, read as signed.
    Value(Value),
    /// The size of a ranked tensor or memref along one dimension.
    Size(Value, usize),
}

impl Quantity {
    /// The number, if a constant op or a static shape states it.
    pub fn constant_int(self, ir: &Ir) -> Option<i64> {
        match self {
            Self::Constant(constant) => Some(constant),
            Self::Value(value) => value.constant_int(ir),
            Self::Size(shaped, dim) => {
                shaped.ty(ir).shape()?.get(dim).copied().filter(|&size| size != DYNAMIC)
            }
        }
    }
}

impl From<i64> for Quantity {
    fn from(constant: i64) -> Self {
        Self::Constant(constant)
    }
}

impl From<Value> for Quantity {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

/// An attribute has to be an integer of at most 64 bits, as those of a valid op's index lists are.
impl From<OpFoldResult> for Quantity {
    fn from(index: OpFoldResult) -> Self {
        match index {
            OpFoldResult::Value(value) => Self::Value(value),
            OpFoldResult::Attr(attr) => Self::Constant(attr.as_i64().unwrap_or(DYNAMIC)),
        }
    }
}

/// One or more integers, as affine expressions of some quantities.
///
/// ```
/// use transform_dialects::interfaces::Formula;
///
/// let halves = Formula::compute([10, 4], |[a, b]| (a + b).floor_div(2));
/// assert_eq!(halves.map.evaluate(&[], &[10, 4]), Some(vec![7]));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Formula {
    /// The expressions.
    pub map: AffineMap,
    /// The map's dimensions, then its symbols.
    pub inputs: Vec<Quantity>,
}

impl Formula {
    /// The results of `map` on `inputs`.
    pub fn new(map: AffineMap, inputs: impl IntoIterator<Item: Into<Quantity>>) -> Self {
        Self { map, inputs: inputs.into_iter().map(Into::into).collect() }
    }

    /// Just this quantity.
    pub fn of(quantity: impl Into<Quantity>) -> Self {
        Self::list([quantity])
    }

    /// Just these quantities.
    pub fn list(quantities: impl IntoIterator<Item: Into<Quantity>>) -> Self {
        let inputs: Vec<Quantity> = quantities.into_iter().map(Into::into).collect();
        Self { map: AffineMap::identity(inputs.len()), inputs }
    }

    /// What `result` makes of one expression for each of the `inputs`.
    pub fn compute<const N: usize>(
        inputs: [impl Into<Quantity>; N],
        result: impl FnOnce([AffineExpr; N]) -> AffineExpr,
    ) -> Self {
        Self::new(AffineMap::new(0, N, &[result(std::array::from_fn(AffineExpr::symbol))]), inputs)
    }

    /// All the `inputs` joined by one operator, which is `Add` or `Mul`.
    pub fn fold(operator: AffineOperator, inputs: impl IntoIterator<Item = Quantity>) -> Self {
        let inputs: Vec<Quantity> = inputs.into_iter().collect();
        let terms = (0..inputs.len()).map(AffineExpr::symbol);
        let neutral = AffineExpr::constant((operator == AffineOperator::Mul).into());
        let joined = terms.fold(neutral, |lhs, rhs| AffineExpr::binary(operator, lhs, rhs));
        Self { map: AffineMap::new(0, inputs.len(), &[joined]), inputs }
    }

    /// The input that `expr` stands for, if it is a plain dimension or symbol.
    pub fn input(&self, expr: AffineExpr) -> Option<Quantity> {
        let symbol = || Some(self.map.num_dims() + expr.as_symbol()?);
        Some(self.inputs[expr.as_dim().or_else(symbol)?])
    }

    /// The input that is the formula's only result, if it is that plain.
    pub fn as_quantity(&self) -> Option<Quantity> {
        match *self.map.results() {
            [only] => self.input(only),
            _ => None,
        }
    }
}
