//! How the ops of our dialects are bufferized.

mod arith;
mod bufferization;
mod func;
mod linalg;
mod ml_program;
mod scf;
mod tensor_data;
mod tensor_views;
mod vector;

pub(super) use func::check_function_values;
pub(super) use ml_program::fits_a_buffer;
pub(super) use tensor_data::fill_from_body;
