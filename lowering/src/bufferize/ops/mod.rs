//! How the ops of our dialects are bufferized.

mod arith;
mod bufferization;
mod func;
mod linalg;
mod scf;
mod tensor_data;
mod tensor_views;
mod vector;

pub(super) use func::check_function_values;
pub(super) use tensor_data::fill_from_body;
