//! Canonicalization keeps the meaning of random programs that rearrange vectors.

use std::collections::HashMap;

use fastrand::Rng;
use transform_dialects::func;
use transform_ir::prelude::*;

/// The sizes of a vector, or `None` for a scalar.
type Shape = Option<Vec<i64>>;

/// Writes a function whose values all have one element type.
struct Generator {
    rng: Rng,
    element: &'static str,
    values: Vec<(String, Shape)>,
    arguments: Vec<String>,
    lines: Vec<String>,
}

fn count(sizes: &[i64]) -> i64 {
    sizes.iter().product()
}

impl Generator {
    fn ty(&self, shape: &Shape) -> String {
        let Some(sizes) = shape else { return self.element.to_owned() };
        let sizes: String = sizes.iter().map(|size| format!("{size}x")).collect();
        format!("vector<{sizes}{}>", self.element)
    }

    fn argument(&mut self, ty: &str) -> String {
        self.arguments.push(format!("%a{}: {ty}", self.arguments.len()));
        format!("%a{}", self.arguments.len() - 1)
    }

    fn define(&mut self, op: String) -> String {
        self.lines.push(format!("%{} = {op}", self.lines.len()));
        format!("%{}", self.lines.len() - 1)
    }

    fn index(&mut self, value: i64) -> String {
        match self.rng.u8(..3) {
            0 => self.argument("index"),
            _ => self.define(format!("arith.constant {value} : index")),
        }
    }

    /// An earlier value of this shape, or a new one.
    fn operand(&mut self, shape: &Shape) -> String {
        let (ty, sizes) = (self.ty(shape), shape.clone().unwrap_or_default());
        let earlier: Vec<_> = self.values.iter().filter(|value| value.1 == *shape).collect();
        match (self.rng.u8(..8), self.rng.choice(earlier)) {
            (..4, Some(value)) => value.0.clone(),
            (4, _) if self.element == "i8" && !sizes.is_empty() => {
                let bytes: String =
                    (0..count(&sizes)).map(|_| format!("{:02X}", self.rng.u8(..))).collect();
                self.define(format!("arith.constant dense<\"0x{bytes}\"> : {ty}"))
            }
            (4.., _) if self.element == "i1" && !sizes.is_empty() => {
                let bounds: Vec<i64> =
                    sizes.iter().map(|&size| self.rng.i64(0..size + 3)).collect();
                let bounds: Vec<String> = bounds.into_iter().map(|it| self.index(it)).collect();
                self.define(format!("vector.create_mask {} : {ty}", bounds.join(", ")))
            }
            (5, _) if shape.is_some() => {
                let elements: Vec<String> =
                    (0..count(&sizes)).map(|_| self.operand(&None)).collect();
                self.define(format!("vector.from_elements {} : {ty}", elements.join(", ")))
            }
            _ => self.argument(&ty),
        }
    }

    fn sizes(&mut self, rank: usize) -> Vec<i64> {
        (0..rank).map(|_| self.rng.i64(1..4)).collect()
    }

    /// The offsets and the sizes of a box.
    fn box_in(&mut self, sizes: &[i64]) -> (Vec<i64>, Vec<i64>) {
        let span = |&size: &i64| {
            let extent = self.rng.i64(1..=size + 1).min(size);
            (self.rng.i64(0..=size - extent), extent)
        };
        sizes.iter().map(span).unzip()
    }

    /// An op on `value`, and the shape of its result.
    fn rearrange(&mut self, value: &str, shape: &Shape) -> (String, Shape) {
        let (from, sizes) = (self.ty(shape), shape.clone().unwrap_or_default());
        let (rank, depth) = (sizes.len(), self.rng.usize(..=sizes.len()));
        let position: Vec<i64> = sizes[..depth].iter().map(|&size| self.rng.i64(0..size)).collect();
        let inner = (depth < rank).then(|| sizes[depth..].to_vec());
        let (op, result) = match if rank == 0 { 0 } else { self.rng.u8(..9) } {
            0 => {
                let added = self.rng.usize(..=3usize.saturating_sub(rank));
                let mut result = self.sizes(added);
                result.extend(
                    sizes.iter().map(|&size| if size == 1 { self.rng.i64(1..3) } else { size }),
                );
                (format!("vector.broadcast {value}"), result)
            }
            1 => {
                let (mut result, mut rest) = (Vec::new(), count(&sizes));
                for _ in 0..self.rng.u8(..3) {
                    let factor = Some(self.rng.i64(1..4)).filter(|it| rest % it == 0).unwrap_or(1);
                    result.push(factor);
                    rest /= factor;
                }
                result.insert(self.rng.usize(..=result.len()), rest);
                (format!("vector.shape_cast {value}"), result)
            }
            2 => {
                let mut order: Vec<usize> = (0..rank).collect();
                self.rng.shuffle(&mut order);
                (
                    format!("vector.transpose {value}, {order:?}"),
                    order.iter().map(|&it| sizes[it]).collect(),
                )
            }
            3 => {
                let sliced = depth.max(1);
                let ((offsets, extents), strides) =
                    (self.box_in(&sizes[..sliced]), vec![1; sliced]);
                let lists =
                    format!("offsets = {offsets:?}, sizes = {extents:?}, strides = {strides:?}");
                (
                    format!("vector.extract_strided_slice {value} {{{lists}}}"),
                    [&extents, &sizes[sliced..]].concat(),
                )
            }
            4 => {
                let (offsets, extents) = self.box_in(&sizes);
                let part = Some(extents[depth.min(rank - 1)..].to_vec());
                let strides = vec![1; rank - depth.min(rank - 1)];
                let (new, ty) = (self.operand(&part), self.ty(&part));
                let lists = format!("offsets = {offsets:?}, strides = {strides:?}");
                return (
                    format!(
                        "vector.insert_strided_slice {new}, {value} {{{lists}}} : {ty} into {from}"
                    ),
                    shape.clone(),
                );
            }
            5 => {
                let mask: Vec<i64> =
                    (0..self.rng.u8(1..5)).map(|_| self.rng.i64(0..2 * sizes[0])).collect();
                let op = format!(
                    "vector.shuffle {value}, {} {mask:?} : {from}, {from}",
                    self.operand(shape)
                );
                return (op, Some([&[mask.len() as i64], &sizes[1..]].concat()));
            }
            6 => {
                let (new, ty) = (self.operand(&inner), self.ty(&inner));
                return (
                    format!("vector.insert {new}, {value}{position:?} : {ty} into {from}"),
                    shape.clone(),
                );
            }
            _ => {
                return (
                    format!("vector.extract {value}{position:?} : {} from {from}", self.ty(&inner)),
                    inner,
                );
            }
        };
        let result = Some(result);
        (format!("{op} : {from} to {}", self.ty(&result)), result)
    }
}

fn program(seed: u64) -> String {
    let (rng, element) = (Rng::with_seed(seed), if seed.is_multiple_of(4) { "i1" } else { "i8" });
    let mut g = Generator { rng, element, values: vec![], arguments: vec![], lines: vec![] };
    let rank = g.rng.usize(..4);
    let mut shape = (rank > 0).then(|| g.sizes(rank));
    let mut value = g.operand(&shape);
    for _ in 0..g.rng.u8(2..7) {
        g.values.push((value.clone(), shape.clone()));
        let op;
        (op, shape) = g.rearrange(&value, &shape);
        value = g.define(op);
    }
    let (arguments, body, ty) = (g.arguments.join(", "), g.lines.join("\n"), g.ty(&shape));
    format!("func.func @f({arguments}) -> {ty} {{\n{body}\nreturn {value} : {ty}\n}}")
}

/// The element of a scalar or vector at each position.
type Elements = HashMap<Vec<i64>, i64>;

fn sizes_of(ir: &Ir, value: Value) -> &'static [i64] {
    value.ty(ir).shape().unwrap_or_default()
}

/// All positions in row-major order.
fn positions(sizes: &[i64]) -> Vec<Vec<i64>> {
    sizes.iter().fold(vec![vec![]], |outer, &size| {
        outer
            .iter()
            .flat_map(|start| (0..size).map(move |it| [start, &[it][..]].concat()))
            .collect()
    })
}

/// The element of a result of `op` at `at`, which is number `flat` of all its results' elements.
fn element(ir: &Ir, op: Op, inputs: &[&Elements], at: &[i64], flat: usize) -> i64 {
    let list = |name: &str| -> Vec<i64> {
        let attr = op.attr(ir, name).unwrap();
        let listed = || attr.as_array().unwrap().iter().map(|it| it.as_i64().unwrap()).collect();
        attr.as_i64_array().map_or_else(listed, <[i64]>::to_vec)
    };
    let sizes = || sizes_of(ir, op.operand(ir, 0));
    let scalar = |operand: usize| inputs[operand][&vec![]];
    match op.name(ir).as_str() {
        "arith.constant" => {
            let value = op.attr(ir, "value").unwrap();
            let number = value.dense_elements().map_or(value, |all| all[flat]);
            number.as_bool().map_or_else(|| number.as_i64().unwrap(), i64::from)
        }
        "arith.subi" => scalar(0) - scalar(1),
        "vector.create_mask" => (0..at.len()).all(|dim| at[dim] < scalar(dim)).into(),
        "vector.constant_mask" => at.iter().zip(list("mask_dim_sizes")).all(|(&a, b)| a < b).into(),
        "vector.from_elements" => scalar(flat),
        "vector.shape_cast" | "vector.to_elements" => inputs[0][&positions(sizes())[flat]],
        "vector.interleave" => inputs[flat % 2][&vec![at[0] / 2]],
        "vector.broadcast" => {
            let own = at[at.len() - sizes().len()..].iter().zip(sizes());
            inputs[0][&own.map(|(index, size)| index % size).collect::<Vec<_>>()]
        }
        "vector.transpose" => {
            let mut source = at.to_vec();
            list("permutation").iter().zip(at).for_each(|(&dim, &it)| source[dim as usize] = it);
            inputs[0][&source]
        }
        "vector.extract" => inputs[0][&[&list("static_position"), at].concat()],
        "vector.insert" => match at.strip_prefix(&list("static_position")[..]) {
            Some(inner) => inputs[0][inner],
            None => inputs[1][at],
        },
        "vector.extract_strided_slice" => {
            let mut source = at.to_vec();
            source.iter_mut().zip(list("offsets")).for_each(|(index, start)| *index += start);
            inputs[0][&source]
        }
        "vector.insert_strided_slice" => {
            let relative: Vec<i64> = at.iter().zip(list("offsets")).map(|(a, b)| a - b).collect();
            let inner = relative.strip_prefix(&vec![0; at.len() - sizes().len()][..]);
            *inner.and_then(|inner| inputs[0].get(inner)).unwrap_or(&inputs[1][at])
        }
        "vector.shuffle" => {
            let (row, rows) = (list("mask")[at[0] as usize], sizes()[0]);
            inputs[usize::from(row >= rows)][&[&[row % rows], &at[1..]].concat()]
        }
        name => panic!("cannot execute {name}"),
    }
}

fn execute(ir: &Ir, module: Op) -> Elements {
    let function = module.walk(ir).find(|op| op.is::<func::Func>(ir)).unwrap();
    let (body, mut rng) = (function.region(ir, 0), Rng::with_seed(0));
    let mut values: HashMap<Value, Elements> = HashMap::new();
    for &argument in body.arguments(ir) {
        let range = if argument.ty(ir).is_index() { 0..4 } else { 1000..1 << 40 };
        let elements = positions(sizes_of(ir, argument)).into_iter();
        values.insert(argument, elements.map(|at| (at, rng.i64(range.clone()))).collect());
    }
    for op in body.ops(ir) {
        for (index, result) in op.results(ir).enumerate() {
            let inputs: Vec<&Elements> = op.operands(ir).iter().map(|it| &values[it]).collect();
            let entry = |(flat, at): (usize, Vec<i64>)| {
                let element = element(ir, op, &inputs, &at, index + flat);
                (at, element)
            };
            let elements =
                positions(sizes_of(ir, result)).into_iter().enumerate().map(entry).collect();
            values.insert(result, elements);
        }
    }
    values[&body.ops(ir).last().unwrap().operand(ir, 0)].clone()
}

#[test]
fn canonicalization_keeps_every_element() {
    for seed in 0..2000 {
        let (text, rw) = (program(seed), &mut Rewriter::new());
        let module = transform_ir::parse_source(rw, &text, "random.mlir", Default::default())
            .unwrap_or_else(|error| panic!("{error}\n{text}"));
        let expected = execute(rw, module);
        transform_ir::rewrite::canonicalize(rw, module);
        let simplified = transform_ir::print_op(rw, module, Default::default());
        assert!(transform_ir::verify(rw, module).is_ok(), "{text}\n{simplified}");
        assert!(execute(rw, module) == expected, "{text}\n{simplified}");
    }
}
