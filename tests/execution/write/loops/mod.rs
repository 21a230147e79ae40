//! Random loop nests whose outcome depends on which iterations run, and in which order.
//!
//! They use the arguments that [`Writer::loop_arguments`] declares.

mod headers;
mod nests;
mod parallel;
mod slices;
mod statements;

use super::{Extent, Writer};

/// Index counters stay within this distance of zero, and subscripts are offset by twice as much.
const REACH: i64 = 10;
const BUFFER: &str = "memref<40x40xi64>";

/// What the code at some point can use.
#[derive(Clone, Default)]
struct Scope {
    /// Counters of type `index` within [`REACH`].
    counters: Vec<String>,
    /// Values of type `i64`.
    numbers: Vec<String>,
    /// How often a loop holds nothing but the next.
    perfect_percent: usize,
}

impl Writer {
    /// Declares two bounds `%a` and `%b`, a step `%s`, and the buffers `%first` and `%second`.
    pub fn loop_arguments(&mut self) {
        // Among the ranges are an empty one, a reversed one, a negative one and one shorter than a step.
        self.scalar_argument("%a", "index", &[0, -3, 4, 7, 2, -5]);
        self.scalar_argument("%b", "index", &[8, 7, 4, -2, 3, -1]);
        self.scalar_argument("%s", "index", &[1, 3, 2, 2, 4, 2]);
        self.on_buffers = true;
        for name in ["%first", "%second"] {
            let buffer = self.callers_array(&[Extent::fixed(4 * REACH); 2]);
            self.pass_as(name, &buffer, true);
        }
        self.code.constants += "%true = arith.cmpi sgt, %s, %zero : index
%false = arith.cmpi slt, %s, %zero : index
%s_i8 = arith.index_cast %s : index to i8
%s_i32 = arith.index_cast %s : index to i32\n";
    }
}
