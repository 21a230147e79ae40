//! Other ways to compute a convolution.

mod downscale;
mod filter;
mod img2col;
mod winograd;

pub use downscale::drop_unit_window;
pub use filter::transpose_filter;
pub use img2col::{Img2Col, img2col};
pub use winograd::{decompose_winograd, winograd};
