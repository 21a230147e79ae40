//! Sums of products of unknowns.

use std::collections::BTreeMap;

/// A product with more terms than this, or more factors in one, is not computed.
pub(super) const MAX_TERMS: usize = 64;

/// A sum of products of the atoms of one [`Symbolic`](super::Symbolic). A method gives `None` where
/// the outcome would be too large.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Polynomial(pub(super) BTreeMap<Vec<usize>, i64>);

impl Polynomial {
    /// A number.
    pub fn constant(value: i64) -> Self {
        Self::from_terms([(Vec::new(), value)])
    }

    pub(super) fn from_terms(terms: impl IntoIterator<Item = (Vec<usize>, i64)>) -> Self {
        Self(terms.into_iter().filter(|&(_, weight)| weight != 0).collect())
    }

    /// The number, if the sum has no atom.
    pub fn as_constant(&self) -> Option<i64> {
        self.0.keys().all(Vec::is_empty).then(|| self.0.values().sum())
    }

    pub(super) fn as_atom(&self) -> Option<usize> {
        match self.0.first_key_value().filter(|_| self.0.len() == 1)? {
            (factors, 1) if factors.len() == 1 => Some(factors[0]),
            _ => None,
        }
    }

    fn add_term(&mut self, factors: Vec<usize>, weight: i64) -> Option<()> {
        let total = self.0.remove(&factors).unwrap_or(0).checked_add(weight)?;
        self.0.extend((total != 0).then_some((factors, total)));
        Some(())
    }

    /// `self + other`.
    pub fn plus(&self, other: &Self) -> Option<Self> {
        let mut sum = self.clone();
        other.0.iter().try_for_each(|(factors, &weight)| sum.add_term(factors.clone(), weight))?;
        Some(sum)
    }

    /// `self - other`.
    pub fn minus(&self, other: &Self) -> Option<Self> {
        self.plus(&other.times(&Self::constant(-1))?)
    }

    /// `self * other`.
    pub fn times(&self, other: &Self) -> Option<Self> {
        (self.0.len() * other.0.len() <= MAX_TERMS).then_some(())?;
        let mut product = Self::default();
        for (first, first_weight) in &self.0 {
            for (second, &second_weight) in &other.0 {
                let mut factors = [&first[..], second].concat();
                factors.sort_unstable();
                (factors.len() <= MAX_TERMS).then_some(())?;
                product.add_term(factors, first_weight.checked_mul(second_weight)?)?;
            }
        }
        Some(product)
    }

    /// What the terms that have the atom `factor` multiply it by.
    pub fn coefficient_of(&self, factor: &Self) -> Self {
        Self::from_terms(self.0.iter().filter_map(|(factors, &weight)| {
            let position = factors.iter().position(|&it| Some(it) == factor.as_atom())?;
            Some(([&factors[..position], &factors[position + 1..]].concat(), weight))
        }))
    }

    pub(super) fn map_weights(&self, change: impl Fn(i64) -> i64) -> Self {
        Self::from_terms(self.0.iter().map(|(factors, &weight)| (factors.clone(), change(weight))))
    }
}
