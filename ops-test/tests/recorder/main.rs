//! What `--trace-html` and `Recorder` put in a page. `tests/browser` tests what the page makes of it.

mod changes;
mod page;
mod steps;

use transform_ops_test as _;
