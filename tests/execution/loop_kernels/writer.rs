//! The text of a kernel so far, and the values that every part of it makes.

use crate::random::Random;

/// Index counters stay within this distance of zero, and subscripts are offset by twice as much.
pub const REACH: i64 = 10;
pub const BUFFER: &str = "memref<40x40xi64>";

/// What the code at some point can use.
#[derive(Clone, Default)]
pub struct Scope {
    /// Counters of type `index` within [`REACH`].
    pub counters: Vec<String>,
    /// Values of type `i64`.
    pub numbers: Vec<String>,
}

pub struct Writer<'a> {
    pub random: &'a mut Random,
    /// Constants, which go first so that nests can be perfect.
    pub constants: String,
    pub body: String,
    pub next_name: usize,
    /// How often a loop holds nothing but the next.
    pub perfect_percent: usize,
}

macro_rules! emit {
    ($writer:expr, $($text:tt)*) => {{
        let line = format!($($text)*);
        $writer.body += &line;
        $writer.body.push('\n');
    }};
}
pub(super) use emit;

impl Writer<'_> {
    pub fn name(&mut self) -> String {
        self.next_name += 1;
        format!("%v{}", self.next_name)
    }

    pub fn define(&mut self, op: String) -> String {
        let name = self.name();
        emit!(self, "{name} = {op}");
        name
    }

    pub fn constant(&mut self, value: i64, ty: &str) -> String {
        let name = self.name();
        self.constants += &format!("{name} = arith.constant {value} : {ty}\n");
        name
    }

    /// A combination that tells its operands apart.
    pub fn mix(&mut self, first: &str, second: &str) -> String {
        let scaled = self.define(format!("arith.muli {first}, %prime : i64"));
        self.define(format!("arith.addi {scaled}, {second} : i64"))
    }

    pub fn widen(&mut self, value: &str, ty: &str) -> String {
        let cast = if ty == "index" { "index_cast" } else { "extsi" };
        self.define(format!("arith.{cast} {value} : {ty} to i64"))
    }
}
