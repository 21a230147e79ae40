//! Loops that read a window of an array, update it and write it back, with other accesses in the way.

use crate::family::{Family, Kernel, Schedule};
use crate::steps::cleanups::*;
use crate::steps::loops::*;
use crate::steps::vectorize::*;
use crate::write::{Array, Extent, Header, Writer, define, dims, emit, list};

pub const FAMILY: Family = Family { name: "vector_hoisting", write, least_transformed: 50 };

fn write(w: Writer) -> Kernel {
    write_with(w, false)
}

/// The transfers of one window. Where the array may be too small, the loop does not run.
#[derive(Clone)]
struct Window {
    at: String,
    attributes: String,
    ty: String,
    /// The mask, and its type.
    mask: Option<(String, String)>,
    /// Whether the mask goes around the transfer, and not into it.
    is_wrapped: bool,
}

fn any_window(w: &mut Writer, array: &Array, is_scalable: bool) -> Window {
    let rank = array.shape.len();
    let mut along = w.random.permutation(rank);
    along.truncate(w.random.between(1, rank as i64) as usize);
    let starts = Vec::from_iter(array.shape.iter().map(|it| w.random.between(0, it.size - 1)));
    let mut lengths = vec![String::new(); rank];
    let mut in_bounds = Vec::new();
    for (position, &dim) in along.iter().enumerate() {
        let room = array.shape[dim].size - starts[dim];
        let scales = is_scalable && position + 1 == along.len();
        let is_clipped = scales || w.random.percent(30);
        let length = w.random.between(1, if is_clipped { room + 2 } else { room });
        lengths[dim] = if scales { format!("[{length}]x") } else { format!("{length}x") };
        in_bounds.push(!is_clipped);
    }
    let mask = w.random.percent(45).then(|| {
        let ty = format!("vector<{}i1>", lengths.concat());
        let bounds = list(
            Vec::from_iter(along.iter().map(|_| w.random.between(1, 3)))
                .into_iter()
                .map(|it| w.index(it)),
        );
        (define!(w, "vector.create_mask {bounds} : {ty}"), ty)
    });
    let map =
        format!("({}) -> ({})", list(dims(rank)), list(along.iter().map(|dim| format!("d{dim}"))));
    let mut at = Vec::from_iter(starts.into_iter().map(|start| w.index(start)));
    at[0] = define!(w, "arith.addi {}, %astray : index", at[0]);
    Window {
        at: list(at),
        attributes: format!("{{in_bounds = {in_bounds:?}, permutation_map = affine_map<{map}>}}"),
        ty: format!("vector<{}i64>", String::from_iter(along.iter().map(|&dim| &*lengths[dim]))),
        mask,
        is_wrapped: w.random.percent(50),
    }
}

impl Window {
    /// The transfer that is `head`, then the mask and the attributes, then `types`.
    fn transfer(&self, head: &str, types: &str, result: Option<&str>) -> String {
        let attributes = &self.attributes;
        let arrow = result.map(|ty| format!("-> {ty}")).unwrap_or_default();
        match &self.mask {
            None => format!("{head} {attributes} : {types}"),
            Some((mask, _)) if !self.is_wrapped => format!("{head}, {mask} {attributes} : {types}"),
            Some((mask, ty)) => {
                format!("vector.mask {mask} {{ {head} {attributes} : {types} }} : {ty} {arrow}")
            }
        }
    }

    fn read(&self, w: &mut Writer, array: &Array) -> String {
        let padding = w.constant(-1, "i64");
        let head = format!("vector.transfer_read {array}[{}], {padding}", self.at);
        w.define(self.transfer(&head, &format!("{}, {}", array.ty, self.ty), Some(&self.ty)))
    }

    fn write(&self, w: &mut Writer, vector: &str, array: &Array) -> Array {
        let head = format!("vector.transfer_write {vector}, {array}[{}]", self.at);
        let types = format!("{}, {}", self.ty, array.ty);
        if array.is_buffer() {
            w.line(&self.transfer(&head, &types, None));
            return array.clone();
        }
        array.named(w.define(self.transfer(&head, &types, Some(&array.ty))))
    }
}

/// The sum of all lanes, so that those which no transfer moves matter too.
fn total(w: &mut Writer, vector: &str, ty: &str) -> String {
    let zero = w.constant(0, "i64");
    let all = list(0..ty.matches('x').count());
    define!(w, "vector.multi_reduction <add>, {vector}, {zero} [{all}] : {ty} to i64")
}

/// Adds a scalar to each lane.
fn shifted(w: &mut Writer, vector: &str, ty: &str, shift: &str) -> String {
    let shift = define!(w, "vector.broadcast {shift} : i64 to {ty}");
    define!(w, "arith.addi {vector}, {shift} : {ty}")
}

/// A range that may be empty. If it is, `%astray` takes each window out of bounds.
fn any_range(w: &mut Writer) -> Header {
    let is_dynamic = w.random.percent(50);
    w.scalar_argument("%trips", "index", &[3, 0]);
    w.scalar_argument("%astray", "index", &[0, if is_dynamic { 100 } else { 0 }]);
    let end = if is_dynamic { "%trips".into() } else { w.constant(3, "index") };
    match w.random.percent(20) {
        true => Header::affine("0", &end, 1),
        false => Header::scf("%zero", &end, "%one"),
    }
}

/// A kernel of this family, whose vectors may be scalable.
pub fn write_with(mut w: Writer, is_scalable: bool) -> Kernel {
    w.spread = Some(20);
    let range = any_range(&mut w);
    if !is_scalable && w.random.percent(15) {
        carry_broadcast(&mut w, &range);
        return w.finish("broadcast", Schedule::of(&[HOIST_BROADCASTS], 1..=1));
    }
    w.on_buffers = w.random.percent(55);
    let sizes = Vec::from_iter((0..w.random.between(1, 2)).map(|_| w.random.between(1, 6)));
    let shape = Vec::from_iter(sizes.into_iter().map(|size| w.extent(size)));
    let [array, side] = arrays(&mut w, &shape);
    let windows = Vec::from_iter(
        (0..w.random.pick(&[1, 1, 1, 2])).map(|_| any_window(&mut w, &array, is_scalable)),
    );
    let side_window = any_window(&mut w, &side, is_scalable);

    let body = |w: &mut Writer, counter: &str, mut array: Array| {
        let mut shift = w.widen(counter, "index");
        if w.random.percent(50) {
            let other = side_window.read(w, &side);
            let other = total(w, &other, &side_window.ty);
            shift = w.mix(&shift, &other);
        }
        for window in &windows {
            let old = window.read(w, &array);
            let sum = total(w, &old, &window.ty);
            shift = w.mix(&shift, &sum);
            let new = shifted(w, &old, &window.ty, &shift);
            let mut written = window.clone();
            if w.random.percent(10) {
                written.mask = None;
            }
            array = written.write(w, &new, &array);
        }
        array
    };
    let nested =
        w.random.percent(35).then(|| Header::scf("%zero", &w.constant(2, "index"), "%one"));
    let (kind, step) = if w.on_buffers {
        w.repeat(&range, |w, counter| match &nested {
            Some(inner) => w.repeat(inner, |w, counter| drop(body(w, counter, array.clone()))),
            None => drop(body(w, counter, array.clone())),
        });
        ("buffers", HOIST_TRANSFERS)
    } else {
        let iterate =
            |w: &mut Writer, counter: &str, it: &str| body(w, counter, array.named(it)).name;
        let result = w.carry(&range, &array.name, &array.ty, |w, counter, it| match &nested {
            Some(inner) => w.carry(inner, it, &array.ty, iterate),
            None => iterate(w, counter, it),
        });
        w.returns(&array.named(result));
        ("tensors", HOIST_SUBSETS)
    };
    w.finish(kind, Schedule::of(&[step], 1..=3).then(&[CANONICALIZE], 0..=1))
}

/// The array that is updated, and one that is only read. Two buffers may be the same.
fn arrays(w: &mut Writer, shape: &[Extent]) -> [Array; 2] {
    if !w.on_buffers || w.random.percent(80) {
        return [w.argument(shape), w.argument(shape)];
    }
    let shared = w.callers_array(shape);
    ["%first", "%second"].map(|name| w.pass_as(name, &shared, false))
}

/// A loop that takes a row of the vector that it carries, and goes on with copies of a new row.
fn carry_broadcast(w: &mut Writer, range: &Header) {
    let (whole, row) = ("vector<3x2xi64>", "vector<2xi64>");
    let init = w.any_vector(whole);
    let position = w.random.pick(&["0", "2", "%one"]);
    let result = w.carry(range, &init, whole, |w, counter, carried| {
        let old = define!(w, "vector.extract {carried}[{position}] : {row} from {whole}");
        let counter = w.widen(counter, "index");
        let new = shifted(w, &old, row, &counter);
        if w.random.percent(15) {
            emit!(w, "vector.print {carried} : {whole}");
        }
        define!(w, "vector.broadcast {new} : {row} to {whole}")
    });
    w.returns_value(&result, whole);
}
