//! Random chains of `linalg` ops, on tensors or on buffers, with static and dynamic sizes.

use crate::Kernel;
use crate::random::Random;

const STEPS: &[&str] = &[
    "tile_using_for",
    "tile_using_for",
    "tile_using_forall",
    "tile_using_forall",
    "fuse",
    "fuse_into_containing_op",
    "fuse_into_containing_op",
    "fuse_into_containing_op",
    "split",
    "multitile_sizes",
    "generalize",
    "interchange",
    "scalarize",
    "convert_to_loops",
    "peel",
    "unroll_and_jam",
    "coalesce",
    "fuse_sibling",
    "unroll",
    "hoist_loop_invariant_subsets",
    "linalg.tiling_canonicalization",
    "scf.for_loop_canonicalization",
    "canonicalization",
];

#[derive(Clone, Copy)]
struct Extent {
    size: i64,
    /// Whether the type hides the size.
    is_dynamic: bool,
}

/// A tensor or a buffer of `i64`.
#[derive(Clone)]
struct Array {
    name: String,
    shape: Vec<Extent>,
    ty: String,
}

struct Writer<'a> {
    random: &'a mut Random,
    on_buffers: bool,
    arguments: Vec<Array>,
    body: String,
    next_name: usize,
}

fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(", ")
}

fn dims(rank: usize) -> Vec<String> {
    (0..rank).map(|dim| format!("d{dim}")).collect()
}

fn map(rank: usize, results: &[String]) -> String {
    format!("affine_map<({}) -> ({})>", list(dims(rank)), list(results))
}

/// `keyword(%a, %b : type, type)`
fn operands(keyword: &str, arrays: &[Array]) -> String {
    let (names, types) =
        (list(arrays.iter().map(|array| &array.name)), list(arrays.iter().map(|array| &array.ty)));
    if arrays.is_empty() { String::new() } else { format!("{keyword}({names} : {types})") }
}

/// A body that digests `%start`, the arguments `%in0`.., and some loops' indices into `%digest`.
fn digest_of(inputs: usize, loops: &[usize]) -> String {
    let mut text = String::from("%prime = arith.constant 1000003 : i64\n");
    for dim in loops {
        text += &format!(
            "%i{dim} = linalg.index {dim} : index\n%at{dim} = arith.index_cast %i{dim} : index to i64\n"
        );
    }
    let terms = (0..inputs)
        .map(|input| format!("%in{input}"))
        .chain(loops.iter().map(|dim| format!("%at{dim}")));
    let mut digest = "%start".to_owned();
    for (index, term) in terms.enumerate() {
        text += &format!(
            "%m{index} = arith.muli {digest}, %prime : i64\n%x{index} = arith.xori %m{index}, {term} : i64\n"
        );
        digest = format!("%x{index}");
    }
    text + &format!("%digest = arith.muli {digest}, %prime : i64\n")
}

impl Writer<'_> {
    fn extent(&mut self, size: i64) -> Extent {
        Extent { size, is_dynamic: size == 0 || self.random.percent(30) }
    }

    fn any_extent(&mut self) -> Extent {
        let size = if self.random.percent(3) { 0 } else { self.random.between(1, 9) };
        self.extent(size)
    }

    fn array(&mut self, shape: &[Extent]) -> Array {
        self.next_name += 1;
        let size = |extent: &Extent| {
            if extent.is_dynamic { "?x".into() } else { format!("{}x", extent.size) }
        };
        let (kind, sizes) = (
            if self.on_buffers { "memref" } else { "tensor" },
            String::from_iter(shape.iter().map(size)),
        );
        Array {
            name: format!("%v{}", self.next_name),
            shape: shape.to_vec(),
            ty: format!("{kind}<{sizes}i64>"),
        }
    }

    fn argument(&mut self, shape: &[Extent]) -> Array {
        let array = self.array(shape);
        self.arguments.push(array.clone());
        array
    }

    /// Writes `head outs(..) tail`, and returns what holds the outcome. `arrow` is whether the op spells its result type.
    fn write_op(&mut self, head: &str, init: Array, tail: &str, arrow: bool) -> Array {
        let outs = operands("outs", std::slice::from_ref(&init));
        if self.on_buffers {
            self.body += &format!("{head} {outs} {tail}\n");
            return init;
        }
        let result = self.array(&init.shape);
        let ty = if arrow { format!("-> {}", result.ty) } else { String::new() };
        self.body += &format!("{} = {head} {outs} {tail} {ty}\n", result.name);
        result
    }

    /// Where an op writes: an argument, which is often filled first.
    fn init(&mut self, shape: &[Extent]) -> Array {
        let argument = self.argument(shape);
        if self.random.percent(50) {
            argument
        } else {
            self.write_op("linalg.fill ins(%start : i64)", argument, "", true)
        }
    }

    /// A subscript over loops with the given extents, and the size that it needs.
    fn subscript(&mut self, loops: &[Extent]) -> (String, Extent) {
        let (a, b) = (self.random.below(loops.len()), self.random.below(loops.len()));
        let (last_a, last_b) = ((loops[a].size - 1).max(0), (loops[b].size - 1).max(0));
        let (text, last) = match self.random.below(17) {
            0 | 1 => (format!("d{a} + d{b}"), last_a + last_b),
            2 => (format!("d{a} * 2 + d{b}"), last_a * 2 + last_b),
            3 => (format!("d{a} floordiv 2"), last_a / 2),
            4 => (format!("d{a} mod 3"), 2),
            8 => (format!("d{a} mod 4 + d{b} floordiv 4"), 3 + last_b / 4),
            5 => (format!("{last_a} - d{a}"), last_a),
            6 => (format!("d{a} + 2"), last_a + 2),
            7 => ("1".into(), 1),
            _ => return (format!("d{a}"), loops[a]),
        };
        (text, self.extent(last + 1))
    }

    /// An op whose first loops run over `input`, and which may reduce some loops.
    fn generic(&mut self, input: Array) -> Array {
        let mut loops = input.shape.clone();
        if loops.is_empty() || loops.len() < 3 && self.random.percent(40) {
            loops.push(self.any_extent());
        }
        let rank = loops.len();
        let reduces: Vec<bool> = (0..rank).map(|_| self.random.percent(25)).collect();
        let mut maps = vec![map(rank, &dims(input.shape.len()))];
        let mut inputs = vec![input];
        if inputs[0].shape.len() < rank {
            maps.push(map(rank, &[format!("d{}", rank - 1)]));
            inputs.push(self.argument(&loops[rank - 1..]));
        }
        if self.random.percent(60) {
            let (subscripts, shape): (Vec<_>, Vec<_>) =
                (0..self.random.between(1, 2)).map(|_| self.subscript(&loops)).unzip();
            maps.push(map(rank, &subscripts));
            inputs.push(self.argument(&shape));
        }
        let kept: Vec<_> =
            self.random.permutation(rank).into_iter().filter(|&dim| !reduces[dim]).collect();
        maps.push(map(rank, &Vec::from_iter(kept.iter().map(|dim| format!("d{dim}")))));
        let init = self.init(&Vec::from_iter(kept.iter().map(|&dim| loops[dim])));

        let kinds = list(
            reduces.iter().map(|&reduces| if reduces { "\"reduction\"" } else { "\"parallel\"" }),
        );
        let head = format!(
            "linalg.generic {{indexing_maps = [{}], iterator_types = [{kinds}]}} {}",
            list(maps),
            operands("ins", &inputs)
        );
        let indexed: Vec<_> = (0..rank).filter(|_| self.random.percent(30)).collect();
        let base =
            if reduces.contains(&true) || self.random.percent(50) { "%out" } else { "%prime" };
        let tail = format!(
            "{{\n^bb0({}, %out: i64):\n{}%sum = arith.addi {base}, %digest : i64\nlinalg.yield %sum : i64\n}}",
            list((0..inputs.len()).map(|input| format!("%in{input}: i64"))),
            digest_of(inputs.len(), &indexed)
        );
        self.write_op(&head, init, &tail, true)
    }

    /// An op with two results: the sums along the last dimension, and a value for each element that
    /// may be the sum so far. Returns the second.
    fn scan(&mut self, input: Array) -> Array {
        let rank = input.shape.len();
        let inits = [self.init(&input.shape[..rank - 1]), self.init(&input.shape)];
        let (sums, result) = (self.array(&inits[0].shape), self.array(&input.shape));
        let (all, leading) = (map(rank, &dims(rank)), map(rank, &dims(rank - 1)));
        self.body += &format!(
            "{}, {} = linalg.generic {{indexing_maps = [{all}, {leading}, {all}], iterator_types = [{}\"reduction\"]}} {} {} {{
^bb0(%in0: i64, %so_far: i64, %out: i64):\n{}%sum = arith.addi %so_far, %digest : i64\nlinalg.yield %sum, {} : i64, i64\n}} -> ({}, {})\n",
            sums.name,
            result.name,
            "\"parallel\", ".repeat(rank - 1),
            operands("ins", &[input]),
            operands("outs", &inits),
            digest_of(1, &[]),
            self.random.pick(&["%sum", "%digest"]),
            sums.ty,
            result.ty
        );
        result
    }

    fn named(&mut self, name: &str, inputs: &[Array], shape: &[Extent], tail: &str) -> Array {
        let init = self.init(shape);
        self.write_op(
            &format!("linalg.{name} {}", operands("ins", inputs)),
            init,
            tail,
            tail.is_empty(),
        )
    }

    fn pad(&mut self, input: Array) -> Array {
        let [low, high] =
            [(); 2].map(|()| Vec::from_iter(input.shape.iter().map(|_| self.random.between(0, 3))));
        let padded = |(dim, extent): (usize, &Extent)| Extent {
            size: extent.size + low[dim] + high[dim],
            ..*extent
        };
        let result = self.array(&Vec::from_iter(input.shape.iter().enumerate().map(padded)));
        self.body += &format!(
            "{} = tensor.pad {} low[{}] high[{}] {{\n^bb0({}):\ntensor.yield %start : i64\n}} : {} to {}\n",
            result.name,
            input.name,
            list(low),
            list(high),
            list(dims(input.shape.len()).iter().map(|dim| format!("%{dim}: index"))),
            input.ty,
            result.ty
        );
        result
    }

    /// Goes through floats, and keeps the bits of the outcome.
    fn softmax(&mut self, input: Array) -> Array {
        let (init, result) = (self.argument(&input.shape), self.array(&input.shape));
        let (name, ty, floats) = (&result.name, &result.ty, result.ty.replace("i64", "f64"));
        let (source, init, dimension) =
            (input.name, init.name, self.random.below(input.shape.len()));
        self.body += &format!(
            "{name}_scale = arith.constant 1.0e-18 : f64
{name}_init = arith.sitofp {init} : {ty} to {floats}
{name}_in = linalg.map ins({source} : {ty}) outs({name}_init : {floats}) (%bits: i64, %unused: f64) {{
%large = arith.sitofp %bits : i64 to f64
%small = arith.mulf %large, {name}_scale : f64
linalg.yield %small : f64
}}
{name}_out = linalg.softmax dimension({dimension}) ins({name}_in : {floats}) outs({name}_init : {floats}) -> {floats}
{name} = arith.bitcast {name}_out : {floats} to {ty}\n"
        );
        result
    }

    /// Packs one dimension of `input` into tiles, and unpacks it again half of the time.
    fn pack(&mut self, input: Array) -> Array {
        let (dim, tile) = (self.random.below(input.shape.len()), self.random.between(2, 4));
        let mut shape = input.shape.clone();
        shape[dim].size = (shape[dim].size + tile - 1) / tile;
        let order = self.random.permutation(shape.len());
        let shape = Vec::from_iter(
            order.iter().map(|&dim| shape[dim]).chain([Extent { size: tile, is_dynamic: false }]),
        );
        let layout = format!(
            "outer_dims_perm = [{}] inner_dims_pos = [{dim}] inner_tiles = [{tile}]",
            list(order)
        );
        let mut relayout = |op: &str, source: &Array, padding: &str, shape: &[Extent]| {
            let (init, result) = (self.argument(shape), self.array(shape));
            let (Array { name, ty, .. }, into) = (source, init.name);
            self.body += &format!(
                "{} = linalg.{op} {name} {padding} {layout} into {into} : {ty} -> {}\n",
                result.name, result.ty
            );
            (result, self.random.percent(50))
        };
        match relayout("pack", &input, "padding_value(%start : i64)", &shape) {
            (packed, true) => relayout("unpack", &packed, "", &input.shape).0,
            (packed, false) => packed,
        }
    }

    /// Adds one op that reads `input`.
    fn consumer(&mut self, input: Array) -> Array {
        let shape = input.shape.clone();
        match (self.random.below(14), &shape[..]) {
            (0 | 1, &[rows, inner]) => {
                let columns = self.any_extent();
                let inputs = [input, self.argument(&[inner, columns])];
                self.named("matmul", &inputs, &[rows, columns], "")
            }
            (0 | 1, &[length]) if length.size > 2 => {
                let (window, output) = (self.extent(3), self.extent(length.size - 2));
                let inputs = [input, self.argument(&[window])];
                self.named("conv_1d", &inputs, &[output], "")
            }
            (2, [_, ..]) => {
                let inputs = [input, self.argument(&shape)];
                self.named("add", &inputs, &shape, "")
            }
            (3, [_, _, ..]) => {
                let order = self.random.permutation(shape.len());
                let transposed = Vec::from_iter(order.iter().map(|&dim| shape[dim]));
                self.named(
                    "transpose",
                    &[input],
                    &transposed,
                    &format!("permutation = [{}]", list(order)),
                )
            }
            (4, [_, rest @ ..]) => {
                self.named("reduce { arith.addi }", &[input], rest, "dimensions = [0]")
            }
            (5, [_] | [_, _]) => {
                let wider = [&[self.any_extent()], &shape[..]].concat();
                self.named("broadcast", &[input], &wider, "dimensions = [0]")
            }
            (8, [_, _, ..]) if !self.on_buffers => self.softmax(input),
            (9, [_, ..]) if !self.on_buffers => self.scan(input),
            (6, [_, ..]) if !self.on_buffers => self.pad(input),
            (7, [_] | [_, _]) if !self.on_buffers && shape.iter().all(|extent| extent.size > 0) => {
                self.pack(input)
            }
            _ => self.generic(input),
        }
    }

    /// Writes a generic op over all of `array`, in row-major order.
    fn sweep(&mut self, array: &Array, init: Option<Array>) -> Array {
        let rank = array.shape.len();
        let (identity, loops) = (map(rank, &dims(rank)), Vec::from_iter(0..rank));
        let (maps, kind, ins, arguments, base) = match init {
            Some(_) => (
                format!("{identity}, {}", map(rank, &[])),
                "reduction",
                std::slice::from_ref(array),
                "%in0: i64, ",
                "%out",
            ),
            None => (identity, "parallel", &[][..], "", "%prime"),
        };
        let kinds = list(vec![format!("\"{kind}\""); rank]);
        let head = format!(
            "linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}} {}",
            operands("ins", ins)
        );
        let (digest, salt) = (digest_of(ins.len(), &loops), self.next_name);
        let tail = format!(
            "{{\n^bb0({arguments}%out: i64):\n{digest}%salt = arith.constant {salt} : i64\n%salted = arith.addi %digest, %salt : i64
%sum = arith.addi {base}, %salted : i64\nlinalg.yield %sum : i64\n}}"
        );
        self.write_op(&head, init.unwrap_or_else(|| array.clone()), &tail, true)
    }

    fn allocate(&mut self, shape: &[Extent]) -> Array {
        let array = self.array(shape);
        let mut sizes = Vec::new();
        for (dim, extent) in shape.iter().enumerate().filter(|(_, extent)| extent.is_dynamic) {
            sizes.push(format!("{}_{dim}", array.name));
            self.body +=
                &format!("{}_{dim} = arith.constant {} : index\n", array.name, extent.size);
        }
        let op = if self.on_buffers { "memref.alloc" } else { "tensor.empty" };
        self.body += &format!("{} = {op}({}) : {}\n", array.name, list(sizes), array.ty);
        self.sweep(&array, None)
    }

    fn print_digest(&mut self, array: &Array) {
        let start = self.allocate(&[]);
        let Array { name, ty, .. } = self.sweep(array, Some(start));
        let op = if self.on_buffers { "memref.load" } else { "tensor.extract" };
        self.body +=
            &format!("{name}_value = {op} {name}[] : {ty}\nvector.print {name}_value : i64\n");
    }
}

pub fn generate(random: &mut Random, name: &str) -> Kernel {
    const START: &str = "%start = arith.constant 7 : i64\n";
    let on_buffers = random.percent(25);
    let mut writer =
        Writer { random, on_buffers, arguments: Vec::new(), body: START.into(), next_name: 0 };
    let shape = Vec::from_iter((0..writer.random.between(1, 3)).map(|_| writer.any_extent()));
    let (mut latest, mut results) = (writer.argument(&shape), Vec::new());
    for remaining in (0..writer.random.between(1, 3)).rev() {
        latest = writer.consumer(latest);
        if !on_buffers && (remaining == 0 || writer.random.percent(25)) {
            results.push(latest.clone());
        }
    }
    let (arguments, body) =
        (writer.arguments.clone(), std::mem::replace(&mut writer.body, START.into()));
    let names = |arrays: &[Array]| list(arrays.iter().map(|array| &array.name));
    let types = |arrays: &[Array]| list(arrays.iter().map(|array| &array.ty));
    let (colon, equals) = if on_buffers { ("", "") } else { (":", "=") };
    let payload = format!(
        "func.func @{name}_body(%three: index, {}) -> ({}) {{\n%size = arith.addi %three, %three {{size}} : index\n{body}return {} {colon} {}\n}}\n",
        list(arguments.iter().map(|array| format!("{}: {}", array.name, array.ty))),
        types(&results),
        names(&results),
        types(&results)
    );

    let inputs = Vec::from_iter(arguments.iter().map(|array| writer.allocate(&array.shape)));
    let signature = format!("(index, {}) -> ({})", types(&inputs), types(&results));
    writer.body += &format!(
        "%three = arith.constant 3 : index\n{} {equals} call @{name}_body(%three, {}) : {signature}\n",
        names(&results),
        names(&inputs)
    );
    for array in if on_buffers { &inputs } else { &results } {
        writer.print_digest(array);
    }
    Kernel {
        payload,
        caller: format!("func.func @{name}() {{\n{}return\n}}\n", writer.body),
        steps: STEPS,
    }
}
