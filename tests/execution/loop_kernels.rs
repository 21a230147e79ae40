//! Random loop nests whose outcome depends on which iterations run, and in which order.
//!
//! A kernel takes two bounds `%a` and `%b`, a step `%s` and two buffers, and returns a digest.

use crate::Kernel;
use crate::random::Random;

/// Index counters stay within this distance of zero, and subscripts are offset by twice as much.
const REACH: i64 = 10;
const BUFFER: &str = "memref<40x40xi64>";
const TENSOR: &str = "tensor<8xi64>";

/// Among them are an empty range, a reversed one, a negative one and one shorter than a step.
const ARGUMENTS: [[i64; 3]; 6] =
    [[0, 8, 1], [-3, 7, 3], [4, 4, 2], [7, -2, 2], [2, 3, 4], [-5, -1, 2]];

#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    Scf,
    Affine,
}

/// What the code at some point can use.
#[derive(Clone, Default)]
struct Scope {
    /// Counters of type `index` within [`REACH`].
    counters: Vec<String>,
    /// Values of type `i64`.
    numbers: Vec<String>,
}

/// The part of a loop's header after its counter, and the counter's type.
#[derive(Clone)]
struct Header {
    dialect: Dialect,
    range: String,
    ty: &'static str,
    is_unsigned: bool,
}

struct Writer<'a> {
    random: &'a mut Random,
    /// Constants, which go first so that nests can be perfect.
    constants: String,
    body: String,
    next_name: usize,
    /// How often a loop holds nothing but the next.
    perfect_percent: usize,
}

macro_rules! emit {
    ($writer:expr, $($text:tt)*) => {{
        let line = format!($($text)*);
        $writer.body += &line;
        $writer.body.push('\n');
    }};
}

impl Writer<'_> {
    fn name(&mut self) -> String {
        self.next_name += 1;
        format!("%v{}", self.next_name)
    }

    fn define(&mut self, op: String) -> String {
        let name = self.name();
        emit!(self, "{name} = {op}");
        name
    }

    fn constant(&mut self, value: i64, ty: &str) -> String {
        let name = self.name();
        self.constants += &format!("{name} = arith.constant {value} : {ty}\n");
        name
    }

    /// A combination that tells its operands apart.
    fn mix(&mut self, first: &str, second: &str) -> String {
        let scaled = self.define(format!("arith.muli {first}, %prime : i64"));
        self.define(format!("arith.addi {scaled}, {second} : i64"))
    }

    fn widen(&mut self, value: &str, ty: &str) -> String {
        let cast = if ty == "index" { "index_cast" } else { "extsi" };
        self.define(format!("arith.{cast} {value} : {ty} to i64"))
    }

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

    fn index_range(&mut self, scope: &Scope, is_static: bool) -> [String; 3] {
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

    /// A range that uses most of `i8`, so that a wider step or a product of trip counts overflows.
    fn narrow_header(&mut self) -> Header {
        let is_unsigned = self.random.percent(30);
        let (step, base) = (self.random.pick(&[7, 20, 33]), if is_unsigned { 128 } else { 0 });
        let lower = base + self.random.pick(&[-120, -100, -7, 50]);
        let upper = base + self.random.pick(&[-90, 12, 93]);
        let [lower, mut upper, step] =
            [lower, upper, step].map(|bound| self.constant((bound as i8).into(), "i8"));
        if self.random.percent(40) {
            let name = self.name();
            self.constants += &format!("{name} = arith.subi {upper}, %narrow_s : i8\n");
            upper = name;
        }
        Header {
            dialect: Dialect::Scf,
            range: format!("{lower} to {upper} step {step}"),
            ty: "i8",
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

    fn header(&mut self, dialect: Dialect, scope: &Scope, is_static: bool) -> Header {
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

    /// Subscripts that follow the outermost and the innermost counter, give or take one.
    fn element(&mut self, scope: &Scope, jitter: usize) -> String {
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

    fn update_memory(&mut self, scope: &Scope, jitter: usize) {
        let (source, destination) = (self.element(scope, jitter), self.element(scope, jitter));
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
    fn statement(&mut self, scope: &mut Scope) {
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

    /// Opens a loop, and returns its counter, its arguments and its results.
    fn open(
        &mut self,
        header: &Header,
        inits: &[String],
        ty: &str,
    ) -> (String, Vec<String>, Vec<String>) {
        let (counter, mut carried) = (self.name(), String::new());
        let [arguments, results] =
            [(); 2].map(|()| inits.iter().map(|_| self.name()).collect::<Vec<_>>());
        if !inits.is_empty() {
            let pairs: Vec<_> = arguments
                .iter()
                .zip(inits)
                .map(|(argument, init)| format!("{argument} = {init}"))
                .collect();
            carried = format!(
                "iter_args({}) -> ({})",
                pairs.join(", "),
                vec![ty; inits.len()].join(", ")
            );
            self.body += &format!("{} = ", results.join(", "));
        }
        let (range, sign) = (&header.range, if header.is_unsigned { "unsigned" } else { "" });
        match header.dialect {
            Dialect::Scf => {
                emit!(self, "scf.for {sign} {counter} = {range} {carried} : {} {{", header.ty)
            }
            Dialect::Affine => emit!(self, "affine.for {counter} = {range} {carried} {{"),
        }
        (counter, arguments, results)
    }

    fn close(&mut self, header: &Header, yielded: &[String], ty: &str) {
        if !yielded.is_empty() {
            let dialect = if header.dialect == Dialect::Scf { "scf" } else { "affine" };
            emit!(
                self,
                "{dialect}.yield {} : {}",
                yielded.join(", "),
                vec![ty; yielded.len()].join(", ")
            );
        }
        emit!(self, "}}");
    }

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
        let is_perfect = depth > 1 && self.random.percent(self.perfect_percent);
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
    fn nests(&mut self, dialect: Dialect, count: usize, is_static: bool) -> Vec<String> {
        let scope = Scope { counters: Vec::new(), numbers: vec!["%prime".into()] };
        let (header, mut results) = (self.header(dialect, &scope, is_static), Vec::new());
        for index in 0..count {
            if index > 0 && self.random.percent(15) {
                self.update_memory(&scope, 50);
            }
            let carried = if is_static { 0 } else { self.random.below(3) };
            let inits: Vec<_> =
                (0..carried).map(|init| self.constant(init as i64, "i64")).collect();
            let depth = self.random.between(
                1 + i64::from(is_static || self.perfect_percent > 50),
                if count > 1 { 2 } else { 3 },
            );
            results.extend(self.nest(&header, depth, &inits, scope.clone(), Vec::new()));
        }
        results
    }

    /// Two `scf.forall` loops and an `scf.parallel` over one box. Each alone is free of races.
    fn parallel_loops(&mut self) -> Vec<String> {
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
        let mut scope = Scope { counters, numbers: Vec::new() };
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

    /// A loop that reads and writes slices of the tensor that it carries. Returns the final tensor.
    fn slice_loop(&mut self, dialect: Dialect, init: String, depth: i64) -> String {
        let header = self.header(dialect, &Scope::default(), false);
        let (counter, mut versions, mut results) = self.open(&header, &[init], TENSOR);
        let number = self.widen(&counter, header.ty);
        for _ in 0..self.random.between(1, 2) {
            let offset = self.random.pick(&["0", "2", "4", "6", "1", "%s"]);
            let read_at = if self.random.percent(15) { "2" } else { offset };
            let (mut whole, is_vector) =
                (versions[versions.len() - 1].clone(), self.random.percent(40));
            let [read_at, offset] = [read_at, offset]
                .map(|at| at.parse().map_or(at.to_owned(), |at| self.constant(at, "index")));
            // A vector that starts at 7 hangs over the end.
            let [read_at, offset] = if is_vector && self.random.percent(15) {
                [(); 2].map(|()| self.constant(7, "index"))
            } else {
                [read_at, offset]
            };
            let old = if is_vector {
                let part = self.define(format!(
                    "vector.transfer_read {whole}[{read_at}], %prime : {TENSOR}, vector<2xi64>"
                ));
                self.define(format!("vector.extract {part}[1] : i64 from vector<2xi64>"))
            } else {
                let part = self.define(format!(
                    "tensor.extract_slice {whole}[{read_at}] [2] [1] : {TENSOR} to tensor<2xi64>"
                ));
                let position = self.constant(1, "index");
                self.define(format!("tensor.extract {part}[{position}] : tensor<2xi64>"))
            };
            let (new, kind) =
                (self.mix(&old, &number), if is_vector { "vector" } else { "tensor" });
            let part = self.define(format!("{kind}.from_elements {old}, {new} : {kind}<2xi64>"));
            if depth > 1 && self.random.percent(50) {
                whole = self.slice_loop(dialect, whole, depth - 1);
            }
            versions.push(self.define(if is_vector { format!("vector.transfer_write {part}, {whole}[{offset}] : vector<2xi64>, {TENSOR}") } else { format!("tensor.insert_slice {part} into {whole}[{offset}] [2] [1] : tensor<2xi64> into {TENSOR}") }));
        }
        self.close(&header, &versions[versions.len() - 1..], TENSOR);
        results.remove(0)
    }

    fn slice_kernel(&mut self, dialect: Dialect) -> Vec<String> {
        let init = self.define(format!("tensor.splat %prime : {TENSOR}"));
        let tensor = self.slice_loop(dialect, init, 2);
        let element = |position| {
            let position = self.constant(position, "index");
            self.define(format!("tensor.extract {tensor}[{position}] : {TENSOR}"))
        };
        (0..8).map(element).collect()
    }
}

fn caller(name: &str) -> String {
    let mut text = format!(
        "func.func @{name}() {{\n%zero = arith.constant 0 : i64\n%prime = arith.constant 1000003 : i64\n"
    );
    for buffer in ["first", "second"] {
        text += &format!(
            "%{buffer} = memref.alloca() : {BUFFER}\nlinalg.fill ins(%zero : i64) outs(%{buffer} : {BUFFER})\n"
        );
    }
    for (run, [a, b, s]) in ARGUMENTS.into_iter().enumerate() {
        text += &format!(
            "%a{run} = arith.constant {a} : index\n%b{run} = arith.constant {b} : index\n%s{run} = arith.constant {s} : index
%digest{run} = call @{name}_body(%a{run}, %b{run}, %s{run}, %first, %second) : (index, index, index, {BUFFER}, {BUFFER}) -> i64
vector.print %digest{run} : i64\n"
        );
    }
    text + &format!(
        "%digest = memref.alloca() : memref<i64>
memref.store %zero, %digest[] : memref<i64>
linalg.reduce ins(%first, %second : {BUFFER}, {BUFFER}) outs(%digest, %digest : memref<i64>, memref<i64>) dimensions = [0, 1]
(%x: i64, %y: i64, %old: i64, %same: i64) {{
%scaled = arith.muli %old, %prime : i64
%with_x = arith.addi %scaled, %x : i64
%rescaled = arith.muli %with_x, %prime : i64
%new = arith.addi %rescaled, %y : i64
linalg.yield %new, %new : i64, i64
}}
%memory = memref.load %digest[] : memref<i64>
vector.print %memory : i64
return
}}\n"
    )
}

const NEST_STEPS: &[&str] = &[
    "unroll",
    "unroll",
    "unroll_and_jam",
    "peel",
    "peel_front",
    "coalesce",
    "coalesce",
    "outline",
    "promote_if_one_iteration",
    "promote_if_one_iteration",
    "take_assumed_branch",
    "scf.for_loop_canonicalization",
    "canonicalization",
];

const PARALLEL_STEPS: &[&str] = &[
    "fuse_sibling",
    "forall_to_for",
    "forall_to_parallel",
    "parallel_for_to_nested_fors",
    "promote_if_one_iteration",
    "coalesce",
    "canonicalization",
];

pub fn generate(random: &mut Random, name: &str) -> Kernel {
    let mut writer = Writer {
        random,
        constants: String::new(),
        body: String::new(),
        next_name: 0,
        perfect_percent: 40,
    };
    let dialect = writer.random.pick(&[Dialect::Scf, Dialect::Scf, Dialect::Affine]);
    let (results, steps): (_, &[_]) = match writer.random.below(12) {
        10 | 11 => {
            writer.perfect_percent = 90;
            (
                writer.nests(dialect, 1, false),
                &["coalesce", "coalesce", "unroll", "canonicalization"],
            )
        }
        0 => (writer.nests(dialect, 1, true), &["unroll_and_jam"]),
        1 => (writer.nests(Dialect::Scf, 2, false), &["fuse_sibling", "fuse_sibling", "unroll"]),
        2 | 3 => (writer.parallel_loops(), PARALLEL_STEPS),
        4 => (
            writer.slice_kernel(dialect),
            &["hoist_loop_invariant_subsets", "hoist_loop_invariant_subsets", "unroll"],
        ),
        _ => (writer.nests(dialect, 1, false), NEST_STEPS),
    };
    let digest =
        results.iter().fold("%prime".to_owned(), |digest, result| writer.mix(&digest, result));
    let Writer { constants, body, .. } = writer;
    let payload = format!(
        "func.func @{name}_body(%a: index, %b: index, %s: index, %first: {BUFFER}, %second: {BUFFER}) -> i64 {{
%prime = arith.constant 1000003 : i64
%zero = arith.constant 0 : index
%true = arith.cmpi sgt, %s, %zero : index
%false = arith.cmpi slt, %s, %zero : index
%narrow_s = arith.index_cast %s : index to i8
{constants}{body}return {digest} : i64
}}\n"
    );
    Kernel { payload, caller: caller(name), steps }
}
