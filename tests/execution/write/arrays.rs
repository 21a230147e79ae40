//! Tensors and buffers: their types, making them with made-up contents, and printing them.

use std::fmt;

use super::{Access, Header, Writer, define, dims, emit, list};

/// A scalar type, by its width in bits.
#[derive(Clone, Copy, PartialEq)]
pub enum Element {
    Int(u32),
    Float(u32),
}

impl Element {
    /// The `arith` ops that are associative and commutative, and exact on small numbers. The first is the sum.
    pub fn combiners(self) -> &'static [&'static str] {
        match self {
            Self::Int(_) => {
                &["addi", "muli", "maxsi", "minsi", "maxui", "minui", "andi", "ori", "xori"]
            }
            Self::Float(_) => &["addf", "maximumf", "minimumf", "maxnumf", "minnumf"],
        }
    }
}

impl fmt::Display for Element {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Int(bits) => write!(out, "i{bits}"),
            Self::Float(bits) => write!(out, "f{bits}"),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Extent {
    pub size: i64,
    /// Whether the type hides the size.
    pub is_dynamic: bool,
}

impl Extent {
    /// A size that the type shows.
    pub fn fixed(size: i64) -> Self {
        Self { size, is_dynamic: false }
    }
}

/// A tensor or a buffer. It displays as its name.
#[derive(Clone)]
pub struct Array {
    pub name: String,
    pub shape: Vec<Extent>,
    pub element: Element,
    pub ty: String,
}

impl Array {
    pub fn is_buffer(&self) -> bool {
        self.ty.starts_with("memref")
    }

    /// `tensor` or `memref`.
    fn dialect(&self) -> &'static str {
        if self.is_buffer() { "memref" } else { "tensor" }
    }

    /// Another value of the same type.
    pub fn named(&self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self.clone() }
    }
}

impl fmt::Display for Array {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.name)
    }
}

impl Writer {
    /// The given size, which the type may hide.
    pub fn extent(&mut self, size: i64) -> Extent {
        Extent { size, is_dynamic: size == 0 || self.random.percent(self.dynamic_percent) }
    }

    /// A size of at most 9. Only a hidden one can be zero.
    pub fn any_extent(&mut self) -> Extent {
        let is_empty = self.random.percent(self.dynamic_percent / 10);
        let size = if is_empty { 0 } else { self.random.between(1, 9) };
        self.extent(size)
    }

    /// A shape of a rank from `least` to `most`.
    pub fn any_shape(&mut self, least: i64, most: i64) -> Vec<Extent> {
        (0..self.random.between(least, most)).map(|_| self.any_extent()).collect()
    }

    /// The name and type for an array that the caller of this method goes on to define.
    pub fn array(&mut self, shape: &[Extent]) -> Array {
        let size = |extent: &Extent| {
            if extent.is_dynamic { "?x".into() } else { format!("{}x", extent.size) }
        };
        let kind = if self.on_buffers { "memref" } else { "tensor" };
        let element = self.element;
        let ty = format!("{kind}<{}{element}>", String::from_iter(shape.iter().map(size)));
        Array { name: self.name(), shape: shape.to_vec(), element, ty }
    }

    /// An array with undefined contents. A buffer is on the stack, so it is no leak.
    pub fn empty(&mut self, shape: &[Extent]) -> Array {
        let array = self.array(shape);
        let hidden = shape.iter().filter(|extent| extent.is_dynamic);
        let sizes = list(hidden.map(|extent| self.constant(extent.size, "index")));
        let op = if self.on_buffers { "memref.alloca" } else { "tensor.empty" };
        emit!(self, "{array} = {op}({sizes}) : {}", array.ty);
        array
    }

    /// An array of made-up numbers, which differ from those of any other.
    pub fn made_up(&mut self, shape: &[Extent]) -> Array {
        let array = self.empty(shape);
        let element = array.element;
        let rank = shape.len();
        let output = [Access::new(&array, dims(rank))];
        let mut results = self.generic(&vec![false; rank], &[], &output, |w, _, _| {
            let mut numbers = vec![w.constant(w.next_name as i64, "i64")];
            numbers.extend((0..rank).map(|dim| w.position(dim)));
            let digest = w.digest(&numbers);
            vec![w.element_from(&digest, element)]
        });
        results.remove(0)
    }

    /// An element that depends on the `i64` called `number`.
    pub fn element_from(&mut self, number: &str, element: Element) -> String {
        let is_float = matches!(element, Element::Float(_));
        let mut number = number.to_owned();
        if let Some(spread) = self.spread.or(is_float.then_some(4)) {
            let count = self.constant(2 * spread + 1, "i64");
            let shift = self.constant(spread, "i64");
            let rest = define!(self, "arith.remui {number}, {count} : i64");
            number = define!(self, "arith.subi {rest}, {shift} : i64");
        }
        match element {
            Element::Int(64) => number,
            Element::Int(_) => define!(self, "arith.trunci {number} : i64 to {element}"),
            Element::Float(_) => define!(self, "arith.sitofp {number} : i64 to {element}"),
        }
    }

    /// The bits of `value` as an `i64`. Both zeros give the same, since a reordered sum may give either.
    pub fn bits_of(&mut self, value: &str, element: Element) -> String {
        let Element::Float(bits) = element else { return self.widen(value, &element.to_string()) };
        let zero = self.constant(0, element);
        let unsigned_zero = define!(self, "arith.addf {value}, {zero} : {element}");
        let integer = define!(self, "arith.bitcast {unsigned_zero} : {element} to i{bits}");
        self.widen(&integer, &format!("i{bits}"))
    }

    /// The element at `subscripts`, which are separated by commas.
    pub fn load(&mut self, array: &Array, subscripts: &str) -> String {
        let op = if array.is_buffer() { "memref.load" } else { "tensor.extract" };
        define!(self, "{op} {array}[{subscripts}] : {}", array.ty)
    }

    pub fn store(&mut self, value: &str, buffer: &Array, subscripts: &str) {
        emit!(self, "memref.store {value}, {buffer}[{subscripts}] : {}", buffer.ty);
    }

    /// Prints the sizes, and the bits of each element, in row-major order.
    pub(super) fn print(&mut self, array: &Array) {
        let mut sizes = Vec::new();
        for dim in 0..array.shape.len() {
            let dim = self.constant(dim as i64, "index");
            let size = define!(self, "{}.dim {array}, {dim} : {}", array.dialect(), array.ty);
            emit!(self, "vector.print {size} : index");
            sizes.push(size);
        }
        let open = |size: &String| self.open(&Header::scf("%zero", size, "%one"), &[], "").0;
        let counters = Vec::from_iter(sizes.iter().map(open));
        let value = self.load(array, &list(&counters));
        let bits = self.bits_of(&value, array.element);
        emit!(self, "vector.print {bits} : i64\n{}", "}".repeat(counters.len()));
    }
}
