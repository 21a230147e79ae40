//! One vector op of any shape, with the steps that lower it and then what it has become.

use crate::family::{Family, Kernel, Schedule};
use crate::steps::Step;
use crate::steps::cleanups::CANONICALIZE;
use crate::steps::vector::*;
use crate::write::{Element, Extent, Vector, Writer, define, dims, emit, list};

pub const FAMILY: Family = Family { name: "vector_lowering", write, least_transformed: 70 };

type WriteKernel = fn(&mut Writer);

const KINDS: &[(&str, WriteKernel, &[Step])] = &[
    ("contraction", contraction, &[CONTRACTIONS]),
    ("contraction", contraction, &[CONTRACTIONS, CONTRACTIONS, LEADING_ONES]),
    ("contraction", contraction, &[CONTRACTIONS]),
    ("outer product", outer_product, &[OUTER_PRODUCTS]),
    ("product of broadcasts", product_of_broadcasts, &[TO_OUTER_PRODUCTS]),
    ("reduction", reduction, &[MULTI_REDUCTIONS]),
    ("reduction", reduction, &[MULTI_REDUCTIONS]),
    ("scan", scan, &[SCANS]),
    ("broadcast", broadcast, &[BROADCASTS]),
    ("shape cast", shape_cast, &[SHAPE_CASTS]),
    ("transpose", transpose, &[TRANSPOSES, TRANSPOSES, TRANSPOSES, UNIT_DIMS]),
    ("transpose", transpose, &[TRANSPOSES]),
    ("rows", rows, &[BITCASTS, INTERLEAVES, TO_SHUFFLES, FROM_ELEMENTS, TO_ELEMENTS]),
    ("gather", gather, &[GATHERS, MASKED_TRANSFERS]),
    ("masks", masks, &[MASKS, MATERIALIZE_MASKS, LEADING_ONES]),
    ("narrow", narrow, &[NARROW_TYPES]),
    ("narrow", narrow, &[NARROW_TYPES]),
    ("unit dimensions", unit_dimensions, &[LEADING_ONES, UNIT_DIMS, SINK]),
];

const AFTERWARDS: &[Step] =
    &[OUTER_PRODUCTS, BROADCASTS, TRANSPOSES, SHAPE_CASTS, LEADING_ONES, CANONICALIZE];

fn write(mut w: Writer) -> Kernel {
    let (kind, write, steps) = w.random.pick(KINDS);
    w.element = w.random.pick(&[Element::Int(32), Element::Int(8), Element::Float(32)]);
    write(&mut w);
    let most = steps.len().min(3) as i64;
    w.finish(kind, Schedule::of(steps, most..=most).then(AFTERWARDS, 0..=2))
}

fn any_kind(w: &mut Writer) -> &'static str {
    match w.element {
        _ if w.random.percent(50) => "add",
        Element::Int(_) => w.random.pick(&["mul", "minui", "maxsi", "and", "or", "xor"]),
        Element::Float(_) => w.random.pick(&["minnumf", "maximumf"]),
    }
}

fn shuffled(w: &mut Writer, items: &[usize]) -> Vec<usize> {
    w.random.permutation(items.len()).into_iter().map(|place| items[place]).collect()
}

fn picked(shape: &[i64], dims: &[usize]) -> Vec<i64> {
    dims.iter().map(|&dim| shape[dim]).collect()
}

fn contraction(w: &mut Writer) {
    // For each loop, whether the left factor, the right one and the result run along it.
    const REDUCED: [bool; 3] = [true, true, false];
    let others = [[true, false, true], [false, true, true], [true; 3], REDUCED];
    let mut roles = others[..w.random.below(3)].to_vec();
    roles.extend((0..w.random.pick(&[0, 0, 1, 2])).map(|_| w.random.pick(&others)));
    let place = if w.random.percent(70) { roles.len() } else { w.random.below(roles.len() + 1) };
    roles.insert(place, REDUCED);
    let space = w.vector_shape(roles.len() as i64, roles.len() as i64);

    let narrow = if w.element == Element::Int(32) && w.random.percent(30) {
        Element::Int(8)
    } else {
        w.element
    };
    let mut maps = Vec::new();
    let [lhs, rhs, acc] = [(0, narrow), (1, narrow), (2, w.element)].map(|(operand, element)| {
        let along = Vec::from_iter((0..roles.len()).filter(|&dim| roles[dim][operand]));
        let along = shuffled(w, &along);
        let results = list(along.iter().map(|dim| format!("d{dim}")));
        maps.push(format!("affine_map<({}) -> ({results})>", list(dims(roles.len()))));
        w.vector(&picked(&space, &along), element)
    });
    let iterators =
        Vec::from_iter(roles.iter().map(|it| if it[2] { "parallel" } else { "reduction" }));
    let op = format!(
        "vector.contract {{indexing_maps = [{}], iterator_types = {iterators:?}, kind = #vector.kind<{}>}} \
         {lhs}, {rhs}, {acc} : {}, {} into {}",
        list(maps),
        any_kind(w),
        lhs.ty,
        rhs.ty,
        acc.ty
    );
    w.returns_masked(&op, &acc.ty, &space);
}

fn outer_product(w: &mut Writer) {
    let shape = w.vector_shape(1, 2);
    let [lhs, rhs, acc] = [&shape[..1], &shape[1..], &shape].map(|it| w.vector(it, w.element));
    let tail = format!("{{kind = #vector.kind<{}>}} : {}, {}", any_kind(w), lhs.ty, rhs.ty);
    w.returns_op(&format!("vector.outerproduct {lhs}, {rhs} {tail}"), &acc.ty);
    w.returns_masked(&format!("vector.outerproduct {lhs}, {rhs}, {acc} {tail}"), &acc.ty, &shape);
}

fn product_of_broadcasts(w: &mut Writer) {
    let [m, n] = [(); 2].map(|()| w.random.between(1, 3));
    let stretched = if w.random.percent(20) { 1 } else { m };
    let [column, row] = [stretched, n].map(|size| w.vector(&[size], w.element));
    let [ty, flipped] = [[m, n], [n, m]].map(|shape| Vector::type_of(&shape, w.element));
    let columns = define!(w, "vector.broadcast {column} : {} to {flipped}", column.ty);
    let columns = define!(w, "vector.transpose {columns}, [1, 0] : {flipped} to {ty}");
    let rows = define!(w, "vector.broadcast {row} : {} to {ty}", row.ty);
    let multiply = if matches!(w.element, Element::Int(_)) { "muli" } else { "mulf" };
    w.returns_op(&format!("arith.{multiply} {rows}, {columns} : {ty}"), &ty);
}

fn reduction(w: &mut Writer) {
    let shape = w.vector_shape(1, 4);
    let (reduced, kept): (Vec<usize>, Vec<usize>) =
        (0..shape.len()).partition(|_| w.random.percent(55));
    let source = w.vector(&shape, w.element);
    let acc = w.vector(&picked(&shape, &kept), w.element);
    let kind = any_kind(w);
    let op = format!(
        "vector.multi_reduction <{kind}>, {source}, {acc} {reduced:?} : {} to {}",
        source.ty, acc.ty
    );
    w.returns_masked(&op, &acc.ty, &shape);
}

fn scan(w: &mut Writer) {
    let mut shape = w.vector_shape(2, 3);
    let source = w.vector(&shape, w.element);
    let along = w.random.below(shape.len());
    shape.remove(along);
    let initial = w.vector(&shape, w.element);
    let is_inclusive = w.random.percent(50);
    let kind = any_kind(w);
    emit!(
        w,
        "%scanned, %last = vector.scan <{kind}>, {source}, {initial} {{inclusive = {is_inclusive}, reduction_dim = {along}}} : {}, {}",
        source.ty,
        initial.ty
    );
    w.returns_value("%scanned", &source.ty);
    w.returns_value("%last", &initial.ty);
}

fn broadcast(w: &mut Writer) {
    let shape = w.vector_shape(1, 4);
    let first = w.random.below(shape.len());
    let small = shape[first..].iter().map(|&size| if w.random.percent(40) { 1 } else { size });
    let small = Vec::from_iter(small);
    let source = w.vector(&small, w.element);
    let ty = Vector::type_of(&shape, w.element);
    w.returns_op(&format!("vector.broadcast {source} : {} to {ty}", source.ty), &ty);
}

fn shape_cast(w: &mut Writer) {
    let factors = Vec::from_iter((0..w.random.between(1, 4)).map(|_| w.random.pick(&[2, 2, 3, 5])));
    let last = Vec::from_iter(w.random.percent(30).then_some(2));
    let [from, to] = [(); 2].map(|()| {
        let mut shape = vec![1; w.random.between(1, 3) as usize];
        for factor in &factors {
            let dim = w.random.below(shape.len());
            shape[dim] *= factor;
        }
        [shape, last.clone()].concat()
    });
    let source = w.vector(&from, w.element);
    let ty = Vector::type_of(&to, w.element);
    w.returns_op(&format!("vector.shape_cast {source} : {} to {ty}", source.ty), &ty);
}

fn transpose(w: &mut Writer) {
    let mut shape = w.vector_shape(2, 4);
    let mut order = w.random.permutation(shape.len());
    if w.random.percent(40) {
        shape = w.random.pick(&[vec![4, 1, 8], vec![8, 1, 8], vec![16, 1, 16]]);
        order = w.random.pick(&[vec![2, 1, 0], vec![1, 2, 0]]);
    }
    // Floats repeat too much to show a misplaced one, unless they are made of integers.
    let numbers = w.vector(&shape, Element::Int(16));
    let [from, to] =
        [&shape, &picked(&shape, &order)].map(|it| Vector::type_of(it, Element::Float(32)));
    let source = define!(w, "arith.sitofp {numbers} : {} to {from}", numbers.ty);
    w.returns_op(&format!("vector.transpose {source}, {order:?} : {from} to {to}"), &to);
}

fn rows(w: &mut Writer) {
    let mut shape = w.vector_shape(1, 3);
    let count: i64 = shape.iter().product();
    let [even, odd] = [(); 2].map(|()| w.vector(&shape, Element::Int(32)));
    *shape.last_mut().unwrap() *= 2;
    let [doubled, halves] = [32, 16].map(|bits| Vector::type_of(&shape, Element::Int(bits)));
    let ty = &even.ty;
    w.returns_op(&format!("vector.bitcast {even} : {ty} to {halves}"), &halves);
    w.returns_op(&format!("vector.interleave {even}, {odd} : {ty} -> {doubled}"), &doubled);
    let both = w.vector(&shape, Element::Int(32));
    emit!(w, "%low, %high = vector.deinterleave {both} : {doubled} -> {ty}");
    w.returns_value("%low", ty);
    w.returns_value("%high", ty);
    emit!(w, "%elements:{count} = vector.to_elements {odd} : {ty}");
    let reversed = list((0..count).rev().map(|number| format!("%elements#{number}")));
    w.returns_op(&format!("vector.from_elements {reversed} : {ty}"), ty);
}

fn gather(w: &mut Writer) {
    w.on_buffers = true;
    let table = w.argument(&[Extent::fixed(8)]);
    let shape = w.vector_shape(1, 3);
    let bits = w.vector(&shape, Element::Int(3));
    let index_type = Vector::type_of(&shape, Element::Int(32));
    let indices = define!(w, "arith.extui {bits} : {} to {index_type}", bits.ty);
    let [mask, outer] = [(); 2].map(|()| w.mask(&shape));
    let [own, other] = [(); 2].map(|()| w.vector(&shape, w.element));
    let ty = &own.ty;
    let op = format!(
        "vector.gather {table}[%zero] [{indices}], {mask}, {own} : {}, {index_type}, {}, {ty} into {ty}",
        table.ty, mask.ty
    );
    w.returns_op(&op, ty);
    let masked = define!(w, "vector.mask {outer} {{ {op} }} : {} -> {ty}", outer.ty);
    w.returns_op(&format!("arith.select {outer}, {masked}, {other} : {}, {ty}", outer.ty), ty);
}

fn masks(w: &mut Writer) {
    let shape = w.vector_shape(1, 3);
    let ty = Vector::type_of(&shape, Element::Int(1));
    let constant = Vec::from_iter(shape.iter().map(|&size| w.random.between(1, size)));
    w.returns_op(&format!("vector.constant_mask {constant:?} : {ty}"), &ty);
    let sizes = Vec::from_iter(shape.iter().map(|_| w.name()));
    for size in &sizes {
        let values = [(); 4].map(|()| w.random.between(-1, 5));
        w.scalar_argument(size, "index", &values);
    }
    w.returns_op(&format!("vector.create_mask {} : {ty}", list(sizes)), &ty);
}

fn narrow(w: &mut Writer) {
    let type_of = |lanes: u32, bits: u32| Vector::type_of(&[lanes.into()], Element::Int(bits));
    let extend = w.random.pick(&["extsi", "extui"]);
    let odd = w.random.pick(&[2, 3, 4, 4, 5, 7, 12]);
    let whole = w.random.pick(&[8, 16, 32]);
    let result = type_of(whole, 64);
    let cast = match w.random.below(4) {
        0 => {
            let source = w.vector(&[whole.into()], Element::Int(odd));
            format!("arith.{extend} {source} : {} to {result}", source.ty)
        }
        1 => {
            let source = w.vector(&[odd.into()], Element::Int(whole));
            let lanes =
                define!(w, "vector.bitcast {source} : {} to {}", source.ty, type_of(whole, odd));
            format!("arith.{extend} {lanes} : {} to {result}", type_of(whole, odd))
        }
        2 => {
            let bits = w.random.pick(&[16, 64]);
            let source = w.vector(&[whole.into()], Element::Int(bits));
            let lanes =
                define!(w, "arith.trunci {source} : {} to {}", source.ty, type_of(whole, odd));
            let packed = type_of(odd, whole);
            return w.returns_op(
                &format!("vector.bitcast {lanes} : {} to {packed}", type_of(whole, odd)),
                &packed,
            );
        }
        _ => {
            let source = w.vector(&[4, 8], Element::Int(odd));
            let [moved, wide] = [odd, 32].map(|bits| Vector::type_of(&[8, 4], Element::Int(bits)));
            let lanes = define!(w, "vector.transpose {source}, [1, 0] : {} to {moved}", source.ty);
            return w.returns_op(&format!("arith.{extend} {lanes} : {moved} to {wide}"), &wide);
        }
    };
    w.returns_op(&cast, &result);
}

fn unit_dimensions(w: &mut Writer) {
    w.element = Element::Int(32);
    let shape = [vec![1; w.random.below(3)], w.vector_shape(1, 3)].concat();
    let [first, second] = [(); 2].map(|()| w.vector(&shape, w.element));
    let ty = &first.ty;
    let three = w.constant(3, "index");
    emit!(
        w,
        "%sum = scf.for %i = %zero to {three} step %one iter_args(%so_far = {first}) -> {ty} {{"
    );
    emit!(w, "%next = arith.subi {second}, %so_far : {ty}\nscf.yield %next : {ty}\n}}");

    let sizes = Vec::from_iter(shape.iter().map(|&size| w.random.between(1, size)));
    let offsets = Vec::from_iter(shape.iter().zip(&sizes).map(|(whole, part)| whole - part));
    let strides = vec![1; shape.len()];
    let part = Vector::type_of(&sizes, w.element);
    let slice = define!(
        w,
        "vector.extract_strided_slice %sum {{offsets = {offsets:?}, sizes = {sizes:?}, strides = {strides:?}}} : {ty} to {part}"
    );
    let origin = vec![0; shape.len()];
    let merged = define!(
        w,
        "vector.insert_strided_slice {slice}, {first} {{offsets = {origin:?}, strides = {strides:?}}} : {part} into {ty}"
    );
    let depth = w.random.below(shape.len()) + 1;
    let inner = w.vector(&shape[depth..], w.element);
    let position = &offsets[..depth];
    w.returns_op(
        &format!("vector.insert {inner}, {merged} {position:?} : {} into {ty}", inner.ty),
        ty,
    );
}
