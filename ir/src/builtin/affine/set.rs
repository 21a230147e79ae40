//! Integer sets.

use super::{AffineExpr, AffineMap};
use crate::builtin::intern::{Interner, interned, leak};

/// The points where some affine expressions are zero and others are not negative.
#[derive(Clone, Copy)]
pub struct IntegerSet(&'static (AffineMap, &'static [bool]));
interned!(IntegerSet);

impl IntegerSet {
    /// Interns a set. A constraint is `== 0` where its flag is set, and `>= 0` elsewhere.
    pub fn new(
        num_dims: usize,
        num_symbols: usize,
        constraints: &[AffineExpr],
        equalities: &[bool],
    ) -> Self {
        static SETS: Interner<(AffineMap, &[bool])> = Interner::new();
        let map = AffineMap::new(num_dims, num_symbols, constraints);
        let key = (map, equalities);
        Self(SETS.intern(key, |known| *known == key, || (map, leak(equalities))))
    }

    /// The map whose results are the constraints.
    pub fn constraint_map(self) -> AffineMap {
        self.0.0
    }

    /// The number of dimensions.
    pub fn num_dims(self) -> usize {
        self.constraint_map().num_dims()
    }

    /// The number of symbols.
    pub fn num_symbols(self) -> usize {
        self.constraint_map().num_symbols()
    }

    /// The number of dimensions and symbols.
    pub fn num_inputs(self) -> usize {
        self.constraint_map().num_inputs()
    }

    /// The expressions that are compared with zero.
    pub fn constraints(self) -> &'static [AffineExpr] {
        self.constraint_map().results()
    }

    /// For each constraint, whether it is `== 0` rather than `>= 0`.
    pub fn equalities(self) -> &'static [bool] {
        self.0.1
    }
}
