//! Random ranges for loops.

use super::Scope;
use crate::write::{Dialect, Header, Writer};

impl Writer {
    fn index_bound(&mut self, scope: &Scope, argument: &str, low: i64, high: i64) -> String {
        match self.random.below(10) {
            0..=2 => argument.into(),
            3 if !scope.counters.is_empty() => self.random.pick(&scope.counters),
            _ => {
                let value = self.random.between(low, high);
                self.constant(value, "index")
            }
        }
    }

    pub(super) fn index_range(&mut self, scope: &Scope, is_static: bool) -> [String; 3] {
        if is_static {
            let (lower, step) = (self.random.between(-3, 1), self.random.between(1, 2));
            let trips = self.random.pick(&[1, 2, 4, 4]);
            return [lower, lower + trips * step, step].map(|bound| self.constant(bound, "index"));
        }
        [
            self.index_bound(scope, "%a", -4, 3),
            self.index_bound(scope, "%b", -2, 9),
            self.index_bound(&Scope::default(), "%s", 1, 4),
        ]
    }

    /// A range that uses most of `i8` or `i32`, so that a wider step or a product of trip counts overflows.
    fn narrow_header(&mut self) -> Header {
        let (ty, unit) = self.random.pick(&[("i8", 1), ("i8", 1), ("i32", 1 << 24)]);
        let is_unsigned = self.random.percent(30);
        let (step, base) = (self.random.pick(&[7, 20, 33]), if is_unsigned { 128 } else { 0 });
        let lower = base + self.random.pick(&[-120, -100, -7, 50]);
        let upper = base + self.random.pick(&[-90, 12, 93]);
        let [lower, upper, step] = [lower, upper, step].map(|bound| {
            let constant = self.constant(i64::from(bound as i8) * unit, ty);
            if !self.random.percent(25) {
                return constant;
            }
            self.define_first(format!("arith.subi {constant}, %s_{ty} : {ty}"))
        });
        Header {
            dialect: Dialect::Scf,
            range: format!("{lower} to {upper} step {step}"),
            ty,
            is_unsigned,
        }
    }

    fn affine_bound(
        &mut self,
        scope: &Scope,
        argument: &str,
        keyword: &str,
        constant: i64,
    ) -> String {
        match self.random.below(10) {
            0..=1 => argument.into(),
            2 => format!("{keyword} affine_map<()[s0] -> (s0, {constant})>()[{argument}]"),
            3 if !scope.counters.is_empty() => {
                format!("affine_map<(d0) -> (d0)>({})", self.random.pick(&scope.counters))
            }
            _ => constant.to_string(),
        }
    }

    pub(super) fn header(&mut self, dialect: Dialect, scope: &Scope, is_static: bool) -> Header {
        let range = if dialect == Dialect::Affine {
            let (lower, upper) = (self.random.between(-4, 2), self.random.between(-1, 9));
            let (lower, upper) = (
                self.affine_bound(scope, "%a", "max", lower),
                self.affine_bound(scope, "%b", "min", upper),
            );
            format!("{lower} to {upper} step {}", self.random.pick(&[1, 1, 2, 3]))
        } else if !is_static && self.random.percent(15) {
            return self.narrow_header();
        } else {
            let [lower, upper, step] = self.index_range(scope, is_static);
            format!("{lower} to {upper} step {step}")
        };
        Header { dialect, range, ty: "index", is_unsigned: false }
    }
}
