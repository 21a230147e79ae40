//! Ops that look like pure values but read a buffer, with stores to that buffer around them.

use crate::family::{Family, Kernel, Schedule};
use crate::steps::Step;
use crate::steps::cleanups::*;
use crate::steps::loops::*;
use crate::steps::structured::*;
use crate::write::{Access, Array, Extent, Header, Writer, define, emit};

pub const FAMILY: Family = Family { name: "memory_in_bodies", write, least_transformed: 25 };

const TENSOR: &str = "tensor<4xi64>";

/// What a reader works with.
struct Operands {
    /// A buffer of two elements, 2 and 3 or 3 and 2, that the kernel swaps.
    state: Array,
    /// A tensor of two elements.
    short: Array,
    /// A tensor of four.
    long: Array,
    /// A buffer of six.
    data: Array,
}

/// Writes the same ops each time, which make a [`TENSOR`] that depends on the state.
type Reader = fn(&mut Writer, &Operands) -> String;

const READERS: &[(&str, Reader)] = &[
    ("tensor.pad", |w, it| {
        let result = w.name();
        emit!(w, "{result} = tensor.pad {} low[1] high[1] {{\n^bb0(%i: index):", it.short);
        let value = read(w, it);
        emit!(w, "tensor.yield {value} : i64\n}} : {} to {TENSOR}", it.short.ty);
        result
    }),
    ("tensor.generate", |w, it| {
        let result = w.name();
        emit!(w, "{result} = tensor.generate {{\n^bb0(%i: index):");
        let value = read(w, it);
        emit!(w, "tensor.yield {value} : i64\n}} : {TENSOR}");
        result
    }),
    ("linalg.generic", |w, it| {
        let output = [Access::whole(&it.long)];
        let body = |w: &mut Writer, _: &[String], outs: &[String]| {
            let value = read(w, it);
            vec![w.mix(&outs[0], &value)]
        };
        w.generic(&[false], &[], &output, body).remove(0).name
    }),
    ("scf.execute_region", |w, it| {
        let result = w.name();
        emit!(w, "{result} = scf.execute_region -> i64 {{");
        let value = read(w, it);
        emit!(w, "scf.yield {value} : i64\n}}");
        splat(w, &result)
    }),
    ("scf.for", |w, it| {
        let result =
            w.carry(&Header::scf("%zero", "%one", "%one"), "%prime", "i64", |w, _, _| read(w, it));
        splat(w, &result)
    }),
    ("vector.mask", |w, it| {
        let mask = define!(w, "vector.create_mask %one : vector<2xi1>");
        let pair = define!(
            w,
            "vector.mask {mask} {{ vector.transfer_read {}[%zero], %none : {}, vector<2xindex> }} : vector<2xi1> -> vector<2xindex>",
            it.state,
            it.state.ty
        );
        let first = define!(w, "vector.extract {pair}[0] : index from vector<2xindex>");
        let number = w.widen(&first, "index");
        splat(w, &number)
    }),
    ("memref.reshape", |w, it| {
        let Operands { data, state, .. } = it;
        let matrix = define!(
            w,
            "memref.reshape {data}({state}) : ({}, {}) -> memref<?x?xi64>",
            data.ty,
            state.ty
        );
        let value = define!(w, "memref.load {matrix}[%one, %zero] : memref<?x?xi64>");
        splat(w, &value)
    }),
];

fn read(w: &mut Writer, it: &Operands) -> String {
    let value = w.load(&it.state, "%zero");
    w.widen(&value, "index")
}

fn splat(w: &mut Writer, value: &str) -> String {
    define!(w, "tensor.splat {value} : {TENSOR}")
}

fn swap_state(w: &mut Writer, it: &Operands) {
    let [first, second] = ["%zero", "%one"].map(|at| w.load(&it.state, at));
    w.store(&first, &it.state, "%one");
    w.store(&second, &it.state, "%zero");
}

fn operands(w: &mut Writer) -> Operands {
    let [short, long] = [2, 4].map(|size| w.argument(&[Extent::fixed(size)]));
    w.on_buffers = true;
    let data = w.argument(&[Extent::fixed(6)]);
    let state = Array { ty: "memref<2xindex>".into(), ..w.array(&[Extent::fixed(2)]) };
    w.on_buffers = false;
    emit!(w, "%none = arith.constant 9 : index\n{state} = memref.alloca() : {}", state.ty);
    for (size, at) in [(2, "%zero"), (3, "%one")] {
        let size = w.constant(size, "index");
        w.store(&size, &state, at);
    }
    Operands { state, short, long, data }
}

fn write(mut w: Writer) -> Kernel {
    let (kind, reader) = w.random.pick(READERS);
    let it = operands(&mut w);
    // Without the swap, the steps may do what they like.
    let swaps = w.random.percent(85);
    let read_and_swap = |w: &mut Writer| {
        let tensor = it.long.named(reader(w, &it));
        if swaps {
            swap_state(w, &it);
        }
        tensor
    };
    let steps: &[Step] = match w.random.below(3) {
        0 => {
            for _ in 0..2 {
                let tensor = read_and_swap(&mut w);
                w.returns(&tensor);
            }
            &[CSE, CSE, DCE, CANONICALIZE, TILE, FUSE_SIBLING]
        }
        1 => {
            let digest =
                w.carry(&Header::affine("0", "4", 1), "%prime", "i64", |w, counter, so_far| {
                    let tensor = read_and_swap(w);
                    let value = w.load(&tensor, counter);
                    w.mix(so_far, &value)
                });
            w.returns_value(&digest, "i64");
            &[LICM, LICM, LICM, UNROLL, CSE, CANONICALIZE]
        }
        _ => {
            let tensor = read_and_swap(&mut w);
            let result = w.consumer(&tensor);
            w.returns(&result);
            &[FUSE, TILE, TILE_FORALL, FUSE_INTO, CANONICALIZE_TILING, CANONICALIZE]
        }
    };
    w.finish(kind, Schedule::of(steps, 2..=4))
}
