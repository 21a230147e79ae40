//! Chains of views of a buffer with accesses through them, under the pattern sets that move address arithmetic.

use super::tensor_rewrites::{GENERALIZE_ALL, ON_UNIT_DIMS, compute, patterns, small_shape};
use crate::family::{Family, Kernel, Schedule};
use crate::steps::Step;
use crate::steps::cleanups::*;
use crate::write::{Array, Writer, define, emit, list};

pub const FAMILY: Family = Family { name: "view_rewrites", write, least_transformed: 55 };

const STEPS: &[Step] = &[
    patterns!("memref.fold_memref_alias_ops"),
    patterns!("memref.fold_memref_alias_ops"),
    patterns!("memref.expand_strided_metadata"),
    patterns!("memref.extract_address_computations"),
    patterns!("memref.resolve_ranked_shaped_type_result_dims"),
    patterns!("memref.expand_ops"),
    Step::new("erase_dead_alloc_and_stores", |t| {
        t.all_functions();
        Some("transform.memref.erase_dead_alloc_and_stores %functions : (!op) -> ()".into())
    }),
    CANONICALIZE,
];

/// The elements of the contiguous `buffer` in two dimensions, by a shape that is data.
fn reshape(w: &mut Writer, buffer: &Array) -> Array {
    let count: i64 = buffer.shape.iter().map(|it| it.size).product();
    let sizes = [count / buffer.shape[0].size, buffer.shape[0].size];
    let listed = define!(w, "memref.alloca() : memref<2xindex>");
    for (size, position) in sizes.into_iter().zip(["%zero", "%one"]) {
        let size = w.index(size);
        emit!(w, "memref.store {size}, {listed}[{position}] : memref<2xindex>");
    }
    let shape = sizes.map(|size| w.extent(size));
    let view = w.array(&shape);
    emit!(
        w,
        "{view} = memref.reshape {buffer}({listed}) : ({}, memref<2xindex>) -> {}",
        buffer.ty,
        view.ty
    );
    view
}

fn any_view(w: &mut Writer, buffer: &Array) -> Array {
    match w.random.below(9) {
        _ if buffer.shape.is_empty() => buffer.clone(),
        0..4 => {
            let part = w.any_part(&buffer.shape);
            w.slice(buffer, &part)
        }
        4 | 5 => w.expand(buffer),
        6 if !buffer.ty.contains("strided") => reshape(w, buffer),
        _ => w.collapse(buffer),
    }
}

/// A `vector.load` or `vector.store` along the last dimension, if the type shows that to be contiguous.
fn access_row(w: &mut Writer, view: &Array, starts: &[i64], at: &str) {
    let is_contiguous =
        !view.ty.contains("strided") || view.ty.contains(" 1]") || view.ty.contains("[1]");
    let (Some(last), true) = (view.shape.last(), is_contiguous) else { return };
    let length = w.random.between(1, last.size - starts[starts.len() - 1]);
    let ty = format!("vector<{length}xi64>");
    if w.random.percent(50) {
        let vector = define!(w, "vector.load {view}[{at}] : {}, {ty}", view.ty);
        return w.returns_value(&vector, &ty);
    }
    let vector = w.any_vector(&ty);
    emit!(w, "vector.store {vector}, {view}[{at}] : {}, {ty}", view.ty);
}

fn any_access(w: &mut Writer, view: &Array) {
    let starts = Vec::from_iter(view.shape.iter().map(|it| w.random.between(0, it.size - 1)));
    let at = list(starts.iter().map(|&start| w.index(start)));
    match w.random.below(7) {
        0 => {
            let number = w.random.between(1, 99);
            let number = w.constant(number, "i64");
            w.store(&number, view, &at);
        }
        1 | 2 => access_row(w, view, &starts, &at),
        3..6 if !view.shape.is_empty() => {
            let window = w.any_window(view);
            for _ in 0..w.random.between(1, 3) {
                if w.random.percent(50) {
                    w.write_window(view, &window);
                } else {
                    w.read_window(view, &window);
                }
                if w.random.percent(25) {
                    let number = w.constant(-5, "i64");
                    w.store(&number, view, &at);
                }
            }
        }
        _ => {
            let element = w.load(view, &at);
            w.returns_value(&element, "i64");
        }
    }
}

fn write(mut w: Writer) -> Kernel {
    w.on_buffers = true;
    let shape = small_shape(&mut w);
    if w.random.percent(15) {
        let input = w.argument(&shape);
        compute(&mut w, &input);
        return w.finish(
            "generic ops",
            Schedule::of(&[GENERALIZE_ALL], 0..=1).then(ON_UNIT_DIMS, 1..=2),
        );
    }
    let mut views = vec![if w.random.percent(75) { w.argument(&shape) } else { w.made_up(&shape) }];
    for _ in 0..w.random.between(1, 3) {
        let view = any_view(&mut w, &views[views.len() - 1]);
        views.push(view);
    }
    for _ in 0..w.random.between(1, 4) {
        let view = if w.random.percent(70) {
            views[views.len() - 1].clone()
        } else {
            w.random.pick(&views)
        };
        any_access(&mut w, &view);
        if !view.shape.is_empty() && w.random.percent(15) {
            let size = define!(w, "memref.dim {view}, %zero : {}", view.ty);
            w.returns_value(&size, "index");
        }
    }
    // A kernel that only writes to its own buffer would print nothing.
    w.returns_value("%prime", "i64");
    w.finish("views", Schedule::of(STEPS, 1..=4))
}
