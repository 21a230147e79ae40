//! Loops whose iterations may run at once.

use super::{BUFFER, REACH, Scope};
use crate::write::{Writer, emit};

impl Writer {
    /// Two `scf.forall` loops and an `scf.parallel` over one box. Each alone is free of races.
    pub fn parallel_loops(&mut self) -> Vec<String> {
        let ranges: Vec<_> = (0..self.random.between(1, 2))
            .map(|_| {
                let is_static = self.random.percent(40);
                self.index_range(&Scope::default(), is_static)
            })
            .collect();
        let [lower, upper, step] = [0, 1, 2]
            .map(|part| Vec::from_iter(ranges.iter().map(|range| &range[part][..])).join(", "));
        let counters =
            ["%i", "%j"][..ranges.len()].iter().map(|&counter| counter.to_owned()).collect();
        let mut scope = Scope { counters, ..Scope::default() };
        let header =
            format!("({}) = ({lower}) to ({upper}) step ({step})", scope.counters.join(", "));
        for _ in 0..2 {
            emit!(self, "scf.forall {header} {{");
            scope.numbers = vec![self.widen("%i", "index")];
            let shift = 2 * REACH + self.random.pick(&[0, 0, 0, 1, -1]);
            let subscripts =
                [&scope.counters[0], &scope.counters[ranges.len() - 1]].map(|counter| {
                    self.define(format!(
                        "affine.apply affine_map<(d0) -> (d0 + {shift})>({counter})"
                    ))
                });
            let element = format!(
                "{}[{}] : {BUFFER}",
                self.random.pick(&["%first", "%second"]),
                subscripts.join(", ")
            );
            let old = self.define(format!("memref.load {element}"));
            let new = self.mix(&old, &scope.numbers[0]);
            emit!(self, "memref.store {new}, {element}\n}}");
        }
        emit!(self, "%sum = scf.parallel {header} init (%prime) -> i64 {{");
        let [first, last] =
            [0, ranges.len() - 1].map(|dim| self.widen(&scope.counters[dim], "index"));
        let term = self.mix(&first, &last);
        emit!(
            self,
            "scf.reduce({term} : i64) {{\n^bb0(%x: i64, %y: i64):\n%z = arith.addi %x, %y : i64\nscf.reduce.return %z : i64\n}}\n}}"
        );
        vec!["%sum".into()]
    }
}
