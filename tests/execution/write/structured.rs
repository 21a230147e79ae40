//! `linalg` ops, pads and packs. Each method returns the array that holds the op's outcome: a new tensor,
//! or the buffer that was written.

use super::{Array, Element, Extent, Writer, define, emit, list};

/// `d0`, `d1` and so on.
pub fn dims(rank: usize) -> Vec<String> {
    (0..rank).map(|dim| format!("d{dim}")).collect()
}

/// An operand of a `linalg.generic`, with the subscripts that an iteration uses.
pub struct Access {
    array: Array,
    subscripts: Vec<String>,
}

impl Access {
    pub fn new(array: &Array, subscripts: impl IntoIterator<Item = impl ToString>) -> Self {
        let subscripts = subscripts.into_iter().map(|it| it.to_string()).collect();
        Self { array: array.clone(), subscripts }
    }

    /// The first loops run over `array`.
    pub fn whole(array: &Array) -> Self {
        Self::new(array, dims(array.shape.len()))
    }

    /// The subscripts are the counters of the given `loops`.
    pub fn along(array: &Array, loops: &[usize]) -> Self {
        Self::new(array, loops.iter().map(|dim| format!("d{dim}")))
    }
}

/// `keyword(%a, %b : type, type)`
fn operands<'a>(keyword: &str, arrays: impl IntoIterator<Item = &'a Array> + Clone) -> String {
    let names = list(arrays.clone());
    let types = list(arrays.into_iter().map(|array| &array.ty));
    if names.is_empty() { names } else { format!("{keyword}({names} : {types})") }
}

impl Writer {
    /// A `linalg.generic` with a loop for each of `reduces`. `body` gets the elements of the inputs and
    /// of the outputs, and returns what to yield.
    pub fn generic(
        &mut self,
        reduces: &[bool],
        inputs: &[Access],
        outputs: &[Access],
        body: impl FnOnce(&mut Self, &[String], &[String]) -> Vec<String>,
    ) -> Vec<Array> {
        let all = || inputs.iter().chain(outputs);
        let counters = list(dims(reduces.len()));
        let maps =
            all().map(|it| format!("affine_map<({counters}) -> ({})>", list(&it.subscripts)));
        let kinds = reduces.iter().map(|&it| if it { "\"reduction\"" } else { "\"parallel\"" });
        let mut results = Vec::from_iter(outputs.iter().map(|it| it.array.clone()));
        let mut assigned = String::new();
        let mut types = String::new();
        if !results[0].is_buffer() {
            results.iter_mut().for_each(|result| result.name = self.name());
            assigned = list(&results) + " = ";
            types = format!("-> ({})", list(results.iter().map(|it| &it.ty)));
        }
        let elements = Vec::from_iter(all().map(|_| self.name()));
        emit!(
            self,
            "{assigned}linalg.generic {{indexing_maps = [{}], iterator_types = [{}]}} {} {} {{\n^bb0({}):",
            list(maps),
            list(kinds),
            operands("ins", inputs.iter().map(|it| &it.array)),
            operands("outs", outputs.iter().map(|it| &it.array)),
            list(all().zip(&elements).map(|(it, name)| format!("{name}: {}", it.array.element)))
        );
        let (ins, outs) = elements.split_at(inputs.len());
        let yielded = list(body(self, ins, outs));
        let yielded_types = list(results.iter().map(|it| it.element));
        emit!(self, "linalg.yield {yielded} : {yielded_types}\n}} {types}");
        results
    }

    /// In the body of a `linalg.generic`, the counter of a loop as an `i64`.
    pub fn position(&mut self, dim: usize) -> String {
        let index = define!(self, "linalg.index {dim} : index");
        self.widen(&index, "index")
    }

    /// Writes `head outs(init) tail`. An op without a tail spells its result type.
    pub fn write_into(&mut self, head: &str, init: &Array, tail: &str) -> Array {
        let op = format!("{head} {} {tail}", operands("outs", [init]));
        if init.is_buffer() {
            self.line(&op);
            return init.clone();
        }
        let ty = if tail.is_empty() { format!("-> {}", init.ty) } else { String::new() };
        init.named(define!(self, "{op} {ty}"))
    }

    pub fn fill(&mut self, value: &str, init: &Array) -> Array {
        self.write_into(&format!("linalg.fill ins({value} : {})", init.element), init, "")
    }

    /// Where an op writes: an argument, which is often filled first.
    pub fn init(&mut self, shape: &[Extent]) -> Array {
        let argument = self.argument(shape);
        if self.random.percent(50) {
            return argument;
        }
        let seven = self.constant(7, self.element);
        self.fill(&seven, &argument)
    }

    /// `linalg.name ins(inputs) outs(..) tail`, into a new [`init`](Self::init) of the given shape.
    pub fn named(&mut self, name: &str, inputs: &[Array], shape: &[Extent], tail: &str) -> Array {
        let init = self.init(shape);
        self.write_into(&format!("linalg.{name} {}", operands("ins", inputs)), &init, tail)
    }

    /// The name of an `arith` op to reduce with.
    pub fn combiner(&mut self) -> &'static str {
        let combiners = self.element.combiners();
        if self.any_combiner { self.random.pick(combiners) } else { combiners[0] }
    }

    /// A subscript over loops with the given extents, and the size that it needs.
    fn subscript(&mut self, loops: &[Extent]) -> (String, Extent) {
        let a = self.random.below(loops.len());
        let b = self.random.below(loops.len());
        let last_a = (loops[a].size - 1).max(0);
        let last_b = (loops[b].size - 1).max(0);
        let (text, last) = match self.random.below(17) {
            0 | 1 => (format!("d{a} + d{b}"), last_a + last_b),
            2 => (format!("d{a} * 2 + d{b}"), last_a * 2 + last_b),
            3 => (format!("d{a} floordiv 2"), last_a / 2),
            4 => (format!("d{a} mod 3"), 2),
            5 => (format!("{last_a} - d{a}"), last_a),
            6 => (format!("d{a} + 2"), last_a + 2),
            7 => ("1".into(), 1),
            8 => (format!("d{a} mod 4 + d{b} floordiv 4"), 3 + last_b / 4),
            _ => return (format!("d{a}"), loops[a]),
        };
        (text, self.extent(last + 1))
    }

    /// A new argument that is read along one or two of the `loops`.
    fn side_input(&mut self, loops: &[Extent]) -> Access {
        let rank = 1 + self.random.below(2);
        let (subscripts, shape): (Vec<_>, Vec<_>) = if self.compound_subscripts {
            (0..rank).map(|_| self.subscript(loops)).unzip()
        } else {
            let order = self.random.permutation(loops.len());
            order.into_iter().take(rank).map(|dim| (format!("d{dim}"), loops[dim])).unzip()
        };
        Access::new(&self.argument(&shape), subscripts)
    }

    /// An op whose first loops run over `input`. Each loop is a reduction with the given chance.
    pub fn random_generic(&mut self, input: &Array, reduction_percent: usize) -> Array {
        let mut loops = input.shape.clone();
        let mut inputs = vec![Access::whole(input)];
        if loops.is_empty() || loops.len() < 3 && self.random.percent(40) {
            let extent = self.any_extent();
            inputs.push(Access::along(&self.argument(&[extent]), &[loops.len()]));
            loops.push(extent);
        }
        if self.random.percent(60) {
            inputs.push(self.side_input(&loops));
        }
        let rank = loops.len();
        let reduces = Vec::from_iter((0..rank).map(|_| self.random.percent(reduction_percent)));
        let mut kept = self.random.permutation(rank);
        kept.retain(|&dim| !reduces[dim]);
        let init = self.init(&Vec::from_iter(kept.iter().map(|&dim| loops[dim])));

        let indexed = Vec::from_iter((0..rank).filter(|_| self.random.percent(30)));
        let reads_init = reduces.contains(&true) || self.random.percent(50);
        let combiner = self.combiner();
        let element = self.element;
        let output = [Access::along(&init, &kept)];
        let mut results = self.generic(&reduces, &inputs, &output, |w, ins, outs| {
            let bits = |(value, it): (&String, &Access)| w.bits_of(value, it.array.element);
            let mut numbers = Vec::from_iter(ins.iter().zip(&inputs).map(bits));
            numbers.extend(indexed.iter().map(|&dim| w.position(dim)));
            let digest = w.digest(&numbers);
            let term = w.element_from(&digest, element);
            if !reads_init {
                return vec![term];
            }
            vec![define!(w, "arith.{combiner} {}, {term} : {element}", outs[0])]
        });
        results.remove(0)
    }

    /// An op with two results: the sums along the last dimension, and a value for each element that
    /// may be the sum so far. Returns the second.
    pub fn scan(&mut self, input: &Array) -> Array {
        let rank = input.shape.len();
        let sums = self.init(&input.shape[..rank - 1]);
        let each = self.init(&input.shape);
        let reduces = Vec::from_iter((0..rank).map(|dim| dim == rank - 1));
        let outputs = [Access::whole(&sums), Access::whole(&each)];
        let mut results =
            self.generic(&reduces, &[Access::whole(input)], &outputs, |w, ins, outs| {
                let bits = w.bits_of(&ins[0], input.element);
                let digest = w.digest(&[bits]);
                let term = w.element_from(&digest, sums.element);
                let combiner = w.combiner();
                let sum = define!(w, "arith.{combiner} {}, {term} : {}", outs[0], sums.element);
                vec![sum.clone(), w.random.pick(&[sum, term])]
            });
        results.remove(1)
    }

    /// Pads the tensor `input` by up to 3 on each side.
    pub fn pad(&mut self, input: &Array) -> Array {
        let [low, high] =
            [(); 2].map(|()| Vec::from_iter(input.shape.iter().map(|_| self.random.between(0, 3))));
        let padded = |(dim, extent): (usize, &Extent)| Extent {
            size: extent.size + low[dim] + high[dim],
            ..*extent
        };
        let result = self.array(&Vec::from_iter(input.shape.iter().enumerate().map(padded)));
        let seven = self.constant(7, input.element);
        emit!(
            self,
            "{result} = tensor.pad {input} low[{}] high[{}] {{\n^bb0({}):\ntensor.yield {seven} : {}\n}} : {} to {}",
            list(low),
            list(high),
            list(dims(input.shape.len()).iter().map(|dim| format!("%{dim}: index"))),
            input.element,
            input.ty,
            result.ty
        );
        result
    }

    /// Takes a tensor of `i64` through floats. It keeps six digits, as libraries round `exp` differently.
    fn softmax(&mut self, input: &Array) -> Array {
        let ty = &input.ty;
        let floats = ty.replace("i64", "f64");
        let dimension = self.random.below(input.shape.len());
        let argument = self.argument(&input.shape);
        let init = define!(self, "arith.sitofp {argument} : {ty} to {floats}");
        let small = define!(
            self,
            "linalg.map ins({input} : {ty}) outs({init} : {floats}) (%bits: i64, %unused: f64) {{
%scale = arith.constant 1.0e-18 : f64
%large = arith.sitofp %bits : i64 to f64
%small = arith.mulf %large, %scale : f64
linalg.yield %small : f64\n}}"
        );
        let shares = define!(
            self,
            "linalg.softmax dimension({dimension}) ins({small} : {floats}) outs({init} : {floats}) -> {floats}"
        );
        input.named(define!(
            self,
            "linalg.map ins({shares} : {floats}) outs({argument} : {ty}) (%share: f64, %unused: i64) {{
%scale = arith.constant 999983.3 : f64
%large = arith.mulf %share, %scale : f64
%digits = arith.fptosi %large : f64 to i64
linalg.yield %digits : i64\n}}"
        ))
    }

    /// Packs one dimension of the tensor `input` into tiles, and unpacks it again half of the time.
    pub fn pack(&mut self, input: &Array) -> Array {
        let dim = self.random.below(input.shape.len());
        let tile = self.random.between(2, 4);
        let mut outer = input.shape.clone();
        outer[dim].size = (outer[dim].size + tile - 1) / tile;
        let order = self.random.permutation(outer.len());
        let shape =
            Vec::from_iter(order.iter().map(|&dim| outer[dim]).chain([Extent::fixed(tile)]));
        let layout =
            format!("outer_dims_perm = {order:?} inner_dims_pos = [{dim}] inner_tiles = [{tile}]");
        let padding =
            format!("padding_value({} : {})", self.constant(7, input.element), input.element);
        let relayout = |w: &mut Self, op: &str, source: &Array, padding: &str, shape: &[Extent]| {
            let init = w.argument(shape);
            let types = format!("{} -> {}", source.ty, init.ty);
            init.named(define!(w, "linalg.{op} {source} {padding} {layout} into {init} : {types}"))
        };
        let packed = relayout(self, "pack", input, &padding, &shape);
        if self.random.percent(50) {
            relayout(self, "unpack", &packed, "", &input.shape)
        } else {
            packed
        }
    }

    /// Adds a random op that reads `input`.
    pub fn consumer(&mut self, input: &Array) -> Array {
        let shape = &input.shape[..];
        let alone = std::slice::from_ref(input);
        let on_tensors = !self.on_buffers;
        match (self.random.below(14), shape) {
            (0 | 1, &[rows, inner]) => {
                let columns = self.any_extent();
                let inputs = [input.clone(), self.argument(&[inner, columns])];
                self.named("matmul", &inputs, &[rows, columns], "")
            }
            (0 | 1, &[length]) if length.size > 2 => {
                let window = self.extent(3);
                let output = self.extent(length.size - 2);
                let inputs = [input.clone(), self.argument(&[window])];
                self.named("conv_1d", &inputs, &[output], "")
            }
            (2, [_, ..]) => {
                let inputs = [input.clone(), self.argument(shape)];
                self.named("add", &inputs, shape, "")
            }
            (3, [_, _, ..]) => {
                let order = self.random.permutation(shape.len());
                let transposed = Vec::from_iter(order.iter().map(|&dim| shape[dim]));
                self.named("transpose", alone, &transposed, &format!("permutation = {order:?}"))
            }
            (4, [_, rest @ ..]) => {
                let name = format!("reduce {{ arith.{} }}", self.combiner());
                self.named(&name, alone, rest, "dimensions = [0]")
            }
            (5, [_] | [_, _]) => {
                let wider = [&[self.any_extent()], shape].concat();
                self.named("broadcast", alone, &wider, "dimensions = [0]")
            }
            (6, [_, ..]) if on_tensors => self.pad(input),
            (7, [_] | [_, _]) if on_tensors && shape.iter().all(|it| it.size > 0) => {
                self.pack(input)
            }
            (8, [_, _, ..]) if on_tensors && self.element == Element::Int(64) => {
                self.softmax(input)
            }
            (9, [_, ..]) if on_tensors => self.scan(input),
            _ => self.random_generic(input, 25),
        }
    }

    /// A new argument and up to three [consumers](Self::consumer) in a row. On tensors, the kernel
    /// returns the last outcome and some of the others.
    pub fn chain(&mut self) {
        let shape = self.any_shape(1, 3);
        let mut latest = self.argument(&shape);
        for remaining in (0..self.random.between(1, 3)).rev() {
            latest = self.consumer(&latest);
            if !self.on_buffers && (remaining == 0 || self.random.percent(25)) {
                self.returns(&latest);
            }
        }
    }
}
