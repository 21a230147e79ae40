//! Slices and reshapes of tensors and buffers, and the vector transfers on them.

use transform_dialects::interfaces::Slice;
use transform_dialects::memref;
use transform_ir::prelude::*;

use super::{Array, Extent, Writer, define, emit, list};

/// A slice, as its op spells it.
pub struct Part {
    /// `[offsets] [sizes] [strides]`
    pub lists: String,
    /// The shape of what stands for it.
    pub shape: Vec<Extent>,
    /// The numbers that the text shows.
    stated: Slice,
    dropped: Vec<bool>,
}

fn type_of(array: &Array) -> Type {
    array.ty.parse().expect("the writer spells valid types")
}

fn typed(extent: Extent) -> i64 {
    if extent.is_dynamic { DYNAMIC } else { extent.size }
}

impl Writer {
    /// An `index`: a constant, or an argument of which nothing is known.
    pub fn index(&mut self, value: i64) -> String {
        if self.random.percent(50) {
            return self.constant(value, "index");
        }
        let name = self.name();
        self.scalar_argument(&name, "index", &[value]);
        name
    }

    /// The entries of a list that mixes numbers and values.
    fn mixed(&mut self, entries: &[Extent]) -> String {
        list(
            entries
                .iter()
                .map(|it| if it.is_dynamic { self.index(it.size) } else { it.size.to_string() }),
        )
    }

    /// Any slice of something of the given shape, which has no empty dimension.
    pub fn any_part(&mut self, shape: &[Extent]) -> Part {
        let mut lists = [(); 3].map(|()| Vec::new());
        for whole in shape {
            let stride = if self.random.percent(20) { 2 } else { 1 };
            let offset =
                if self.random.percent(40) { 0 } else { self.random.between(0, whole.size - 1) };
            let most = (whole.size - offset + stride - 1) / stride;
            let size = [1, most, most, self.random.between(1, most)][self.random.below(4)];
            lists[0].push(self.extent(offset));
            lists[1].push(self.extent(size));
            lists[2].push(Extent { size: stride, is_dynamic: self.random.percent(5) });
        }
        lists[0].iter_mut().for_each(|offset| offset.is_dynamic &= self.random.percent(60));
        let dropped = Vec::from_iter(
            lists[1].iter().map(|&size| typed(size) == 1 && self.random.percent(50)),
        );
        let kept = lists[1].iter().zip(&dropped).filter(|(_, is_dropped)| !**is_dropped);
        let shape = kept.map(|(&size, _)| size).collect();
        let text = lists.clone().map(|entries| format!("[{}]", self.mixed(&entries)));
        let [offsets, sizes, strides] = lists
            .map(|entries| entries.into_iter().map(|it| OpFoldResult::index(typed(it))).collect());
        Part { lists: text.join(" "), shape, stated: Slice { offsets, sizes, strides }, dropped }
    }

    /// `tensor.extract_slice` or `memref.subview`.
    pub fn slice(&mut self, whole: &Array, part: &Part) -> Array {
        let mut result = self.array(&part.shape);
        let view = memref::SubView::infer_type(type_of(whole), &part.stated, &part.dropped);
        let op = if view.is_some() { "memref.subview" } else { "tensor.extract_slice" };
        result.ty = view.map_or(result.ty, |ty| ty.to_string());
        emit!(self, "{result} = {op} {whole}{} : {} to {}", part.lists, whole.ty, result.ty);
        result
    }

    /// `tensor.insert_slice`
    pub fn insert(&mut self, source: &Array, dest: &Array, lists: &str) -> Array {
        dest.named(define!(
            self,
            "tensor.insert_slice {source} into {dest}{lists} : {} into {}",
            source.ty,
            dest.ty
        ))
    }

    /// Inserts `source` into a new argument that is as large or larger, and may have more dimensions.
    pub fn insert_into_new(&mut self, source: &Array) -> Array {
        let mut sizes = source.shape.clone();
        for _ in 0..self.random.below(3) {
            sizes.insert(self.random.below(sizes.len() + 1), Extent::fixed(1));
        }
        let slack = if self.random.percent(50) { 0 } else { 2 };
        let room = Vec::from_iter(sizes.iter().map(|_| self.random.between(0, slack)));
        let grown = |(size, room): (&Extent, &i64)| Extent { size: size.size + room, ..*size };
        let dest = self.argument(&Vec::from_iter(sizes.iter().zip(&room).map(grown)));
        let offsets = list(room.iter().map(|&room| self.random.between(0, room)));
        let lists =
            format!("[{offsets}] [{}] [{}]", self.mixed(&sizes), list(vec![1; sizes.len()]));
        self.insert(source, &dest, &lists)
    }

    /// Splits dimensions of `source` into factors, of which some are 1.
    pub fn expand(&mut self, source: &Array) -> Array {
        let mut shape = Vec::new();
        let mut groups = Vec::new();
        for &whole in &source.shape {
            let divisors = Vec::from_iter((1..=whole.size).filter(|it| whole.size % it == 0));
            let factor = self.random.pick(&divisors);
            let is_split = shape.len() < 3 && self.random.percent(60);
            let sizes = if is_split { vec![factor, whole.size / factor] } else { vec![whole.size] };
            let hidden = self.random.below(sizes.len());
            groups.push(Vec::from_iter(shape.len()..shape.len() + sizes.len()));
            for (part, size) in sizes.into_iter().enumerate() {
                let is_dynamic = whole.is_dynamic && (part == hidden || self.random.percent(20));
                shape.push(Extent { size, is_dynamic });
            }
        }
        let mut result = self.array(&shape);
        let dialect = if source.is_buffer() { "memref" } else { "tensor" };
        if source.is_buffer() {
            let stated = Vec::from_iter(shape.iter().copied().map(typed));
            let ty = memref::ExpandShape::infer_type(type_of(source), &groups, &stated);
            result.ty = ty.expect("each view is strided").to_string();
        }
        let sizes = self.mixed(&shape);
        emit!(
            self,
            "{result} = {dialect}.expand_shape {source} {groups:?} output_shape [{sizes}] : {} into {}",
            source.ty,
            result.ty
        );
        result
    }

    /// Merges neighbouring dimensions of `source`, unless it is a buffer in which they may have gaps.
    pub fn collapse(&mut self, source: &Array) -> Array {
        let mut groups: Vec<Vec<usize>> = Vec::new();
        for dim in 0..source.shape.len() {
            match groups.last_mut().filter(|_| self.random.percent(55)) {
                Some(group) => group.push(dim),
                None => groups.push(vec![dim]),
            }
        }
        let merge = |group: &Vec<usize>| Extent {
            size: group.iter().map(|&dim| source.shape[dim].size).product(),
            is_dynamic: group.iter().any(|&dim| source.shape[dim].is_dynamic),
        };
        let mut result = self.array(&Vec::from_iter(groups.iter().map(merge)));
        let dialect = if source.is_buffer() { "memref" } else { "tensor" };
        if source.is_buffer() {
            let ty = type_of(source);
            let has_static_strides =
                ty.strides_and_offset().is_some_and(|it| !it.0.contains(&DYNAMIC));
            let is_decided = ty.layout().is_none() || ty.has_static_shape() && has_static_strides;
            let Some(merged) =
                memref::CollapseShape::infer_type(ty, &groups).filter(|_| is_decided)
            else {
                return source.clone();
            };
            result.ty = merged.to_string();
        }
        emit!(
            self,
            "{result} = {dialect}.collapse_shape {source} {groups:?} : {} into {}",
            source.ty,
            result.ty
        );
        result
    }

    /// Where a transfer on `array` goes: its subscripts, its attributes and its vector type. Along a
    /// dimension that is not `in_bounds` it may run, or even start, past the end.
    pub fn any_window(&mut self, array: &Array) -> (String, String, String) {
        let rank = array.shape.len();
        let count = self.random.between(1, 2).min(rank as i64) as usize;
        let mut along = if self.random.percent(70) {
            Vec::from_iter(0..rank)
        } else {
            self.random.permutation(rank)
        };
        along.drain(..rank - count);
        let is_whole = self.random.percent(35);
        let start = |it: &Extent| if is_whole { 0 } else { self.random.between(0, it.size - 1) };
        let mut starts = Vec::from_iter(array.shape.iter().map(start));
        let mut in_bounds = Vec::new();
        let mut lengths = String::new();
        for &dim in &along {
            let room = array.shape[dim].size - starts[dim];
            let is_clipped = self.random.percent(20);
            let length = match (is_clipped, is_whole) {
                (true, _) => self.random.between(1, room + 2),
                (_, true) => room,
                _ => self.random.between(1, room),
            };
            starts[dim] += if is_clipped && self.random.percent(20) { room + 1 } else { 0 };
            in_bounds.push(!is_clipped);
            lengths += &format!("{length}x");
        }
        let map = format!(
            "({}) -> ({})",
            list(super::dims(rank)),
            list(along.iter().map(|dim| format!("d{dim}")))
        );
        (
            list(starts.into_iter().map(|start| self.index(start))),
            format!("{{in_bounds = {in_bounds:?}, permutation_map = affine_map<{map}>}}"),
            format!("vector<{lengths}{}>", array.element),
        )
    }

    /// Reads a window of `array`, and has the kernel return the vector.
    pub fn read_window(&mut self, array: &Array, (at, attributes, ty): &(String, String, String)) {
        let padding = self.constant(-1, array.element);
        let vector = define!(
            self,
            "vector.transfer_read {array}[{at}], {padding} {attributes} : {}, {ty}",
            array.ty
        );
        self.returns_value(&vector, ty);
    }

    /// Writes a new number to each element of a window of `array`.
    pub fn write_window(
        &mut self,
        array: &Array,
        (at, attributes, ty): &(String, String, String),
    ) -> Array {
        let vector = self.any_vector(ty);
        let op = format!(
            "vector.transfer_write {vector}, {array}[{at}] {attributes} : {ty}, {}",
            array.ty
        );
        if array.is_buffer() {
            self.line(&op);
            return array.clone();
        }
        array.named(self.define(op))
    }

    /// A constant vector of type `ty` whose elements all differ.
    pub fn any_vector(&mut self, ty: &str) -> String {
        let count =
            ty.parse::<Type>().ok().and_then(Type::num_elements).expect("a static vector type");
        let first = self.random.between(100, 900) * 100;
        let flat = format!("vector<{count}x{}>", self.element);
        let numbers = self.define_first(format!(
            "arith.constant dense<[{}]> : {flat}",
            list(first..first + count)
        ));
        self.define_first(format!("vector.shape_cast {numbers} : {flat} to {ty}"))
    }
}
