//! Nests of `scf.for` or `affine.for` loops.

use super::Scope;
use crate::write::{Dialect, Header, Writer};

impl Writer {
    /// Writes a loop with `depth - 1` more inside it, and returns its results. `unseen` has the
    /// enclosing counters that are not yet among the scope's numbers.
    fn nest(
        &mut self,
        header: &Header,
        depth: i64,
        inits: &[String],
        mut scope: Scope,
        mut unseen: Vec<(String, &'static str)>,
    ) -> Vec<String> {
        let (counter, arguments, results) = self.open(header, inits, "i64");
        scope.counters.extend((header.ty == "index").then(|| counter.clone()));
        unseen.push((counter, header.ty));
        let is_perfect = depth > 1 && self.random.percent(scope.perfect_percent);
        if !is_perfect || self.random.percent(15) {
            scope.numbers.extend(arguments.iter().cloned());
        }
        let inner = self.header(header.dialect, &scope, false);
        if is_perfect {
            let yielded = self.nest(&inner, depth - 1, &arguments, scope, unseen);
            self.close(header, &yielded, "i64");
            return results;
        }
        let mut position = "%prime".to_owned();
        for (counter, ty) in unseen {
            let number = self.widen(&counter, ty);
            position = self.mix(&position, &number);
        }
        scope.numbers.push(position.clone());
        for _ in 0..self.random.between(0, 2) {
            self.statement(&mut scope);
        }
        if depth > 1 {
            let inits: Vec<_> =
                (0..self.random.below(3)).map(|_| self.random.pick(&scope.numbers)).collect();
            let results = self.nest(&inner, depth - 1, &inits, scope.clone(), Vec::new());
            scope.numbers.extend(results);
        }
        let last = scope.numbers[scope.numbers.len() - 1].clone();
        let digest = self.mix(&position, &last);
        if inits.is_empty() || self.random.percent(30) {
            self.update_memory(&Scope { numbers: vec![digest.clone()], ..scope.clone() }, 20);
        }
        let next = |argument: &String| {
            if self.random.percent(20) {
                self.random.pick(&scope.numbers)
            } else {
                self.mix(argument, &digest)
            }
        };
        let yielded: Vec<_> = arguments.iter().map(next).collect();
        self.close(header, &yielded, "i64");
        results
    }

    /// `count` nests in a row with the same outer range. Returns their results.
    pub fn nests(
        &mut self,
        dialect: Dialect,
        count: usize,
        is_static: bool,
        perfect_percent: usize,
    ) -> Vec<String> {
        let scope = Scope { counters: Vec::new(), numbers: vec!["%prime".into()], perfect_percent };
        let (header, mut results) = (self.header(dialect, &scope, is_static), Vec::new());
        for index in 0..count {
            if index > 0 && self.random.percent(15) {
                self.update_memory(&scope, 50);
            }
            let carried = if is_static { 0 } else { self.random.below(3) };
            let inits: Vec<_> =
                (0..carried).map(|init| self.constant(init as i64, "i64")).collect();
            let depth = self.random.between(
                1 + i64::from(is_static || perfect_percent > 50),
                if count > 1 { 2 } else { 3 },
            );
            results.extend(self.nest(&header, depth, &inits, scope.clone(), Vec::new()));
        }
        results
    }
}
