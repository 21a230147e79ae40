//! Writes the text of a kernel, and of the caller that feeds it and prints all that comes of it.
//!
//! | Module | Writes |
//! |---|---|
//! | this one | Values and constants |
//! | `caller` | Arguments and results |
//! | `arrays` | Tensors and buffers of any element type |
//! | `control` | Loops with a given range |
//! | `structured` | `linalg` ops, pads and packs, given or random |
//! | `views` | Slices, reshapes and vector transfers |
//! | `vectors` | Vector arguments and masks |
//! | `loops` | Random loop nests |

mod arrays;
mod caller;
mod control;
pub mod loops;
mod structured;
mod vectors;
mod views;

pub use arrays::{Array, Element, Extent};
pub use control::{Dialect, Header};
pub use structured::{Access, dims};
pub use vectors::Vector;

use crate::random::Random;

/// Adds a line, given as for `format!`.
macro_rules! emit {
    ($writer:expr, $($text:tt)*) => {{
        let line = format!($($text)*);
        $writer.line(&line);
    }};
}
pub(crate) use emit;

/// Adds an op with one result, given as for `format!`, and gives the result's name.
macro_rules! define {
    ($writer:expr, $($text:tt)*) => {{
        let op = format!($($text)*);
        $writer.define(op)
    }};
}
pub(crate) use define;

/// The items, with commas between them.
pub fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(", ")
}

/// The inside of a function.
struct Code {
    /// These go first, so that nests can be perfect.
    constants: String,
    body: String,
}

impl Default for Code {
    fn default() -> Self {
        let constants = "%zero = arith.constant 0 : index
%one = arith.constant 1 : index
%prime = arith.constant 1000003 : i64\n";
        Self { constants: constants.into(), body: String::new() }
    }
}

/// A kernel in the making. Its code can use `%zero` and `%one` of type `index`, and `%prime` of type `i64`.
///
/// The public fields steer what is written next, and may change at any time.
pub struct Writer {
    pub random: Random,
    /// Whether new arrays are memrefs. At first they are tensors.
    pub on_buffers: bool,
    /// The element type of new arrays. At first `i64`.
    pub element: Element,
    /// How often a type hides a size.
    pub dynamic_percent: usize,
    /// If set, made-up numbers lie this close to zero, so that they repeat. Floats are always small
    /// whole numbers, so that their sums are exact in any order.
    pub spread: Option<i64>,
    /// Whether random reductions use any associative and commutative op. At first they are sums.
    pub any_combiner: bool,
    /// Whether random indexing maps may hold more than plain loop counters. At first they may.
    pub compound_subscripts: bool,
    /// The name of the caller.
    entry: String,
    /// The function that is being written.
    code: Code,
    /// The caller, or the kernel while the caller is being written.
    other: Code,
    signature: caller::Signature,
    next_name: usize,
}

impl Writer {
    pub fn new(seed: u64) -> Self {
        Self {
            random: Random::new(seed),
            on_buffers: false,
            element: Element::Int(64),
            dynamic_percent: 30,
            spread: None,
            any_combiner: false,
            compound_subscripts: true,
            entry: format!("kernel{seed}"),
            code: Code::default(),
            other: Code::default(),
            signature: caller::Signature::default(),
            next_name: 0,
        }
    }

    /// The name of the caller, which no other kernel shares.
    pub fn entry(&self) -> &str {
        &self.entry
    }

    /// A new name for a value.
    pub fn name(&mut self) -> String {
        self.next_name += 1;
        format!("%v{}", self.next_name)
    }

    pub fn line(&mut self, text: &str) {
        self.code.body += text;
        self.code.body.push('\n');
    }

    /// Adds `op`, and returns the name of its one result.
    pub fn define(&mut self, op: String) -> String {
        let name = self.name();
        emit!(self, "{name} = {op}");
        name
    }

    /// Like [`define`](Self::define), but at the top of the function.
    pub fn define_first(&mut self, op: String) -> String {
        let name = self.name();
        self.code.constants += &format!("{name} = {op}\n");
        name
    }

    /// A whole number of any scalar type.
    pub fn constant(&mut self, value: i64, ty: impl ToString) -> String {
        let ty = ty.to_string();
        let fraction = if ty.starts_with('i') { "" } else { ".0" };
        self.define_first(format!("arith.constant {value}{fraction} : {ty}"))
    }

    /// A combination of two `i64` that tells them apart.
    pub fn mix(&mut self, first: &str, second: &str) -> String {
        let scaled = define!(self, "arith.muli {first}, %prime : i64");
        define!(self, "arith.addi {scaled}, {second} : i64")
    }

    /// An integer or an index as an `i64`.
    pub fn widen(&mut self, value: &str, ty: &str) -> String {
        match ty {
            "i64" => value.into(),
            "index" => define!(self, "arith.index_cast {value} : index to i64"),
            _ => define!(self, "arith.extsi {value} : {ty} to i64"),
        }
    }

    /// An `i64` that depends on each of `numbers`, and on their order.
    pub fn digest(&mut self, numbers: &[String]) -> String {
        let mut digest = self.constant(7, "i64");
        for number in numbers {
            let scaled = define!(self, "arith.muli {digest}, %prime : i64");
            digest = define!(self, "arith.xori {scaled}, {number} : i64");
        }
        define!(self, "arith.muli {digest}, %prime : i64")
    }
}
