//! What a loop body does besides looping.

use super::{BUFFER, REACH, Scope};
use crate::write::{Writer, emit};

impl Writer {
    /// Subscripts that follow the outermost and the innermost counter, give or take one.
    fn cell(&mut self, scope: &Scope, jitter: usize) -> String {
        let subscripts = [scope.counters.first(), scope.counters.last()].map(|counter| {
            let offset = 2 * REACH
                + if self.random.percent(jitter) { self.random.between(-1, 1) } else { 0 };
            match counter.filter(|_| !self.random.percent(jitter / 3)) {
                Some(counter) => self
                    .define(format!("affine.apply affine_map<(d0) -> (d0 + {offset})>({counter})")),
                None => self.constant(offset, "index"),
            }
        });
        format!(
            "{}[{}] : {BUFFER}",
            self.random.pick(&["%first", "%second"]),
            subscripts.join(", ")
        )
    }

    pub(super) fn update_memory(&mut self, scope: &Scope, jitter: usize) {
        let (source, destination) = (self.cell(scope, jitter), self.cell(scope, jitter));
        let (old, number) =
            (self.define(format!("memref.load {source}")), self.random.pick(&scope.numbers));
        let new = self.mix(&old, &number);
        emit!(self, "memref.store {new}, {destination}");
    }

    /// One or two branches in a row, on a condition that depends on the data or on its negation.
    fn branches(&mut self, scope: &mut Scope) {
        let (number, always) = (self.random.pick(&scope.numbers), self.constant(1, "i1"));
        let condition = self.define(format!("arith.trunci {number} : i64 to i1"));
        let conditions = [self.define(format!("arith.xori {condition}, {always} : i1")), condition];
        for _ in 0..self.random.between(1, 2) {
            let (result, condition) = (self.name(), self.random.pick(&conditions));
            emit!(self, "{result} = scf.if {condition} -> i64 {{");
            for end in ["} else {", "}"] {
                let mut inner = scope.clone();
                if self.random.percent(45) {
                    self.statement(&mut inner);
                }
                emit!(self, "scf.yield {} : i64\n{end}", inner.numbers[inner.numbers.len() - 1]);
            }
            scope.numbers.push(result);
        }
    }

    /// A loop that runs `%s` times, and passes two values around in some arrangement.
    fn while_loop(&mut self, first: &str, second: &str) -> String {
        let ([result, count, x, y], one) =
            ([(); 4].map(|()| self.name()), self.constant(1, "index"));
        let choices = [&x[..], &x, &y, &y, first];
        emit!(
            self,
            "{result}:3 = scf.while ({count} = %zero, {x} = {first}, {y} = {second}) : (index, i64, i64) -> (index, i64, i64) {{"
        );
        let goes_on = self.define(format!("arith.cmpi slt, {count}, %s : index"));
        let [a, b] = [(); 2].map(|()| self.random.pick(&choices));
        emit!(
            self,
            "scf.condition({goes_on}) {count}, {a}, {b} : index, i64, i64\n}} do {{\n^bb0({count}: index, {x}: i64, {y}: i64):"
        );
        let (next, mixed) =
            (self.define(format!("arith.addi {count}, {one} : index")), self.mix(&x, &y));
        let [a, b] = [(); 2].map(|()| {
            if self.random.percent(40) { &mixed[..] } else { self.random.pick(&choices) }
        });
        emit!(self, "scf.yield {next}, {a}, {b} : index, i64, i64\n}}");
        format!("{result}#{}", self.random.between(1, 2))
    }

    /// Adds one number to the scope, or updates memory.
    pub(super) fn statement(&mut self, scope: &mut Scope) {
        let (first, second) = (self.random.pick(&scope.numbers), self.random.pick(&scope.numbers));
        let number = match (self.random.below(14), scope.counters.last()) {
            (10 | 11, _) => return self.branches(scope),
            (12, _) => self.while_loop(&first, &second),
            (13, Some(counter)) => {
                let (buffer, rows) =
                    (self.random.pick(&["%first", "%second"]), self.random.between(1, 2));
                let row = self.define(format!(
                    "affine.apply affine_map<(d0) -> (d0 + {})>({counter})",
                    2 * REACH
                ));
                let ty = format!("memref<{rows}x2xi64, strided<[40, 1], offset: ?>>");
                let view = self.define(format!(
                    "memref.subview {buffer}[{row}, 20] [{rows}, 2] [1, 1] : {BUFFER} to {ty}"
                ));
                return emit!(self, "linalg.fill ins({first} : i64) outs({view} : {ty})");
            }
            (0..=3, _) => return self.update_memory(scope, 30),
            (4..=5, Some(counter)) => {
                let size = self.random.pick(&["s1", "2", "3", "4"]);
                let size = self.define(format!(
                    "affine.min affine_map<(d0)[s0, s1] -> ({size}, s0 - d0)>({counter})[%b, %s]"
                ));
                self.widen(&size, "index")
            }
            (6, _) => {
                let (result, outcome) = (self.name(), self.random.percent(50));
                emit!(self, "{result} = scf.if %{outcome} -> i64 {{");
                let mixed = self.mix(&first, &second);
                emit!(
                    self,
                    "scf.yield {mixed} : i64\n}} else {{\nscf.yield {second} : i64\n}} {{outcome = {outcome}}}"
                );
                result
            }
            _ => self.mix(&first, &second),
        };
        scope.numbers.push(number);
    }
}
