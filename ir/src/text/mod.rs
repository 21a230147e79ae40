//! Reading and printing MLIR text.

pub mod function;
mod op_parser;
mod op_printer;
mod parser;
mod printer;
mod read;
mod write;

pub use op_parser::{Argument, OpParser, Operand, ParseOptions, parse_source};
#[doc(hidden)]
pub use op_parser::{Occurrence, parse_occurrences};
pub use op_printer::{OpPrinter, ValueNames, print_op};
#[doc(hidden)]
pub use op_printer::{OutlineLine, Outliner};
pub use parser::{ParseResult, Parser, Pos};
pub use printer::{PrintOptions, Printer};
pub use read::PendingLocation;
