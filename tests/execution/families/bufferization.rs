//! Tensors of one type that are written and read again in every order, so that many writes cannot be in place.

use crate::family::{Family, Kernel, Schedule};
use crate::steps::Step;
use crate::steps::cleanups::*;
use crate::write::{Access, Array, Extent, Header, Writer, define, emit, list};

pub const FAMILY: Family = Family { name: "bufferization", write, least_transformed: 95 };

/// A step that runs one pass without options, and is named after it.
macro_rules! pass {
    ($name:literal) => {
        Step::new($name, |t| t.pass($name, ""))
    };
}

const BEFORE: &[Step] =
    &[pass!("eliminate-empty-tensors"), pass!("eliminate-empty-tensors"), CSE, CANONICALIZE];

const BUFFERIZE: Step = Step::new("one-shot-bufferize", |t| {
    let layout =
        t.random.pick(&["infer-layout-map", "identity-layout-map", "fully-dynamic-layout-map"]);
    let order = t.random.pick(&["bottom-up", "top-down", "bottom-up-from-terminators"]);
    let seed = if t.random.percent(40) { t.random.between(1, 1000) } else { 0 };
    let options = format!(
        r#""bufferize-function-boundaries" = true, "allow-return-allocs-from-loops" = true,
        "function-boundary-type-conversion" = "{layout}", "analysis-heuristic" = "{order}", "analysis-fuzzer-seed" = {seed}"#
    );
    t.pass("one-shot-bufferize", &options)
});

const ON_BUFFERS: &[Step] = &[
    pass!("buffer-hoisting"),
    pass!("buffer-loop-hoisting"),
    pass!("promote-buffers-to-stack"),
    pass!("drop-equivalent-buffer-results"),
    Step::new("buffer-results-to-out-params", |t| {
        let hoists = t.random.percent(50);
        t.pass("buffer-results-to-out-params", &format!(r#""hoist-static-allocs" = {hoists}"#))
    }),
    pass!("inline"),
    CANONICALIZE,
];

const DEALLOCATE: Step = Step::new("buffer-deallocation-pipeline", |t| {
    let tells = t.random.percent(30);
    t.pass(
        "buffer-deallocation-pipeline",
        &format!(r#""private-function-dynamic-ownership" = {tells}"#),
    )
})
.forbidding_leaks();

const LOWERINGS: &[Step] = &[
    pass!("convert-bufferization-to-memref"),
    pass!("convert-linalg-to-loops"),
    pass!("convert-linalg-to-parallel-loops"),
    pass!("convert-linalg-to-affine-loops"),
    pass!("lower-affine"),
    pass!("convert-scf-to-cf"),
    pass!("buffer-loop-hoisting"),
    pass!("sccp"),
];

const LENGTH: i64 = 4;

/// Functions that return an argument, a changed one, a constant, or one tensor twice. `T` is the type, and `@_`
/// starts each name.
const CALLEES: &str = "
func.func private @_swap(%a: T, %b: T) -> (T, T) { return %b, %a : T, T }
func.func private @_twice(%a: T, %b: T) -> (T, T) { return %a, %a : T, T }
func.func private @_update(%a: T, %b: T) -> (T, T) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %first = tensor.extract %b[%c2] : T
  %changed = tensor.insert %first into %a[%c1] : T
  %second = tensor.extract %b[%c1] : T
  %again = tensor.insert %second into %changed[%c2] : T
  return %again, %b : T, T
}
func.func private @_table(%a: T, %b: T) -> (T, T) {
  %table = arith.constant dense<[11, 12, 13, 14]> : tensor<4xi64>
  %cast = tensor.cast %table : tensor<4xi64> to T
  %sum = linalg.add ins(%a, %b : T, T) outs(%a : T) -> T
  return %cast, %sum : T, T
}
";

/// The tensors that are in scope.
#[derive(Clone)]
struct Scope {
    tensors: Vec<Array>,
    depth: usize,
    /// What the names of this kernel's callees start with.
    prefix: String,
}

impl Scope {
    /// Any tensor, and more often a recent one.
    fn any(&self, w: &mut Writer) -> Array {
        let recent = if w.random.percent(60) { self.tensors.len().saturating_sub(2) } else { 0 };
        w.random.pick(&self.tensors[recent..])
    }

    /// Writes some statements in a nested scope that also has `more`, and returns `count` tensors of that.
    fn nested(&self, w: &mut Writer, more: &[String], count: usize) -> Vec<String> {
        let mut inner = Self { depth: self.depth + 1, ..self.clone() };
        inner.tensors.extend(more.iter().map(|name| self.tensors[0].named(name)));
        (0..w.random.between(0, 3)).for_each(|_| inner.add_statement(w));
        (0..count).map(|_| inner.any(w).name).collect()
    }

    fn add_statement(&mut self, w: &mut Writer) {
        let made = match w.random.below(if self.depth < 2 { 17 } else { 12 }) {
            0..9 => vec![self.straight(w)],
            9 | 10 => vec![self.through_slices(w)],
            11 => self.call(w),
            12 => self.branch(w),
            13 | 14 => self.counted_loop(w),
            15 => self.while_loop(w),
            _ => vec![self.threads(w)],
        };
        let model = self.tensors[0].clone();
        self.tensors.extend(made.into_iter().map(|name| model.named(name)));
    }

    fn straight(&self, w: &mut Writer) -> String {
        let [a, b, mut dest] = [(); 3].map(|()| self.any(w));
        let ty = &a.ty;
        let [from, to] = [(); 2].map(|()| position(w, LENGTH));
        match w.random.below(9) {
            0 | 1 => {
                let element = w.load(&a, &from);
                let changed = w.digest(&[element]);
                define!(w, "tensor.insert {changed} into {dest}[{to}] : {ty}")
            }
            2 => {
                let element = w.load(&a, &from);
                let dest = if w.random.percent(50) { w.empty(&a.shape) } else { dest };
                w.fill(&element, &dest).name
            }
            3 => {
                let number = w.random.between(20, 90);
                let constant =
                    define!(w, "arith.constant dense<[{number}, 2, 3, 4]> : tensor<4xi64>");
                define!(w, "tensor.cast {constant} : tensor<4xi64> to {ty}")
            }
            4 => {
                let condition = condition(w, &dest);
                define!(w, "arith.select {condition}, {a}, {b} : {ty}")
            }
            5 => {
                let window = w.any_window(&dest);
                w.write_window(&dest, &window).name
            }
            _ => {
                let reads_dest = w.random.percent(50);
                if !reads_dest && w.random.percent(30) {
                    dest = w.empty(&a.shape);
                }
                let subscript = w.random.pick(&["d0", "d0", "3 - d0"]);
                let inputs = [Access::whole(&a), Access::new(&b, vec![subscript])];
                let body = |w: &mut Writer, ins: &[String], outs: &[String]| {
                    vec![w.digest(&[ins, &outs[..usize::from(reads_dest)]].concat())]
                };
                w.generic(&[false], &inputs, &[Access::whole(&dest)], body).remove(0).name
            }
        }
    }

    /// Takes a slice, maybe changes it, and puts it into the same tensor or another, at the same place or another.
    fn through_slices(&self, w: &mut Writer) -> String {
        let source = self.any(w);
        let from = position(w, 3);
        let changed = self.changed_slice(w, &source, &from);
        let dest = if w.random.percent(60) { source } else { self.any(w) };
        let to = if w.random.percent(60) { from } else { position(w, 3) };
        w.insert(&changed, &dest, &format!("[{to}] [2] [1]")).name
    }

    fn changed_slice(&self, w: &mut Writer, source: &Array, offset: &str) -> Array {
        let slice = |w: &mut Writer, whole: &Array, offset: &str| {
            let part = w.array(&[Extent::fixed(2)]);
            emit!(
                w,
                "{part} = tensor.extract_slice {whole}[{offset}] [2] [1] : {} to {}",
                whole.ty,
                part.ty
            );
            part
        };
        let mut part = slice(w, source, offset);
        for _ in 0..w.random.below(3) {
            let other = self.any(w);
            let at = position(w, 3);
            let other = slice(w, &other, &at);
            let dest = [part.clone(), part.clone(), other.clone(), w.empty(&part.shape)];
            let dest = Access::whole(&w.random.pick(&dest));
            let inputs = [Access::whole(&part), Access::whole(&other)];
            part = w.generic(&[false], &inputs, &[dest], |w, ins, _| vec![w.digest(ins)]).remove(0);
        }
        part
    }

    fn call(&self, w: &mut Writer) -> Vec<String> {
        let callee = w.random.pick(&["swap", "twice", "update", "update", "table"]);
        let [a, b] = [(); 2].map(|()| self.any(w));
        let ty = &a.ty;
        let results = vec![w.name(), w.name()];
        emit!(
            w,
            "{} = func.call {}{callee}({a}, {b}) : ({ty}, {ty}) -> ({ty}, {ty})",
            list(&results),
            self.prefix
        );
        results
    }

    fn branch(&self, w: &mut Writer) -> Vec<String> {
        let tested = self.any(w);
        let condition = condition(w, &tested);
        let results = Vec::from_iter((0..w.random.between(1, 2)).map(|_| w.name()));
        let types = list(vec![&tested.ty; results.len()]);
        emit!(w, "{} = scf.if {condition} -> ({types}) {{", list(&results));
        for end in ["} else {", "}"] {
            let yielded = self.nested(w, &[], results.len());
            emit!(w, "scf.yield {} : {types}\n{end}", list(yielded));
        }
        results
    }

    fn counted_loop(&self, w: &mut Writer) -> Vec<String> {
        let count = w.random.pick(&[0, 1, 2, 3, 3]);
        let header = Header::scf("%zero", &w.index(count), "%one");
        let inits = Vec::from_iter((0..w.random.between(1, 2)).map(|_| self.any(w).name));
        let ty = &self.tensors[0].ty;
        let (_, arguments, results) = w.open(&header, &inits, ty);
        let yielded = self.nested(w, &arguments, inits.len());
        w.close(&header, &yielded, ty);
        results
    }

    fn while_loop(&self, w: &mut Writer) -> Vec<String> {
        let count = w.random.between(0, 2);
        let count = w.index(count);
        let [a, b] = [(); 2].map(|()| self.any(w));
        let types = format!("index, {0}, {0}", a.ty);
        let [results, before, after] = [(); 3].map(|()| [(); 3].map(|()| w.name()));
        let [counter, first, second] = &before;
        emit!(
            w,
            "{} = scf.while ({counter} = %zero, {first} = {a}, {second} = {b}) : ({types}) -> ({types}) {{",
            list(&results)
        );
        let forwarded = self.nested(w, &before[1..], 2);
        let goes_on = define!(w, "arith.cmpi slt, {counter}, {count} : index");
        emit!(w, "scf.condition({goes_on}) {counter}, {} : {types}\n}} do {{", list(forwarded));
        emit!(w, "^body({}: index, {}: {ty}, {}: {ty}):", after[0], after[1], after[2], ty = a.ty);
        let yielded = self.nested(w, &after[1..], 2);
        let next = define!(w, "arith.addi {}, %one : index", after[0]);
        emit!(w, "scf.yield {next}, {} : {types}\n}}", list(yielded));
        results[1..].to_vec()
    }

    /// Two threads, each of which replaces one half.
    fn threads(&self, w: &mut Writer) -> String {
        let init = self.any(w);
        let [result, offset, shared] = [(); 3].map(|()| w.name());
        let ty = &init.ty;
        emit!(
            w,
            "{result} = scf.forall ({offset}) = (0) to (4) step (2) shared_outs({shared} = {init}) -> {ty} {{"
        );
        let is_tiled = w.random.percent(60);
        let source = if is_tiled {
            shared.clone()
        } else {
            self.nested(w, std::slice::from_ref(&shared), 1).remove(0)
        };
        let from = if is_tiled || w.random.percent(50) { offset.clone() } else { position(w, 3) };
        let part = self.changed_slice(w, &init.named(source), &from);
        emit!(w, "scf.forall.in_parallel {{");
        emit!(
            w,
            "tensor.parallel_insert_slice {part} into {shared}[{offset}] [2] [1] : {} into {ty}\n}}\n}}",
            part.ty
        );
        result
    }

    /// A loop or a fork made of blocks, whose last block takes one tensor.
    fn add_blocks(&mut self, w: &mut Writer) {
        let start = self.any(w);
        let ty = start.ty.clone();
        let [head, body, end] = [(); 3].map(|()| w.name().replace('%', "^"));
        let [counter, carried, result] = [(); 3].map(|()| w.name());
        let count = w.random.between(0, 2);
        let count = w.index(count);
        emit!(
            w,
            "cf.br {head}(%zero, {start} : index, {ty})\n{head}({counter}: index, {carried}: {ty}):"
        );
        let goes_on = define!(w, "arith.cmpi slt, {counter}, {count} : index");
        emit!(w, "cf.cond_br {goes_on}, {body}, {end}({carried} : {ty})\n{body}:");
        let passed = self.nested(w, &[carried], 1).remove(0);
        let next = define!(w, "arith.addi {counter}, %one : index");
        match w.random.percent(50) {
            true => emit!(w, "cf.br {head}({next}, {passed} : index, {ty})"),
            false => emit!(w, "cf.br {end}({passed} : {ty})"),
        }
        emit!(w, "{end}({result}: {ty}):");
        self.tensors.push(start.named(result));
    }

    /// Blocks that branch anywhere, so that cycles nest, overlap and have several entries. Each takes a
    /// count of the steps so far and a tensor, and sees the tensors of the blocks that dominate it.
    fn add_graph(&mut self, w: &mut Writer) {
        let start = self.any(w);
        let ty = start.ty.clone();
        let last = w.random.below(5) + 1;
        let labels = Vec::from_iter((0..=last).map(|_| w.name().replace('%', "^")));
        // The second target lies ahead, and is taken once the steps are used up.
        let targets = |from| [w.random.below(last + 1), last.min(from + 1 + w.random.below(2))];
        let targets: Vec<[usize; 2]> = (0..last).map(targets).collect();
        let limit = w.index(6);
        emit!(w, "cf.br {}(%zero, {start} : index, {ty})", labels[0]);
        let mut made: Vec<Vec<Array>> = Vec::new();
        for block in 0..=last {
            let [steps, carried] = [(); 2].map(|()| w.name());
            emit!(w, "{}({steps}: index, {carried}: {ty}):", labels[block]);
            let mut scope = Self { depth: 1, ..self.clone() };
            let dominators = (0..block).filter(|&it| dominates(&targets, it, block));
            scope.tensors.extend(dominators.flat_map(|it| made[it].clone()));
            let inherited = scope.tensors.len();
            scope.tensors.push(start.named(carried));
            (0..w.random.between(0, 2)).for_each(|_| scope.add_statement(w));
            made.push(scope.tensors[inherited..].to_vec());
            let Some(edges) = targets.get(block) else {
                self.tensors = scope.tensors;
                return;
            };
            let next = define!(w, "arith.addi {steps}, %one : index");
            let mut is_free = define!(w, "arith.cmpi slt, {steps}, {limit} : index");
            if w.random.percent(50) {
                let tested = scope.any(w);
                let holds = condition(w, &tested);
                is_free = define!(w, "arith.andi {is_free}, {holds} : i1");
            }
            let edges =
                edges.map(|to| format!("{}({next}, {} : index, {ty})", labels[to], scope.any(w)));
            emit!(w, "cf.cond_br {is_free}, {}", list(edges));
        }
    }
}

/// Whether block `later` is reached from block 0, and only through `earlier`.
fn dominates(targets: &[[usize; 2]], earlier: usize, later: usize) -> bool {
    let is_reached = |avoided: Option<usize>| {
        let mut seen = Vec::new();
        let mut pending = vec![0];
        while let Some(block) = pending.pop() {
            if Some(block) != avoided && !seen.contains(&block) {
                seen.push(block);
                pending.extend(targets.get(block).into_iter().flatten());
            }
        }
        seen.contains(&later)
    };
    is_reached(None) && !is_reached(Some(earlier))
}

fn position(w: &mut Writer, end: i64) -> String {
    let position = w.random.between(0, end - 1);
    w.constant(position, "index")
}

/// An `i1` that depends on the contents of `tensor`.
fn condition(w: &mut Writer, tensor: &Array) -> String {
    let element = w.load(tensor, "%one");
    define!(w, "arith.trunci {element} : i64 to i1")
}

fn write(mut w: Writer) -> Kernel {
    let shape = [w.extent(LENGTH)];
    let tensors = vec![w.argument(&shape), w.argument(&shape)];
    let prefix = format!("@{}_", w.entry());
    let mut scope = Scope { tensors, depth: 0, prefix };
    let has_blocks = w.random.percent(35);
    for _ in 0..w.random.between(2, 6) {
        match w.random.below(10) {
            0 if has_blocks => scope.add_blocks(&mut w),
            1..4 if has_blocks => scope.add_graph(&mut w),
            _ => scope.add_statement(&mut w),
        }
    }
    for _ in 0..w.random.between(1, 3) {
        let tensor = scope.any(&mut w);
        w.returns(&tensor);
    }
    let schedule = Schedule::of(BEFORE, 0..=1)
        .then(&[BUFFERIZE], 1..=1)
        .then(ON_BUFFERS, 0..=2)
        .then(&[DEALLOCATE], 1..=1)
        .then(LOWERINGS, 0..=2);
    let mut kernel =
        w.finish(if has_blocks { "blocks" } else { "regions" }, schedule).including_caller();
    kernel.payload += &CALLEES.replace('T', &scope.tensors[0].ty).replace("@_", &scope.prefix);
    kernel
}
